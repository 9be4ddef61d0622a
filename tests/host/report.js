// SPDX-License-Identifier: GPL-2.0-or-later
// Uses the reports that report.sh wrote as a reader would, and prints TAP.
'use strict';

const charts = require('./report-charts.js');
const layout = require('./report-layout.js');
const list = require('./report-list.js');
const { browser, same, text, column, isVisible } = require('./report-reader.js');

async function selection() {
	same('--clock applies', (await column('time'))[0], '259220.000000');
	same('a selection says what it is', (await text('#notice')).split('.')[0],
		'This is a selection: only sdb; only errors');
}

async function nothing() {
	same('an empty report says so', (await text('#notice')).includes('no command to show'),
		true);
	same('and why', (await text('#notice')).split('.')[0],
		'This is a selection: only vda; since 03:19:30; only pid 1; redacted');
	same('but not that it was cut', await isVisible('#cut'), false);
}

async function cutFile() {
	await browser.load('cut.html');
	same('a file that was cut says so, above the triage',
		[await isVisible('#cut'), await isVisible('#triage')], [true, true]);
}

async function policy() {
	same('its policy forbids even a picture from a file',
		await browser.run(() => new Promise(resolve => {
			document.addEventListener('securitypolicyviolation',
				event => resolve(event.effectiveDirective));
			Object.assign(new Image(), { src: 'night.html',
				onerror: () => setTimeout(resolve, 30000) });
		})), 'img-src');
}

async function visit(name, ...steps) {
	const of = method => browser.events.filter(event => event.method === method);

	await browser.open(`${name}.html`);
	for (const step of steps)
		await step(name);
	same(`${name}: no string became markup`, await browser.run(() =>
		[typeof hacked, document.querySelectorAll('img, #triage b, td b').length]),
	['undefined', 0]);
	same(`${name}: nothing is fetched but the file`,
		[...new Set(of('Network.requestWillBeSent').map(({ params }) =>
			params.request.url.split('/').pop()))],
		[`${name}.html`]);
	same(`${name}: there is no error`, [...of('Runtime.exceptionThrown'),
		...of('Log.entryAdded').filter(({ params }) => params.entry.level === 'error')],
			[]);
}

async function main() {
	await browser.start(1280, 1000);
	await visit('night', list.sameWords, list.wholeTriage, list.durations, charts.openingView,
		charts.dragging, charts.wheelAndKeys, charts.otherLane, charts.oldIncident,
		list.walkNight, list.hostileStrings, charts.darkScheme);
	await visit('stalls', list.sameWords, list.wholeTriage, list.counts, charts.stallsAndWaits,
		list.troubleOnly, list.walkStalls, list.finding, list.deviceNames, list.links,
		layout.narrow, layout.paper);
	await visit('capture', list.sameWords, list.sataRecovery);
	await visit('many', list.wholeTriage, charts.manyDevices, list.longTriage);
	await visit('dmesg', list.wholeTriage, selection);
	await visit('empty', nothing);
	await cutFile();
	await policy();
}

main().finally(() => browser.close());

// SPDX-License-Identifier: GPL-2.0-or-later
// Uses the reports that report.sh wrote as a reader would, and prints TAP.
'use strict';

const fs = require('node:fs');
const { Browser } = require('./browser.js');

const browser = new Browser();
const entries = name => fs.readFileSync(`${name}.json`, 'utf8').trim().split('\n')
	.map(line => JSON.parse(line)).filter(({ type }) => type === 'command' || type === 'event');
const night = entries('night');
const timeOf = entry => Number(entry.id.split('-')[0]) - night[0].issue_ns;
const at = (device, lba) => night.find(entry => entry.device === device && entry.lba === lba);

function same(name, actual, expected) {
	const [got, want] = [actual, expected].map(value => JSON.stringify(value));

	console.log(got === want ? `ok - ${name}` :
		`not ok - ${name}\n# got  ${got}\n# want ${want}`);
}

const text = selector => browser.run(selector => document.querySelector(selector).textContent,
	selector);
const shown = () => browser.run(() => ({ from: view.from, to: view.to }));
const span = () => shown().then(({ from, to }) => to - from);
const table = () => browser.run(() => [...byId('rows').rows].map(row =>
	[...row.cells].map(cell => cell.firstChild?.textContent ?? '')));
const labels = () => browser.run(() => [...byId('labels').querySelectorAll('b')].map(b =>
	b.textContent));

// Where the page puts a time and a row, on the screen.
function place(id, time, row = 0) {
	return browser.run((id, time, row) => {
		const plot = parts.find(part => part.canvas?.id === id);

		plot.canvas.scrollIntoView({ block: 'center' });
		const box = plot.canvas.getBoundingClientRect();

		return {
			x: box.x + plot.x(time),
			y: box.y + (id === 'heat' ? plot.depthOf(derived.level[row]) : plot.y(row)),
		};
	}, id, time, row);
}

// The stretch of time over which a canvas has pixels of one of the page's colours, or null.
function painted(id, colour, top = 0, height = 0) {
	return browser.run((id, colour, top, height) => {
		const plot = parts.find(part => part.canvas?.id === id), want = rgb(colour),
			xs = [];
		const { data, width } = plot.pen.getImageData(0, top, plot.right,
			height || plot.height);

		for (let i = 0; i < data.length; i += 4) {
			if (data[i + 3] > 60 &&
				want.every((value, c) => Math.abs(data[i + c] - value) < 5))
				xs.push(i / 4 % width);
		}
		xs.sort((a, b) => a - b);
		return xs.length ? [xs[0], xs.at(-1)].map(x => plot.timeAt(x)) : null;
	}, id, colour, top, height);
}

// Whether a colour is painted from one time to another, to within a symbol's width.
async function paintedOver(name, id, colour, from, to, ...band) {
	const got = await painted(id, colour, ...band), slack = await span() / 100;
	const near = got && Math.abs(got[0] - from) < slack && Math.abs(got[1] - to) < slack;

	same(name, near ? [from, to] : got, [from, to]);
}

async function openingView() {
	const start = timeOf(at('sda', 0)), { from, to } = await shown();

	same('the triage is on top', await text('#triage'),
		fs.readFileSync('night.triage', 'utf8'));
	same('it opens on the complete history, not on three days',
		[from < start + 1e7, from > start - 2e9, to > start + 60e9], [true, true, true]);
	same('each device has a lane, those in trouble first', await labels(),
		['sda', 'sdc', 'sdb', 'nvme0n1', 'nvme0', 'st0']);
	await paintedOver('a timeout and its retries are drawn', 'lanes', 'failed', start + 10e9,
		start + 51e9);
	await paintedOver('so are the steps of recovery', 'lanes', 'step', start + 40e9,
		start + 50e9);
	await paintedOver('what is in flight', 'lanes', 'flying', start + 35e9, start + 60e9);
	await paintedOver('what was slow', 'lanes', 'slow', start + 24e9, start + 25.5e9);
	same('a lane holds only its own device', await painted('lanes', 'failed', 0, 54), null);
}

async function dragging() {
	const start = timeOf(at('sda', 0)), before = await span();

	await browser.drag(await place('lanes', start + 1e9), await place('lanes', start + 3e9));
	await browser.drag(await place('lanes', start + 2.001e9),
		await place('lanes', start + 2.101e9));
	const { from, to } = await shown();
	const inside = night.filter(entry => timeOf(entry) >= from && timeOf(entry) < to);

	same('dragging zooms to the dragged range',
		[from, to].map(t => Math.round((t - start) / 1e7)),
		[200, 210]);
	same('the table lists what the JSON has there', (await table()).map(row => row.slice(1, 4)),
		inside.map(({ device, name, lba, blocks }) => [device, name, `${lba}+${blocks}`]));
	const writes = inside.filter(entry => entry.op === 'write').map(timeOf);

	await paintedOver('its writes are drawn by LBA', 'lba', 'write', writes[0], writes.at(-1));
	same('the complete history is not shaded', await painted('lba', 'shade'), null);
	for (const id of ['lanes', 'lba', 'heat']) {
		const entry = inside[7], point = await place(id, timeOf(entry),
			night.indexOf(entry));

		await browser.mouse('mouseMoved', point);
		same(`${id}: a point has a tip`, (await text('#tip')).includes(`${entry.lba}+`),
			true);
		await browser.drag(point, point);
		same(`${id}: a click lists the command behind it`,
			(await table()).map(row => row[3]),
			[`${entry.lba}+${entry.blocks}`]);
		await browser.click('#unpick');
	}
	await browser.click('#reset');
	same('Reset goes back', await span(), before);
}

async function wheelAndKeys() {
	const time = timeOf(at('sdb', 20000)), point = await place('lanes', time),
		before = await span();

	await browser.mouse('mouseWheel', point, { deltaX: 0, deltaY: -480 });
	same('the wheel zooms in', Math.round(before / await span()), 4);
	same('around the pointer', Math.abs((await place('lanes', time)).x - point.x) < 4, true);
	await browser.press('+');
	same('+ zooms in', Math.round(before / await span()), 8);
	const { from, to } = await shown();

	await browser.press('ArrowRight');
	same('an arrow moves', Math.round((to - from) / ((await shown()).from - from)), 4);
	await browser.press('0');
	await browser.click('#trouble');
	same('"trouble only" lists that', (await table()).length,
		night.filter(entry => entry.incident || entry.outcome === 'in-flight').length - 1);
	await browser.click('#trouble');
}

async function failures() {
	await browser.click('#first');
	const { from, to } = await shown(), rows = await table(), time = timeOf(at('sda', 4656));

	same('First failure lists it after its lead-up', [rows.length, rows.at(-1)], [9, [
		'2026-02-26 03:20:40.040000', 'sda', 'READ(10)', '4656+8', '1.93s',
			'postgres[4211]',
		'Medium Error: Unrecovered read error at 4660 -> ENODATA']]);
	await paintedOver('it is drawn', 'lanes', 'failed', time, time + 1.93e9);
	await paintedOver('that part is shaded', 'lba', 'shade', from, to);
	await browser.press('n');
	same('n goes to the next incident', await text('[aria-current] td:nth-child(4)'),
		'777000+8');
}

async function hostileStrings() {
	await browser.press('a');
	same('a host name stays text', await text('h1'),
		'cmdrec: </title><script>hacked=1</script>{{x}}');
	same('so does a serial number', (await text('#labels')).includes('</script><!--"\'&amp;'),
		true);
	same('and a process, beside an LBA that a double cannot hold',
		(await table()).find(row => row[2].startsWith('READ(16)')).slice(2, 6),
		['READ(16) 1152921504606846976+8', '', '1ms', '</script><b>\\xc3[4211]']);
	same('none became markup', await browser.run(() => [typeof hacked, document.images.length]),
		['undefined', 0]);
}

async function darkScheme() {
	const light = await browser.run(() => styleValue('failed'));

	await browser.scheme('dark');
	same('the dark scheme has its own colours, and the charts follow',
		[await browser.run(() => styleValue('failed')) !== light,
			!!await painted('lanes', 'failed')],
		[true, true]);
}

async function manyDevices() {
	const last = entries('many')[0];

	same('2,000 devices come a page at a time', await text('#lane-pager span'),
		'1 to 8 of 2,000');
	same('a crowd is drawn', !!await painted('lba', 'read'), true);
	await browser.click('#search');
	await browser.send('Input.insertText', { text: last.device });
	await browser.settle();
	same('one can be found', (await labels()).includes(last.device), true);
	const lane = (await labels()).indexOf(last.device) + 1;

	await browser.click(`#labels button:nth-child(${lane})`);
	same('and chosen, with its commands from every chunk',
		[await text('#row-pager span'), (await table()).at(-1)[3]],
		['1 to 35 of 35', `${last.lba}+${last.blocks}`]);
}

async function otherClock() {
	same('--clock applies', (await table())[0][0], '259220.000000');
	same('a selection says that it is one', (await text('#notice')).includes('a selection'),
		true);
}

async function nothing() {
	same('an empty report says so', (await text('#notice')).includes('no command to show'),
		true);
}

async function visit(name, ...steps) {
	const of = method => browser.events.filter(event => event.method === method);

	await browser.open(`${name}.html`);
	for (const step of steps)
		await step();
	same(`${name}: nothing is fetched but the file`,
		of('Network.requestWillBeSent').map(({ params }) =>
			params.request.url.split('/').pop()),
		[`${name}.html`]);
	same(`${name}: there is no error`, [...of('Runtime.exceptionThrown'),
		...of('Log.entryAdded').filter(({ params }) => params.entry.level === 'error')],
			[]);
}

async function main() {
	await browser.start(1280, 1000);
	await visit('night', openingView, dragging, wheelAndKeys, failures, hostileStrings,
		darkScheme);
	await visit('many', manyDevices);
	await visit('dmesg', otherClock);
	await visit('empty', nothing);
	same('its policy forbids even a picture from a file',
		await browser.run(() => new Promise(resolve => {
		document.addEventListener('securitypolicyviolation',
			event => resolve(event.effectiveDirective));
		Object.assign(new Image(), { src: 'night.html',
			onerror: () => setTimeout(resolve, 30000) });
	})), 'img-src');
}

main().finally(() => browser.close());

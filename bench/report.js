// SPDX-License-Identifier: GPL-2.0-or-later
// usage: node bench/report.js FILE.html
//
// Times a report in headless Chromium: from navigation, or from a key, to the frame after drawing.
'use strict';

const { Browser } = require('../tests/host/browser.js');

const browser = new Browser();

/** Elapsed time, and the CPU time of the page's process, in milliseconds. */
async function clocks() {
	const { metrics } = await browser.send('Performance.getMetrics');

	return [performance.now(), 1000 * metrics.find(({ name }) => name === 'ProcessTime').value];
}

/**
 * @param {string} what
 * @param {() => Promise<void>} prepare
 * @param {() => Promise<void>} action
 */
async function measure(what, prepare, action) {
	const runs = [];

	for (let i = 0; i < 5; i++) {
		await prepare();
		const start = await clocks();

		await action();
		runs.push((await clocks()).map((now, clock) => Math.round(now - start[clock])));
	}
	const [elapsed, cpu] = [0, 1].map(clock =>
		runs.map(run => run[clock]).sort((a, b) => a - b)[2]);

	console.log(`${what}: ${elapsed} ms, ${cpu} ms of CPU (medians of 5)`);
}

async function main() {
	const open = () => browser.open(process.argv[2]);
	const key = (/** @type {string} */ name) => () => browser.press(name);

	await browser.start(1280, 1000);
	await open();
	await browser.send('Performance.enable');
	await measure('open', async () => {}, open);
	await measure('draw everything', key('f'), key('0'));
	await measure('zoom to half', key('0'), key('+'));
	await measure('jump to the first failure', key('0'), key('f'));
	await measure('sort by latency', key('0'), key('s'));
}

main().finally(() => browser.close());

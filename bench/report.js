// SPDX-License-Identifier: GPL-2.0-or-later
// usage: node bench/report.js FILE.html
//
// Times a report in headless Chromium: from navigation, or from a key, to the frame after drawing.
'use strict';

const { Browser } = require('../tests/host/browser.js');

const browser = new Browser();

/**
 * @param {string} what
 * @param {() => Promise<void>} action
 * @param {() => Promise<void>} [prepare]
 */
async function measure(what, action, prepare) {
	const times = [];

	for (let i = 0; i < 5; i++) {
		await prepare?.();
		const start = performance.now();

		await action();
		times.push(Math.round(performance.now() - start));
	}
	times.sort((a, b) => a - b);
	console.log(`${what}: median ${times[2]} ms (${times[0]} to ${times[4]})`);
}

async function main() {
	await browser.start(1280, 1000);
	await measure('open', () => browser.open(process.argv[2]));
	await measure('draw everything', () => browser.press('a'));
	await measure('zoom to half', () => browser.press('+'), () => browser.press('a'));
	await measure('jump to the first failure', () => browser.press('f'), () => browser.press('0'));
}

main().finally(() => browser.close());

// SPDX-License-Identifier: GPL-2.0-or-later
// The report on a tablet, on a phone and on paper.
'use strict';

const { inflateSync } = require('node:zlib');
const { browser, same, text, isVisible, isInView } = require('./report-reader.js');

// What is wrong with the layout, if anything.
function faults() {
	return browser.run(() => {
		const { left, right } = byId('page').getBoundingClientRect(), width = right - left;
		const boxOf = each => each.getBoundingClientRect();
		const sticksOut = each => boxOf(each).width && boxOf(each).right > right + 1;
		const isSqueezed = cell => boxOf(cell).height > 20 && boxOf(cell).width < width / 2;
		const all = selector => [...document.querySelectorAll(selector)];

		return [
			...all('#page *').filter(each => !each.closest('#labels')).filter(sticksOut)
				.map(each => `${each.tagName} sticks out`),
			...all('td.result, dd').filter(isSqueezed)
				.map(cell => `${cell.textContent} is squeezed`),
			...parts.filter(plot => plot.canvas?.clientWidth)
				.filter(plot => Math.abs(plot.right - width) > 2 ||
					plot.right - plot.left < 0.8 * width)
				.map(plot => `${plot.canvas.id} is ${plot.right - plot.left} wide`),
		];
	});
}

async function narrow() {
	for (const width of [768, 390]) {
		await browser.resize(width, 844);
		await browser.press('0');
		await browser.click('#trouble');
		same(`${width} px: everything is legible`, await faults(), []);
		await browser.press('f');
		await browser.press('n');
		same(`${width} px: so is an incident, whose failure and number are in view`,
			[await faults(), await isInView('[aria-current]'),
				await browser.run(() =>
					byId('position').getBoundingClientRect().top >= 0)],
			[[], true, true]);
	}
	await browser.resize(1280, 1000);
}

// How many pieces of text a PDF sets. Each begins with the operator BT.
function textsIn(base64) {
	const streams = atob(base64).matchAll(/FlateDecode[^>]*>> stream\n(.*?)\nendstream/gs);

	return [...streams].flatMap(([, bytes]) =>
		inflateSync(Buffer.from(bytes, 'latin1')).toString().match(/^BT$/gm) ?? []).length;
}

async function paper() {
	const printed = () => browser.run(() => byId('page').innerText);
	const asPrinted = async look => {
		await browser.send('Emulation.setEmulatedMedia', { media: 'print' });
		await browser.run(() => dispatchEvent(new Event('beforeprint')));
		const seen = await look();

		await browser.send('Emulation.setEmulatedMedia', { media: '' });
		await browser.run(() => dispatchEvent(new Event('afterprint')));
		return seen;
	};

	await browser.press('0');
	same('paper names no filter that is off', await asPrinted(async () =>
		[(await printed()).includes('trouble only'), await isVisible('#first')]),
		[false, false]);
	await browser.click('#trouble');
	same('and each that is on; and it is legible', await asPrinted(async () =>
		[(await printed()).includes('all devices; trouble only'), await faults()]),
		[true, []]);
	same('each chart has a time axis, since it may be on a sheet of its own',
		await asPrinted(() => browser.run(() =>
			[...document.querySelectorAll('.axis')].map(axis => axis.width))),
		[1400, 1400, 1400]);
	await browser.run(() => addEventListener('beforeprint', () =>
		document.body.dataset.printed = parts.find(part => part instanceof Lanes).right));
	const { data } = await browser.send('Page.printToPDF',
		{ paperWidth: 8.27, paperHeight: 11.69, pageRanges: '1' });

	same('the triage starts on the first sheet', textsIn(data) > 20, true);
	same('printing draws the charts for A4, and then for the screen again',
		await browser.run(() => [document.body.dataset.printed,
			parts.find(part => part instanceof Lanes).right > 1000]), ['699', true]);
	same('and leaves the view as it was', await text('#listed'), 'all devices; trouble only');
}

module.exports = { narrow, paper };

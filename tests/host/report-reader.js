// SPDX-License-Identifier: GPL-2.0-or-later
// What the tests of the report share: a reader's eyes and hands, and what cmdrec-dump said.
'use strict';

const fs = require('node:fs');
const { Browser } = require('./browser.js');

const browser = new Browser();
const read = name => fs.readFileSync(name, 'utf8');
const objects = name => read(`${name}.json`).trim().split('\n').map(line => JSON.parse(line));
const entries = name => objects(name).filter(({ type }) => type === 'command' || type === 'event');
// Columns are a matter of layout; the words are not.
const squeezed = text => text.trim().replace(/\s+/g, ' ');
const listed = name => read(name).split('\n').filter(line => /^[ !*>|] +[\d-]/.test(line))
	.map(squeezed);

function same(name, actual, expected) {
	const [got, want] = [actual, expected].map(value => JSON.stringify(value));

	console.log(got === want ? `ok - ${name}` :
		`not ok - ${name}\n# got  ${got}\n# want ${want}`);
}

const text = selector => browser.run(selector => document.querySelector(selector).textContent,
	selector);
const shown = () => browser.run(() => ({ from: view.from, to: view.to }));
const span = () => shown().then(({ from, to }) => to - from);
const table = () => browser.run(() => [...document.querySelectorAll('#rows .row')].map(row =>
	Object.fromEntries([...row.cells].map(cell => [cell.className, cell.textContent]))));
const column = name => table().then(rows => rows.map(row => row[name]));
// The rows as the list would have them, which has no column for the wait.
const lines = () => table().then(rows => rows.map(row =>
	squeezed(Object.values({ ...row, waited: '' }).join(' '))));
const labels = () => browser.run(() => [...byId('labels').querySelectorAll('b')].map(b =>
	b.textContent));

const isVisible = selector => browser.run(selector =>
	document.querySelector(selector).getClientRects().length > 0, selector);

// Whether all that matches is on the screen, and not behind the bar at the top.
function isInView(selector) {
	return browser.run(selector => {
		const boxes = [...document.querySelectorAll(selector)]
			.map(each => each.getBoundingClientRect());

		return boxes.length > 0 && boxes.every(({ top, bottom }) => bottom <= innerHeight &&
			top >= byId('nav').getBoundingClientRect().bottom);
	}, selector);
}

async function type(selector, text) {
	await browser.run(selector => {
		document.querySelector(selector).focus();
		document.querySelector(selector).select();
	}, selector);
	await browser.send('Input.insertText', { text });
	await browser.run(() => document.activeElement.blur());
	await browser.settle();
}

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

module.exports = {
	browser, read, objects, entries, squeezed, listed, same, text, shown, span, table, column,
	lines, labels, isVisible, isInView, type, place, painted, paintedOver,
};

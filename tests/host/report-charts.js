// SPDX-License-Identifier: GPL-2.0-or-later
// The report's charts, and the ways of moving in them.
'use strict';

const {
	browser, entries, same, text, shown, span, table, column, labels, type, place, painted,
	paintedOver,
} = require('./report-reader.js');

const CTRL = 2;
const night = entries('night');
const timeOf = entry => Number(entry.id.split('-')[0]) - night[0].issue_ns;
const at = (device, lba) => night.find(entry => entry.device === device && entry.lba === lba);

async function openingView() {
	const start = timeOf(at('sda', 0)), { from, to } = await shown();

	same('it opens on the complete history, not on three days',
		[from < start + 1e7, from > start - 2e9, to > start + 60e9], [true, true, true]);
	same('each device has a lane, those in trouble first', await labels(),
		['sda', 'sdc', 'sdb', 'nvme0n1', 'dm-0', 'nvme0', 'st0']);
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
	same('the table lists what the JSON has there',
		(await table()).map(({ device, name, extent }) => [device, name, extent]),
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
			await column('extent'), [`${entry.lba}+${entry.blocks}`]);
		await browser.click('#unpick');
	}
	await browser.click('#reset');
	same('Reset goes back', await span(), before);
}

async function wheelAndKeys() {
	const time = timeOf(at('sdb', 20000)), point = await place('lanes', time),
		before = await span();

	same('the wheel alone is left to scroll the page', await browser.run(({ x, y }) =>
		document.elementFromPoint(x, y).dispatchEvent(new WheelEvent('wheel',
			{ deltaY: 99, clientX: x, clientY: y, cancelable: true })), point), true);
	await browser.mouse('mouseWheel', point, { deltaX: 0, deltaY: -480, modifiers: CTRL });
	same('with Ctrl it zooms in', Math.round(before / await span()), 4);
	same('around the pointer', Math.abs((await place('lanes', time)).x - point.x) < 4, true);
	await browser.press('+');
	same('+ zooms in', Math.round(before / await span()), 8);
	const { from, to } = await shown();

	await browser.press('ArrowRight');
	same('an arrow moves', Math.round((to - from) / ((await shown()).from - from)), 4);
	await browser.press('0');
}

async function otherLane() {
	const entry = at('sdb', 20000);

	await browser.click('#labels button:nth-child(2)');
	same('a name keeps the list to its device',
		[await text('#listed'), [...new Set(await column('device'))]],
		['sdc only', ['sdc']]);
	const point = await place('lanes', timeOf(entry), night.indexOf(entry));

	await browser.drag(point, point);
	same('a point of another device moves the choice there',
		[await text('.scope'), await column('device')], ['sdb only', ['sdb']]);
	await browser.press('0');
}

async function oldIncident() {
	await browser.press('n');
	const { from, to } = await shown(), time = timeOf(at('sda', 4656));

	await paintedOver('an incident of three days ago is drawn', 'lanes', 'failed', time,
		time + 1.93e9);
	await paintedOver('that part is shaded', 'lba', 'shade', from, to);
	same('its rows are under their date', await text('.date'), '2026-02-26');
}

// The events of synth-stalls are a minute apart, and its first row is at 1 ms.
async function stallsAndWaits() {
	const lane = async name => [60 * (await labels()).indexOf(name) + 1, 58];
	const [s, first] = [1e9, 1e6];

	await paintedOver('a stall is drawn for as long as it lasted', 'lanes', 'stall',
		301 * s - first, 321 * s - first, ...await lane('nvme0n1'));
	await paintedOver('so is a lost connection', 'lanes', 'stall', 300 * s - first,
		321 * s - first, ...await lane('nvme0'));
	await paintedOver('and a stall that is not over', 'lanes', 'stall', 421 * s - first,
		480 * s - first, ...await lane('dm-1'));
	await paintedOver('and a requeue loop', 'lba', 'loop', 180 * s - first, 199.8 * s - first);
	await type('#search', 'sdd');
	await paintedOver('and the wait of a command that was quick', 'lba', 'stall',
		241 * s - first, 253.9 * s - first);
	await browser.press('0');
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

	same('2,040 devices come a page at a time', await text('#lane-pager span'),
		'1 to 8 of 2,040');
	same('a crowd is drawn', !!await painted('lba', 'read'), true);
	await type('#search', last.device);
	same('one can be found', (await labels()).includes(last.device), true);
	const lane = (await labels()).indexOf(last.device) + 1;

	await browser.click(`#labels button:nth-child(${lane})`);
	same('and chosen, with its commands from every chunk',
		[await text('#row-pager span'), (await column('extent')).at(-1)],
		['1 to 50 of 50', `${last.lba}+${last.blocks}`]);
	await browser.click('#rows .row:last-child');
	same('the last has its own details', (await text('.details pre')).split(',')[0],
		`id ${last.id}`);
	await browser.press('0');
	const lacking = await browser.run(async () => {
		const texts = await Promise.all(
			Array.from({ length: 2100 }, (_, row) => detailsOf(row)));
		const slowest = rowsIn({ from: 0, to: rows.time[2000] })
			.reduce((a, b) => rows.latency[b] > rows.latency[a] ? b : a);

		return [texts.includes(''), texts.indexOf('', 2000), texts[slowest] === ''];
	});

	same('past 100,000 commands, only the earlier and quicker ones lack details', lacking,
		[true, -1, false]);
}

module.exports = {
	openingView, dragging, wheelAndKeys, otherLane, oldIncident, stallsAndWaits, darkScheme,
	manyDevices,
};

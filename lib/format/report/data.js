// SPDX-License-Identifier: GPL-2.0-or-later
// The capture, as html.c and html_rows.c left it in the page. A row is a command or an event,
// and is named by its index. Times are nanoseconds since the first row.
'use strict';

/**
 * @typedef {{name: string, path: string, model: string, serial: string, since: number,
 *	phantom?: boolean}} Device
 * @typedef {object} Facts
 * @property {string} release
 * @property {string} taken
 * @property {Device[]} devices null for one that has no row
 * @property {number[]} failures the row of each incident's first
 * @property {'wall' | 'dmesg' | 'relative'} clock
 * @property {{time: number, reads: string}[]} readings
 * @property {number} since
 * @property {number} until
 * @property {number} rows
 * @property {boolean} filtered
 * @property {boolean} damaged
 */

const OP = 0x007, OP_READ = 1, OP_WRITE = 2;
const EVENT = 0x008, BAD = 0x010, OK = 0x020, IN_FLIGHT = 0x040;
const HAS_LATENCY = 0x080, HAS_EXTENT = 0x100;

/** @param {string} id */
function byId(id) {
	return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @type {Facts} */
const facts = JSON.parse(byId('facts').textContent ?? '');
/** @type {string[]} */
const strings = JSON.parse(byId('strings').textContent ?? '');

// Where the events go that concern no device.
facts.devices.push({ name: 'cmdrec', path: '', model: '', serial: '', since: facts.since });

// In the order of a chunk's columns.
const rows = {
	time: new Float64Array(facts.rows),
	latency: new Float64Array(facts.rows),
	lba: new Float64Array(facts.rows),
	blocks: new Float64Array(facts.rows),
	device: new Uint32Array(facts.rows),
	flags: new Uint16Array(facts.rows),
	name: new Uint32Array(facts.rows),
	process: new Uint32Array(facts.rows),
	result: new Uint32Array(facts.rows),
	detail: new Uint32Array(facts.rows),
};

// What is worked out from the rows once.
const derived = {
	/** The decimal logarithm of each latency, and whole numbers that enclose them all. */
	level: new Float32Array(facts.rows),
	lowest: Infinity,
	highest: -Infinity,
	/** When the last thing happened. */
	end: 0,
	/**
	 * The rows that get a symbol, not a dot.
	 * @type {number[]}
	 */
	marked: [],
	/** @type {number[]} */
	bad: [],
	/** For each device, its commands and bad events, and the bad among those. */
	total: new Uint32Array(facts.devices.length),
	troubles: new Uint32Array(facts.devices.length),
};

/** @param {number} row */
function endOf(row) {
	return rows.time[row] + rows.latency[row];
}

/** @param {number} row */
function isMarked(row) {
	return (rows.flags[row] & (EVENT | BAD | IN_FLIGHT)) !== 0;
}

/**
 * The first row issued at or after a time.
 * @param {number} time
 */
function rowAt(time) {
	let low = 0, high = facts.rows;

	while (low < high) {
		const middle = (low + high) >>> 1;

		if (rows.time[middle] < time)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/** @param {string} base64 */
async function inflate(base64) {
	const text = atob(base64), bytes = new Uint8Array(text.length);

	for (let i = 0; i < text.length; i++)
		bytes[i] = text.charCodeAt(i);
	// TypeScript 4.8 does not know this one.
	const inflater = new (Reflect.get(window, 'DecompressionStream'))('deflate');
	const stream = new Response(bytes).body?.pipeThrough(inflater);

	return new Uint8Array(await new Response(stream).arrayBuffer());
}

/**
 * @param {Uint8Array} bytes
 * @param {number} first
 * @param {number} count
 */
function unpack(bytes, first, count) {
	const values = new Float64Array(count);
	let at = 0;

	for (const column of Object.values(rows)) {
		values.fill(0);
		for (let width = bytes[at++], weight = 1; width > 0; width--, weight *= 256) {
			for (let i = 0; i < count; i++)
				values[i] += bytes[at++] * weight;
		}
		column.set(values, first);
	}
}

function derive() {
	for (let row = 0; row < facts.rows; row++) {
		const flags = rows.flags[row];
		const level = Math.log10(Math.max(rows.latency[row], 1000));

		if (row)
			rows.time[row] += rows.time[row - 1];
		derived.end = Math.max(derived.end, endOf(row));
		derived.level[row] = level;
		if (!(flags & EVENT) || flags & BAD)
			derived.total[rows.device[row]]++;
		if (isMarked(row))
			derived.marked.push(row);
		if (flags & BAD) {
			derived.bad.push(row);
			derived.troubles[rows.device[row]]++;
		}
		if (flags & HAS_LATENCY && !(flags & EVENT)) {
			derived.lowest = Math.min(derived.lowest, Math.floor(level));
			derived.highest = Math.max(derived.highest, Math.floor(level) + 1);
		}
	}
	derived.lowest = Math.min(derived.lowest, 6);
	derived.highest = Math.max(derived.highest, derived.lowest + 2);
}

async function load() {
	let first = 0;

	for (const chunk of document.querySelectorAll('script[data-rows]')) {
		const count = Number(chunk.getAttribute('data-rows'));

		unpack(await inflate(chunk.textContent ?? ''), first, count);
		first += count;
	}
	derive();
}

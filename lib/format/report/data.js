// SPDX-License-Identifier: GPL-2.0-or-later
// The capture, as the html*.c files left it in the page. A row is a command, an event or a line of
// the kernel's log, and is named by its index. Times are nanoseconds since the first row.
'use strict';

/**
 * @typedef {object} Device
 * @property {string} name unlike any other's
 * @property {string[]} names that -d would select it by
 * @property {string} path or what else tells it from its neighbours
 * @property {string} serial
 * @property {string} wwid
 * @property {string} about its model, firmware, target...
 * @property {number[]} above the devices that are stacked on it
 * @property {string[]} stack those by name, and then their mount points
 * @property {string[]} behind its host and its ATA port
 * @property {number} commands with the attempts that were counted and not kept
 * @property {number} since when its history is complete
 * @property {boolean} [controller] or an ATA port
 * @property {boolean} [phantom]
 * @property {boolean} [unrecorded] only its stalls and errors are recorded
 */

/**
 * @typedef {object} Incident
 * @property {string} id as --incident takes it, or empty
 * @property {number} device
 * @property {number} first the row of its first failure
 * @property {number} from
 * @property {number} to
 * @property {number} told the number of the template that has its paragraphs
 * @property {boolean} [leads] it is the triage's first failure
 */

/**
 * @typedef {object} Facts
 * @property {string} selection in words; empty if this is the whole capture
 * @property {Device[]} devices null for one that has no row
 * @property {Incident[]} incidents
 * @property {'wall' | 'dmesg' | 'relative'} clock
 * @property {{time: number, reads: string}[]} readings
 * @property {number} since
 * @property {number} until
 * @property {number} rows
 * @property {boolean} filtered
 * @property {boolean} damaged
 */

// enum row_flag and enum row_kind, in html_rows.c.
const OP = 0x007, OP_READ = 1, OP_WRITE = 2;
const EVENT = 0x008, BAD = 0x010, AGAIN = 0x020, IN_FLIGHT = 0x040;
const HAS_LATENCY = 0x080, HAS_EXTENT = 0x100, FOLDED = 0x200, ROUTINE = 0x400, SHARED = 0x800;
const TIME_INFERRED = 0x1000, DEVICE_INFERRED = 0x2000;
const KINDS = ['', 'failed', 'slow', 'flying', 'step', 'other', 'stall', 'loop', 'log'];
const KIND_LOG = KINDS.indexOf('log');

/** @param {string} id */
function byId(id) {
	return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @type {Facts} */
const facts = JSON.parse(byId('facts').textContent ?? '');
/** @type {string[]} */
const strings = JSON.parse(byId('strings').textContent ?? '');

/** Where the events and the kernel's lines go that name no device. */
const NO_DEVICE = facts.devices.push({
	name: '-', names: [], path: '', serial: '', wwid: '', about: '', above: [], stack: [],
	behind: [], commands: 0, since: facts.since,
}) - 1;

// In the order of a chunk's columns.
const rows = {
	time: new Float64Array(facts.rows),
	latency: new Float64Array(facts.rows),
	wait: new Float64Array(facts.rows),
	tail: new Float64Array(facts.rows),
	lba: new Float64Array(facts.rows),
	blocks: new Float64Array(facts.rows),
	device: new Uint32Array(facts.rows),
	flags: new Uint16Array(facts.rows),
	kind: new Uint8Array(facts.rows),
	mark: new Uint8Array(facts.rows),
	name: new Uint32Array(facts.rows),
	process: new Uint32Array(facts.rows),
	result: new Uint32Array(facts.rows),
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
	/** For each device, how many of its rows are bad. */
	troubles: new Uint32Array(facts.devices.length),
	events: 0,
	lines: 0,
};

/**
 * For a row that stands for a loop, or whose request failed later, this is the end of that.
 * @param {number} row
 */
function endOf(row) {
	return rows.time[row] + rows.latency[row] + rows.tail[row];
}

/**
 * The name of its colour and symbol, or nothing for an ordinary command.
 * @param {number} row
 */
function kindOf(row) {
	return KINDS[rows.kind[row]];
}

/** @param {number} row */
function isMarked(row) {
	return rows.kind[row] !== 0;
}

/** @param {number} row */
function isLine(row) {
	return rows.kind[row] === KIND_LOG;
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
		if (isLine(row))
			derived.lines++;
		else if (flags & EVENT)
			derived.events++;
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
	if (first !== facts.rows)
		throw new Error('some of its rows are missing');
	derive();
}

/**
 * By the first row of a chunk.
 * @type {Map<number, Promise<string[]>>}
 */
const inflatedDetails = new Map();

/**
 * What cmdrec-dump -v says of a row. A large report has that only for some.
 * @param {number} row
 */
async function detailsOf(row) {
	const firstOf = (/** @type {Element} */ chunk) =>
		Number(chunk.getAttribute('data-details-from'));
	const chunk = [...document.querySelectorAll('script[data-details-from]')]
		.filter(each => firstOf(each) <= row).slice(-1)[0];
	const texts = inflatedDetails.get(firstOf(chunk)) ?? inflate(chunk.textContent ?? '')
		.then(bytes => new TextDecoder().decode(bytes).split('\0'));

	inflatedDetails.set(firstOf(chunk), texts);
	return (await texts)[row - firstOf(chunk)].replace(/^ {6}/gm, '').trimEnd();
}

// SPDX-License-Identifier: GPL-2.0-or-later
// Values as words. All text reaches the page through element() or textContent, never as markup.

const SECOND = 1e9, DAY = 86400 * SECOND;

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 */
function element(tag, text = '', className = '') {
	return Object.assign(document.createElement(tag), { textContent: text, className });
}

/** @param {number} count */
function countWords(count) {
	return count.toLocaleString('en-US');
}

/** @param {number} ns */
function durationWords(ns) {
	/** @type {[number, string][]} */
	const units = [[DAY, 'd'], [3600 * SECOND, 'h'], [SECOND, 's'], [1e6, 'ms'], [1e3, 'µs']];
	const [size, unit] = units.find(([size]) => ns >= size) ?? [1, 'ns'];

	return `${Number((ns / size).toPrecision(3))}${unit}`;
}

/**
 * What the chosen clock read, in nanoseconds.
 * @param {number} time
 */
function clockAt(time) {
	let reading = facts.readings[0];

	for (const later of facts.readings) {
		if (later.time <= time)
			reading = later;
	}
	return BigInt(reading.reads) + BigInt(Math.round(time - reading.time));
}

/** @param {number} time */
function calendarAt(time) {
	return new Date(Number(clockAt(time) / 1000000n)).toISOString();
}

/** @param {number} time */
function dateWords(time) {
	return facts.clock === 'wall' ? calendarAt(time).slice(0, 10) : '';
}

/**
 * @param {number} time
 * @param {number} digits after the point
 */
function timeWords(time, digits) {
	const reading = clockAt(time), size = reading < 0 ? -reading : reading;
	const fraction = String(size % 1000000000n).padStart(9, '0').slice(0, digits);
	const whole = facts.clock === 'wall' ? calendarAt(time).slice(11, 19) :
		`${reading < 0 ? '-' : ''}${size / 1000000000n}`;

	return digits ? `${whole}.${fraction}` : whole;
}

/**
 * The columns of the table.
 * @param {number} row
 */
function rowWords(row) {
	const flags = rows.flags[row];
	const date = dateWords(0) === dateWords(derived.end) ? '' : `${dateWords(rows.time[row])} `;

	return [
		date + timeWords(rows.time[row], 6),
		facts.devices[rows.device[row]].name,
		strings[rows.name[row]],
		flags & HAS_EXTENT ? `${rows.lba[row]}+${rows.blocks[row]}` : '',
		flags & HAS_LATENCY ? durationWords(rows.latency[row]) : '',
		strings[rows.process[row]],
		strings[rows.result[row]],
	];
}

/**
 * The name of its colour and symbol, or nothing for an ordinary command.
 * @param {number} row
 */
function kindOf(row) {
	const flags = rows.flags[row];

	if (flags & EVENT)
		return flags & BAD ? 'step' : 'other';
	if (flags & IN_FLIGHT)
		return 'flying';
	if (flags & BAD)
		return flags & OK ? 'slow' : 'failed';
	return '';
}

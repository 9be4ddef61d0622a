// SPDX-License-Identifier: GPL-2.0-or-later
// Values as words. All text reaches the page through element() or textContent, never as markup.

const SECOND = 1e9, HOUR = 3600 * SECOND, DAY = 24 * HOUR;
/** From this length on, the list remarks on a wait. */
const NOTABLE_WAIT = SECOND / 2;

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 */
function element(tag, text = '', className = '') {
	return Object.assign(document.createElement(tag), { textContent: text, className });
}

/**
 * Keeps the keyboard's focus at the same place among them.
 * @param {HTMLElement} parent
 * @param {HTMLElement[]} children
 */
function replaceChildren(parent, children) {
	const focused = [...parent.children].findIndex(child => child === document.activeElement);

	parent.replaceChildren(...children);
	children[focused]?.focus({ preventScroll: true });
}

/** @param {number} count */
function countWords(count) {
	return count.toLocaleString('en-US');
}

/**
 * "1 command", "2 commands"
 * @param {number} count
 * @param {string} noun
 */
function countOf(count, noun) {
	return `${countWords(count)} ${noun}${count === 1 ? '' : 's'}`;
}

/**
 * As cmdrec_spell_duration(): three figures, rounded down.
 * @param {number} ns
 */
function durationWords(ns) {
	const whole = (/** @type {number} */ unit) => Math.floor(ns / unit);
	/** @type {(unit: number) => string} */
	const figures = unit => ns >= 100 * unit ? `${whole(unit)}` :
		ns >= 10 * unit ? (whole(unit / 10) / 10).toFixed(1) :
			(whole(unit / 100) / 100).toFixed(2);
	/** @type {(count: number, per: number, units: string) => string} */
	const pair = (count, per, units) => `${Math.floor(count / per)}${units[0]}` +
		`${String(count % per).padStart(2, '0')}${units[1]}`;

	if (ns < 1e6)
		return ns < 1e3 ? `${whole(1)}ns` : `${whole(1e3)}us`;
	if (ns < 600 * SECOND)
		return ns < SECOND ? `${figures(1e6)}ms` : `${figures(SECOND)}s`;
	if (ns < HOUR)
		return pair(whole(SECOND), 60, 'ms');
	return ns < 2 * DAY ? pair(whole(60 * SECOND), 60, 'hm') : pair(whole(HOUR), 24, 'dh');
}

/**
 * A power of ten of nanoseconds, for a scale.
 * @param {number} level
 */
function levelWords(level) {
	return durationWords(Number(`1e${level}`)).replace(/\.0+/, '');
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
 * The columns of the list, in order.
 * @param {number} row
 */
function rowWords(row) {
	const flags = rows.flags[row];

	return {
		mark: String.fromCharCode(rows.mark[row]).trim(),
		time: timeWords(rows.time[row], 6) + (flags & TIME_INFERRED ? '?' : ''),
		device: facts.devices[rows.device[row]].name + (flags & DEVICE_INFERRED ? '?' : ''),
		name: strings[rows.name[row]],
		extent: flags & HAS_EXTENT ? `${rows.lba[row]}+${rows.blocks[row]}` : '',
		waited: rows.wait[row] ? durationWords(rows.wait[row]) : '',
		took: flags & HAS_LATENCY ? durationWords(rows.latency[row]) : '',
		process: strings[rows.process[row]],
		result: strings[rows.result[row]],
	};
}

/** @param {number} device */
function deviceWords(device) {
	const { name, about, stack } = facts.devices[device];

	return `${name}${about && ` (${about})`}` +
		(stack.length ? `, used by ${stack.join(', ')}` : '');
}

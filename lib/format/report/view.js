// SPDX-License-Identifier: GPL-2.0-or-later
// What the reader is looking at, and the ways to move.

/** @typedef {{from: number, to: number}} Span */

const NARROWEST = 1000;

const view = {
	from: 0,
	to: 1,
	/** The device that the charts and the table keep to, or -1. */
	device: -1,
	/** The row that a jump went to, or -1. */
	current: -1,
	/** The rows in the range, and those of them on the chosen device. */
	visible: new Uint32Array(),
	chosen: new Uint32Array(),
	/**
	 * The rows behind the point that was clicked.
	 * @type {Uint32Array | null}
	 */
	picked: null,
	stale: false,
};

/**
 * @param {number} from
 * @param {number} to
 * @returns {Span}
 */
function padded(from, to, share = 0.02) {
	const margin = Math.max((to - from) * share, NARROWEST);

	return { from: from - margin, to: to + margin };
}

function wholeRange() {
	return padded(0, derived.end);
}

/**
 * Retained rows may be days older than the complete history, and would squeeze it into a line.
 * So start with that history, and add only the trouble that leads up to it.
 */
function initialRange() {
	let from = rows.time[Math.min(rowAt(facts.since), facts.rows - 1)];
	const reach = Math.max(600 * SECOND, 4 * (derived.end - from));
	const near = derived.marked.find(row => rows.flags[row] & (BAD | IN_FLIGHT) &&
		endOf(row) > from - reach);

	if (facts.since > facts.until)
		from = rows.time[rowAt(from - reach)];
	return padded(Math.min(from, near === undefined ? from : rows.time[near]), derived.end);
}

/**
 * The rows issued in a range, after the marked ones that were still going on when it began.
 * @param {Span} range
 */
function rowsIn({ from, to }) {
	const first = rowAt(from), count = rowAt(to) - first;
	const carried = derived.marked.filter(row => row < first && endOf(row) >= from);
	const list = new Uint32Array(carried.length + count);

	list.set(carried);
	for (let i = 0; i < count; i++)
		list[carried.length + i] = first + i;
	return list;
}

/**
 * As list.filter(), which is several times slower.
 * @param {Uint32Array} list
 * @param {(row: number) => boolean} wanted
 */
function keep(list, wanted) {
	const kept = new Uint32Array(list.length);
	let count = 0;

	for (let i = 0; i < list.length; i++) {
		if (wanted(list[i]))
			kept[count++] = list[i];
	}
	return kept.subarray(0, count);
}

/** Draws once, however many changes come before the next frame. */
function refresh() {
	if (view.stale)
		return;
	view.stale = true;
	requestAnimationFrame(() => {
		view.stale = false;
		view.visible = rowsIn(view);
		view.chosen = view.device < 0 ? view.visible :
			keep(view.visible, row => rows.device[row] === view.device);
		draw();
	});
}

/** @param {Span} range */
function show({ from, to }) {
	const whole = wholeRange();
	const span = Math.min(Math.max(to - from, NARROWEST), whole.to - whole.from);

	view.from = Math.max(whole.from, Math.min(from, whole.to - span));
	view.to = view.from + span;
	view.picked = null;
	refresh();
}

/** @param {number} factor above 1 to see more */
function zoom(factor, around = (view.from + view.to) / 2) {
	show({
		from: around - (around - view.from) * factor,
		to: around + (view.to - around) * factor,
	});
}

/** @param {number} share of the range */
function pan(share) {
	const step = (view.to - view.from) * share;

	show({ from: view.from + step, to: view.to + step });
}

/** @param {number} device */
function choose(device) {
	view.device = device;
	view.picked = null;
	refresh();
}

/**
 * Shows a row, and a few of its device's commands before it if they are close.
 * @param {number | undefined} row
 */
function jumpTo(row) {
	if (row === undefined)
		return;
	const time = rows.time[row], device = rows.device[row];
	const before = keep(rowsIn({ from: time - SECOND, to: time }),
		other => rows.device[other] === device && rows.time[other] >= time - SECOND);
	const lead = before.length ? time - rows.time[before[Math.max(before.length - 16, 0)]] : 0;
	const margin = Math.max(lead, rows.latency[row] / 2, 1e6);

	view.current = row;
	show(padded(time - margin, endOf(row) + margin));
	choose(device);
	revealLane(device);
}

function nextIncident() {
	return facts.failures[(facts.failures.indexOf(view.current) + 1) % facts.failures.length];
}

function reset() {
	view.current = -1;
	show(initialRange());
	choose(-1);
}

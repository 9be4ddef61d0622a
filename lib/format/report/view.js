// SPDX-License-Identifier: GPL-2.0-or-later
// What the reader is looking at, and the ways to move.

/** @typedef {{from: number, to: number}} Span */

const NARROWEST = 1000;

/** What the reader can choose. Each of these goes into a link. */
const DEFAULTS = {
	from: 0,
	to: 1,
	/** The index of the incident that is open, or -1. */
	incident: -1,
	/** Whether the list tells that incident's story, rather than listing the range. */
	told: false,
	/** The device whose name was clicked, or -1. */
	device: -1,
	/** What is in the three boxes: a device's name, any text, and a block or a span of them. */
	search: '',
	find: '',
	lba: '',
	trouble: false,
	log: true,
	/** A key of SORTS, or nothing for the order of time. */
	sort: '',
	/** The row whose details are open, or -1. */
	current: -1,
	/** The index in the list of a row on the page to show; -1 for the current row's page. */
	page: -1,
};

const view = {
	...DEFAULTS,
	/**
	 * The rows behind the point that was clicked.
	 * @type {Uint32Array | null}
	 */
	picked: null,

	// refresh() works out the rest.
	/**
	 * The devices that the lower charts and the list keep to, or null for all.
	 * @type {number[] | null}
	 */
	scope: null,
	/**
	 * The open incident's.
	 * @type {Story | null}
	 */
	story: null,
	/** The rows in the range, and those of them that are in scope and pass the filters. */
	visible: new Uint32Array(),
	chosen: new Uint32Array(),
	/**
	 * Where to scroll once it is drawn.
	 * @type {(() => void) | null}
	 */
	scroll: null,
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

function currentScope() {
	if (view.device >= 0)
		return [view.device];
	return view.story?.devices ?? (view.search.trim() ? devicesNamed(view.search) : null);
}

/** Draws once, however many changes come before the next frame. */
function refresh() {
	if (view.stale)
		return;
	view.stale = true;
	requestAnimationFrame(() => {
		view.stale = false;
		view.story = view.incident < 0 ? null : storyOf(facts.incidents[view.incident]);
		view.scope = currentScope();
		view.visible = rowsIn(view);
		view.chosen = filtered(inScope(view.visible, view.scope));
		draw();
		view.scroll?.();
		view.scroll = null;
	});
}

/**
 * Any change gives a new list: it ends a story or a pick, unless it says otherwise.
 * @param {Partial<typeof view>} changes
 */
function change(changes) {
	Object.assign(view, { told: false, picked: null, page: -1 }, changes);
	refresh();
}

/**
 * The nearest range that lies within the capture, and is not too narrow to draw.
 * @param {Span} range
 * @returns {Span}
 */
function bounded({ from, to }) {
	const whole = wholeRange();
	const span = Math.min(Math.max(to - from, NARROWEST), whole.to - whole.from);
	const start = Math.max(whole.from, Math.min(from, whole.to - span));

	return { from: start, to: start + span };
}

/** @param {Span} range */
function show(range) {
	change(bounded(range));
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

/**
 * Lists the rows behind a point. If that is in another device's lane, the choice moves there.
 * @param {Uint32Array} list
 */
function pick(list) {
	if (!list.length) {
		change({ told: view.told });
		return;
	}
	change({
		picked: list,
		device: view.device < 0 ? -1 : rows.device[list[0]],
		current: list.length === 1 ? list[0] : view.current,
		scroll: () => reveal(byId('rows').firstElementChild),
	});
}

/** The filters stay, so that this is also how to search the whole capture. */
function showEverything() {
	change({ ...wholeRange(), incident: -1 });
}

/** The slowest command of the whole capture, among those that the filters let through. */
function showSlowest() {
	change({
		...wholeRange(),
		incident: -1,
		sort: 'took',
		current: -1,
		scroll: () => reveal(byId('rows').firstElementChild),
	});
}

function reset() {
	change({ ...DEFAULTS, ...bounded(initialRange()) });
}

/**
 * Scrolls just far enough to show a row of the list, with room for a few more beneath it.
 * @param {Element | null} line
 */
function reveal(line) {
	const box = (line ?? byId('list')).getBoundingClientRect();
	const highest = byId('nav').offsetHeight + 40;
	const lowest = Math.max(innerHeight - 220, innerHeight / 2);

	scrollBy(0, box.top - Math.max(highest, Math.min(box.top, lowest)));
}

// SPDX-License-Identifier: GPL-2.0-or-later
// The filters and the orders of the list, their controls, and the words that say which apply.

/**
 * Each order lists only the rows that have its key.
 * @type {Map<string, {words: string, has: (row: number) => boolean, key: Float64Array,
 *	sign: number}>}
 */
const SORTS = new Map([
	['took', {
		words: 'slowest first',
		has: row => (rows.flags[row] & (HAS_LATENCY | EVENT)) === HAS_LATENCY,
		key: rows.latency,
		sign: -1,
	}],
	['waited', {
		words: 'longest wait first',
		has: row => rows.wait[row] > 0,
		key: rows.wait,
		sign: -1,
	}],
	['extent', {
		words: 'lowest LBA first',
		has: row => (rows.flags[row] & HAS_EXTENT) !== 0,
		key: rows.lba,
		sign: 1,
	}],
]);

/** @param {Uint32Array} list */
function sorted(list) {
	const sort = SORTS.get(view.sort);

	if (!sort)
		return list;
	const { has, key, sign } = sort;

	return keep(list, has).sort((a, b) => sign * (key[a] - key[b]) || a - b);
}

/**
 * As --lba takes it: "100", "0x64", "100-199" or "100+8". Null if it is none of those.
 * @param {string} text
 */
function parseBlocks(text) {
	const parts = /^(0x[\da-f]+|\d+)(?:([-+])(0x[\da-f]+|\d+))?$/i
		.exec(text.replace(/[\s,]/g, ''));

	if (!parts)
		return null;
	const first = Number(parts[1]), second = Number(parts[3] ?? first);
	const last = parts[2] === '+' ? first + second - 1 : second;

	return last >= first ? { first, last } : null;
}

/**
 * @param {Uint32Array} list
 * @param {string} text
 */
function atBlocks(list, text) {
	const span = parseBlocks(text);

	return keep(list, row => span !== null && (rows.flags[row] & HAS_EXTENT) !== 0 &&
		rows.lba[row] <= span.last &&
		span.first < rows.lba[row] + Math.max(rows.blocks[row], 1));
}

/**
 * @param {Uint32Array} list
 * @param {string} text
 */
function containing(list, text) {
	const wanted = text.toLowerCase();
	const has = strings.map(each => each.toLowerCase().includes(wanted));

	return keep(list, row => has[rows.process[row]] || has[rows.name[row]] ||
		has[rows.result[row]]);
}

/**
 * A line of the kernel's is in scope if it names one of the devices, what is on top, or none.
 * @param {Uint32Array} list
 * @param {number[] | null} scope
 */
function inScope(list, scope) {
	const OWN = 1, LINES = 2, share = new Uint8Array(facts.devices.length);

	if (!scope)
		return list;
	for (const device of scope) {
		share[device] |= OWN;
		for (const other of [...facts.devices[device].above, NO_DEVICE])
			share[other] |= LINES;
	}
	return keep(list, row =>
		(share[rows.device[row]] & (isLine(row) ? OWN | LINES : OWN)) !== 0);
}

/** @param {Uint32Array} list */
function filtered(list) {
	if (!view.log)
		list = keep(list, row => !isLine(row));
	if (view.trouble)
		list = keep(list, row => isMarked(row) && !(rows.flags[row] & ROUTINE));
	if (view.find.trim())
		list = containing(list, view.find.trim());
	return view.lba.trim() ? atBlocks(list, view.lba) : list;
}

/** How many more rows the boxes would find, if the whole capture were shown. */
function foundElsewhere() {
	if (view.picked || !(view.find.trim() || view.lba.trim()))
		return 0;
	const scope = view.story && view.device < 0 ? null : view.scope;

	return filtered(inScope(rowsIn(wholeRange()), scope)).length - view.chosen.length;
}

function devicesWords() {
	if (!view.scope)
		return facts.selection ? 'all devices of the selection' : 'all devices';
	if (!view.scope.length)
		return `no device here is called “${view.search.trim()}”`;
	const names = view.scope.map(device => facts.devices[device].name);

	return `${names.length > 4 ? countOf(names.length, 'device') : names.join(', ')} only`;
}

/** It is all that paper shows of the controls, so it names every filter that is on. */
function scopeWords() {
	const [find, lba] = [view.find.trim(), view.lba.trim()];

	return [
		devicesWords(),
		view.trouble && 'trouble only',
		find && `containing “${find}”`,
		lba && (parseBlocks(lba) ? `LBA ${lba}` :
			`“${lba}” is no LBA: try 4660, 4656+8 or 4000-4999`),
		!view.log && 'without the kernel’s log',
	].filter(Boolean).join('; ');
}

class Filters {
	constructor() {
		const input = (/** @type {string} */ id) =>
			/** @type {HTMLInputElement} */ (byId(id));

		this.boxes = { search: input('search'), find: input('find'), lba: input('blocks') };
		this.ticks = { trouble: input('trouble'), log: input('log') };
		for (const [key, box] of Object.entries(this.boxes))
			box.oninput = () => change({ [key]: box.value });
		for (const [key, tick] of Object.entries(this.ticks))
			tick.onchange = () => change({ [key]: tick.checked });
		this.boxes.search.addEventListener('input',
			() => change({ incident: -1, device: -1 }));
		byId('log-label').hidden = !derived.lines;
	}

	draw() {
		const elsewhere = foundElsewhere();

		for (const [key, box] of Object.entries(this.boxes)) {
			if (box.value !== Reflect.get(view, key))
				box.value = Reflect.get(view, key);
		}
		for (const [key, tick] of Object.entries(this.ticks))
			tick.checked = Reflect.get(view, key);
		for (const label of document.querySelectorAll('.scope'))
			label.textContent = scopeWords();
		byId('elsewhere').hidden = elsewhere <= 0;
		byId('elsewhere').textContent =
			`${countWords(elsewhere)} more in the whole capture`;
	}
}

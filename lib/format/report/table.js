// SPDX-License-Identifier: GPL-2.0-or-later
// The list of commands, a page at a time, with the details of the one that was clicked.

const ROWS_PER_PAGE = 50, COLUMNS = 9;
const NO_DETAILS = 'A report this large has the raw bytes only of trouble, and of its slowest ' +
	'and latest commands. cmdrec-dump -v shows them all.';

/**
 * A line that goes across all the columns.
 * @param {string} className
 * @param {...(Node | string)} contents
 */
function wideLine(className, ...contents) {
	const line = element('tr', '', className), cell = element('td');

	cell.colSpan = COLUMNS;
	cell.append(...contents);
	line.append(cell);
	return line;
}

class Table {
	constructor() {
		this.list = new Uint32Array();
		this.pager = new Pager('row-pager', ROWS_PER_PAGE, () => {
			view.page = this.pager.first;
			this.turn();
		});
		this.orders = [...document.querySelectorAll('button')].filter(button =>
			button.name === 'sort');
		for (const button of this.orders)
			button.onclick = () =>
				change({ sort: button.value, picked: view.picked, page: 0 });
	}

	/** @param {number} row */
	toggle(row) {
		view.current = view.current === row ? -1 : row;
		view.page = view.current < 0 ? this.pager.first : -1;
		this.turn();
	}

	/** @param {number} row */
	line(row) {
		const line = element('tr', '', `row ${kindOf(row)}`);
		const { mark, time, device, name, result } = rowWords(row);
		const cells = isLine(row) ? { mark, time, device, result: `${name} ${result}` } :
			rowWords(row);

		for (const [column, words] of Object.entries(cells))
			line.append(element('td', words, column));
		line.cells[line.cells.length - 1].colSpan = COLUMNS + 1 - line.cells.length;
		line.tabIndex = 0;
		line.dataset.row = `${row}`;
		// Selecting a row's text, to copy it, ends in a click too.
		line.onclick = () => getSelection()?.isCollapsed === false || this.toggle(row);
		line.onkeydown = event => event.key !== 'Enter' || this.toggle(row);
		if (row === view.current)
			line.setAttribute('aria-current', 'true');
		return line;
	}

	/** @param {number} row */
	details(row) {
		const text = element('pre'), device = rows.device[row];
		const isTold = device === NO_DEVICE || isLine(row) ||
			(device === facts.incidents[view.incident]?.device &&
				!facts.devices[device].stack.length);

		text.setAttribute('aria-busy', 'true');
		detailsOf(row).catch(() => 'This part of the file is damaged.').then(words => {
			text.textContent = words || NO_DETAILS;
			text.removeAttribute('aria-busy');
		});
		return wideLine('details', text, isTold ? '' : element('p', deviceWords(device)));
	}

	turn() {
		const page = this.list.subarray(this.pager.first, this.pager.first + ROWS_PER_PAGE);
		const lines = [];
		let date = dateWords(0) === dateWords(derived.end) ? dateWords(0) : '';

		for (const row of page) {
			if (dateWords(rows.time[row]) !== date) {
				date = dateWords(rows.time[row]);
				lines.push(wideLine('date', date));
			}
			lines.push(this.line(row));
			if (row === view.current)
				lines.push(this.details(row));
		}
		replaceChildren(byId('rows'), lines);
		byId('sharing').hidden = true;
		updateLink();
	}

	/** One line stands for a loop, unless the reader has asked for particular attempts. */
	choose() {
		if (view.picked || view.sort)
			return sorted(view.picked ?? view.chosen);
		return keep(view.told && view.story ? view.story.rows : view.chosen,
			row => !(rows.flags[row] & FOLDED) || row === view.current);
	}

	describe() {
		if (view.picked)
			return 'behind the point that was clicked';
		return view.told ? 'lead-up, trouble, retries and recovery; ordinary commands in ' +
			'between are left out' : scopeWords();
	}

	draw() {
		this.list = this.choose();
		byId('listed').textContent = [this.describe(), SORTS.get(view.sort)?.words]
			.filter(Boolean).join('; ');
		byId('unpick').hidden = !view.picked;
		for (const button of this.orders)
			button.setAttribute('aria-pressed', `${button.value === view.sort}`);
		this.pager.set(this.list.length,
			view.page < 0 ? this.list.indexOf(view.current) : view.page);
		this.turn();
	}
}

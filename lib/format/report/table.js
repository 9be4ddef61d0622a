// SPDX-License-Identifier: GPL-2.0-or-later
// The list of commands, a page at a time.

const ROWS_PER_PAGE = 50;

class Pager {
	/**
	 * @param {string} id
	 * @param {number} size of a page
	 * @param {() => void} turned
	 */
	constructor(id, size, turned) {
		this.size = size;
		this.turned = turned;
		this.first = this.total = 0;
		this.words = element('span');
		this.back = element('button', 'Previous');
		this.forward = element('button', 'Next');
		this.back.onclick = () => this.set(this.total, this.first - size);
		this.forward.onclick = () => this.set(this.total, this.first + size);
		byId(id).append(this.words, ' ', this.back, this.forward);
	}

	/**
	 * @param {number} total
	 * @param {number} index of an item on the page to show
	 */
	set(total, index) {
		const first = Math.max(index - index % this.size, 0);
		const last = Math.min(first + this.size, total);

		this.first = first;
		this.total = total;
		this.words.textContent = !total ? 'none' :
			`${countWords(first + 1)} to ${countWords(last)} of ${countWords(total)}`;
		this.back.disabled = first === 0;
		this.forward.disabled = last === total;
		this.turned();
	}
}

class Table {
	constructor() {
		this.list = new Uint32Array();
		this.pager = new Pager('row-pager', ROWS_PER_PAGE, () => this.turn());
		this.troubleOnly = /** @type {HTMLInputElement} */ (byId('trouble'));
		this.troubleOnly.onchange = () => this.draw();
		byId('unpick').onclick = () => this.pick(null);
	}

	/** @param {Uint32Array | null} list */
	pick(list) {
		view.picked = list;
		this.draw();
		const below = byId('list').getBoundingClientRect().top - innerHeight;

		if (list && below > -120)
			scrollBy(0, below + 240);
	}

	/** @param {number} row */
	line(row) {
		const line = element('tr', '', kindOf(row)), detail = strings[rows.detail[row]];

		line.append(...rowWords(row).map(words => element('td', words)));
		if (detail)
			line.lastElementChild?.append(element('small', detail));
		if (row === view.current)
			line.setAttribute('aria-current', 'true');
		return line;
	}

	turn() {
		const page = this.list.subarray(this.pager.first, this.pager.first + ROWS_PER_PAGE);

		byId('rows').replaceChildren(...Array.from(page, row => this.line(row)));
	}

	draw() {
		this.list = view.picked ?? view.chosen;
		if (this.troubleOnly.checked)
			this.list = keep(this.list,
				row => (rows.flags[row] & (BAD | IN_FLIGHT)) !== 0);
		byId('unpick').hidden = !view.picked;
		this.pager.set(this.list.length, this.list.indexOf(view.current));
	}
}

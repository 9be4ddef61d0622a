// SPDX-License-Identifier: GPL-2.0-or-later
// "51 to 100 of 1,427", with the buttons that turn the page.

class Pager {
	/**
	 * @param {string} id
	 * @param {number} size of a page
	 * @param {() => void} turned is called when the reader has turned it
	 */
	constructor(id, size, turned) {
		const turn = (/** @type {number} */ by) => () => {
			this.set(this.total, this.first + by);
			turned();
		};

		this.size = size;
		this.first = this.total = 0;
		this.words = element('span');
		this.back = element('button', 'Previous');
		this.forward = element('button', 'Next');
		this.back.onclick = turn(-size);
		this.forward.onclick = turn(size);
		byId(id).append(this.words, ' ', this.back, this.forward);
	}

	/**
	 * @param {number} total
	 * @param {number} index of an item on the page to show
	 */
	set(total, index) {
		const within = Math.max(Math.min(index, total - 1), 0);
		const first = within - within % this.size;
		const last = Math.min(first + this.size, total);

		this.first = first;
		this.total = total;
		this.words.textContent = !total ? 'none' :
			`${countWords(first + 1)} to ${countWords(last)} of ${countWords(total)}`;
		this.back.disabled = first === 0;
		this.forward.disabled = last === total;
		this.back.hidden = this.forward.hidden = total <= this.size;
	}
}

// SPDX-License-Identifier: GPL-2.0-or-later
// The overview, the time axis, the heat map and LBA against time.

/** From when the history of what the charts show is complete. */
function completeSince() {
	return view.scope?.length === 1 ? facts.devices[view.scope[0]].since : facts.since;
}

class Overview extends Plot {
	constructor() {
		super('overview');
		this.range = wholeRange();
	}

	draw() {
		const counts = [], troubled = new Set(), stalled = new Path2D();

		this.begin(20);
		this.use('panel');
		this.bar(this.range.from, this.range.to, 0, this.height);
		this.shade(facts.since);
		for (let x = this.left; x < this.right; x++)
			counts.push(Math.log1p(rowAt(this.timeAt(x + 1)) - rowAt(this.timeAt(x))));
		const unit = (this.height - 3) / Math.max(...counts);

		this.use('other', 0.5);
		for (const [i, count] of counts.entries())
			this.pen.fillRect(this.left + i, this.height, 1, -count * unit);
		for (const row of derived.bad) {
			const x = this.x(rows.time[row]);

			troubled.add(Math.floor(x));
			if (kindOf(row) === 'stall')
				stalled.rect(x, 0, this.x(endOf(row)) - x, this.height);
		}
		this.use('stall', 0.3);
		this.pen.fill(stalled);
		this.use('failed');
		troubled.forEach(x => this.pen.fillRect(x, 0, 2, this.height));
		this.use('read');
		this.pen.lineWidth = 2;
		this.pen.strokeRect(this.x(view.from) - 1, 1,
			this.x(view.to) - this.x(view.from) + 1, this.height - 2);
	}
}

class Axis extends Plot {
	draw() {
		this.begin(24);
		const { step, times } = this.ticks();
		const digits = Math.max(0, 9 - Math.floor(Math.log10(step)));
		const dated = facts.clock === 'wall' && step >= 60 * SECOND &&
			dateWords(view.from) !== dateWords(view.to);

		this.use('faint');
		for (const time of times) {
			const x = Math.round(this.x(time)), words = timeWords(time, digits);
			const label = dated ? `${dateWords(time)} ${words.slice(0, 5)}` : words;

			this.pen.fillRect(x, 8, 1, this.height);
			if (x + 4 + this.pen.measureText(label).width < this.right)
				this.pen.fillText(label, x + 4, 15);
		}
		this.rule(this.height - 1, '', 'shade');
	}
}

const CELL_WIDTH = 8, CELL_HEIGHT = 6, HEAT_CELLS = 24;

class HeatMap extends Plot {
	/** @param {number} level */
	depthOf(level) {
		return (derived.highest - level) / (derived.highest - derived.lowest) * this.height;
	}

	/**
	 * The cell that a row counts in, or -1. What is in flight has no latency yet.
	 * @param {number} row
	 */
	cellOf(row) {
		if ((rows.flags[row] & (HAS_LATENCY | EVENT | IN_FLIGHT)) !== HAS_LATENCY ||
		    rows.time[row] < view.from)
			return -1;
		return this.cellAt(this.x(rows.time[row]), this.depthOf(derived.level[row]));
	}

	/**
	 * @param {number} x
	 * @param {number} y
	 */
	cellAt(x, y) {
		return ((x - this.left) / CELL_WIDTH | 0) * HEAT_CELLS +
			Math.min(y / CELL_HEIGHT | 0, HEAT_CELLS - 1);
	}

	/**
	 * @param {number} x
	 * @param {number} y
	 */
	rowsAt(x, y) {
		const cell = this.cellAt(x, y);
		const from = this.timeAt(x - CELL_WIDTH), to = this.timeAt(x + CELL_WIDTH);

		return keep(view.chosen, row => rows.time[row] >= from && rows.time[row] <= to &&
			this.cellOf(row) === cell);
	}

	count() {
		const counts = new Uint32Array(this.cellAt(this.right, this.height) + 1);

		for (let i = 0; i < view.chosen.length; i++) {
			const cell = this.cellOf(view.chosen[i]);

			if (cell >= 0)
				counts[cell]++;
		}
		return counts;
	}

	draw() {
		this.begin(HEAT_CELLS * CELL_HEIGHT);
		this.grid();
		this.shade(completeSince());
		for (let level = derived.lowest; level <= derived.highest; level++)
			this.rule(this.depthOf(level), levelWords(level));
		const counts = this.count(), most = counts.reduce((a, b) => Math.max(a, b), 2);
		const cold = rgb('cold'), hot = rgb('hot');

		counts.forEach((count, cell) => {
			if (!count)
				return;
			const heat = Math.log(count) / Math.log(most);

			this.pen.fillStyle = `rgb(${cold.map((c, i) => c + (hot[i] - c) * heat)})`;
			this.pen.fillRect(this.left + Math.floor(cell / HEAT_CELLS) * CELL_WIDTH,
				cell % HEAT_CELLS * CELL_HEIGHT, CELL_WIDTH, CELL_HEIGHT);
		});
		byId('hottest').textContent = countWords(most);
	}
}

class LbaChart extends Plot {
	low = 0;
	high = 1;

	/** @param {number} lba */
	depthOf(lba) {
		return 8 + (this.high - lba) / (this.high - this.low) * (this.height - 16);
	}

	/** @param {number} row */
	y(row) {
		return rows.flags[row] & HAS_EXTENT ? this.depthOf(rows.lba[row]) : NaN;
	}

	/** @param {Uint32Array} list */
	fit(list) {
		let low = Infinity, high = 0;

		for (let i = 0; i < list.length; i++) {
			low = Math.min(low, rows.lba[list[i]]);
			high = Math.max(high, rows.lba[list[i]]);
		}
		const step = roundStep(Math.max((high - low) / 6, 10));

		this.low = Math.floor(low / step) * step;
		this.high = Math.max(Math.ceil(high / step) * step, this.low + step);
		for (let lba = this.low; lba <= this.high; lba += step)
			this.rule(this.depthOf(lba), countWords(lba));
	}

	draw() {
		const list = keep(view.chosen, row => (rows.flags[row] & HAS_EXTENT) !== 0);

		this.begin(150);
		this.grid();
		this.shade(completeSince());
		if (list.length)
			this.fit(list);
		this.scatter(list);
	}
}

// SPDX-License-Identifier: GPL-2.0-or-later
// A lane for each device: events along the top, and commands at the height of their latency.

const LANES_PER_PAGE = 8;

class Lanes extends Plot {
	constructor() {
		super('lanes');
		this.search = /** @type {HTMLInputElement} */ (byId('search'));
		this.pager = new Pager('lane-pager', LANES_PER_PAGE, () => this.turn());
		const troubled = [...facts.failures, ...derived.bad].map(row => rows.device[row]);
		const busiest = [...derived.total.keys()]
			.filter(device => derived.total[device] && !facts.devices[device].phantom)
			.sort((a, b) => derived.total[b] - derived.total[a]);

		/** No lane for an empty ATA port or SCSI address, which was only probed. */
		this.all = [...new Set([...troubled, ...busiest])];
		this.found = this.all;
		/** For each device, the top of its lane, or NaN if it is on another page. */
		this.tops = new Float32Array(facts.devices.length);
		this.laneHeight = this.all.length > 4 ? 56 : 84;
		this.search.hidden = byId('lane-pager').hidden = this.all.length <= LANES_PER_PAGE;
		this.search.oninput = () => this.find();
		this.find();
	}

	find() {
		const wanted = this.search.value.trim().toLowerCase();

		this.found = this.all.filter(device => {
			const { name, path, model, serial } = facts.devices[device];

			return `${name} ${path} ${model} ${serial}`.toLowerCase().includes(wanted);
		});
		this.pager.set(this.found.length, 0);
	}

	/** @param {number} device */
	reveal(device) {
		if (!this.found.includes(device)) {
			this.search.value = '';
			this.find();
		}
		this.pager.set(this.found.length, this.found.indexOf(device));
	}

	page() {
		return this.found.slice(this.pager.first, this.pager.first + LANES_PER_PAGE);
	}

	turn() {
		this.tops.fill(NaN);
		this.page().forEach((device, i) => this.tops[device] = i * this.laneHeight);
		byId('labels').replaceChildren(...this.page().map(device => this.label(device)));
		refresh();
	}

	/** @param {number} device */
	label(device) {
		const { name, path, model, serial } = facts.devices[device];
		const button = element('button'), troubles = derived.troubles[device];
		const total = countWords(derived.total[device]);
		const tally = troubles ? `${countWords(troubles)} bad of ${total}` :
			`${total} in all`;

		button.append(element('b', name),
			element('small', [path === name ? '' : path, serial].join(' ').trim()),
			element('small', tally, troubles ? 'failed' : ''));
		button.title = `${name} ${path} ${model} ${serial}\nClick to see only it below`;
		button.style.height = `${this.laneHeight}px`;
		button.onclick = () => choose(view.device === device ? -1 : device);
		return button;
	}

	source() {
		return view.visible;
	}

	/** @param {number} level */
	depthOf(level) {
		const share = (derived.highest - level) / (derived.highest - derived.lowest);

		return 12 + Math.min(share, 1) * (this.laneHeight - 18);
	}

	/** @param {number} row */
	y(row) {
		return this.tops[rows.device[row]] +
			((rows.flags[row] & (EVENT | HAS_LATENCY)) === HAS_LATENCY ?
				this.depthOf(derived.level[row]) : 7);
	}

	/**
	 * A recovery step holds up the whole device, so it tints the whole lane.
	 * @param {number} row
	 * @param {string} kind
	 * @param {number} y
	 */
	span(row, kind, y) {
		if (kind === 'step') {
			this.use(kind, 0.14);
			this.bar(rows.time[row], endOf(row), this.tops[rows.device[row]],
				this.laneHeight);
		}
		super.span(row, kind, y);
	}

	/** @param {number} device */
	background(device) {
		const top = this.tops[device], decades = derived.highest - derived.lowest;
		const step = Math.ceil(decades * 14 / (this.laneHeight - 18));

		this.shade(facts.devices[device].since, top, this.laneHeight);
		for (let level = derived.lowest; level <= derived.highest; level += step)
			this.rule(top + this.depthOf(level), durationWords(10 ** level), 'panel');
		this.rule(top, '', 'shade');
	}

	draw() {
		this.begin(Math.max(this.page().length, 1) * this.laneHeight);
		this.grid();
		this.page().forEach((device, i) => {
			this.background(device);
			byId('labels').children[i].setAttribute('aria-pressed',
				`${device === view.device}`);
		});
		this.scatter(keep(view.visible, row => this.tops[rows.device[row]] >= 0));
	}
}

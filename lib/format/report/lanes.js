// SPDX-License-Identifier: GPL-2.0-or-later
// A lane for each device: events along the top, and commands at the height of their latency.

const LANES_PER_PAGE = 8;

class Lanes extends Plot {
	constructor() {
		super('lanes');
		this.pager = new Pager('lane-pager', LANES_PER_PAGE, refresh);
		const troubled = [...facts.incidents.map(({ device }) => device),
			...derived.bad.map(row => rows.device[row])];
		const busiest = [...facts.devices.keys()]
			.filter(device => facts.devices[device]?.commands)
			.filter(device => !facts.devices[device].phantom)
			.sort((a, b) => facts.devices[b].commands - facts.devices[a].commands);

		/** No lane for an empty ATA port or SCSI address, which was only probed. */
		this.all = [...new Set([...troubled, ...busiest])];
		/**
		 * The devices on this page.
		 * @type {number[]}
		 */
		this.shown = [];
		/** For each device, the top of its chart, or NaN if it is not on this page. */
		this.tops = new Float32Array(facts.devices.length);
		this.laneHeight = 0;
		/** What the lanes were last chosen by. */
		this.choice = '';
	}

	/** Chooses the devices to show: an incident's, those that the box finds, or all. */
	turn() {
		const named = new Set(view.search.trim() ? devicesNamed(view.search) : this.all);
		const found = view.story?.devices ?? this.all.filter(device => named.has(device));
		const choice = `${view.incident} ${view.device} ${view.search}`;
		const stays = choice === this.choice || (view.device < 0 &&
			this.pager.total === found.length && !view.story);

		this.choice = choice;
		this.pager.set(found.length, stays ? this.pager.first : found.indexOf(view.device));
		this.shown = found.slice(this.pager.first, this.pager.first + LANES_PER_PAGE);
		this.laneHeight = found.length > 4 || (view.story && found.length > 2) ? 60 : 84;
		byId('lane-pager').hidden = found.length <= LANES_PER_PAGE;
	}

	/**
	 * @param {number} device
	 * @param {number} height
	 */
	label(device, height) {
		const { name, path, serial, stack, commands } = facts.devices[device];
		const button = element('button'), title = element('span');
		const troubles = derived.troubles[device];
		const tally = [troubles && `${countWords(troubles)} bad`,
			commands && countOf(commands, 'command')].filter(Boolean).join(', ');

		title.append(element('b', name), ' ', element('small', stack.slice(-1).join()));
		button.append(title,
			element('small', [path === name ? '' : path, serial].join(' ').trim()),
			element('small', tally, troubles ? 'failed' : ''));
		button.title = `${deviceWords(device)}\nClick to see only it below`;
		button.style.setProperty('--lane', `${height}px`);
		button.setAttribute('aria-pressed', `${device === view.device}`);
		button.onclick = () => change({ device: view.device === device ? -1 : device });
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
	 * A stall or a step of recovery holds up the whole device, so it tints the whole lane.
	 * @param {number} row
	 * @param {string} kind
	 * @param {number} y
	 */
	span(row, kind, y) {
		if (kind === 'step' || kind === 'stall') {
			this.use(kind, 0.14);
			this.bar(rows.time[row], endOf(row), this.tops[rows.device[row]],
				this.laneHeight);
			this.caption(row, kind, y + 12);
		}
		super.span(row, kind, y);
	}

	/**
	 * Names an event within its span, if there is room.
	 * @param {number} row
	 * @param {string} kind
	 * @param {number} y
	 */
	caption(row, kind, y) {
		const { name, took } = rowWords(row), left = this.clamp(this.x(rows.time[row])) + 6;
		const room = this.clamp(this.x(endOf(row))) - left;
		const open = rows.flags[row] & IN_FLIGHT ? ' so far' : '';
		const words = room > 20 && [`${name}, ${took}${open}`, name]
			.find(each => this.pen.measureText(each).width < room);

		this.use(kind);
		if (words && rows.flags[row] & EVENT)
			this.pen.fillText(words, left, y);
	}

	/** @param {number} device */
	background(device) {
		const top = this.tops[device], decades = derived.highest - derived.lowest;
		const step = Math.ceil(decades * 14 / (this.laneHeight - 18));

		this.shade(facts.devices[device].since, top, this.laneHeight);
		this.rule(top, '', 'shade');
		if (facts.devices[device].unrecorded) {
			this.pen.fillText('only its stalls and errors are recorded', this.left + 6,
				top + this.laneHeight - 10);
			return;
		}
		for (let level = derived.lowest; level <= derived.highest; level += step)
			this.rule(top + this.depthOf(level), levelWords(level), 'panel');
	}

	draw() {
		// On a narrow screen, each label is in a strip above its lane.
		const strip = parseInt(styleValue('strip'));

		this.turn();
		const pitch = strip + this.laneHeight;

		this.begin(Math.max(this.shown.length, 1) * pitch);
		this.grid();
		this.tops.fill(NaN);
		this.shown.forEach((device, i) => {
			this.tops[device] = i * pitch + strip;
			this.pen.clearRect(0, i * pitch, this.right + 1, strip);
			this.background(device);
		});
		replaceChildren(byId('labels'),
			this.shown.map(device => this.label(device, pitch)));
		this.scatter(keep(view.visible, row => this.tops[rows.device[row]] >= 0));
	}
}

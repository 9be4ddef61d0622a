// SPDX-License-Identifier: GPL-2.0-or-later
// A canvas with time along it, and the things that several charts draw.

/** Beyond this many rows a dot is a pixel or two, and has no line for its duration. */
const CROWD = 3000;
/** How far from a point a click or the pointer may be, in pixels. */
const REACH = 5;

/** @param {string} name */
function styleValue(name) {
	return getComputedStyle(byId('main')).getPropertyValue(`--${name}`).trim();
}

/** @param {string} name */
function rgb(name) {
	return [1, 3, 5].map(at => parseInt(styleValue(name).slice(at, at + 2), 16));
}

/**
 * The least of 1, 2, 5, 10, 20... that is no less than a value.
 * @param {number} least
 */
function roundStep(least) {
	const power = 10 ** Math.floor(Math.log10(least));

	return power * ([1, 2, 5].find(factor => factor * power >= least) ?? 10);
}

const DOT_COLOURS = ['other', 'read', 'write'];

/** @param {number} row */
function dotColour(row) {
	const op = rows.flags[row] & OP;

	return op === OP_READ || op === OP_WRITE ? op : 0;
}

/**
 * Each symbol as strokes through points around its centre.
 * @type {Record<string, number[][]>}
 */
const SYMBOLS = {
	failed: [[-3.5, -3.5, 3.5, 3.5], [-3.5, 3.5, 3.5, -3.5]],
	slow: [[0, -3, 3, 2.5, -3, 2.5, 0, -3]],
	flying: [[-3, -3, 3, 0, -3, 3, -3, -3]],
	step: [[0, -3.5, 3.5, 0, 0, 3.5, -3.5, 0, 0, -3.5]],
	other: [[0, -2, 2, 0, 0, 2, -2, 0, 0, -2]],
	stall: [[-2.5, -2.5, 2.5, -2.5, 2.5, 2.5, -2.5, 2.5, -2.5, -2.5]],
	loop: [[-3, -3, 0, 0, -3, 3, 0, 0], [1, -3, 4, 0, 1, 3, 4, 0]],
	log: [[0, -4, 0, 4]],
};

class Plot {
	/** @param {string} id */
	constructor(id) {
		this.canvas = /** @type {HTMLCanvasElement} */ (byId(id));
		this.pen = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext('2d'));
		/** @type {Record<string, string>} */
		this.colours = {};
		/** @type {Span} */
		this.range = view;
		this.left = this.right = this.height = this.scale = 0;
	}

	/**
	 * Where a row is drawn, or NaN if it is not.
	 * @param {number} _row
	 */
	y(_row) {
		return NaN;
	}

	/** The rows that it draws from. */
	source() {
		return view.chosen;
	}

	/** @param {number} time */
	x(time) {
		return this.left + (time - this.range.from) * this.scale;
	}

	/** @param {number} x */
	timeAt(x) {
		return this.range.from + (this.clamp(x) - this.left) / this.scale;
	}

	/** @param {number} x */
	clamp(x) {
		return Math.max(this.left, Math.min(x, this.right));
	}

	/**
	 * The rows behind a point. A marked row is there all along its line.
	 * @param {number} x
	 * @param {number} y
	 */
	rowsAt(x, y) {
		const from = this.timeAt(x - REACH), to = this.timeAt(x + REACH);

		return keep(this.source(), row => rows.time[row] <= to &&
			(rows.time[row] >= from || (isMarked(row) && endOf(row) >= from)) &&
			Math.abs(this.y(row) - y) <= REACH);
	}

	/** @param {number} height */
	begin(height) {
		const width = this.canvas.clientWidth;
		const density = Number(styleValue('density')) || devicePixelRatio;

		this.canvas.style.height = `${height}px`;
		this.canvas.width = width * density;
		this.canvas.height = height * density;
		this.pen.scale(density, density);
		this.pen.font = '11px system-ui, sans-serif';
		this.pen.textBaseline = 'middle';
		this.colours = {};
		this.height = height;
		this.left = parseInt(styleValue('side'));
		this.right = width - 1;
		this.scale = (this.right - this.left) / (this.range.to - this.range.from);
	}

	/** @param {string} name */
	use(name, alpha = 1) {
		this.pen.fillStyle = this.pen.strokeStyle = this.colours[name] ??= styleValue(name);
		this.pen.globalAlpha = alpha;
	}

	/**
	 * Fills from one time to another, and at least a pixel.
	 * @param {number} from
	 * @param {number} to
	 * @param {number} top
	 * @param {number} height
	 */
	bar(from, to, top, height) {
		const left = this.clamp(this.x(from));

		this.pen.fillRect(left, top, Math.max(this.clamp(this.x(to)) - left, 1), height);
	}

	/**
	 * A line across, with its value at the left.
	 * @param {number} y
	 */
	rule(y, label = '', colour = 'line') {
		this.use(colour);
		this.pen.fillRect(this.left, Math.round(y), this.right - this.left, 1);
		this.use('faint');
		// On a narrow screen, a long one reaches into the chart.
		this.pen.fillText(label,
			Math.max(this.left - 6 - this.pen.measureText(label).width, 0),
			Math.max(6, Math.min(y, this.height - 6)));
	}

	/** Round times on the chosen clock, far enough apart for their labels. */
	ticks() {
		const least = (this.right < 600 ? 100 : 140) / this.scale, minute = 60 * SECOND;
		const steps = [1, 2, 5, 10, 15, 30, 60, 120, 180, 360, 720].map(n => n * minute);
		const step = least <= 20 * SECOND ? roundStep(Math.max(least, 1)) :
			steps.find(n => n >= least) ?? DAY * roundStep(Math.max(least / DAY, 1));
		const start = Math.ceil(this.range.from), times = [];
		const first = start + Number((BigInt(step) - clockAt(start) % BigInt(step)) %
			BigInt(step));

		for (let i = 0; i < 100 && first + i * step <= this.range.to; i++)
			times.push(first + i * step);
		return { step, times };
	}

	grid() {
		this.use('line');
		for (const time of this.ticks().times)
			this.pen.fillRect(Math.round(this.x(time)), 0, 1, this.height);
		this.pen.strokeRect(this.left + 0.5, 0.5, this.right - this.left, this.height - 1);
	}

	/**
	 * Hatches what lies outside the complete history.
	 * @param {number} since
	 */
	shade(since, top = 0, height = this.height) {
		const start = this.clamp(this.x(since)), stop = this.clamp(this.x(facts.until));
		const area = new Path2D(), lines = new Path2D();

		area.rect(this.left, top, start - this.left, height);
		area.rect(stop, top, this.right - stop, height);
		for (let x = this.left - top % 8; x < this.right + height; x += 8) {
			lines.moveTo(x, top);
			lines.lineTo(x - height, top + height);
		}
		this.pen.save();
		this.pen.clip(area);
		this.use('shade', 0.7);
		this.pen.stroke(lines);
		this.pen.restore();
	}

	/** @param {Uint32Array} list */
	scatter(list) {
		// Even in a crowd, the few commands that waited long get their lines.
		const few = list.length <= CROWD ? list :
			keep(list, row => rows.wait[row] >= NOTABLE_WAIT);

		if (list.length > CROWD)
			this.crowd(list);
		if (few.length <= CROWD)
			few.forEach(row => isMarked(row) || !(this.y(row) >= 0) || this.dot(row));
		this.marks(keep(list, isMarked));
	}

	/**
	 * A dotted line from the request's submission to this issue, if that is long enough to see.
	 * @param {number} row
	 * @param {number} y
	 */
	waited(row, y) {
		const stop = this.x(rows.time[row]), length = rows.wait[row] * this.scale;

		if (length < 2 * REACH || rows.flags[row] & FOLDED)
			return;
		this.use('stall');
		for (let x = stop - 4; x > Math.max(stop - length, this.left); x -= 4)
			this.pen.fillRect(x, y - 0.75, 2, 1.5);
	}

	/** @param {number} row */
	dot(row) {
		const y = this.y(row), colour = DOT_COLOURS[dotColour(row)];

		this.waited(row, y);
		this.use(colour, 0.3);
		this.bar(rows.time[row], endOf(row), y - 0.5, 1);
		this.use(colour);
		this.pen.beginPath();
		this.pen.arc(this.x(rows.time[row]), y, 2.2, 0, 2 * Math.PI);
		this.pen.fill();
	}

	/**
	 * Paints cells of two pixels, so that the cost of a row is one store.
	 * @param {Uint32Array} list
	 */
	crowd(list) {
		const image = new ImageData((this.right >> 1) + 1, (this.height >> 1) + 1);
		const cells = new Uint32Array(image.data.buffer), width = image.width;
		const paints = DOT_COLOURS.map(rgb).map(([r, g, b]) =>
			r | g << 8 | b << 16 | 255 << 24);
		const sheet = Object.assign(element('canvas'), { width, height: image.height });

		for (let i = 0; i < list.length; i++) {
			const row = list[i], y = this.y(row);

			if (y >= 0 && !isMarked(row))
				cells[(y >> 1) * width + (this.x(rows.time[row]) >> 1)] =
					paints[dotColour(row)];
		}
		sheet.getContext('2d')?.putImageData(image, 0, 0);
		this.pen.globalAlpha = 0.7;
		this.pen.imageSmoothingEnabled = false;
		this.pen.drawImage(sheet, 0, 0, 2 * width, 2 * image.height);
	}

	/**
	 * In an error storm most symbols would hide each other, and only one of those is drawn.
	 * @param {Uint32Array} list
	 */
	marks(list) {
		const drawn = new Map();
		const grain = list.length > CROWD ? 2 : 0;

		for (const row of list) {
			const y = this.y(row);
			const start = this.clamp(this.x(rows.time[row])) >> grain;
			const stop = this.clamp(this.x(endOf(row))) >> grain;
			const key = ((start * 8192 + stop) * 2048 + (y >> grain)) * KINDS.length +
				rows.kind[row];

			if (y >= 0 && !(rows.flags[row] & ROUTINE))
				drawn.set(key, row);
		}
		drawn.forEach(row => this.span(row, kindOf(row), this.y(row)));
		// A halo sets a symbol off from a crowd of dots.
		drawn.forEach(row => this.symbol(row, 'page', 5));
		drawn.forEach(row => this.symbol(row, kindOf(row), 2));
	}

	/**
	 * @param {number} row
	 * @param {string} kind
	 * @param {number} y
	 */
	span(row, kind, y) {
		this.waited(row, y);
		this.use(kind, 0.6);
		this.bar(rows.time[row], endOf(row), y - 1, 2);
	}

	/**
	 * @param {number} row
	 * @param {string} colour
	 * @param {number} width
	 */
	symbol(row, colour, width) {
		const kind = kindOf(row), time = kind === 'flying' ? endOf(row) : rows.time[row];
		const x = this.clamp(this.x(time)), y = this.y(row);

		if (time < this.range.from)
			return;
		this.use(colour);
		this.pen.lineWidth = width;
		this.pen.lineJoin = this.pen.lineCap = 'round';
		this.pen.beginPath();
		for (const points of SYMBOLS[kind]) {
			this.pen.moveTo(x + points[0], y + points[1]);
			for (let i = 2; i < points.length; i += 2)
				this.pen.lineTo(x + points[i], y + points[i + 1]);
		}
		this.pen.fill();
		this.pen.stroke();
	}
}

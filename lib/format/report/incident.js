// SPDX-License-Identifier: GPL-2.0-or-later
// The walk through the incidents. Each has a story: the few rows that a reader needs, out of all
// that the machine did meanwhile.

/** @typedef {{rows: Uint32Array, devices: number[], range: Span}} Story */

/** How many of the device's commands before an incident are in its story. */
const LEAD_UP = 6;
/** The kernel's lines about an incident may come this long before or after its records. */
const AFTERMATH = 2 * SECOND;
/** Recovery and retries are followed for at most this long after its last bad record. */
const RECOVERY_MAX = 60 * SECOND;

/** @param {number} row */
function isNoteworthy(row) {
	return isMarked(row) || (rows.flags[row] & AGAIN) !== 0 || rows.wait[row] >= NOTABLE_WAIT;
}

/**
 * @param {Device} one
 * @param {Device} other
 */
function shareController(one, other) {
	return one.behind.some(name => other.behind.includes(name));
}

/**
 * For each device, whether it does the work of @device: it is that one, or is beneath or behind it.
 * @param {number} device
 */
function workersOf(device) {
	const own = facts.devices[device];

	return facts.devices.map(other => other === own || other?.above.includes(device) ||
		Boolean(other && own.controller && shareController(own, other)));
}

/**
 * The last rows before an incident, back to the one before it at most.
 * @param {Incident} incident
 * @param {boolean[]} workers
 */
function leadUp({ from }, workers) {
	const found = [];

	for (let row = rowAt(from) - 1; row >= 0 && found.length < LEAD_UP; row--) {
		if (!workers[rows.device[row]] || isLine(row) || rows.flags[row] & FOLDED)
			continue;
		if (rows.flags[row] & BAD)
			break;
		found.unshift(row);
	}
	return found;
}

/**
 * The first ordinary command after an incident, which shows that it is over; or -1.
 * @param {Incident} incident
 * @param {boolean[]} workers
 */
function backToNormal({ to }, workers) {
	for (let row = rowAt(to); rows.time[row] < to + RECOVERY_MAX; row++) {
		if (workers[rows.device[row]] && !isNoteworthy(row))
			return row;
	}
	return -1;
}

/**
 * A test of whether a command or an event bears on trouble with @device: it is of one of its
 * workers, of what is on top of those, or of its controller, or it is a reset that hit it too.
 * @param {number} device
 * @param {boolean[]} workers
 * @returns {(row: number) => boolean}
 */
function bearingOn(device, workers) {
	const own = facts.devices[device];
	const above = new Set(facts.devices.flatMap((each, i) => workers[i] ? each.above : []));

	return row => {
		const other = facts.devices[rows.device[row]];
		const isShared = Boolean(other.controller || rows.flags[row] & SHARED);

		if (workers[rows.device[row]])
			return isNoteworthy(row);
		return isMarked(row) &&
			(above.has(rows.device[row]) || (isShared && shareController(own, other)));
	};
}

/**
 * The rows of the trouble itself, and then the kernel's lines from that time.
 * @param {Incident} incident
 * @param {boolean[]} workers
 * @param {number} normal
 */
function troubleOf({ device, from, to }, workers, normal) {
	const until = Math.max(to + AFTERMATH, normal < 0 ? to + RECOVERY_MAX : rows.time[normal]);
	const around = rowsIn({ from: from - AFTERMATH, to: until + AFTERMATH });
	const bears = bearingOn(device, workers);
	const records = keep(around, row => rows.time[row] <= until && !isLine(row) && bears(row));
	const last = Math.max(to, rows.time[records[records.length - 1]] ?? to);

	return [...records, ...keep(around, row => isLine(row) && !(rows.flags[row] & ROUTINE) &&
		rows.time[row] <= last + AFTERMATH)];
}

/**
 * @param {Incident} incident
 * @returns {Story}
 */
function storyOf(incident) {
	const { device, first, from, to } = incident, workers = workersOf(device);
	const normal = backToNormal(incident, workers);
	const all = Uint32Array.from(new Set([...leadUp(incident, workers), first,
		...troubleOf(incident, workers, normal), normal < 0 ? first : normal])).sort();
	// A quiet disk's neighbouring commands may be hours away, and would squeeze the charts.
	const reach = Math.max(to - from, SECOND / 10), near = keep(all, row =>
		rows.time[row] >= from - reach && (row !== normal || rows.time[row] <= to + reach));
	const last = near.reduce((time, row) => Math.max(time, rows.time[row]), to);

	return {
		rows: all,
		devices: [...new Set([device, ...keep(all, row => !isLine(row))
			.map(row => rows.device[row])])],
		range: padded(Math.min(rows.time[near[0]] ?? from, from),
			Math.max(last, from + 1e6), 0.04),
	};
}

/** Brings the incident's heading to the top, and then makes sure of its first failure. */
function scrollToIncident() {
	scrollBy(0, byId('incident').getBoundingClientRect().top - byId('nav').offsetHeight - 4);
	reveal(byId('rows').querySelector('[aria-current]'));
}

/** @param {number} index */
function openIncident(index) {
	const incident = facts.incidents[index];

	if (!incident)
		return;
	change({
		...DEFAULTS,
		...bounded(storyOf(incident).range),
		incident: index,
		told: true,
		current: incident.first,
		scroll: scrollToIncident,
	});
}

/** That of the present trouble, as in the triage: a hiccup of weeks ago is not it. */
function openFirstFailure() {
	openIncident(facts.incidents.findIndex(({ leads }) => leads));
}

/** @param {1 | -1} step */
function stepIncident(step) {
	const count = facts.incidents.length;
	const from = view.incident < 0 && step < 0 ? 0 : view.incident;

	openIncident((from + step + count) % count);
}

/** The buttons and the counter, and the heading of the incident that is open. */
class IncidentCard {
	/** The incident whose paragraphs are in the page. */
	shown = -1;

	draw() {
		const count = facts.incidents.length, incident = facts.incidents[view.incident];
		const position = `${countWords(view.incident + 1)} of ${countWords(count)}`;

		for (const id of ['first', 'previous', 'next'])
			byId(id).toggleAttribute('disabled', !count);
		byId('position').textContent = incident ? position : countOf(count, 'incident');
		byId('incident').hidden = !incident;
		byId('main').classList.toggle('in-incident', Boolean(incident));
		byId('main').classList.toggle('told', view.told);
		byId('retell').hidden = !incident || view.told;
		byId('untell').hidden = !view.told;
		if (!incident || view.incident === this.shown)
			return;
		const told = /** @type {HTMLTemplateElement} */ (byId(`told-${incident.told}`));

		this.shown = view.incident;
		byId('incident-title').textContent = `Incident ${position}`;
		byId('incident-facts').replaceChildren(told.content.cloneNode(true));
		linkIncidents(byId('incident-facts'));
	}
}

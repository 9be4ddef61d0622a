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
 * The device's last rows before an incident, back to the one before it at most.
 * @param {Incident} incident
 */
function leadUp({ device, from }) {
	const found = [];

	for (let row = rowAt(from) - 1; row >= 0 && found.length < LEAD_UP; row--) {
		if (rows.device[row] !== device || isLine(row) || rows.flags[row] & FOLDED)
			continue;
		if (rows.flags[row] & BAD)
			break;
		found.unshift(row);
	}
	return found;
}

/**
 * The device's first ordinary command after an incident, which shows that it is over; or -1.
 * @param {Incident} incident
 */
function backToNormal({ device, to }) {
	for (let row = rowAt(to); rows.time[row] < to + RECOVERY_MAX; row++) {
		if (rows.device[row] === device && !isNoteworthy(row))
			return row;
	}
	return -1;
}

/**
 * Whether a row of any device bears on trouble with @device: it is that device's, or of one above
 * or below it, or of its controller, or it is a reset that hit them both.
 * @param {number} row
 * @param {number} device
 */
function bearsOn(row, device) {
	const own = facts.devices[device], other = facts.devices[rows.device[row]];

	if (isLine(row))
		return !(rows.flags[row] & ROUTINE);
	if (own === other)
		return isNoteworthy(row);
	if (!isMarked(row))
		return false;
	if (own.above.includes(rows.device[row]) || other.above.includes(device))
		return true;
	return Boolean(own.controller || other.controller || rows.flags[row] & SHARED) &&
		own.behind.some(name => other.behind.includes(name));
}

/**
 * @param {Incident} incident
 * @returns {Story}
 */
function storyOf(incident) {
	const { device, first, from, to } = incident;
	const lead = leadUp(incident), normal = backToNormal(incident);
	const until = Math.max(to + AFTERMATH, normal < 0 ? to + RECOVERY_MAX : rows.time[normal]);
	const core = keep(rowsIn({ from: from - AFTERMATH, to: until }), row => bearsOn(row, device));
	const all = Uint32Array.from(new Set([...lead, first, ...core, normal < 0 ? first : normal]));
	// A quiet disk's neighbouring commands may be hours away, and would squeeze the charts.
	const reach = Math.max(to - from, SECOND / 10), near = keep(all.sort(), row =>
		rows.time[row] >= from - reach && (row !== normal || rows.time[row] <= to + reach));
	const last = near.reduce((time, row) => Math.max(time, rows.time[row]), to);

	return {
		rows: all,
		devices: [...new Set([device, ...Array.from(keep(all, row => !isLine(row)),
			row => rows.device[row])])],
		range: padded(Math.min(rows.time[near[0]], from), Math.max(last, from + 1e6), 0.04),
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

/** @param {1 | -1} step */
function stepIncident(step) {
	const count = facts.incidents.length, from = view.incident < 0 && step < 0 ? 0 : view.incident;

	openIncident((from + step + count) % count);
}

/** The buttons and the counter, and the heading of the incident that is open. */
class IncidentCard {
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
		if (!incident)
			return;
		const time = rows.time[incident.first];

		byId('incident-title').textContent = `Incident ${position}`;
		byId('incident-time').textContent = `${dateWords(time)} ${timeWords(time, 3)}`;
		byId('incident-facts').replaceChildren(...[
			['Device', deviceWords(incident.device)],
			['First failure', incident.failure],
		].flatMap(([label, words]) => [element('dt', label), element('dd', words)]));
	}
}

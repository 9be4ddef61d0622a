// SPDX-License-Identifier: GPL-2.0-or-later
// The triage is in the page already, and can be read without any script. This only adds to it.

/** Under one label, paragraphs past this many are hidden until the reader asks for them. */
const PARAGRAPHS_SHOWN = 8;

/**
 * Makes a button of each "[incident 3-1]", other than that of the incident that is open.
 * @param {HTMLElement} list
 */
function linkIncidents(list) {
	const byName = new Map(facts.incidents.map(({ id }, index) => [`[incident ${id}]`, index]));

	for (const paragraph of list.querySelectorAll('dd')) {
		const pieces = (paragraph.textContent ?? '').split(/(\[incident \d+-\d+\])/);

		paragraph.replaceChildren(...pieces.map(words => {
			const index = byName.get(words) ?? view.incident;

			if (index === view.incident)
				return words;
			return Object.assign(element('button', words, 'link'),
				{ onclick: () => openIncident(index) });
		}));
	}
}

/**
 * Hundreds of incidents or of healthy disks must not bury the charts. Paper gets them all.
 * @param {Element} label
 */
function foldParagraphs(label) {
	/** @type {Element[]} */
	const paragraphs = [];

	for (let each = label.nextElementSibling; each?.tagName === 'DD';
		each = each.nextElementSibling)
		paragraphs.push(each);
	const rest = paragraphs.slice(PARAGRAPHS_SHOWN), more = element('dd', '', 'more');

	if (rest.length < 2)
		return;
	rest.forEach(each => each.classList.add('folded'));
	more.append(element('button', `Show ${countWords(rest.length)} more lines`, 'link'));
	more.onclick = () => {
		rest.forEach(each => each.classList.remove('folded'));
		more.remove();
	};
	rest[0].before(more);
}

function enhanceTriage() {
	linkIncidents(byId('triage'));
	byId('triage').querySelectorAll('dt').forEach(foldParagraphs);
}

// SPDX-License-Identifier: GPL-2.0-or-later
// The view as the fragment of the page's address. Anybody can write a fragment, so nothing in one
// is believed until it has been checked, and its strings only ever become the text of a box.

const LINK_TEXT_MAX = 256;
/** Browsers limit how often an address may change, so it follows once the view has come to rest. */
const LINK_DELAY_MS = 150;

/** Rows and times mean nothing in another report, so a link says which one it is of. */
const REPORT_ID = [...`${byId('triage').textContent}${byId('facts').textContent}`]
	.reduce((hash, letter) => Math.imul(hash, 31) + letter.charCodeAt(0) >>> 0, 0).toString(36);

let linkTimer = 0;

function fragment() {
	const fields = new URLSearchParams({ of: REPORT_ID });

	for (const [key, usual] of Object.entries(DEFAULTS)) {
		const value = Reflect.get(view, key);

		if (value !== usual)
			fields.set(key,
				typeof value === 'string' ? value : `${Math.round(Number(value))}`);
	}
	return `#${fields}`;
}

function updateLink() {
	clearTimeout(linkTimer);
	linkTimer = setTimeout(() => {
		linkTimer = 0;
		history.replaceState(null, '', fragment());
	}, LINK_DELAY_MS);
}

/**
 * The choices that a fragment makes, without any that are not possible in this report.
 * @param {URLSearchParams} fields
 * @returns {typeof DEFAULTS}
 */
function choicesIn(fields) {
	const text = (/** @type {string} */ key) => (fields.get(key) ?? '').slice(0, LINK_TEXT_MAX);
	/** @type {(key: string, count: number) => number} */
	const index = (key, count) => /^\d+$/.test(text(key)) && Number(text(key)) < count ?
		Number(text(key)) : -1;
	const [from, to] = ['from', 'to'].map(key => Number(text(key) || DEFAULTS.from));
	const incident = index('incident', facts.incidents.length);
	const device = index('device', facts.devices.length);

	return {
		...bounded(Number.isFinite(to - from) && from < to ? { from, to } : initialRange()),
		incident,
		told: incident >= 0 && text('told') === '1',
		device: facts.devices[device] ? device : -1,
		search: text('search'),
		find: text('find'),
		lba: text('lba'),
		trouble: text('trouble') === '1',
		log: text('log') !== '0',
		sort: SORTS.has(text('sort')) ? text('sort') : '',
		current: index('current', facts.rows),
		page: index('page', facts.rows),
	};
}

function scrollToFinding() {
	const current = byId('rows').querySelector('[aria-current]');

	if (view.incident >= 0)
		scrollToIncident();
	else if (current || view.find || view.lba || view.sort)
		reveal(current ?? byId('rows').firstElementChild);
}

/** @param {string} hash with its # */
function followLink(hash) {
	const fields = new URLSearchParams(hash.slice(1));
	const foreign = fields.has('of') && fields.get('of') !== REPORT_ID;

	byId('foreign').hidden = !foreign;
	if (foreign)
		reset();
	else
		change({ ...choicesIn(fields), scroll: scrollToFinding });
}

/** A file's folder is of no use to whoever gets the link, and is none of their business. */
function shareLink() {
	const box = /** @type {HTMLInputElement} */ (byId('link'));
	const address = location.href.split('#')[0];
	const file = location.protocol === 'file:' ? address.split('/').pop() : address;

	byId('sharing').hidden = false;
	box.value = file + fragment();
	box.select();
	byId('copied').textContent = 'Copy this.';
	navigator.clipboard?.writeText(box.value)
		.then(() => byId('copied').textContent = 'Copied.', () => {});
}

function listenToLinks() {
	addEventListener('hashchange', () => followLink(location.hash));
	document.addEventListener('paste', event => {
		// Without the punctuation of the sentence that it came in.
		const hash = /#of=[\w=&%+*.-]*[\w*]/
			.exec(event.clipboardData?.getData('text') ?? '');

		if (!hash)
			return;
		event.preventDefault();
		followLink(hash[0]);
	});
}

// SPDX-License-Identifier: GPL-2.0-or-later
// Puts the page together. The body's data-state ends as "ready" or "failed".

/** @type {Lanes} */
let lanes;
/**
 * Everything that follows the view.
 * @type {{draw: () => void}[]}
 */
let parts = [];

/** @param {number} device */
function revealLane(device) {
	lanes.reveal(device);
}

function draw() {
	const scope = view.device < 0 ? 'all devices; click a name above for one' :
		`${facts.devices[view.device].name} only`;

	parts.forEach(part => part.draw());
	byId('range').textContent = `${durationWords(view.to - view.from)} shown`;
	byId('clock').textContent = dateWords(view.from) || `seconds, ${facts.clock}`;
	byId('first').toggleAttribute('disabled', !facts.failures.length);
	byId('next').toggleAttribute('disabled', facts.failures.length < 2);
	for (const label of document.querySelectorAll('.scope'))
		label.textContent = scope;
	document.body.dataset.state = 'ready';
}

/** @param {string} words */
function notify(words) {
	byId('notice').append(`${words} `);
	byId('notice').hidden = false;
}

function describe() {
	byId('title').textContent = document.title;
	byId('summary').textContent = `Linux ${facts.release} · captured ${facts.taken} · ` +
		`${countWords(facts.rows)} commands and events`;
	byId('triage').classList.toggle('trouble', derived.bad.length > 0);
	if (facts.filtered)
		notify('This is a selection: a command that is absent may still have run.');
	if (facts.damaged)
		notify('The capture was damaged or cut: this is what could be read.');
}

async function main() {
	await load();
	describe();
	if (!facts.rows) {
		notify('There is no command to show.');
		document.body.dataset.state = 'ready';
		return;
	}
	byId('main').hidden = false;
	lanes = new Lanes();
	const table = new Table();
	const plots = [new Overview(), new Axis('axis'), lanes, new HeatMap('heat'),
		new LbaChart('lba')];

	parts = [...plots, table];
	for (const plot of plots) {
		listenToPointer(plot, table);
		listenToWheel(plot);
	}
	listenToKeys();
	addEventListener('resize', refresh);
	matchMedia('(prefers-color-scheme: dark)').addEventListener('change', refresh);
	reset();
}

main().catch(error => {
	notify(`This browser cannot show the charts, or the file is damaged: ${error}`);
	document.body.dataset.state = 'failed';
});

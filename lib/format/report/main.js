// SPDX-License-Identifier: GPL-2.0-or-later
// Puts the page together. The body's data-state ends as "ready" or "failed".

/**
 * Everything that follows the view.
 * @type {{draw: () => void}[]}
 */
let parts = [];

function draw() {
	parts.forEach(part => part.draw());
	byId('range').textContent = `${durationWords(view.to - view.from)} shown`;
	byId('clock').textContent = dateWords(view.from) || `seconds, ${facts.clock}`;
	document.body.dataset.state = 'ready';
}

/**
 * A browser prints a canvas as it is, so the charts are drawn again at the width of the paper.
 * @param {boolean} printing
 */
function drawFor(printing) {
	document.documentElement.classList.toggle('paper', printing);
	parts.filter(part => part instanceof Plot && part.canvas.clientWidth)
		.forEach(plot => plot.draw());
	for (const axis of printing ? document.querySelectorAll('.axis') : [])
		new Axis(axis.id).draw();
}

/** @param {string} words */
function notify(words) {
	byId('notice').append(`${words} `);
	byId('notice').hidden = false;
}

function describe() {
	const commands = facts.devices.reduce((sum, device) => sum + (device?.commands ?? 0), 0);
	const counts = [countOf(commands, 'command'),
		derived.events && countOf(derived.events, 'event'),
		derived.lines && countOf(derived.lines, 'kernel line')];

	byId('title').textContent = document.title;
	byId('summary').textContent = counts.filter(Boolean).join(', ');
	if (facts.selection)
		notify(`This is a selection: ${facts.selection}.`);
	if (facts.filtered)
		notify('A command that is absent may still have run.');
	if (facts.damaged)
		notify('The capture was damaged or cut: this is what could be read.');
}

async function main() {
	await load();
	describe();
	enhanceTriage();
	if (!facts.rows) {
		notify('There is no command to show.');
		document.body.dataset.state = 'ready';
		return;
	}
	byId('main').hidden = false;
	const plots = [new Overview(), new Axis('axis'), new Lanes(), new HeatMap('heat'),
		new LbaChart('lba')];

	parts = [new IncidentCard(), new Filters(), ...plots, new Table()];
	for (const plot of plots) {
		listenToPointer(plot);
		listenToWheel(plot);
	}
	listenToKeys();
	listenToLinks();
	addEventListener('resize', refresh);
	addEventListener('beforeprint', () => drawFor(true));
	addEventListener('afterprint', () => drawFor(false));
	matchMedia('(prefers-color-scheme: dark)').addEventListener('change', refresh);
	history.scrollRestoration = 'manual';
	followLink(location.hash);
}

main().catch(error => {
	notify(`This browser cannot show the charts, or the file is damaged: ${error}`);
	document.body.dataset.state = 'failed';
});

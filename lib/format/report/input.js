// SPDX-License-Identifier: GPL-2.0-or-later
// The pointer, the wheel, the keys and the buttons.

/**
 * @param {Plot} plot
 * @param {PointerEvent} event
 */
function showTip(plot, event) {
	const tip = byId('tip');
	const list = event.offsetX < plot.left ? [] : plot.rowsAt(event.offsetX, event.offsetY);

	tip.hidden = !list.length;
	if (tip.hidden)
		return;
	const row = Array.from(list).find(isMarked) ?? list[0];
	const { time, device, name, extent, took, process, result } = rowWords(row);

	tip.textContent = [
		`${time} ${device}`,
		[name, extent, took && `took ${took}`].filter(Boolean).join(', '),
		process,
		result,
		list.length > 1 ? `and ${countWords(list.length - 1)} more: click for a list` : '',
	].filter(Boolean).join('\n');
	tip.style.left =
		`${Math.max(Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 24), 0)}px`;
	tip.style.top = `${Math.min(event.clientY + 14, innerHeight - tip.offsetHeight - 4)}px`;
}

/**
 * @param {Plot} plot
 * @param {number} start
 * @param {number} stop
 */
function showBand(plot, start, stop) {
	const band = byId('band'), left = plot.canvas.getBoundingClientRect().left;

	band.hidden = false;
	band.style.left = `${left + Math.min(start, stop)}px`;
	band.style.width = `${Math.abs(stop - start)}px`;
}

/**
 * @param {Plot} plot
 * @param {number} start where the button went down
 * @param {PointerEvent} event where it came up
 */
function release(plot, start, event) {
	const from = plot.timeAt(Math.min(start, event.offsetX));
	const to = plot.timeAt(Math.max(start, event.offsetX));

	if (Math.abs(event.offsetX - start) > REACH) {
		show({ from, to });
	} else if (plot instanceof Overview) {
		pan((from - view.from) / (view.to - view.from) - 0.5);
	} else {
		pick(plot.rowsAt(event.offsetX, event.offsetY));
	}
}

/** @param {Plot} plot */
function listenToPointer(plot) {
	const canvas = plot.canvas;
	let start = NaN;

	canvas.onpointerdown = event => {
		if (event.button || event.offsetX < plot.left)
			return;
		start = event.offsetX;
		canvas.setPointerCapture(event.pointerId);
	};
	canvas.onpointermove = event => {
		if (isNaN(start))
			showTip(plot, event);
		else
			showBand(plot, start, plot.clamp(event.offsetX));
	};
	canvas.onpointerup = event => isNaN(start) || release(plot, start, event);
	canvas.onlostpointercapture = canvas.onpointerleave = () => {
		start = NaN;
		byId('band').hidden = byId('tip').hidden = true;
	};
}

/** @param {Plot} plot */
function listenToWheel(plot) {
	plot.canvas.addEventListener('wheel', event => {
		const unit = event.deltaMode ? 40 : 1;
		const sideways = Math.abs(event.deltaX) > Math.abs(event.deltaY);

		// The wheel alone is the page's. A pinch on a touchpad arrives as one with Ctrl.
		if (plot instanceof Overview || !(sideways || event.ctrlKey || event.metaKey))
			return;
		event.preventDefault();
		byId('tip').hidden = true;
		if (sideways)
			pan(event.deltaX * unit / 1000);
		else
			zoom(2 ** (event.deltaY * unit / 240), plot.timeAt(event.offsetX));
	}, { passive: false });
}

/** @type {{button?: string, keys: string[], act: () => void}[]} */
const ACTIONS = [
	{ button: 'first', keys: ['f'], act: openFirstFailure },
	{ button: 'previous', keys: ['p'], act: () => stepIncident(-1) },
	{ button: 'next', keys: ['n'], act: () => stepIncident(1) },
	{ button: 'slowest', keys: ['s'], act: showSlowest },
	{ button: 'share', keys: ['l'], act: shareLink },
	{ button: 'retell', keys: [], act: () => openIncident(view.incident) },
	{ button: 'untell', keys: [], act: () => change({ told: false }) },
	{ button: 'leave', keys: [], act: () => change({ incident: -1 }) },
	{ button: 'unpick', keys: [], act: () => change({}) },
	{ button: 'elsewhere', keys: [], act: showEverything },
	{ keys: ['/'], act: () => byId('find').focus() },
	{ button: 'in', keys: ['+', '='], act: () => zoom(0.5) },
	{ button: 'out', keys: ['-'], act: () => zoom(2) },
	{ button: 'reset', keys: ['0', 'Escape'], act: reset },
	{ button: 'all', keys: ['a'], act: showEverything },
	{ keys: ['ArrowLeft'], act: () => pan(-0.25) },
	{ keys: ['ArrowRight'], act: () => pan(0.25) },
];

function listenToKeys() {
	for (const { button, act } of ACTIONS) {
		if (button)
			byId(button).onclick = act;
	}
	document.onkeydown = event => {
		const action = ACTIONS.find(({ keys }) => keys.includes(event.key));

		if (!action || event.ctrlKey || event.metaKey || event.altKey ||
		    (event.target instanceof HTMLInputElement && event.target.type !== 'checkbox'))
			return;
		event.preventDefault();
		action.act();
	};
}

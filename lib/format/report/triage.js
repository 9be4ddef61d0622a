// SPDX-License-Identifier: GPL-2.0-or-later
// The triage is in the page already, and can be read without any script. This only adds to it.

function enhanceTriage() {
	byId('triage').classList.toggle('trouble', facts.incidents.length > 0);
}

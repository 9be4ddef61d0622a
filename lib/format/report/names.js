// SPDX-License-Identifier: GPL-2.0-or-later
// Finds devices as -d does. html_devices.c lists their names, and this file knows the spellings
// that lib/query/select_name.c does.

const FOLDER = /^(\/dev\/(disk\/by-id\/(dm-name-)?|mapper\/|block\/|bsg\/)?|mapper\/)/;

/**
 * With * and ? as wildcards. A pattern may come from a link, so it never becomes a RegExp, which
 * could be made to backtrack for ever.
 * @param {string} pattern
 * @param {string} text
 */
function matchesGlob(pattern, text) {
	let p = 0, star = -1, resume = 0;

	for (let t = 0; t < text.length;) {
		if (pattern[p] === '*') {
			star = p++;
			resume = t;
		} else if (pattern[p] === '?' || pattern[p] === text[t]) {
			p++;
			t++;
		} else if (star >= 0) {
			p = star + 1;
			t = ++resume;
		} else {
			return false;
		}
	}
	return !/[^*]/.test(pattern.slice(p));
}

/**
 * Without a folder such as /dev/, and without what logs put around a name: [sda], 0:0:0:0:
 * @param {string} given
 */
function bareName(given) {
	const name = given.trim().replace(FOLDER, '');

	if (name.startsWith('/'))
		return name.replace(/(?<=.)\/+$/, '');
	return name.replace(/^[[(]+|[\]):,]+$/g, '');
}

/**
 * @param {Device} device
 * @param {string} name
 */
function answersTo({ name: label, names, behind, serial, wwid }, name) {
	const link = name.replace(/-part\d+$/, ''), digits = wwid.slice(wwid.indexOf('.') + 1);
	const block = name.replace(/^ng(?=\d+n)/, 'nvme');

	return [label, ...names, ...behind].some(each => matchesGlob(block, each)) ||
		(digits.length >= 16 && link.toLowerCase().endsWith(digits.toLowerCase())) ||
		(serial !== '' && (link.endsWith(`_${serial}`) || link === `virtio-${serial}`));
}

/**
 * The devices that a name stands for. If -d would know none, those whose description contains it.
 * @param {string} given
 */
function devicesNamed(given) {
	const name = bareName(given), part = name.toLowerCase();
	const known = [...facts.devices.keys()].filter(device => facts.devices[device]);
	/** @type {((device: Device) => boolean)[]} */
	const tests = [
		device => answersTo(device, name),
		// Release 1.0 recorded no partitions, so sda1 and nvme0n1p2 go by their spelling.
		device => device.names[0] === name.replace(/(?<=[a-z])\d+$|(?<=\d)p\d+$/, '') &&
			device.names[0] !== name,
		device => [device.name, device.about, ...device.stack].join(' ').toLowerCase()
			.includes(part),
	];

	for (const test of tests) {
		const found = known.filter(device => test(facts.devices[device]));

		if (found.length)
			return found;
	}
	return [];
}

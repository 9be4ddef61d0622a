// SPDX-License-Identifier: GPL-2.0-or-later
// The report's words, held against cmdrec-dump's; finding things; and walking through incidents.
'use strict';

const {
	browser, read, objects, entries, squeezed, listed, same, text, shown, table, column, lines,
	labels, isVisible, isInView, type,
} = require('./report-reader.js');

const extentOf = ({ lba, blocks }) => `${lba}+${blocks}`;

async function sameWords(name) {
	const list = listed(`${name}.txt`);
	const rows = await browser.run(() => [...rows.time.keys()]
		.filter(row => !(rows.flags[row] & FOLDED))
		.map(row => Object.values({ ...rowWords(row), waited: '' }).join(' ')));
	const differ = (line, i) => line !== list[i];

	same(`${name}: every row is in the words of the list`,
		[rows.length, rows.map(squeezed).filter(differ).slice(0, 5)], [list.length, []]);
}

async function wholeTriage(name) {
	const paragraphs = await browser.run(() => [...byId('triage').children]
		.filter(each => each.className !== 'more').map(each => each.textContent));

	same(`${name}: the triage is on top, and whole`, squeezed(paragraphs.join(' ')),
		squeezed(read(`${name}.triage`)));
}

async function longTriage() {
	const lengths = () => browser.run(() => {
		const all = [...document.querySelectorAll('#triage dd:not(.more)')];

		return { all: all.length, seen: all.filter(each => each.offsetHeight).length };
	});
	const folded = await lengths();

	for (let lists = 2; lists > 0; lists--)
		await browser.click('#triage .more');
	same('long lists of incidents and of disks are folded, until they are asked for',
		[folded.all > 100, folded.seen < 40, (await lengths()).seen],
		[true, true, folded.all]);
}

async function durations() {
	const values = read('durations.txt').trim().split('\n').map(line => line.split(' '));

	same('durations of every size are spelt as cmdrec-dump spells them',
		await browser.run(all => all.map(durationWords), values.map(([ns]) => Number(ns))),
		values.map(([, words]) => words));
}

async function troubleOnly() {
	const marked = listed('stalls.txt').filter(line => /^[!*>|]|attempts/.test(line));

	await browser.click('#trouble');
	same('"trouble only" has all that the list marks, and the loop in one line', await lines(),
		marked.filter(line => !line.includes('critical medium error')));
	await browser.click('#log');
	same("the kernel's lines can be left out", await lines(),
		marked.filter(line => !line.startsWith('|')));
	await browser.press('0');
}

// A real drive's, as release 1.0 recorded it.
async function sataRecovery() {
	await browser.click('#trouble');
	await type('#find', 'scsi_eh');
	const want = listed('capture.txt').filter(line => /^\* .* scsi_eh/.test(line));

	same("libata's own commands are among the trouble, marked as recovery",
		[want.length > 20, await lines()], [true, want]);
}

async function counts() {
	const commands = entries('stalls').filter(entry => entry.type === 'command');
	const attempts = commands.filter(({ device }) => device === 'sdc').length + 1524 - 5;

	same("a lane's count has the attempts that were not kept",
		await text('#labels button:nth-child(3) :last-child.failed'),
		`1 bad, ${attempts.toLocaleString('en-US')} commands`);
}

// Goes through them all with the button, and returns what each listed.
async function walk(name, count) {
	const stories = [], positions = [], hidden = [];

	await browser.press('0');
	for (let i = 1; i <= count; i++) {
		await (i === 1 ? browser.click('#next') : browser.press('n'));
		positions.push(await text('#position'));
		stories.push(await lines());
		if (!await isInView('#incident, #rows .row'))
			hidden.push(i);
	}
	same(`${name}: the incidents are counted off`, positions,
		positions.map((_, i) => `${i + 1} of ${count}`));
	same(`${name}: all of each is on the screen`, hidden, []);
	same(`${name}: the walk misses no trouble`, listed(`${name}.txt`)
		.filter(line => /^[!>]/.test(line) && !stories.flat().includes(line)), []);
	await browser.press('n');
	await browser.press('p');
	same(`${name}: it goes round, both ways`, await text('#position'), `${count} of ${count}`);
	return stories;
}

async function walkNight() {
	const stories = await walk('night', 6);

	same('an abort names its command', stories[1].filter(line => line.includes(' abort ')),
		['* 03:19:40.000000 sdc abort 2.00s failed, for READ(10) 777000+8']);
	await browser.click('#first');
	same("First failure is the triage's, and not that of three days ago",
		[await text('#position'), await text('[aria-current] .extent')],
		['2 of 6', '777000+8']);
}

async function walkStalls() {
	const stories = await walk('stalls', 8);
	const after = (story, count) => story.slice(count).map(line =>
		line.replace(/[\d:.]{15} /, '').split(' ').slice(0, 4).join(' '));

	same('a story begins with its lead-up', stories[1].slice(0, 7).map(line => line[0] === '!'),
		[false, false, false, false, false, false, true]);
	same("then come its port's recovery, the kernel's words, the retry, and normal work",
		after(stories[1], 7), ['* ata2 link hard', '| ata2 kernel: ata2:',
			'* sdb IDENTIFY DEVICE', 'sdb WRITE FPDMA QUEUED',
			'sdb WRITE FPDMA QUEUED']);
	same('a requeue loop is one line, with every attempt counted',
		stories[2].filter(line => line.includes('requeued'))
			.map(line => line.split(', ')[1]),
		['Busy (1523 attempts in 19.7s)']);
	same("md's decision is beside the bad sector",
		stories[0].filter(line => line.includes('md/raid1')).length, 2);
	same("a controller's story has its namespace's commands, and no other disk's line",
		[...new Set(stories[4].map(line => /\d{6} (\S+)/.exec(line)[1]))],
		['nvme0n1', 'nvme0']);
	same('a stall that goes on names who waits', squeezed(await text('#incident-facts'))
		.includes('WAITING <b>backup</b>[5150] for 59.0s'), true);
	await browser.run(() => [...document.querySelectorAll('#triage .link')]
		.find(each => each.textContent === '[incident 5-1]').click());
	await browser.settle();
	const told = squeezed(await text('#incident-facts'));

	same("the triage leads to an incident, which is told as a triage of that time tells it",
		[await text('#position'), told.includes('LOOK AT Likely the fabric'),
			told.split(/FAILURE|IN ALL/).filter(part =>
				!squeezed(read('blocked.triage')).includes(part.trim()))],
		['4 of 8', true, []]);
	await browser.press('f');
	same('with what sat on the disk', (await text('#incident-facts'))
		.includes('vg/data (dm-0); mounted at /srv/data'), true);
	await browser.click('#untell');
	same('the commands in between can be listed too',
		(await lines()).length > stories[0].length, true);
	await browser.press('0');
}

async function finding() {
	const commands = entries('stalls').filter(entry => entry.type === 'command');
	const by = key => commands.toSorted((a, b) => b[key] - a[key]).slice(0, 3).map(extentOf);
	const rsync = commands.filter(entry => entry.pid === 977).length.toLocaleString('en-US');

	await type('#find', 'RSYNC');
	same('a process is found', [await text('#row-pager span'), (await column('process'))[0]],
		[`1 to 50 of ${rsync}`, 'rsync[977]']);
	await browser.press('f');
	await type('#blocks', '777,003');
	same('an LBA outside the range is pointed to', [await lines(), await text('#elsewhere')],
		[[], '2 more in the whole capture']);
	await browser.click('#elsewhere');
	same('and found as --lba finds it', await lines(), listed('lba.txt'));
	await browser.click('#rows .row:last-child');
	same('a command that succeeded has the details of -v', squeezed(await text('.details pre')),
		squeezed(read('lba.txt').split('(retry 1)')[1]));
	await type('#blocks', 'sda');
	same('what is no LBA is called that', (await text('#listed')).includes('is no LBA'), true);
	await browser.press('0');
	await browser.press('s');
	same('the slowest come first, and are on the screen',
		[(await column('extent')).slice(0, 3), await isInView('#rows .row:first-child')],
		[by('latency_ns'), true]);
	await browser.click('th.waited button');
	same('or the longest waits', (await column('extent')).slice(0, 3), by('wait_ns'));
	await browser.press('0');
}

async function deviceNames() {
	const cases = objects('names');
	const found = await browser.run(names => names.map(name => devicesNamed(name)
		.map(device => facts.devices[device]).filter(({ commands }) => commands)
		.map(device => device.name).sort()), cases.map(({ name }) => name));

	same('the box takes what -d takes', cases.map(({ name }, i) => [name, found[i]]),
		cases.map(({ name, devices }) => [name, devices]));
	await type('#search', '/srv/data');
	same('and the lanes and the list follow it', [await labels(), await text('#listed')],
		[['sda', 'sdb'], 'sda, sdb, md0 only']);
	await type('#search', 'sdz');
	same('a name that finds none is called that', [await lines(), await text('#listed')],
		[[], 'no device here is called “sdz”']);
	await browser.press('0');
}

async function links() {
	const state = async () => [Object.values(await shown()).map(Math.round),
		await column('time'),
		await text('#position'), await text('#listed'), await text('.details')];
	const go = async hash => {
		await browser.run(hash => new Promise(resolve => {
			addEventListener('hashchange', resolve, { once: true });
			location.hash = hash;
		}).then(() => {}), hash);
		await browser.settle();
	};

	await browser.press('f');
	await browser.press('n');
	await browser.press('-');
	await type('#find', 'write');
	await browser.click('#rows .row:nth-child(2)');
	await browser.click('#share');
	const before = await state(), link = await browser.run(() => byId('link').value);

	same('a link names the file, and not its folder', link.split('#')[0], 'stalls.html');
	await browser.run(async () => {
		while (linkTimer)
			await new Promise(requestAnimationFrame);
	});
	same('the address follows the view', await browser.run(() => location.hash),
		`#${link.split('#')[1]}`);
	await browser.reload();
	same('a reload keeps the view', await state(), before);
	same('and goes to the row that was open', await isInView('[aria-current]'), true);
	await browser.press('0');
	const start = await shown();

	await browser.run(link => {
		const clipboardData = new DataTransfer();

		clipboardData.setData('text', `See ${link}.`);
		document.dispatchEvent(new ClipboardEvent('paste', { clipboardData }));
	}, link);
	await browser.settle();
	same('so does pasting the link', await state(), before);
	await go('from=NaN&to=1e999&incident=8&device=9&current=-2&page=1e9&sort=constructor' +
		'&told=1&__proto__=x&%ff=%');
	same('a fragment of nonsense gives the opening view',
		[await shown(), await text('#listed'), await text('#position')],
		[start, 'all devices', '8 incidents']);
	await go(`find=<img src=x onerror=hacked=1>&search=${'*a'.repeat(100)}b&lba=</script>`);
	same("a fragment's strings stay text",
		(await text('#listed')).includes('“<img src=x onerror=hacked=1>”'), true);
	await go('of=another&incident=1');
	same("another report's link is refused",
		[await isVisible('#foreign'), await text('#position')], [true, '8 incidents']);
	await go('');
}

async function hostileStrings() {
	await browser.press('a');
	same('a host name stays text', await text('h1'),
		'cmdrec: </title><script>hacked=1</script>{{x}}');
	same('so does a serial number', (await text('#labels')).includes('</script><!--"\'&amp;'),
		true);
	await type('#find', '1152921504606846976');
	same('and a process, beside an LBA that a double cannot hold',
		(await table()).map(({ name, extent, process }) => [name, extent, process]),
		[['READ(16) 1152921504606846976+8', '', '</script><b>\\xc3[4211]']]);
	await browser.click('#rows .row');
	same("and a model, in a row's details",
		(await text('.details')).includes('<img src=x'), true);
	await browser.press('0');
}

module.exports = {
	sameWords, wholeTriage, longTriage, durations, troubleOnly, sataRecovery, counts,
	walkNight, walkStalls, finding, deviceNames, links, hostileStrings,
};

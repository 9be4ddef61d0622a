// SPDX-License-Identifier: GPL-2.0-or-later
// Drives headless Chromium over its debugging pipe, so that it opens no port. $CHROMIUM names it.
'use strict';

const { spawn } = require('node:child_process');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { pathToFileURL } = require('node:url');

const FLAGS = [
	'--headless', '--disable-gpu', '--disable-quic', '--no-first-run', '--disable-sync',
	'--disable-background-networking', '--disable-component-update', '--remote-debugging-pipe',
	'--host-resolver-rules=MAP * ~NOTFOUND', '--disable-dev-shm-usage',
	...process.getuid() === 0 ? ['--no-sandbox'] : [],
];

class Browser {
	constructor() {
		this.profile = fs.mkdtempSync(path.join(os.tmpdir(), 'cmdrec-browser.'));
		this.child = spawn(process.env.CHROMIUM ?? 'chromium',
			[...FLAGS, `--user-data-dir=${this.profile}`],
			{ stdio: ['ignore', 'ignore', 'pipe', 'pipe', 'pipe'] });
		this.log = '';
		this.child.stderr.on('data', text => this.log += text);
		this.waiting = new Map();
		this.events = [];
		this.sent = 0;
		this.unread = '';
		this.child.stdio[4].setEncoding('utf8').on('data', text => this.receive(text));
		this.exited = new Promise(resolve => this.child.on('exit', resolve));
		this.exited.then(() => this.waiting.forEach(answer =>
			answer({ error: { message: `Chromium exited:\n${this.log}` } })));
	}

	receive(text) {
		const messages = (this.unread + text).split('\0');

		this.unread = messages.pop();
		for (const message of messages.map(json => JSON.parse(json))) {
			if (!message.id)
				this.events.push(message);
			this.waiting.get(message.id ?? message.method)?.(message);
		}
	}

	async send(method, params = {}) {
		const id = ++this.sent, answer = new Promise(resolve =>
			this.waiting.set(id, resolve));
		const message = JSON.stringify({ id, method, params, sessionId: this.session });

		this.child.stdio[3].write(`${message}\0`);
		const { result, error } = await answer;

		if (error)
			throw new Error(`${method}: ${error.message}`);
		return result;
	}

	async start(width, height) {
		const { targetId } = await this.send('Target.createTarget', { url: 'about:blank' });
		const target = await this.send('Target.attachToTarget',
			{ targetId, flatten: true });

		this.session = target.sessionId;
		for (const domain of ['Page', 'Network', 'Runtime', 'Log'])
			await this.send(`${domain}.enable`);
		await this.resize(width, height);
	}

	resize(width, height) {
		return this.send('Emulation.setDeviceMetricsOverride',
			{ width, height, deviceScaleFactor: 1, mobile: false });
	}

	// Runs a function in the page, and returns what it does.
	async run(code, ...args) {
		const { result, exceptionDetails } = await this.send('Runtime.evaluate', {
			expression: `(${code})(...${JSON.stringify(args)})`,
			awaitPromise: true,
			returnByValue: true,
		});

		if (exceptionDetails)
			throw new Error(exceptionDetails.exception.description);
		return result.value;
	}

	// Returns once the page has drawn whatever it was asked to.
	settle() {
		return this.run(async () => {
			do
				await new Promise(requestAnimationFrame);
			while (!document.body.dataset.state || view.stale ||
				document.querySelector('[aria-busy]'));
		});
	}

	async navigate(method, params) {
		const loaded = new Promise(resolve =>
			this.waiting.set('Page.loadEventFired', resolve));

		await this.send(method, params);
		await loaded;
	}

	// For a page whose script may never run.
	load(file) {
		this.events = [];
		return this.navigate('Page.navigate', { url: pathToFileURL(fs.realpathSync(file)) });
	}

	async open(file) {
		await this.load(file);
		await this.settle();
	}

	async reload() {
		await this.navigate('Page.reload');
		await this.settle();
	}

	async mouse(type, { x, y }, more = {}) {
		await this.send('Input.dispatchMouseEvent', { type, x, y, ...more });
		await this.settle();
	}

	async drag(from, to) {
		const button = { button: 'left', clickCount: 1 };

		await this.mouse('mousePressed', from, button);
		await this.mouse('mouseMoved', to, button);
		await this.mouse('mouseReleased', to, button);
	}

	async click(selector) {
		const point = await this.run(selector => {
			const target = document.querySelector(selector);

			target.scrollIntoView({ block: 'center' });
			const box = target.getBoundingClientRect();

			return { x: box.x + box.width / 2, y: box.y + box.height / 2 };
		}, selector);

		await this.drag(point, point);
	}

	async press(key) {
		await this.send('Input.dispatchKeyEvent', { type: 'keyDown', key });
		await this.settle();
	}

	async scheme(value) {
		await this.send('Emulation.setEmulatedMedia',
			{ features: [{ name: 'prefers-color-scheme', value }] });
		await this.settle();
		await this.settle();
	}

	async close() {
		this.session = undefined;
		await this.send('Browser.close').catch(() => {});
		await this.exited;
		fs.rmSync(this.profile, { recursive: true, force: true, maxRetries: 10 });
	}
}

module.exports = { Browser };

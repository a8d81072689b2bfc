// SPDX-License-Identifier: MIT
/*
 * browser.js PAGE [STEP]...: opens a file in headless Chromium, and takes these steps:
 *
 *   drag:X1,Y1,X2,Y2[,shift]    type:TEXT    point:X,Y    dark    shot:FILE    an expression
 *
 * Prints a JSON array of the expressions' values. Fails if the page logs an error, opens a dialog
 * or asks for anything but itself.
 */
'use strict';

const { spawn } = require('child_process');
const fs = require('fs');
const { pathToFileURL } = require('url');

const SHIFT = 8;
const SETTLE = 'new Promise(done => requestAnimationFrame(() => setTimeout(() => ' +
	'requestAnimationFrame(() => setTimeout(done)))))';

const [page, ...steps] = process.argv.slice(2);
const url = pathToFileURL(page).href;
const profile = fs.mkdtempSync('chromium.');
const browser = spawn('chromium', [
	'--headless', '--disable-gpu', '--disable-quic', '--no-first-run', '--disable-sync',
	'--disable-background-networking', '--disable-component-update', '--remote-debugging-pipe',
	`--user-data-dir=${profile}`, ...process.getuid() ? [] : ['--no-sandbox'],
], { stdio: ['ignore', 'ignore', 'ignore', 'pipe', 'pipe'] });
const waiting = new Map(), faults = [];
let lastId = 0, unread = '', sessionId;

function receive({ id, method, params, result, error }) {
	if (error)
		throw new Error(error.message);
	if (waiting.has(id || method))
		waiting.get(id || method)(result);
	if (method === 'Network.requestWillBeSent' ? params.request.url !== url :
	    /exceptionThrown|consoleAPICalled|entryAdded|DialogOpening/.test(method))
		faults.push(JSON.stringify(params));
	if (method === 'Page.javascriptDialogOpening')
		send('Page.handleJavaScriptDialog', { accept: false });
}

function send(method, params = {}) {
	browser.stdio[3].write(`${JSON.stringify({ id: ++lastId, method, params, sessionId })}\0`);
	return new Promise(done => waiting.set(lastId, done));
}

async function evaluate(expression) {
	const { result, exceptionDetails } =
		await send('Runtime.evaluate', { expression, returnByValue: true, awaitPromise: true });

	if (exceptionDetails)
		faults.push(result.description);
	return result.value;
}

function mouse(type, x, y, more) {
	return send('Input.dispatchMouseEvent', { type: `mouse${type}`, x: +x, y: +y, ...more });
}

const actions = {
	async drag(argument) {
		const [x1, y1, x2, y2, shift] = argument.split(',');
		const held = { button: 'left', clickCount: 1, modifiers: shift ? SHIFT : 0 };

		await mouse('Pressed', x1, y1, held);
		await mouse('Moved', x2, y2, held);
		await mouse('Released', x2, y2, held);
	},
	point: argument => mouse('Moved', ...argument.split(',')),
	type: text => send('Input.insertText', { text }),
	dark: () => send('Emulation.setEmulatedMedia',
			 { features: [{ name: 'prefers-color-scheme', value: 'dark' }] }),
	shot: async file => fs.writeFileSync(file, (await send('Page.captureScreenshot')).data, 'base64'),
};

async function main() {
	const { targetId } = await send('Target.createTarget', { url: 'about:blank' }), values = [];

	({ sessionId } = await send('Target.attachToTarget', { targetId, flatten: true }));
	for (const domain of ['Page', 'Runtime', 'Network', 'Log'])
		await send(`${domain}.enable`);
	await send('Emulation.setDeviceMetricsOverride',
		   { width: 1280, height: 800, deviceScaleFactor: 1, mobile: false });
	await Promise.all([new Promise(done => waiting.set('Page.loadEventFired', done)),
			   send('Page.navigate', { url })]);
	for (const step of steps) {
		const [name] = step.split(':');

		await evaluate(SETTLE);
		if (Object.keys(actions).includes(name))
			await actions[name](step.slice(name.length + 1));
		else
			values.push(await evaluate(step));
	}
	console.log(JSON.stringify(values));
	faults.forEach(fault => console.error(fault.slice(0, 500)));
	process.exitCode = faults.length ? 1 : 0;
	sessionId = undefined;
	send('Browser.close');
}

process.exitCode = 1;
browser.stdio[4].setEncoding('utf8').on('data', text => {
	const messages = (unread + text).split('\0');

	unread = messages.pop();
	messages.forEach(message => receive(JSON.parse(message)));
});
browser.on('close', () => fs.rmSync(profile, { recursive: true, force: true, maxRetries: 10 }));
main();

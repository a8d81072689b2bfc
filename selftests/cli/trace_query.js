// SPDX-License-Identifier: MIT
// node trace_query.js DIRECTORY TRACE SQL...: prints what Perfetto's trace processor answers.
// DIRECTORY has its build for browsers. Each query has one column, of text.
'use strict';
const fs = require('fs');
const vm = require('vm');

// Optimizing the WebAssembly takes far longer than these small traces do.
require('v8').setFlagsFromString('--no-wasm-tier-up --no-wasm-dynamic-tiering');

const [directory, trace, ...queries] = process.argv.slice(2);
const APPEND = 1, FINALIZE = 2, QUERY = 3;

const varint = n => n < 128 ? [n] : [n & 127 | 128, ...varint(n >>> 7)];
const field = (number, bytes) =>
	Buffer.concat([Buffer.from([...varint(number << 3 | 2), ...varint(bytes.length)]), bytes]);

// The strings or messages at a path of field numbers.
function find(bytes, number, ...path) {
	let at = 0;
	const found = [];
	const take = () => bytes[at] < 128 ? bytes[at++] : bytes[at++] - 128 + 128 * take();

	while (at < bytes.length) {
		const tag = take(), size = (tag & 7) === 1 ? 8 : take();

		if (tag & 7)
			at += size;
		if (tag === (number << 3 | 2))
			found.push(bytes.subarray(at - size, at));
	}
	return path.length ? found.flatMap(inner => find(inner, ...path)) : found;
}

// The bundle takes itself for a web worker, and loads its WebAssembly through a request.
const worker = {
	console, performance, setTimeout, TextDecoder, crypto: require('crypto').webcrypto,
	location: { href: '' },
	importScripts() {},
	XMLHttpRequest: class {
		open(method, name) { this.response = fs.readFileSync(`${directory}/${name}`); }
		send() {}
	},
};
worker.self = worker;
vm.runInNewContext(fs.readFileSync(`${directory}/engine_bundle.js`, 'utf8'), worker);

const replies = [];
const port = { postMessage: data => replies.push(data) };

function call(method, argument = Buffer.alloc(0)) {
	const request = field(1, Buffer.concat([Buffer.from([2 << 3, method]), argument]));

	port.onmessage({ data: vm.runInContext('Uint8Array', worker).from(request) });
	const reply = Buffer.concat(replies.splice(0));

	for (const path of [[5], [201, 2], [203, 2]])
		for (const error of find(reply, 1, ...path))
			throw new Error(error.toString());
	return reply;
}

worker.onmessage({ data: port });
setImmediate(() => {
	call(APPEND, field(101, fs.readFileSync(trace)));
	call(FINALIZE);
	for (const sql of queries)
		for (const cells of find(call(QUERY, field(103, field(1, Buffer.from(sql)))), 1, 203, 3, 5))
			process.stdout.write(cells.map(byte => byte || 10));
});

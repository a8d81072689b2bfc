// SPDX-License-Identifier: MIT
/* The buckets that report_html_series.c wrote, and their thinning to the width of a chart. */
/* global byId */
/* exported report, STATES, bucketAt, stepsIn, rangeOver, flaggedRuns */

const BAND_PIXELS = 6;

const report = JSON.parse(byId('data').textContent);

/* The masks are of HWCPC_SAMPLE_* flags. A later state is drawn over an earlier one. */
const STATES = [
	{ name: 'off', mask: 0x080, words: 'powered off' },
	{ name: 'stretched', mask: 0x001, words: 'stretched' },
	{ name: 'inexact', mask: 0x20e, words: 'inexact: counts may be missing' },
	{ name: 'failed', mask: 0x030, words: 'failed: no values' },
];

for (const source of report.sources) {
	let ns = source.begin;

	source.edges = [ns / 1e9];
	for (const length of source.lengths)
		source.edges.push((ns += length) / 1e9);
	source.columns.forEach((column, index) => {
		const first = 'place' in column ? {} : source.columns[index - 1];

		source.columns[index] = { ...first, ...column, source, index };
	});
}

/* Each value is the top three bytes of a float. An infinity is "no value". */
function unpack(text) {
	const bytes = atob(text), values = new Float32Array(bytes.length / 3);
	const words = new Uint32Array(values.buffer);

	for (let i = 0; i < words.length; i++)
		words[i] = bytes.charCodeAt(3 * i) << 24 | bytes.charCodeAt(3 * i + 1) << 16 |
			bytes.charCodeAt(3 * i + 2) << 8;
	return values.map(value => isFinite(value) ? value : NaN);
}

function valuesOf(column) {
	const { source, index } = column;

	if (!column.values) {
		const highs = unpack(source.highs[index]);
		const [lows, means] = [source.lows, source.means].map(all =>
			all ? unpack(all[index]) : highs);

		column.values = { lows, means, highs };
	}
	return column.values;
}

/* The bucket that holds @time, or the nearest. */
function bucketAt(source, time) {
	let low = 0, high = source.lengths.length - 1;

	while (low < high) {
		const middle = (low + high + 1) >> 1;

		if (source.edges[middle] <= time)
			low = middle;
		else
			high = middle - 1;
	}
	return low;
}

/*
 * Divides the buckets in a window into steps, each [first, end). If there are more than @pixels,
 * lines would be a thicket, so a step takes several pixels' worth.
 */
function stepsIn(source, from, to, pixels) {
	const { edges } = source, steps = [];
	const end = Math.min(bucketAt(source, to) + 1, source.lengths.length);
	const longest = end - bucketAt(source, from) > pixels ? BAND_PIXELS * (to - from) / pixels : 0;

	for (let first = bucketAt(source, from), next = first + 1; first < end; first = next++) {
		while (next < end && edges[next + 1] - edges[first] <= longest)
			next++;
		steps.push([first, next]);
	}
	return steps;
}

/* [low, mean over time, high], or null if there is no value. */
function rangeOver(column, [first, end]) {
	const { lows, means, highs } = valuesOf(column), { lengths } = column.source;
	let low = Infinity, high = -Infinity, area = 0, time = 0;

	for (let i = first; i < end; i++) {
		if (isNaN(means[i]))
			continue;
		low = Math.min(low, lows[i]);
		high = Math.max(high, highs[i]);
		area += means[i] * lengths[i];
		time += lengths[i];
	}
	return time ? [low, area / time, high] : null;
}

/* The stretches of time, each { begin, end }, in which buckets have @state. */
function flaggedRuns(source, state) {
	if (!source[state.name]) {
		const runs = source[state.name] = [];

		source.flags.forEach((flags, i) => {
			if (!(flags & state.mask))
				return;
			if (!(source.flags[i - 1] & state.mask))
				runs.push({ begin: source.edges[i] });
			runs[runs.length - 1].end = source.edges[i + 1];
		});
	}
	return source[state.name];
}

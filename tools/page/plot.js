// SPDX-License-Identifier: MIT
/*
 * What the timeline and the charts ask of dygraphs. It takes its labels for HTML, so it is given
 * only numbers.
 */
/* global Dygraph, STATES, view, element, colour, showNumber, showTime, bucketAt, followPointer */
/* exported makeGraph, updateGraph, commonOptions, paintSlices, describeTime */

function commonOptions() {
	return {
		dateWindow: [view.from, view.to],
		gridLineColor: colour('rule'),
		axisLineColor: colour('rule'),
	};
}

/* Plots line up because each has the same room for its y axis. */
function makeGraph(box, describe, data, options, yAxis) {
	const holder = box.appendChild(element('div', ''));

	holder.style.cssText = 'width: 100%; height: 100%';
	const graph = new Dygraph(holder, data, {
		interactionModel: {},
		legend: 'never',
		highlightCircleSize: 0,
		gridLineWidth: 1,
		xAxisHeight: 18,
		rightGap: 1,
		axes: {
			x: {
				pixelsPerLabel: 90,
				axisLabelWidth: 84,
				axisLabelFormatter: time => showTime(time, (view.to - view.from) / 1000),
			},
			y: {
				pixelsPerLabel: 20,
				axisLabelWidth: 52,
				axisLabelFormatter: value => showNumber(value),
				...yAxis,
			},
		},
		...options,
	});

	followPointer(box, graph, describe);
	return graph;
}

function updateGraph(graph, options) {
	graph.resize();
	graph.updateOptions(options);
}

/* Each of @slices, which are in order of beginning, is at least a pixel wide. */
function paintSlices(context, area, slices, top, height, gap = 0) {
	const scale = area.w / (view.to - view.from);
	let painted = 0;

	for (const { begin, end } of slices) {
		const left = Math.max(Math.floor((begin - view.from) * scale), painted);
		const right = Math.min(Math.floor((end - view.from) * scale) + 1, area.w);

		if (left >= right)
			continue;
		context.fillRect(area.x + left, top, right - left - (right - left > 4 ? gap : 0), height);
		painted = right;
	}
}

function describeTime(source, time, perPixel) {
	const flags = source.flags[bucketAt(source, time)];
	const states = STATES.filter(state => flags & state.mask).map(state => state.words);

	return [showTime(time, perPixel),
		...states.map(words => source.perBucket > 1 ? `some samples ${words}` : words)].join('\n');
}

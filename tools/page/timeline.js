// SPDX-License-Identifier: MIT
/* Lanes of jobs, regions, spans and marks, and of the intervals that are not ordinary. */
/* global report, view, STATES, flaggedRuns, makeGraph, updateGraph, commonOptions */
/* global paintSlices, describeTime */
/* global element, byId, colour, makeKey, showCount, showDuration, showTime */
/* exported makeTimeline */

const LANE_HEIGHT = 17;		/* that of a key */
const AXIS_HEIGHT = 18;
const STICKY_LANES = 12;

function eventLane({ noun, name, pid, slices }, index) {
	const all = slices.map(([begin, length, count = 1, longest = length, unsure = 0]) =>
		({ begin: begin / 1e9, end: (begin + length) / 1e9, count, longest: longest / 1e9, unsure }));
	const shown = all.filter(slice => slice.end >= view.first && slice.begin <= view.last);
	const unnamed = noun === 'job' ? 'Unknown process' : `${noun[0].toUpperCase()}${noun.slice(1)}s`;

	return {
		noun,
		label: `${name || unnamed}${pid ? ` (${pid})` : ''}`,
		colour: noun === 'lost event' ? 'failed' : `series${index % 7}`,
		slices: shown,
		value: showCount(shown.reduce((sum, slice) => sum + slice.count, 0), noun),
	};
}

function stateLane(state) {
	return {
		label: `${state.words[0].toUpperCase()}${state.words.slice(1)}`,
		colour: state.name,
		slices: report.sources.flatMap(source => flaggedRuns(source, state))
			.sort((a, b) => a.begin - b.begin),
		value: 'intervals',
	};
}

function describeSlice(lane, { begin, end, count, longest, unsure }, perPixel) {
	const lines = [lane.label, `${showCount(count, lane.noun)} at ${showTime(begin, perPixel)}`];

	if (longest)
		lines[1] += count > 1 ? `, the longest for ${showDuration(longest)}` :
			`, for ${showDuration(end - begin)}`;
	if (unsure)
		lines.push('A begin or an end was not recorded');
	return lines.join('\n');
}

function makeTimeline() {
	const lanes = [...report.lanes.map(eventLane), ...STATES.map(stateLane)]
		.filter(lane => lane.slices.length);
	const box = element('div', 'plot');

	function describe(time, y, perPixel) {
		const lane = lanes[Math.floor(y / LANE_HEIGHT)];
		const distance = ({ begin, end }) => Math.max(begin - time, time - end, 0);
		const slice = lane && lane.noun &&
			lane.slices.reduce((best, next) => distance(next) <= distance(best) ? next : best);

		return slice && distance(slice) < 3 * perPixel ? describeSlice(lane, slice, perPixel) :
			describeTime(report.sources[0], time, perPixel);
	}

	function underlayCallback(context, area) {
		lanes.forEach((lane, index) => {
			context.fillStyle = colour(lane.colour);
			paintSlices(context, area, lane.slices, index * LANE_HEIGHT + 2, LANE_HEIGHT - 4, 1);
		});
	}

	box.style.height = `${lanes.length * LANE_HEIGHT + AXIS_HEIGHT + 2}px`;
	byId('controls').classList.toggle('tall', lanes.length > STICKY_LANES);
	byId('timeline').append(element('div', '', ...lanes.map(lane =>
		makeKey('div', lane.colour, lane.label, lane.value))), box);

	const graph = makeGraph(box, describe, [[view.first, 0], [view.last, 0]], {
		...commonOptions(), labels: ['', '0'], strokeWidth: 0, drawGrid: false, valueRange: [0, 1],
		underlayCallback,
	}, { ticker: () => [] });

	addEventListener('viewchange', () => updateGraph(graph, commonOptions()));
}

// SPDX-License-Identifier: MIT
/* A chart for each group and unit of the counters. Only those near the screen are drawn. */
/* global Dygraph, report, view, STATES, flaggedRuns, bucketAt, stepsIn, rangeOver */
/* global makeGraph, updateGraph, commonOptions, paintSlices, describeTime */
/* global element, colour, makeKey, showNumber */
/* exported makeCharts */

const NR_COLOURS = 8;

function unitOf({ unit, isCount }) {
	return isCount ? `${unit || 'counts'}/s` : (unit || '').replace('/second', '/s');
}

function withUnit(text, unit) {
	return unit ? `${text} ${unit}` : text;
}

function showRange([low, , high]) {
	return [...new Set([low, high].map(showNumber))].join(' to ');
}

/* An estimate can stray past what is possible. A user's metric has no unit, and no such bounds. */
function clamp({ unit }, value) {
	return unit ? Math.min(Math.max(value, 0), unit === '%' ? 100 : Infinity) : value;
}

function describeCounter(column) {
	const { label, name, description, equation, confidence, erratum } = column;
	const lines = [description, erratum && `Erratum: ${erratum}`, equation && `= ${equation}`,
		       confidence && `Confidence: ${confidence}`];

	return element('p', '', element('b', '', label), ' ', element('code', '', name),
		       ...lines.filter(Boolean).map(line => `\n${line}`));
}

/* The top of a band, whose fill alone is too faint to show a lone peak. */
function strokePeaks({ drawingContext: context, points, plotArea, color }) {
	let joined = false;

	context.save();
	Object.assign(context, { strokeStyle: color, lineWidth: 1, globalAlpha: 0.45 });
	context.beginPath();
	for (const point of points) {
		const known = Number.isFinite(point.yval);

		if (known)
			context[joined ? 'lineTo' : 'moveTo'](point.canvasx, plotArea.y +
				plotArea.h * Math.min(point.y_top, point.y_bottom));
		joined = known;
	}
	context.stroke();
	context.restore();
}

class Chart {
	constructor(columns) {
		const [first] = columns, perCore = 'core' in first;
		const title = [first.group, (perCore || !first.group) && first.label].filter(Boolean);

		this.columns = columns;
		this.source = first.source;
		this.box = element('div', 'plot');
		this.keys = columns.map((column, index) => this.makeKey(column, index));
		this.notes = (perCore ? [first] : columns).map(describeCounter);
		this.words = columns.map(({ section, group, label, name, description }) =>
			[section, group, label, name, description].join(' ').toLowerCase());
		this.element = element('div', 'row chart',
			element('div', '', element('h3', '', title.join(': '), ' ',
						   element('small', '', unitOf(first))), ...this.keys),
			this.box,
			element('details', 'about', element('summary', '', 'Descriptions'),
				element('p', '', first.aboutGroup || ''), ...this.notes));
		this.showValues();
	}

	makeKey(column, index) {
		const key = makeKey('button', `series${index % NR_COLOURS}`,
				    'core' in column ? `Core ${column.core}` : column.label, '');

		key.title = `${column.name}\n${column.description || column.label}\nClick to show it alone`;
		key.onclick = () => {
			this.alone = this.alone === column ? null : column;
			this.draw();
		};
		return key;
	}

	/* Keeps the counters that have all of @words. */
	filter(words) {
		this.keys.forEach((key, index) => {
			key.hidden = !words.every(word => this.words[index].includes(word));
			if (this.notes[index])
				this.notes[index].hidden = key.hidden;
		});
		this.alone = null;
		this.element.hidden = this.keys.every(key => key.hidden);
	}

	/* Two points a step, so that a value lasts as long as its samples did. */
	points() {
		const { edges } = this.source;

		return this.steps.flatMap(step => {
			const cells = this.columns.map(column => {
				const range = rangeOver(column, step);

				return range && range.map(value => clamp(column, value));
			});

			return [[Math.max(edges[step[0]], view.from), ...cells],
				[Math.min(edges[step[1]], view.to), ...cells]];
		});
	}

	shade(context, area) {
		context.save();
		context.globalAlpha = 0.2;
		for (const state of STATES) {
			context.fillStyle = colour(state.name);
			paintSlices(context, area, flaggedRuns(this.source, state), area.y, area.h);
		}
		context.restore();
	}

	draw() {
		if (this.element.hidden || !this.source.lengths.length)
			return;
		this.steps = stepsIn(this.source, view.from, view.to, this.box.clientWidth);

		const file = this.points(), options = {
			...commonOptions(),
			colors: this.columns.map((_, index) => colour(`series${index % NR_COLOURS}`)),
			visibility: this.columns.map((column, index) =>
				!this.keys[index].hidden && (!this.alone || this.alone === column)),
		};

		options.fillAlpha = 0.14 / options.visibility.filter(Boolean).length;
		this.keys.forEach((key, i) => key.setAttribute('aria-pressed', options.visibility[i]));
		if (this.graph) {
			updateGraph(this.graph, { ...options, file });
		} else {
			this.graph = makeGraph(this.box, (time, y, perPixel) =>
				describeTime(this.source, time, perPixel), file, {
				...options,
				labels: ['', ...this.columns.map((_, index) => String(index))],
				customBars: true,
				strokeWidth: 1.3,
				plotter: [Dygraph.Plotters.errorPlotter, strokePeaks,
					  Dygraph.Plotters.linePlotter],
				includeZero: true,
				underlayCallback: (context, area) => this.shade(context, area),
			});
		}
		this.showValues();
	}

	/* Totals or, under the pointer, what is drawn there, unclamped. */
	showValues() {
		const bucket = view.pointer === null ? -1 : bucketAt(this.source, view.pointer);
		const step = (this.steps || []).find(([first, end]) => first <= bucket && bucket < end);

		this.columns.forEach((column, index) => {
			const range = step && rangeOver(column, step);
			let text = withUnit(column.total, unitOf({ unit: column.unit }));

			if (range)
				text = withUnit(showRange(range), unitOf(column));
			this.keys[index].lastChild.textContent = step && !range ? 'no value' : text;
		});
	}
}

/* Lists of columns that can share an axis, in the database's order. */
function groupColumns() {
	const groups = new Map();

	for (const source of report.sources) {
		for (const column of [...source.columns].sort((a, b) => a.place - b.place)) {
			const key = JSON.stringify([column.section, column.group, unitOf(column),
						    ('core' in column || !column.group) && column.name]);

			if (!groups.has(key))
				groups.set(key, []);
			groups.get(key).push(column);
		}
	}
	return [...groups.values()].flatMap(columns => {
		const parts = 'core' in columns[0] ? 1 : Math.ceil(columns.length / NR_COLOURS);
		const size = Math.ceil(columns.length / parts);

		return Array.from({ length: parts }, (_, i) => columns.slice(i * size, (i + 1) * size));
	});
}

function makeCharts() {
	const charts = groupColumns().map(columns => new Chart(columns));
	const byElement = new Map(charts.map(chart => [chart.element, chart])), near = new Set();
	const observer = new IntersectionObserver(entries => {
		for (const { target, isIntersecting } of entries) {
			near[isIntersecting ? 'add' : 'delete'](byElement.get(target));
			if (isIntersecting)
				byElement.get(target).draw();
		}
	}, { rootMargin: '200px' });

	charts.forEach(chart => observer.observe(chart.element));
	addEventListener('viewchange', () => near.forEach(chart => chart.draw()));
	addEventListener('pointerchange', () => near.forEach(chart => chart.showValues()));
	return charts;
}

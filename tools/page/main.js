// SPDX-License-Identifier: MIT
/* Puts the page together: the summary, the sections and the controls. */
/* global report, view, makeTimeline, makeCharts, element, byId, showCount, showDuration, showTime */

const LABEL_WIDTH = 12;		/* as print_field() pads it */
const LEGEND = ['Charts', 'counts are drawn as rates. Where samples crowd, a band spans their values ' +
	'and the line is smoothed. Legends have totals, or what is under the pointer'];

function resolution() {
	const { perBucket, lengths } = report.sources[0], parts = [];
	const noun = report.interval ? `${showDuration(report.interval / 1e9)} interval` : 'sample';

	if (perBucket > 1)
		parts.push(`the lowest and highest of every ${showCount(perBucket, noun)}, about ` +
			   showDuration((view.last - view.first) / lengths.length));
	else
		parts.push(`every ${noun}`);
	if (report.sources.length > 1 && report.sources[1].perBucket > 1)
		parts.push(`the CPU's in groups of ${report.sources[1].perBucket}`);
	if (report.eventGrain)
		parts.push(`events within ${showDuration(report.eventGrain / 1e9)} are merged`);
	return parts.join('; ') + (perBucket > 1 || parts.length > 1 ?
		'. For more, make a page of less time with --from and --to, or fewer counters with -e' : '');
}

function cautions() {
	const ends = {
		cut: 'the capture was cut before its closing summary',
		damaged: `the capture is damaged, and only its start is shown: ${report.error}`,
		aborted: `the recording ended early: ${report.error}`,
	};

	return [ends[report.end], report.eventFailure && `events are left out: ${report.eventFailure}`]
		.filter(Boolean).map(text => ['Caution', text]);
}

/* The command's own lines: fields with labels, and then the reading with its table. */
function makeSummary() {
	const text = byId('summary'), lines = text.textContent.split('\n').filter(Boolean);
	const table = lines.filter(line => line.startsWith(' '));
	const fields = lines.filter(line => !table.includes(line)).map(line =>
		[line.slice(0, LABEL_WIDTH).trim(), line.slice(LABEL_WIDTH)]);
	const list = element('dl', '', ...[...fields, ...cautions(), ['Resolution', resolution()], LEGEND]
		.map(([label, value]) =>
			element('div', label, element('dt', '', label), element('dd', '', value))));
	const reading = list.querySelector('.Reading');

	if (reading)
		list.append(reading);
	if (reading && table.length)
		reading.lastChild.append(element('details', '', element('summary', '', 'The rules'),
						 element('pre', '', table.join('\n'))));
	text.replaceWith(list);
	list.id = 'summary';
	document.title = document.querySelector('h1').textContent =
		[report.file, report.gpu].filter(Boolean).join(' · ');
}

function makeSections(charts) {
	const sections = new Map(), menu = byId('sections');

	for (const chart of charts) {
		const name = chart.columns[0].section || 'Counters';

		if (!sections.has(name)) {
			sections.set(name, element('section', '', element('h2', '', name)));
			menu.append(new Option(name, name));
		}
		sections.get(name).append(chart.element);
	}
	document.querySelector('main').append(...sections.values());
	menu.onchange = () => {
		const covered = byId('controls').offsetHeight || menu.parentNode.offsetHeight;

		scrollBy(0, sections.get(menu.value).getBoundingClientRect().top - covered - 8);
		menu.selectedIndex = 0;
	};
	byId('search').oninput = event => {
		const words = event.target.value.toLowerCase().split(/\s+/);

		charts.forEach(chart => chart.filter(words));
		[...sections.values()].forEach((section, index) => {
			section.hidden = !section.querySelector('.chart:not([hidden])');
			menu.options[index + 1].disabled = section.hidden;
		});
		byId('no-match').hidden = charts.some(chart => !chart.element.hidden);
		redraw();
	};
}

function redraw() {
	view.pan(0);
}

addEventListener('viewchange', () => {
	const step = (view.to - view.from) / 1000;

	byId('window').textContent = `--from ${showTime(view.from, step)} --to ${showTime(view.to, step)}`;
});
view.showAll();
makeSummary();
makeTimeline();

const allCharts = makeCharts();

makeSections(allCharts);
byId('zoom-in').onclick = () => view.zoom(2);
byId('zoom-out').onclick = () => view.zoom(0.5);
byId('zoom-all').onclick = () => view.showAll();
/* Unlike the window, it also narrows when a scroll bar comes. */
new ResizeObserver(redraw).observe(byId('timeline'));
matchMedia('(prefers-color-scheme: dark)').addEventListener('change', redraw);

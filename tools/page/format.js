// SPDX-License-Identifier: MIT
/* Elements, colours and numbers. The capture's words reach the page as text nodes only. */
/* exported element, byId, colour, makeKey, showNumber, showDuration, showTime, showCount */
'use strict';

function element(tag, className, ...children) {
	const made = document.createElement(tag);

	made.className = className;
	made.append(...children);
	return made;
}

function byId(id) {
	return document.getElementById(id);
}

/* A colour of style.css, for a canvas. */
function colour(name) {
	return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}

/* A line of a legend. Its last child is its value. */
function makeKey(tag, colourName, label, value) {
	const key = element(tag, 'key', element('i', ''), element('span', 'label', label),
			    element('span', 'value', value));

	key.firstChild.style.background = `var(--${colourName})`;
	key.title = label;
	return key;
}

function showNumber(value) {
	const rounded = Number(value.toPrecision(4));
	const power = Math.min(Math.floor(Math.log10(Math.abs(rounded)) / 3), 5);

	return power > 0 ? `${Number((rounded / 1000 ** power).toPrecision(4))}${' kMGTP'[power]}` :
		String(rounded);
}

/* Here and everywhere, times are in seconds. */
function showDuration(time) {
	const [unit, scale] = [['s', 1], ['ms', 1e3], ['µs', 1e6]].find(([, by]) => time * by >= 1) ||
		['ns', 1e9];

	return `${Number((time * scale).toPrecision(4))} ${unit}`;
}

/* With the digits that tell times @step apart, as --from takes it. */
function showTime(time, step) {
	return `${Number(time.toFixed(Math.max(0, Math.min(9, Math.ceil(-Math.log10(step))))))}s`;
}

function showCount(count, noun) {
	return `${count.toLocaleString('en-US')} ${noun}${count === 1 ? '' : 's'}`;
}

// SPDX-License-Identifier: MIT
/* The window of time that every plot shows, and the pointer's ways to change it. */
/* global report, byId */
/* exported view, followPointer */

const NARROWEST = 1e-6;
const LEAST_DRAG = 4;

const view = {
	first: report.sources[0].edges[0],
	last: Math.max(...report.sources.map(({ edges }) => edges[edges.length - 1]),
		       report.sources[0].edges[0] + NARROWEST),
	pointer: null,		/* the time under it, if it is over a plot */

	show(from, to) {
		const width = Math.min(Math.max(to - from, NARROWEST), this.last - this.first);

		this.from = Math.max(this.first, Math.min(from, this.last - width));
		this.to = this.from + width;
		dispatchEvent(new Event('viewchange'));
	},

	showAll() {
		this.show(this.first, this.last);
	},

	zoom(factor, about = (this.from + this.to) / 2) {
		this.show(about - (about - this.from) / factor, about + (this.to - about) / factor);
	},

	pan(time) {
		this.show(this.from + time, this.to + time);
	},
};

function setPixels(name, value) {
	document.body.style.setProperty(`--${name}`, `${value}px`);
}

/* @describe gives the tip for a time, a height in the plot, and the time that a pixel covers. */
function followPointer(box, graph, describe) {
	const xOf = event => event.clientX - box.getBoundingClientRect().left;
	const perPixel = () => (view.to - view.from) / graph.getArea().w;
	const timeAt = x => Math.max(view.from, Math.min(view.to, view.from +
							 (x - graph.getArea().x) * perPixel()));
	const tip = byId('tip');
	let drag = null;

	function point(event) {
		view.pointer = event && xOf(event) >= graph.getArea().x ? timeAt(xOf(event)) : null;
		tip.hidden = view.pointer === null;
		setPixels('cursor', tip.hidden ? -9 : xOf(event));
		if (!tip.hidden) {
			tip.textContent = describe(view.pointer,
						   event.clientY - box.getBoundingClientRect().top,
						   perPixel());
			tip.style.right = `${innerWidth - event.clientX}px`;
			tip.style.top = `${event.clientY + 16}px`;
		}
		dispatchEvent(new Event('pointerchange'));
	}

	box.onpointerdown = event => {
		if (event.button)
			return;
		drag = { x: xOf(event), pans: event.shiftKey };
		box.setPointerCapture(event.pointerId);
	};
	box.onpointermove = event => {
		const x = xOf(event);

		if (drag && drag.pans) {
			view.pan((drag.x - x) * perPixel());
			drag.x = x;
		} else if (drag) {
			setPixels('drag-left', Math.min(x, drag.x));
			setPixels('drag-width', Math.abs(x - drag.x));
		}
		point(event);
	};
	box.onpointerup = event => {
		const x = xOf(event);

		if (drag && !drag.pans && Math.abs(x - drag.x) >= LEAST_DRAG)
			view.show(timeAt(Math.min(x, drag.x)), timeAt(Math.max(x, drag.x)));
		point(event);
	};
	box.onlostpointercapture = () => {
		drag = null;
		setPixels('drag-width', 0);
	};
	box.onpointerleave = () => point(null);
	box.ondblclick = () => view.showAll();
	box.addEventListener('wheel', event => {
		if (event.ctrlKey || event.metaKey)
			view.zoom(Math.exp(-event.deltaY / 200), timeAt(xOf(event)));
		else if (Math.abs(event.deltaX) > Math.abs(event.deltaY))
			view.pan(event.deltaX * perPixel());
		else
			return;
		event.preventDefault();
	}, { passive: false });
}

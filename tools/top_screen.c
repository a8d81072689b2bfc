// SPDX-License-Identifier: MIT
/* Lays a frame out on a terminal of any size. */
#ifndef HWCPC_NO_CURSES
#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "quantity.h"
#include "top.h"
#include "top_terminal.h"

#define MIN_COLUMNS	40
#define MIN_ROWS	12
#define WIDE_COLUMNS	72	/* from here on there are two graphs, and longer words */
#define REMARK_ROWS	16
#define LABEL_WIDTH	10
#define VALUE_WIDTH	7
#define GAP		2
#define MIN_GRAPH_ROWS	3
#define GOOD_GRAPH_ROWS	6
#define HIGH_PERCENT	85

static const struct {
	const char *word;
	wchar_t mark;		/* on a graph's time axis */
	char ascii_mark;
	enum style style;
} states[] = {
	[TOP_WAITING] = { "-", L'─', '-', STYLE_FAINT },
	[TOP_BUSY] = { "-", L'─', '-', STYLE_FAINT },
	[TOP_IDLE] = { "idle", 'i', 'i', STYLE_LABEL },
	[TOP_OFF] = { "off", 'o', 'o', STYLE_LABEL },
	[TOP_FAILED] = { "failed", 'x', 'x', STYLE_FAULT },
};

/* Gauges side by side, in as many rows as they are given. */
struct grid {
	const struct top_gauge *gauges;
	int count;
	int label_width;
	int columns;
	int rows;
};

struct layout {
	struct grid cores, units, extras;
	int graph_rows;
	int process_rows;
	int gap_rows;		/* between the parts */
};

static bool is_wide(void)
{
	return COLS >= WIDE_COLUMNS;
}

static bool is_shown(enum top_state state, double value)
{
	return state == TOP_BUSY && isfinite(value);
}

static enum style style_of(double percent)
{
	return percent >= HIGH_PERCENT ? STYLE_HIGH : STYLE_LOW;
}

static struct shown show_bandwidth(enum top_state state, double bytes_per_s)
{
	struct shown shown = { "-" };

	if (is_shown(state, bytes_per_s))
		snprintf(shown.text, sizeof(shown.text), "%.20s/s",
			 show_bytes(fmin(bytes_per_s, 0x1p62)).text);
	return shown;
}

static void draw_title(const struct top_view *view)
{
	const char *mode = view->is_replay ? "replay" : "live";
	char status[96];
	int length, x;

	length = snprintf(status, sizeof(status), " %s %.1f s, every %s ",
			  view->ending ?: view->paused ? "paused" : mode,
			  view->frame.elapsed_ns / 1e9, show_duration(view->delay_ns).text);
	put_run(0, 0, COLS, STYLE_BANNER, ' ', ' ');
	x = put(0, 0, COLS - length, STYLE_BANNER, " %s", view->gpu_name);
	if (is_wide())
		put(0, x, COLS - length - x, STYLE_BANNER, "  %s", view->source);
	put(0, COLS - length, length, STYLE_BANNER, "%s", status);
}

/* A bar, and after it the percentage or what there is instead. */
static void draw_percent(int y, int x, int width, enum top_state state, double percent)
{
	int value_width = state == TOP_FAILED ? VALUE_WIDTH : VALUE_WIDTH - 2;
	int bar = MAX(width - value_width, 0);
	bool shown = is_shown(state, percent);

	put_bar(y, x, bar, style_of(percent), shown ? percent / 100 : 0);
	if (shown)
		put(y, x + bar, value_width, STYLE_STRONG, "%4.0f%%", fmin(percent, 9999));
	else
		put(y, x + bar, value_width, states[state].style, "%*s", value_width,
		    states[state].word);
}

static int draw_figure(int y, int x, const char *label, const char *value)
{
	x += put(y, x, COLS, STYLE_LABEL, "%s", label);
	return x + put(y, x, COLS, STYLE_STRONG, "%-*s ", is_wide() ? 15 : 0, value);
}

static void draw_summary(const struct top_frame *frame)
{
	const char *basis = !frame->of_top_clock ? "" : is_wide() ? " of the top clock" : " of top";
	bool has_clock = frame->state != TOP_WAITING && isfinite(frame->clock_hz);
	int x = is_wide() ? LABEL_WIDTH + 1 : (int)sizeof("Load"), end = COLS - (int)strlen(basis);

	put(1, 0, x, STYLE_LABEL, "Load");
	draw_percent(1, x, end - x, frame->state, frame->load);
	if (is_shown(frame->state, frame->load))
		put(1, end, COLS, STYLE_FAINT, "%s", basis);
	x = draw_figure(2, 0, is_wide() ? "Clock      " : "",
			has_clock ? show_rate(frame->clock_hz).text : "-");
	x = draw_figure(2, x, is_wide() ? "Read " : " R ",
			show_bandwidth(frame->state, frame->read_per_s).text);
	draw_figure(2, x, is_wide() ? "Write " : " W ",
		    show_bandwidth(frame->state, frame->written_per_s).text);
}

/* A low terminal has no line to keep free for this, and shows only a caution, over the keys. */
static void draw_remark(int y, const struct top_frame *frame)
{
	int x = 0;

	move(y, 0);
	clrtoeol();
	if (frame->state == TOP_WAITING) {
		put(y, 0, COLS, STYLE_FAINT, "Waiting for the first interval");
	} else if (frame->caution) {
		put(y, 0, COLS, STYLE_FAULT, "%s", frame->caution);
	} else if (*frame->reading) {
		if (is_wide())
			x = put(y, 0, COLS, STYLE_LABEL, "%-*s ", LABEL_WIDTH, "Reading");
		put(y, x, COLS, STYLE_PLAIN, "%s", frame->reading);
	}
}

static struct grid make_grid(const struct top_gauge *gauges, size_t count, int value_width)
{
	struct grid grid = { gauges, count, is_wide() ? LABEL_WIDTH : 0, .rows = count > 0 };
	int most;

	for (size_t i = 0; i < count; i++)
		grid.label_width = MAX(grid.label_width, (int)strlen(gauges[i].label));
	grid.label_width = MIN(grid.label_width, COLS / 2);
	most = MAX((COLS + GAP) / (grid.label_width + 1 + value_width + GAP), 1);
	/* Even numbers of columns line up with one another and with the graphs. */
	grid.columns = MIN(most > 1 ? most & ~1 : 1, count > 16 ? 8 : 4);
	return grid;
}

static int rows_wanted(const struct grid *grid)
{
	return howmany(grid->count, grid->columns);
}

static void draw_gauge(int y, int x, int width, int label_width, enum top_state state,
		       const struct top_gauge *gauge)
{
	put(y, x, label_width, STYLE_LABEL, "%s", gauge->label);
	x += label_width + 1;
	width -= label_width + 1;
	if (!gauge->unit)
		draw_percent(y, x, width, state, gauge->value);
	else if (is_shown(state, gauge->value))
		put(y, x, width, STYLE_STRONG, "%s %s%s", show_real(gauge->value).text, gauge->unit,
		    gauge->is_rate ? "/s" : "");
	else
		put(y, x, width, states[state].style, "%s", states[state].word);
}

static void draw_grid(int y, const struct grid *grid, enum top_state state)
{
	int cells = grid->rows * grid->columns;

	for (int i = 0; i < MIN(grid->count, cells); i++) {
		int column = i % grid->columns, row = y + i / grid->columns;
		int x = column * (COLS + GAP) / grid->columns;
		int width = (column + 1) * (COLS + GAP) / grid->columns - GAP - x;

		if (i && i == cells - 1 && grid->count > cells)
			put(row, x, width, STYLE_FAINT, "and %d more", grid->count - i);
		else
			draw_gauge(row, x, width, grid->label_width, state, &grid->gauges[i]);
	}
}

/* With no room for a bar each, a core is one character high. */
static void draw_core_strip(int y, const struct top_frame *frame)
{
	int x = put(y, 0, COLS, STYLE_LABEL, "%-*s ", is_wide() ? LABEL_WIDTH : 0, "Cores");
	int step = x + 2 * (int)frame->nr_cores <= COLS ? 2 : 1;

	if (!is_shown(frame->state, frame->cores[0].value)) {
		put(y, x, COLS, states[frame->state].style, "%s", states[frame->state].word);
		return;
	}
	for (size_t i = 0; i < frame->nr_cores; i++, x += step) {
		double percent = frame->cores[i].value;

		put_run(y, x, 1, STYLE_FAINT, L'·', '.');
		put_column(y, x, 1, style_of(percent), percent / 100);
	}
}

static const struct top_point *point_at(const struct top_frame *frame, int age)
{
	return &frame->history[(frame->number - 1 - age) % TOP_HISTORY];
}

/* A power of two, so that the scale seldom moves. */
static double traffic_scale(const struct top_frame *frame, int points)
{
	double peak = 0x1p20;

	for (int age = 0; age < points; age++)
		if (is_shown(point_at(frame, age)->state, point_at(frame, age)->bytes_per_s))
			peak = fmax(peak, point_at(frame, age)->bytes_per_s);
	return exp2(ceil(log2(peak)));
}

/* The newest interval is at the right. */
static void draw_graph(int y, int x, int width, int rows, const struct top_frame *frame,
		       bool traffic)
{
	int points = MIN((uint64_t)MIN(width - 1, TOP_HISTORY), frame->number), axis = y + rows - 1;
	double scale = traffic ? traffic_scale(frame, points) : 100;
	int taken = put(y, x, width, STYLE_LABEL, traffic ? "Read + write" : "Load");

	if (points)
		put(y, x + taken, width - taken, STYLE_FAINT, " to %s, last %.*f s",
		    traffic ? show_bandwidth(TOP_BUSY, scale).text : "100%",
		    frame->elapsed_ns < 10 * NS_PER_S,
		    (frame->end_ns - point_at(frame, points - 1)->begin_ns) / 1e9);
	for (int row = y + 1; row < axis; row++)
		put_run(row, x, 1, STYLE_FAINT, L'│', '|');
	put_run(axis, x, 1, STYLE_FAINT, L'└', '+');
	put_run(axis, x + 1, width - 1, STYLE_FAINT, L'─', '-');
	for (int age = 0; age < points; age++) {
		const struct top_point *point = point_at(frame, age);
		double value = traffic ? point->bytes_per_s : point->load;
		int at = x + width - 1 - age;

		if (is_shown(point->state, value))
			put_column(axis - 1, at, rows - 2, traffic ? STYLE_TRAFFIC : STYLE_LOW,
				   value / scale);
		else if (point->state == TOP_BUSY)
			put_run(axis, at, 1, STYLE_FAINT, '?', '?');
		else
			put_run(axis, at, 1, states[point->state].style, states[point->state].mark,
				states[point->state].ascii_mark);
	}
}

static void draw_graphs(int y, int rows, const struct top_frame *frame)
{
	int second = is_wide() ? (COLS + GAP) / 2 : COLS + GAP;

	draw_graph(y, 0, second - GAP, rows, frame, false);
	if (is_wide())
		draw_graph(y, second, COLS - second, rows, frame, true);
}

static void draw_reason(int y, int rows, const char *reason)
{
	int x = put(y, 0, COLS, STYLE_LABEL, "No processes: ");

	for (; rows && *reason; rows--, y++, x = 0) {
		int length = strlen(reason);

		if (length > COLS - x)
			for (length = COLS - x; length && reason[length] != ' ';)
				length--;
		length = length ?: COLS - x;
		put(y, x, COLS, STYLE_PLAIN, "%.*s", length, reason);
		reason += length + strspn(reason + length, " ");
	}
}

static void draw_processes(int y, int rows, const struct top_frame *frame)
{
	int name_x = 8, share_x = name_x + (is_wide() ? 24 : 16), end = COLS - (is_wide() ? 22 : 0);
	int shown = MIN((int)frame->nr_processes, rows - 1);

	put_run(y, 0, COLS, STYLE_BANNER, ' ', ' ');
	put(y, 0, COLS, STYLE_BANNER, "%7s Process", "PID");
	if (shown < (int)frame->nr_processes)
		put(y, name_x + sizeof("Process"), COLS, STYLE_BANNER, "(+%d)",
		    (int)frame->nr_processes - shown);
	put(y, share_x, COLS, STYLE_BANNER, "GPU time");
	put(y, end, COLS, STYLE_BANNER, "%10s %11s", "Jobs/s", "Total");
	if (!shown && frame->state != TOP_WAITING)
		put(y + 1, name_x, COLS, STYLE_FAINT, "No jobs seen");
	for (int i = 0; i < shown; i++) {
		const struct top_process *process = &frame->processes[i];

		if (process->pid)
			put(++y, 0, name_x, STYLE_PLAIN, "%7u", process->pid);
		else
			put(++y, 0, name_x, STYLE_PLAIN, "%7s", "-");
		put(y, name_x, share_x - name_x - 1, STYLE_PLAIN, "%s",
		    *process->name ? process->name : "(unknown)");
		draw_percent(y, share_x, end - share_x, TOP_BUSY, process->share);
		put(y, end, COLS, STYLE_PLAIN, "%10.0f %9.2f s", process->jobs_per_s,
		    process->total_ns / 1e9);
	}
}

static void draw_keys(const struct top_view *view)
{
	const char *const keys[][2] = {
		{ "q", "Quit" }, { "p", view->paused ? "Resume" : "Pause" }, { "h", "Help" },
		{ "+-", "Interval" }, { "n", "Next" },
	};
	int x = 0;

	for (size_t i = 0; i < ARRAY_SIZE(keys) - !(view->is_replay && is_wide()); i++) {
		x += put(LINES - 1, x, COLS, STYLE_STRONG, "%s ", keys[i][0]);
		x += put(LINES - 1, x, COLS, STYLE_LABEL, "%s  ", keys[i][1]);
	}
}

static void draw_help(void)
{
	static const char *const lines[][2] = {
		{ "q, F10", "Quit" },
		{ "p, Space", "Pause, or resume" },
		{ "+, -", "A longer or shorter interval" },
		{ "n, Right", "In a replay, step forward" },
		{ "h, ?, F1", "Show or hide this help" },
		{ "Load", "Busy share of all cycles" },
		{ "Units", "Their use while there is work" },
		{ "idle, i", "No work was counted" },
		{ "off, o", "The GPU was powered down" },
		{ "failed, x", "The counters gave no values" },
		{ "-, ?", "This figure has no value" },
		{ "Core N", "Its busy share of all cycles" },
		{ "GPU time", "With a job on the GPU" },
	};

	for (int i = 0; i < MIN((int)ARRAY_SIZE(lines), LINES - 2); i++) {
		put(1 + i, 0, LABEL_WIDTH, STYLE_LABEL, "%s", lines[i][0]);
		put(1 + i, LABEL_WIDTH + 1, COLS, STYLE_PLAIN, "%s", lines[i][1]);
	}
}

static void grow(int *rows, int wanted, int *spare)
{
	int more = MAX(MIN(wanted - *rows, *spare), 0);

	*rows += more;
	*spare -= more;
}

/* Takes fewer and wider columns if there are rows for them. */
static void widen(struct grid *grid, int *spare)
{
	int wanted = howmany(grid->count, 2);

	if (grid->columns > 2 && COLS < 140 && grid->count <= 8 && wanted - grid->rows <= *spare) {
		grid->columns = 2;
		grow(&grid->rows, wanted, spare);
	}
}

/* Every part gets its least, and then they take turns at the @spare rows that are left. */
static struct layout lay_out(const struct top_frame *frame, int spare)
{
	const char *reason = frame->why_no_processes;
	struct layout layout = {
		.cores = make_grid(frame->cores, frame->nr_cores, VALUE_WIDTH),
		.units = make_grid(frame->units, frame->nr_units, VALUE_WIDTH),
		.extras = make_grid(frame->extras, frame->nr_extras, 23),
		.process_rows = reason ? 1 : 2,
	};
	int gaps = 1 + !!frame->nr_cores + !!frame->nr_units + !!frame->nr_extras;

	spare -= layout.cores.rows + layout.units.rows + layout.extras.rows + layout.process_rows;
	grow(&layout.extras.rows, rows_wanted(&layout.extras), &spare);
	if (spare >= MIN_GRAPH_ROWS)
		grow(&layout.graph_rows, MIN_GRAPH_ROWS, &spare);
	grow(&layout.units.rows, rows_wanted(&layout.units), &spare);
	grow(&layout.process_rows, reason ? howmany((int)strlen(reason) + 24, COLS) : 4, &spare);
	if (rows_wanted(&layout.cores) - layout.cores.rows <= spare)
		grow(&layout.cores.rows, rows_wanted(&layout.cores), &spare);
	if (layout.graph_rows)
		grow(&layout.graph_rows, GOOD_GRAPH_ROWS, &spare);
	widen(&layout.cores, &spare);
	widen(&layout.units, &spare);
	if (!reason)
		grow(&layout.process_rows, MAX(LINES / 6, MIN((int)frame->nr_processes + 1, LINES / 3)),
		     &spare);
	if (spare >= gaps) {
		layout.gap_rows = 1;
		spare -= gaps;
	}
	if (layout.graph_rows)
		layout.graph_rows += spare;
	return layout;
}

static void draw_frame(const struct top_frame *frame)
{
	bool is_tall = REMARK_ROWS <= LINES;
	int y = 3 + is_tall;
	const struct layout layout = lay_out(frame, LINES - 1 - y);
	const struct grid *const grids[] = { &layout.cores, &layout.units, &layout.extras };

	draw_summary(frame);
	if (is_tall || frame->caution)
		draw_remark(is_tall ? 3 : LINES - 1, frame);
	for (size_t i = 0; i < ARRAY_SIZE(grids); i++) {
		if (!grids[i]->count)
			continue;
		if (grids[i] == &layout.cores && layout.cores.rows < rows_wanted(&layout.cores))
			draw_core_strip(y, frame);
		else
			draw_grid(y, grids[i], frame->state);
		y += grids[i]->rows + layout.gap_rows;
	}
	if (layout.graph_rows)
		draw_graphs(y, layout.graph_rows, frame);
	y += layout.graph_rows + layout.gap_rows;
	if (frame->why_no_processes)
		draw_reason(y, layout.process_rows, frame->why_no_processes);
	else
		draw_processes(y, layout.process_rows, frame);
}

void top_draw(const struct top_view *view)
{
	erase();
	if (COLS < MIN_COLUMNS || LINES < MIN_ROWS) {
		put(0, 0, COLS, STYLE_PLAIN, "Too small: top needs %dx%d", MIN_COLUMNS, MIN_ROWS);
	} else {
		draw_title(view);
		if (!view->is_last)
			draw_keys(view);
		if (view->shows_help)
			draw_help();
		else
			draw_frame(&view->frame);
	}
	refresh();
}
#endif

// SPDX-License-Identifier: MIT
#include "command.h"

static struct {
	struct words counters;
	const char *delay;
	const char *count;
	const char *gpu;
} options;

#ifdef HWCPC_NO_CURSES
static int run(char **operands)
{
	return fail("this build has no top: install libncurses-dev and pkg-config, then run 'make clean' and build again");
}
#else
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "recording.h"
#include "top_feed.h"
#include "top_terminal.h"

#define NS_PER_MS	1000000
#define MAX_DELAY_NS	(3600 * NS_PER_S)
#define MIN_REPLAY_DELAY_NS NS_PER_MS
/* However short its intervals, a replay goes no faster than an eye can follow. */
#define MIN_SHOWING_NS	(NS_PER_S / 20)
/* Bounds the wait if a signal comes just before it. */
#define MAX_WAIT_MS	500
#define CONTROL(key)	((key) & 0x1f)

struct top {
	struct top_feed feed;
	struct top_view view;
	uint64_t min_delay_ns;
	uint64_t count;		/* of frames, after which it ends; 0 for no end */
	uint64_t due_ns;	/* when a replay shows its next frame */
	bool steps;		/* that is wanted now, though it is paused */
	bool changed;
	bool quits;
};

static volatile sig_atomic_t ending_signal;

static void on_signal(int number)
{
	ending_signal = number;
}

/* ncurses sees to Ctrl-Z and to resizing. */
static void catch_signals(void)
{
	static const int numbers[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM };

	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
		sigaction(numbers[i], &(struct sigaction){ .sa_handler = on_signal }, NULL);
}

/* Steps through 1, 2, 5, 10 and so on, as far as a minute. */
static void change_delay(struct top *top, bool longer)
{
	static const unsigned int steps_ms[] = {
		1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000, 10000, 30000, 60000
	};

	for (size_t i = 0; i < ARRAY_SIZE(steps_ms); i++) {
		uint64_t ns = (uint64_t)steps_ms[longer ? i : ARRAY_SIZE(steps_ms) - 1 - i] * NS_PER_MS;

		if (longer ? ns > top->view.delay_ns : ns < top->view.delay_ns && ns >= top->min_delay_ns) {
			top->view.delay_ns = ns;
			top->due_ns = 0;
			return;
		}
	}
}

static void obey(struct top *top, int key)
{
	struct top_view *view = &top->view;

	top->changed = true;
	switch (key) {
	case 'q':
	case 'Q':
	case KEY_F(10):
		top->quits = true;
		break;
	case 'p':
	case 'P':
	case ' ':
		view->paused = !view->paused;
		break;
	case '+':
	case '=':
	case '-':
		change_delay(top, key != '-');
		break;
	case 'n':
	case 'N':
	case KEY_RIGHT:
		top->steps = view->is_replay;
		view->paused |= view->is_replay;
		break;
	case 'h':
	case 'H':
	case '?':
	case KEY_F(1):
		view->shows_help = !view->shows_help;
		break;
	case CONTROL('['):
		view->shows_help = false;
		break;
	case CONTROL('L'):
		clearok(curscr, true);
		break;
	default:
		break;
	}
}

static bool has_counted_out(const struct top *top)
{
	return top->count && (top->feed.frame.number >= top->count || top->feed.ended);
}

static void show_newest(struct top *top)
{
	if (top->view.frame.number == top->feed.frame.number)
		return;
	top->view.frame = top->feed.frame;
	top->changed = true;
}

static bool is_playing(const struct top *top)
{
	return !top->view.paused && !top->view.shows_help && !top->feed.ended;
}

/* Returns how many milliseconds may pass before it is called again. */
static int replay(struct top *top)
{
	uint64_t now_ns = read_clock(CLOCK_MONOTONIC), delay_ns = top->view.delay_ns, wait_ms;

	if (top->steps || (is_playing(top) && now_ns >= top->due_ns)) {
		top->steps = false;
		top->due_ns = now_ns + (delay_ns > MIN_SHOWING_NS ? delay_ns : MIN_SHOWING_NS);
		top_feed_next(&top->feed, delay_ns);
		show_newest(top);
	}
	wait_ms = (top->due_ns - now_ns) / NS_PER_MS + 1;
	return is_playing(top) && wait_ms < MAX_WAIT_MS ? (int)wait_ms : MAX_WAIT_MS;
}

/* A pause holds only the picture: the stream is read on, and the history has no gap. */
static int follow(struct top *top)
{
	uint64_t until_ns = read_clock(CLOCK_MONOTONIC) + MIN_SHOWING_NS;
	bool more = true;

	/* A pipe may never run dry. */
	while (more && !has_counted_out(top) && read_clock(CLOCK_MONOTONIC) < until_ns)
		more = top_feed_next(&top->feed, top->view.delay_ns);
	if (!top->view.paused)
		show_newest(top);
	return more ? 0 : MAX_WAIT_MS;
}

static void note_ending(struct top *top)
{
	const struct top_feed *feed = &top->feed;

	if (!feed->ended || top->view.ending)
		return;
	top->view.ending = feed->capture.damage ? "damaged at" : "ended at";
	top->changed = true;
	top->quits = feed->session || !feed->frame.number;
}

static void watch(struct top *top, int keys_fd)
{
	struct pollfd waits[] = { { .fd = keys_fd, .events = POLLIN }, { .events = POLLIN } };

	top->changed = true;
	while (!ending_signal) {
		int wait_ms = top->view.is_replay ? replay(top) : follow(top), key;

		note_ending(top);
		top->view.is_last = has_counted_out(top);
		if (top->changed || top->view.is_last)
			top_draw(&top->view);
		top->changed = false;
		if (top->quits || top->view.is_last)
			return;
		waits[1].fd = top->view.is_replay || top->feed.ended ?
			      -1 : hwcpc_reader_fd(top->feed.reader);
		if (poll(waits, ARRAY_SIZE(waits), wait_ms) > 0 && waits[0].revents & ~POLLIN)
			return;
		key = getch();
		if (key != ERR)
			obey(top, key);
	}
}

static int read_options(struct top *top, char **operands, unsigned int *index)
{
	char *end;

	if (operands[0] && options.gpu)
		return fail_usage("--gpu does not go with a capture");
	if ((options.gpu && parse_gpu_index(options.gpu, index)) ||
	    (options.delay && parse_duration(options.delay, &top->view.delay_ns)))
		return EXIT_USAGE;
	top->min_delay_ns = operands[0] ? MIN_REPLAY_DELAY_NS : TOP_PERIOD_NS;
	if (top->view.delay_ns < top->min_delay_ns || top->view.delay_ns > MAX_DELAY_NS)
		return fail_usage("the delay must be from %s to an hour",
				  show_duration(top->min_delay_ns).text);
	if (!options.count)
		return 0;
	top->count = strtoull(options.count, &end, 10);
	if (!top->count || *end || strchr(options.count, '-'))
		return fail_usage("'%s' is not a number of updates, such as 10", options.count);
	return 0;
}

static int show(struct top *top)
{
	const struct capture *capture = &top->feed.capture;
	int keys_fd, status;

	top->view.gpu_name = hwcpc_view_display_name(capture->gpu.view);
	top->view.source = capture->name ?: capture->gpu.info.node;
	top->view.is_replay = capture->is_file;
	top->view.frame = top->feed.frame;
	catch_signals();
	keys_fd = terminal_open();
	if (keys_fd < 0)
		return EXIT_FAILURE;
	watch(top, keys_fd);
	terminal_close(has_counted_out(top) && top->feed.frame.number);
	status = top_feed_finish(&top->feed);
	if (!status && top->feed.ended && !top->feed.frame.number)
		return fail("%s has no samples", capture->name);
	return status;
}

static int run(char **operands)
{
	static struct top top = { .view.delay_ns = NS_PER_S };
	unsigned int index = 0;
	int status = read_options(&top, operands, &index);

	if (status)
		return status;
	if (!isatty(STDOUT_FILENO))
		return fail("top needs a terminal: for a file or a pipe, use 'hwcpc stat -I' or 'hwcpc export'");
	status = operands[0] ? top_feed_open_capture(&top.feed, operands[0], &options.counters) :
			       top_feed_open_gpu(&top.feed, index, &options.counters);
	if (!status)
		status = show(&top);
	top_feed_close(&top.feed);
	/* Ctrl-C is one more way to quit. */
	if (ending_signal && ending_signal != SIGINT) {
		signal(ending_signal, SIG_DFL);
		raise(ending_signal);
	}
	return status;
}
#endif

const struct command top_command = {
	.name = "top",
	.summary = "Watch a GPU live, or replay a capture",
	.details = "With a FILE it replays that capture; - is standard input.\n"
		   "Keys: q quits, p pauses, + and - change the interval, and h explains the rest.\n",
	.options = (const struct command_option[]){
		{ "delay", 'd', "TIME", "the interval of each update, as 0.5 or 200ms (default 1s)",
		  .value = &options.delay },
		{ "iterations", 'n', "COUNT", "end after this many updates, and leave the last in view",
		  .value = &options.count },
		{ "gpu", 0, "INDEX", "which GPU, as 'hwcpc info' numbers them (default 0)",
		  .value = &options.gpu },
		OPTION_COUNTERS(&options.counters),
		{ 0 }
	},
	.operands = OPERANDS_OPTIONAL_FILE,
	.run = run,
};

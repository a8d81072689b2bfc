// SPDX-License-Identifier: MIT
/* Checks the direct dump against the driver's ioctls, and times each path. */
#include <errno.h>
#include <string.h>

#include "bracket.h"
#include "clock.h"
#include "describe.h"
#include "doctor.h"

#define TRIES		3
#define MOST_NAMED	10
#define MOST_DUMPS	500
#define MILLISECOND	(NS_PER_S / 1000)
#define DRAIN_NS	(20 * MILLISECOND)
#define RESTING		(HWCPC_SAMPLE_IDLE | HWCPC_SAMPLE_OFF)

/* Each session's samples in one comparison. The first has whatever came before it. */
enum { DIRECT_BEFORE, DIRECT_LEADING, DIRECT_INNER, DIRECT_TRAILING, DIRECT_SAMPLES };
enum { IOCTL_BEFORE, IOCTL_BETWEEN, IOCTL_SAMPLES };

/* What a periodic session did. */
struct pace {
	uint64_t samples, resting, cpu_ns, duration_ns;
};

struct speed {
	uint32_t path;
	size_t dumps;
	uint64_t median_ns, p99_ns;
	struct pace top, usual;
};

static struct {
	bool compared;
	struct bracket bracket;
	struct speed speeds[2];
	size_t nr_speeds;
} results;

/* The samples of one session, as rows of its columns. */
struct rows {
	const struct hwcpc_batch *batch;
	uint64_t *counts;
	uint32_t flags[DIRECT_SAMPLES];
	size_t count;
};

static uint64_t *count_at(const struct rows *rows, size_t row, size_t column)
{
	return &rows->counts[row * rows->batch->nr_columns + column];
}

static void keep_row(struct rows *rows, size_t row)
{
	const struct hwcpc_batch *batch = rows->batch;

	if (rows->count++ >= DIRECT_SAMPLES)
		return;
	rows->flags[rows->count - 1] = batch->flags[row];
	for (size_t i = 0; i < batch->nr_columns; i++)
		if (batch->columns[i]->integers)
			*count_at(rows, rows->count - 1, i) = batch->columns[i]->integers[row];
}

static int read_rows(struct trial *trial, struct rows *rows)
{
	struct hwcpc_span span;
	int result, count;

	rows->batch = hwcpc_decoder_batch(trial->decoder);
	rows->counts = must(calloc(DIRECT_SAMPLES * rows->batch->nr_columns, sizeof(uint64_t)));
	while ((result = hwcpc_reader_read(trial->reader, &span, 0)) > 0) {
		while ((count = hwcpc_decoder_decode(trial->decoder, &span)) > 0)
			for (int row = 0; row < count; row++)
				keep_row(rows, row);
		if (count < 0)
			return count;
	}
	return result == -EAGAIN ? 0 : result;
}

static void say_differing(const struct hwcpc_column *column, struct bracket_counts counts)
{
	doctor_say(LEVEL_NOTE, "compare", NULL, "%s%s: %s by the ioctls, but from %s to %s directly",
		   column->name, column->core < 0 ? "" : line_of(" on core %d", column->core).text,
		   show_count(counts.between).text, show_count(counts.inner).text,
		   show_count(counts.inner + counts.edges).text);
}

static struct bracket compare_rows(const struct rows *direct, const struct rows *ioctl)
{
	struct bracket bracket = {
		.flags = direct->flags[DIRECT_LEADING] | direct->flags[DIRECT_INNER] |
			 direct->flags[DIRECT_TRAILING] | ioctl->flags[IOCTL_BETWEEN],
		.idle = direct->flags[DIRECT_INNER] & RESTING && ioctl->flags[IOCTL_BETWEEN] & RESTING,
	};

	if (direct->count != DIRECT_SAMPLES || ioctl->count != IOCTL_SAMPLES ||
	    direct->batch->nr_columns != ioctl->batch->nr_columns)
		bracket.flags |= HWCPC_SAMPLE_FAILED;
	if (bracket_verdict(&bracket) == BRACKET_INCONCLUSIVE)
		return bracket;
	for (size_t i = 0; i < direct->batch->nr_columns; i++) {
		const struct hwcpc_column *column = direct->batch->columns[i];
		struct bracket_counts counts = {
			*count_at(direct, DIRECT_INNER, i),
			*count_at(direct, DIRECT_LEADING, i) + *count_at(direct, DIRECT_TRAILING, i),
			*count_at(ioctl, IOCTL_BETWEEN, i)
		};

		if (column->integers && !bracket_add(&bracket, counts) &&
		    bracket.differing <= MOST_NAMED)
			say_differing(column, counts);
	}
	return bracket;
}

static int dump_edge(struct trial *direct, struct trial *ioctl)
{
	return hwcpc_session_sample(direct->session) ?: hwcpc_session_sample(ioctl->session) ?:
	       hwcpc_session_sample(direct->session);
}

static int compare_once(struct trial *direct, struct trial *ioctl, uint64_t duration_ns)
{
	struct rows direct_rows = { 0 }, ioctl_rows = { 0 };
	int err = dump_edge(direct, ioctl);

	if (err)
		return err;
	trial_sleep(duration_ns);
	err = dump_edge(direct, ioctl) ?: read_rows(direct, &direct_rows) ?:
	      read_rows(ioctl, &ioctl_rows);
	if (!err)
		results.bracket = compare_rows(&direct_rows, &ioctl_rows);
	free(direct_rows.counts);
	free(ioctl_rows.counts);
	return err;
}

static void say_verdict(const struct bracket *bracket, uint64_t duration_ns)
{
	switch (bracket_verdict(bracket)) {
	case BRACKET_AGREE:
		doctor_say(LEVEL_OK, "compare", NULL,
			   "the direct dump and the ioctls agree over %s: %zu counters counted and %zu stayed 0; the windows' edges held %.3f%% of the counts",
			   show_duration(duration_ns).text, bracket->counting,
			   bracket->compared - bracket->counting, 100 * bracket_slack(bracket));
		break;
	case BRACKET_DISAGREE:
		doctor_say(LEVEL_FAULT, "compare",
			   line_of("%s\n# Please report this, with what 'hwcpc doctor --measure --json' prints",
				   doctor_write_command("N", "/sys/module/hwcpc/parameters/direct").text).text,
			   "the direct dump differs from the ioctls in %zu of %zu counters",
			   bracket->differing, bracket->compared);
		break;
	case BRACKET_IDLE:
		doctor_say(LEVEL_FAULT, "compare", "# Run a game or a benchmark meanwhile",
			   "the GPU was idle, which proves nothing");
		break;
	case BRACKET_INCONCLUSIVE:
		if (bracket->compared)
			doctor_say(LEVEL_FAULT, "compare", "# Give a longer -d, under a steady load",
				   "no counter is out of bounds, but that proves little: the windows' edges held %.1f%% of the counts",
				   100 * bracket_slack(bracket));
		else
			doctor_say(LEVEL_FAULT, "compare", "# Give a shorter -d, and run no other profiler",
				   "nothing is proved: a dump failed, or counts were lost");
	}
}

/* Opening a reader restarts counting, so both are open before either window begins. */
static int compare_paths(const struct gpu *gpu, uint64_t duration_ns)
{
	struct trial direct, ioctl = { 0 };
	int err = trial_open(&direct, gpu, 0, 0) ?: trial_open(&ioctl, gpu, 0, HWCPC_CONFIG_NO_DIRECT);

	if (!err && (hwcpc_reader_start(direct.reader)->path != HWCPC_PATH_DIRECT ||
		     hwcpc_reader_start(ioctl.reader)->path != HWCPC_PATH_IOCTL)) {
		doctor_say(LEVEL_FAULT, "compare", NULL, "both sessions took the same path: %s",
			   hwcpc_reader_start(direct.reader)->reason);
		goto close;
	}
	for (int try = 0; !err && try < TRIES; try++) {
		err = compare_once(&direct, &ioctl, duration_ns);
		if (bracket_verdict(&results.bracket) != BRACKET_INCONCLUSIVE)
			break;
	}
	results.compared = !err;
	if (!err)
		say_verdict(&results.bracket, duration_ns);
close:
	trial_close(&ioctl);
	trial_close(&direct);
	return err;
}

static int compare_times(const void *left, const void *right)
{
	uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;

	return (a > b) - (a < b);
}

static int time_dumps(const struct gpu *gpu, uint32_t flags, uint64_t duration_ns,
		      struct speed *speed)
{
	uint64_t times[MOST_DUMPS], until_ns;
	struct trial trial;
	size_t count = 0;
	int err = trial_open(&trial, gpu, 0, flags);

	if (err)
		return err;
	speed->path = hwcpc_reader_start(trial.reader)->path;
	until_ns = read_clock(CLOCK_MONOTONIC) + duration_ns;
	do {
		uint64_t asked_ns = read_clock(CLOCK_MONOTONIC);

		err = hwcpc_session_sample(trial.session);
		times[count++] = read_clock(CLOCK_MONOTONIC) - asked_ns;
		err = err ?: trial_drain(&trial);
		trial_sleep(MILLISECOND);
	} while (!err && count < MOST_DUMPS && read_clock(CLOCK_MONOTONIC) < until_ns);
	trial_close(&trial);
	qsort(times, count, sizeof(*times), compare_times);
	speed->dumps = count;
	speed->median_ns = times[count / 2];
	speed->p99_ns = times[count * 99 / 100];
	return err;
}

/* Only samples that have values count. */
static int run_at(const struct gpu *gpu, uint32_t flags, uint64_t period_ns, uint64_t duration_ns,
		  struct pace *pace)
{
	const struct hwcpc_tally *tally;
	struct hwcpc_stats stats;
	struct trial trial;
	int err = trial_open(&trial, gpu, period_ns, flags);
	uint64_t until_ns = read_clock(CLOCK_MONOTONIC) + duration_ns;

	if (err)
		return err;
	do {
		trial_sleep(DRAIN_NS);
		err = trial_drain(&trial);
	} while (!err && read_clock(CLOCK_MONOTONIC) < until_ns);
	err = err ?: hwcpc_session_stop(trial.session) ?: trial_drain(&trial) ?:
	      hwcpc_session_stats(trial.session, &stats);
	if (!err) {
		tally = hwcpc_decoder_total(trial.decoder);
		*pace = (struct pace){
			.samples = tally->samples - tally->flagged[__builtin_ctz(HWCPC_SAMPLE_UNKNOWN)],
			.resting = tally->flagged[__builtin_ctz(HWCPC_SAMPLE_IDLE)] +
				   tally->flagged[__builtin_ctz(HWCPC_SAMPLE_OFF)],
			.cpu_ns = stats.cpu_ns,
			.duration_ns = hwcpc_decoder_batch(trial.decoder)->end_ns[0] -
				       hwcpc_reader_start(trial.reader)->start_ns,
		};
	}
	trial_close(&trial);
	return err;
}

static uint64_t rate_hz(const struct pace *pace)
{
	return pace->duration_ns ? pace->samples * NS_PER_S / pace->duration_ns : 0;
}

static uint64_t cost_ns(const struct pace *pace)
{
	return pace->samples ? pace->cpu_ns / pace->samples : 0;
}

static uint64_t resting_percent(const struct speed *speed)
{
	uint64_t samples = speed->top.samples + speed->usual.samples;

	return samples ? 100 * (speed->top.resting + speed->usual.resting) / samples : 0;
}

static int time_path(const struct gpu *gpu, uint32_t flags, uint64_t duration_ns)
{
	struct speed *speed = &results.speeds[results.nr_speeds];
	int err = time_dumps(gpu, flags, duration_ns, speed) ?:
		  run_at(gpu, flags, HWCPC_MIN_PERIOD_NS, duration_ns, &speed->top) ?:
		  run_at(gpu, flags, MILLISECOND, duration_ns, &speed->usual);
	const char *path = path_name(speed->path);

	if (err)
		return err;
	if (!speed->top.samples || !speed->usual.samples) {
		doctor_say(LEVEL_FAULT, path, NULL, "every dump failed");
		return 0;
	}
	results.nr_speeds++;
	doctor_say(LEVEL_OK, path, NULL,
		   "latency: %s from asking to having a sample; 99%% of %zu within %s",
		   show_duration(speed->median_ns).text, speed->dumps,
		   show_duration(speed->p99_ns).text);
	doctor_say(LEVEL_OK, path, NULL, "top rate: %s", show_rate(rate_hz(&speed->top)).text);
	doctor_say(LEVEL_OK, path, NULL,
		   "CPU: %s a sample at %s, or %.2f%% of a CPU, without the driver's own workers",
		   show_duration(cost_ns(&speed->usual)).text, show_rate(rate_hz(&speed->usual)).text,
		   100.0 * speed->usual.cpu_ns / speed->usual.duration_ns);
	if (resting_percent(speed) >= 50)
		doctor_say(LEVEL_WARNING, path, "# Run a game or a benchmark meanwhile",
			   "the GPU was idle or off in %u%% of the samples, which flatters these figures",
			   (unsigned int)resting_percent(speed));
	return 0;
}

void doctor_measure(const struct gpu *gpu, uint32_t path, uint64_t duration_ns)
{
	int err = 0;

	if (path == HWCPC_PATH_DIRECT)
		err = compare_paths(gpu, duration_ns) ?:
		      time_path(gpu, HWCPC_CONFIG_NO_DIRECT, duration_ns / 4);
	else
		doctor_say(LEVEL_NOTE, "compare", NULL, "there is no direct path to compare, %s",
			   gpu->info.driver != HWCPC_DRIVER_KBASE ? "since only kbase has one" :
			   doctor_uses_module() ? "for the reason above" : "since it needs the module");
	if (err || time_path(gpu, 0, duration_ns / 4))
		doctor_say(LEVEL_FAULT, "measure", NULL, "%s",
			   strstr(hwcpc_error(), "unknown flags") ?
			   "it needs a module as new as this command" : hwcpc_error());
}

void doctor_json_measurements(struct json *json)
{
	static const char *const verdicts[] = { "agree", "disagree", "idle", "inconclusive" };
	const struct bracket *bracket = &results.bracket;

	if (results.compared) {
		json_begin(json, "comparison", '{');
		json_text(json, "verdict", verdicts[bracket_verdict(bracket)]);
		json_integer(json, "compared", bracket->compared);
		json_integer(json, "counting", bracket->counting);
		json_integer(json, "differing", bracket->differing);
		json_integer(json, "edges_ppm", 1e6 * bracket_slack(bracket));
		json_end(json, '}');
	} else {
		json_null(json, "comparison");
	}
	json_begin(json, "speeds", '[');
	for (size_t i = 0; i < results.nr_speeds; i++) {
		const struct speed *speed = &results.speeds[i];

		json_begin(json, NULL, '{');
		json_text(json, "path", path_name(speed->path));
		json_integer(json, "latency_samples", speed->dumps);
		json_integer(json, "latency_median_ns", speed->median_ns);
		json_integer(json, "latency_p99_ns", speed->p99_ns);
		json_integer(json, "top_rate_hz", rate_hz(&speed->top));
		json_integer(json, "cpu_ns_per_sample", cost_ns(&speed->usual));
		json_integer(json, "idle_percent", resting_percent(speed));
		json_end(json, '}');
	}
	json_end(json, ']');
}

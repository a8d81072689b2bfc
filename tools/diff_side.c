// SPDX-License-Identifier: MIT
/* Reads one side of a diff into a mean and a spread for each counter. */
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <string.h>

#include <hwcpc/events.h>

#include "describe.h"
#include "diff.h"
#include "number.h"
#include "rows.h"
#include "runs.h"

#define MAX_NAMES_SHOWN	8
#define AT_AN_EDGE	(HWCPC_ACTIVITY_NO_BEGIN | HWCPC_ACTIVITY_NO_END | HWCPC_ACTIVITY_CLIPPED)

/* What a run's row does not tell. It is gathered as the stream is read, which rows lag. */
struct run_note {
	uint64_t begin_ns;
	uint64_t exit_ns;		/* of its command; 0 if there is no such mark */
	uint64_t idle_until_ns;
	bool is_cut;
};

struct pass {
	struct side *side;
	struct capture *capture;	/* the side's, or @again */
	struct capture again;
	enum per per;
	const char *wanted;		/* the regions' name */
	struct hwcpc_attribution *attribution;
	size_t nr_columns;
	bool has_runs;
	uint64_t first_run_ns;
	struct run_note *notes;		/* of the runs that have not been taken */
	size_t nr_notes;

	/* Per region. Each array has the durations after the columns. */
	struct spread *regions;		/* of the current run */
	struct spread *previous;	/* of the one before */
	bool worked;			/* in any of those regions */
	bool run_is_over;		/* but a region that ended with it may yet come */
	uint64_t run_end_ns;
	char names[256];		/* some of those that the capture has */
	uint32_t named_groups;
};

/* Keeps the first. */
PRINTF_LIKE(2) static void doubt(struct side *side, const char *format, ...)
{
	char text[1024];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	if (!side->doubt)
		side->doubt = must(strdup(text));
}

/* A total of both idle and powered-off samples has neither flag, so its counts are looked at. */
static bool has_work(const struct hwcpc_batch *total)
{
	if (total->flags[0] & (HWCPC_SAMPLE_IDLE | HWCPC_SAMPLE_OFF | HWCPC_SAMPLE_UNKNOWN))
		return false;
	for (size_t i = 0; i < total->nr_columns; i++)
		if (isnormal(total_value(total, i)))
			return true;
	return false;
}

static void add_total(const struct pass *pass, struct spread *spreads,
		      const struct hwcpc_batch *total, uint64_t duration_ns)
{
	for (size_t i = 0; i < pass->nr_columns; i++) {
		bool is_rate = pass->per == PER_SECOND && total->columns[i]->accumulates;

		spread_add(&spreads[i], total_value(total, i) / (is_rate ? duration_ns / 1e9 : 1));
	}
	spread_add(&spreads[pass->nr_columns], duration_ns);
}

static void doubt_row(struct side *side, const struct hwcpc_row *row, const char *what)
{
	char flags[ROW_FLAGS_BYTES];

	row_flags(flags, row, ", ");
	if (!row->samples && !(row->activity->flags & ~HWCPC_ACTIVITY_COARSE))
		doubt(side, "%s %" PRIu64 " has no sample: record at a higher rate", what,
		      row->activity->number);
	else
		doubt(side, "%s %" PRIu64 " is not exact (%s)", what, row->activity->number, flags);
}

static void count_run(struct side *side, bool worked)
{
	side->nr_runs++;
	if (!worked)
		doubt(side, "the GPU was idle in run %" PRIu64, side->nr_runs);
}

/* The mean of a run's regions is that run's value. */
static void close_run(struct pass *pass)
{
	struct spread *regions = pass->regions;
	struct side *side = pass->side;

	if (!regions->count)
		doubt(side, "run %" PRIu64 " has no whole region or frame%s%s%s%s", side->nr_runs + 1,
		      pass->wanted ? " named '" : "", pass->wanted ? pass->wanted : "",
		      pass->wanted ? "'" : "", pass->names);
	count_run(side, pass->worked);
	side->nr_regions += regions->count;
	for (size_t i = 0; i <= pass->nr_columns; i++)
		spread_add(&side->spreads[i], regions->count ? regions[i].mean : NAN);
	pass->regions = memset(pass->previous, 0, (pass->nr_columns + 1) * sizeof(*regions));
	pass->previous = regions;
	pass->worked = false;
	pass->run_is_over = false;
}

static struct run_note take_note(struct pass *pass, const struct hwcpc_activity *run)
{
	struct run_note taken = { 0 };
	size_t used = 0;

	for (; used < pass->nr_notes && pass->notes[used].begin_ns <= run->begin_ns; used++)
		taken = pass->notes[used];
	pass->nr_notes -= used;
	if (used)
		memmove(pass->notes, pass->notes + used, pass->nr_notes * sizeof(taken));
	return taken;
}

static void take_run(struct pass *pass, const struct hwcpc_row *row)
{
	struct run_note own = take_note(pass, row->activity);
	bool was_idle = own.idle_until_ns >= row->activity->end_ns;

	if (pass->per == PER_REGION ? row->activity->flags & ~HWCPC_ACTIVITY_COARSE : !row->complete)
		doubt_row(pass->side, row, "run");
	if (pass->per != PER_REGION) {
		count_run(pass->side, !was_idle && has_work(row->total));
		/* A run goes on after its command, for late counts. That would dilute its rates. */
		add_total(pass, pass->side->spreads, row->total,
			  own.exit_ns > own.begin_ns ? own.exit_ns - own.begin_ns : row->sampled_ns);
		return;
	}
	if (pass->run_is_over)
		close_run(pass);
	pass->worked &= !was_idle;
	pass->run_is_over = true;
	pass->run_end_ns = row->activity->end_ns;
}

static bool is_wanted(struct pass *pass, const struct hwcpc_activity *activity)
{
	struct side *side = pass->side;
	size_t used = strlen(pass->names);

	if (activity->group < MAX_NAMES_SHOWN && !(pass->named_groups & 1u << activity->group)) {
		pass->named_groups |= 1u << activity->group;
		snprintf(pass->names + used, sizeof(pass->names) - used, "%s'%s'",
			 used ? ", " : "; the capture has ", activity->name);
	}
	if (pass->wanted && strcmp(activity->name, pass->wanted) != 0)
		return false;
	if (!side->region)
		side->region = must(strdup(activity->name));
	if (!strcmp(activity->name, side->region))
		return true;
	doubt(side, "it has both '%s' and '%s': choose one with --per region:NAME", side->region,
	      activity->name);
	return false;
}

static void take_region(struct pass *pass, const struct hwcpc_row *row)
{
	const struct hwcpc_activity *activity = row->activity;
	bool is_frame = activity->kind == HWCPC_ACTIVITY_FRAME;

	if (pass->run_is_over && activity->end_ns > pass->run_end_ns)
		close_run(pass);
	/* The last mark of a capture or of a run begins no frame. */
	if (is_frame && activity->flags & AT_AN_EDGE && !(activity->flags & HWCPC_ACTIVITY_LOST))
		return;
	if (activity->begin_ns < pass->first_run_ns ||
	    (is_frame && !pass->run_is_over && activity->begin_ns < pass->run_end_ns))
		return;
	/* What a coarse frame takes from its neighbour, that one lacks, so their mean is right. */
	if (is_frame ? !row->complete : !row->exact)
		doubt_row(pass->side, row, activity_kind_name(activity->kind));
	pass->worked |= has_work(row->total);
	add_total(pass, pass->regions, row->total, row->duration_ns);
}

static int take_row(void *context, const struct hwcpc_row *row)
{
	const struct hwcpc_activity *activity = row->activity;
	struct pass *pass = context;
	bool is_run = !strcmp(activity->name, RUN_REGION);

	if (!strcmp(activity->name, RUN_EXIT_MARK) || !strcmp(activity->name, RUN_FAILED_MARK))
		return 0;
	if (!is_run && (pass->per != PER_REGION || !is_wanted(pass, activity)))
		return 0;
	if (activity->flags & HWCPC_ACTIVITY_LOST)
		doubt(pass->side, "marks were lost");
	if (activity->kind >= HWCPC_ACTIVITY_SHARED)
		return 0;
	if (is_run)
		take_run(pass, row);
	else
		take_region(pass, row);
	return 0;
}

static void note_event(struct pass *pass, const struct hwcpc_event_record *event)
{
	if (!strcmp(hwcpc_event_name(event), RUN_FAILED_MARK))
		doubt(pass->side, "the command of a run failed or was interrupted");
	if (pass->nr_notes && !strcmp(hwcpc_event_name(event), RUN_EXIT_MARK))
		pass->notes[pass->nr_notes - 1].exit_ns = event->time_ns;
	if (strcmp(hwcpc_event_name(event), RUN_REGION) != 0)
		return;
	if (!pass->has_runs)
		pass->first_run_ns = event->time_ns;
	pass->has_runs = true;
	if (!pass->attribution || event->kind != HWCPC_EVENT_REGION_BEGIN)
		return;
	pass->notes = must(realloc(pass->notes, (pass->nr_notes + 1) * sizeof(*pass->notes)));
	pass->notes[pass->nr_notes++] = (struct run_note){
		.begin_ns = event->time_ns,
		.idle_until_ns = event->time_ns,
		.is_cut = event->value != HWCPC_MARK_UNCUT,
	};
}

static void note_sample(struct pass *pass, const struct hwcpc_sample_record *sample)
{
	struct run_note *run = pass->nr_notes ? &pass->notes[pass->nr_notes - 1] : NULL;

	/* The sample that the run's first mark cut has the work of others. */
	if (run && sample->begin_ns <= run->idle_until_ns && sample->end_ns > run->idle_until_ns &&
	    (sample->flags & (HWCPC_SAMPLE_IDLE | HWCPC_SAMPLE_OFF) ||
	     (sample->begin_ns < run->begin_ns && run->is_cut)))
		run->idle_until_ns = sample->end_ns;
}

static void look_for_runs(struct pass *pass, struct hwcpc_span span)
{
	const struct hwcpc_record *record;

	if (!capture_events(pass->capture))
		return;
	while ((record = hwcpc_span_next(&span))) {
		if (record->type == HWCPC_RECORD_EVENT)
			note_event(pass, (const void *)record);
		else if (record->type == HWCPC_RECORD_SAMPLE && record->source == HWCPC_LAYOUT_GPU)
			note_sample(pass, (const void *)record);
	}
}

static int open_attribution(struct pass *pass)
{
	struct hwcpc_attribution_options options = {
		.size = sizeof(options), .by = HWCPC_BY_MARK, .decoder = pass->side->decoder,
		.take_row = take_row, .context = pass,
	};

	return hwcpc_attribution_open(&pass->attribution, pass->capture->reader, &options);
}

/* Dividing samples among regions is slower than adding them up, so a file waits for a reason. */
static int begin_again(struct pass *pass)
{
	pass->capture = &pass->again;
	return capture_reopen(&pass->again, &pass->side->capture) || open_attribution(pass);
}

static int add_span(struct pass *pass, struct hwcpc_span span)
{
	struct side *side = pass->side;

	look_for_runs(pass, span);
	if (pass->has_runs && !pass->attribution)
		return begin_again(pass);
	if (pass->attribution && hwcpc_attribution_add(pass->attribution, span))
		return -1;
	return pass->has_runs || pass->per == PER_REGION ? 0 : hwcpc_decoder_add(side->whole, &span);
}

static bool may_sleep(const struct hwcpc_reader *reader)
{
	return hwcpc_reader_gpu(reader)->driver == HWCPC_DRIVER_KGSL &&
	       !(hwcpc_reader_start(reader)->flags & HWCPC_START_KEEPS_AWAKE);
}

static void take_whole(struct pass *pass)
{
	const struct hwcpc_tally *tally = hwcpc_decoder_total(pass->side->whole);
	const struct hwcpc_batch *total = hwcpc_decoder_batch(pass->side->whole);
	struct side *side = pass->side;

	if (!tally->samples)
		doubt(side, "it has no samples");
	for (uint32_t flags = HWCPC_SAMPLE_INEXACT | HWCPC_SAMPLE_UNKNOWN; flags; flags &= flags - 1) {
		unsigned int bit = __builtin_ctz(flags);

		if (tally->flagged[bit])
			doubt(side, "counts may be missing: it has %" PRIu64 " %s interval%s%s",
			      tally->flagged[bit], sample_flag_name(bit), plural(tally->flagged[bit]),
			      1u << bit == HWCPC_SAMPLE_RESET && may_sleep(pass->capture->reader) ?
			      "; record with --keep-awake, or use 'hwcpc stat -o'" : "");
	}
	if (!has_work(total) || tally->flagged[__builtin_ctz(HWCPC_SAMPLE_IDLE)] +
	    tally->flagged[__builtin_ctz(HWCPC_SAMPLE_OFF)] == tally->samples)
		doubt(side, "the GPU was idle");
	side->nr_runs = 1;
	add_total(pass, side->spreads, total, tally->known_ns);
}

static void check_end(struct side *side, const struct capture *capture)
{
	const struct hwcpc_summary_record *summary = hwcpc_reader_summary(capture->reader);

	if (capture->damage || !summary || summary->error) {
		/* Other doubts may only follow from this one. */
		free(side->doubt);
		side->doubt = NULL;
	}
	if (capture->damage)
		doubt(side, "%s", capture->damage);
	else if (!summary)
		doubt(side, "it was cut before its closing summary");
	else if (summary->error)
		doubt(side, "the recording ended early: %s", summary->message);
}

static void finish(struct pass *pass)
{
	struct side *side = pass->side;

	if (pass->per == PER_REGION && (pass->run_is_over || !side->nr_runs))
		close_run(pass);
	else if (!side->nr_runs)
		take_whole(pass);
	/* With one run, the only spread to be had is that of its regions. */
	if (pass->per == PER_REGION && side->nr_runs == 1 && side->nr_regions)
		memcpy(side->spreads, pass->previous, (pass->nr_columns + 1) * sizeof(struct spread));
	side->duration_ns = side->spreads[pass->nr_columns];
	if ((pass->has_runs || pass->per == PER_REGION) && hwcpc_attribution_late(pass->attribution))
		doubt(side, "marks came too late to be placed");
	check_end(side, pass->capture);
}

int side_read(struct side *side, enum per per, const char *region)
{
	size_t count = hwcpc_decoder_batch(side->decoder)->nr_columns;
	struct pass pass = {
		.side = side, .capture = &side->capture,
		.per = per, .wanted = region, .nr_columns = count,
		.regions = must(calloc(count + 1, sizeof(struct spread))),
		.previous = must(calloc(count + 1, sizeof(struct spread))),
	};
	struct hwcpc_span span;
	int err = 0;

	side->spreads = must(calloc(count + 1, sizeof(*side->spreads)));
	if (per == PER_REGION || !side->capture.is_file)
		err = open_attribution(&pass);
	while (!err && capture_next(pass.capture, &span))
		err = add_span(&pass, span);
	if (!err && pass.attribution)
		err = hwcpc_attribution_finish(pass.attribution);
	if (err)
		note("%s: %s", side->capture.name, hwcpc_error());
	else
		finish(&pass);
	hwcpc_attribution_close(pass.attribution);
	capture_close(&pass.again);
	free(pass.notes);
	free(pass.regions);
	free(pass.previous);
	return err ? EXIT_FAILURE : 0;
}

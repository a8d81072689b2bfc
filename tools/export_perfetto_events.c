// SPDX-License-Identifier: MIT
/* Jobs, regions and spans as slices, and the other events as instants or levels. */
#include <inttypes.h>

#include <hwcpc/attribution.h>
#include <hwcpc/events.h>

#include "export_perfetto.h"

enum { TREE_PROCESSES = 1 };
enum { PROCESS_PID = 1, PROCESS_CMDLINE = 3 };
enum { INTERNED_CONTEXTS = 23, INTERNED_SPECIFICATIONS = 24 };
enum { INTERNED_IID = 1, CONTEXT_PID = 2, SPECIFICATION_NAME = 2 };
enum { EXTRA_NAME = 1, EXTRA_VALUE = 2 };

enum {
	STAGE_EVENT_ID = 1,
	STAGE_DURATION = 2,
	STAGE_CONTEXT = 5,
	STAGE_EXTRA_DATA = 6,
	STAGE_SUBMISSION_ID = 10,
	STAGE_QUEUE_IID = 13,
	STAGE_IID = 14,
};

/* Pairing lags by this much, so that an event that was held up can take its place. */
#define LAG_NS		2000000000u
/* A process may go through any number of contexts. Past this many lanes, they share. */
#define NAMED_LANES	32
#define ANY_QUEUE	UINT64_MAX
#define BUSY		UINT64_MAX

/* A track. Perfetto takes the slices of one to nest, so each has only one at a time. */
struct lane {
	struct lane *next;
	struct lane *next_spare;
	bool is_extra;
	uint64_t id;		/* the track or, for jobs, the interned queue */
	uint64_t queue;		/* the driver's slot or context */
	uint64_t free_ns;	/* since when, or BUSY */
};

/* The regions or the spans of one name, or the jobs of one process. */
struct group {
	struct lane *lanes;	/* the first NAMED_LANES, in order */
	struct lane *extras;
	struct lane *spare;	/* the extras that are free, the latest first */
	size_t nr_extras;
	uint64_t iid;		/* of its jobs' stage, and of their context */
};

struct family {
	struct hwcpc_pairing *pairing;
	uint64_t parent;
	struct group *groups;	/* HWCPC_MAX_GROUPS of them */
	size_t nr_groups;
};

enum { JOBS, REGIONS, SPANS, NR_FAMILIES };

struct timeline {
	const struct range *range;
	struct family families[NR_FAMILIES];
	uint64_t tracks[HWCPC_EVENT_LOST + 1];	/* by kind of event, once it has occurred */
	uint64_t last_iid;
	uint64_t latest_ns;
	uint64_t lost_until_ns;
};

int timeline_open(struct timeline **result, const struct capture *capture)
{
	static const enum hwcpc_by by[] = { HWCPC_BY_JOB, HWCPC_BY_MARK, HWCPC_BY_SPAN };
	struct timeline *timeline = must(calloc(1, sizeof(*timeline)));

	*result = timeline;
	timeline->range = &capture->range;
	for (size_t i = 0; i < NR_FAMILIES; i++) {
		timeline->families[i].groups = must(calloc(HWCPC_MAX_GROUPS, sizeof(struct group)));
		if (hwcpc_pairing_open(&timeline->families[i].pairing, capture->reader, by[i]))
			return fail_library();
	}
	return 0;
}

static void free_lanes(struct lane *lane)
{
	for (struct lane *next; lane; lane = next) {
		next = lane->next;
		free(lane);
	}
}

void timeline_close(struct timeline *timeline)
{
	for (struct family *family = timeline->families; family < timeline->families + NR_FAMILIES;
	     family++) {
		for (size_t i = 0; i < family->nr_groups; i++) {
			free_lanes(family->groups[i].lanes);
			free_lanes(family->groups[i].extras);
		}
		free(family->groups);
		hwcpc_pairing_close(family->pairing);
	}
	free(timeline);
}

/* Interns a queue or a stage and, under the same number, a context of @pid if that is known. */
static uint64_t intern(struct timeline *timeline, const char *name, uint32_t pid)
{
	char buffer[PACKET_BYTES], *start;
	uint64_t iid = ++timeline->last_iid;
	struct packet packet;
	char *out = begin_packet(&packet, buffer, PACKET_INTERNED_DATA, NO_TIME);

	start = begin_message(out, INTERNED_SPECIFICATIONS);
	out = put_text(put_integer(start, INTERNED_IID, iid), SPECIFICATION_NAME, name);
	out = end_message(start, out);
	if (pid) {
		start = begin_message(out, INTERNED_CONTEXTS);
		out = put_integer(put_integer(start, INTERNED_IID, iid), CONTEXT_PID, pid);
		out = end_message(start, out);
	}
	print_packet(&packet, out);
	return iid;
}

static const char *job_name(const struct hwcpc_activity *job)
{
	return *job->name ? job->name : "unknown process";
}

static void print_process(const struct hwcpc_activity *job)
{
	char buffer[PACKET_BYTES];
	struct packet packet;
	char *out = begin_packet(&packet, buffer, PACKET_PROCESS_TREE, job->begin_ns);
	char *start = begin_message(out, TREE_PROCESSES);

	out = put_text(put_integer(start, PROCESS_PID, job->pid), PROCESS_CMDLINE, job->name);
	print_packet(&packet, end_message(start, out));
}

/* Perfetto 47 merges queues that have the same name, so those of overlapping jobs are numbered. */
static uint64_t add_queue(struct timeline *timeline, struct group *group,
			  const struct hwcpc_activity *job, uint64_t queue)
{
	size_t count = queue == ANY_QUEUE ? group->nr_extras : 0;
	char name[256];
	int length = sprintf(name, job->pid ? "%.128s %u" : "%.128s", job_name(job), job->pid);

	if (!group->iid && job->pid && *job->name)
		print_process(job);
	if (!group->iid)
		group->iid = intern(timeline, job_name(job), job->pid);
	if (queue != ANY_QUEUE)
		length += sprintf(name + length, ", queue %" PRIu64, queue);
	for (const struct lane *lane = group->lanes; lane; lane = lane->next)
		count += lane->queue == queue;
	if (count > 1)
		sprintf(name + length, " (%zu)", count);
	return intern(timeline, name, 0);
}

static struct lane *take_lane(struct timeline *timeline, struct family *family,
			      const struct hwcpc_activity *activity)
{
	/* One with no begin is cut to fit, or each of them would need a lane. */
	uint64_t from_ns = activity->ended ? activity->end_ns : activity->begin_ns;
	struct group *group = &family->groups[activity->group];
	struct lane **link = &group->lanes, *lane;
	size_t count = 0;

	for (; (lane = *link); link = &lane->next, count++)
		if (lane->free_ns <= from_ns &&
		    (lane->queue == ANY_QUEUE || lane->queue == activity->track))
			return lane;
	lane = group->spare;
	if (lane && lane->free_ns <= from_ns) {
		group->spare = lane->next_spare;
		return lane;
	}
	if (family->nr_groups <= activity->group)
		family->nr_groups = activity->group + 1;
	lane = must(calloc(1, sizeof(*lane)));
	lane->is_extra = count == NAMED_LANES;
	if (lane->is_extra) {
		link = &group->extras;
		group->nr_extras++;
	}
	lane->next = *link;
	*link = lane;
	lane->queue = ANY_QUEUE;
	if (activity->kind == HWCPC_ACTIVITY_JOB) {
		if (!lane->is_extra)
			lane->queue = activity->track;
		lane->id = add_queue(timeline, group, activity, lane->queue);
		return lane;
	}
	if (!family->parent)
		family->parent = print_track(0, activity->kind == HWCPC_ACTIVITY_SPAN ? "Spans" :
										       "Regions");
	lane->id = print_track(family->parent, activity->name);
	return lane;
}

/* What is not sure about its edges, or NULL. */
static const char *doubt(const struct hwcpc_activity *activity)
{
	if (activity->flags & HWCPC_ACTIVITY_NO_BEGIN)
		return "its begin was not seen";
	return activity->flags & HWCPC_ACTIVITY_NO_END ? "its end was not seen" : NULL;
}

static void print_job(const struct hwcpc_activity *job, uint64_t begin_ns, uint64_t queue,
		      uint64_t iid)
{
	char buffer[PACKET_BYTES], *start;
	struct packet packet;
	char *out = begin_packet(&packet, buffer, PACKET_GPU_RENDER_STAGE_EVENT, begin_ns);

	out = put_integer(out, STAGE_EVENT_ID, job->number);
	out = put_integer(out, STAGE_DURATION, job->end_ns - begin_ns);
	out = put_integer(out, STAGE_SUBMISSION_ID, (uint32_t)job->value);
	out = put_integer(put_integer(out, STAGE_QUEUE_IID, queue), STAGE_IID, iid);
	if (job->pid)
		out = put_integer(out, STAGE_CONTEXT, iid);
	if (doubt(job)) {
		start = begin_message(out, STAGE_EXTRA_DATA);
		out = put_text(put_text(start, EXTRA_NAME, "detail"), EXTRA_VALUE, doubt(job));
		out = end_message(start, out);
	}
	print_packet(&packet, out);
}

static void take_activity(struct timeline *timeline, struct family *family,
			  struct hwcpc_activity *activity)
{
	struct lane *lane = activity->user;
	uint64_t begin_ns = activity->begin_ns;

	if (activity->kind == HWCPC_ACTIVITY_LOSS)
		return;
	if (!lane) {
		lane = take_lane(timeline, family, activity);
		begin_ns = begin_ns > lane->free_ns ? begin_ns : lane->free_ns;
	}
	activity->user = lane;
	lane->free_ns = activity->ended ? activity->end_ns : BUSY;
	if (activity->ended && lane->is_extra) {
		lane->next_spare = family->groups[activity->group].spare;
		family->groups[activity->group].spare = lane;
	}
	if (!activity->ended || !range_overlaps(timeline->range, begin_ns, activity->end_ns))
		return;
	if (activity->kind == HWCPC_ACTIVITY_JOB)
		print_job(activity, begin_ns, lane->id, family->groups[activity->group].iid);
	else
		print_slice(lane->id, begin_ns, activity->end_ns, &(struct label){
			activity->name, doubt(activity), activity->pid, activity->track, 0
		});
}

static int take_activities(struct timeline *timeline, uint64_t until_ns)
{
	struct hwcpc_activity *activity;
	int ret = 0;

	for (size_t i = 0; !ret && i < NR_FAMILIES; i++)
		while ((ret = hwcpc_pairing_next(timeline->families[i].pairing, until_ns,
						 &activity)) > 0)
			take_activity(timeline, &timeline->families[i], activity);
	return ret ? fail_library() : 0;
}

static void print_loss(struct timeline *timeline, const struct hwcpc_event_record *event)
{
	uint64_t *until_ns = &timeline->lost_until_ns;
	uint64_t begin_ns = event->track < event->time_ns ? event->track : event->time_ns;

	begin_ns = begin_ns > *until_ns ? begin_ns : *until_ns;
	*until_ns = event->time_ns > begin_ns ? event->time_ns : begin_ns;
	print_slice(timeline->tracks[event->kind], begin_ns, *until_ns,
		    &(struct label){ "events lost", .count = event->value });
}

/* Marks are not paired into frames, so they can have any number of names. */
static int take_event(struct timeline *timeline, const struct hwcpc_event_record *event)
{
	static const struct {
		const char *track;
		const char *unit;
		unsigned int families;
	} kinds[] = {
		[HWCPC_EVENT_JOB_BEGIN] = { .families = 1 << JOBS },
		[HWCPC_EVENT_JOB_END] = { .families = 1 << JOBS },
		[HWCPC_EVENT_POWER] = { .track = "GPU power", .unit = "on" },
		[HWCPC_EVENT_FREQUENCY] = { .track = "GPU frequency", .unit = "Hz" },
		[HWCPC_EVENT_MARK] = { .track = "Marks" },
		[HWCPC_EVENT_REGION_BEGIN] = { .families = 1 << REGIONS },
		[HWCPC_EVENT_REGION_END] = { .families = 1 << REGIONS },
		[HWCPC_EVENT_SPAN_BEGIN] = { .families = 1 << SPANS },
		[HWCPC_EVENT_SPAN_END] = { .families = 1 << SPANS },
		[HWCPC_EVENT_TRACEPOINT] = { .track = "Tracepoints" },
		[HWCPC_EVENT_FRAME] = { .track = "Frames" },
		[HWCPC_EVENT_TRIGGER] = { .track = "Trigger" },
		[HWCPC_EVENT_LOST] = { .track = "Lost events", .families = (1 << NR_FAMILIES) - 1 },
	};
	const char *name = hwcpc_event_name(event), *title, *unit;
	uint64_t *track, first_ns = timeline->range->is_part ? timeline->range->begin_ns : 0;

	if (event->kind >= ARRAY_SIZE(kinds))
		return 0;
	if (event->time_ns > timeline->latest_ns)
		timeline->latest_ns = event->time_ns;
	for (size_t i = 0; i < NR_FAMILIES; i++)
		if (kinds[event->kind].families & 1 << i &&
		    hwcpc_pairing_add(timeline->families[i].pairing,
				      (struct hwcpc_span){ event, event->record.size }))
			return fail_library();

	title = kinds[event->kind].track;
	unit = kinds[event->kind].unit;
	track = &timeline->tracks[event->kind];
	/* The level that was in force when the range began is wanted. An earlier mark is not. */
	if (!title || (!unit && !range_holds(timeline->range, event->time_ns)))
		return 0;
	if (!*track)
		*track = unit ? print_counter_track(title, unit) : print_track(0, title);
	if (unit)
		print_level(*track, event->time_ns > first_ns ? event->time_ns : first_ns,
			    event->value);
	else if (event->kind == HWCPC_EVENT_LOST)
		print_loss(timeline, event);
	else
		print_instant(*track, event->time_ns, &(struct label){
			*name ? name : hwcpc_event_kind_name(event->kind),
			hwcpc_event_detail(event), event->pid, event->track, 0
		});
	return 0;
}

int timeline_add(struct timeline *timeline, struct hwcpc_span span)
{
	const struct hwcpc_record *record;

	while ((record = hwcpc_span_next(&span))) {
		if (record->type == HWCPC_RECORD_CLOCKS)
			print_clocks((const void *)record);
		else if (record->type == HWCPC_RECORD_EVENT &&
			 take_event(timeline, (const void *)record))
			return EXIT_FAILURE;
	}
	if (timeline->latest_ns < LAG_NS)
		return 0;
	return take_activities(timeline, timeline->latest_ns - LAG_NS);
}

int timeline_finish(struct timeline *timeline, uint64_t end_ns)
{
	for (size_t i = 0; i < NR_FAMILIES; i++)
		hwcpc_pairing_finish(timeline->families[i].pairing,
				     end_ns > timeline->latest_ns ? end_ns : timeline->latest_ns);
	return take_activities(timeline, UINT64_MAX);
}

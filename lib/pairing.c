// SPDX-License-Identifier: MIT
/* Puts events in time order, and finds each end's begin. */
#include <errno.h>
#include <stdlib.h>

#include <hwcpc/events.h>

#include "error.h"
#include "names.h"
#include "pairing.h"
#include "reader.h"

enum edge_type {
	EDGE_IGNORED,
	EDGE_EXPECTED,	/* the begin that an end lacks */
	EDGE_BEGIN,
	EDGE_END,
};

struct edge {
	uint64_t time_ns;
	uint64_t serial;	/* its event's place in the stream; if expected, its end's */
	uint64_t track;		/* of a loss, its end */
	uint64_t value;
	struct hwcpc_name *group;	/* NULL for a loss, and for a job's end */
	uint32_t pid;
	uint8_t kind;		/* enum hwcpc_activity_kind */
	uint8_t type;		/* enum edge_type */
	uint8_t flags;		/* that it gives its activity */
};

struct open {
	struct hwcpc_activity activity;
	struct open *older;
	uint64_t serial;
	uint64_t losses;	/* that were over when it began */
};

struct hwcpc_pairing {
	enum hwcpc_by by;
	struct edge *heap;
	size_t nr_edges;
	size_t capacity;
	uint64_t serial;
	struct hwcpc_names groups;	/* each counts its activities, and lists the open ones */
	struct hwcpc_name *jobs;	/* does that for all jobs, whose ends have no names */
	size_t nr_open;
	struct open given;		/* the last that ended */
	uint64_t losses;
	uint64_t unseen_since_ns;	/* where the last loss began, or the stream */
	uint64_t lost_until_ns;
	bool finished;
	uint64_t end_ns;
	size_t nr_emptied;		/* groups, once finished */
};

int hwcpc_pairing_open(struct hwcpc_pairing **result, const struct hwcpc_reader *reader,
		       enum hwcpc_by by)
{
	struct hwcpc_pairing *pairing;

	*result = NULL;
	if ((unsigned int)by > HWCPC_BY_SPAN)
		return hwcpc_fail(EINVAL, "unknown kind of attribution %d", (int)by);
	pairing = calloc(1, sizeof(*pairing));
	if (pairing)
		pairing->jobs = calloc(1, sizeof(*pairing->jobs));
	if (!pairing || !pairing->jobs) {
		free(pairing);
		return hwcpc_no_memory();
	}
	pairing->by = by == HWCPC_BY_PROCESS ? HWCPC_BY_JOB : by;
	pairing->unseen_since_ns = hwcpc_reader_start(reader)->start_ns;
	*result = pairing;
	return 0;
}

/* A list that still has anything open, or NULL. */
static struct open **any_list(struct hwcpc_pairing *pairing)
{
	if (pairing->jobs->data)
		return (struct open **)&pairing->jobs->data;
	for (; pairing->nr_emptied < pairing->groups.count; pairing->nr_emptied++)
		if (pairing->groups.list[pairing->nr_emptied]->data)
			return (struct open **)&pairing->groups.list[pairing->nr_emptied]->data;
	return NULL;
}

static struct hwcpc_activity *end(struct hwcpc_pairing *pairing, struct open **link,
				  uint64_t time_ns, uint32_t flags)
{
	struct hwcpc_activity *activity = &pairing->given.activity;

	pairing->given = **link;
	free(*link);
	*link = pairing->given.older;
	pairing->nr_open--;
	activity->ended = true;
	activity->end_ns = time_ns > activity->begin_ns ? time_ns : activity->begin_ns;
	activity->flags |= flags;
	if (pairing->given.losses != pairing->losses)
		activity->flags |= HWCPC_ACTIVITY_LOST;
	return activity;
}

void hwcpc_pairing_close(struct hwcpc_pairing *pairing)
{
	struct open **list;

	if (!pairing)
		return;
	while ((list = any_list(pairing)))
		end(pairing, list, 0, 0);
	hwcpc_names_release(&pairing->groups);
	free(pairing->jobs);
	free(pairing->heap);
	free(pairing);
}

static bool is_before(const struct edge *a, const struct edge *b)
{
	if (a->time_ns != b->time_ns)
		return a->time_ns < b->time_ns;
	if ((a->type == EDGE_EXPECTED) != (b->type == EDGE_EXPECTED))
		return a->type == EDGE_EXPECTED;
	return a->serial < b->serial;
}

static void sift_up(struct edge *heap, size_t at, const struct edge *edge)
{
	for (; at && is_before(edge, &heap[(at - 1) / 2]); at = (at - 1) / 2)
		heap[at] = heap[(at - 1) / 2];
	heap[at] = *edge;
}

static void pop(struct hwcpc_pairing *pairing)
{
	struct edge *heap = pairing->heap, last = heap[--pairing->nr_edges];
	size_t at = 0;

	for (size_t child = 1; child < pairing->nr_edges; at = child, child = 2 * at + 1) {
		child += child + 1 < pairing->nr_edges && is_before(&heap[child + 1], &heap[child]);
		heap[at] = heap[child];
	}
	sift_up(heap, at, &last);
}

static int find_group(struct hwcpc_pairing *pairing, struct edge *edge, const char *name)
{
	bool is_job = edge->kind == HWCPC_ACTIVITY_JOB;

	edge->group = hwcpc_names_get(&pairing->groups, is_job ? edge->pid : edge->kind, name);
	if (!edge->group)
		return hwcpc_no_memory();
	if (pairing->groups.count > HWCPC_MAX_GROUPS)
		return hwcpc_fail(E2BIG, "there are more than %d different %s", HWCPC_MAX_GROUPS,
				  is_job ? "processes" : "names: leave numbers out of them");
	return 0;
}

static int push(struct hwcpc_pairing *pairing, struct edge *edge, const char *name)
{
	int ret = hwcpc_reserve(&pairing->heap, &pairing->capacity, pairing->nr_edges + 1,
				sizeof(*edge));

	if (!ret && name)
		ret = find_group(pairing, edge, name);
	if (!ret)
		sift_up(pairing->heap, pairing->nr_edges++, edge);
	return ret;
}

static int add_event(struct hwcpc_pairing *pairing, const struct hwcpc_event_record *event)
{
	static const struct {
		uint8_t by, kind, type;
	} meanings[] = {
		[HWCPC_EVENT_JOB_BEGIN] = { HWCPC_BY_JOB, HWCPC_ACTIVITY_JOB, EDGE_BEGIN },
		[HWCPC_EVENT_JOB_END] = { HWCPC_BY_JOB, HWCPC_ACTIVITY_JOB, EDGE_END },
		[HWCPC_EVENT_MARK] = { HWCPC_BY_MARK, HWCPC_ACTIVITY_FRAME, EDGE_BEGIN },
		[HWCPC_EVENT_FRAME] = { HWCPC_BY_MARK, HWCPC_ACTIVITY_FRAME, EDGE_BEGIN },
		[HWCPC_EVENT_REGION_BEGIN] = { HWCPC_BY_MARK, HWCPC_ACTIVITY_REGION, EDGE_BEGIN },
		[HWCPC_EVENT_REGION_END] = { HWCPC_BY_MARK, HWCPC_ACTIVITY_REGION, EDGE_END },
		[HWCPC_EVENT_SPAN_BEGIN] = { HWCPC_BY_SPAN, HWCPC_ACTIVITY_SPAN, EDGE_BEGIN },
		[HWCPC_EVENT_SPAN_END] = { HWCPC_BY_SPAN, HWCPC_ACTIVITY_SPAN, EDGE_END },
	};
	struct edge edge = {
		event->time_ns, ++pairing->serial, event->track, event->value, .pid = event->pid
	};

	if (event->kind == HWCPC_EVENT_LOST) {
		edge.kind = HWCPC_ACTIVITY_LOSS;
		edge.time_ns = event->track < event->time_ns ? event->track : event->time_ns;
		edge.track = event->time_ns;
		return push(pairing, &edge, NULL);
	}
	if (event->kind >= sizeof(meanings) / sizeof(*meanings) ||
	    meanings[event->kind].type == EDGE_IGNORED || meanings[event->kind].by != pairing->by)
		return 0;
	edge.kind = meanings[event->kind].kind;
	edge.type = meanings[event->kind].type;
	if (edge.kind == HWCPC_ACTIVITY_SPAN || event->kind == HWCPC_EVENT_FRAME ||
	    (edge.kind != HWCPC_ACTIVITY_JOB && event->value == HWCPC_MARK_UNCUT))
		edge.flags = HWCPC_ACTIVITY_COARSE;
	return push(pairing, &edge,
		    event->kind == HWCPC_EVENT_JOB_END ? NULL : hwcpc_event_name(event));
}

int hwcpc_pairing_add(struct hwcpc_pairing *pairing, struct hwcpc_span span)
{
	const struct hwcpc_record *record;
	int ret = 0;

	while (!ret && (record = hwcpc_span_take(&span)))
		if (record->type == HWCPC_RECORD_EVENT)
			ret = add_event(pairing, (const void *)record);
	return ret;
}

int hwcpc_pairing_expect(struct hwcpc_pairing *pairing, const struct hwcpc_activity *orphan)
{
	struct edge edge = {
		orphan->begin_ns, ((const struct open *)orphan)->serial, orphan->track,
		orphan->value, NULL, orphan->pid, orphan->kind, EDGE_EXPECTED, 0
	};

	return push(pairing, &edge, orphan->name);
}

void hwcpc_pairing_finish(struct hwcpc_pairing *pairing, uint64_t end_ns)
{
	pairing->finished = true;
	pairing->end_ns = end_ns;
}

static struct hwcpc_name *keeper(const struct hwcpc_pairing *pairing, const struct edge *edge)
{
	return edge->kind == HWCPC_ACTIVITY_JOB ? pairing->jobs : edge->group;
}

static struct open **list_of(const struct hwcpc_pairing *pairing, const struct edge *edge)
{
	return (struct open **)&keeper(pairing, edge)->data;
}

static bool is_same(const struct hwcpc_activity *activity, const struct edge *edge)
{
	return activity->track == edge->track &&
	       (edge->kind != HWCPC_ACTIVITY_JOB || activity->value == edge->value);
}

/* A thread's innermost or, for a region, the oldest of its process, or else of any. */
static struct open **find_begin(const struct hwcpc_pairing *pairing, const struct edge *edge)
{
	struct open **in_process = NULL, **any = NULL;

	for (struct open **link = list_of(pairing, edge); *link; link = &(*link)->older) {
		const struct hwcpc_activity *activity = &(*link)->activity;

		if (activity->flags & HWCPC_ACTIVITY_NO_BEGIN) {
			if ((*link)->serial == edge->serial)
				return link;
		} else if (is_same(activity, edge)) {
			return link;
		} else if (edge->kind == HWCPC_ACTIVITY_REGION) {
			any = link;
			in_process = activity->pid == edge->pid ? link : in_process;
		}
	}
	return in_process ? in_process : any;
}

/*
 * What @edge shows to have ended unseen, lest it share every later sample. A job's identity is
 * used once at a time. After a loss, a track's jobs are taken to end in order, and a thread not to
 * nest a name.
 */
static struct open **find_stale(const struct hwcpc_pairing *pairing, const struct edge *edge,
				struct open **begin)
{
	bool is_job = edge->kind == HWCPC_ACTIVITY_JOB;

	if (is_job ? edge->type == EDGE_END && (!begin || !pairing->losses) :
		     edge->type == EDGE_END || !pairing->losses)
		return NULL;
	for (struct open **link = begin ? &(*begin)->older : list_of(pairing, edge); *link;
	     link = &(*link)->older) {
		const struct hwcpc_activity *activity = &(*link)->activity;

		if (activity->flags & HWCPC_ACTIVITY_NO_BEGIN || activity->track != edge->track)
			continue;
		if (is_job && !begin ? is_same(activity, edge) : (*link)->losses != pairing->losses)
			return link;
	}
	return NULL;
}

static int begin(struct hwcpc_pairing *pairing, const struct edge *edge,
		 struct hwcpc_activity **activity)
{
	struct open **list = list_of(pairing, edge), *open;

	if (pairing->nr_open == HWCPC_MAX_OPEN_ACTIVITIES)
		return hwcpc_fail(E2BIG, "more than %d are open at once, such as '%s': %s",
				  HWCPC_MAX_OPEN_ACTIVITIES, edge->group->text,
				  edge->kind == HWCPC_ACTIVITY_FRAME ?
					  "give every frame the same name" :
					  "their begins and ends do not match");
	open = malloc(sizeof(*open));
	if (!open)
		return hwcpc_no_memory();
	*open = (struct open){
		.activity = {
			.kind = edge->kind,
			.flags = edge->type == EDGE_BEGIN ? edge->flags : HWCPC_ACTIVITY_NO_BEGIN,
			.name = edge->group->text,
			.pid = edge->pid,
			.group = edge->group->index,
			.number = ++keeper(pairing, edge)->count,
			.track = edge->track,
			.value = edge->value,
			.begin_ns = edge->time_ns,
		},
		.older = *list,
		.serial = edge->serial,
		.losses = pairing->losses -
			  (pairing->losses && edge->time_ns <= pairing->lost_until_ns),
	};
	*list = open;
	pairing->nr_open++;
	*activity = &open->activity;
	return 1;
}

static int end_orphan(struct hwcpc_pairing *pairing, struct edge edge,
		      struct hwcpc_activity **activity)
{
	uint64_t end_ns = edge.time_ns;
	int ret = edge.group ? 0 : find_group(pairing, &edge, "");

	if (pairing->unseen_since_ns < end_ns)
		edge.time_ns = pairing->unseen_since_ns;
	if (!ret)
		ret = begin(pairing, &edge, activity);
	if (ret > 0)
		*activity = end(pairing, list_of(pairing, &edge), end_ns, 0);
	return ret;
}

static struct hwcpc_activity *lose(struct hwcpc_pairing *pairing, const struct edge *edge)
{
	pairing->losses++;
	pairing->unseen_since_ns = edge->time_ns;
	if (edge->track > pairing->lost_until_ns)
		pairing->lost_until_ns = edge->track;
	pairing->given.activity = (struct hwcpc_activity){
		.kind = HWCPC_ACTIVITY_LOSS,
		.name = "",
		.group = HWCPC_NO_GROUP,
		.number = pairing->losses,
		.value = edge->value,
		.begin_ns = edge->time_ns,
		.end_ns = edge->track,
		.ended = true,
	};
	return &pairing->given.activity;
}

static int take_edge(struct hwcpc_pairing *pairing, struct hwcpc_activity **activity)
{
	const struct edge edge = pairing->heap[0];
	struct open **begun = NULL, **over = NULL;
	bool is_frame = edge.kind == HWCPC_ACTIVITY_FRAME;

	if (edge.type == EDGE_END)
		begun = find_begin(pairing, &edge);
	if (is_frame)
		over = *list_of(pairing, &edge) ? list_of(pairing, &edge) : NULL;
	else if (edge.type == EDGE_BEGIN || edge.type == EDGE_END)
		over = find_stale(pairing, &edge, begun);
	/* The edge itself is left for the next call. */
	if (over) {
		*activity = end(pairing, over, edge.time_ns,
				is_frame ? edge.flags : HWCPC_ACTIVITY_NO_END);
		return 1;
	}

	pop(pairing);
	if (edge.kind == HWCPC_ACTIVITY_LOSS)
		*activity = lose(pairing, &edge);
	else if (begun)
		*activity = end(pairing, begun, edge.time_ns, edge.flags);
	else if (edge.type == EDGE_END)
		return end_orphan(pairing, edge, activity);
	else
		return begin(pairing, &edge, activity);
	return 1;
}

bool hwcpc_pairing_due(const struct hwcpc_pairing *pairing, uint64_t until_ns)
{
	if (pairing->nr_edges)
		return pairing->heap[0].time_ns <= until_ns;
	return pairing->finished && pairing->nr_open && pairing->end_ns <= until_ns;
}

int hwcpc_pairing_next(struct hwcpc_pairing *pairing, uint64_t until_ns,
		       struct hwcpc_activity **activity)
{
	if (!hwcpc_pairing_due(pairing, until_ns))
		return 0;
	if (pairing->nr_edges)
		return take_edge(pairing, activity);
	*activity = end(pairing, any_list(pairing), pairing->end_ns, HWCPC_ACTIVITY_NO_END);
	return 1;
}

// SPDX-License-Identifier: MIT
/* Puts events in time order, and finds each end's begin. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include <hwcpc/events.h>

#include "chain.h"
#include "edges.h"
#include "error.h"
#include "pairing.h"
#include "reader.h"

#define BUCKET_BITS	12
#define MAX_KEYS	3

/* What an open activity can be looked up by. */
enum key_type {
	KEY_SERIAL,	/* of its end, if it has no begin */
	KEY_JOB,
	KEY_TRACK,	/* these three are within its group, but for jobs, whose ends have no names */
	KEY_PROCESS,
	KEY_GROUP,
};

struct key {
	enum key_type type;
	uint64_t first;
	uint64_t second;
};

struct entry {
	struct hwcpc_link link;
	struct key key;
	struct open *open;
};

struct open {
	struct hwcpc_activity activity;
	uint64_t serial;
	uint64_t losses;	/* that were over when it began */
	struct hwcpc_link link;
	size_t nr_entries;
	struct entry entries[];
};

struct hwcpc_pairing {
	enum hwcpc_by by;
	struct hwcpc_edges edges;
	uint64_t serial;
	struct hwcpc_names groups;	/* each counts its activities */
	uint64_t nr_jobs;
	struct hwcpc_chain open;
	size_t nr_open;
	struct open *given;		/* the last that ended */
	struct hwcpc_activity loss;	/* the last */
	uint64_t losses;
	uint64_t unseen_since_ns;	/* where the last loss began, or the stream */
	uint64_t lost_until_ns;
	bool finished;
	uint64_t end_ns;
	struct hwcpc_chain buckets[1 << BUCKET_BITS];	/* of entries */
};

int hwcpc_pairing_open(struct hwcpc_pairing **result, const struct hwcpc_reader *reader,
		       enum hwcpc_by by)
{
	struct hwcpc_pairing *pairing;

	*result = NULL;
	if ((unsigned int)by > HWCPC_BY_SPAN)
		return hwcpc_fail(EINVAL, "unknown kind of attribution %d", (int)by);
	pairing = calloc(1, sizeof(*pairing));
	if (!pairing)
		return hwcpc_out_of_memory();
	pairing->by = by == HWCPC_BY_PROCESS ? HWCPC_BY_JOB : by;
	pairing->unseen_since_ns = hwcpc_reader_start(reader)->start_ns;
	*result = pairing;
	return 0;
}

static struct hwcpc_chain *bucket_of(struct hwcpc_pairing *pairing, const struct key *key)
{
	uint64_t hash = hwcpc_mix(hwcpc_mix(key->type, key->first), key->second);

	return &pairing->buckets[hash >> (64 - BUCKET_BITS)];
}

static struct key key_of(const struct hwcpc_edge *edge, enum key_type type)
{
	uint64_t group = edge->kind == HWCPC_ACTIVITY_JOB ? 0 : edge->group->index;

	switch (type) {
	case KEY_SERIAL:
		return (struct key){ type, edge->serial, 0 };
	case KEY_JOB:
		return (struct key){ type, edge->track, edge->value };
	case KEY_TRACK:
		return (struct key){ type, group, edge->track };
	case KEY_PROCESS:
		return (struct key){ type, group, edge->pid };
	default:
		return (struct key){ type, group, 0 };
	}
}

enum age { OLDEST, NEWEST };

static struct open *find(struct hwcpc_pairing *pairing, const struct hwcpc_edge *edge,
			 enum key_type type, enum age age)
{
	const struct key key = key_of(edge, type);
	const struct hwcpc_chain *bucket = bucket_of(pairing, &key);
	const struct hwcpc_link *link = age == OLDEST ? bucket->oldest : bucket->newest;

	for (; link; link = age == OLDEST ? link->newer : link->older) {
		const struct entry *entry = hwcpc_linked(link, struct entry, link);

		if (entry->key.type == type && entry->key.first == key.first &&
		    entry->key.second == key.second)
			return entry->open;
	}
	return NULL;
}

static void enter(struct hwcpc_pairing *pairing, struct open *open, const struct hwcpc_edge *edge,
		  enum key_type type)
{
	struct entry *entry = &open->entries[open->nr_entries++];

	entry->key = key_of(edge, type);
	entry->open = open;
	hwcpc_chain_add(bucket_of(pairing, &entry->key), &entry->link);
}

static struct hwcpc_activity *end(struct hwcpc_pairing *pairing, struct open *open,
				  uint64_t time_ns, uint32_t flags)
{
	struct hwcpc_activity *activity = &open->activity;

	for (struct entry *entry = open->entries; entry < open->entries + open->nr_entries; entry++)
		hwcpc_chain_remove(bucket_of(pairing, &entry->key), &entry->link);
	hwcpc_chain_remove(&pairing->open, &open->link);
	pairing->nr_open--;
	activity->ended = true;
	activity->end_ns = time_ns > activity->begin_ns ? time_ns : activity->begin_ns;
	activity->flags |= flags;
	if (open->losses != pairing->losses)
		activity->flags |= HWCPC_ACTIVITY_LOST;
	free(pairing->given);
	pairing->given = open;
	return activity;
}

void hwcpc_pairing_close(struct hwcpc_pairing *pairing)
{
	if (!pairing)
		return;
	for (struct hwcpc_link *link = pairing->open.oldest, *next; link; link = next) {
		next = link->newer;
		free(hwcpc_linked(link, struct open, link));
	}
	free(pairing->given);
	hwcpc_names_release(&pairing->groups);
	hwcpc_edges_release(&pairing->edges);
	free(pairing);
}

static int find_group(struct hwcpc_pairing *pairing, struct hwcpc_edge *edge, const char *name)
{
	bool is_job = edge->kind == HWCPC_ACTIVITY_JOB;

	if (strlen(name) > HWCPC_MAX_EVENT_BYTES)
		return hwcpc_fail(E2BIG, "the name '%.32s...' is longer than %d bytes", name,
				  HWCPC_MAX_EVENT_BYTES);
	edge->group = hwcpc_names_get(&pairing->groups, is_job ? edge->pid : edge->kind, name);
	if (!edge->group)
		return hwcpc_out_of_memory();
	if (pairing->groups.count > HWCPC_MAX_GROUPS)
		return hwcpc_fail(E2BIG, "there are more than %d different %s", HWCPC_MAX_GROUPS,
				  is_job ? "processes" : "names: leave numbers out of them");
	return 0;
}

static int push(struct hwcpc_pairing *pairing, struct hwcpc_edge *edge, const char *name)
{
	int ret = name ? find_group(pairing, edge, name) : 0;

	return ret ? ret : hwcpc_edges_add(&pairing->edges, edge);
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
	struct hwcpc_edge edge = {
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
	struct hwcpc_edge edge = {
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

/* A thread's innermost or, for a region, the oldest of its process, or else of any. */
static struct open *find_begin(struct hwcpc_pairing *pairing, const struct hwcpc_edge *edge)
{
	struct open *open = find(pairing, edge,
				 edge->kind == HWCPC_ACTIVITY_JOB ? KEY_JOB : KEY_TRACK, NEWEST);

	if (!open)
		open = find(pairing, edge, KEY_SERIAL, NEWEST);
	if (open || edge->kind != HWCPC_ACTIVITY_REGION)
		return open;
	open = find(pairing, edge, KEY_PROCESS, OLDEST);
	return open ? open : find(pairing, edge, KEY_GROUP, OLDEST);
}

/*
 * What @edge shows to have ended unseen, lest it share every later sample. A job's identity is
 * used once at a time. After a loss, a track's jobs are taken to end in order, and a thread not to
 * nest a name.
 */
static struct open *find_stale(struct hwcpc_pairing *pairing, const struct hwcpc_edge *edge,
			       const struct open *begun)
{
	bool is_job = edge->kind == HWCPC_ACTIVITY_JOB;
	struct open *oldest;

	if (is_job && edge->type == EDGE_BEGIN)
		return find(pairing, edge, KEY_JOB, NEWEST);
	if (!pairing->losses || (is_job ? !begun : edge->type == EDGE_END))
		return NULL;
	oldest = find(pairing, edge, KEY_TRACK, OLDEST);
	if (!oldest || (is_job && oldest->activity.number >= begun->activity.number))
		return NULL;
	return oldest->losses != pairing->losses ? oldest : NULL;
}

static void enter_begun(struct hwcpc_pairing *pairing, struct open *open,
			const struct hwcpc_edge *edge)
{
	if (edge->kind != HWCPC_ACTIVITY_FRAME)
		enter(pairing, open, edge, KEY_TRACK);
	if (edge->kind == HWCPC_ACTIVITY_JOB)
		enter(pairing, open, edge, KEY_JOB);
	if (edge->kind == HWCPC_ACTIVITY_REGION)
		enter(pairing, open, edge, KEY_PROCESS);
	if (edge->kind == HWCPC_ACTIVITY_REGION || edge->kind == HWCPC_ACTIVITY_FRAME)
		enter(pairing, open, edge, KEY_GROUP);
}

static int begin(struct hwcpc_pairing *pairing, const struct hwcpc_edge *edge,
		 struct hwcpc_activity **activity)
{
	bool is_job = edge->kind == HWCPC_ACTIVITY_JOB;
	struct open *open;

	if (pairing->nr_open == HWCPC_MAX_OPEN_ACTIVITIES)
		return hwcpc_fail(E2BIG, "more than %d are open at once, such as '%s': %s",
				  HWCPC_MAX_OPEN_ACTIVITIES, edge->group->text,
				  edge->kind == HWCPC_ACTIVITY_FRAME ?
					  "give every frame the same name" :
					  "their begins and ends do not match");
	open = malloc(sizeof(*open) + MAX_KEYS * sizeof(*open->entries));
	if (!open)
		return hwcpc_out_of_memory();
	*open = (struct open){
		.activity = {
			.kind = edge->kind,
			.flags = edge->type == EDGE_BEGIN ? edge->flags : HWCPC_ACTIVITY_NO_BEGIN,
			.name = edge->group->text,
			.pid = edge->pid,
			.group = edge->group->index,
			.number = is_job ? ++pairing->nr_jobs : ++edge->group->count,
			.track = edge->track,
			.value = edge->value,
			.begin_ns = edge->time_ns,
		},
		.serial = edge->serial,
		.losses = pairing->losses -
			  (pairing->losses && edge->time_ns <= pairing->lost_until_ns),
	};
	if (edge->type == EDGE_BEGIN)
		enter_begun(pairing, open, edge);
	else
		enter(pairing, open, edge, KEY_SERIAL);
	hwcpc_chain_add(&pairing->open, &open->link);
	pairing->nr_open++;
	*activity = &open->activity;
	return 1;
}

static int end_orphan(struct hwcpc_pairing *pairing, struct hwcpc_edge edge,
		      struct hwcpc_activity **activity)
{
	uint64_t end_ns = edge.time_ns;
	int ret = edge.group ? 0 : find_group(pairing, &edge, "");

	if (pairing->unseen_since_ns < end_ns)
		edge.time_ns = pairing->unseen_since_ns;
	if (!ret)
		ret = begin(pairing, &edge, activity);
	if (ret > 0)
		*activity = end(pairing, (struct open *)*activity, end_ns, 0);
	return ret;
}

static struct hwcpc_activity *lose(struct hwcpc_pairing *pairing, const struct hwcpc_edge *edge)
{
	pairing->losses++;
	pairing->unseen_since_ns = edge->time_ns;
	if (edge->track > pairing->lost_until_ns)
		pairing->lost_until_ns = edge->track;
	pairing->loss = (struct hwcpc_activity){
		.kind = HWCPC_ACTIVITY_LOSS,
		.name = "",
		.group = HWCPC_NO_GROUP,
		.number = pairing->losses,
		.value = edge->value,
		.begin_ns = edge->time_ns,
		.end_ns = edge->track,
		.ended = true,
	};
	return &pairing->loss;
}

static int take_edge(struct hwcpc_pairing *pairing, struct hwcpc_activity **activity)
{
	const struct hwcpc_edge edge = *hwcpc_edges_first(&pairing->edges);
	struct open *begun = NULL, *over = NULL;
	bool is_frame = edge.kind == HWCPC_ACTIVITY_FRAME;

	if (edge.type == EDGE_END)
		begun = find_begin(pairing, &edge);
	if (is_frame)
		over = find(pairing, &edge, KEY_GROUP, NEWEST);
	else if (edge.type == EDGE_BEGIN || edge.type == EDGE_END)
		over = find_stale(pairing, &edge, begun);
	/* The edge itself is left for the next call. */
	if (over) {
		*activity = end(pairing, over, edge.time_ns,
				is_frame ? edge.flags : HWCPC_ACTIVITY_NO_END);
		return 1;
	}

	hwcpc_edges_drop_first(&pairing->edges);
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
	const struct hwcpc_edge *first = hwcpc_edges_first(&pairing->edges);

	if (first)
		return first->time_ns <= until_ns;
	return pairing->finished && pairing->nr_open && pairing->end_ns <= until_ns;
}

int hwcpc_pairing_next(struct hwcpc_pairing *pairing, uint64_t until_ns,
		       struct hwcpc_activity **activity)
{
	if (!hwcpc_pairing_due(pairing, until_ns))
		return 0;
	if (hwcpc_edges_first(&pairing->edges))
		return take_edge(pairing, activity);
	*activity = end(pairing, hwcpc_linked(pairing->open.newest, struct open, link),
			pairing->end_ns, HWCPC_ACTIVITY_NO_END);
	return 1;
}

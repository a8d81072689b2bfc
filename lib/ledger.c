// SPDX-License-Identifier: MIT
/*
 * There is one running total. A partition notes it when its activities change, and books the
 * difference at the next change. So a sample costs the same however many names are open.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "decoder.h"
#include "ledger.h"
#include "names.h"

/* Sets of processes that each get one shared row. Any other gets one for each stretch of time. */
#define MAX_SETS	4096
#define MAX_SET_SIZE	32

#define WORD_LOST	(HWCPC_WORD_FLAGGED + __builtin_ctz(HWCPC_SAMPLE_EVENTS_LOST))

/* A row in the making. */
struct account {
	struct hwcpc_activity activity;
	struct hwcpc_row row;
	uint64_t *counts;	/* NULL until it has any */
	uint64_t doubts;	/* the ledger's, when it began; 0 for a process */
	uint64_t visit;
	uint64_t open_jobs;	/* of a process */
	uint64_t busy_since_ns;
	struct hwcpc_activity *sharers;
};

/* An activity that has begun, and is not yet given. */
struct item {
	struct account own;
	struct account *owner;	/* that, or its process's */
	struct item *next;
	bool claims;		/* the samples that are booked next */
};

/* One division of all samples. */
struct partition {
	struct item *items;
	struct item **last;
	struct partition *next_touched;
	bool touched;		/* by an event in the current sample */
	bool changed;		/* who claims, since @shared began */
	struct account shared;
	struct account none;
	uint64_t booked_ns;
	uint64_t booked[];
};

struct hwcpc_ledger {
	struct hwcpc_attribution_options options;
	size_t nr_words;
	uint64_t *running;
	uint64_t *zeros;
	uint64_t first_ns;
	uint64_t now_ns;
	struct partition **partitions;	/* by group; jobs have one for all */
	size_t nr_partitions;
	struct partition *touched;
	struct account **processes;	/* by group */
	size_t nr_processes;
	struct hwcpc_names sets;	/* each has an account */
	struct account **owners;	/* those that claim what is being booked */
	size_t owners_capacity;
	const struct hwcpc_activity **sharers;
	size_t sharers_capacity;
	uint64_t visit;
	uint64_t doubts;
};

struct hwcpc_ledger *hwcpc_ledger_open(const struct hwcpc_attribution_options *options)
{
	size_t nr_words = hwcpc_decoder_nr_words(options->decoder);
	struct hwcpc_ledger *ledger = calloc(1, sizeof(*ledger) + 2 * nr_words * sizeof(uint64_t));

	if (!ledger)
		return NULL;
	ledger->options = *options;
	ledger->nr_words = nr_words;
	ledger->running = (uint64_t *)(ledger + 1);
	ledger->zeros = ledger->running + nr_words;
	return ledger;
}

static void release(struct account *account)
{
	free(account->counts);
	free(account->sharers);
}

static void free_account(struct account *account)
{
	if (account)
		release(account);
	free(account);
}

void hwcpc_ledger_close(struct hwcpc_ledger *ledger)
{
	if (!ledger)
		return;
	for (size_t i = 0; i < ledger->nr_partitions; i++) {
		struct partition *partition = ledger->partitions[i];

		if (!partition)
			continue;
		for (struct item *item = partition->items, *next; item; item = next) {
			next = item->next;
			free_account(&item->own);
		}
		release(&partition->shared);
		release(&partition->none);
		free(partition);
	}
	for (size_t i = 0; i < ledger->nr_processes; i++)
		free_account(ledger->processes[i]);
	for (size_t i = 0; i < ledger->sets.count; i++)
		free_account(ledger->sets.list[i]->data);
	hwcpc_names_release(&ledger->sets);
	free(ledger->partitions);
	free(ledger->processes);
	free(ledger->owners);
	free(ledger->sharers);
	free(ledger);
}

int hwcpc_ledger_add(struct hwcpc_ledger *ledger, struct hwcpc_span samples, uint64_t end_ns)
{
	int ret;

	if (!samples.bytes)
		return 0;
	if (!ledger->running[HWCPC_WORD_SAMPLES])
		ledger->first_ns = ((const struct hwcpc_sample_record *)samples.data)->begin_ns;
	ret = hwcpc_decoder_add(ledger->options.decoder, &samples);
	hwcpc_decoder_drain(ledger->options.decoder, ledger->running);
	ledger->now_ns = end_ns;
	return ret;
}

void hwcpc_ledger_doubt(struct hwcpc_ledger *ledger)
{
	ledger->doubts++;
}

static int give(struct hwcpc_ledger *ledger, struct account *account)
{
	struct hwcpc_activity *activity = &account->activity;
	const uint64_t *counts = account->counts ? account->counts : ledger->zeros;
	struct hwcpc_row *row = &account->row;
	int ret = hwcpc_reserve(&ledger->sharers, &ledger->sharers_capacity, row->nr_sharers,
				sizeof(void *));

	if (ret)
		return ret;
	for (size_t i = 0; i < row->nr_sharers; i++)
		ledger->sharers[i] = &account->sharers[i];
	if (activity->kind >= HWCPC_ACTIVITY_SHARED) {
		activity->begin_ns = row->covered_begin_ns;
		activity->end_ns = row->covered_end_ns;
		row->duration_ns = row->sampled_ns;
	} else if (activity->kind != HWCPC_ACTIVITY_PROCESS) {
		row->duration_ns = activity->end_ns - activity->begin_ns;
	}
	/* A job that was lost may have been any process's. */
	if (activity->kind == HWCPC_ACTIVITY_PROCESS && ledger->running[WORD_LOST])
		activity->flags |= HWCPC_ACTIVITY_LOST;
	if (account->doubts != ledger->doubts)
		activity->flags |= HWCPC_ACTIVITY_LATE;
	activity->ended = true;
	activity->user = NULL;
	row->activity = activity;
	row->sharers = ledger->sharers;
	row->samples = counts[HWCPC_WORD_SAMPLES];
	row->total = hwcpc_decoder_evaluate(ledger->options.decoder, counts,
					    ~HWCPC_SAMPLE_EVENTS_LOST);
	row->complete = !(activity->flags & ~HWCPC_ACTIVITY_COARSE) &&
			activity->kind != HWCPC_ACTIVITY_SHARED &&
			!(row->total->flags[0] & (HWCPC_SAMPLE_INEXACT | HWCPC_SAMPLE_UNKNOWN));
	row->exact = row->complete && !activity->flags;
	ret = ledger->options.take_row(ledger->options.context, row);
	return ret < 0 ? ret : 0;
}

static int give_shared(struct hwcpc_ledger *ledger, struct partition *partition)
{
	struct account *shared = &partition->shared;
	int ret = shared->sharers ? give(ledger, shared) : 0;

	release(shared);
	*shared = (struct account){ .activity = partition->none.activity };
	shared->activity.kind = HWCPC_ACTIVITY_SHARED;
	shared->activity.flags = 0;
	partition->changed = false;
	return ret;
}

static int by_group(const void *left, const void *right)
{
	const struct account *const *a = left, *const *b = right;

	return (*a)->activity.group < (*b)->activity.group ? -1 : 1;
}

/* The account of these processes together; NULL if there cannot be one. */
static struct account *set_account(struct hwcpc_ledger *ledger, size_t count)
{
	char key[MAX_SET_SIZE * sizeof("ffffffff,")], *end = key;
	struct hwcpc_name *set;

	if (count > MAX_SET_SIZE || ledger->sets.count == MAX_SETS)
		return NULL;
	qsort(ledger->owners, count, sizeof(void *), by_group);
	for (size_t i = 0; i < count; i++)
		end += sprintf(end, "%x,", ledger->owners[i]->activity.group);
	set = hwcpc_names_get(&ledger->sets, 0, key);
	if (set && !set->data)
		set->data = calloc(1, sizeof(struct account));
	return set ? set->data : NULL;
}

static int find_shared(struct hwcpc_ledger *ledger, struct partition *partition, size_t count,
		       struct account **result)
{
	struct account *account = NULL;

	if (ledger->options.by == HWCPC_BY_PROCESS)
		account = set_account(ledger, count);
	*result = account = account ? account : &partition->shared;
	if (account->sharers)
		return 0;
	account->sharers = malloc(count * sizeof(*account->sharers));
	if (!account->sharers)
		return hwcpc_no_memory();
	for (size_t i = 0; i < count; i++)
		account->sharers[i] = ledger->owners[i]->activity;
	account->row.nr_sharers = count;
	account->activity = partition->shared.activity;
	account->doubts = ledger->doubts;
	return 0;
}

/* Lists the different accounts that claim the samples, and returns how many. */
static int find_owners(struct hwcpc_ledger *ledger, const struct partition *partition)
{
	int count = 0;

	ledger->visit++;
	for (const struct item *item = partition->items; item; item = item->next) {
		if (!item->claims || item->owner->visit == ledger->visit)
			continue;
		if (hwcpc_reserve(&ledger->owners, &ledger->owners_capacity, count + 1,
				  sizeof(void *)))
			return hwcpc_no_memory();
		item->owner->visit = ledger->visit;
		ledger->owners[count++] = item->owner;
	}
	return count;
}

static void cover(struct account *account, uint64_t begin_ns, uint64_t end_ns, uint32_t flags)
{
	if (!account->row.covered_end_ns)
		account->row.covered_begin_ns = begin_ns;
	account->row.covered_end_ns = end_ns;
	account->activity.flags |= flags;
}

/* Books the samples that were added since the partition's last change. */
static int book(struct hwcpc_ledger *ledger, struct partition *partition)
{
	const uint64_t *running = ledger->running, now_ns = ledger->now_ns;
	uint64_t *booked = partition->booked, *counts;
	uint64_t since_ns = booked[HWCPC_WORD_SAMPLES] ? partition->booked_ns : ledger->first_ns;
	uint32_t flags = running[WORD_LOST] != booked[WORD_LOST] ? HWCPC_ACTIVITY_LOST : 0;
	struct account *account = &partition->none;
	int count, ret = 0;

	if (running[HWCPC_WORD_SAMPLES] == booked[HWCPC_WORD_SAMPLES])
		return 0;
	if (partition->changed)
		ret = give_shared(ledger, partition);
	count = ret ? ret : find_owners(ledger, partition);
	if (count == 1)
		account = ledger->owners[0];
	else if (count > 1)
		ret = find_shared(ledger, partition, count, &account);
	if (count < 0 || ret)
		return count < 0 ? count : ret;
	for (int i = 0; count > 1 && i < count; i++) {
		cover(ledger->owners[i], since_ns, now_ns, flags | HWCPC_ACTIVITY_SHARES);
		ledger->owners[i]->row.shared_ns += now_ns - since_ns;
	}

	if (!account->counts)
		account->counts = calloc(ledger->nr_words, sizeof(uint64_t));
	counts = account->counts;
	if (!counts)
		return hwcpc_no_memory();
	for (size_t i = 0, words = ledger->nr_words; i < words; i++)
		counts[i] += running[i] - booked[i];
	memcpy(booked, running, ledger->nr_words * sizeof(uint64_t));
	cover(account, since_ns, now_ns, flags);
	account->row.sampled_ns += now_ns - since_ns;
	partition->booked_ns = now_ns;
	return 0;
}

static struct partition *partition_of(struct hwcpc_ledger *ledger,
				      const struct hwcpc_activity *activity)
{
	bool is_job = activity->kind == HWCPC_ACTIVITY_JOB;
	size_t index = is_job ? 0 : activity->group;
	struct partition *partition;

	if (hwcpc_reserve(&ledger->partitions, &ledger->nr_partitions, index + 1, sizeof(void *)))
		return NULL;
	if (ledger->partitions[index])
		return ledger->partitions[index];
	partition = calloc(1, sizeof(*partition) + ledger->nr_words * sizeof(uint64_t));
	if (!partition)
		return NULL;
	partition->last = &partition->items;
	partition->changed = true;
	partition->none.activity = (struct hwcpc_activity){
		.kind = HWCPC_ACTIVITY_NONE,
		.name = is_job ? "" : activity->name,
		.group = is_job ? HWCPC_NO_GROUP : activity->group,
	};
	ledger->partitions[index] = partition;
	return partition;
}

static struct account *begin_in_process(struct hwcpc_ledger *ledger,
					const struct hwcpc_activity *job)
{
	struct account *process;

	if (hwcpc_reserve(&ledger->processes, &ledger->nr_processes, job->group + 1, sizeof(void *)))
		return NULL;
	process = ledger->processes[job->group];
	if (!process) {
		process = calloc(1, sizeof(*process));
		if (!process)
			return NULL;
		process->activity = (struct hwcpc_activity){
			.kind = HWCPC_ACTIVITY_PROCESS, .name = job->name, .pid = job->pid,
			.group = job->group, .begin_ns = job->begin_ns,
		};
		ledger->processes[job->group] = process;
	}
	process->row.jobs++;
	if (!process->open_jobs++)
		process->busy_since_ns = job->begin_ns;
	return process;
}

static void end_in_process(struct account *process, const struct hwcpc_activity *job)
{
	process->activity.flags |= job->flags;
	if (job->end_ns > process->activity.end_ns)
		process->activity.end_ns = job->end_ns;
	if (!--process->open_jobs && job->end_ns > process->busy_since_ns)
		process->row.duration_ns += job->end_ns - process->busy_since_ns;
}

static void set_claim(struct partition *partition, struct item *item, bool claims)
{
	partition->changed |= item->claims != claims;
	item->claims = claims;
}

/*
 * A mark waits for its sample, so the work that it begins is not in that one. Frames are divided in
 * that way even with no wait, or each would share a sample with the next.
 */
static bool begins_within(const struct hwcpc_activity *activity,
			  const struct hwcpc_sample_record *sample)
{
	bool waits = activity->kind == HWCPC_ACTIVITY_FRAME ||
		     (activity->kind == HWCPC_ACTIVITY_REGION && activity->value != HWCPC_MARK_UNCUT);

	return activity->begin_ns <= sample->begin_ns ||
	       (!waits && activity->begin_ns < sample->end_ns);
}

static struct item *begin(struct hwcpc_ledger *ledger, struct partition *partition,
			  struct hwcpc_activity *activity, const struct hwcpc_sample_record *next)
{
	struct item *item = calloc(1, sizeof(*item));

	if (!item)
		return NULL;
	*partition->last = item;
	partition->last = &item->next;
	activity->user = item;
	item->own.activity = *activity;
	item->own.activity.ended = false;
	item->own.doubts = ledger->doubts;
	if (!next || (activity->begin_ns < next->begin_ns &&
		      !(activity->flags & (HWCPC_ACTIVITY_NO_BEGIN | HWCPC_ACTIVITY_LATE))))
		item->own.activity.flags |= HWCPC_ACTIVITY_CLIPPED;
	set_claim(partition, item, next && begins_within(activity, next));
	item->owner = ledger->options.by == HWCPC_BY_PROCESS ? begin_in_process(ledger, activity) :
							       &item->own;
	return item->owner ? item : NULL;
}

int hwcpc_ledger_note(struct hwcpc_ledger *ledger, struct hwcpc_activity *activity,
		      const struct hwcpc_sample_record *next)
{
	struct partition *partition = partition_of(ledger, activity);
	struct item *item = activity->user;
	struct hwcpc_activity *own;
	int ret = partition ? book(ledger, partition) : hwcpc_no_memory();

	if (!partition || ret)
		return ret;
	if (!partition->touched) {
		partition->touched = true;
		partition->next_touched = ledger->touched;
		ledger->touched = partition;
	}
	if (!item)
		item = begin(ledger, partition, activity, next);
	if (!item)
		return hwcpc_no_memory();
	if (!activity->ended)
		return 0;

	own = &item->own.activity;
	own->ended = true;
	own->end_ns = activity->end_ns;
	own->flags |= activity->flags;
	if (!next && own->end_ns > ledger->now_ns)
		own->flags |= HWCPC_ACTIVITY_CLIPPED;
	/* Even a mark that also began in this sample claims it: it cannot have waited. */
	set_claim(partition, item, next && own->end_ns > next->begin_ns);
	if (item->owner != &item->own)
		end_in_process(item->owner, own);
	return 0;
}

static int step(struct hwcpc_ledger *ledger, struct partition *partition)
{
	struct item **link = &partition->items, *item;
	int ret = book(ledger, partition);

	while (!ret && (item = *link)) {
		set_claim(partition, item, !item->own.activity.ended);
		if (item->claims) {
			link = &item->next;
			continue;
		}
		*link = item->next;
		if (item->owner == &item->own)
			ret = give(ledger, &item->own);
		free_account(&item->own);
	}
	partition->last = link;
	partition->touched = false;
	return ret;
}

int hwcpc_ledger_step(struct hwcpc_ledger *ledger)
{
	int ret = 0;

	for (; !ret && ledger->touched; ledger->touched = ledger->touched->next_touched)
		ret = step(ledger, ledger->touched);
	return ret;
}

int hwcpc_ledger_finish(struct hwcpc_ledger *ledger)
{
	int ret = 0;

	for (size_t i = 0; !ret && i < ledger->nr_processes; i++)
		if (ledger->processes[i])
			ret = give(ledger, ledger->processes[i]);
	for (size_t i = 0; !ret && i < ledger->sets.count; i++)
		if (ledger->sets.list[i]->data)
			ret = give(ledger, ledger->sets.list[i]->data);
	for (size_t i = 0; !ret && i < ledger->nr_partitions; i++) {
		struct partition *partition = ledger->partitions[i];

		if (!partition)
			continue;
		ret = book(ledger, partition);
		if (!ret)
			ret = give_shared(ledger, partition);
		if (!ret && partition->none.counts)
			ret = give(ledger, &partition->none);
	}
	return ret;
}

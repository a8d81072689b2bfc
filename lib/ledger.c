// SPDX-License-Identifier: MIT
/*
 * There is one running total. A partition notes it when its activities change, and books the
 * difference at the next change. So a sample costs the same however many names are open. In the
 * same way an account notes its partition's totals when it begins to claim samples, and takes the
 * difference when it stops. So an event costs the same however many activities share.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "chain.h"
#include "decoder.h"
#include "ledger.h"
#include "names.h"

/* Sets of processes that each get one shared row. Any other gets one for each stretch of time. */
#define MAX_SETS	4096
#define MAX_SET_SIZE	32

#define WORD_LOST	(HWCPC_WORD_FLAGGED + __builtin_ctz(HWCPC_SAMPLE_EVENTS_LOST))

/* What a partition has booked so far. */
struct progress {
	uint64_t samples;
	uint64_t lost_samples;
	uint64_t shared_samples;
	uint64_t shared_ns;
	uint64_t until_ns;
};

/* A row in the making. */
struct account {
	struct hwcpc_activity activity;
	struct hwcpc_row row;
	uint64_t *counts;	/* NULL until it has any */
	uint64_t doubts;	/* the ledger's, when it began; 0 for a process */
	uint64_t claims;	/* how many of its items do */
	struct hwcpc_link link;		/* these two while any does */
	struct progress at_claim;
	uint64_t open_jobs;	/* of a process */
	uint64_t busy_since_ns;
	struct hwcpc_activity *sharers;
};

/* An activity that has begun, and is not yet given. */
struct item {
	struct account own;
	struct account *owner;	/* that, or its process's */
	struct hwcpc_link link;
	bool is_running;	/* which of its partition's chains it is in, until it ends */
	bool claims;		/* the samples that are booked next */
};

/* One division of all samples. */
struct partition {
	struct hwcpc_chain begun;	/* items, by what they did in the current sample */
	struct hwcpc_chain ended;
	struct hwcpc_chain running;
	struct hwcpc_chain owners;	/* the accounts that claim */
	size_t nr_owners;
	struct partition *next_touched;
	bool touched;		/* by an event in the current sample */
	bool changed;		/* who claims, since @shared began */
	struct account shared;
	struct account none;
	struct progress progress;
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
	const struct hwcpc_activity *sharers[HWCPC_MAX_LISTED_SHARERS];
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

static void free_items(const struct hwcpc_chain *items)
{
	for (struct hwcpc_link *link = items->oldest, *next; link; link = next) {
		next = link->newer;
		free_account(&hwcpc_linked(link, struct item, link)->own);
	}
}

void hwcpc_ledger_close(struct hwcpc_ledger *ledger)
{
	if (!ledger)
		return;
	for (size_t i = 0; i < ledger->nr_partitions; i++) {
		struct partition *partition = ledger->partitions[i];

		if (!partition)
			continue;
		free_items(&partition->begun);
		free_items(&partition->ended);
		free_items(&partition->running);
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
	int ret;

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
static struct account *set_account(struct hwcpc_ledger *ledger, struct account **owners,
				   size_t count)
{
	char key[MAX_SET_SIZE * sizeof("ffffffff,")], *end = key;
	struct hwcpc_named *set;

	if (count > MAX_SET_SIZE || ledger->sets.count == MAX_SETS)
		return NULL;
	qsort((void *)owners, count, sizeof(void *), by_group);
	/* Any digits will do, and sprintf() is slow. */
	for (size_t i = 0; i < count; i++, *end++ = ',')
		for (uint32_t rest = owners[i]->activity.group; rest; rest >>= 4)
			*end++ = (char)('a' + (rest & 15));
	*end = '\0';
	set = hwcpc_names_get(&ledger->sets, 0, key);
	if (set && !set->data)
		set->data = calloc(1, sizeof(struct account));
	return set ? set->data : NULL;
}

/* NULL if there is no memory. */
static struct account *find_shared(struct hwcpc_ledger *ledger, struct partition *partition)
{
	struct account *owners[HWCPC_MAX_LISTED_SHARERS], *account = NULL;
	const struct hwcpc_link *link = partition->owners.oldest;
	size_t count = 0;

	do {
		owners[count++] = hwcpc_linked(link, struct account, link);
		link = link->newer;
	} while (link && count < HWCPC_MAX_LISTED_SHARERS);
	if (ledger->options.by == HWCPC_BY_PROCESS)
		account = set_account(ledger, owners, count);
	if (!account)
		account = &partition->shared;
	if (account->sharers)
		return account;
	account->sharers = malloc(count * sizeof(*account->sharers));
	if (!account->sharers)
		return NULL;
	for (size_t i = 0; i < count; i++)
		account->sharers[i] = owners[i]->activity;
	account->row.nr_sharers = count;
	account->row.nr_unlisted_sharers = partition->nr_owners - count;
	account->activity = partition->shared.activity;
	account->doubts = ledger->doubts;
	return account;
}

/* Extends @account over what was booked between @from and @to. */
static void cover(const struct hwcpc_ledger *ledger, struct account *account,
		  const struct progress *from, const struct progress *to)
{
	if (from->samples == to->samples)
		return;
	if (!account->row.covered_end_ns)
		account->row.covered_begin_ns = from->samples ? from->until_ns : ledger->first_ns;
	account->row.covered_end_ns = to->until_ns;
	if (from->lost_samples != to->lost_samples)
		account->activity.flags |= HWCPC_ACTIVITY_LOST;
}

/* Books the samples that were added since the partition's last change. */
static int book(struct hwcpc_ledger *ledger, struct partition *partition)
{
	const struct progress before = partition->progress;
	struct progress *after = &partition->progress;
	const uint64_t *running = ledger->running;
	uint64_t *booked = partition->booked, *counts, length_ns;
	struct account *account = &partition->none;
	int ret;

	if (running[HWCPC_WORD_SAMPLES] == before.samples)
		return 0;
	ret = partition->changed ? give_shared(ledger, partition) : 0;
	if (ret)
		return ret;
	if (partition->nr_owners == 1)
		account = hwcpc_linked(partition->owners.oldest, struct account, link);
	else if (partition->nr_owners)
		account = find_shared(ledger, partition);
	if (account && !account->counts)
		account->counts = calloc(ledger->nr_words, sizeof(uint64_t));
	counts = account ? account->counts : NULL;
	if (!counts)
		return hwcpc_out_of_memory();
	for (size_t i = 0, words = ledger->nr_words; i < words; i++)
		counts[i] += running[i] - booked[i];
	memcpy(booked, running, ledger->nr_words * sizeof(uint64_t));

	length_ns = ledger->now_ns - (before.samples ? before.until_ns : ledger->first_ns);
	after->samples = running[HWCPC_WORD_SAMPLES];
	after->lost_samples = running[WORD_LOST];
	after->until_ns = ledger->now_ns;
	if (partition->nr_owners > 1) {
		after->shared_samples += after->samples - before.samples;
		after->shared_ns += length_ns;
	}
	/* An owner is covered when it stops claiming. */
	if (partition->nr_owners != 1)
		cover(ledger, account, &before, after);
	account->row.sampled_ns += length_ns;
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

static void set_claim(const struct hwcpc_ledger *ledger, struct partition *partition,
		      struct item *item, bool claims)
{
	const struct progress *now = &partition->progress;
	struct account *owner = item->owner;

	if (item->claims == claims)
		return;
	item->claims = claims;
	partition->changed = true;
	if (claims && !owner->claims++) {
		hwcpc_chain_add(&partition->owners, &owner->link);
		partition->nr_owners++;
		owner->at_claim = *now;
	} else if (!claims && !--owner->claims) {
		hwcpc_chain_remove(&partition->owners, &owner->link);
		partition->nr_owners--;
		cover(ledger, owner, &owner->at_claim, now);
		owner->row.shared_ns += now->shared_ns - owner->at_claim.shared_ns;
		if (now->shared_samples != owner->at_claim.shared_samples)
			owner->activity.flags |= HWCPC_ACTIVITY_SHARES;
	}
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
	hwcpc_chain_add(&partition->begun, &item->link);
	activity->user = item;
	item->own.activity = *activity;
	item->own.activity.ended = false;
	item->own.doubts = ledger->doubts;
	if (!next || (activity->begin_ns < next->begin_ns &&
		      !(activity->flags & (HWCPC_ACTIVITY_NO_BEGIN | HWCPC_ACTIVITY_LATE))))
		item->own.activity.flags |= HWCPC_ACTIVITY_CLIPPED;
	item->owner = ledger->options.by == HWCPC_BY_PROCESS ? begin_in_process(ledger, activity) :
							       &item->own;
	if (!item->owner)
		return NULL;
	set_claim(ledger, partition, item, next && begins_within(activity, next));
	return item;
}

int hwcpc_ledger_note(struct hwcpc_ledger *ledger, struct hwcpc_activity *activity,
		      const struct hwcpc_sample_record *next)
{
	struct partition *partition = partition_of(ledger, activity);
	struct item *item = activity->user;
	struct hwcpc_activity *own;
	int ret = partition ? book(ledger, partition) : hwcpc_out_of_memory();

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
		return hwcpc_out_of_memory();
	if (!activity->ended)
		return 0;

	hwcpc_chain_remove(item->is_running ? &partition->running : &partition->begun, &item->link);
	hwcpc_chain_add(&partition->ended, &item->link);
	own = &item->own.activity;
	own->ended = true;
	own->end_ns = activity->end_ns;
	own->flags |= activity->flags;
	if (!next && own->end_ns > ledger->now_ns)
		own->flags |= HWCPC_ACTIVITY_CLIPPED;
	/* Even a mark that also began in this sample claims it: it cannot have waited. */
	set_claim(ledger, partition, item, next && own->end_ns > next->begin_ns);
	if (item->owner != &item->own)
		end_in_process(item->owner, own);
	return 0;
}

static struct item *take_item(struct hwcpc_chain *items)
{
	struct hwcpc_link *link = items->oldest;

	if (!link)
		return NULL;
	hwcpc_chain_remove(items, link);
	return hwcpc_linked(link, struct item, link);
}

static int step(struct hwcpc_ledger *ledger, struct partition *partition)
{
	int ret = book(ledger, partition);
	struct item *item;

	while ((item = take_item(&partition->begun))) {
		set_claim(ledger, partition, item, true);
		item->is_running = true;
		hwcpc_chain_add(&partition->running, &item->link);
	}
	while (!ret && (item = take_item(&partition->ended))) {
		set_claim(ledger, partition, item, false);
		if (item->owner == &item->own)
			ret = give(ledger, &item->own);
		free_account(&item->own);
	}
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

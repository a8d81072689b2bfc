// SPDX-License-Identifier: MIT
/* Holds samples back until their events are known, and gives both to the ledger in time order. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "error.h"
#include "ledger.h"
#include "names.h"
#include "pairing.h"
#include "reader.h"

#define LATE_NS		1000000000ull	/* how long an event may be held up */
#define HOLD_NS		(2 * LATE_NS)
#define HOLD_BYTES	(64u << 20)

struct hwcpc_attribution {
	struct hwcpc_ledger *ledger;
	struct hwcpc_pairing *pairing;
	/* Runs ahead of that one, to find the ends that have no begin. NULL once it is done. */
	struct hwcpc_pairing *scout;
	bool foreseeing;
	uint64_t scouted_ns;
	char *held;		/* samples of the GPU, from @head to @tail */
	size_t head;
	size_t tail;
	size_t capacity;
	uint64_t newest_ns;	/* where they end */
	bool has_booked;
	uint64_t booked_ns;	/* where they begin */
	uint64_t lost_until_ns;
	bool after_failure;	/* no dump has succeeded since one failed */
	uint64_t late;
	size_t nr_columns;
};

int hwcpc_attribution_open(struct hwcpc_attribution **result, const struct hwcpc_reader *reader,
			   const struct hwcpc_attribution_options *theirs)
{
	struct hwcpc_attribution_options options;
	struct hwcpc_attribution *attribution;
	int ret = hwcpc_copy_options(&options, sizeof(options), theirs);

	*result = NULL;
	if (ret)
		return ret;
	if (!options.decoder || !options.take_row)
		return hwcpc_fail(EINVAL, "an attribution needs a decoder, and a taker of rows");
	attribution = calloc(1, sizeof(*attribution));
	if (!attribution)
		return hwcpc_out_of_memory();
	attribution->nr_columns = hwcpc_decoder_batch(options.decoder)->nr_columns;
	attribution->ledger = hwcpc_ledger_open(&options);
	ret = attribution->ledger ? hwcpc_pairing_open(&attribution->pairing, reader, options.by) :
				    hwcpc_out_of_memory();
	if (!ret)
		ret = hwcpc_pairing_open(&attribution->scout, reader, options.by);
	if (ret) {
		hwcpc_attribution_close(attribution);
		errno = -ret;
		return ret;
	}
	*result = attribution;
	return 0;
}

void hwcpc_attribution_close(struct hwcpc_attribution *attribution)
{
	if (!attribution)
		return;
	hwcpc_ledger_close(attribution->ledger);
	hwcpc_pairing_close(attribution->pairing);
	hwcpc_pairing_close(attribution->scout);
	free(attribution->held);
	free(attribution);
}

static const struct hwcpc_sample_record *as_gpu_sample(const struct hwcpc_record *record)
{
	bool is_one = record->type == HWCPC_RECORD_SAMPLE && record->source == HWCPC_LAYOUT_GPU;

	return is_one ? (const void *)record : NULL;
}

static uint64_t earlier(uint64_t time_ns, uint64_t by_ns)
{
	return time_ns > by_ns ? time_ns - by_ns : 0;
}

/* Each group costs memory for each column, here and in a digest. */
static int next_activity(const struct hwcpc_attribution *attribution, struct hwcpc_pairing *pairing,
			 uint64_t until_ns, struct hwcpc_activity **activity)
{
	int ret = hwcpc_pairing_next(pairing, until_ns, activity);
	uint64_t nr_groups;

	if (ret <= 0 || (*activity)->group == HWCPC_NO_GROUP)
		return ret;
	nr_groups = (*activity)->group + 1;
	if (nr_groups * attribution->nr_columns <= HWCPC_MAX_GROUP_COLUMNS)
		return ret;
	return hwcpc_fail(E2BIG, "%u names or processes times %zu counters are more than %d: %s",
			  (unsigned int)nr_groups, attribution->nr_columns, HWCPC_MAX_GROUP_COLUMNS,
			  "choose fewer counters");
}

static int scout_until(struct hwcpc_attribution *attribution, uint64_t until_ns)
{
	struct hwcpc_activity *activity;
	int ret;

	while ((ret = next_activity(attribution, attribution->scout, until_ns, &activity)) > 0) {
		if (!(activity->flags & HWCPC_ACTIVITY_NO_BEGIN))
			continue;
		ret = hwcpc_pairing_expect(attribution->pairing, activity);
		if (ret)
			break;
	}
	return ret;
}

static int scout(struct hwcpc_attribution *attribution, struct hwcpc_span span)
{
	int ret = hwcpc_pairing_add(attribution->scout, span);
	const struct hwcpc_record *record;

	while ((record = hwcpc_span_take(&span)))
		if (as_gpu_sample(record))
			attribution->scouted_ns = as_gpu_sample(record)->end_ns;
	if (ret || attribution->scouted_ns <= LATE_NS)
		return ret;
	return scout_until(attribution, attribution->scouted_ns - LATE_NS);
}

static int end_scouting(struct hwcpc_attribution *attribution)
{
	int ret = attribution->scout ? scout_until(attribution, UINT64_MAX) : 0;

	hwcpc_pairing_close(attribution->scout);
	attribution->scout = NULL;
	attribution->foreseeing = false;
	return ret;
}

int hwcpc_attribution_foresee(struct hwcpc_attribution *attribution, struct hwcpc_span span)
{
	if (!attribution->scout || attribution->held)
		return hwcpc_fail(EINVAL, "a stream is foreseen before any of it is added");
	attribution->foreseeing = true;
	return scout(attribution, span);
}

/* Notes all that happens up to the end of @next or, if that is NULL, all that is left. */
static int note_events(struct hwcpc_attribution *attribution,
		       const struct hwcpc_sample_record *next)
{
	struct hwcpc_activity *activity;
	int ret;

	while ((ret = next_activity(attribution, attribution->pairing,
				    next ? next->end_ns : UINT64_MAX, &activity)) > 0) {
		uint64_t time_ns = activity->user ? activity->end_ns : activity->begin_ns;

		if (attribution->has_booked && time_ns < attribution->booked_ns) {
			attribution->late++;
			activity->flags |= HWCPC_ACTIVITY_LATE;
			hwcpc_ledger_doubt(attribution->ledger);
		}
		if (activity->kind != HWCPC_ACTIVITY_LOSS)
			ret = hwcpc_ledger_note(attribution->ledger, activity, next);
		else if (activity->end_ns > attribution->lost_until_ns)
			attribution->lost_until_ns = activity->end_ns;
		if (ret < 0)
			break;
	}
	return ret;
}

static void flag(struct hwcpc_attribution *attribution, struct hwcpc_sample_record *sample)
{
	bool unread = sample->flags & (HWCPC_SAMPLE_UNKNOWN | HWCPC_SAMPLE_IDLE | HWCPC_SAMPLE_OFF);

	sample->flags &= ~HWCPC_SAMPLE_EVENTS_LOST;
	if (sample->begin_ns < attribution->lost_until_ns)
		sample->flags |= HWCPC_SAMPLE_EVENTS_LOST;
	/* What is carried over a failed dump is work, which may be another's. */
	if (sample->flags & HWCPC_SAMPLE_CARRIED && attribution->after_failure)
		sample->flags |= HWCPC_SAMPLE_FAILED;
	attribution->after_failure = unread && (attribution->after_failure ||
						sample->flags & HWCPC_SAMPLE_FAILED);
}

/* Books the held samples from @from up to the head. */
static int book(struct hwcpc_attribution *attribution, size_t *from)
{
	struct hwcpc_span run = { attribution->held + *from, attribution->head - *from };

	*from = attribution->head;
	return hwcpc_ledger_add(attribution->ledger, run, attribution->booked_ns);
}

static int release_samples(struct hwcpc_attribution *attribution, uint64_t until_ns)
{
	size_t from = attribution->head;
	int ret = 0;

	while (!ret && attribution->head < attribution->tail) {
		struct hwcpc_sample_record *sample = (void *)(attribution->held + attribution->head);
		bool eventful;

		if (sample->end_ns > until_ns && attribution->tail - attribution->head <= HOLD_BYTES)
			break;
		if (sample->end_ns > until_ns && attribution->scout)
			ret = scout_until(attribution, sample->end_ns);
		eventful = hwcpc_pairing_due(attribution->pairing, sample->end_ns);
		if (eventful && !ret)
			ret = book(attribution, &from);
		if (eventful && !ret)
			ret = note_events(attribution, sample);
		flag(attribution, sample);
		attribution->head += sample->record.size;
		attribution->booked_ns = sample->end_ns;
		attribution->has_booked = true;
		if (eventful && !ret)
			ret = book(attribution, &from);
		if (eventful && !ret)
			ret = hwcpc_ledger_step(attribution->ledger);
	}
	return ret || from == attribution->head ? ret : book(attribution, &from);
}

static int hold(struct hwcpc_attribution *attribution, struct hwcpc_span span)
{
	size_t bytes = attribution->tail - attribution->head;
	const struct hwcpc_record *record;
	int ret;

	if (attribution->head > bytes || attribution->head > HOLD_BYTES / 2) {
		memmove(attribution->held, attribution->held + attribution->head, bytes);
		attribution->head = 0;
		attribution->tail = bytes;
	}
	ret = hwcpc_grow(&attribution->held, &attribution->capacity,
			 attribution->tail + span.bytes, 1);
	while (!ret && (record = hwcpc_span_take(&span))) {
		if (!as_gpu_sample(record))
			continue;
		memcpy(attribution->held + attribution->tail, record, record->size);
		attribution->tail += record->size;
		attribution->newest_ns = as_gpu_sample(record)->end_ns;
	}
	return ret;
}

int hwcpc_attribution_add(struct hwcpc_attribution *attribution, struct hwcpc_span span)
{
	int ret = attribution->foreseeing ? end_scouting(attribution) : 0;

	if (!ret)
		ret = hwcpc_pairing_add(attribution->pairing, span);
	if (!ret && attribution->scout)
		ret = scout(attribution, span);
	if (!ret)
		ret = hold(attribution, span);
	return ret ? ret : release_samples(attribution, earlier(attribution->newest_ns, HOLD_NS));
}

int hwcpc_attribution_finish(struct hwcpc_attribution *attribution)
{
	int ret = end_scouting(attribution);

	if (!ret)
		ret = release_samples(attribution, UINT64_MAX);
	hwcpc_pairing_finish(attribution->pairing, attribution->newest_ns);
	if (!ret)
		ret = note_events(attribution, NULL);
	if (!ret)
		ret = hwcpc_ledger_step(attribution->ledger);
	return ret ? ret : hwcpc_ledger_finish(attribution->ledger);
}

uint64_t hwcpc_attribution_late(const struct hwcpc_attribution *attribution)
{
	return attribution->late;
}

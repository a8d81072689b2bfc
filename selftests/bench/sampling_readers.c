// SPDX-License-Identifier: MIT
/* The two readers. Each looks at a sample's header and, unless it decodes, at nothing else. */
#include <err.h>

#include <hwcpc.h>

#include "bench.h"
#include "sampling.h"

static struct stock_reader stock;
static struct hwcpc_session *session;
static struct hwcpc_selection *to_decode;
static struct hwcpc_decoder *decoder;
/* Keeps the compiler from leaving the values unread. */
static volatile uint64_t digest;

static const char *open_stock(const struct stock_device *device, uint64_t period_ns)
{
	if (stock_reader_open(&stock, device, !device->nr_blocks, period_ns))
		err(1, "cannot start a reader on " STOCK_NODE);
	return stock.vinstr ? "vinstr" : "kinstr";
}

static void read_stock(struct delivery *delivery)
{
	if (stock_reader_next(&stock, &delivery->end_ns))
		err(1, "cannot read a sample from " STOCK_NODE);
	delivery->samples++;
	delivery->with_values++;
	delivery->value_bytes += stock.sample_bytes;
}

static void close_stock(void)
{
	stock_reader_close(&stock);
}

void contender_enable_decoding(void)
{
	struct hwcpc_gpu_info gpu;
	struct hwcpc_view *view;
	struct hwcpc_db *db;

	if (hwcpc_gpu_query(0, &gpu) || hwcpc_db_open(&db) ||
	    hwcpc_view_open_gpu(&view, db, &gpu) || hwcpc_selection_open(&to_decode, view) ||
	    hwcpc_selection_add(to_decode, gpu.driver == HWCPC_DRIVER_KGSL ? "default" : "*"))
		errx(1, "%s", hwcpc_error());
}

static void decode(struct hwcpc_span span)
{
	while (span.bytes) {
		if (hwcpc_decoder_decode(decoder, &span) < 0)
			errx(1, "%s", hwcpc_error());
		digest += bench_read_values(hwcpc_decoder_batch(decoder));
	}
}

static const char *open_session(const struct stock_device *device, uint64_t period_ns)
{
	struct hwcpc_session_options options = { .size = sizeof(options), .period_ns = period_ns };

	if (hwcpc_session_open(&session, &options) ||
	    (to_decode && hwcpc_decoder_open(&decoder, hwcpc_session_reader(session), to_decode, 0)))
		errx(1, "%s", hwcpc_error());
	return hwcpc_reader_start(hwcpc_session_reader(session))->path == HWCPC_PATH_DIRECT ?
	       "direct" : "ioctl";
}

static void count_sample(struct delivery *delivery, const struct hwcpc_sample_record *sample)
{
	if (sample->flags & HWCPC_SAMPLE_FAILED)
		errx(1, "a dump failed");
	delivery->samples++;
	delivery->end_ns = sample->end_ns;
	if (sample->value_bytes) {
		delivery->with_values++;
		delivery->value_bytes += sample->record.size;
	}
}

static void read_session(struct delivery *delivery)
{
	for (uint64_t before = delivery->samples; delivery->samples == before;) {
		const struct hwcpc_record *record;
		struct hwcpc_span span;
		int got = hwcpc_reader_read(hwcpc_session_reader(session), &span, -1);

		if (got <= 0)
			errx(1, "%s", got ? hwcpc_error() : "the session ended early");
		if (decoder)
			decode(span);
		while ((record = hwcpc_span_next(&span)))
			if (record->type == HWCPC_RECORD_SAMPLE)
				count_sample(delivery, (const void *)record);
	}
}

static void close_session(void)
{
	hwcpc_decoder_close(decoder);
	hwcpc_session_close(session);
}

const struct contender contenders[NR_CONTENDERS] = {
	{ "stock", open_stock, read_stock, close_stock },
	{ "hwcpc", open_session, read_session, close_session },
};

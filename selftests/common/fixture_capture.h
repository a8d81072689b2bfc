/* SPDX-License-Identifier: MIT */
/* A capture for tests of the harness to fill, and to read back. */
#ifndef HWCPC_TEST_FIXTURE_CAPTURE_H
#define HWCPC_TEST_FIXTURE_CAPTURE_H

#include "capture.h"
#include "expect.h"

#define MS 1000000ull

FIXTURE(capture) {
	struct capture capture;
};

FIXTURE_SETUP(capture)
{
}

FIXTURE_TEARDOWN(capture)
{
	capture_close(&self->capture);
}

/* Begins the fixture's capture anew, of a GPU with the RK3588's cores and slices. */
static inline struct capture *begin(FIXTURE_DATA(capture) * self, const char *product,
				    const char *counters)
{
	struct hwcpc_gpu_info gpu = capture_gpu(product, 0x50005, 4);

	capture_close(&self->capture);
	capture_open(&self->capture, &gpu, counters, false);
	return &self->capture;
}

/* Ends the capture, opens its decoder, and gives all its records. */
static inline struct hwcpc_span finish(struct capture *capture, unsigned int flags)
{
	struct hwcpc_span span;

	capture_finish(capture);
	must(hwcpc_decoder_open(&capture->decoder, capture->reader, capture->selection, flags));
	must(hwcpc_reader_read(capture->reader, &span, 0));
	return span;
}

/* Decodes the first batch of @span. */
static inline const struct hwcpc_batch *decode(struct capture *capture, struct hwcpc_span span)
{
	must(hwcpc_decoder_decode(capture->decoder, &span));
	return hwcpc_decoder_batch(capture->decoder);
}

/* Decodes the total of @span into the batch. */
static inline const struct hwcpc_tally *total(struct capture *capture, struct hwcpc_span span)
{
	must(hwcpc_decoder_add(capture->decoder, &span));
	return hwcpc_decoder_total(capture->decoder);
}

static inline uint64_t flagged(const struct hwcpc_tally *tally, uint32_t flag)
{
	return tally->flagged[__builtin_ctz(flag)];
}

#endif

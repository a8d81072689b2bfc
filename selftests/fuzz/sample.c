// SPDX-License-Identifier: MIT
#include "fuzz.h"

struct fuzz_sample fuzz_samples[FUZZ_NR_SAMPLES] = {
	{ .path = FUZZ_DIR "/corpus/capture/mali.hwcpc" },
	{ .path = FUZZ_DIR "/corpus/capture/adreno.hwcpc" },
};

void fuzz_open_samples(void)
{
	static struct hwcpc_db *db;

	require(!hwcpc_db_open(&db));
	for (size_t i = 0; i < FUZZ_NR_SAMPLES; i++) {
		struct fuzz_sample *sample = &fuzz_samples[i];

		require(!hwcpc_reader_open(&sample->reader, sample->path));
		require(hwcpc_reader_read(sample->reader, &sample->records, -1) == 1);
		require(!hwcpc_view_open_gpu(&sample->view, db, hwcpc_reader_gpu(sample->reader)));
	}
}

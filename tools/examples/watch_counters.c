// SPDX-License-Identifier: MIT
/* Prints how much the first GPU reads from memory, in each tenth of a second. */
#include <inttypes.h>
#include <stdio.h>

#include <hwcpc.h>

int main(void)
{
	struct hwcpc_session_options options = { .size = sizeof(options), .period_ns = 100000000 };
	struct hwcpc_selection *selection = NULL;
	struct hwcpc_decoder *decoder = NULL;
	struct hwcpc_session *session = NULL;
	struct hwcpc_view *view = NULL;
	struct hwcpc_db *db = NULL;
	struct hwcpc_gpu_info gpu;
	struct hwcpc_span span;
	int left = 10;

	if (hwcpc_gpu_query(0, &gpu) || hwcpc_db_open(&db) || hwcpc_view_open_gpu(&view, db, &gpu) ||
	    hwcpc_selection_open(&selection, view) ||
	    hwcpc_selection_add(selection, "MaliExtBusRdBt,MaliExtBusRdBy"))
		goto close;
	options.selection = selection;
	if (hwcpc_session_open(&session, &options) ||
	    hwcpc_decoder_open(&decoder, hwcpc_session_reader(session), selection, 0))
		goto close;

	while (left && hwcpc_reader_read(hwcpc_session_reader(session), &span, -1) > 0) {
		const struct hwcpc_batch *batch = hwcpc_decoder_batch(decoder);

		while (hwcpc_decoder_decode(decoder, &span) > 0) {
			for (size_t row = 0; left && row < batch->nr_rows; row++, left--) {
				if (batch->flags[row] & HWCPC_SAMPLE_UNKNOWN)
					puts("no values");
				else
					printf("%" PRIu64 " beats, %.0f bytes\n",
					       batch->columns[0]->integers[row],
					       batch->columns[1]->reals[row]);
			}
		}
	}
close:
	if (left)
		fprintf(stderr, "%s\n", *hwcpc_error() ? hwcpc_error() : "the GPU has gone");
	hwcpc_decoder_close(decoder);
	hwcpc_session_close(session);
	hwcpc_selection_close(selection);
	hwcpc_view_close(view);
	hwcpc_db_close(db);
	return !!left;
}

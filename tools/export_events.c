// SPDX-License-Identifier: MIT
#include "export.h"
#include "output.h"

int export_events(struct capture *capture, bool as_json)
{
	struct json json = { .line_depth = 2 };
	struct event_list list = { 0 };
	struct hwcpc_span span;

	if (!as_json)
		puts(EVENT_COLUMNS);
	while (!output_flush() && capture_next(capture, &span)) {
		event_list_add(&list, capture, span);
		/* A stream may be live, so its events are not held back to be sorted. */
		if (!as_json && !capture->is_file)
			csv_event_list(&list);
	}
	if (as_json) {
		json_begin(&json, NULL, '{');
		json_capture_start(&json, capture);
		json_event_list(&json, &list);
		json_capture_end(&json, capture);
		json_end(&json, '}');
	} else {
		csv_event_list(&list);
	}
	return capture_finish(capture);
}

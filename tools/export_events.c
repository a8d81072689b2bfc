// SPDX-License-Identifier: MIT
#include "export.h"
#include "output.h"

int export_events(struct capture *capture, bool as_json)
{
	struct json json = { .line_depth = 2 };
	struct event_list list = { 0 };
	struct hwcpc_span span;
	int status = 0;

	if (!as_json)
		puts(EVENT_COLUMNS);
	while (!status && !output_flush() && capture_next(capture, &span)) {
		status = event_list_add(&list, capture, span);
		/* A stream may be live, so its events are not held back to be sorted. */
		if (!as_json && !capture->is_file)
			status |= csv_event_list(&list);
	}
	if (as_json) {
		json_begin(&json, NULL, '{');
		json_capture_start(&json, capture);
		status |= json_event_list(&json, &list);
		json_capture_end(&json, capture);
		json_end(&json, '}');
	} else {
		status |= csv_event_list(&list);
	}
	return status ? status : capture_finish(capture);
}

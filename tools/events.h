/* SPDX-License-Identifier: MIT */
/* A capture's events: counted for a report, or listed for an export. Each takes every span. */
#ifndef TOOLS_EVENTS_H
#define TOOLS_EVENTS_H

#include "capture.h"

/* Starts as zeros. */
struct event_counts {
	uint64_t seen;
	uint64_t of_kind[HWCPC_EVENT_LOST + 1];	/* for the last, how many were lost */
	uint64_t trigger_ns;			/* of the first */
	char trigger[HWCPC_MAX_NAME_BYTES];
};

void event_counts_add(struct event_counts *counts, const struct capture *capture,
		      struct hwcpc_span span);
/* Members of the open object: "events" and "trigger_ns". */
void json_event_counts(struct json *json, const struct event_counts *counts);
/* Prints nothing if there are none. The samples begin at @first_ns. */
void print_event_counts(const struct event_counts *counts, uint64_t first_ns);

/* Starts as zeros. Writing it puts it in time order, and empties it. */
struct event_list {
	uint64_t seen;
	struct record_buffer records;
	size_t count;
	FILE *earlier;		/* those for which there was no room; NULL if none */
};

int event_list_add(struct event_list *list, const struct capture *capture, struct hwcpc_span span);
/* The member "events" of the open object. */
int json_event_list(struct json *json, struct event_list *list);

#define EVENT_COLUMNS "time_ns,kind,pid,track,value,name,detail"
int csv_event_list(struct event_list *list);

#endif

/* SPDX-License-Identifier: MIT */
/* The events that still matter once their time is cut off: open begins, the power and the clock. */
#ifndef TOOLS_IN_FORCE_H
#define TOOLS_IN_FORCE_H

#include <hwcpc.h>

/* Past this, the oldest is forgotten. */
#define MAX_IN_FORCE 1024

/* Starts as zeros, but for its first member. */
struct in_force {
	bool with_frames;	/* a mark is in force until the next of its name */
	size_t count;
	struct hwcpc_event_record *events[MAX_IN_FORCE];	/* the oldest first */
	uint32_t hashes[MAX_IN_FORCE];	/* of each; an event has the hash of those that it can end */
	size_t nr_states;
};

/* Forgets the event that @event ends, and returns whether there was one. */
bool in_force_end(struct in_force *list, const struct hwcpc_event_record *event);

/* The same, and keeps a copy of @event if it begins something. */
bool in_force_add(struct in_force *list, const struct hwcpc_event_record *event);

/* Whether it has any begin, as opposed to states. */
bool in_force_has_begin(const struct in_force *list);

void in_force_release(struct in_force *list);

#endif

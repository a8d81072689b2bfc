// SPDX-License-Identifier: MIT
/* The PMU and the netlink family, used as they are meant to be. */
#include <linux/perf_event.h>

#include <hwcpc/monitor.h>

#include "stress.h"

#define NR_EVENTS 4

const char *needs_pmu(void)
{
	return access(MACHINE_PMU, F_OK) ? "the module has no PMU" : NULL;
}

static void use_event(int fd)
{
	uint64_t before, after;

	SIM_CHECK(read(fd, &before, sizeof(before)) > 0, "cannot read an event");
	ioctl(fd, ONE_OF(PERF_EVENT_IOC_ENABLE, PERF_EVENT_IOC_DISABLE), 0);
	random_nap(20000);
	SIM_CHECK(read(fd, &after, sizeof(after)) > 0 && after >= before, "an event's count fell");
}

void disturb_pmu(void)
{
	int events[NR_EVENTS], count = 0;

	for (int i = 0; i < NR_EVENTS; i++) {
		struct hwcpc_counter_id id = common_counter();
		int fd = machine_open_event(shared->target_index, id.block, id.countable,
					    count && ONE_IN(2) ? events[0] : -1);

		tally(fd < 0 ? "pmu: events refused" : "pmu: events");
		if (fd >= 0)
			events[count++] = fd;
	}
	for (int i = 0; i < 2 * count; i++)
		use_event(events[random_below(count)]);
	while (count) {
		int i = (int)random_below(count);

		close(events[i]);
		events[i] = events[--count];
	}
}

static void check_list(const struct hwcpc_monitor *monitor)
{
	const struct hwcpc_listed_session *session;
	uint64_t last_id = 0;

	for (size_t i = 0; (session = hwcpc_monitor_session(monitor, i)); i++) {
		SIM_CHECK(session->id > last_id, "the sessions are not listed by id");
		last_id = session->id;
	}
	tally("netlink: lists");
}

void disturb_netlink(void)
{
	const struct hwcpc_notification *news;
	struct hwcpc_monitor *monitor = NULL;
	int err = hwcpc_monitor_open(&monitor) ?: hwcpc_monitor_subscribe(monitor);

	for (uint32_t left = random_below(8); !err && left; left--) {
		err = hwcpc_monitor_list(monitor);
		if (!err)
			check_list(monitor);
		while (!err && !ONE_IN(8) && hwcpc_monitor_read(monitor, &news, 5 * SIM_MS) == 1)
			tally("netlink: notifications");
	}
	SIM_CHECK(!err || round_has(ONLY(UNLOAD)), "netlink failed: %s", hwcpc_error());
	hwcpc_monitor_close(monitor);
}

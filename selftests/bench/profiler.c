// SPDX-License-Identifier: MIT
/* What a call of the simple API costs, beside the bare request to a session that it makes. */
#include <stdio.h>

#include <hwcpc.h>

#include "bench.h"
#include "source/port.h"

#define CALLS 1000

static int time_session(void)
{
	struct hwcpc_session_options options = { .size = sizeof(options) };
	struct hwcpc_session *session = NULL;
	int err = hwcpc_session_open(&session, &options);
	uint64_t began_ns = hwcpc_port_now_ns();
	struct hwcpc_span span;

	for (int i = 0; i < CALLS && !err; i++)
		err = hwcpc_session_sample(session) ||
		      hwcpc_reader_read(hwcpc_session_reader(session), &span, 0) != 1;
	if (!err)
		printf("%8.0f ns a sample: a session alone\n",
		       (double)(hwcpc_port_now_ns() - began_ns) / CALLS);
	hwcpc_session_close(session);
	return err;
}

static int time_profiler(const char *json)
{
	uint64_t opened_ns = hwcpc_port_now_ns(), began_ns;
	const struct hwcpc_sample *sample = NULL;
	struct hwcpc_profiler *profiler;
	int err = hwcpc_profiler_open(&profiler, json) || hwcpc_profiler_start(profiler);

	began_ns = hwcpc_port_now_ns();
	for (int i = 0; i < CALLS && !err; i++) {
		sample = hwcpc_profiler_sample(profiler);
		err = !sample;
	}
	if (!err)
		printf("%8.0f ns a sample: %zu values, started in %.1f ms, of %s\n",
		       (double)(hwcpc_port_now_ns() - began_ns) / CALLS, sample->nr_values,
		       (began_ns - opened_ns) / 1e6, json);
	hwcpc_profiler_close(profiler);
	return err;
}

int bench_profiler(int argc, char **argv)
{
	int err;

	if (argc < 2 || argv[1][0] == '-') {
		fputs("usage: hwcpc-bench profiler JSON...\n"
		      "Times a sample with each configuration, such as '{}'.\n", stderr);
		return 2;
	}
	err = time_session();
	for (int i = 1; i < argc && !err; i++)
		err = time_profiler(argv[i]);
	if (err)
		fprintf(stderr, "%s\n", hwcpc_error());
	return !!err;
}

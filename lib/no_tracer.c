// SPDX-License-Identifier: MIT
/* Takes the place of the tracer, in a build without libtracefs. */
#include <errno.h>

#include <hwcpc/tracer.h>

#include "error.h"

int hwcpc_tracer_open(struct hwcpc_tracer **tracer, const struct hwcpc_tracer_options *options)
{
	*tracer = NULL;
	return hwcpc_fail(ENOTSUP,
			  "this build cannot read the kernel's tracepoints: build it for Linux with libtracefs-dev and libtraceevent-dev installed");
}

void hwcpc_tracer_close(struct hwcpc_tracer *tracer)
{
}

void hwcpc_tracer_clear_stale(void)
{
}

const char *hwcpc_tracer_frame(const struct hwcpc_tracer *tracer)
{
	return NULL;
}

int hwcpc_tracer_fd(const struct hwcpc_tracer *tracer)
{
	return -1;
}

uint64_t hwcpc_tracer_triggered(struct hwcpc_tracer *tracer, const char **name)
{
	return 0;
}

int hwcpc_tracer_read(struct hwcpc_tracer *tracer, struct hwcpc_span *span, uint64_t until_ns)
{
	return 0;
}

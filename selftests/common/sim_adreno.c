// SPDX-License-Identifier: MIT
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "sim_adreno.h"

#define PERFCOUNTER_GET	0xc0140938
#define AN_HOUR_MS	"3600000"

/* After a gap as long as this, hwcpc cannot rule out a sleep that it did not see. */
#define MAY_SLEEP_NS	(60 * SIM_MS)

static const struct sim_gpu gpu = { &sim_kgsl, 0 };

const struct sim_gpu *const adreno = &gpu;

bool adreno_is_simulated(void)
{
	const char *directory = getenv("HWCPC_MODULES");
	char path[4096];
	int fd;

	if (sim_driver_exists(&sim_kgsl) || !directory)
		return sim_driver_exists(&sim_kgsl);
	snprintf(path, sizeof(path), "%s/sim_kgsl.ko", directory);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return false;
	SIM_CHECK(!syscall(SYS_finit_module, fd, "", 0), "cannot load %s: %s", path, strerror(errno));
	close(fd);
	return true;
}

void adreno_add(const char *settings)
{
	char all[200];

	adreno_clean_up();
	snprintf(all, sizeof(all), "open=1 %s", settings);
	sim_add(adreno, all);
	sim_write(ADRENO_TIMER, AN_HOUR_MS);
}

void adreno_set_up(const struct adreno_setup *setup)
{
	static const char *const modes[] = {
		[HWCPC_MODE_SELF_ATTACH] = "self-attach",
		[HWCPC_MODE_HAND_OVER] = "hand-over",
		[HWCPC_MODE_NO_MODULE] = "no-module",
	};

	adreno_add(setup->settings);
	setenv("HWCPC_MODE", modes[setup->mode], 1);
}

bool adreno_is_watched(const struct adreno_setup *setup)
{
	return setup->mode != HWCPC_MODE_NO_MODULE && sim_stat(adreno, "traced") &&
	       !(strstr(setup->settings, "legacy=1") && sim_stat(adreno, "cfi"));
}

int adreno_hold(uint32_t group, uint32_t countable)
{
	uint32_t argument[5] = { group, countable };
	int fd = open(ADRENO_NODE, O_RDWR | O_CLOEXEC);

	SIM_CHECK(fd >= 0 && !ioctl(fd, PERFCOUNTER_GET, argument),
		  "cannot hold countable %u of group %u: %s", countable, group, strerror(errno));
	return fd;
}

uint64_t adreno_total(const struct sim_run *run, uint32_t group, uint32_t countable)
{
	struct sim_counter counter = { HWCPC_BLOCK_ADRENO + group, 0, countable };

	return sim_stream_total(&run->stream, 0, sim_stream_find(&run->stream, counter));
}

void adreno_await_idle(struct sim_run *run)
{
	SIM_AWAIT(sim_run_fresh(run)->flags & HWCPC_SAMPLE_IDLE);
}

void adreno_finish(struct sim_run *run)
{
	const struct sim_stream *stream = &run->stream;

	sim_run_stop(run);
	sim_run_compare(run);
	for (size_t i = run->first; i < stream->nr_samples; i++) {
		/* A gap counts from the start of the read before, which is in the sample before. */
		uint64_t since_ns = i ? stream->samples[i - 1]->begin_ns : 0;
		uint32_t wrong = HWCPC_SAMPLE_INEXACT;

		if (stream->start->flags & HWCPC_START_KEEPS_AWAKE) {
			wrong |= HWCPC_SAMPLE_IDLE;
			if (stream->samples[i]->end_ns - since_ns > MAY_SLEEP_NS)
				wrong &= ~HWCPC_SAMPLE_RESET;
		}
		SIM_CHECK(!(stream->samples[i]->flags & wrong), "sample %zu has flags %#x", i,
			  stream->samples[i]->flags);
	}
}

void adreno_await_release(void)
{
	SIM_AWAIT(!sim_stat(adreno, "files") && !sim_stat(adreno, "reservations"));
}

void adreno_clean_up(void)
{
	if (!sim_exists(adreno))
		return;
	adreno_await_release();
	sim_remove(adreno);
}

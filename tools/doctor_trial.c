// SPDX-License-Identifier: MIT
/* A real sample, and what its session tells of the optional features. */
#include <errno.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include <hwcpc/tracer.h>

#include "describe.h"
#include "doctor.h"

#define TRIAL_NS	(NS_PER_S / 50)
#define TRACEFS		"/sys/kernel/tracing"
#define RELOAD		"make module && sudo rmmod hwcpc && sudo insmod hwcpc.ko    # or upgrade hwcpc-dkms, and reload"

void trial_sleep(uint64_t ns)
{
	nanosleep(&(struct timespec){ ns / NS_PER_S, ns % NS_PER_S }, NULL);
}

int trial_open(struct trial *trial, const struct gpu *gpu, uint64_t period_ns, uint32_t flags)
{
	const struct hwcpc_session_options options = {
		.size = sizeof(options), .gpu = gpu->info.index, .period_ns = period_ns, .flags = flags
	};
	struct hwcpc_selection *all = NULL;
	int err;

	*trial = (struct trial){ 0 };
	err = hwcpc_session_open(&trial->session, &options);
	if (err)
		return err;
	trial->reader = hwcpc_session_reader(trial->session);
	err = hwcpc_selection_open(&all, gpu->view) ?:
	      hwcpc_selection_add_recorded(all, trial->reader) ?:
	      hwcpc_decoder_open(&trial->decoder, trial->reader, all, HWCPC_DECODE_PER_CORE);
	hwcpc_selection_close(all);
	if (err)
		trial_close(trial);
	return err;
}

int trial_drain(struct trial *trial)
{
	struct hwcpc_span span;
	int result = hwcpc_reader_read(trial->reader, &span, 0);

	if (result > 0)
		result = hwcpc_decoder_add(trial->decoder, &span);
	return result < 0 && result != -EAGAIN ? result : 0;
}

void trial_close(struct trial *trial)
{
	hwcpc_decoder_close(trial->decoder);
	hwcpc_session_close(trial->session);
	*trial = (struct trial){ 0 };
}

/* Returns whether tracepoints can be recorded. */
static bool check_tracefs(void)
{
#ifdef HWCPC_NO_TRACEFS
	doctor_say(LEVEL_WARNING, "tracefs",
		   "sudo apt install libtracefs-dev libtraceevent-dev && make clean all",
		   "this build has no libtracefs, which tracepoints and spans need");
#else
	if (!access(TRACEFS "/instances", W_OK) || !access("/sys/kernel/debug/tracing/instances", W_OK))
		return true;
	if (errno == EACCES)
		doctor_say(LEVEL_WARNING, "tracefs", "sudo hwcpc ...",
			   "tracepoints and spans need the right to write in " TRACEFS);
	else if (machine_has(TRACEFS))
		doctor_say(LEVEL_WARNING, "tracefs",
			   line_of("%smount -t tracefs nodev " TRACEFS, doctor_sudo()).text,
			   "not mounted, and tracepoints and spans need it");
	else
		doctor_say(LEVEL_WARNING, "tracefs", "# Boot a kernel that has CONFIG_FTRACE",
			   "the kernel has none, and tracepoints and spans need it");
#endif
	return false;
}

static void check_jobs(const struct gpu *gpu, const struct hwcpc_start_record *start)
{
	bool csf = gpu->info.flags & HWCPC_GPU_CSF, traces = check_tracefs();
	const char *slots = "tracing/events/mali/mali_CSG_SLOT_RUNNING";

	if (traces)
		doctor_say(LEVEL_OK, "tracefs", NULL, "tracepoints can be recorded");
	if (driver_facts(gpu->info.driver)->lacks_jobs)
		doctor_say(LEVEL_NOTE, "jobs", NULL, "%s's jobs are not supported",
			   driver_name(gpu->info.driver));
	else if (start->flags & HWCPC_START_JOBS ||
		 (csf && traces && (machine_has(line_of("/sys/kernel/%s", slots).text) ||
				    machine_has(line_of("/sys/kernel/debug/%s", slots).text))))
		doctor_say(LEVEL_OK, "jobs", NULL, "the driver tells of its jobs");
	else if (csf ? !traces : start->mode == HWCPC_MODE_NO_MODULE)
		doctor_say(LEVEL_NOTE, "jobs", NULL, "not seen without %s",
			   csf ? "tracefs" : "the module");
	else if (!csf && !doctor_has_perfmon())
		doctor_say(LEVEL_WARNING, "jobs", "sudo hwcpc ...", "not seen without CAP_PERFMON");
	else
		doctor_say(LEVEL_WARNING, "jobs",
			   gpu->info.driver == HWCPC_DRIVER_KGSL ?
			   "# Boot a kernel that has CONFIG_TRACEPOINTS, and no CFI before Linux 6.1" :
			   csf ? "# Build kbase with CONFIG_MALI_SYSTEM_TRACE" :
				 "# Build kbase with CONFIG_MALI_GATOR_SUPPORT",
			   "not seen: the driver's tracepoints are missing, or cannot be hooked");
}

/* A module refuses the flags that were added after it. */
static void check_module_age(const struct gpu *gpu)
{
	struct trial trial;

	if (trial_open(&trial, gpu, 0, HWCPC_CONFIG_NO_DIRECT) == -EINVAL &&
	    strstr(hwcpc_error(), "unknown flags"))
		doctor_say(LEVEL_WARNING, "module", RELOAD,
			   "the one that is loaded is older than this command");
	trial_close(&trial);
}

static void say_sampled(const struct gpu *gpu, const struct hwcpc_start_record *start, uint32_t flags)
{
	doctor_say(LEVEL_OK, "trial", NULL, "sampled GPU %u, %s%s: %s %s, %s, %s path, %s",
		   gpu->info.index, hwcpc_view_display_name(gpu->view),
		   flags & HWCPC_SAMPLE_OFF ? ", which is off" :
		   flags & HWCPC_SAMPLE_IDLE ? ", which is idle" : "",
		   driver_name(gpu->info.driver),
		   *gpu->info.release ? gpu->info.release :
		   line_of("%u.%u", gpu->info.uapi_major, gpu->info.uapi_minor).text,
		   start->interface, path_name(start->path), mode_name(start->mode));
	if (*start->reason && start->mode != HWCPC_MODE_NO_MODULE)
		doctor_say(LEVEL_WARNING, "trial", NULL, "%s: %s",
			   start->flags & HWCPC_START_KEEPS_AWAKE ? "sampling keeps the GPU awake" :
								    "the faster path is not in use",
			   start->reason);
}

static uint32_t say_failed(unsigned int index, const char *cause)
{
	doctor_say(LEVEL_FAULT, "trial", NULL, "GPU %u cannot be sampled: %s", index, cause);
	return HWCPC_PATH_NONE;
}

static uint32_t take_sample(const struct gpu *gpu, struct trial *trial)
{
	const struct hwcpc_start_record *start = hwcpc_reader_start(trial->reader);
	uint32_t flags;

	trial_sleep(TRIAL_NS);
	if (hwcpc_session_sample(trial->session) || trial_drain(trial))
		return say_failed(gpu->info.index, hwcpc_error());
	hwcpc_decoder_total(trial->decoder);
	flags = hwcpc_decoder_batch(trial->decoder)->flags[0];
	if (flags & HWCPC_SAMPLE_UNKNOWN) {
		doctor_say(LEVEL_FAULT, "trial", line_of("%sdmesg | tail", doctor_sudo()).text,
			   "the driver of GPU %u failed to dump its counters", gpu->info.index);
		return HWCPC_PATH_NONE;
	}
	say_sampled(gpu, start, flags);
	check_jobs(gpu, start);
	return start->path;
}

uint32_t doctor_try(struct gpu *gpu, unsigned int index)
{
	struct hwcpc_gpu_info info;
	struct trial trial;
	uint32_t path;

	if (hwcpc_gpu_query(index, &info) || gpu_open(gpu, &info))
		return say_failed(index, hwcpc_error());
	if (doctor_uses_module())
		check_module_age(gpu);
	if (trial_open(&trial, gpu, 0, HWCPC_CONFIG_EVENTS))
		return say_failed(index, hwcpc_error());
	path = take_sample(gpu, &trial);
	trial_close(&trial);
	return path;
}

// SPDX-License-Identifier: MIT
/* Sessions on the simulated panfrost, in each mode. */
#include <sys/syscall.h>

#include "expect.h"
#include "sim_mali.h"

#define UNSTABLE_IOCTLS	"/sys/module/sim_panfrost/parameters/unstable_ioctls"
#define PERIOD_NS	(2 * SIM_MS)

static const struct sim_driver sim_panfrost = { "sim_panfrost", "panfrost", "renderD" };
static const struct sim_gpu display = { &sim_panfrost, 128 }, gpu = { &sim_panfrost, 129 };

static bool load_driver(void)
{
	int modules = open(getenv("HWCPC_MODULES") ?: "", O_DIRECTORY | O_CLOEXEC);
	int file = openat(modules, "sim_panfrost.ko", O_RDONLY | O_CLOEXEC);

	if (file >= 0)
		syscall(SYS_finit_module, file, "", 0);
	close(file);
	close(modules);
	return sim_driver_exists(&sim_panfrost);
}

static void remove_gpu(const struct sim_gpu *which)
{
	if (!sim_exists(which))
		return;
	sim_command(which, "hang off");
	SIM_AWAIT(!sim_stat(which, "files"));
	sim_remove(which);
}

FIXTURE(panfrost) { int unused; };

FIXTURE_VARIANT(panfrost) {
	const char *name;
	enum hwcpc_mode mode;
};

FIXTURE_VARIANT_ADD(panfrost, self_attach) { "self-attach", HWCPC_MODE_SELF_ATTACH };
FIXTURE_VARIANT_ADD(panfrost, hand_over) { "hand-over", HWCPC_MODE_HAND_OVER };
FIXTURE_VARIANT_ADD(panfrost, no_module) { "no-module", HWCPC_MODE_NO_MODULE };

/* As on most boards, there is no kbase, and another driver has the first render node. */
static void set_up(struct __test_metadata *_metadata, const char *mode)
{
	if (!load_driver())
		SKIP(return, "there is no simulated panfrost");
	if (sim_exists(mali_guest) && sim_is_bound(mali_guest))
		sim_set_bound(mali_guest, false);
	sim_write(UNSTABLE_IOCTLS, "Y");
	remove_gpu(&gpu);
	remove_gpu(&display);
	sim_add(&display, "driver=display");
	setenv("HWCPC_MODE", mode, 1);
}

static void clean_up(void)
{
	remove_gpu(&gpu);
	remove_gpu(&display);
	if (sim_exists(mali_guest) && !sim_is_bound(mali_guest))
		sim_set_bound(mali_guest, true);
}

FIXTURE_SETUP(panfrost)
{
	set_up(_metadata, variant->name);
}

FIXTURE_TEARDOWN_PARENT(panfrost)
{
	clean_up();
}

static struct sim_run *start(const char *settings, uint64_t period_ns)
{
	if (!sim_exists(&gpu))
		sim_add(&gpu, settings);
	return SIM_RUN(&gpu, .period_ns = period_ns);
}

static int try_start(void)
{
	const struct hwcpc_session_options options = { .size = sizeof(options) };
	struct hwcpc_session *session;

	return hwcpc_session_open(&session, &options);
}

static void work_and_finish(struct sim_run *run)
{
	sim_run_work(run);
	sim_run_finish(run);
}

TEST_F(panfrost, each_layout_is_exact)
{
	static const struct {
		const char *settings;
		uint64_t id, cores;
		uint32_t slices;
	} shapes[] = {
		{ "id=0x74021000 cores=0x3", 0x74021000, 0x3, 1 },
		{ "id=0x90930010 cores=0x50005 slices=4", 0x90930010, 0x50005, 4 },
		{ "id=0x08602000 cores=0xf", 0x08602000, 0xf, 1 },
		/* These dump by groups of four cores, and panfrost powers only the first. */
		{ "id=0x07201000 cores=0x3", 0x07201000, 0x3, 1 },
		{ "id=0x06200010 cores=0x3f", 0x06200010, 0xf, 1 },
		{ "id=0x69560010 cores=0xf", 0x69560010, 0xf, 1 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(shapes); i++) {
		struct sim_run *run = start(shapes[i].settings, PERIOD_NS);
		const struct hwcpc_gpu_info *info = run->stream.gpu;

		work_and_finish(run);
		EXPECT_EQ(shapes[i].id, info->gpu_id);
		EXPECT_EQ(shapes[i].cores, info->core_mask);
		EXPECT_EQ(shapes[i].slices, info->l2_slices);
		sim_run_close(run);
		remove_gpu(&gpu);
	}
}

TEST_F(panfrost, says_what_it_is_and_that_it_keeps_the_gpu_awake)
{
	struct sim_run *run = start("", 0);

	EXPECT_EQ(variant->mode, run->stream.start->mode);
	EXPECT_STREQ("panfrost", run->stream.start->interface);
	EXPECT_TRUE(run->stream.start->flags & HWCPC_START_KEEPS_AWAKE);
	EXPECT_EQ(HWCPC_DRIVER_PANFROST, run->stream.gpu->driver);
	EXPECT_STREQ("/dev/dri/renderD129", run->stream.gpu->node);
	EXPECT_EQ(1, run->stream.gpu->uapi_major);
	EXPECT_EQ(2, run->stream.gpu->uapi_minor);
}

TEST_F(panfrost, flags_idle_and_saturated_samples)
{
	const uint32_t flags = HWCPC_SAMPLE_IDLE | HWCPC_SAMPLE_INEXACT;
	struct sim_run *run = start("", 0);

	EXPECT_EQ(HWCPC_SAMPLE_IDLE, sim_run_sample(run)->flags & flags);
	sim_command(&gpu, "inject fe 0 6 1");
	EXPECT_EQ(0, sim_run_sample(run)->flags & flags);
	sim_command(&gpu, "inject fe 0 6 %llu", 1ull << 32);
	EXPECT_EQ(HWCPC_SAMPLE_SATURATED, sim_run_sample(run)->flags & flags);
}

TEST_F(panfrost, a_second_session_is_refused_until_the_first_ends)
{
	struct sim_run *run = start("", PERIOD_NS);

	sim_command(&gpu, "work steady");
	EXPECT_EQ(-EBUSY, try_start());
	EXPECT_ERROR("one user at a time");
	work_and_finish(run);
	sim_run_close(run);
	work_and_finish(start("", PERIOD_NS));
}

TEST_F(panfrost, the_parameter_is_named_if_it_is_off)
{
	struct hwcpc_gpu_info info;

	sim_add(&gpu, "");
	sim_write(UNSTABLE_IOCTLS, "N");
	EXPECT_EQ(0, hwcpc_gpu_query(0, &info));
	EXPECT_EQ(-EPERM, try_start());
	EXPECT_ERROR("echo Y > /sys/module/panfrost/parameters/unstable_ioctls");
}

TEST_F(panfrost, turning_the_parameter_off_ends_a_session)
{
	struct sim_run *run = start("", PERIOD_NS);

	sim_write(UNSTABLE_IOCTLS, "N");
	sim_run_drain(run);
	EXPECT_EQ(EPERM, run->stream.summary->error);
	EXPECT_NE(NULL, strstr(run->stream.summary->message, "unstable_ioctls"));
}

static void recover(struct __test_metadata *_metadata, struct sim_run *run)
{
	sim_command(&gpu, "work idle");
	sim_run_sample(run);
	EXPECT_LE(1u, sim_stream_count(&run->stream, HWCPC_SAMPLE_FAILED));
	EXPECT_LE(1u, sim_stream_count(&run->stream, HWCPC_SAMPLE_RESET));
	sim_run_rebase(run);
	work_and_finish(run);
}

TEST_F(panfrost, a_failed_dump_is_flagged_and_the_session_goes_on)
{
	struct sim_run *run = start("", 0);

	sim_command(&gpu, "work steady");
	sim_command(&gpu, "fail");
	sim_run_sample(run);
	recover(_metadata, run);
}

TEST_F(panfrost, a_dump_that_times_out_is_flagged_and_the_session_goes_on)
{
	struct sim_run *run = start("", 0);

	sim_command(&gpu, "hang on");
	sim_run_sample(run);
	sim_command(&gpu, "hang off");
	recover(_metadata, run);
}

TEST_F(panfrost, another_drivers_node_is_no_gpu)
{
	struct hwcpc_gpu_info info;

	EXPECT_EQ(-ENODEV, hwcpc_gpu_query(0, &info));
	EXPECT_EQ(-ENODEV, try_start());
	EXPECT_ERROR("no GPU");
	sim_add(&gpu, "");
	EXPECT_EQ(0, hwcpc_gpu_query(0, &info));
	EXPECT_EQ(-ENODEV, hwcpc_gpu_query(1, &info));
}

/* These need the module. */
FIXTURE(module) { int unused; };

FIXTURE_SETUP(module)
{
	set_up(_metadata, "hand-over");
}

FIXTURE_TEARDOWN_PARENT(module)
{
	clean_up();
}

TEST_F(module, unbind_ends_the_session_and_bind_allows_another)
{
	static const char *const modes[] = { "self-attach", "hand-over" };

	for (size_t i = 0; i < ARRAY_SIZE(modes); i++) {
		struct sim_run *run;

		setenv("HWCPC_MODE", modes[i], 1);
		run = start("", PERIOD_NS);
		sim_run_work(run);
		sim_command(&gpu, "work idle");
		sim_command(&gpu, "inject tiler 0 4 5");
		sim_set_bound(&gpu, false);
		sim_run_drain(run);
		EXPECT_EQ(ENODEV, run->stream.summary->error);
		sim_run_compare(run);
		sim_set_bound(&gpu, true);
	}
	work_and_finish(start("", PERIOD_NS));
}

/* That driver warns if it is sent anything but the question of its name. */
TEST_F(module, another_drivers_node_cannot_be_handed_over)
{
	static uint64_t scratch[HWCPC_LENT_BYTES / sizeof(uint64_t)];
	struct hwcpc_hand_over arg = {
		.scratch = (uintptr_t)scratch,
		.fd = open("/dev/dri/renderD128", O_RDWR | O_CLOEXEC),
		.node = "/dev/dri/renderD128",
	};
	int device = open(SIM_DEVICE, O_RDWR | O_CLOEXEC);
	struct hwcpc_status status;

	ASSERT_EQ(-1, ioctl(device, HWCPC_IOC_HAND_OVER, &arg));
	EXPECT_EQ(ENOTTY, errno);
	ASSERT_EQ(0, ioctl(device, HWCPC_IOC_STATUS, &status));
	EXPECT_STREQ("/dev/dri/renderD128 is not panfrost's, but 'display'", status.message);
	close(arg.fd);
}

TEST_HARNESS_MAIN

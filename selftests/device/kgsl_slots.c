// SPDX-License-Identifier: MIT
/* An Adreno's counters are reserved all or nothing, in slots that other programs want too. */
#include <math.h>

#include "expect.h"
#include "sim_adreno.h"

#define EIGHT_PC "PC.1,PC.2,PC.3,PC.4,PC.5,PC.6,PC.7,PC.8"

ADRENO_FIXTURE(slots, true);
ADRENO_EACH_MODE(slots, a650, A650);

static void check_reserved(long count)
{
	SIM_AWAIT(sim_stat(adreno, "reservations") == count);
}

static struct hwcpc_profiler *profile(const char *members)
{
	struct hwcpc_profiler *profiler;
	char json[256];

	snprintf(json, sizeof(json), "{\"gpu_index\": %u%s}", sim_index(adreno), members);
	SIM_CHECK(!hwcpc_profiler_open(&profiler, json) && !hwcpc_profiler_start(profiler), "%s",
		  hwcpc_error());
	return profiler;
}

static const struct hwcpc_sample *take(struct hwcpc_profiler *profiler)
{
	const struct hwcpc_sample *sample = hwcpc_profiler_sample(profiler);

	SIM_CHECK(sample, "%s", hwcpc_error());
	return sample;
}

TEST_F(slots, order_and_duplicates_change_no_value)
{
	static const struct {
		const char *name;
		unsigned int group, countable;
	} counters[] = {
		{ "SP_BUSY_CYCLES", 10, 0 }, { "PC_VS_INVOCATIONS", 2, 26 }, { "HLSQ_QUADS", 4, 8 },
		{ "TP_OUTPUT_PIXELS", 9, 10 }, { "SP_STALL_CYCLES_TP", 10, 4 }, { "RB_Z_FAIL", 11, 18 },
		{ "CP_BUSY_CYCLES", 0, 2 }, { "PC_VERTEX_HITS", 2, 20 }, { "TP_BUSY_CYCLES", 9, 0 },
		{ "SP_ALU_WORKING_CYCLES", 10, 1 }, { "LRZ_TOTAL_PIXEL", 25, 17 },
	};
	const size_t count = ARRAY_SIZE(counters);

	/* Each stride visits all eleven in another order, and then the first again. */
	for (size_t stride = 1; stride < count; stride += 3) {
		struct hwcpc_profiler *profiler = profile(", \"gpu\": [\"SP.9\"]");
		const struct hwcpc_sample *sample;
		char names[512], *end = names;

		for (size_t i = 0; i <= count; i++)
			end += sprintf(end, "%s,", counters[i * stride % count].name);
		hwcpc_profiler_stop(profiler);
		ASSERT_EQ(0, hwcpc_profiler_enable(profiler, names));
		ASSERT_EQ(0, hwcpc_profiler_start(profiler));
		check_reserved(count);
		for (size_t i = 0; i < count; i++)
			sim_command(adreno, "inject %u %u %zu", counters[i].group,
				    counters[i].countable, 100 + i);
		sample = take(profiler);
		for (size_t i = 0; i < count; i++)
			EXPECT_TRUE(hwcpc_sample_value(sample, counters[i].name) == 100 + i);
		hwcpc_profiler_close(profiler);
	}
}

TEST_F(slots, a_ninth_counter_is_refused)
{
	struct sim_run *run;

	EXPECT_NE(0, sim_run_refusal(adreno, "CP.2," EIGHT_PC ",PC.9"));
	EXPECT_ERROR("PC");
	EXPECT_ERROR("8 slots");
	adreno_await_release();

	run = SIM_RUN(adreno, .names = EIGHT_PC);
	sim_run_work(run);
	adreno_finish(run);
}

TEST_F(slots, another_program_is_named_and_keeps_its_slot)
{
	int rival = adreno_hold(ADRENO_PC, 30);

	EXPECT_EQ(EBUSY, sim_run_refusal(adreno, "CP.2," EIGHT_PC));
	EXPECT_ERROR("group PC has 8 slots, of which the driver or other programs hold 1");
	EXPECT_ERROR("stop the other profiler");
	check_reserved(1);
	close(rival);
	sim_run_close(SIM_RUN(adreno, .names = EIGHT_PC));
}

TEST_F(slots, the_drivers_bus_slots_can_only_be_shared)
{
	struct sim_run *run;

	EXPECT_EQ(EBUSY, sim_run_refusal(adreno, "SP.0,VBIF.10"));
	EXPECT_ERROR("VBIF has 4 slots");
	adreno_await_release();

	run = SIM_RUN(adreno, .names = "VBIF.34,VBIF.47");
	sim_run_work(run);
	adreno_finish(run);
}

TEST_F(slots, sessions_and_programs_share_a_full_group)
{
	int rival = adreno_hold(ADRENO_PC, 3);
	struct sim_run *first = SIM_RUN(adreno, .period_ns = SIM_MS, .names = EIGHT_PC);
	struct sim_run *second = SIM_RUN(adreno, .period_ns = 3 * SIM_MS, .names = EIGHT_PC);

	sim_run_work(second);
	close(rival);
	sim_run_work(first);
	adreno_finish(first);
	sim_run_close(first);
	check_reserved(8);
	sim_run_work(second);
	adreno_finish(second);
}

TEST_F(slots, defaults_leave_out_a_full_group)
{
	struct sim_run *run;

	for (int countable = 100; countable < 112; countable++)
		sim_command(adreno, "hold %d %d", ADRENO_TP, countable);
	run = SIM_RUN(adreno, .period_ns = SIM_MS);
	for (size_t i = 0; i < run->stream.nr_counters; i++)
		EXPECT_NE(HWCPC_BLOCK_ADRENO + ADRENO_TP + 0u, run->stream.counters[i].block);
	sim_run_work(run);
	adreno_finish(run);
}

TEST_F(slots, a_failed_reservation_gives_back_the_others)
{
	for (int skip = 0; skip < 3; skip++) {
		sim_command(adreno, "fail-get %d 1 %d", ENOMEM, skip);
		EXPECT_EQ(ENOMEM, sim_run_refusal(adreno, "PC.1,TP.0,SP.0"));
		EXPECT_ERROR(((const char *[]){ "group PC", "group TP", "group SP" })[skip]);
		adreno_await_release();
	}
	sim_command(adreno, "fail-read %d 1 0", ENOMEM);
	EXPECT_EQ(ENOMEM, sim_run_refusal(adreno, "PC.1,TP.0,SP.0"));
	adreno_await_release();
}

TEST_F(slots, what_the_chip_lacks_is_named)
{
	EXPECT_EQ(ENOENT, sim_run_refusal(adreno, "SP.0,SP_PIXELS"));
	EXPECT_ERROR("SP_PIXELS");

	/* Only the driver knows that this one has no binning pipe. */
	adreno_add(A740 " bv=0");
	EXPECT_EQ(ENOENT, sim_run_refusal(adreno, "SP.0,BV_SP.0"));
	EXPECT_ERROR("no group BV_SP: leave its counters out");
	adreno_await_release();
}

TEST_F(slots, an_unknown_chip_records_by_position)
{
	struct sim_run *run;

	adreno_add("id=0x51000000 generation=8");
	EXPECT_EQ(EINVAL, sim_run_refusal(adreno, NULL));
	EXPECT_ERROR("0x51000000");
	EXPECT_ERROR("-e CP.0");
	adreno_await_release();

	run = SIM_RUN(adreno, .names = "CP.0,SP.1");
	sim_run_work(run);
	adreno_finish(run);
}

TEST_F(slots, a_closed_gate_is_named_and_left_closed)
{
	sim_write(ADRENO_GATE, "0");
	for (int attempt = 0; attempt < 2; attempt++) {
		EXPECT_EQ(EPERM, sim_run_refusal(adreno, NULL));
		EXPECT_ERROR("echo 1 > " ADRENO_GATE);
		EXPECT_ERROR("echo 0 > " ADRENO_GATE);
	}
	adreno_await_release();
	EXPECT_EQ(0, sim_stat(adreno, "gets") + sim_stat(adreno, "boots"));
}

TEST_F(slots, a_driver_with_no_gate_needs_none)
{
	struct sim_run *run;

	adreno_add(A650 " gated=0 open=0");
	run = SIM_RUN(adreno, .period_ns = SIM_MS);
	sim_run_work(run);
	adreno_finish(run);
}

TEST_F(slots, a_profiler_begins_with_the_portable_counters)
{
	static const char *const chips[] = { A530, A650, A740, A830 };

	for (size_t i = 0; i < ARRAY_SIZE(chips); i++) {
		struct hwcpc_profiler *profiler;
		const struct hwcpc_sample *sample;

		adreno_add(chips[i]);
		profiler = profile("");
		sim_command(adreno, "work steady");
		sample = take(profiler);
		EXPECT_TRUE(hwcpc_sample_value(sample, "GpuCycles") > 0);
		EXPECT_TRUE(hwcpc_sample_value(sample, "Pixels") > 0);
		EXPECT_TRUE(hwcpc_sample_value(sample, "ExternalMemoryReadBytes") > 0);
		hwcpc_profiler_close(profiler);
	}
}

/* The first counter had 100 events before a change of counters, and 20 after. */
static void check_whole_or_flagged(const struct hwcpc_sample *sample)
{
	const struct hwcpc_value *value = sample->values[0];

	SIM_CHECK(value->count == (value->flags & HWCPC_SAMPLE_RESET ? 20 : 120),
		  "%s is %g, with flags %#x", value->name, value->value, value->flags);
}

TEST_F(slots, a_profiler_changes_its_counters_while_running)
{
	struct hwcpc_profiler *profiler = profile(", \"gpu\": [\"SP.0\", \"PC.30\"]");
	const struct hwcpc_sample *sample;

	sim_command(adreno, "inject %d 0 100", ADRENO_SP);
	/* These fit only once the old ones have been given back. */
	EXPECT_EQ(0, hwcpc_profiler_enable(profiler, "SP.0," EIGHT_PC))
		TH_LOG("%s", hwcpc_error());
	sim_command(adreno, "inject %d 0 20 ; inject %d 8 7", ADRENO_SP, ADRENO_PC);
	sample = take(profiler);
	check_whole_or_flagged(sample);
	EXPECT_TRUE(hwcpc_sample_value(sample, "PC.8") == 7);
	EXPECT_TRUE(isnan(hwcpc_sample_value(sample, "PC.30")));
	check_reserved(9);
	hwcpc_profiler_close(profiler);
}

TEST_F(slots, a_profiler_keeps_its_counters_if_new_ones_do_not_fit)
{
	struct hwcpc_profiler *profiler = profile(", \"gpu\": [\"SP.0\"]");
	int rival = adreno_hold(ADRENO_PC, 30);

	sim_command(adreno, "inject %d 0 100", ADRENO_SP);
	EXPECT_EQ(-EBUSY, hwcpc_profiler_enable(profiler, EIGHT_PC));
	EXPECT_ERROR("8 slots");
	sim_command(adreno, "inject %d 0 20", ADRENO_SP);
	check_whole_or_flagged(take(profiler));
	check_reserved(2);
	close(rival);
	hwcpc_profiler_close(profiler);
}

/* The library checks names first, so these reach the source only through the device. */
ADRENO_FIXTURE(device, true);
ADRENO_VARIANT(device, a650, A650, SELF_ATTACH);

static void check_refused(const struct hwcpc_counter_id *ids, uint32_t count, int error,
			  const char *cause)
{
	struct hwcpc_config config = {
		.gpu = sim_index(adreno), .counters = (uintptr_t)ids, .nr_counters = count,
	};
	struct hwcpc_status status = { 0 };
	int fd = open(SIM_DEVICE, O_RDONLY | O_CLOEXEC);
	int result = ioctl(fd, HWCPC_IOC_START, &config) ? errno : 0;

	ioctl(fd, HWCPC_IOC_STATUS, &status);
	SIM_CHECK(result == error && strstr(status.message, cause), "got error %d, '%s', not '%s'",
		  result, status.message, cause);
	adreno_await_release();
	close(fd);
}

TEST_F(device, refuses_what_cannot_be_counted)
{
	static const struct {
		struct hwcpc_counter_id id;
		int error;
		const char *cause;
	} cases[] = {
		{ { HWCPC_BLOCK_ADRENO + ADRENO_SP, 0xffffffff }, EINVAL, "not a countable" },
		{ { HWCPC_BLOCK_ADRENO + ADRENO_SP, 0xfffffffe }, EINVAL, "not a countable" },
		{ { HWCPC_BLOCK_ADRENO + 0x37, 0 }, EINVAL, "no block" },
		{ { HWCPC_BLOCK_TILER, 4 }, EINVAL, "no block" },
		{ { HWCPC_BLOCK_ADRENO + 0x31, 0 }, ENOENT, "no group BV_SP" },
		{ { HWCPC_BLOCK_ADRENO + 0x0e, 3 }, EINVAL, "countable 3 of group VBIF_PWR" },
	};
	struct hwcpc_counter_id ids[9];

	for (uint32_t i = 0; i < ARRAY_SIZE(ids); i++)
		ids[i] = (struct hwcpc_counter_id){ HWCPC_BLOCK_ADRENO + ADRENO_PC, i };
	check_refused(ids, 9, EBUSY, "group PC has 8 slots, and 9 counters need one");
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		ids[1] = cases[i].id;
		check_refused(ids, 2, cases[i].error, cases[i].cause);
	}
}

TEST_F(device, a_refused_hand_over_leaves_nothing_on_the_file)
{
	static char scratch[HWCPC_LENT_BYTES];
	const struct hwcpc_counter_id ids[] = {
		{ HWCPC_BLOCK_ADRENO + ADRENO_SP, 0 }, { HWCPC_BLOCK_ADRENO + ADRENO_VBIF, 10 },
	};
	struct hwcpc_hand_over request = {
		.config = { .counters = (uintptr_t)ids, .nr_counters = ARRAY_SIZE(ids) },
		.scratch = (uintptr_t)scratch,
		.fd = open(ADRENO_NODE, O_RDWR | O_CLOEXEC),
	};
	int fd = open(SIM_DEVICE, O_RDONLY | O_CLOEXEC);

	EXPECT_EQ(EBUSY, ioctl(fd, HWCPC_IOC_HAND_OVER, &request) < 0 ? errno : 0);
	EXPECT_EQ(2, sim_stat(adreno, "gets"));
	EXPECT_EQ(0, sim_stat(adreno, "reservations"));
}

TEST_F(device, reserves_a_duplicate_once)
{
	static const struct hwcpc_counter_id ids[] = {
		{ HWCPC_BLOCK_ADRENO + ADRENO_SP, 4 }, { HWCPC_BLOCK_ADRENO + ADRENO_PC, 2 },
		{ HWCPC_BLOCK_ADRENO + ADRENO_SP, 0 }, { HWCPC_BLOCK_ADRENO + ADRENO_SP, 4 },
	};
	struct sim_run *run = SIM_RUN(adreno, .read_bytes = 4096, .counters = ids, .nr_counters = 4);

	EXPECT_EQ(3, sim_stat(adreno, "reservations"));
	sim_run_work(run);
	adreno_finish(run);
}

TEST_F(device, an_unbound_driver_ends_the_session)
{
	struct sim_run *run = SIM_RUN(adreno, .period_ns = SIM_MS, .read_bytes = 4096);

	sim_run_work(run);
	sim_set_bound(adreno, false);
	sim_run_drain(run);
	EXPECT_EQ(ENODEV, run->stream.summary->error);
	EXPECT_EQ(0, sim_stat(adreno, "reservations"));
}

TEST_HARNESS_MAIN

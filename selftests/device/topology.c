// SPDX-License-Identifier: MIT
/* GPUs whose shape is easy to get wrong, from the driver through to decoded values. */
#include <kselftest_harness.h>

#include "sim_mali.h"

/* Decodes the total of one counter over a finished run. */
static const struct hwcpc_column *total_of(const struct sim_run *run, const char *name,
					   struct hwcpc_view **view)
{
	struct hwcpc_selection *selection;
	struct hwcpc_decoder *decoder;
	struct hwcpc_reader *reader;
	struct hwcpc_span span;
	struct hwcpc_db *db;

	SIM_CHECK(!hwcpc_reader_open_memory(&reader, run->stream.data, run->stream.bytes) &&
		  !hwcpc_db_open(&db) && !hwcpc_view_open_gpu(view, db, hwcpc_reader_gpu(reader)) &&
		  !hwcpc_selection_open(&selection, *view) &&
		  !hwcpc_selection_add(selection, name) &&
		  !hwcpc_decoder_open(&decoder, reader, selection, 0), "%s", hwcpc_error());
	while (hwcpc_reader_read(reader, &span, -1) > 0)
		hwcpc_decoder_add(decoder, &span);
	hwcpc_decoder_total(decoder);
	return hwcpc_decoder_batch(decoder)->columns[0];
}

MALI_FIXTURE(rk3588);
MALI_EACH_WAY(rk3588);

TEST_F(rk3588, has_four_cores_among_the_holes)
{
	static const int cores[] = { 0, 2, 16, 18 };
	struct sim_run *run = SIM_RUN(mali, .period_ns = 0);
	struct hwcpc_view *view;

	for (int i = 0; i < 4; i++)
		sim_command(mali, "inject core %d 26 %d", cores[i], 10 * (i + 1));
	sim_run_finish(run);
	EXPECT_EQ(0x50005u, run->stream.gpu->core_mask);
	EXPECT_EQ(100u, total_of(run, "MaliCoreActiveCy", &view)->integers[0]);
	EXPECT_STREQ("Mali-G610", hwcpc_view_product(view)->name);
}

MALI_FIXTURE(gpu);

TEST_F(gpu, has_its_slices_from_the_feature_registers)
{
	struct hwcpc_gpu_info info;

	sim_add(mali, "slices=4 l2_features=0x07120306");
	ASSERT_EQ(0, hwcpc_gpu_query(sim_index(mali), &info));
	EXPECT_EQ(4u, info.l2_slices);
	EXPECT_EQ(256u << 10, info.l2_slice_bytes);
	EXPECT_EQ(128u, info.bus_bits);
}

TEST_F(gpu, is_described_as_its_driver_does)
{
	struct hwcpc_gpu_info info;

	sim_add(mali, "release=r54 id=0x0e080000f0000100 slots=128 mhz=1200");
	ASSERT_EQ(0, hwcpc_gpu_query(sim_index(mali), &info));
	EXPECT_EQ(0x0e080000f0000100u, info.gpu_id);
	EXPECT_EQ(HWCPC_GPU_CSF, info.flags);
	EXPECT_EQ(128u, info.block_slots);
	EXPECT_EQ(1200000u, info.max_khz);
	EXPECT_EQ(1, info.uapi_major);
	EXPECT_EQ(38, info.uapi_minor);
	EXPECT_NE(NULL, strstr(info.release, "r54p0"));
	EXPECT_EQ(0, memcmp(&info, SIM_RUN(mali, 0)->stream.gpu, sizeof(info)));
}

TEST_F(gpu, that_the_database_lacks_decodes_by_position)
{
	struct hwcpc_view *view;
	struct sim_run *run;

	sim_add(mali, "id=0xe9e90000");
	run = SIM_RUN(mali, .period_ns = 0);
	sim_command(mali, "inject core 2 17 40");
	sim_command(mali, "inject core 16 17 2");
	sim_run_finish(run);
	EXPECT_EQ(42u, total_of(run, "core.17", &view)->integers[0]);
	EXPECT_STREQ("0xe9e90000", hwcpc_view_display_name(view));
}

TEST_F(gpu, with_nonsense_in_coherency_group_0_has_all_its_cores)
{
	const uint64_t cores = 0x77777777;
	struct hwcpc_view *view;
	struct sim_run *run;

	sim_add(mali, "release=r38 csf=0 id=0x92021010 cores=0x77777777 group0=0x301");
	run = SIM_RUN(mali, .period_ns = 0);
	sim_command(mali, "inject fe 0 6 1000");
	for (int core = 0; core < 32; core++)
		if (cores >> core & 1)
			sim_command(mali, "inject core %d 53 1000", core);
	sim_run_finish(run);
	EXPECT_EQ(cores, run->stream.gpu->core_mask);
	EXPECT_TRUE(total_of(run, "MaliAnyUtil", &view)->reals[0] == 100);
}

TEST_F(gpu, with_the_highest_core_numbers_is_exact)
{
	struct sim_run *run;

	sim_add(mali, "cores=0x8000000100000001 slices=16 slots=128 csgs=31");
	run = SIM_RUN(mali, .period_ns = 0);
	sim_run_work(run);
	sim_run_finish(run);
	mali_check_path(run, MALI_KINSTR, HWCPC_PATH_DIRECT);
}

TEST_HARNESS_MAIN

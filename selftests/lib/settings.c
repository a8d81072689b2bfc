// SPDX-License-Identifier: MIT
/* Configurations in JSON, and the names of the CPU's counters. */
#include "expect.h"

TEST(hwcpipe_s_own_example_works)
{
	struct hwcpc_settings *settings;

	ASSERT_EQ(0, hwcpc_settings_open(&settings,
					 "{\"cpu\": [\"Cycles\", \"Instructions\"],\n"
					 " \"gpu\": [\"GpuCycles\", \"Instructions\"]}"));
	EXPECT_STREQ("GpuCycles\nInstructions\nCpuCycles\nCpuInstructions\n", settings->counters);
	EXPECT_EQ(0u, settings->period_ns);
	EXPECT_EQ(HWCPC_CPU_DEFAULT, settings->cpu_scope);
	hwcpc_settings_close(settings);
}

TEST(a_file_as_an_editor_saves_it_is_the_same)
{
	struct hwcpc_settings *settings;

	ASSERT_EQ(0, hwcpc_settings_open(&settings,
					 "\xef\xbb\xbf{\r\n\"CPU\": [\" cache-misses \", \"BRANCHES\"],\r\n"
					 "\"Rate\": 0.5, \"gpu_index\": 2, \"cpu_scope\": \"System\"}\r\n"));
	EXPECT_STREQ("CpuCacheMisses\nCpuBranchInstructions\n", settings->counters);
	EXPECT_EQ(2000000000u, settings->period_ns);
	EXPECT_EQ(2u, settings->gpu);
	EXPECT_EQ(HWCPC_CPU_SYSTEM, settings->cpu_scope);
	hwcpc_settings_close(settings);
}

TEST(each_fault_is_named)
{
	static const char *const cases[][2] = {
		{ "{\r\n \"gpu\": [\"\xc3\xa9\" \"b\"]}", "configuration:2:14: not valid JSON" },
		{ "\xef\xbb\xbf{} x", "configuration:1:4: not valid JSON" },
		{ "", "configuration:1:1: not valid JSON" },
		{ "[]", "not an object" },
		{ "{\"gpus\": []}", "no key 'gpus'; did you mean gpu" },
		{ "{\"zzz\": 1}", "the keys are cpu, gpu" },
		{ "{\"cpu\": [\"Cylces\"]}", "did you mean CpuCycles" },
		{ "{\"cpu\": \"Cycles\"}", "must be a list" },
		{ "{\"gpu\": [1]}", "only names" },
		{ "{\"gpu\": [\"a\"], \"GPU\": [\"b\"]}", "given twice" },
		{ "{\"gpu\": [], \"cpu\": []}", "are empty" },
		{ "{\"rate\": 0}", "\"rate\" must be" },
		{ "{\"rate\": 100001}", "\"rate\" must be" },
		{ "{\"rate\": \"fast\"}", "\"rate\" must be" },
		{ "{\"gpu_index\": 0.5}", "whole number" },
		{ "{\"cpu_scope\": \"threads\"}", "did you mean thread?" },
	};
	struct hwcpc_settings *settings;

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		EXPECT_GT(0, hwcpc_settings_open(&settings, cases[i][0]));
		EXPECT_ERROR(cases[i][1]);
		EXPECT_EQ(NULL, settings);
	}
}

TEST(size_has_a_limit)
{
	static char text[HWCPC_MAX_SETTINGS_BYTES + 2];
	struct hwcpc_settings *settings;

	memset(text, 'a', HWCPC_MAX_SETTINGS_BYTES);
	*stpcpy(text, "{\"cpu\":[\"*\"],\"gpu\":[\"") = 'a';
	strcpy(text + HWCPC_MAX_SETTINGS_BYTES - 3, "\"]}");
	ASSERT_EQ(0, hwcpc_settings_open(&settings, text));
	EXPECT_NE(NULL, strstr(settings->counters, "a\nCpuCycles\n"));
	hwcpc_settings_close(settings);

	text[HWCPC_MAX_SETTINGS_BYTES] = ' ';
	EXPECT_EQ(-EFBIG, hwcpc_settings_open(&settings, text));
	EXPECT_EQ(-EFBIG, hwcpc_settings_open_file(&settings, "/dev/zero"));
	EXPECT_ERROR("limit of 65536 bytes");
	EXPECT_EQ(-EISDIR, hwcpc_settings_open_file(&settings, "/"));
}

TEST(cpu_names_are_taken_out_of_a_list)
{
	char list[] = "cpu-cycles, A,cpu_bound=min(B,CpuX),\r\n CpuCache* ,C";
	char wrong[] = "CpuCacheMiss";
	uint32_t set = 0;

	EXPECT_EQ(3, hwcpc_cpu_take_names(list, &set));
	EXPECT_STREQ(" A,cpu_bound=min(B,CpuX),C", list);
	EXPECT_EQ(1u << HWCPC_CPU_CYCLES | 1u << HWCPC_CPU_CACHE_REFERENCES |
		  1u << HWCPC_CPU_CACHE_MISSES, set);
	EXPECT_EQ(-ENOENT, hwcpc_cpu_take_names(wrong, &set));
	EXPECT_ERROR("did you mean CpuCacheMisses");
}

TEST_HARNESS_MAIN

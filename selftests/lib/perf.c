// SPDX-License-Identifier: MIT
/*
 * The CPU's counters, on PMUs that a made-up sysfs describes. Their events are the kernel's count
 * of page faults, which any machine has and a test can control.
 */
#include <pthread.h>
#include <sys/mman.h>

#include "expect.h"
#include "perf_event.h"

#define CYCLES	(1u << HWCPC_CPU_CYCLES)
#define FAULTS	1000
/* What the test itself may add. */
#define SLACK	200

FIXTURE(perf) {
	char sysfs[32];
};

static void shell(const char *directory, const char *script)
{
	char command[2048];

	snprintf(command, sizeof(command), "cd %s && %s", directory, script);
	if (system(command))	/* NOLINT(cert-env33-c) */
		abort();
}

/* Two of Arm's clusters, of which the little one cannot count instructions, and a cache's PMU. */
FIXTURE_SETUP(perf)
{
	ASSERT_NE(NULL, mkdtemp(strcpy(self->sysfs, "/tmp/sysfs.XXXXXX")));
	shell(self->sysfs,
	      "mkdir -p devices/system/cpu bus/event_source/devices &&\n"
	      "echo 0-2,4-7 >devices/system/cpu/online && cd bus/event_source/devices &&\n"
	      "for pmu in big little dsu; do mkdir -p $pmu/events $pmu/format; echo 1 >$pmu/type;\n"
	      "echo config:0-15 >$pmu/format/event; echo event=0x2 >$pmu/events/cpu_cycles; done;\n"
	      "echo 0-3 >little/cpus; echo 4-7 >big/cpus; echo 0 >dsu/cpumask;\n"
	      "echo event=0x2 >big/events/inst_retired");
}

FIXTURE_TEARDOWN(perf)
{
	shell(self->sysfs, "rm -r \"$PWD\"");
}

TEST_F(perf, each_cluster_has_a_pmu_with_its_online_cpus)
{
	struct hwcpc_pmus pmus;
	const struct hwcpc_pmu *little;

	hwcpc_pmus_find(&pmus, self->sysfs);
	ASSERT_EQ(2u, pmus.count);
	little = &pmus.pmus[!CPU_ISSET(0, &pmus.pmus[0].cpus)];
	EXPECT_EQ(3, CPU_COUNT(&little->cpus));
	EXPECT_EQ(7, CPU_COUNT(&pmus.pmus[0].cpus) + CPU_COUNT(&pmus.pmus[1].cpus));
	EXPECT_EQ(2u, little->configs[HWCPC_CPU_CYCLES]);
	EXPECT_EQ(CYCLES, pmus.set);
}

TEST_F(perf, terms_go_where_the_format_says)
{
	struct hwcpc_pmus pmus;

	shell(self->sysfs,
	      "cd bus/event_source/devices && rm -r big little && mkdir -p cpu/events cpu/format &&\n"
	      "cd cpu && echo 4 >type && echo config:0-7,32-35 >format/event &&\n"
	      "echo config:8-15 >format/umask && echo config:23 >format/inv &&\n"
	      "echo event=0x12e,umask=0x41,inv >events/cache-misses");
	hwcpc_pmus_find(&pmus, self->sysfs);
	ASSERT_EQ(1u, pmus.count);
	EXPECT_EQ(4u, pmus.pmus[0].type);
	EXPECT_EQ(7, CPU_COUNT(&pmus.pmus[0].cpus));
	EXPECT_EQ(0x10080412eull, pmus.pmus[0].configs[HWCPC_CPU_CACHE_MISSES]);
	EXPECT_EQ(1u << HWCPC_CPU_CACHE_MISSES, pmus.set);
}

static void *fault(void *barrier)
{
	size_t page = sysconf(_SC_PAGESIZE);
	char *pages = mmap(NULL, FAULTS * page, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (barrier)
		pthread_barrier_wait(barrier);
	madvise(pages, FAULTS * page, MADV_NOHUGEPAGE);
	for (size_t i = 0; i < FAULTS; i++)
		pages[i * page] = 1;
	munmap(pages, FAULTS * page);
	return NULL;
}

/* Three threads fault: this one, an older one and a newer one. */
static void count_threads(struct __test_metadata *_metadata, const char *sysfs,
			  enum hwcpc_cpu_scope scope, uint64_t nr_counted)
{
	pthread_barrier_t barrier;
	struct hwcpc_perf perf;
	pthread_t older, newer;
	uint64_t count;

	pthread_barrier_init(&barrier, NULL, 2);
	pthread_create(&older, NULL, fault, &barrier);
	hwcpc_perf_init(&perf, scope, sysfs);
	if (hwcpc_perf_add(&perf, CYCLES) && (errno == EACCES || strstr(hwcpc_error(), "no perf")))
		SKIP(return, "%s", hwcpc_error());
	ASSERT_EQ(CYCLES, perf.set);
	pthread_create(&newer, NULL, fault, NULL);
	fault(&barrier);
	pthread_join(older, NULL);
	pthread_join(newer, NULL);

	/* Both of these clusters see every fault. */
	EXPECT_EQ(0u, hwcpc_perf_read(&perf, HWCPC_CPU_CYCLES, &count));
	EXPECT_GE(count, 2 * nr_counted * FAULTS);
	EXPECT_LT(count, 2 * (nr_counted * FAULTS + SLACK));
	hwcpc_perf_read(&perf, HWCPC_CPU_CYCLES, &count);
	EXPECT_LT(count, (uint64_t)SLACK);

	EXPECT_EQ(-ENOTSUP, hwcpc_perf_add(&perf, CYCLES | 1u << HWCPC_CPU_INSTRUCTIONS));
	EXPECT_ERROR("CpuInstructions: the CPU's PMU has no such event, or not on every cluster");
	EXPECT_EQ(CYCLES, perf.set);
}

TEST_F(perf, a_process_is_all_its_threads_on_all_clusters)
{
	count_threads(_metadata, self->sysfs, HWCPC_CPU_DEFAULT, 3);
}

TEST_F(perf, a_thread_is_only_itself)
{
	count_threads(_metadata, self->sysfs, HWCPC_CPU_THREAD, 1);
}

static void *sleep_on(void *unused)
{
	pause();
	return NULL;
}

TEST_F(perf, too_many_threads_are_refused)
{
	pthread_attr_t attributes;
	struct hwcpc_perf perf;
	pthread_t thread;

	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, 256 << 10);
	for (int i = 0; i < 4096; i++)
		if (pthread_create(&thread, &attributes, sleep_on, NULL))
			SKIP(return, "this machine allows only %d threads", i);
	hwcpc_perf_init(&perf, HWCPC_CPU_PROCESS, self->sysfs);
	EXPECT_EQ(-E2BIG, hwcpc_perf_add(&perf, CYCLES));
	EXPECT_ERROR("the process has more than 4096 threads");
}

TEST(time_on_another_cluster_is_not_time_missed)
{
	const struct hwcpc_reading moved[] = { { 0, 10000000, 3000000 }, { 0, 10002000, 6999000 } };
	const struct hwcpc_reading stayed[] = { { 0, 10900000, 0 }, { 0, 10000000, 10000000 } };
	const struct hwcpc_reading shared[] = { { 0, 10000000, 3000000 }, { 0, 10000000, 6000000 } };
	const struct hwcpc_reading starved[] = { { 0, 1000, 0 }, { 0, 1000, 0 } };
	const struct hwcpc_reading asleep[] = { { 0 }, { 0 } };
	const struct hwcpc_reading nearly = { 0, 10000000, 9999999 };

	EXPECT_FALSE(hwcpc_perf_missed(moved, 2));
	EXPECT_FALSE(hwcpc_perf_missed(stayed, 2));
	EXPECT_FALSE(hwcpc_perf_missed(asleep, 2));
	EXPECT_TRUE(hwcpc_perf_missed(shared, 2));
	EXPECT_TRUE(hwcpc_perf_missed(starved, 2));
	EXPECT_TRUE(hwcpc_perf_missed(&nearly, 1));
}

TEST_HARNESS_MAIN

// SPDX-License-Identifier: MIT
/*
 * hwcpc against Arm's own kbase, built with no GPU (CONFIG_MALI_NO_MALI), which counts only what
 * is injected into it. Load one with selftests/vm --driver.
 */
#include <fcntl.h>

#include <hwcpc.h>
#include <kselftest_harness.h>

#include "stock.h"

#define PARAMETERS	"/sys/module/hwcpc/parameters/"
#define PERIOD_NS	1000000
#define TIMEOUT_NS	20000000000ll

#define NR_BLOCKS	(HWCPC_BLOCK_NEURAL + 1)
#define MAX_SLOTS	128

struct counts {
	uint64_t of[NR_BLOCKS][HWCPC_MAX_INSTANCES][MAX_SLOTS];
};

/* Each test runs in a process of its own, so the helpers can share these with it. */
static struct __test_metadata *_metadata;
static struct {
	bool vinstr, direct;
	struct stock_device device;
	struct hwcpc_session *session;
	struct hwcpc_reader *reader;
	char former_direct, former_vinstr;
	int driver;	/* its directory in sysfs */
	bool unbound;
	uint64_t end_ns;
	uint32_t flags;	/* of the last sample */
	struct counts injected, seen;
} rig;

FIXTURE(kbase) {};

FIXTURE_VARIANT(kbase) {
	bool vinstr, direct;
	const char *mode;
};

FIXTURE_VARIANT_ADD(kbase, kinstr_direct) { .direct = true };
FIXTURE_VARIANT_ADD(kbase, kinstr_ioctl) { .direct = false };
FIXTURE_VARIANT_ADD(kbase, vinstr_direct) { .vinstr = true, .direct = true };
FIXTURE_VARIANT_ADD(kbase, vinstr_ioctl) { .vinstr = true };
FIXTURE_VARIANT_ADD(kbase, no_module) { .mode = "no-module" };
FIXTURE_VARIANT_ADD(kbase, handed_kinstr_direct) { .direct = true, .mode = "hand-over" };
FIXTURE_VARIANT_ADD(kbase, handed_kinstr_ioctl) { .mode = "hand-over" };
FIXTURE_VARIANT_ADD(kbase, handed_vinstr_direct) {
	.vinstr = true, .direct = true, .mode = "hand-over",
};
FIXTURE_VARIANT_ADD(kbase, handed_vinstr_ioctl) { .vinstr = true, .mode = "hand-over" };

/* Returns the value from before. */
static char swap_parameter(const char *path, char value)
{
	int fd = open(path, O_RDWR);
	char former = 0;

	ASSERT_EQ(1, read(fd, &former, 1));
	ASSERT_EQ(1, pwrite(fd, &value, 1, 0));
	close(fd);
	return former;
}

static void set_bound(bool bound)
{
	int fd = openat(rig.driver, bound ? "bind" : "unbind", O_WRONLY);

	ASSERT_LT(0, dprintf(fd, "%s", strrchr(rig.device.sysfs, '/') + 1));
	rig.unbound = !bound;
	close(fd);
}

/* The reason why these tests cannot run, or NULL. */
static const char *open_device(struct stock_device *device, bool vinstr)
{
	static const uint32_t zeros[sizeof(struct counts) / sizeof(uint64_t)];
	struct stock_reader reader;

	if (stock_device_open(device))
		return "no kbase at " STOCK_NODE;
	if (stock_inject(device, zeros))
		return "this kbase has no inject ioctl: only a build with no GPU does";
	/* That build can hang on closing a reader while its firmware starts or stops counting. */
	if (!vinstr)
		return device->nr_blocks ? NULL : "this kbase lacks the interface";
	if (stock_reader_open(&reader, device, vinstr, PERIOD_NS))
		return "this kbase lacks the interface";
	stock_reader_close(&reader);
	return NULL;
}

static void set_up(struct __test_metadata *test, bool vinstr, bool direct)
{
	const char *obstacle = open_device(&rig.device, vinstr);

	_metadata = test;
	rig.vinstr = vinstr;
	rig.direct = direct;
	if (obstacle)
		SKIP(return, "%s", obstacle);
	ASSERT_EQ(0, chdir(rig.device.sysfs));
	rig.driver = open("driver", O_DIRECTORY);
	rig.former_direct = swap_parameter(PARAMETERS "direct", "NY"[direct]);
	rig.former_vinstr = swap_parameter(PARAMETERS "vinstr", "NY"[vinstr]);
	ASSERT_EQ(0, stock_power_set(&rig.device, "always_on"));
}

FIXTURE_SETUP(kbase)
{
	setenv("HWCPC_MODE", variant->mode ?: "self-attach", 1);
	set_up(_metadata, variant->vinstr, variant->direct);
}

FIXTURE_TEARDOWN(kbase)
{
	/* A failed assertion leaves this set, and the next would fail too. */
	_metadata->trigger = 0;
	hwcpc_session_close(rig.session);
	swap_parameter(PARAMETERS "direct", rig.former_direct);
	swap_parameter(PARAMETERS "vinstr", rig.former_vinstr);
	if (rig.unbound)
		set_bound(true);
	stock_power_restore();
}

static enum hwcpc_mode mode_wanted(void)
{
	const char *name = getenv("HWCPC_MODE");

	if (!strcmp(name, "hand-over"))
		return HWCPC_MODE_HAND_OVER;
	return strcmp(name, "no-module") ? HWCPC_MODE_SELF_ATTACH : HWCPC_MODE_NO_MODULE;
}

static void open_session(uint64_t period_ns)
{
	struct hwcpc_session_options options = { .size = sizeof(options), .period_ns = period_ns };
	const struct hwcpc_start_record *record;

	ASSERT_EQ(0, hwcpc_session_open(&rig.session, &options))
		TH_LOG("%s", hwcpc_error());
	rig.reader = hwcpc_session_reader(rig.session);
	record = hwcpc_reader_start(rig.reader);
	rig.end_ns = record->start_ns;
	ASSERT_EQ(mode_wanted(), record->mode);
	ASSERT_STREQ(rig.vinstr ? "vinstr" : "kinstr_prfcnt", record->interface);
	ASSERT_EQ(rig.direct ? HWCPC_PATH_DIRECT : HWCPC_PATH_IOCTL, record->path)
		TH_LOG("%s", record->reason);
}

static void sample_now(void)
{
	ASSERT_EQ(0, hwcpc_session_sample(rig.session))
		TH_LOG("%s", hwcpc_error());
}

/* The driver lists more instances than the GPU that it imitates has, and drops their counts. */
static bool is_present(uint32_t block, uint32_t instance)
{
	if (block == HWCPC_BLOCK_CORE)
		return rig.device.core_mask >> instance & 1;
	return block != HWCPC_BLOCK_MEMORY || instance < rig.device.l2_slices;
}

/* Gives the counters the values from @first up, and takes a sample. */
static void inject(uint32_t first)
{
	static uint32_t values[sizeof(struct counts) / sizeof(uint64_t)];
	const struct stock_block *block = rig.device.blocks;
	uint32_t at = 0;

	for (; block < rig.device.blocks + rig.device.nr_blocks; block++) {
		for (uint32_t i = 0; i < block->instances; i++) {
			for (int slot = HWCPC_MALI_HEADER_SLOTS; slot < block->values; slot++, at++) {
				values[at] = first + at;
				if (is_present(block->type, i))
					rig.injected.of[block->type][i][slot] += values[at];
			}
		}
	}
	ASSERT_EQ(0, stock_inject(&rig.device, values));
	sample_now();
}

static const struct hwcpc_layout_record *layout_of(const struct hwcpc_reader *reader)
{
	const struct hwcpc_stream_header *header;
	const struct hwcpc_record *record;
	struct hwcpc_span span;

	header = hwcpc_reader_preamble(reader, &span.bytes);
	span = (struct hwcpc_span){ header + 1, span.bytes - sizeof(*header) };
	do
		record = hwcpc_span_next(&span);
	while (record->type != HWCPC_RECORD_LAYOUT);
	return (const void *)record;
}

/* Goes by the stream's layout and not by a decoder, which knows only the slots that have names. */
static void add_sample(const struct hwcpc_sample_record *sample)
{
	const struct hwcpc_layout_record *layout = layout_of(rig.reader);
	const struct hwcpc_layout_block *block = (const void *)(layout + 1);
	const uint32_t *slots = (const void *)(block + layout->nr_blocks);
	const char *at = (const char *)(sample + 1) + layout->nr_clocks * sizeof(uint64_t);

	ASSERT_EQ(rig.end_ns, sample->begin_ns);
	rig.end_ns = sample->end_ns;
	rig.flags = sample->flags;
	for (uint32_t left = layout->nr_blocks; left; left--, slots += block++->nr_countables) {
		for (uint64_t mask = block->instance_mask; mask; mask &= mask - 1) {
			for (uint32_t i = 0; i < block->nr_countables; i++) {
				uint64_t value = 0;

				memcpy(&value, at, sample->value_bytes);
				at += sample->value_bytes;
				rig.seen.of[block->block][__builtin_ctzll(mask)][slots[i]] += value;
			}
		}
	}
}

/* Adds up the next records, and returns what reading them did. */
static int read_samples(int64_t timeout_ns)
{
	const struct hwcpc_record *record;
	struct hwcpc_span span;
	int got = hwcpc_reader_read(rig.reader, &span, timeout_ns);

	while (got > 0 && (record = hwcpc_span_next(&span)))
		if (record->type == HWCPC_RECORD_SAMPLE)
			add_sample((const void *)record);
	return got;
}

/* A GPU with firmware takes its time to power up, and only then gives what was injected. */
static void start(uint64_t period_ns)
{
	open_session(period_ns);
	do {
		sample_now();
		ASSERT_EQ(1, read_samples(TIMEOUT_NS));
	} while (rig.flags & HWCPC_SAMPLE_OFF);
}

static void read_to_end(int error)
{
	int got;

	do
		got = read_samples(TIMEOUT_NS);
	while (got > 0);
	ASSERT_EQ(0, got);
	ASSERT_NE(NULL, hwcpc_reader_summary(rig.reader));
	ASSERT_EQ(error, hwcpc_reader_summary(rig.reader)->error);
}

static void compare(void)
{
	for (int block = 0; block < NR_BLOCKS; block++) {
		for (int i = 0; i < HWCPC_MAX_INSTANCES; i++) {
			for (int slot = 0; slot < MAX_SLOTS; slot++) {
				ASSERT_EQ(rig.injected.of[block][i][slot],
					  rig.seen.of[block][i][slot])
					TH_LOG("block %d, instance %d, slot %d", block, i, slot);
			}
		}
	}
}

static void read_and_compare(void)
{
	ASSERT_EQ(1, read_samples(TIMEOUT_NS));
	compare();
}

TEST_F(kbase, each_value_arrives_in_the_next_sample_only)
{
	static const uint32_t firsts[] = { 1, 70000, 0x7fffff00, 0xfff00000, 5 };

	start(0);
	for (size_t i = 0; i < ARRAY_SIZE(firsts); i++) {
		inject(firsts[i]);
		read_and_compare();
		sample_now();
		read_and_compare();
	}
}

TEST_F(kbase, periodic_samples_add_up)
{
	start(PERIOD_NS);
	for (uint32_t i = 1; i <= 100; i++) {
		inject(i * i * 1000);
		usleep(i * 20);
		read_samples(0);
	}
	ASSERT_EQ(0, hwcpc_session_stop(rig.session));
	read_to_end(0);
	compare();
}

/* kbase itself does not survive an unbind while its node is open. */
static void start_and_let_go(void)
{
	start(PERIOD_NS);
	inject(1000);
	close(rig.device.fd);
}

static void unbind(void)
{
	set_bound(false);
	read_to_end(ENODEV);
	compare();
}

#define NEEDS_MODULE "only the module can make an unbind wait"

TEST_F(kbase, unbind_ends_the_session_and_bind_allows_another)
{
	if (mode_wanted() == HWCPC_MODE_NO_MODULE)
		SKIP(return, NEEDS_MODULE);
	start_and_let_go();
	unbind();
	hwcpc_session_close(rig.session);
	rig.session = NULL;

	set_bound(true);
	ASSERT_EQ(0, stock_device_open(&rig.device));
	ASSERT_EQ(0, stock_power_set(&rig.device, "always_on"));
	start(0);
	inject(2000);
	read_and_compare();
}

TEST_F(kbase, a_forked_reader_outlives_an_unbind)
{
	int gate[2], status;
	pid_t child;

	if (mode_wanted() == HWCPC_MODE_NO_MODULE)
		SKIP(return, NEEDS_MODULE);
	start_and_let_go();
	ASSERT_EQ(0, pipe(gate));
	child = fork();
	ASSERT_LE(0, child);
	if (!child) {
		close(gate[1]);
		_exit(read(gate[0], &status, 1) || !hwcpc_session_sample(rig.session));
	}
	unbind();
	set_bound(true);
	/* The child's exit is then what releases the session. */
	hwcpc_session_close(rig.session);
	rig.session = NULL;
	close(gate[1]);
	ASSERT_EQ(child, waitpid(child, &status, 0));
	ASSERT_EQ(0, status);
}

TEST_HARNESS_MAIN

// SPDX-License-Identifier: MIT
/* Random calls to the device and the netlink family: sound ones, with a few fields spoiled. */
#include "family.h"
#include "stress.h"

#define CALLS_ON_A_FILE 40

static struct hwcpc_counter_id counters[HWCPC_MAX_COUNTERS];
static struct hwcpc_hook hooks[HWCPC_MAX_HOOKS];

static union {
	struct hwcpc_config config;
	struct hwcpc_hand_over hand_over;
	struct hwcpc_gpu_properties properties;
	uint32_t words[(1 << _IOC_SIZEBITS) / sizeof(uint32_t)];
} arg;

static uint32_t odd_word(void)
{
	return ONE_OF(0, 1, UINT32_MAX, INT32_MAX, 1u << 31, random_below(HWCPC_MAX_COUNTERS + 2),
		      1u << random_below(8));
}

/* No program has memory at any of these. */
static uint64_t bad_address(void)
{
	return ONE_OF(0, 1, 4095, UINT64_MAX, UINT64_MAX << 12, 1ull << 63);
}

static void fill_lists(struct hwcpc_config *config)
{
	static const char *const names[] = { "mark", "mali_pm_status", "gpu_frequency", "a:b", "" };

	for (size_t i = 0; i < ARRAY_SIZE(counters); i++)
		counters[i] = common_counter();
	for (struct hwcpc_hook *hook = hooks; hook < hooks + ARRAY_SIZE(hooks); hook++) {
		*hook = (struct hwcpc_hook){ .kind = 1 + random_below(2) };
		snprintf(hook->name, sizeof(hook->name), "%s", names[random_below(ARRAY_SIZE(names))]);
	}
	config->counters = (uintptr_t)counters;
	config->nr_counters = ONE_OF(0, 1, 5, HWCPC_MAX_COUNTERS);
	config->hooks = (uintptr_t)hooks;
	config->nr_hooks = config->flags & HWCPC_CONFIG_EVENTS ? ONE_OF(0, 1, 2, HWCPC_MAX_HOOKS) : 0;
}

/* None of these values asks for a ring that is allowed, and yet takes long to allocate. */
static void spoil_config(struct hwcpc_config *config)
{
	switch (random_below(9)) {
	case 0:
		config->period_ns = ONE_OF(1, HWCPC_MIN_PERIOD_NS - 1, HWCPC_MAX_PERIOD_NS + 1,
					   UINT64_MAX, 1ull << 32);
		break;
	case 1:
		*(ONE_IN(2) ? &config->counters : &config->hooks) = bad_address();
		break;
	case 2:
		counters[0] = (struct hwcpc_counter_id){ odd_word(), odd_word() };
		break;
	case 3:
		random_fill((char *)hooks + ONE_OF(0, 4, 8), ONE_OF(1, 4, sizeof(*hooks)));
		break;
	case 4:
		config->flags ^= 1u << random_below(8);
		break;
	default:
		arg.words[random_below(sizeof(*config) / sizeof(uint32_t))] = odd_word() | 1;
		if (config->history_ms > 100)
			config->history_ms = UINT32_MAX;
		if (config->counters != (uintptr_t)counters)
			config->counters = bad_address();
	}
}

static void fill_config(void)
{
	struct hwcpc_session_options options = random_options();

	arg.config = (struct hwcpc_config){
		.gpu = options.gpu,
		.flags = options.flags,
		.period_ns = options.period_ns,
		.ring_bytes = options.ring_bytes,
		.history_ms = options.history_ms,
	};
	fill_lists(&arg.config);
	for (uint32_t left = random_below(4); left; left--)
		spoil_config(&arg.config);
}

static unsigned long prepare_ioctl(int fd)
{
	unsigned long command = ONE_OF(HWCPC_IOC_GPU_INFO, HWCPC_IOC_START, HWCPC_IOC_START,
				       HWCPC_IOC_START, HWCPC_IOC_SAMPLE, HWCPC_IOC_STOP,
				       HWCPC_IOC_STATUS, HWCPC_IOC_GPU_PROPERTIES, HWCPC_IOC_HAND_OVER,
				       HWCPC_IOC_ABANDON, HWCPC_IOC_FEATURES);

	memset(&arg, 0, sizeof(arg));
	if (command == HWCPC_IOC_START || command == HWCPC_IOC_HAND_OVER)
		fill_config();
	else
		arg.words[ONE_IN(2) ? 0 : random_below(64)] = odd_word();
	if (command == HWCPC_IOC_HAND_OVER) {
		arg.hand_over.fd = (int)ONE_OF(fd, STDIN_FILENO, -1, INT32_MAX);
		arg.hand_over.scratch = bad_address();
		arg.hand_over.reserved[random_below(4)] = ONE_IN(4);
		random_fill(arg.hand_over.node, sizeof(arg.hand_over.node));
	}
	/* Another number, size or direction, but always of our own type. */
	if (ONE_IN(10))
		command ^= 1ul << ONE_OF(random_below(_IOC_NRBITS), _IOC_SIZESHIFT + random_below(16));
	return command;
}

static void random_ioctl(int fd)
{
	unsigned long command = prepare_ioctl(fd);
	struct hwcpc_status status;
	int error = ioctl(fd, command, ONE_IN(10) ? bad_address() : (uintptr_t)&arg) < 0 ? errno : 0;

	tally(error ? "calls: ioctls refused" : "calls: ioctls served");
	SIM_CHECK(!ioctl(fd, HWCPC_IOC_STATUS, &status), "there is no status: %s", strerror(errno));
	/* A session that has failed tells of that instead. */
	SIM_CHECK(!error || (*status.message &&
			     (status.error == error || status.state == HWCPC_SESSION_ENDED)),
		  "ioctl %#lx gave error %d with no cause", command, error);
}

static void random_write(int fd)
{
	char text[2 * HWCPC_MAX_NAME_BYTES];
	size_t bytes = ONE_OF(random_below(4), HWCPC_MAX_NAME_BYTES - 3 + random_below(10),
			      random_below(sizeof(text)));
	ssize_t result;

	random_fill(text, sizeof(text));
	if (ONE_IN(2)) {
		text[0] = (char)ONE_OF('B', 'E', 'M');
		text[1] = '|';
	}
	if (bytes && ONE_IN(2))
		text[bytes - 1] = (char)ONE_OF('\n', '\r', 0);
	result = write(fd, text, bytes);
	SIM_CHECK(result == (ssize_t)bytes || errno == EINVAL || errno == ENAMETOOLONG,
		  "a write of %zu bytes gave %zd: %s", bytes, result, strerror(errno));
	tally("calls: writes");
}

static void random_mapping(int fd)
{
	size_t page = sysconf(_SC_PAGESIZE), bytes = page << random_below(9);
	void *map = mmap(NULL, bytes, (int)random_below(8), ONE_IN(4) ? MAP_PRIVATE : MAP_SHARED, fd,
			 (off_t)(page * ONE_OF(0, 1, 1, odd_word())));

	if (map != MAP_FAILED)
		munmap(map, bytes);
	tally("calls: mappings");
}

static void call_device(void)
{
	int fd = open(SIM_DEVICE, O_RDWR | O_NONBLOCK | O_CLOEXEC);

	for (int i = 0; fd >= 0 && i < CALLS_ON_A_FILE; i++) {
		if (ONE_IN(6))
			random_write(fd);
		else if (ONE_IN(6))
			random_mapping(fd);
		else
			random_ioctl(fd);
	}
	close(fd);
}

/* Whatever else is spoiled, it is addressed to our own family. */
static void random_request(int fd)
{
	struct family_request request = family_request(1 + (int)random_below(HWCPC_CMD_SUBSCRIBE));

	random_fill(&request.attribute, sizeof(request.attribute) + sizeof(request.value));
	if (ONE_IN(2))
		request.attribute.nla_len = random_below(16);
	if (ONE_IN(3))
		request.header.nlmsg_len = NLMSG_HDRLEN + random_below(sizeof(request) - NLMSG_HDRLEN + 1);
	if (ONE_IN(3))
		request.header.nlmsg_flags ^= 1u << random_below(16);
	if (ONE_IN(3))
		((uint8_t *)&request.generic)[random_below(GENL_HDRLEN)] = odd_word();
	SIM_CHECK(send(fd, &request, request.header.nlmsg_len, 0) > 0, "cannot send a request: %s",
		  strerror(errno));
	tally("calls: netlink requests");
}

static void call_family(void)
{
	int fd;

	if (family_find())
		return;
	fd = family_socket();
	for (int i = 0; i < CALLS_ON_A_FILE; i++) {
		random_request(fd);
		if (ONE_IN(4))
			family_drain(fd);
	}
	close(fd);
}

void disturb_calls(void)
{
	if (ONE_IN(4))
		call_family();
	else
		call_device();
}

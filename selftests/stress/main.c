// SPDX-License-Identifier: MIT
/* hwcpc-stress: its options, and the choice of rounds. */
#include <getopt.h>
#include <inttypes.h>

#include "stress.h"

const struct disturbance disturbances[NR_DISTURBANCES] = {
	[SESSIONS] = { "sessions", "a whole session, in any mode", disturb_sessions, NULL },
	[THREADS] = { "threads", "many threads on one session", disturb_threads, NULL },
	[CROWD] = { "crowd", "many sessions at once, up to the limit", disturb_crowd, NULL },
	[KILLS] = { "kills", "a program is stopped or killed", disturb_kills, NULL },
	[FORKS] = { "forks", "a session crosses fork() and exec()", disturb_forks, NULL },
	[CONTROL] = { "control", "nonsense in the control page", disturb_control, NULL },
	[SCRATCH] = { "scratch", "a hand-over loses its memory", disturb_scratch, NULL },
	[PMU] = { "pmu", "perf events", disturb_pmu, needs_pmu },
	[NETLINK] = { "netlink", "listing and subscribing", disturb_netlink, NULL },
	[CALLS] = { "calls", "random ioctls, writes and requests", disturb_calls, NULL },
	[RESETS] = { "resets", "the GPU is reset", disturb_resets, needs_simulator },
	[HANGS] = { "hangs", "a dump does not return until let go", disturb_hangs, needs_simulator },
	[UNBIND] = { "unbind", "the driver is unbound and bound", disturb_unbind, NULL },
	[HOTPLUG] = { "hotplug", "a CPU goes and comes", disturb_hotplug, needs_second_cpu },
	[SUSPEND] = { "suspend", "every task is frozen and thawed", disturb_suspend, needs_pm_test },
	[UNLOAD] = { "unload", "hwcpc.ko is unloaded and loaded", disturb_unload, needs_module_file },
	[ALLOCATIONS] = { "allocations", "each allocation fails in turn", disturb_allocations,
			  needs_fault_injection },
};

struct round this_round;
struct shared *shared;

static struct {
	uint64_t seed, seconds, rounds;
	uint32_t drivers, disturbances;
} options = { .seed = 1, .disturbances = ONLY(NR_DISTURBANCES) - 1 };

static void usage(void)
{
	puts("Usage: hwcpc-stress [OPTION]...\n"
	     "Disturb hwcpc.ko, in a guest, and check that sessions which are left alone stay exact.\n\n"
	     "  --seed N        the seed of every choice (default 1)\n"
	     "  --seconds N     begin no round after this long\n"
	     "  --rounds N      run this many (default: one for each disturbance from 'resets' on)\n"
	     "  --drivers LIST  of csf, jm, adreno and panfrost, or kbase for Arm's (default: all here)\n"
	     "  --only LIST     of the disturbances below\n"
	     "  --without LIST  all but those\n");
	for (int id = 0; id < NR_DISTURBANCES; id++)
		printf("  %-15s %s\n", disturbances[id].name, disturbances[id].description);
}

static uint64_t parse_number(const char *text)
{
	char *end;
	uint64_t number = strtoull(text, &end, 10);

	SIM_CHECK(*text >= '0' && *text <= '9' && !*end, "'%s' is not a number", text);
	return number;
}

static uint32_t parse_list(char *list, bool of_drivers)
{
	int count = of_drivers ? NR_DRIVERS : NR_DISTURBANCES;
	uint32_t mask = 0;

	for (const char *name; (name = strsep(&list, ","));) {
		int id = 0;

		while (id < count &&
		       strcmp(name, of_drivers ? driver_names[id] : disturbances[id].name) != 0)
			id++;
		SIM_CHECK(id < count, "'%s' is not known: see --help", name);
		mask |= ONLY(id);
	}
	return mask;
}

static void parse_options(int argc, char **argv)
{
	static const struct option known[] = {
		{ "seed", 1, NULL, 'e' }, { "seconds", 1, NULL, 's' }, { "rounds", 1, NULL, 'r' },
		{ "drivers", 1, NULL, 'd' }, { "only", 1, NULL, 'o' }, { "without", 1, NULL, 'w' },
		{ "help", 0, NULL, 'h' }, {}
	};

	for (int letter; (letter = getopt_long(argc, argv, "h", known, NULL)) != -1;) {
		switch (letter) {
		case 'e':
			options.seed = parse_number(optarg);
			break;
		case 's':
			options.seconds = parse_number(optarg);
			break;
		case 'r':
			options.rounds = parse_number(optarg);
			break;
		case 'd':
			options.drivers = parse_list(optarg, true);
			break;
		case 'o':
			options.disturbances = parse_list(optarg, false);
			break;
		case 'w':
			options.disturbances &= ~parse_list(optarg, false);
			break;
		case 'h':
			usage();
			exit(EXIT_SUCCESS);
		default:
			exit(EXIT_FAILURE);
		}
	}
	SIM_CHECK(optind == argc, "'%s' is not an option: see --help", argv[optind]);
}

static void leave_out_the_impossible(void)
{
	uint32_t here = available_drivers();

	SIM_CHECK(here, "this needs a guest of selftests/vm, with a simulated driver or a kbase with no GPU");
	SIM_CHECK(!(options.drivers & ~here), "the driver '%s' is not here",
		  driver_names[__builtin_ctz(options.drivers & ~here)]);
	options.drivers = options.drivers ?: here;
	for (int id = 0; id < NR_DISTURBANCES; id++) {
		const char *why = disturbances[id].obstacle ? disturbances[id].obstacle() : NULL;

		if (!why || !(options.disturbances & ONLY(id)))
			continue;
		printf("# left out: %s, since %s\n", disturbances[id].name, why);
		options.disturbances &= ~ONLY(id);
	}
	SIM_CHECK(options.disturbances, "no disturbance is left");
}

/* Deals each of @all once before any comes again. */
static unsigned int deal(uint32_t *deck, uint32_t all)
{
	unsigned int card = random_member(*deck ?: all);

	*deck = (*deck ?: all) & ~ONLY(card);
	return card;
}

static void choose_round(void)
{
	static uint32_t driver_deck, grave_deck;
	uint32_t grave = options.disturbances & ~ORDINARY, chosen = 0;

	this_round.number++;
	this_round.sweeps = options.disturbances == ONLY(ALLOCATIONS);
	this_round.driver = deal(&driver_deck, options.drivers);
	if (grave)
		chosen = ONLY(deal(&grave_deck, grave));
	/* Once each has had a round to itself, they come in pairs too. */
	if (grave && this_round.number > (unsigned int)__builtin_popcount(grave) && ONE_IN(2))
		chosen |= ONLY(random_member(grave));
	/* Another worker's allocations would spoil the count. */
	this_round.disturbances = chosen & ONLY(ALLOCATIONS) ? ONLY(ALLOCATIONS) :
				  chosen | (options.disturbances & ORDINARY);
}

static bool is_over(uint64_t began_ns)
{
	if (options.seconds && sim_now_ns() - began_ns >= options.seconds * 1000 * SIM_MS)
		return true;
	return options.rounds && this_round.number == options.rounds;
}

static bool round_passes(void)
{
	pid_t child = spawn();

	if (!child) {
		setpgid(0, 0);
		run_round();
		_exit(EXIT_SUCCESS);
	}
	return watch_round(child);
}

static void print_round(bool passed)
{
	printf("%s %u %s", passed ? "ok" : "not ok", this_round.number,
	       driver_names[this_round.driver]);
	for (int id = RESETS; id < NR_DISTURBANCES; id++)
		if (round_has(ONLY(id)))
			printf(" %s", disturbances[id].name);
	putchar('\n');
}

int main(int argc, char **argv)
{
	uint64_t began_ns = sim_now_ns();
	bool passed;

	setlinebuf(stdout);
	parse_options(argc, argv);
	shared = mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	SIM_CHECK(shared != MAP_FAILED, "out of memory");
	printf("# seed %" PRIu64 "\n", options.seed);
	random_seed(options.seed);
	leave_out_the_impossible();
	if (!options.seconds && !options.rounds)
		options.rounds = __builtin_popcount(options.disturbances & ~ORDINARY) ?: 1;

	do {
		choose_round();
		passed = round_passes();
		print_round(passed);
	} while (passed && !is_over(began_ns));
	print_tallies();
	printf("1..%u\n", this_round.number);
	return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}

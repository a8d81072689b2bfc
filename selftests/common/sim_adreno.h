/* SPDX-License-Identifier: MIT */
/* What tests of the simulated KGSL share. Its one GPU exists only while a test runs. */
#ifndef SIM_ADRENO_H
#define SIM_ADRENO_H

#include "sim_run.h"

#define ADRENO_NODE	"/dev/kgsl-3d0"
#define ADRENO_GATE	"/sys/class/kgsl/kgsl-3d0/perfcounter"
#define ADRENO_TIMER	"/sys/class/kgsl/kgsl-3d0/idle_timer"

#define A530	"id=0x05030004 generation=5 cores=4"
#define A650	"id=0x06050002 generation=6 cores=3"
#define A702	"id=0x07000200 generation=6 cores=1 gmu=0"
#define A740	"id=0x43050a01 generation=7 cores=6"
#define A830	"id=0x44050001 generation=8 cores=6"

/* KGSL's numbers for some groups. */
enum { ADRENO_PC = 2, ADRENO_TP = 9, ADRENO_SP = 10, ADRENO_VBIF = 13 };

extern const struct sim_gpu *const adreno;

struct adreno_setup {
	const char *settings;
	enum hwcpc_mode mode;
};

/* Loads the driver if there is one to load. */
bool adreno_is_simulated(void);

/* Replaces the GPU with one whose gate is open, and that sleeps only when it is told to. */
void adreno_add(const char *settings);
void adreno_set_up(const struct adreno_setup *setup);

/* Whether the module can see the GPU's work in this set-up, on this kernel. */
bool adreno_is_watched(const struct adreno_setup *setup);

/* Reserves a countable as another program would. Closing the file that it returns undoes that. */
int adreno_hold(uint32_t group, uint32_t countable);

uint64_t adreno_total(const struct sim_run *run, uint32_t group, uint32_t countable);

/* Reads until the GPU has been read for the last time, and its samples say that it is idle. */
void adreno_await_idle(struct sim_run *run);

/* As sim_run_finish(), but a GPU that is not watched may be flagged after a gap between reads. */
void adreno_finish(struct sim_run *run);

/* Waits until no file is open and nothing is reserved. */
void adreno_await_release(void);
void adreno_clean_up(void);

#define ADRENO_FIXTURE(name, is_possible)						\
	FIXTURE(name) { int unused; };							\
	FIXTURE_VARIANT(name) { struct adreno_setup setup; };				\
	FIXTURE_TEARDOWN_PARENT(name) { adreno_clean_up(); }				\
	FIXTURE_SETUP(name)								\
	{										\
		bool simulated = adreno_is_simulated();					\
											\
		if (simulated)								\
			adreno_set_up(&variant->setup);					\
		if (!simulated)								\
			SKIP(, "there is no simulated KGSL");				\
		else if (!(is_possible))						\
			SKIP(adreno_clean_up(), "these tracepoints cannot be hooked");	\
	}

#define ADRENO_VARIANT(fixture, name, settings, mode)					\
	FIXTURE_VARIANT_ADD(fixture, name) { { settings, HWCPC_MODE_##mode } }

#define ADRENO_EACH_MODE(fixture, name, settings)					\
	ADRENO_VARIANT(fixture, name##_self_attach, settings, SELF_ATTACH);		\
	ADRENO_VARIANT(fixture, name##_hand_over, settings, HAND_OVER);			\
	ADRENO_VARIANT(fixture, name##_no_module, settings, NO_MODULE)

#endif

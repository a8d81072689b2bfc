/* SPDX-License-Identifier: MIT */
/* What tests of the simulated kbase share. They leave the guest's own GPU as they found it. */
#ifndef SIM_MALI_H
#define SIM_MALI_H

#include "sim_run.h"

#define MALI_KINSTR	"kinstr_prfcnt"
#define MALI_VINSTR	"vinstr"

/* The guest's own GPU, two for tests, and one of the second driver where that is built in. */
extern const struct sim_gpu *const mali_guest, *const mali, *const mali_other, *const mali_twin;

/* A GPU, the module's parameters, and how the module is then to dump that GPU. */
struct mali_setup {
	const char *settings;
	const char *interface;
	enum hwcpc_path path;
	bool no_direct, prefer_vinstr;
};

/* Clears up after a test that was killed. With a @setup, adds "mali" and sets the parameters. */
void mali_set_up(const struct mali_setup *setup);

/* Checks the start record, and that the driver saw what it claims. */
void mali_check_path(const struct sim_run *run, const char *interface, enum hwcpc_path path);

/* Waits until the module has given back all that it took from the driver. */
void mali_await_release(const struct sim_gpu *gpu);

/* Undoes what a test did, however it ended, and fails if the module leaked something. */
void mali_clean_up(void);

/*
 * A fixture whose variants are set-ups. With none, the tests add their own GPUs. It cleans up in
 * the parent, after the test's files have closed.
 */
#define MALI_FIXTURE(name)								\
	FIXTURE(name) { int unused; };							\
	FIXTURE_VARIANT(name) { struct mali_setup setup; };				\
	FIXTURE_TEARDOWN_PARENT(name) { mali_clean_up(); }				\
	FIXTURE_SETUP(name)								\
	{										\
		if (sim_driver_exists(&sim_kbase))					\
			mali_set_up(variant ? &variant->setup : NULL);			\
		else									\
			SKIP(, "there is no simulated kbase");				\
	}

#define MALI_VARIANT(fixture, name, ...) FIXTURE_VARIANT_ADD(fixture, name) { { __VA_ARGS__ } }

/* A variant that takes the direct path by default, and one with that turned off. */
#define MALI_BOTH_PATHS(fixture, name, gpu, reader, vinstr)				\
	MALI_VARIANT(fixture, name##_direct, gpu, reader, HWCPC_PATH_DIRECT, false, vinstr);	\
	MALI_VARIANT(fixture, name##_ioctl, gpu, reader, HWCPC_PATH_IOCTL, true, vinstr)

/* The four ways to dump. */
#define MALI_EACH_WAY(fixture)								\
	MALI_BOTH_PATHS(fixture, kinstr, "release=r50", MALI_KINSTR, false);		\
	MALI_BOTH_PATHS(fixture, vinstr, "release=r32 csf=0", MALI_VINSTR, false)

#endif

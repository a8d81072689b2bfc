/* SPDX-License-Identifier: MIT */
/* What the fuzzers' harnesses share. A harness runs under libFuzzer, or from replay.c. */
#ifndef HWCPC_FUZZ_H
#define HWCPC_FUZZ_H

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include <hwcpc.h>

#include "../../tools/command.h"

/* Under libFuzzer an input has one variant, by its hash. A replay has each of the first few. */
#define FUZZ_REPLAYED_VARIANTS 32

enum fuzz_syntax { FUZZ_EQUATION, FUZZ_JSON, FUZZ_CAPTURE };

struct fuzz_harness {
	enum fuzz_syntax syntax;
	/* Whole commands are slow, so only the first few variants run them. */
	uint32_t nr_variants;
	void (*set_up)(void);
	/* @input is 8-byte aligned. Unless it is a capture, a NUL follows it. */
	void (*run)(const char *input, size_t bytes, uint32_t variant);
};

/* Each program has one. */
extern const struct fuzz_harness fuzz_harness;

/* Runs the harness on a copy of @data, of its exact size. */
void fuzz_run(const void *data, size_t bytes, uint32_t variant);

__attribute__((noreturn)) void fuzz_fail(const char *file, int line, const char *claim);

#define require(claim) ((claim) ? (void)0 : fuzz_fail(__FILE__, __LINE__, #claim))

/* Returns whether @result, which is the library's, is an error. It must then name its cause. */
static inline bool refused(int result)
{
	require(result >= 0 || (*hwcpc_error() && result != -ENOMEM));
	return result < 0;
}

/* command.c: subcommands in this process */

/* The path of a file in memory, which holds these bytes until the next call. */
const char *fuzz_file(const void *data, size_t bytes);

/* Between these two, what is printed is held back. The second returns whether there was an error. */
void fuzz_hold_output(void);
bool fuzz_release_output(void);

/*
 * Runs a subcommand on @arguments, which end with NULL, and returns its exit status. A failure must
 * come with a message, and what succeeds in writing JSON must write it well.
 */
int fuzz_command(const struct command *command, const char *const *arguments);

#define COMMAND(name, ...) fuzz_command(&name##_command, (const char *[]){ __VA_ARGS__, NULL })

/* sample.c: a sound capture of each vendor's GPU, from the corpus */

struct fuzz_sample {
	const char *path;
	struct hwcpc_reader *reader;
	struct hwcpc_span records;
	struct hwcpc_view *view;
};

#define FUZZ_NR_SAMPLES 2

extern struct fuzz_sample fuzz_samples[FUZZ_NR_SAMPLES];

void fuzz_open_samples(void);

/* The mutators, which know enough of a syntax to get past its first checks. */

size_t LLVMFuzzerMutate(uint8_t *data, size_t bytes, size_t room);
size_t fuzz_mutate_capture(uint8_t *data, size_t bytes, size_t room, unsigned int seed);
size_t fuzz_mutate_equation(uint8_t *data, size_t bytes, size_t room, unsigned int seed);
size_t fuzz_mutate_json(uint8_t *data, size_t bytes, size_t room, unsigned int seed);

/* Replaces @old_bytes at @at with @text, which lies elsewhere, if there is room. Returns the size. */
size_t fuzz_splice(uint8_t *data, size_t bytes, size_t room, size_t at, size_t old_bytes,
		   const void *text, size_t new_bytes);

#endif

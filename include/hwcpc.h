/* SPDX-License-Identifier: MIT */
/*
 * libhwcpc: sample GPU hardware counters, read captures, and decode both.
 *
 * Errors: a function that fails returns a negative errno value and sets errno, or returns NULL
 * and sets errno; hwcpc_error() then names the cause.
 *
 * Threads: one thread uses an object at a time. Separate objects are independent.
 *
 * Ownership: each _open has a _close, which accepts NULL. Every other pointer that the library
 * returns is borrowed, and lives as long as the object that it came from unless stated. Structures
 * that the library hands out may grow at their end: do not copy them or step through them.
 *
 * Options begin with their own size. Fields left zero take defaults.
 */
#ifndef HWCPC_H
#define HWCPC_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <linux/hwcpc.h>

#ifdef __cplusplus
extern "C" {
#endif

#define HWCPC_API __attribute__((visibility("default")))

/* The library's version, as "1.2.3". */
HWCPC_API const char *hwcpc_version(void);

/* The cause of this thread's last failure and, if known, the fix. Valid until its next one. */
HWCPC_API const char *hwcpc_error(void);

/*
 * The database: products and their counters
 */

struct hwcpc_db;
struct hwcpc_view;

struct hwcpc_product {
	const char *name;		/* the first of @names */
	const char *const *names;	/* ends with NULL */
	const char *architecture;	/* as "Valhall" */
	const uint64_t *ids;
	size_t nr_ids;
	unsigned int block_slots;	/* Mali: slots in a block, its header included */
	bool csf;			/* Mali: has a command stream front end */
	bool adreno;			/* with no ids, it stands for a generation or for all */
};

enum hwcpc_visibility {
	HWCPC_NOVICE,
	HWCPC_ADVANCED_APPLICATION,
	HWCPC_ADVANCED_SYSTEM,
	HWCPC_INTERNAL,
};

/* The countable of a counter that is common to all Adrenos, each of which has its own number. */
#define HWCPC_NO_COUNTABLE UINT32_MAX

/* The section of a metric that a selection defines. */
#define HWCPC_METRIC_SECTION "Your Metrics"

/* A counter of one product. A string that does not apply is NULL. */
struct hwcpc_counter {
	const char *machine_name;	/* as "MaliGPUActiveCy" */
	const char *human_name;
	const char *source_name;	/* the hardware's name; NULL if derived */
	const char *section;
	const char *group;
	const char *group_human_name;	/* its name within @group */
	const char *unit;
	const char *equation;		/* NULL if native */
	int32_t stable_id;		/* -1 if it has none */
	enum hwcpc_visibility visibility;
	int trend;			/* 1 if higher is better, -1 if lower is, else 0 */
	struct hwcpc_counter_id id;	/* if native: where it is counted */
	uint32_t scale;			/* if native: events for each step of the hardware */
	const char *confidence;		/* Adreno: how sure its equation is, as "published" */
};

/* Opens the built-in database, and over it the directory that $HWCPC_DB names, if any. */
HWCPC_API int hwcpc_db_open(struct hwcpc_db **db);
/* The same with this directory or, if @path is NULL, with none. */
HWCPC_API int hwcpc_db_open_directory(struct hwcpc_db **db, const char *path);
HWCPC_API void hwcpc_db_close(struct hwcpc_db *db);

/* Product number @index, or NULL past the last. */
HWCPC_API const struct hwcpc_product *hwcpc_db_product(const struct hwcpc_db *db, size_t index);

/*
 * Opens the counters of the product with this name or hexadecimal id. ENOENT, with the nearest
 * names, if there is none. @db must outlive the view.
 *
 * "Adreno-7xx" is a generation. "Adreno" has the counters whose names work on every Adreno: it is
 * for listing them, and those names are then used with the view of the GPU at hand.
 */
HWCPC_API int hwcpc_view_open(struct hwcpc_view **view, struct hwcpc_db *db, const char *name);

/*
 * Opens the counters of a GPU that a driver or a capture described. One that the database lacks
 * is named by its id in hexadecimal, and has a counter for each slot, named by its position. An
 * Adreno of a known generation has that generation's counters, under the driver's name for it.
 */
HWCPC_API int hwcpc_view_open_gpu(struct hwcpc_view **view, struct hwcpc_db *db,
				  const struct hwcpc_gpu_info *gpu);
HWCPC_API void hwcpc_view_close(struct hwcpc_view *view);

HWCPC_API const struct hwcpc_product *hwcpc_view_product(const struct hwcpc_view *view);

/* The name under which this GPU is sold, which may depend on its core count. */
HWCPC_API const char *hwcpc_view_display_name(const struct hwcpc_view *view);

/* Counter number @index in presentation order, or NULL past the last. */
HWCPC_API const struct hwcpc_counter *hwcpc_view_counter(const struct hwcpc_view *view,
							 size_t index);

/*
 * Number @index of the portable counters that this GPU supports, as "GpuCycles", or NULL past the
 * last. They answer to their names like any other; one that is unsupported gives ENOTSUP. One that
 * is a single hardware count is native.
 */
HWCPC_API const struct hwcpc_counter *hwcpc_view_portable(const struct hwcpc_view *view,
							  size_t index);

/*
 * The counter with this machine name, source name or position, as "core.17" or "SP.0". Letter case
 * and the prefixes "Mali" and "PERF_" do not matter. NULL, with the nearest names, if there is none.
 */
HWCPC_API const struct hwcpc_counter *hwcpc_view_find(const struct hwcpc_view *view,
						      const char *name);

/* The counter with this stable id, or NULL. */
HWCPC_API const struct hwcpc_counter *hwcpc_view_find_id(const struct hwcpc_view *view,
							 int32_t stable_id);

/* The counter with this human name or, unless @group is NULL, this name in that group; or NULL. */
HWCPC_API const struct hwcpc_counter *hwcpc_view_find_human(const struct hwcpc_view *view,
							    const char *group, const char *name);

#define HWCPC_LIST_HARDWARE	(1u << 0)	/* native counters, by block and then by slot */
#define HWCPC_LIST_PORTABLE	(1u << 1)	/* the portable counters instead of the product's */
#define HWCPC_LIST_NO_DERIVED	(1u << 2)
#define HWCPC_LIST_NO_NATIVE	(1u << 3)

/*
 * Steps through the counters up to @visibility, by default in presentation order, where those of a
 * section and of a group are together. @cursor starts as 0. NULL past the last.
 */
HWCPC_API const struct hwcpc_counter *hwcpc_view_next(const struct hwcpc_view *view, size_t *cursor,
						      enum hwcpc_visibility visibility,
						      unsigned int flags);

/* The name of preset number @index, as "overview", or NULL past the last. */
HWCPC_API const char *hwcpc_view_preset(const struct hwcpc_view *view, size_t index);

/*
 * Writes @counter's equation over native counters and constants alone. As snprintf() does, it
 * returns the whole length, and writes at most @size bytes.
 */
HWCPC_API int hwcpc_view_formula(const struct hwcpc_view *view, const struct hwcpc_counter *counter,
				 char *text, size_t size);

enum hwcpc_prose {
	HWCPC_PROSE_COUNTER,		/* by machine name */
	HWCPC_PROSE_ERRATUM,		/* by the counter's machine name */
	HWCPC_PROSE_GROUP,
	HWCPC_PROSE_SECTION,
	HWCPC_PROSE_TERM,		/* of the glossary */
	HWCPC_PROSE_CONFIDENCE,		/* by a counter's confidence */
	HWCPC_PROSE_ABBREVIATION,	/* a few words for one in an Adreno's names, as "UCHE" */
};

/*
 * What the database says of @name on this GPU, as plain text with a line for each paragraph. NULL
 * with ENOENT if it says nothing. The first call parses the prose, and can fail in other ways.
 */
HWCPC_API const char *hwcpc_view_prose(struct hwcpc_view *view, enum hwcpc_prose kind,
				       const char *name);

/* Term number @index of the glossary, or NULL past the last. */
HWCPC_API const char *hwcpc_view_term(struct hwcpc_view *view, size_t index);

/* What a GPU is made of. A number that is not known is 0. */
struct hwcpc_facts {
	size_t size;			/* set by the caller to sizeof(struct hwcpc_facts) */
	const char *family;		/* as "Valhall" */
	uint32_t cores;
	uint32_t engines;		/* execution engines in each core */
	uint32_t bus_bits;
	uint32_t l2_slices;
	uint32_t l2_slice_bytes;
	uint32_t tile_size;		/* pixels along a side */
	uint32_t warp_width;		/* threads; 1 if they do not run in warps */
};

/* Describes @gpu, whose view this is or, if @gpu is NULL, what all of the product's share. */
HWCPC_API int hwcpc_view_facts(const struct hwcpc_view *view, const struct hwcpc_gpu_info *gpu,
			       struct hwcpc_facts *facts);

/* How many countables of an Adreno's group can be counted at once, at least; 0 if not known. */
HWCPC_API uint32_t hwcpc_view_slots(const struct hwcpc_view *view, uint32_t block);

/* The short name of an enum hwcpc_block, as "core" or "SP"; NULL if there is no such block. */
HWCPC_API const char *hwcpc_block_name(uint32_t block);

/*
 * Selections: which counters to record or decode, in order
 */

struct hwcpc_reader;
struct hwcpc_selection;

/* Opens an empty selection. @view must outlive it. */
HWCPC_API int hwcpc_selection_open(struct hwcpc_selection **selection,
				   const struct hwcpc_view *view);
HWCPC_API void hwcpc_selection_close(struct hwcpc_selection *selection);

/*
 * Adds a list of names, globs, presets and metrics, separated by commas or line ends. One that
 * matches nothing is ENOENT, and then nothing is added. A name that is already there keeps its
 * place. A metric is "name=equation", and may use counters and earlier metrics.
 */
HWCPC_API int hwcpc_selection_add(struct hwcpc_selection *selection, const char *names);

/* Counter number @index of the selection, or NULL past the last. */
HWCPC_API const struct hwcpc_counter *
hwcpc_selection_counter(const struct hwcpc_selection *selection, size_t index);

/* The counters of its presets that this GPU lacks, as "A, B", or NULL. They were left out. */
HWCPC_API const char *hwcpc_selection_lacking(const struct hwcpc_selection *selection);

/* Lets later lists name the metrics that the stream was recorded with. Adds nothing. */
HWCPC_API void hwcpc_selection_learn_metrics(struct hwcpc_selection *selection,
					     const struct hwcpc_reader *reader);

/* Adds what was selected when the stream was recorded or, failing that, all that it can give. */
HWCPC_API int hwcpc_selection_add_recorded(struct hwcpc_selection *selection,
					   const struct hwcpc_reader *reader);

/*
 * Readers: the records of a capture or of a live session
 */

/* Whole records, one after another, 8-byte aligned. */
struct hwcpc_span {
	const void *data;
	size_t bytes;
};

/* Each waits for the stream's preamble. EBADMSG if this is not a capture, or it is damaged. */
HWCPC_API int hwcpc_reader_open(struct hwcpc_reader **reader, const char *path);
/* @fd may be a pipe. It stays the caller's, who keeps it open while the reader is. */
HWCPC_API int hwcpc_reader_open_fd(struct hwcpc_reader **reader, int fd);
/* @data is 8-byte aligned, and outlives the reader. */
HWCPC_API int hwcpc_reader_open_memory(struct hwcpc_reader **reader, const void *data,
				       size_t bytes);
HWCPC_API void hwcpc_reader_close(struct hwcpc_reader *reader);

HWCPC_API const struct hwcpc_gpu_info *hwcpc_reader_gpu(const struct hwcpc_reader *reader);
HWCPC_API const struct hwcpc_start_record *hwcpc_reader_start(const struct hwcpc_reader *reader);

/* The value of the preamble's note with this key, or NULL. */
HWCPC_API const char *hwcpc_reader_note(const struct hwcpc_reader *reader, const char *key);

/* The stream's header and preamble. These bytes and then every span make a capture. */
HWCPC_API const void *hwcpc_reader_preamble(const struct hwcpc_reader *reader, size_t *bytes);

/*
 * Gives the next records, which stay valid until the next call. A session's are in its ring, not
 * copied. Waits up to @timeout_ns: 0 not at all, a negative value for ever.
 *
 * Returns 1 with records; 0 at the end of the stream; -EAGAIN when time is up; -EINTR after a
 * signal; -EBADMSG on reaching damage, once the records before it have been given.
 */
HWCPC_API int hwcpc_reader_read(struct hwcpc_reader *reader, struct hwcpc_span *span,
				int64_t timeout_ns);

/* The closing summary once it has been read. NULL at the end means that the stream was cut. */
HWCPC_API const struct hwcpc_summary_record *
hwcpc_reader_summary(const struct hwcpc_reader *reader);

/* A descriptor for the caller's own poll loop, or -1 for a reader of memory. */
HWCPC_API int hwcpc_reader_fd(const struct hwcpc_reader *reader);

/* Takes the first record off @span; NULL if it is empty. */
HWCPC_API const struct hwcpc_record *hwcpc_span_next(struct hwcpc_span *span);

/*
 * Decoders: samples to values, a batch at a time
 */

struct hwcpc_decoder;

/* One counter's values: an element for each row of the batch. */
struct hwcpc_column {
	const char *name;		/* as it was asked for */
	const struct hwcpc_counter *counter;
	int core;			/* the shader core's hardware number; -1 for all of them */
	const uint64_t *integers;	/* if native: exact. Meaningless in an UNKNOWN row */
	const double *reals;		/* if derived: not clamped; NaN is "no value" */
	bool accumulates;		/* it grows with the interval, unlike a ratio or a rate */
};

/* The rows that were decoded last. The arrays keep their addresses from batch to batch. */
struct hwcpc_batch {
	size_t nr_rows;
	const uint64_t *begin_ns;
	const uint64_t *end_ns;
	const uint32_t *flags;		/* HWCPC_SAMPLE_* */
	const uint64_t *cycles;		/* of the top-level clock; NULL if the driver gives none */
	size_t nr_columns;
	const struct hwcpc_column *const *columns;
};

/* What went into a total. */
struct hwcpc_tally {
	uint64_t samples;
	uint64_t known_ns;		/* time that has values, which is what rates divide by */
	uint64_t flagged[32];		/* samples with each HWCPC_SAMPLE_* flag, by bit number */
};

/* Give each counter that reads shader cores a column for each core, in place of their sum. */
#define HWCPC_DECODE_PER_CORE	(1u << 0)

/*
 * Compiles @selection for the samples of @reader. ENOENT, naming the counter, if the stream lacks
 * what one needs; EINVAL if the selection is of a product with other counters. The selection's view
 * must outlive the decoder; the other two need not.
 */
HWCPC_API int hwcpc_decoder_open(struct hwcpc_decoder **decoder, const struct hwcpc_reader *reader,
				 const struct hwcpc_selection *selection, unsigned int flags);
HWCPC_API void hwcpc_decoder_close(struct hwcpc_decoder *decoder);

HWCPC_API const struct hwcpc_batch *hwcpc_decoder_batch(const struct hwcpc_decoder *decoder);

/*
 * Takes records off @span and decodes their samples into the batch, a row each. Returns the number
 * of rows, which is 0 only when @span is used up. Allocates nothing.
 */
HWCPC_API int hwcpc_decoder_decode(struct hwcpc_decoder *decoder, struct hwcpc_span *span);

/* Uses up @span, and adds the counts and the time of its samples to a running total. */
HWCPC_API int hwcpc_decoder_add(struct hwcpc_decoder *decoder, struct hwcpc_span *span);

/*
 * Evaluates the running total into a batch of one row, and begins a new total. The row is UNKNOWN,
 * IDLE or OFF if every sample was, and has each other flag if any sample had it. The tally is
 * valid until the next call.
 */
HWCPC_API const struct hwcpc_tally *hwcpc_decoder_total(struct hwcpc_decoder *decoder);

/*
 * Sessions: sampling a GPU
 */

struct hwcpc_session;

struct hwcpc_session_options {
	size_t size;			/* sizeof(struct hwcpc_session_options) */
	const struct hwcpc_selection *selection;	/* NULL for the GPU's default counters */
	uint64_t period_ns;		/* 0 to sample on demand only */
	uint64_t latency_ns;		/* longest that a sample waits for the reader's wake-up */
	uint32_t gpu;			/* its index */
	uint32_t ring_bytes;
	uint32_t flags;			/* HWCPC_CONFIG_* */
	uint32_t history_ms;		/* as in struct hwcpc_config */
	const struct hwcpc_hook *hooks;
	size_t nr_hooks;
};

/* Describes this machine's GPU number @index. ENODEV past the last. */
HWCPC_API int hwcpc_gpu_query(unsigned int index, struct hwcpc_gpu_info *gpu);

/* Gives every number that the driver of that GPU tells about it. */
HWCPC_API int hwcpc_gpu_query_properties(unsigned int index,
					 struct hwcpc_gpu_properties *properties);

/* The name of a property of an enum hwcpc_driver, as "raw_gpu_id"; NULL if it is not known. */
HWCPC_API const char *hwcpc_property_name(uint32_t driver, uint32_t id);

/* Starts sampling. Closing the session ends it, with no last sample. */
HWCPC_API int hwcpc_session_open(struct hwcpc_session **session,
				 const struct hwcpc_session_options *options);
HWCPC_API void hwcpc_session_close(struct hwcpc_session *session);

/* The reader of the session's stream. The session closes it. */
HWCPC_API struct hwcpc_reader *hwcpc_session_reader(struct hwcpc_session *session);

/* Ends the current interval now, and returns once its sample can be read. */
HWCPC_API int hwcpc_session_sample(struct hwcpc_session *session);

/* Takes a last sample and ends the stream. The reader still gives all that it has not yet. */
HWCPC_API int hwcpc_session_stop(struct hwcpc_session *session);

HWCPC_API int hwcpc_session_stats(struct hwcpc_session *session, struct hwcpc_stats *stats);

/*
 * CPU counters, beside a stream's own. A set of them has a bit for each enum hwcpc_cpu_countable.
 */

/* Whose threads are counted. */
enum hwcpc_cpu_scope {
	HWCPC_CPU_DEFAULT,	/* the process for a profiler; the command or system for a capture */
	HWCPC_CPU_PROCESS,	/* all threads of this process, and those that they start */
	HWCPC_CPU_THREAD,	/* the calling thread alone */
	HWCPC_CPU_SYSTEM,	/* everything on each CPU that is online at the start */
	HWCPC_CPU_COMMAND,	/* programs that the calling thread goes on to run, from their exec */
};

/* The key of the note in which a capture says, in words, whose threads were counted. */
#define HWCPC_NOTE_CPU_SCOPE "cpu_scope"

struct hwcpc_cpu_recorder;

/* The counter of an enum hwcpc_cpu_countable, as "CpuCycles", or NULL past the last. */
HWCPC_API const struct hwcpc_counter *hwcpc_cpu_counter(size_t countable);

/*
 * Removes the names and globs that begin with "Cpu" from a list for hwcpc_selection_add(), and adds
 * them to @set. Returns how many other items are left.
 */
HWCPC_API int hwcpc_cpu_take_names(char *names, uint32_t *set);

/* As hwcpc_decoder_open(), for the stream's CPU samples. An empty @set is all that it holds. */
HWCPC_API int hwcpc_decoder_open_cpu(struct hwcpc_decoder **decoder,
				     const struct hwcpc_reader *reader, uint32_t set);

/*
 * Starts counting as much of @set as this machine allows, and fails if that is none. @period_ns is
 * how often the caller means to sample. The stream is that of @gpu or, with NULL, one of its own.
 */
HWCPC_API int hwcpc_cpu_recorder_open(struct hwcpc_cpu_recorder **recorder, uint32_t set,
				      enum hwcpc_cpu_scope scope, uint64_t period_ns,
				      const struct hwcpc_reader *gpu);
HWCPC_API void hwcpc_cpu_recorder_close(struct hwcpc_cpu_recorder *recorder);

/* Why some of the set is left out, or NULL. */
HWCPC_API const char *hwcpc_cpu_recorder_notice(const struct hwcpc_cpu_recorder *recorder);

/* Takes the place of hwcpc_reader_preamble(). */
HWCPC_API const void *hwcpc_cpu_recorder_preamble(const struct hwcpc_cpu_recorder *recorder,
						  size_t *bytes);

/*
 * A sample, valid until the next call, to put between the GPU's spans and before its summary. In
 * a stream of its own, the @last one comes with a summary.
 */
HWCPC_API struct hwcpc_span hwcpc_cpu_recorder_sample(struct hwcpc_cpu_recorder *recorder,
						      bool last);

#ifdef __cplusplus
}
#endif

#include <hwcpc/profiler.h>
#include <hwcpc/writer.h>

#endif /* HWCPC_H */

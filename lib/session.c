// SPDX-License-Identifier: MIT
/* Sessions, whichever backend samples for them. */
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/mman.h>
#include <unistd.h>

#include "error.h"
#include "note.h"
#include "selection.h"
#include "session.h"

/* Gives the backend and the mode that the environment asks for, if any; NULL if it is unknown. */
static const struct hwcpc_backend *choose_backend(enum hwcpc_mode *mode)
{
	const char *name = getenv("HWCPC_MODE");

	*mode = HWCPC_MODE_NONE;
	if (!name || !*name)
		return access(HWCPC_DEVICE, F_OK) ? &hwcpc_local_backend : &hwcpc_module_backend;
	if (!strcasecmp(name, "no-module"))
		return &hwcpc_local_backend;
	if (!strcasecmp(name, "self-attach"))
		*mode = HWCPC_MODE_SELF_ATTACH;
	else if (!strcasecmp(name, "hand-over"))
		*mode = HWCPC_MODE_HAND_OVER;
	if (*mode)
		return &hwcpc_module_backend;
	hwcpc_set_error(EINVAL, "HWCPC_MODE is '%s', not 'self-attach', 'hand-over' or 'no-module'",
			name);
	return NULL;
}

int hwcpc_start_thread(pthread_t *thread, void *(*function)(void *data), void *data)
{
	sigset_t all, before;
	int error;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	error = pthread_create(thread, NULL, function, data);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return error ? hwcpc_fail(error, "cannot start a thread: %s", strerror(error)) : 0;
}

int hwcpc_gpu_query(unsigned int index, struct hwcpc_gpu_info *gpu)
{
	enum hwcpc_mode mode;
	const struct hwcpc_backend *backend = choose_backend(&mode);

	return backend ? backend->describe(mode, index, gpu, NULL) : -EINVAL;
}

int hwcpc_gpu_query_properties(unsigned int index, struct hwcpc_gpu_properties *properties)
{
	enum hwcpc_mode mode;
	const struct hwcpc_backend *backend = choose_backend(&mode);

	return backend ? backend->describe(mode, index, NULL, properties) : -EINVAL;
}

static int start(struct hwcpc_session *session, const struct hwcpc_session_options *options,
		 const struct hwcpc_counter_id *ids, int count)
{
	uint64_t latency_us = options->latency_ns / 1000 + !!(options->latency_ns % 1000);
	struct hwcpc_config config = {
		.gpu = options->gpu,
		.period_ns = options->period_ns,
		.counters = count ? (uintptr_t)ids : 0,
		.nr_counters = count,
		.ring_bytes = options->ring_bytes,
		.latency_us = latency_us < UINT32_MAX ? latency_us : UINT32_MAX,
		.flags = options->flags,
		.history_ms = options->history_ms,
		.hooks = (uintptr_t)options->hooks,
		.nr_hooks = options->nr_hooks < UINT32_MAX ? options->nr_hooks : UINT32_MAX,
	};

	session->has_history = options->history_ms;
	return session->backend->start(session, &config);
}

static int open_reader(struct hwcpc_session *session, const struct hwcpc_selection *selection)
{
	size_t bytes = session->preamble_bytes;
	void *noted = hwcpc_note_selection(session->preamble, &bytes, selection);
	int err = noted ? hwcpc_reader_open_ring(&session->reader, &session->ring, noted, bytes) :
			  hwcpc_negative(errno);

	free(noted);
	return err;
}

int hwcpc_session_open(struct hwcpc_session **out, const struct hwcpc_session_options *given)
{
	enum hwcpc_mode mode;
	const struct hwcpc_backend *backend = choose_backend(&mode);
	struct hwcpc_counter_id ids[HWCPC_MAX_COUNTERS];
	struct hwcpc_session_options options;
	struct hwcpc_session *session;
	int err, count;

	err = backend ? hwcpc_copy_options(&options, sizeof(options), given) : -EINVAL;
	if (err)
		return err;
	count = options.selection ? hwcpc_selection_natives(options.selection, ids) : 0;
	if (count < 0)
		return count;
	session = calloc(1, backend->bytes);
	if (!session)
		return hwcpc_fail(ENOMEM, "out of memory");
	session->backend = backend;
	session->mode = mode;
	session->ring.fd = -1;
	session->mark_fd = -1;

	err = start(session, &options, ids, count);
	if (!err)
		err = open_reader(session, options.selection);
	if (err) {
		hwcpc_session_close(session);
		errno = -err;
		return err;
	}
	*out = session;
	return 0;
}

void hwcpc_session_close(struct hwcpc_session *session)
{
	if (!session)
		return;
	hwcpc_reader_close(session->reader);
	if (session->backend->close)
		session->backend->close(session);
	if (session->ring.data)
		munmap((void *)session->ring.data, 2 * (size_t)session->ring.bytes);
	if (session->ring.control)
		munmap(session->ring.control, sysconf(_SC_PAGESIZE));
	if (session->ring.fd >= 0)
		close(session->ring.fd);
	if (session->mark_fd >= 0)
		close(session->mark_fd);
	free(session->preamble);
	free(session);
}

struct hwcpc_reader *hwcpc_session_reader(struct hwcpc_session *session)
{
	return session->reader;
}

int hwcpc_session_sample(struct hwcpc_session *session)
{
	return session->backend->sample(session);
}

int hwcpc_session_stop(struct hwcpc_session *session)
{
	int err = session->backend->stop(session);

	session->stopped |= !err;
	return err;
}

int hwcpc_session_mark_fd(struct hwcpc_session *session)
{
	if (!(hwcpc_reader_start(session->reader)->flags & HWCPC_START_EVENTS))
		return hwcpc_fail(EINVAL, "the session takes no events");
	if (session->mark_fd < 0)
		session->mark_fd = session->backend->open_marks(session);
	return session->mark_fd;
}

int hwcpc_session_history(struct hwcpc_session *session, struct hwcpc_span *span)
{
	const struct hwcpc_ring_map *ring = &session->ring;
	uint32_t oldest = ring->control->oldest;

	if (!session->has_history || !session->stopped)
		return hwcpc_fail(EINVAL, "the session has no history, or has not been stopped");
	span->data = ring->data + (oldest & (ring->bytes - 1));
	span->bytes = (uint32_t)(ring->control->head - oldest);
	return 0;
}

int hwcpc_session_stats(struct hwcpc_session *session, struct hwcpc_stats *stats)
{
	return session->backend->stats(session, stats);
}

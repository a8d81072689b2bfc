/* SPDX-License-Identifier: MIT */
/* A session's backends: the module, or the same sources run in this process. */
#ifndef HWCPC_SESSION_H
#define HWCPC_SESSION_H

#include <pthread.h>

#include <hwcpc/events.h>

#include "reader.h"

#define HWCPC_DEVICE "/dev/hwcpc"

/* A backend's own state begins with this, as zeros. */
struct hwcpc_session {
	const struct hwcpc_backend *backend;
	enum hwcpc_mode mode;		/* that was asked for, or HWCPC_MODE_NONE */
	struct hwcpc_ring_map ring;	/* its descriptor and its mappings go with the session */
	struct hwcpc_reader *reader;
	void *preamble;			/* allocated */
	size_t preamble_bytes;
	int mark_fd;			/* -1 until it is asked for */
	bool has_history, stopped;
};

/* Functions that fail set hwcpc_error(). */
struct hwcpc_backend {
	size_t bytes;
	/* Fills in one of the two, whichever is not NULL. */
	int (*describe)(enum hwcpc_mode mode, uint32_t index, struct hwcpc_gpu_info *gpu,
			struct hwcpc_gpu_properties *properties);
	/* Provides the ring and the preamble. */
	int (*start)(struct hwcpc_session *session, struct hwcpc_config *config);
	int (*sample)(struct hwcpc_session *session);
	int (*stop)(struct hwcpc_session *session);
	int (*stats)(struct hwcpc_session *session, struct hwcpc_stats *stats);
	/* Opens a descriptor that takes marks. */
	int (*open_marks)(struct hwcpc_session *session);
	/* Undoes as much of the start as was done, while the ring is still there. May be NULL. */
	void (*close)(struct hwcpc_session *session);
};

extern const struct hwcpc_backend hwcpc_module_backend, hwcpc_local_backend;

/* Starts a thread that takes none of the program's signals. */
int hwcpc_start_thread(pthread_t *thread, void *(*function)(void *data), void *data);

/* Asks the module why it refused an ioctl on @device with @error, and fails with that. */
int hwcpc_module_refusal(int device, int error);

struct hwcpc_lent_thread;

/* Stands for HWCPC_IOC_START. Call hwcpc_hand_over_end() after a failure too. */
int hwcpc_hand_over(struct hwcpc_lent_thread **out, int device, struct hwcpc_config *config);
void hwcpc_hand_over_end(struct hwcpc_lent_thread *lent, int device);

#endif

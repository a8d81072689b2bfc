/* SPDX-License-Identifier: MIT */
/* A GPU and its counters: one of this machine's, a capture's, or a product of the database. */
#ifndef TOOLS_GPU_H
#define TOOLS_GPU_H

#include <hwcpc.h>

#include "command.h"

/* Starts as zeros, and is closed whether or not it opened. It can be opened again. */
struct gpu {
	struct hwcpc_gpu_info info;		/* zeros for a product */
	struct hwcpc_db *db;
	struct hwcpc_view *view;
	struct hwcpc_selection *selection;	/* NULL until gpu_select() */
};

/* Whether @text is the index of one of this machine's GPUs rather than a product. */
bool is_gpu_index(const char *text);
int parse_gpu_index(const char *text, unsigned int *index);

/* Opens only the database. */
int gpu_open_db(struct gpu *gpu);
int gpu_open(struct gpu *gpu, const struct hwcpc_gpu_info *info);
int gpu_open_local(struct gpu *gpu, unsigned int index);
int gpu_open_product(struct gpu *gpu, const char *name);
void gpu_close(struct gpu *gpu);

/* Selects @names or, if there are none, what @reader recorded. With neither, selects nothing. */
int gpu_select(struct gpu *gpu, const struct words *names, const struct hwcpc_reader *reader);

#endif

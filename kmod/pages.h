/* SPDX-License-Identifier: GPL-2.0 */
/* A ring's memory: single pages, so that a fragmented machine can give them. */
#ifndef HWCPC_PAGES_H
#define HWCPC_PAGES_H

#include <linux/mm_types.h>

#include "source/recorder.h"

struct hwcpc_pages {
	struct page **list;	/* the control page, the data, and the data again */
	unsigned int nr_data;
	void *mapped;
};

/* Gives @ring its memory, charged to the calling process. */
int hwcpc_pages_alloc(struct hwcpc_pages *pages, struct hwcpc_ring *ring, char *message);
void hwcpc_pages_free(struct hwcpc_pages *pages);

int hwcpc_pages_mmap(const struct hwcpc_pages *pages, struct vm_area_struct *vma, char *message);

#endif

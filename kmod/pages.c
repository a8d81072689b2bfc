// SPDX-License-Identifier: GPL-2.0
#include <linux/sched/signal.h>
#include <linux/vmalloc.h>

#include "compat.h"
#include "pages.h"

/* A ring that does not fit is an error, and no reason to kill another program. */
#define MAY_FAIL (__GFP_RETRY_MAYFAIL | __GFP_NOWARN)

/* Rings cannot be swapped out, and the kernel does not blame their owners when memory runs out. */
static atomic_long_t nr_pinned = ATOMIC_LONG_INIT(0);

static int reserve(struct hwcpc_pages *pages, unsigned int nr_data, char *message)
{
	struct sysinfo memory;
	long others, most;

	si_meminfo(&memory);
	most = memory.totalram / 2;
	others = atomic_long_add_return(nr_data, &nr_pinned) - nr_data;
	if (others + nr_data > most) {
		atomic_long_sub(nr_data, &nr_pinned);
		return hwcpc_refuse(message, ENOMEM,
				    "a ring of %u bytes is too large: all rings together may take %ld MiB, half of this machine's memory, and others have %ld MiB",
				    nr_data << PAGE_SHIFT, most >> (20 - PAGE_SHIFT),
				    others >> (20 - PAGE_SHIFT));
	}
	pages->nr_data = nr_data;
	return 0;
}

static int populate(struct hwcpc_pages *pages)
{
	unsigned int i, nr_data = pages->nr_data;

	pages->list = kvcalloc(1 + 2 * nr_data, sizeof(*pages->list), GFP_KERNEL_ACCOUNT | MAY_FAIL);
	if (!pages->list)
		return -ENOMEM;
	for (i = 0; i <= nr_data; i++) {
		if (fatal_signal_pending(current))
			return -EINTR;
		pages->list[i] = alloc_page(HWCPC_GFP_MAPPABLE | __GFP_ZERO | __GFP_HIGHMEM | MAY_FAIL);
		if (!pages->list[i])
			return -ENOMEM;
		cond_resched();
	}
	memcpy(pages->list + 1 + nr_data, pages->list + 1, nr_data * sizeof(*pages->list));

	pages->mapped = vmap(pages->list, 1 + 2 * nr_data, VM_MAP, PAGE_KERNEL);
	return pages->mapped ? 0 : -ENOMEM;
}

int hwcpc_pages_alloc(struct hwcpc_pages *pages, struct hwcpc_ring *ring, char *message)
{
	int err = reserve(pages, ring->bytes >> PAGE_SHIFT, message);

	if (err)
		return err;
	err = populate(pages);
	if (err) {
		/* It has taken all that there was, and the program's next page would get it killed. */
		hwcpc_pages_free(pages);
		return hwcpc_refuse(message, -err,
				    "no memory for a ring of %u bytes, on this machine or in the program's memory cgroup",
				    ring->bytes);
	}
	ring->control = pages->mapped;
	ring->data = pages->mapped + PAGE_SIZE;
	return 0;
}

void hwcpc_pages_free(struct hwcpc_pages *pages)
{
	unsigned int i;

	vunmap(pages->mapped);
	for (i = 0; pages->list && i <= pages->nr_data && pages->list[i]; i++) {
		put_page(pages->list[i]);
		cond_resched();
	}
	kvfree(pages->list);
	atomic_long_sub(pages->nr_data, &nr_pinned);
	*pages = (struct hwcpc_pages){};
}

int hwcpc_pages_mmap(const struct hwcpc_pages *pages, struct vm_area_struct *vma, char *message)
{
	bool control = !vma->vm_pgoff;
	unsigned int i, count = control ? 1 : 2 * pages->nr_data;
	int err = 0;

	if (vma->vm_pgoff > 1 || vma_pages(vma) != count)
		return hwcpc_refuse(message, EINVAL,
				    "map one page at offset 0, or twice the ring one page in");
	if (!(vma->vm_flags & VM_MAYSHARE))
		return hwcpc_refuse(message, EINVAL, "the ring must be mapped shared");
	if (!control && (vma->vm_flags & VM_WRITE))
		return hwcpc_refuse(message, EPERM, "the ring's data is read-only");

	hwcpc_vma_flags(vma, VM_DONTCOPY | VM_DONTDUMP | VM_DONTEXPAND, control ? 0 : VM_MAYWRITE);
	for (i = 0; !err && i < count; i++) {
		err = vm_insert_page(vma, vma->vm_start + i * PAGE_SIZE,
				     pages->list[vma->vm_pgoff + i]);
		cond_resched();
	}
	return err ? hwcpc_refuse(message, -err, "cannot map the ring (error %d)", -err) : 0;
}

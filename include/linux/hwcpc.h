/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * Marks and regions for kernel code, which appear among the samples of every hwcpc session.
 *
 * Copy this file into a driver. It needs no symbol of hwcpc.ko, so the driver can be built in, and
 * runs without it: the marks are a tracepoint of the driver's own, which hwcpc hooks while it
 * records. In each file that marks:
 *
 *	#define HWCPC_DRIVER my_gpu
 *	#include <linux/hwcpc.h>
 *
 * and in one of them, at file scope:
 *
 *	HWCPC_DEFINE_MARKS();
 *
 * A name is copied, up to 127 bytes of it. A region ends by the name that began it.
 */
#ifndef __KERNEL__
/* A program means the other header of this name, whichever directory it searches first. */
#include "../uapi/linux/hwcpc.h"
#elif !defined(_LINUX_HWCPC_H)
#define _LINUX_HWCPC_H

#include <linux/errno.h>
#include <linux/module.h>
#include <linux/tracepoint.h>
#include <linux/version.h>

/* As in the stream's enum hwcpc_event_kind. */
enum hwcpc_mark_kind {
	HWCPC_MARK = 5,
	HWCPC_REGION_BEGIN = 6,
	HWCPC_REGION_END = 7,
};

/* A probe cannot sleep. It fills this in instead, with a reference to @owner. */
struct hwcpc_mark_waiter {
	int (*mark)(unsigned int kind, const char *name, unsigned int timeout_ms);
	struct module *owner;
};

#ifdef HWCPC_DRIVER

/* The number is the version of the arguments. From 6.16 the kernel adds a suffix. */
#define HWCPC_MARKS_NAME __PASTE(hwcpc_marks1_, HWCPC_DRIVER)
#if KERNEL_VERSION(6, 16, 0) > LINUX_VERSION_CODE
#define HWCPC_MARKS_TRACEPOINT HWCPC_MARKS_NAME
#else
#define HWCPC_MARKS_TRACEPOINT __PASTE(HWCPC_MARKS_NAME, _tp)
#endif

#define HWCPC_MARKS_AS(macro, tracepoint)						\
	macro(tracepoint,								\
	      TP_PROTO(unsigned int kind, const char *name, struct hwcpc_mark_waiter *waiter), \
	      TP_ARGS(kind, name, waiter))
#define HWCPC_DEFINE_MARKS()	HWCPC_MARKS_AS(DEFINE_TRACE, HWCPC_MARKS_TRACEPOINT)
#define hwcpc_trace_mark	__PASTE(trace_, HWCPC_MARKS_TRACEPOINT)

HWCPC_MARKS_AS(DECLARE_TRACE, HWCPC_MARKS_NAME);

/* These three are safe wherever a tracepoint is, interrupts and NMIs included, and never wait. */
static __always_inline void hwcpc_mark(const char *name)
{
	hwcpc_trace_mark(HWCPC_MARK, name, NULL);
}

static __always_inline void hwcpc_region_begin(const char *name)
{
	hwcpc_trace_mark(HWCPC_REGION_BEGIN, name, NULL);
}

static __always_inline void hwcpc_region_end(const char *name)
{
	hwcpc_trace_mark(HWCPC_REGION_END, name, NULL);
}

/*
 * Marks, has a sample end there, and sleeps until it has, so that a region's counts are exact.
 * The dump may need a lock that the caller holds, hence the limit. Returns 0, at once if nobody is
 * recording; -ETIMEDOUT; or -EINTR if the caller is killed. The mark is made in any case.
 */
static __always_inline int hwcpc_mark_and_dump(enum hwcpc_mark_kind kind, const char *name,
					       unsigned int timeout_ms)
{
	struct hwcpc_mark_waiter waiter;
	int err;

	if (!__PASTE(hwcpc_trace_mark, _enabled)())
		return 0;
	waiter.mark = NULL;
	hwcpc_trace_mark(kind, name, &waiter);
	if (!waiter.mark)
		return 0;
	err = waiter.mark(kind, name, timeout_ms);
	module_put(waiter.owner);
	return err;
}

#endif /* HWCPC_DRIVER */
#endif /* _LINUX_HWCPC_H */

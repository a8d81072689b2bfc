/* SPDX-License-Identifier: GPL-2.0 */
/* Hooks the marks of annotated drivers, present and to come, for as long as anybody listens. */
#ifndef HWCPC_DRIVER_MARKS_H
#define HWCPC_DRIVER_MARKS_H

/* Android's kernels do not export the way to learn of modules' tracepoints. */
#if defined(CONFIG_TRACEPOINTS) && !defined(HWCPC_ANDROID)
#define HWCPC_HAS_DRIVER_MARKS 1
void hwcpc_driver_marks_get(void);
void hwcpc_driver_marks_put(void);
#else
#define HWCPC_HAS_DRIVER_MARKS 0
static inline void hwcpc_driver_marks_get(void) { }
static inline void hwcpc_driver_marks_put(void) { }
#endif

#endif

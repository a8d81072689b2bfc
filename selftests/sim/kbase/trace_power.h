/* SPDX-License-Identifier: GPL-2.0 */
/* The tracepoint that kbase adds to the kernel's own system. Its gpu_id is a clock's index. */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM power
#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH .
#undef TRACE_INCLUDE_FILE
#define TRACE_INCLUDE_FILE trace_power

#if !defined(SIM_TRACE_POWER_H) || defined(TRACE_HEADER_MULTI_READ)
#define SIM_TRACE_POWER_H

#include <linux/tracepoint.h>

TRACE_EVENT(gpu_frequency,
	TP_PROTO(unsigned int khz, unsigned int clock),
	TP_ARGS(khz, clock),
	TP_STRUCT__entry(
		__field(u32, state)
		__field(u32, gpu_id)
	),
	TP_fast_assign(
		__entry->state = khz;
		__entry->gpu_id = clock;
	),
	TP_printk("state=%u gpu_id=%u", __entry->state, __entry->gpu_id)
);

#endif

#include <trace/define_trace.h>

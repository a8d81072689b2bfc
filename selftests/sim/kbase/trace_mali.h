/* SPDX-License-Identifier: GPL-2.0 */
/* kbase's tracepoints. Their names, prototypes and fields are the real ones. */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM mali
#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH .
#undef TRACE_INCLUDE_FILE
#define TRACE_INCLUDE_FILE trace_mali

#if !defined(SIM_TRACE_MALI_H) || defined(TRACE_HEADER_MULTI_READ)
#define SIM_TRACE_MALI_H

#include <linux/tracepoint.h>

TRACE_EVENT_FN(mali_job_slots_event,
	TP_PROTO(u32 gpu, u32 event, u32 process, u32 thread, u8 atom),
	TP_ARGS(gpu, event, process, thread, atom),
	TP_STRUCT__entry(
		__field(u32, gpu_id)
		__field(u32, event_id)
		__field(u32, tgid)
		__field(u32, pid)
		__field(u8, job_id)
	),
	TP_fast_assign(
		__entry->gpu_id = gpu;
		__entry->event_id = event;
		__entry->tgid = process;
		__entry->pid = thread;
		__entry->job_id = atom;
	),
	TP_printk("gpu=%u event=%u tgid=%u pid=%u job_id=%u", __entry->gpu_id, __entry->event_id,
		  __entry->tgid, __entry->pid, __entry->job_id),
	sim_listener_arrives, sim_listener_leaves
);

TRACE_EVENT(mali_pm_status,
	TP_PROTO(u32 gpu, u32 core_type, u64 powered),
	TP_ARGS(gpu, core_type, powered),
	TP_STRUCT__entry(
		__field(u32, gpu_id)
		__field(u32, event_id)
		__field(u64, value)
	),
	TP_fast_assign(
		__entry->gpu_id = gpu;
		__entry->event_id = core_type;
		__entry->value = powered;
	),
	TP_printk("gpu=%u event %u = %llu", __entry->gpu_id, __entry->event_id, __entry->value)
);

DECLARE_EVENT_CLASS(sim_group,
	TP_PROTO(struct kbase_device *device, struct kbase_queue_group *group,
		 struct kbase_queue *queue, u64 info),
	TP_ARGS(device, group, queue, info),
	TP_STRUCT__entry(
		__field(u64, info_val)
		__field(pid_t, kctx_tgid)
		__field(u32, kctx_id)
		__field(u8, group_handle)
		__field(s8, csg_nr)
		__field(u8, slot_prio)
		__field(s8, csi_index)
	),
	TP_fast_assign(
		__entry->info_val = info;
		__entry->kctx_tgid = group->tgid;
		__entry->kctx_id = group->context;
		__entry->group_handle = 0;
		__entry->csg_nr = group->slot;
		__entry->slot_prio = group->slot < 0 ? 0 : 15 - group->slot;
		__entry->csi_index = -1;
	),
	TP_printk("kctx=%d_%u group=%u slot=%d prio=%u info=0x%llx", __entry->kctx_tgid,
		  __entry->kctx_id, __entry->group_handle, __entry->csg_nr, __entry->slot_prio,
		  __entry->info_val)
);

#define SIM_GROUP_EVENT(name)								\
	DEFINE_EVENT_FN(sim_group, mali_CSG_SLOT_##name,				\
			TP_PROTO(struct kbase_device *device, struct kbase_queue_group *group,	\
				 struct kbase_queue *queue, u64 info),			\
			TP_ARGS(device, group, queue, info),				\
			sim_listener_arrives, sim_listener_leaves)

SIM_GROUP_EVENT(START_REQ);
SIM_GROUP_EVENT(RUNNING);
SIM_GROUP_EVENT(IDLE_SET);
SIM_GROUP_EVENT(IDLE_CLEAR);
SIM_GROUP_EVENT(STOP_REQ);
SIM_GROUP_EVENT(STOPPED);
SIM_GROUP_EVENT(CLEANED);

#endif

#include <trace/define_trace.h>

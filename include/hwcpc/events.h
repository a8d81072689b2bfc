/* SPDX-License-Identifier: MIT */
/* A stream's events, and the parts of a session that deal with them. <hwcpc.h> has the rules. */
#ifndef HWCPC_EVENTS_H
#define HWCPC_EVENTS_H

#include <hwcpc.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The texts of an event that a reader gave. */
HWCPC_API const char *hwcpc_event_name(const struct hwcpc_event_record *event);
HWCPC_API const char *hwcpc_event_detail(const struct hwcpc_event_record *event);

/* The name of an enum hwcpc_event_kind, as "job_begin"; NULL if it is not known. */
HWCPC_API const char *hwcpc_event_kind_name(uint32_t kind);

/* How many events the reader has given, so that a span with none need not be searched. */
HWCPC_API uint64_t hwcpc_reader_events(const struct hwcpc_reader *reader);

/* The most that hwcpc_event_write() writes. It cuts longer texts. */
#define HWCPC_MAX_EVENT_BYTES 1024

/* Writes @event with these texts at @out, 8-byte aligned, as a whole record. Returns its size. */
HWCPC_API size_t hwcpc_event_write(void *out, const struct hwcpc_event_record *event,
				   const char *name, const char *detail);

/*
 * A descriptor that takes marks for a session with HWCPC_CONFIG_EVENTS, and gives nothing away. It
 * is close-on-exec, and the session closes it. <hwcpc/mark.h> says how a program is told of it.
 */
HWCPC_API int hwcpc_session_mark_fd(struct hwcpc_session *session);

/*
 * All that the ring of a stopped session with a history still holds, read or not, up to and with
 * the summary. It lives as long as the session.
 */
HWCPC_API int hwcpc_session_history(struct hwcpc_session *session, struct hwcpc_span *span);

/* The HWCPC_FEATURE_* of the module that is loaded. ENOENT if none is. */
HWCPC_API int hwcpc_module_features(void);

#ifdef __cplusplus
}
#endif

#endif /* HWCPC_EVENTS_H */

/* SPDX-License-Identifier: MIT */
/* JSON that people wrote. Errors begin with its name and, where there is one, the place. */
#ifndef HWCPC_JSON_H
#define HWCPC_JSON_H

#include <cjson/cJSON.h>

/* @text has a NUL after its @bytes, and may begin with a byte order mark. */
int hwcpc_json_parse(struct cJSON **json, const char *name, const char *text, size_t bytes);

/* Refuses @text if its lists and objects are nested more than @limit deep. */
int hwcpc_json_check_depth(const char *name, const char *text, int limit);

/* Reads a file or a pipe. EFBIG if it has more than @limit bytes. */
int hwcpc_json_read(struct cJSON **json, const char *path, size_t limit);

#endif

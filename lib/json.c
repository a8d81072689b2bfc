// SPDX-License-Identifier: MIT
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "error.h"
#include "json.h"
#include "text.h"

static int fail_at(const char *name, const char *text, const char *fault, const char *cause)
{
	unsigned int line = 1, column = 1;

	for (const char *at = text; at < fault; at++) {
		if (*at == '\n' || (*at == '\r' && at[1] != '\n')) {
			line++;
			column = 1;
		} else if ((*at & 0xc0) != 0x80) {
			/* Editors count characters, and not the bytes of UTF-8. */
			column++;
		}
	}
	return hwcpc_fail(EINVAL, "%s:%u:%u: %s", name, line, column, cause);
}

int hwcpc_json_parse(cJSON **json, const char *name, const char *text, size_t bytes)
{
	const char *body = hwcpc_skip_prefix(text, HWCPC_BYTE_ORDER_MARK), *end = body;

	*json = NULL;
	if (strlen(text) != bytes)
		return hwcpc_fail(EINVAL, "%s has a NUL byte: save it as UTF-8, not UTF-16", name);
	*json = cJSON_ParseWithOpts(body, &end, 1);
	return *json ? 0 : fail_at(name, body, end, "not valid JSON");
}

int hwcpc_json_check_depth(const char *name, const char *text, int limit)
{
	const char *body = hwcpc_skip_prefix(text, HWCPC_BYTE_ORDER_MARK);
	bool quoted = false;
	char cause[64];
	int depth = 0;

	snprintf(cause, sizeof(cause), "nested more than %d deep", limit);
	for (const char *at = body; *at; at++) {
		if (*at == '"')
			quoted = !quoted;
		else if (quoted)
			at += *at == '\\' && at[1];
		else if ((*at == '[' || *at == '{') && ++depth > limit)
			return fail_at(name, body, at, cause);
		else if (*at == ']' || *at == '}')
			depth--;
	}
	return 0;
}

int hwcpc_json_read(cJSON **json, const char *path, size_t limit)
{
	FILE *file = fopen(path, "re");
	char *text = file ? malloc(limit + 1) : NULL;
	size_t bytes = text ? fread(text, 1, limit + 1, file) : 0;
	int err;

	*json = NULL;
	if (!text || ferror(file)) {
		err = hwcpc_fail(errno, "%s: %s", path, strerror(errno));
	} else if (bytes > limit) {
		err = hwcpc_fail(EFBIG, "%s is larger than the limit of %zu bytes", path, limit);
	} else {
		text[bytes] = '\0';
		err = hwcpc_json_parse(json, path, text, bytes);
	}
	free(text);
	if (file)
		fclose(file);
	return err;
}

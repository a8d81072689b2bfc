// SPDX-License-Identifier: MIT
#include <err.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "oracle.h"

cJSON *oracle_read(const char *table)
{
	char source[] = __FILE__, beside[PATH_MAX], command[128], *line = NULL;
	size_t capacity = 0;
	cJSON *rows;
	FILE *pipe;

	snprintf(beside, sizeof(beside), "%s/../../../shared/oracle/mali", dirname(source));
	/* The shell takes the directory from the environment, so it needs no quoting. */
	setenv("HWCPC_ORACLE", beside, 0);
	if (access(getenv("HWCPC_ORACLE") ?: beside, F_OK))
		return NULL;
	snprintf(command, sizeof(command), "gzip -dc <\"$HWCPC_ORACLE/%s.jsonl.gz\"", table);
	pipe = popen(command, "r");
	if (!pipe)
		err(1, "%s", command);

	rows = cJSON_CreateArray();
	while (getline(&line, &capacity, pipe) > 0)
		if (!cJSON_AddItemToArray(rows, cJSON_Parse(line)))
			errx(1, "a row of the oracle's %s is not JSON", table);
	free(line);
	if (pclose(pipe) || !rows->child)
		errx(1, "cannot read the oracle's %s", table);
	return rows;
}

const char *oracle_string(const cJSON *row, const char *key)
{
	return cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(row, key));
}

double oracle_number(const cJSON *row, const char *key)
{
	return cJSON_GetNumberValue(cJSON_GetObjectItemCaseSensitive(row, key));
}

bool oracle_is_corrected(const char *product, const char *machine_name)
{
	if (strncmp(product, "Mali-T", strlen("Mali-T")))
		return false;
	if (!strcmp(machine_name, "MaliFragHelpTdRate"))
		return true;
	return strcmp(product, "Mali-T720") &&
	       (!strcmp(machine_name, "MaliGPUPix") || !strcmp(machine_name, "MaliGPUCyPerPix") ||
		!strcmp(machine_name, "MaliFragOverdraw"));
}

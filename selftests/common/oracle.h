/* SPDX-License-Identifier: MIT */
/* Reference answers made with Arm's own libraries. They are kept outside this tree. */
#ifndef HWCPC_TEST_ORACLE_H
#define HWCPC_TEST_ORACLE_H

#include <stdbool.h>

#include <cjson/cJSON.h>

/* The reason to give when a test skips. */
#define ORACLE_ABSENT "no reference answers: set HWCPC_ORACLE to their directory"

/*
 * The rows of @table ("products", "catalog" or "vectors") as an array, which the caller deletes.
 * NULL if there is no oracle; a table that cannot be read ends the program.
 */
cJSON *oracle_read(const char *table);

/* A row's string, or NULL if it is null. */
const char *oracle_string(const cJSON *row, const char *key);

/* A row's number, or NaN if it is null. */
double oracle_number(const cJSON *row, const char *key);

/* Whether the database corrects this counter's equation, so that the oracle's values differ. */
bool oracle_is_corrected(const char *product, const char *machine_name);

#endif

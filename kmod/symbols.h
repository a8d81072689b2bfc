/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finds a driver's functions by following its own calls. A search by name would not do: a kernel
 * can hold two drivers with the same names, and need not have kprobes to search with.
 */
#ifndef HWCPC_SYMBOLS_H
#define HWCPC_SYMBOLS_H

#include <linux/types.h>

struct hwcpc_symbol_search {
	const struct module *owner;	/* NULL if the driver is built in */
	const void *const *roots;	/* functions to start from; ends with NULL */
	const char *const *through;	/* follow functions whose names hold any; ends with NULL */
	const char *const *names;	/* functions to find; ends with NULL */
	const void *const *models;	/* for each name, a function of ours with its type */
	unsigned long *addresses;	/* out: one for each name */
};

/*
 * Whether a call that is checked for the type of @model may go to @function. Without CFI any may;
 * under a scheme that has not been tested, none.
 */
bool hwcpc_symbols_same_type(const void *function, const void *model);

/* Succeeds only if each name leads to one function, which can be called through a pointer. */
int hwcpc_symbols_find(const struct hwcpc_symbol_search *search, char *message);

#endif

/* SPDX-License-Identifier: MIT */
#ifndef HWCPC_TEST_EVALUATE_H
#define HWCPC_TEST_EVALUATE_H

#include <hwcpc.h>

/*
 * The value of an equation when each native counter and constant has a fixed value of its own, for
 * comparing equations. NaN, with hwcpc_error() and errno set, if it does not parse.
 */
double evaluate(const struct hwcpc_view *view, const char *equation);

#endif

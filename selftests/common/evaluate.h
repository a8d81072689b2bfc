/* SPDX-License-Identifier: MIT */
/* Equations evaluated plainly, a term at a time, with none of the decoder's code. */
#ifndef HWCPC_TEST_EVALUATE_H
#define HWCPC_TEST_EVALUATE_H

#include "equation.h"

/* @leaf gives the value of a native counter or of a constant. */
double evaluate_terms(const struct hwcpc_term *terms, int nr_terms,
		      double (*leaf)(const struct hwcpc_term *term, const void *context),
		      const void *context);

/*
 * The value of an equation when each native counter and constant has a fixed value of its own, for
 * comparing equations. NaN, with hwcpc_error() and errno set, if it does not parse.
 */
double evaluate(const struct hwcpc_view *view, const char *equation);

#endif

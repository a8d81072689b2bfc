// SPDX-License-Identifier: MIT
#include <math.h>

#include "equation.h"
#include "evaluate.h"

/* Square roots, so that different sums of these seldom come out equal. */
static double leaf(const struct hwcpc_term *term)
{
	if (term->op == HWCPC_OP_LITERAL)
		return term->literal;
	if (term->op == HWCPC_OP_CONSTANT)
		return sqrt(term->constant + 5);
	return sqrt(term->native->id.block * 1000 + term->native->id.countable * 7);
}

static double apply(enum hwcpc_op op, double left, double right)
{
	switch (op) {
	case HWCPC_OP_ADD:
		return left + right;
	case HWCPC_OP_SUB:
		return left - right;
	case HWCPC_OP_MUL:
		return left * right;
	case HWCPC_OP_DIV:
		return left / right;
	case HWCPC_OP_MIN:
		return fmin(left, right);
	default:
		return fmax(left, right);
	}
}

double evaluate(const struct hwcpc_view *view, const char *equation)
{
	const struct hwcpc_counter counter = { .machine_name = "test", .equation = equation };
	struct hwcpc_term terms[HWCPC_MAX_TERMS];
	int nr_terms = hwcpc_equation_resolve(view, &counter, terms), top = -1;
	double stack[HWCPC_MAX_TERMS] = { 0 };

	for (int i = 0; i < nr_terms; i++) {
		if (terms[i].op <= HWCPC_OP_NATIVE) {
			stack[++top] = leaf(&terms[i]);
		} else if (top-- > 0) {
			stack[top] = apply(terms[i].op, stack[top], stack[top + 1]);
		} else {
			return NAN;
		}
	}
	return top ? NAN : stack[0];
}

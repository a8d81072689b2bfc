// SPDX-License-Identifier: MIT
#include <math.h>

#include "evaluate.h"

static double apply(enum hwcpc_op op, double left, double right)
{
	if (isnan(left) || isnan(right))
		return NAN;
	switch (op) {
	case HWCPC_OP_ADD:
		return left + right;
	case HWCPC_OP_SUB:
		return left - right;
	case HWCPC_OP_MUL:
		return left * right;
	case HWCPC_OP_DIV:
		return right ? left / right : NAN;
	case HWCPC_OP_MIN:
		return fmin(left, right);
	default:
		return fmax(left, right);
	}
}

double evaluate_terms(const struct hwcpc_term *terms, int nr_terms,
		      double (*leaf)(const struct hwcpc_term *term, const void *context),
		      const void *context)
{
	double stack[HWCPC_MAX_TERMS];
	int top = -1;

	for (int i = 0; i < nr_terms; i++) {
		if (terms[i].op == HWCPC_OP_LITERAL)
			stack[++top] = terms[i].literal;
		else if (terms[i].op <= HWCPC_OP_NATIVE)
			stack[++top] = leaf(&terms[i], context);
		else if (top-- > 0)
			stack[top] = apply(terms[i].op, stack[top], stack[top + 1]);
		else
			return NAN;
	}
	return top ? NAN : stack[0];
}

/* Square roots, so that different sums of these seldom come out equal. */
static double fixed_leaf(const struct hwcpc_term *term, const void *context)
{
	if (term->op == HWCPC_OP_CONSTANT)
		return sqrt(term->constant + 5);
	return sqrt(term->native->id.block * 1000 + term->native->id.countable * 7);
}

double evaluate(const struct hwcpc_view *view, const char *equation)
{
	const struct hwcpc_counter counter = { .machine_name = "test", .equation = equation };
	struct hwcpc_term terms[HWCPC_MAX_TERMS];

	return evaluate_terms(terms, hwcpc_equation_resolve(view, &counter, terms), fixed_leaf,
			      NULL);
}

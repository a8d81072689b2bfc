// SPDX-License-Identifier: MIT
/* Writes resolved terms back as an equation, with only the brackets that it needs. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "equation.h"

struct printer {
	const struct hwcpc_view *view;
	const struct hwcpc_term *terms;
	char *text;
	size_t size;
	size_t length;
};

static const struct {
	const char *spelling;
	int precedence;
} operators[] = {
	[HWCPC_OP_ADD] = { " + ", 1 },
	[HWCPC_OP_SUB] = { " - ", 1 },
	[HWCPC_OP_MUL] = { " * ", 2 },
	[HWCPC_OP_DIV] = { " / ", 2 },
	[HWCPC_OP_MIN] = { "min(", 0 },
	[HWCPC_OP_MAX] = { "max(", 0 },
};

static void put(struct printer *printer, const char *text)
{
	if (printer->length < printer->size)
		snprintf(printer->text + printer->length, printer->size - printer->length,
			 "%s", text);
	printer->length += strlen(text);
}

/* The shortest form that reads back the same, with a point in any locale. */
static void put_literal(struct printer *printer, double value)
{
	char text[48], *point;

	for (int digits = 15; digits <= 17; digits++) {
		snprintf(text, sizeof(text), "%.*g", digits, value);
		if (strtod(text, NULL) == value)
			break;
	}
	point = strchr(text, ',');
	if (point)
		*point = '.';
	put(printer, text);
}

/* The last term of the left operand of the operator at @last. */
static int left_of(const struct hwcpc_term *terms, int last)
{
	int at = last - 1;

	for (int wanted = 1; wanted; at--)
		wanted += terms[at].op >= HWCPC_OP_ADD ? 1 : -1;
	return at;
}

static void put_value(struct printer *printer, int last, int context);

static void put_arguments(struct printer *printer, int last)
{
	int left = left_of(printer->terms, last);

	if (printer->terms[left].op == printer->terms[last].op)
		put_arguments(printer, left);
	else
		put_value(printer, left, 0);
	put(printer, ", ");
	put_value(printer, last - 1, 0);
}

/* Brackets the value that ends at @last if it binds less tightly than @context. */
static void put_value(struct printer *printer, int last, int context)
{
	const struct hwcpc_term *term = &printer->terms[last];
	int precedence = operators[term->op].precedence;

	if (term->op == HWCPC_OP_LITERAL) {
		put_literal(printer, term->literal);
	} else if (term->op == HWCPC_OP_CONSTANT) {
		put(printer, hwcpc_constant_name(printer->view, term->constant));
	} else if (term->op == HWCPC_OP_NATIVE) {
		put(printer, term->native->machine_name);
	} else if (!precedence) {
		put(printer, operators[term->op].spelling);
		put_arguments(printer, last);
		put(printer, ")");
	} else {
		put(printer, precedence < context ? "(" : "");
		put_value(printer, left_of(printer->terms, last), precedence);
		put(printer, operators[term->op].spelling);
		put_value(printer, last - 1, precedence + 1);
		put(printer, precedence < context ? ")" : "");
	}
}

int hwcpc_view_formula(const struct hwcpc_view *view, const struct hwcpc_counter *counter,
		       char *text, size_t size)
{
	struct hwcpc_term terms[HWCPC_MAX_TERMS];
	struct printer printer = { view, terms, text, size, 0 };
	int nr_terms = hwcpc_equation_resolve(view, counter, terms);

	if (nr_terms < 0)
		return nr_terms;
	put_value(&printer, nr_terms - 1, 0);
	return (int)printer.length;
}

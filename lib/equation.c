// SPDX-License-Identifier: MIT
/*
 * Parses equations by recursive descent, straight into postfix terms:
 *
 *	sum     = product { ("+" | "-") product }
 *	product = value { ("*" | "/") value }
 *	value   = number | name | "-" value | "(" sum ")" | ("min" | "max") "(" sum "," sum ... ")"
 *		| "both" "(" name ")"
 */
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "equation.h"
#include "error.h"
#include "text.h"
#include "view.h"

#define DIGITS		"0123456789"
#define MAX_DIGITS	64
#define MAX_EXPONENT	9999

struct output {
	const struct hwcpc_view *view;
	struct hwcpc_term *terms;
	int nr_terms;
	int depth;
};

/* One counter's equation. @outer is the equation that named the counter. */
struct parser {
	struct output *output;
	const struct parser *outer;
	const struct hwcpc_counter *counter;
	const struct hwcpc_metric *metric;	/* if the counter is one */
	const char *at;
};

static int parse_sum(struct parser *parser);
static int parse_value(struct parser *parser);

/* Says where the cause in hwcpc_error() was found. */
static int locate(const struct parser *parser, int err)
{
	return hwcpc_fail(-err, "the equation of %s, character %d: %s",
			  parser->counter->machine_name,
			  (int)(parser->at - parser->counter->equation) + 1, hwcpc_error());
}

#define refuse(parser, error, ...) locate(parser, hwcpc_fail(error, __VA_ARGS__))

static bool is_digit(char c)
{
	return c >= '0' && c <= '9';
}

static bool is_letter(char c)
{
	return (hwcpc_lower(c) >= 'a' && hwcpc_lower(c) <= 'z') || c == '_';
}

static char peek(struct parser *parser)
{
	parser->at += strspn(parser->at, " \t\r\n");
	return *parser->at;
}

static bool take(struct parser *parser, char c)
{
	if (peek(parser) != c)
		return false;
	parser->at++;
	return true;
}

static int expect(struct parser *parser, char c)
{
	return take(parser, c) ? 0 : refuse(parser, EINVAL, "expected '%c'", c);
}

static int emit(struct parser *parser, struct hwcpc_term term)
{
	struct output *output = parser->output;

	if (output->nr_terms == HWCPC_MAX_TERMS)
		return refuse(parser, E2BIG, "more than %d terms in all", HWCPC_MAX_TERMS);
	output->terms[output->nr_terms++] = term;
	return 0;
}

/* Parses an operator's right side with @parse, and then emits the operator. */
static int parse_operand(struct parser *parser, int (*parse)(struct parser *), enum hwcpc_op op)
{
	int err = parse(parser);

	return err ? err : emit(parser, (struct hwcpc_term) { .op = op });
}

/* strtod() wants the locale's decimal point, so it gets 1.25 as 125e-2. */
static int parse_number(struct parser *parser)
{
	int whole = (int)strspn(parser->at, DIGITS), decimals;
	const char *fraction = parser->at + whole + (parser->at[whole] == '.'), *end;
	struct hwcpc_term term = { .op = HWCPC_OP_LITERAL };
	char text[MAX_DIGITS + 32];
	long exponent = 0;

	decimals = (int)strspn(fraction, DIGITS);
	end = fraction + decimals;
	if (hwcpc_lower(*end) == 'e' && is_digit(end[1 + (end[1] == '-' || end[1] == '+')])) {
		char *after;

		exponent = strtol(end + 1, &after, 10);
		end = after;
	}
	if (whole + decimals > MAX_DIGITS || exponent > MAX_EXPONENT || exponent < -MAX_EXPONENT)
		return refuse(parser, ERANGE, "the number is too long: the limit is %d digits, and e%d",
			      MAX_DIGITS, MAX_EXPONENT);
	snprintf(text, sizeof(text), "%.*s%.*se%ld", whole, parser->at, decimals, fraction,
		 exponent - decimals);
	term.literal = strtod(text, NULL);
	if (isinf(term.literal))
		return refuse(parser, ERANGE, "the number is too large");
	parser->at = end;
	return emit(parser, term);
}

static int parse_arguments(struct parser *parser, enum hwcpc_op op)
{
	int err = expect(parser, '(');

	if (!err)
		err = parse_sum(parser);
	if (!err)
		err = expect(parser, ',');
	if (err)
		return err;
	do {
		err = parse_operand(parser, parse_sum, op);
	} while (!err && take(parser, ','));
	return err ? err : expect(parser, ')');
}

static int parse_counter(struct output *output, const struct parser *outer,
			 const struct hwcpc_counter *counter, const struct hwcpc_metric *metric)
{
	struct parser parser = { output, outer, counter, metric, counter->equation };
	int err;

	if (strnlen(counter->equation, HWCPC_MAX_EQUATION_BYTES + 1) > HWCPC_MAX_EQUATION_BYTES)
		return hwcpc_fail(E2BIG, "the equation of %s is longer than %d bytes",
				  counter->machine_name, HWCPC_MAX_EQUATION_BYTES);
	err = parse_sum(&parser);
	if (!err && peek(&parser))
		return refuse(&parser, EINVAL, "expected an operator");
	return err;
}

static int parse_reference(struct parser *parser, const char *text)
{
	const struct hwcpc_metric *metric = hwcpc_metric_find(parser->metric, text);
	const struct hwcpc_name *name;

	if (metric && metric == parser->metric)
		return refuse(parser, ELOOP, "%s depends on itself", text);
	if (metric)
		return parse_counter(parser->output, parser, &metric->counter, metric);
	name = hwcpc_view_find_name(parser->output->view, text);
	if (!name)
		return locate(parser, hwcpc_negative(errno));
	if (!name->counter->equation)
		return emit(parser, (struct hwcpc_term) { HWCPC_OP_NATIVE, .native = name->counter });
	for (const struct parser *open = parser; open; open = open->outer)
		if (open->counter == name->counter)
			return refuse(parser, ELOOP, "%s depends on itself", name->text);
	return parse_counter(parser->output, parser, name->counter, NULL);
}

/* Either spelling works on any GPU. */
static const struct {
	const char *plain;
	const char *arm;
} constants[] = {
	[HWCPC_CONSTANT_CORES] = { "GPU_CORES", "MALI_CONFIG_SHADER_CORE_COUNT" },
	[HWCPC_CONSTANT_L2_SLICES] = { "GPU_L2_SLICES", "MALI_CONFIG_L2_CACHE_COUNT" },
	[HWCPC_CONSTANT_BUS_BYTES] = { "GPU_BUS_BYTES", "MALI_CONFIG_EXT_BUS_BYTE_SIZE" },
	[HWCPC_CONSTANT_SECONDS] = { "TIME_SPAN", "MALI_CONFIG_TIME_SPAN" },
	[HWCPC_CONSTANT_MAX_HZ] = { "GPU_MAX_HZ", "GPU_MAX_HZ" },
	[HWCPC_CONSTANT_VARIES] = { "VARIES_BY_GENERATION", "VARIES_BY_GENERATION" },
};

const char *hwcpc_constant_name(const struct hwcpc_view *view, enum hwcpc_constant constant)
{
	return view->product->adreno ? constants[constant].plain : constants[constant].arm;
}

/* Copies the name that comes next, and returns its length. */
static int peek_name(struct parser *parser, char text[HWCPC_MAX_NAME + 1])
{
	int length = 0;

	peek(parser);
	for (const char *at = parser->at; is_letter(*at) || is_digit(*at) || *at == '.'; at++) {
		if (length == HWCPC_MAX_NAME)
			return refuse(parser, ENAMETOOLONG, "the name is too long: the limit is %d bytes",
				      HWCPC_MAX_NAME);
		text[length++] = *at;
	}
	text[length] = '\0';
	return length;
}

/* A counter plus its twin of the binning pipe, on a GPU that has one. */
static int parse_both(struct parser *parser)
{
	char twin[sizeof(HWCPC_TWIN_PREFIX) + HWCPC_MAX_NAME] = HWCPC_TWIN_PREFIX;
	char *text = twin + strlen(HWCPC_TWIN_PREFIX);
	int length = peek_name(parser, text), err;
	const struct hwcpc_name *name;

	if (length <= 0)
		return length ? length : refuse(parser, EINVAL, "expected a name");
	err = parse_reference(parser, text);
	if (err)
		return err;
	name = hwcpc_view_look_up(parser->output->view, text);
	if (name)
		snprintf(text, HWCPC_MAX_NAME + 1, "%s", name->text);
	name = hwcpc_view_look_up(parser->output->view, twin);
	if (name && hwcpc_view_slots(parser->output->view, name->counter->id.block)) {
		err = parse_reference(parser, twin);
		if (!err)
			err = emit(parser, (struct hwcpc_term) { .op = HWCPC_OP_ADD });
	}
	parser->at += length;
	return err ? err : expect(parser, ')');
}

static int parse_name(struct parser *parser)
{
	char text[HWCPC_MAX_NAME + 1], folded[HWCPC_MAX_NAME + 1];
	int length = peek_name(parser, text), err;
	const char *end;

	if (length < 0)
		return length;
	end = parser->at + length;
	hwcpc_fold(folded, text);

	if (!strcmp(folded, "both") && end[strspn(end, " ")] == '(') {
		parser->at = strchr(end, '(') + 1;
		return parse_both(parser);
	}
	if (!strcmp(folded, "min") || !strcmp(folded, "max")) {
		parser->at = end;
		return parse_arguments(parser, folded[1] == 'i' ? HWCPC_OP_MIN : HWCPC_OP_MAX);
	}
	for (size_t i = 0; i < sizeof(constants) / sizeof(*constants); i++) {
		if (hwcpc_same_letters(text, constants[i].plain) ||
		    hwcpc_same_letters(text, constants[i].arm)) {
			parser->at = end;
			return emit(parser, (struct hwcpc_term) { HWCPC_OP_CONSTANT, .constant = i });
		}
	}
	err = parse_reference(parser, text);
	parser->at = end;
	return err;
}

static int parse_nested_value(struct parser *parser)
{
	char c = peek(parser);
	int err;

	if (is_digit(c) || (c == '.' && is_digit(parser->at[1])))
		return parse_number(parser);
	if (is_letter(c))
		return parse_name(parser);
	if (take(parser, '-')) {
		err = emit(parser, (struct hwcpc_term) { HWCPC_OP_LITERAL, .literal = 0 });
		return err ? err : parse_operand(parser, parse_value, HWCPC_OP_SUB);
	}
	if (!take(parser, '('))
		return refuse(parser, EINVAL, "expected a number, a name or '('");
	err = parse_sum(parser);
	return err ? err : expect(parser, ')');
}

/* Every recursion passes through here. */
static int parse_value(struct parser *parser)
{
	int err;

	if (parser->output->depth == HWCPC_MAX_EQUATION_DEPTH)
		return refuse(parser, E2BIG, "nested more than %d deep", HWCPC_MAX_EQUATION_DEPTH);
	parser->output->depth++;
	err = parse_nested_value(parser);
	parser->output->depth--;
	return err;
}

static int parse_product(struct parser *parser)
{
	int err = parse_value(parser);

	while (!err && (take(parser, '*') || take(parser, '/')))
		err = parse_operand(parser, parse_value,
				    parser->at[-1] == '*' ? HWCPC_OP_MUL : HWCPC_OP_DIV);
	return err;
}

static int parse_sum(struct parser *parser)
{
	int err = parse_product(parser);

	while (!err && (take(parser, '+') || take(parser, '-')))
		err = parse_operand(parser, parse_product,
				    parser->at[-1] == '+' ? HWCPC_OP_ADD : HWCPC_OP_SUB);
	return err;
}

int hwcpc_equation_resolve(const struct hwcpc_view *view, const struct hwcpc_counter *counter,
			   struct hwcpc_term terms[HWCPC_MAX_TERMS])
{
	struct output output = { .view = view, .terms = terms };
	int err;

	if (!counter->equation) {
		terms[0] = (struct hwcpc_term) { HWCPC_OP_NATIVE, .native = counter };
		return 1;
	}
	err = parse_counter(&output, NULL, counter, NULL);
	return err ? err : output.nr_terms;
}

int hwcpc_metric_resolve(const struct hwcpc_view *view, const struct hwcpc_metric *metric,
			 struct hwcpc_term terms[HWCPC_MAX_TERMS])
{
	struct output output = { .view = view, .terms = terms };
	int err = parse_counter(&output, NULL, &metric->counter, metric);

	return err ? err : output.nr_terms;
}

struct hwcpc_metric *hwcpc_metric_new(const char *name, const char *equation, size_t length)
{
	struct hwcpc_metric *metric = calloc(1, sizeof(*metric) + strlen(name) + length + 2);

	if (!metric) {
		hwcpc_set_error(ENOMEM, "out of memory");
		return NULL;
	}
	metric->counter = (struct hwcpc_counter) {
		.machine_name = metric->strings,
		.human_name = metric->strings,
		.section = HWCPC_METRIC_SECTION,
		.unit = "",
		.equation = memcpy(stpcpy(metric->strings, name) + 1, equation, length),
		.stable_id = -1,
		.scale = 1,
	};
	return metric;
}

const struct hwcpc_metric *hwcpc_metric_find(const struct hwcpc_metric *last, const char *name)
{
	while (last && !hwcpc_same_letters(last->counter.machine_name, name))
		last = last->previous;
	return last;
}

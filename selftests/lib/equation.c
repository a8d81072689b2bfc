// SPDX-License-Identifier: MIT
/* The equation language, its errors and its limits. */
#include <math.h>

#include "equation.h"
#include "evaluate.h"
#include "fixture_view.h"

#define EXPECT_VALUE(value, equation) EXPECT_TRUE(evaluate(self->view, equation) == (value))

#define EXPECT_REFUSED(error, message, equation)			\
	do {								\
		double value = evaluate(self->view, equation);		\
		int cause = errno;					\
									\
		EXPECT_TRUE(isnan(value));				\
		EXPECT_EQ(error, cause);				\
		EXPECT_ERROR(message);					\
	} while (0)

/* @left @count times, then 1, then @right @count times. Valid until the next call. */
static const char *around_one(const char *left, const char *right, int count)
{
	static char text[2 * HWCPC_MAX_EQUATION_BYTES];
	char *end = text;

	for (int i = 0; i < count; i++)
		end = stpcpy(end, left);
	end = stpcpy(end, "1");
	for (int i = 0; i < count; i++)
		end = stpcpy(end, right);
	return text;
}

TEST_F(view, arithmetic_has_the_usual_rules)
{
	EXPECT_VALUE(14, "2 + 3 * 4");
	EXPECT_VALUE(20, "(2+3)*4");
	EXPECT_VALUE(3, "10 - 4 - 3");
	EXPECT_VALUE(9, "10 - (4 - 3)");
	EXPECT_VALUE(0.5, "8 / 4 / 4");
	EXPECT_VALUE(-5, "2 * -3 - -1");
	EXPECT_VALUE(2, "min(5, 3, 1 + 1)");
	EXPECT_VALUE(6, " MAX (1,\r\n\t6, min(7, 4)) ");
}

TEST_F(view, numbers_are_rounded_as_in_c)
{
	EXPECT_VALUE(0.1, "0.1");
	EXPECT_VALUE(.25, ".25");
	EXPECT_VALUE(3, "3.");
	EXPECT_VALUE(1e9, "1e9");
	EXPECT_VALUE(123.456e-7, "123.456E-7");
	EXPECT_VALUE(3.141592653589793238462643, "3.141592653589793238462643");
}

TEST_F(view, derived_counters_give_way_to_their_terms)
{
	struct hwcpc_term terms[HWCPC_MAX_TERMS];
	const struct hwcpc_counter *beats = hwcpc_view_find(self->view, "ExtBusRdBt");

	ASSERT_EQ(1, hwcpc_equation_resolve(self->view, beats, terms));
	EXPECT_EQ(beats, terms[0].native);
	ASSERT_EQ(5, hwcpc_equation_resolve(self->view, hwcpc_view_find(self->view, "ExtBusRdBPS"),
					    terms));
	EXPECT_TRUE(terms[0].op == HWCPC_OP_NATIVE && terms[0].native == beats);
	EXPECT_TRUE(terms[1].op == HWCPC_OP_CONSTANT &&
		    terms[1].constant == HWCPC_CONSTANT_BUS_BYTES);
	EXPECT_TRUE(terms[2].op == HWCPC_OP_MUL);
	EXPECT_TRUE(terms[3].op == HWCPC_OP_CONSTANT &&
		    terms[3].constant == HWCPC_CONSTANT_SECONDS);
	EXPECT_TRUE(terms[4].op == HWCPC_OP_DIV);
}

TEST_F(view, faults_are_given_with_their_position)
{
	EXPECT_REFUSED(EINVAL, "the equation of test, character 1: expected a number", "");
	EXPECT_REFUSED(EINVAL, "character 4: expected a number", "1 +");
	EXPECT_REFUSED(EINVAL, "character 7: expected ')'", "(1 + 2");
	EXPECT_REFUSED(EINVAL, "character 3: expected an operator", "1 2");
	EXPECT_REFUSED(EINVAL, "character 2: expected an operator", "1,5");
	EXPECT_REFUSED(EINVAL, "character 6: expected ','", "min(1)");
	EXPECT_REFUSED(ERANGE, "character 3: the number is too large", "1+1e999");
	EXPECT_REFUSED(ENOENT, "character 5: Mali-G610 has no counter 'GPUPox'; did you mean",
		       "2 * GPUPox");
}

TEST_F(view, limits_hold_exactly)
{
	EXPECT_VALUE(1, around_one("(", ")", HWCPC_MAX_EQUATION_DEPTH - 1));
	EXPECT_REFUSED(E2BIG, "nested more than", around_one("(", ")", HWCPC_MAX_EQUATION_DEPTH));
	EXPECT_REFUSED(E2BIG, "nested more than", around_one("-", "", HWCPC_MAX_EQUATION_DEPTH));
	EXPECT_VALUE(512, around_one("1+", "", 511));
	EXPECT_REFUSED(E2BIG, "more than 1024 terms", around_one("1+", "", 512));
	EXPECT_VALUE(1, around_one(" ", "", HWCPC_MAX_EQUATION_BYTES - 1));
	EXPECT_REFUSED(E2BIG, "longer than", around_one(" ", "", HWCPC_MAX_EQUATION_BYTES));
	EXPECT_REFUSED(ERANGE, "number is too long", around_one("0", "", 64));
	EXPECT_REFUSED(ENAMETOOLONG, "name is too long", around_one("a", "", 127));
}

TEST_HARNESS_MAIN

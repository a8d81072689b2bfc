// SPDX-License-Identifier: MIT
/* The format of the database's files, and what a mistake in one is told. */
#include <math.h>

#include "db.h"
#include "evaluate.h"
#include "fixture_view.h"

/* The tests write JSON with single quotes. */
#define FAMILY(product)								\
	"{'designs': [{'name': 'A', 'architecture': 'X', 'slots': 64},"		\
	"{'name': 'B', 'architecture': 'X', 'slots': 64}, {'name': 'C'}],"	\
	"'products': [" product "], 'files': ['counters.json']}"
#define GOOD_FAMILY	FAMILY("{'design': 'B', 'ids': ['0x9000'], 'names': ['Test']}")
#define GROUP(counters)	"{'title': 'T', 'unit': 'u', 'source': 'S', 'counters': [" counters "]}"

#define EXPECT_FAULT(message, family, counters)					\
	do {									\
		EXPECT_EQ(-EINVAL, load(self, family, counters));		\
		EXPECT_ERROR(message);						\
	} while (0)

static void requote(char *json, const char *text)
{
	do {
		*json++ = *text == '\'' ? '"' : *text;
	} while (*text++);
}

/* Replaces the fixture's database and view. */
static int load(FIXTURE_DATA(view) * self, const char *family, const char *counters)
{
	static char texts[2][1024];
	static const struct hwcpc_db_file files[] = {
		{ "mali.json", texts[0], NULL }, { "counters.json", texts[1], NULL }, { 0 }
	};
	int err;

	hwcpc_view_close(self->view);
	hwcpc_db_close(self->db);
	memset(self, 0, sizeof(*self));
	requote(texts[0], family);
	requote(texts[1], counters);
	err = hwcpc_db_open_files(&self->db, files);
	return err ? err : hwcpc_view_open(&self->view, self->db, "Test");
}

TEST_F(view, the_first_list_that_holds_the_design_wins)
{
	ASSERT_EQ(0, load(self, GOOD_FAMILY,
			  GROUP("{'name': 'a', 'equation': {'A C': '1', 'A..C': '2', '*': '3'}},\n"
				"{'name': 'b', 'equation': {'C..': '1', 'A..': '4'}, 'unit': 'v'},\n"
				"{'name': 'c', 'slot': {'A..A': 'fe.4'}}")));
	EXPECT_TRUE(evaluate(self->view, "a * 10 + b") == 24);
	EXPECT_STREQ("u", hwcpc_view_counter(self->view, 0)->unit);
	EXPECT_STREQ("v", hwcpc_view_counter(self->view, 1)->unit);
	EXPECT_EQ(NULL, hwcpc_view_counter(self->view, 2));
}

TEST_F(view, a_circular_equation_is_refused)
{
	ASSERT_EQ(0, load(self, GOOD_FAMILY,
			  GROUP("{'name': 'a', 'equation': 'b'},\n"
				"{'name': 'b', 'equation': '1 + a'}")));
	EXPECT_TRUE(isnan(evaluate(self->view, "a")));
	EXPECT_ERROR("the equation of b, character 5: a depends on itself");
}

TEST_F(view, a_faulty_product_is_named)
{
	EXPECT_FAULT("mali.json:2:3: not valid JSON", "{'products':\n [,]}", "");
	EXPECT_FAULT("mali.json: there are no \"products\"", "{}", "");
	EXPECT_FAULT("product 1: it needs", FAMILY("{}"), "");
	EXPECT_FAULT("hexadecimal strings", FAMILY("{'ids': [7]}"), "");
	EXPECT_FAULT("no design 'D'", FAMILY("{'design': 'D', 'ids': ['1'], 'names': ['N']}"), "");
	EXPECT_FAULT("design C needs", FAMILY("{'design': 'C', 'ids': ['1'], 'names': ['N']}"), "");
}

TEST_F(view, a_faulty_counter_is_named)
{
	static const char *const faults[][2] = {
		{ "counters.json:1:3: not valid JSON", "{}}" },
		{ "a list of objects", GROUP("1") },
		{ "counters.json: a: \"slto\" is not a field", GROUP("{'name': 'a', 'slto': ''}") },
		{ "a: \"slot\" must be a string", GROUP("{'name': 'a', 'slot': 4}") },
		{ "a: \"scale\" must be a whole number", GROUP("{'name': 'a', 'scale': 1.5}") },
		{ "'core.64' is not a block", GROUP("{'name': 'a', 'slot': 'core.64'}") },
		{ "'shader.4' is not a block", GROUP("{'name': 'a', 'slot': 'shader.4'}") },
		{ "no design 'D'", GROUP("{'slot': {'A..D': 'fe.4'}}") },
		{ "runs backwards", GROUP("{'slot': {'C..A': 'fe.4'}}") },
		{ "both a slot and an equation", GROUP("{'slot': 'fe.4', 'equation': '1'}") },
		{ "it needs a name", GROUP("{'slot': 'fe.4'}") },
		{ "'up' is not a trend", GROUP("{'name': 'a', 'slot': 'fe.4', 'trend': 'up'}") },
		{ "two counters named A",
		  GROUP("{'name': 'a', 'slot': 'fe.4'}, {'name': 'A', 'slot': 'fe.5'}") },
	};

	for (size_t i = 0; i < ARRAY_SIZE(faults); i++)
		EXPECT_FAULT(faults[i][0], GOOD_FAMILY, faults[i][1]);
}

TEST_HARNESS_MAIN

// SPDX-License-Identifier: MIT
/* How hwcpc doctor --measure judges two sessions' counts. */
#include "../../tools/bracket.h"
#include "expect.h"

static enum bracket_verdict judge(struct bracket bracket, uint64_t inner, uint64_t edges,
				  uint64_t between)
{
	bracket_add(&bracket, (struct bracket_counts){ inner, edges, between });
	return bracket_verdict(&bracket);
}

TEST(one_count_out_of_bounds_disagrees)
{
	const struct bracket none = { 0 };

	EXPECT_EQ(BRACKET_DISAGREE, judge(none, 1000, 10, 999));
	EXPECT_EQ(BRACKET_AGREE, judge(none, 1000, 10, 1000));
	EXPECT_EQ(BRACKET_AGREE, judge(none, 1000, 10, 1010));
	EXPECT_EQ(BRACKET_DISAGREE, judge(none, 1000, 10, 1011));
	/* A path that reads only zeros must not pass for an idle GPU. */
	EXPECT_EQ(BRACKET_DISAGREE, judge(none, 0, 0, 5));
}

TEST(weak_evidence_never_agrees)
{
	EXPECT_EQ(BRACKET_IDLE, judge((struct bracket){ 0 }, 0, 0, 0));
	EXPECT_EQ(BRACKET_IDLE, judge((struct bracket){ .idle = true }, 1000, 0, 1000));
	EXPECT_EQ(BRACKET_INCONCLUSIVE, judge((struct bracket){ 0 }, 1000, 51, 1020));
	EXPECT_EQ(BRACKET_INCONCLUSIVE,
		  judge((struct bracket){ .flags = HWCPC_SAMPLE_RESET }, 1000, 0, 1000));
}

TEST_HARNESS_MAIN

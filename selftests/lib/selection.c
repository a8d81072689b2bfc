// SPDX-License-Identifier: MIT
/* Choosing counters by name, by glob and from a capture. */
#include <stdlib.h>

#include "capture.h"
#include "fixture_view.h"
#include "selection.h"

/* Closes the selection and gives its text, which is valid until the next call. */
static const char *finish(struct hwcpc_selection *selection)
{
	static char *text;

	free(text);
	text = hwcpc_selection_text(selection);
	hwcpc_selection_close(selection);
	return text;
}

static struct hwcpc_selection *selection_of(const struct hwcpc_view *view, const char *names)
{
	struct hwcpc_selection *selection;

	if (hwcpc_selection_open(&selection, view) ||
	    (names && hwcpc_selection_add(selection, names)))
		ksft_exit_fail_msg("%s\n", hwcpc_error());
	return selection;
}

static const char *selected(const struct hwcpc_view *view, const char *names)
{
	return finish(selection_of(view, names));
}

/* What @reading takes from a capture that was made by selecting @names in @writing. */
static const char *recorded(const struct hwcpc_view *writing, const char *names,
			    const struct hwcpc_view *reading)
{
	struct hwcpc_selection *asked = selection_of(writing, names);
	struct hwcpc_selection *selection = selection_of(reading, NULL);
	struct hwcpc_gpu_info gpu = capture_gpu(hwcpc_view_product(writing)->name, 0x50005, 4);
	struct hwcpc_writer_options options = {
		.size = sizeof(options),
		.gpu = &gpu,
		.selection = names ? asked : NULL,
	};
	struct hwcpc_writer *writer;
	struct hwcpc_reader *reader;
	const void *data;
	size_t bytes;

	if (hwcpc_writer_open(&writer, &options))
		ksft_exit_fail_msg("%s\n", hwcpc_error());
	data = hwcpc_writer_take(writer, &bytes);
	if (hwcpc_reader_open_memory(&reader, data, bytes) ||
	    hwcpc_selection_add_recorded(selection, reader))
		ksft_exit_fail_msg("%s\n", hwcpc_error());
	hwcpc_reader_close(reader);
	hwcpc_writer_close(writer);
	hwcpc_selection_close(asked);
	return finish(selection);
}

static size_t count_names(const char *text)
{
	size_t count = 1;

	for (; *text; text++)
		count += *text == ',';
	return count;
}

TEST_F(view, names_keep_their_order_and_take_their_proper_spelling)
{
	EXPECT_STREQ("MaliGPUPix,GPU_ACTIVE,core.17,MaliGPUActiveCy",
		     selected(self->view, "gpupix,gpu_active,CORE.17,MaliGPUPix,gpuactivecy"));
}

TEST_F(view, a_list_may_be_untidy)
{
	EXPECT_STREQ("MaliGPUPix,MaliCoreUtil,MaliTexUtil",
		     selected(self->view, "\xef\xbb\xbf GPUPix ,,\tCoreUtil\r\n\r\nTexUtil\xc2\xa0,"));
}

TEST_F(view, globs_match_each_counter_once)
{
	EXPECT_EQ(267u, count_names(selected(self->view, "*")));
	EXPECT_EQ(267u, count_names(selected(self->view, "Mali*,*")));
	EXPECT_STREQ("MaliExtBusWrBy,MaliExtBusRdBy", selected(self->view, "ExtBusWrBy,extbus??by"));
	EXPECT_STREQ("GPU_ITER_ACTIVE", selected(self->view, "gpu_iter_*"));
	EXPECT_STREQ("tiler.4,tiler.5", selected(self->view, "tiler.[1-5]"));
}

TEST_F(view, a_faulty_list_adds_nothing)
{
	struct hwcpc_selection *selection = selection_of(self->view, "GPUPix");
	static char many[(HWCPC_MAX_SELECTION_ITEMS + 1) * sizeof("fe.4") + 1];

	EXPECT_EQ(-ENOENT, hwcpc_selection_add(selection, "GPUPix,TexUtil,CoreUtl"));
	EXPECT_ERROR("no counter 'CoreUtl'; did you mean MaliCoreUtil");
	EXPECT_EQ(-ENOENT, hwcpc_selection_add(selection, "TexUtil,Nothing*"));
	EXPECT_ERROR("no counter that matches 'Nothing*'");
	EXPECT_EQ(-EINVAL, hwcpc_selection_add(selection, " , "));
	for (char *end = many; end < many + sizeof(many) - 1;)
		end = stpcpy(end, "fe.4,");
	EXPECT_EQ(-E2BIG, hwcpc_selection_add(selection, many));
	EXPECT_EQ(0, hwcpc_selection_add(selection, "ALUUtil,TexUtil,GPUPix"));
	EXPECT_STREQ("MaliGPUPix,MaliALUUtil,MaliTexUtil", finish(selection));
}

TEST_F(view, each_native_counter_is_read_once)
{
	struct hwcpc_selection *selection =
		selection_of(self->view, "GPUIRQUtil,GPU_ACTIVE,fe.4,ConfigCoreCount");
	struct hwcpc_counter_id ids[HWCPC_MAX_COUNTERS];

	ASSERT_EQ(2, hwcpc_selection_natives(selection, ids));
	EXPECT_TRUE(ids[0].block == HWCPC_BLOCK_FRONT_END && ids[0].countable == 10);
	EXPECT_TRUE(ids[1].block == HWCPC_BLOCK_FRONT_END && ids[1].countable == 4);
	hwcpc_selection_close(selection);
}

TEST_F(view, a_capture_gives_what_was_selected)
{
	EXPECT_STREQ("MaliGPUPix,GPU_ACTIVE", recorded(self->view, "gpupix,gpu_active", self->view));
	EXPECT_EQ(267u, count_names(recorded(self->view, NULL, self->view)));
}

TEST_F(view, a_capture_with_foreign_names_gives_what_it_can)
{
	struct hwcpc_gpu_info unknown = { .gpu_id = 0xa00f0000, .block_slots = 64 };
	struct hwcpc_view *other;
	const char *names;

	ASSERT_EQ(0, hwcpc_view_open_gpu(&other, self->db, &unknown));
	EXPECT_STREQ("fe.4,fe.10", recorded(self->view, "GPUIRQUtil", other));
	hwcpc_view_close(other);

	ASSERT_EQ(0, hwcpc_view_open(&other, self->db, "G715"));
	names = recorded(other, "GPUActiveRawCy,GPUIRQActiveCy", self->view);
	EXPECT_NE(NULL, strstr(names, "MaliGPUActiveCy,MaliGPUIRQActiveCy,MaliGPUIRQUtil,"));
	EXPECT_EQ(NULL, strstr(names, "MaliGPUPix"));
	EXPECT_EQ(NULL, strstr(names, "fe.4"));
	hwcpc_view_close(other);
}

TEST_HARNESS_MAIN

// SPDX-License-Identifier: MIT
/* Choosing counters by name, by glob and from a capture. */
#include <stdlib.h>

#include "capture.h"
#include "fixture_view.h"
#include "products.h"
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

TEST_F(view, a_preset_takes_what_the_gpu_has_and_names_the_rest_once)
{
	struct hwcpc_selection *selection;

	REOPEN(hwcpc_view_open, "G76");
	selection = selection_of(self->view, "Bandwidth");
	EXPECT_EQ(NULL, hwcpc_selection_lacking(selection));
	EXPECT_EQ(-ENOENT, hwcpc_selection_add(selection, "shader,EngFMAPipeUtil"));
	EXPECT_EQ(NULL, hwcpc_selection_lacking(selection));
	EXPECT_EQ(0, hwcpc_selection_add(selection, "shader,shader"));
	EXPECT_STREQ("MaliEngFMAPipeUtil, MaliEngCVTPipeUtil, MaliEngSFUPipeUtil",
		     hwcpc_selection_lacking(selection));
	EXPECT_EQ(-ENOENT, hwcpc_selection_add(selection, "overveiw"));
	EXPECT_ERROR("did you mean overview");
	EXPECT_EQ(10u + 7, count_names(finish(selection)));
}

/* A misspelt member would pass for one that the GPU lacks. */
TEST_F(view, every_preset_is_whole_on_the_g610_and_serves_every_product)
{
	const struct hwcpc_product *product;
	const char *preset;

	for (size_t i = 0; (product = mali_product(self->db, i)); i++) {
		REOPEN(hwcpc_view_open, product->name);
		EXPECT_STREQ("overview", hwcpc_view_preset(self->view, 0));
		for (size_t j = 0; (preset = hwcpc_view_preset(self->view, j)); j++) {
			struct hwcpc_selection *selection = selection_of(self->view, preset);

			if (!j || !strcmp(product->name, "Mali-G610"))
				EXPECT_EQ(NULL, hwcpc_selection_lacking(selection))
					TH_LOG("%s: %s", product->name,
					       hwcpc_selection_lacking(selection));
			hwcpc_selection_close(selection);
		}
	}
}

TEST_F(view, metrics_survive_in_a_capture)
{
	EXPECT_STREQ("my peak=max(fe.4,\nfe.6),MaliGPUPix,a=2 * fe.4,b=a/3",
		     recorded(self->view,
			      " my peak = max(fe.4,\nfe.6) ,GPUPix\r\na=2 * fe.4,b=a/3,A",
			      self->view));
}

TEST_F(view, a_faulty_metric_is_refused_with_its_position)
{
	struct hwcpc_selection *selection = selection_of(self->view, "a=1,a=1");
	char item[32];
	int err = 0;

	EXPECT_EQ(-EINVAL, hwcpc_selection_add(selection, "b=2,c=b +* 2"));
	EXPECT_ERROR("the equation of c, character 4: expected a number");
	EXPECT_EQ(-ENOENT, hwcpc_selection_add(selection, "b"));
	EXPECT_EQ(-ELOOP, hwcpc_selection_add(selection, "c=1 + c"));
	EXPECT_ERROR("character 5: c depends on itself");
	EXPECT_EQ(-ENOENT, hwcpc_selection_add(selection, "c=2*CoreUtl"));
	EXPECT_ERROR("character 3: Mali-G610 has no counter 'CoreUtl'; did you mean MaliCoreUtil");
	EXPECT_EQ(-EINVAL, hwcpc_selection_add(selection, "c=min(1,2"));
	EXPECT_EQ(-EINVAL, hwcpc_selection_add(selection, "c="));
	EXPECT_EQ(-EINVAL, hwcpc_selection_add(selection, " =1"));
	EXPECT_EQ(-EEXIST, hwcpc_selection_add(selection, "a=2"));
	EXPECT_EQ(-EEXIST, hwcpc_selection_add(selection, "gpupix=2"));
	EXPECT_EQ(NULL, hwcpc_selection_counter(selection, 1));
	for (int i = 0; !err; i++) {
		snprintf(item, sizeof(item), "m%d=1", i);
		err = hwcpc_selection_add(selection, item);
	}
	EXPECT_EQ(-E2BIG, err);
	EXPECT_EQ(HWCPC_MAX_METRICS, count_names(finish(selection)));
}

TEST(a_decoder_keeps_a_metric_after_its_selection_has_gone)
{
	struct hwcpc_gpu_info gpu = capture_gpu("G610", 0x1, 1);
	const struct hwcpc_column *column;
	struct capture capture;
	struct hwcpc_span span;

	capture_open(&capture, &gpu, "a=GPUActiveCy/4,b=a+1", false);
	capture_set(&capture, "GPUActiveCy", 10);
	capture_add(&capture, CAPTURE_PERIOD_NS, 0, HWCPC_STATE_ON);
	capture_finish(&capture);
	must(hwcpc_decoder_open(&capture.decoder, capture.reader, capture.selection, 0));
	column = hwcpc_decoder_batch(capture.decoder)->columns[1];
	EXPECT_NE(hwcpc_selection_counter(capture.selection, 1), column->counter);
	hwcpc_selection_close(capture.selection);
	capture.selection = NULL;
	must(hwcpc_reader_read(capture.reader, &span, 0));
	ASSERT_EQ(1, hwcpc_decoder_decode(capture.decoder, &span));
	EXPECT_STREQ("a+1", column->counter->equation);
	EXPECT_TRUE(column->reals[0] == 3.5);
	capture_close(&capture);
}

TEST_HARNESS_MAIN

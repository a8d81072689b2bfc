// SPDX-License-Identifier: MIT
#include <string.h>

#include "gpu.h"

bool is_gpu_index(const char *text)
{
	size_t digits = strspn(text, "0123456789");

	return digits && digits <= 2 && !text[digits];
}

int parse_gpu_index(const char *text, unsigned int *index)
{
	if (!is_gpu_index(text))
		return fail_usage("'%s' is not the index of a GPU, such as 0: see 'hwcpc info'",
				  text);
	*index = strtoul(text, NULL, 10);
	return 0;
}

static void close_view(struct gpu *gpu)
{
	hwcpc_selection_close(gpu->selection);
	hwcpc_view_close(gpu->view);
	*gpu = (struct gpu){ .db = gpu->db };
}

int gpu_open_db(struct gpu *gpu)
{
	close_view(gpu);
	return !gpu->db && hwcpc_db_open(&gpu->db) ? fail_library() : 0;
}

int gpu_open(struct gpu *gpu, const struct hwcpc_gpu_info *info)
{
	if (gpu_open_db(gpu))
		return EXIT_FAILURE;
	gpu->info = *info;
	return hwcpc_view_open_gpu(&gpu->view, gpu->db, info) ? fail_library() : 0;
}

int gpu_open_local(struct gpu *gpu, unsigned int index)
{
	struct hwcpc_gpu_info info;

	return hwcpc_gpu_query(index, &info) ? fail_library() : gpu_open(gpu, &info);
}

int gpu_open_product(struct gpu *gpu, const char *name)
{
	if (gpu_open_db(gpu))
		return EXIT_FAILURE;
	return hwcpc_view_open(&gpu->view, gpu->db, name) ? fail_library() : 0;
}

void gpu_close(struct gpu *gpu)
{
	close_view(gpu);
	hwcpc_db_close(gpu->db);
}

int gpu_select(struct gpu *gpu, const struct words *names, const struct hwcpc_reader *reader)
{
	int err;

	if (!names->count && !reader)
		return 0;
	err = hwcpc_selection_open(&gpu->selection, gpu->view);
	if (!err && reader && names->count)
		hwcpc_selection_learn_metrics(gpu->selection, reader);
	for (size_t i = 0; !err && i < names->count; i++)
		err = hwcpc_selection_add(gpu->selection, names->items[i]);
	if (!err && !names->count)
		err = hwcpc_selection_add_recorded(gpu->selection, reader);
	if (err)
		return fail_library();
	if (hwcpc_selection_lacking(gpu->selection))
		note("left out, since %s lacks them: %s", hwcpc_view_display_name(gpu->view),
		     hwcpc_selection_lacking(gpu->selection));
	return 0;
}

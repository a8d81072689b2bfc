// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "record.h"

size_t hwcpc_record_seal(void *out, u32 type, u32 source, size_t bytes)
{
	struct hwcpc_record *record = out;
	size_t size = ALIGN(bytes, 8);

	memset((u8 *)out + bytes, 0, size - bytes);
	*record = (struct hwcpc_record){ .type = type, .size = size, .source = source };
	record->check = -hwcpc_word_sum(out, size);
	return size;
}

static char *append(char *out, const char *text, size_t most)
{
	size_t length = strnlen(text, most);

	memcpy(out, text, length);
	out[length] = '\0';
	return out + length + 1;
}

size_t hwcpc_record_event(struct hwcpc_event_record *event, const char *name, const char *detail,
			  size_t room)
{
	char *end = (char *)event + room, *out = (char *)(event + 1);

	out = append(out, name, end - out - 2);
	out = append(out, detail, end - out - 1);
	return hwcpc_record_seal(event, HWCPC_RECORD_EVENT, 0, out - (char *)event);
}

static size_t write_layout(u8 *out, const struct hwcpc_layout *layout)
{
	struct hwcpc_layout_record *record = (struct hwcpc_layout_record *)out;
	size_t blocks = layout->nr_blocks * sizeof(layout->blocks[0]);
	size_t countables = layout->nr_countables * sizeof(layout->countables[0]);

	record->nr_blocks = layout->nr_blocks;
	record->nr_clocks = layout->nr_clocks;
	memcpy(out + sizeof(*record), layout->blocks, blocks);
	memcpy(out + sizeof(*record) + blocks, layout->countables, countables);
	return hwcpc_record_seal(out, HWCPC_RECORD_LAYOUT, HWCPC_LAYOUT_GPU,
				 sizeof(*record) + blocks + countables);
}

size_t hwcpc_record_opening(void *out, const struct hwcpc_gpu_info *gpu,
			    const struct hwcpc_layout *layout)
{
	struct hwcpc_stream_header *header = out;
	struct hwcpc_gpu_record *record = (struct hwcpc_gpu_record *)(header + 1);
	size_t bytes = sizeof(*header);

	*header = (struct hwcpc_stream_header){ .version = HWCPC_FORMAT_VERSION };
	memcpy(header->magic, HWCPC_MAGIC, sizeof(header->magic));
	record->gpu = *gpu;
	bytes += hwcpc_record_seal(record, HWCPC_RECORD_GPU, 0, sizeof(*record));
	return bytes + write_layout((u8 *)out + bytes, layout);
}

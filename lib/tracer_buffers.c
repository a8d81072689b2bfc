// SPDX-License-Identifier: MIT
/* Merges the kernel's trace buffers in time order, holding one page of each. */
#include <kbuffer.h>

#include "source/port.h"
#include "tracer.h"

/* An entry is stamped a moment before it can be read. */
#define COMMIT_NS	HWCPC_MS

struct hwcpc_buffer {
	struct tracefs_instance *instance;
	int cpu;
	int fd;
	struct kbuffer *parser;
	void *page;
	size_t page_bytes;
	void *entry;			/* the next one; NULL if the page has no more */
	unsigned long long entry_ns;
	bool gap;			/* there is one before it */
	u64 taken_ns;			/* the time of the entry before */
	u64 empty_until_ns;
	u64 overruns;			/* that have been told of */
};

static int add_buffer(struct hwcpc_buffers *buffers, struct hwcpc_buffer *buffer, bool wide)
{
	struct hwcpc_buffer *all = realloc(buffers->all, (buffers->count + 1) * sizeof(*all));

	if (!all) {
		close(buffer->fd);
		return hwcpc_fail(ENOMEM, "out of memory");
	}
	buffer->page = malloc(buffer->page_bytes);
	buffer->parser = kbuffer_alloc(wide ? KBUFFER_LSIZE_8 : KBUFFER_LSIZE_4,
				       KBUFFER_ENDIAN_LITTLE);
	buffers->all = all;
	all[buffers->count++] = *buffer;
	return buffer->page && buffer->parser ? 0 : hwcpc_fail(ENOMEM, "out of memory");
}

int hwcpc_buffers_add(struct hwcpc_buffers *buffers, struct tracefs_instance *instance,
		      struct tep_handle *tep)
{
	int bytes, error = 0;
	char *header = tracefs_instance_file_read(instance, "events/header_page", &bytes);

	if (!header)
		return hwcpc_fail(EIO, "cannot read tracefs's events/header_page");
	tep_parse_header_page(tep, header, bytes, sizeof(long));
	tep_set_long_size(tep, tep_get_header_page_size(tep));
	free(header);

	for (int cpu = 0; !error; cpu++) {
		struct hwcpc_buffer buffer = {
			.instance = instance,
			.cpu = cpu,
			.page_bytes = tep_get_sub_buffer_size(tep),
			.taken_ns = hwcpc_port_now_ns(),
		};
		char file[64];

		/* libtracefs's own readers would leave their descriptors to a child. */
		snprintf(file, sizeof(file), "per_cpu/cpu%d/trace_pipe_raw", cpu);
		buffer.fd = tracefs_instance_file_open(instance, file,
						       O_RDONLY | O_NONBLOCK | O_CLOEXEC);
		if (buffer.fd >= 0)
			error = add_buffer(buffers, &buffer, tep_get_long_size(tep) == 8);
		else if (errno != ENOENT)
			error = hwcpc_fail(errno, "cannot open tracefs's %s: %s", file,
					   strerror(errno));
		else if (cpu >= sysconf(_SC_NPROCESSORS_CONF))
			break;
	}
	return error;
}

void hwcpc_buffers_close(struct hwcpc_buffers *buffers)
{
	for (size_t i = 0; i < buffers->count; i++) {
		close(buffers->all[i].fd);
		kbuffer_free(buffers->all[i].parser);
		free(buffers->all[i].page);
	}
	free(buffers->all);
}

static void refill(struct hwcpc_buffer *buffer)
{
	u64 now_ns = hwcpc_port_now_ns();

	while (!buffer->entry) {
		if (read(buffer->fd, buffer->page, buffer->page_bytes) <= 0) {
			buffer->empty_until_ns = now_ns - COMMIT_NS;
			return;
		}
		kbuffer_load_subbuffer(buffer->parser, buffer->page);
		buffer->gap |= kbuffer_missed_events(buffer->parser) != 0;
		buffer->entry = kbuffer_read_event(buffer->parser, &buffer->entry_ns);
	}
}

/* A page says that entries were overwritten, but how many only if it has room. */
static u64 count_lost(struct hwcpc_buffer *buffer)
{
	static const char label[] = "\noverrun:";
	u64 before = buffer->overruns;
	char file[64], *stats, *line;

	snprintf(file, sizeof(file), "per_cpu/cpu%d/stats", buffer->cpu);
	stats = tracefs_instance_file_read(buffer->instance, file, NULL);
	line = stats ? strstr(stats, label) : NULL;
	if (line)
		buffer->overruns = strtoull(line + strlen(label), NULL, 10);
	free(stats);
	return buffer->overruns > before ? buffer->overruns - before : 0;
}

bool hwcpc_buffers_next(struct hwcpc_buffers *buffers, u64 until_ns, struct hwcpc_entry *entry)
{
	struct hwcpc_buffer *oldest = NULL;
	u64 limit_ns = until_ns;

	/* An empty buffer is read again only if it may by now hold something older. */
	for (int reading = 0; reading < 2; reading++) {
		for (size_t i = 0; i < buffers->count; i++) {
			struct hwcpc_buffer *buffer = &buffers->all[i];

			if (reading && !buffer->entry && buffer->empty_until_ns < limit_ns)
				refill(buffer);
			if (buffer->entry && buffer->entry_ns < limit_ns) {
				oldest = buffer;
				limit_ns = buffer->entry_ns;
			}
		}
	}
	if (!oldest)
		return false;

	*entry = (struct hwcpc_entry){ .record = { .ts = oldest->entry_ns, .cpu = oldest->cpu } };
	if (oldest->gap) {
		oldest->gap = false;
		entry->lost = count_lost(oldest);
		entry->lost_since_ns = oldest->taken_ns;
		return true;
	}
	entry->record.data = oldest->entry;
	entry->record.size = kbuffer_event_size(oldest->parser);
	oldest->taken_ns = oldest->entry_ns;
	oldest->entry = kbuffer_next_event(oldest->parser, &oldest->entry_ns);
	return true;
}

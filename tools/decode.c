// SPDX-License-Identifier: MIT
/* Other tools' dumps go through the library's writer and decoder, like the module's own. */
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "describe.h"
#include "output.h"
#include "raw_dump.h"
#include "text.h"

#define MAX_LINE_MIB	4
#define MAX_LINE_BYTES	(MAX_LINE_MIB << 20)
#define BLANKS		" \t\r"

static const char *output;

/* Setting a GPU up costs as much as ten lines, so the latest are kept for interleaved dumps. */
#define KEPT_GPUS	16

struct pipeline {
	struct gpu gpu;
	struct hwcpc_writer *writer;
	struct hwcpc_decoder *decoder;
};

struct decoding {
	FILE *input;
	const char *name;
	uint64_t line_number;
	char line[MAX_LINE_BYTES + 1];
	struct raw_dump dump;
	struct pipeline pipelines[KEPT_GPUS];
	size_t nr_opened;
};

#define fail_line(decoding, format, ...) \
	fail("%s, line %" PRIu64 ": " format, (decoding)->name, (decoding)->line_number, __VA_ARGS__)

static void close_pipeline(struct pipeline *pipeline)
{
	hwcpc_decoder_close(pipeline->decoder);
	hwcpc_writer_close(pipeline->writer);
	gpu_close(&pipeline->gpu);
	*pipeline = (struct pipeline){ 0 };
}

static int open_pipeline(const struct decoding *decoding, struct pipeline *pipeline)
{
	const struct hwcpc_writer_options options = {
		.size = sizeof(options),
		.gpu = &decoding->dump.gpu,
	};
	const struct words everything = { 0 };
	struct gpu *gpu = &pipeline->gpu;
	struct hwcpc_reader *reader;
	const void *preamble;
	size_t bytes;
	int status;

	if (hwcpc_writer_open(&pipeline->writer, &options))
		return fail_line(decoding, "%s", hwcpc_error());
	preamble = hwcpc_writer_take(pipeline->writer, &bytes);
	if (hwcpc_reader_open_memory(&reader, preamble, bytes))
		return fail_line(decoding, "%s", hwcpc_error());
	status = gpu_open(gpu, options.gpu) || gpu_select(gpu, &everything, reader);
	if (!status && hwcpc_decoder_open(&pipeline->decoder, reader, gpu->selection, 0))
		status = fail_line(decoding, "%s", hwcpc_error());
	hwcpc_reader_close(reader);
	return status;
}

static struct pipeline *find_pipeline(struct decoding *decoding)
{
	const struct hwcpc_gpu_info *info = &decoding->dump.gpu;
	struct pipeline *pipeline;

	for (size_t i = 0; i < KEPT_GPUS; i++)
		if (!memcmp(info, &decoding->pipelines[i].gpu.info, sizeof(*info)))
			return &decoding->pipelines[i];
	pipeline = &decoding->pipelines[decoding->nr_opened++ % KEPT_GPUS];
	close_pipeline(pipeline);
	return open_pipeline(decoding, pipeline) ? NULL : pipeline;
}

static void json_id(struct json *json, const cJSON *id)
{
	char *text;

	if (!id) {
		json_null(json, "id");
	} else if (cJSON_IsString(id)) {
		json_key(json, "id");
		text_print_json(stdout, id->valuestring);
	} else {
		text = must(cJSON_PrintUnformatted(id));
		json_key(json, "id");
		fputs(text, stdout);
		cJSON_free(text);
	}
}

static int decode_object(struct decoding *decoding, const cJSON *object)
{
	struct hwcpc_raw_dump raw = { .size = sizeof(raw), .values = decoding->dump.values };
	const cJSON *id = cJSON_GetObjectItem(object, "id");
	struct raw_dump *dump = &decoding->dump;
	struct pipeline *pipeline;
	struct json json = { 0 };
	struct hwcpc_span span;

	if (!raw_dump_parse(dump, object))
		return fail_line(decoding, "%s", dump->fault);
	if (id && !cJSON_IsString(id) && !cJSON_IsNull(id) &&
	    !(cJSON_IsNumber(id) && fabs(id->valuedouble) < 1e15))
		return fail_line(decoding, "%s", "\"id\" is not a string or a number below 10^15");
	pipeline = find_pipeline(decoding);
	if (!pipeline)
		return EXIT_FAILURE;

	raw.duration_ns = dump->duration_ns;
	if (hwcpc_writer_add(pipeline->writer, &raw))
		return fail_line(decoding, "%s", hwcpc_error());
	span.data = hwcpc_writer_take(pipeline->writer, &span.bytes);
	if (hwcpc_decoder_decode(pipeline->decoder, &span) < 0)
		return fail_line(decoding, "%s", hwcpc_error());

	json_begin(&json, NULL, '{');
	json_id(&json, id);
	json_product(&json, &pipeline->gpu);
	json_row(&json, "values", hwcpc_decoder_batch(pipeline->decoder));
	json_end(&json, '}');
	return output_flush();
}

/* What a file that is not JSON Lines looks like, and what to do with it. */
static const char *other_format(const char *line)
{
	static const char *const formats[][2] = {
		{ "\x1f\x8b", "is compressed: use zcat FILE | hwcpc decode -" },
		{ "\211HWCPC", "is a capture: use hwcpc report or hwcpc export" },
		{ "\xff\xfe", "is UTF-16: convert it with iconv -f UTF-16 -t UTF-8" },
		{ "\xfe\xff", "is UTF-16: convert it with iconv -f UTF-16 -t UTF-8" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(formats); i++)
		if (!strncmp(line, formats[i][0], strlen(formats[i][0])))
			return formats[i][1];
	return NULL;
}

static int decode_line(struct decoding *decoding, size_t length)
{
	const char *line = decoding->line, *end = line, *format = other_format(line);
	cJSON *object;
	int status;

	if (format)
		return fail("%s %s", decoding->name, format);
	if (length > MAX_LINE_BYTES)
		return fail_line(decoding, "longer than %d MiB", MAX_LINE_MIB);
	if (strlen(line) != length)
		return fail_line(decoding, "%s", "holds a zero byte, so this is not UTF-8 text");
	if (!strncmp(line, "\xef\xbb\xbf", 3))
		line += 3;
	if (!line[strspn(line, BLANKS)])
		return 0;
	object = cJSON_ParseWithOpts(line, &end, true);
	if (!object)
		return fail_line(decoding, "not JSON at column %td; %s", end - line + 1,
				 "each dump must be whole on a line of its own, as from jq -c");
	status = decode_object(decoding, object);
	cJSON_Delete(object);
	return status;
}

/* Returns the line's length, which is above the limit if it is too long. getline() has none. */
static size_t read_line(struct decoding *decoding)
{
	size_t length = 0;
	int byte;

	while ((byte = getc_unlocked(decoding->input)) != EOF && byte != '\n') {
		if (length == MAX_LINE_BYTES)
			return length + 1;
		decoding->line[length++] = byte;
	}
	decoding->line[length] = '\0';
	return length;
}

static int decode_lines(struct decoding *decoding)
{
	int status = 0;

	while (!status && !feof(decoding->input)) {
		size_t length = read_line(decoding);

		decoding->line_number++;
		if (ferror(decoding->input))
			return fail("cannot read %s: %s", decoding->name, strerror(errno));
		status = decode_line(decoding, length);
	}
	if (!status && !decoding->nr_opened)
		return fail("%s holds no dumps", decoding->name);
	return status;
}

static int run(char **operands)
{
	bool piped = is_standard_stream(operands[0]);
	FILE *input = piped ? stdin : fopen(operands[0], "r");
	struct decoding *decoding;
	int status;

	if (!input)
		return fail("%s: %s", operands[0], strerror(errno));
	decoding = must(calloc(1, sizeof(*decoding)));
	decoding->input = input;
	decoding->name = piped ? "standard input" : operands[0];
	status = output_open(output, fileno(input));
	if (!status)
		status = decode_lines(decoding);
	for (size_t i = 0; i < KEPT_GPUS; i++)
		close_pipeline(&decoding->pipelines[i]);
	free(decoding);
	fclose(input);
	return status;
}

const struct command decode_command = {
	.name = "decode",
	.summary = "Decode another tool's raw Mali dumps",
	.details = "Each line is a JSON object with gpu_id, core_mask, l2_slices, bus_bits,\n"
		   "counters_per_block, time_span_ns and blocks, a list of objects with type (fe,\n"
		   "tiler, memory or core), index and values. Each gives a line of JSON.\n",
	.options = (const struct command_option[]){ OPTION_OUTPUT(&output), { 0 } },
	.operands = OPERANDS_FILE,
	.run = run,
};

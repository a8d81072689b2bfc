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

struct decoding {
	FILE *input;
	const char *name;
	uint64_t line_number;
	char line[MAX_LINE_BYTES + 1];
	struct raw_dump dump;
	/* These last until a line describes another GPU. */
	struct gpu gpu;
	struct hwcpc_writer *writer;
	struct hwcpc_decoder *decoder;
};

#define fail_line(decoding, format, ...) \
	fail("%s, line %" PRIu64 ": " format, (decoding)->name, (decoding)->line_number, __VA_ARGS__)

static void forget_gpu(struct decoding *decoding)
{
	hwcpc_decoder_close(decoding->decoder);
	hwcpc_writer_close(decoding->writer);
	decoding->decoder = NULL;
	decoding->writer = NULL;
}

static int change_gpu(struct decoding *decoding)
{
	const struct hwcpc_writer_options options = {
		.size = sizeof(options),
		.gpu = &decoding->dump.gpu,
	};
	const struct words everything = { 0 };
	struct gpu *gpu = &decoding->gpu;
	struct hwcpc_reader *reader;
	const void *preamble;
	size_t bytes;
	int status;

	forget_gpu(decoding);
	if (hwcpc_writer_open(&decoding->writer, &options))
		return fail_line(decoding, "%s", hwcpc_error());
	preamble = hwcpc_writer_take(decoding->writer, &bytes);
	if (hwcpc_reader_open_memory(&reader, preamble, bytes))
		return fail_line(decoding, "%s", hwcpc_error());
	status = gpu_open(gpu, options.gpu) || gpu_select(gpu, &everything, reader);
	if (!status && hwcpc_decoder_open(&decoding->decoder, reader, gpu->selection, 0))
		status = fail_line(decoding, "%s", hwcpc_error());
	hwcpc_reader_close(reader);
	return status;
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
	struct json json = { 0 };
	struct hwcpc_span span;

	if (!raw_dump_parse(dump, object))
		return fail_line(decoding, "%s", dump->fault);
	if (id && !cJSON_IsString(id) && !cJSON_IsNull(id) &&
	    !(cJSON_IsNumber(id) && fabs(id->valuedouble) < 1e15))
		return fail_line(decoding, "%s", "\"id\" is not a string or a number below 10^15");
	if (memcmp(&dump->gpu, &decoding->gpu.info, sizeof(dump->gpu)) && change_gpu(decoding))
		return EXIT_FAILURE;

	raw.duration_ns = dump->duration_ns;
	if (hwcpc_writer_add(decoding->writer, &raw))
		return fail_line(decoding, "%s", hwcpc_error());
	span.data = hwcpc_writer_take(decoding->writer, &span.bytes);
	if (hwcpc_decoder_decode(decoding->decoder, &span) < 0)
		return fail_line(decoding, "%s", hwcpc_error());

	json_begin(&json, NULL, '{');
	json_id(&json, id);
	json_product(&json, &decoding->gpu);
	json_row(&json, "values", hwcpc_decoder_batch(decoding->decoder));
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
	if (!status && !decoding->decoder)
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
	forget_gpu(decoding);
	gpu_close(&decoding->gpu);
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

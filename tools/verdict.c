// SPDX-License-Identifier: MIT
#include <math.h>

#include "describe.h"
#include "text.h"
#include "verdict.h"

static int add_span(void *owner, struct hwcpc_span span)
{
	const struct judge *judge = owner;

	return hwcpc_reading_add(judge->reading, span) ? fail_library() : 0;
}

static void drop_what_came_before(void *owner, enum run_phase next)
{
	struct judge *judge = owner;

	if (judge->runs.phase == RUN_BEFORE && next == RUN_WORKING)
		hwcpc_reading_total(judge->reading);
}

int judge_open(struct judge *judge, const struct capture *capture)
{
	if (!capture_has_gpu(capture) || capture->only_cpu)
		return 0;
	if (hwcpc_reader_note(capture->reader, RUNS_NOTE))
		judge->runs = (struct runs){
			.take = add_span,
			.leave = drop_what_came_before,
			.owner = judge,
			.has_cycles = hwcpc_decoder_batch(capture->sums)->cycles,
		};
	return hwcpc_reading_open(&judge->reading, capture->gpu.view, capture->reader) ?
	       fail_library() : 0;
}

int judge_add(struct judge *judge, struct hwcpc_span span)
{
	if (!judge->reading)
		return 0;
	return judge->runs.owner ? runs_add(&judge->runs, span) : add_span(judge, span);
}

const struct hwcpc_verdict *judge_total(struct judge *judge)
{
	return judge->reading ? hwcpc_reading_total(judge->reading) : NULL;
}

void judge_close(struct judge *judge)
{
	hwcpc_reading_close(judge->reading);
}

static void print_finding(FILE *out, const struct hwcpc_finding *finding)
{
	char value[64] = "-", line[1024];

	if (!isnan(finding->value))
		snprintf(value, sizeof(value), "%.1f%%", finding->value);
	snprintf(line, sizeof(line), "  %c %-24s%7s  %-5s %3g%%  %s", finding->holds ? '*' : ' ',
		 finding->title, value, finding->below ? "under" : "from", finding->threshold,
		 finding->equation);
	text_print(out, line);
	putc('\n', out);
}

void print_verdict(FILE *out, const struct hwcpc_verdict *verdict)
{
	if (!verdict)
		return;
	putc('\n', out);
	if (!isnan(verdict->busy))
		print_field(out, "Load", "%.3g%% busy%s", round(verdict->busy * 10) / 10,
			    verdict->clock_hz > 0 || !verdict->busy ? "" :
			    " at most, as the capture has no clock cycles");
	print_field(out, "Reading", "%s: %s", verdict->text, verdict->reason);
	for (size_t i = 0; verdict->busy > 0 && i < verdict->nr_findings; i++)
		print_finding(out, verdict->findings[i]);
}

void json_verdict(struct json *json, const struct hwcpc_verdict *verdict)
{
	if (!verdict) {
		json_null(json, "reading");
		return;
	}
	json_begin(json, "reading", '{');
	json_text(json, "limit", verdict->limit);
	json_text(json, "text", verdict->text);
	json_text(json, "reason", verdict->reason);
	json_real(json, "busy_percent", verdict->busy);
	json_real(json, "clock_hz", verdict->clock_hz);
	json_begin(json, "rules", '[');
	for (size_t i = 0; i < verdict->nr_findings; i++) {
		const struct hwcpc_finding *finding = verdict->findings[i];

		json_begin(json, NULL, '{');
		json_text(json, "limit", finding->limit);
		json_text(json, "title", finding->title);
		json_text(json, "equation", finding->equation);
		json_real(json, "percent", finding->value);
		json_real(json, finding->below ? "under" : "from", finding->threshold);
		json_bool(json, "holds", finding->holds);
		json_text(json, "source", finding->source);
		json_end(json, '}');
	}
	json_end(json, ']');
	json_end(json, '}');
}

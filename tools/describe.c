// SPDX-License-Identifier: MIT
#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

#include "describe.h"
#include "number.h"
#include "text.h"

#define BIT_OF(flag) __builtin_ctz(HWCPC_SAMPLE_##flag)

static const struct {
	const char *name;
	const char *words;
} sample_flags[NR_SAMPLE_FLAGS] = {
	[BIT_OF(STRETCHED)] = { "stretched", "stretched" },
	[BIT_OF(RESET)] = { "reset", "reset" },
	[BIT_OF(PROTECTED)] = { "protected", "protected" },
	[BIT_OF(SATURATED)] = { "saturated", "saturated" },
	[BIT_OF(FAILED)] = { "failed", "failed" },
	[BIT_OF(UNKNOWN)] = { "unknown", "with no values" },
	[BIT_OF(IDLE)] = { "idle", "idle" },
	[BIT_OF(OFF)] = { "off", "powered off" },
	[BIT_OF(POWER_UNKNOWN)] = { "power_unknown", "with no known power state" },
	[BIT_OF(MULTIPLEXED)] = { "multiplexed", "multiplexed" },
	[BIT_OF(CARRIED)] = { "carried", "with counts carried over" },
};

const char *sample_flag_name(unsigned int bit)
{
	return sample_flags[bit].name;
}

const char *path_name(uint32_t path)
{
	return path == HWCPC_PATH_DIRECT ? "direct" : path == HWCPC_PATH_IOCTL ? "ioctl" : NULL;
}

const char *mode_name(uint32_t mode)
{
	static const char *const names[] = {
		[HWCPC_MODE_SELF_ATTACH] = "self-attach",
		[HWCPC_MODE_NO_MODULE] = "no-module",
		[HWCPC_MODE_HAND_OVER] = "hand-over",
	};

	return mode < sizeof(names) / sizeof(*names) ? names[mode] : NULL;
}

static const char *or_unknown(const char *text)
{
	return text && *text ? text : "unknown";
}

void json_product(struct json *json, const struct gpu *gpu)
{
	json_text(json, "product", hwcpc_view_product(gpu->view)->name);
	json_text(json, "display_name", hwcpc_view_display_name(gpu->view));
}

static struct hwcpc_facts facts_of(const struct gpu *gpu)
{
	struct hwcpc_facts facts = { .size = sizeof(facts) };

	hwcpc_view_facts(gpu->view, &gpu->info, &facts);
	return facts;
}

void json_gpu(struct json *json, const struct gpu *gpu)
{
	const struct hwcpc_gpu_info *info = &gpu->info;
	struct hwcpc_facts facts = facts_of(gpu);
	char version[16] = "";

	if (info->uapi_major || info->uapi_minor)
		snprintf(version, sizeof(version), "%u.%u", info->uapi_major, info->uapi_minor);
	json_product(json, gpu);
	json_begin(json, "gpu", '{');
	json_integer(json, "index", info->index);
	json_hex(json, "gpu_id", info->gpu_id);
	json_text(json, "architecture", hwcpc_view_product(gpu->view)->architecture);
	json_if_known(json, "cores", facts.cores);
	if (hwcpc_view_product(gpu->view)->adreno)
		json_null(json, "core_mask");
	else
		json_hex(json, "core_mask", info->core_mask);
	json_if_known(json, "l2_slices", info->l2_slices);
	json_if_known(json, "l2_slice_bytes", info->l2_slice_bytes);
	json_if_known(json, "bus_bits", facts.bus_bits);
	json_if_known(json, "engines", facts.engines);
	json_if_known(json, "tile_size", facts.tile_size);
	json_if_known(json, "warp_width", facts.warp_width);
	json_if_known(json, "max_khz", info->max_khz);
	json_if_known(json, "counters_per_block", info->block_slots);
	json_integer(json, "counter_set", info->counter_set);
	json_text(json, "driver", driver_name(info->driver));
	json_text(json, "driver_release", info->release);
	json_text(json, "driver_version", version);
	json_text(json, "model", info->model);
	json_text(json, "node", info->node);
	json_end(json, '}');
}

void json_method(struct json *json, const struct hwcpc_start_record *start)
{
	json_text(json, "interface", start->interface);
	json_text(json, "path", path_name(start->path));
	json_text(json, "mode", mode_name(start->mode));
	json_bool(json, "keeps_awake", start->flags & HWCPC_START_KEEPS_AWAKE);
	json_text(json, "reason", start->reason);
}

void print_field(FILE *out, const char *label, const char *format, ...)
{
	char value[2048];
	va_list args;

	va_start(args, format);
	vsnprintf(value, sizeof(value), format, args);
	va_end(args);
	fprintf(out, "%-12s", label);
	text_print(out, value);
	putc('\n', out);
}

static void print_core(FILE *out, const struct gpu *gpu)
{
	struct hwcpc_facts facts = facts_of(gpu);
	char text[128] = "", *end = text;

	if (facts.engines)
		end += sprintf(end, ", %u execution engine%s", facts.engines,
			       plural(facts.engines));
	if (facts.tile_size)
		end += sprintf(end, ", %ux%u-pixel tiles", facts.tile_size, facts.tile_size);
	if (facts.warp_width == 1)
		strcpy(end, ", no warps");
	else if (facts.warp_width)
		sprintf(end, ", %u-thread warps", facts.warp_width);
	if (*text)
		print_field(out, "Each core", "%s", text + 2);
}

static void print_mali(FILE *out, const struct gpu *gpu)
{
	const struct hwcpc_gpu_info *info = &gpu->info;
	int cores = __builtin_popcountll(info->core_mask);
	char size[64] = "", bus[32] = "";

	if (info->l2_slice_bytes)
		snprintf(size, sizeof(size), " of %s", show_bytes(info->l2_slice_bytes).text);
	if (info->bus_bits)
		snprintf(bus, sizeof(bus), ", %u-bit bus", info->bus_bits);
	print_field(out, "Topology", "%d core%s (mask 0x%" PRIx64 "), %u L2 slice%s%s%s", cores,
		    plural(cores), (uint64_t)info->core_mask, info->l2_slices,
		    plural(info->l2_slices), size, bus);
	print_core(out, gpu);
	if (info->counter_set)
		print_field(out, "Counters", "set %u, whose slots are shown by position",
			    info->counter_set);
}

static void print_adreno(FILE *out, const struct gpu *gpu)
{
	struct hwcpc_facts facts = facts_of(gpu);

	if (facts.cores)
		print_field(out, "Design", "%u shader core%s, %u-bit bus", facts.cores,
			    plural(facts.cores), facts.bus_bits);
	else if (facts.bus_bits)
		print_field(out, "Design",
			    "its shader cores are not known, so metrics that need their number have no value");
	else
		print_field(out, "Counters", "not known, so they go by position, as CP.0");
}

static void print_driver(FILE *out, const struct hwcpc_gpu_info *info)
{
	char version[32] = "";

	if (info->uapi_major || info->uapi_minor)
		snprintf(version, sizeof(version), ", ioctl version %u.%u", info->uapi_major,
			 info->uapi_minor);
	if (*info->node || *info->release)
		print_field(out, "Driver", "%s at %s%s%s%s", or_unknown(driver_name(info->driver)),
			    or_unknown(info->node), *info->release ? ", release " : "", info->release,
			    version);
}

void print_gpu(FILE *out, const struct gpu *gpu)
{
	const struct hwcpc_product *product = hwcpc_view_product(gpu->view);

	print_field(out, "GPU", "%s (%s architecture), id 0x%0*" PRIx64,
		    hwcpc_view_display_name(gpu->view), product->architecture,
		    product->adreno ? 8 : 1, (uint64_t)gpu->info.gpu_id);
	if (product->adreno)
		print_adreno(out, gpu);
	else
		print_mali(out, gpu);
	print_driver(out, &gpu->info);
}

void print_method(FILE *out, const struct hwcpc_start_record *start)
{
	if (start->path != HWCPC_PATH_NONE)
		print_field(out, "Sampling", "%s interface, %s path, %s mode",
			    or_unknown(start->interface), or_unknown(path_name(start->path)),
			    or_unknown(mode_name(start->mode)));
	if (start->flags & HWCPC_START_KEEPS_AWAKE)
		print_field(out, "Power", "sampling keeps the GPU awake");
	if (*start->reason)
		print_field(out, "Why", "%s", start->reason);
}

void print_flag_counts(FILE *out, const struct hwcpc_tally *tally,
		       const struct hwcpc_summary_record *summary)
{
	const uint32_t always = HWCPC_SAMPLE_STRETCHED | HWCPC_SAMPLE_FAILED;
	char text[1024], *end = text;

	for (unsigned int bit = 0; bit < NR_SAMPLE_FLAGS; bit++) {
		if (!tally->flagged[bit] && !(always & 1u << bit))
			continue;
		/* Some drivers never tell, which says nothing about these samples. */
		if (bit == BIT_OF(POWER_UNKNOWN) && tally->flagged[bit] == tally->samples)
			continue;
		end += sprintf(end, "%s%s %s", end == text ? "" : ", ",
			       show_count(tally->flagged[bit]).text, sample_flags[bit].words);
		if (bit == BIT_OF(STRETCHED) && tally->flagged[bit] && summary &&
		    summary->stats.samples == tally->samples)
			end += sprintf(end, " (%s late, %s by a full ring)",
				       show_count(summary->stats.late).text,
				       show_count(summary->stats.ring_full).text);
	}
	print_field(out, "Intervals", "%s", text);
}

void print_samples(FILE *out, const struct hwcpc_reader *reader, const struct hwcpc_tally *tally,
		   uint64_t duration_ns)
{
	uint64_t period_ns = hwcpc_reader_start(reader)->period_ns;
	char rate[128] = "on demand";

	if (period_ns)
		snprintf(rate, sizeof(rate), "%s of the %s asked for",
			 show_rate(duration_ns ? 1e9 * tally->samples / duration_ns : 0).text,
			 show_rate(1e9 / period_ns).text);
	print_field(out, "Samples", "%s in %s, %s", show_count(tally->samples).text,
		    show_duration(duration_ns).text, rate);
	print_flag_counts(out, tally, hwcpc_reader_summary(reader));
}

void print_cpu_time(FILE *out, const char *label, uint64_t cpu_ns, uint64_t samples,
		    uint64_t duration_ns)
{
	if (samples && duration_ns)
		print_field(out, label, "cost %.2f%% of a CPU, %s a sample",
			    100.0 * cpu_ns / duration_ns,
			    show_duration((double)cpu_ns / samples).text);
}

void print_cost(FILE *out, const struct hwcpc_reader *reader)
{
	const struct hwcpc_summary_record *summary = hwcpc_reader_summary(reader);
	const struct hwcpc_start_record *start = hwcpc_reader_start(reader);

	if (!summary || start->mode == HWCPC_MODE_NONE)
		return;
	if (start->period_ns && summary->stats.dumps)
		print_field(out, "Jitter", "%s on average, %s at most",
			    show_duration((double)summary->stats.jitter_sum_ns /
					  summary->stats.dumps).text,
			    show_duration(summary->stats.jitter_max_ns).text);
	print_cpu_time(out, "Sampler", summary->stats.cpu_ns, summary->stats.samples,
		       summary->end_ns - start->start_ns);
}

static bool print_heading(const char **current, const char *heading, const char *before)
{
	if (!heading || (*current && !strcmp(*current, heading)))
		return false;
	*current = heading;
	fputs(before, stdout);
	text_print(stdout, heading);
	putchar('\n');
	return true;
}

size_t counter_place(const struct hwcpc_view *view, const struct hwcpc_counter *counter, size_t near)
{
	const struct hwcpc_counter *listed;
	size_t place = near;

	while ((listed = hwcpc_view_counter(view, place)) && listed != counter)
		place++;
	for (size_t earlier = 0; !listed && earlier < near; earlier++)
		if (hwcpc_view_counter(view, earlier) == counter)
			return earlier;
	return place;
}

const char *counter_label(const struct hwcpc_counter *counter)
{
	return counter->group_human_name ? counter->group_human_name : counter->human_name;
}

const char *unit_label(const struct hwcpc_counter *counter)
{
	return strcmp(counter->unit, "percent") ? counter->unit : "%";
}

struct shown show_cell(const struct hwcpc_batch *batch, size_t column, size_t row)
{
	const struct hwcpc_column *cells = batch->columns[column];

	if (!has_value(cells, row, batch->flags[row]))
		return (struct shown){ "-" };
	return cells->integers ? show_count(cells->integers[row]) : show_real(cells->reals[row]);
}

void print_headings(struct headings *headings, const struct hwcpc_counter *counter)
{
	if (print_heading(&headings->section, counter->section ? counter->section : "Counters", "\n"))
		headings->group = NULL;
	print_heading(&headings->group, counter->group, "  ");
}

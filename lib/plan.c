// SPDX-License-Identifier: MIT
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cpu.h"
#include "error.h"
#include "plan.h"
#include "plan_graph.h"
#include "reader.h"
#include "selection.h"
#include "view.h"

#define ALL_CORES	(-1)
#define DURATION_COLUMN	0
#define FIRST_SUM	1

struct compiler {
	struct hwcpc_plan *plan;
	const struct hwcpc_gpu_info *gpu;
	struct hwcpc_facts facts;
	const struct hwcpc_layout_record *layout;
	unsigned int chunk_slots;
	/* For each of a sample's values, the chunks that begin there, plus one: summed, and alone. */
	uint32_t (*chunk_at)[2];
	struct hwcpc_graph graph;
	/* The counter that is being compiled. */
	const struct hwcpc_selected *entry;
	struct hwcpc_term terms[HWCPC_MAX_TERMS];
	int nr_terms;
	uint32_t stack[HWCPC_MAX_TERMS];
};

static uint64_t core_mask(const struct hwcpc_layout_record *layout)
{
	const struct hwcpc_layout_block *blocks = hwcpc_layout_blocks(layout);

	for (uint32_t i = 0; i < layout->nr_blocks; i++)
		if (blocks[i].block == HWCPC_BLOCK_CORE)
			return blocks[i].instance_mask;
	return 0;
}

static int missing(const struct compiler *c, const struct hwcpc_counter *native)
{
	if (native == c->entry->counter)
		return hwcpc_fail(ENOENT, "%s was not recorded", c->entry->name);
	return hwcpc_fail(ENOENT, "%s needs %s, which was not recorded", c->entry->name,
			  native->machine_name);
}

/* Returns the column of integers that holds @native's slot, on one core or summed over all. */
static int slot_column(struct compiler *c, const struct hwcpc_counter *native, int core)
{
	struct hwcpc_plan *plan = c->plan;
	struct hwcpc_place place;
	struct hwcpc_chunk chunk;
	uint32_t *known;
	size_t start;

	if (!hwcpc_layout_find(c->layout, native->id, &place))
		return missing(c, native);

	/* A block's last chunk moves back until it fits, so that no load passes the sample's end. */
	start = place.index - place.index % c->chunk_slots;
	chunk = (struct hwcpc_chunk){
		.stride = place.block->nr_countables,
		.instances = __builtin_popcountll(place.block->instance_mask),
	};
	if (start + c->chunk_slots > chunk.stride)
		chunk.skip = start + c->chunk_slots - chunk.stride;
	chunk.first = (ptrdiff_t)(place.first_value + start) - (ptrdiff_t)chunk.skip;
	if (core != ALL_CORES && native->id.block == HWCPC_BLOCK_CORE) {
		uint64_t before = place.block->instance_mask & ((1ull << core) - 1);

		chunk.first += (ptrdiff_t)chunk.stride * __builtin_popcountll(before);
		chunk.instances = 1;
	}

	known = &c->chunk_at[chunk.first + (ptrdiff_t)chunk.skip][chunk.instances == 1];
	if (!*known) {
		plan->chunks[plan->nr_chunks++] = chunk;
		*known = plan->nr_chunks;
	}
	return (int)(FIRST_SUM + (*known - 1) * c->chunk_slots + chunk.skip + place.index - start);
}

static uint32_t constant_node(struct compiler *c, enum hwcpc_constant constant, int core)
{
	struct hwcpc_graph *graph = &c->graph;
	double value = 0;

	if (constant == HWCPC_CONSTANT_SECONDS) {
		uint32_t ns = hwcpc_graph_input(graph, DURATION_COLUMN);

		return hwcpc_graph_apply(graph, HWCPC_OP_DIV, ns, hwcpc_graph_literal(graph, 1e9));
	}
	if (constant == HWCPC_CONSTANT_CORES)
		value = core == ALL_CORES ? c->facts.cores : 1;
	else if (constant == HWCPC_CONSTANT_L2_SLICES)
		value = c->facts.l2_slices;
	else if (constant == HWCPC_CONSTANT_BUS_BYTES)
		value = c->facts.bus_bits / 8.0;
	else if (constant == HWCPC_CONSTANT_MAX_HZ)
		value = 1e3 * c->gpu->max_khz;
	/* A driver that does not tell gives 0. */
	return hwcpc_graph_literal(graph, value ? value : NAN);
}

/* Returns the node of the current equation's value. */
static int equation_node(struct compiler *c, int core)
{
	struct hwcpc_graph *graph = &c->graph;
	uint32_t *top = c->stack;
	/* No term makes more than three calls that add nodes. */
	int ret = hwcpc_graph_reserve(graph, 6 * c->nr_terms + 2);

	if (ret)
		return ret;
	for (const struct hwcpc_term *term = c->terms; term < c->terms + c->nr_terms; term++) {
		if (term->op == HWCPC_OP_LITERAL) {
			*top++ = hwcpc_graph_literal(graph, term->literal);
		} else if (term->op == HWCPC_OP_CONSTANT) {
			*top++ = constant_node(c, term->constant, core);
		} else if (term->op == HWCPC_OP_NATIVE) {
			uint32_t scale = hwcpc_graph_literal(graph, term->native->scale);
			int column = slot_column(c, term->native, core);

			if (column < 0)
				return column;
			*top++ = hwcpc_graph_apply(graph, HWCPC_OP_MUL,
						   hwcpc_graph_input(graph, column), scale);
		} else {
			top--;
			top[-1] = hwcpc_graph_apply(graph, term->op, top[-1], top[0]);
		}
	}
	return (int)hwcpc_graph_keep(graph, c->stack[0]);
}

/*
 * An equation that sets the cores against the whole GPU holds for one core only if it allows for
 * their number, as a utilization does. One core's threads for each pixel of the GPU mean nothing.
 */
static bool holds_for_one_core(const struct compiler *c)
{
	bool cores = false, others = false, core_count = false;

	for (const struct hwcpc_term *term = c->terms; term < c->terms + c->nr_terms; term++) {
		if (term->op == HWCPC_OP_CONSTANT && term->constant == HWCPC_CONSTANT_CORES)
			core_count = true;
		else if (term->op == HWCPC_OP_NATIVE && term->native->id.block == HWCPC_BLOCK_CORE)
			cores = true;
		else if (term->op == HWCPC_OP_NATIVE)
			others = true;
	}
	return cores && (!others || core_count);
}

/* Whether the equation doubles when every count and the time do. */
static bool accumulates(const struct compiler *c)
{
	int powers[HWCPC_MAX_TERMS] = { 0 }, *top = powers;

	for (const struct hwcpc_term *term = c->terms; term < c->terms + c->nr_terms; term++) {
		if (term->op == HWCPC_OP_CONSTANT) {
			*top++ = term->constant == HWCPC_CONSTANT_SECONDS;
		} else if (term->op == HWCPC_OP_LITERAL || term->op == HWCPC_OP_NATIVE) {
			*top++ = term->op == HWCPC_OP_NATIVE;
		} else {
			top--;
			if (term->op == HWCPC_OP_MUL)
				top[-1] += top[0];
			else if (term->op == HWCPC_OP_DIV)
				top[-1] -= top[0];
			else if (!top[-1])
				top[-1] = top[0];
		}
	}
	return powers[0] == 1;
}

static int add_output(struct compiler *c, int core)
{
	const struct hwcpc_counter *counter = c->entry->counter;
	const char *equation = c->entry->metric ? c->entry->metric->counter.equation : "";
	struct hwcpc_plan *plan = c->plan;
	int source = counter->equation ? equation_node(c, core) : slot_column(c, counter, core);
	struct hwcpc_metric *own;

	if (source < 0)
		return source;
	own = hwcpc_metric_new(c->entry->name, equation, strlen(equation));
	if (!own)
		return -ENOMEM;
	plan->outputs[plan->nr_outputs++] = (struct hwcpc_output){
		.column = {
			.name = own->counter.machine_name,
			.counter = c->entry->metric ? &own->counter : counter,
			.core = core,
			.accumulates = !counter->equation || accumulates(c),
		},
		.own = own,
		.source = source,
	};
	if (!counter->equation && counter->scale != 1)
		plan->nr_scalings++;
	return 0;
}

static int add_entry(struct compiler *c, const struct hwcpc_selection *selection, uint64_t cores)
{
	int ret = 0;

	c->nr_terms = hwcpc_selection_resolve(selection, c->entry, c->terms);
	if (c->nr_terms < 0)
		return c->nr_terms;
	if (!cores || !holds_for_one_core(c))
		return add_output(c, ALL_CORES);
	for (; cores && !ret; cores &= cores - 1)
		ret = add_output(c, __builtin_ctzll(cores));
	return ret;
}

/* Makes the columns, and points the steps and the outputs at them. */
static int link_plan(struct compiler *c)
{
	const size_t stride = HWCPC_COLUMN_STRIDE;
	struct hwcpc_plan *plan = c->plan;
	size_t nr_sums = plan->nr_chunks * c->chunk_slots, bytes;
	int nr_reals = hwcpc_graph_schedule(&c->graph);
	struct hwcpc_scaling *scaling;
	void *columns;
	uint64_t *events;

	if (nr_reals < 0)
		return nr_reals;
	bytes = (FIRST_SUM + nr_sums + plan->nr_scalings + nr_reals) * stride * sizeof(uint64_t);
	plan->steps = calloc(c->graph.nr_nodes, sizeof(*plan->steps));
	plan->scalings = calloc(plan->nr_scalings + 1, sizeof(*plan->scalings));
	if (!plan->steps || !plan->scalings || posix_memalign(&columns, HWCPC_COLUMN_ALIGN, bytes))
		return hwcpc_fail(ENOMEM, "out of memory");
	plan->durations = memset(columns, 0, bytes);
	plan->sums = plan->durations + FIRST_SUM * stride;
	events = plan->sums + nr_sums * stride;
	plan->reals = (double *)(events + plan->nr_scalings * stride);
	plan->nr_steps = hwcpc_graph_emit(&c->graph, columns, plan->reals, plan->steps);

	scaling = plan->scalings;
	for (size_t i = 0; i < plan->nr_outputs; i++) {
		struct hwcpc_column *column = &plan->outputs[i].column;
		uint32_t source = plan->outputs[i].source;

		if (column->counter->equation) {
			column->reals = plan->reals + c->graph.nodes[source].column * stride;
			continue;
		}
		column->integers = plan->durations + source * stride;
		if (column->counter->scale != 1) {
			*scaling++ = (struct hwcpc_scaling){ column->integers, events,
							     column->counter->scale };
			column->integers = events;
			events += stride;
		}
	}
	return 0;
}

static int make_room(struct compiler *c, size_t nr_entries, size_t copies)
{
	struct hwcpc_plan *plan = c->plan;

	plan->nr_outputs = 0;
	plan->outputs = calloc(nr_entries * copies + 1, sizeof(*plan->outputs));
	plan->chunks = calloc((HWCPC_MAX_COUNTERS / c->chunk_slots + c->layout->nr_blocks) * copies,
			      sizeof(*plan->chunks));
	c->chunk_at = calloc(hwcpc_layout_shape(c->layout).nr_values + 1, sizeof(*c->chunk_at));
	if (!plan->outputs || !plan->chunks || !c->chunk_at)
		return hwcpc_fail(ENOMEM, "out of memory");
	return hwcpc_graph_reserve(&c->graph, 0);
}

static void release(struct compiler *c)
{
	hwcpc_graph_release(&c->graph);
	free(c->chunk_at);
}

static int compile(struct compiler *c, const struct hwcpc_selection *selection, uint64_t cores)
{
	int ret = hwcpc_view_check_gpu(hwcpc_selection_view(selection), c->gpu);
	size_t nr_entries = 0;

	while (hwcpc_selection_entry(selection, nr_entries))
		nr_entries++;
	if (!ret)
		ret = make_room(c, nr_entries, 1 + __builtin_popcountll(cores));
	for (size_t i = 0; i < nr_entries && !ret; i++) {
		c->entry = hwcpc_selection_entry(selection, i);
		ret = add_entry(c, selection, cores);
	}
	return ret ? ret : link_plan(c);
}

int hwcpc_plan_compile(struct hwcpc_plan *plan, const struct hwcpc_reader *reader,
		       const struct hwcpc_selection *selection, bool per_core,
		       unsigned int chunk_slots)
{
	struct compiler c = {
		.plan = plan,
		.gpu = hwcpc_reader_gpu(reader),
		.facts.size = sizeof(c.facts),
		.layout = hwcpc_reader_layout(reader, HWCPC_LAYOUT_GPU),
		.chunk_slots = chunk_slots,
	};
	int ret;

	hwcpc_view_facts(hwcpc_selection_view(selection), c.gpu, &c.facts);
	ret = compile(&c, selection, per_core ? core_mask(c.layout) : 0);
	release(&c);
	return ret;
}

int hwcpc_plan_compile_cpu(struct hwcpc_plan *plan, const struct hwcpc_reader *reader, uint32_t set,
			   unsigned int chunk_slots)
{
	struct hwcpc_selected entry = { 0 };
	struct compiler c = {
		.plan = plan,
		.layout = hwcpc_reader_layout(reader, HWCPC_LAYOUT_CPU),
		.chunk_slots = chunk_slots,
		.entry = &entry,
	};
	int ret;

	if (!c.layout)
		return hwcpc_fail(ENOENT, "no CPU counter was recorded");
	if (set & ~HWCPC_CPU_ALL)
		return hwcpc_fail(EINVAL, "unknown CPU counters %#x", set);
	ret = make_room(&c, HWCPC_NR_CPU_COUNTERS, 1);
	for (size_t i = 0; i < HWCPC_NR_CPU_COUNTERS && !ret; i++) {
		entry.counter = hwcpc_cpu_counter(i);
		entry.name = entry.counter->machine_name;
		if (set ? set & 1u << i : hwcpc_reader_has(reader, entry.counter->id))
			ret = add_output(&c, ALL_CORES);
	}
	if (!ret)
		ret = link_plan(&c);
	release(&c);
	return ret;
}

void hwcpc_plan_release(struct hwcpc_plan *plan)
{
	for (size_t i = 0; i < plan->nr_outputs; i++)
		free(plan->outputs[i].own);
	free(plan->outputs);
	free(plan->chunks);
	free(plan->scalings);
	free(plan->steps);
	free(plan->durations);
}

// SPDX-License-Identifier: MIT
/* No rewrite here changes a result by even a bit: operations are shared, never reordered. */
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "error.h"
#include "names.h"
#include "plan_graph.h"

#define KEPT		UINT32_MAX
/* Keeps a plan below about 200 MiB. All counters for each of 64 cores take a twentieth of it. */
#define MAX_NODES	(1u << 18)

void hwcpc_graph_release(struct hwcpc_graph *graph)
{
	free(graph->nodes);
	free(graph->buckets);
}

static uint32_t *bucket_of(const struct hwcpc_graph *graph, const struct hwcpc_node *node)
{
	uint64_t hash = 0;

	if (!isnan(node->number))
		memcpy(&hash, &node->number, sizeof(hash));
	hash = hwcpc_mix(hash, (uint64_t)node->input << 32 | node->op);
	hash = hwcpc_mix(hash, (uint64_t)node->left << 32 | node->right);
	return &graph->buckets[hash >> 40 & (graph->capacity - 1)];
}

static void enter(struct hwcpc_graph *graph, uint32_t *bucket, uint32_t index)
{
	graph->nodes[index].next = *bucket;
	*bucket = index;
}

int hwcpc_graph_reserve(struct hwcpc_graph *graph, uint32_t count)
{
	uint32_t needed = graph->nr_nodes + count + 1, capacity = 256;
	struct hwcpc_node *nodes;

	if (needed > MAX_NODES)
		return hwcpc_fail(E2BIG, "the selection needs over %u operations", MAX_NODES);
	if (needed <= graph->capacity)
		return 0;
	while (capacity < needed)
		capacity *= 2;
	nodes = realloc(graph->nodes, sizeof(*nodes) * capacity);
	if (!nodes)
		return hwcpc_out_of_memory();
	if (!graph->nr_nodes)
		nodes[graph->nr_nodes++] = (struct hwcpc_node){ .op = HWCPC_OP_CONSTANT };
	graph->nodes = nodes;
	free(graph->buckets);
	graph->buckets = calloc(capacity, sizeof(*graph->buckets));
	if (!graph->buckets)
		return hwcpc_out_of_memory();
	graph->capacity = capacity;
	for (uint32_t i = 1; i < graph->nr_nodes; i++)
		enter(graph, bucket_of(graph, &nodes[i]), i);
	return 0;
}

static bool same_number(double a, double b)
{
	return a == b ? !signbit(a) == !signbit(b) : isnan(a) && isnan(b);
}

static uint32_t intern(struct hwcpc_graph *graph, struct hwcpc_node node)
{
	uint32_t *bucket = bucket_of(graph, &node);
	struct hwcpc_node *nodes = graph->nodes;

	for (uint32_t i = *bucket; i; i = nodes[i].next)
		if (nodes[i].input == node.input && nodes[i].op == node.op &&
		    nodes[i].left == node.left && nodes[i].right == node.right &&
		    same_number(nodes[i].number, node.number))
			return i;
	nodes[graph->nr_nodes] = node;
	enter(graph, bucket, graph->nr_nodes);
	return graph->nr_nodes++;
}

uint32_t hwcpc_graph_literal(struct hwcpc_graph *graph, double value)
{
	return intern(graph, (struct hwcpc_node){ .op = HWCPC_OP_LITERAL, .number = value });
}

uint32_t hwcpc_graph_input(struct hwcpc_graph *graph, uint32_t column)
{
	return intern(graph, (struct hwcpc_node){ .op = HWCPC_OP_NATIVE, .input = column });
}

/* Runs the operation itself, so that a folded one cannot differ from it. */
static double fold(enum hwcpc_op op, double left, double right)
{
	double a[HWCPC_ROWS] = { left }, b[HWCPC_ROWS] = { right }, result[HWCPC_ROWS];
	struct hwcpc_step step = { .op = op, .factor = 1, .left = a, .right = b, .result = result };

	hwcpc_loops_baseline.run(&step, 1, 1, false);
	return result[0];
}

uint32_t hwcpc_graph_apply(struct hwcpc_graph *graph, enum hwcpc_op op, uint32_t left,
			   uint32_t right)
{
	const struct hwcpc_node *a = &graph->nodes[left], *b = &graph->nodes[right];
	struct hwcpc_node node = { .op = op, .number = 1, .left = left, .right = right };

	if (a->op == HWCPC_OP_LITERAL && b->op == HWCPC_OP_LITERAL)
		return hwcpc_graph_literal(graph, fold(op, a->number, b->number));
	if (a->op == HWCPC_OP_LITERAL && (op == HWCPC_OP_MUL || op == HWCPC_OP_ADD)) {
		node.left = right;
		node.right = left;
		a = &graph->nodes[right];
		b = &graph->nodes[left];
	}
	if (b->op != HWCPC_OP_LITERAL)
		return intern(graph, node);

	if (b->number == 1 && (op == HWCPC_OP_MUL || op == HWCPC_OP_DIV))
		return node.left;
	/* A percentage is one step. */
	if (op == HWCPC_OP_MUL && a->op == HWCPC_OP_DIV && a->number == 1) {
		node = (struct hwcpc_node){ .op = HWCPC_OP_DIV, .number = b->number,
					    .left = a->left, .right = a->right };
	} else if (op == HWCPC_OP_DIV && frexp(b->number, &(int){ 0 }) == 0.5 && b->number > 1) {
		node.op = HWCPC_OP_MUL;
		node.right = hwcpc_graph_literal(graph, 1 / b->number);
	}
	return intern(graph, node);
}

uint32_t hwcpc_graph_keep(struct hwcpc_graph *graph, uint32_t node)
{
	/* The decoder overwrites results in rows that have no values, which a literal must escape. */
	if (graph->nodes[node].op == HWCPC_OP_LITERAL)
		node = intern(graph, (struct hwcpc_node){ .op = HWCPC_OP_MUL, .number = 1,
							  .left = node,
							  .right = hwcpc_graph_literal(graph, 1) });
	graph->nodes[node].last_use = KEPT;
	return node;
}

/* Columns are reused once nothing needs them, so that a batch stays in the cache. */
int hwcpc_graph_schedule(struct hwcpc_graph *graph)
{
	uint32_t *unused = malloc(sizeof(*unused) * graph->nr_nodes);
	struct hwcpc_node *nodes = graph->nodes;
	uint32_t nr_unused = 0, nr_columns = 0;

	if (!unused)
		return hwcpc_fail(ENOMEM, "out of memory");
	for (uint32_t i = graph->nr_nodes - 1; i; i--) {
		struct hwcpc_node *node = &nodes[i];

		if (!node->last_use)
			continue;
		if (node->op == HWCPC_OP_LITERAL)
			node->last_use = KEPT;
		if (node->left && !nodes[node->left].last_use)
			nodes[node->left].last_use = i;
		if (node->right && !nodes[node->right].last_use)
			nodes[node->right].last_use = i;
	}
	for (uint32_t i = 1; i < graph->nr_nodes; i++) {
		struct hwcpc_node *node = &nodes[i];

		if (!node->last_use)
			continue;
		if (nodes[node->left].last_use == i)
			unused[nr_unused++] = nodes[node->left].column;
		if (nodes[node->right].last_use == i && node->right != node->left)
			unused[nr_unused++] = nodes[node->right].column;
		if (nr_unused && node->op != HWCPC_OP_LITERAL)
			node->column = unused[--nr_unused];
		else
			node->column = nr_columns++;
	}
	free(unused);
	return (int)nr_columns;
}

size_t hwcpc_graph_emit(const struct hwcpc_graph *graph, const uint64_t *integers, double *reals,
			struct hwcpc_step *steps)
{
	const struct hwcpc_node *nodes = graph->nodes;
	const size_t stride = HWCPC_COLUMN_STRIDE;
	struct hwcpc_step *step = steps;

	for (const struct hwcpc_node *node = nodes + 1; node < nodes + graph->nr_nodes; node++) {
		double *result = reals + node->column * stride;

		if (!node->last_use)
			continue;
		if (node->op == HWCPC_OP_LITERAL) {
			for (size_t row = 0; row < HWCPC_ROWS; row++)
				result[row] = node->number;
			continue;
		}
		*step = (struct hwcpc_step){ .op = node->op, .factor = node->number,
					     .result = result };
		if (node->op == HWCPC_OP_NATIVE) {
			step->left = integers + node->input * stride;
			step->right = step->left;
		} else {
			step->left = reals + nodes[node->left].column * stride;
			step->right = reals + nodes[node->right].column * stride;
		}
		step++;
	}
	return step - steps;
}

/* SPDX-License-Identifier: MIT */
/* Equations as one graph, in which each distinct operation stands once. */
#ifndef HWCPC_PLAN_GRAPH_H
#define HWCPC_PLAN_GRAPH_H

#include "vector.h"

/* A node's operands come before it. Node 0 is none. */
struct hwcpc_node {
	enum hwcpc_op op;	/* HWCPC_OP_LITERAL, HWCPC_OP_NATIVE or an operator */
	double number;		/* a literal's value, or a division's factor */
	uint32_t input;		/* for HWCPC_OP_NATIVE: the column of integers */
	uint32_t left;
	uint32_t right;
	uint32_t next;		/* in its bucket */
	uint32_t last_use;	/* the last node that needs it; 0 if none does */
	uint32_t column;	/* of reals; given by hwcpc_graph_schedule() */
};

struct hwcpc_graph {
	struct hwcpc_node *nodes;
	uint32_t nr_nodes;
	uint32_t *buckets;	/* each has its first node */
	uint32_t capacity;	/* of both; a power of two */
};

void hwcpc_graph_release(struct hwcpc_graph *graph);

/* Makes room for @count more nodes. Each of the next four functions adds at most two. */
int hwcpc_graph_reserve(struct hwcpc_graph *graph, uint32_t count);

uint32_t hwcpc_graph_literal(struct hwcpc_graph *graph, double value);
uint32_t hwcpc_graph_input(struct hwcpc_graph *graph, uint32_t column);
uint32_t hwcpc_graph_apply(struct hwcpc_graph *graph, enum hwcpc_op op, uint32_t left,
			   uint32_t right);

/* Returns a node with the value of @node, whose column each run writes and leaves. */
uint32_t hwcpc_graph_keep(struct hwcpc_graph *graph, uint32_t node);

/* Gives a column to each node that a kept one needs. Returns the number of columns. */
int hwcpc_graph_schedule(struct hwcpc_graph *graph);

/*
 * Fills the literals' columns, and writes the steps that compute the others: at most one for each
 * node. Returns the number of steps.
 */
size_t hwcpc_graph_emit(const struct hwcpc_graph *graph, const uint64_t *integers, double *reals,
			struct hwcpc_step *steps);

#endif

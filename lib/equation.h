/* SPDX-License-Identifier: MIT */
#ifndef HWCPC_EQUATION_H
#define HWCPC_EQUATION_H

#include <hwcpc.h>

enum hwcpc_op {
	HWCPC_OP_LITERAL,
	HWCPC_OP_CONSTANT,
	HWCPC_OP_NATIVE,
	HWCPC_OP_ADD,
	HWCPC_OP_SUB,
	HWCPC_OP_MUL,
	HWCPC_OP_DIV,
	HWCPC_OP_MIN,
	HWCPC_OP_MAX,
};

/* What an equation may ask of the GPU and of the sample. */
enum hwcpc_constant {
	HWCPC_CONSTANT_CORES,
	HWCPC_CONSTANT_L2_SLICES,
	HWCPC_CONSTANT_BUS_BYTES,
	HWCPC_CONSTANT_SECONDS,
	HWCPC_CONSTANT_MAX_HZ,
	HWCPC_CONSTANT_VARIES,	/* stands for an equation that differs between Adrenos */
};

/* One step of an equation in postfix order. An operator takes the two values before it. */
struct hwcpc_term {
	enum hwcpc_op op;
	union {
		double literal;
		enum hwcpc_constant constant;
		const struct hwcpc_counter *native;
	};
};

/* The most terms in an equation, once the derived counters in it are replaced by theirs. */
#define HWCPC_MAX_TERMS 1024
/* Brackets, signs, functions and derived counters inside one another, and the value in them. */
#define HWCPC_MAX_EQUATION_DEPTH 64
#define HWCPC_MAX_EQUATION_BYTES 4096

/* A user's own counter, in one allocation. Its equation may name the metrics before it. */
struct hwcpc_metric {
	struct hwcpc_counter counter;
	struct hwcpc_metric *previous;
	char strings[];
};

/* @equation is @length bytes. The caller frees the result, which is NULL after an error. */
struct hwcpc_metric *hwcpc_metric_new(const char *name, const char *equation, size_t length);

/* The newest metric of this name from @last back, or NULL. */
const struct hwcpc_metric *hwcpc_metric_find(const struct hwcpc_metric *last, const char *name);

/*
 * Writes the value of @counter in terms of native counters, constants and literals. A native
 * counter is one term. Returns the number of terms, or an error that gives the fault's position.
 * @counter need not be one of the view's own.
 */
int hwcpc_equation_resolve(const struct hwcpc_view *view, const struct hwcpc_counter *counter,
			   struct hwcpc_term terms[HWCPC_MAX_TERMS]);

int hwcpc_metric_resolve(const struct hwcpc_view *view, const struct hwcpc_metric *metric,
			 struct hwcpc_term terms[HWCPC_MAX_TERMS]);

/* As the equations of this view's vendor spell it. */
const char *hwcpc_constant_name(const struct hwcpc_view *view, enum hwcpc_constant constant);

#endif

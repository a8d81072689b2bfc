// SPDX-License-Identifier: GPL-2.0
#include <linux/kallsyms.h>
#include <linux/module.h>
#include <linux/sched.h>
#include <linux/uaccess.h>

#include "source/base.h"
#include "symbols.h"

#define MAX_FUNCTIONS		128
#define MAX_FUNCTION_BYTES	(256u << 10)
#define MAX_TARGETS		2048

struct function {
	unsigned long address, bytes;
};

struct walk {
	const struct hwcpc_symbol_search *search;
	unsigned int nr_functions, nr_targets;
	struct function functions[MAX_FUNCTIONS];	/* to read, or read */
	unsigned long targets[MAX_TARGETS];		/* looked up already */
	char name[KSYM_SYMBOL_LEN];
};

#if defined(CONFIG_ARM64)

#define INSTRUCTION_BYTES 4

/* Where the B or BL at @address leads, or 0. */
static unsigned long branch_target(const u8 *code, size_t left, unsigned long address)
{
	u32 instruction = le32_to_cpup((const __le32 *)code);

	if ((instruction & 0x7c000000) != 0x14000000)
		return 0;
	return address + 4L * sign_extend32(instruction, 25);
}

static bool has_landing_pad(u32 instruction)
{
	/* BTI C, BTI JC, PACIASP and PACIBSP. */
	return !IS_ENABLED(CONFIG_ARM64_BTI_KERNEL) || instruction == 0xd503245f ||
	       instruction == 0xd50324df || instruction == 0xd503233f || instruction == 0xd503237f;
}

#elif defined(CONFIG_X86_64)

/* Every byte is tried. What is no branch hardly ever points at the start of a function. */
#define INSTRUCTION_BYTES 1

static unsigned long branch_target(const u8 *code, size_t left, unsigned long address)
{
	s32 distance;

	if (code[0] == 0xeb && left >= 2)
		return address + 2 + (s8)code[1];
	if ((code[0] != 0xe8 && code[0] != 0xe9) || left < 5)
		return 0;
	memcpy(&distance, code + 1, sizeof(distance));
	return address + 5 + distance;
}

static bool has_landing_pad(u32 instruction)
{
#ifdef CONFIG_X86_KERNEL_IBT
	return !cpu_feature_enabled(X86_FEATURE_IBT) || instruction == gen_endbr();
#else
	return true;
#endif
}

#else

#define INSTRUCTION_BYTES 0

static unsigned long branch_target(const u8 *code, size_t left, unsigned long address)
{
	return 0;
}

static bool has_landing_pad(u32 instruction)
{
	return false;
}

#endif

/* Puts the name of the driver's function that starts at @address in @walk. Gives its size, or 0. */
static unsigned long look_up(struct walk *walk, unsigned long address)
{
	const struct module *owner = walk->search->owner;
	unsigned long offset, bytes;
	char *rest;

	if (owner && !within_module_core(address, owner))
		return 0;
	sprint_symbol(walk->name, address);
	rest = strchr(walk->name, '+');
	if (!rest || sscanf(rest, "+%lx/%lx", &offset, &bytes) != 2 || offset ||
	    (!owner && strchr(rest, '[')))
		return 0;
	*rest = '\0';
	return bytes;
}

static int follow(struct walk *walk, unsigned long address, unsigned long bytes)
{
	if (walk->nr_functions == MAX_FUNCTIONS || bytes > MAX_FUNCTION_BYTES)
		return -E2BIG;
	walk->functions[walk->nr_functions++] = (struct function){ address, bytes };
	return 0;
}

static int visit(struct walk *walk, unsigned long target)
{
	const struct hwcpc_symbol_search *search = walk->search;
	unsigned long bytes;
	unsigned int i;

	for (i = 0; i < walk->nr_targets; i++)
		if (walk->targets[i] == target)
			return 0;
	if (walk->nr_targets == MAX_TARGETS)
		return -E2BIG;
	walk->targets[walk->nr_targets++] = target;
	bytes = look_up(walk, target);
	if (!bytes)
		return 0;

	for (i = 0; search->names[i]; i++) {
		if (strcmp(walk->name, search->names[i]))
			continue;
		if (search->addresses[i])
			return -ENOTUNIQ;
		search->addresses[i] = target;
		return 0;
	}
	for (i = 0; search->through[i]; i++)
		if (strstr(walk->name, search->through[i]))
			return follow(walk, target, bytes);
	return 0;
}

static int read_function(struct walk *walk, struct function function)
{
	u8 *code = kvzalloc(function.bytes, GFP_KERNEL);
	unsigned long at, target;
	int err;

	if (!code)
		return -ENOMEM;
	err = copy_from_kernel_nofault(code, (void *)function.address, function.bytes);
	for (at = 0; !err && at + INSTRUCTION_BYTES <= function.bytes; at += INSTRUCTION_BYTES) {
		target = branch_target(code + at, function.bytes - at, function.address + at);
		if (target && target - function.address >= function.bytes)
			err = visit(walk, target);
	}
	kvfree(code);
	cond_resched();
	return err;
}

static int walk_calls(const struct hwcpc_symbol_search *search)
{
	struct walk *walk = kvzalloc(sizeof(*walk), GFP_KERNEL);
	unsigned int i;
	int err = 0;

	if (!walk)
		return -ENOMEM;
	walk->search = search;
	for (i = 0; !err && search->roots[i]; i++) {
		unsigned long root = (unsigned long)search->roots[i], bytes = look_up(walk, root);

		err = bytes ? follow(walk, root, bytes) : -ENOENT;
	}
	for (i = 0; !err && i < walk->nr_functions; i++)
		err = read_function(walk, walk->functions[i]);
	kvfree(walk);
	return err;
}

bool hwcpc_symbols_same_type(const void *function, const void *model)
{
	u32 hashes[2];

	if (HWCPC_CFI != HWCPC_CFI_HASHES)
		return HWCPC_CFI == HWCPC_CFI_NONE;
	return !copy_from_kernel_nofault(&hashes[0], function - sizeof(u32), sizeof(u32)) &&
	       !copy_from_kernel_nofault(&hashes[1], model - sizeof(u32), sizeof(u32)) &&
	       hashes[0] == hashes[1];
}

int hwcpc_symbols_find(const struct hwcpc_symbol_search *search, char *message)
{
	unsigned int i;
	u32 first;
	int err;

	if (!INSTRUCTION_BYTES)
		return hwcpc_refuse(message, EOPNOTSUPP, "it needs an arm64 or x86-64 kernel");
	if (!IS_ENABLED(CONFIG_KALLSYMS))
		return hwcpc_refuse(message, EOPNOTSUPP, "the kernel lacks CONFIG_KALLSYMS");
	if (HWCPC_CFI == HWCPC_CFI_UNTESTED)
		return hwcpc_refuse(message, EOPNOTSUPP, "the kernel's kind of CFI is not supported");
	/* A function that it makes local can have its arguments changed, and keep its name. */
	if (IS_ENABLED(CONFIG_LTO))
		return hwcpc_refuse(message, EOPNOTSUPP, "the kernel is built with LTO");

	for (i = 0; search->names[i]; i++)
		search->addresses[i] = 0;
	err = walk_calls(search);
	if (err)
		return hwcpc_refuse(message, -err, "the driver's calls cannot be followed (error %d)",
				    -err);
	for (i = 0; search->names[i]; i++) {
		if (!search->addresses[i])
			return hwcpc_refuse(message, ENOENT, "the driver's reader does not call %s",
					    search->names[i]);
		if (copy_from_kernel_nofault(&first, (void *)search->addresses[i], sizeof(first)) ||
		    !has_landing_pad(first) ||
		    !hwcpc_symbols_same_type((void *)search->addresses[i], search->models[i]))
			return hwcpc_refuse(message, EPERM, "%s cannot be called through a pointer",
					    search->names[i]);
	}
	return 0;
}

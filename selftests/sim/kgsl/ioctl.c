// SPDX-License-Identifier: GPL-2.0
/* The node's file operations. As in the real driver, a layout follows the task, not the number. */
#include <linux/compat.h>
#include <linux/delay.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "gpu.h"

#define MAX_READS		100
#define PROPERTY_DEVICE_INFO	0x01
#define PROPERTY_GPU_MODEL	0x29
#define GMEM_BYTES_PER_CORE	(512 << 10)

enum { NR_GET_PROPERTY = 0x02, NR_GET = 0x38, NR_PUT, NR_QUERY, NR_READ };

struct client {
	struct kgsl_device *gpu;
	u32 references[KGSL_GROUPS][KGSL_MAX_SLOTS];
};

/* The argument's 32-bit words. A long takes one if @narrow, else two that are aligned. */
struct argument {
	u32 words[10];
	u32 next;
	bool narrow;
};

struct read_entry {
	u32 group, countable;
	u64 value;
};

static u32 *next_u32(struct argument *arg)
{
	return &arg->words[arg->next++];
}

static u32 *next_long_words(struct argument *arg)
{
	u32 width = arg->narrow ? 1 : 2;

	arg->next = ALIGN(arg->next, width) + width;
	return &arg->words[arg->next - width];
}

static unsigned long next_long(struct argument *arg)
{
	u32 *words = next_long_words(arg);

	return arg->narrow ? words[0] : words[0] | (u64)words[1] << 32;
}

static bool is_narrow_task(void)
{
	return !IS_ENABLED(CONFIG_64BIT) || in_compat_syscall();
}

static int copy_out(void __user *to, const void *from, size_t bytes)
{
	return copy_to_user(to, from, bytes) ? -EFAULT : 0;
}

static int get_property(struct client *client, struct argument *arg)
{
	const struct sim_settings *is = &client->gpu->is;
	u32 property = *next_u32(arg);
	void __user *value = (void __user *)next_long(arg);
	size_t bytes = next_long(arg);
	struct argument info = { { 1, is->id, 1 }, 3, is_narrow_task() };
	char model[32] = "";

	if (property == PROPERTY_GPU_MODEL && is->model) {
		snprintf(model, sizeof(model), "Adreno%llu", is->model);
		return copy_out(value, model, min(bytes, sizeof(model)));
	}
	if (property != PROPERTY_DEVICE_INFO)
		return -ENODEV;

	*next_long_words(&info) = 0x100000;
	*next_u32(&info) = 0;
	*next_long_words(&info) = is->cores * GMEM_BYTES_PER_CORE;
	if (in_compat_syscall() && bytes != info.next * sizeof(u32))
		return -EINVAL;
	return copy_out(value, info.words, min_t(size_t, bytes, info.next * sizeof(u32)));
}

/* What GET and READ do first, with the mutex. */
static int power_up(struct kgsl_device *gpu, struct sim_failure *failure)
{
	int err;

	if (gpu->delay_us && !gpu->delay_skip--) {
		gpu->stats.delayed++;
		fsleep(gpu->delay_us);
		gpu->delay_us = 0;
	}
	err = kgsl_wake(gpu);
	if (err || !failure->count)
		return err;
	if (failure->skip) {
		failure->skip--;
		return 0;
	}
	failure->count--;
	return -failure->error;
}

static int perfcounter_get(struct client *client, struct argument *arg)
{
	struct kgsl_device *gpu = client->gpu;
	u32 group = arg->words[0];
	int slot;

	kgsl_lock(gpu);
	gpu->stats.gets++;
	slot = power_up(gpu, &gpu->get_failure) ?: kgsl_counter_get(gpu, group, arg->words[1]);
	if (slot >= 0) {
		client->references[group][slot]++;
		gpu->stats.reservations++;
		arg->words[2] = 0x400 + 2 * (group * KGSL_MAX_SLOTS + slot);
		arg->words[3] = arg->words[2] + 1;
	}
	mutex_unlock(&gpu->mutex);
	return min(slot, 0);
}

static int drop(struct client *client, u32 group, u32 slot)
{
	struct kgsl_device *gpu = client->gpu;

	if (!client->references[group][slot])
		return -ENODEV;
	client->references[group][slot]--;
	gpu->stats.reservations--;
	kgsl_counter_put(gpu, group, gpu->groups[group].slots[slot].countable);
	return 0;
}

static int perfcounter_put(struct client *client, struct argument *arg)
{
	struct kgsl_device *gpu = client->gpu;
	u32 group = arg->words[0];
	struct sim_slot *slot;
	int err;

	kgsl_lock(gpu);
	slot = kgsl_slot_of(gpu, group, arg->words[1]);
	err = slot ? drop(client, group, slot - gpu->groups[group].slots) : -ENODEV;
	mutex_unlock(&gpu->mutex);
	return err;
}

static int perfcounter_query(struct client *client, struct argument *arg)
{
	struct kgsl_device *gpu = client->gpu;
	u32 group = *next_u32(arg), countables[KGSL_MAX_SLOTS];
	void __user *list = (void __user *)next_long(arg);
	u32 count = *next_u32(arg);

	if (group >= KGSL_GROUPS)
		return -EINVAL;
	*next_u32(arg) = gpu->groups[group].nr_slots;
	count = list ? min(count, gpu->groups[group].nr_slots) : 0;

	mutex_lock(&gpu->mutex);
	for (u32 i = 0; i < count; i++)
		countables[i] = gpu->groups[group].slots[i].countable;
	mutex_unlock(&gpu->mutex);
	return copy_out(list, countables, count * sizeof(*countables));
}

static int read_entries(struct kgsl_device *gpu, struct read_entry *entries, u32 count)
{
	int err;

	kgsl_lock(gpu);
	gpu->stats.reads++;
	err = power_up(gpu, &gpu->read_failure);
	for (struct read_entry *entry = entries; !err && entry < entries + count; entry++) {
		entry->value = kgsl_counter_read(gpu, entry->group, entry->countable);
		if (entry->group >= KGSL_GROUPS)
			err = -EINVAL;
	}
	mutex_unlock(&gpu->mutex);
	return err;
}

static int perfcounter_read(struct client *client, struct argument *arg)
{
	struct kgsl_device *gpu = client->gpu;
	void __user *list = (void __user *)next_long(arg);
	u32 count = *next_u32(arg);
	struct read_entry *entries;
	int err;

	if (gpu->is.gated && !READ_ONCE(gpu->is.open))
		return -EPERM;
	if (!list || !count || count > MAX_READS)
		return -EINVAL;
	entries = kmalloc_array(count, sizeof(*entries), GFP_KERNEL);
	if (!entries)
		return -ENOMEM;
	if (copy_from_user(entries, list, count * sizeof(*entries)))
		err = -EFAULT;
	else
		err = read_entries(gpu, entries, count) ?:
		      copy_out(list, entries, count * sizeof(*entries));
	kfree(entries);
	return err;
}

static const struct {
	u8 number, wide_bytes, narrow_bytes;
	bool answers;
	int (*run)(struct client *client, struct argument *arg);
} commands[] = {
	{ NR_GET_PROPERTY, 24, 12, true, get_property },
	{ NR_GET, 20, 20, true, perfcounter_get },
	{ NR_PUT, 16, 16, false, perfcounter_put },
	{ NR_QUERY, 32, 24, true, perfcounter_query },
	{ NR_READ, 24, 16, true, perfcounter_read },
};

static long run_command(struct file *file, unsigned int command, unsigned long address, bool narrow)
{
	struct argument arg = { .narrow = narrow };
	void __user *user = (void __user *)address;

	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		u32 bytes = min_t(u32, _IOC_SIZE(command),
				  narrow ? commands[i].narrow_bytes : commands[i].wide_bytes);
		int err;

		if (commands[i].number != _IOC_NR(command))
			continue;
		if (command & IOC_IN && copy_from_user(arg.words, user, bytes))
			return -EFAULT;
		err = commands[i].run(file->private_data, &arg);
		if (err || !commands[i].answers || !(command & IOC_OUT))
			return err;
		return copy_out(user, arg.words, bytes);
	}
	return -ENOIOCTLCMD;
}

/* Only GETPROPERTY's outer layout depends on the entry point. */
static long kgsl_ioctl(struct file *file, unsigned int command, unsigned long address)
{
	return run_command(file, command, address, _IOC_NR(command) == NR_GET_PROPERTY ?
			   !IS_ENABLED(CONFIG_64BIT) : is_narrow_task());
}

static long kgsl_compat_ioctl(struct file *file, unsigned int command, unsigned long address)
{
	return run_command(file, command, address, true);
}

static int kgsl_open(struct inode *inode, struct file *file)
{
	struct client *client = kvzalloc(sizeof(*client), GFP_KERNEL);

	if (!client)
		return -ENOMEM;
	client->gpu = kgsl_gpu_open();
	if (!client->gpu) {
		kvfree(client);
		return -ENODEV;
	}
	file->private_data = client;
	return 0;
}

static int kgsl_release(struct inode *inode, struct file *file)
{
	struct client *client = file->private_data;

	kgsl_lock(client->gpu);
	for (u32 group = 0; group < KGSL_GROUPS; group++)
		for (u32 slot = 0; slot < KGSL_MAX_SLOTS; slot++)
			while (!drop(client, group, slot))
				;
	mutex_unlock(&client->gpu->mutex);
	kgsl_gpu_close(client->gpu);
	kvfree(client);
	return 0;
}

const struct file_operations kgsl_fops = {
	.owner = THIS_MODULE,
	.open = kgsl_open,
	.release = kgsl_release,
	.unlocked_ioctl = kgsl_ioctl,
	.compat_ioctl = kgsl_compat_ioctl,
};

// SPDX-License-Identifier: GPL-2.0
#include <linux/compat.h>
#include <linux/magic.h>
#include <linux/timekeeping.h>
#include <linux/uaccess.h>

#include "compat.h"
#include "port.h"

/* How long a program gets to close what it handed over, when no unbind is waiting. */
#define LET_GO_JIFFIES HZ

/* An ioctl's own argument follows what it points to. */
static_assert(HWCPC_SCRATCH_BYTES + HWCPC_MAX_IOCTL_BYTES <= HWCPC_LENT_BYTES);

static bool is_self(const struct hwcpc_port *port)
{
	return HWCPC_SELF_ATTACH && !port->lent;
}

int hwcpc_port_accept(struct hwcpc_port *port, const struct hwcpc_hand_over *arg,
		      struct hwcpc_node *node, char *message)
{
	char entry[64] = "";
	struct file *file;

	if (arg->config.gpu >= HWCPC_MAX_GPUS)
		return hwcpc_refuse(message, ENODEV, "no GPU number %u: the highest is %d",
				    arg->config.gpu, HWCPC_MAX_GPUS - 1);
	file = fget(arg->fd);
	if (!file)
		return hwcpc_refuse(message, EBADF, "descriptor %d is not open", arg->fd);
	/* A file's name proves nothing, but the name of the function behind it does. */
	if (S_ISCHR(file_inode(file)->i_mode) && file->f_op->unlocked_ioctl)
		snprintf(entry, sizeof(entry), "%ps", file->f_op->unlocked_ioctl);
	entry[strcspn(entry, " .$")] = '\0';
	node->driver = hwcpc_source_driver_of(entry);
	if (!node->driver) {
		fput(file);
		snprintf(message, HWCPC_MESSAGE_BYTES,
			 "descriptor %d is no GPU: hand over a fresh one of ", arg->fd);
		hwcpc_source_list_nodes(message);
		return -ENOTTY;
	}
	node->index = arg->config.gpu;
	snprintf(node->path, sizeof(node->path), "%.*s", (int)sizeof(arg->node) - 1, arg->node);
	port->lent = true;
	port->handed = file;
	port->claimed = file_inode(file)->i_rdev;
	port->scratch = arg->scratch;
	port->lent_fd = -1;
	return 0;
}

/* Once this returns the driver may be unbound, so its release must have run. */
static void release_file(const struct hwcpc_port *port, struct file *file)
{
	unsigned long limit = jiffies + LET_GO_JIFFIES;

	/* A helper program forked from the kernel threads can hold it too, until its exec. */
	while (file_count(file) > 1 &&
	       (is_self(port) || hwcpc_port_is_revoked(port) || time_before(jiffies, limit)))
		schedule_timeout_uninterruptible(1);
	hwcpc_fput_and_wait(file);
}

int hwcpc_port_enter(struct hwcpc_port *port)
{
	return is_self(port) ? hwcpc_self_enter(port) : 0;
}

void hwcpc_port_leave(struct hwcpc_port *port)
{
	if (is_self(port))
		hwcpc_self_leave(port);
	else if (port->handed)
		release_file(port, port->handed);
	port->handed = NULL;
}

/* Gives @out even on failure, since only the sampler's own thread may close it. */
static int wrap_file(struct hwcpc_port *port, struct file *file, struct hwcpc_file **out)
{
	*out = kzalloc(sizeof(**out), GFP_KERNEL | __GFP_NOFAIL);
	(*out)->port = port;
	(*out)->file = file;
	return file->f_op->unlocked_ioctl ? 0 : -ENOTTY;
}

int hwcpc_port_open(struct hwcpc_port *port, const char *path, struct hwcpc_file **out)
{
	struct file *file = is_self(port) ? hwcpc_self_open(path) : port->handed;

	port->handed = NULL;
	if (IS_ERR(file))
		return PTR_ERR(file);
	/* The node may have been made anew since the claim. */
	return wrap_file(port, file, out) ?: file_inode(file)->i_rdev == port->claimed ? 0 : -ENODEV;
}

int hwcpc_port_adopt(struct hwcpc_port *port, int fd, const char *name, struct hwcpc_file **out)
{
	struct file *file = fget(fd);

	if (!file)
		return -EBADF;
	/* A program's other threads can have swapped it. Only the kernel names anonymous files. */
	if (!is_self(port) && (file_inode(file)->i_sb->s_magic != ANON_INODE_FS_MAGIC ||
			       strcmp(file->f_path.dentry->d_name.name, name))) {
		fput(file);
		return -EBADF;
	}
	/* The kernel threads share one table, so the number must not linger in it. */
	if (is_self(port))
		hwcpc_self_close_fd(fd);
	else
		port->lent_fd = fd;
	return wrap_file(port, file, out);
}

void hwcpc_port_close(struct hwcpc_file *file)
{
	if (!file)
		return;
	if (is_self(file->port))
		hwcpc_self_close(file);
	release_file(file->port, file->file);
	kfree(file);
}

bool hwcpc_port_is_32bit(void)
{
	return sizeof(long) == 4 || in_compat_syscall();
}

int hwcpc_port_ioctl_at(struct hwcpc_file *file, u32 command, u64 address)
{
	const struct file_operations *operations = file->file->f_op;
	long result;

	/* Drivers lay their arguments out by the calling task. */
	if (in_compat_syscall() && operations->compat_ioctl)
		result = operations->compat_ioctl(file->file, command, address);
	else
		result = operations->unlocked_ioctl(file->file, command, address);
	return result == -ENOIOCTLCMD ? -ENOTTY : result == -ERESTARTSYS ? -EINTR : result;
}

int hwcpc_port_ioctl(struct hwcpc_file *file, u32 command, void *arg)
{
	unsigned long address = arg ? file->port->scratch + HWCPC_SCRATCH_BYTES : 0;
	size_t bytes = arg ? _IOC_SIZE(command) : 0;
	int result;

	if (WARN_ON_ONCE(bytes > HWCPC_MAX_IOCTL_BYTES))
		return -EINVAL;
	result = hwcpc_port_write(address, arg, bytes) ?: hwcpc_port_ioctl_at(file, command, address);
	/* Some drivers answer through a command that is declared write-only. */
	return result < 0 ? result : hwcpc_port_read(arg, address, bytes) ?: result;
}

int hwcpc_port_map(struct hwcpc_file *file, size_t bytes, u64 *address)
{
	int err = is_self(file->port) ? hwcpc_self_map(file, bytes) : 0;

	*address = is_self(file->port) ? file->address : file->port->lent_mapping;
	return err;
}

u64 hwcpc_port_scratch(struct hwcpc_port *port)
{
	return port->scratch;
}

int hwcpc_port_read(void *to, u64 address, size_t bytes)
{
	return copy_from_user(to, u64_to_user_ptr(address), bytes) ? -EFAULT : 0;
}

int hwcpc_port_write(u64 address, const void *from, size_t bytes)
{
	return copy_to_user(u64_to_user_ptr(address), from, bytes) ? -EFAULT : 0;
}

u64 hwcpc_port_now_ns(void)
{
	return ktime_get_raw_ns();
}

void hwcpc_port_clocks(struct hwcpc_clocks_record *clocks)
{
	unsigned long flags;

	local_irq_save(flags);
	clocks->monotonic_raw_ns = ktime_get_raw_ns();
	clocks->monotonic_ns = ktime_get_ns();
	clocks->boottime_ns = ktime_get_boottime_ns();
	clocks->realtime_ns = ktime_get_real_ns();
	local_irq_restore(flags);
}

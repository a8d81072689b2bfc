// SPDX-License-Identifier: GPL-2.0
/* /dev/hwcpc: an open file is a session. */
#define pr_fmt(format) KBUILD_MODNAME ": " format

#include <linux/capability.h>
#include <linux/module.h>
#include <linux/mutex.h>
#include <linux/poll.h>
#include <linux/uaccess.h>

#include "device.h"
#include "driver_marks.h"
#include "pmu.h"
#include "sampler.h"

struct session {
	/* A privileged program can be led to use a file that is not its own. */
	bool opened_with_perfmon;
	struct mutex start_lock;	/* held while starting */
	struct hwcpc_sampler *sampler;	/* set once, with release */
	wait_queue_head_t readers;

	struct mutex lend_lock;		/* held by a lent thread */
	struct hwcpc_sampler *handed;	/* set once; it becomes @sampler if it starts */

	struct mutex read_lock;		/* held while copying, and never while waiting */
	u32 preamble_read;

	spinlock_t refusal_lock;	/* guards the last refusal */
	int error;
	char message[HWCPC_MESSAGE_BYTES];
};

static void show_sampler(struct session *session, struct hwcpc_sampler *sampler)
{
	/* Pairs with sampler_of(). */
	smp_store_release(&session->sampler, sampler);
}

static struct hwcpc_sampler *sampler_of(const struct session *session)
{
	/* Pairs with show_sampler(). */
	return smp_load_acquire(&session->sampler);
}

/* Keeps the cause of @err, if that is an error and has one, for HWCPC_IOC_STATUS. */
static int keep_refusal(struct session *session, int err, const char *message)
{
	if (err >= 0 || !message[0])
		return err;
	pr_debug("%s\n", message);
	spin_lock(&session->refusal_lock);
	session->error = -err;
	strscpy(session->message, message, sizeof(session->message));
	spin_unlock(&session->refusal_lock);
	return err;
}

static int not_started(char *message)
{
	return hwcpc_refuse(message, EINVAL, "the session has not been started");
}

static int bad_address(char *message)
{
	return hwcpc_refuse(message, EFAULT, "the ioctl's argument is at a bad address");
}

static bool is_privileged(const struct session *session)
{
	return session->opened_with_perfmon && perfmon_capable();
}

static int start_session(struct session *session, const struct hwcpc_config *config,
			 const struct hwcpc_hand_over *handed, char *message)
{
	struct hwcpc_sampler *sampler;
	int err;

	if (mutex_lock_killable(&session->start_lock))
		return -EINTR;
	if (session->sampler || session->handed)
		err = hwcpc_refuse(message, EBUSY, "this file has had its session: open another");
	else
		err = hwcpc_sampler_open(&sampler, config, handed, &session->readers,
					 is_privileged(session), message);
	if (!err && handed)
		session->handed = sampler;
	else if (!err)
		show_sampler(session, sampler);
	mutex_unlock(&session->start_lock);
	return err;
}

static int start_default_session(struct session *session)
{
	const struct hwcpc_config config = { .flags = HWCPC_CONFIG_EVENTS, .period_ns = HWCPC_MS };
	char message[HWCPC_MESSAGE_BYTES] = "";
	int err = start_session(session, &config, NULL, message);

	/* Another thread may have started one first. */
	if (sampler_of(session))
		return 0;
	/* A program that only reads has no other way to learn the cause. */
	if (err != -EINTR)
		pr_warn_ratelimited("%s\n", message);
	return keep_refusal(session, err, message);
}

static bool wants_reading(const struct session *session, const struct hwcpc_sampler *sampler)
{
	const struct hwcpc_ring *ring = &sampler->recorder.ring;
	/* Pairs with wake_reader(). */
	u32 woken = smp_load_acquire(&ring->woken);

	return (s32)(woken - READ_ONCE(ring->control->tail)) > 0 || hwcpc_sampler_ended(sampler) ||
	       READ_ONCE(session->preamble_read) < sampler->recorder.preamble_bytes;
}

/* A ring that overwrites holds still only once its session has ended. */
static bool must_wait_for_end(const struct session *session, const struct hwcpc_sampler *sampler)
{
	return sampler->recorder.ring.overwrites && !hwcpc_sampler_ended(sampler) &&
	       READ_ONCE(session->preamble_read) >= sampler->recorder.preamble_bytes;
}

static ssize_t read_preamble(struct session *session, char __user *to, size_t count)
{
	const struct hwcpc_recorder *recorder = &session->sampler->recorder;

	count = min_t(size_t, count, recorder->preamble_bytes - session->preamble_read);
	if (copy_to_user(to, (const u8 *)recorder->preamble + session->preamble_read, count))
		return -EFAULT;
	WRITE_ONCE(session->preamble_read, session->preamble_read + count);
	return count;
}

static ssize_t read_ring(struct session *session, char __user *to, size_t count)
{
	const struct hwcpc_ring *ring = &session->sampler->recorder.ring;
	/* Before the head, or the last records could arrive in between and be lost. */
	bool ended = hwcpc_sampler_ended(session->sampler);
	u32 tail = READ_ONCE(ring->control->tail);
	/* C in ring.h. */
	u32 unread = smp_load_acquire(&ring->head) - tail;

	if (unread > ring->bytes)
		return keep_refusal(session, -EINVAL, "the control page's tail is outside the ring");
	if (!unread)
		return ended ? 0 : -EAGAIN;
	count = min_t(size_t, count, unread);
	if (copy_to_user(to, ring->data + (tail & (ring->bytes - 1)), count))
		return -EFAULT;
	/* D in ring.h. */
	smp_store_release(&ring->control->tail, tail + count);
	return count;
}

static ssize_t hwcpc_read(struct file *file, char __user *to, size_t count, loff_t *position)
{
	struct session *session = file->private_data;
	bool blocking = !(file->f_flags & O_NONBLOCK);
	struct hwcpc_sampler *sampler;
	ssize_t result;

	if (!count)
		return 0;
	result = sampler_of(session) ? 0 : start_default_session(session);
	if (result)
		return result;
	sampler = sampler_of(session);

	do {
		if (blocking &&
		    wait_event_interruptible(session->readers, wants_reading(session, sampler) &&
							       !must_wait_for_end(session, sampler)))
			return -ERESTARTSYS;
		if (mutex_lock_interruptible(&session->read_lock))
			return -ERESTARTSYS;
		if (session->preamble_read < sampler->recorder.preamble_bytes)
			result = read_preamble(session, to, count);
		else if (must_wait_for_end(session, sampler))
			result = -EAGAIN;
		else
			result = read_ring(session, to, count);
		mutex_unlock(&session->read_lock);
	} while (result == -EAGAIN && blocking);
	return result;
}

static ssize_t hwcpc_write(struct file *file, const char __user *from, size_t count,
			   loff_t *position)
{
	return count ? hwcpc_marks_write(from, count) : 0;
}

static __poll_t hwcpc_poll(struct file *file, poll_table *wait)
{
	struct session *session = file->private_data;
	struct hwcpc_sampler *sampler;

	if (!(file->f_mode & FMODE_READ))
		return EPOLLOUT | EPOLLWRNORM;
	poll_wait(file, &session->readers, wait);
	/* The condition is read after joining the queue. Pairs with the lock in the wake-up. */
	smp_mb();
	sampler = sampler_of(session);
	if (sampler && hwcpc_sampler_ended(sampler))
		return EPOLLIN | EPOLLRDNORM | EPOLLHUP;
	/* With no session yet, a read would start one and give its preamble. */
	return !sampler || wants_reading(session, sampler) ? EPOLLIN | EPOLLRDNORM : 0;
}

static int hwcpc_mmap(struct file *file, struct vm_area_struct *vma)
{
	struct session *session = file->private_data;
	struct hwcpc_sampler *sampler = sampler_of(session);
	char message[HWCPC_MESSAGE_BYTES] = "";
	int err;

	if (!sampler)
		err = not_started(message);
	/* The module would hold the mapping, and the mapping the module, for ever. */
	else if (hwcpc_port_holds(vma->vm_mm))
		err = hwcpc_refuse(message, EPERM, "the process that loaded hwcpc.ko cannot map it");
	else
		err = hwcpc_pages_mmap(&sampler->pages, vma, message);
	return keep_refusal(session, err, message);
}

/* Both descriptions of a GPU begin with its index. */
static int ioctl_describe(unsigned int command, u32 __user *arg, char *message)
{
	size_t bytes = _IOC_SIZE(command);
	struct hwcpc_sampler *sampler;
	int err, zero = check_zeroed_user(arg + 1, bytes - sizeof(*arg));
	u32 index;

	if (zero < 0 || get_user(index, arg))
		return bad_address(message);
	if (!zero)
		return hwcpc_refuse(message, EINVAL, "a field other than the index is not zero");
	err = hwcpc_sampler_describe(&sampler, index, message);
	if (err)
		return err;
	if (command == HWCPC_IOC_GPU_INFO ?
	    copy_to_user(arg, &sampler->gpu, sizeof(sampler->gpu)) :
	    copy_to_user(arg, &sampler->properties, sizeof(sampler->properties)))
		err = bad_address(message);
	hwcpc_sampler_close(sampler);
	return err;
}

static void tell_sizes(struct hwcpc_config *config, const struct hwcpc_sampler *sampler)
{
	config->ring_bytes = sampler->recorder.ring.bytes;
	config->preamble_bytes = sampler->recorder.preamble_bytes;
}

static noinline int ioctl_start(struct session *session, void __user *arg, char *message)
{
	struct hwcpc_config config;
	int err;

	/* Writing it back shows a read-only argument before there is a session to lose. */
	if (copy_from_user(&config, arg, sizeof(config)) ||
	    copy_to_user(arg, &config, sizeof(config)))
		return bad_address(message);
	err = start_session(session, &config, NULL, message);
	if (err)
		return err;
	tell_sizes(&config, session->sampler);
	return copy_to_user(arg, &config, sizeof(config)) ? bad_address(message) : 0;
}

static int lend(struct session *session, struct hwcpc_hand_over __user *arg, char *message)
{
	struct hwcpc_hand_over handed;
	struct hwcpc_port *port;
	int step;

	if (copy_from_user(&handed, arg, sizeof(handed)))
		return bad_address(message);
	if (memchr_inv(handed.reserved, 0, sizeof(handed.reserved)))
		return hwcpc_refuse(message, EINVAL, "a reserved field is not zero");
	step = session->handed ? 0 : start_session(session, &handed.config, &handed, message);
	if (step)
		return step;

	step = hwcpc_lender_serve(session->handed, &handed, message);
	if (step == HWCPC_HAND_OVER_STARTED) {
		show_sampler(session, session->handed);
		tell_sizes(&handed.config, session->handed);
	}
	if (step == -ERESTARTSYS)
		return step;
	port = &session->handed->port;
	handed.reader_fd = port->lent_fd;
	port->lent_fd = -1;
	return copy_to_user(arg, &handed, sizeof(handed)) ? bad_address(message) : step;
}

static noinline int ioctl_hand_over(struct session *session, void __user *arg, char *message)
{
	int step;

	/* The driver is called with none of the checks that the caller's own ioctls would meet. */
	if (!is_privileged(session))
		return hwcpc_refuse(message, EPERM, "handing a GPU over needs CAP_PERFMON");
	if (!mutex_trylock(&session->lend_lock))
		return hwcpc_refuse(message, EBUSY, "this session has a lent thread already");
	step = lend(session, arg, message);
	mutex_unlock(&session->lend_lock);
	return step;
}

static noinline int ioctl_status(struct session *session, void __user *arg, char *message)
{
	struct hwcpc_sampler *sampler = sampler_of(session);
	struct hwcpc_status status = {};

	spin_lock(&session->refusal_lock);
	status.error = session->error;
	strscpy(status.message, session->message, sizeof(status.message));
	spin_unlock(&session->refusal_lock);

	if (sampler) {
		status.state = hwcpc_sampler_ended(sampler) ? HWCPC_SESSION_ENDED :
							      HWCPC_SESSION_RUNNING;
		hwcpc_sampler_stats(sampler, &status.stats);
	}
	if (status.state == HWCPC_SESSION_ENDED && sampler->error) {
		status.error = -sampler->error;
		strscpy_pad(status.message, sampler->message, sizeof(status.message));
	}
	return copy_to_user(arg, &status, sizeof(status)) ? bad_address(message) : 0;
}

static int features(void)
{
	return (HWCPC_SELF_ATTACH ? HWCPC_FEATURE_SELF_ATTACH : 0) |
	       (hwcpc_pmu_exists() ? HWCPC_FEATURE_PMU : 0) |
	       (IS_ENABLED(CONFIG_NET) ? HWCPC_FEATURE_NETLINK : 0) |
	       (IS_ENABLED(CONFIG_TRACEPOINTS) && HWCPC_CFI != HWCPC_CFI_UNTESTED ?
		HWCPC_FEATURE_DRIVER_EVENTS |
		(HWCPC_HAS_DRIVER_MARKS ? HWCPC_FEATURE_KERNEL_MARKS : 0) : 0);
}

static long hwcpc_ioctl(struct file *file, unsigned int command, unsigned long address)
{
	struct session *session = file->private_data;
	struct hwcpc_sampler *sampler = sampler_of(session);
	void __user *arg = (void __user *)address;
	char message[HWCPC_MESSAGE_BYTES];
	int err;

	/* Such a file is given to programs that may only mark. */
	if (!(file->f_mode & FMODE_READ))
		return -EBADF;
	message[0] = '\0';
	switch (command) {
	case HWCPC_IOC_GPU_INFO:
	case HWCPC_IOC_GPU_PROPERTIES:
		err = ioctl_describe(command, arg, message);
		break;
	case HWCPC_IOC_START:
		err = ioctl_start(session, arg, message);
		break;
	case HWCPC_IOC_HAND_OVER:
		err = ioctl_hand_over(session, arg, message);
		break;
	case HWCPC_IOC_SAMPLE:
		err = sampler ? hwcpc_sampler_sample(sampler, message) : not_started(message);
		break;
	case HWCPC_IOC_STOP:
		err = sampler ? hwcpc_sampler_stop(sampler) : not_started(message);
		break;
	case HWCPC_IOC_ABANDON:
		err = sampler ? 0 : not_started(message);
		if (sampler)
			hwcpc_sampler_abandon(sampler);
		break;
	case HWCPC_IOC_STATUS:
		err = ioctl_status(session, arg, message);
		break;
	case HWCPC_IOC_FEATURES:
		return features();
	default:
		err = hwcpc_refuse(message, ENOTTY, "unknown ioctl %#x", command);
	}
	return keep_refusal(session, err, message);
}

/* It must not attach: the lock that is held here would be needed to open the GPU's node. */
static int hwcpc_open(struct inode *inode, struct file *file)
{
	struct session *session = kzalloc(sizeof(*session), GFP_KERNEL_ACCOUNT);

	if (!session)
		return -ENOMEM;
	session->opened_with_perfmon = file->f_mode & FMODE_READ && perfmon_capable();
	mutex_init(&session->start_lock);
	mutex_init(&session->lend_lock);
	mutex_init(&session->read_lock);
	spin_lock_init(&session->refusal_lock);
	init_waitqueue_head(&session->readers);
	file->private_data = session;
	return stream_open(inode, file);
}

static int hwcpc_release(struct inode *inode, struct file *file)
{
	struct session *session = file->private_data;

	if (session->sampler || session->handed)
		hwcpc_sampler_close(session->sampler ?: session->handed);
	kfree(session);
	return 0;
}

const struct file_operations hwcpc_fops = {
	.owner = THIS_MODULE,
	.open = hwcpc_open,
	.release = hwcpc_release,
	.read = hwcpc_read,
	.write = hwcpc_write,
	.poll = hwcpc_poll,
	.mmap = hwcpc_mmap,
	.unlocked_ioctl = hwcpc_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
};

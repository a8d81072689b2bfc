// SPDX-License-Identifier: MIT
/* Sessions with no module: a thread of this process runs the recorder that the module would. */
#include <linux/memfd.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#include "error.h"
#include "port.h"
#include "session.h"
#include "session_marks.h"
#include "source/recorder.h"

struct local {
	struct hwcpc_session session;
	pthread_t thread;
	bool has_thread;

	/* The thread and the session's owner take turns with this group. */
	pthread_mutex_t lock;
	pthread_cond_t changed;
	atomic_t owner_waits;	/* a thread that is behind would never let go of the lock */
	struct hwcpc_source *source;	/* NULL once the stream has ended */
	struct hwcpc_recorder recorder;
	int error;
	char message[HWCPC_MESSAGE_BYTES];
	struct hwcpc_port port;
	struct hwcpc_mark_socket *marks;

	/* The ring's descriptor is a socket, which holds a byte while there is cause to read. */
	pthread_mutex_t bell_lock;
	int bell;		/* its other end */
	bool ringing;
};

static struct local *to_local(struct hwcpc_session *session)
{
	return container_of(session, struct local, session);
}

static int open_source(struct hwcpc_source **source, struct hwcpc_port *port, u32 index,
		       char *message)
{
	struct hwcpc_node node;
	int err = hwcpc_source_find(&node, index, message);

	/* In a container the module may well reach a GPU that this process does not see. */
	if (err && !index && access(HWCPC_DEVICE, F_OK)) {
		hwcpc_set_error(-err, "%s. Nor is there %s, which 'sudo insmod hwcpc.ko' makes",
				message, HWCPC_DEVICE);
		return err;
	}
	if (!err)
		err = hwcpc_source_open(source, port, &node, 0, message);
	if (err)
		hwcpc_set_error(-err, "%s", message);
	return err;
}

static int local_describe(enum hwcpc_mode mode, uint32_t index, struct hwcpc_gpu_info *gpu,
			  struct hwcpc_gpu_properties *properties)
{
	char message[HWCPC_MESSAGE_BYTES];
	struct hwcpc_source *source = NULL;
	struct hwcpc_port port = { { 0 } };
	int err = open_source(&source, &port, index, message);

	if (!err && gpu)
		*gpu = source->gpu;
	else if (!err)
		*properties = source->properties;
	hwcpc_source_close(source);
	return err;
}

static void update_bell(const struct hwcpc_ring_map *map)
{
	struct local *local = container_of(map->owner, struct local, session);
	const struct hwcpc_ring *ring = &local->recorder.ring;
	char byte = 0;
	bool wanted;

	pthread_mutex_lock(&local->bell_lock);
	/* Each side stores its position and then comes here, so the later one sees both. */
	wanted = (s32)(smp_load_acquire(&ring->woken) - smp_load_acquire(&ring->control->tail)) > 0;
	if (wanted && !local->ringing)
		send(local->bell, &byte, 1, MSG_NOSIGNAL);
	else if (!wanted && local->ringing)
		recv(map->fd, &byte, 1, MSG_DONTWAIT);
	local->ringing = wanted;
	pthread_mutex_unlock(&local->bell_lock);
}

static void wake_if_due(struct local *local)
{
	if (local->recorder.wake)
		update_bell(&local->session.ring);
	local->recorder.wake = false;
}

static void note_cpu_time(struct local *local)
{
	clockid_t clock;

	if (local->source && local->has_thread && !pthread_getcpuclockid(local->thread, &clock))
		local->recorder.intervals.stats.cpu_ns = hwcpc_port_clock_ns(clock);
}

static void end_stream(struct local *local, bool dump, int error)
{
	if (!local->source)
		return;
	note_cpu_time(local);
	local->error = hwcpc_recorder_end(&local->recorder, dump, error);
	hwcpc_source_close(local->source);
	local->source = NULL;
	/* Unlike a close, it shows as a hang-up even if a forked child has the descriptor. */
	shutdown(local->bell, SHUT_RDWR);
}

static void *sample_periodically(void *data)
{
	struct local *local = data;
	struct hwcpc_recorder *recorder = &local->recorder;

	prctl(PR_SET_NAME, "hwcpc");
	prctl(PR_SET_TIMERSLACK, 1);
	pthread_mutex_lock(&local->lock);
	while (local->source) {
		u64 now_ns = hwcpc_port_clock_ns(CLOCK_MONOTONIC);
		const struct timespec deadline = {
			.tv_sec = recorder->deadline_ns / HWCPC_SECOND,
			.tv_nsec = recorder->deadline_ns % HWCPC_SECOND,
		};
		int err;

		if (now_ns < recorder->deadline_ns) {
			pthread_cond_timedwait(&local->changed, &local->lock, &deadline);
		} else if (atomic_read(&local->owner_waits)) {
			pthread_cond_wait(&local->changed, &local->lock);
		} else {
			err = hwcpc_recorder_tick(recorder, now_ns);
			wake_if_due(local);
			if (err)
				end_stream(local, false, err);
		}
	}
	pthread_mutex_unlock(&local->lock);
	return NULL;
}

static void take_turn(struct local *local)
{
	atomic_add_return(1, &local->owner_waits);
	pthread_mutex_lock(&local->lock);
	atomic_add_return(-1, &local->owner_waits);
}

static void end_turn(struct local *local)
{
	if (!local->source || hwcpc_port_clock_ns(CLOCK_MONOTONIC) >= local->recorder.deadline_ns)
		pthread_cond_signal(&local->changed);
	pthread_mutex_unlock(&local->lock);
}

static int map_twice(struct hwcpc_ring_map *map, int fd)
{
	const int access = PROT_READ | PROT_WRITE, anonymous = MAP_PRIVATE | MAP_ANONYMOUS;
	void *control = mmap(NULL, hwcpc_page_bytes(), access, anonymous, -1, 0);
	u8 *data;

	if (control == MAP_FAILED)
		return -1;
	map->control = control;
	data = mmap(NULL, 2 * (size_t)map->bytes, PROT_NONE, anonymous, -1, 0);
	if (data == MAP_FAILED)
		return -1;
	map->data = data;
	for (int i = 0; i < 2; i++, data += map->bytes)
		if (mmap(data, map->bytes, access, MAP_SHARED | MAP_FIXED | MAP_POPULATE, fd, 0) ==
		    MAP_FAILED)
			return -1;
	return 0;
}

static int make_ring(struct local *local)
{
	struct hwcpc_ring_map *map = &local->session.ring;
	struct hwcpc_ring *ring = &local->recorder.ring;
	int fd = (int)syscall(SYS_memfd_create, "hwcpc", MFD_CLOEXEC);
	int ends[2] = { -1, -1 }, err = 0;

	map->bytes = ring->bytes;
	if (fd < 0 || ftruncate(fd, ring->bytes) || map_twice(map, fd) ||
	    socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		err = hwcpc_fail(errno, "cannot make a ring of %u bytes: %s", ring->bytes,
				 strerror(errno));
	if (fd >= 0)
		close(fd);
	if (err)
		return err;
	map->fd = ends[0];
	map->released = update_bell;
	map->owner = &local->session;
	local->bell = ends[1];
	ring->control = map->control;
	ring->data = (u8 *)map->data;
	return 0;
}

static int start_thread(struct local *local)
{
	int err;

	pthread_mutex_lock(&local->lock);
	err = hwcpc_start_thread(&local->thread, sample_periodically, local);
	local->has_thread = !err;
	pthread_mutex_unlock(&local->lock);
	return err;
}

static int refusal(const struct local *local, int err)
{
	return err ? hwcpc_fail(-err, "%s", local->message) : 0;
}

static int begin(struct local *local)
{
	struct hwcpc_session *session = &local->session;
	int err;

	snprintf(local->source->reason, sizeof(local->source->reason), "hwcpc.ko is not in use");
	err = refusal(local, hwcpc_recorder_begin(&local->recorder, HWCPC_MODE_NO_MODULE));
	if (err)
		return err;
	session->preamble_bytes = local->recorder.preamble_bytes;
	session->preamble = malloc(session->preamble_bytes);
	if (!session->preamble)
		return hwcpc_fail(ENOMEM, "out of memory");
	memcpy(session->preamble, local->recorder.preamble, session->preamble_bytes);
	return start_thread(local);
}

static int check_config(struct local *local, const struct hwcpc_config *config)
{
	struct hwcpc_journal *journal = &local->recorder.journal;
	int err = hwcpc_config_check(config, local->message);

	if (err)
		return err;
	if (config->flags & HWCPC_CONFIG_CUT_AT_JOBS)
		return hwcpc_refuse(local->message, EOPNOTSUPP,
				    "only the module sees a GPU's jobs: load it with 'sudo insmod hwcpc.ko' or 'sudo modprobe hwcpc'");
	if (config->nr_hooks)
		memcpy(journal->hooks, (const void *)(uintptr_t)config->hooks,
		       config->nr_hooks * sizeof(*journal->hooks));
	return hwcpc_journal_check(journal, config, local->message);
}

static int local_start(struct hwcpc_session *session, struct hwcpc_config *config)
{
	const struct hwcpc_counter_id *ids = (const void *)(uintptr_t)config->counters;
	struct local *local = to_local(session);
	pthread_condattr_t monotonic;

	local->bell = -1;
	pthread_mutex_init(&local->lock, NULL);
	pthread_mutex_init(&local->bell_lock, NULL);
	pthread_condattr_init(&monotonic);
	pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
	pthread_cond_init(&local->changed, &monotonic);
	pthread_condattr_destroy(&monotonic);

	return refusal(local, check_config(local, config)) ?:
	       open_source(&local->source, &local->port, config->gpu, local->message) ?:
	       refusal(local, local->source->driver->prepare(local->source, ids, config->nr_counters)) ?:
	       refusal(local, hwcpc_source_start(local->source)) ?:
	       refusal(local, hwcpc_recorder_init(&local->recorder, local->source, config)) ?:
	       make_ring(local) ?: begin(local);
}

/* On the caller's own thread, which saves two context switches. */
static int local_sample(struct hwcpc_session *session)
{
	struct local *local = to_local(session);
	int result = -EINVAL;

	take_turn(local);
	if (local->source) {
		result = hwcpc_recorder_sample(&local->recorder);
		wake_if_due(local);
	}
	if (result < 0)
		end_stream(local, false, result);
	if (result > 0)
		result = hwcpc_fail(ENOSPC, HWCPC_RING_FULL);
	else if (result)
		result = refusal(local, local->error) ?: hwcpc_fail(EINVAL, HWCPC_STOPPED);
	end_turn(local);
	return result;
}

static int local_stop(struct hwcpc_session *session)
{
	struct local *local = to_local(session);

	take_turn(local);
	end_stream(local, true, 0);
	end_turn(local);
	return 0;
}

static int local_stats(struct hwcpc_session *session, struct hwcpc_stats *stats)
{
	struct local *local = to_local(session);

	take_turn(local);
	note_cpu_time(local);
	*stats = local->recorder.intervals.stats;
	end_turn(local);
	return 0;
}

static void on_mark(void *data, struct hwcpc_event *event)
{
	struct local *local = data;
	int result = 0;

	take_turn(local);
	if (local->source) {
		bool cuts = local->recorder.journal.flags & HWCPC_CONFIG_CUT_AT_MARKS &&
			    hwcpc_recorder_may_cut(&local->recorder);

		event->time_ns = hwcpc_port_now_ns();
		event->value = cuts ? 0 : HWCPC_MARK_UNCUT;
		hwcpc_recorder_event(&local->recorder, event);
		if (cuts)
			result = hwcpc_recorder_cut(&local->recorder);
		wake_if_due(local);
	}
	if (result < 0)
		end_stream(local, false, result);
	end_turn(local);
}

static int local_open_marks(struct hwcpc_session *session)
{
	return hwcpc_mark_socket_open(&to_local(session)->marks, on_mark, to_local(session));
}

static void local_close(struct hwcpc_session *session)
{
	struct local *local = to_local(session);

	hwcpc_mark_socket_close(local->marks);
	take_turn(local);
	hwcpc_source_close(local->source);
	local->source = NULL;
	end_turn(local);
	if (local->has_thread)
		pthread_join(local->thread, NULL);
	if (local->bell >= 0)
		close(local->bell);
	hwcpc_recorder_release(&local->recorder);
	pthread_cond_destroy(&local->changed);
	pthread_mutex_destroy(&local->bell_lock);
	pthread_mutex_destroy(&local->lock);
}

const struct hwcpc_backend hwcpc_local_backend = {
	.bytes = sizeof(struct local),
	.describe = local_describe,
	.start = local_start,
	.sample = local_sample,
	.stop = local_stop,
	.stats = local_stats,
	.open_marks = local_open_marks,
	.close = local_close,
};

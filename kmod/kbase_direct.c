// SPDX-License-Identifier: GPL-2.0
#include <linux/fs.h>
#include <linux/moduleparam.h>
#include <linux/uaccess.h>

#include "kbase_direct.h"
#include "port.h"
#include "source/kbase.h"
#include "symbols.h"

static bool direct = true;
module_param(direct, bool, 0644);
MODULE_PARM_DESC(direct, "Dump kbase's counters directly where that is found safe (default Y)");

/*
 * kbase's own objects, as far as they are the same from r16 to r54. The tags are its own, since
 * they are part of its functions' types.
 */
struct kbase_hwcnt_virtualizer_client {
	struct list_head node;
	const void *virtualizer;
	const struct kbase_hwcnt_metadata *metadata;
};

struct kbase_hwcnt_metadata {
	size_t table_length;
	const void *table;
	size_t enable_map_bytes;	/* a bit for each value */
	size_t value_bytes;
};

struct kbase_hwcnt_dump_buffer {
	const struct kbase_hwcnt_metadata *metadata;
	void *values;
	u64 *cycles;		/* from r26 */
	u8 *states;		/* from r45 */
	void *room_to_grow[28];
};

struct reader {
	const void *context;
	struct kbase_hwcnt_virtualizer_client *client;
};

enum { CLIENT_DUMP, BUFFER_ALLOC, BUFFER_FREE, NR_FUNCTIONS };

struct kbase_direct {
	int (*dump)(struct kbase_hwcnt_virtualizer_client *client, u64 *begin_ns, u64 *end_ns,
		    struct kbase_hwcnt_dump_buffer *buffer);
	int (*alloc)(const struct kbase_hwcnt_metadata *metadata,
		     struct kbase_hwcnt_dump_buffer *buffer);
	void (*free)(struct kbase_hwcnt_dump_buffer *buffer);
	struct kbase_hwcnt_virtualizer_client *client;
	const struct kbase_hwcnt_metadata *metadata;
	size_t value_bytes;
	u32 skipped_blocks;	/* that lie before the reader's position 0 */
	bool narrow;		/* the values are 32-bit */
	u64 begin_ns;
	struct hwcpc_dump result;	/* what every dump that succeeds has */
	struct kbase_hwcnt_dump_buffer buffer;
};

#define refuse(kbase, ...)	hwcpc_refuse((kbase)->source.reason, EINVAL, __VA_ARGS__)
#define peek(to, from)		(IS_ALIGNED((unsigned long)(from), sizeof(long)) && \
				 !copy_from_kernel_nofault(&(to), from, sizeof(to)))

/* Never called: under CFI, kbase's functions must be of these types. */
static int dump_model(struct kbase_hwcnt_virtualizer_client *client, u64 *begin_ns, u64 *end_ns,
		      struct kbase_hwcnt_dump_buffer *buffer)
{
	return -EINVAL;
}

static int alloc_model(const struct kbase_hwcnt_metadata *metadata,
		       struct kbase_hwcnt_dump_buffer *buffer)
{
	return -EINVAL;
}

static void free_model(struct kbase_hwcnt_dump_buffer *buffer)
{
}

static int check_reader(struct kbase_source *kbase)
{
	const struct hwcpc_gpu_info *gpu = &kbase->source.gpu;
	const struct file *reader = kbase->reader->file;

	if (!direct)
		return refuse(kbase, "the module's parameter 'direct' is off");
	if (!kbase_since(kbase, KBASE_R16) || kbase_since(kbase, KBASE_UNSEEN))
		return refuse(kbase, "the insides of kbase with interface %u.%u are not known",
			      gpu->uapi_major, gpu->uapi_minor);
	if (strcmp(reader->f_path.dentry->d_name.name, kbase_reader_name(kbase)) ||
	    !reader->f_op->release ||
	    reader->f_op->owner != kbase->source.device->file->f_op->owner)
		return refuse(kbase, "the driver's reader is not kbase's own");
	return 0;
}

static int find_functions(struct kbase_source *kbase, struct kbase_direct *fast)
{
	static const char *const through[] = {
		"kinstr_prfcnt", "vinstr", "hwcnt_reader", "kbase_kfile_ioctl", NULL
	};
	static const char *const names[NR_FUNCTIONS + 1] = {
		[CLIENT_DUMP] = "kbase_hwcnt_virtualizer_client_dump",
		[BUFFER_ALLOC] = "kbase_hwcnt_dump_buffer_alloc",
		[BUFFER_FREE] = "kbase_hwcnt_dump_buffer_free",
	};
	static const void *const models[NR_FUNCTIONS] = { dump_model, alloc_model, free_model };
	const struct file_operations *reader = kbase->reader->file->f_op;
	const void *const roots[] = {
		reader->unlocked_ioctl, reader->release,
		kbase->source.device->file->f_op->unlocked_ioctl, NULL
	};
	unsigned long addresses[NR_FUNCTIONS];
	struct hwcpc_symbol_search search = {
		reader->owner, roots, through, names, models, addresses
	};
	int err = hwcpc_symbols_find(&search, kbase->source.reason);

	if (err)
		return err;
	fast->dump = (void *)addresses[CLIENT_DUMP];
	fast->alloc = (void *)addresses[BUFFER_ALLOC];
	fast->free = (void *)addresses[BUFFER_FREE];
	return 0;
}

/* The reader's context, its client and their virtualizer must each name the same objects. */
static int find_objects(struct kbase_source *kbase, struct kbase_direct *fast)
{
	struct kbase_hwcnt_virtualizer_client client;
	const void *context[3], *virtualizer[5];
	struct reader reader;
	unsigned int i;

	if (!peek(reader, kbase->reader->file->private_data) || !peek(context, reader.context) ||
	    !peek(client, reader.client) || !peek(virtualizer, client.virtualizer))
		return refuse(kbase, "a pointer of the driver's reader cannot be followed");
	if (context[0] == client.virtualizer && context[kbase->kinstr ? 2 : 1] == client.metadata)
		for (i = 1; i < ARRAY_SIZE(virtualizer); i++)
			if (virtualizer[i] == client.metadata)
				fast->metadata = client.metadata;
	fast->client = reader.client;
	return fast->metadata ? 0 : refuse(kbase, "the pointers of the driver's reader disagree");
}

/* The raw buffer must have the shape of the values in an ordinary sample. */
static bool geometry_matches(const struct kbase_source *kbase, struct kbase_direct *fast)
{
	const struct hwcpc_layout *layout = &kbase->source.layout;
	size_t values, list_bytes, block_bytes = layout->stride * sizeof(u64);
	struct kbase_hwcnt_metadata metadata;

	if (!peek(metadata, fast->metadata) || metadata.enable_map_bytes > kbase->sample_bytes)
		return false;
	values = metadata.enable_map_bytes * BITS_PER_BYTE;
	fast->value_bytes = metadata.value_bytes;
	fast->narrow = fast->value_bytes == values * sizeof(u32);
	if (!fast->narrow && fast->value_bytes != values * sizeof(u64))
		return false;
	if (!kbase->kinstr)
		return values == kbase->map.nr_positions * layout->stride;

	/* That sample is a list of items, the whole raw buffer, and the cycles. */
	list_bytes = kbase->sample_bytes - fast->value_bytes - layout->nr_clocks * sizeof(u64);
	if (fast->narrow || list_bytes > kbase->values_at || list_bytes % kbase->item_bytes ||
	    (kbase->values_at - list_bytes) % block_bytes)
		return false;
	fast->skipped_blocks = (kbase->values_at - list_bytes) / block_bytes;
	return (fast->skipped_blocks + kbase->map.nr_positions) * block_bytes <= fast->value_bytes;
}

/* The parts of a buffer come one after another, in one allocation. */
static bool use_buffer(struct kbase_source *kbase, struct kbase_direct *fast)
{
	const struct hwcpc_layout *layout = &kbase->source.layout;
	const struct kbase_hwcnt_dump_buffer *buffer = &fast->buffer;
	u64 *cycles = buffer->values + fast->value_bytes;

	if (buffer->metadata != fast->metadata || !buffer->values ||
	    ((buffer->cycles || layout->nr_clocks) && buffer->cycles != cycles) ||
	    (buffer->states && buffer->states != (u8 *)(cycles + layout->nr_clocks)))
		return false;
	fast->result.values = fast->narrow ? kbase->widened :
			      (u64 *)buffer->values + fast->skipped_blocks * layout->stride;
	fast->result.cycles = buffer->cycles;
	fast->result.states = buffer->states ? buffer->states + fast->skipped_blocks : NULL;
	return true;
}

static int direct_dump(struct hwcpc_source *source, struct hwcpc_dump *dump)
{
	struct kbase_source *kbase = to_kbase(source);
	struct kbase_direct *fast = kbase->direct;

	*dump = fast->result;
	if (unlikely(fast->dump(fast->client, &fast->begin_ns, &dump->end_ns, &fast->buffer)))
		*dump = (struct hwcpc_dump){};
	else if (fast->narrow)
		dump->flags = hwcpc_mali_widen(kbase->widened, fast->buffer.values, &source->layout,
					       &kbase->map);
	kbase_finish_dump(kbase, dump);
	return 0;
}

/* The client is the reader's own if a direct dump begins where an ordinary one ended. */
static int try_dump(struct kbase_source *kbase, struct kbase_direct *fast)
{
	struct hwcpc_dump ordinary, trial;

	if (kbase->source.dump(&kbase->source, &ordinary) || !ordinary.values)
		return refuse(kbase, "the driver failed the dump that was to prove it");
	direct_dump(&kbase->source, &trial);
	if (!trial.values || fast->begin_ns != ordinary.end_ns)
		return refuse(kbase, "a trial dump did not continue the reader's own");
	return 0;
}

static int earn_trust(struct kbase_source *kbase)
{
	struct kbase_direct *fast;

	if (check_reader(kbase))
		return -EINVAL;
	fast = kzalloc(sizeof(*fast), GFP_KERNEL);
	if (!fast)
		return hwcpc_no_memory(kbase->source.reason);
	kbase->direct = fast;

	if (find_objects(kbase, fast))
		return -EINVAL;
	if (!geometry_matches(kbase, fast))
		return refuse(kbase, "the driver's dump buffer is not shaped like its samples");
	if (find_functions(kbase, fast))
		return -EINVAL;
	if (fast->alloc(fast->metadata, &fast->buffer))
		return hwcpc_no_memory(kbase->source.reason);
	if (!use_buffer(kbase, fast))
		return refuse(kbase, "the driver's dump buffer has parts that are not known");
	return try_dump(kbase, fast);
}

void hwcpc_kbase_direct_attach(struct hwcpc_source *source)
{
	if (source->driver != &hwcpc_kbase_driver)
		return;
	if (earn_trust(to_kbase(source))) {
		hwcpc_kbase_direct_detach(source);
		return;
	}
	source->dump = direct_dump;
	source->path = HWCPC_PATH_DIRECT;
}

void hwcpc_kbase_direct_detach(struct hwcpc_source *source)
{
	struct kbase_direct *fast;

	if (source->driver != &hwcpc_kbase_driver)
		return;
	fast = to_kbase(source)->direct;
	if (fast && fast->buffer.metadata)
		fast->free(&fast->buffer);
	kfree(fast);
	to_kbase(source)->direct = NULL;
}

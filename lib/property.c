// SPDX-License-Identifier: MIT
/* The names of the drivers' properties, by the drivers' own numbers. */
#include <hwcpc.h>

#include "source/base.h"

static const char *const kbase_names[] = {
	[1] = "product_id", [2] = "version_status", [3] = "minor_revision", [4] = "major_revision",
	[6] = "gpu_freq_khz_max", [8] = "log2_program_counter_size", [9] = "texture_features_0",
	[10] = "texture_features_1", [11] = "texture_features_2",
	[12] = "gpu_available_memory_size", [13] = "l2_log2_line_size",
	[14] = "l2_log2_cache_size", [15] = "l2_num_l2_slices", [16] = "tiler_bin_size_bytes",
	[17] = "tiler_max_active_levels", [18] = "max_threads", [19] = "max_workgroup_size",
	[20] = "max_barrier_size", [21] = "max_registers", [22] = "max_task_queue",
	[23] = "max_thread_group_split", [24] = "impl_tech", [25] = "raw_shader_present",
	[26] = "raw_tiler_present", [27] = "raw_l2_present", [28] = "raw_stack_present",
	[29] = "raw_l2_features", [30] = "raw_core_features", [31] = "raw_mem_features",
	[32] = "raw_mmu_features", [33] = "raw_as_present", [34] = "raw_js_present",
	[35] = "raw_js_features_0", [36] = "raw_js_features_1", [37] = "raw_js_features_2",
	[38] = "raw_js_features_3", [39] = "raw_js_features_4", [40] = "raw_js_features_5",
	[41] = "raw_js_features_6", [42] = "raw_js_features_7", [43] = "raw_js_features_8",
	[44] = "raw_js_features_9", [45] = "raw_js_features_10", [46] = "raw_js_features_11",
	[47] = "raw_js_features_12", [48] = "raw_js_features_13", [49] = "raw_js_features_14",
	[50] = "raw_js_features_15", [51] = "raw_tiler_features", [52] = "raw_texture_features_0",
	[53] = "raw_texture_features_1", [54] = "raw_texture_features_2", [55] = "raw_gpu_id",
	[56] = "raw_thread_max_threads", [57] = "raw_thread_max_workgroup_size",
	[58] = "raw_thread_max_barrier_size", [59] = "raw_thread_features",
	[60] = "raw_coherency_mode", [61] = "coherency_num_groups",
	[62] = "coherency_num_core_groups", [63] = "coherency_coherency",
	[64] = "coherency_group_0", [65] = "coherency_group_1", [66] = "coherency_group_2",
	[67] = "coherency_group_3", [68] = "coherency_group_4", [69] = "coherency_group_5",
	[70] = "coherency_group_6", [71] = "coherency_group_7", [72] = "coherency_group_8",
	[73] = "coherency_group_9", [74] = "coherency_group_10", [75] = "coherency_group_11",
	[76] = "coherency_group_12", [77] = "coherency_group_13", [78] = "coherency_group_14",
	[79] = "coherency_group_15", [80] = "texture_features_3", [81] = "raw_texture_features_3",
	[82] = "num_exec_engines", [83] = "raw_thread_tls_alloc", [84] = "tls_alloc",
	[85] = "raw_gpu_features",
};

/* The fields of KGSL's device information, in their order. */
static const char *const kgsl_names[] = {
	"device_id", "chip_id", "mmu_enabled", "gmem_base", "gmem_size",
};

static const char *const panfrost_names[] = {
	"gpu_prod_id", "gpu_revision", "shader_present", "tiler_present", "l2_present",
	"stack_present", "as_present", "js_present", "l2_features", "core_features",
	"tiler_features", "mem_features", "mmu_features", "thread_features", "max_threads",
	"thread_max_workgroup_size", "thread_max_barrier_size", "coherency_features",
	"texture_features_0", "texture_features_1", "texture_features_2", "texture_features_3",
	"js_features_0", "js_features_1", "js_features_2", "js_features_3", "js_features_4",
	"js_features_5", "js_features_6", "js_features_7", "js_features_8", "js_features_9",
	"js_features_10", "js_features_11", "js_features_12", "js_features_13", "js_features_14",
	"js_features_15", "nr_core_groups", "thread_tls_alloc", "afbc_features",
};

static const struct {
	const char *const *names;
	size_t count;
} drivers[] = {
	[HWCPC_DRIVER_KBASE] = { kbase_names, ARRAY_SIZE(kbase_names) },
	[HWCPC_DRIVER_KGSL] = { kgsl_names, ARRAY_SIZE(kgsl_names) },
	[HWCPC_DRIVER_PANFROST] = { panfrost_names, ARRAY_SIZE(panfrost_names) },
};

const char *hwcpc_property_name(uint32_t driver, uint32_t id)
{
	if (driver >= ARRAY_SIZE(drivers) || id >= drivers[driver].count)
		return NULL;
	return drivers[driver].names[id];
}

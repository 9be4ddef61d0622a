// SPDX-License-Identifier: GPL-2.0-or-later
/* Parameters. The controls are among them, since lockdown forbids writing to debugfs. */
#include <linux/mm.h>
#include <linux/moduleparam.h>
#include <linux/sizes.h>

#include "cmdrec_table.h"
#include "device/cmdrec_device.h"

bool cmdrec_enabled = true;
bool cmdrec_use_kprobes = true;
bool cmdrec_panic_tail = true;
bool cmdrec_use_log = true;

struct bounds {
	u32 *value;
	u32 min, max;
};

static int set_in_range(const char *text, const struct kernel_param *param)
{
	const struct bounds *range = param->arg;
	u32 value;

	if (kstrtou32(text, 10, &value) || value < range->min || value > range->max) {
		pr_err("%s must be a number from %u to %u\n", param->name, range->min, range->max);
		return -EINVAL;
	}
	WRITE_ONCE(*range->value, value);
	return 0;
}

static int get_in_range(char *buffer, const struct kernel_param *param)
{
	const struct bounds *range = param->arg;

	return sysfs_emit(buffer, "%u\n", READ_ONCE(*range->value));
}

static const struct kernel_param_ops range_ops = { .set = set_in_range, .get = get_in_range };

/* These live in the root, where a vmcore shows them. */
#define RANGE_PARAM(name, low, high, mode, what)                                   \
	static struct bounds name##_range = { &cmdrec_root.info.name, low, high }; \
	module_param_cb(name, &range_ops, &name##_range, mode);                    \
	MODULE_PARM_DESC(name, what)

RANGE_PARAM(depth, 1024, CMDREC_DEPTH_MAX, 0444,
	    "records kept per CPU (1024 to 1048576, default 10000)");
RANGE_PARAM(device_depth, 0, CMDREC_DEPTH_MAX, 0444,
	    "commands kept per device (0 to 1048576, default 256)");
RANGE_PARAM(slow_ms, 0, 86400000, 0644,
	    "a disk's I/O is slow past this many milliseconds (0 is off, default 1000)");
RANGE_PARAM(
	stall_ms, 0, 86400000, 0644,
	"I/O that waits this many milliseconds without progress is a stall (0 is off, default 5000)");
RANGE_PARAM(slots, 16, CMDREC_SLOTS_MAX, 0444,
	    "size of the in-flight table (16 to 1048576, default 1024 per CPU and at least 8192)");
RANGE_PARAM(max_devices, 16, CMDREC_DEVICES_MAX, 0444,
	    "devices known at once (16 to 65536, default 32 per CPU and at least 4096)");
RANGE_PARAM(device_mb, 1, SZ_1M, 0444,
	    "limit on all device rings, in MiB (default: what is left of a quarter of RAM)");

static int set_enabled(const char *text, const struct kernel_param *param)
{
	bool on = true;

	if (text && kstrtobool(text, &on)) {
		pr_err("enabled must be 0 or 1\n");
		return -EINVAL;
	}
	return cmdrec_set_enabled(on);
}

/* Not Y or N, so that what is read is what was written. */
static int get_enabled(char *buffer, const struct kernel_param *param)
{
	return sysfs_emit(buffer, "%d\n", cmdrec_enabled);
}

static const struct kernel_param_ops enabled_ops = {
	.flags = KERNEL_PARAM_OPS_FL_NOARG,
	.set = set_enabled,
	.get = get_enabled,
};
module_param_cb(enabled, &enabled_ops, NULL, 0644);
MODULE_PARM_DESC(enabled, "0 freezes the history (default 1)");

static int set_clear(const char *text, const struct kernel_param *param)
{
	return cmdrec_clear(text);
}

static const struct kernel_param_ops clear_ops = { .set = set_clear };
module_param_cb(clear, &clear_ops, NULL, 0200);
MODULE_PARM_DESC(clear, "write 1, or a device's name, to forget history and incidents");

/* By enum cmdrec_block_mode, from CMDREC_BLOCK_AUTO on. */
static const char *const block_modes[] = { "auto", "all", "none" };

static int set_block(const char *text, const struct kernel_param *param)
{
	int mode = sysfs_match_string(block_modes, text);

	if (mode < 0) {
		pr_err("block must be auto, all or none\n");
		return -EINVAL;
	}
	cmdrec_root.info.block = CMDREC_BLOCK_AUTO + mode;
	return 0;
}

const char *cmdrec_block_mode_name(void)
{
	return block_modes[cmdrec_root.info.block - CMDREC_BLOCK_AUTO];
}

static int get_block(char *buffer, const struct kernel_param *param)
{
	return sysfs_emit(buffer, "%s\n", cmdrec_block_mode_name());
}

static const struct kernel_param_ops block_ops = { .set = set_block, .get = get_block };
module_param_cb(block, &block_ops, NULL, 0444);
MODULE_PARM_DESC(block,
		 "record other drivers' requests: auto (not loop, null_blk or dm), all or none");

static int get_log(char *buffer, const struct kernel_param *param)
{
	return sysfs_emit(buffer, "%d\n", READ_ONCE(cmdrec_use_log));
}

static const struct kernel_param_ops log_ops = {
	.flags = KERNEL_PARAM_OPS_FL_NOARG,
	.set = param_set_bool,
	.get = get_log,
};
module_param_cb(log, &log_ops, &cmdrec_use_log, 0644);
MODULE_PARM_DESC(log, "log when a stall or a stuck command begins and ends (default 1)");

module_param_named(kprobes, cmdrec_use_kprobes, bool, 0444);
MODULE_PARM_DESC(kprobes, "use kprobes to see aborts and resets (default 1)");

module_param_named(panic_tail, cmdrec_panic_tail, bool, 0644);
MODULE_PARM_DESC(panic_tail, "log commands in flight and latest failures on a panic (default 1)");

/* Scales the sizes that were not given to the machine, and refuses what it cannot afford. */
int cmdrec_params_settle(void)
{
	struct cmdrec_info *info = &cmdrec_root.info;
	size_t quarter = totalram_pages() / 4 * PAGE_SIZE;
	unsigned int cpus = num_present_cpus();
	size_t fixed, device_rings;

	info->slots = roundup_pow_of_two(info->slots ?: clamp(1024 * cpus, 8192U, 1U << 18));
	info->max_devices = info->max_devices ?: clamp(32 * cpus, 4096U, 16384U);

	fixed = cpus * cmdrec_cpu_ring_bytes() + cmdrec_table_bytes() + cmdrec_descriptor_bytes();
	device_rings = max(cmdrec_device_rings_bytes(1, info->device_depth),
			   (size_t)info->device_mb * SZ_1M);
	if (fixed + device_rings > quarter) {
		pr_err("these sizes would take %zu MiB, and a quarter of RAM is %zu MiB: lower depth, device_depth or device_mb\n",
		       DIV_ROUND_UP(fixed + device_rings, SZ_1M), quarter / SZ_1M);
		return -EINVAL;
	}
	info->device_mb = info->device_mb ?: max_t(size_t, (quarter - fixed) / SZ_1M, 1);
	return 0;
}

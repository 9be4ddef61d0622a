// SPDX-License-Identifier: GPL-2.0-or-later
/* The status file. It is for people, and its layout may change. */
#include <linux/sizes.h>

#include "cmdrec_table.h"
#include "export/cmdrec_mirror.h"

static const char *const hook_states[] = {
	[CMDREC_HOOK_WAITING] = "waiting for its driver",
	[CMDREC_HOOK_ATTACHED] = "attached",
	[CMDREC_HOOK_MISSING] = "MISSING, cannot see",
	[CMDREC_HOOK_OFF] = "off",
};

static const char *const pool_names[] = {
	[CMDREC_POOL_CPUS] = "CPU rings",
	[CMDREC_POOL_TABLE] = "in-flight table",
	[CMDREC_POOL_DESCRIPTORS] = "device descriptors",
	[CMDREC_POOL_DEVICE_RINGS] = "device rings",
	[CMDREC_POOL_OTHER] = "clock, early ring, parts",
	[CMDREC_POOL_PREVIOUS] = "the last boot's capture",
};

static const char *const loss_names[] = {
	[CMDREC_LOSS_SLOT] = "issue times, table full",
	[CMDREC_LOSS_DEVICE] = "device names, none free",
	[CMDREC_LOSS_RING] = "records, CPU has no ring",
	[CMDREC_LOSS_STATUS] = "NVMe statuses",
	[CMDREC_LOSS_ERRNO] = "errnos",
	[CMDREC_LOSS_LAPPED] = "copies in device rings",
	[CMDREC_LOSS_STEP] = "recovery steps and stalls",
	[CMDREC_LOSS_DISK] = "disks, no descriptor free",
};

static const char *const flag_words[] = {
	[ilog2(CMDREC_DEV_SHORT_HISTORY)] = "history shortened for lack of memory",
	[ilog2(CMDREC_DEV_NO_RINGS)] = "no rings for lack of memory",
	[ilog2(CMDREC_DEV_LATE_RINGS)] = "its rings lack early commands",
	[ilog2(CMDREC_DEV_UNRECORDED)] = "only stalls and errors are recorded",
	[ilog2(CMDREC_DEV_UNWATCHED)] = "NOT WATCHED for stalls",
	[ilog2(CMDREC_DEV_OWN_RECOVERY)] = "its driver's aborts and resets are not seen",
};

static void show_settings(struct seq_file *file, const struct cmdrec_info *info)
{
	seq_printf(file, "cmdrec %s: %s\n", info->version,
		   READ_ONCE(cmdrec_recording) ? "recording" : "not recording");
	seq_printf(file, "depth %u, device_depth %u, slow_ms %u, ", info->depth, info->device_depth,
		   info->slow_ms);
	seq_printf(file, "slots %u, max_devices %u, device_mb %u\n", info->slots, info->max_devices,
		   info->device_mb);
	seq_printf(file, "stall_ms %u, block %s\n", info->stall_ms, cmdrec_block_mode_name());
	if (info->flags & CMDREC_INFO_NO_CPU_RING)
		seq_puts(file, "LACKING a ring for some CPU: there was no memory\n");
	if (info->flags & CMDREC_INFO_NO_STACKS)
		seq_puts(file, "LACKING stacks: cannot see tasks that wait at a frozen queue\n");
	for (int driver = 0; driver < CMDREC_DRIVERS; driver++) {
		if (!(info->late_drivers & BIT(driver)))
			continue;
		seq_puts(file, cmdrec_protocols[driver]->module);
		seq_puts(file, " was there before cmdrec: its earlier commands are not recorded\n");
	}
}

static void show_hooks(struct seq_file *file)
{
	seq_puts(file, "\nhooks\n");
	for (u32 i = 0; i < cmdrec_root.hook_count; i++) {
		const struct cmdrec_hook_info *hook = &cmdrec_root.hooks[i];
		u8 state = READ_ONCE(hook->state);

		seq_printf(file, "  %-10s %-26s %-10s %s", cmdrec_protocols[hook->driver]->module,
			   hook->name, hook->optional ? "kprobe" : "tracepoint",
			   hook_states[state]);
		if (state == CMDREC_HOOK_MISSING)
			seq_printf(file, " %s", hook->sees);
		seq_putc(file, '\n');
	}
}

static void show_memory(struct seq_file *file, const struct cmdrec_info *info)
{
	size_t buffers = cmdrec_export_bytes();

	seq_printf(file, "\nmemory %llu KiB\n", (READ_ONCE(info->memory_bytes) + buffers) / SZ_1K);
	for (int pool = 0; pool < CMDREC_POOLS; pool++)
		seq_printf(file, "  %-26s %10zu KiB\n", pool_names[pool],
			   cmdrec_pool_bytes(pool) / SZ_1K);
	seq_printf(file, "  %-26s %10zu KiB\n", "readers' buffers", buffers / SZ_1K);
}

static void show_counts(struct seq_file *file, const struct cmdrec_info *info)
{
	const struct cmdrec_slot *slot;
	unsigned int cpu, in_flight = 0;
	u64 records = 0;

	for_each_possible_cpu(cpu) {
		const struct cmdrec_ring *ring = cmdrec_ring_of_cpu(cpu);

		records += ring ? cmdrec_ring_head(ring) : 0;
	}
	cmdrec_for_each_slot(slot)
		in_flight += cmdrec_holds_command(cmdrec_slot_state(slot));
	seq_printf(file, "\nrecords %llu\nin flight %u\n", records, in_flight);

	seq_puts(file, "\nlosses\n");
	for (int loss = 0; loss < ARRAY_SIZE(loss_names); loss++)
		if (loss_names[loss])
			seq_printf(file, "  %-26s %10llu\n", loss_names[loss],
				   READ_ONCE(info->losses[loss]));
}

static void show_string(struct seq_file *file, const char *text, size_t size)
{
	seq_printf(file, " \"%*pE\"", (int)strnlen(text, size), text);
}

static void show_device(struct seq_file *file, const struct cmdrec_descriptor *dev)
{
	char label[CMDREC_LABEL_MAX], address[CMDREC_LABEL_MAX];
	struct cmdrec_device_info info;
	u64 commands = 0;

	cmdrec_device_report(dev, &info);
	dev->protocol->print_address(&info, address);
	for (int i = 0; i < CMDREC_OUTCOMES; i++)
		commands += info.counts.outcome[i];

	seq_printf(file, "  %-12s %-12s %12llu %9llu %9u %9llu", cmdrec_device_label(dev, label),
		   address, commands, commands - info.counts.outcome[CMDREC_OK],
		   (u32)info.incident.number,
		   dev->rings ? PAGE_ALIGN(dev->rings->bytes) / SZ_1K : 0);
	show_string(file, info.model, sizeof(info.model));
	show_string(file, info.serial, sizeof(info.serial));
	if (READ_ONCE(dev->watch.stalled) && !info.removed_ns)
		seq_puts(file, ", STALLED");
	if (info.removed_ns)
		seq_puts(file, ", removed");
	for (int bit = 0; bit < ARRAY_SIZE(flag_words); bit++)
		if (info.flags & BIT(bit) && flag_words[bit])
			seq_printf(file, ", %s", flag_words[bit]);
	seq_putc(file, '\n');
}

static int show_devices(struct seq_file *file)
{
	const struct cmdrec_descriptor *dev;
	unsigned int phantoms = 0;

	if (mutex_lock_killable(&cmdrec_devices_lock))
		return -EINTR;
	seq_printf(file, "\n%-14s %-12s %12s %9s %9s %9s %s\n", "devices", "address", "commands",
		   "not ok", "incidents", "KiB", "model and serial");
	cmdrec_for_each_device(dev) {
		if (dev->info.flags & CMDREC_DEV_PHANTOM)
			phantoms++;
		else if (dev->wants_rings ||
			 (dev->info.blocks && dev->info.kind != CMDREC_DEV_NVME_HEAD))
			show_device(file, dev);
	}
	mutex_unlock(&cmdrec_devices_lock);
	if (phantoms)
		seq_printf(file, "  and %u addresses that a scan found empty\n", phantoms);
	return 0;
}

int cmdrec_status_show(struct seq_file *file, void *unused)
{
	show_settings(file, &cmdrec_root.info);
	show_hooks(file);
	show_memory(file, &cmdrec_root.info);
	cmdrec_mirror_show(file);
	show_counts(file, &cmdrec_root.info);
	return show_devices(file);
}

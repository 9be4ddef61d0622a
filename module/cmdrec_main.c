// SPDX-License-Identifier: GPL-2.0-or-later
/* cmdrec, a flight recorder for SCSI, ATA and NVMe commands: loading, unloading and control. */
#include <linux/crash_dump.h>
#include <linux/module.h>
#include <linux/utsname.h>
#include <linux/workqueue.h>

#include "cmdrec_event.h"
#include "cmdrec_hooks.h"
#include "cmdrec_incident.h"
#include "cmdrec_unwind.h"
#include "cmdrec_version.h"
#include "device/cmdrec_stack.h"
#include "device/cmdrec_watch.h"
#include "export/cmdrec_export.h"

/* The magic is set at load, so that a copy of cmdrec.ko in the page cache is no root. */
struct cmdrec_root cmdrec_root __aligned(4096) = {
	CMDREC_ROOT_LAYOUT,
	.info = {
		.flags = CMDREC_CAN_UNWIND && IS_ENABLED(CONFIG_KALLSYMS) ? 0 : CMDREC_INFO_NO_STACKS,
		.hz = HZ,
		.depth = 10000,
		.device_depth = 256,
		.slow_ms = 1000,
		.stall_ms = 5000,
		.block = CMDREC_BLOCK_AUTO,
		.version = CMDREC_VERSION,
	},
};
/* For crash, where the kernel keeps no symbols of a module's data. */
EXPORT_SYMBOL_GPL(cmdrec_root);

struct workqueue_struct *cmdrec_wq;
bool cmdrec_recording __read_mostly;

/* Parameters can be written before init and after exit. Under the module's parameter lock. */
static bool loaded;

static void record_switch(enum cmdrec_event_type type)
{
	struct cmdrec_attempt event;

	cmdrec_event_prepare(&event, &cmdrec_nobody[CMDREC_DRIVER_BLOCK], type, false);
	cmdrec_event_set_task(&event);
	cmdrec_attempt_finish(&event);
}

static void start(void)
{
	struct cmdrec_info *info = &cmdrec_root.info;

	cmdrec_hooks_switch(true);
	WRITE_ONCE(cmdrec_recording, true);
	WRITE_ONCE(info->started_ns, cmdrec_now());
	if (xchg(&info->stopped_ns, 0))
		record_switch(CMDREC_EV_STARTED);
	cmdrec_upkeep_kick();
	cmdrec_watch_start();
}

static void stop(void)
{
	cmdrec_watch_stop();
	WRITE_ONCE(cmdrec_root.info.stopped_ns, cmdrec_now());
	WRITE_ONCE(cmdrec_recording, false);
	record_switch(CMDREC_EV_STOPPED);
	cmdrec_hooks_switch(false);

	/* What is out now will end unseen, and must not be shown as in flight for ever. */
	mutex_lock(&cmdrec_devices_lock);
	cmdrec_attempts_sweep(true);
	mutex_unlock(&cmdrec_devices_lock);
}

int cmdrec_set_enabled(bool on)
{
	if (loaded && on && !cmdrec_enabled)
		start();
	else if (loaded && !on && cmdrec_enabled)
		stop();
	cmdrec_enabled = on;
	return 0;
}

static bool is_named(const struct cmdrec_descriptor *dev, const char *name)
{
	char buf[CMDREC_LABEL_MAX];

	if (sysfs_streq(name, cmdrec_device_label(dev, buf)))
		return true;
	if (dev->info.path_name[0])
		return sysfs_streq(name, dev->info.name);
	dev->protocol->print_address(&dev->info, buf);
	return dev->protocol->address_is_unique && sysfs_streq(name, buf);
}

/* Wiping the rings would race with the probes. Instead, readers drop what ended before now. */
int cmdrec_clear(const char *name)
{
	bool all = sysfs_streq(name, "1"), found = all;
	struct cmdrec_descriptor *dev;

	if (!loaded)
		return 0;
	name += str_has_prefix(name, "/dev/");
	cmdrec_upkeep_identities();

	mutex_lock(&cmdrec_devices_lock);
	if (all)
		WRITE_ONCE(cmdrec_root.info.cleared_ns, cmdrec_now());
	cmdrec_for_each_device(dev) {
		if (!all && !is_named(dev, name))
			continue;
		if (!all)
			WRITE_ONCE(dev->info.cleared_ns, cmdrec_now());
		cmdrec_incidents_forget(dev);
		found = true;
	}
	mutex_unlock(&cmdrec_devices_lock);

	if (!found)
		pr_err("clear takes 1, or the name of a device in /proc/cmdrec/status\n");
	return found ? 0 : -ENODEV;
}

static int queue_init(void)
{
	cmdrec_wq = alloc_workqueue("cmdrec", WQ_UNBOUND, 0);
	return cmdrec_wq ? 0 : -ENOMEM;
}

static void queue_exit(void)
{
	destroy_workqueue(cmdrec_wq);
}

static int recorder_init(void)
{
	struct cmdrec_info *info = &cmdrec_root.info;

	strscpy(info->release, init_utsname()->release, sizeof(info->release));
	strscpy(info->machine, init_utsname()->machine, sizeof(info->machine));
	if (info->flags & CMDREC_INFO_NO_STACKS)
		pr_warn("cannot read stacks, so cannot see tasks that wait at a frozen queue\n");
	cmdrec_learn_boot_id();
	info->loaded_ns = cmdrec_now();
	cmdrec_upkeep_start();

	kernel_param_lock(THIS_MODULE);
	loaded = true;
	if (cmdrec_enabled)
		start();
	else
		info->stopped_ns = info->loaded_ns;
	kernel_param_unlock(THIS_MODULE);

	cmdrec_root.self = (unsigned long)&cmdrec_root;
	/* A vmcore must not show the magic first. Only the compiler could reorder what it shows. */
	barrier();
	WRITE_ONCE(cmdrec_root.magic, CMDREC_ROOT_MAGIC);
	return 0;
}

static void recorder_exit(void)
{
	WRITE_ONCE(cmdrec_root.magic, CMDREC_ROOT_UNLOADED);
	kernel_param_lock(THIS_MODULE);
	cmdrec_set_enabled(false);
	loaded = false;
	kernel_param_unlock(THIS_MODULE);
	cmdrec_upkeep_stop();
	cmdrec_stack_stop();
}

/* Brought up in this order, and taken down in reverse. */
static const struct {
	int (*init)(void);
	void (*exit)(void);
} parts[] = {
	{ queue_init, queue_exit },
	{ cmdrec_counter_init, cmdrec_counter_exit },
	{ cmdrec_clock_init, cmdrec_clock_exit },
	{ cmdrec_sleep_init, cmdrec_sleep_exit },
	{ cmdrec_cpus_init, cmdrec_cpus_exit },
	{ cmdrec_table_init, cmdrec_table_exit },
	{ cmdrec_devices_init, cmdrec_devices_exit },
	{ cmdrec_sysfs_init, cmdrec_sysfs_exit },
	{ cmdrec_parts_init, cmdrec_parts_exit },
	{ cmdrec_waiters_init, cmdrec_waiters_exit },
	{ cmdrec_watch_init, cmdrec_watch_exit },
	{ cmdrec_hooks_init, cmdrec_hooks_exit },
	{ cmdrec_panic_init, cmdrec_panic_exit },
	{ recorder_init, recorder_exit },
	{ cmdrec_disks_init, cmdrec_disks_exit },
	{ cmdrec_mirror_init, cmdrec_mirror_exit },
	{ cmdrec_files_init, cmdrec_files_exit },
};

static int parts_up;

static void take_down(void)
{
	while (parts_up)
		parts[--parts_up].exit();
}

static int __init cmdrec_init(void)
{
	int err;

	/* Memory is scarce there, and the history that matters is in the kernel that crashed. */
	if (is_kdump_kernel()) {
		pr_info("not recording in a kdump kernel\n");
		return 0;
	}

	cmdrec_root.info.cpus = nr_cpu_ids;
	err = cmdrec_params_settle();
	while (!err && parts_up < ARRAY_SIZE(parts)) {
		err = parts[parts_up].init();
		parts_up += !err;
	}
	if (err)
		take_down();
	return err;
}

static void __exit cmdrec_exit(void)
{
	take_down();
}

module_init(cmdrec_init);
module_exit(cmdrec_exit);

MODULE_DESCRIPTION("Flight recorder for SCSI, ATA and NVMe commands");
MODULE_VERSION(CMDREC_VERSION);
MODULE_LICENSE("GPL");

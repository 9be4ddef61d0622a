// SPDX-License-Identifier: GPL-2.0-or-later
/* The least that anything which times commands can cost: two probes that store the clock. */
#include <linux/module.h>
#include <linux/percpu.h>
#include <linux/sched/clock.h>
#include <linux/tracepoint.h>

static DEFINE_PER_CPU(u64, last_ns);

static const char *const names[] = {
	"scsi_dispatch_cmd_start",
	"scsi_dispatch_cmd_done",
	"nvme_setup_cmd",
	"nvme_complete_rq",
};

static struct tracepoint *attached[ARRAY_SIZE(names)];

static void on_event(void *data)
{
	__this_cpu_write(last_ns, local_clock());
}

static int module_seen(struct notifier_block *block, unsigned long action, void *data)
{
	struct module *driver = ((struct tp_module *)data)->mod;

	for (unsigned int i = 0; i < driver->num_tracepoints; i++) {
		struct tracepoint *tracepoint = tracepoint_ptr_deref(&driver->tracepoints_ptrs[i]);
		int which = match_string(names, ARRAY_SIZE(names), tracepoint->name);

		if (which < 0)
			continue;
		if (attached[which])
			tracepoint_probe_unregister(tracepoint, on_event, NULL);
		attached[which] = NULL;
		if (action == MODULE_STATE_COMING &&
		    !WARN_ON(tracepoint_probe_register(tracepoint, on_event, NULL)))
			attached[which] = tracepoint;
	}
	return NOTIFY_OK;
}

/* It is told of the modules already there when it registers, and again when it leaves. */
static struct notifier_block notifier = { .notifier_call = module_seen };

static int __init floor_init(void)
{
	return register_tracepoint_module_notifier(&notifier);
}

static void __exit floor_exit(void)
{
	unregister_tracepoint_module_notifier(&notifier);
	tracepoint_synchronize_unregister();
}

module_init(floor_init);
module_exit(floor_exit);

MODULE_DESCRIPTION("Two probes that store the clock, for cmdrec's benchmark");
MODULE_LICENSE("GPL");

// SPDX-License-Identifier: GPL-2.0-or-later
/* Optional kprobes, for the recovery steps that have no tracepoint. None is on a fast path. */
#include <linux/module.h>

#include "cmdrec_hooks.h"

/* Each low-level driver takes up to CMDREC_TARGETS_MAX. */
#define KPROBES_MAX 64

static struct cmdrec_kprobe {
	struct kretprobe kretprobe;
	struct cmdrec_target target;
	unsigned long missed; /* already counted as lost */
} kprobes[KPROBES_MAX];

u16 cmdrec_kprobe_event(struct kretprobe_instance *call)
{
	struct kretprobe *kretprobe = cmdrec_kretprobe_of(call);

	return kretprobe ? container_of(kretprobe, struct cmdrec_kprobe, kretprobe)->target.event :
			   0;
}

/* Attaches to @target's address or, if it has none, to the function that its hook names. */
int cmdrec_kprobe_add(const struct cmdrec_target *target)
{
	struct cmdrec_kprobe *probe = NULL;
	int err;

	for (int i = 0; i < KPROBES_MAX; i++) {
		if (!kprobes[i].target.hook)
			probe = &kprobes[i];
		else if (target->address && kprobes[i].target.address == target->address)
			return 0;
	}
	if (!probe)
		return -ENOSPC;

	*probe = (struct cmdrec_kprobe){ .target = *target };
	probe->kretprobe.kp.addr = target->address;
	probe->kretprobe.kp.symbol_name = target->address ? NULL : target->hook->name;
	probe->kretprobe.entry_handler = target->hook->entry;
	probe->kretprobe.handler = target->hook->leave;
	probe->kretprobe.data_size = sizeof(struct cmdrec_call);
	/* Handlers sleep for seconds, on every host at once when a fabric fails. */
	probe->kretprobe.maxactive = max(64U, 2 * num_possible_cpus());

	err = register_kretprobe(&probe->kretprobe);
	if (err)
		probe->target.hook = NULL;
	return err;
}

/* Removes those that are @within a module or, if that is NULL, all. */
void cmdrec_kprobes_remove(const struct module *within)
{
	static struct kretprobe *batch[KPROBES_MAX];
	int count = 0;

	cmdrec_kprobes_count_missed();
	for (int i = 0; i < KPROBES_MAX; i++) {
		unsigned long address = (unsigned long)kprobes[i].kretprobe.kp.addr;

		if (!kprobes[i].target.hook || (within && !within_module(address, within)))
			continue;
		batch[count++] = &kprobes[i].kretprobe;
		kprobes[i].target.hook = NULL;
	}
	/* One grace period for them all. */
	unregister_kretprobes(batch, count);
}

void cmdrec_kprobes_count_missed(void)
{
	for (struct cmdrec_kprobe *probe = kprobes; probe < kprobes + KPROBES_MAX; probe++) {
		unsigned long missed = READ_ONCE(probe->kretprobe.nmissed) +
				       READ_ONCE(probe->kretprobe.kp.nmissed);

		if (missed != probe->missed)
			cmdrec_lose(CMDREC_LOSS_STEP, missed - probe->missed);
		probe->missed = missed;
	}
}

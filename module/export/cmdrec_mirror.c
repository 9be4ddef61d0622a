// SPDX-License-Identifier: GPL-2.0-or-later
/* When the mirror is written, and what the last boot left in it. cmdrec_mirror.h is the map. */
#include <linux/panic_notifier.h>
#include <linux/reboot.h>
#include <linux/sched/clock.h>
#include <linux/spinlock.h>
#include <linux/timer.h>

#include "export/cmdrec_mirror.h"

/* From the start of one pass to the next. A pass is shorter, so no capture gets a second old. */
#define PERIOD (HZ / 2)

/* After this long in one tick, a pass waits for the next. Interrupts are on throughout. */
#define BUDGET_NS (500 * NSEC_PER_USEC)

static struct cmdrec_region region;
static struct cmdrec_buffer previous;
static int previous_error = -ENXIO;

/* Held for each step, except in a panic. */
static DEFINE_SPINLOCK(lock);
static struct cmdrec_pass pass;
static unsigned long next_pass;
static u32 ending;
static bool panicked;

static void mirror_tick(struct timer_list *timer)
{
	u64 deadline_ns = local_clock() + BUDGET_NS;

	spin_lock(&lock);
	if (!pass.stage && !READ_ONCE(panicked)) {
		next_pass = jiffies + PERIOD;
		cmdrec_pass_begin(&pass, ending);
	}
	while (!READ_ONCE(panicked) && cmdrec_pass_step(&pass) && local_clock() < deadline_ns)
		;
	mod_timer(timer, pass.stage ? jiffies : next_pass);
	spin_unlock(&lock);
}

static DEFINE_TIMER(timer, mirror_tick);

/*
 * The mirror's grace period. It finds descriptors afresh at each step, so after this it has done
 * with any that cmdrec_next_device() no longer gives.
 */
void cmdrec_mirror_synchronize(void)
{
	spin_lock_bh(&lock);
	spin_unlock_bh(&lock);
}

/* The timer may take some of the steps. */
static void write_now(u32 how)
{
	spin_lock_bh(&lock);
	ending = how;
	cmdrec_pass_begin(&pass, how);
	while (pass.stage && cmdrec_pass_step(&pass)) {
		spin_unlock_bh(&lock);
		cond_resched();
		spin_lock_bh(&lock);
	}
	spin_unlock_bh(&lock);
}

/* The timer goes on, since the drivers are shut down after this, and a disk can hang then too. */
static int on_reboot(struct notifier_block *block, unsigned long action, void *command)
{
	write_now(action == SYS_RESTART ? CMDREC_INFO_REBOOTED : CMDREC_INFO_HALTED);
	return NOTIFY_DONE;
}

/* The other CPUs have been stopped, perhaps in the middle of a step. */
static int on_panic(struct notifier_block *block, unsigned long action, void *message)
{
	/* If this is what faults, it must not do so for ever. */
	if (READ_ONCE(panicked))
		return NOTIFY_DONE;
	WRITE_ONCE(panicked, true);
	cmdrec_pass_begin(&pass, CMDREC_INFO_PANICKED);
	while (cmdrec_pass_step(&pass))
		;
	return NOTIFY_DONE;
}

/* Early, since a hypervisor's notifier may never return. */
static struct notifier_block panic_notifier = { .notifier_call = on_panic, .priority = INT_MAX };
static struct notifier_block reboot_notifier = { .notifier_call = on_reboot };

/* cmdrec-dump tells its user why there is none from the errno. */
int cmdrec_previous_open(struct inode *inode, struct file *file)
{
	return region.refusal ? -EADDRNOTAVAIL : previous_error;
}

ssize_t cmdrec_previous_read(struct file *file, char __user *to, size_t size, loff_t *position)
{
	return simple_read_from_buffer(to, size, position, previous.data, previous.length);
}

void cmdrec_mirror_show(struct seq_file *file)
{
	struct cmdrec_written written;

	if (region.refusal) {
		seq_printf(file, "\nreserved RAM REFUSED: %s\n", region.refusal);
		return;
	}
	if (!region.memory) {
		seq_puts(file, "\nreserved RAM: none, so nothing outlives a reset\n");
		return;
	}
	spin_lock_bh(&lock);
	written = pass.written;
	spin_unlock_bh(&lock);

	seq_printf(file, "\nreserved RAM: %llu KiB at %#llx\n", region.size / SZ_1K,
		   region.address);
	seq_printf(file, "  %llu captures written; the latest has %zu of %llu KiB%s\n",
		   written.count, written.length / SZ_1K, region.size / 2 / SZ_1K,
		   written.flags & CMDREC_INFO_LACKS ? ", and NOT ALL FITTED" : "");
	if (!previous_error)
		seq_printf(file, "  the last boot left %zu KiB\n", previous.length / SZ_1K);
	else
		seq_printf(file, "  the last boot left nothing%s\n",
			   previous_error == -EBADMSG ? " that can be read" : "");
}

/* Never fails: the module records all the same. */
int cmdrec_mirror_init(void)
{
	cmdrec_region_get(&region);
	if (region.memory)
		previous_error = cmdrec_halves_open(region.memory, region.size, &previous);
	if (previous_error == -ENOMEM) {
		region.refusal = "there is no memory to save what the last boot left in it";
		cmdrec_region_put(&region);
	}
	if (region.refusal)
		pr_err("reserved RAM refused, so nothing will outlive a reset: %s\n",
		       region.refusal);
	if (!region.memory)
		return 0;

	write_now(0);
	mod_timer(&timer, jiffies + PERIOD);
	atomic_notifier_chain_register(&panic_notifier_list, &panic_notifier);
	register_reboot_notifier(&reboot_notifier);
	return 0;
}

void cmdrec_mirror_exit(void)
{
	if (!region.memory)
		return;
	unregister_reboot_notifier(&reboot_notifier);
	atomic_notifier_chain_unregister(&panic_notifier_list, &panic_notifier);
	cmdrec_timer_delete_sync(&timer);

	write_now(CMDREC_INFO_UNLOADED);
	cmdrec_halves_keep(&previous);
	cmdrec_free(CMDREC_POOL_PREVIOUS, previous.data, previous.size);
	cmdrec_region_put(&region);
}

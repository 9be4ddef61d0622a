// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * For a machine without kdump: a few lines in the kernel log, where a serial console or pstore
 * will catch them. The other CPUs have been stopped anywhere, so this takes no lock.
 */
#include <linux/panic_notifier.h>

#include "cmdrec_log.h"
#include "cmdrec_table.h"
#include "device/cmdrec_watch.h"

#define LINES_MAX 16

static void print_line(const struct cmdrec_descriptor *dev, const struct cmdrec_record *rec,
		       bool in_flight)
{
	/* The stack may be nearly full, and only the CPU that panics gets here. */
	static struct cmdrec_line line;

	cmdrec_line_of_record(&line, dev, rec, in_flight);
	pr_emerg("%s\n", line.text);
}

/* Finds the oldest command issued after @previous, and copies it there. Also counts them all. */
static const struct cmdrec_slot *next_oldest(union cmdrec_cell *previous, unsigned int *count)
{
	const struct cmdrec_slot *slot, *found = NULL;
	u64 after_ns = previous->rec.time_ns;
	union cmdrec_cell cell;

	*count = 0;
	cmdrec_for_each_slot(slot) {
		if (!cmdrec_slot_read(slot, &cell, NULL))
			continue;
		++*count;
		if (cell.rec.time_ns > after_ns &&
		    (!found || cell.rec.time_ns < previous->rec.time_ns)) {
			found = slot;
			*previous = cell;
		}
	}
	return found;
}

static void print_in_flight(void)
{
	union cmdrec_cell cell = {};
	unsigned int count;
	const struct cmdrec_slot *slot = next_oldest(&cell, &count);

	pr_emerg("%u commands outstanding%s\n", count,
		 count > LINES_MAX ? ", of which the oldest:" : "");
	for (int lines = 0; slot && lines < LINES_MAX; lines++) {
		print_line(slot->dev, &cell.rec, cmdrec_is_in_flight(&cell));
		slot = next_oldest(&cell, &count);
	}
}

static void print_waiters(void)
{
	struct cmdrec_waiter waiter;
	int lines = 0;

	for (int i = 0; i < CMDREC_WAITERS_MAX && lines < LINES_MAX; i++) {
		if (!cmdrec_waiter_read(i, &waiter) || waiter.until_ns)
			continue;
		pr_emerg("%*pE[%u] has waited for I/O for %llu s%s%s\n",
			 (int)strnlen(waiter.comm, sizeof(waiter.comm)), waiter.comm, waiter.pid,
			 (cmdrec_now() - waiter.since_ns) / NSEC_PER_SEC,
			 waiter.function[0] ? ", in " : "", waiter.function);
		lines++;
	}
}

/* As opposed to a part of recovery, or a notice. */
static bool is_failure(const struct cmdrec_record *rec)
{
	if (rec->kind != CMDREC_KIND_EVENT)
		return cmdrec_is_command(rec) && !(rec->flags & CMDREC_F_RECOVERY);
	return rec->flags & CMDREC_F_BAD &&
	       (rec->event.type == CMDREC_EV_IO_ERROR || rec->event.type == CMDREC_EV_STALL ||
		rec->event.type == CMDREC_EV_CONNECTION_LOST);
}

static bool latest_failure(const struct cmdrec_descriptor *dev, union cmdrec_cell *cell)
{
	const struct cmdrec_device_rings *rings = READ_ONCE(dev->rings);
	u64 cleared_ns = max(dev->info.cleared_ns, cmdrec_root.info.cleared_ns);
	u64 head = rings ? cmdrec_ring_head(&rings->bad) : 0;

	for (u64 position = head; rings && position-- > cmdrec_ring_tail(&rings->bad, head);) {
		if (cmdrec_ring_read(&rings->bad, position, cell) == CMDREC_READ_OK &&
		    is_failure(&cell->rec))
			return cmdrec_end_ns(&cell->rec) >= cleared_ns;
	}
	return false;
}

static void print_failures(void)
{
	const struct cmdrec_descriptor *dev;
	union cmdrec_cell cell;
	unsigned int count = 0;

	cmdrec_for_each_device(dev) {
		if (!latest_failure(dev, &cell))
			continue;
		if (!count)
			pr_emerg("the latest failure of each device:\n");
		if (++count <= LINES_MAX)
			print_line(dev, &cell.rec, false);
	}
	if (count > LINES_MAX)
		pr_emerg("and %u more devices with failures\n", count - LINES_MAX);
	else if (!count)
		pr_emerg("no failed command on record\n");
}

static int on_panic(struct notifier_block *block, unsigned long action, void *message)
{
	if (!READ_ONCE(cmdrec_panic_tail))
		return NOTIFY_DONE;
	if (READ_ONCE(cmdrec_recording))
		print_in_flight();
	else
		pr_emerg("recording was off\n");
	print_waiters();
	print_failures();
	return NOTIFY_DONE;
}

static struct notifier_block panic_notifier = { .notifier_call = on_panic };

int cmdrec_panic_init(void)
{
	return atomic_notifier_chain_register(&panic_notifier_list, &panic_notifier);
}

void cmdrec_panic_exit(void)
{
	atomic_notifier_chain_unregister(&panic_notifier_list, &panic_notifier);
}

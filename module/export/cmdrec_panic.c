// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * For a machine without kdump: a few lines in the kernel log, where a serial console or pstore
 * will catch them. The other CPUs have been stopped anywhere, so this takes no lock.
 */
#include <linux/panic_notifier.h>

#include "cmdrec_table.h"
#include "device/cmdrec_device.h"

#define LINES_MAX 16

static const char *const outcome_names[] = {
	[CMDREC_OK] = "slow",		[CMDREC_ERROR] = "error",
	[CMDREC_TIMEOUT] = "timeout",	[CMDREC_ABORTED] = "aborted",
	[CMDREC_REQUEUED] = "requeued", [CMDREC_ABANDONED] = "abandoned",
	[CMDREC_UNKNOWN] = "unknown",	[CMDREC_IN_FLIGHT] = "in flight",
};

static void add_command(struct cmdrec_line *line, const struct cmdrec_descriptor *dev,
			const struct cmdrec_record *rec)
{
	if (rec->kind == CMDREC_KIND_EVENT)
		cmdrec_line_add(line, " an abort or a reset");
	else if (rec->kind == CMDREC_KIND_REQUEST)
		cmdrec_line_add(line, " request for %llu+%u", rec->extent.lba, rec->extent.blocks);
	else
		dev->protocol->print_command(line, rec);

	if (rec->comm[0])
		cmdrec_line_add(line, " by %*pE[%u]%s", (int)strnlen(rec->comm, sizeof(rec->comm)),
				rec->comm, rec->pid,
				rec->flags & CMDREC_F_TASK_INFERRED ? "?" : "");
}

static void add_result(struct cmdrec_line *line, const struct cmdrec_descriptor *dev,
		       const struct cmdrec_record *rec)
{
	cmdrec_line_add(line, ": %s", outcome_names[rec->outcome % CMDREC_OUTCOMES]);
	dev->protocol->print_status(line, rec);
	if (rec->error)
		cmdrec_line_add(line, ", errno %u", rec->error);
}

static void print_line(const struct cmdrec_descriptor *dev, const struct cmdrec_record *rec,
		       bool in_flight)
{
	/* The stack may be nearly full, and only the CPU that panics gets here. */
	static struct cmdrec_line line;
	u64 age_ms = (u64)max_t(s64, cmdrec_now() - rec->time_ns, 0) / NSEC_PER_MSEC;
	char label[CMDREC_LABEL_MAX];

	line.length = 0;
	cmdrec_line_add(&line, "%s: %llu.%03llu s ago", cmdrec_device_label(dev, label),
			age_ms / MSEC_PER_SEC, age_ms % MSEC_PER_SEC);
	add_command(&line, dev, rec);
	if (in_flight)
		cmdrec_line_add(&line, ": in flight");
	else
		add_result(&line, dev, rec);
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

static bool latest_failure(const struct cmdrec_descriptor *dev, union cmdrec_cell *cell)
{
	const struct cmdrec_device_rings *rings = READ_ONCE(dev->rings);
	u64 cleared_ns = max(dev->info.cleared_ns, cmdrec_root.info.cleared_ns);
	u64 head = rings ? cmdrec_ring_head(&rings->bad) : 0;

	for (u64 position = head; rings && position-- > cmdrec_ring_tail(&rings->bad, head);) {
		if (cmdrec_ring_read(&rings->bad, position, cell) == CMDREC_READ_OK &&
		    cmdrec_is_command(&cell->rec) && !(cell->rec.flags & CMDREC_F_RECOVERY))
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

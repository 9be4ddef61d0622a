// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * For a machine without kdump: a few lines in the kernel log, where a serial console or pstore
 * will catch them. The other CPUs have been stopped anywhere, so this takes no lock.
 */
#include <linux/panic_notifier.h>

#include "device/cmdrec_device.h"
#include "cmdrec_table.h"
#include "cmdrec_verdict.h"

#define LINES_MAX 16

static const char *const outcome_names[] = {
	[CMDREC_OK] = "slow",		[CMDREC_ERROR] = "error",
	[CMDREC_TIMEOUT] = "timeout",	[CMDREC_ABORTED] = "aborted",
	[CMDREC_REQUEUED] = "requeued", [CMDREC_ABANDONED] = "abandoned",
	[CMDREC_UNKNOWN] = "unknown",	[CMDREC_IN_FLIGHT] = "in flight",
};

/* Only the CPU that panics gets here. */
static char line[256];
static int length;

static __printf(1, 2) void add(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	length += vscnprintf(line + length, sizeof(line) - length, format, args);
	va_end(args);
}

static void add_command(const struct cmdrec_record *rec)
{
	if (cmdrec_is_nvme(rec))
		add(" NVMe qid %u opcode %02x cdw10-12 %08x %08x %08x", (u32)rec->queue,
		    rec->nvme.opcode, rec->nvme.cdw[0], rec->nvme.cdw[1], rec->nvme.cdw[2]);
	else if (rec->kind == CMDREC_KIND_EVENT)
		add(" an abort or a reset");
	else if (rec->kind == CMDREC_KIND_REQUEST)
		add(" request for %llu+%u", rec->extent.lba, rec->extent.blocks);
	else if (rec->cdb_len)
		add(" CDB %*ph", rec->cdb_len, rec->cdb);
	else
		add(" taskfile %12ph", rec->ata.taskfile);

	if (rec->comm[0])
		add(" by %*pE[%u]%s", (int)strnlen(rec->comm, sizeof(rec->comm)), rec->comm,
		    rec->pid, rec->flags & CMDREC_F_TASK_INFERRED ? "?" : "");
}

static void add_result(const struct cmdrec_record *rec)
{
	add(": %s", outcome_names[rec->outcome % CMDREC_OUTCOMES]);
	if (rec->kind == CMDREC_KIND_ATA && rec->ata.replied)
		add(", ATA %02x/%02x", rec->ata.status, rec->ata.error);
	else if (rec->flags & CMDREC_F_SENSE)
		add(", sense %02x/%02x/%02x", rec->scsi.key, rec->scsi.asc, rec->scsi.ascq);
	else if (!(rec->flags & CMDREC_F_NO_STATUS) && cmdrec_is_nvme(rec))
		add(", status %#x", cmdrec_nvme_status(rec));
	else if (!(rec->flags & CMDREC_F_NO_STATUS))
		add(", status %02x, host %02x", rec->scsi.status, rec->scsi.host);
	if (rec->error)
		add(", errno %u", rec->error);
}

static void print_line(const struct cmdrec_descriptor *dev, const struct cmdrec_record *rec,
		       bool out)
{
	u64 age_ms = (u64)max_t(s64, cmdrec_now() - rec->time_ns, 0) / NSEC_PER_MSEC;
	char label[CMDREC_LABEL_MAX];

	length = 0;
	add("%s: %llu.%03llu s ago", cmdrec_device_label(dev, label), age_ms / MSEC_PER_SEC,
	    age_ms % MSEC_PER_SEC);
	add_command(rec);
	if (out)
		add(": in flight");
	else
		add_result(rec);
	pr_emerg("%s\n", line);
}

/* The oldest that was issued after @previous, which it replaces. Counts them all. */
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
		print_line(slot->dev, &cell.rec, cmdrec_is_out(&cell));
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

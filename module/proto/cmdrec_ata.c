// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * libata. A command from SCSI is already in the table, and gets its taskfile here. If it fails,
 * SCSI sees only a timeout, so it is ended here too. libata's own commands have their own slots.
 */
#include <linux/libata.h>
#include <scsi/scsi_cmnd.h>
#include <scsi/scsi_device.h>
#include <trace/events/libata.h>

#include "proto/cmdrec_block.h"
#include "cmdrec_hooks.h"
#include "cmdrec_verdict.h"

/* A port has no queue to pin, so it is known by its numbers, as it is in the kernel log. */
static struct cmdrec_descriptor *ports[1024];

static void introduce(struct cmdrec_descriptor *dev, void *source)
{
	const struct ata_port *ap = source;
	struct cmdrec_device_info *info = &dev->info;

	info->kind = CMDREC_DEV_ATA_PORT;
	info->host = ap->scsi_host->host_no;
	info->ata_port = ap->print_id;
	snprintf(info->name, sizeof(info->name), "ata%u", ap->print_id);
	strscpy(info->driver, ap->scsi_host->hostt->proc_name ?: "", sizeof(info->driver));
	strscpy(info->adapter, dev_name(ap->host->dev), sizeof(info->adapter));
}

static void retire(struct cmdrec_descriptor **home, struct cmdrec_descriptor *port)
{
	if (port && cmpxchg(home, port, NULL) == port)
		WRITE_ONCE(port->gone, true);
}

static struct cmdrec_descriptor *port_of(struct ata_port *ap)
{
	struct cmdrec_descriptor **home = &ports[ap->print_id % ARRAY_SIZE(ports)];
	struct cmdrec_descriptor *port = READ_ONCE(*home);

	if (port && port->info.ata_port == ap->print_id &&
	    port->info.host == ap->scsi_host->host_no)
		return port;
	retire(home, port);
	return cmdrec_device_claim(home, NULL, introduce, ap);
}

void cmdrec_ata_unloaded(void)
{
	for (int i = 0; i < ARRAY_SIZE(ports); i++)
		retire(&ports[i], READ_ONCE(ports[i]));
}

/* What happens to a port is part of the story of its disk, if it has just one. */
static struct cmdrec_descriptor *subject_of(struct ata_port *ap)
{
	struct cmdrec_descriptor *port = port_of(ap), *disk = READ_ONCE(port->disk);

	/* A descriptor that has been recycled since has another owner, or is not live. */
	if (disk && READ_ONCE(disk->state) == CMDREC_DEVICE_LIVE &&
	    READ_ONCE(disk->owner) == ap->link.device && ata_dev_enabled(ap->link.device))
		return disk;
	return port;
}

static noinline void meet(struct cmdrec_descriptor *dev, struct ata_device *ata)
{
	struct ata_port *ap = ata->link->ap;
	struct cmdrec_descriptor *port = port_of(ap);

	if (!dev->info.id)
		return;
	WRITE_ONCE(dev->owner, ata);
	cmdrec_device_touch(dev);
	if (port->info.id && ata_is_host_link(ata->link) && ata_link_max_devices(ata->link) == 1)
		WRITE_ONCE(port->disk, dev);
}

static void copy_taskfile(u8 to[12], const struct ata_taskfile *tf)
{
	const u8 registers[] = {
		tf->command,  tf->feature,  tf->nsect,	     tf->lbal,
		tf->lbam,     tf->lbah,	    tf->hob_feature, tf->hob_nsect,
		tf->hob_lbal, tf->hob_lbam, tf->hob_lbah,    tf->device,
	};

	memcpy(to, registers, sizeof(registers));
}

/* Probing, suspending and resuming reset the link and question the drive as a matter of course. */
static bool is_routine(const struct ata_port *ap)
{
	return ap->pflags & (ATA_PFLAG_INITIALIZING | ATA_PFLAG_LOADING | ATA_PFLAG_UNLOADING |
			     ATA_PFLAG_PM_PENDING | ATA_PFLAG_SUSPENDED | ATA_PFLAG_RESUMING);
}

/* The port's lock is held, which keeps .sdev; but libsas leaves it dangling when it is deleted. */
static struct cmdrec_descriptor *addressee_of(struct ata_queued_cmd *qc)
{
	if (qc->ap->flags & ATA_FLAG_SAS_HOST)
		return subject_of(qc->ap);
	if (ata_dev_enabled(qc->dev) && qc->dev->sdev)
		return cmdrec_scsi_device(qc->dev->sdev);
	return port_of(qc->ap);
}

static void issue_internal(struct ata_queued_cmd *qc)
{
	struct ata_device *ata = qc->dev;
	struct cmdrec_descriptor *dev = addressee_of(qc);
	bool is_known = dev->info.kind == CMDREC_DEV_SCSI;
	struct cmdrec_hold hold = cmdrec_issue(qc, dev);
	bool is_packet = ata_is_atapi(qc->tf.protocol);
	struct cmdrec_record *rec;

	if (!hold.slot)
		return;
	rec = &hold.slot->cell.rec;
	cmdrec_describe(rec, is_packet ? CMDREC_KIND_SCSI : CMDREC_KIND_ATA,
			ata->link->pmp + ata->devno, CMDREC_NO_TAG, qc->nbytes, 0);
	rec->flags = is_known && !is_routine(qc->ap) ? CMDREC_F_RECOVERY : CMDREC_F_MANAGEMENT;
	rec->retry = 0;
	rec->cdb_len = is_packet ? min_t(u8, ata->cdb_len, ATAPI_CDB_LEN) : 0;
	memset(rec->cdb, 0, sizeof(rec->cdb));
	memcpy(rec->cdb, qc->cdb, rec->cdb_len);
	if (!is_packet)
		copy_taskfile(rec->ata.taskfile, &qc->tf);
	cmdrec_slot_release(hold.slot, hold.state, CMDREC_SLOT_ISSUED | CMDREC_SLOT_TASKFILE);
}

static void on_issue(void *data, struct ata_queued_cmd *qc)
{
	struct cmdrec_record *rec;
	struct cmdrec_hold hold;

	if (unlikely(!qc->scsicmd)) {
		issue_internal(qc);
		return;
	}
	hold = cmdrec_table_take(scsi_cmd_to_rq(qc->scsicmd), false);
	if (unlikely(!hold.slot))
		return;

	rec = &hold.slot->cell.rec;
	if (likely(cmdrec_phase(hold.state) == CMDREC_SLOT_ISSUED)) {
		if (unlikely(READ_ONCE(hold.slot->dev->owner) != qc->dev))
			meet(hold.slot->dev, qc->dev);
		/* A PACKET taskfile says nothing, and a 32-byte pass-through has its own. */
		if (likely(!ata_is_atapi(qc->tf.protocol) && rec->cdb_len <= sizeof(rec->ata.cdb) &&
			   !(rec->flags & CMDREC_F_EXTENT))) {
			copy_taskfile(rec->ata.taskfile, &qc->tf);
			rec->kind = CMDREC_KIND_ATA;
		}
		hold.state |= CMDREC_SLOT_TASKFILE;
	}
	cmdrec_slot_return(hold.slot, hold.state);
}

static void examine(struct cmdrec_attempt *a, const struct ata_queued_cmd *qc, bool autopsy)
{
	struct cmdrec_ata_failure failure = {
		.err_mask = qc->err_mask,
		.autopsy = autopsy,
		.has_sense = qc->flags & ATA_QCFLAG_SENSE_VALID,
		.queued = ata_is_ncq(qc->tf.protocol),
		.alone = hweight32(qc->dev->link->sactive) <= 1,
	};

	copy_taskfile(failure.registers, &qc->result_tf);
	cmdrec_ata_verdict(&a->rec, &a->detail, &failure);
}

static void fail(struct ata_queued_cmd *qc, bool autopsy)
{
	struct cmdrec_attempt a;

	if (!qc->scsicmd || !cmdrec_attempt_take(&a, scsi_cmd_to_rq(qc->scsicmd)))
		return;
	if (!qc->err_mask && qc->dev->flags & ATA_DFLAG_SLEEPING) {
		/* It was not sent: libata first wakes the drive with a reset. */
		a.rec.outcome = CMDREC_REQUEUED;
		a.rec.flags |= CMDREC_F_NO_STATUS;
	} else {
		examine(&a, qc, autopsy);
	}
	a.hold.state |= CMDREC_SLOT_TASKFILE;
	cmdrec_attempt_park(&a, CMDREC_SLOT_ENDED);
}

static void on_failed(void *data, struct ata_queued_cmd *qc)
{
	fail(qc, false);
}

static void on_autopsy(void *data, struct ata_queued_cmd *qc)
{
	fail(qc, true);
}

static void on_internal_done(void *data, struct ata_queued_cmd *qc)
{
	struct cmdrec_attempt a;

	if (!cmdrec_attempt_take(&a, qc))
		return;
	/* This finds nothing once error handling owns the command, whatever its flag is called. */
	if (!ata_qc_from_tag(qc->ap, qc->tag)) {
		examine(&a, qc, false);
		if (a.rec.outcome == CMDREC_UNKNOWN)
			a.rec.outcome = CMDREC_ABORTED;
	} else if (a.rec.kind == CMDREC_KIND_ATA) {
		a.rec.flags |= CMDREC_F_NO_STATUS;
		a.rec.ata.replied = true;
		a.rec.ata.status = qc->result_tf.command;
	}
	cmdrec_attempt_finish(&a);
}

/* The oldest command that error handling is at work on, other than one that was only refused. */
static bool find_cause(struct ata_port *ap, struct cmdrec_record *cause)
{
	struct ata_queued_cmd *qc;
	union cmdrec_cell cell;
	int tag;

	cause->time_ns = 0;
	ata_qc_for_each_raw(ap, qc, tag) {
		struct scsi_cmnd *cmd = READ_ONCE(qc->scsicmd);

		if (!(qc->flags & ATA_QCFLAG_ACTIVE) || !cmd ||
		    !cmdrec_table_peek(scsi_cmd_to_rq(cmd), &cell))
			continue;
		if (!cmdrec_is_out(&cell) && !(cell.rec.flags & CMDREC_F_BAD))
			continue;
		if (!cause->time_ns || cell.rec.time_ns < cause->time_ns)
			*cause = cell.rec;
	}
	return cause->time_ns;
}

/*
 * libata also resets a link to rescan it, to wake a drive, to greet a new one, and after some
 * refused commands. It is trouble if a command is in trouble, or if the link is.
 */
static void prepare_event(struct cmdrec_attempt *a, struct ata_link *link,
			  enum cmdrec_event_type type)
{
	struct ata_port *ap = link->ap;
	bool in_handler = ap->pflags & ATA_PFLAG_EH_IN_PROGRESS;
	const struct ata_eh_info *info = in_handler ? &link->eh_context.i : &link->eh_info;
	struct cmdrec_descriptor *dev = subject_of(ap);
	struct cmdrec_record cause;
	bool has_cause = find_cause(ap, &cause);
	bool link_failed = ata_dev_enabled(link->device) && info->err_mask & ~AC_ERR_DEV;

	cmdrec_event_prepare(a, dev, type,
			     has_cause || (!is_routine(ap) &&
					   (link_failed || cmdrec_in_incident(dev, cmdrec_now()))));
	cmdrec_event_disown(a);
	if (has_cause)
		cmdrec_event_blame(a, &cause);
	a->rec.queue = link->pmp;
	a->rec.event.arg[1] = info->err_mask;
	a->rec.event.arg[2] = info->serror;
}

static void on_freeze(void *data, struct ata_port *ap)
{
	struct cmdrec_attempt event;

	/* Every reset begins with one. The freeze that matters is the one before the handler runs. */
	if (is_routine(ap) || ap->pflags & ATA_PFLAG_RESETTING)
		return;
	prepare_event(&event, &ap->link, CMDREC_EV_FREEZE);
	cmdrec_attempt_finish(&event);
}

static void begin_reset(struct ata_link *link, enum cmdrec_event_type type)
{
	struct cmdrec_attempt step;

	prepare_event(&step, link, type);
	cmdrec_step_begin(&step, &link->eh_context);
}

static void on_hard_reset(void *data, struct ata_link *link, unsigned int *class,
			  unsigned long deadline)
{
	begin_reset(link, CMDREC_EV_HARD_RESET);
}

static void on_soft_reset(void *data, struct ata_link *link, unsigned int *class,
			  unsigned long deadline)
{
	begin_reset(link, CMDREC_EV_SOFT_RESET);
}

static void on_reset_end(void *data, struct ata_link *link, unsigned int *class, int rc)
{
	struct cmdrec_attempt step;

	if (!cmdrec_attempt_take(&step, &link->eh_context))
		return;
	/* -EAGAIN asks for a soft reset to follow. */
	if (rc && rc != -EAGAIN) {
		step.rec.outcome = CMDREC_ERROR;
		step.rec.event.arg[0] = -rc;
		if (ata_dev_enabled(link->device))
			step.rec.flags |= CMDREC_F_BAD;
	}
	cmdrec_attempt_finish(&step);
}

struct cmdrec_hook cmdrec_ata_hooks[] = {
	CMDREC_TRACEPOINT(ata_qc_complete_internal, on_internal_done, CLOSE,
			  "libata's own commands"),
	CMDREC_TRACEPOINT(ata_qc_complete_failed, on_failed, CLOSE, "ATA failures"),
	CMDREC_TRACEPOINT(ata_eh_link_autopsy_qc, on_autopsy, CLOSE, "which NCQ command failed"),
	CMDREC_TRACEPOINT(ata_link_hardreset_end, on_reset_end, CLOSE, "ATA hard resets"),
	CMDREC_TRACEPOINT(ata_link_softreset_end, on_reset_end, CLOSE, "ATA soft resets"),
	CMDREC_TRACEPOINT(ata_link_hardreset_begin, on_hard_reset, WATCH, "ATA hard resets"),
	CMDREC_TRACEPOINT(ata_link_softreset_begin, on_soft_reset, WATCH, "ATA soft resets"),
	CMDREC_TRACEPOINT(ata_port_freeze, on_freeze, WATCH, "ATA port freezes"),
	CMDREC_TRACEPOINT(ata_qc_issue, on_issue, WATCH, "ATA taskfiles"),
	{}
};

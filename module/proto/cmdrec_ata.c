// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * libata. A command from SCSI is already in the table, and gets its taskfile here. If it fails,
 * SCSI sees only a timeout, so it is ended here too. libata's own commands have their own slots.
 */
#include <linux/libata.h>
#include <trace/events/libata.h>

#include "cmdrec_event.h"
#include "cmdrec_incident.h"
#include "proto/cmdrec_ata.h"

static void copy_taskfile(u8 to[12], const struct ata_taskfile *tf)
{
	const u8 registers[] = {
		tf->command,  tf->feature,  tf->nsect,	     tf->lbal,
		tf->lbam,     tf->lbah,	    tf->hob_feature, tf->hob_nsect,
		tf->hob_lbal, tf->hob_lbam, tf->hob_lbah,    tf->device,
	};

	memcpy(to, registers, sizeof(registers));
}

/*
 * The device that one of libata's own commands is for. The port's lock is held, which keeps .sdev
 * valid, except under libsas: that leaves it dangling when the SCSI device is deleted.
 */
static struct cmdrec_descriptor *addressee_of(struct ata_queued_cmd *qc)
{
	if (qc->ap->flags & ATA_FLAG_SAS_HOST)
		return cmdrec_ata_disk_or_port(qc->ap);
	if (ata_dev_enabled(qc->dev) && qc->dev->sdev)
		return cmdrec_scsi_device(qc->dev->sdev);
	return cmdrec_ata_port(qc->ap);
}

static void describe_internal(struct cmdrec_record *rec, void *source)
{
	struct ata_queued_cmd *qc = source;
	struct ata_device *ata = qc->dev;
	bool has_scsi_device = addressee_of(qc)->info.kind == CMDREC_DEV_SCSI;
	bool is_packet = ata_is_atapi(qc->tf.protocol);

	cmdrec_describe(rec, is_packet ? CMDREC_KIND_SCSI : CMDREC_KIND_ATA,
			ata->link->pmp + ata->devno, CMDREC_NO_TAG, qc->nbytes, 0);
	rec->flags = has_scsi_device && !cmdrec_ata_is_routine(qc->ap) ? CMDREC_F_RECOVERY :
									 CMDREC_F_MANAGEMENT;
	rec->retry = 0;
	rec->cdb_len = is_packet ? min_t(u8, ata->cdb_len, ATAPI_CDB_LEN) : 0;
	memset(rec->cdb, 0, sizeof(rec->cdb));
	memcpy(rec->cdb, qc->cdb, rec->cdb_len);
	if (!is_packet)
		copy_taskfile(rec->ata.taskfile, &qc->tf);
}

static void on_issue(void *data, struct ata_queued_cmd *qc)
{
	struct cmdrec_descriptor *dev;
	u8 taskfile[12];

	if (unlikely(!qc->scsicmd)) {
		cmdrec_issued(qc, addressee_of(qc), describe_internal, qc, CMDREC_SLOT_TASKFILE);
		/* On a port without an error handler, as ipr's were, no tracepoint will end it. */
		if (!qc->ap->ops->error_handler)
			cmdrec_vanished(qc);
		return;
	}
	copy_taskfile(taskfile, &qc->tf);
	dev = cmdrec_ata_issued(scsi_cmd_to_rq(qc->scsicmd),
				ata_is_atapi(qc->tf.protocol) ? NULL : taskfile);
	if (unlikely(dev && READ_ONCE(dev->owner) != qc->dev))
		cmdrec_ata_link_to_port(dev, qc->dev);
}

static struct cmdrec_ata_failure failure_of(const struct ata_queued_cmd *qc, bool autopsy)
{
	struct cmdrec_ata_failure failure = {
		.err_mask = qc->err_mask,
		.autopsy = autopsy,
		.has_sense = qc->flags & ATA_QCFLAG_SENSE_VALID,
		.queued = ata_is_ncq(qc->tf.protocol),
		.alone = hweight32(qc->dev->link->sactive) <= 1,
		.under_libsas = qc->ap->flags & ATA_FLAG_SAS_HOST,
		.asleep = qc->dev->flags & ATA_DFLAG_SLEEPING,
	};

	copy_taskfile(failure.registers, &qc->result_tf);
	return failure;
}

static void fail(struct ata_queued_cmd *qc, bool autopsy)
{
	struct cmdrec_ata_failure failure = failure_of(qc, autopsy);

	if (qc->scsicmd)
		cmdrec_ata_failed(scsi_cmd_to_rq(qc->scsicmd), &failure);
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
	/* This finds no command that has failed. The flag that says so has changed its name. */
	if (!ata_qc_from_tag(qc->ap, qc->tag)) {
		struct cmdrec_ata_failure failure = failure_of(qc, false);

		cmdrec_ata_take_failure(&a, &failure);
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
		if (!cmdrec_is_in_flight(&cell) && !(cell.rec.flags & CMDREC_F_BAD))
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
	struct cmdrec_descriptor *dev = cmdrec_ata_disk_or_port(ap);
	struct cmdrec_record cause;
	bool has_cause = find_cause(ap, &cause);
	bool link_failed = ata_dev_enabled(link->device) && info->err_mask & ~AC_ERR_DEV;

	cmdrec_event_prepare(a, dev, type,
			     has_cause ||
				     (!cmdrec_ata_is_routine(ap) &&
				      (link_failed || cmdrec_incident_is_open(dev, cmdrec_now()))));
	if (has_cause)
		cmdrec_event_set_cause(a, &cause);
	a->rec.queue = link->pmp;
	a->rec.event.arg[1] = info->err_mask;
	a->rec.event.arg[2] = info->serror;
}

static void on_freeze(void *data, struct ata_port *ap)
{
	struct cmdrec_attempt event;

	/* Every reset begins with one. The freeze that matters is the one before the handler runs. */
	if (cmdrec_ata_is_routine(ap) || ap->pflags & ATA_PFLAG_RESETTING)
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

static struct cmdrec_hook hooks[] = {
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

/* Its devices are ports, which have no requests. A drive's commands are judged as SCSI's. */
const struct cmdrec_protocol cmdrec_ata_protocol = {
	.driver = CMDREC_DRIVER_ATA,
	.module = "libata",
	.hooks = { hooks },
	.unloaded = cmdrec_ata_unloaded,
	.init_device = cmdrec_ata_init_port,
	.print_address = cmdrec_ata_print_address,
	CMDREC_SCSI_VERDICTS,
	.print_command = cmdrec_scsi_print_command,
	.print_status = cmdrec_scsi_print_status,
};

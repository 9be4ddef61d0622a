/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the files of SCSI share with each other, and with libata's. */
#ifndef CMDREC_SCSI_H
#define CMDREC_SCSI_H

#include <scsi/scsi_cmnd.h>
#include <scsi/scsi_device.h>
#include <scsi/scsi_host.h>

#include "cmdrec_hooks.h"
#include "proto/cmdrec_block.h"
#include "proto/cmdrec_verdicts.h"

/* cmdrec_scsi.c */
extern const struct cmdrec_protocol cmdrec_scsi_protocol;

void cmdrec_scsi_print_command(struct cmdrec_line *line, const struct cmdrec_record *rec);
void cmdrec_scsi_print_status(struct cmdrec_line *line, const struct cmdrec_record *rec);

static inline struct cmdrec_scsi_result cmdrec_scsi_result_of(struct scsi_cmnd *cmd)
{
	return (struct cmdrec_scsi_result){
		.status = get_status_byte(cmd),
		.host = get_host_byte(cmd),
		.in_recovery = scsi_host_in_recovery(cmd->device->host),
		.residue = scsi_get_resid(cmd),
		.sense = cmd->sense_buffer,
	};
}

/*
 * Enterprise Linux 9 keeps a CDB apart from its command, in a buffer that may be no longer than it.
 * The command points there only while it is prepared, but one that came @ready_made is there sooner.
 */
static __always_inline void cmdrec_scsi_copy_cdb(struct cmdrec_record *rec,
						 const struct scsi_cmnd *cmd, bool ready_made)
{
#ifdef CMDREC_HAVE_SCSI_REQUEST
	const u8 *cdb = ready_made ? cmd->req.cmd : cmd->cmnd;
	size_t length = ready_made ? cmd->req.cmd_len : cmd->cmd_len;

	memset(rec->cdb, 0, sizeof(rec->cdb));
	rec->cdb_len = cdb ? min(length, sizeof(rec->cdb)) : 0;
	if (likely(cdb == cmd->req.__cmd))
		memcpy(rec->cdb, cdb, sizeof(cmd->req.__cmd));
	else if (cdb)
		memcpy(rec->cdb, cdb, rec->cdb_len);
#else
	rec->cdb_len = cmd->cmd_len;
	memcpy(rec->cdb, cmd->cmnd, sizeof(rec->cdb));
#endif
}

/* cmdrec_scsi_device.c */
struct cmdrec_descriptor *cmdrec_scsi_device(struct scsi_device *sdev);
struct cmdrec_descriptor *cmdrec_scsi_device_of_disk(struct gendisk *disk);
void cmdrec_scsi_init_device(struct cmdrec_descriptor *dev, void *sdev);
void cmdrec_scsi_identify(struct cmdrec_descriptor *dev, struct cmdrec_device_info *info);
void cmdrec_scsi_print_address(const struct cmdrec_device_info *info, char buf[CMDREC_LABEL_MAX]);
enum cmdrec_reason cmdrec_scsi_reason(const struct scsi_device *sdev);

/* cmdrec_scsi_eh.c */
extern struct cmdrec_hook cmdrec_scsi_eh_hooks[];

int cmdrec_scsi_find_handlers(struct cmdrec_descriptor *dev, struct cmdrec_target *targets);
void cmdrec_scsi_end_borrowed(struct scsi_cmnd *cmd);

/* cmdrec_scsi_link.c */
extern struct cmdrec_hook cmdrec_scsi_link_hooks[];

void cmdrec_scsi_init_link(struct cmdrec_descriptor *dev, const struct scsi_device *sdev);
int cmdrec_usb_find_handlers(struct cmdrec_descriptor *dev, struct cmdrec_target *targets);
void cmdrec_scsi_examine_wait(struct cmdrec_descriptor *dev, struct gendisk *disk,
			      struct cmdrec_progress *facts);

/* cmdrec_scsi_transport.c */
void cmdrec_scsi_read_transport(struct cmdrec_descriptor *dev, struct scsi_device *sdev,
				struct cmdrec_device_info *info);

#endif

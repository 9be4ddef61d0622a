/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What a command is, how it ended, and whether that is bad: the only interpretation that the
 * module does, since retention depends on it. These look at nothing but their arguments.
 */
#ifndef CMDREC_VERDICT_H
#define CMDREC_VERDICT_H

#include "cmdrec.h"

/* Linux's own statuses, for a command that the controller never answered. */
#define CMDREC_NVME_NO_PATH   0x370
#define CMDREC_NVME_CANCELLED 0x371

void cmdrec_scsi_take_sense(struct cmdrec_record *rec, struct cmdrec_detail *detail,
			    const u8 *sense);
enum cmdrec_outcome cmdrec_scsi_outcome(const struct cmdrec_record *rec, bool in_recovery);
void cmdrec_scsi_settle(struct cmdrec_record *rec, struct cmdrec_detail *detail, const u8 *sense,
			bool under_libata);
enum cmdrec_outcome cmdrec_nvme_outcome(const struct cmdrec_record *rec, bool overdue);

/* What libata knows of a command that failed, at its completion and again at the autopsy. */
struct cmdrec_ata_failure {
	unsigned int err_mask;
	bool autopsy;
	bool has_sense;
	bool queued;	  /* NCQ */
	bool alone;	  /* nothing else was queued */
	u8 registers[12]; /* may be left over from an earlier command */
};

void cmdrec_ata_verdict(struct cmdrec_record *rec, struct cmdrec_detail *detail,
			const struct cmdrec_ata_failure *failure);

void cmdrec_judge(struct cmdrec_record *rec, const struct cmdrec_detail *detail, bool final);

#endif

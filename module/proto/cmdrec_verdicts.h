/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Each protocol's results as plain facts, and the rules that judge them. Nothing here touches a
 * driver's structures, so the tests can feed it what QEMU cannot provoke.
 */
#ifndef CMDREC_VERDICTS_H
#define CMDREC_VERDICTS_H

#include "cmdrec_request.h"

/* A SCSI command's result as the driver left it, before the midlayer has decided anything. */
struct cmdrec_scsi_result {
	u8 status;
	u8 host;
	bool in_recovery; /* its host is in error handling */
	u32 residue;
	const u8 *sense; /* the midlayer's buffer, which is zeroed at issue */
};

void cmdrec_scsi_take_result(struct cmdrec_attempt *a, const void *result);
void cmdrec_scsi_take_late_sense(struct cmdrec_attempt *a, const struct cmdrec_return *facts);
bool cmdrec_scsi_is_harmless(const struct cmdrec_record *rec, const struct cmdrec_detail *detail,
			     bool final);
bool cmdrec_scsi_is_polling(const struct cmdrec_record *rec);

/* cmdrec_scsi_warning.c */
bool cmdrec_scsi_is_warning(const struct cmdrec_attempt *a);
void cmdrec_scsi_expect_resets(const struct cmdrec_descriptor *on_host_of);

/* For the initializer of a struct cmdrec_protocol. */
#define CMDREC_SCSI_VERDICTS                                                                   \
	.take_result = cmdrec_scsi_take_result, .is_harmless_error = cmdrec_scsi_is_harmless,  \
	.take_late_result = cmdrec_scsi_take_late_sense, .is_polling = cmdrec_scsi_is_polling, \
	.is_warning = cmdrec_scsi_is_warning

/* What libata knows of a command that failed, at its completion and again at the autopsy. */
struct cmdrec_ata_failure {
	unsigned int err_mask;
	bool autopsy;
	bool has_sense;
	bool queued; /* NCQ */
	bool alone;  /* nothing else was queued */
	bool asleep; /* the drive is */
	bool under_libsas;
	u8 registers[12]; /* may be left over from an earlier command */
};

struct cmdrec_descriptor *cmdrec_ata_issued(const void *key, const u8 *taskfile);
void cmdrec_ata_failed(const void *key, const struct cmdrec_ata_failure *failure);
void cmdrec_ata_take_failure(struct cmdrec_attempt *a, const struct cmdrec_ata_failure *failure);

/* Linux's own statuses, for a command that the controller never answered. */
#define CMDREC_NVME_NO_PATH   0x370
#define CMDREC_NVME_CANCELLED 0x371

struct cmdrec_nvme_result {
	u16 status;
	u32 dword0;
	bool expired;  /* the timeout handler ran for it */
	bool given_up; /* the driver has stopped waiting for it */
};

/* @result is NULL if the driver's structures could not be read. */
void cmdrec_nvme_take_result(struct cmdrec_attempt *a, const void *result);
bool cmdrec_nvme_is_harmless(const struct cmdrec_record *rec, const struct cmdrec_detail *detail,
			     bool final);
bool cmdrec_nvme_is_polling(const struct cmdrec_record *rec);

#define CMDREC_NVME_VERDICTS                                                                  \
	.take_result = cmdrec_nvme_take_result, .is_harmless_error = cmdrec_nvme_is_harmless, \
	.is_polling = cmdrec_nvme_is_polling

#endif

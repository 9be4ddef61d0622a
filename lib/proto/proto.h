/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What the raw bytes of a SCSI, ATA or NVMe command, and of its result, mean.
 *
 * Any bytes are safe to pass. Nothing here allocates, exits, does I/O or knows cmdrec's formats.
 *
 * A function that takes @buf returns either @buf or a string that lasts for ever, so use the
 * result, not @buf. A *_name() is never NULL or empty: an unknown code is named in hexadecimal.
 * A *_detail() is NULL when there is nothing to add. A list of bits is "" when none is set.
 * A function that returns false leaves nothing useful in its output.
 */
#ifndef CMDREC_PROTO_H
#define CMDREC_PROTO_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "cmdrec_opcodes.h"

#define CMDREC_NAME_MAX 256

/* In logical blocks. @blocks is 0 where a command names only a start, such as a zone's. */
struct cmdrec_extent {
	uint64_t lba;
	uint64_t blocks;
};

/* ATA */

/* The registers in the order that libata logs them. Any 12 bytes may be cast to this. */
struct cmdrec_taskfile {
	union {
		uint8_t command;
		uint8_t status; /* in a result */
	};
	union {
		uint8_t feature;
		uint8_t error; /* in a result */
	};
	uint8_t nsect, lbal, lbam, lbah;
	uint8_t hob_feature, hob_nsect, hob_lbal, hob_lbam, hob_lbah;
	uint8_t device;
};

_Static_assert(sizeof(struct cmdrec_taskfile) == 12, "a taskfile is 12 bytes");

bool cmdrec_ata_extent(const struct cmdrec_taskfile *tf, struct cmdrec_extent *extent);
/* The first sector that failed: only if @result reports a media error within @tf's extent. */
bool cmdrec_ata_result_lba(const struct cmdrec_taskfile *tf, const struct cmdrec_taskfile *result,
			   uint64_t *lba);
const char *cmdrec_ata_name(const struct cmdrec_taskfile *tf, char buf[CMDREC_NAME_MAX]);
/* The log, the feature or the self-test that the command is about. */
const char *cmdrec_ata_detail(const struct cmdrec_taskfile *tf, char buf[CMDREC_NAME_MAX]);
/* "60/40:00:30:a5:cb/00:00:13:00:00/40" */
#define CMDREC_TASKFILE_TEXT 36
const char *cmdrec_ata_format(const struct cmdrec_taskfile *tf, char buf[CMDREC_TASKFILE_TEXT]);
/* "DRDY ERR", "IDNF" */
const char *cmdrec_ata_status_bits(uint8_t status, char buf[CMDREC_NAME_MAX]);
const char *cmdrec_ata_error_bits(uint8_t error, char buf[CMDREC_NAME_MAX]);
/* libata's AC_ERR_* mask and the SError register, in words separated by commas. */
const char *cmdrec_ata_err_mask_names(uint32_t mask, char buf[CMDREC_NAME_MAX]);
const char *cmdrec_ata_serror_names(uint32_t serror, char buf[CMDREC_NAME_MAX]);

/* SCSI. @type is INQUIRY's peripheral device type. From 0x1f up it is unknown: a disk's rules. */

struct cmdrec_sense {
	uint8_t key;
	uint8_t asc, ascq; /* if has_asc, else 0 */
	bool has_asc;	   /* the data was long enough to hold them */
	bool deferred;	   /* it is about an earlier command */
	bool filemark, eom, ili;
	bool has_info;
	bool has_lba; /* @info is the failing LBA, on a device that has LBAs */
	bool has_ata;
	bool ata_partial; /* @ata lacks upper bytes that were not zero, or were cut off */
	uint64_t info;
	struct cmdrec_taskfile ata; /* the registers that an ATA device returned */
};

bool cmdrec_scsi_extent(const uint8_t *cdb, size_t len, uint8_t type, struct cmdrec_extent *extent);
/* Caches names, so call it from one thread at a time. */
const char *cmdrec_scsi_name(const uint8_t *cdb, size_t len, uint8_t type,
			     char buf[CMDREC_NAME_MAX]);
/* The VPD, mode or log page, or START STOP UNIT's action. */
const char *cmdrec_scsi_detail(const uint8_t *cdb, size_t len, char buf[CMDREC_NAME_MAX]);
bool cmdrec_scsi_ata_passthrough(const uint8_t *cdb, size_t len, uint8_t type,
				 struct cmdrec_taskfile *tf);
const char *cmdrec_scsi_status_name(uint8_t status, char buf[CMDREC_NAME_MAX]);
/* Linux's host byte: "no connection (DID_NO_CONNECT)" */
const char *cmdrec_scsi_host_name(uint8_t host, char buf[CMDREC_NAME_MAX]);
const char *cmdrec_sense_key_name(uint8_t key, char buf[CMDREC_NAME_MAX]);
const char *cmdrec_asc_name(uint8_t asc, uint8_t ascq, char buf[CMDREC_NAME_MAX]);
/*
 * @passthrough says that the command was an ATA PASS-THROUGH. Its fixed-format sense data holds
 * registers where an LBA would be, and after a failure nothing in the data itself says so.
 */
bool cmdrec_sense_parse(const uint8_t *data, size_t len, bool passthrough,
			struct cmdrec_sense *sense);

/* NVMe. @cmd is the submission queue entry, and @admin says that it was on the admin queue. */

#define CMDREC_NVME_CMD_SIZE 64

/* Linux's status is the completion's status field without the phase bit. */
#define CMDREC_NVME_STATUS_CODE 0x07ff
#define CMDREC_NVME_STATUS_MORE 0x2000

bool cmdrec_nvme_extent(const uint8_t cmd[CMDREC_NVME_CMD_SIZE], bool admin,
			struct cmdrec_extent *extent);
const char *cmdrec_nvme_name(const uint8_t cmd[CMDREC_NVME_CMD_SIZE], bool admin,
			     char buf[CMDREC_NAME_MAX]);
/* What Identify asks for, the log page, the feature, the queue, or the command to abort. */
const char *cmdrec_nvme_detail(const uint8_t cmd[CMDREC_NVME_CMD_SIZE], bool admin,
			       char buf[CMDREC_NAME_MAX]);
/* "Invalid Field in Command (More, Do Not Retry)". Mask with CMDREC_NVME_STATUS_CODE for less. */
const char *cmdrec_nvme_status_name(uint16_t status, uint8_t opcode, bool admin,
				    char buf[CMDREC_NAME_MAX]);
/* @result is dword 0 of an Asynchronous Event Request's completion. */
const char *cmdrec_nvme_event_name(uint32_t result, char buf[CMDREC_NAME_MAX]);

#endif

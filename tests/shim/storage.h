/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The numbers that cmdrec_verdict.c knows by the kernel's names. */
#ifndef SHIM_STORAGE_H
#define SHIM_STORAGE_H

enum {
	TEST_UNIT_READY = 0x00,
	READ_6 = 0x08,
	WRITE_6 = 0x0a,
	INQUIRY = 0x12,
	READ_10 = 0x28,
	WRITE_10 = 0x2a,
	WRITE_VERIFY = 0x2e,
	WRITE_VERIFY_12 = 0xae,
	WRITE_VERIFY_16 = 0x8e,
	SYNCHRONIZE_CACHE = 0x35,
	WRITE_SAME = 0x41,
	UNMAP = 0x42,
	GPCMD_GET_EVENT_STATUS_NOTIFICATION = 0x4a,
	VARIABLE_LENGTH_CMD = 0x7f,
	ATA_16 = 0x85,
	READ_16 = 0x88,
	COMPARE_AND_WRITE = 0x89,
	WRITE_16 = 0x8a,
	WRITE_SAME_16 = 0x93,
	REPORT_LUNS = 0xa0,
	ATA_12 = 0xa1,
	READ_12 = 0xa8,
	WRITE_12 = 0xaa,
};

enum {
	READ_32 = 0x09,
	WRITE_32 = 0x0b,
	WRITE_VERIFY_32 = 0x0c,
	WRITE_SAME_32 = 0x0d,
};

enum {
	SAM_STAT_GOOD = 0x00,
	SAM_STAT_CHECK_CONDITION = 0x02,
	SAM_STAT_CONDITION_MET = 0x04,
	SAM_STAT_BUSY = 0x08,
	SAM_STAT_RESERVATION_CONFLICT = 0x18,
	SAM_STAT_TASK_SET_FULL = 0x28,
	SAM_STAT_TASK_ABORTED = 0x40,
};

enum {
	NO_SENSE = 0x0,
	RECOVERED_ERROR = 0x1,
	NOT_READY = 0x2,
	MEDIUM_ERROR = 0x3,
	ILLEGAL_REQUEST = 0x5,
	UNIT_ATTENTION = 0x6,
	BLANK_CHECK = 0x8,
	ABORTED_COMMAND = 0xb,
};

enum {
	DID_OK = 0x00,
	DID_NO_CONNECT = 0x01,
	DID_BUS_BUSY = 0x02,
	DID_TIME_OUT = 0x03,
	DID_BAD_TARGET = 0x04,
	DID_ABORT = 0x05,
	DID_ERROR = 0x07,
	DID_RESET = 0x08,
	DID_IMM_RETRY = 0x0c,
	DID_REQUEUE = 0x0d,
};

enum {
	ATA_ERR = 0x01,
	ATA_DF = 0x20,
	ATA_ABORTED = 0x04,
};

enum {
	AC_ERR_DEV = 0x001,
	AC_ERR_TIMEOUT = 0x004,
	AC_ERR_MEDIA = 0x008,
	AC_ERR_NCQ = 0x400,
};

enum {
	nvme_cmd_flush = 0x00,
	nvme_cmd_write = 0x01,
	nvme_cmd_read = 0x02,
	nvme_cmd_write_zeroes = 0x08,
	nvme_cmd_dsm = 0x09,
	nvme_cmd_zone_append = 0x7d,
	nvme_admin_keep_alive = 0x18,
};

enum {
	NVME_SC_SUCCESS = 0x000,
	NVME_SC_INVALID_OPCODE = 0x001,
	NVME_SC_INVALID_FIELD = 0x002,
	NVME_SC_ABORT_REQ = 0x007,
	NVME_SC_ABORT_QUEUE = 0x008,
	NVME_SC_INVALID_NS = 0x00b,
	NVME_SC_INVALID_LOG_PAGE = 0x109,
};

#endif

// SPDX-License-Identifier: GPL-2.0-or-later
/* The fields of a CDB (SPC-5, SBC-4, ZBC, MMC-6, SAT-4), and Linux's host byte. */
#include "proto/util.h"

enum {
	OP_INQUIRY = 0x12,
	OP_MODE_SENSE_6 = 0x1a,
	OP_START_STOP = 0x1b,
	OP_LOG_SENSE = 0x4d,
	OP_MODE_SENSE_10 = 0x5a,
	OP_VARIABLE_LENGTH = 0x7f,
	OP_ATA_16 = 0x85,
	OP_ZBC_IN = 0x95,
	OP_SERVICE_IN_16 = 0x9e,
	OP_SERVICE_OUT_16 = 0x9f,
	OP_ATA_12 = 0xa1,
};

enum {
	ACTION_XDREAD_32 = 0x0003,
	ACTION_XDWRITE_32 = 0x0004,
	ACTION_XPWRITE_32 = 0x0006,
	ACTION_XDWRITEREAD_32 = 0x0007,
	ACTION_READ_32 = 0x0009,
	ACTION_WRITE_SAME_32 = 0x000d,
	ACTION_WRITE_STREAM_32 = 0x0010,
	ACTION_GET_LBA_STATUS_32 = 0x0012,
	ACTION_ATA_32 = 0x1ff0,
};

/* Of the 16-byte commands that share an opcode. */
enum {
	ACTION_REPORT_ZONES = 0x00,
	ACTION_LONG = 0x11, /* READ LONG or WRITE LONG */
	ACTION_GET_LBA_STATUS = 0x12,
	ACTION_REPORT_REFERRALS = 0x13,
};

enum layout_flags {
	DISK = 1 << 0,
	CD = 1 << 1,
	SHORT = 1 << 2,	 /* 21 bits of LBA, and a count of 0 means 256 */
	TO_END = 1 << 3, /* a count of 0 means up to the last block */
	ZONE = 1 << 4,	 /* no count, but a bit that means all zones */
	ONE = 1 << 5,	 /* no count, as it is about one block */
};

/*
 * Where a CDB keeps its first block and its count of blocks: offsets and lengths, in bytes. A command
 * that only starts somewhere has a count of no length.
 */
struct layout {
	uint8_t lba_at, lba_len, count_at, count_len, flags;
};

static const struct layout layouts[256] = {
	[0x08] = { 1, 3, 4, 1, DISK | CD | SHORT },  /* READ(6) */
	[0x0a] = { 1, 3, 4, 1, DISK | CD | SHORT },  /* WRITE(6) */
	[0x0b] = { 1, 3, 4, 0, DISK | CD | SHORT },  /* SEEK(6) */
	[0x28] = { 2, 4, 7, 2, DISK | CD },	     /* READ(10) */
	[0x2a] = { 2, 4, 7, 2, DISK | CD },	     /* WRITE(10) */
	[0x2b] = { 2, 4, 6, 0, DISK | CD },	     /* SEEK(10) */
	[0x2c] = { 2, 4, 7, 2, DISK | CD },	     /* ERASE(10) */
	[0x2e] = { 2, 4, 7, 2, DISK | CD },	     /* WRITE AND VERIFY(10) */
	[0x2f] = { 2, 4, 7, 2, DISK | CD },	     /* VERIFY(10) */
	[0x33] = { 2, 4, 7, 2, DISK | TO_END },	     /* SET LIMITS(10) */
	[0x34] = { 2, 4, 7, 2, DISK | TO_END },	     /* PRE-FETCH(10) */
	[0x35] = { 2, 4, 7, 2, DISK | CD | TO_END }, /* SYNCHRONIZE CACHE(10) */
	[0x36] = { 2, 4, 7, 2, DISK | TO_END },	     /* LOCK UNLOCK CACHE(10) */
	[0x3e] = { 2, 4, 6, 0, DISK | ONE },	     /* READ LONG(10) */
	[0x3f] = { 2, 4, 6, 0, DISK | ONE },	     /* WRITE LONG(10) */
	[0x41] = { 2, 4, 7, 2, DISK | TO_END },	     /* WRITE SAME(10) */
	[0x50] = { 2, 4, 7, 2, DISK },		     /* XDWRITE(10) */
	[0x51] = { 2, 4, 7, 2, DISK },		     /* XPWRITE(10) */
	[0x52] = { 2, 4, 7, 2, DISK },		     /* XDREAD(10) */
	[0x53] = { 2, 4, 7, 2, DISK },		     /* XDWRITEREAD(10) */
	[0x88] = { 2, 8, 10, 4, DISK },		     /* READ(16) */
	[0x89] = { 2, 8, 13, 1, DISK },		     /* COMPARE AND WRITE */
	[0x8a] = { 2, 8, 10, 4, DISK },		     /* WRITE(16) */
	[0x8b] = { 2, 8, 10, 4, DISK },		     /* ORWRITE(16) */
	[0x8e] = { 2, 8, 10, 4, DISK },		     /* WRITE AND VERIFY(16) */
	[0x8f] = { 2, 8, 10, 4, DISK },		     /* VERIFY(16) */
	[0x90] = { 2, 8, 10, 4, DISK | TO_END },     /* PRE-FETCH(16) */
	[0x91] = { 2, 8, 10, 4, DISK | TO_END },     /* SYNCHRONIZE CACHE(16) */
	[0x92] = { 2, 8, 10, 4, DISK | TO_END },     /* LOCK UNLOCK CACHE(16) */
	[0x93] = { 2, 8, 10, 4, DISK | TO_END },     /* WRITE SAME(16) */
	[0x94] = { 2, 8, 14, 1, DISK | ZONE },	     /* open, close, finish or reset a zone */
	[0x9a] = { 2, 8, 12, 2, DISK },		     /* WRITE STREAM */
	[0x9c] = { 2, 8, 12, 2, DISK },		     /* WRITE ATOMIC */
	[0xa8] = { 2, 4, 6, 4, DISK | CD },	     /* READ(12) */
	[0xaa] = { 2, 4, 6, 4, DISK | CD },	     /* WRITE(12) */
	[0xac] = { 2, 4, 6, 4, DISK },		     /* ERASE(12) */
	[0xae] = { 2, 4, 6, 4, DISK },		     /* WRITE AND VERIFY(12) */
	[0xaf] = { 2, 4, 6, 4, DISK },		     /* VERIFY(12) */
	[0xb3] = { 2, 4, 6, 4, DISK | TO_END },	     /* SET LIMITS(12) */
	[0xbe] = { 2, 4, 6, 3, CD },		     /* READ CD */
};

/* The service action of a whole 32-byte CDB, and 0 for anything else. */
static unsigned int action_32(const uint8_t *cdb, size_t len)
{
	return len >= 32 && cdb[0] == OP_VARIABLE_LENGTH ? sg_get_unaligned_be16(cdb + 8) : 0;
}

static struct layout layout_32(unsigned int action)
{
	switch (action) {
	case ACTION_WRITE_SAME_32:
		return (struct layout){ 12, 8, 28, 4, DISK | TO_END };
	case ACTION_GET_LBA_STATUS_32:
		return (struct layout){ 12, 8, 20, 0, DISK };
	case ACTION_XDREAD_32:
	case ACTION_XDWRITE_32:
	case ACTION_XPWRITE_32:
	case ACTION_XDWRITEREAD_32:
		return (struct layout){ 12, 8, 28, 4, DISK };
	default:
		return (struct layout){
			12, 8, 28, 4,
			action >= ACTION_READ_32 && action <= ACTION_WRITE_STREAM_32 ? DISK : 0
		};
	}
}

static struct layout layout_of(const uint8_t *cdb, size_t len)
{
	unsigned int action = len > 1 ? cdb[1] & 0x1f : 0;

	if (cdb[0] == OP_VARIABLE_LENGTH)
		return layout_32(action_32(cdb, len));
	if ((cdb[0] == OP_SERVICE_IN_16 || cdb[0] == OP_SERVICE_OUT_16) && action == ACTION_LONG)
		return (struct layout){ 2, 8, 10, 0, DISK | ONE };
	if ((cdb[0] == OP_ZBC_IN && action == ACTION_REPORT_ZONES) ||
	    (cdb[0] == OP_SERVICE_IN_16 &&
	     (action == ACTION_GET_LBA_STATUS || action == ACTION_REPORT_REFERRALS)))
		return (struct layout){ 2, 8, 10, 0, DISK };
	return layouts[cdb[0]];
}

bool cmdrec_scsi_extent(const uint8_t *cdb, size_t len, uint8_t type, struct cmdrec_extent *extent)
{
	struct layout layout;

	if (!len || !cmdrec_scsi_has_lbas(type))
		return false;
	layout = layout_of(cdb, len);
	if (!(layout.flags & (type == CMDREC_TYPE_CD ? CD : DISK)) ||
	    len < (size_t)layout.count_at + layout.count_len)
		return false;

	extent->lba = sg_get_unaligned_be(layout.lba_len, cdb + layout.lba_at);
	extent->blocks = layout.count_len ?
				 sg_get_unaligned_be(layout.count_len, cdb + layout.count_at) :
				 !!(layout.flags & ONE);
	if (layout.flags & SHORT) {
		extent->lba &= 0x1fffff;
		extent->blocks = extent->blocks || !layout.count_len ? extent->blocks : 256;
	} else if (layout.flags & ZONE) {
		extent->blocks = 0;
		return !(cdb[layout.count_at] & 1);
	}
	return !(layout.flags & TO_END) || extent->lba || extent->blocks;
}

/* Where each register is in an ATA PASS-THROUGH, in the order of struct cmdrec_taskfile. */
static const uint8_t ata_12[] = { 9, 3, 4, 5, 6, 7, 0, 0, 0, 0, 0, 8 };
static const uint8_t ata_16[] = { 14, 4, 6, 8, 10, 12, 3, 5, 7, 9, 11, 13 };
static const uint8_t ata_32[] = { 25, 21, 23, 19, 18, 17, 20, 22, 16, 15, 14, 24 };

bool cmdrec_scsi_ata_passthrough(const uint8_t *cdb, size_t len, uint8_t type,
				 struct cmdrec_taskfile *tf)
{
	enum {
		HARD_RESET = 0,
		SOFT_RESET = 1,
		RETURN_RESPONSE = 15
	};
	unsigned int protocol, mode_at = 1;
	const uint8_t *at;

	if (len >= 12 && cdb[0] == OP_ATA_12 && type != CMDREC_TYPE_CD) {
		at = ata_12;
	} else if (len >= 16 && cdb[0] == OP_ATA_16) {
		at = ata_16;
	} else if (action_32(cdb, len) == ACTION_ATA_32) {
		at = ata_32;
		mode_at = 10;
	} else {
		return false;
	}
	cmdrec_taskfile_gather(tf, cdb, len, at, cdb[mode_at] & 1);

	/* These send no command, whatever the registers hold. */
	protocol = cdb[mode_at] >> 1 & 0xf;
	return protocol != HARD_RESET && protocol != SOFT_RESET && protocol != RETURN_RESPONSE;
}

static const char *const vpd_pages[] = {
	[0x00] = "Supported VPD Pages",
	[0x80] = "Unit Serial Number",
	[0x83] = "Device Identification",
	[0x85] = "Management Network Addresses",
	[0x86] = "Extended INQUIRY Data",
	[0x87] = "Mode Page Policy",
	[0x88] = "SCSI Ports",
	[0x89] = "ATA Information",
	[0x8a] = "Power Condition",
	[0x8f] = "Third-party Copy",
	[0xb0] = "Block Limits",
	[0xb1] = "Block Device Characteristics",
	[0xb2] = "Logical Block Provisioning",
	[0xb6] = "Zoned Block Device Characteristics",
	[0xb7] = "Block Limits Extension",
	[0xb9] = "Concurrent Positioning Ranges",
};

static const char *const mode_pages[] = {
	[0x01] = "Read-Write Error Recovery",
	[0x02] = "Disconnect-Reconnect",
	[0x08] = "Caching",
	[0x0a] = "Control",
	[0x18] = "Protocol Specific Logical Unit",
	[0x19] = "Protocol Specific Port",
	[0x1a] = "Power Condition",
	[0x1c] = "Informational Exceptions Control",
	[0x2a] = "CD Capabilities",
	[0x3f] = "all pages",
};

static const char *const log_pages[] = {
	[0x00] = "Supported Log Pages",	     [0x02] = "Write Error Counters",
	[0x03] = "Read Error Counters",	     [0x05] = "Verify Error Counters",
	[0x06] = "Non-Medium Error",	     [0x0d] = "Temperature",
	[0x0e] = "Start-Stop Cycle Counter", [0x10] = "Self-Test Results",
	[0x11] = "Solid State Media",	     [0x15] = "Background Scan Results",
	[0x18] = "Protocol Specific Port",   [0x19] = "General Statistics and Performance",
	[0x2f] = "Informational Exceptions",
};

/* The number is always given: some pages mean something else on a tape or an enclosure. */
static const char *page_detail(const char *kind, uint8_t page, uint8_t subpage, const char *name,
			       char buf[CMDREC_NAME_MAX])
{
	if (subpage)
		return cmdrec_namef(buf, "%s page 0x%02x, subpage 0x%02x", kind, page, subpage);
	if (name)
		return cmdrec_namef(buf, "%s page 0x%02x (%s)", kind, page, name);
	return cmdrec_namef(buf, "%s page 0x%02x", kind, page);
}

static const char *start_stop_detail(uint8_t how, char buf[CMDREC_NAME_MAX])
{
	static const char *const actions[] = { "stop", "start", "eject", "load" };
	static const char *const conditions[] = {
		[0x1] = "active",
		[0x2] = "idle",
		[0x3] = "standby",
		[0x5] = "sleep",
		[0x7] = "device controls power",
		[0xa] = "force idle",
		[0xb] = "force standby",
	};

	return how >> 4 ? NAME_OR_HEX(conditions, how >> 4, "power condition", buf) :
			  actions[how & 3];
}

const char *cmdrec_scsi_detail(const uint8_t *cdb, size_t len, char buf[CMDREC_NAME_MAX])
{
	uint8_t page;

	if (len < 6)
		return NULL;
	page = cdb[2] & 0x3f;

	switch (cdb[0]) {
	case OP_INQUIRY:
		if (!(cdb[1] & 1))
			return NULL;
		return page_detail("VPD", cdb[2], 0, LOOKUP(vpd_pages, cdb[2]), buf);
	case OP_MODE_SENSE_6:
	case OP_MODE_SENSE_10:
		return page_detail("mode", page, cdb[3], LOOKUP(mode_pages, page), buf);
	case OP_LOG_SENSE:
		return page_detail("log", page, cdb[3], LOOKUP(log_pages, page), buf);
	case OP_START_STOP:
		return start_stop_detail(cdb[4], buf);
	default:
		return NULL;
	}
}

const char *cmdrec_scsi_host_name(uint8_t host, char buf[CMDREC_NAME_MAX])
{
	static const char *const names[] = {
		[0x00] = "no host error (DID_OK)",
		[0x01] = "no connection (DID_NO_CONNECT)",
		[0x02] = "bus busy (DID_BUS_BUSY)",
		[0x03] = "timed out (DID_TIME_OUT)",
		[0x04] = "no such target (DID_BAD_TARGET)",
		[0x05] = "aborted by the host (DID_ABORT)",
		[0x06] = "bus parity error (DID_PARITY)",
		[0x07] = "adapter or driver error (DID_ERROR)",
		[0x08] = "ended by a reset (DID_RESET)",
		[0x09] = "unexpected interrupt (DID_BAD_INTR)",
		[0x0a] = "returned without error handling (DID_PASSTHROUGH)",
		[0x0b] = "driver asks for a retry (DID_SOFT_ERROR)",
		[0x0c] = "driver asks for an uncounted retry (DID_IMM_RETRY)",
		[0x0d] = "driver asks for a requeue (DID_REQUEUE)",
		[0x0e] = "transport disrupted (DID_TRANSPORT_DISRUPTED)",
		[0x0f] = "transport gave up (DID_TRANSPORT_FAILFAST)",
		/* Linux 6.1 retired these four, and keeps their numbers free. */
		[0x10] = "target failed (DID_TARGET_FAILURE)",
		[0x11] = "path failed (DID_NEXUS_FAILURE)",
		[0x12] = "device out of space (DID_ALLOC_FAILURE)",
		[0x13] = "medium error (DID_MEDIUM_ERROR)",
		[0x14] = "unreliable path (DID_TRANSPORT_MARGINAL)",
	};

	return NAME_OR_HEX(names, host, "host byte", buf);
}

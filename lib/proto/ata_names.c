// SPDX-License-Identifier: GPL-2.0-or-later
/* The names of ATA commands and subcommands: ACS-5 and ZAC-2, with the obsolete ones still met. */
#include "proto/util.h"

enum {
	CMD_DSM = 0x06,
	CMD_DSM_XL = 0x07,
	CMD_READ_LOG = 0x2f,
	CMD_WRITE_LOG = 0x3f,
	CMD_READ_LOG_DMA = 0x47,
	CMD_ZAC_IN = 0x4a,
	CMD_WRITE_LOG_DMA = 0x57,
	CMD_NCQ_NON_DATA = 0x63,
	CMD_NCQ_SEND = 0x64,
	CMD_NCQ_RECEIVE = 0x65,
	CMD_MAX_ADDRESS = 0x78,
	CMD_ZAC_OUT = 0x9f,
	CMD_SMART = 0xb0,
	CMD_CONFIGURATION = 0xb1,
	CMD_SANITIZE = 0xb4,
	CMD_SET_FEATURES = 0xef,
};

enum {
	NCQ_RECEIVE_LOG = 0x01,
	NCQ_SEND_LOG = 0x02,
	SMART_SELF_TEST = 0xd4,
	SMART_READ_LOG = 0xd5,
	SMART_WRITE_LOG = 0xd6,
};

static const char *const commands[] = {
	[0x00] = "NOP",
	[0x03] = "CFA REQUEST EXTENDED ERROR",
	[0x06] = "DATA SET MANAGEMENT",
	[0x07] = "DATA SET MANAGEMENT XL",
	[0x08] = "DEVICE RESET",
	[0x0b] = "REQUEST SENSE DATA EXT",
	[0x10] = "RECALIBRATE",
	[0x12] = "GET PHYSICAL ELEMENT STATUS",
	[0x20] = "READ SECTORS",
	[0x21] = "READ SECTORS WITHOUT RETRY",
	[0x22] = "READ LONG",
	[0x23] = "READ LONG WITHOUT RETRY",
	[0x24] = "READ SECTORS EXT",
	[0x25] = "READ DMA EXT",
	[0x26] = "READ DMA QUEUED EXT",
	[0x27] = "READ NATIVE MAX ADDRESS EXT",
	[0x29] = "READ MULTIPLE EXT",
	[0x2a] = "READ STREAM DMA EXT",
	[0x2b] = "READ STREAM EXT",
	[0x2f] = "READ LOG EXT",
	[0x30] = "WRITE SECTORS",
	[0x31] = "WRITE SECTORS WITHOUT RETRY",
	[0x32] = "WRITE LONG",
	[0x33] = "WRITE LONG WITHOUT RETRY",
	[0x34] = "WRITE SECTORS EXT",
	[0x35] = "WRITE DMA EXT",
	[0x36] = "WRITE DMA QUEUED EXT",
	[0x37] = "SET MAX ADDRESS EXT",
	[0x38] = "CFA WRITE SECTORS WITHOUT ERASE",
	[0x39] = "WRITE MULTIPLE EXT",
	[0x3a] = "WRITE STREAM DMA EXT",
	[0x3b] = "WRITE STREAM EXT",
	[0x3c] = "WRITE VERIFY",
	[0x3d] = "WRITE DMA FUA EXT",
	[0x3e] = "WRITE DMA QUEUED FUA EXT",
	[0x3f] = "WRITE LOG EXT",
	[0x40] = "READ VERIFY SECTORS",
	[0x41] = "READ VERIFY SECTORS WITHOUT RETRY",
	[0x42] = "READ VERIFY SECTORS EXT",
	[0x44] = "ZERO EXT",
	[0x45] = "WRITE UNCORRECTABLE EXT",
	[0x47] = "READ LOG DMA EXT",
	[0x4a] = "ZAC MANAGEMENT IN",
	[0x51] = "CONFIGURE STREAM",
	[0x57] = "WRITE LOG DMA EXT",
	[0x5b] = "TRUSTED NON-DATA",
	[0x5c] = "TRUSTED RECEIVE",
	[0x5d] = "TRUSTED RECEIVE DMA",
	[0x5e] = "TRUSTED SEND",
	[0x5f] = "TRUSTED SEND DMA",
	[0x60] = "READ FPDMA QUEUED",
	[0x61] = "WRITE FPDMA QUEUED",
	[0x63] = "NCQ NON-DATA",
	[0x64] = "SEND FPDMA QUEUED",
	[0x65] = "RECEIVE FPDMA QUEUED",
	[0x70] = "SEEK",
	[0x77] = "SET DATE & TIME EXT",
	[0x78] = "ACCESSIBLE MAX ADDRESS CONFIGURATION",
	[0x7c] = "REMOVE ELEMENT AND TRUNCATE",
	[0x7d] = "RESTORE ELEMENTS AND REBUILD",
	[0x7e] = "REMOVE ELEMENT AND MODIFY ZONES",
	[0x87] = "CFA TRANSLATE SECTOR",
	[0x90] = "EXECUTE DEVICE DIAGNOSTIC",
	[0x91] = "INITIALIZE DEVICE PARAMETERS",
	[0x92] = "DOWNLOAD MICROCODE",
	[0x93] = "DOWNLOAD MICROCODE DMA",
	[0x96] = "MUTATE EXT",
	[0x9f] = "ZAC MANAGEMENT OUT",
	[0xa0] = "PACKET",
	[0xa1] = "IDENTIFY PACKET DEVICE",
	[0xa2] = "SERVICE",
	[0xb0] = "SMART",
	[0xb1] = "DEVICE CONFIGURATION",
	[0xb2] = "SET SECTOR CONFIGURATION EXT",
	[0xb4] = "SANITIZE DEVICE",
	[0xb6] = "NV CACHE",
	[0xc0] = "CFA ERASE SECTORS",
	[0xc4] = "READ MULTIPLE",
	[0xc5] = "WRITE MULTIPLE",
	[0xc6] = "SET MULTIPLE MODE",
	[0xc7] = "READ DMA QUEUED",
	[0xc8] = "READ DMA",
	[0xc9] = "READ DMA WITHOUT RETRY",
	[0xca] = "WRITE DMA",
	[0xcb] = "WRITE DMA WITHOUT RETRY",
	[0xcc] = "WRITE DMA QUEUED",
	[0xcd] = "CFA WRITE MULTIPLE WITHOUT ERASE",
	[0xce] = "WRITE MULTIPLE FUA EXT",
	[0xd1] = "CHECK MEDIA CARD TYPE",
	[0xda] = "GET MEDIA STATUS",
	[0xde] = "MEDIA LOCK",
	[0xdf] = "MEDIA UNLOCK",
	[0xe0] = "STANDBY IMMEDIATE",
	[0xe1] = "IDLE IMMEDIATE",
	[0xe2] = "STANDBY",
	[0xe3] = "IDLE",
	[0xe4] = "READ BUFFER",
	[0xe5] = "CHECK POWER MODE",
	[0xe6] = "SLEEP",
	[0xe7] = "FLUSH CACHE",
	[0xe8] = "WRITE BUFFER",
	[0xe9] = "READ BUFFER DMA",
	[0xea] = "FLUSH CACHE EXT",
	[0xeb] = "WRITE BUFFER DMA",
	[0xec] = "IDENTIFY DEVICE",
	[0xed] = "MEDIA EJECT",
	[0xef] = "SET FEATURES",
	[0xf1] = "SECURITY SET PASSWORD",
	[0xf2] = "SECURITY UNLOCK",
	[0xf3] = "SECURITY ERASE PREPARE",
	[0xf4] = "SECURITY ERASE UNIT",
	[0xf5] = "SECURITY FREEZE LOCK",
	[0xf6] = "SECURITY DISABLE PASSWORD",
	[0xf8] = "READ NATIVE MAX ADDRESS",
	[0xf9] = "SET MAX ADDRESS",
};

static const char *const smart[] = {
	[0xd0] = "SMART READ DATA",
	[0xd1] = "SMART READ THRESHOLDS",
	[0xd2] = "SMART ENABLE/DISABLE ATTRIBUTE AUTOSAVE",
	[0xd3] = "SMART SAVE ATTRIBUTE VALUES",
	[0xd4] = "SMART EXECUTE OFF-LINE IMMEDIATE",
	[0xd5] = "SMART READ LOG",
	[0xd6] = "SMART WRITE LOG",
	[0xd8] = "SMART ENABLE OPERATIONS",
	[0xd9] = "SMART DISABLE OPERATIONS",
	[0xda] = "SMART RETURN STATUS",
	[0xdb] = "SMART ENABLE/DISABLE AUTOMATIC OFF-LINE",
};

static const char *const configuration[] = {
	[0xc0] = "DEVICE CONFIGURATION RESTORE",
	[0xc1] = "DEVICE CONFIGURATION FREEZE LOCK",
	[0xc2] = "DEVICE CONFIGURATION IDENTIFY",
	[0xc3] = "DEVICE CONFIGURATION SET",
};

static const char *const max_address[] = {
	[0x00] = "GET NATIVE MAX ADDRESS EXT",
	[0x01] = "SET ACCESSIBLE MAX ADDRESS EXT",
	[0x02] = "FREEZE ACCESSIBLE MAX ADDRESS EXT",
};

static const char *const sanitize[] = {
	[0x00] = "SANITIZE STATUS EXT",	     [0x11] = "CRYPTO SCRAMBLE EXT",
	[0x12] = "BLOCK ERASE EXT",	     [0x14] = "OVERWRITE EXT",
	[0x20] = "SANITIZE FREEZE LOCK EXT", [0x40] = "SANITIZE ANTIFREEZE LOCK EXT",
};

static const char *const zac_in[] = {
	[0x00] = "REPORT ZONES EXT",
};

static const char *const zac_out[] = {
	[0x01] = "CLOSE ZONE EXT",
	[0x02] = "FINISH ZONE EXT",
	[0x03] = "OPEN ZONE EXT",
	[0x04] = "RESET WRITE POINTER EXT",
};

static const char *const ncq_non_data[] = {
	[0x00] = "NCQ NON-DATA, ABORT NCQ QUEUE",
	[0x01] = "NCQ NON-DATA, DEADLINE HANDLING",
	[0x02] = "NCQ NON-DATA, HYBRID DEMOTE BY SIZE",
	[0x03] = "NCQ NON-DATA, HYBRID CHANGE BY LBA RANGE",
	[0x04] = "NCQ NON-DATA, HYBRID CONTROL",
	[0x05] = "NCQ NON-DATA, SET FEATURES",
	[0x06] = "NCQ NON-DATA, ZERO EXT",
	[0x07] = "NCQ NON-DATA, ZAC MANAGEMENT OUT",
};

static const char *const ncq_send[] = {
	[0x00] = "SEND FPDMA QUEUED, DATA SET MANAGEMENT",
	[0x01] = "SEND FPDMA QUEUED, HYBRID EVICT",
	[0x02] = "SEND FPDMA QUEUED, WRITE LOG DMA EXT",
	[0x03] = "SEND FPDMA QUEUED, ZAC MANAGEMENT OUT",
	[0x04] = "SEND FPDMA QUEUED, DATA SET MANAGEMENT XL",
};

static const char *const ncq_receive[] = {
	[0x01] = "RECEIVE FPDMA QUEUED, READ LOG DMA EXT",
	[0x02] = "RECEIVE FPDMA QUEUED, ZAC MANAGEMENT IN",
};

static const char *const features[] = {
	[0x02] = "enable write cache",
	[0x03] = "set transfer mode",
	[0x05] = "enable advanced power management",
	[0x06] = "enable power-up in standby",
	[0x07] = "spin up",
	[0x0b] = "enable write-read-verify",
	[0x0d] = "command duration limits",
	[0x10] = "enable SATA feature",
	[0x41] = "enable free-fall control",
	[0x42] = "enable acoustic management",
	[0x4a] = "extended power conditions",
	[0x55] = "disable read look-ahead",
	[0x66] = "keep settings over a reset",
	[0x82] = "disable write cache",
	[0x85] = "disable advanced power management",
	[0x86] = "disable power-up in standby",
	[0x8b] = "disable write-read-verify",
	[0x90] = "disable SATA feature",
	[0xaa] = "enable read look-ahead",
	[0xc1] = "disable free-fall control",
	[0xc2] = "disable acoustic management",
	[0xc3] = "sense data reporting",
	[0xc4] = "sense data for successful NCQ commands",
	[0xcc] = "revert to defaults on a reset",
};

static const char *const logs[] = {
	[0x00] = "Log Directory",
	[0x01] = "Summary SMART Error",
	[0x02] = "Comprehensive SMART Error",
	[0x03] = "Extended Comprehensive SMART Error",
	[0x04] = "Device Statistics",
	[0x06] = "SMART Self-Test",
	[0x07] = "Extended SMART Self-Test",
	[0x08] = "Power Conditions",
	[0x09] = "Selective Self-Test",
	[0x0c] = "Pending Defects",
	[0x0d] = "LPS Mis-alignment",
	[0x0f] = "Sense Data for Successful NCQ Commands",
	[0x10] = "NCQ Command Error",
	[0x11] = "SATA Phy Event Counters",
	[0x12] = "NCQ Non-Data",
	[0x13] = "NCQ Send and Receive",
	[0x18] = "Command Duration Limits",
	[0x19] = "LBA Status",
	[0x24] = "Current Device Internal Status",
	[0x25] = "Saved Device Internal Status",
	[0x30] = "IDENTIFY DEVICE Data",
	[0x47] = "Concurrent Positioning Ranges",
	[0xe0] = "SCT Command/Status",
	[0xe1] = "SCT Data Transfer",
};

static const char *const self_tests[] = {
	[0x00] = "off-line data collection",
	[0x01] = "short self-test",
	[0x02] = "extended self-test",
	[0x03] = "conveyance self-test",
	[0x04] = "selective self-test",
	[0x7f] = "abort self-test",
	[0x81] = "short self-test, captive",
	[0x82] = "extended self-test, captive",
	[0x83] = "conveyance self-test, captive",
	[0x84] = "selective self-test, captive",
};

static unsigned int ncq_subcommand(const struct cmdrec_taskfile *tf)
{
	return tf->command == CMD_NCQ_NON_DATA ? tf->feature & 0xf : tf->hob_nsect & 0x1f;
}

const char *cmdrec_ata_name(const struct cmdrec_taskfile *tf, char buf[CMDREC_NAME_MAX])
{
	const char *name = NAME_OR_HEX(commands, tf->command, "ATA COMMAND", buf);

	switch (tf->command) {
	case CMD_ZAC_IN:
		return NAME_OR_HEX(zac_in, tf->feature, name, buf);
	case CMD_NCQ_NON_DATA:
		return NAME_OR_HEX(ncq_non_data, ncq_subcommand(tf), name, buf);
	case CMD_NCQ_SEND:
		return NAME_OR_HEX(ncq_send, ncq_subcommand(tf), name, buf);
	case CMD_NCQ_RECEIVE:
		return NAME_OR_HEX(ncq_receive, ncq_subcommand(tf), name, buf);
	case CMD_MAX_ADDRESS:
		return NAME_OR_HEX(max_address, tf->feature, name, buf);
	case CMD_ZAC_OUT:
		return NAME_OR_HEX(zac_out, tf->feature, name, buf);
	case CMD_SMART:
		return NAME_OR_HEX(smart, tf->feature, name, buf);
	case CMD_CONFIGURATION:
		return NAME_OR_HEX(configuration, tf->feature, name, buf);
	case CMD_SANITIZE:
		return NAME_OR_HEX(sanitize, tf->hob_feature << 8 | tf->feature, name, buf);
	default:
		return name;
	}
}

static bool is_log_command(const struct cmdrec_taskfile *tf)
{
	switch (tf->command) {
	case CMD_READ_LOG:
	case CMD_READ_LOG_DMA:
	case CMD_WRITE_LOG:
	case CMD_WRITE_LOG_DMA:
		return true;
	case CMD_NCQ_SEND:
		return ncq_subcommand(tf) == NCQ_SEND_LOG;
	case CMD_NCQ_RECEIVE:
		return ncq_subcommand(tf) == NCQ_RECEIVE_LOG;
	case CMD_SMART:
		return tf->feature == SMART_READ_LOG || tf->feature == SMART_WRITE_LOG;
	default:
		return false;
	}
}

const char *cmdrec_ata_detail(const struct cmdrec_taskfile *tf, char buf[CMDREC_NAME_MAX])
{
	if (is_log_command(tf)) {
		const char *name = LOOKUP(logs, tf->lbal);

		return name ? cmdrec_namef(buf, "log 0x%02x (%s)", tf->lbal, name) :
			      cmdrec_namef(buf, "log 0x%02x", tf->lbal);
	}
	if (tf->command == CMD_SET_FEATURES)
		return NAME_OR_HEX(features, tf->feature, "subcommand", buf);
	if (tf->command == CMD_SMART && tf->feature == SMART_SELF_TEST)
		return NAME_OR_HEX(self_tests, tf->lbal, "routine", buf);
	if ((tf->command == CMD_DSM || tf->command == CMD_DSM_XL) && tf->feature & 1)
		return "TRIM";
	return NULL;
}

// SPDX-License-Identifier: GPL-2.0-or-later
/* The ATA commands and subcommands of ACS-5 and ZAC-2, with the obsolete ones still in use. */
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

const struct cmdrec_ata_opcode cmdrec_ata_opcodes[256] = {
	[0x00] = { .name = "NOP" },
	[0x03] = { .name = "CFA REQUEST EXTENDED ERROR" },
	[0x06] = { .name = "DATA SET MANAGEMENT", .op = CMDREC_OP_DISCARD },
	[0x07] = { .name = "DATA SET MANAGEMENT XL", .op = CMDREC_OP_DISCARD },
	[0x08] = { .name = "DEVICE RESET" },
	[0x0b] = { .name = "REQUEST SENSE DATA EXT" },
	[0x10] = { .name = "RECALIBRATE" },
	[0x12] = { .name = "GET PHYSICAL ELEMENT STATUS" },
	[0x20] = { "READ SECTORS", ATA_LBA28, CMDREC_OP_READ },
	[0x21] = { .name = "READ SECTORS WITHOUT RETRY", .addressing = ATA_LBA28 },
	[0x22] = { .name = "READ LONG", .addressing = ATA_LBA28 },
	[0x23] = { .name = "READ LONG WITHOUT RETRY", .addressing = ATA_LBA28 },
	[0x24] = { "READ SECTORS EXT", ATA_LBA48, CMDREC_OP_READ },
	[0x25] = { "READ DMA EXT", ATA_LBA48, CMDREC_OP_READ },
	[0x26] = { .name = "READ DMA QUEUED EXT", .addressing = ATA_QUEUED },
	[0x27] = { .name = "READ NATIVE MAX ADDRESS EXT" },
	[0x29] = { "READ MULTIPLE EXT", ATA_LBA48, CMDREC_OP_READ },
	[0x2a] = { .name = "READ STREAM DMA EXT", .addressing = ATA_LBA48 },
	[0x2b] = { .name = "READ STREAM EXT", .addressing = ATA_LBA48 },
	[0x2f] = { .name = "READ LOG EXT" },
	[0x30] = { "WRITE SECTORS", ATA_LBA28, CMDREC_OP_WRITE },
	[0x31] = { .name = "WRITE SECTORS WITHOUT RETRY", .addressing = ATA_LBA28 },
	[0x32] = { .name = "WRITE LONG", .addressing = ATA_LBA28 },
	[0x33] = { .name = "WRITE LONG WITHOUT RETRY", .addressing = ATA_LBA28 },
	[0x34] = { "WRITE SECTORS EXT", ATA_LBA48, CMDREC_OP_WRITE },
	[0x35] = { "WRITE DMA EXT", ATA_LBA48, CMDREC_OP_WRITE },
	[0x36] = { .name = "WRITE DMA QUEUED EXT", .addressing = ATA_QUEUED },
	[0x37] = { .name = "SET MAX ADDRESS EXT" },
	[0x38] = { .name = "CFA WRITE SECTORS WITHOUT ERASE", .addressing = ATA_LBA28 },
	[0x39] = { "WRITE MULTIPLE EXT", ATA_LBA48, CMDREC_OP_WRITE },
	[0x3a] = { .name = "WRITE STREAM DMA EXT", .addressing = ATA_LBA48 },
	[0x3b] = { .name = "WRITE STREAM EXT", .addressing = ATA_LBA48 },
	[0x3c] = { .name = "WRITE VERIFY", .addressing = ATA_LBA28 },
	[0x3d] = { "WRITE DMA FUA EXT", ATA_LBA48, CMDREC_OP_WRITE },
	[0x3e] = { .name = "WRITE DMA QUEUED FUA EXT", .addressing = ATA_QUEUED },
	[0x3f] = { .name = "WRITE LOG EXT" },
	[0x40] = { .name = "READ VERIFY SECTORS", .addressing = ATA_LBA28 },
	[0x41] = { .name = "READ VERIFY SECTORS WITHOUT RETRY", .addressing = ATA_LBA28 },
	[0x42] = { .name = "READ VERIFY SECTORS EXT", .addressing = ATA_LBA48 },
	[0x44] = { .name = "ZERO EXT", .addressing = ATA_LBA48 },
	[0x45] = { .name = "WRITE UNCORRECTABLE EXT", .addressing = ATA_LBA48 },
	[0x47] = { .name = "READ LOG DMA EXT" },
	[0x4a] = { .name = "ZAC MANAGEMENT IN", .addressing = ATA_START48 },
	[0x51] = { .name = "CONFIGURE STREAM" },
	[0x57] = { .name = "WRITE LOG DMA EXT" },
	[0x5b] = { .name = "TRUSTED NON-DATA" },
	[0x5c] = { .name = "TRUSTED RECEIVE" },
	[0x5d] = { .name = "TRUSTED RECEIVE DMA" },
	[0x5e] = { .name = "TRUSTED SEND" },
	[0x5f] = { .name = "TRUSTED SEND DMA" },
	[0x60] = { "READ FPDMA QUEUED", ATA_QUEUED, CMDREC_OP_READ },
	[0x61] = { "WRITE FPDMA QUEUED", ATA_QUEUED, CMDREC_OP_WRITE },
	[0x63] = { .name = "NCQ NON-DATA" },
	[0x64] = { .name = "SEND FPDMA QUEUED" },
	[0x65] = { .name = "RECEIVE FPDMA QUEUED" },
	[0x70] = { .name = "SEEK", .addressing = ATA_START28 },
	[0x77] = { .name = "SET DATE & TIME EXT" },
	[0x78] = { .name = "ACCESSIBLE MAX ADDRESS CONFIGURATION" },
	[0x7c] = { .name = "REMOVE ELEMENT AND TRUNCATE" },
	[0x7d] = { .name = "RESTORE ELEMENTS AND REBUILD" },
	[0x7e] = { .name = "REMOVE ELEMENT AND MODIFY ZONES" },
	[0x87] = { .name = "CFA TRANSLATE SECTOR", .addressing = ATA_START28 },
	[0x90] = { .name = "EXECUTE DEVICE DIAGNOSTIC" },
	[0x91] = { .name = "INITIALIZE DEVICE PARAMETERS" },
	[0x92] = { .name = "DOWNLOAD MICROCODE" },
	[0x93] = { .name = "DOWNLOAD MICROCODE DMA" },
	[0x96] = { .name = "MUTATE EXT" },
	[0x9f] = { .name = "ZAC MANAGEMENT OUT", .addressing = ATA_ZONE },
	[0xa0] = { .name = "PACKET" },
	[0xa1] = { .name = "IDENTIFY PACKET DEVICE" },
	[0xa2] = { .name = "SERVICE" },
	[0xb0] = { .name = "SMART" },
	[0xb1] = { .name = "DEVICE CONFIGURATION" },
	[0xb2] = { .name = "SET SECTOR CONFIGURATION EXT" },
	[0xb4] = { .name = "SANITIZE DEVICE" },
	[0xb6] = { .name = "NV CACHE" },
	[0xc0] = { .name = "CFA ERASE SECTORS", .addressing = ATA_LBA28 },
	[0xc4] = { "READ MULTIPLE", ATA_LBA28, CMDREC_OP_READ },
	[0xc5] = { "WRITE MULTIPLE", ATA_LBA28, CMDREC_OP_WRITE },
	[0xc6] = { .name = "SET MULTIPLE MODE" },
	[0xc7] = { .name = "READ DMA QUEUED", .addressing = ATA_QUEUED28 },
	[0xc8] = { "READ DMA", ATA_LBA28, CMDREC_OP_READ },
	[0xc9] = { .name = "READ DMA WITHOUT RETRY", .addressing = ATA_LBA28 },
	[0xca] = { "WRITE DMA", ATA_LBA28, CMDREC_OP_WRITE },
	[0xcb] = { .name = "WRITE DMA WITHOUT RETRY", .addressing = ATA_LBA28 },
	[0xcc] = { .name = "WRITE DMA QUEUED", .addressing = ATA_QUEUED28 },
	[0xcd] = { .name = "CFA WRITE MULTIPLE WITHOUT ERASE", .addressing = ATA_LBA28 },
	[0xce] = { "WRITE MULTIPLE FUA EXT", ATA_LBA48, CMDREC_OP_WRITE },
	[0xd1] = { .name = "CHECK MEDIA CARD TYPE" },
	[0xda] = { .name = "GET MEDIA STATUS" },
	[0xde] = { .name = "MEDIA LOCK" },
	[0xdf] = { .name = "MEDIA UNLOCK" },
	[0xe0] = { .name = "STANDBY IMMEDIATE" },
	[0xe1] = { .name = "IDLE IMMEDIATE" },
	[0xe2] = { .name = "STANDBY" },
	[0xe3] = { .name = "IDLE" },
	[0xe4] = { .name = "READ BUFFER" },
	[0xe5] = { .name = "CHECK POWER MODE" },
	[0xe6] = { .name = "SLEEP" },
	[0xe7] = { .name = "FLUSH CACHE", .op = CMDREC_OP_FLUSH },
	[0xe8] = { .name = "WRITE BUFFER" },
	[0xe9] = { .name = "READ BUFFER DMA" },
	[0xea] = { .name = "FLUSH CACHE EXT", .op = CMDREC_OP_FLUSH },
	[0xeb] = { .name = "WRITE BUFFER DMA" },
	[0xec] = { .name = "IDENTIFY DEVICE" },
	[0xed] = { .name = "MEDIA EJECT" },
	[0xef] = { .name = "SET FEATURES" },
	[0xf1] = { .name = "SECURITY SET PASSWORD" },
	[0xf2] = { .name = "SECURITY UNLOCK" },
	[0xf3] = { .name = "SECURITY ERASE PREPARE" },
	[0xf4] = { .name = "SECURITY ERASE UNIT" },
	[0xf5] = { .name = "SECURITY FREEZE LOCK" },
	[0xf6] = { .name = "SECURITY DISABLE PASSWORD" },
	[0xf8] = { .name = "READ NATIVE MAX ADDRESS" },
	[0xf9] = { .name = "SET MAX ADDRESS" },
};

/* The commands that go by the name of their subcommand. */
static const struct {
	uint8_t command, code;
	const char *name;
} subcommands[] = {
	{ CMD_ZAC_IN, 0x00, "REPORT ZONES EXT" },
	{ CMD_NCQ_NON_DATA, 0x00, "NCQ NON-DATA, ABORT NCQ QUEUE" },
	{ CMD_NCQ_NON_DATA, 0x01, "NCQ NON-DATA, DEADLINE HANDLING" },
	{ CMD_NCQ_NON_DATA, 0x02, "NCQ NON-DATA, HYBRID DEMOTE BY SIZE" },
	{ CMD_NCQ_NON_DATA, 0x03, "NCQ NON-DATA, HYBRID CHANGE BY LBA RANGE" },
	{ CMD_NCQ_NON_DATA, 0x04, "NCQ NON-DATA, HYBRID CONTROL" },
	{ CMD_NCQ_NON_DATA, 0x05, "NCQ NON-DATA, SET FEATURES" },
	{ CMD_NCQ_NON_DATA, 0x06, "NCQ NON-DATA, ZERO EXT" },
	{ CMD_NCQ_NON_DATA, 0x07, "NCQ NON-DATA, ZAC MANAGEMENT OUT" },
	{ CMD_NCQ_SEND, 0x00, "SEND FPDMA QUEUED, DATA SET MANAGEMENT" },
	{ CMD_NCQ_SEND, 0x01, "SEND FPDMA QUEUED, HYBRID EVICT" },
	{ CMD_NCQ_SEND, 0x02, "SEND FPDMA QUEUED, WRITE LOG DMA EXT" },
	{ CMD_NCQ_SEND, 0x03, "SEND FPDMA QUEUED, ZAC MANAGEMENT OUT" },
	{ CMD_NCQ_SEND, 0x04, "SEND FPDMA QUEUED, DATA SET MANAGEMENT XL" },
	{ CMD_NCQ_RECEIVE, 0x01, "RECEIVE FPDMA QUEUED, READ LOG DMA EXT" },
	{ CMD_NCQ_RECEIVE, 0x02, "RECEIVE FPDMA QUEUED, ZAC MANAGEMENT IN" },
	{ CMD_MAX_ADDRESS, 0x00, "GET NATIVE MAX ADDRESS EXT" },
	{ CMD_MAX_ADDRESS, 0x01, "SET ACCESSIBLE MAX ADDRESS EXT" },
	{ CMD_MAX_ADDRESS, 0x02, "FREEZE ACCESSIBLE MAX ADDRESS EXT" },
	{ CMD_ZAC_OUT, 0x01, "CLOSE ZONE EXT" },
	{ CMD_ZAC_OUT, 0x02, "FINISH ZONE EXT" },
	{ CMD_ZAC_OUT, 0x03, "OPEN ZONE EXT" },
	{ CMD_ZAC_OUT, 0x04, "RESET WRITE POINTER EXT" },
	{ CMD_SMART, 0xd0, "SMART READ DATA" },
	{ CMD_SMART, 0xd1, "SMART READ THRESHOLDS" },
	{ CMD_SMART, 0xd2, "SMART ENABLE/DISABLE ATTRIBUTE AUTOSAVE" },
	{ CMD_SMART, 0xd3, "SMART SAVE ATTRIBUTE VALUES" },
	{ CMD_SMART, 0xd4, "SMART EXECUTE OFF-LINE IMMEDIATE" },
	{ CMD_SMART, 0xd5, "SMART READ LOG" },
	{ CMD_SMART, 0xd6, "SMART WRITE LOG" },
	{ CMD_SMART, 0xd8, "SMART ENABLE OPERATIONS" },
	{ CMD_SMART, 0xd9, "SMART DISABLE OPERATIONS" },
	{ CMD_SMART, 0xda, "SMART RETURN STATUS" },
	{ CMD_SMART, 0xdb, "SMART ENABLE/DISABLE AUTOMATIC OFF-LINE" },
	{ CMD_CONFIGURATION, 0xc0, "DEVICE CONFIGURATION RESTORE" },
	{ CMD_CONFIGURATION, 0xc1, "DEVICE CONFIGURATION FREEZE LOCK" },
	{ CMD_CONFIGURATION, 0xc2, "DEVICE CONFIGURATION IDENTIFY" },
	{ CMD_CONFIGURATION, 0xc3, "DEVICE CONFIGURATION SET" },
	{ CMD_SANITIZE, 0x00, "SANITIZE STATUS EXT" },
	{ CMD_SANITIZE, 0x11, "CRYPTO SCRAMBLE EXT" },
	{ CMD_SANITIZE, 0x12, "BLOCK ERASE EXT" },
	{ CMD_SANITIZE, 0x14, "OVERWRITE EXT" },
	{ CMD_SANITIZE, 0x20, "SANITIZE FREEZE LOCK EXT" },
	{ CMD_SANITIZE, 0x40, "SANITIZE ANTIFREEZE LOCK EXT" },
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

static unsigned int subcommand_of(const struct cmdrec_taskfile *tf)
{
	if (tf->command == CMD_NCQ_SEND || tf->command == CMD_NCQ_RECEIVE)
		return tf->hob_nsect & 0x1f;
	if (tf->command == CMD_NCQ_NON_DATA)
		return tf->feature & 0xf;
	return tf->command == CMD_SANITIZE ? tf->hob_feature << 8 | tf->feature : tf->feature;
}

const char *cmdrec_ata_name(const struct cmdrec_taskfile *tf, char buf[CMDREC_NAME_MAX])
{
	const char *name = cmdrec_ata_opcodes[tf->command].name;
	bool has_subcommands = false;

	if (!name)
		return cmdrec_namef(buf, "ATA COMMAND 0x%02x", tf->command);
	for (size_t i = 0; i < TABLE_SIZE(subcommands); i++) {
		if (subcommands[i].command != tf->command)
			continue;
		if (subcommands[i].code == subcommand_of(tf))
			return subcommands[i].name;
		has_subcommands = true;
	}
	return has_subcommands ? cmdrec_namef(buf, "%s 0x%02x", name, subcommand_of(tf)) : name;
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
		return subcommand_of(tf) == NCQ_SEND_LOG;
	case CMD_NCQ_RECEIVE:
		return subcommand_of(tf) == NCQ_RECEIVE_LOG;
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

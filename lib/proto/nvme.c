// SPDX-License-Identifier: GPL-2.0-or-later
/* NVMe commands: the 2.1 base specification, and its NVM, zoned and key-value command sets. */
#include <endian.h>
#include <string.h>

#include "proto/util.h"

enum {
	IO_WRITE = 0x01,
	IO_READ = 0x02,
	IO_WRITE_UNCORRECTABLE = 0x04,
	IO_COMPARE = 0x05,
	IO_WRITE_ZEROES = 0x08,
	IO_VERIFY = 0x0c,
	IO_COPY = 0x19,
	IO_ZONE_RECEIVE = 0x7a,
	IO_ZONE_APPEND = 0x7d,
};

#define FCTYPE_AT 4
#define ALL_ZONES 0x100

static const char *const admin_commands[] = {
	[0x00] = "Delete I/O Submission Queue",
	[0x01] = "Create I/O Submission Queue",
	[0x02] = "Get Log Page",
	[0x04] = "Delete I/O Completion Queue",
	[0x05] = "Create I/O Completion Queue",
	[0x06] = "Identify",
	[0x08] = "Abort",
	[0x09] = "Set Features",
	[0x0a] = "Get Features",
	[0x0c] = "Asynchronous Event Request",
	[0x0d] = "Namespace Management",
	[0x10] = "Firmware Commit",
	[0x11] = "Firmware Image Download",
	[0x14] = "Device Self-test",
	[0x15] = "Namespace Attachment",
	[0x18] = "Keep Alive",
	[0x19] = "Directive Send",
	[0x1a] = "Directive Receive",
	[0x1c] = "Virtualization Management",
	[0x1d] = "NVMe-MI Send",
	[0x1e] = "NVMe-MI Receive",
	[0x20] = "Capacity Management",
	[0x21] = "Discovery Information Management",
	[0x22] = "Fabric Zoning Receive",
	[0x24] = "Lockdown",
	[0x25] = "Fabric Zoning Lookup",
	[0x28] = "Clear Exported NVM Resource Configuration",
	[0x29] = "Fabric Zoning Send",
	[0x2a] = "Create Exported NVM Subsystem",
	[0x2d] = "Manage Exported NVM Subsystem",
	[0x31] = "Manage Exported Namespace",
	[0x35] = "Manage Exported Port",
	[0x39] = "Send Discovery Log Page",
	[0x3d] = "Track Send",
	[0x3e] = "Track Receive",
	[0x41] = "Migration Send",
	[0x42] = "Migration Receive",
	[0x45] = "Controller Data Queue",
	[0x7c] = "Doorbell Buffer Config",
	[0x80] = "Format NVM",
	[0x81] = "Security Send",
	[0x82] = "Security Receive",
	[0x84] = "Sanitize",
	[0x85] = "Load Program",
	[0x86] = "Get LBA Status",
	[0x88] = "Program Activation Management",
	[0x89] = "Memory Range Set Management",
};

/* A command does not name its set, so key-value's Store and Retrieve pass for Write and Read. */
static const char *const io_commands[] = {
	[0x00] = "Flush",
	[0x01] = "Write",
	[0x02] = "Read",
	[0x04] = "Write Uncorrectable",
	[0x05] = "Compare",
	[0x06] = "Key Value List",
	[0x08] = "Write Zeroes",
	[0x09] = "Dataset Management",
	[0x0c] = "Verify",
	[0x0d] = "Reservation Register",
	[0x0e] = "Reservation Report",
	[0x10] = "Key Value Delete",
	[0x11] = "Reservation Acquire",
	[0x12] = "I/O Management Receive",
	[0x14] = "Key Value Exist",
	[0x15] = "Reservation Release",
	[0x18] = "Cancel",
	[0x19] = "Copy",
	[0x1d] = "I/O Management Send",
	[0x79] = "Zone Management Send",
	[0x7a] = "Zone Management Receive",
	[0x7d] = "Zone Append",
};

static const char *const fabrics_commands[] = {
	[0x00] = "Property Set",	   [0x01] = "Connect",
	[0x04] = "Property Get",	   [0x05] = "Authentication Send",
	[0x06] = "Authentication Receive", [0x08] = "Disconnect",
};

static const char *const identify_structures[] = {
	[0x00] = "Namespace",
	[0x01] = "Controller",
	[0x02] = "Active Namespace List",
	[0x03] = "Namespace Identification Descriptors",
	[0x04] = "NVM Set List",
	[0x05] = "Command Set Specific Namespace",
	[0x06] = "Command Set Specific Controller",
	[0x07] = "Command Set Specific Active Namespace List",
	[0x08] = "Command Set Independent Namespace",
	[0x09] = "Namespace User Data Format",
	[0x0a] = "Command Set Specific Namespace User Data Format",
	[0x10] = "Allocated Namespace List",
	[0x11] = "Allocated Namespace",
	[0x12] = "Namespace's Controller List",
	[0x13] = "Controller List",
	[0x14] = "Primary Controller Capabilities",
	[0x15] = "Secondary Controller List",
	[0x16] = "Namespace Granularity List",
	[0x17] = "UUID List",
	[0x18] = "Domain List",
	[0x19] = "Endurance Group List",
	[0x1a] = "Command Set Specific Allocated Namespace List",
	[0x1b] = "Command Set Specific Allocated Namespace",
	[0x1c] = "I/O Command Sets",
	[0x1d] = "Underlying Namespace List",
	[0x1e] = "Ports List",
	[0x1f] = "Command Set Independent Allocated Namespace",
	[0x20] = "Supported Controller State Formats",
};

static const char *const log_pages[] = {
	[0x00] = "Supported Log Pages",
	[0x01] = "Error Information",
	[0x02] = "SMART / Health Information",
	[0x03] = "Firmware Slot Information",
	[0x04] = "Changed Namespace List",
	[0x05] = "Commands Supported and Effects",
	[0x06] = "Device Self-test",
	[0x07] = "Telemetry Host-Initiated",
	[0x08] = "Telemetry Controller-Initiated",
	[0x09] = "Endurance Group Information",
	[0x0a] = "Predictable Latency Per NVM Set",
	[0x0b] = "Predictable Latency Event Aggregate",
	[0x0c] = "Asymmetric Namespace Access",
	[0x0d] = "Persistent Event Log",
	[0x0e] = "LBA Status Information",
	[0x0f] = "Endurance Group Event Aggregate",
	[0x10] = "Media Unit Status",
	[0x11] = "Supported Capacity Configuration List",
	[0x12] = "Feature Identifiers Supported and Effects",
	[0x13] = "NVMe-MI Commands Supported and Effects",
	[0x14] = "Command and Feature Lockdown",
	[0x15] = "Boot Partition",
	[0x16] = "Rotational Media Information",
	[0x17] = "Dispersed Namespace Participating NVM Subsystems",
	[0x18] = "Management Address List",
	[0x19] = "Physical Interface Receiver Eye Opening Measurement",
	[0x1a] = "Reachability Groups",
	[0x1b] = "Reachability Associations",
	[0x1c] = "Changed Allocated Namespace List",
	[0x20] = "FDP Configurations",
	[0x21] = "Reclaim Unit Handle Usage",
	[0x22] = "FDP Statistics",
	[0x23] = "FDP Events",
	[0x70] = "Discovery",
	[0x71] = "Host Discovery",
	[0x72] = "AVE Discovery",
	[0x73] = "Pull Model DDC Request",
	[0x80] = "Reservation Notification",
	[0x81] = "Sanitize Status",
	[0xbf] = "Changed Zone List",
};

static const char *const features[] = {
	[0x01] = "Arbitration",
	[0x02] = "Power Management",
	[0x03] = "LBA Range Type",
	[0x04] = "Temperature Threshold",
	[0x05] = "Error Recovery",
	[0x06] = "Volatile Write Cache",
	[0x07] = "Number of Queues",
	[0x08] = "Interrupt Coalescing",
	[0x09] = "Interrupt Vector Configuration",
	[0x0a] = "Write Atomicity Normal",
	[0x0b] = "Asynchronous Event Configuration",
	[0x0c] = "Autonomous Power State Transition",
	[0x0d] = "Host Memory Buffer",
	[0x0e] = "Timestamp",
	[0x0f] = "Keep Alive Timer",
	[0x10] = "Host Controlled Thermal Management",
	[0x11] = "Non-Operational Power State Config",
	[0x12] = "Read Recovery Level Config",
	[0x13] = "Predictable Latency Mode Config",
	[0x14] = "Predictable Latency Mode Window",
	[0x15] = "LBA Status Information Attributes",
	[0x16] = "Host Behavior Support",
	[0x17] = "Sanitize Config",
	[0x18] = "Endurance Group Event Configuration",
	[0x19] = "I/O Command Set Profile",
	[0x1a] = "Spinup Control",
	[0x1b] = "Power Loss Signaling Config",
	[0x1c] = "Performance Characteristics",
	[0x1d] = "Flexible Data Placement",
	[0x1e] = "Flexible Data Placement Events",
	[0x1f] = "Namespace Admin Label",
	[0x20] = "Key Value Configuration",
	[0x21] = "Controller Data Queue",
	[0x78] = "Embedded Management Controller Address",
	[0x79] = "Host Management Agent Address",
	[0x7d] = "Enhanced Controller Metadata",
	[0x7e] = "Controller Metadata",
	[0x7f] = "Namespace Metadata",
	[0x80] = "Software Progress Marker",
	[0x81] = "Host Identifier",
	[0x82] = "Reservation Notification Mask",
	[0x83] = "Reservation Persistence",
	[0x84] = "Namespace Write Protection Config",
	[0x85] = "Boot Partition Write Protection Config",
};

static const char *const self_tests[] = {
	[0x01] = "short self-test",
	[0x02] = "extended self-test",
	[0x0f] = "abort self-test",
};

static const char *const zone_actions[] = {
	[0x01] = "Close Zone", [0x02] = "Finish Zone",	[0x03] = "Open Zone",
	[0x04] = "Reset Zone", [0x05] = "Offline Zone", [0x10] = "Set Zone Descriptor Extension",
};

static uint32_t dword(const uint8_t *cmd, size_t index)
{
	uint32_t value;

	memcpy(&value, cmd + 4 * index, sizeof(value));
	return le32toh(value);
}

bool cmdrec_nvme_extent(const uint8_t cmd[CMDREC_NVME_CMD_SIZE], bool admin,
			struct cmdrec_extent *extent)
{
	extent->lba = (uint64_t)dword(cmd, 11) << 32 | dword(cmd, 10);
	extent->blocks = admin ? dword(cmd, 13) & 0xffff : 0;
	if (admin)
		return cmd[0] == NVME_GET_LBA_STATUS;

	switch (cmd[0]) {
	case IO_WRITE:
	case IO_READ:
	case IO_WRITE_UNCORRECTABLE:
	case IO_COMPARE:
	case IO_WRITE_ZEROES:
	case IO_VERIFY:
	case IO_ZONE_APPEND:
		extent->blocks = (dword(cmd, 12) & 0xffff) + 1;
		return true;
	case IO_COPY: /* where it copies to; how much is in its data */
	case IO_ZONE_RECEIVE:
		return true;
	case NVME_ZONE_SEND:
		return !(dword(cmd, 13) & ALL_ZONES);
	default:
		return false;
	}
}

const char *cmdrec_nvme_name(const uint8_t cmd[CMDREC_NVME_CMD_SIZE], bool admin,
			     char buf[CMDREC_NAME_MAX])
{
	if (cmd[0] == NVME_FABRICS)
		return NAME_OR_HEX(fabrics_commands, cmd[FCTYPE_AT], "Fabrics Command", buf);
	if (cmdrec_nvme_is_vendor(cmd[0], admin))
		return cmdrec_namef(buf, "Vendor Specific 0x%02x", cmd[0]);
	if (admin)
		return NAME_OR_HEX(admin_commands, cmd[0], "Admin Command", buf);
	return NAME_OR_HEX(io_commands, cmd[0], "I/O Command", buf);
}

static const char *admin_detail(uint8_t opcode, uint32_t cdw10, char buf[CMDREC_NAME_MAX])
{
	switch (opcode) {
	case NVME_DELETE_SQ:
	case NVME_CREATE_SQ:
	case NVME_DELETE_CQ:
	case NVME_CREATE_CQ:
		return cmdrec_namef(buf, "queue %u", cdw10 & 0xffff);
	case NVME_GET_LOG_PAGE:
		return NAME_OR_HEX(log_pages, cdw10 & 0xff, "log page", buf);
	case NVME_IDENTIFY:
		return NAME_OR_HEX(identify_structures, cdw10 & 0xff, "CNS", buf);
	case NVME_ABORT:
		return cmdrec_namef(buf, "sqid %u, cid 0x%04x", cdw10 & 0xffff, cdw10 >> 16);
	case NVME_SET_FEATURES:
	case NVME_GET_FEATURES:
		return NAME_OR_HEX(features, cdw10 & 0xff, "feature", buf);
	case NVME_SELF_TEST:
		return NAME_OR_HEX(self_tests, cdw10 & 0xf, "self-test", buf);
	default:
		return NULL;
	}
}

const char *cmdrec_nvme_detail(const uint8_t cmd[CMDREC_NVME_CMD_SIZE], bool admin,
			       char buf[CMDREC_NAME_MAX])
{
	if (admin)
		return admin_detail(cmd[0], dword(cmd, 10), buf);
	if (cmd[0] == NVME_ZONE_SEND)
		return NAME_OR_HEX(zone_actions, dword(cmd, 13) & 0xff, "zone action", buf);
	return NULL;
}

// SPDX-License-Identifier: GPL-2.0-or-later
/* What an NVMe 2.0 controller answers: statuses and asynchronous events. */
#include "proto/util.h"

enum {
	SCT_GENERIC,
	SCT_COMMAND,
	SCT_MEDIA,
	SCT_PATH,
	SCT_VENDOR = 7
};
enum {
	EVENT_ERROR,
	EVENT_HEALTH,
	EVENT_NOTICE,
	EVENT_IMMEDIATE,
	EVENT_IO = 6,
	EVENT_VENDOR
};

#define FIRST_SET_SPECIFIC    0x80
#define FIRST_VENDOR_SPECIFIC 0xc0

static const char *const generic[] = {
	[0x00] = "Successful Completion",
	[0x01] = "Invalid Command Opcode",
	[0x02] = "Invalid Field in Command",
	[0x03] = "Command ID Conflict",
	[0x04] = "Data Transfer Error",
	[0x05] = "Commands Aborted due to Power Loss Notification",
	[0x06] = "Internal Error",
	[0x07] = "Command Abort Requested",
	[0x08] = "Command Aborted due to SQ Deletion",
	[0x09] = "Command Aborted due to Failed Fused Command",
	[0x0a] = "Command Aborted due to Missing Fused Command",
	[0x0b] = "Invalid Namespace or Format",
	[0x0c] = "Command Sequence Error",
	[0x0d] = "Invalid SGL Segment Descriptor",
	[0x0e] = "Invalid Number of SGL Descriptors",
	[0x0f] = "Data SGL Length Invalid",
	[0x10] = "Metadata SGL Length Invalid",
	[0x11] = "SGL Descriptor Type Invalid",
	[0x12] = "Invalid Use of Controller Memory Buffer",
	[0x13] = "PRP Offset Invalid",
	[0x14] = "Atomic Write Unit Exceeded",
	[0x15] = "Operation Denied",
	[0x16] = "SGL Offset Invalid",
	[0x18] = "Host Identifier Inconsistent Format",
	[0x19] = "Keep Alive Timer Expired",
	[0x1a] = "Keep Alive Timeout Invalid",
	[0x1b] = "Command Aborted due to Preempt and Abort",
	[0x1c] = "Sanitize Failed",
	[0x1d] = "Sanitize In Progress",
	[0x1e] = "SGL Data Block Granularity Invalid",
	[0x1f] = "Command Not Supported for Queue in CMB",
	[0x20] = "Namespace is Write Protected",
	[0x21] = "Command Interrupted",
	[0x22] = "Transient Transport Error",
	[0x23] = "Command Prohibited by Command and Feature Lockdown",
	[0x24] = "Admin Command Media Not Ready",
	[0x80] = "LBA Out of Range",
	[0x81] = "Capacity Exceeded",
	[0x82] = "Namespace Not Ready",
	[0x83] = "Reservation Conflict",
	[0x84] = "Format In Progress",
	[0x85] = "Invalid Value Size",
	[0x86] = "Invalid Key Size",
	[0x87] = "KV Key Does Not Exist",
	[0x88] = "Unrecovered Error",
	[0x89] = "Key Exists",
};

static const char *const command_specific[] = {
	[0x00] = "Completion Queue Invalid",
	[0x01] = "Invalid Queue Identifier",
	[0x02] = "Invalid Queue Size",
	[0x03] = "Abort Command Limit Exceeded",
	[0x05] = "Asynchronous Event Request Limit Exceeded",
	[0x06] = "Invalid Firmware Slot",
	[0x07] = "Invalid Firmware Image",
	[0x08] = "Invalid Interrupt Vector",
	[0x09] = "Invalid Log Page",
	[0x0a] = "Invalid Format",
	[0x0b] = "Firmware Activation Requires Conventional Reset",
	[0x0c] = "Invalid Queue Deletion",
	[0x0d] = "Feature Identifier Not Saveable",
	[0x0e] = "Feature Not Changeable",
	[0x0f] = "Feature Not Namespace Specific",
	[0x10] = "Firmware Activation Requires NVM Subsystem Reset",
	[0x11] = "Firmware Activation Requires Controller Level Reset",
	[0x12] = "Firmware Activation Requires Maximum Time Violation",
	[0x13] = "Firmware Activation Prohibited",
	[0x14] = "Overlapping Range",
	[0x15] = "Namespace Insufficient Capacity",
	[0x16] = "Namespace Identifier Unavailable",
	[0x18] = "Namespace Already Attached",
	[0x19] = "Namespace Is Private",
	[0x1a] = "Namespace Not Attached",
	[0x1b] = "Thin Provisioning Not Supported",
	[0x1c] = "Controller List Invalid",
	[0x1d] = "Device Self-test In Progress",
	[0x1e] = "Boot Partition Write Prohibited",
	[0x1f] = "Invalid Controller Identifier",
	[0x20] = "Invalid Secondary Controller State",
	[0x21] = "Invalid Number of Controller Resources",
	[0x22] = "Invalid Resource Identifier",
	[0x23] = "Sanitize Prohibited While Persistent Memory Region is Enabled",
	[0x24] = "ANA Group Identifier Invalid",
	[0x25] = "ANA Attach Failed",
	[0x26] = "Insufficient Capacity",
	[0x27] = "Namespace Attachment Limit Exceeded",
	[0x28] = "Prohibition of Command Execution Not Supported",
	[0x29] = "I/O Command Set Not Supported",
	[0x2a] = "I/O Command Set Not Enabled",
	[0x2b] = "I/O Command Set Combination Rejected",
	[0x2c] = "Invalid I/O Command Set",
	[0x2d] = "Identifier Unavailable",
	[0x80] = "Conflicting Attributes",
	[0x81] = "Invalid Protection Information",
	[0x82] = "Attempted Write to Read Only Range",
	[0x83] = "Command Size Limit Exceeded",
	[0xb8] = "Zoned Boundary Error",
	[0xb9] = "Zone Is Full",
	[0xba] = "Zone Is Read Only",
	[0xbb] = "Zone Is Offline",
	[0xbc] = "Zone Invalid Write",
	[0xbd] = "Too Many Active Zones",
	[0xbe] = "Too Many Open Zones",
	[0xbf] = "Invalid Zone State Transition",
};

static const char *const fabrics[] = {
	[0x80] = "Incompatible Format",	       [0x81] = "Controller Busy",
	[0x82] = "Connect Invalid Parameters", [0x83] = "Connect Restart Discovery",
	[0x84] = "Connect Invalid Host",       [0x85] = "Invalid Queue Type",
	[0x90] = "Discover Restart",	       [0x91] = "Authentication Required",
};

static const char *const media[] = {
	[0x80] = "Write Fault",
	[0x81] = "Unrecovered Read Error",
	[0x82] = "End-to-end Guard Check Error",
	[0x83] = "End-to-end Application Tag Check Error",
	[0x84] = "End-to-end Reference Tag Check Error",
	[0x85] = "Compare Failure",
	[0x86] = "Access Denied",
	[0x87] = "Deallocated or Unwritten Logical Block",
	[0x88] = "End-to-end Storage Tag Check Error",
};

/* The last two never come from a drive: Linux gives them to commands that it ends itself. */
static const char *const path[] = {
	[0x00] = "Internal Path Error",
	[0x01] = "Asymmetric Access Persistent Loss",
	[0x02] = "Asymmetric Access Inaccessible",
	[0x03] = "Asymmetric Access Transition",
	[0x60] = "Controller Pathing Error",
	[0x70] = "Host Pathing Error",
	[0x71] = "Command Aborted By Host",
};

static const char *status_text(unsigned int type, unsigned int code, uint8_t opcode, bool admin)
{
	switch (type) {
	case SCT_GENERIC:
		return LOOKUP(generic, code);
	case SCT_COMMAND:
		if (cmdrec_nvme_is_vendor(opcode, admin))
			return NULL;
		if (opcode == NVME_FABRICS && code >= FIRST_SET_SPECIFIC)
			return LOOKUP(fabrics, code);
		return LOOKUP(command_specific, code);
	case SCT_MEDIA:
		return LOOKUP(media, code);
	case SCT_PATH:
		return LOOKUP(path, code);
	default:
		return NULL;
	}
}

const char *cmdrec_nvme_status_name(uint16_t status, uint8_t opcode, bool admin,
				    char buf[CMDREC_NAME_MAX])
{
	static const char *const notes[] = { "", " (More)", " (Do Not Retry)",
					     " (More, Do Not Retry)" };
	const char *note = notes[status / CMDREC_NVME_STATUS_MORE & 3];
	unsigned int type = status >> 8 & 7, code = status & 0xff;
	const char *name = status_text(type, code, opcode, admin);
	bool vendor = type == SCT_VENDOR || code >= FIRST_VENDOR_SPECIFIC;

	if (!name)
		return cmdrec_namef(buf, "%sStatus 0x%03x%s", vendor ? "Vendor Specific " : "",
				    status & CMDREC_NVME_STATUS_CODE, note);
	return *note ? cmdrec_namef(buf, "%s%s", name, note) : name;
}

static const char *const error_events[] = {
	[0x00] = "Write to Invalid Doorbell Register",
	[0x01] = "Invalid Doorbell Write Value",
	[0x02] = "Diagnostic Failure",
	[0x03] = "Persistent Internal Error",
	[0x04] = "Transient Internal Error",
	[0x05] = "Firmware Image Load Error",
};

static const char *const health_events[] = {
	[0x00] = "NVM Subsystem Reliability",
	[0x01] = "Temperature Threshold",
	[0x02] = "Spare Below Threshold",
};

static const char *const notices[] = {
	[0x00] = "Namespace Attribute Changed",
	[0x01] = "Firmware Activation Starting",
	[0x02] = "Telemetry Log Changed",
	[0x03] = "Asymmetric Namespace Access Change",
	[0x04] = "Predictable Latency Event Aggregate Log Change",
	[0x05] = "LBA Status Information Alert",
	[0x06] = "Endurance Group Event Aggregate Log Page Change",
	[0xef] = "Zone Descriptor Changed",
	[0xf0] = "Discovery Log Page Change",
};

static const char *const immediate_events[] = {
	[0x00] = "NVM Subsystem Normal Shutdown",
};

static const char *const io_events[] = {
	[0x00] = "Reservation Log Page Available",
	[0x01] = "Sanitize Operation Completed",
	[0x02] = "Sanitize Operation Completed With Unexpected Deallocation",
};

const char *cmdrec_nvme_event_name(uint32_t result, char buf[CMDREC_NAME_MAX])
{
	unsigned int type = result & 7, info = result >> 8 & 0xff;

	switch (type) {
	case EVENT_ERROR:
		return NAME_OR_HEX(error_events, info, "Error Event", buf);
	case EVENT_HEALTH:
		return NAME_OR_HEX(health_events, info, "Health Event", buf);
	case EVENT_NOTICE:
		return NAME_OR_HEX(notices, info, "Notice", buf);
	case EVENT_IMMEDIATE:
		return NAME_OR_HEX(immediate_events, info, "Immediate Event", buf);
	case EVENT_IO:
		return NAME_OR_HEX(io_events, info, "I/O Command Event", buf);
	case EVENT_VENDOR:
		return cmdrec_namef(buf, "Vendor Specific Event 0x%02x", info);
	default:
		return cmdrec_namef(buf, "Event 0x%02x of Type 0x%x", info, type);
	}
}

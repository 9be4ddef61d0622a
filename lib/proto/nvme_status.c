// SPDX-License-Identifier: GPL-2.0-or-later
/* What an NVMe 2.1 controller answers: statuses and asynchronous events. */
#include "proto/util.h"

#define SCT_COMMAND 1 /* the type of status whose meaning depends on the command */
#define SCT_VENDOR  7

#define FIRST_SET_SPECIFIC    0x80
#define FIRST_VENDOR_SPECIFIC 0xc0

/* By type and code. The types are 0 generic, 1 command specific, 2 media and 3 path. */
static const char *const statuses[] = {
	[0x000] = "Successful Completion",
	[0x001] = "Invalid Command Opcode",
	[0x002] = "Invalid Field in Command",
	[0x003] = "Command ID Conflict",
	[0x004] = "Data Transfer Error",
	[0x005] = "Commands Aborted due to Power Loss Notification",
	[0x006] = "Internal Error",
	[0x007] = "Command Abort Requested",
	[0x008] = "Command Aborted due to SQ Deletion",
	[0x009] = "Command Aborted due to Failed Fused Command",
	[0x00a] = "Command Aborted due to Missing Fused Command",
	[0x00b] = "Invalid Namespace or Format",
	[0x00c] = "Command Sequence Error",
	[0x00d] = "Invalid SGL Segment Descriptor",
	[0x00e] = "Invalid Number of SGL Descriptors",
	[0x00f] = "Data SGL Length Invalid",
	[0x010] = "Metadata SGL Length Invalid",
	[0x011] = "SGL Descriptor Type Invalid",
	[0x012] = "Invalid Use of Controller Memory Buffer",
	[0x013] = "PRP Offset Invalid",
	[0x014] = "Atomic Write Unit Exceeded",
	[0x015] = "Operation Denied",
	[0x016] = "SGL Offset Invalid",
	[0x018] = "Host Identifier Inconsistent Format",
	[0x019] = "Keep Alive Timer Expired",
	[0x01a] = "Keep Alive Timeout Invalid",
	[0x01b] = "Command Aborted due to Preempt and Abort",
	[0x01c] = "Sanitize Failed",
	[0x01d] = "Sanitize In Progress",
	[0x01e] = "SGL Data Block Granularity Invalid",
	[0x01f] = "Command Not Supported for Queue in CMB",
	[0x020] = "Namespace is Write Protected",
	[0x021] = "Command Interrupted",
	[0x022] = "Transient Transport Error",
	[0x023] = "Command Prohibited by Command and Feature Lockdown",
	[0x024] = "Admin Command Media Not Ready",
	[0x025] = "Invalid Key Tag",
	[0x026] = "Host Dispersed Namespace Support Not Enabled",
	[0x027] = "Host Identifier Not Initialized",
	[0x028] = "Incorrect Key",
	[0x029] = "FDP Disabled",
	[0x02a] = "Invalid Placement Handle List",
	[0x080] = "LBA Out of Range",
	[0x081] = "Capacity Exceeded",
	[0x082] = "Namespace Not Ready",
	[0x083] = "Reservation Conflict",
	[0x084] = "Format In Progress",
	[0x085] = "Invalid Value Size",
	[0x086] = "Invalid Key Size",
	[0x087] = "KV Key Does Not Exist",
	[0x088] = "Unrecovered Error",
	[0x089] = "Key Exists",
	[0x100] = "Completion Queue Invalid",
	[0x101] = "Invalid Queue Identifier",
	[0x102] = "Invalid Queue Size",
	[0x103] = "Abort Command Limit Exceeded",
	[0x105] = "Asynchronous Event Request Limit Exceeded",
	[0x106] = "Invalid Firmware Slot",
	[0x107] = "Invalid Firmware Image",
	[0x108] = "Invalid Interrupt Vector",
	[0x109] = "Invalid Log Page",
	[0x10a] = "Invalid Format",
	[0x10b] = "Firmware Activation Requires Conventional Reset",
	[0x10c] = "Invalid Queue Deletion",
	[0x10d] = "Feature Identifier Not Saveable",
	[0x10e] = "Feature Not Changeable",
	[0x10f] = "Feature Not Namespace Specific",
	[0x110] = "Firmware Activation Requires NVM Subsystem Reset",
	[0x111] = "Firmware Activation Requires Controller Level Reset",
	[0x112] = "Firmware Activation Requires Maximum Time Violation",
	[0x113] = "Firmware Activation Prohibited",
	[0x114] = "Overlapping Range",
	[0x115] = "Namespace Insufficient Capacity",
	[0x116] = "Namespace Identifier Unavailable",
	[0x118] = "Namespace Already Attached",
	[0x119] = "Namespace Is Private",
	[0x11a] = "Namespace Not Attached",
	[0x11b] = "Thin Provisioning Not Supported",
	[0x11c] = "Controller List Invalid",
	[0x11d] = "Device Self-test In Progress",
	[0x11e] = "Boot Partition Write Prohibited",
	[0x11f] = "Invalid Controller Identifier",
	[0x120] = "Invalid Secondary Controller State",
	[0x121] = "Invalid Number of Controller Resources",
	[0x122] = "Invalid Resource Identifier",
	[0x123] = "Sanitize Prohibited While Persistent Memory Region is Enabled",
	[0x124] = "ANA Group Identifier Invalid",
	[0x125] = "ANA Attach Failed",
	[0x126] = "Insufficient Capacity",
	[0x127] = "Namespace Attachment Limit Exceeded",
	[0x128] = "Prohibition of Command Execution Not Supported",
	[0x129] = "I/O Command Set Not Supported",
	[0x12a] = "I/O Command Set Not Enabled",
	[0x12b] = "I/O Command Set Combination Rejected",
	[0x12c] = "Invalid I/O Command Set",
	[0x12d] = "Identifier Unavailable",
	[0x12e] = "Namespace Is Dispersed",
	[0x12f] = "Invalid Discovery Information",
	[0x130] = "Zoning Data Structure Locked",
	[0x131] = "Zoning Data Structure Not Found",
	[0x132] = "Insufficient Discovery Resources",
	[0x133] = "Requested Function Disabled",
	[0x134] = "ZoneGroup Originator Invalid",
	[0x135] = "Invalid Host",
	[0x136] = "Invalid NVM Subsystem",
	[0x137] = "Invalid Controller Data Queue",
	[0x138] = "Not Enough Resources",
	[0x139] = "Controller Suspended",
	[0x13a] = "Controller Not Suspended",
	[0x13b] = "Controller Data Queue Full",
	[0x180] = "Conflicting Attributes",
	[0x181] = "Invalid Protection Information",
	[0x182] = "Attempted Write to Read Only Range",
	[0x183] = "Command Size Limit Exceeded",
	[0x184] = "Invalid Command ID",
	[0x185] = "Incompatible Namespace or Format",
	[0x186] = "Fast Copy Not Possible",
	[0x187] = "Overlapping I/O Range",
	[0x188] = "Namespace Not Reachable",
	[0x189] = "Insufficient Resources",
	[0x18a] = "Insufficient Program Resources",
	[0x18b] = "Invalid Memory Namespace",
	[0x18c] = "Invalid Memory Range Set",
	[0x18d] = "Invalid Memory Range Set Identifier",
	[0x18e] = "Invalid Program Data",
	[0x18f] = "Invalid Program Index",
	[0x190] = "Invalid Program Type",
	[0x191] = "Maximum Memory Ranges Exceeded",
	[0x192] = "Maximum Memory Range Sets Exceeded",
	[0x193] = "Maximum Programs Activated",
	[0x194] = "Maximum Program Bytes Exceeded",
	[0x195] = "Memory Range Set In Use",
	[0x196] = "No Program",
	[0x197] = "Overlapping Memory Ranges",
	[0x198] = "Program Not Activated",
	[0x199] = "Program In Use",
	[0x19a] = "Program Index Not Downloadable",
	[0x19b] = "Program Too Big",
	[0x19c] = "Successful Media Verification Read",
	[0x1b6] = "Invalid Zone Operation Request",
	[0x1b7] = "ZRWA Resources Unavailable",
	[0x1b8] = "Zoned Boundary Error",
	[0x1b9] = "Zone Is Full",
	[0x1ba] = "Zone Is Read Only",
	[0x1bb] = "Zone Is Offline",
	[0x1bc] = "Zone Invalid Write",
	[0x1bd] = "Too Many Active Zones",
	[0x1be] = "Too Many Open Zones",
	[0x1bf] = "Invalid Zone State Transition",
	[0x280] = "Write Fault",
	[0x281] = "Unrecovered Read Error",
	[0x282] = "End-to-end Guard Check Error",
	[0x283] = "End-to-end Application Tag Check Error",
	[0x284] = "End-to-end Reference Tag Check Error",
	[0x285] = "Compare Failure",
	[0x286] = "Access Denied",
	[0x287] = "Deallocated or Unwritten Logical Block",
	[0x288] = "End-to-end Storage Tag Check Error",
	[0x300] = "Internal Path Error",
	[0x301] = "Asymmetric Access Persistent Loss",
	[0x302] = "Asymmetric Access Inaccessible",
	[0x303] = "Asymmetric Access Transition",
	[0x360] = "Controller Pathing Error",
	/* These two never come from a drive: Linux gives them to commands that it ends itself. */
	[0x370] = "Host Pathing Error",
	[0x371] = "Command Aborted By Host",
};

static const char *const fabrics[] = {
	[0x80] = "Incompatible Format",	       [0x81] = "Controller Busy",
	[0x82] = "Connect Invalid Parameters", [0x83] = "Connect Restart Discovery",
	[0x84] = "Connect Invalid Host",       [0x85] = "Invalid Queue Type",
	[0x90] = "Discover Restart",	       [0x91] = "Authentication Required",
};

static const char *status_text(unsigned int type, unsigned int code, uint8_t opcode, bool admin)
{
	if (type == SCT_COMMAND && cmdrec_nvme_is_vendor(opcode, admin))
		return NULL;
	if (type == SCT_COMMAND && opcode == NVME_FABRICS && code >= FIRST_SET_SPECIFIC)
		return LOOKUP(fabrics, code);
	return LOOKUP(statuses, type << 8 | code);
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

static const char *const event_types[8] = {
	[0] = "Error Event",	 [1] = "Health Event",	    [2] = "Notice",
	[3] = "Immediate Event", [6] = "I/O Command Event", [7] = "Vendor Specific Event",
};

/* By type and information. */
static const char *const events[] = {
	[0x000] = "Write to Invalid Doorbell Register",
	[0x001] = "Invalid Doorbell Write Value",
	[0x002] = "Diagnostic Failure",
	[0x003] = "Persistent Internal Error",
	[0x004] = "Transient Internal Error",
	[0x005] = "Firmware Image Load Error",
	[0x100] = "NVM Subsystem Reliability",
	[0x101] = "Temperature Threshold",
	[0x102] = "Spare Below Threshold",
	[0x200] = "Namespace Attribute Changed",
	[0x201] = "Firmware Activation Starting",
	[0x202] = "Telemetry Log Changed",
	[0x203] = "Asymmetric Namespace Access Change",
	[0x204] = "Predictable Latency Event Aggregate Log Change",
	[0x205] = "LBA Status Information Alert",
	[0x206] = "Endurance Group Event Aggregate Log Page Change",
	[0x2ef] = "Zone Descriptor Changed",
	[0x2f0] = "Discovery Log Page Change",
	[0x300] = "NVM Subsystem Normal Shutdown",
	[0x600] = "Reservation Log Page Available",
	[0x601] = "Sanitize Operation Completed",
	[0x602] = "Sanitize Operation Completed With Unexpected Deallocation",
};

const char *cmdrec_nvme_event_name(uint32_t result, char buf[CMDREC_NAME_MAX])
{
	unsigned int type = result & 7, info = result >> 8 & 0xff;
	const char *name = LOOKUP(events, type << 8 | info);

	if (!event_types[type])
		return cmdrec_namef(buf, "Event 0x%02x of Type 0x%x", info, type);
	return name ?: cmdrec_namef(buf, "%s 0x%02x", event_types[type], info);
}

/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The capture format: a file header, then sections. docs/format.md describes it.
 *
 * A reader skips the sections, rings and kinds of record that it does not know. It cuts a structure
 * that is longer than its own, and extends a shorter one with zeros. The version changes only when
 * that would give a wrong answer.
 */
#ifndef CMDREC_CAPTURE_H
#define CMDREC_CAPTURE_H

#include "cmdrec_errors.h"
#include "cmdrec_opcodes.h"
#include "cmdrec_record.h"

/* As in PNG, a transfer in text mode damages these bytes in a way that can be recognised. */
#define CMDREC_CAPTURE_MAGIC   "\211CMDREC\r\n\032\n"
#define CMDREC_CAPTURE_VERSION 1

struct cmdrec_file_header {
	char magic[12];
	__u32 version;
};

enum cmdrec_section_type {
	CMDREC_SEC_INFO = 1, /* struct cmdrec_info; comes first, and a later one replaces it */
	CMDREC_SEC_HOOKS,    /* an array of struct cmdrec_hook_info */
	CMDREC_SEC_DEVICE,   /* struct cmdrec_device_info; a later one with its id replaces it */
	CMDREC_SEC_RING,     /* struct cmdrec_ring_info, for the RECORDS sections that follow */
	CMDREC_SEC_RECORDS,  /* an array of struct cmdrec_record, oldest first */
	CMDREC_SEC_END,	     /* empty; a capture without it was cut */
	CMDREC_SEC_WAITERS,  /* an array of struct cmdrec_waiter; a later one replaces it */
	CMDREC_SEC_PARTS,    /* an array of struct cmdrec_part; a later one adds to it */
	CMDREC_SEC_LOG,	     /* struct cmdrec_log_info, then lines; a later one adds to it */
	CMDREC_SEC_MOUNT,    /* struct cmdrec_mount_info, then the mount point, padded with NULs */
};

/*
 * Set in the type of a section that makes sense only where it stands, such as one that adds to the
 * RECORDS beside it. A tool may copy any other section to a new capture without understanding it.
 */
#define CMDREC_SEC_ATTACHED 0x80000000U

/* The tail of each record in the RECORDS section that comes straight after it. */
#define CMDREC_SEC_TAILS (CMDREC_SEC_ATTACHED | 1)

struct cmdrec_section {
	__u32 type;
	__u32 length; /* of what follows: a multiple of 8, at most CMDREC_SECTION_MAX */
	__u64 checksum;
};

#define CMDREC_SECTION_MAX   65536
#define CMDREC_SECTION_CELLS 512 /* so that damage costs few records */

/* Limits of the module's parameters, and so of what a capture or a dump may claim. */
#define CMDREC_DEPTH_MAX   1048576
#define CMDREC_SLOTS_MAX   1048576
#define CMDREC_DEVICES_MAX 65536
#define CMDREC_CPUS_MAX	   8192

/* A Fletcher sum over the section's type, length and 64-bit words. */
static inline __u64 cmdrec_checksum(__u32 type, const void *payload, __u32 length)
{
	__u64 low = (__u64)length << 32 | type, high = 0, word;

#pragma GCC unroll 8
	for (__u64 at = 0; at < length; at += sizeof(word)) {
		__builtin_memcpy(&word, (const char *)payload + at, sizeof(word));
		low += word;
		high += low;
	}
	return low ^ (high << 31 | high >> 33);
}

enum cmdrec_loss {
	CMDREC_LOSS_SLOT,   /* issues that found the in-flight table full; the ends are recorded */
	CMDREC_LOSS_DEVICE, /* records made without a device, for want of a descriptor */
	CMDREC_LOSS_RING,   /* records made on a CPU whose ring could not be allocated */
	CMDREC_LOSS_STATUS, /* NVMe completions whose status could not be read */
	CMDREC_LOSS_ERRNO,  /* failed requests whose last attempt was no longer in the table */
	CMDREC_LOSS_LAPPED, /* copies for a device's ring that a stalled writer was in the way of */
	CMDREC_LOSS_STEP,   /* recovery steps that a kprobe or the table had no room for */
	CMDREC_LOSS_STREAM, /* records overwritten before this reader of the stream took them */
	CMDREC_LOSS_DUMP,   /* records, slots and descriptors on pages that the dump lacks */
	CMDREC_LOSS_DISK,   /* disks that are not watched, for want of a descriptor */
	CMDREC_LOSS_MIRROR, /* slots, descriptors, parts and incidents' records that did not fit */
	CMDREC_LOSSES,
	/* Records of a later release that a reader skipped. Unlike those above, no metric has it. */
	CMDREC_LOSS_SKIPPED = 14,
};

enum cmdrec_driver {
	CMDREC_DRIVER_BLOCK,
	CMDREC_DRIVER_SCSI,
	CMDREC_DRIVER_ATA,
	CMDREC_DRIVER_NVME,
	CMDREC_DRIVERS
};

enum cmdrec_info_flag {
	CMDREC_INFO_STREAM = 0x01,   /* from the stream file: no history, nothing in flight */
	CMDREC_INFO_BRIEF = 0x02,    /* from the brief file: what is in flight, and no history */
	CMDREC_INFO_DUMP = 0x04,     /* from a vmcore: .time_ns and all ages are lower bounds */
	CMDREC_INFO_SELECTED = 0x08, /* saved through a filter: absence proves nothing */
	CMDREC_INFO_REDACTED = 0x10,
	CMDREC_INFO_DAMAGED = 0x20, /* saved from damaged or cut input */
	/* What the recorder goes without, other than hooks. */
	CMDREC_INFO_NO_CPU_RING = 0x40, /* for some CPU, as there was no memory */
	CMDREC_INFO_NO_STACKS = 0x80,	/* this kernel cannot say where a task sleeps */
	CMDREC_INFO_GOES_WITHOUT = 0xc0,

	/* From reserved RAM, after its boot had ended: .time_ns is the last sign of life. */
	CMDREC_INFO_MIRROR = 0x10000,
	CMDREC_INFO_EARLIER = 0x20000, /* a tool saw that this was not the last boot */
	/* How that boot was ending. With none of these, nothing gave warning. */
	CMDREC_INFO_PANICKED = 0x100000,
	CMDREC_INFO_REBOOTED = 0x200000,
	CMDREC_INFO_HALTED = 0x400000,
	CMDREC_INFO_UNLOADED = 0x800000, /* the module was, and saw no more */
	/* What there was no room for there. All but the history count as CMDREC_LOSS_MIRROR. */
	CMDREC_INFO_LACKS_IN_FLIGHT = 0x1000000,
	CMDREC_INFO_LACKS_DEVICES = 0x2000000,
	CMDREC_INFO_LACKS_INCIDENTS = 0x4000000,
	CMDREC_INFO_LACKS_PARTS = 0x8000000,
	CMDREC_INFO_LACKS_HISTORY = 0x10000000,
	CMDREC_INFO_LACKS = 0x1f000000,
};

/* Which other drivers' requests are recorded. */
enum cmdrec_block_mode {
	CMDREC_BLOCK_UNAWARE, /* release 1.0, which saw no other disk, stall, wait or waiter */
	CMDREC_BLOCK_AUTO,
	CMDREC_BLOCK_ALL,
	CMDREC_BLOCK_NONE,
};

struct cmdrec_info {
	/*
	 * When the capture began; rings copied later may hold later records. In a stream, every
	 * record written before this time has been delivered.
	 */
	__u64 time_ns;
	struct cmdrec_anchor clocks; /* at .time_ns */
	__u64 loaded_ns;
	__u64 started_ns; /* when recording last began; 0 if it never has */
	__u64 stopped_ns; /* when it stopped; 0 while recording */
	__u64 cleared_ns; /* records that ended before this are forgotten */
	__u64 memory_bytes;
	__u32 flags; /* enum cmdrec_info_flag */
	__u32 hz;
	__u32 cpus; /* possible */
	__u32 depth;
	__u32 device_depth;
	__u32 slow_ms;
	__u32 slots;
	__u32 max_devices;
	__u32 device_mb;
	__u32 late_drivers; /* a bit for each enum cmdrec_driver that was there before cmdrec */
	__u64 losses[16];   /* enum cmdrec_loss */
	__u64 last_loss_ns;
	char version[16];
	char boot_id[40]; /* empty if the kernel has no procfs */
	char host[64];
	char release[64];
	char machine[16];
	__u32 stall_ms; /* 0 if stalls are not looked for */
	__u32 block;	/* enum cmdrec_block_mode */
};

enum cmdrec_hook_state {
	CMDREC_HOOK_WAITING, /* for its driver to load, or for a disk that needs it */
	CMDREC_HOOK_ATTACHED,
	CMDREC_HOOK_MISSING, /* its driver is there, and it could not attach */
	CMDREC_HOOK_OFF,     /* recording is off */
};

struct cmdrec_hook_info {
	char name[32];
	char sees[28]; /* what is not recorded without it, in a few words */
	__u8 driver;   /* enum cmdrec_driver */
	__u8 state;    /* enum cmdrec_hook_state */
	__u8 optional; /* a kprobe: outcomes are right without it */
	__u8 reserved;
};

enum cmdrec_device_kind {
	CMDREC_DEV_SCSI = 1,
	/* Takes what libata does on a port that has no SCSI device yet, or has several. */
	CMDREC_DEV_ATA_PORT,
	CMDREC_DEV_NVME_NAMESPACE, /* one path to one */
	/* Release 1.0 made up to three for one fabrics controller, alive together under one name. */
	CMDREC_DEV_NVME_CONTROLLER,
	/* The disk of any other driver. .driver says which: virtio_blk, nbd, loop, md, dm... */
	CMDREC_DEV_BLOCK,
	CMDREC_DEV_NVME_HEAD, /* above the namespaces that have its .name, and a .path_name */
};

enum cmdrec_device_flag {
	CMDREC_DEV_PHANTOM = 0x01,	 /* an address that a scan tried, with nothing behind it */
	CMDREC_DEV_SHORT_HISTORY = 0x02, /* no memory for device_depth commands */
	CMDREC_DEV_NO_RINGS = 0x04,	 /* no memory for any ring of its own */
	CMDREC_DEV_LATE_RINGS = 0x08,	 /* its rings lack some commands from before they existed */
	CMDREC_DEV_DISK = 0x10,		 /* slow_ms applies to it */
	CMDREC_DEV_UNRECORDED = 0x20,	 /* only its stalls and errors are, and not its requests */
	CMDREC_DEV_UNWATCHED = 0x40,	 /* I/O could wait on it unseen, as with iostats off */
	CMDREC_DEV_OWN_RECOVERY = 0x80,	 /* its driver aborts and resets unseen, as libsas does */
};

#define CMDREC_TAIL_BUCKETS 18
#define CMDREC_NO_HOST	    0xffffffff

/* Since load, whatever was cleared. */
struct cmdrec_counts {
	__u64 outcome[CMDREC_OUTCOMES];
	__u64 tail[CMDREC_TAIL_BUCKETS]; /* [i]: from 2^i ms to twice that; the last has no end */
};

/* One word, so that racing failures agree on their incident. */
union cmdrec_incident_state {
	struct {
		__u64 number : 24; /* of the latest incident; 0 if there has been none */
		__u64 end_ms : 40; /* when the latest bad record ended */
	};
	__u64 word;
};

struct cmdrec_device_info {
	__u32 id;
	__u8 kind;   /* enum cmdrec_device_kind */
	__u8 type;   /* SCSI peripheral type; 0 for a namespace; else CMDREC_TYPE_UNKNOWN */
	__u16 flags; /* enum cmdrec_device_flag */
	__u32 host;  /* the N of hostN or nvmeN, or CMDREC_NO_HOST */
	__u32 channel;
	__u32 target;
	__u32 block_size; /* 0 if not known */
	__u64 lun;	  /* or nsid */
	__u64 blocks;
	__u32 ata_port;	   /* the X of ataX.NN; 0 if not under libata */
	__u32 ata_device;  /* the NN */
	__u64 first_ns;	   /* when it was first seen */
	__u64 removed_ns;  /* when its removal was noticed; 0 while it is there */
	__u64 cleared_ns;  /* as in struct cmdrec_info */
	__u64 complete_ns; /* in a saved capture, from when its history is complete; else 0 */
	union cmdrec_incident_state incident;
	char name[32];	    /* sda, st0, nvme0n1, nvme0, ata1; empty if it never had one */
	char path_name[24]; /* nvme0c1n1, under native multipath */
	char driver[16];    /* of its host or controller */
	char adapter[32];   /* that one's name on its bus, such as a PCI address */
	char model[48];
	char revision[8];
	char serial[48];
	char wwid[144];
	struct cmdrec_counts counts;
	__u32 major, minor; /* of its disk; both 0 if it has none */
	char transport[16]; /* iscsi, fc, sas, sata, usb, srp, virtio, pcie, tcp, rdma, loop... */
	char portal[56];    /* where its target is on the network, as ADDRESS:PORT */
	union {
		char remote[176];  /* its target's IQN, NQN, WWPN or SAS address; its USB port */
		char dm_name[176]; /* where .driver is dm: its name in /dev/mapper */
	};
	__u32 errors[CMDREC_ERROR_CLASSES]; /* since load; see cmdrec_is_counted_error() */
};

/*
 * A partition, or the use of a disk or a partition by a device that is stacked on it. One that has
 * ended is kept until its room is needed.
 */
struct cmdrec_part {
	__u32 device; /* the disk; 0 in an unused entry */
	__u32 holder; /* the device that is stacked on it; 0 for the partition's own entry */
	__u32 number; /* of the partition; 0 for the whole disk */
	__u32 devt;   /* of the partition: its major number, above 20 bits of minor */
	__u64 start, sectors; /* of the partition, in units of 512 bytes */
	__u64 ended_ns;	      /* when it was seen to be gone; 0 while it is there */
};

/* A task that has slept in I/O wait for stall_ms, without a break. Nothing ties it to a device. */
struct cmdrec_waiter {
	__u64 since_ns; /* when it was first seen there; 0 in an unused entry */
	__u64 until_ns; /* when it was seen to have run; 0 while it waits */
	__u32 pid;
	__u32 reserved;
	char comm[16];
	char function[40]; /* in which it sleeps; may be empty */
};

/* A file system, as it was mounted when a tool read the live machine. The module writes none. */
struct cmdrec_mount_info {
	__u32 device; /* one that has several devices has a section for each */
	__u32 number; /* of the partition; 0 for the whole disk */
	char type[24];
};

#define CMDREC_WAITERS_MAX 64
#define CMDREC_PARTS_MAX   (2 * CMDREC_DEVICES_MAX)

/* What is known of the kernel's log. The tools add it to a capture; the module never does. */
enum cmdrec_log_flag {
	CMDREC_LOG_READ = 0x01,
	CMDREC_LOG_COARSE = 0x02,	/* times are only to the second; a line has this flag too */
	CMDREC_LOG_REDACTED = 0x04,	/* its lines were dropped */
	CMDREC_LOG_OVERRUN = 0x08,	/* the kernel overwrote lines while they were being read */
	CMDREC_LOG_OTHER_BOOT = 0x10,	/* from a file that has no line of this boot */
	CMDREC_LOG_GUESSED_BOOT = 0x20, /* from a file with nothing to show which boot it is of */
	CMDREC_LOG_OTHER_HOST = 0x40,	/* from a file that names only other hosts */
	CMDREC_LOG_LOCAL_TIME = 0x80,	/* from a file whose times have no zone */
	CMDREC_LOG_UNREDACTED = 0x100,	/* added to a capture that had been redacted */
};

struct cmdrec_log_info {
	__u32 flags;   /* enum cmdrec_log_flag */
	__u32 error;   /* the errno with which reading it failed, or 0 */
	__u64 omitted; /* lines about storage that were past the tool's limit */
};

/* Its tag and its text follow, with no NUL, and then zeros up to a multiple of 8 bytes. */
struct cmdrec_saved_line {
	__u64 time_ns;
	__u64 dmesg_ns; /* as the kernel stamped it; 0 if not known */
	__u16 text_len;
	__u8 tag_len; /* of the name of the device that the kernel tagged it with */
	__u8 level;   /* as syslog's, or CMDREC_LOG_NO_LEVEL */
	__u32 flags;  /* CMDREC_LOG_COARSE */
};

#define CMDREC_LOG_NO_LEVEL 0xff
#define CMDREC_LOG_TEXT_MAX 512 /* a reader may cut what is longer */
#define CMDREC_LOG_TAG_MAX  48

enum cmdrec_ring_kind {
	/*
	 * Not a ring: the occupied slots of the in-flight table, each with its .slot_state. A slot
	 * is followed by its detail, where cmdrec_slot_has_detail() says so.
	 */
	CMDREC_RING_TABLE = 1,
	CMDREC_RING_CPU,   /* .owner is the CPU; everything, in the order of writing */
	CMDREC_RING_CLOCK, /* anchors */
	CMDREC_RING_EARLY, /* records of devices that had no rings yet */
	/* In these five, .owner is the device. */
	CMDREC_RING_HISTORY, /* one shard: every command, without details */
	CMDREC_RING_MANAGEMENT,
	CMDREC_RING_BAD,    /* the latest bad records, and the events and commands of recovery */
	CMDREC_RING_FIRST,  /* the first incident's lead-up and first records */
	CMDREC_RING_LATEST, /* the same for the latest */
	CMDREC_RING_SAVED,  /* what a tool merged; .seq counts up as in a ring */
};

struct cmdrec_ring_info {
	__u32 kind; /* enum cmdrec_ring_kind */
	__u32 owner;
	__u64 head; /* positions ever taken; it has wrapped if its first record is not number 0 */
	__u64 skipped;	   /* positions left unwritten; with none, a hole is a write in progress */
	__u64 complete_ns; /* CMDREC_RING_SAVED: from when the history is complete */
};

CMDREC_ASSERT_SIZE(struct cmdrec_file_header, 16);
CMDREC_ASSERT_SIZE(struct cmdrec_section, 16);
CMDREC_ASSERT_SIZE(struct cmdrec_info, 448);
CMDREC_ASSERT_SIZE(struct cmdrec_hook_info, 64);
CMDREC_ASSERT_SIZE(struct cmdrec_counts, 208);
CMDREC_ASSERT_SIZE(union cmdrec_incident_state, 8);
CMDREC_ASSERT_SIZE(struct cmdrec_device_info, 928);
CMDREC_ASSERT_SIZE(struct cmdrec_part, 40);
CMDREC_ASSERT_SIZE(struct cmdrec_waiter, 80);
CMDREC_ASSERT_SIZE(struct cmdrec_mount_info, 32);
CMDREC_ASSERT_SIZE(struct cmdrec_log_info, 16);
CMDREC_ASSERT_SIZE(struct cmdrec_saved_line, 24);
CMDREC_ASSERT_SIZE(struct cmdrec_ring_info, 32);

/*
 * The state of a slot of the in-flight table. In the ISSUED phase only what is known at issue
 * can be trusted: .outcome, .latency_ns, .error, the status and the ATA reply are being written.
 */
enum cmdrec_slot_state {
	CMDREC_SLOT_IDLE = 0,
	CMDREC_SLOT_QUEUED = 1, /* holds the submitter of a request not issued yet */
	CMDREC_SLOT_ISSUED = 2,
	CMDREC_SLOT_ENDED = 3,	  /* did not simply succeed; awaits the block layer's decision */
	CMDREC_SLOT_RETRYING = 4, /* ended and requeued; awaits the next attempt */
	CMDREC_SLOT_PHASE = 0x07,
	CMDREC_SLOT_OWNED = 0x08, /* a probe is at work on it */
	CMDREC_SLOT_TIMED_OUT = 0x10,
	CMDREC_SLOT_TASKFILE = 0x20, /* without it, an issued ATA record with a CDB is still SCSI */
	CMDREC_SLOT_REPEAT = 0x40,   /* its request has been issued before */
	CMDREC_SLOT_GENERATION = 0x100, /* this bit and up count the times it was rewritten */
};

static inline int cmdrec_slot_has_record(__u32 phase)
{
	return phase == CMDREC_SLOT_ISSUED || phase == CMDREC_SLOT_ENDED ||
	       phase == CMDREC_SLOT_RETRYING;
}

static inline int cmdrec_slot_has_detail(__u32 state)
{
	return (state & CMDREC_SLOT_PHASE) != CMDREC_SLOT_ISSUED || state & CMDREC_SLOT_REPEAT;
}

/* The flags that can be trusted in the ISSUED phase. */
#define CMDREC_ISSUE_FLAGS                                                                    \
	(CMDREC_F_MANAGEMENT | CMDREC_F_RECOVERY | CMDREC_F_EXTENT | CMDREC_F_TASK_INFERRED | \
	 CMDREC_F_ISSUED)

#endif

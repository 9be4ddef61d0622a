/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The record: 96 bytes, the same in memory and in a capture, and the 8 bytes of its tail.
 *
 * The format is frozen. Reserved space is written as zero, and every enum here only grows.
 * Times are nanoseconds of CLOCK_BOOTTIME. A string is NUL-padded, and not terminated when full.
 */
#ifndef CMDREC_RECORD_H
#define CMDREC_RECORD_H

#include <linux/types.h>

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__ || __SIZEOF_POINTER__ != 8
#error "cmdrec supports 64-bit little-endian machines only"
#endif

/* The order means nothing. Every kind, future ones too, begins as a record does, up to .kind. */
enum cmdrec_kind {
	CMDREC_KIND_NONE,	/* never written, so that zeroed memory holds no record */
	CMDREC_KIND_SCSI,	/* .cdb; ATAPI too */
	CMDREC_KIND_ATA,	/* .ata */
	CMDREC_KIND_NVME,	/* .nvme, on an I/O queue */
	CMDREC_KIND_NVME_ADMIN, /* .nvme, on the admin queue or a fabrics queue */
	CMDREC_KIND_REQUEST,	/* .extent: a request that has no command; see CMDREC_F_ISSUED */
	CMDREC_KIND_EVENT,	/* .event */
	CMDREC_KIND_DETAIL,	/* the record is a struct cmdrec_detail */
	CMDREC_KIND_ANCHOR,	/* .anchor */
	CMDREC_KINDS
};

enum cmdrec_outcome {
	CMDREC_OK,
	CMDREC_ERROR,
	CMDREC_TIMEOUT,
	CMDREC_ABORTED,
	CMDREC_REQUEUED,
	CMDREC_ABANDONED,
	CMDREC_UNKNOWN,
	CMDREC_IN_FLIGHT,
	CMDREC_OUTCOMES
};

enum cmdrec_op {
	CMDREC_OP_OTHER,
	CMDREC_OP_READ,
	CMDREC_OP_WRITE,
	CMDREC_OP_FLUSH,
	CMDREC_OP_DISCARD,
	CMDREC_OPS
};

enum cmdrec_flag {
	CMDREC_F_BAD = 0x0001, /* part of an incident */
	CMDREC_F_SLOW = 0x0002,
	CMDREC_F_TIMED_OUT = 0x0004,  /* the timeout handler ran for it */
	CMDREC_F_POLLED = 0x0008,     /* and found it complete, as after a lost interrupt */
	CMDREC_F_RETRIED = 0x0010,    /* another attempt followed */
	CMDREC_F_FAILOVER = 0x0020,   /* handed back to NVMe multipath, for another path */
	CMDREC_F_MANAGEMENT = 0x0040, /* not a read, write, flush or discard */
	CMDREC_F_RECOVERY = 0x0080,   /* sent by error handling */
	CMDREC_F_EXTENT = 0x0100,     /* .extent overlays the command's second half */
	CMDREC_F_DETAIL = 0x0200,     /* a detail record was written with it */
	CMDREC_F_SENSE = 0x0400,      /* .scsi holds a sense key, ASC and ASCQ */
	CMDREC_F_NO_STATUS = 0x0800,  /* .scsi.status and .host, or .nvme_status, were not seen */
	CMDREC_F_NO_ISSUE = 0x1000,   /* .time_ns is its end; its issue and latency are unknown */
	CMDREC_F_TASK_INFERRED = 0x2000, /* .pid and .comm are the dispatcher's */
	/* The outcome was deduced; for an event, its time is when it was noticed. */
	CMDREC_F_INFERRED = 0x4000,
	/*
	 * For CMDREC_KIND_REQUEST: it was given to a driver whose commands cmdrec does not decode,
	 * such as virtio-blk. Without this flag, it failed before any command was built.
	 */
	CMDREC_F_ISSUED = 0x8000,
};

/* A range that the command does not carry, taken from its request. */
struct cmdrec_range {
	__u8 head[16]; /* the command's first half; zero for CMDREC_KIND_REQUEST */
	__u64 lba;     /* in the device's logical blocks */
	__u32 blocks;  /* 0 if the request has no range */
	__u16 ranges;  /* of a discard, whose first is above */
	__u8 op;       /* enum cmdrec_op */
	__u8 reason;   /* enum cmdrec_reason, for CMDREC_KIND_REQUEST */
};

/* The state of a device: why a request was abandoned, or what lay behind an event. */
enum cmdrec_reason {
	CMDREC_REASON_UNKNOWN,
	CMDREC_REASON_OFFLINE,
	CMDREC_REASON_TRANSPORT, /* its transport was offline, or its controller not ready */
	CMDREC_REASON_REMOVED,
	CMDREC_REASON_BLOCKED,	    /* its transport holds requests back until the link returns */
	CMDREC_REASON_NO_PATH,	    /* a multipath device has no path that it can use */
	CMDREC_REASON_SUSPENDED,    /* a dm device is, or a drive for power's sake */
	CMDREC_REASON_FROZEN,	    /* its queue is frozen or quiesced */
	CMDREC_REASON_BUSY,	    /* a request is sent back again and again */
	CMDREC_REASON_RECONNECTING, /* its controller has lost its connection */
	CMDREC_REASON_RECOVERY,	    /* error handling or a reset is under way */
	CMDREC_REASON_UNANSWERED,   /* the device has requests, and answers none */
	CMDREC_REASON_USB,	    /* a USB disconnect, or a reset of the USB port */
	CMDREC_REASONS
};

struct cmdrec_ata_command {
	__u8 cdb[16];	   /* absent (.cdb_len is 0) from libata's own commands */
	__u8 taskfile[12]; /* in libata's log order */
	__u8 replied;	   /* the next two are the drive's reply to this very command */
	__u8 status;
	__u8 error;
	__u8 reserved;
};

/* Bytes 0 to 7 and 40 to 63 of the command. Those between hold DMA addresses. */
struct cmdrec_nvme_command {
	__u8 opcode;
	__u8 flags;
	__u16 id;
	__u32 nsid;
	__u32 cdw[6]; /* 10 to 15 */
};

/*
 * A step takes time and has an outcome: ok, error, in flight, or unknown. Every other event is
 * an instant with the outcome ok, unless it says otherwise.
 */
enum cmdrec_event_type {
	CMDREC_EV_NONE,
	CMDREC_EV_STOPPED, /* recording was turned off; no device */
	CMDREC_EV_STARTED, /* and on again; no device */
	CMDREC_EV_REMOVED, /* .reason */
	CMDREC_EV_OFFLINE, /* .reason */
	CMDREC_EV_ONLINE,
	CMDREC_EV_TIMEOUT, /* the timeout handler ran for the cause */
	CMDREC_EV_HANDLER, /* the SCSI host's error handler was woken */
	/* SCSI steps. arg[0]: the driver's enum scsi_disposition; arg[1]: a settle delay follows */
	CMDREC_EV_ABORT,
	CMDREC_EV_LUN_RESET,
	CMDREC_EV_TARGET_RESET,
	CMDREC_EV_BUS_RESET,
	CMDREC_EV_HOST_RESET,
	CMDREC_EV_RESET, /* one driver function serves several of the above */
	/* ATA. arg[0]: a step's errno; arg[1]: libata's AC_ERR_* mask; arg[2]: SError */
	CMDREC_EV_FREEZE,
	CMDREC_EV_HARD_RESET, /* step */
	CMDREC_EV_SOFT_RESET, /* step */
	/* NVMe. These concern the whole controller, whichever of its devices they name. */
	CMDREC_EV_CONTROLLER_RESET, /* step: from resetting to live, or to giving up */
	CMDREC_EV_ASYNC,	    /* arg[0]: dword 0 of the asynchronous event */
	/*
	 * A step: I/O waits and none completes, or one request is repeated without end. Its two
	 * ends are when a tick noticed them. .reason; the cause is the attempt that was out longest
	 * or the first of those repeated, if there was one; arg[0]: how many requests were waiting,
	 * or 0 if that is not known. Its outcome is error if it ended with the device's removal.
	 */
	CMDREC_EV_STALL,
	CMDREC_EV_BLOCKED,
	CMDREC_EV_UNBLOCKED,
	/*
	 * For an NVMe controller a step, until it is live again or is given up. For a USB disk that
	 * was in use, an instant. .reason
	 */
	CMDREC_EV_CONNECTION_LOST,
	/* An attempt to regain the connection that is the cause has failed. arg[0]: which, from 1 */
	CMDREC_EV_RECONNECT,
	/*
	 * A device whose requests are not recorded, such as md, dm or an NVMe head, has failed one.
	 * Its outcome is error, and it has .error, .bytes and a tail. .io_error
	 */
	CMDREC_EV_IO_ERROR,
	CMDREC_EV_TRANSPORT_RESET, /* step: of a USB port. .reason */
	CMDREC_EVENT_TYPES
};

struct cmdrec_event {
	__u64 cause_ns; /* with .cause_cpu, the command it is about; 0 if none */
	__u16 cause_cpu;
	__u16 type;	/* enum cmdrec_event_type */
	__u32 incident; /* the device's incident number, from 1; 0 if not known */
	union {
		__u32 arg[4];
		struct {
			__u32 other_args[3];
			__u32 reason; /* enum cmdrec_reason, where the type says so */
		};
		struct {
			__u64 sector; /* of 512 bytes, from the start of the whole device */
			__u32 op;     /* enum cmdrec_op */
		} io_error;
	};
};

/* What the other clocks read at .time_ns. */
struct cmdrec_anchor {
	__u64 wall_ns;
	__u64 dmesg_ns;
};

/*
 * One attempt of one command, or one event. (.time_ns, .cpu) names it for the whole boot: no CPU
 * hands out a time twice.
 */
struct cmdrec_record {
	union {
		__u32 seq; /* in a ring: cmdrec_seq() of its position; odd while being written */
		__u32 slot_state; /* in a copy from the in-flight table: enum cmdrec_slot_state */
		/* Once a record is read, lib/capture/store.h reuses the word. No file has these. */
		__u32 copy_rank;
		__u32 note_number;
	};
	__u32 device;  /* never reused; 0 is none, or one that could not be given an id */
	__u64 time_ns; /* of issue */
	__u16 cpu;     /* of issue */
	__u8 kind : 4;
	__u8 outcome : 4;
	__u8 retry; /* the kernel's count, at most 255 */
	__u16 flags;
	__u16 timeout; /* see cmdrec_timeout_ns() */
	__u64 latency_ns : 48;
	__u64 queue : 16; /* SCSI: hardware queue; NVMe: qid; libata's own: the NN of ataX.NN */
	__u32 bytes;
	__u32 pid;  /* 0, with an empty .comm, if no task was seen */
	__u16 tag;  /* the block layer's; CMDREC_NO_TAG if none */
	__u8 error; /* the errno that its request failed with; on the last attempt only */
	union {
		struct {
			__u8 status;
			__u8 host;
			__u8 key;
			__u8 asc;
			__u8 ascq;
		} scsi;		     /* also under a SATA command */
		__u8 nvme_status[2]; /* as Linux reports it, low byte first */
	};
	char comm[15];
	__u8 cdb_len;
	union {
		__u8 cdb[32];
		struct cmdrec_ata_command ata;
		struct cmdrec_nvme_command nvme;
		struct cmdrec_range extent;
		struct cmdrec_event event;
		struct cmdrec_anchor anchor;
	};
};

/*
 * What only a few commands have. It carries its command's .device, .time_ns and .cpu, and some
 * rings keep the command without it.
 */
struct cmdrec_detail {
	__u32 seq;
	__u32 device;
	__u64 time_ns;
	__u16 cpu;
	__u8 kind : 4;
	__u8 has_registers : 1;
	__u8 has_result : 1;
	__u8 reserved : 2;
	__u8 sense_len;
	__u32 incident; /* as in struct cmdrec_event */
	__u64 next_ns;	/* with .next_cpu, the attempt that repeated it; 0 if none */
	__u16 next_cpu;
	__u16 ata_err_mask; /* libata's AC_ERR_* */
	__u32 result;	    /* NVMe: completion dword 0; SCSI: bytes not transferred */
	__u8 registers[12]; /* the ATA drive's reply, in libata's log order */
	__u8 sense[44];
};

/* The values of the last four are the block layer's, shifted, so that a probe only masks them. */
enum cmdrec_request_flag {
	CMDREC_RQ_UNFINISHED = 0x0001, /* its request did not end with it, or was not seen to */
	CMDREC_RQ_REPEAT = 0x0002,     /* its request had been issued before */
	CMDREC_RQ_SYNC = 0x0008,
	CMDREC_RQ_METADATA = 0x0010,
	CMDREC_RQ_FUA = 0x0200,
	CMDREC_RQ_READAHEAD = 0x0800,
};

/* What a command's request adds to it. */
struct cmdrec_tail {
	__u64 wait_ns : 48; /* from the request's submission to .time_ns; 0 if not known */
	__u64 flags : 16;   /* enum cmdrec_request_flag */
};

/* The same for a detail. */
struct cmdrec_detail_tail {
	__u64 ended_us : 40; /* from the end of the attempt to that of its request; 0 if at once */
	/* Attempts of its request just before it that were harmless, and counted but not kept. */
	__u64 skipped : 21;
	__u64 skipped_outcome : 3; /* enum cmdrec_outcome, which they all had */
};

/*
 * What a ring holds. A capture has the tails in sections of their own, so that release 1.0 can read
 * its records. Where there was none, as in all that 1.0 wrote, the tail is zero.
 */
union cmdrec_cell {
	struct {
		struct cmdrec_record rec;
		struct cmdrec_tail tail;
	};
	struct {
		struct cmdrec_detail detail;
		struct cmdrec_detail_tail detail_tail;
	};
	__u64 word[13];
};

#define CMDREC_WORD_TAIL 12

/* Files and dumps outlive the release that made them, so no size may change by accident. */
#define CMDREC_ASSERT_SIZE(type, size) \
	_Static_assert(sizeof(type) == (size), "see docs/format.md before changing " #type)

CMDREC_ASSERT_SIZE(struct cmdrec_range, 32);
CMDREC_ASSERT_SIZE(struct cmdrec_ata_command, 32);
CMDREC_ASSERT_SIZE(struct cmdrec_nvme_command, 32);
CMDREC_ASSERT_SIZE(struct cmdrec_event, 32);
CMDREC_ASSERT_SIZE(struct cmdrec_anchor, 16);
CMDREC_ASSERT_SIZE(struct cmdrec_record, 96);
CMDREC_ASSERT_SIZE(struct cmdrec_detail, 96);
CMDREC_ASSERT_SIZE(struct cmdrec_tail, 8);
CMDREC_ASSERT_SIZE(struct cmdrec_detail_tail, 8);
CMDREC_ASSERT_SIZE(union cmdrec_cell, 104);

#define CMDREC_NO_TAG	   0xffff
#define CMDREC_LATENCY_MAX ((1ULL << 48) - 1)

/* A bad record issued this long after the last one ended begins a new incident. */
#define CMDREC_INCIDENT_GAP_NS 10000000000ULL

/* Set in .timeout when it counts seconds rather than jiffies. */
#define CMDREC_TIMEOUT_SECONDS 0x8000

/* Positions in a ring count from 0, and do not wrap. */
static inline __u32 cmdrec_seq(__u64 position)
{
	return (__u32)(position + 1) << 1;
}

/* 0 if not known. 0xffff stands for that many seconds or more. */
static inline __u64 cmdrec_timeout_ns(const struct cmdrec_record *rec, __u32 hz)
{
	__u64 ns = (rec->timeout & ~CMDREC_TIMEOUT_SECONDS) * 1000000000ULL;

	return rec->timeout & CMDREC_TIMEOUT_SECONDS ? ns : ns / hz;
}

static inline __u64 cmdrec_end_ns(const struct cmdrec_record *rec)
{
	return rec->time_ns + rec->latency_ns;
}

static inline __u16 cmdrec_nvme_status(const struct cmdrec_record *rec)
{
	return rec->nvme_status[0] | rec->nvme_status[1] << 8;
}

static inline int cmdrec_is_command(const struct cmdrec_record *rec)
{
	return rec->kind == CMDREC_KIND_SCSI || rec->kind == CMDREC_KIND_ATA ||
	       rec->kind == CMDREC_KIND_NVME || rec->kind == CMDREC_KIND_NVME_ADMIN ||
	       rec->kind == CMDREC_KIND_REQUEST;
}

static inline int cmdrec_is_nvme(const struct cmdrec_record *rec)
{
	return rec->kind == CMDREC_KIND_NVME || rec->kind == CMDREC_KIND_NVME_ADMIN;
}

/* The latency past which a command is slow, or 0 if it never is. */
static inline __u64 cmdrec_slow_ns(const struct cmdrec_record *rec, int on_disk, __u32 slow_ms,
				   __u32 hz)
{
	if (!slow_ms)
		return 0;
	if (on_disk && !(rec->flags & (CMDREC_F_MANAGEMENT | CMDREC_F_RECOVERY)))
		return slow_ms * 1000000ULL;
	return cmdrec_timeout_ns(rec, hz) / 2;
}

#endif

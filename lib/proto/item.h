/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A command or an event, decoded: what every selection, view and format works from. */
#ifndef CMDREC_PROTO_ITEM_H
#define CMDREC_PROTO_ITEM_H

#include "proto/proto.h"

struct cmdrec_device;
struct cmdrec_device_info;
struct cmdrec_protocol;

/* Names an attempt, or an event, in every capture of one boot. time_ns is 0 for none. */
struct cmdrec_id {
	uint64_t time_ns;
	uint16_t cpu;
};

/* What was deduced rather than seen. */
enum cmdrec_inferred {
	CMDREC_INFERRED_TASK = 0x01,
	CMDREC_INFERRED_OUTCOME = 0x02,
	CMDREC_INFERRED_DEVICE = 0x04,
	CMDREC_INFERRED_RETRY_OF = 0x08,
	CMDREC_INFERRED_INCIDENT = 0x10,
	CMDREC_INFERRED_TIME = 0x20,
};

/* What became of a command that was handed back to NVMe multipath. */
enum cmdrec_failover {
	CMDREC_FAILOVER_NONE,
	CMDREC_FAILOVER_SENT,	   /* again, on some path */
	CMDREC_FAILOVER_UNSEEN,	   /* no further attempt is on record */
	CMDREC_FAILOVER_ONLY_PATH, /* nor had the namespace another path */
};

struct cmdrec_item {
	/* These come from the capture, and mean the same in every protocol. */
	const struct cmdrec_record *rec;    /* whole and consistent, even if it is in flight */
	const struct cmdrec_detail *detail; /* or NULL */
	const struct cmdrec_device *device; /* NULL only for an event that has none */
	const struct cmdrec_device_info *device_info; /* that device's; NULL for an event */
	const struct cmdrec_protocol *protocol;	      /* NULL for an event */
	bool is_event;
	bool bad;	     /* CMDREC_F_BAD, or in flight and already slow or timed out */
	bool slow;	     /* CMDREC_F_SLOW, or in flight and already slow */
	bool has_latency;    /* false for an instant, and if its issue or its end was not seen */
	bool victim_aborted; /* the command that this one was sent to abort ended as aborted */
	enum cmdrec_outcome outcome;
	unsigned int inferred;	 /* enum cmdrec_inferred */
	uint32_t incident;	 /* its number on this device; 0 if it is in none */
	uint64_t time_ns;	 /* of issue; of the end, with CMDREC_F_NO_ISSUE */
	uint64_t latency_ns;	 /* in flight: its age */
	uint64_t timeout_ns;	 /* 0 if not known */
	uint64_t wait_ns;	 /* from its request's submission to .time_ns; 0 if not known */
	uint64_t request_end_ns; /* on the last attempt, where it is known; else 0 */
	uint16_t request_flags;	 /* enum cmdrec_request_flag; an I/O error has them too */
	uint32_t skipped;	 /* attempts just before it that were counted and not kept */
	enum cmdrec_outcome skipped_outcome; /* which they all had */
	struct cmdrec_id cause;		     /* the command that an event or an abort is about */
	struct cmdrec_id retry_of;	     /* after .skipped attempts, the last before them */
	enum cmdrec_failover failover;

	/*
	 * The protocol decodes these. An event has a name, perhaps .about and .reason, and if it is an
	 * I/O error, .op and .extent.
	 */
	const char *name;  /* READ(10), READ FPDMA QUEUED, Identify, LUN reset */
	const char *alias; /* the name of the command that it was translated from, or NULL */
	const char *about; /* the ATA command in a pass-through, a log page...; or NULL */
	enum cmdrec_op op;
	int opcode;		   /* -1 if it has none */
	enum cmdrec_reason reason; /* why it was abandoned, or what lay behind an event */
	uint16_t log_tag; /* what the kernel's log calls its tag, if that is not rec->tag; or 0 */
	uint16_t ranges;  /* how many its request had, of which .extent is the first; or 0 */
	bool never_built; /* a request that failed before its driver made a command of it */
	bool is_poll;	  /* a query that the kernel repeats even when nothing is going on */
	bool is_passthrough;  /* its sender chose this very command, and wrapped it in .alias */
	bool is_abort;	      /* a command that asks the device to abort .cause */
	bool aborted_nothing; /* such a command, which succeeded without aborting its victim */
	bool all_zones;	      /* it manages every zone, and so has no extent */
	bool has_extent, has_failing_lba;
	struct cmdrec_extent extent;
	uint64_t failing_lba;
	uint32_t residue; /* bytes that a command which succeeded did not transfer */

	/* The strings come last, since cmdrec_decode() clears only what is above. */
	char comm[64]; /* cleaned; empty if no task was seen */
	char name_buf[CMDREC_NAME_MAX], alias_buf[CMDREC_NAME_MAX], about_buf[CMDREC_NAME_MAX];
};

#endif

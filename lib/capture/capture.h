/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A capture in memory: parsed, merged and in time order.
 *
 * A function that makes one leaves it to be freed on CMDREC_DONE and on CMDREC_DAMAGED, and sets
 * its @err on all but the first.
 */
#ifndef CMDREC_LIB_CAPTURE_H
#define CMDREC_LIB_CAPTURE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#include "capture/log.h"
#include "capture/redact.h"
#include "cmdrec_capture.h"
#include "util/compare.h"
#include "util/error.h"
#include "util/vector.h"

/*
 * A device as users know it. The strings are never NULL, and have been through
 * cmdrec_clean_string(): valid UTF-8 without control characters, still to be quoted for the format.
 */
struct cmdrec_device {
	struct cmdrec_device_info info; /* raw: print the strings below instead */
	size_t index;			/* in cmdrec_capture.devices */
	const char *name;      /* sda, nvme0n1, nvme0, ata1; else its address; never empty */
	const char *label;     /* the name, or the path's own where a name has several */
	const char *path;      /* 2:0:0:0, or the NVMe controller */
	const char *path_name; /* nvme0c1n1, or empty */
	const char *host;      /* host2 or nvme0, or empty: what devices that fail together share */
	const char *ata;       /* ata1.00, or empty */
	const char *driver, *adapter, *model, *revision, *serial, *wwid;
	const char *transport; /* iscsi, fc, usb, tcp...; this and the next five may be empty */
	const char *portal;    /* 192.0.2.1:3260 */
	const char *remote;    /* its target's IQN, NQN, WWPN or SAS address; its USB port */
	const char *target;    /* those two in words: "iqn.2026-01.example:a at 192.0.2.1:3260" */
	const char *dm_name;   /* its name in /dev/mapper */
	const char *volume;    /* "vg/lv", if .dm_name is spelt as LVM would; LVM may not own it */
	const struct cmdrec_device
		*head; /* the NVMe multipath head that it is a path of, or NULL */
	bool watched;  /* I/O could not have hung on it unseen */
	/* It has no records, and would only clutter a list: an unused loopN, a head beside its paths. */
	bool unlisted;
	uint64_t complete_ns; /* every command issued to it from then on is here */
	uint32_t updates;     /* counts the times that a stream has described it */
	bool redacted;
	bool was_selected; /* by -d; remembered, since redaction may hide what matched */
};

/* A task that waited for I/O. Its strings are cleaned, as above, and may be empty. */
struct cmdrec_waiting_task {
	struct cmdrec_waiter info;
	char comm[4 * 16 + 1], function[4 * 40 + 1];
};

#define CMDREC_MOUNTS_MAX     4096
#define CMDREC_MOUNT_PATH_MAX 4096

/* A mount point, at the time of the capture. Its strings are cleaned, as above. */
struct cmdrec_mount {
	uint32_t device;    /* the id of what it is directly on */
	uint32_t partition; /* 0 for the whole device */
	char *path;
	char type[4 * 24 + 1]; /* ext4 */
};

struct cmdrec_entry {
	uint64_t time_ns;
	const struct cmdrec_record *rec;
};

/* What the other clocks read at one time. */
struct cmdrec_timed_anchor {
	uint64_t time_ns;
	struct cmdrec_anchor clocks;
};

struct cmdrec_capture {
	struct cmdrec_info info;				  /* raw, as above */
	const char *host, *release, *machine, *version, *boot_id; /* cleaned, as above */
	struct cmdrec_hook_info *hooks;
	size_t hook_count;
	/* In order of id (a stream adds to the end), with stand-ins for ids that no descriptor explains. */
	struct cmdrec_device **devices;
	size_t device_count;
	/* Commands and events, each once, oldest first; nothing that was cleared. */
	struct cmdrec_entry *entries;
	size_t count;
	/* Every command issued in this window, on any device, is here. Empty if since > until. */
	uint64_t since_ns, until_ns;
	struct cmdrec_log log; /* the kernel's own words */
	size_t joined;	       /* how many captures of one boot it was made from, or 0 */
	bool damaged;
	bool later_batch;		     /* it holds a batch of a stream, and not the first */
	bool out_of_memory;		     /* an allocation failed, so the capture is of no use */
	struct cmdrec_vector anchors;	     /* of struct cmdrec_timed_anchor, oldest first */
	struct cmdrec_waiting_task *waiters; /* the one that began first comes first */
	size_t waiter_count;
	/* Of struct cmdrec_part and struct cmdrec_mount. capture/stack.h answers questions on them. */
	struct cmdrec_vector parts, mounts;
	/* Bytes: the sections of a later release that may be copied, each with its header. */
	struct cmdrec_vector unknown_sections;
	struct cmdrec_capture_private *priv;
};

/* Keeps sums and differences of times from overflowing. It is over a century. */
#define CMDREC_TIME_MAX (1ULL << 62)

/* The start of a window, where there is none. */
#define CMDREC_NEVER UINT64_MAX

void cmdrec_capture_free(struct cmdrec_capture *cap);

/* NULL if there is none. */
struct cmdrec_device *cmdrec_device_by_id(const struct cmdrec_capture *cap, uint32_t id);
/* The device that an entry's record is shown under. NULL for an event that has none. */
const struct cmdrec_device *cmdrec_device_of(const struct cmdrec_capture *cap,
					     const struct cmdrec_record *rec);
/* The cell, with its tail, of an entry's record or of a detail. */
static inline const union cmdrec_cell *cmdrec_cell_of(const void *record)
{
	return record;
}

/* Entries that are close in time lie far apart in memory, so a loop asks for each well ahead. */
#define CMDREC_PREFETCH_AHEAD 16

static inline void cmdrec_prefetch(const struct cmdrec_record *rec)
{
	__builtin_prefetch(rec);
	__builtin_prefetch(&rec->comm);
	__builtin_prefetch(&cmdrec_cell_of(rec)->tail);
}

bool cmdrec_lacks_required_hook(const struct cmdrec_capture *cap);

/* The detail that was recorded with it, or NULL. */
const struct cmdrec_detail *cmdrec_detail_of(const struct cmdrec_capture *cap,
					     const struct cmdrec_record *rec);

/* When it was over: the end of its request, if that failed later than the attempt; else its own. */
uint64_t cmdrec_last_ns(const struct cmdrec_capture *cap, const struct cmdrec_record *rec);
/* How many attempts just before this one were counted, and not kept. */
uint32_t cmdrec_skipped_before(const struct cmdrec_capture *cap, const struct cmdrec_record *rec);

/* Since boot, to since the epoch and to the seconds of the kernel log. */
uint64_t cmdrec_wall_ns(const struct cmdrec_capture *cap, uint64_t time_ns);
uint64_t cmdrec_dmesg_ns(const struct cmdrec_capture *cap, uint64_t time_ns);
/* And back. A time before the boot is 0. */
uint64_t cmdrec_from_wall_ns(const struct cmdrec_capture *cap, uint64_t wall_ns);
uint64_t cmdrec_from_dmesg_ns(const struct cmdrec_capture *cap, uint64_t dmesg_ns);
/* The wall clock was set at some moment between these two times. */
struct cmdrec_clock_step {
	uint64_t after_ns, before_ns;
	uint64_t size_ns;
	bool forward;
};

/*
 * Wall times are all by the clock as it was last set. This finds the latest step that has moved some
 * entry's, and returns how many such steps there were.
 */
size_t cmdrec_clock_steps(const struct cmdrec_capture *cap, struct cmdrec_clock_step *latest);

/* What relative times count from: when the capture was taken, or when a stream began. */
uint64_t cmdrec_origin_ns(const struct cmdrec_capture *cap);

#endif

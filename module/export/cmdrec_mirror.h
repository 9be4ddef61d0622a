/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The mirror: a capture in reserved RAM, for the next boot to find after a reset. It is a copy, so
 * probes know nothing of it, and a vmcore still has the rings.
 *
 *   cmdrec_mirror.c   when it is written, and the file that gives what the last boot left
 *   cmdrec_pass.c     what goes into one capture, a short step at a time
 *   cmdrec_halves.c   where: the two halves of the region in turn, so that one is always whole
 *   cmdrec_region.c   which RAM that is
 *
 * The writing goes on when disks hang and when the kernel panics. So it never sleeps,
 * allocates, or needs a mutex or a work queue.
 */
#ifndef CMDREC_MIRROR_H
#define CMDREC_MIRROR_H

#include <linux/sizes.h>

#include "export/cmdrec_export.h"

/* The least that is of any use, and the most that can be filled twice a second. */
#define CMDREC_REGION_MIN SZ_64K
#define CMDREC_REGION_MAX SZ_16M

/* cmdrec_region.c */
struct cmdrec_region {
	void *memory; /* NULL if there is none */
	u64 address, size;
	bool is_claimed;
	const char *refusal; /* why the one that was named is not used, or NULL */
};

void cmdrec_region_get(struct cmdrec_region *region);
void cmdrec_region_put(struct cmdrec_region *region);

/* cmdrec_halves.c */
int cmdrec_halves_open(void *memory, size_t size, struct cmdrec_buffer *previous);
void cmdrec_halves_keep(const struct cmdrec_buffer *previous);
void cmdrec_half_begin(struct cmdrec_buffer *buffer);
void cmdrec_half_seal(const struct cmdrec_buffer *buffer);
void cmdrec_half_vouch(u32 elapsed_ms);
void cmdrec_write_back(void *memory, size_t size);

/* cmdrec_pass.c */
struct cmdrec_pass {
	struct cmdrec_buffer buffer;
	struct cmdrec_info info;
	u64 fingerprint;     /* of all that a capture would hold */
	size_t size, mark;   /* of the whole buffer; its length when this stage began */
	unsigned int stage;  /* 0 if no pass is under way */
	unsigned int index;  /* of the slot, descriptor, part or CPU that comes next */
	u32 histories, cpus; /* that are still to have their share of the room */
	bool is_picky;	     /* this stage did not fit, and is now taking only what matters most */
	bool needs_early;    /* some device's records are only in the early ring */
	bool lacks_cpus;

	/* Of the last capture that was finished. These outlast a pass. */
	struct cmdrec_written {
		u64 fingerprint, time_ns, count;
		size_t length;
		u32 flags;
	} written;
};

void cmdrec_pass_begin(struct cmdrec_pass *pass, u32 ending);
bool cmdrec_pass_step(struct cmdrec_pass *pass);

/* cmdrec_mirror.c */
void cmdrec_mirror_show(struct seq_file *file);
int cmdrec_previous_open(struct inode *inode, struct file *file);
ssize_t cmdrec_previous_read(struct file *file, char __user *to, size_t size, loff_t *position);

#endif

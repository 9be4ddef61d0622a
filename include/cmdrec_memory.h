/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The module's memory, as a reader of a vmcore finds it. One root leads to everything by plain
 * addresses, all in vmalloc space, and it is consistent between any two instructions.
 *
 * Structures may grow at their ends: the root gives their sizes, and a reader cuts them or extends
 * them with zeros to fit its own.
 */
#ifndef CMDREC_MEMORY_H
#define CMDREC_MEMORY_H

#include "cmdrec_capture.h"

#ifdef __KERNEL__
#define CMDREC_PTR(type) type *
#else
#define CMDREC_PTR(type) __u64
#endif

#define CMDREC_ROOT_SYMBOL    "cmdrec_root"
#define CMDREC_ROOT_MAGIC     0x21636572646d63c7ULL
#define CMDREC_ROOT_UNLOADED  0x2e636572646d63c7ULL
#define CMDREC_MEMORY_VERSION 2

#define CMDREC_HOOKS_MAX  48
#define CMDREC_SHARDS_MAX 8

/*
 * Position p is in cells[p % capacity], and is valid when that cell's .seq is cmdrec_seq(p) and
 * its kind is not CMDREC_KIND_NONE. The ring holds the positions from head - capacity to head - 1.
 */
struct cmdrec_ring {
	__u64 head;
	__u32 capacity; /* at most CMDREC_DEPTH_MAX + 1 */
	__u32 cursor;	/* head % capacity, in a ring with one writer */
	CMDREC_PTR(union cmdrec_cell) cells;
	__u64 skipped;
};

/* Its counts add to those in the device's info. */
struct cmdrec_shard {
	struct cmdrec_ring history;
	struct cmdrec_counts counts;
} __attribute__((aligned(64)));

/* A device's own rings. With device_depth 0, the history serves the lead-ups and is not shown. */
struct cmdrec_device_rings {
	CMDREC_PTR(struct cmdrec_shard) shards;
	__u32 shard_mask; /* their number, less one */
	__u32 reserved;
	__u64 bytes;
	__u64 incident;	  /* the module's own */
	__u64 padding[4]; /* keeps the writers of these rings off the line above */
	struct cmdrec_ring management;
	struct cmdrec_ring bad;
	struct cmdrec_ring first;
	struct cmdrec_ring latest;
};

/* The start of each device descriptor. One whose .info.id is 0 is free. */
struct cmdrec_descriptor_head {
	CMDREC_PTR(struct cmdrec_device_rings) rings; /* may be 0 */
	struct cmdrec_device_info info;
};

/* The start of each slot of the in-flight table. */
struct cmdrec_slot_head {
	__u32 state; /* enum cmdrec_slot_state */
	__u32 reserved;
	union cmdrec_cell cell;
};

/* In bytes. A root of version 1 lacks this, and lib/vmcore/root.c knows what it would say. */
struct cmdrec_layout {
	__u16 root_size; /* of the members before .hooks */
	__u16 cell_size; /* the stride of every ring and of .slot_details; the record comes first */
	__u16 hooks_offset;
	__u16 hook_size;
	__u16 info_offset; /* the hooks end before it */
	__u16 info_size;
	__u16 device_info_size;
	__u16 device_rings_size;
};

/* Starts on a 4 KiB boundary, and ends before the next. */
struct cmdrec_root {
	__u64 magic;
	__u64 self; /* its own address: tells the live root from a copy, or an earlier boot's */
	__u32 version;
	__u32 slot_count;
	__u32 slot_stride;
	__u32 descriptor_stride;
	__u32 shard_stride;
	__u32 hook_count;
	CMDREC_PTR(struct cmdrec_ring *) cpu_rings; /* .info.cpus addresses, some of them 0 */
	CMDREC_PTR(void) slots;
	CMDREC_PTR(union cmdrec_cell) slot_details; /* one for each slot */
	CMDREC_PTR(void) descriptors;		    /* .info.max_devices of them */
	struct cmdrec_ring clock;
	struct cmdrec_ring now; /* the last two anchors, a second apart */
	struct cmdrec_ring early;
	struct cmdrec_layout layout;
	CMDREC_PTR(struct cmdrec_waiter) waiters; /* CMDREC_WAITERS_MAX of them */
	CMDREC_PTR(struct cmdrec_part) parts;
	__u32 part_count; /* the entries after these have never been used */
	__u16 waiter_size, part_size;
	/* New members go here. The next two may move, since .layout says where they are. */
	struct cmdrec_hook_info hooks[CMDREC_HOOKS_MAX];
	/* Its .time_ns and .clocks are 0: take them from .now and from the latest record. */
	struct cmdrec_info info;
};

/* For the initializer of a root. */
#define CMDREC_ROOT_LAYOUT                                                             \
	.version = CMDREC_MEMORY_VERSION, .waiter_size = sizeof(struct cmdrec_waiter), \
	.part_size = sizeof(struct cmdrec_part),                                       \
	.layout = {                                                                    \
		.root_size = __builtin_offsetof(struct cmdrec_root, hooks),            \
		.cell_size = sizeof(union cmdrec_cell),                                \
		.hooks_offset = __builtin_offsetof(struct cmdrec_root, hooks),         \
		.hook_size = sizeof(struct cmdrec_hook_info),                          \
		.info_offset = __builtin_offsetof(struct cmdrec_root, info),           \
		.info_size = sizeof(struct cmdrec_info),                               \
		.device_info_size = sizeof(struct cmdrec_device_info),                 \
		.device_rings_size = sizeof(struct cmdrec_device_rings),               \
	}

CMDREC_ASSERT_SIZE(struct cmdrec_ring, 32);
CMDREC_ASSERT_SIZE(struct cmdrec_shard, 256);
CMDREC_ASSERT_SIZE(struct cmdrec_device_rings, 192);
CMDREC_ASSERT_SIZE(struct cmdrec_descriptor_head, 936);
CMDREC_ASSERT_SIZE(struct cmdrec_slot_head, 112);
CMDREC_ASSERT_SIZE(struct cmdrec_layout, 16);
CMDREC_ASSERT_SIZE(struct cmdrec_root, 3728);
_Static_assert(sizeof(struct cmdrec_root) <= 4096, "the root is found by its page");

#endif

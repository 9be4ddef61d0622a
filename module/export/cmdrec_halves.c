// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The reserved region is two halves, each a label and then a capture. A reset can come at any
 * instruction, and loses what is only in the cache. So a half is marked blank, then written, then
 * sealed, and each of those reaches RAM before the next begins. Meanwhile the other half stands.
 *
 * What is found there at load is trusted no further than its checksums: the label's own here, and
 * those of the capture's sections in user space. A later release must be able to read it too.
 */
#include <linux/libnvdimm.h>
#include <linux/numa.h>

#include "export/cmdrec_mirror.h"

/* Far apart from each other, and from what wiped RAM holds. */
#define BLANK  0x6b6e616c62c7a53cULL
#define SEALED 0x9d3c6165735a38c1ULL
#define KEPT   0x3ad1747065e64b97ULL /* the last boot's capture, put back by an unload */

struct half {
	u64 state;
	u64 vouched; /* for how many ms nothing has changed since, below the complement of that */
	u64 checksum;
	struct {
		u64 number, length;
	} sealed;
	u64 reserved[3];

	/* The start of its capture. */
	struct cmdrec_file_header header;
	struct cmdrec_section section;
	struct cmdrec_info info;
};

static struct half *halves[2];
static size_t capacity; /* of each */
static u64 number;	/* of the next capture, which goes in halves[number % 2] */

void cmdrec_write_back(void *memory, size_t size)
{
	arch_wb_cache_pmem(memory, size);
	wmb(); /* completes that before any later store; its partner is the reset */
}

static void set_word(u64 *word, u64 value)
{
	WRITE_ONCE(*word, value);
	cmdrec_write_back(word, sizeof(*word));
}

static u64 with_complement(u32 value)
{
	return (u64)~value << 32 | value;
}

static u64 label_checksum(const struct half *half)
{
	return cmdrec_checksum(0, &half->sealed, sizeof(half->sealed));
}

/* Gives the half whose turn it is. Its writer must write back all but the INFO section. */
void cmdrec_half_begin(struct cmdrec_buffer *buffer)
{
	struct half *half = halves[number % 2];

	set_word(&half->state, BLANK);
	*buffer = (struct cmdrec_buffer){ &half->header, capacity };
}

static void seal(size_t length, u64 state)
{
	struct half *half = halves[number % 2];

	half->vouched = with_complement(0);
	half->sealed.number = number;
	half->sealed.length = length;
	half->checksum = label_checksum(half);
	cmdrec_write_back(half, sizeof(*half));
	set_word(&half->state, state);
	number++;
}

void cmdrec_half_seal(const struct cmdrec_buffer *buffer)
{
	seal(buffer->length, SEALED);
}

/* Says that the latest capture was still true this long after it was taken. */
void cmdrec_half_vouch(u32 elapsed_ms)
{
	set_word(&halves[(number - 1) % 2]->vouched, with_complement(elapsed_ms));
}

/* For an unload, after the last capture: the next load in this boot is to find @previous again. */
void cmdrec_halves_keep(const struct cmdrec_buffer *previous)
{
	struct cmdrec_buffer buffer;

	cmdrec_half_begin(&buffer);
	if (!previous->data)
		return;
	memcpy(buffer.data, previous->data, previous->length);
	cmdrec_write_back(buffer.data, previous->length);
	seal(previous->length, KEPT);
}

static u64 info_checksum(const struct cmdrec_section *section)
{
	return cmdrec_checksum(CMDREC_SEC_INFO, section + 1, section->length);
}

/* Whether it is in that state, with enough of its capture intact for the rest to be read. */
static bool is_sound(const struct half *half, u64 state)
{
	const size_t before_info = sizeof(half->header) + sizeof(half->section);

	return half->state == state && half->checksum == label_checksum(half) &&
	       half->sealed.length <= capacity &&
	       !memcmp(half->header.magic, CMDREC_CAPTURE_MAGIC, sizeof(half->header.magic)) &&
	       half->header.version == CMDREC_CAPTURE_VERSION &&
	       half->section.type == CMDREC_SEC_INFO && half->section.length % 8 == 0 &&
	       half->section.length >= offsetof(struct cmdrec_info, host) &&
	       half->section.length + before_info <= half->sealed.length &&
	       half->section.checksum == info_checksum(&half->section);
}

static bool is_decayed(const struct half *half)
{
	return half->state != BLANK && !is_sound(half, SEALED) && !is_sound(half, KEPT);
}

static bool is_of_this_boot(const struct cmdrec_info *info)
{
	return info->flags & CMDREC_INFO_UNLOADED && info->boot_id[0] &&
	       !memcmp(info->boot_id, cmdrec_root.info.boot_id, sizeof(info->boot_id));
}

/* The copy is dated by the last time that it was vouched for. */
static int copy_out(const struct half *half, bool may_be_stale, struct cmdrec_buffer *to)
{
	u32 vouched_ms = half->vouched;
	bool is_dated = half->vouched == with_complement(vouched_ms);
	u64 later_ns = is_dated ? (u64)vouched_ms * NSEC_PER_MSEC : 0;
	struct cmdrec_section *section;
	struct cmdrec_info *info;

	to->data = cmdrec_alloc(CMDREC_POOL_PREVIOUS, half->sealed.length, NUMA_NO_NODE);
	if (!to->data)
		return -ENOMEM;
	to->size = half->sealed.length;
	to->length = to->size;
	memcpy(to->data, (const void *)half + offsetof(struct half, header), to->length);

	section = to->data + sizeof(half->header);
	info = (void *)(section + 1);
	info->time_ns += later_ns;
	info->clocks.wall_ns += later_ns;
	info->clocks.dmesg_ns += later_ns;
	if (may_be_stale || !is_dated)
		info->flags |= CMDREC_INFO_DAMAGED;
	section->checksum = info_checksum(section);
	return 0;
}

static int find_previous(const struct half *newer, const struct half *older,
			 struct cmdrec_buffer *previous)
{
	if (!is_sound(newer, SEALED))
		return newer->state == SEALED || older->state == SEALED ? -EBADMSG : -ENODATA;
	if (is_of_this_boot(&newer->info))
		return is_sound(older, KEPT) ? copy_out(older, false, previous) : -ENODATA;
	/* One that has decayed may have been the newer. */
	return copy_out(newer, is_decayed(older), previous);
}

/**
 * cmdrec_halves_open() - take over the region
 * @memory: the region
 * @size: its size
 * @previous: set to a copy of what the last boot left, if anything
 *
 * Both halves are then blank, so that what was there cannot pass for this boot's.
 *
 * Return: 0; -ENODATA if it held no capture; -EBADMSG if that has decayed; or -ENOMEM, and then
 * the region is as it was.
 */
int cmdrec_halves_open(void *memory, size_t size, struct cmdrec_buffer *previous)
{
	int newer, err;

	halves[0] = memory;
	halves[1] = memory + size / 2;
	capacity = size / 2 - offsetof(struct half, header);
	number = 0;

	newer = is_sound(halves[1], SEALED) &&
		(!is_sound(halves[0], SEALED) ||
		 halves[1]->sealed.number > halves[0]->sealed.number);
	err = find_previous(halves[newer], halves[!newer], previous);
	if (err == -ENOMEM)
		return err;
	set_word(&halves[!newer]->state, BLANK);
	set_word(&halves[newer]->state, BLANK);
	return err;
}

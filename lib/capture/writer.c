// SPDX-License-Identifier: GPL-2.0-or-later
/* Frames sections, and gathers cells into them. */
#include <string.h>

#include "capture/writer.h"

#define PARTS_AT_ONCE 256

void cmdrec_write_header(struct cmdrec_out *out)
{
	static const struct cmdrec_file_header header = {
		.magic = CMDREC_CAPTURE_MAGIC,
		.version = CMDREC_CAPTURE_VERSION,
	};

	cmdrec_put(out, &header, sizeof(header));
}

void cmdrec_write_section(struct cmdrec_out *out, uint32_t type, const void *payload,
			  uint32_t length)
{
	struct cmdrec_section section = { type, length, cmdrec_checksum(type, payload, length) };

	cmdrec_put(out, &section, sizeof(section));
	if (length)
		cmdrec_put(out, payload, length);
}

static void write_waiters(struct cmdrec_out *out, const struct cmdrec_capture *cap)
{
	struct cmdrec_waiter waiters[CMDREC_SECTION_MAX / sizeof(struct cmdrec_waiter)];
	size_t count = MIN(cap->waiter_count, sizeof(waiters) / sizeof(*waiters));

	for (size_t i = 0; i < count; i++)
		waiters[i] = cap->waiters[i].info;
	if (count)
		cmdrec_write_section(out, CMDREC_SEC_WAITERS, waiters, count * sizeof(*waiters));
}

static bool is_wanted(const struct cmdrec_capture *cap, const bool *wanted, uint32_t id)
{
	const struct cmdrec_device *device = cmdrec_device_by_id(cap, id);

	return !wanted || (device && wanted[device->index]);
}

static void write_parts(struct cmdrec_out *out, const struct cmdrec_capture *cap,
			const bool *wanted)
{
	const struct cmdrec_part *parts = cap->parts.data;
	struct cmdrec_part some[PARTS_AT_ONCE];
	size_t count = 0;

	for (size_t i = 0; i < cap->parts.count; i++) {
		if (is_wanted(cap, wanted, parts[i].device))
			some[count++] = parts[i];
		if (count == PARTS_AT_ONCE || (count && i == cap->parts.count - 1)) {
			cmdrec_write_section(out, CMDREC_SEC_PARTS, some, count * sizeof(*some));
			count = 0;
		}
	}
}

static void write_mount(struct cmdrec_out *out, const struct cmdrec_mount *mount)
{
	struct {
		struct cmdrec_mount_info info;
		char path[CMDREC_MOUNT_PATH_MAX];
	} section = { .info = { .device = mount->device, .number = mount->partition } };
	size_t length = strnlen(mount->path, sizeof(section.path) - 1);

	memcpy(section.info.type, mount->type, strnlen(mount->type, sizeof(section.info.type)));
	memcpy(section.path, mount->path, length);
	cmdrec_write_section(out, CMDREC_SEC_MOUNT, &section,
			     sizeof(section.info) + roundup(length + 1, 8));
}

void cmdrec_write_context(struct cmdrec_out *out, const struct cmdrec_capture *cap,
			  const bool *wanted)
{
	const struct cmdrec_mount *mounts = cap->mounts.data;

	write_waiters(out, cap);
	write_parts(out, cap, wanted);
	for (size_t i = 0; i < cap->mounts.count; i++)
		if (is_wanted(cap, wanted, mounts[i].device))
			write_mount(out, &mounts[i]);
}

void cmdrec_write_ring(struct cmdrec_ring_writer *ring, struct cmdrec_out *out,
		       const struct cmdrec_ring_info *info)
{
	ring->out = out;
	ring->has_tails = false;
	ring->count = 0;
	cmdrec_write_section(out, CMDREC_SEC_RING, info, sizeof(*info));
}

void cmdrec_write_cell(struct cmdrec_ring_writer *ring, const union cmdrec_cell *cell)
{
	ring->records[ring->count] = cell->rec;
	ring->tails[ring->count] = cell->word[CMDREC_WORD_TAIL];
	ring->has_tails |= cell->word[CMDREC_WORD_TAIL] != 0;
	if (++ring->count == CMDREC_SECTION_CELLS)
		cmdrec_write_ring_end(ring);
}

void cmdrec_write_ring_end(struct cmdrec_ring_writer *ring)
{
	if (ring->has_tails)
		cmdrec_write_section(ring->out, CMDREC_SEC_TAILS, ring->tails,
				     ring->count * sizeof(*ring->tails));
	if (ring->count)
		cmdrec_write_section(ring->out, CMDREC_SEC_RECORDS, ring->records,
				     ring->count * sizeof(*ring->records));
	ring->count = 0;
	ring->has_tails = false;
}

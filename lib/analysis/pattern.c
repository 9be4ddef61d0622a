// SPDX-License-Identifier: GPL-2.0-or-later
/* Picks the commands to repeat, and their timing. */
#include <stdlib.h>
#include <string.h>

#include "analysis/pattern.h"

/* Where the history is incomplete a gap is not idleness, and may be days long. */
#define UNKNOWN_GAP_NS 1000000000ULL

/* Retries are left out, since the kernel will make its own, and so are requests never issued. */
static bool is_first_attempt(const struct cmdrec_item *item)
{
	const struct cmdrec_record *rec = item->rec;

	return !item->is_event && !item->never_built && !rec->retry && !item->retry_of.time_ns &&
	       !(item->request_flags & CMDREC_RQ_REPEAT) && !(rec->flags & CMDREC_F_RECOVERY);
}

/* Sets the step's offset and length. False if they are not known, or cannot be true. */
static bool locate(struct cmdrec_step *step, const struct cmdrec_item *item)
{
	uint64_t block_size = item->device->info.block_size, end;
	uint64_t capacity = item->device->info.blocks;

	if (item->op == CMDREC_OP_FLUSH)
		return true;
	if (!item->has_extent || !item->extent.blocks || item->extent.blocks > UINT32_MAX)
		return false;
	if (!block_size && item->op != CMDREC_OP_DISCARD)
		block_size = item->rec->bytes / item->extent.blocks;
	step->bytes = item->extent.blocks * block_size;
	/* No request holds more bytes than this. */
	if (step->bytes > UINT32_MAX)
		return false;
	if (capacity &&
	    (item->extent.lba > capacity || item->extent.blocks > capacity - item->extent.lba))
		return false;
	return block_size && block_size % 512 == 0 && block_size <= 65536 &&
	       !__builtin_mul_overflow(item->extent.lba, block_size, &step->offset) &&
	       !__builtin_add_overflow(step->offset, step->bytes, &end);
}

/* The paths to an NVMe namespace are one device. A name that was reused is not. */
static bool same_device(const struct cmdrec_device *a, const struct cmdrec_device *b)
{
	return a == b || (*a->path_name && *b->path_name && !strcmp(a->name, b->name) &&
			  !strcmp(a->wwid, b->wwid));
}

static enum cmdrec_status several_devices(const struct cmdrec_device *a,
					  const struct cmdrec_device *b, struct cmdrec_error *err)
{
	if (!strcmp(a->name, b->name))
		return cmdrec_fail(
			err, CMDREC_USAGE,
			"two devices were called %s; choose one with -d SERIAL or --since",
			a->name);
	return cmdrec_fail(err, CMDREC_USAGE,
			   "the selection spans several devices (%s, %s); choose one with -d",
			   a->name, b->name);
}

/* The pause since @last_ns. What lies before the complete history counts for a second at most. */
static uint64_t gap_before(const struct cmdrec_item *item, uint64_t last_ns)
{
	uint64_t known_ns = MIN(MAX(last_ns, item->device->complete_ns), item->time_ns);

	return MIN(known_ns - last_ns, UNKNOWN_GAP_NS) + item->time_ns - known_ns;
}

static enum cmdrec_status gather(struct cmdrec_pattern *pattern, const struct cmdrec_view *view,
				 unsigned int ops, struct cmdrec_error *err)
{
	struct cmdrec_item item;
	uint64_t last_ns = 0;

	for (size_t i = 0; i < view->count; i++) {
		struct cmdrec_step *step = &pattern->steps[pattern->count];

		cmdrec_decode(view->cap, view->selected[i], &item);
		if (!is_first_attempt(&item) || item.op == CMDREC_OP_OTHER)
			continue;
		*step = (struct cmdrec_step){ .op = item.op, .outcome = item.outcome };
		if (!locate(step, &item))
			continue;
		if (!(ops & 1U << item.op)) {
			pattern->left_out++;
			continue;
		}
		if (pattern->count && !same_device(pattern->device, item.device))
			return several_devices(pattern->device, item.device, err);
		if (pattern->count)
			step->time_ns = step[-1].time_ns + gap_before(&item, last_ns);
		step->latency_ns = item.has_latency ? item.latency_ns : 0;
		last_ns = item.time_ns;
		pattern->device = item.device;
		pattern->count++;
	}
	return CMDREC_DONE;
}

enum cmdrec_status cmdrec_pattern_init(struct cmdrec_pattern *pattern,
				       const struct cmdrec_view *view, unsigned int ops,
				       struct cmdrec_error *err)
{
	enum cmdrec_status status;

	*pattern = (struct cmdrec_pattern){ 0 };
	pattern->steps = calloc(view->count + 1, sizeof(*pattern->steps));
	if (!pattern->steps)
		return cmdrec_fail(err, CMDREC_FAILED, "out of memory");
	status = gather(pattern, view, ops, err);
	if (status == CMDREC_DONE && !pattern->count)
		status = cmdrec_fail(err, CMDREC_USAGE, "the selection holds no %s to replay%s",
				     ops == CMDREC_READS ? "read" : "command",
				     ops == CMDREC_READS && pattern->left_out ?
					     "; writes, flushes and discards need --write" :
					     "");
	if (status != CMDREC_DONE)
		cmdrec_pattern_deinit(pattern);
	return status;
}

void cmdrec_pattern_deinit(struct cmdrec_pattern *pattern)
{
	free(pattern->steps);
	pattern->steps = NULL;
}

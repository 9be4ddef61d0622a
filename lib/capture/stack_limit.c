// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The views name all that is above each disk, and again for each partition, so a few megabytes of
 * forged parts could ask for terabytes. This adds up that work beforehand, in steps of about a name.
 */
#include <stdlib.h>
#include <string.h>

#include "capture/sections.h"
#include "capture/stack.h"

/* 512 paths beneath a pool of 4,000 mounted volumes take under half of this. */
#define STEPS_MAX	(1 << 25)
#define BYTES_PER_STEP	16
#define MOUNTS_PER_STEP 16 /* that are only passed over */
/* Each failed command is looked up among them. A disk has 256 at a time. */
#define PARTITIONS_MAX	16384

struct burden {
	uint32_t partitions;
	uint32_t mount_steps;
};

static void find_burdens(const struct cmdrec_capture *cap, struct burden *burdens)
{
	const struct cmdrec_mount *mounts = cap->mounts.data;
	const struct cmdrec_part *parts = cap->parts.data;
	const struct cmdrec_device *device;

	for (size_t i = 0; i < cap->parts.count; i++) {
		device = cmdrec_device_by_id(cap, parts[i].device);
		if (device && !parts[i].holder)
			burdens[device->index].partitions++;
	}
	for (size_t i = 0; i < cap->mounts.count; i++) {
		device = cmdrec_device_by_id(cap, mounts[i].device);
		if (device)
			burdens[device->index].mount_steps += 1 + strlen(mounts[i].path) /
									  BYTES_PER_STEP;
	}
}

static uint64_t steps_for(struct cmdrec_capture *cap, const struct cmdrec_device *device,
			  const struct burden *burdens, struct cmdrec_vector *layers)
{
	uint64_t partitions = burdens[cmdrec_disk_of(device)->index].partitions, names = 0;
	size_t up, down;

	if (partitions > PARTITIONS_MAX)
		return STEPS_MAX + 1;
	cap->out_of_memory |= !cmdrec_stack_survey(cap, device, false, layers, &down);
	cap->out_of_memory |= !cmdrec_stack_survey(cap, device, true, layers, &up);
	up += 1 + burdens[device->index].mount_steps + cap->mounts.count / MOUNTS_PER_STEP;
	for (size_t i = 0; i < layers->count; i++) {
		size_t index = ((const struct cmdrec_layer *)layers->data)[i].device->index;

		up += burdens[index].mount_steps;
		names += burdens[index].partitions;
	}
	return (1 + partitions) * up + names + down;
}

static bool is_huge(struct cmdrec_capture *cap)
{
	struct burden *burdens = calloc(cap->device_count + 1, sizeof(*burdens));
	struct cmdrec_vector layers = { 0 };
	uint64_t steps = 0;

	cap->out_of_memory |= !burdens;
	if (burdens)
		find_burdens(cap, burdens);
	for (size_t i = 0; i < cap->device_count && steps <= STEPS_MAX && !cap->out_of_memory; i++)
		steps += steps_for(cap, cap->devices[i], burdens, &layers);
	free(layers.data);
	free(burdens);
	return steps > STEPS_MAX;
}

bool cmdrec_drop_huge_stack(struct cmdrec_capture *cap)
{
	if (cap->out_of_memory || (!cap->parts.count && !cap->mounts.count) || !is_huge(cap))
		return false;
	cap->parts.count = 0;
	cmdrec_forget_mounts(cap);
	cmdrec_stack_arrange(cap);
	cap->damaged = true;
	return true;
}

// SPDX-License-Identifier: GPL-2.0-or-later
/* Where trouble could hide: in what is not watched, and in what was lost. */
#include <string.h>

#include "analysis/triage_steps.h"
#include "capture/label.h"

#define LOSS_KINDS (sizeof(((struct cmdrec_info *)0)->losses) / sizeof(__u64))

static const struct {
	const char *hides;
	bool lasts; /* it is no moment's loss, so it holds for any selected times */
} losses[CMDREC_LOSSES] = {
	[CMDREC_LOSS_SLOT] = { "a slow or hung command", false },
	[CMDREC_LOSS_DEVICE] = { "which disk failed", false },
	[CMDREC_LOSS_RING] = { "any failure", false },
	[CMDREC_LOSS_STATUS] = { "an NVMe error", false },
	[CMDREC_LOSS_ERRNO] = { "a failed request", false },
	[CMDREC_LOSS_LAPPED] = { NULL, false }, /* the device's incident is counted all the same */
	[CMDREC_LOSS_STEP] = { "an abort, a reset or a stall", false },
	[CMDREC_LOSS_STREAM] = { "any failure", true },
	[CMDREC_LOSS_DUMP] = { "any failure", true },
	[CMDREC_LOSS_DISK] = { "a failing disk", true },
	[CMDREC_LOSS_MIRROR] = { "any failure", true },
};

const char *cmdrec_loss_hides(const struct cmdrec_triage *triage, size_t loss)
{
	const struct cmdrec_info *info = &triage->view->cap->info;

	if (!info->losses[loss])
		return NULL;
	if (loss >= CMDREC_LOSSES)
		return "any failure";
	if (!losses[loss].lasts && info->last_loss_ns &&
	    info->last_loss_ns < MAX(triage->view->since_ns, info->cleared_ns))
		return NULL;
	return losses[loss].hides;
}

static bool add(struct cmdrec_triage *triage, struct cmdrec_unwatched unwatched)
{
	struct cmdrec_unwatched *entry = cmdrec_vector_push(&triage->unwatched, sizeof(*entry));

	if (entry)
		*entry = unwatched;
	return entry;
}

static bool is_present(const struct cmdrec_triage *triage, const struct cmdrec_device *device)
{
	return triage->view->device_selected[device->index] && !device->unlisted &&
	       !device->info.removed_ns;
}

/* A stacked device's requests, and a loop device's, are seen on the disks beneath it. */
static bool lacks_requests(const struct cmdrec_capture *cap, const struct cmdrec_device *device)
{
	return cap->info.block == CMDREC_BLOCK_NONE && device->info.flags & CMDREC_DEV_UNRECORDED &&
	       !cmdrec_is_stacked(device) && strcmp(device->driver, "loop") != 0;
}

bool cmdrec_is_fully_watched(const struct cmdrec_capture *cap, const struct cmdrec_device *device)
{
	return device->watched && !lacks_requests(cap, device);
}

static bool is_blind_to(const struct cmdrec_capture *cap, const struct cmdrec_device *device,
			enum cmdrec_blind_spot what)
{
	if (what == CMDREC_BLIND_STALLS)
		return cap->info.stall_ms && !device->watched;
	if (what == CMDREC_BLIND_REQUESTS)
		return lacks_requests(cap, device);
	return device->info.flags & CMDREC_DEV_OWN_RECOVERY && cmdrec_is_drive(device);
}

static bool add_devices(struct cmdrec_triage *triage, enum cmdrec_blind_spot what)
{
	const struct cmdrec_capture *cap = triage->view->cap;

	for (size_t i = 0; i < cap->device_count; i++) {
		struct cmdrec_unwatched entry = { what, .device = cap->devices[i] };

		if (is_present(triage, entry.device) && is_blind_to(cap, entry.device, what) &&
		    !add(triage, entry))
			return false;
	}
	return true;
}

bool cmdrec_triage_find_unwatched(struct cmdrec_triage *triage)
{
	const struct cmdrec_capture *cap = triage->view->cap;
	const bool of_machine[] = {
		[CMDREC_BLIND_RELEASE] = !cap->info.block,
		[CMDREC_BLIND_STALL_MS] = cap->info.block && !cap->info.stall_ms,
		[CMDREC_BLIND_DISKS] = cap->info.losses[CMDREC_LOSS_DISK],
		[CMDREC_BLIND_CPU] = cap->info.flags & CMDREC_INFO_NO_CPU_RING,
		[CMDREC_BLIND_STACKS] = cap->info.flags & CMDREC_INFO_NO_STACKS,
	};
	bool ok = true;

	for (enum cmdrec_blind_spot what = 0; ok && what < CMDREC_BLIND_STALLS; what++)
		ok = !of_machine[what] || add(triage, (struct cmdrec_unwatched){ .what = what });
	for (enum cmdrec_blind_spot what = CMDREC_BLIND_STALLS; ok && what < CMDREC_BLIND_HOOK;
	     what++)
		ok = add_devices(triage, what);
	for (size_t i = 0; ok && i < cap->hook_count; i++)
		ok = cap->hooks[i].state != CMDREC_HOOK_MISSING ||
		     add(triage,
			 (struct cmdrec_unwatched){ CMDREC_BLIND_HOOK, .hook = &cap->hooks[i] });
	return ok;
}

/*
 * One disk that is not watched is named, and the verdict is about the rest. That will not do if
 * there is no rest, or if a task waits and that disk may be why.
 */
static bool too_little_is_watched(const struct cmdrec_triage *triage)
{
	const struct cmdrec_capture *cap = triage->view->cap;
	size_t watched = 0, unwatched = 0, unrecorded = 0;

	for (size_t i = 0; i < cap->device_count; i++) {
		const struct cmdrec_device *device = cap->devices[i];

		if (!is_present(triage, device))
			continue;
		watched += device->watched && cmdrec_is_drive(device);
		unwatched += !device->watched;
		unrecorded += lacks_requests(cap, device);
	}
	return (!watched && unwatched + unrecorded) || (unwatched && triage->waiting.count);
}

unsigned int cmdrec_blind_doubts(const struct cmdrec_triage *triage)
{
	unsigned int doubts = too_little_is_watched(triage) ? CMDREC_DOUBT_UNWATCHED : 0;

	for (size_t i = 0; i < LOSS_KINDS; i++)
		if (cmdrec_loss_hides(triage, i))
			doubts |= CMDREC_DOUBT_LOSSES;
	return doubts;
}

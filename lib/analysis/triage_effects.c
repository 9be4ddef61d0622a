// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * What sat on the failing device, and how far up its errors came. md and dm record each error that
 * they return, so where there is none, RAID or multipath has absorbed it.
 */
#include <stdlib.h>
#include <syslog.h>

#include "analysis/failure.h"
#include "capture/label.h"
#include "capture/stack.h"
#include "util/map.h"

/* Of a failing controller. It bounds the time that a forged capture can cost. */
#define NAMESPACES_MAX 256

#define LOG_LEAD_NS (2 * CMDREC_NS_PER_S)

/* How one device fared during the run. */
struct fortune {
	uint64_t errors, readahead_errors;
	bool stalled;
	bool listed;
};

struct survey {
	struct cmdrec_effects *effects;
	const struct cmdrec_triage *triage;
	const struct cmdrec_capture *cap;
	const struct cmdrec_device *device; /* the failing one */
	uint64_t time_ns;		    /* of its failure */
	struct fortune *fortunes;	    /* by device index */
	bool confined;			    /* all its trouble lies in .effects->partition */
	bool exposed;			    /* it failed a request where nothing is stacked on it */
	struct cmdrec_map examined;	    /* the partitions for which that has been looked into */
	struct cmdrec_map mounts_listed;
	struct cmdrec_vector layers, mounts; /* of the latest walk */
};

static const struct cmdrec_part *partition_of(const struct survey *survey,
					      const struct cmdrec_item *item, uint64_t *sector)
{
	if (!item->has_extent && !item->has_failing_lba)
		return NULL;
	*sector = cmdrec_sector_of(item->device,
				   item->has_failing_lba ? item->failing_lba : item->extent.lba);
	return cmdrec_partition_at(survey->cap, item->device, *sector, survey->time_ns);
}

/* An NVMe head does not count: it passes on every error that is not the path's own. */
static bool note_exposure(struct survey *survey, uint32_t partition)
{
	if (cmdrec_map_get(&survey->examined, partition))
		return true;
	if (!cmdrec_map_add(&survey->examined, partition, 1) ||
	    !cmdrec_stack_above(survey->cap, survey->device, partition, survey->time_ns,
				&survey->layers))
		return false;
	survey->exposed |= survey->layers.count <= (survey->device->head ? 1 : 0);
	return true;
}

static bool note_own(struct survey *survey, const struct cmdrec_item *item, bool is_error)
{
	uint64_t sector;
	const struct cmdrec_part *partition = partition_of(survey, item, &sector);
	const struct cmdrec_mount *mounts = survey->cap->mounts.data;

	/* What recovery does about an error, and to the commands beside it, passes. */
	if (cmdrec_is_event(item->rec, CMDREC_EV_STALL) ||
	    cmdrec_is_event(item->rec, CMDREC_EV_OFFLINE) ||
	    item->rec->flags & CMDREC_F_TIMED_OUT ||
	    (is_error && partition != survey->effects->partition))
		survey->confined = false;
	if (!is_error || survey->exposed)
		return true;
	/* A flush is for the whole disk, so any file system that is directly on it may have asked. */
	for (size_t i = 0; !item->has_extent && i < survey->cap->mounts.count; i++)
		survey->exposed |= mounts[i].device == cmdrec_disk_of(survey->device)->info.id;
	return note_exposure(survey, partition ? partition->number : 0);
}

static bool note_item(struct survey *survey, const struct cmdrec_item *item)
{
	bool failed = cmdrec_is_failed_request(item) && !(item->rec->flags & CMDREC_F_FAILOVER);
	bool readahead = item->request_flags & CMDREC_RQ_READAHEAD;
	struct fortune *fortune = &survey->fortunes[item->device->index];

	fortune->stalled |= cmdrec_is_event(item->rec, CMDREC_EV_STALL);
	fortune->readahead_errors += failed && readahead;
	fortune->errors += failed && !readahead;
	if (item->device->head)
		survey->fortunes[item->device->head->index].errors += failed && !readahead;
	return item->device != survey->device || note_own(survey, item, failed && !readahead);
}

static bool survey_run(struct survey *survey)
{
	const struct cmdrec_capture *cap = survey->cap;
	uint64_t since_ns = survey->triage->current->begin_ns;
	uint64_t until_ns = cmdrec_trouble_end_ns(survey->triage) + CMDREC_INCIDENT_GAP_NS;
	struct cmdrec_item item;

	for (size_t i = 0; i < cap->count && cap->entries[i].time_ns <= until_ns; i++) {
		const struct cmdrec_record *rec = cap->entries[i].rec;

		if (!(rec->flags & CMDREC_F_BAD) || cmdrec_last_ns(cap, rec) < since_ns)
			continue;
		cmdrec_decode(cap, i, &item);
		if (item.device && !note_item(survey, &item))
			return false;
	}
	return true;
}

static bool add_affected(struct survey *survey, const struct cmdrec_device *device, bool is_top)
{
	struct fortune *fortune = &survey->fortunes[device->index];
	struct cmdrec_affected *entry;

	if (fortune->listed)
		return true;
	fortune->listed = true;
	entry = cmdrec_vector_push(&survey->effects->affected, sizeof(*entry));
	if (entry)
		*entry = (struct cmdrec_affected){ device, is_top, fortune->stalled,
						   fortune->errors };
	return entry;
}

static bool add_mount(struct survey *survey, const struct cmdrec_mount *mount)
{
	const struct cmdrec_mount **slot;

	if (cmdrec_map_get(&survey->mounts_listed, (uintptr_t)mount))
		return true;
	slot = cmdrec_vector_push(&survey->effects->mounts, sizeof(void *));
	if (slot)
		*slot = mount;
	return slot && cmdrec_map_add(&survey->mounts_listed, (uintptr_t)mount, 1);
}

static bool add_above(struct survey *survey, const struct cmdrec_device *device, uint32_t partition)
{
	bool ok = cmdrec_stack_above(survey->cap, device, partition, survey->time_ns,
				     &survey->layers) &&
		  cmdrec_mounts_above(survey->cap, device, partition, survey->time_ns,
				      &survey->mounts);

	if (ok && device != survey->device && !device->head)
		ok = add_affected(survey, device, !survey->layers.count);
	for (size_t i = 0; ok && i < survey->layers.count; i++) {
		const struct cmdrec_layer *layer = (struct cmdrec_layer *)survey->layers.data + i;

		ok = add_affected(survey, layer->device, layer->is_last);
	}
	for (size_t i = 0; ok && i < survey->mounts.count; i++)
		ok = add_mount(survey, ((const struct cmdrec_mount **)survey->mounts.data)[i]);
	return ok;
}

static bool add_namespaces(struct survey *survey)
{
	for (size_t i = 0, count = 0; i < survey->cap->device_count && count < NAMESPACES_MAX;
	     i++) {
		const struct cmdrec_device *device = survey->cap->devices[i];
		uint64_t removed_ns = device->info.removed_ns;

		if (!cmdrec_class_of(&device->info)->has_controller ||
		    device->info.host != survey->device->info.host ||
		    (removed_ns && removed_ns < survey->time_ns) ||
		    device->info.first_ns > cmdrec_trouble_end_ns(survey->triage))
			continue;
		count++;
		if (!add_above(survey, device, 0))
			return false;
	}
	return true;
}

/* Whether an error that @device returned during the run would be on record. */
static bool is_known(const struct survey *survey, const struct cmdrec_device *device)
{
	const unsigned int blind = CMDREC_DOUBT_DAMAGED | CMDREC_DOUBT_LOSSES | CMDREC_DOUBT_HOOKS |
				   CMDREC_DOUBT_STOPPED;

	return !(survey->triage->doubts & blind) &&
	       !(survey->cap->info.flags & CMDREC_INFO_SELECTED) &&
	       (device->complete_ns <= survey->time_ns ||
		cmdrec_last_bad_ns(device) < survey->time_ns || device == survey->device);
}

static void judge_reach(const struct survey *survey)
{
	struct cmdrec_effects *effects = survey->effects;
	const struct cmdrec_affected *affected = effects->affected.data;
	const struct fortune *own = &survey->fortunes[survey->device->index];
	const struct cmdrec_device *absorber = NULL;
	bool failed = own->errors, known = is_known(survey, survey->device);

	for (size_t i = 0; i < effects->affected.count; i++) {
		if (affected[i].errors && affected[i].is_top && !effects->reached)
			effects->reached = affected[i].device;
		if (failed && !affected[i].errors && !absorber)
			absorber = affected[i].device;
		failed |= affected[i].errors > 0;
		known &= is_known(survey, affected[i].device);
	}
	if (effects->reached || survey->exposed) {
		effects->reach = CMDREC_REACH_TOP;
	} else if (known && failed) {
		effects->reach = CMDREC_REACH_ABSORBED;
		effects->reached = absorber;
	} else if (known) {
		effects->reach = own->readahead_errors ? CMDREC_REACH_READAHEAD :
							 CMDREC_REACH_NO_ERROR;
	}
}

static bool find_effects(struct survey *survey, const struct cmdrec_item *item)
{
	struct cmdrec_effects *effects = survey->effects;
	enum cmdrec_symptom symptom = cmdrec_symptom_of(item);

	effects->partition = partition_of(survey, item, &effects->sector);
	if (effects->partition)
		effects->sector -= effects->partition->start;
	survey->confined = effects->partition && item->outcome == CMDREC_ERROR &&
			   cmdrec_symptom_in(symptom, CMDREC_SYMPTOM_BIT(UNREADABLE) |
							      CMDREC_SYMPTOM_BIT(UNWRITABLE) |
							      CMDREC_SYMPTOM_BIT(CHECKSUM) |
							      CMDREC_SYMPTOM_BIT(OTHER));
	if (!survey_run(survey) ||
	    !add_above(survey, survey->device, survey->confined ? effects->partition->number : 0))
		return false;
	if (cmdrec_class_of(&survey->device->info)->is_controller && !add_namespaces(survey))
		return false;
	/* Release 1.0 did not see what was stacked on a disk. */
	if (survey->cap->info.block)
		judge_reach(survey);
	return true;
}

bool cmdrec_effects_init(struct cmdrec_effects *effects, const struct cmdrec_triage *triage,
			 const struct cmdrec_failure *failure)
{
	struct survey survey = {
		.effects = effects,
		.triage = triage,
		.cap = triage->view->cap,
		.device = failure->item.device,
		.time_ns = failure->item.time_ns,
		.fortunes = calloc(triage->view->cap->device_count, sizeof(*survey.fortunes)),
	};
	bool ok;

	*effects = (struct cmdrec_effects){ 0 };
	ok = survey.fortunes && find_effects(&survey, &failure->item);
	free(survey.mounts.data);
	free(survey.layers.data);
	free(survey.mounts_listed.slots);
	free(survey.examined.slots);
	free(survey.fortunes);
	return ok;
}

void cmdrec_effects_deinit(struct cmdrec_effects *effects)
{
	free(effects->mounts.data);
	free(effects->affected.data);
}

/* A driver often complains a moment before a command fails. What is not a complaint is chatter. */
static size_t find_forewarnings(const struct cmdrec_triage *triage,
				const struct cmdrec_log_line **lines, size_t max)
{
	uint64_t begin_ns = triage->current->begin_ns;
	size_t found, kept = 0;

	found = cmdrec_log_about(triage->view->cap, triage->current->culprit->device,
				 begin_ns - MIN(begin_ns, LOG_LEAD_NS), begin_ns, lines, max);
	for (size_t i = 0; i < found; i++)
		if (!cmdrec_log_is_since(lines[i], begin_ns) &&
		    (lines[i]->level <= LOG_WARNING || lines[i]->level == CMDREC_LOG_NO_LEVEL))
			lines[kept++] = lines[i];
	return kept;
}

size_t cmdrec_triage_lines(const struct cmdrec_triage *triage, const struct cmdrec_log_line **lines,
			   size_t max)
{
	const struct cmdrec_episode *episode = triage->current;
	size_t before;

	if (!episode)
		return 0;
	before = max > 2 ? find_forewarnings(triage, lines, max / 3) : 0;
	return before + cmdrec_log_about(triage->view->cap, episode->culprit->device,
					 episode->begin_ns,
					 episode->end_ns + CMDREC_INCIDENT_GAP_NS, lines + before,
					 max - before);
}

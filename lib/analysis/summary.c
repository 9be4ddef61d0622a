// SPDX-License-Identifier: GPL-2.0-or-later
/* Counts one boot's failures against their drives, and at the end puts the worst first. */
#include <stdio.h>
#include <stdlib.h>

#include "analysis/summary_steps.h"
#include "analysis/triage.h"
#include "capture/label.h"
#include "proto/symptom.h"

#define BIT CMDREC_SYMPTOM_BIT

const char *const cmdrec_harm_names[CMDREC_HARMS] = { "medium", "hardware", "timeout", "transport",
						      "stall",	"other",    "slow" };

static const uint64_t symptoms[CMDREC_HARMS] = {
	[CMDREC_HARM_MEDIUM] = BIT(UNREADABLE) | BIT(UNWRITABLE),
	[CMDREC_HARM_HARDWARE] = BIT(HARDWARE) | BIT(PREDICTED) | BIT(RESET_FAILED),
	[CMDREC_HARM_TIMEOUT] = BIT(SILENT) | BIT(POLLED),
	[CMDREC_HARM_TRANSPORT] = BIT(UNREACHABLE) | BIT(BLOCKED) | BIT(CONNECTION_LOST) |
				  BIT(NO_PATH) | BIT(USB_DISCONNECT) | BIT(GARBLED),
	[CMDREC_HARM_SLOW] = BIT(SLOW),
};

/* For one device of the boot that is being added. */
struct member {
	struct cmdrec_drive *drive;
	struct cmdrec_model *model; /* once it has had trouble */
	uint32_t incident;	    /* the latest of its own that has been seen */
	const struct cmdrec_drive *bout_drive;
	size_t bout; /* where that incident was counted */
};

struct boot {
	struct cmdrec_summary *summary;
	const struct cmdrec_view *view;
	const char *host;
	struct cmdrec_period when;
	struct member *members;
};

static uint64_t wall_of(const struct boot *boot, uint64_t time_ns)
{
	return cmdrec_wall_ns(boot->view->cap, time_ns);
}

/* An NVMe multipath head has no serial of its own, and is the same drive as its paths. */
static const struct cmdrec_device *stand_in_for(const struct cmdrec_capture *cap,
						const struct cmdrec_device *device)
{
	for (size_t i = 0; cmdrec_class_of(&device->info)->is_head && i < cap->device_count; i++)
		if (cap->devices[i]->head == device)
			return cap->devices[i];
	return device;
}

/* NULL if out of memory. */
static struct member *enrol(struct boot *boot, const struct cmdrec_device *device, bool troubled)
{
	const struct cmdrec_device *disk = stand_in_for(boot->view->cap, device);
	struct member *member = &boot->members[disk->index];
	struct cmdrec_summary *summary = boot->summary;
	struct cmdrec_period *watch;

	if (!member->drive) {
		member->drive = cmdrec_summary_drive(summary, boot->host, disk);
		watch = member->drive ? cmdrec_summary_push(summary, &member->drive->watches,
							    sizeof(*watch)) :
					NULL;
		if (!watch)
			return NULL;
		watch->since_ns = MAX(boot->when.since_ns, wall_of(boot, disk->info.first_ns));
		watch->until_ns = MIN(boot->when.until_ns,
				      wall_of(boot, disk->info.removed_ns ?: CMDREC_TIME_MAX));
		member->drive->boots += member->drive->last_boot != summary->boots;
		member->drive->last_boot = summary->boots;
		cmdrec_summary_model(summary, member->drive, disk, false);
	}
	if (troubled && !member->model)
		member->model = cmdrec_summary_model(summary, member->drive, disk, true);
	return member;
}

static void add_unrecorded(struct boot *boot, const struct cmdrec_device *device, uint32_t count)
{
	struct member *member = count && !boot->view->filtered ? enrol(boot, device, true) : NULL;

	if (member)
		member->drive->unrecorded += count;
}

/* The module numbers a device's incidents, so a number that is missed is one that has no record. */
static struct cmdrec_bout *bout_for(struct boot *boot, const struct cmdrec_item *item,
				    struct cmdrec_drive *drive)
{
	const struct cmdrec_device *counter = cmdrec_device_by_id(boot->view->cap,
								  item->rec->device);
	struct member *own = &boot->members[(counter ?: item->device)->index];
	struct cmdrec_bout *bout = drive->bouts.data;
	uint64_t wall_ns = wall_of(boot, item->time_ns);
	size_t count = drive->bouts.count;

	if (item->incident && item->incident <= own->incident && own->bout_drive == drive)
		return &bout[own->bout];
	if (item->incident > own->incident && (own->incident || !boot->view->since_ns))
		add_unrecorded(boot, item->device, item->incident - own->incident - 1);
	if (!count || bout[count - 1].host != boot->host ||
	    wall_ns < bout[count - 1].when.since_ns ||
	    wall_ns > bout[count - 1].when.until_ns + CMDREC_INCIDENT_GAP_NS) {
		bout = cmdrec_summary_push(boot->summary, &drive->bouts, sizeof(*bout));
		if (!bout)
			return NULL;
		*bout = (struct cmdrec_bout){
			{ wall_ns, wall_ns }, 0, drive, boot->host, drive->name
		};
	}
	own->incident = MAX(own->incident, item->incident);
	own->bout_drive = drive;
	own->bout = drive->bouts.count - 1;
	return (struct cmdrec_bout *)drive->bouts.data + own->bout;
}

/* CMDREC_HARMS for what only answers or repeats a failure that is counted in its own right. */
static enum cmdrec_harm harm_of(const struct cmdrec_capture *cap, const struct cmdrec_item *item)
{
	enum cmdrec_symptom symptom = cmdrec_symptom_of(item);
	enum cmdrec_harm harm = 0;

	if (cmdrec_is_event(item->rec, CMDREC_EV_STALL))
		return CMDREC_HARM_STALL;
	if (item->is_event ? item->cause.time_ns && cmdrec_find(cap, item->cause) >= 0 :
			     item->rec->flags & CMDREC_F_RECOVERY || item->is_abort)
		return CMDREC_HARMS;
	if (item->is_event && cmdrec_symptom_in(symptom, BIT(RECOVERY) | BIT(LINK_RESET)))
		return CMDREC_HARMS;
	/* libata puts the same SError on each step that follows the freeze. */
	if (cmdrec_serror_of(item) && item->rec->event.type != CMDREC_EV_FREEZE)
		return CMDREC_HARMS;
	while (harm < CMDREC_HARMS && !cmdrec_symptom_in(symptom, symptoms[harm]))
		harm++;
	return harm < CMDREC_HARMS ? harm : CMDREC_HARM_OTHER;
}

static void tally(struct cmdrec_harm_count *tally, uint64_t wall_ns)
{
	tally->first_ns = tally->count++ ? MIN(tally->first_ns, wall_ns) : wall_ns;
	tally->last_ns = MAX(tally->last_ns, wall_ns);
}

static void count_harm(struct cmdrec_harms *harms, enum cmdrec_harm harm, uint64_t wall_ns)
{
	tally(&harms->all, wall_ns);
	tally(&harms->kind[harm], wall_ns);
}

static void add_spot(struct boot *boot, struct cmdrec_drive *drive, const struct cmdrec_item *item,
		     const struct cmdrec_bout *bout)
{
	const struct cmdrec_device_info *info = &item->device->info;
	struct cmdrec_spot *spot;

	if (!item->has_failing_lba && !item->has_extent)
		return;
	spot = cmdrec_summary_push(boot->summary, &drive->spots, sizeof(*spot));
	if (!spot)
		return;
	spot->namespace = cmdrec_class_of(info)->has_controller ? info->lun : 0;
	spot->first = spot->last = item->has_failing_lba ? item->failing_lba : item->extent.lba;
	if (!item->has_failing_lba && item->extent.blocks)
		spot->last = MAX(spot->first, spot->first + item->extent.blocks - 1);
	spot->bout_ns = bout->when.since_ns;
}

static void add_bad_item(struct boot *boot, const struct cmdrec_item *item)
{
	const struct cmdrec_capture *cap = boot->view->cap;
	struct member *member = enrol(boot, item->device, true);
	struct cmdrec_bout *bout = member ? bout_for(boot, item, member->drive) : NULL;
	enum cmdrec_harm harm = harm_of(cap, item);
	uint64_t wall_ns = wall_of(boot, item->time_ns);

	if (!bout)
		return;
	bout->when.until_ns = MAX(bout->when.until_ns,
				  wall_of(boot, cmdrec_last_ns(cap, item->rec)));
	if (harm == CMDREC_HARMS) {
		member->drive->recoveries += item->is_abort ||
					     (item->is_event &&
					      cmdrec_event_class(item->rec->event.type)->role ==
						      CMDREC_EVENT_STEP);
		return;
	}
	bout->failures++;
	count_harm(&member->drive->harms, harm, wall_ns);
	if (member->model)
		count_harm(&member->model->harms, harm, wall_ns);
	if (harm == CMDREC_HARM_MEDIUM)
		add_spot(boot, member->drive, item, bout);
}

/* Those after the last that is on record. Of earlier ones than the latest, the time is unknown. */
static void add_latest_unrecorded(struct boot *boot, const struct cmdrec_device *device)
{
	uint32_t seen = boot->members[device->index].incident,
		 latest = device->info.incident.number;
	uint64_t end_ns = cmdrec_last_bad_ns(device);

	if (latest > seen && end_ns >= boot->view->since_ns && end_ns <= boot->view->until_ns)
		add_unrecorded(boot, device, seen || !boot->view->since_ns ? latest - seen : 1);
}

static void add_boot(struct boot *boot)
{
	const struct cmdrec_view *view = boot->view;
	const struct cmdrec_capture *cap = view->cap;
	struct cmdrec_item item;

	for (size_t i = 0; i < cap->device_count; i++)
		if (view->device_selected[i] && cmdrec_is_drive(cap->devices[i]))
			enrol(boot, cap->devices[i], false);
	for (size_t i = 0; i < view->count && !boot->summary->out_of_memory; i++) {
		cmdrec_decode(cap, view->selected[i], &item);
		if (item.bad && item.device)
			add_bad_item(boot, &item);
	}
	for (size_t i = 0; i < cap->device_count; i++)
		if (view->device_selected[i])
			add_latest_unrecorded(boot, cap->devices[i]);
}

void cmdrec_summary_add(struct cmdrec_summary *summary, const struct cmdrec_view *view)
{
	const struct cmdrec_capture *cap = view->cap;
	struct boot boot = { .summary = summary,
			     .view = view,
			     .host = cmdrec_summary_host(summary, cap),
			     .members = calloc(cap->device_count + 1, sizeof(*boot.members)) };

	boot.when.until_ns = wall_of(&boot, MIN(cap->until_ns, view->until_ns));
	boot.when.since_ns = wall_of(&boot, MAX(cap->info.loaded_ns, view->since_ns));
	boot.when.since_ns = MIN(boot.when.since_ns, boot.when.until_ns);
	summary->when.since_ns = summary->boots++ ?
					 MIN(summary->when.since_ns, boot.when.since_ns) :
					 boot.when.since_ns;
	summary->when.until_ns = MAX(summary->when.until_ns, boot.when.until_ns);
	summary->damaged += cap->damaged;
	summary->filtered |= view->filtered;
	summary->out_of_memory |= !boot.members;
	if (!summary->out_of_memory)
		add_boot(&boot);
	free(boot.members);
}

/* What a drive says against itself outweighs any number of timeouts, and those any of slowness. */
static int gravity_of(const struct cmdrec_harms *harms)
{
	if (harms->kind[CMDREC_HARM_MEDIUM].count || harms->kind[CMDREC_HARM_HARDWARE].count)
		return 2;
	return harms->all.count > harms->kind[CMDREC_HARM_SLOW].count;
}

static int worst_drive_first(const void *a, const void *b)
{
	const struct cmdrec_drive *x = *(struct cmdrec_drive *const *)a;
	const struct cmdrec_drive *y = *(struct cmdrec_drive *const *)b;
	int order = gravity_of(&y->harms) - gravity_of(&x->harms);

	order = order ?: cmdrec_order(y->harms.all.count, x->harms.all.count);
	order = order ?: cmdrec_order(cmdrec_incidents_of(y), cmdrec_incidents_of(x));
	order = order ?: strverscmp(x->host, y->host);
	return order ?: strverscmp(x->name, y->name) ?: strcmp(x->serial, y->serial);
}

/* By the share of its drives that had trouble. */
static int worst_model_first(const void *a, const void *b)
{
	const struct cmdrec_model *x = *(struct cmdrec_model *const *)a;
	const struct cmdrec_model *y = *(struct cmdrec_model *const *)b;
	int order = cmdrec_order(y->troubled * x->drives, x->troubled * y->drives);

	order = order ?: cmdrec_order(y->harms.all.count, x->harms.all.count);
	return order ?: strcmp(x->model, y->model) ?: strcmp(x->firmware, y->firmware);
}

void cmdrec_summary_finish(struct cmdrec_summary *summary)
{
	if (summary->out_of_memory || !summary->drives.count)
		return;
	qsort(summary->drives.data, summary->drives.count, sizeof(void *), worst_drive_first);
	if (summary->models.count)
		qsort(summary->models.data, summary->models.count, sizeof(void *),
		      worst_model_first);
	for (size_t i = 0; i < summary->drives.count; i++) {
		struct cmdrec_drive *drive = cmdrec_drive_at(summary, i);
		char placeholder[CMDREC_VALUE_MAX];

		cmdrec_drive_judge(drive);
		summary->troubled += cmdrec_incidents_of(drive) != 0;
		if (!(summary->redact & CMDREC_REDACT_SERIAL))
			continue;
		snprintf(placeholder, sizeof(placeholder), "redacted-%zu", i + 1);
		drive->serial = "";
		drive->wwid = cmdrec_summary_text(summary, placeholder);
	}
	cmdrec_find_coincidences(summary);
}

void cmdrec_summary_deinit(struct cmdrec_summary *summary)
{
	for (size_t i = 0; i < summary->drives.count; i++) {
		struct cmdrec_drive *drive = cmdrec_drive_at(summary, i);

		free(drive->hosts.data);
		free(drive->watches.data);
		free(drive->bouts.data);
		free(drive->spots.data);
		free(drive);
	}
	for (size_t i = 0; i < summary->models.count; i++)
		free(cmdrec_model_at(summary, i));
	free(summary->drives.data);
	free(summary->models.data);
	free(summary->hosts.data);
	free(summary->coincidences.data);
	free(summary->bouts.data);
	free(summary->key_values.data);
	cmdrec_strings_free(&summary->texts);
	cmdrec_strings_free(&summary->keys);
}

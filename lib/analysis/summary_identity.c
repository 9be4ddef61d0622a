// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A drive is known by its WWID, or by its model and serial. Neither is enough alone: an adapter may
 * make up the WWID, cheap drives share one, and the volumes of some arrays share a serial.
 */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "analysis/summary_steps.h"
#include "capture/label.h"

#define KEY_MAX	    2048
#define PLACEHOLDER "redacted-"
#define WWID_KIND   4 /* "naa.", "eui." or "t10." */

#define CLOCK_ERROR_NS (10 * CMDREC_NS_PER_S)

struct host {
	const char *name, *label;
	const char *boot_id; /* of its latest boot, which lasted until: */
	uint64_t until_ns;
};

const char *cmdrec_summary_text(struct cmdrec_summary *summary, const char *text)
{
	ssize_t number = cmdrec_strings_add(&summary->texts, text);

	summary->out_of_memory |= number < 0;
	return number < 0 ? "" : cmdrec_strings_at(&summary->texts, number);
}

/* The number of a key, whose value is NULL at first; or -1. No device's string has a newline. */
static __attribute__((format(printf, 2, 3))) ssize_t find_key(struct cmdrec_summary *summary,
							      const char *format, ...)
{
	char key[KEY_MAX];
	ssize_t number;
	va_list args;

	va_start(args, format);
	vsnprintf(key, sizeof(key), format, args);
	va_end(args);
	number = summary->out_of_memory ? -1 : cmdrec_strings_add(&summary->keys, key);
	summary->out_of_memory |= number < 0;
	if (number == (ssize_t)summary->key_values.count &&
	    !cmdrec_summary_push(summary, &summary->key_values, sizeof(void *)))
		return -1;
	return number;
}

static void *value_of(const struct cmdrec_summary *summary, ssize_t key)
{
	return key < 0 ? NULL : ((void **)summary->key_values.data)[key];
}

/* Returns whether it had no value before, and so has this one now. */
static bool claim(struct cmdrec_summary *summary, ssize_t key, void *value)
{
	if (key < 0 || value_of(summary, key))
		return false;
	((void **)summary->key_values.data)[key] = value;
	return true;
}

/* No machine runs two boots at once, so those that overlap are of namesakes, such as clones. */
static bool may_have_run(const struct host *host, const struct cmdrec_capture *cap,
			 const char *boot_id)
{
	return host->boot_id == boot_id ||
	       host->until_ns <= cmdrec_wall_ns(cap, cap->info.loaded_ns) + CLOCK_ERROR_NS;
}

static const char *label_host(struct cmdrec_summary *summary, const struct cmdrec_capture *cap,
			      size_t namesakes)
{
	char label[KEY_MAX];

	if (!*cap->host || summary->redact & CMDREC_REDACT_HOST)
		snprintf(label, sizeof(label), PLACEHOLDER "%zu", summary->hosts.count);
	else if (namesakes)
		snprintf(label, sizeof(label), "%s#%zu", cap->host, namesakes + 1);
	else
		snprintf(label, sizeof(label), "%s", cap->host);
	return cmdrec_summary_text(summary, label);
}

/* Captures with no host's name are taken for one host only if they share the moment of loading. */
const char *cmdrec_summary_host(struct cmdrec_summary *summary, const struct cmdrec_capture *cap)
{
	const char *name, *boot_id = cmdrec_summary_text(summary, cap->boot_id);
	struct host *known = summary->hosts.data, *host = NULL;
	char loaded[CMDREC_VALUE_MAX];
	size_t namesakes = 0;

	snprintf(loaded, sizeof(loaded), "\n%llu", cap->info.loaded_ns);
	name = cmdrec_summary_text(summary, *cap->host ? cap->host : loaded);
	for (size_t i = 0; i < summary->hosts.count && !host; i++) {
		if (known[i].name != name)
			continue;
		namesakes++;
		host = may_have_run(&known[i], cap, boot_id) ? &known[i] : NULL;
	}
	host = host ?: cmdrec_summary_push(summary, &summary->hosts, sizeof(*host));
	if (!host)
		return "";
	*host = (struct host){ name, host->label ?: label_host(summary, cap, namesakes), boot_id,
			       cmdrec_wall_ns(cap, cap->until_ns) };
	return host->label;
}

static void *add_object(struct cmdrec_summary *summary, struct cmdrec_vector *list, size_t size)
{
	void *object = calloc(1, size);
	void **slot = object ? cmdrec_vector_push(list, sizeof(*slot)) : NULL;

	if (slot)
		return *slot = object;
	summary->out_of_memory = true;
	free(object);
	return NULL;
}

static struct cmdrec_drive *add_drive(struct cmdrec_summary *summary)
{
	struct cmdrec_drive *drive = add_object(summary, &summary->drives, sizeof(*drive));

	if (drive)
		drive->serial = drive->wwid = drive->model = drive->firmware = drive->name = "";
	return drive;
}

/* The namespaces of one NVMe drive each have a WWID of their own. */
static bool is_other_volume(const struct cmdrec_drive *drive, const struct cmdrec_device *device)
{
	return device->info.kind == CMDREC_DEV_SCSI && *device->wwid &&
	       !strncmp(drive->wwid, device->wwid, WWID_KIND) &&
	       strcmp(drive->wwid, device->wwid) != 0;
}

static struct cmdrec_drive *find_by_identity(struct cmdrec_summary *summary,
					     const struct cmdrec_device *device)
{
	ssize_t both = find_key(summary, "both\n%s\n%s\n%s", device->wwid, device->model,
				device->serial);
	ssize_t wwid = *device->wwid ? find_key(summary, "wwid\n%s", device->wwid) : -1;
	ssize_t serial = *device->serial ? find_key(summary, "serial\n%s\n%s", device->model,
						    device->serial) :
					   -1;
	struct cmdrec_drive *drive = value_of(summary, both), *alike = value_of(summary, wwid);

	if (!drive && alike &&
	    (!*alike->serial || !*device->serial || !strcmp(alike->serial, device->serial)))
		drive = alike;
	alike = value_of(summary, serial);
	if (!drive && alike && !is_other_volume(alike, device))
		drive = alike;
	drive = drive ?: add_drive(summary);
	claim(summary, both, drive);
	claim(summary, wwid, drive);
	claim(summary, serial, drive);
	return drive;
}

/* A redacted WWID means something only within its boot, and a bare name only on its host. */
static struct cmdrec_drive *find_by_place(struct cmdrec_summary *summary, const char *host,
					  const struct cmdrec_device *device)
{
	ssize_t key = *device->wwid ?
			      find_key(summary, "boot\n%zu\n%s", summary->boots, device->wwid) :
			      find_key(summary, "host\n%s\n%s\n%s", host, device->model,
				       *device->dm_name ? device->dm_name : device->name);

	if (!value_of(summary, key))
		claim(summary, key, add_drive(summary));
	return value_of(summary, key);
}

static void update(struct cmdrec_summary *summary, const char **field, const char *text)
{
	if (*text)
		*field = cmdrec_summary_text(summary, text);
}

struct cmdrec_drive *cmdrec_summary_drive(struct cmdrec_summary *summary, const char *host,
					  const struct cmdrec_device *device)
{
	bool has_identity = (*device->serial || *device->wwid) &&
			    strncmp(device->wwid, PLACEHOLDER, strlen(PLACEHOLDER)) != 0;
	struct cmdrec_drive *drive = has_identity ? find_by_identity(summary, device) :
						    find_by_place(summary, host, device);
	const char **slot;

	if (!drive)
		return NULL;
	update(summary, &drive->serial, device->serial);
	update(summary, &drive->wwid, device->wwid);
	update(summary, &drive->model, device->model);
	update(summary, &drive->firmware, device->revision);
	if (cmdrec_is_drive(device) || !*drive->name)
		update(summary, &drive->name, device->name);
	drive->host = host;
	if (claim(summary, find_key(summary, "seen\n%p\n%s", drive, host), drive)) {
		slot = cmdrec_summary_push(summary, &drive->hosts, sizeof(*slot));
		if (slot)
			*slot = host;
	}
	return drive;
}

struct cmdrec_model *cmdrec_summary_model(struct cmdrec_summary *summary,
					  const struct cmdrec_drive *drive,
					  const struct cmdrec_device *device, bool troubled)
{
	ssize_t key = *device->model ?
			      find_key(summary, "model\n%s\n%s", device->model, device->revision) :
			      -1;
	struct cmdrec_model *model = value_of(summary, key);

	if (!model && key >= 0)
		model = add_object(summary, &summary->models, sizeof(*model));
	if (!model)
		return NULL;
	if (claim(summary, key, model)) {
		model->model = cmdrec_summary_text(summary, device->model);
		model->firmware = cmdrec_summary_text(summary, device->revision);
	}
	model->drives += claim(summary, find_key(summary, "is\n%p\n%p", drive, model), model);
	if (troubled)
		model->troubled += claim(summary, find_key(summary, "bad\n%p\n%p", drive, model),
					 model);
	return model;
}

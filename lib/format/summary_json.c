// SPDX-License-Identifier: GPL-2.0-or-later
/* The summary as JSON: a line for the whole, and then for each drive, model and coincidence. */
#include "format/json.h"
#include "format/summary.h"

static void put_times(struct cmdrec_json *json, const struct cmdrec_harm_count *tally)
{
	cmdrec_json_maybe(json, "first_wall_ns", tally->count, tally->first_ns);
	cmdrec_json_maybe(json, "last_wall_ns", tally->count, tally->last_ns);
}

static void put_harms(struct cmdrec_json *json, const struct cmdrec_harms *harms)
{
	cmdrec_json_number(json, "failures", harms->all.count);
	put_times(json, &harms->all);
	cmdrec_json_object(json, "kinds");
	for (int harm = 0; harm < CMDREC_HARMS; harm++) {
		cmdrec_json_object(json, cmdrec_harm_names[harm]);
		cmdrec_json_number(json, "count", harms->kind[harm].count);
		put_times(json, &harms->kind[harm]);
		cmdrec_json_end(json);
	}
	cmdrec_json_end(json);
}

static void put_period(struct cmdrec_json *json, struct cmdrec_period when)
{
	cmdrec_json_number(json, "since_wall_ns", when.since_ns);
	cmdrec_json_number(json, "until_wall_ns", when.until_ns);
}

static void put_judgement(struct cmdrec_json *json, const struct cmdrec_drive *drive)
{
	cmdrec_json_string(json, "trend", drive->trend.name);
	if (cmdrec_json_maybe_object(json, "halves", drive->trend.periods)) {
		cmdrec_json_text(json, "unit", drive->trend.unit);
		cmdrec_json_number(json, "length", drive->trend.periods);
		cmdrec_json_number(json, "earlier", drive->trend.earlier);
		cmdrec_json_number(json, "later", drive->trend.later);
		cmdrec_json_end(json);
	}
	cmdrec_json_number(json, "bad_places", drive->blocks.places);
	cmdrec_json_number(json, "repeated_places", drive->blocks.repeated);
	cmdrec_json_string(json, "pattern", drive->blocks.pattern);
}

static void put_drive(struct cmdrec_json *json, const struct cmdrec_drive *drive)
{
	cmdrec_json_open(json, NULL, "drive");
	cmdrec_json_string(json, "serial", drive->serial);
	cmdrec_json_string(json, "wwid", drive->wwid);
	cmdrec_json_string(json, "model", drive->model);
	cmdrec_json_string(json, "firmware", drive->firmware);
	cmdrec_json_text(json, "host", drive->host);
	cmdrec_json_text(json, "device", drive->name);
	cmdrec_json_array(json, "hosts");
	for (size_t i = 0; i < drive->hosts.count; i++)
		cmdrec_json_text(json, NULL, ((const char **)drive->hosts.data)[i]);
	cmdrec_json_end(json);
	cmdrec_json_number(json, "boots", drive->boots);
	cmdrec_json_number(json, "incidents", cmdrec_incidents_of(drive));
	cmdrec_json_number(json, "unrecorded_incidents", drive->unrecorded);
	cmdrec_json_number(json, "recoveries", drive->recoveries);
	put_harms(json, &drive->harms);
	put_judgement(json, drive);
	cmdrec_json_end_line(json);
}

static void put_model(struct cmdrec_json *json, const struct cmdrec_model *model)
{
	cmdrec_json_open(json, NULL, "model");
	cmdrec_json_string(json, "model", model->model);
	cmdrec_json_string(json, "firmware", model->firmware);
	cmdrec_json_number(json, "drives", model->drives);
	cmdrec_json_number(json, "troubled", model->troubled);
	put_harms(json, &model->harms);
	cmdrec_json_end_line(json);
}

static void put_coincidence(struct cmdrec_json *json, const struct cmdrec_coincidence *moment)
{
	const struct cmdrec_bout *end = moment->bouts + moment->count;

	cmdrec_json_open(json, NULL, "coincidence");
	put_period(json, moment->when);
	cmdrec_json_array(json, "hosts");
	for (const struct cmdrec_bout *bout = moment->bouts; bout < end; bout++)
		if (bout == moment->bouts || bout->host != bout[-1].host)
			cmdrec_json_text(json, NULL, bout->host);
	cmdrec_json_end(json);
	cmdrec_json_array(json, "incidents");
	for (const struct cmdrec_bout *bout = moment->bouts; bout < end; bout++) {
		cmdrec_json_object(json, NULL);
		cmdrec_json_text(json, "host", bout->host);
		cmdrec_json_text(json, "device", bout->name);
		cmdrec_json_string(json, "serial", bout->drive->serial);
		cmdrec_json_string(json, "wwid", bout->drive->wwid);
		put_period(json, bout->when);
		cmdrec_json_number(json, "failures", bout->failures);
		cmdrec_json_end(json);
	}
	cmdrec_json_end(json);
	cmdrec_json_end_line(json);
}

void cmdrec_summary_as_json(const struct cmdrec_summary *summary, struct cmdrec_out *out)
{
	const struct cmdrec_coincidence *moments = summary->coincidences.data;
	struct cmdrec_json *json = &(struct cmdrec_json){ .out = out };

	cmdrec_json_open(json, NULL, "summary");
	cmdrec_json_number(json, "hosts", summary->hosts.count);
	cmdrec_json_number(json, "boots", summary->boots);
	cmdrec_json_number(json, "damaged_boots", summary->damaged);
	cmdrec_json_number(json, "drives", summary->drives.count);
	cmdrec_json_number(json, "troubled", summary->troubled);
	cmdrec_json_bool(json, "filtered", summary->filtered);
	put_period(json, summary->when);
	cmdrec_json_end_line(json);
	for (size_t i = 0; i < summary->drives.count; i++)
		put_drive(json, cmdrec_drive_at(summary, i));
	for (size_t i = 0; i < summary->models.count; i++)
		put_model(json, cmdrec_model_at(summary, i));
	for (size_t i = 0; i < summary->coincidences.count; i++)
		put_coincidence(json, &moments[i]);
}

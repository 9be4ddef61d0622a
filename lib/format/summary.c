// SPDX-License-Identifier: GPL-2.0-or-later
/* The view --summary, and its CSV, which is the table of drives alone. */
#include "format/summary.h"
#include "util/csv.h"

static void put_time(struct cmdrec_csv *csv, bool applies, uint64_t wall_ns)
{
	char time[CMDREC_VALUE_MAX];

	cmdrec_csv_plain(csv, applies ? cmdrec_wall_words(time, wall_ns, "%F %T") : "");
}

static void put_row(struct cmdrec_csv *csv, const struct cmdrec_drive *drive)
{
	const struct cmdrec_harm_count *all = &drive->harms.all;

	cmdrec_csv_text(csv, drive->serial);
	cmdrec_csv_text(csv, drive->wwid);
	cmdrec_csv_text(csv, drive->model);
	cmdrec_csv_text(csv, drive->firmware);
	cmdrec_csv_text(csv, drive->host);
	cmdrec_csv_text(csv, drive->name);
	cmdrec_csv_number(csv, true, drive->hosts.count);
	cmdrec_csv_number(csv, true, drive->boots);
	cmdrec_csv_number(csv, true, cmdrec_incidents_of(drive));
	cmdrec_csv_number(csv, true, drive->unrecorded);
	cmdrec_csv_number(csv, true, all->count);
	for (int harm = 0; harm < CMDREC_HARMS; harm++)
		cmdrec_csv_number(csv, true, drive->harms.kind[harm].count);
	cmdrec_csv_number(csv, true, drive->recoveries);
	put_time(csv, all->count, all->first_ns);
	put_time(csv, all->count, all->last_ns);
	cmdrec_csv_text(csv, drive->trend.name);
	cmdrec_csv_number(csv, true, drive->blocks.places);
	cmdrec_csv_number(csv, true, drive->blocks.repeated);
	cmdrec_csv_text(csv, drive->blocks.pattern);
	cmdrec_csv_end_row(csv);
}

static void put_csv(const struct cmdrec_summary *summary, struct cmdrec_out *out)
{
	cmdrec_puts(out, "serial,wwid,model,firmware,host,device,hosts,boots,incidents,"
			 "unrecorded_incidents,failures,");
	for (int harm = 0; harm < CMDREC_HARMS; harm++)
		cmdrec_printf(out, "%s,", cmdrec_harm_names[harm]);
	cmdrec_puts(out, "recoveries,first,last,trend,bad_places,repeated_places,pattern\n");
	for (size_t i = 0; i < summary->drives.count; i++)
		put_row(&(struct cmdrec_csv){ .out = out }, cmdrec_drive_at(summary, i));
}

enum cmdrec_status cmdrec_write_summary(struct cmdrec_summary *summary,
					const struct cmdrec_style *style, struct cmdrec_out *out,
					struct cmdrec_error *err)
{
	cmdrec_summary_finish(summary);
	if (summary->out_of_memory)
		return cmdrec_fail(err, CMDREC_FAILED, "out of memory for the summary");
	if (style->json)
		cmdrec_summary_as_json(summary, out);
	else if (style->csv)
		put_csv(summary, out);
	else
		cmdrec_summary_as_text(summary, style, out);
	return CMDREC_DONE;
}

static enum cmdrec_status write_summary(const struct cmdrec_view *view, struct cmdrec_out *out,
					struct cmdrec_error *err)
{
	struct cmdrec_summary alone = { 0 };
	enum cmdrec_status status;

	cmdrec_summary_add(view->style->summary ?: &alone, view);
	if (view->style->summary)
		return CMDREC_DONE;
	status = cmdrec_write_summary(&alone, view->style, out, err);
	cmdrec_summary_deinit(&alone);
	return status;
}

const struct cmdrec_format cmdrec_format_summary = { .name = "summary", .write = write_summary };

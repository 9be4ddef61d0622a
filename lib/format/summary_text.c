// SPDX-License-Identifier: GPL-2.0-or-later
/* The summary as tables, whose columns are as wide as what is in them. */
#include <inttypes.h>
#include <stdio.h>

#include "format/colour.h"
#include "format/summary.h"

#define COLUMNS_MAX 12
#define CELL_MAX    640 /* a WWID, with every byte escaped */
#define HOSTS_SHOWN 8
#define MINUTES	    "%F %H:%M"

struct row {
	char cells[COLUMNS_MAX][CELL_MAX];
	size_t count;
	bool troubled;
};

struct table {
	const char *headings[COLUMNS_MAX]; /* one that begins with ">" is aligned to the right */
	void (*fill)(struct row *row, const struct cmdrec_summary *summary, size_t index);
};

static struct cmdrec_words next_cell(struct row *row)
{
	row->cells[row->count][0] = '\0';
	return (struct cmdrec_words){ row->cells[row->count++], CELL_MAX, 0 };
}

static void add_text(struct row *row, const char *text)
{
	snprintf(row->cells[row->count++], CELL_MAX, "%s", text ?: "");
}

static void add_number(struct row *row, uint64_t value)
{
	snprintf(row->cells[row->count++], CELL_MAX, "%" PRIu64, value);
}

static void add_time(struct row *row, bool applies, uint64_t wall_ns, const char *format)
{
	char time[CMDREC_VALUE_MAX];

	add_text(row, applies ? cmdrec_wall_words(time, wall_ns, format) : NULL);
}

static struct cmdrec_words add_kinds(struct row *row, const struct cmdrec_harms *harms)
{
	struct cmdrec_words words = next_cell(row);

	for (int harm = 0; harm < CMDREC_HARMS; harm++)
		if (harms->kind[harm].count)
			cmdrec_words_add(&words, ", ", "%" PRIu64 " %s", harms->kind[harm].count,
					 cmdrec_harm_names[harm]);
	return words;
}

static void fill_drive(struct row *row, const struct cmdrec_summary *summary, size_t index)
{
	const struct cmdrec_drive *drive = cmdrec_drive_at(summary, index);
	const struct cmdrec_harm_count *all = &drive->harms.all;
	struct cmdrec_words words;

	row->troubled = cmdrec_incidents_of(drive);
	add_text(row, *drive->serial ? drive->serial : drive->wwid);
	add_text(row, drive->model);
	add_text(row, drive->firmware);
	words = next_cell(row);
	cmdrec_words_add(&words, "", "%s:%s", drive->host, drive->name);
	if (drive->hosts.count > 1)
		cmdrec_words_add(&words, " ", "+%zu", drive->hosts.count - 1);
	add_number(row, cmdrec_incidents_of(drive));
	add_time(row, all->count, all->first_ns, MINUTES);
	add_time(row, all->count, all->last_ns, MINUTES);
	add_text(row, drive->trend.name);
	words = next_cell(row);
	if (drive->blocks.places)
		cmdrec_words_add(&words, "", "%" PRIu64, drive->blocks.places);
	if (drive->blocks.pattern)
		cmdrec_words_add(&words, ", ", "%s", drive->blocks.pattern);
	words = add_kinds(row, &drive->harms);
	if (drive->recoveries)
		cmdrec_words_add(&words, "; ", "%" PRIu64 " %s", drive->recoveries,
				 drive->recoveries == 1 ? "abort or reset" : "aborts or resets");
	if (drive->unrecorded)
		cmdrec_words_add(&words, "; ", "%" PRIu64 " of the incidents left no record",
				 drive->unrecorded);
}

static void fill_model(struct row *row, const struct cmdrec_summary *summary, size_t index)
{
	const struct cmdrec_model *model = cmdrec_model_at(summary, index);

	add_text(row, model->model);
	add_text(row, model->firmware);
	add_number(row, model->drives);
	add_number(row, model->troubled);
	add_kinds(row, &model->harms);
}

static void fill_coincidence(struct row *row, const struct cmdrec_summary *summary, size_t index)
{
	const struct cmdrec_coincidence *moment =
		(const struct cmdrec_coincidence *)summary->coincidences.data + index;
	const struct cmdrec_bout *bout = moment->bouts, *end = bout + moment->count;
	char duration[CMDREC_VALUE_MAX];
	struct cmdrec_words words;

	add_time(row, true, moment->when.since_ns, "%F %T");
	add_text(row,
		 cmdrec_duration_words(duration, moment->when.until_ns - moment->when.since_ns));
	add_number(row, moment->hosts);
	words = next_cell(row);
	for (size_t hosts = 0; bout < end; bout++) {
		bool same_host = hosts && bout->host == bout[-1].host;

		if (!same_host && hosts++ == HOSTS_SHOWN) {
			cmdrec_words_add(&words, " ", "and %zu more", moment->hosts - HOSTS_SHOWN);
			return;
		}
		if (!same_host)
			cmdrec_words_add(&words, " ", "%s:%s", bout->host, bout->name);
		else if (bout->name != bout[-1].name)
			cmdrec_words_add(&words, ",", "%s", bout->name);
	}
}

static const struct table drives = { { "DRIVE", "MODEL", "FIRMWARE", "LAST SEEN AS", ">INCIDENTS",
				       "FIRST", "LAST", "TREND", "BAD PLACES", "FAILURES" },
				     fill_drive };
static const struct table models = {
	{ "MODEL", "FIRMWARE", ">DRIVES", ">WITH TROUBLE", "FAILURES" }, fill_model
};
static const struct table coincidences = { { "TROUBLE AT ONCE", ">LASTED", ">HOSTS", "ON" },
					   fill_coincidence };

/* Row 0 is the heading. An empty cell gets a dash. */
static void make_row(struct row *row, const struct table *table,
		     const struct cmdrec_summary *summary, size_t number)
{
	row->count = 0;
	row->troubled = false;
	if (number)
		table->fill(row, summary, number - 1);
	for (const char *const *heading = table->headings; !number && *heading; heading++)
		add_text(row, *heading + (**heading == '>'));
	for (size_t i = 0; i < row->count; i++)
		if (!row->cells[i][0])
			memcpy(row->cells[i], "-", sizeof("-"));
}

static int width_of(const char *text)
{
	int width = 0;

	for (; *text; text++)
		width += (*text & 0xc0) != 0x80;
	return width;
}

static void put_table(struct cmdrec_out *out, const struct table *table,
		      const struct cmdrec_summary *summary, size_t rows, bool colour)
{
	int widths[COLUMNS_MAX] = { 0 };
	struct row row;

	for (size_t number = 0; number <= rows; number++) {
		make_row(&row, table, summary, number);
		for (size_t i = 0; i < row.count; i++)
			widths[i] = MAX(widths[i], width_of(row.cells[i]));
	}
	for (size_t number = 0; rows && number <= rows; number++) {
		make_row(&row, table, summary, number);
		cmdrec_puts(out, !number ? "\n" : colour && row.troubled ? CMDREC_RED : "");
		for (size_t i = 0; i < row.count; i++) {
			int room = widths[i] - width_of(row.cells[i]);
			int before = *table->headings[i] == '>' ? room : 0;

			cmdrec_printf(out, "%*s%s%*s", before, "", row.cells[i],
				      i + 1 < row.count ? room - before + 2 : 0, "");
		}
		cmdrec_puts(out, colour && row.troubled ? CMDREC_PLAIN "\n" : "\n");
	}
}

static void put_count(struct cmdrec_out *out, const char *before, size_t count, const char *noun)
{
	cmdrec_printf(out, "%s%zu %s%s", before, count, noun, count == 1 ? "" : "s");
}

void cmdrec_summary_as_text(const struct cmdrec_summary *summary, const struct cmdrec_style *style,
			    struct cmdrec_out *out)
{
	char since[CMDREC_VALUE_MAX], until[CMDREC_VALUE_MAX];

	put_count(out, "# ", summary->drives.count, "drive");
	cmdrec_printf(out, ", %zu with trouble on record", summary->troubled);
	put_count(out, ", in ", summary->boots, "boot");
	put_count(out, " of ", summary->hosts.count, "host");
	cmdrec_printf(out, ", from %s to %s\n",
		      cmdrec_wall_words(since, summary->when.since_ns, MINUTES),
		      cmdrec_wall_words(until, summary->when.until_ns, MINUTES " %z"));
	if (summary->filtered)
		cmdrec_puts(out,
			    "# a selection: what is not counted here may still have happened\n");
	if (summary->damaged)
		put_count(out, "# failures may be missing, as the input is damaged or cut for ",
			  summary->damaged, "boot");
	cmdrec_puts(out, summary->damaged ? "\n" : "");
	put_table(out, &drives, summary, summary->drives.count, style->colour);
	put_table(out, &models, summary, summary->models.count, false);
	put_table(out, &coincidences, summary, summary->coincidences.count, false);
	if (summary->hosts.count > 1 && !summary->coincidences.count)
		cmdrec_puts(out, "\nNo two hosts have trouble on record at the same moment.\n");
}

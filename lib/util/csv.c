// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A spreadsheet runs a cell that begins like a formula, quoted or not, so that gets an apostrophe
 * before it. Where the locale splits at semicolons, a cell can begin in the middle of a string.
 */
#include "util/csv.h"

static void begin_cell(struct cmdrec_csv *csv)
{
	if (csv->needs_comma)
		cmdrec_putc(csv->out, ',');
	csv->needs_comma = true;
}

static bool begins_formula(const char *text)
{
	/* East Asian versions take the full-width signs too. */
	static const char *const signs[] = { "=",      "+",	 "-",	   "@",
					     "\uff1d", "\uff0b", "\uff0d", "\uff20" };

	text += strspn(text, " \"");
	for (size_t i = 0; i < sizeof(signs) / sizeof(*signs); i++)
		if (!strncmp(text, signs[i], strlen(signs[i])))
			return true;
	return false;
}

void cmdrec_csv_text(struct cmdrec_csv *csv, const char *text)
{
	bool quoted = text && strpbrk(text, ",;\"");

	begin_cell(csv);
	if (quoted)
		cmdrec_putc(csv->out, '"');
	for (const char *at = text; at && *at; at++) {
		if ((at == text || at[-1] == ';' || at[-1] == ',') && begins_formula(at))
			cmdrec_putc(csv->out, '\'');
		if (*at == '"')
			cmdrec_putc(csv->out, '"');
		cmdrec_putc(csv->out, *at);
	}
	if (quoted)
		cmdrec_putc(csv->out, '"');
}

void cmdrec_csv_number(struct cmdrec_csv *csv, bool applies, uint64_t value)
{
	char digits[CMDREC_VALUE_MAX];

	begin_cell(csv);
	if (applies)
		cmdrec_put(csv->out, digits, cmdrec_spell_number(digits, value) - digits);
}

void cmdrec_csv_plain(struct cmdrec_csv *csv, const char *text)
{
	begin_cell(csv);
	cmdrec_puts(csv->out, text);
}

void cmdrec_csv_end_row(struct cmdrec_csv *csv)
{
	cmdrec_putc(csv->out, '\n');
	csv->needs_comma = false;
}

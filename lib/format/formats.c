// SPDX-License-Identifier: GPL-2.0-or-later
/* The formats and the views. A new one is a file of its own, and a line here. */
#include <string.h>

#include "query/view.h"

/* clang-format off */
static const struct cmdrec_format *const formats[] = {
	&cmdrec_format_text,
	&cmdrec_format_hex,
	&cmdrec_format_json,
	&cmdrec_format_bin,
	&cmdrec_format_pcapng,
	&cmdrec_format_html,
	&cmdrec_format_fio,
	&cmdrec_format_prometheus,
	NULL
};

static const struct cmdrec_format *const views[] = {
	&cmdrec_format_devices,
	&cmdrec_format_triage,
	&cmdrec_format_stats,
	NULL
};
/* clang-format on */

static const struct cmdrec_format *find(const struct cmdrec_format *const *table, const char *name)
{
	while (*table && strcmp((*table)->name, name) != 0)
		table++;
	return *table;
}

const struct cmdrec_format *cmdrec_find_format(const char *name)
{
	return find(formats, name);
}

const struct cmdrec_format *cmdrec_find_view(const char *name)
{
	return find(views, name);
}

const char *cmdrec_format_names(char buf[CMDREC_NAME_MAX])
{
	char *end = stpcpy(buf, formats[0]->name);

	for (size_t i = 1; formats[i]; i++)
		end = stpcpy(stpcpy(end, formats[i + 1] ? ", " : " or "), formats[i]->name);
	return buf;
}

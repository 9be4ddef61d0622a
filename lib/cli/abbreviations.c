// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * getopt_long() takes any unique start of a name, so --strict would make a script's --st ambiguous.
 * But it prefers an exact match. So each start that was unique in 1.0 becomes a name of its own.
 */
#include <stdbool.h>
#include <string.h>

#include "cli/abbreviations.h"

/* Of all the tools. A new option does not belong here. */
static const cmdrec_abbreviation old_names[] = {
	"after",    "bad",     "before",  "check",   "clock",	  "comm",      "depth", "device",
	"devices",  "dry-run", "errors",  "fast",    "follow",	  "format",    "help",	"in-flight",
	"interval", "last",    "lba",	  "live",    "max-bytes", "max-files", "op",	"output",
	"pid",	    "redact",  "root",	  "sector",  "since",	  "slower",    "stats", "tag",
	"triage",   "until",   "verbose", "version", "watch",	  "write",
};

static bool is_old(const char *name)
{
	for (size_t i = 0; i < sizeof(old_names) / sizeof(*old_names); i++)
		if (!strcmp(name, old_names[i]))
			return true;
	return false;
}

/* Whether the first @length letters of @option's name start no other old one among @longs. */
static bool was_unique(const struct option *longs, const struct option *end,
		       const struct option *option, size_t length)
{
	for (const struct option *other = longs; other < end; other++)
		if (other != option && !strncmp(other->name, option->name, length) &&
		    is_old(other->name))
			return false;
	return true;
}

void cmdrec_keep_abbreviations(struct option *longs,
			       cmdrec_abbreviation names[CMDREC_ABBREVIATIONS_MAX])
{
	struct option *end = longs, *next;

	while (end->name)
		end++;
	next = end;
	for (const struct option *option = longs; option < end; option++) {
		size_t length = is_old(option->name) ? strlen(option->name) - 1 : 0;

		for (; length && was_unique(longs, end, option, length); length--) {
			*(char *)mempcpy(*names, option->name, length) = '\0';
			*next = *option;
			next++->name = *names++;
		}
	}
	*next = (struct option){ 0 };
}

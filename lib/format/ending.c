// SPDX-License-Identifier: GPL-2.0-or-later
/* Puts the flags of a capture from reserved RAM in words. */
#include <stdio.h>

#include "format/ending.h"

struct meaning {
	uint32_t flag;
	const char *name, *words;
};

/* The last stands for none of the flags. */
static const struct meaning endings[] = {
	{ CMDREC_INFO_PANICKED, "panic", "That boot ended then, in a kernel panic." },
	{ CMDREC_INFO_REBOOTED, "reboot", "That boot was ending then, in an orderly reboot." },
	{ CMDREC_INFO_HALTED, "shutdown", "That boot was ending then, in an orderly shutdown." },
	{ CMDREC_INFO_UNLOADED, "unload",
	  "cmdrec was unloaded then, so the rest of that boot is not known." },
	{ 0, "unknown",
	  "That boot ended without warning: in a reset, a lockup, or a panic that went to kdump. "
	  "Its last second may be missing." },
};

static const struct meaning omissions[] = {
	{ CMDREC_INFO_LACKS_IN_FLIGHT, "in-flight", "commands in flight" },
	{ CMDREC_INFO_LACKS_DEVICES, "devices", "devices" },
	{ CMDREC_INFO_LACKS_INCIDENTS, "incidents", "records of incidents" },
	{ CMDREC_INFO_LACKS_PARTS, "partitions", "partitions and holders" },
	{ CMDREC_INFO_LACKS_HISTORY, "history", "of the disks' last commands" },
	{ 0 },
};

static const struct meaning *ending_of(const struct cmdrec_info *info)
{
	const struct meaning *ending = endings;

	while (ending->flag && !(info->flags & ending->flag))
		ending++;
	return ending;
}

const char *cmdrec_ending_words(char buf[CMDREC_ENDING_WORDS_MAX], const struct cmdrec_info *info)
{
	if (!(info->flags & CMDREC_INFO_MIRROR))
		return NULL;
	snprintf(buf, CMDREC_ENDING_WORDS_MAX, "%s%s", ending_of(info)->words,
		 info->flags & CMDREC_INFO_EARLIER ?
			 " It was NOT THE LAST BOOT: a later one left nothing." :
			 "");
	return buf;
}

const char *cmdrec_left_out_words(char buf[CMDREC_ENDING_WORDS_MAX], const struct cmdrec_info *info)
{
	const char *lead = "The reserved RAM was too small. Left out: some";
	int length = 0;

	if (!(info->flags & CMDREC_INFO_LACKS))
		return NULL;
	for (const struct meaning *omission = omissions; omission->flag; omission++) {
		if (info->flags & omission->flag)
			length += snprintf(buf + length, CMDREC_ENDING_WORDS_MAX - length, "%s %s",
					   length ? ", some" : lead, omission->words);
	}
	snprintf(buf + length, CMDREC_ENDING_WORDS_MAX - length, ".");
	return buf;
}

void cmdrec_json_ending(struct cmdrec_json *json, const struct cmdrec_info *info)
{
	if (!cmdrec_json_maybe_object(json, "previous", info->flags & CMDREC_INFO_MIRROR))
		return;
	cmdrec_json_text(json, "ending", ending_of(info)->name);
	cmdrec_json_bool(json, "earlier_boot", info->flags & CMDREC_INFO_EARLIER);
	cmdrec_json_array(json, "left_out");
	for (const struct meaning *omission = omissions; omission->flag; omission++)
		if (info->flags & omission->flag)
			cmdrec_json_text(json, NULL, omission->name);
	cmdrec_json_end(json);
	cmdrec_json_end(json);
}

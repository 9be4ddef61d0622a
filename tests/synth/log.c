// SPDX-License-Identifier: GPL-2.0-or-later
/* The kernel's log of a synthetic capture. */
#include <string.h>

#include "../host/synth.h"

struct cmdrec_saved_line *synth_log(struct synth *s, uint64_t time_ns, uint8_t level,
				    const char *text)
{
	size_t len = strlen(text);
	struct cmdrec_log_info *info;
	struct cmdrec_saved_line *line;

	info = synth_section(s, CMDREC_SEC_LOG, sizeof(*info) + sizeof(*line) + roundup(len, 8));
	info->flags = CMDREC_LOG_READ;
	line = (struct cmdrec_saved_line *)(info + 1);
	line->time_ns = time_ns;
	line->dmesg_ns = time_ns;
	line->level = level;
	line->text_len = len;
	memcpy(line + 1, text, len);
	return line;
}

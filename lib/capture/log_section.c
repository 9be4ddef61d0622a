// SPDX-License-Identifier: GPL-2.0-or-later
/* The LOG sections of a capture: a struct cmdrec_log_info in each, and then lines. */
#include <string.h>

#include "capture/writer.h"

#define ERRNO_MAX 4095

static size_t size_of(const struct cmdrec_saved_line *saved)
{
	return roundup(sizeof(*saved) + saved->tag_len + saved->text_len, 8);
}

/* Returns the size of the line at @bytes, or 0 if there is no valid one. */
static size_t take_line(struct cmdrec_capture *cap, const char *bytes, size_t length)
{
	char text[CMDREC_LOG_TEXT_MAX + 1] = "", tag[CMDREC_LOG_TAG_MAX + 1] = "";
	struct cmdrec_log_line line = { .tag = tag, .text = text };
	struct cmdrec_saved_line saved;

	if (length < sizeof(saved))
		return 0;
	memcpy(&saved, bytes, sizeof(saved));
	if (size_of(&saved) > length || !saved.text_len ||
	    (saved.time_ns | saved.dmesg_ns) >= CMDREC_TIME_MAX)
		return 0;
	memcpy(tag, bytes + sizeof(saved), MIN(saved.tag_len, CMDREC_LOG_TAG_MAX));
	memcpy(text, bytes + sizeof(saved) + saved.tag_len,
	       MIN(saved.text_len, CMDREC_LOG_TEXT_MAX));
	if (!text[0])
		return 0;
	line.time_ns = saved.time_ns;
	line.dmesg_ns = saved.dmesg_ns;
	line.level = cmdrec_log_level_name(saved.level) ? saved.level : CMDREC_LOG_NO_LEVEL;
	line.coarse = saved.flags & CMDREC_LOG_COARSE;
	cap->out_of_memory |= !cmdrec_log_add(&cap->log, &line);
	return size_of(&saved);
}

bool cmdrec_take_log(struct cmdrec_capture *cap, const void *payload, size_t length)
{
	struct cmdrec_log_info info, *all = &cap->log.info;

	if (length < sizeof(info))
		return false;
	memcpy(&info, payload, sizeof(info));
	if (info.error > ERRNO_MAX)
		return false;
	all->flags |= info.flags;
	all->error = info.error ?: all->error;
	all->omitted = MAX(all->omitted, info.omitted);
	for (size_t at = sizeof(info), size; at < length; at += size) {
		size = take_line(cap, (const char *)payload + at, length - at);
		if (!size)
			return false;
	}
	return true;
}

void cmdrec_write_log(const struct cmdrec_log *log, const bool *wanted, struct cmdrec_out *out)
{
	char payload[CMDREC_SECTION_MAX];
	size_t used = sizeof(log->info);

	if (!log->count && !log->info.flags && !log->info.error)
		return;
	memcpy(payload, &log->info, sizeof(log->info));
	for (size_t i = 0; i < log->count; i++) {
		const struct cmdrec_log_line *line = &log->lines[i];
		struct cmdrec_saved_line saved = {
			.time_ns = line->time_ns,
			.dmesg_ns = line->dmesg_ns,
			.text_len = strlen(line->text),
			.tag_len = strlen(line->tag),
			.level = line->level,
			.flags = line->coarse ? CMDREC_LOG_COARSE : 0,
		};
		char *to;

		if (wanted && !wanted[i])
			continue;
		if (used + size_of(&saved) > sizeof(payload)) {
			cmdrec_write_section(out, CMDREC_SEC_LOG, payload, used);
			used = sizeof(log->info);
		}
		to = mempcpy(memset(payload + used, 0, size_of(&saved)), &saved, sizeof(saved));
		memcpy(mempcpy(to, line->tag, saved.tag_len), line->text, saved.text_len);
		used += size_of(&saved);
	}
	cmdrec_write_section(out, CMDREC_SEC_LOG, payload, used);
}

// SPDX-License-Identifier: GPL-2.0-or-later
/* Says which lines of the kernel's log are about a device, and which of those say the most. */
#include <ctype.h>
#include <string.h>

#include "capture/log_names.h"

#define LEVEL_WARN 4

void cmdrec_log_link(struct cmdrec_capture *cap)
{
	struct cmdrec_log_names names = { 0 };

	cmdrec_log_arrange(&cap->log);
	for (size_t i = 0; cap->log.count && i < cap->device_count; i++)
		cmdrec_log_names_add_own(&names, cap->devices[i]);
	for (size_t i = 0; i < cap->log.count; i++)
		cap->log.lines[i].device = cmdrec_log_names_find(&names, &cap->log.lines[i]);
	cap->out_of_memory |= names.out_of_memory;
	cmdrec_log_names_free(&names);
}

static void add_names(struct cmdrec_log_names *names, const struct cmdrec_device *device)
{
	cmdrec_log_names_add_own(names, device);
	cmdrec_log_names_add_shared(names, device);
}

static bool is_about(const struct cmdrec_log_names *names, const struct cmdrec_log_line *line)
{
	return cmdrec_log_names_find(names, line) ||
	       cmdrec_log_topic(line->text) == CMDREC_TOPIC_MACHINE;
}

bool cmdrec_log_mark(const struct cmdrec_capture *cap, const bool *devices, bool *about)
{
	struct cmdrec_log_names names = { 0 };

	for (size_t i = 0; cap->log.count && i < cap->device_count; i++)
		if (devices[i])
			add_names(&names, cap->devices[i]);
	for (size_t i = 0; i < cap->log.count; i++)
		about[i] = is_about(&names, &cap->log.lines[i]);
	cmdrec_log_names_free(&names);
	return !names.out_of_memory;
}

static bool differ_only_in_numbers(const char *a, const char *b)
{
	while (*a && *b) {
		if (isdigit((unsigned char)*a) && isdigit((unsigned char)*b)) {
			a += strspn(a, "0123456789");
			b += strspn(b, "0123456789");
		} else if (*a++ != *b++) {
			return false;
		}
	}
	return *a == *b;
}

static bool is_repeat(const struct cmdrec_log_line *line, const struct cmdrec_log_line **chosen,
		      size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (line->device == chosen[i]->device &&
		    differ_only_in_numbers(line->text, chosen[i]->text))
			return true;
	return false;
}

/* Lower is graver. Drivers choose among the levels of a warning and above with little care. */
static unsigned int rank_of(const struct cmdrec_log_line *line)
{
	return line->level > LEVEL_WARN && line->level != CMDREC_LOG_NO_LEVEL;
}

/* Makes room for @line by dropping the latest of those that are less grave, if there is one. */
static size_t make_room(const struct cmdrec_log_line *line, const struct cmdrec_log_line **chosen,
			size_t count)
{
	for (size_t i = count; i--;) {
		if (rank_of(chosen[i]) > rank_of(line)) {
			memmove(chosen + i, chosen + i + 1, (count - i - 1) * sizeof(*chosen));
			return count - 1;
		}
	}
	return count;
}

size_t cmdrec_log_about(const struct cmdrec_capture *cap, const struct cmdrec_device *device,
			uint64_t since_ns, uint64_t until_ns, const struct cmdrec_log_line **chosen,
			size_t max)
{
	const struct cmdrec_log *log = &cap->log;
	struct cmdrec_log_names names = { 0 };
	size_t count = 0;

	if (!log->count)
		return 0;
	add_names(&names, device);
	for (size_t i = cmdrec_log_find(log, since_ns - MIN(since_ns, CMDREC_NS_PER_S));
	     i < log->count && log->lines[i].time_ns <= until_ns; i++) {
		const struct cmdrec_log_line *line = &log->lines[i];

		if (line->routine || !cmdrec_log_is_since(line, since_ns) ||
		    !is_about(&names, line) || is_repeat(line, chosen, count))
			continue;
		if (count == max)
			count = make_room(line, chosen, count);
		if (count < max)
			chosen[count++] = line;
	}
	cmdrec_log_names_free(&names);
	return count;
}

// SPDX-License-Identifier: GPL-2.0-or-later
/* Says which lines of the kernel's log are about a device, and which of those say the most. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "capture/log_names.h"
#include "capture/stack.h"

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

static void add_names(struct cmdrec_log_names *names, const struct cmdrec_capture *cap,
		      const struct cmdrec_device *device)
{
	struct cmdrec_vector above = { 0 };

	cmdrec_log_names_add_own(names, device);
	cmdrec_log_names_add_shared(names, device);
	names->out_of_memory |= !cmdrec_stack_above(cap, device, 0, CMDREC_EVER, &above);
	for (size_t i = 0; i < above.count; i++)
		cmdrec_log_names_add_own(names, ((struct cmdrec_layer *)above.data)[i].device);
	free(above.data);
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
			add_names(&names, cap, cap->devices[i]);
	for (size_t i = 0; i < cap->log.count; i++)
		about[i] = is_about(&names, &cap->log.lines[i]);
	cmdrec_log_names_free(&names);
	return !names.out_of_memory;
}

static size_t number_length(const char *text)
{
	return strspn(text, strncmp(text, "0x", 2) ? "0123456789" : "x0123456789abcdef");
}

static bool differ_only_in_numbers(const char *a, const char *b)
{
	while (*a && *b) {
		if (isdigit((unsigned char)*a) && isdigit((unsigned char)*b)) {
			a += number_length(a);
			b += number_length(b);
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

/* Whether they begin with the same letters: ata, md, EXT. */
static bool have_one_speaker(const char *a, const char *b)
{
	while (isalpha((unsigned char)*a) && *a == *b)
		a++, b++;
	return !isalpha((unsigned char)*a) && !isalpha((unsigned char)*b);
}

/* How much @line adds to the @count lines before it. */
static unsigned int worth_of(const struct cmdrec_log_line *line,
			     const struct cmdrec_log_line **before, size_t count)
{
	bool is_warning = line->level <= LEVEL_WARN || line->level == CMDREC_LOG_NO_LEVEL;
	bool is_first = true;

	if (line->decision)
		return 4;
	for (size_t i = 0; i < count; i++)
		is_first &= !have_one_speaker(line->text, before[i]->text);
	return 2 * is_first + is_warning;
}

/* Drops the latest of the least, if that is worth less than @line. Returns how many are left. */
static size_t make_room(const struct cmdrec_log_line *line, const struct cmdrec_log_line **chosen,
			size_t count)
{
	unsigned int least = worth_of(line, chosen, count);
	size_t victim = count;

	for (size_t i = count; i--;) {
		unsigned int worth = worth_of(chosen[i], chosen, i);

		if (worth < least) {
			least = worth;
			victim = i;
		}
	}
	if (victim == count)
		return count;
	memmove(chosen + victim, chosen + victim + 1, (count - victim - 1) * sizeof(*chosen));
	return count - 1;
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
	add_names(&names, cap, device);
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

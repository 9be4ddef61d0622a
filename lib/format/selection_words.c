// SPDX-License-Identifier: GPL-2.0-or-later
/* Puts a selection in words. It repeats no name that redaction would have taken out. */
#include <inttypes.h>

#include "format/selection_words.h"

#define NAMES_MAX   4
#define ARG_MAX_LEN 32

static void add_devices(struct cmdrec_words *words, const struct cmdrec_view *view)
{
	size_t count = 0;

	for (size_t i = 0; i < view->cap->device_count; i++) {
		const struct cmdrec_device *device = view->cap->devices[i];

		if (view->device_selected[i] && !device->unlisted && count++ < NAMES_MAX)
			cmdrec_words_add(words, count > 1 ? ", " : "; ", "%s%s",
					 count > 1 ? "" : "only ", device->label);
	}
	if (count > NAMES_MAX)
		cmdrec_words_add(words, " ", "and %zu more", count - NAMES_MAX);
	else if (!count)
		cmdrec_words_add(words, "; ", "only devices that are not in use");
}

static void add_time(struct cmdrec_words *words, const struct cmdrec_view *view, const char *name,
		     uint64_t time_ns)
{
	char time[CMDREC_VALUE_MAX];

	cmdrec_words_add(words, "; ", "%s %s", name,
			 cmdrec_dated_words(time, view->cap, view->style->clock, time_ns, 0));
}

static void add_list(struct cmdrec_words *words, const char *name, const struct cmdrec_list *list)
{
	char clean[4 * ARG_MAX_LEN + 1];

	for (size_t i = 0; i < MIN(list->count, NAMES_MAX); i++)
		cmdrec_words_add(words, i ? " or " : "; ", "%s%s", i ? "" : name,
				 cmdrec_clean_string(clean, list->arg[i],
						     strnlen(list->arg[i], ARG_MAX_LEN)));
	if (list->count > NAMES_MAX)
		cmdrec_words_add(words, " ", "or %zu more", list->count - NAMES_MAX);
}

static void add_span(struct cmdrec_words *words, const char *name, const struct cmdrec_span *span)
{
	if (span->given)
		cmdrec_words_add(words, "; ", "only %s %" PRIu64, name, span->first);
	if (span->given && span->last != span->first)
		cmdrec_words_add(words, "-", "%" PRIu64, span->last);
}

static void add_outcomes(struct cmdrec_words *words, const struct cmdrec_query *query)
{
	const char *const names[] = { query->errors ? "errors" : NULL,
				      query->bad ? "what is bad" : NULL,
				      query->in_flight ? "what is in flight" : NULL };
	size_t count = 0;

	for (size_t i = 0; i < sizeof(names) / sizeof(*names); i++) {
		if (!names[i])
			continue;
		cmdrec_words_add(words, count ? " and " : "; ", "%s%s", count ? "" : "only ",
				 names[i]);
		count++;
	}
}

static void add_filters(struct cmdrec_words *words, const struct cmdrec_query *query, bool redacted)
{
	char value[CMDREC_VALUE_MAX];

	add_outcomes(words, query);
	if (query->has_slower)
		cmdrec_words_add(words, "; ", "only what took over %s",
				 cmdrec_duration_words(value, query->slower_ns));
	if (query->has_waited)
		cmdrec_words_add(words, "; ", "only what waited over %s",
				 cmdrec_duration_words(value, query->waited_ns));
	add_list(words, "only the op ", &query->ops);
	add_span(words, "LBA", &query->lba);
	add_span(words, "sector", &query->sector);
	add_span(words, "tag", &query->tag);
	add_span(words, "pid", &query->pid);
	if (!redacted)
		add_list(words, "only by ", &query->comms);
	else if (query->comms.count)
		cmdrec_words_add(words, "; ", "only by some processes");
	if (query->has_last)
		cmdrec_words_add(words, "; ", "only the last %" PRIu64, query->last);
}

char *cmdrec_selection_words(char buf[CMDREC_WORDS_MAX], const struct cmdrec_view *view)
{
	bool redacted = view->cap->info.flags & CMDREC_INFO_REDACTED;
	struct cmdrec_words words = { buf, CMDREC_WORDS_MAX, 0 };
	const struct cmdrec_query *query = view->query;

	buf[0] = '\0';
	if (query->incident.number)
		cmdrec_words_add(&words, "; ", "incident %u-%u", query->incident.device,
				 query->incident.number);
	if (view->some_devices)
		add_devices(&words, view);
	if (view->since_ns)
		add_time(&words, view, "since", view->since_ns);
	if (view->until_ns != UINT64_MAX)
		add_time(&words, view, "until", view->until_ns);
	add_filters(&words, query, redacted);
	if (view->cap->info.flags & CMDREC_INFO_SELECTED)
		cmdrec_words_add(&words, "; ", "saved as a selection");
	if (redacted)
		cmdrec_words_add(&words, "; ", "redacted");
	return buf;
}

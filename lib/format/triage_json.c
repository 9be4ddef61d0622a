// SPDX-License-Identifier: GPL-2.0-or-later
/* The triage as one JSON object. Commands and events in it are as --format json writes them. */
#include <inttypes.h>

#include "format/json.h"
#include "format/triage.h"

/* A writer for one value, where the commas and brackets around it are written by hand. */
#define FIRST(to) (&(struct cmdrec_json){ .out = (to) })
#define MORE(to)  (&(struct cmdrec_json){ .out = (to), .needs_comma = true })

struct json {
	const struct cmdrec_triage *triage;
	const struct cmdrec_capture *cap;
	struct cmdrec_out *out;
};

static const char *const verdicts[] = {
	[CMDREC_VERDICT_OK] = "ok",
	[CMDREC_VERDICT_TROUBLE] = "trouble",
	[CMDREC_VERDICT_UNKNOWN] = "unknown",
};

/* By bit number in enum cmdrec_doubt. */
static const char *const doubts[] = {
	"filtered", "damaged", "stopped", "short", "empty", "stream", "hooks", "outside", "evicted",
};

static const char *const fates[] = {
	[CMDREC_FATE_SUCCEEDED] = "succeeded", [CMDREC_FATE_FAILED] = "failed",
	[CMDREC_FATE_PENDING] = "pending",     [CMDREC_FATE_RETURNED] = "returned",
	[CMDREC_FATE_UNKNOWN] = "unknown",
};

static void put_entry(const struct json *json, const char *key, ssize_t index)
{
	struct cmdrec_item item;

	cmdrec_json_key(MORE(json->out), key);
	if (index < 0) {
		cmdrec_puts(json->out, "null");
		return;
	}
	cmdrec_decode(json->cap, index, &item);
	cmdrec_json_open_item(json->triage->view, FIRST(json->out), NULL, &item);
	cmdrec_puts(json->out, "}");
}

static void put_together(const struct json *json, const struct cmdrec_episode *episode)
{
	struct cmdrec_out *out = json->out;
	struct cmdrec_group group;

	if (!cmdrec_episode_group(json->triage, episode, &group)) {
		cmdrec_puts(out, ",\"together\":null");
		return;
	}
	cmdrec_printf(out, ",\"together\":{\"failing\":%zu", group.failing);
	cmdrec_json_number(MORE(out), "devices", group.drives);
	cmdrec_json_string(MORE(out), "host", group.one_host ? group.example->host : NULL);
	cmdrec_json_string(MORE(out), "adapter", group.example->adapter);
	cmdrec_json_number(MORE(out), "spread_ns", group.spread_ns);
	cmdrec_puts(out, "}");
}

static void put_failure(const struct json *json, const char *key, size_t number)
{
	char words[CMDREC_FAILURE_WORDS_MAX];
	const struct cmdrec_episode *episode;
	struct cmdrec_out *out = json->out;
	struct cmdrec_failure failure;

	cmdrec_printf(out, ",\"%s\":", key);
	if (!json->triage->episode_count) {
		cmdrec_puts(out, "null");
		return;
	}
	episode = &json->triage->episodes[number];
	cmdrec_failure_examine(&failure, json->cap, episode->culprit);
	cmdrec_json_open_item(json->triage->view, FIRST(json->out), NULL, &failure.item);
	cmdrec_json_string(MORE(out), "summary", cmdrec_failure_words(words, &failure.item));
	cmdrec_json_string(MORE(out), "request", fates[failure.fate]);
	cmdrec_json_number(MORE(out), "retries", failure.retries);
	cmdrec_json_string(MORE(out), "other_path",
			   failure.other_path ? failure.other_path->name : NULL);
	cmdrec_json_bool(MORE(out), "partial", failure.partial);
	cmdrec_printf(out, ",\"before\":{\"commands\":%zu", failure.before);
	cmdrec_json_number(MORE(out), "bad", failure.before_bad);
	cmdrec_json_number(MORE(out), "refused", failure.before_refused);
	cmdrec_json_number(MORE(out), "slowest_ns", failure.before_slowest_ns);
	cmdrec_puts(out, "}");
	put_entry(json, "management", failure.management);
	if (failure.hung)
		cmdrec_printf(out, ",\"meanwhile\":{\"waiting\":%zu,\"succeeded\":%zu}",
			      failure.waiting, failure.completed);
	else
		cmdrec_puts(out, ",\"meanwhile\":null");
	cmdrec_json_maybe(MORE(out), "last_success_ns", failure.last_success_ns,
			  failure.last_success_ns);
	put_together(json, episode);
	cmdrec_puts(out, "}");
}

static void open_device(struct cmdrec_out *out, const char *separator,
			const struct cmdrec_device *device)
{
	cmdrec_printf(out, "%s{\"device\":", separator);
	cmdrec_json_text(FIRST(out), NULL, device->name);
	cmdrec_json_string(MORE(out), "path", device->path);
	cmdrec_printf(out, ",\"device_id\":%u", device->info.id);
}

static void put_tally(struct cmdrec_out *out, const struct cmdrec_tally *tally)
{
	const char *separator = "";

	cmdrec_printf(out, ",\"failed_requests\":%u,\"commands\":", tally->failed_requests);
	for (int i = 0; i < CMDREC_OUTCOMES; i++)
		cmdrec_printf(out, "%s\"%s\":%u", i ? "," : "{", cmdrec_outcome_name(i),
			      tally->outcome[i]);
	cmdrec_puts(out, "},\"events\":{");
	for (int i = 0; i < CMDREC_EVENT_TYPES; i++) {
		if (!tally->event[i])
			continue;
		cmdrec_printf(out, "%s\"%s\":{\"count\":%u,\"failed\":%u}", separator,
			      cmdrec_event_kind(i), tally->event[i], tally->event_failed[i]);
		separator = ",";
	}
	cmdrec_puts(out, "}");
}

static void put_incidents(const struct json *json)
{
	struct cmdrec_out *out = json->out;

	cmdrec_puts(out, ",\"incidents\":[");
	for (size_t i = 0; i < json->triage->incident_count; i++) {
		const struct cmdrec_incident *incident = &json->triage->incidents[i];

		open_device(out, i ? "," : "", incident->device);
		cmdrec_json_number(MORE(out), "begin_ns", incident->begin_ns);
		cmdrec_json_number(MORE(out), "end_ns", incident->end_ns);
		cmdrec_json_bool(MORE(out), "partial", incident->partial);
		put_tally(out, &incident->tally);
		put_entry(json, "first_failure", incident->first);
		put_entry(json, "first_failed_request", incident->first_failed_request);
		cmdrec_puts(out, "}");
	}
	cmdrec_puts(out, "]");
}

static void put_in_flight(const struct json *json)
{
	cmdrec_puts(json->out, ",\"in_flight\":[");
	for (size_t i = 0; i < json->triage->busy_count; i++) {
		const struct cmdrec_device_state *state = json->triage->busy[i];

		open_device(json->out, i ? "," : "", state->device);
		cmdrec_printf(json->out, ",\"commands\":%zu,\"stuck\":%zu", state->in_flight,
			      state->stuck);
		put_entry(json, "oldest", state->oldest);
		put_entry(json, "step", state->step);
		cmdrec_puts(json->out, "}");
	}
	cmdrec_puts(json->out, "]");
}

static void put_devices(const struct json *json, const char *key, cmdrec_member_fn *member)
{
	const char *separator = "";

	cmdrec_printf(json->out, ",\"%s\":[", key);
	for (size_t i = 0; i < json->cap->device_count; i++) {
		uint64_t time_ns;

		if (!member(json->triage, json->cap->devices[i], &time_ns))
			continue;
		open_device(json->out, separator, json->cap->devices[i]);
		cmdrec_json_maybe(MORE(json->out), "time_ns", time_ns, time_ns);
		cmdrec_puts(json->out, "}");
		separator = ",";
	}
	cmdrec_puts(json->out, "]");
}

static void put_caveats(const struct json *json)
{
	const char *separator = "";

	cmdrec_puts(json->out, ",\"doubts\":[");
	for (size_t i = 0; i < sizeof(doubts) / sizeof(*doubts); i++) {
		if (!(json->triage->doubts & 1U << i))
			continue;
		cmdrec_printf(json->out, "%s\"%s\"", separator, doubts[i]);
		separator = ",";
	}
	cmdrec_puts(json->out, "],\"losses\":");
	for (int i = 0; i < CMDREC_LOSSES; i++)
		cmdrec_printf(json->out, "%s\"%s\":%llu", i ? "," : "{", cmdrec_loss_name(i),
			      json->cap->info.losses[i]);
	cmdrec_printf(json->out, "},\"forgotten_incidents\":%zu", json->triage->forgotten);
}

void cmdrec_triage_json(const struct cmdrec_triage *triage, struct cmdrec_out *out)
{
	const struct cmdrec_capture *cap = triage->view->cap;
	const struct json json = { triage, cap, out };

	cmdrec_json_open(FIRST(out), NULL, "triage");
	cmdrec_json_string(MORE(out), "verdict", verdicts[triage->verdict]);
	cmdrec_json_string(MORE(out), "host", cap->host);
	cmdrec_json_number(MORE(out), "time_ns", cap->info.time_ns);
	cmdrec_json_number(MORE(out), "wall_ns", cap->info.clocks.wall_ns);
	cmdrec_json_maybe(MORE(out), "watched_ns", triage->watched_ns, triage->watched_ns);
	cmdrec_json_maybe(MORE(out), "complete_ns", cap->since_ns <= cap->until_ns, cap->since_ns);
	put_caveats(&json);
	put_failure(&json, "first_failure", 0);
	put_failure(&json, "latest_failure", triage->episode_count - 1);
	put_incidents(&json);
	put_in_flight(&json);
	put_devices(&json, "unseen", cmdrec_triage_unseen);
	put_devices(&json, "offline", cmdrec_triage_offline);
	put_devices(&json, "removed", cmdrec_triage_removed);
	put_devices(&json, "cleared", cmdrec_triage_cleared);
	put_devices(&json, "healthy", cmdrec_triage_healthy);
	cmdrec_json_end_line(MORE(out));
}

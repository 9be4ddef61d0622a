// SPDX-License-Identifier: GPL-2.0-or-later
/* The triage as one JSON object. Commands and events in it are as --format json writes them. */
#include "format/json.h"
#include "format/triage.h"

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

static void put_entry(struct cmdrec_json *json, const struct cmdrec_triage *triage, const char *key,
		      ssize_t index)
{
	struct cmdrec_item item;

	if (index < 0) {
		cmdrec_json_null(json, key);
		return;
	}
	cmdrec_decode(triage->view->cap, index, &item);
	cmdrec_json_open_item(triage->view, json, key, &item);
	cmdrec_json_end(json);
}

static void put_together(struct cmdrec_json *json, const struct cmdrec_triage *triage,
			 const struct cmdrec_episode *episode)
{
	struct cmdrec_group group;

	if (!cmdrec_json_maybe_object(json, "together",
				      cmdrec_episode_group(triage, episode, &group)))
		return;
	cmdrec_json_number(json, "failing", group.failing);
	cmdrec_json_number(json, "devices", group.drives);
	cmdrec_json_string(json, "host", group.one_host ? group.example->host : NULL);
	cmdrec_json_string(json, "adapter", group.example->adapter);
	cmdrec_json_number(json, "spread_ns", group.spread_ns);
	cmdrec_json_end(json);
}

static void put_failure(struct cmdrec_json *json, const struct cmdrec_triage *triage,
			const char *key, size_t episode)
{
	char words[CMDREC_FAILURE_WORDS_MAX];
	struct cmdrec_failure failure;

	if (!triage->episode_count) {
		cmdrec_json_null(json, key);
		return;
	}
	cmdrec_failure_examine(&failure, triage->view->cap, triage->episodes[episode].culprit);
	cmdrec_json_open_item(triage->view, json, key, &failure.item);
	cmdrec_json_string(json, "summary", cmdrec_failure_words(words, &failure.item));
	cmdrec_json_string(json, "request", fates[failure.fate]);
	cmdrec_json_number(json, "retries", failure.retries);
	cmdrec_json_string(json, "other_path",
			   failure.other_path ? failure.other_path->name : NULL);
	cmdrec_json_bool(json, "partial", failure.partial);
	cmdrec_json_object(json, "before");
	cmdrec_json_number(json, "commands", failure.before);
	cmdrec_json_number(json, "bad", failure.before_bad);
	cmdrec_json_number(json, "refused", failure.before_refused);
	cmdrec_json_number(json, "slowest_ns", failure.before_slowest_ns);
	cmdrec_json_end(json);
	put_entry(json, triage, "management", failure.management);
	if (cmdrec_json_maybe_object(json, "meanwhile", failure.hung)) {
		cmdrec_json_number(json, "waiting", failure.waiting);
		cmdrec_json_number(json, "succeeded", failure.completed);
		cmdrec_json_end(json);
	}
	cmdrec_json_maybe(json, "last_success_ns", failure.last_success_ns,
			  failure.last_success_ns);
	put_together(json, triage, &triage->episodes[episode]);
	cmdrec_json_end(json);
}

static void open_device(struct cmdrec_json *json, const struct cmdrec_device *device)
{
	cmdrec_json_object(json, NULL);
	cmdrec_json_text(json, "device", device->name);
	cmdrec_json_string(json, "path", device->path);
	cmdrec_json_number(json, "device_id", device->info.id);
}

static void put_tally(struct cmdrec_json *json, const struct cmdrec_tally *tally)
{
	cmdrec_json_number(json, "failed_requests", tally->failed_requests);
	cmdrec_json_outcomes(json, "commands", tally->outcome);
	cmdrec_json_object(json, "events");
	for (int i = 0; i < CMDREC_EVENT_TYPES; i++) {
		if (!tally->event[i])
			continue;
		cmdrec_json_object(json, cmdrec_event_class(i)->kind);
		cmdrec_json_number(json, "count", tally->event[i]);
		cmdrec_json_number(json, "failed", tally->event_failed[i]);
		cmdrec_json_end(json);
	}
	cmdrec_json_end(json);
}

static void put_incidents(struct cmdrec_json *json, const struct cmdrec_triage *triage)
{
	cmdrec_json_array(json, "incidents");
	for (size_t i = 0; i < triage->incident_count; i++) {
		const struct cmdrec_incident *incident = &triage->incidents[i];

		open_device(json, incident->device);
		cmdrec_json_number(json, "begin_ns", incident->begin_ns);
		cmdrec_json_number(json, "end_ns", incident->end_ns);
		cmdrec_json_bool(json, "partial", incident->partial);
		put_tally(json, &incident->tally);
		put_entry(json, triage, "first_failure", incident->first);
		put_entry(json, triage, "first_failed_request", incident->first_failed_request);
		cmdrec_json_end(json);
	}
	cmdrec_json_end(json);
}

static void put_in_flight(struct cmdrec_json *json, const struct cmdrec_triage *triage)
{
	cmdrec_json_array(json, "in_flight");
	for (size_t i = 0; i < triage->busy_count; i++) {
		const struct cmdrec_device_state *state = triage->busy[i];

		open_device(json, state->device);
		cmdrec_json_number(json, "commands", state->in_flight);
		cmdrec_json_number(json, "stuck", state->stuck);
		put_entry(json, triage, "oldest", state->oldest);
		put_entry(json, triage, "step", state->step);
		cmdrec_json_end(json);
	}
	cmdrec_json_end(json);
}

static void put_devices(struct cmdrec_json *json, const struct cmdrec_triage *triage,
			const char *key, cmdrec_member_fn *member)
{
	const struct cmdrec_capture *cap = triage->view->cap;
	uint64_t time_ns;

	cmdrec_json_array(json, key);
	for (size_t i = 0; i < cap->device_count; i++) {
		if (!member(triage, cap->devices[i], &time_ns))
			continue;
		open_device(json, cap->devices[i]);
		cmdrec_json_maybe(json, "time_ns", time_ns, time_ns);
		cmdrec_json_end(json);
	}
	cmdrec_json_end(json);
}

static void put_caveats(struct cmdrec_json *json, const struct cmdrec_triage *triage)
{
	cmdrec_json_array(json, "doubts");
	for (size_t i = 0; i < sizeof(doubts) / sizeof(*doubts); i++)
		if (triage->doubts & 1U << i)
			cmdrec_json_text(json, NULL, doubts[i]);
	cmdrec_json_end(json);
	cmdrec_json_object(json, "losses");
	for (int i = 0; i < CMDREC_LOSSES; i++)
		cmdrec_json_number(json, cmdrec_loss_class(i)->name,
				   triage->view->cap->info.losses[i]);
	cmdrec_json_end(json);
	cmdrec_json_number(json, "forgotten_incidents", triage->forgotten);
}

void cmdrec_triage_json(const struct cmdrec_triage *triage, struct cmdrec_out *out)
{
	const struct cmdrec_capture *cap = triage->view->cap;
	struct cmdrec_json *json = &(struct cmdrec_json){ .out = out };

	cmdrec_json_open(json, NULL, "triage");
	cmdrec_json_string(json, "verdict", verdicts[triage->verdict]);
	cmdrec_json_string(json, "host", cap->host);
	cmdrec_json_number(json, "time_ns", cap->info.time_ns);
	cmdrec_json_number(json, "wall_ns", cap->info.clocks.wall_ns);
	cmdrec_json_maybe(json, "watched_ns", triage->watched_ns, triage->watched_ns);
	cmdrec_json_maybe(json, "complete_ns", cap->since_ns <= cap->until_ns, cap->since_ns);
	put_caveats(json, triage);
	put_failure(json, triage, "first_failure", 0);
	put_failure(json, triage, "latest_failure", triage->episode_count - 1);
	put_incidents(json, triage);
	put_in_flight(json, triage);
	put_devices(json, triage, "unseen", cmdrec_triage_unseen);
	put_devices(json, triage, "offline", cmdrec_triage_offline);
	put_devices(json, triage, "removed", cmdrec_triage_removed);
	put_devices(json, triage, "cleared", cmdrec_triage_cleared);
	put_devices(json, triage, "healthy", cmdrec_triage_healthy);
	cmdrec_json_end_line(json);
}

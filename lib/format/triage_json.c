// SPDX-License-Identifier: GPL-2.0-or-later
/* The triage as one JSON object. Commands and events in it are as --format json writes them. */
#include <stdio.h>

#include "analysis/attachment.h"
#include "analysis/suspect.h"
#include "capture/stack.h"
#include "format/ending.h"
#include "format/json.h"
#include "format/selection_words.h"
#include "format/triage.h"

static const char *const verdicts[] = {
	[CMDREC_VERDICT_OK] = "ok",
	[CMDREC_VERDICT_TROUBLE] = "trouble",
	[CMDREC_VERDICT_UNKNOWN] = "unknown",
};

/* By bit number in enum cmdrec_doubt. */
static const char *const doubts[] = {
	"filtered", "damaged", "stopped", "short",  "empty",	 "stream",
	"hooks",    "outside", "evicted", "losses", "unwatched",
};

static const char *const fates[] = {
	[CMDREC_FATE_SUCCEEDED] = "succeeded", [CMDREC_FATE_FAILED] = "failed",
	[CMDREC_FATE_PENDING] = "pending",     [CMDREC_FATE_RETURNED] = "returned",
	[CMDREC_FATE_UNKNOWN] = "unknown",
};

static const char *const blind_spots[CMDREC_BLIND_SPOTS] = {
	[CMDREC_BLIND_RELEASE] = "release",   [CMDREC_BLIND_STALL_MS] = "stalls",
	[CMDREC_BLIND_DISKS] = "disks",	      [CMDREC_BLIND_STALLS] = "stalls",
	[CMDREC_BLIND_REQUESTS] = "requests", [CMDREC_BLIND_RECOVERY] = "recovery",
	[CMDREC_BLIND_HOOK] = "hook",	      [CMDREC_BLIND_CPU] = "cpu",
	[CMDREC_BLIND_STACKS] = "waiters",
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

static void put_together(struct cmdrec_json *json, const struct cmdrec_group *group)
{
	if (!cmdrec_json_maybe_object(json, "together", group->example))
		return;
	cmdrec_json_number(json, "failing", group->failing);
	cmdrec_json_number(json, "devices", group->drives);
	cmdrec_json_string(json, "host", group->one_host ? group->example->host : NULL);
	cmdrec_json_string(json, "adapter", group->one_target ? NULL : group->example->adapter);
	cmdrec_json_string(json, "target", group->one_target ? group->example->remote : NULL);
	cmdrec_json_number(json, "spread_ns", group->spread_ns);
	cmdrec_json_end(json);
}

static void put_failure(struct cmdrec_json *json, const struct cmdrec_triage *triage,
			const char *key, const struct cmdrec_failure *failure)
{
	char words[CMDREC_FAILURE_WORDS_MAX];
	const struct cmdrec_device *drive;

	if (!failure->episode) {
		cmdrec_json_null(json, key);
		return;
	}
	drive = cmdrec_drive_behind(triage->view->cap, failure->item.device);
	cmdrec_json_open_item(triage->view, json, key, &failure->item);
	cmdrec_json_string(json, "summary", cmdrec_failure_words(words, &failure->item));
	cmdrec_json_string(json, "request", fates[failure->fate]);
	cmdrec_json_number(json, "retries", failure->retries);
	cmdrec_json_number(json, "sent_back", failure->sent_back);
	cmdrec_json_maybe(json, "reconnects",
			  cmdrec_is_event(failure->item.rec, CMDREC_EV_CONNECTION_LOST),
			  failure->reconnects);
	cmdrec_json_string(json, "model", drive->model);
	cmdrec_json_string(json, "firmware", drive->revision);
	cmdrec_json_string(json, "target", drive->target);
	cmdrec_json_string(json, "other_path",
			   failure->other_path ? failure->other_path->name : NULL);
	cmdrec_json_bool(json, "partial", failure->partial);
	cmdrec_json_object(json, "before");
	cmdrec_json_number(json, "commands", failure->before);
	cmdrec_json_number(json, "bad", failure->before_bad);
	cmdrec_json_number(json, "refused", failure->before_refused);
	cmdrec_json_number(json, "slowest_ns", failure->before_slowest_ns);
	cmdrec_json_end(json);
	put_entry(json, triage, "management", failure->management);
	if (cmdrec_json_maybe_object(json, "meanwhile", failure->hung)) {
		cmdrec_json_number(json, "waiting", failure->waiting);
		cmdrec_json_number(json, "succeeded", failure->completed);
		cmdrec_json_end(json);
	}
	cmdrec_json_maybe(json, "last_success_ns", failure->last_success_ns,
			  failure->last_success_ns);
	put_entry(json, triage, "link_state", failure->episode->culprit->link_state);
	put_together(json, &failure->group);
	cmdrec_json_end(json);
}

/* @device may be NULL. */
static void open_device(struct cmdrec_json *json, const struct cmdrec_device *device)
{
	cmdrec_json_object(json, NULL);
	cmdrec_json_string(json, "device", device ? device->name : NULL);
	cmdrec_json_string(json, "path", device ? device->path : NULL);
	cmdrec_json_maybe(json, "device_id", device, device ? device->info.id : 0);
}

static void put_id(struct cmdrec_json *json, const char *key,
		   const struct cmdrec_incident *incident)
{
	char id[CMDREC_VALUE_MAX] = "";

	if (incident && incident->number)
		snprintf(id, sizeof(id), "%u-%u", incident->device->info.id, incident->number);
	cmdrec_json_string(json, key, id);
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
		put_id(json, "incident", incident);
		put_id(json, "caused_by", incident->lower);
		cmdrec_json_number(json, "begin_ns", incident->begin_ns);
		cmdrec_json_number(json, "end_ns", incident->end_ns);
		cmdrec_json_bool(json, "partial", incident->partial);
		put_tally(json, &incident->tally);
		put_entry(json, triage, "first_failure", incident->first);
		put_entry(json, triage, "first_failed_request", incident->first_failed_request);
		put_entry(json, triage, "stall", incident->stall);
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

static void put_stalled(struct cmdrec_json *json, const struct cmdrec_triage *triage)
{
	cmdrec_json_array(json, "stalled");
	for (size_t i = 0; i < triage->view->cap->device_count; i++) {
		const struct cmdrec_device_state *state = &triage->devices[i];
		const struct cmdrec_record *stall;

		if (state->stall < 0)
			continue;
		stall = triage->view->cap->entries[state->stall].rec;
		open_device(json, state->device);
		cmdrec_json_number(json, "time_ns", cmdrec_stall_begin_ns(stall));
		cmdrec_json_string(json, "reason", cmdrec_reason_name(stall->event.reason));
		cmdrec_json_bool(json, "lowest", !state->stalled_below);
		cmdrec_json_end(json);
	}
	cmdrec_json_end(json);
}

static void put_waiting(struct cmdrec_json *json, const struct cmdrec_triage *triage)
{
	const struct cmdrec_waiting *tasks = triage->waiting.data;

	cmdrec_json_array(json, "waiting");
	for (size_t i = 0; i < triage->waiting.count; i++) {
		open_device(json, tasks[i].device);
		cmdrec_json_number(json, "pid", tasks[i].pid);
		cmdrec_json_string(json, "comm", tasks[i].comm);
		cmdrec_json_string(json, "function", tasks[i].function);
		cmdrec_json_number(json, "since_ns", tasks[i].since_ns);
		cmdrec_json_maybe(json, "until_ns", tasks[i].until_ns, tasks[i].until_ns);
		cmdrec_json_end(json);
	}
	cmdrec_json_end(json);
}

static void put_unwatched(struct cmdrec_json *json, const struct cmdrec_triage *triage)
{
	const struct cmdrec_unwatched *entries = triage->unwatched.data;
	char words[CMDREC_WORDS_MAX];

	cmdrec_json_array(json, "unwatched");
	for (size_t i = 0; i < triage->unwatched.count; i++) {
		open_device(json, entries[i].device);
		cmdrec_json_text(json, "what", blind_spots[entries[i].what]);
		cmdrec_json_text(json, "text",
				 cmdrec_unwatched_words(words, triage, entries + i, 1));
		cmdrec_json_end(json);
	}
	cmdrec_json_end(json);
}

static void put_mounts(struct cmdrec_json *json, const struct cmdrec_effects *effects,
		       const struct cmdrec_device *only)
{
	const struct cmdrec_mount *const *mounts = effects->mounts.data;

	cmdrec_json_array(json, "mounts");
	for (size_t i = 0; i < effects->mounts.count; i++)
		if (!only || mounts[i]->device == only->info.id)
			cmdrec_json_text(json, NULL, mounts[i]->path);
	cmdrec_json_end(json);
}

static void put_affected(struct cmdrec_json *json, const struct cmdrec_effects *effects)
{
	const struct cmdrec_affected *affected = effects->affected.data;

	cmdrec_json_array(json, "affected");
	for (size_t i = 0; i < effects->affected.count; i++) {
		open_device(json, affected[i].device);
		cmdrec_json_string(json, "dm_name", affected[i].device->dm_name);
		cmdrec_json_string(json, "volume", affected[i].device->volume);
		put_mounts(json, effects, affected[i].device);
		cmdrec_json_bool(json, "stalled", affected[i].stalled);
		cmdrec_json_number(json, "errors", affected[i].errors);
		cmdrec_json_end(json);
	}
	cmdrec_json_end(json);
}

static void put_effects(struct cmdrec_json *json, const struct cmdrec_failure *failure,
			const struct cmdrec_effects *effects)
{
	static const char *const reaches[] = {
		[CMDREC_REACH_NO_ERROR] = "none",
		[CMDREC_REACH_READAHEAD] = "readahead",
		[CMDREC_REACH_ABSORBED] = "absorbed",
		[CMDREC_REACH_TOP] = "reached-top",
	};
	char name[CMDREC_PARTITION_NAME_MAX];

	put_affected(json, effects);
	put_mounts(json, effects, NULL);
	if (effects->partition) {
		cmdrec_json_object(json, "partition");
		cmdrec_json_text(json, "name",
				 cmdrec_partition_name(name, failure->item.device,
						       effects->partition->number));
		cmdrec_json_number(json, "sector", effects->sector);
		cmdrec_json_end(json);
	} else {
		cmdrec_json_null(json, "partition");
	}
	cmdrec_json_string(json, "errors", reaches[effects->reach]);
}

static void put_suspect(struct cmdrec_json *json, const struct cmdrec_triage *triage,
			const struct cmdrec_failure *failure)
{
	struct cmdrec_suspect suspect;

	if (!cmdrec_json_maybe_object(json, "suspect", failure->episode))
		return;
	cmdrec_suspect_find(&suspect, triage, failure);
	cmdrec_json_text(json, "part", cmdrec_suspect_name(suspect.part));
	cmdrec_json_text(json, "evidence", suspect.evidence);
	cmdrec_json_end(json);
}

static void put_log(struct cmdrec_json *json, const struct cmdrec_triage *triage)
{
	const struct cmdrec_log_line *lines[CMDREC_TRIAGE_LINES_MAX];
	size_t count = cmdrec_triage_lines(triage, lines, CMDREC_TRIAGE_LINES_MAX);

	cmdrec_json_array(json, "log");
	for (size_t i = 0; i < count; i++)
		cmdrec_json_line(triage->view->cap, json, NULL, lines[i]);
	cmdrec_json_end(json);
}

/* The earliest and the latest failure are often the current one, which is then not examined again. */
static void put_other_failure(struct cmdrec_json *json, const struct cmdrec_triage *triage,
			      const char *key, size_t episode, const struct cmdrec_failure *current)
{
	struct cmdrec_failure other;

	if (!triage->current || triage->current == &triage->episodes[episode]) {
		put_failure(json, triage, key, current);
		return;
	}
	cmdrec_failure_examine(&other, triage, &triage->episodes[episode]);
	put_failure(json, triage, key, &other);
}

static bool put_story(struct cmdrec_json *json, const struct cmdrec_triage *triage)
{
	struct cmdrec_effects effects = { 0 };
	struct cmdrec_failure current = { 0 };
	bool ok = true;

	if (triage->current) {
		cmdrec_failure_examine(&current, triage, triage->current);
		ok = cmdrec_effects_init(&effects, triage, &current);
	}
	put_other_failure(json, triage, "first_failure", 0, &current);
	put_other_failure(json, triage, "latest_failure", triage->episode_count - 1, &current);
	put_failure(json, triage, "current_failure", &current);
	put_suspect(json, triage, &current);
	put_effects(json, &current, &effects);
	put_log(json, triage);
	cmdrec_effects_deinit(&effects);
	return ok;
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
	cmdrec_json_number(json, cmdrec_loss_class(CMDREC_LOSS_SKIPPED)->name,
			   triage->view->cap->info.losses[CMDREC_LOSS_SKIPPED]);
	cmdrec_json_end(json);
	cmdrec_json_number(json, "forgotten_incidents", triage->forgotten);
	put_unwatched(json, triage);
}

bool cmdrec_triage_json(const struct cmdrec_triage *triage, struct cmdrec_out *out)
{
	const struct cmdrec_capture *cap = triage->view->cap;
	struct cmdrec_json *json = &(struct cmdrec_json){ .out = out };
	char selection[CMDREC_WORDS_MAX];
	bool ok;

	cmdrec_json_open(json, NULL, "triage");
	cmdrec_json_string(json, "verdict", verdicts[triage->verdict]);
	cmdrec_json_string(json, "host", cap->host);
	cmdrec_json_number(json, "time_ns", cap->info.time_ns);
	cmdrec_json_number(json, "wall_ns", cap->info.clocks.wall_ns);
	cmdrec_json_maybe(json, "watched_ns", triage->watched_ns, triage->watched_ns);
	cmdrec_json_maybe(json, "complete_ns", cap->since_ns <= cap->until_ns, cap->since_ns);
	cmdrec_json_string(json, "selection", cmdrec_selection_words(selection, triage->view));
	cmdrec_json_ending(json, &cap->info);
	put_caveats(json, triage);
	ok = put_story(json, triage);
	put_incidents(json, triage);
	put_stalled(json, triage);
	put_waiting(json, triage);
	put_in_flight(json, triage);
	put_devices(json, triage, "unseen", cmdrec_triage_unseen);
	put_devices(json, triage, "offline", cmdrec_triage_offline);
	put_devices(json, triage, "blocked", cmdrec_triage_blocked);
	put_devices(json, triage, "removed", cmdrec_triage_removed);
	put_devices(json, triage, "cleared", cmdrec_triage_cleared);
	put_devices(json, triage, "healthy", cmdrec_triage_healthy);
	cmdrec_json_end_line(json);
	return ok;
}

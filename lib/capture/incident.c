// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The module numbers each device's incidents, but not every ring keeps the number, and what is in
 * flight has none yet. Such a record takes the number of the run of bad records that it is in.
 */
#include "capture/store.h"

#define NS_PER_MS 1000000

static void infer(struct cmdrec_note *note, uint32_t number)
{
	note->incident = number;
	if (number)
		note->inferred |= CMDREC_INFERRED_INCIDENT;
}

static void number_run(struct cmdrec_capture *cap, struct cmdrec_stored_device *state,
		       uint32_t number)
{
	while (state->unnumbered) {
		struct cmdrec_note *note = cmdrec_note_at(cap, state->unnumbered);

		infer(note, number);
		state->unnumbered = note->next_unnumbered;
	}
	state->run_number = number;
	state->last_number = MAX(state->last_number, number);
}

/* Numbers a run in which no record has a number, by comparing it with the device's latest incident. */
static void close_run(struct cmdrec_capture *cap, struct cmdrec_stored_device *state)
{
	union cmdrec_incident_state latest = state->device.info.incident;
	uint64_t latest_end_ns = (uint64_t)latest.end_ms * NS_PER_MS;
	uint32_t number = 0;

	if (!state->unnumbered)
		return;
	if (!latest.number || state->run_start_ns > latest_end_ns + CMDREC_INCIDENT_GAP_NS)
		number = MAX(latest.number, state->last_number) + 1;
	else if (state->run_end_ns + CMDREC_INCIDENT_GAP_NS >= latest_end_ns || latest.number == 1)
		number = latest.number;
	number_run(cap, state, number);
}

static void add_to_run(struct cmdrec_capture *cap, const struct cmdrec_item *item)
{
	const struct cmdrec_record *rec = item->rec;
	struct cmdrec_stored_device *state = cmdrec_stored(cmdrec_device_by_id(cap, rec->device));
	uint64_t start_ns = item->cause.time_ns ? item->cause.time_ns : rec->time_ns;
	struct cmdrec_note *note;

	if (!state->run_end_ns || start_ns > state->run_end_ns + CMDREC_INCIDENT_GAP_NS) {
		close_run(cap, state);
		state->run_number = 0;
		state->run_start_ns = start_ns;
	}
	state->run_end_ns = MAX(state->run_end_ns, cmdrec_last_ns(cap, rec));
	if (item->incident) {
		number_run(cap, state, item->incident);
		return;
	}
	note = cmdrec_note(cap, rec);
	if (note && state->run_number) {
		infer(note, state->run_number);
	} else if (note) {
		note->next_unnumbered = state->unnumbered;
		state->unnumbered = rec->note_number;
	}
}

void cmdrec_number_incidents(struct cmdrec_capture *cap, const uint32_t *marked, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		struct cmdrec_item item;

		cmdrec_decode(cap, marked[i], &item);
		if (item.bad && item.device)
			add_to_run(cap, &item);
	}
	for (size_t i = 0; count && i < cap->device_count; i++)
		close_run(cap, cmdrec_stored(cap->devices[i]));
}

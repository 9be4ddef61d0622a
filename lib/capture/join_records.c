// SPDX-License-Identifier: GPL-2.0-or-later
/* Keeps the best copy of each record that several captures of one boot have. */
#include "capture/join_steps.h"

#define CPU_SHIFT 50

/* A part had this record in flight. */
struct sighting {
	struct cmdrec_record *rec;
	uint64_t time_ns;
	uint16_t flags; /* it was already bad, or slow */
};

uint64_t cmdrec_fingerprint(const struct cmdrec_record *rec)
{
	const uint64_t words[] = { rec->time_ns, rec->cpu, rec->device, rec->pid, rec->tag };
	uint64_t hash = 0;

	for (size_t i = 0; i < sizeof(words) / sizeof(*words); i++)
		hash = (hash ^ hash >> 29 ^ words[i]) * 0x9e3779b97f4a7c15ULL;
	return hash;
}

/* The part's own merge has reused the word that held this. */
static enum cmdrec_rank rank_of(const struct cmdrec_record *rec)
{
	if (rec->outcome == CMDREC_IN_FLIGHT)
		return CMDREC_RANK_IN_FLIGHT;
	if (cmdrec_is_command(rec) && cmdrec_cell_of(rec)->tail.flags & CMDREC_RQ_UNFINISHED)
		return CMDREC_RANK_TABLE;
	return CMDREC_RANK_RING;
}

/*
 * The cell for the record with @rec's id, which is all zeros if it is new. NULL if out of memory.
 * Ids that share a key get cells of their own each time, and the final merge drops the copies.
 */
static union cmdrec_cell *cell_for(struct cmdrec_capture *cap, struct cmdrec_map *ids,
				   struct cmdrec_vector *list, const struct cmdrec_record *rec)
{
	uint64_t key = rec->time_ns ^ (uint64_t)rec->cpu << CPU_SHIFT;
	uint32_t number = cmdrec_map_get(ids, key);
	struct cmdrec_entry *entry = number ? (struct cmdrec_entry *)list->data + number - 1 : NULL;
	union cmdrec_cell *cell;

	if (entry && entry->time_ns == rec->time_ns)
		return (union cmdrec_cell *)entry->rec;
	cell = cmdrec_store_cells(cap, 1);
	entry = cell ? cmdrec_store_push(cap, list, sizeof(*entry)) : NULL;
	if (!entry)
		return NULL;
	*cell = (union cmdrec_cell){ 0 };
	*entry = (struct cmdrec_entry){ rec->time_ns, &cell->rec };
	cap->out_of_memory |= !number && !cmdrec_map_add(ids, key, list->count);
	return cell;
}

/* Of two copies that rank alike the later wins, unless it has lost something to redaction. */
static void offer(union cmdrec_cell *kept, const struct cmdrec_capture *part,
		  const struct cmdrec_record *rec, enum cmdrec_rank rank)
{
	bool redacted = part->info.flags & CMDREC_INFO_REDACTED;

	if (kept->rec.kind && rank < kept->rec.copy_rank + redacted)
		return;
	*kept = *cmdrec_cell_of(rec);
	kept->rec.copy_rank = rank;
}

static void note_sighting(struct cmdrec_joiner *joiner, const struct cmdrec_capture *part,
			  size_t index, struct cmdrec_record *kept)
{
	struct sighting *seen = cmdrec_store_push(joiner->cap, &joiner->sightings, sizeof(*seen));
	struct cmdrec_item item;

	cmdrec_decode(part, index, &item);
	if (seen)
		*seen = (struct sighting){ kept, part->info.time_ns,
					   (item.bad ? CMDREC_F_BAD : 0) |
						   (item.slow ? CMDREC_F_SLOW : 0) };
}

/* A detail is as final as its command. One without its command may be only a link to a retry. */
static enum cmdrec_rank rank_of_detail(const struct cmdrec_capture *part,
				       const struct cmdrec_record *detail)
{
	ssize_t index = cmdrec_find(part, (struct cmdrec_id){ detail->time_ns, detail->cpu });

	if (index < 0)
		return CMDREC_RANK_IN_FLIGHT;
	if (detail->copy_rank == CMDREC_RANK_NO_TAIL)
		return CMDREC_RANK_NO_TAIL;
	return MAX(rank_of(part->entries[index].rec), MIN(detail->copy_rank, CMDREC_RANK_TABLE));
}

void cmdrec_join_records(struct cmdrec_joiner *joiner, const struct cmdrec_capture *part)
{
	const struct cmdrec_entry *details = part->priv->details.data;
	struct cmdrec_capture *cap = joiner->cap;
	union cmdrec_cell *kept;

	for (size_t i = 0; i < part->count; i++) {
		const struct cmdrec_record *rec = part->entries[i].rec;

		kept = cell_for(cap, &joiner->entries, &cap->priv->entries, rec);
		if (!kept)
			return;
		offer(kept, part, rec, rank_of(rec));
		if (rec->outcome == CMDREC_IN_FLIGHT)
			note_sighting(joiner, part, i, &kept->rec);
	}
	for (size_t i = 0; i < part->priv->details.count; i++) {
		kept = cell_for(cap, &joiner->details, &cap->priv->details, details[i].rec);
		if (!kept)
			return;
		offer(kept, part, details[i].rec, rank_of_detail(part, details[i].rec));
	}
}

/* Left in flight, it would seem to have hung until the latest capture. */
void cmdrec_join_settle(struct cmdrec_joiner *joiner)
{
	const struct sighting *seen = joiner->sightings.data;

	for (size_t i = 0; i < joiner->sightings.count; i++)
		if (seen[i].time_ns == joiner->cap->info.time_ns)
			seen[i].rec->copy_rank = MAX(seen[i].rec->copy_rank, CMDREC_RANK_TABLE);
	for (size_t i = 0; i < joiner->sightings.count; i++) {
		if (seen[i].rec->copy_rank != CMDREC_RANK_IN_FLIGHT)
			continue;
		seen[i].rec->outcome = CMDREC_UNKNOWN;
		seen[i].rec->flags |= seen[i].flags | CMDREC_F_INFERRED;
		if (cmdrec_is_command(seen[i].rec))
			((union cmdrec_cell *)seen[i].rec)->tail.flags |= CMDREC_RQ_UNFINISHED;
	}
}

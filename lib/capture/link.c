// SPDX-License-Identifier: GPL-2.0-or-later
/* Ties a record to its detail, to the attempt it repeats, to its victim, and to its disk. */
#include <stdlib.h>

#include "capture/label.h"
#include "capture/store.h"

/* How long after its cause a deduced link may come. */
#define DEDUCTION_NS  60000000000ULL
/* A victim may complete just as its Abort is on the way. */
#define ABORT_RACE_NS 1000000000ULL

/* By how much two attempts may differ on when their request was submitted. */
#define SUBMISSION_NS 1000000ULL

#define LINKS_MAX    4096
#define MEMORY_SLOTS 16384
#define MEMORY_WAYS  16

struct link {
	struct cmdrec_id from, to;
};

/* A command that a later one may turn out to be about. */
struct memory {
	uint64_t key, end_ns;
	struct cmdrec_id id;
	uint32_t counted; /* before a gap: as in struct cmdrec_note, for the attempt after it */
};

/* Of fixed size, because a stream never ends. When it is full, the oldest is forgotten. */
struct cmdrec_recent {
	struct link links[LINKS_MAX]; /* whose later attempt has not ended yet */
	size_t next_link;
	struct memory victims[MEMORY_SLOTS], failovers[MEMORY_SLOTS];
	struct memory gaps[MEMORY_SLOTS]; /* here .end_ns is when the request was submitted */
	uint64_t failover_until_ns;
};

static struct cmdrec_id id_of(const struct cmdrec_record *rec)
{
	return (struct cmdrec_id){ rec->time_ns, rec->cpu };
}

static struct cmdrec_recent *recent_of(struct cmdrec_capture *cap)
{
	if (!cap->priv->recent)
		cap->priv->recent = calloc(1, sizeof(*cap->priv->recent));
	cap->out_of_memory |= !cap->priv->recent;
	return cap->priv->recent;
}

/* The note of the command with this id, if it is here. */
static struct cmdrec_note *note_by_id(struct cmdrec_capture *cap, struct cmdrec_id id)
{
	ssize_t index = cmdrec_find(cap, id);

	if (index < 0 || !cmdrec_is_command(cap->entries[index].rec))
		return NULL;
	return cmdrec_note(cap, cap->entries[index].rec);
}

/* False if the later attempt is not here. */
static bool link_retry(struct cmdrec_capture *cap, const struct link *link)
{
	struct cmdrec_note *note = note_by_id(cap, link->to);

	if (!note)
		return false;
	note->retry_of = link->from;
	note = note_by_id(cap, link->from);
	if (note)
		note->next = link->to;
	return true;
}

/* The record with the id @other, if it links back to @rec. A forged capture's may not. */
static const struct cmdrec_record *linked(const struct cmdrec_capture *cap,
					  const struct cmdrec_record *rec, bool forward)
{
	const struct cmdrec_note *note = cmdrec_note_of(cap, rec);
	struct cmdrec_id other = forward ? note->next : note->retry_of, back;
	ssize_t index = other.time_ns ? cmdrec_find(cap, other) : -1;

	if (index < 0)
		return NULL;
	note = cmdrec_note_of(cap, cap->entries[index].rec);
	back = forward ? note->retry_of : note->next;
	return back.time_ns == rec->time_ns && back.cpu == rec->cpu ? cap->entries[index].rec :
								      NULL;
}

const struct cmdrec_record *cmdrec_previous_attempt(const struct cmdrec_capture *cap,
						    const struct cmdrec_record *rec)
{
	return linked(cap, rec, false);
}

const struct cmdrec_record *cmdrec_next_attempt(const struct cmdrec_capture *cap,
						const struct cmdrec_record *rec)
{
	return linked(cap, rec, true);
}

static void attach_detail(struct cmdrec_capture *cap, const struct cmdrec_detail *detail)
{
	struct link link = { { detail->time_ns, detail->cpu },
			     { detail->next_ns, detail->next_cpu } };
	struct cmdrec_note *note = note_by_id(cap, link.from);
	struct cmdrec_recent *recent;

	if (note) {
		note->detail = detail;
		note->incident = detail->incident;
	}
	/* Links that only lead forward cannot make a loop. */
	if (link.to.time_ns <= link.from.time_ns || link_retry(cap, &link) || !cap->priv->following)
		return;
	recent = recent_of(cap);
	if (recent)
		recent->links[recent->next_link++ % LINKS_MAX] = link;
}

static void attach_details(struct cmdrec_capture *cap)
{
	const struct cmdrec_entry *details = cap->priv->details.data;
	struct cmdrec_recent *recent = cap->priv->recent;

	for (size_t i = 0; recent && i < LINKS_MAX; i++)
		if (recent->links[i].to.time_ns && link_retry(cap, &recent->links[i]))
			recent->links[i].to.time_ns = 0;
	for (size_t i = 0; i < cap->priv->details.count; i++)
		attach_detail(cap, &((const union cmdrec_cell *)details[i].rec)->detail);
}

static struct memory *way(struct memory *table, uint64_t key, size_t number)
{
	return &table[(cmdrec_mix(key) + number) % MEMORY_SLOTS];
}

static struct memory *remember(struct memory *table, uint64_t key, const struct cmdrec_record *rec)
{
	struct memory *oldest = way(table, key, 0);

	for (size_t i = 1; i < MEMORY_WAYS; i++)
		if (way(table, key, i)->id.time_ns < oldest->id.time_ns)
			oldest = way(table, key, i);
	*oldest = (struct memory){ key, cmdrec_end_ns(rec), id_of(rec), 0 };
	if (rec->outcome == CMDREC_IN_FLIGHT)
		oldest->end_ns = CMDREC_NEVER;
	return oldest;
}

/* An abort names its victim by a handle, which means something only on their own host. */
static uint64_t victim_key(const struct cmdrec_capture *cap, const struct cmdrec_record *rec,
			   uint32_t handle)
{
	return (uint64_t)cmdrec_device_by_id(cap, rec->device)->info.host << 32 | handle;
}

static void remember_victim(struct cmdrec_capture *cap, const struct cmdrec_record *rec)
{
	struct cmdrec_recent *recent = recent_of(cap);

	if (recent)
		remember(recent->victims,
			 victim_key(cap, rec, cmdrec_protocol_of(rec)->handle(rec)), rec);
}

static void link_abort(struct cmdrec_capture *cap, const struct cmdrec_record *rec, uint32_t handle)
{
	uint64_t key = victim_key(cap, rec, handle);
	struct cmdrec_recent *recent = recent_of(cap);

	for (size_t i = 0; recent && i < MEMORY_WAYS; i++) {
		const struct memory *victim = way(recent->victims, key, i);
		struct cmdrec_note *note;

		if (!victim->id.time_ns || victim->key != key ||
		    rec->time_ns - MIN(rec->time_ns, victim->end_ns) > ABORT_RACE_NS)
			continue;
		note = cmdrec_note(cap, rec);
		if (note && victim->id.time_ns > note->cause.time_ns)
			note->cause = victim->id;
	}
}

/* The same for every attempt of a request that goes to what @owner stands for. */
static uint64_t io_key(const struct cmdrec_item *item, uint64_t owner)
{
	if (item->has_extent)
		owner += item->extent.lba * 0x9e3779b97f4a7c15ULL + (item->extent.blocks << 8);
	return owner + item->opcode;
}

/* Makes @rec the attempt that follows @earlier, and forgets that one. */
static void infer_retry(struct cmdrec_capture *cap, const struct cmdrec_record *rec,
			struct memory *earlier)
{
	if (link_retry(cap, &(struct link){ earlier->id, id_of(rec) }))
		cmdrec_note(cap, rec)->inferred |= CMDREC_INFERRED_RETRY_OF;
	earlier->id.time_ns = 0;
}

static uint64_t submission_of(const struct cmdrec_item *item)
{
	return item->wait_ns ? item->time_ns - MIN(item->wait_ns, item->time_ns) : 0;
}

/* Of the same I/O's attempts whose successor is missing, the latest that was submitted with it. */
static struct memory *before_gap(struct memory *gaps, uint64_t key, const struct cmdrec_item *item)
{
	uint64_t submitted_ns = submission_of(item);
	struct memory *best = NULL;

	for (size_t i = 0; i < MEMORY_WAYS; i++) {
		struct memory *at = way(gaps, key, i);

		if (!at->id.time_ns || at->key != key || at->id.time_ns >= item->time_ns ||
		    (submitted_ns && at->end_ns &&
		     MAX(submitted_ns, at->end_ns) - MIN(submitted_ns, at->end_ns) > SUBMISSION_NS))
			continue;
		if (!best || at->id.time_ns > best->id.time_ns)
			best = at;
	}
	return best;
}

/*
 * The module keeps the first attempts of a loop and the last, and no link leads across the gap.
 * An attempt that was caught in the table may be one that the module then left out; the last one
 * counts it again, with those before it.
 */
static void link_gap(struct cmdrec_capture *cap, size_t index)
{
	const struct cmdrec_record *rec = cap->entries[index].rec;
	const struct cmdrec_detail *detail = cmdrec_detail_of(cap, rec);
	uint32_t skipped = cmdrec_skipped_before(cap, rec);
	bool is_open = !cmdrec_note_of(cap, rec)->next.time_ns && detail &&
		       (detail->next_ns || cmdrec_cell_of(rec)->tail.flags & CMDREC_RQ_UNFINISHED);
	struct cmdrec_recent *recent = skipped || is_open ? recent_of(cap) : NULL;
	struct cmdrec_item item;
	struct memory *memory;
	uint64_t key;

	if (!recent)
		return;
	cmdrec_decode(cap, index, &item);
	key = io_key(&item, (uint64_t)rec->device << 40);
	memory = skipped && !item.retry_of.time_ns ? before_gap(recent->gaps, key, &item) : NULL;
	if (memory) {
		cmdrec_note(cap, rec)->counted = MIN(memory->counted, skipped);
		infer_retry(cap, rec, memory);
	}
	if (!is_open)
		return;
	memory = remember(recent->gaps, key, rec);
	memory->end_ns = submission_of(&item);
	memory->counted = detail->next_ns ? 0 : skipped + 1;
}

static void link_failover(struct cmdrec_capture *cap, const struct cmdrec_record *rec, uint64_t key)
{
	struct memory *first = NULL;

	for (size_t i = 0; i < MEMORY_WAYS; i++) {
		struct memory *failed = way(cap->priv->recent->failovers, key, i);

		if (failed->id.time_ns && failed->key == key && failed->end_ns <= rec->time_ns &&
		    failed->id.time_ns < rec->time_ns &&
		    rec->time_ns - failed->end_ns <= DEDUCTION_NS &&
		    (!first || failed->end_ns < first->end_ns))
			first = failed;
	}
	if (first && !cmdrec_note_of(cap, rec)->retry_of.time_ns)
		infer_retry(cap, rec, first);
}

/* Multipath makes a new request, on any path that is up, so the kernel has no link to give. */
static void link_failovers(struct cmdrec_capture *cap)
{
	struct cmdrec_recent *recent = recent_of(cap);

	for (size_t i = 0; recent && i < cap->count; i++) {
		const struct cmdrec_record *rec = cap->entries[i].rec;
		bool fails_over = rec->flags & CMDREC_F_FAILOVER;
		struct cmdrec_item item;
		uint64_t key;

		if (!cmdrec_is_command(rec) || !cmdrec_protocol_of(rec)->fails_over ||
		    (!fails_over && rec->time_ns > recent->failover_until_ns))
			continue;
		cmdrec_decode(cap, i, &item);
		if (!cmdrec_stored(item.device)->wwid_hash)
			continue;
		key = io_key(&item, cmdrec_stored(item.device)->wwid_hash);
		link_failover(cap, rec, key);
		if (fails_over) {
			remember(recent->failovers, key, rec);
			recent->failover_until_ns = MAX(recent->failover_until_ns,
							cmdrec_end_ns(rec) + DEDUCTION_NS);
		}
	}
}

struct ata_disk {
	uint64_t address, first_ns;
	const struct cmdrec_device *device;
};

static uint64_t ata_address(uint32_t port, uint32_t device)
{
	return (uint64_t)port << 32 | device;
}

static int by_address(const void *a, const void *b)
{
	const struct ata_disk *x = a, *y = b;

	return cmdrec_order(x->address, y->address) ?: cmdrec_order(x->first_ns, y->first_ns);
}

static void list_ata_disks(struct cmdrec_capture *cap, struct cmdrec_vector *disks)
{
	struct ata_disk *list = cmdrec_vector_room(disks, cap->device_count, sizeof(*list));

	cap->out_of_memory |= !list;
	for (size_t i = 0; list && i < cap->device_count; i++) {
		const struct cmdrec_device_info *info = &cap->devices[i]->info;

		if (info->ata_port && cmdrec_is_drive(cap->devices[i]))
			list[disks->count++] =
				(struct ata_disk){ ata_address(info->ata_port, info->ata_device),
						   info->first_ns, cap->devices[i] };
	}
	if (list)
		qsort(list, disks->count, sizeof(*list), by_address);
}

/* libata identifies a drive before it has a SCSI device: show that under the one it then got. */
static void link_ata_disk(struct cmdrec_capture *cap, struct cmdrec_vector *disks,
			  const struct cmdrec_record *rec, const struct cmdrec_device *port)
{
	struct ata_disk key = { ata_address(port->info.ata_port, rec->queue), rec->time_ns, NULL };
	const struct ata_disk *list;
	struct cmdrec_note *note;
	size_t low = 0, high;

	if (!disks->data)
		list_ata_disks(cap, disks);
	list = disks->data;
	for (high = disks->count; low < high;) {
		size_t middle = (low + high) / 2;

		if (by_address(&list[middle], &key) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	if (low == disks->count || list[low].address != key.address ||
	    list[low].first_ns - rec->time_ns > DEDUCTION_NS)
		return;
	/* A port also has no SCSI device while it parks its drive, on its own way out. */
	if (port->info.removed_ns && port->info.removed_ns < list[low].first_ns)
		return;
	note = cmdrec_note(cap, rec);
	if (note) {
		note->device = list[low].device;
		note->inferred |= CMDREC_INFERRED_DEVICE;
	}
}

static bool may_be_victim(const struct cmdrec_record *rec)
{
	return rec->flags & (CMDREC_F_TIMED_OUT | CMDREC_F_BAD) || rec->outcome == CMDREC_IN_FLIGHT;
}

void cmdrec_link(struct cmdrec_capture *cap, const uint32_t *marked, size_t count)
{
	const struct cmdrec_recent *recent = cap->priv->recent;
	bool failovers = recent && recent->failover_until_ns;
	struct cmdrec_vector disks = { 0 };

	attach_details(cap);
	for (size_t i = 0; i < count; i++) {
		const struct cmdrec_record *rec = cap->entries[marked[i]].rec;
		const struct cmdrec_device *device = cmdrec_device_by_id(cap, rec->device);
		const struct cmdrec_protocol *protocol = cmdrec_protocol_of(rec);
		uint32_t handle;

		if (!protocol)
			continue;
		if (cmdrec_class_of(&device->info)->is_port)
			link_ata_disk(cap, &disks, rec, device);
		if (protocol->aborts && protocol->aborts(rec, &handle))
			link_abort(cap, rec, handle);
		else if (protocol->handle && may_be_victim(rec))
			remember_victim(cap, rec);
		if (rec->flags & CMDREC_F_FAILOVER)
			failovers = true;
		else if (cap->info.block)
			link_gap(cap, marked[i]);
	}
	free(disks.data);
	if (failovers)
		link_failovers(cap);
}

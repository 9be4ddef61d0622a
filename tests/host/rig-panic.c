// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Stops a writer after every machine instruction, as a panic or a preemption would, and reads the
 * module's memory both as a vmcore and through the ring file. Each stop must show a mixture of
 * how things stood before the probe and how they stand after it, and nothing else.
 */
#include <sys/param.h>

#include "rig-tools.h"

#define DEPTH 8 /* so that the CPU's ring keeps wrapping */

struct seen {
	union cmdrec_cell cell, detail;
};

/* The entries of a capture, in order. */
struct sight {
	struct seen *seen;
	size_t count;
	uint64_t since_ns;
	unsigned int instruction;
};

static struct sight *sights;
static size_t sight_count;
static unsigned int instructions;

static struct rig_disk *disk;
static struct rig_request rq;

static struct sight look(struct cmdrec_capture *cap)
{
	struct sight sight = { calloc(cap->count + 1, sizeof(*sight.seen)), cap->count,
			       cap->devices[0]->complete_ns, instructions };

	for (size_t i = 0; i < cap->count; i++) {
		struct seen *seen = &sight.seen[i];
		struct cmdrec_item item;

		cmdrec_decode(cap, i, &item);
		seen->cell.rec = *item.rec;
		if (item.detail)
			seen->detail.detail = *item.detail;
		if (item.outcome == CMDREC_IN_FLIGHT)
			seen->cell.rec.latency_ns = 0; /* its age */
		/* Past its CDB, a taskfile may be arriving. */
		if (item.rec->kind == CMDREC_KIND_SCSI)
			memset(seen->cell.rec.ata.taskfile, 0, sizeof(item.rec->ata.taskfile));
		seen->cell.rec.seq = 0;
		seen->detail.detail.seq = 0;
	}
	cmdrec_capture_free(cap);
	return sight;
}

static bool stop(const uint8_t *next __attribute__((unused)))
{
	instructions++;
	if (!rig_changed())
		return true;
	sights = realloc(sights, (sight_count + 2) * sizeof(*sights));
	sights[sight_count++] = look(read_dump());
	sights[sight_count++] = look(read_live());
	return true;
}

static const struct seen *find(const struct sight *sight, const struct seen *like)
{
	for (const struct seen *seen = sight->seen; seen < sight->seen + sight->count; seen++)
		if (seen->cell.rec.time_ns == like->cell.rec.time_ns &&
		    seen->cell.rec.cpu == like->cell.rec.cpu)
			return seen;
	return NULL;
}

static bool same(const union cmdrec_cell *a, const union cmdrec_cell *b)
{
	return !memcmp(a, b, sizeof(*a));
}

/* While a failed attempt is being amended, it reads as it did at issue. */
static bool same_at_issue(const union cmdrec_cell *cell, union cmdrec_cell ended)
{
	struct cmdrec_record *rec = &ended.rec;

	rec->outcome = CMDREC_IN_FLIGHT;
	rec->latency_ns = 0;
	rec->flags &= CMDREC_ISSUE_FLAGS;
	memset(&rec->scsi, 0, sizeof(rec->scsi));
	if (rec->kind == CMDREC_KIND_ATA)
		memset(&rec->ata.replied, 0,
		       sizeof(rec->ata) - offsetof(typeof(rec->ata), replied));
	return same(cell, &ended);
}

static const char *judge_entry(const struct seen *seen, const struct seen *old,
			       const struct seen *new)
{
	if (!old && !new)
		return "an invented record";
	old = old ?: new;
	new = new ?: old;
	if (seen->cell.rec.time_ns == rq.time_ns && same_at_issue(&seen->cell, old->cell))
		return NULL;
	if (!same(&seen->cell, &old->cell) && !same(&seen->cell, &new->cell))
		return "a torn record";
	if (seen->detail.detail.kind && !same(&seen->detail, &old->detail) &&
	    !same(&seen->detail, &new->detail))
		return "a torn detail";
	return NULL;
}

/* Returns what is wrong with @sight, which followed @previous. */
static const char *judge(const struct sight *sight, const struct sight *previous,
			 const struct sight *before, const struct sight *after)
{
	for (const struct seen *seen = sight->seen; seen < sight->seen + sight->count; seen++) {
		const char *fault = judge_entry(seen, find(before, seen), find(after, seen));

		if (fault)
			return fault;
		if (find(sight, seen) != seen)
			return "a duplicate";
	}
	for (const struct seen *seen = previous->seen; seen < previous->seen + previous->count;
	     seen++) {
		if (find(sight, seen))
			continue;
		if (find(after, seen))
			return "a record that vanished for a while";
		if (seen->cell.rec.time_ns > sight->since_ns)
			return "a record missing from the complete window";
	}
	return NULL;
}

static void step_through(const char *what, void (*probe)(void))
{
	struct sight before = look(read_dump()), after;
	const char *fault = NULL;

	instructions = 0;
	sight_count = 0;
	rig_time_ns += 1000;
	rig_changed();
	rig_single_step(probe, stop);
	after = look(read_dump());

	for (size_t i = 0; i < sight_count && !fault; i++) {
		fault = judge(&sights[i], i < 2 ? &before : &sights[i - 2], &before, &after);
		if (fault)
			printf("# %s in the %s, after instruction %u\n", fault,
			       i % 2 ? "snapshot" : "dump", sights[i].instruction);
	}
	tap_ok(!fault && sight_count, "%s: %u instructions, %zu states of memory", what,
	       instructions, sight_count / 2);
	while (sight_count)
		free(sights[--sight_count].seen);
	free(before.seen);
	free(after.seen);
}

static void expect(struct cmdrec_id id, enum cmdrec_outcome outcome)
{
	struct cmdrec_capture *cap = read_dump();
	struct cmdrec_item item;

	tap_ok(find_item(cap, id, &item) && item.outcome == outcome, "  and then it is %s",
	       cmdrec_outcome_name(outcome));
	cmdrec_capture_free(cap);
}

#define PROBE(name, call)      \
	static void name(void) \
	{                      \
		call;          \
	}

static const struct rig_ata_failure unread = { .queued = true };
static const struct rig_ata_failure logged = {
	.err_mask = AC_ERR_DEV | AC_ERR_MEDIA | AC_ERR_NCQ,
	.autopsy = true,
	.queued = true,
	.registers = { 0x41, 0x40, 0, 0x34, 0x12, [11] = 0x40 },
};

PROBE(submit, rig_submit(&rq))
PROBE(issue, rig_issue(&rq))
PROBE(complete, rig_complete(&rq))
PROBE(fail, rig_scsi_fail(&rq, SAM_STAT_CHECK_CONDITION, DID_OK, false))
PROBE(requeue, rig_requeue(&rq))
PROBE(end_request, rig_end_request(&rq, EIO))
PROBE(add_taskfile, queue_on_ata(&rq))
PROBE(fail_on_ata, rig_ata_fail(&rq, unread))
PROBE(autopsy, rig_ata_fail(&rq, logged))
PROBE(begin_reset, rig_step_begin(disk, CMDREC_EV_LUN_RESET, &rq))
PROBE(end_reset, rig_step_end(disk, CMDREC_OK))
PROBE(time_out, rig_time_out(&rq))
PROBE(give_rings, rig_give_rings(disk, 1))
PROBE(remove_disk, rig_remove(disk))

static void success(void)
{
	rq = read_of(disk, 1000);
	step_through("submit", submit);
	step_through("issue", issue);
	expect(id_of(&rq), CMDREC_IN_FLIGHT);
	step_through("success", complete);
	expect(id_of(&rq), CMDREC_OK);
}

static void failure_and_retry(void)
{
	struct cmdrec_id first;

	rq = read_of(disk, 2000);
	send(&rq);
	first = id_of(&rq);
	set_sense(&rq, MEDIUM_ERROR, 0x11, 0, 2001);
	step_through("failure", fail);
	step_through("requeue", requeue);
	rq.retry++;
	step_through("retry, and an incident's lead-up", issue);
	expect(first, CMDREC_ERROR);
	expect(id_of(&rq), CMDREC_IN_FLIGHT);
	fail();
	step_through("the request's end", end_request);
	expect(id_of(&rq), CMDREC_ERROR);
}

static void ata_failure(void)
{
	rq = read_of(disk, 0x1230);
	send(&rq);
	step_through("taskfile", add_taskfile);
	step_through("ATA failure", fail_on_ata);
	expect(id_of(&rq), CMDREC_UNKNOWN);
	step_through("autopsy", autopsy);
	expect(id_of(&rq), CMDREC_ERROR);
	end_request();
}

static void recovery(void)
{
	rq = read_of(disk, 3000);
	send(&rq);
	rig_time_ns += 30 * RIG_S;
	step_through("timeout", time_out);
	step_through("a reset begins", begin_reset);
	expect((struct cmdrec_id){ rig_time_ns, 0 }, CMDREC_IN_FLIGHT);
	step_through("and ends", end_reset);
	step_through("removal", remove_disk);
	expect(id_of(&rq), CMDREC_UNKNOWN);
}

int main(void)
{
	rig_load((struct rig_sizes){ 2, DEPTH, 64, 16 }, NULL);
	rig_run_as(4211, "postgres");
	disk = rig_claim("sda", CMDREC_DEV_SCSI);
	rq = read_of(disk, 0);
	send(&rq);
	step_through("success on a disk without rings", complete);
	step_through("the arrival of its rings", give_rings);

	/* The next command takes the first cell of both its rings again. */
	for (int i = 1; i < 64 * (DEPTH + 1); i++)
		good_read(disk, i);
	success();
	failure_and_retry();
	ata_failure();
	recovery();
	free(sights);
	return tap_done();
}

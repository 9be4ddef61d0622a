/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The module's recording core, running in this process. The rig stands in for what cannot run
 * here: loading, upkeep, and the probes' look into the kernel's structures.
 *
 * The module and the library use some of the same names, so only rig_* is seen from outside.
 */
#ifndef CMDREC_RIG_H
#define CMDREC_RIG_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "cmdrec_capture.h"

#define RIG_HZ 250
#define RIG_MS 1000000ULL
#define RIG_S  1000000000ULL

struct rig_sizes {
	unsigned int cpus, depth, device_depth, slots;
};

/* Starts afresh, on CPU 0. With no @clock, time is rig_time_ns. */
void rig_load(struct rig_sizes sizes, __u64 (*clock)(void));
void rig_set_slow_ms(uint32_t slow_ms);
void rig_set_stall_ms(uint32_t stall_ms);
extern uint64_t rig_time_ns;

/* These two apply to the calling thread. No two threads may be one CPU. */
void rig_run_on(unsigned int cpu);
void rig_run_as(uint32_t pid, const char *comm);

struct rig_disk;

/* Until it has been given rings, its records go to the early ring. */
struct rig_disk *rig_claim(const char *name, enum cmdrec_device_kind kind);
void rig_give_rings(struct rig_disk *disk, unsigned int shards);
struct rig_disk *rig_add_disk(const char *name, unsigned int shards);
bool rig_remove(struct rig_disk *disk);	       /* whether the table is done with it */
void rig_expect_resets(struct rig_disk *disk); /* as recovery on its host does */
void rig_clear(struct rig_disk *disk);
/* Moves the CPUs' rings and the disk's on, until their sequence numbers wrap in @records. */
void rig_age(struct rig_disk *disk, unsigned int records);

struct rig_request {
	struct rig_disk *disk;
	enum cmdrec_kind kind;
	uint16_t flags; /* CMDREC_F_MANAGEMENT or CMDREC_F_RECOVERY */
	uint16_t queue, tag;
	uint8_t retry, cdb_len;
	uint32_t bytes, timeout_s;
	union {
		uint8_t cdb[32];
		struct cmdrec_nvme_command nvme;
	};
	uint8_t sense[96];
	uint32_t residue;

	uint64_t submitted_ns; /* the block layer's start time; 0 with iostats off */

	/* Of its latest attempt, set by rig_issue(). */
	uint64_t time_ns;
	uint16_t cpu;
	bool has_slot;
};

void rig_submit(struct rig_request *rq);
void rig_issue(struct rig_request *rq);
void rig_time_out(struct rig_request *rq);

/* These return whether they ended the attempt. One that had no slot is recorded without. */
bool rig_complete(struct rig_request *rq);
bool rig_scsi_fail(struct rig_request *rq, uint8_t status, uint8_t host, bool in_recovery);
bool rig_nvme_end(struct rig_request *rq, uint16_t status);

/* How a request comes back to the block layer; see struct cmdrec_return. */
struct rig_return {
	int error;
	bool requeue, expired, unsent, driver_failed, cloned;
};

/* These return whether the attempt was in the table. */
bool rig_return(struct rig_request *rq, struct rig_return how);

static inline bool rig_requeue(struct rig_request *rq)
{
	return rig_return(rq, (struct rig_return){ .requeue = true });
}

static inline bool rig_end_request(struct rig_request *rq, int error)
{
	return rig_return(rq, (struct rig_return){ .error = error });
}

/* As in struct cmdrec_ata_failure. */
struct rig_ata_failure {
	unsigned int err_mask;
	bool autopsy, queued, alone;
	uint8_t registers[12];
	bool under_libsas;
};

void rig_ata_issue(struct rig_request *rq, const uint8_t taskfile[12]);
void rig_ata_fail(struct rig_request *rq, struct rig_ata_failure failure);

/* A disk has one step at a time. @cause may be NULL. */
void rig_step_begin(struct rig_disk *disk, enum cmdrec_event_type type,
		    const struct rig_request *cause);
void rig_step_end(struct rig_disk *disk, enum cmdrec_outcome outcome);

/* What the block layer knows of a disk; see struct cmdrec_progress. */
struct rig_progress {
	uint32_t completed, in_flight;
	bool held, empty;
	bool only_refusals; /* .completed moves, though no command has ended */
	enum cmdrec_reason reason;
};

/* One tick of the watch, which counts a second however far the clock has moved. */
void rig_tick(struct rig_disk *disk, struct rig_progress progress);
extern unsigned int rig_lines; /* written to the kernel's log */

/* What the module's files gave. The memory is reused, and is the caller's to free. */
struct rig_bytes {
	char *data;
	size_t size, room;
};

void rig_snapshot(struct rig_bytes *to);
void rig_snapshot_slowly(struct rig_bytes *to, void (*between)(size_t so_far)); /* its reads */
size_t rig_buffer_bytes(void);
void rig_stream_open(void);
void rig_stream_read(struct rig_bytes *to); /* until it would block */
void rig_stream_close(void);

/*
 * Reserved RAM, as the CPU sees it, and as it would be if a reset lost all that is in the cache.
 * rig_reserve() makes both anew, full of zeros.
 */
extern char *rig_cached, *rig_ram;

void rig_reserve(size_t size);
/* As a load of the module does, in the boot of that name. Returns an errno, negated. */
int rig_mirror_open(const char *boot_id, struct rig_bytes *previous);
/* One pass. @between, unless it is NULL, runs after each step. Returns the captures so far. */
uint64_t rig_mirror(uint32_t ending, void (*between)(void));
void rig_mirror_close(const struct rig_bytes *previous);

/* For a reader of vmcores. rig_peek() is a cmdrec_peek_fn. */
uint64_t rig_root(void);
bool rig_peek(void *context, uint64_t address, void *page);

uint64_t rig_written(unsigned int cpu);
bool rig_read_cell(unsigned int cpu, uint64_t position, union cmdrec_cell *cell);
bool rig_read_slot(const struct rig_request *rq, union cmdrec_cell *cell);
bool rig_changed(void); /* whether any of its memory has, since the last call */
int rig_ended(void);
unsigned int rig_slots_of(const struct rig_request *rq); /* that have it as their key */

/*
 * Runs @work, and after each of its machine instructions calls @stop with the address of the
 * next, until that returns false. The caller's CPU and task are restored after each stop.
 */
void rig_single_step(void (*work)(void), bool (*stop)(const uint8_t *next));

#endif

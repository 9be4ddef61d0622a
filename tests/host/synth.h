/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Builds captures for tests. Each call returns what it added, for the caller to amend until the
 * capture is written. Any failure aborts.
 */
#ifndef CMDREC_SYNTH_H
#define CMDREC_SYNTH_H

#include "cli/options.h"

#define US  1000ULL
#define MS  1000000ULL
#define SEC 1000000000ULL

/* Recording began at 1 s, and the capture is taken at 1000 s: 2026-03-01 03:20:00 UTC. */
#define SYNTH_NOW  (1000 * SEC)
#define SYNTH_WALL (1772335200 * SEC)

struct synth {
	struct cmdrec_info info;
	struct cmdrec_hook_info hooks[4];
	size_t hook_count;
	uint32_t device_count;
	struct synth_part *first, **next; /* in the order of writing */
	struct cmdrec_ring_info *ring;
	struct cmdrec_waiter *waiters;
	size_t waiter_count;
};

struct synth *synth_create(void);
void synth_destroy(struct synth *s);

/* Disks with 512-byte blocks, the serial SERIAL<id> and a WWID of their own. */
struct cmdrec_device_info *synth_scsi(struct synth *s, const char *name, uint32_t host,
				      uint32_t target);
struct cmdrec_device_info *synth_ata(struct synth *s, const char *name, uint32_t port);
struct cmdrec_device_info *synth_nvme(struct synth *s, const char *name, uint32_t controller);
struct cmdrec_device_info *synth_ata_port(struct synth *s, uint32_t port);
struct cmdrec_device_info *synth_nvme_controller(struct synth *s, uint32_t controller);

/*
 * Later records go in this ring; until the first call, in CPU 0's. Raise .head to make it wrapped,
 * or to leave a hole. In the table, a record's .seq starts as CMDREC_SLOT_ISSUED.
 */
struct cmdrec_ring_info *synth_ring(struct synth *s, enum cmdrec_ring_kind kind, uint32_t owner);
/* An INFO section, which in a stream closes a batch. */
struct cmdrec_info *synth_batch(struct synth *s, uint64_t time_ns);
/* Any section. @length is a multiple of 8; the payload starts as zeros. */
void *synth_section(struct synth *s, uint32_t type, uint32_t length);
struct cmdrec_record *synth_copy(struct synth *s, const void *cell);

/* The cell of a record or a detail that the builder has returned, by which to set its tail. */
static inline union cmdrec_cell *synth_cell(void *record)
{
	return record;
}

/* A success by postgres[4211], in the device's protocol, with a timeout of 30 s. */
struct cmdrec_record *synth_io(struct synth *s, const struct cmdrec_device_info *device,
			       enum cmdrec_op op, uint64_t time_ns, uint64_t latency_ns,
			       uint64_t lba, uint32_t blocks);
/* The same for the caller's own record. */
void synth_fill_io(struct cmdrec_record *rec, const struct cmdrec_device_info *device,
		   enum cmdrec_op op, uint64_t lba, uint32_t blocks);
/* These take 1 ms. @hex is "12 00 00 00 24 00", or "60/40:00:30:a5:cb/00:00:13:00:00/40". */
struct cmdrec_record *synth_cdb(struct synth *s, const struct cmdrec_device_info *device,
				uint64_t time_ns, const char *hex);
struct cmdrec_record *synth_taskfile(struct synth *s, const struct cmdrec_device_info *device,
				     uint64_t time_ns, const char *hex);
struct cmdrec_record *synth_admin(struct synth *s, const struct cmdrec_device_info *device,
				  uint64_t time_ns, uint8_t opcode, uint32_t cdw10);
/* @device and @cause may be NULL. */
struct cmdrec_record *synth_event(struct synth *s, const struct cmdrec_device_info *device,
				  enum cmdrec_event_type type, uint64_t time_ns,
				  const struct cmdrec_record *cause);

struct cmdrec_detail *synth_detail(struct synth *s, struct cmdrec_record *rec);
/* Makes @rec bad, with this outcome, in this incident. */
struct cmdrec_detail *synth_fail(struct synth *s, struct cmdrec_record *rec,
				 enum cmdrec_outcome outcome, uint32_t incident);
/* Gives @rec CHECK CONDITION and this sense data, and leaves its outcome alone. */
void synth_sense(struct cmdrec_record *rec, struct cmdrec_detail *detail, const char *hex);
/* Makes @rec an unrecovered read error at @lba, which failed its request. */
void synth_fill_medium_error(struct cmdrec_record *rec, struct cmdrec_detail *detail, uint32_t lba);
/* A line of the kernel's log, at a level of syslog's: 3 is an error. */
struct cmdrec_saved_line *synth_log(struct synth *s, uint64_t time_ns, uint8_t level,
				    const char *text);
/* Returns how many bytes it stored. */
size_t synth_hex(void *bytes, const char *hex);

/*
 * A capture starts as release 1.0 would have made it. This makes it one that watches every disk for
 * stalls of 5 s, as does each builder below that adds what 1.0 could not record.
 */
void synth_watch(struct synth *s);

/* The disk of any other driver, for which synth_io() makes requests; it is 254:(16 * id). */
struct cmdrec_device_info *synth_block(struct synth *s, const char *name, const char *driver);
struct cmdrec_device_info *synth_md(struct synth *s, const char *name);
struct cmdrec_device_info *synth_dm(struct synth *s, const char *name, const char *dm_name);
struct cmdrec_device_info *synth_nvme_head(struct synth *s, const char *name);
struct cmdrec_device_info *synth_nvme_path(struct synth *s, const struct cmdrec_device_info *head,
					   uint32_t controller);
void synth_target(struct cmdrec_device_info *device, const char *transport, const char *portal,
		  const char *remote);

/* @number is that of a partition. In the last two it may be 0, for the whole disk. */
struct cmdrec_part *synth_partition(struct synth *s, const struct cmdrec_device_info *disk,
				    uint32_t number, uint64_t start, uint64_t sectors);
struct cmdrec_part *synth_holder(struct synth *s, const struct cmdrec_device_info *disk,
				 uint32_t number, const struct cmdrec_device_info *holder);
struct cmdrec_mount_info *synth_mount(struct synth *s, const struct cmdrec_device_info *device,
				      uint32_t number, const char *path);

/* @until_ns is 0 for a task that still waits. */
struct cmdrec_waiter *synth_waiter(struct synth *s, uint32_t pid, const char *comm,
				   uint64_t since_ns, uint64_t until_ns);
/* A bad step, such as a lost connection. With a @duration_ns of 0, it is not over. */
struct cmdrec_record *synth_lasting(struct synth *s, const struct cmdrec_device_info *device,
				    enum cmdrec_event_type type, enum cmdrec_reason reason,
				    uint64_t time_ns, uint64_t duration_ns, uint32_t incident);
struct cmdrec_record *synth_stall(struct synth *s, const struct cmdrec_device_info *device,
				  enum cmdrec_reason reason, uint64_t time_ns, uint64_t duration_ns,
				  uint32_t incident);
/* EIO, for 4 KiB, from a stacked device. */
struct cmdrec_record *synth_io_error(struct synth *s, const struct cmdrec_device_info *device,
				     enum cmdrec_op op, uint64_t time_ns, uint64_t sector,
				     uint32_t incident);

#define SYNTH_KEPT_ATTEMPTS 4

/*
 * A read that is refused as busy until the last of its @attempts, which succeeds and is returned.
 * As in the module, only the first few are kept beside that one. Its detail has been added.
 */
struct cmdrec_record *synth_requeue_loop(struct synth *s, const struct cmdrec_device_info *device,
					 uint64_t time_ns, uint64_t period_ns, uint32_t attempts,
					 uint64_t lba);

/* All but the END section, for a caller that has more to write. */
void synth_write_body(const struct synth *s, struct cmdrec_out *out);
/* To be freed, as each of the following is. */
void *synth_bytes(const struct synth *s, size_t *size);
void synth_save(const struct synth *s, const char *path);
struct cmdrec_capture *synth_capture(const struct synth *s);
enum cmdrec_status synth_read(struct cmdrec_capture **cap, const void *bytes, size_t size,
			      struct cmdrec_error *err);

/* Makes the checksums of a capture that has been tampered with right again. */
void synth_mend_checksums(uint8_t *data, size_t size);

struct synth_result {
	enum cmdrec_status status;
	struct cmdrec_error err;
	char *text; /* with a NUL after it */
	size_t size;
};

/* The width of the terminal that these write to; 0, for none, at first. */
extern unsigned int synth_columns;

/* As cmdrec-dump would, with @args split at spaces. The result lasts until the next call. */
const struct synth_result *synth_run_bytes(const void *bytes, size_t size, const char *args);
const struct synth_result *synth_run(const struct synth *s, const char *args);

#endif

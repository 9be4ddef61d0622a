/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One entry of a capture, decoded: what every view and format works from. */
#ifndef CMDREC_LIB_ITEM_H
#define CMDREC_LIB_ITEM_H

#include "capture/time_words.h"
#include "proto/proto.h"

/* Names an attempt, or an event, in every capture of one boot. time_ns is 0 for none. */
struct cmdrec_id {
	uint64_t time_ns;
	uint16_t cpu;
};

enum cmdrec_inferred {
	CMDREC_INFERRED_TASK = 0x01,
	CMDREC_INFERRED_OUTCOME = 0x02,
	CMDREC_INFERRED_DEVICE = 0x04,
	CMDREC_INFERRED_RETRY_OF = 0x08,
	CMDREC_INFERRED_INCIDENT = 0x10,
	CMDREC_INFERRED_TIME = 0x20,
};

struct cmdrec_item {
	/* In-flight records have been made consistent: all of it can be trusted. */
	const struct cmdrec_record *rec;
	const struct cmdrec_detail *detail; /* or NULL */
	const struct cmdrec_device *device; /* NULL only for an event that has none */
	bool is_event;
	bool bad;  /* CMDREC_F_BAD, or in flight and already slow or timed out */
	bool slow; /* likewise */
	enum cmdrec_outcome outcome;
	unsigned int inferred; /* enum cmdrec_inferred */
	uint32_t incident;     /* its number on this device; 0 if it is in none */
	uint64_t time_ns;      /* of issue; of the end, with CMDREC_F_NO_ISSUE */
	bool has_latency; /* not without an issue, nor for an instant, nor if its end was not seen */
	uint64_t latency_ns;	/* in flight: its age */
	uint64_t timeout_ns;	/* 0 if not known */
	const char *name;	/* READ(10), READ FPDMA QUEUED, Identify, LUN reset */
	char comm[64];		/* cleaned; empty if no task was seen */
	struct cmdrec_id cause; /* the command that an event, or an NVMe Abort, is about */

	/* Commands only; but an asynchronous event has .about. */
	struct cmdrec_id retry_of;
	enum cmdrec_op op;
	int opcode;	    /* the ATA one for CMDREC_KIND_ATA; -1 for CMDREC_KIND_REQUEST */
	const char *about;  /* the ATA command in a pass-through, a log page...; or NULL */
	bool aborted_later; /* an NVMe Abort whose victim ended as aborted, whatever its result */
	bool has_extent;
	struct cmdrec_extent extent;
	bool has_failing_lba;
	uint64_t failing_lba;

	char name_buf[CMDREC_NAME_MAX], about_buf[CMDREC_NAME_MAX];
};

/* Cheap enough to call on every entry, more than once. */
void cmdrec_decode(const struct cmdrec_capture *cap, size_t index, struct cmdrec_item *item);

/* The entry with this id, or -1. */
ssize_t cmdrec_find(const struct cmdrec_capture *cap, struct cmdrec_id id);

#define CMDREC_WORDS_MAX 1024

/* "ok", "in flight", "Medium Error: Unrecovered read error at 4660 -> ENODATA", "failed" */
const char *cmdrec_result_words(const struct cmdrec_item *item, char buf[CMDREC_WORDS_MAX]);

/* The names in JSON: "in-flight", "read", "scsi", "lun-reset". */
const char *cmdrec_outcome_name(enum cmdrec_outcome outcome);
const char *cmdrec_op_name(enum cmdrec_op op);
const char *cmdrec_protocol_name(const struct cmdrec_item *item);
const char *cmdrec_event_kind(enum cmdrec_event_type type);

/* "slot", and a sentence that says what was lost. */
const char *cmdrec_loss_name(enum cmdrec_loss loss);
const char *cmdrec_loss_words(enum cmdrec_loss loss);

/* "LUN reset" */
const char *cmdrec_event_name(enum cmdrec_event_type type);
/* It takes time and has an outcome. */
bool cmdrec_event_is_step(enum cmdrec_event_type type);
/* A step, what set one off, or a command that error handling sent. */
bool cmdrec_is_recovery(const struct cmdrec_record *rec);

/* The command ended, and .scsi.status and .scsi.host, or .nvme_status, were seen. */
bool cmdrec_has_status(const struct cmdrec_record *rec);
/* Dword 0 of an NVMe completion, where it is known. */
bool cmdrec_nvme_result(const struct cmdrec_item *item, uint32_t *result);

static inline bool cmdrec_is_nvme_abort(const struct cmdrec_record *rec)
{
	return rec->kind == CMDREC_KIND_NVME_ADMIN && rec->nvme.opcode == 0x08;
}

/* The 64 bytes of an NVMe command, with the omitted ones zeroed. */
void cmdrec_nvme_bytes(const struct cmdrec_record *rec, uint8_t command[64]);

#endif

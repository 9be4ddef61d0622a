/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * All that the rest of cmdrec knows of protocols: a table of operations for each kind of command,
 * and a row for each kind of device. Nothing outside lib/proto/ asks which protocol it has.
 */
#ifndef CMDREC_PROTO_OPS_H
#define CMDREC_PROTO_OPS_H

#include "cmdrec_capture.h"
#include "proto/item.h"
#include "util/out.h"

/* A code from a command or its reply, which not every protocol or outcome has. */
struct cmdrec_code {
	bool known;
	uint64_t value;
};

/* A command and its reply as the device saw them. docs/json.md describes the fields. */
struct cmdrec_raw {
	uint8_t command[64];
	size_t command_len;
	const uint8_t *sense;
	size_t sense_len;
	char taskfile[CMDREC_TASKFILE_TEXT], registers[CMDREC_TASKFILE_TEXT]; /* or empty */
	struct cmdrec_code queue, cid, nsid;
	struct cmdrec_code status, host_status, ata_error, result, sense_key, asc, ascq;
};

/* Only .decode is required. */
struct cmdrec_protocol {
	const char *name; /* in JSON; NULL to go by the protocol of its device */
	/* Fills in the protocol's part of @item, which starts as zeros with an opcode of -1. */
	void (*decode)(struct cmdrec_item *item);
	/* Adds what the device answered to the words for the outcome. */
	void (*result_words)(const struct cmdrec_item *item, struct cmdrec_words *words);
	/* Fills in @raw, which starts as zeros. */
	void (*raw)(const struct cmdrec_item *item, struct cmdrec_raw *raw);
	/* The lines of raw bytes under an entry, for -v or, with @every_byte, for --format hex. */
	void (*raw_lines)(const struct cmdrec_item *item, bool every_byte, struct cmdrec_out *out);
	/* The command alone, in one line that a vendor could look up. */
	void (*raw_words)(const struct cmdrec_item *item, struct cmdrec_words *words);
	/* Wipes the bytes that only a vendor defines. Returns whether there were any. */
	bool (*redact)(struct cmdrec_record *rec, const struct cmdrec_device_info *device);
	/* Whether @matches(@wanted, name) holds for the name of any of its commands. */
	bool (*has_name)(bool (*matches)(const char *, const char *), const char *wanted);

	/* Where aborts are commands: whether @rec is one, and the handle of its victim. */
	bool (*aborts)(const struct cmdrec_record *rec, uint32_t *handle);
	/* The handle by which an abort on the same host would name @rec, and whether one hit it. */
	uint32_t (*handle)(const struct cmdrec_record *rec);
	bool (*was_aborted)(const struct cmdrec_record *rec);

	bool fails_over; /* the kernel may send a failed command again, on another path */
	const struct cmdrec_wire *wire; /* how it travels in a pcapng file; see wire.h */
};

/* By enum cmdrec_kind, for all 16 values that a record can hold. NULL for what is no command. */
extern const struct cmdrec_protocol *const cmdrec_protocols[16];
/* For the requests that were issued to any other driver. */
extern const struct cmdrec_protocol cmdrec_block;

static inline const struct cmdrec_protocol *cmdrec_protocol_of(const struct cmdrec_record *rec)
{
	if (rec->kind == CMDREC_KIND_REQUEST && rec->flags & CMDREC_F_ISSUED)
		return &cmdrec_block;
	return cmdrec_protocols[rec->kind];
}

/* The same as cmdrec_item.is_abort, without decoding. */
bool cmdrec_is_abort(const struct cmdrec_record *rec);
/* Whether @matches(@wanted, name) holds for the name of any command of any protocol. */
bool cmdrec_command_exists(bool (*matches)(const char *, const char *), const char *wanted);
/* These two take a command, not an event. */
const char *cmdrec_protocol_name(const struct cmdrec_item *item);
void cmdrec_raw_of(const struct cmdrec_item *item, struct cmdrec_raw *raw);
/* Wipes vendors' bytes from a reply. @vendor says that the command was a vendor's own. */
void cmdrec_redact_detail(struct cmdrec_detail *detail, bool vendor);

/* What the arguments of a protocol's own events mean. */
void cmdrec_ata_event_words(const struct cmdrec_item *item, struct cmdrec_words *words);
void cmdrec_nvme_event_decode(struct cmdrec_item *item);

/* What a device is, and where, as far as its descriptor tells. A string it lacks is empty. */
struct cmdrec_address {
	const char *protocol;	     /* "scsi", "ata", "nvme", "block" or "unknown" */
	const char *words;	     /* "ATA", "NVMe namespace" */
	char path[CMDREC_VALUE_MAX]; /* these three are as in struct cmdrec_device */
	char host[CMDREC_VALUE_MAX];
	char ata[CMDREC_VALUE_MAX];
	char name[CMDREC_VALUE_MAX]; /* what to call it, if its path alone would not do */
	struct cmdrec_code nsid, scsi_type;
};

struct cmdrec_device_class {
	const char *name; /* in JSON; NULL for a device that the capture does not describe */
	const char *protocol, *words; /* as above; .locate may refine them */
	const char *host_prefix;      /* the "host" of host2 */
	void (*locate)(const struct cmdrec_device_info *info, struct cmdrec_address *at);
	bool is_drive;	     /* what a user would call one, as opposed to a controller or a port */
	bool is_controller;  /* it manages, and its resets stop, every device of its host */
	bool has_controller; /* its host is such a controller */
	bool is_port;	     /* it carries a drive's commands until that has a device of its own */
	bool is_stacked;     /* md, dm or a head: it passes its I/O on to other devices */
	bool is_head;	     /* of NVMe multipath, above the paths that have its name */
	bool is_mapped;	     /* by dm, so that its descriptor has a .dm_name */
	bool may_be_unused;  /* its driver makes devices before they have anything behind them */
};

/* Never NULL: the kinds that only a later release knows share a row that says so. */
const struct cmdrec_device_class *cmdrec_class_of(const struct cmdrec_device_info *info);
void cmdrec_address_of(const struct cmdrec_device_info *info, struct cmdrec_address *at);

#endif

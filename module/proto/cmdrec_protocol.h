/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * All that the rest of the module knows of SCSI, ATA, NVMe and the block layer: a table of
 * operations for each. None of these is called on the fast path.
 */
#ifndef CMDREC_PROTOCOL_H
#define CMDREC_PROTOCOL_H

#include "cmdrec.h"

struct cmdrec_attempt;
struct cmdrec_descriptor;
struct cmdrec_hook;
struct cmdrec_return;
struct cmdrec_target;
struct device;
struct request;
struct request_queue;

#define CMDREC_LABEL_MAX 48

/* A line for the kernel's log, which is cut short if it grows too long. */
struct cmdrec_line {
	char text[256];
	int length;
};

__printf(2, 3) void cmdrec_line_add(struct cmdrec_line *line, const char *format, ...);

/* An operation that a protocol has no use for is NULL, where its comment says "optional". */
struct cmdrec_protocol {
	enum cmdrec_driver driver;
	const char *module; /* that has its tracepoints */

	/* Its probes. Each list ends with an empty entry, and the second is optional. */
	struct cmdrec_hook *hooks[2];
	/* Lists the recovery handlers of an entered queue's driver, and counts them. Optional. */
	int (*find_handlers)(struct request_queue *q, struct cmdrec_target *targets);
	/* Forgets what it knew of its module, which has been unloaded. Optional. */
	void (*unloaded)(void);

	/* Whether a disk with this parent is one of its own. Optional. */
	bool (*drives)(const struct device *parent);
	/* The descriptor of a request's device, which is claimed if there is none yet. */
	struct cmdrec_descriptor *(*device_of)(struct request *rq);
	/* Fills in as much of a new descriptor as a probe may find out: its kind and its address. */
	void (*init_device)(struct cmdrec_descriptor *dev, void *source);
	/* Reads the rest into @info, in process context and with the device's queue entered. */
	void (*identify)(struct cmdrec_descriptor *dev, struct cmdrec_device_info *info);
	void (*print_address)(const struct cmdrec_device_info *info, char buf[CMDREC_LABEL_MAX]);
	bool address_is_unique; /* no other device has the same, so it can serve as a name */

	/* Describes the command that a request carried, for an attempt whose issue was not seen. */
	void (*describe)(struct cmdrec_record *rec, struct request *rq);
	/* Describes a request that fails without being issued, and so may have no command. */
	void (*describe_unsent)(struct cmdrec_record *rec, struct request *rq);
	/* Adds the driver's side to the facts about a request that has come back. Optional. */
	void (*examine_return)(struct request *rq, struct cmdrec_return *facts);
	/* Its driver may drop a command that it has built and build it again, with no requeue. */
	bool rebuilds_commands;

	/* These four decide, and look at nothing but their arguments. The last two are optional. */
	void (*take_result)(struct cmdrec_attempt *a, const void *result);
	bool (*is_harmless_error)(const struct cmdrec_record *rec,
				  const struct cmdrec_detail *detail, bool final);
	void (*take_late_result)(struct cmdrec_attempt *a, const struct cmdrec_return *facts);
	bool (*is_polling)(const struct cmdrec_record *rec);

	/* For the kernel's log. */
	void (*print_command)(struct cmdrec_line *line, const struct cmdrec_record *rec);
	void (*print_status)(struct cmdrec_line *line, const struct cmdrec_record *rec);
};

/* By enum cmdrec_driver. */
extern const struct cmdrec_protocol *const cmdrec_protocols[CMDREC_DRIVERS];

#endif

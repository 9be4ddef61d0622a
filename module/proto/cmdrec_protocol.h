/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * All that the rest of the module knows of SCSI, ATA, NVMe and the block layer: a table of
 * operations for each. None of these is called on the fast path.
 */
#ifndef CMDREC_PROTOCOL_H
#define CMDREC_PROTOCOL_H

#include "cmdrec_log.h"

struct cmdrec_attempt;
struct cmdrec_descriptor;
struct cmdrec_hook;
struct cmdrec_progress;
struct cmdrec_return;
struct cmdrec_target;
struct gendisk;
struct request;
struct request_queue;

#define CMDREC_LABEL_MAX 48

/* An operation that a protocol has no use for is NULL, where its comment says "optional". */
struct cmdrec_protocol {
	enum cmdrec_driver driver;
	const char *module; /* that has its tracepoints */

	/* Its probes. Each list ends with an empty entry, and all but the first are optional. */
	struct cmdrec_hook *hooks[3];
	/* Lists the recovery handlers of an entered device's driver, and counts them. Optional. */
	int (*find_handlers)(struct cmdrec_descriptor *dev, struct cmdrec_target *targets);
	/* Forgets what it knew of its module, which has been unloaded. Optional. */
	void (*unloaded)(void);

	/* Claims a descriptor for a disk that is being added, or declines it with NULL. Optional. */
	struct cmdrec_descriptor *(*device_of_disk)(struct gendisk *disk);
	/* No probe can reach the device any more. Optional. */
	void (*removed)(struct cmdrec_descriptor *dev);
	/* Adds what it knows of why I/O may wait. Once a second, under RCU. Optional. */
	void (*examine_wait)(struct cmdrec_descriptor *dev, struct gendisk *disk,
			     struct cmdrec_progress *facts);
	/* Whether I/O that waits would be seen. Only for disks that are CMDREC_DEV_UNRECORDED. */
	bool (*sees_waits)(const struct cmdrec_descriptor *dev, struct gendisk *disk);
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

	/* These five decide, and look at nothing but their arguments. The last three are optional. */
	void (*take_result)(struct cmdrec_attempt *a, const void *result);
	bool (*is_harmless_error)(const struct cmdrec_record *rec,
				  const struct cmdrec_detail *detail, bool final);
	/* Whatever its outcome, the device has used the command to tell of trouble. */
	bool (*is_warning)(const struct cmdrec_attempt *a);
	void (*take_late_result)(struct cmdrec_attempt *a, const struct cmdrec_return *facts);
	bool (*is_polling)(const struct cmdrec_record *rec);

	/* For the kernel's log. Not called for a record of CMDREC_KIND_REQUEST. */
	void (*print_command)(struct cmdrec_line *line, const struct cmdrec_record *rec);
	void (*print_status)(struct cmdrec_line *line, const struct cmdrec_record *rec);
};

/* By enum cmdrec_driver. */
extern const struct cmdrec_protocol *const cmdrec_protocols[CMDREC_DRIVERS];

#endif

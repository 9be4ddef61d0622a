/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds, among the messages of a saved log, those of a capture's own machine and boot. */
#ifndef CMDREC_LIB_LOG_BOOTS_H
#define CMDREC_LIB_LOG_BOOTS_H

#include "log/message.h"
#include "log/read.h"

/* How well a run of messages fits the capture's boot, from worst to best. */
enum cmdrec_fit {
	CMDREC_FIT_NONE,
	CMDREC_FIT_POSSIBLE, /* it has no dates to tell by */
	CMDREC_FIT_LIKELY,   /* it speaks as commands fail, or its dates fit in another time zone */
	CMDREC_FIT_DATED,
	CMDREC_FIT_NAMED, /* it has the boot's id, or is from the same dump */
};

/* A run of messages with no sign of a restart in it. */
struct cmdrec_boot {
	struct cmdrec_log log;
	enum cmdrec_fit fit;
	bool foreign; /* its first line names another kernel, or is later than the capture */
	uint64_t last_stamp_ns;
};

/* Set the first two members, and leave the rest as zeros. */
struct cmdrec_boots {
	struct cmdrec_capture *cap;
	enum cmdrec_log_origin origin;
	struct cmdrec_log_names subjects;
	struct cmdrec_boot current, best;
	unsigned int standing; /* the highest of any message so far */
	unsigned int checks;
	bool has_id, is_our_id;
	bool is_zoneless, is_derived; /* of its dates, where it has no stamps */
	bool begins_on_second;	      /* a date is exactly that of the boot, rounded down */
};

void cmdrec_boots_begin(struct cmdrec_boots *boots);
/* journalctl says that a boot begins here. Its @id is 32 hexadecimal digits, or empty. */
void cmdrec_boots_mark(struct cmdrec_boots *boots, const char *id);
void cmdrec_boots_take(struct cmdrec_boots *boots, const struct cmdrec_message *message);
/* Replaces the capture's log with the boot that fits best. */
void cmdrec_boots_end(struct cmdrec_boots *boots);

#endif

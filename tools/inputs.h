/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Several inputs are read in two passes, so that only one boot is ever in memory:
 *
 *	dump-inputs.c		lists every capture, with the boot and the time that it is of
 *	dump-inputs-spool.c	keeps those that cannot be read again from where they were
 *	dump-inputs-boots.c	sorts them into boots, and reads one boot as one capture
 *	dump-many.c		writes each boot in turn
 */
#ifndef CMDREC_INPUTS_H
#define CMDREC_INPUTS_H

#include "capture/bundle.h"
#include "dump.h"

struct cmdrec_input {
	char *name;	    /* its path, unless it is in the spool */
	off_t offset, size; /* in the spool; .size is 0 if it is not there */
	char boot_id[sizeof(((struct cmdrec_info *)0)->boot_id)];
	uint64_t loaded_ns, time_ns, wall_ns;
	uint32_t flags;	       /* enum cmdrec_info_flag */
	bool told;	       /* the user knows what is wrong with it */
	size_t boot;	       /* the same for all that are of one boot */
	uint64_t boot_wall_ns; /* when the latest of those was taken */
};

/* Starts as zeros, but for .output. */
struct cmdrec_inputs {
	const char *output;	   /* of -o, which must not be among them */
	struct cmdrec_vector list; /* of struct cmdrec_input */
	bool has_spool;
	int spool;
	off_t spooled;
	size_t passed_over; /* files that are plainly something else */
	struct cmdrec_error first_passed_over;
	/* The latest is held back, to be the program's last word. Empty if there has been none. */
	struct cmdrec_error complaint;
	enum cmdrec_status status; /* not CMDREC_DONE once there is no point in going on */
	struct cmdrec_error failure;
};

/* dump-inputs.c. Whether @path is a directory with more to read than one kernel dump. */
bool cmdrec_is_collection(const char *path);
/* Adds a file, or all that is in a directory or a bundle. "-" is standard input. */
void cmdrec_inputs_add(struct cmdrec_inputs *inputs, const char *name);
/* For a lone file: reads it as a capture, unless it is a bundle. Then adds it, and *@cap is NULL. */
enum cmdrec_status cmdrec_read_or_add(struct cmdrec_capture **cap, struct cmdrec_inputs *inputs,
				      const char *name, struct cmdrec_error *err);
/* Lists one capture. NULL if out of memory. */
struct cmdrec_input *cmdrec_inputs_note(struct cmdrec_inputs *inputs, const char *name,
					const struct cmdrec_info *info);
/* Tells the user of an input that is skipped or damaged. */
void cmdrec_inputs_complain(struct cmdrec_inputs *inputs, const char *format, ...)
	__attribute__((format(printf, 2, 3)));
void cmdrec_inputs_stop(struct cmdrec_inputs *inputs, enum cmdrec_status status,
			const struct cmdrec_error *why);
void cmdrec_inputs_deinit(struct cmdrec_inputs *inputs);

/* dump-inputs-spool.c. Each adds one input. A dump is read now, and only its capture is kept. */
void cmdrec_spool_capture(struct cmdrec_inputs *inputs, const char *name,
			  const struct cmdrec_info *info, const struct cmdrec_start *start,
			  struct cmdrec_source *rest);
void cmdrec_spool_dump(struct cmdrec_inputs *inputs, const char *name, const char *path);
void cmdrec_spool_packed_dump(struct cmdrec_inputs *inputs, const char *name,
			      const struct cmdrec_start *start, struct cmdrec_source *rest);

/* dump-inputs-boots.c. Puts the boots in order of time, and returns how many there are. */
size_t cmdrec_inputs_arrange(struct cmdrec_inputs *inputs);
/* Reads the boot that begins at *@next in the list, and moves on. NULL if none of it can be read. */
struct cmdrec_capture *cmdrec_inputs_read_boot(struct cmdrec_inputs *inputs, size_t *next);

/* dump-many.c. Opens its own output, and returns the exit status. */
enum cmdrec_status cmdrec_dump_many(const struct cmdrec_options *opts, struct cmdrec_inputs *inputs,
				    struct cmdrec_error *err);

#endif

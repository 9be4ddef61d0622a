/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The names by which the kernel's log knows devices, and the search for them in a line. */
#ifndef CMDREC_LIB_LOG_NAMES_H
#define CMDREC_LIB_LOG_NAMES_H

#include "capture/capture.h"
#include "util/strings.h"

/* Zeros are an empty set. */
struct cmdrec_log_names {
	struct cmdrec_strings strings;
	struct cmdrec_vector latest;  /* by the number of a name: its latest bearer, plus one */
	struct cmdrec_vector bearers; /* a name is borne again once its device is gone */
	bool out_of_memory;
};

/* Adds the names that are the device's alone: sda, 0:0:0:0, ata1.00, 8:0. */
void cmdrec_log_names_add_own(struct cmdrec_log_names *names, const struct cmdrec_device *device);
/* Adds those of its host, port, controller and adapter. */
void cmdrec_log_names_add_shared(struct cmdrec_log_names *names,
				 const struct cmdrec_device *device);
/* The device that bore, at the time of @line, the first of these names in it. NULL if none is. */
const struct cmdrec_device *cmdrec_log_names_find(const struct cmdrec_log_names *names,
						  const struct cmdrec_log_line *line);
void cmdrec_log_names_free(struct cmdrec_log_names *names);

#endif

/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the files of the summary share. What returns NULL sets .out_of_memory too. */
#ifndef CMDREC_LIB_SUMMARY_STEPS_H
#define CMDREC_LIB_SUMMARY_STEPS_H

#include "analysis/summary.h"

static inline void *cmdrec_summary_push(struct cmdrec_summary *summary,
					struct cmdrec_vector *vector, size_t size)
{
	void *element = cmdrec_vector_push(vector, size);

	summary->out_of_memory |= !element;
	return element;
}

/* summary_identity.c. The strings are the summary's own, and equal ones have one address. */
const char *cmdrec_summary_host(struct cmdrec_summary *summary, const struct cmdrec_capture *cap);
struct cmdrec_drive *cmdrec_summary_drive(struct cmdrec_summary *summary, const char *host,
					  const struct cmdrec_device *device);
/* Counts @drive for the model and firmware that @device has, once; and once if it is @troubled. */
struct cmdrec_model *cmdrec_summary_model(struct cmdrec_summary *summary,
					  const struct cmdrec_drive *drive,
					  const struct cmdrec_device *device, bool troubled);
const char *cmdrec_summary_text(struct cmdrec_summary *summary, const char *text);

/* summary_trend.c */
void cmdrec_drive_judge(struct cmdrec_drive *drive);

/* summary_moments.c */
void cmdrec_find_coincidences(struct cmdrec_summary *summary);

#endif

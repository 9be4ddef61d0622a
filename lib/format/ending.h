/* SPDX-License-Identifier: GPL-2.0-or-later */
/* For a capture that outlived its boot in reserved RAM: how that boot ended, and what it lacks. */
#ifndef CMDREC_LIB_ENDING_H
#define CMDREC_LIB_ENDING_H

#include "capture/capture.h"
#include "util/json.h"

#define CMDREC_ENDING_WORDS_MAX 256

/* Each gives whole sentences, or NULL if there is nothing to say. */
const char *cmdrec_ending_words(char buf[CMDREC_ENDING_WORDS_MAX], const struct cmdrec_info *info);
const char *cmdrec_left_out_words(char buf[CMDREC_ENDING_WORDS_MAX],
				  const struct cmdrec_info *info);

/* The member "previous", which is null for any other capture. */
void cmdrec_json_ending(struct cmdrec_json *json, const struct cmdrec_info *info);

#endif

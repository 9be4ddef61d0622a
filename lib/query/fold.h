/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A loop is a run of attempts of one request that were all sent back alike, and harmlessly. Output
 * for people shows it as one line: its first attempt, and how many there were.
 */
#ifndef CMDREC_LIB_FOLD_H
#define CMDREC_LIB_FOLD_H

#include "query/view.h"

enum cmdrec_fold {
	CMDREC_FOLD_NONE,  /* it is in no loop, or in one too short to fold */
	CMDREC_FOLD_FIRST, /* it stands for its loop */
	CMDREC_FOLD_REST,  /* an earlier entry of the view stands for it */
	CMDREC_FOLD_AFTER, /* it follows a loop, whose count includes its .skipped */
};

struct cmdrec_loop {
	uint64_t attempts;     /* with those that were counted and not kept */
	uint64_t duration_ns;  /* until the attempt that follows it, or else the end of its last */
	struct cmdrec_id last; /* the last of its attempts that was kept */
};

/* What becomes of an entry of @view. For CMDREC_FOLD_FIRST it fills in @loop. */
enum cmdrec_fold cmdrec_fold(const struct cmdrec_view *view, const struct cmdrec_item *item,
			     struct cmdrec_loop *loop);

/* "1523 attempts in 3m02s" */
char *cmdrec_loop_words(char buf[CMDREC_VALUE_MAX], const struct cmdrec_loop *loop);

#endif

/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The inside of a joiner. join_records.c takes each part's records, and join.c all the rest.
 * Only one copy of anything is kept, so memory follows the boot and not the number of parts.
 */
#ifndef CMDREC_LIB_JOIN_STEPS_H
#define CMDREC_LIB_JOIN_STEPS_H

#include "capture/join.h"
#include "capture/store.h"

/* Every command that was issued in these times is on record. Zeros are no window. */
struct cmdrec_window {
	uint64_t since_ns, until_ns;
};

struct cmdrec_joiner {
	struct cmdrec_capture *cap;
	uint32_t parts;
	uint32_t common_flags; /* of enum cmdrec_info_flag, those that every part has */
	struct cmdrec_window window, latest_window; /* of all the parts; of the latest alone */
	struct cmdrec_vector devices;		    /* join.c, by device index */
	struct cmdrec_map anchors, lines;	    /* to the number of the part that brought it */
	struct cmdrec_map entries, details;	    /* from an id to an index, plus one */
	struct cmdrec_vector sightings;		    /* join_records.c */
};

void cmdrec_join_records(struct cmdrec_joiner *joiner, const struct cmdrec_capture *part);
/* After the last part: what only an earlier one had in flight has an unknown end. */
void cmdrec_join_settle(struct cmdrec_joiner *joiner);

#endif

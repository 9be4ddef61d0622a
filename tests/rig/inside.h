/* SPDX-License-Identifier: GPL-2.0-or-later */
/* For the files that see both the rig's interface and the module's own. */
#ifndef CMDREC_RIG_INSIDE_H
#define CMDREC_RIG_INSIDE_H

#include "cmdrec_request.h"
#include "export/cmdrec_export.h"
#include "rig.h"

static inline struct cmdrec_descriptor *dev_of(struct rig_disk *disk)
{
	return (struct cmdrec_descriptor *)disk;
}

void rig_describe(struct cmdrec_record *rec, struct request *rq);

#endif

/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The statistics, written as JSON. */
#ifndef CMDREC_LIB_FORMAT_STATS_H
#define CMDREC_LIB_FORMAT_STATS_H

#include "analysis/stats.h"
#include "format/format.h"

void cmdrec_stats_json(const struct cmdrec_stats *stats, struct cmdrec_out *out);

#endif

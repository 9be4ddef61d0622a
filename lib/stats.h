/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Statistics over each device's complete window, and the module's counts since load. */
#ifndef CMDREC_LIB_STATS_H
#define CMDREC_LIB_STATS_H

#include "view.h"

/* Tables, or JSON lines with view->json. */
extern const struct cmdrec_format cmdrec_format_stats;
/* Needs no history, so the brief file will do. */
extern const struct cmdrec_format cmdrec_format_prometheus;

#endif

/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What failed first, what followed, and what is still outstanding. */
#ifndef CMDREC_LIB_TRIAGE_H
#define CMDREC_LIB_TRIAGE_H

#include "view.h"

/* One screen of plain text, or one object with view->json. */
extern const struct cmdrec_format cmdrec_format_triage;

/* --check: whether the selection holds an incident, or a slow command in flight. */
bool cmdrec_has_trouble(const struct cmdrec_view *view);

#endif

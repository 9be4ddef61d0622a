/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The steps of cmdrec_triage_init(). Those that return bool fail only if out of memory. */
#ifndef CMDREC_LIB_TRIAGE_STEPS_H
#define CMDREC_LIB_TRIAGE_STEPS_H

#include "analysis/triage.h"

/* triage_blame.c. The second picks the first failure of each incident, and of each episode. */
enum cmdrec_role cmdrec_role_of(const struct cmdrec_item *item, enum cmdrec_symptom symptom);
bool cmdrec_triage_blame(struct cmdrec_triage *triage);

/* triage_waiting.c */
bool cmdrec_triage_find_waiting(struct cmdrec_triage *triage);

/* triage_blind.c. The second gives the doubts that come of losses, and of what is not watched. */
bool cmdrec_triage_find_unwatched(struct cmdrec_triage *triage);
unsigned int cmdrec_blind_doubts(const struct cmdrec_triage *triage);

/*
 * triage_verdict.c. The first takes every entry of a selected device, even outside the selected
 * times: a disk that went offline before them is still offline. The second gives the verdict.
 */
void cmdrec_triage_note_history(struct cmdrec_triage *triage, const struct cmdrec_item *item);
bool cmdrec_triage_conclude(struct cmdrec_triage *triage);

#endif

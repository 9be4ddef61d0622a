/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The functions that the rows of the table of events, in names.c, point to. */
#ifndef CMDREC_LIB_EVENT_H
#define CMDREC_LIB_EVENT_H

#include "capture/item.h"

void cmdrec_decode_reason(struct cmdrec_item *item);
void cmdrec_decode_connection(struct cmdrec_item *item);
void cmdrec_decode_io_error(struct cmdrec_item *item);

/* The outcome of any event that has no words of its own for that. */
void cmdrec_step_words(const struct cmdrec_item *item, struct cmdrec_words *words);
void cmdrec_stall_words(const struct cmdrec_item *item, struct cmdrec_words *words);
void cmdrec_connection_words(const struct cmdrec_item *item, struct cmdrec_words *words);
void cmdrec_reconnect_words(const struct cmdrec_item *item, struct cmdrec_words *words);
void cmdrec_io_error_words(const struct cmdrec_item *item, struct cmdrec_words *words);

/* "iscsi iqn.2026-01.example:a at 192.0.2.1:3260" */
void cmdrec_target_words(const struct cmdrec_item *item, struct cmdrec_words *words);

#endif

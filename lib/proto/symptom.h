/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a failure shows, in terms that are the same in every protocol. */
#ifndef CMDREC_PROTO_SYMPTOM_H
#define CMDREC_PROTO_SYMPTOM_H

#include "proto/item.h"

enum cmdrec_symptom {
	/* The device gave no verdict of its own. */
	CMDREC_SYMPTOM_OTHER,
	CMDREC_SYMPTOM_SLOW,
	CMDREC_SYMPTOM_SILENT, /* a timeout, or a stall with requests at the device */
	CMDREC_SYMPTOM_POLLED,
	CMDREC_SYMPTOM_CUT_SHORT, /* it was ended for the sake of another command */
	CMDREC_SYMPTOM_UNSENT,
	CMDREC_SYMPTOM_OFFLINE,
	CMDREC_SYMPTOM_RECOVERY,
	CMDREC_SYMPTOM_ADAPTER_RESET,
	CMDREC_SYMPTOM_ADAPTER_ERROR,
	CMDREC_SYMPTOM_REQUEUED, /* a stall of one request, which is sent back again and again */

	/* The way to it is broken. */
	CMDREC_SYMPTOM_UNREACHABLE,
	CMDREC_SYMPTOM_BLOCKED,
	CMDREC_SYMPTOM_CONNECTION_LOST,
	CMDREC_SYMPTOM_NO_PATH,
	CMDREC_SYMPTOM_USB_DISCONNECT,
	CMDREC_SYMPTOM_LINK_RESET,
	CMDREC_SYMPTOM_GARBLED, /* a transfer was damaged on the wire */
	CMDREC_SYMPTOM_RESET_FAILED,

	/* This machine holds its I/O back. */
	CMDREC_SYMPTOM_SUSPENDED,
	CMDREC_SYMPTOM_FROZEN,

	/* From here on, the device says what is wrong. */
	CMDREC_SYMPTOM_UNREADABLE,
	CMDREC_SYMPTOM_UNWRITABLE,
	CMDREC_SYMPTOM_WEAK_BLOCK, /* its data was recovered, but only just */
	CMDREC_SYMPTOM_HARDWARE,
	CMDREC_SYMPTOM_PREDICTED,
	CMDREC_SYMPTOM_TEMPERATURE,
	CMDREC_SYMPTOM_WARNING,
	CMDREC_SYMPTOM_ENCLOSURE,
	CMDREC_SYMPTOM_POWER_ON,
	CMDREC_SYMPTOM_POWER_FAILING,
	CMDREC_SYMPTOM_SELF_RESET,
	CMDREC_SYMPTOM_WAS_RESET,
	CMDREC_SYMPTOM_BUSY,
	CMDREC_SYMPTOM_FULL,
	CMDREC_SYMPTOM_RESERVED,
	CMDREC_SYMPTOM_PROTECTED,
	CMDREC_SYMPTOM_UNSUPPORTED,
	CMDREC_SYMPTOM_CHECKSUM,
	CMDREC_SYMPTOMS
};

/* A set of them is a uint64_t of these. */
#define CMDREC_SYMPTOM_BIT(name) (1ULL << CMDREC_SYMPTOM_##name)

_Static_assert(CMDREC_SYMPTOMS <= 64, "a set of symptoms has 64 bits");

static inline bool cmdrec_symptom_in(enum cmdrec_symptom symptom, uint64_t set)
{
	return set >> symptom & 1;
}

static inline bool cmdrec_symptom_is_answer(enum cmdrec_symptom symptom)
{
	return symptom >= CMDREC_SYMPTOM_UNREADABLE;
}

/* For a command or an event that is bad, or for an attempt that was sent back. */
enum cmdrec_symptom cmdrec_symptom_of(const struct cmdrec_item *item);

/* SATA's SError register, if @item is an event of libata's that has it; else 0. */
uint32_t cmdrec_serror_of(const struct cmdrec_item *item);

#endif

// SPDX-License-Identifier: GPL-2.0-or-later
/* From evidence to the part to look at. docs/triage.md has the same table in words. */
#include <string.h>

#include "analysis/attachment.h"
#include "analysis/suspect.h"
#include "capture/label.h"

#define BIT(name) CMDREC_SYMPTOM_BIT(name)

static const struct {
	const char *name, *words, *advice;
} parts[CMDREC_SUSPECT_PARTS] = {
	[CMDREC_SUSPECT_UNKNOWN] = { "unknown", "unknown", "" },
	[CMDREC_SUSPECT_MEDIUM] = { "medium", "the medium (a bad spot)",
				    "Check the drive's SMART data, and replace it if this recurs." },
	[CMDREC_SUSPECT_DRIVE] = { "drive", "the drive itself",
				   "Check its SMART data and firmware, and have a spare ready." },
	[CMDREC_SUSPECT_LINK] = { "link", "the link",
				  "Reseat or swap its cable, slot or port before the drive." },
	[CMDREC_SUSPECT_POWER] = { "power", "the power",
				   "Check its power cable, the backplane and the supply." },
	[CMDREC_SUSPECT_ADAPTER] = { "adapter", "the adapter",
				     "Check it, and what else those drives share, before any drive." },
	[CMDREC_SUSPECT_FABRIC] = { "fabric", "the fabric",
				    "Ask those who run the network, and the storage at its far end." },
	[CMDREC_SUSPECT_CAPACITY] = { "capacity", "capacity",
				      "Free some space in the thin pool behind it, or add more." },
	[CMDREC_SUSPECT_ACCESS] = { "access", "a matter of access",
				    "Find out who locked it, and why." },
	[CMDREC_SUSPECT_UNSUPPORTED] = { "unsupported", "an unsupported command",
					 "Look at what sent it; the drive may be sound." },
	[CMDREC_SUSPECT_HOST] = { "host", "this host, and not a disk",
				  "Find what did that: LVM, a snapshot, a backup or a script." },
};

#define ROW(symptom, drive, network, other, words)                                       \
	[CMDREC_SYMPTOM_##symptom] = { CMDREC_SUSPECT_##drive, CMDREC_SUSPECT_##network, \
				       CMDREC_SUSPECT_##other, words }

/*
 * The suspect if the device is a local drive, if it is a target on a network, and if it is virtual
 * or stacked. The words follow the device's name.
 */
/* clang-format off */
static const struct evidence {
	enum cmdrec_suspect_part drive, network, other;
	const char *words;
} table[CMDREC_SYMPTOMS] = {
	ROW(OTHER,           UNKNOWN,     UNKNOWN,     UNKNOWN,     "failed without saying why"),
	ROW(SLOW,            UNKNOWN,     UNKNOWN,     UNKNOWN,     "was only slow, which load alone can cause"),
	ROW(SILENT,          DRIVE,       UNKNOWN,     UNKNOWN,     "stopped answering"),
	ROW(POLLED,          UNKNOWN,     UNKNOWN,     UNKNOWN,     "did its work, but its interrupt was lost or late"),
	ROW(CUT_SHORT,       UNKNOWN,     UNKNOWN,     UNKNOWN,     "had commands cut short, by nothing on record"),
	ROW(UNSENT,          UNKNOWN,     UNKNOWN,     UNKNOWN,     "was offline or gone when it was asked for data"),
	ROW(OFFLINE,         UNKNOWN,     UNKNOWN,     UNKNOWN,     "was set offline, after no failure on record"),
	ROW(RECOVERY,        UNKNOWN,     UNKNOWN,     UNKNOWN,     "was reset or recovered, after no failure on record"),
	ROW(ADAPTER_RESET,   UNKNOWN,     UNKNOWN,     UNKNOWN,     "had commands ended by a reset"),
	ROW(ADAPTER_ERROR,   UNKNOWN,     UNKNOWN,     UNKNOWN,     "had a command failed by its adapter or driver"),
	ROW(REQUEUED,        UNKNOWN,     UNKNOWN,     UNKNOWN,     "had a request sent back again and again"),
	ROW(UNREACHABLE,     FABRIC,      FABRIC,      UNKNOWN,     "became unreachable"),
	ROW(BLOCKED,         FABRIC,      FABRIC,      UNKNOWN,     "lost its link, and was blocked"),
	ROW(CONNECTION_LOST, FABRIC,      FABRIC,      FABRIC,      "lost its connection"),
	ROW(NO_PATH,         FABRIC,      FABRIC,      FABRIC,      "had no path left to its storage"),
	ROW(USB_DISCONNECT,  LINK,        LINK,        LINK,        "dropped off USB while in use"),
	ROW(LINK_RESET,      LINK,        LINK,        LINK,        "needed its USB port reset"),
	ROW(GARBLED,         LINK,        FABRIC,      UNKNOWN,     "had errors on the wire"),
	ROW(RESET_FAILED,    LINK,        FABRIC,      UNKNOWN,     "stopped answering, even to a reset"),
	ROW(SUSPENDED,       HOST,        HOST,        HOST,        "was suspended here while I/O waited"),
	ROW(FROZEN,          HOST,        HOST,        HOST,        "had its queue frozen here while I/O waited"),
	ROW(UNREADABLE,      MEDIUM,      UNKNOWN,     UNKNOWN,     "said that it could not read the data"),
	ROW(UNWRITABLE,      MEDIUM,      UNKNOWN,     UNKNOWN,     "said that it could not store the data"),
	ROW(WEAK_BLOCK,      MEDIUM,      UNKNOWN,     UNKNOWN,     "only just saved the data of a block that is wearing out"),
	ROW(HARDWARE,        DRIVE,       UNKNOWN,     UNKNOWN,     "reported a fault in itself"),
	ROW(PREDICTED,       DRIVE,       DRIVE,       DRIVE,       "predicts its own failure, so copy its data now"),
	ROW(TEMPERATURE,     DRIVE,       UNKNOWN,     UNKNOWN,     "warned of its temperature, so check its cooling"),
	ROW(WARNING,         DRIVE,       UNKNOWN,     UNKNOWN,     "warned of its own health"),
	ROW(ENCLOSURE,       UNKNOWN,     UNKNOWN,     UNKNOWN,     "warned that its enclosure is degraded"),
	ROW(POWER_ON,        POWER,       UNKNOWN,     UNKNOWN,     "said that it had just been powered on or reset, while in use"),
	ROW(POWER_FAILING,   POWER,       UNKNOWN,     UNKNOWN,     "warned that it is losing power"),
	ROW(SELF_RESET,      DRIVE,       UNKNOWN,     UNKNOWN,     "said that it had reset itself"),
	ROW(WAS_RESET,       UNKNOWN,     UNKNOWN,     UNKNOWN,     "said that it had been reset, and this kernel did not do it"),
	ROW(BUSY,            DRIVE,       UNKNOWN,     UNKNOWN,     "kept answering that it was busy or not ready"),
	ROW(FULL,            CAPACITY,    CAPACITY,    CAPACITY,    "had no space for a write"),
	ROW(RESERVED,        ACCESS,      ACCESS,      ACCESS,      "is reserved by another host"),
	ROW(PROTECTED,       ACCESS,      ACCESS,      ACCESS,      "is write-protected or locked"),
	ROW(UNSUPPORTED,     UNSUPPORTED, UNSUPPORTED, UNSUPPORTED, "refused the command itself"),
	ROW(CHECKSUM,        UNKNOWN,     UNKNOWN,     UNKNOWN,     "found data that did not match its checksum"),
};
/* clang-format on */

/* Where the first failure says little, the first of these that came with it says more. */
static const enum cmdrec_symptom telling[] = {
	CMDREC_SYMPTOM_USB_DISCONNECT, CMDREC_SYMPTOM_CONNECTION_LOST, CMDREC_SYMPTOM_BLOCKED,
	CMDREC_SYMPTOM_GARBLED,	       CMDREC_SYMPTOM_UNREADABLE,      CMDREC_SYMPTOM_UNWRITABLE,
	CMDREC_SYMPTOM_HARDWARE,       CMDREC_SYMPTOM_PREDICTED,       CMDREC_SYMPTOM_RESET_FAILED,
	CMDREC_SYMPTOM_POLLED,	       CMDREC_SYMPTOM_SILENT,	       CMDREC_SYMPTOM_LINK_RESET,
	CMDREC_SYMPTOM_NO_PATH,
};

struct inquiry {
	const struct cmdrec_triage *triage;
	const struct cmdrec_failure *failure;
	const struct cmdrec_device *device;
	enum cmdrec_attachment attachment;
	enum cmdrec_symptom symptom;
	struct cmdrec_words words;
};

/* Those of the failing device, of its NVMe controller, and of a multipath device that it left bare. */
static uint64_t symptoms_beside(const struct inquiry *inquiry)
{
	const struct cmdrec_episode *episode = inquiry->failure->episode;
	uint64_t symptoms = 0;

	for (size_t i = 0; i < episode->count; i++) {
		const struct cmdrec_incident *incident = &episode->incidents[i];

		if (incident->device == inquiry->device ||
		    (cmdrec_class_of(&incident->device->info)->is_controller &&
		     !strcmp(incident->device->host, inquiry->device->host)))
			symptoms |= incident->symptoms;
		else if (incident->lower && *inquiry->device->wwid &&
			 !strcmp(incident->lower->device->wwid, inquiry->device->wwid))
			symptoms |= incident->symptoms & BIT(NO_PATH);
	}
	return symptoms;
}

static enum cmdrec_symptom first_symptom(const struct inquiry *inquiry)
{
	const struct cmdrec_failure *failure = inquiry->failure;
	enum cmdrec_symptom symptom = cmdrec_symptom_of(&failure->item);
	struct cmdrec_item attempt;

	/* A head returns an error of its own only for what reached no path. */
	if (cmdrec_class_of(&inquiry->device->info)->is_head &&
	    cmdrec_is_event(failure->item.rec, CMDREC_EV_IO_ERROR))
		return CMDREC_SYMPTOM_NO_PATH;
	if (symptom == CMDREC_SYMPTOM_UNSENT && failure->item.reason == CMDREC_REASON_TRANSPORT &&
	    inquiry->attachment == CMDREC_ATTACHED_NETWORK)
		return CMDREC_SYMPTOM_UNREACHABLE;
	/* A drive that is asleep, or slow to wake, holds its own I/O back. */
	if (symptom == CMDREC_SYMPTOM_SUSPENDED && !cmdrec_is_stacked(inquiry->device))
		return CMDREC_SYMPTOM_SLOW;
	if (symptom != CMDREC_SYMPTOM_REQUEUED || failure->command < 0)
		return symptom;
	cmdrec_decode(inquiry->triage->view->cap, failure->command, &attempt);
	return MAX(symptom, cmdrec_symptom_of(&attempt));
}

static enum cmdrec_symptom best_symptom(const struct inquiry *inquiry)
{
	enum cmdrec_symptom symptom = first_symptom(inquiry);
	uint64_t beside = symptoms_beside(inquiry);

	if (symptom > CMDREC_SYMPTOM_ADAPTER_ERROR)
		return symptom;
	/* A timeout can follow any failure, and then says nothing of it. */
	if (symptom != CMDREC_SYMPTOM_SLOW && symptom != CMDREC_SYMPTOM_SILENT)
		beside &= ~BIT(SILENT);
	/* The connection was dropped to recover from this timeout, or it would have come first. */
	if (symptom == CMDREC_SYMPTOM_SILENT && cmdrec_is_nvme(inquiry->failure->item.rec))
		beside &= ~BIT(CONNECTION_LOST);
	for (size_t i = 0; i < sizeof(telling) / sizeof(*telling); i++)
		if (cmdrec_symptom_in(telling[i], beside))
			return telling[i];
	return symptom;
}

static enum cmdrec_suspect_part look_up(const struct inquiry *inquiry)
{
	const struct evidence *row = &table[inquiry->symptom];

	switch (inquiry->attachment) {
	case CMDREC_ATTACHED_LOCAL:
		return row->drive;
	case CMDREC_ATTACHED_CABLED: /* all the fabric that it has is its cable */
		return row->drive == CMDREC_SUSPECT_FABRIC ? CMDREC_SUSPECT_LINK : row->drive;
	case CMDREC_ATTACHED_NETWORK:
		return row->network;
	default:
		return row->other;
	}
}

/* The other path, if the I/O that failed then succeeded there. */
static const struct cmdrec_device *working_path(const struct inquiry *inquiry)
{
	const struct cmdrec_failure *failure = inquiry->failure;

	if (cmdrec_symptom_is_answer(inquiry->symptom) && inquiry->symptom != CMDREC_SYMPTOM_BUSY &&
	    inquiry->symptom != CMDREC_SYMPTOM_HARDWARE)
		return NULL;
	if (failure->fate == CMDREC_FATE_SUCCEEDED &&
	    strcmp(failure->last.device->path, inquiry->device->path) != 0)
		return failure->last.device;
	return failure->other_path;
}

/* A local drive that gave no answer is to blame only if its neighbours gave theirs. */
static enum cmdrec_suspect_part compare_neighbours(struct inquiry *inquiry,
						   enum cmdrec_suspect_part part)
{
	const struct cmdrec_capture *cap = inquiry->triage->view->cap;
	size_t others = cmdrec_unanswering_neighbours(cap, inquiry->failure->episode);

	if (others) {
		cmdrec_words_add(&inquiry->words, ", ", "as did %zu more drive%s beside it", others,
				 others > 1 ? "s" : "");
		return CMDREC_SUSPECT_ADAPTER;
	}
	if (inquiry->symptom != CMDREC_SYMPTOM_SILENT)
		return part;
	if (cmdrec_is_on_usb(inquiry->device)) {
		cmdrec_words_add(&inquiry->words, "; ",
				 "it may be the drive, its USB bridge or its power");
		return CMDREC_SUSPECT_UNKNOWN;
	}
	if (cap->info.flags & CMDREC_INFO_SELECTED) {
		cmdrec_words_add(&inquiry->words, "; ", "other drives may have been left out");
		return CMDREC_SUSPECT_UNKNOWN;
	}
	cmdrec_words_add(&inquiry->words, ", ", "and no drive beside it did");
	return part;
}

static void explain_unknown(struct inquiry *inquiry)
{
	static const char *const remarks[] = {
		[CMDREC_ATTACHED_NETWORK] = "it is a network disk, so ask whoever runs its target",
		[CMDREC_ATTACHED_VIRTUAL] =
			"it is a virtual disk, so look at the machine behind it",
		[CMDREC_ATTACHED_SOFTWARE] = "nothing here shows a disk beneath it failing",
	};

	if (inquiry->attachment == CMDREC_ATTACHED_SOFTWARE && !cmdrec_is_stacked(inquiry->device))
		return;
	if (remarks[inquiry->attachment] && inquiry->symptom != CMDREC_SYMPTOM_SLOW)
		cmdrec_words_add(&inquiry->words, "; ", "%s", remarks[inquiry->attachment]);
}

static enum cmdrec_suspect_part weigh(struct inquiry *inquiry)
{
	const uint64_t no_answer = BIT(SILENT) | BIT(ADAPTER_RESET) | BIT(ADAPTER_ERROR) |
				   BIT(UNREACHABLE) | BIT(BLOCKED);
	const struct cmdrec_device *other = working_path(inquiry);
	enum cmdrec_suspect_part part = look_up(inquiry);

	/* A scan's commands fail in many ways where there is nothing to find. */
	if (inquiry->device->info.flags & CMDREC_DEV_PHANTOM) {
		cmdrec_words_add(&inquiry->words, "; ", "no drive was ever found there");
		return CMDREC_SUSPECT_UNKNOWN;
	}
	if (other) {
		cmdrec_words_add(&inquiry->words, ", ", "and the same I/O then succeeded on %s",
				 inquiry->triage->labels[other->index]);
		return CMDREC_SUSPECT_FABRIC;
	}
	if (inquiry->attachment <= CMDREC_ATTACHED_CABLED && part != CMDREC_SUSPECT_FABRIC &&
	    cmdrec_symptom_in(inquiry->symptom, no_answer))
		return compare_neighbours(inquiry, part);
	if (!part)
		explain_unknown(inquiry);
	return part;
}

void cmdrec_suspect_find(struct cmdrec_suspect *suspect, const struct cmdrec_triage *triage,
			 const struct cmdrec_failure *failure)
{
	struct inquiry inquiry = {
		.triage = triage,
		.failure = failure,
		.device = failure->item.device,
		.attachment = cmdrec_attachment_of(
			cmdrec_drive_behind(triage->view->cap, failure->item.device)),
		.words = { suspect->evidence, sizeof(suspect->evidence), 0 },
	};

	inquiry.symptom = best_symptom(&inquiry);
	cmdrec_words_add(&inquiry.words, "", "%s %s", triage->labels[inquiry.device->index],
			 table[inquiry.symptom].words);
	suspect->part = weigh(&inquiry);
}

const char *cmdrec_suspect_name(enum cmdrec_suspect_part part)
{
	return parts[part].name;
}

const char *cmdrec_suspect_words(enum cmdrec_suspect_part part)
{
	return parts[part].words;
}

const char *cmdrec_suspect_advice(enum cmdrec_suspect_part part)
{
	return parts[part].advice;
}

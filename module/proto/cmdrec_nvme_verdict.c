// SPDX-License-Identifier: GPL-2.0-or-later
/* How an NVMe command ended, and which errors are harmless. docs/outcomes.md says it in words. */
#include <linux/nvme.h>

#include "cmdrec_verdict.h"
#include "proto/cmdrec_verdicts.h"

#define STATUS_CODE 0x7ff /* without the retry delay, More and Do Not Retry */

static enum cmdrec_outcome outcome_of(const struct cmdrec_record *rec)
{
	switch (cmdrec_nvme_status(rec) & STATUS_CODE) {
	case NVME_SC_SUCCESS:
		return CMDREC_OK;
	case NVME_SC_ABORT_REQ:
	case NVME_SC_ABORT_QUEUE:
	case CMDREC_NVME_CANCELLED:
		/* The request forgets that it expired when the handler sends an Abort and waits. */
		if (rec->timeout && rec->latency_ns >= cmdrec_timeout_ns(rec, HZ))
			return CMDREC_TIMEOUT;
		return cmdrec_cut_short(rec);
	default:
		return CMDREC_ERROR;
	}
}

static bool controller_answered(const struct cmdrec_nvme_result *result)
{
	u16 code = result->status & STATUS_CODE;

	return code != CMDREC_NVME_NO_PATH && code != CMDREC_NVME_CANCELLED;
}

void cmdrec_nvme_take_result(struct cmdrec_attempt *a, const void *source)
{
	const struct cmdrec_nvme_result *result = source;
	struct cmdrec_record *rec = &a->rec;

	if (!result) {
		rec->outcome = CMDREC_UNKNOWN;
		rec->flags |= CMDREC_F_NO_STATUS;
		return;
	}
	rec->nvme_status[0] = result->status;
	rec->nvme_status[1] = result->status >> 8;
	if (result->expired)
		rec->flags |= CMDREC_F_TIMED_OUT;
	/* A reset reaps real completions too, but marks them as given up. */
	if (result->expired && controller_answered(result) && !result->given_up)
		rec->flags |= CMDREC_F_POLLED;
	rec->outcome = outcome_of(rec);

	/* Dword 0 is left over from an earlier command if the controller did not answer. */
	if (controller_answered(result) &&
	    (result->status || (result->dword0 && !cmdrec_is_io(rec)))) {
		a->detail.has_result = true;
		a->detail.result = result->dword0;
	}
	/* Recovery's only command is Abort, which is never sent to a healthy controller. */
	if (rec->flags & CMDREC_F_RECOVERY)
		rec->flags |= CMDREC_F_BAD;
}

/* By number, since older kernels lack many of the names. They are from NVMe 2.1. */
static bool is_refusal(u16 code)
{
	switch (code) {
	case 0x001 ... 0x002: /* invalid opcode or field */
	case 0x00b ... 0x00c: /* invalid namespace; out of sequence */
	case 0x015:	      /* denied */
	case 0x018:	      /* host identifier of the wrong format */
	case 0x01a:	      /* invalid keep-alive timeout */
	case 0x01d:	      /* sanitizing */
	case 0x020:	      /* write protected */
	case 0x023 ... 0x025: /* locked down; media not ready; invalid key tag */
	case 0x027 ... 0x02c: /* dispersed namespaces, placement, command sets */
	case 0x080:	      /* out of range */
	case 0x082 ... 0x087: /* not ready; reserved; formatting; a key or a value that will not do */
	case 0x089:	      /* the key exists */
	case 0x285 ... 0x287: /* the data differs; access denied; never written */
	case 0x301 ... 0x302: /* not on this path */
		return true;
	case 0x100 ... 0x102: /* the driver cannot set up its queues */
	case 0x108:
	case 0x10c:
	case 0x1bb: /* a zone is offline */
		return false;
	default:
		/* Every other status that is specific to a command says why it was not carried out. */
		return code >> 8 == 1;
	}
}

bool cmdrec_nvme_is_harmless(const struct cmdrec_record *rec, const struct cmdrec_detail *detail,
			     bool final)
{
	u16 code = cmdrec_nvme_status(rec) & STATUS_CODE;

	/* These two only ask for the command again. */
	if (code == NVME_SC_CMD_INTERRUPTED || code == NVME_SC_ANA_TRANSITION)
		return true;
	return !cmdrec_is_io(rec) && is_refusal(code);
}

bool cmdrec_nvme_is_polling(const struct cmdrec_record *rec)
{
	return rec->kind == CMDREC_KIND_NVME_ADMIN && rec->nvme.opcode == nvme_admin_keep_alive;
}

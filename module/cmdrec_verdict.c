// SPDX-License-Identifier: GPL-2.0-or-later
/* What is bad. docs/outcomes.md gives the same rules in words. */
#include "cmdrec_verdict.h"

static bool is_bad(const struct cmdrec_attempt *a, bool final)
{
	const struct cmdrec_record *rec = &a->rec;

	if (rec->flags & (CMDREC_F_SLOW | CMDREC_F_TIMED_OUT))
		return true;
	if (a->dev->protocol->is_warning && a->dev->protocol->is_warning(a))
		return true;
	if (a->expected)
		return false;

	switch (rec->outcome) {
	case CMDREC_ERROR:
		return !a->dev->protocol->is_harmless_error(rec, &a->detail, final);
	case CMDREC_TIMEOUT:
	case CMDREC_ABORTED:
	case CMDREC_ABANDONED:
		return true;
	default:
		return false;
	}
}

/* Marks a command that has ended if it is bad. Until it is @final, more may be learnt of it. */
void cmdrec_judge(struct cmdrec_attempt *a, bool final)
{
	const struct cmdrec_protocol *protocol = a->dev->protocol;

	if (is_bad(a, final))
		a->rec.flags |= CMDREC_F_BAD;
	/* Polling would soon push every other management command out of the device's ring. */
	if (final && a->rec.outcome == CMDREC_OK && protocol->is_polling &&
	    protocol->is_polling(&a->rec))
		a->rec.flags &= ~CMDREC_F_MANAGEMENT;
}

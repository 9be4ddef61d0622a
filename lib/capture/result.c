// SPDX-License-Identifier: GPL-2.0-or-later
/* How a command or an event ended, in words. */
#include "capture/event.h"
#include "proto/symptom.h"

static const char *abandoned_words(enum cmdrec_reason reason)
{
	switch (reason) {
	case CMDREC_REASON_OFFLINE:
		return "abandoned, device offline";
	case CMDREC_REASON_TRANSPORT:
		return "abandoned, transport or controller not ready";
	case CMDREC_REASON_REMOVED:
		return "abandoned, device removed";
	case CMDREC_REASON_BLOCKED:
		return "abandoned, device blocked";
	case CMDREC_REASON_NO_PATH:
		return "abandoned, no path";
	case CMDREC_REASON_RECONNECTING:
		return "abandoned, controller reconnecting";
	default:
		return "abandoned, never sent";
	}
}

/* An error has no word of its own: the protocol's words say what it was. */
static void add_outcome(struct cmdrec_words *words, const struct cmdrec_item *item)
{
	char age[CMDREC_VALUE_MAX];

	if (item->outcome == CMDREC_OK) /* nearly always, and too often for printf() */
		words->used = stpcpy(words->buf, "ok") - words->buf;
	else if (item->outcome == CMDREC_IN_FLIGHT)
		cmdrec_words_add(words, "", "in flight");
	else if (item->outcome == CMDREC_ABANDONED)
		cmdrec_words_add(words, "", "%s", abandoned_words(item->reason));
	else if (item->outcome == CMDREC_UNKNOWN && item->rec->flags & CMDREC_F_INFERRED)
		cmdrec_words_add(words, "", "unknown, last seen in flight after %s",
				 cmdrec_duration_words(age, item->latency_ns));
	else if (item->outcome == CMDREC_UNKNOWN)
		cmdrec_words_add(words, "", "unknown, its status was not seen");
	else if (item->outcome != CMDREC_ERROR)
		cmdrec_words_add(words, "", "%s", cmdrec_outcome_name(item->outcome));
}

static const char *const failover_words[] = {
	[CMDREC_FAILOVER_SENT] = "failed over",
	[CMDREC_FAILOVER_UNSEEN] = "handed back to multipath",
	[CMDREC_FAILOVER_ONLY_PATH] = "handed back to multipath, which had no other path",
};

static void add_command(struct cmdrec_words *words, const struct cmdrec_item *item)
{
	const struct cmdrec_record *rec = item->rec;

	add_outcome(words, item);
	if (item->protocol->result_words)
		item->protocol->result_words(item, words);
	/* SMART's verdict is in the registers of a command that succeeds. */
	if (item->bad && !rec->scsi.asc && cmdrec_symptom_of(item) == CMDREC_SYMPTOM_PREDICTED)
		cmdrec_words_add(words, ", ", "SMART threshold exceeded");
	if (!words->used)
		cmdrec_words_add(words, "", "error");
	if (item->inferred & CMDREC_INFERRED_OUTCOME && item->outcome != CMDREC_UNKNOWN)
		cmdrec_words_add(words, " ", "(inferred)");
	if (rec->flags & CMDREC_F_TIMED_OUT && item->outcome != CMDREC_TIMEOUT)
		cmdrec_words_add(words, ", ", "timed out");
	else if (item->slow && (item->outcome == CMDREC_OK || item->outcome == CMDREC_IN_FLIGHT))
		cmdrec_words_add(words, ", ", "slow");
	if (rec->flags & CMDREC_F_POLLED)
		cmdrec_words_add(words, ", ", "completion polled on queue %u",
				 (unsigned int)rec->queue);
	if (item->residue && item->op != CMDREC_OP_OTHER)
		cmdrec_words_add(words, ", ", "short: only %u of %u bytes transferred",
				 rec->bytes - item->residue, rec->bytes);
	if (item->failover)
		cmdrec_words_add(words, ", ", "%s", failover_words[item->failover]);
	else if (rec->flags & CMDREC_F_RETRIED && item->outcome != CMDREC_REQUEUED)
		cmdrec_words_add(words, ", ", "retried");
	if (rec->error)
		cmdrec_words_add_errno(words, " -> ", rec->error);
}

static void add_event(struct cmdrec_words *words, const struct cmdrec_item *item)
{
	const struct cmdrec_event_class *class = cmdrec_event_class(item->rec->event.type);

	(class->outcome_words ?: cmdrec_step_words)(item, words);
	if (class->result_words)
		class->result_words(item, words);
}

const char *cmdrec_result_words(const struct cmdrec_item *item, char buf[CMDREC_WORDS_MAX])
{
	struct cmdrec_words words = { buf, CMDREC_WORDS_MAX, 0 };

	buf[0] = '\0';
	if (item->is_event)
		add_event(&words, item);
	else
		add_command(&words, item);
	return buf;
}

char *cmdrec_timeout_words(char buf[CMDREC_VALUE_MAX], const struct cmdrec_item *item)
{
	cmdrec_duration_words(buf, item->timeout_ns);
	if (item->rec->timeout == UINT16_MAX)
		stpcpy(buf + strlen(buf), " or more");
	return buf;
}

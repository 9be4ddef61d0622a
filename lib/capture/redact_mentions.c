// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A name that is redacted may also stand in what is kept: a volume group is often called after its
 * host, a multipath device after its WWID, and the log names hung tasks. There it becomes "xxxx".
 */
#include <ctype.h>
#include <string.h>

#include "capture/store.h"

#define WORD_MIN  2
#define WORD_MAX  256
#define COMM_MAX  16
/* A word of INNER_MIN characters or more is found within others too, by its last INNER_MAX. */
#define INNER_MIN 8
#define INNER_MAX 12

static size_t word_length(const char *text, const char *end)
{
	size_t len = 0;

	while (text + len < end && isalnum((unsigned char)text[len]))
		len++;
	return len;
}

static const char *fold(char buf[WORD_MAX], const char *word, size_t len)
{
	len = MIN(len, WORD_MAX - 1);
	for (size_t i = 0; i < len; i++)
		buf[i] = (char)tolower((unsigned char)word[i]);
	buf[len] = '\0';
	return buf;
}

/* Its longest word stands for a name, since the punctuation changes from one use to another. */
static void add_secret(struct cmdrec_capture *cap, const char *name, size_t size)
{
	const char *end = name + strnlen(name, size), *longest = name;
	char buf[WORD_MAX];
	size_t most = 0;

	for (size_t len; name < end; name += len ?: 1) {
		len = word_length(name, end);
		longest = len >= most ? name : longest;
		most = MAX(most, len);
	}
	if (most >= WORD_MIN)
		cap->out_of_memory |= cmdrec_strings_add(&cap->priv->secrets,
							 fold(buf, longest, most)) < 0;
	if (most > INNER_MAX)
		add_secret(cap, longest + most - INNER_MAX, INNER_MAX);
}

/* Names such as scsi_eh_0 are the kernel's own, and their words are everywhere in its log. */
static void add_process(struct cmdrec_capture *cap, const char *comm, size_t size)
{
	size_t len = strnlen(comm, size);

	if (word_length(comm, comm + len) == len)
		add_secret(cap, comm, len);
}

static void gather_secrets(struct cmdrec_capture *cap, unsigned int parts)
{
	if (parts & CMDREC_REDACT_HOST)
		add_secret(cap, cap->host, strcspn(cap->host, "."));
	for (size_t i = 0; parts & CMDREC_REDACT_SERIAL && i < cap->device_count; i++) {
		const struct cmdrec_device *device = cap->devices[i];

		if (device->redacted)
			continue;
		add_secret(cap, device->serial, strlen(device->serial));
		add_secret(cap, device->wwid, strlen(device->wwid));
	}
	if (!(parts & CMDREC_REDACT_PROCESS) || !cap->log.count)
		return;
	for (size_t i = 0; i < cap->count; i++)
		add_process(cap, cap->entries[i].rec->comm, sizeof(cap->entries[i].rec->comm));
	for (size_t i = 0; i < cap->waiter_count; i++)
		add_process(cap, cap->waiters[i].info.comm, sizeof(cap->waiters[i].info.comm));
}

/* kpartx puts "p1" or "1" after a WWID, and an NQN has vendor ids just before a serial. */
static bool holds_secret(const struct cmdrec_capture *cap, const char *word, size_t len)
{
	char buf[WORD_MAX];

	for (size_t at = 0; at + INNER_MIN <= len; at++)
		for (size_t size = INNER_MIN; size <= MIN(INNER_MAX, len - at); size++)
			if (cmdrec_strings_find(&cap->priv->secrets, fold(buf, word + at, size)) >=
			    0)
				return true;
	return false;
}

/* multipath puts a digit before a WWID, and the kernel "0x" before an address. */
static void blot(const struct cmdrec_capture *cap, char *text, size_t size)
{
	const char *end = text + strnlen(text, size);
	char buf[WORD_MAX];

	for (size_t len; text < end; text += len ?: 1) {
		size_t prefix;

		len = word_length(text, end);
		fold(buf, text, len);
		prefix = strncmp(buf, "0x", 2) ? isdigit((unsigned char)*buf) != 0 : 2;
		if (cmdrec_strings_find(&cap->priv->secrets, buf) >= 0 ||
		    cmdrec_strings_find(&cap->priv->secrets, buf + prefix) >= 0 ||
		    holds_secret(cap, text, len))
			memset(text, 'x', len);
	}
}

/* The kernel also names processes that the capture knows nothing of. */
static void blot_process(char *text)
{
	static const char *const leads[] = { "INFO: task ", "task:",	"comm ",   "Comm: ",
					     "comm=",	    "program ", "Process " };

	for (size_t i = 0; i < sizeof(leads) / sizeof(*leads); i++) {
		for (char *name = text; (name = strstr(name, leads[i]));) {
			size_t len;

			name += strlen(leads[i]);
			len = strcspn(name, ":");
			memset(name, 'x', len < COMM_MAX ? len : strcspn(name, " "));
		}
	}
}

void cmdrec_blot_mentions(struct cmdrec_capture *cap, unsigned int parts)
{
	const struct cmdrec_mount *mounts = cap->mounts.data;

	gather_secrets(cap, parts);
	for (size_t i = 0; i < cap->log.count; i++) {
		char *text = (char *)cap->log.lines[i].text;

		blot(cap, text, strlen(text));
		if (parts & CMDREC_REDACT_PROCESS)
			blot_process(text);
	}
	for (size_t i = 0; i < cap->mounts.count; i++)
		blot(cap, mounts[i].path, strlen(mounts[i].path));
	for (size_t i = 0; i < cap->device_count; i++)
		if (!cap->devices[i]->redacted)
			blot(cap, cap->devices[i]->info.remote,
			     sizeof(cap->devices[i]->info.remote));
}

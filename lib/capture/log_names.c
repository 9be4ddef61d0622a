// SPDX-License-Identifier: GPL-2.0-or-later
/* Finds the names of devices in a line of the kernel's log, as whole words: sda is not in sdaa. */
#include <ctype.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "capture/log_names.h"

#define BEARERS_MAX 256 /* of one name that are looked at, latest first */
#define DIGITS	    "0123456789"

struct bearer {
	const struct cmdrec_device *device;
	uint32_t earlier; /* the one before it, plus one */
};

/* These number their adapters or sessions in a way of their own, which a capture does not know. */
static const struct family {
	const char *word; /* a pattern, which serves as the family's name too */
	const char *driver, *transport;
} families[] = {
	{ "mpt[23]sas_cm[0-9]*", "mpt[23]sas", "" },
	{ "ioc[0-9]*", "mpts[ap][si]", "" },
	{ "mpi3mr[0-9]*", "mpi3mr", "" },
	{ "pm80xx[0-9]*", "pm80xx", "" },
	{ "sym[0-9]*", "sym53c8xx", "" },
	{ "sa[s]", "", "sas" },
	{ "connection[0-9]*", "iscsi*", "iscsi" },
	{ "session[0-9]*", "iscsi*", "iscsi" },
};

#define FAMILIES (sizeof(families) / sizeof(families[0]))

static void add(struct cmdrec_log_names *names, const char *name,
		const struct cmdrec_device *device)
{
	ssize_t number = name[0] ? cmdrec_strings_add(&names->strings, name) : -1;
	struct bearer *bearer;
	uint32_t *latest;

	if (!name[0] || names->out_of_memory)
		return;
	bearer = cmdrec_vector_push(&names->bearers, sizeof(*bearer));
	if (number < 0 || !bearer ||
	    ((size_t)number == names->latest.count &&
	     !cmdrec_vector_push(&names->latest, sizeof(*latest)))) {
		names->out_of_memory = true;
		return;
	}
	latest = (uint32_t *)names->latest.data + number;
	*bearer = (struct bearer){ device, *latest };
	*latest = names->bearers.count;
}

void cmdrec_log_names_add_own(struct cmdrec_log_names *names, const struct cmdrec_device *device)
{
	char devt[CMDREC_VALUE_MAX];

	if (!device->info.kind)
		return;
	add(names, device->name, device);
	add(names, device->path_name, device);
	add(names, device->ata, device);
	if (device->info.kind == CMDREC_DEV_SCSI)
		add(names, device->path, device);
	snprintf(devt, sizeof(devt), "%u:%u", device->info.major, device->info.minor);
	if (device->info.major)
		add(names, devt, device);
}

static bool matches(const char *pattern, const char *text)
{
	return pattern[0] && !fnmatch(pattern, text, 0);
}

void cmdrec_log_names_add_shared(struct cmdrec_log_names *names, const struct cmdrec_device *device)
{
	const struct cmdrec_device_info *info = &device->info;
	char name[sizeof(info->remote) + 1], transport[sizeof(info->transport) + 1];

	add(names, device->host, device);
	add(names, device->adapter, device);
	snprintf(name, sizeof(name), "ata%u", info->ata_port);
	if (info->ata_port)
		add(names, name, device);
	snprintf(name, sizeof(name), "target%u:%u:%u", info->host, info->channel, info->target);
	if (info->kind == CMDREC_DEV_SCSI)
		add(names, name, device);
	snprintf(transport, sizeof(transport), "%.*s", (int)sizeof(info->transport),
		 info->transport);
	snprintf(name, sizeof(name), "%.*s", (int)sizeof(info->remote), info->remote);
	if (!strcmp(transport, "usb"))
		add(names, name, device);
	for (size_t i = 0; i < FAMILIES; i++)
		if (matches(families[i].driver, device->driver) ||
		    matches(families[i].transport, transport))
			add(names, families[i].word, device);
}

/* The latest to have appeared by then. The log may begin before recording did, so else the first. */
static const struct cmdrec_device *bearer_of(const struct cmdrec_log_names *names, const char *name,
					     uint64_t time_ns)
{
	ssize_t number = cmdrec_strings_find(&names->strings, name);
	uint32_t next = number < 0 ? 0 : ((uint32_t *)names->latest.data)[number];
	const struct cmdrec_device *device = NULL;

	for (size_t steps = 0; next && steps < BEARERS_MAX; steps++) {
		const struct bearer *bearer = (struct bearer *)names->bearers.data + next - 1;

		device = bearer->device;
		if (device->info.first_ns <= time_ns)
			break;
		next = bearer->earlier;
	}
	return device;
}

/* Cuts @word before its last digits, and returns its new length. */
static size_t cut_digits(char *word)
{
	size_t len = strlen(word);

	while (len && isdigit((unsigned char)word[len - 1]))
		len--;
	word[len] = '\0';
	return len;
}

/* Makes @word the name of what it is a part of. False if it is not of a form that says. */
static bool widen(char word[CMDREC_VALUE_MAX])
{
	char *colon = strrchr(word, ':'), *number = word + strcspn(word, DIGITS);

	if (colon && isalpha((unsigned char)colon[1])) { /* raid1:md0 */
		memmove(word, colon + 1, strlen(colon));
	} else if (colon && matches("[0-9]*-*:*", word)) { /* an interface of a USB port */
		*colon = '\0';
	} else if (matches("*port-[0-9]*:*", word) || matches("scsi[0-9]*", word)) {
		sprintf(word, "host%u", (unsigned int)strtoul(number, NULL, 10));
	} else if (matches("[a-z]*[a-z0-9]-[0-9]*", word) || matches("*[0-9]p[0-9]*", word)) {
		word[MAX(cut_digits(word), 1) - 1] = '\0'; /* a journal's inode, or a partition */
	} else if (matches("*[sv]d[a-z]*[0-9]", word) || matches("dasd*[0-9]", word)) {
		cut_digits(word);
	} else {
		return false;
	}
	return true;
}

static const struct cmdrec_device *find_word(const struct cmdrec_log_names *names,
					     char word[CMDREC_VALUE_MAX], uint64_t time_ns)
{
	const struct cmdrec_device *device = bearer_of(names, word, time_ns);

	for (size_t i = 0; !device && i < FAMILIES; i++)
		if (word[0] == families[i].word[0] && matches(families[i].word, word))
			device = bearer_of(names, families[i].word, time_ns);
	while (!device && strpbrk(word, DIGITS) && widen(word))
		device = bearer_of(names, word, time_ns);
	return device;
}

static bool is_in_name(char c)
{
	return isalnum((unsigned char)c) || (c && strchr(":.-_", c));
}

static const struct cmdrec_device *find_in(const struct cmdrec_log_names *names, const char *text,
					   uint64_t time_ns)
{
	const struct cmdrec_device *device = NULL;

	while (*text && !device) {
		char word[CMDREC_VALUE_MAX];
		size_t span = 0, len;

		while (is_in_name(text[span]))
			span++;
		for (len = span; len && !isalnum((unsigned char)text[len - 1]);)
			len--;
		if (len && len < sizeof(word)) {
			*(char *)mempcpy(word, text, len) = '\0';
			device = find_word(names, word, time_ns);
		}
		text += MAX(span, 1);
	}
	return device;
}

const struct cmdrec_device *cmdrec_log_names_find(const struct cmdrec_log_names *names,
						  const struct cmdrec_log_line *line)
{
	if (names->out_of_memory)
		return NULL;
	return find_in(names, line->tag, line->time_ns) ?:
							  find_in(names, line->text, line->time_ns);
}

void cmdrec_log_names_free(struct cmdrec_log_names *names)
{
	cmdrec_strings_free(&names->strings);
	free(names->latest.data);
	free(names->bearers.data);
}

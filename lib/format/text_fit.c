// SPDX-License-Identifier: GPL-2.0-or-later
/* For a terminal, shortens a line on which nothing is wrong, giving up the least useful bytes first. */
#include <string.h>

#include "format/text.h"

#define ELLIPSIS     "..."
#define ELLIPSIS_LEN (sizeof(ELLIPSIS) - 1)
#define FIXED_PART   30 /* the mark, the time and the device stay in their columns */

static size_t remove_bytes(char *line, size_t len, size_t at, size_t count)
{
	memmove(line + at, line + at + count, len - at - count);
	return len - count;
}

static size_t squeeze_padding(char *line, size_t len, size_t width)
{
	for (size_t at = len - 3; at >= FIXED_PART && len > width; at--)
		if (!memcmp(line + at, "   ", 3))
			len = remove_bytes(line, len, at, 1);
	return len;
}

/* Whoever sent a routine command that was refused got an errno, which adds nothing to why. */
static size_t drop_errno(const char *line, size_t len)
{
	const char *arrow = memrchr(line, '>', len);

	return arrow && arrow > line + FIXED_PART && !memcmp(arrow - 2, " ->", 3) ?
		       (size_t)(arrow - 2 - line) :
		       len;
}

static size_t shorten_about(char *line, size_t len, size_t width, const char *about)
{
	size_t size = strlen(about), cut = len - width + ELLIPSIS_LEN;
	char *found = memmem(line + FIXED_PART, len - FIXED_PART, about, size);

	if (!found || size <= ELLIPSIS_LEN)
		return len;
	if (cut > size)
		cut = size;
	memcpy(found + size - cut, ELLIPSIS, ELLIPSIS_LEN);
	return remove_bytes(line, len, found - line + size - cut + ELLIPSIS_LEN,
			    cut - ELLIPSIS_LEN);
}

static size_t shorten_end(char *line, size_t width)
{
	size_t len = width - ELLIPSIS_LEN;

	while ((line[len] & 0xc0) == 0x80) /* inside a character */
		len--;
	memcpy(line + len, ELLIPSIS, ELLIPSIS_LEN);
	return len + ELLIPSIS_LEN;
}

size_t cmdrec_fit_line(char *line, size_t len, size_t width, const struct cmdrec_item *item)
{
	len = squeeze_padding(line, len, width);
	if (len > width && item->rec->error)
		len = drop_errno(line, len);
	if (len > width && item->about)
		len = shorten_about(line, len, width, item->about);
	return len > width ? shorten_end(line, width) : len;
}

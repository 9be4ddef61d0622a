// SPDX-License-Identifier: GPL-2.0-or-later
/* Paragraphs with a label in the margin. Width is counted in bytes, which never overshoots. */
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "format/screen.h"

void cmdrec_say(struct cmdrec_screen *screen, const char *format, ...)
{
	size_t room = sizeof(screen->text) - screen->used;
	va_list args;
	int length;

	va_start(args, format);
	length = vsnprintf(screen->text + screen->used, room, format, args);
	va_end(args);
	if (length > 0 && (size_t)length < room)
		screen->used += length;
	screen->text[screen->used] = '\0';
}

void cmdrec_say_count(struct cmdrec_screen *screen, uint64_t count, const char *noun)
{
	cmdrec_say(screen, "%" PRIu64 " %s%s", count, noun, count == 1 ? "" : "s");
}

/* How much of @text goes on a line: up to a newline, else a space, else a whole character. */
static size_t line_length(const char *text, size_t width)
{
	const char *space;

	if (strnlen(text, width + 1) <= width)
		return strlen(text);
	space = memrchr(text, '\n', width + 1) ?: memrchr(text, ' ', width + 1);
	if (space && space > text)
		return space - text;
	while (width > 1 && (text[width] & 0xc0) == 0x80)
		width--;
	return width;
}

static void wrap(struct cmdrec_screen *screen, int margin)
{
	const size_t width = CMDREC_SCREEN_COLUMNS - margin;
	char *text = screen->text;

	while (screen->used && strchr("\n ", text[screen->used - 1]))
		screen->used--;
	screen->text[screen->used] = '\0';
	if (screen->put && *text) {
		screen->put(screen->out, screen->label, text, !margin);
		screen->label = NULL;
		*text = '\0';
	}
	for (unsigned int line = 1; *text; line++) {
		bool cut = line == screen->max_lines && strlen(text) > width;
		size_t length = line_length(text, cut ? width - 4 : width);

		for (char *at = text; (at = memchr(at, '\n', text + length - at));)
			*at = ' ';
		if (screen->out)
			cmdrec_printf(screen->out, "%-*s%.*s%s\n", margin, screen->label ?: "",
				      (int)length, text, cut ? " ..." : "");
		screen->label = NULL;
		screen->lines++;
		if (cut)
			break;
		text += length + strspn(text + length, "\n ");
	}
	screen->used = 0;
}

void cmdrec_end_paragraph(struct cmdrec_screen *screen)
{
	wrap(screen, CMDREC_SCREEN_MARGIN);
}

void cmdrec_end_heading(struct cmdrec_screen *screen)
{
	wrap(screen, 0);
}

void cmdrec_blank_line(struct cmdrec_screen *screen)
{
	if (screen->out && !screen->put)
		cmdrec_puts(screen->out, "\n");
	screen->lines++;
}

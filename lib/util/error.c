// SPDX-License-Identifier: GPL-2.0-or-later
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "util/error.h"

enum cmdrec_status cmdrec_fail(struct cmdrec_error *err, enum cmdrec_status status,
			       const char *format, ...)
{
	char text[sizeof(err->text)]; /* the old text may be one of the arguments */
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	memcpy(err->text, text, strlen(text) + 1);
	return status;
}

// SPDX-License-Identifier: GPL-2.0-or-later
/* What the protocol decoders share. */
#include <stdarg.h>
#include <stdio.h>

#include "proto/util.h"

const char *cmdrec_namef(char buf[CMDREC_NAME_MAX], const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(buf, CMDREC_NAME_MAX, format, args);
	va_end(args);
	return buf;
}

void cmdrec_taskfile_gather(struct cmdrec_taskfile *tf, const uint8_t *bytes, size_t len,
			    const uint8_t at[sizeof(*tf)], bool extended)
{
	uint8_t *reg = (uint8_t *)tf;

	for (size_t i = 0; i < sizeof(*tf); i++)
		reg[i] = at[i] && at[i] < len ? bytes[at[i]] : 0;
	if (!extended)
		tf->hob_feature = tf->hob_nsect = tf->hob_lbal = tf->hob_lbam = tf->hob_lbah = 0;
}

void cmdrec_put_raw_line(struct cmdrec_out *out, const char *label, const void *bytes, size_t size)
{
	if (!size)
		return;
	cmdrec_printf(out, RAW_LABEL, label);
	cmdrec_put_hex(out, bytes, size);
	cmdrec_putc(out, '\n');
}

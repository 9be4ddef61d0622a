// SPDX-License-Identifier: GPL-2.0-or-later
/* Bytes as the report carries them: deflated, and then in base64. report/data.js undoes both. */
#include <stdlib.h>
#include <zlib.h>

#include "format/html.h"

#define LEVEL 3 /* of zlib's: higher ones take much longer, for a file that is hardly smaller */

static void put_base64(struct cmdrec_out *out, const uint8_t *data, size_t size)
{
	static const char digits[] =
		"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

	for (size_t at = 0; at < size; at += 3) {
		size_t len = MIN(size - at, 3);
		char group[4] = { '=', '=', '=', '=' };
		uint32_t bits = 0;

		for (size_t i = 0; i < len; i++)
			bits |= data[at + i] << (16 - 8 * i);
		for (size_t i = 0; i <= len; i++)
			group[i] = digits[bits >> (18 - 6 * i) & 0x3f];
		cmdrec_put(out, group, sizeof(group));
	}
}

void cmdrec_html_blob(struct cmdrec_out *out, const char *name, size_t value, const void *data,
		      size_t size)
{
	uLongf deflated_size = compressBound(size);
	uint8_t *deflated = malloc(deflated_size);

	if (deflated && compress2(deflated, &deflated_size, data, size, LEVEL) == Z_OK) {
		cmdrec_printf(out, "<script type=\"text/plain\" data-%s=\"%zu\">", name, value);
		put_base64(out, deflated, deflated_size);
		cmdrec_puts(out, "</script>\n");
	} else {
		cmdrec_out_of_memory(out);
	}
	free(deflated);
}

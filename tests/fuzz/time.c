// SPDX-License-Identifier: GPL-2.0-or-later
/* Fuzzes --since and --until. The input is their two values, with a NUL between them. */
#include <stdlib.h>
#include <string.h>

#include "../host/synth.h"
#include "query/moment.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static struct cmdrec_capture *cap;
	char *text = calloc(1, size + 2), *until;
	struct cmdrec_query query = { 0 };
	struct cmdrec_moment moment;
	struct cmdrec_error err;
	struct cmdrec_view view;

	if (!cap) {
		struct synth *s = synth_create();

		cap = synth_capture(s);
		synth_destroy(s);
	}
	memcpy(text, data, size);
	until = text + strlen(text) + 1;
	query.since = cmdrec_parse_moment(text, &moment) ? NULL : text;
	query.until = cmdrec_parse_moment(until, &moment) ? NULL : until;
	query.latest_wall_ns = size % 2 ? SYNTH_WALL : 0;
	cmdrec_times_miss(&query, cap, &err);
	if (!cmdrec_view_init(&view, &query, cap, &err))
		cmdrec_view_deinit(&view);
	free(text);
	return 0;
}

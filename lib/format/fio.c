// SPDX-License-Identifier: GPL-2.0-or-later
/* --format fio: one device's commands as a version 3 I/O log. */
#include <inttypes.h>

#include "format/fio.h"

/* Not the device's own name: on another day or machine that is another disk. */
#define FILE_NAME "TARGET"

static void put_step(struct cmdrec_out *out, const struct cmdrec_step *step, uint64_t time_us)
{
	static const char *const actions[CMDREC_OPS] = {
		[CMDREC_OP_READ] = "read",
		[CMDREC_OP_WRITE] = "write",
		[CMDREC_OP_FLUSH] = "sync",
		[CMDREC_OP_DISCARD] = "trim",
	};
	uint64_t done = 0;

	do {
		cmdrec_printf(out, "%" PRIu64 " " FILE_NAME " %s %" PRIu64 " %" PRIu64 "\n",
			      time_us, actions[step->op], step->offset + done,
			      MIN(step->bytes - done, CMDREC_PIECE_MAX));
		done += CMDREC_PIECE_MAX;
	} while (done < step->bytes && !out->error);
}

void cmdrec_fio_log(const struct cmdrec_step *steps, size_t count, struct cmdrec_out *out)
{
	/* fio takes time 0 to mean none, and would drop the gap that follows it. */
	uint64_t time_us = 1;

	cmdrec_puts(out, "fio version 3 iolog\n1 " FILE_NAME " add\n1 " FILE_NAME " open\n");
	for (size_t i = 0; i < count; i++) {
		time_us = 1 + (steps[i].time_ns - steps[0].time_ns) / 1000;
		put_step(out, &steps[i], time_us);
	}
	cmdrec_printf(out, "%" PRIu64 " " FILE_NAME " close\n", time_us);
}

static enum cmdrec_status fio_write(const struct cmdrec_view *view, struct cmdrec_out *out,
				    struct cmdrec_error *err)
{
	unsigned int ops = CMDREC_READS | (view->style->writes ? CMDREC_CHANGES : 0);
	struct cmdrec_pattern pattern;
	enum cmdrec_status status = cmdrec_pattern_init(&pattern, view, ops, err);

	if (status != CMDREC_DONE)
		return status;
	cmdrec_fio_log(pattern.steps, pattern.count, out);
	cmdrec_pattern_deinit(&pattern);
	return CMDREC_DONE;
}

const struct cmdrec_format cmdrec_format_fio = { .name = "fio", .write = fio_write };

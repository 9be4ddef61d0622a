// SPDX-License-Identifier: GPL-2.0-or-later
/* --format fio: one device's commands as a version 3 I/O log. */
#include <inttypes.h>

#include "pattern.h"

/* Not the device's own name: on another day or machine that is another disk. */
#define FILE_NAME "TARGET"

/* fio takes time 0 to mean none, and would drop the gap that follows it. */
static uint64_t log_time(const struct cmdrec_step *step)
{
	return step->time_ns / 1000 + 1;
}

static void put_line(struct cmdrec_out *out, const struct cmdrec_step *piece)
{
	static const char *const actions[CMDREC_OPS] = {
		[CMDREC_OP_READ] = "read",
		[CMDREC_OP_WRITE] = "write",
		[CMDREC_OP_FLUSH] = "sync",
		[CMDREC_OP_DISCARD] = "trim",
	};

	cmdrec_printf(out, "%" PRIu64 " " FILE_NAME " %s %" PRIu64 " %" PRIu64 "\n",
		      log_time(piece), actions[piece->op], piece->offset, piece->bytes);
}

static enum cmdrec_status fio_write(const struct cmdrec_view *view, struct cmdrec_out *out,
				    struct cmdrec_error *err)
{
	unsigned int ops = CMDREC_READS | (view->writes ? CMDREC_CHANGES : 0);
	struct cmdrec_pattern pattern;
	enum cmdrec_status status = cmdrec_pattern_init(&pattern, view, ops, err);

	if (status != CMDREC_DONE)
		return status;
	cmdrec_puts(out, "fio version 3 iolog\n1 " FILE_NAME " add\n1 " FILE_NAME " open\n");
	cmdrec_pattern_write(&pattern, out, put_line);
	cmdrec_printf(out, "%" PRIu64 " " FILE_NAME " close\n",
		      log_time(&pattern.steps[pattern.count - 1]));
	cmdrec_pattern_deinit(&pattern);
	return CMDREC_DONE;
}

const struct cmdrec_format cmdrec_format_fio = { .name = "fio", .write = fio_write };

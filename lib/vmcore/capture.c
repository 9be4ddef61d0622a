// SPDX-License-Identifier: GPL-2.0-or-later
/* Parses what is written of a dump, and blames the dump for whatever is wrong with it. */
#include "capture/stream.h"
#include "vmcore/memory.h"

static int feed(void *reader, const void *data, size_t size)
{
	struct cmdrec_error ignored; /* cmdrec_reader_finish() gives it again */

	cmdrec_reader_feed(reader, data, size, &ignored);
	return 0;
}

enum cmdrec_status cmdrec_dump_capture(struct cmdrec_capture **cap, cmdrec_dump_fn *write,
				       const void *dump, struct cmdrec_error *err)
{
	struct cmdrec_out out = { .write = feed, .context = cmdrec_reader_create(NULL, NULL) };
	enum cmdrec_status written, parsed = CMDREC_FAILED;
	struct cmdrec_error cause;

	*cap = NULL;
	if (!out.context)
		return cmdrec_fail(err, CMDREC_FAILED, "out of memory");
	written = write(dump, &out, &cause);
	cmdrec_flush(&out);
	if (written == CMDREC_FAILED)
		*err = cause;
	else
		parsed = cmdrec_reader_finish(out.context, cap, err);
	cmdrec_reader_destroy(out.context);
	if (!*cap)
		return parsed;

	/* The parser's own message names a byte of a capture that nobody has seen. */
	if (parsed && !(*cap)->info.losses[CMDREC_LOSS_DUMP])
		return cmdrec_fail(err, parsed,
				   "the dump is damaged: some of cmdrec's memory is invalid");
	if (!written)
		return parsed;
	(*cap)->damaged = true;
	*err = cause;
	return written;
}

// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Fuzzes the reading of a saved log. The input is its text. Whatever is kept must be harmless to
 * print, and must come back unchanged from a saved capture.
 */
#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "../host/synth.h"
#include "log/read.h"

static struct cmdrec_capture *one_failure(void)
{
	struct synth *s = synth_create();
	struct cmdrec_device_info *sda = synth_ata(s, "sda", 1);
	struct cmdrec_record *rec = synth_io(s, sda, CMDREC_OP_READ, 900 * SEC, MS, 16, 8);
	struct cmdrec_capture *cap;

	synth_fill_medium_error(rec, synth_fail(s, rec, CMDREC_ERROR, 1), 16);
	synth_nvme(s, "nvme0n1", 0);
	synth_holder(s, sda, 0, synth_md(s, "md0"));
	cap = synth_capture(s);
	synth_destroy(s);
	return cap;
}

static int append(void *context, const void *buf, size_t size)
{
	struct cmdrec_vector *bytes = context;

	memcpy(cmdrec_vector_room(bytes, size, 1), buf, size);
	bytes->count += size;
	return 0;
}

static struct cmdrec_capture *save_and_read(struct cmdrec_capture *cap)
{
	static const struct cmdrec_options opts = { .format = &cmdrec_format_bin };
	struct cmdrec_vector bytes = { 0 };
	struct cmdrec_out out = { .write = append, .context = &bytes };
	struct cmdrec_error err;

	if (cmdrec_run(&opts, cap, &out, &err) || synth_read(&cap, bytes.data, bytes.count, &err))
		abort();
	free(bytes.data);
	return cap;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static struct cmdrec_capture *cap; /* each reading replaces its log */
	struct cmdrec_capture *saved;
	const struct cmdrec_log_line *chosen[3];
	struct cmdrec_error err;

	cap = cap ?: one_failure();
	cmdrec_log_read_text(cap, (const char *)data, size,
			     size % 8 ? CMDREC_LOG_OF_USER : CMDREC_LOG_OF_DUMP, &err);
	cmdrec_log_about(cap, cap->devices[0], 0, CMDREC_NEVER, chosen, 3);
	saved = save_and_read(cap);
	assert(saved->log.count == cap->log.count);
	for (size_t i = 0; i < cap->log.count; i++) {
		assert(!strpbrk(cap->log.lines[i].text, "\033\n\r\b\t"));
		assert(!strcmp(saved->log.lines[i].text, cap->log.lines[i].text));
	}
	cmdrec_capture_free(saved);
	return 0;
}

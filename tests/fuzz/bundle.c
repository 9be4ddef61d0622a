// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Fuzzes the walk through an archive, and what is done with many captures: those that it holds are
 * joined, whatever their boots, and are summarised. Their checksums are mended on the way.
 */
#include <stdlib.h>
#include <string.h>

#include "../host/synth.h"
#include "capture/bundle.h"
#include "capture/join.h"
#include "format/summary.h"

#define CAPTURE_MAX 65536
#define PARTS_MAX   8

struct bytes {
	struct cmdrec_source source;
	const uint8_t *data;
	size_t left;
};

static struct cmdrec_joiner *joiner;
static struct cmdrec_summary summary;
static size_t parts;

static ssize_t read_bytes(struct cmdrec_source *source, void *buf, size_t size)
{
	struct bytes *bytes = (struct bytes *)source;

	size = MIN(size, bytes->left);
	memcpy(buf, bytes->data, size);
	bytes->data += size;
	bytes->left -= size;
	return (ssize_t)size;
}

static int discard(void *context, const void *buf, size_t size)
{
	(void)context;
	(void)buf;
	(void)size;
	return 0;
}

static void run(const struct cmdrec_format *format, struct cmdrec_capture *cap)
{
	const struct cmdrec_options opts = { .format = format, .style.summary = &summary };
	struct cmdrec_out out = { .write = discard };
	struct cmdrec_error err;

	cmdrec_run(&opts, cap, &out, &err);
}

static void take_file(void *context, const char *name, const struct cmdrec_start *start,
		      struct cmdrec_source *rest)
{
	static uint8_t data[CAPTURE_MAX];
	struct cmdrec_capture *cap;
	struct cmdrec_error err;
	size_t size = start->size;

	(void)context;
	(void)name;
	memcpy(data, start->bytes, size);
	size += cmdrec_source_fill(rest, data + size, sizeof(data) - size);
	synth_mend_checksums(data, size);
	synth_read(&cap, data, size, &err);
	if (cap && parts++ < PARTS_MAX) {
		joiner = joiner ?: cmdrec_joiner_create();
		cmdrec_joiner_add(joiner, cap);
		run(&cmdrec_format_summary, cap);
	}
	cmdrec_capture_free(cap);
}

static void take_fault(void *context, const char *name, const char *cause)
{
	(void)context;
	(void)name;
	(void)cause;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const struct cmdrec_bundle_visitor visitor = { take_file, take_fault, NULL };
	struct cmdrec_style style = { .json = size % 3 == 1, .csv = size % 3 == 2 };
	struct bytes bytes = { { read_bytes }, data, size };
	struct cmdrec_out out = { .write = discard };
	struct cmdrec_capture *cap;
	struct cmdrec_error err;

	joiner = NULL;
	parts = 0;
	summary = (struct cmdrec_summary){ 0 };
	cmdrec_bundle_walk(&bytes.source, "input", &visitor, &err);
	cap = joiner ? cmdrec_joiner_finish(joiner) : NULL;
	if (cap) {
		run(&cmdrec_format_triage, cap);
		run(&cmdrec_format_csv, cap);
	}
	cmdrec_capture_free(cap);
	cmdrec_write_summary(&summary, &style, &out, &err);
	cmdrec_summary_deinit(&summary);
	return 0;
}

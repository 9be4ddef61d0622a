// SPDX-License-Identifier: GPL-2.0-or-later
/* Reads a synthetic capture back, as cmdrec-dump would. */
#include <assert.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../host/synth.h"
#include "capture/stream.h"
#include "capture/writer.h"

#define ARGS_MAX 64

unsigned int synth_columns;

static int write_stream(void *stream, const void *buf, size_t size)
{
	return fwrite(buf, 1, size, stream) == size ? 0 : -EIO;
}

/* Closes @stream. */
static void write_whole(const struct synth *s, FILE *stream)
{
	struct cmdrec_out out = { .write = write_stream, .context = stream };

	assert(stream);
	synth_write_body(s, &out);
	cmdrec_write_section(&out, CMDREC_SEC_END, NULL, 0);
	if (cmdrec_flush(&out) || fclose(stream))
		abort();
}

void *synth_bytes(const struct synth *s, size_t *size)
{
	char *bytes;

	write_whole(s, open_memstream(&bytes, size));
	return bytes;
}

void synth_save(const struct synth *s, const char *path)
{
	write_whole(s, fopen(path, "w"));
}

void synth_mend_checksums(uint8_t *data, size_t size)
{
	struct cmdrec_section section;

	for (size_t at = sizeof(struct cmdrec_file_header); at + sizeof(section) <= size;
	     at += sizeof(section) + section.length) {
		memcpy(&section, data + at, sizeof(section));
		if (section.length % 8 || section.length > size - at - sizeof(section))
			return;
		section.checksum = cmdrec_checksum(section.type, data + at + sizeof(section),
						   section.length);
		memcpy(data + at, &section, sizeof(section));
	}
}

enum cmdrec_status synth_read(struct cmdrec_capture **cap, const void *bytes, size_t size,
			      struct cmdrec_error *err)
{
	struct cmdrec_reader *reader = cmdrec_reader_create(NULL, NULL);
	enum cmdrec_status status;

	assert(reader);
	cmdrec_reader_feed(reader, bytes, size, err);
	status = cmdrec_reader_finish(reader, cap, err);
	cmdrec_reader_destroy(reader);
	return status;
}

struct cmdrec_capture *synth_capture(const struct synth *s)
{
	struct cmdrec_capture *cap;
	struct cmdrec_error err;
	size_t size;
	void *bytes = synth_bytes(s, &size);

	if (synth_read(&cap, bytes, size, &err)) {
		printf("Bail out! %s\n", err.text);
		exit(1);
	}
	free(bytes);
	return cap;
}

static enum cmdrec_status run(const void *bytes, size_t size, char *args, struct cmdrec_out *out,
			      struct cmdrec_error *err)
{
	char *argv[ARGS_MAX] = { "cmdrec-dump" };
	struct cmdrec_capture *cap = NULL;
	struct cmdrec_options opts;
	enum cmdrec_status status;
	int argc = 1;

	for (char *word = strtok(args, " "); word && argc < ARGS_MAX - 1; word = strtok(NULL, " "))
		argv[argc++] = word;
	status = cmdrec_options_parse(&opts, CMDREC_TOOL_DUMP, argc, argv, NULL, err);
	opts.style.columns = synth_columns;
	if (!status)
		status = synth_read(&cap, bytes, size, err);
	if (cap)
		status = cmdrec_run(&opts, cap, out, err);
	cmdrec_capture_free(cap);
	return status;
}

const struct synth_result *synth_run_bytes(const void *bytes, size_t size, const char *args)
{
	static struct synth_result result;
	char *words = strdup(args), *old = result.text; /* @bytes may be the last result */
	struct cmdrec_out out = { .write = write_stream };

	out.context = open_memstream(&result.text, &result.size);
	assert(words && out.context);
	result.err.text[0] = '\0';
	result.status = run(bytes, size, words, &out, &result.err);
	fclose(out.context);
	free(words);
	free(old);
	return &result;
}

const struct synth_result *synth_run(const struct synth *s, const char *args)
{
	size_t size;
	void *bytes = synth_bytes(s, &size);
	const struct synth_result *result = synth_run_bytes(bytes, size, args);

	free(bytes);
	return result;
}

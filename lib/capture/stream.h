/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads a capture piece by piece, as a stream that never ends must be read. */
#ifndef CMDREC_LIB_STREAM_H
#define CMDREC_LIB_STREAM_H

#include "capture/capture.h"

struct cmdrec_reader;

/*
 * Called at each INFO section that closes a batch. @cap is always the same object and its devices
 * keep their addresses and indexes, but its entries are this batch's alone, and last until the
 * call returns. @missed counts the records lost since the last call. Any status but CMDREC_DONE
 * stops the reader, and is what cmdrec_reader_feed() returns.
 */
typedef enum cmdrec_status cmdrec_batch_fn(void *context, struct cmdrec_capture *cap,
					   uint64_t missed, struct cmdrec_error *err);

/* With @batch, memory stays bounded; without it, all is kept to the end. NULL if out of memory. */
struct cmdrec_reader *cmdrec_reader_create(cmdrec_batch_fn *batch, void *context);
void cmdrec_reader_destroy(struct cmdrec_reader *reader);

/*
 * Takes any number of bytes. Damage that the reader can step over is CMDREC_DONE for now. After
 * any other status further bytes are ignored, and cmdrec_reader_finish() has the last word.
 */
enum cmdrec_status cmdrec_reader_feed(struct cmdrec_reader *reader, const void *data, size_t size,
				      struct cmdrec_error *err);

/*
 * Closes a batch now, even an empty one, if the first INFO has been read. A stream says nothing
 * while the disks are idle: call this after the first read, to check -d and print the heading.
 */
enum cmdrec_status cmdrec_reader_flush(struct cmdrec_reader *reader, struct cmdrec_error *err);

/* The latest INFO section; zeros until there has been one. */
const struct cmdrec_info *cmdrec_reader_info(const struct cmdrec_reader *reader);

/* The rest of the input cannot be had. That is damage, unless the capture is already whole. */
void cmdrec_reader_fail(struct cmdrec_reader *reader, const char *cause);

/*
 * Makes the capture when the input has ended; the reader is still to be destroyed. With a batch
 * function, that gets what is left and @cap is NULL.
 */
enum cmdrec_status cmdrec_reader_finish(struct cmdrec_reader *reader, struct cmdrec_capture **cap,
					struct cmdrec_error *err);

#endif

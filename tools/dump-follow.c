// SPDX-License-Identifier: GPL-2.0-or-later
/* -f: prints commands as they end, a batch of the stream at a time. */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "dump-wait.h"
#include "capture/stream.h"
#include "log/read.h"
#include "util/vector.h"

#define BEFORE_MAX 10000

/* A copy of an item, kept for -B after its batch is gone. */
struct held {
	struct cmdrec_item item;
	struct cmdrec_record rec;
	struct cmdrec_detail detail;
};

/* -A and -B for one device. They reach across batches, so the selection cannot do them. */
struct context {
	uint64_t owed;	   /* commands still to print after the last match */
	struct held *held; /* a ring of the last -B commands that were not printed */
	uint64_t head, tail;
};

struct follower {
	const struct cmdrec_options *opts;
	struct cmdrec_query query; /* for each batch: the options' own, without -A and -B */
	uint64_t after, before;
	struct cmdrec_awaited awaited;
	struct cmdrec_output output;
	struct cmdrec_vector contexts; /* of struct context, by device index */
	struct cmdrec_view view;       /* of the latest batch */
	struct cmdrec_listing list;
	int kmsg;	/* with --log: the kernel's log, or a negative errno */
	bool has_lines; /* that has something to read */
	bool opened, begun;
	uint64_t missed;
	uint64_t delivered_ns; /* everything that ended before this has been read */
};

static struct context *context_at(const struct follower *f, size_t index)
{
	return (struct context *)f->contexts.data + index;
}

static void put_item(struct follower *f, const struct cmdrec_item *item)
{
	f->opts->format->item(&f->list, item);
}

static bool hold_back(struct follower *f, struct context *context, const struct cmdrec_item *item)
{
	struct held *held;

	if (!context->held)
		context->held = calloc(f->before, sizeof(*held));
	if (!context->held)
		return false;
	held = &context->held[context->head++ % f->before];
	context->tail += context->head - context->tail > f->before;
	held->item = *item;
	held->rec = *item->rec;
	held->item.rec = &held->rec;
	if (item->detail) {
		held->detail = *item->detail;
		held->item.detail = &held->detail;
	}
	if (item->name == item->name_buf)
		held->item.name = held->item.name_buf;
	if (item->about == item->about_buf)
		held->item.about = held->item.about_buf;
	return true;
}

static bool put_in_context(struct follower *f, const struct cmdrec_item *item, bool match)
{
	struct context *context = item->device ? context_at(f, item->device->index) : NULL;

	if (match) {
		while (f->before && context && context->tail < context->head)
			put_item(f, &context->held[context->tail++ % f->before].item);
		if (context)
			context->owed = f->after;
		put_item(f, item);
		return true;
	}
	if (!context || item->is_event || !f->view.device_selected[item->device->index])
		return true;
	if (!context->owed)
		return !f->before || hold_back(f, context, item);
	context->owed--;
	put_item(f, item);
	return true;
}

static bool put_batch(struct follower *f)
{
	const struct cmdrec_view *view = &f->view;
	struct cmdrec_item item;
	bool ok = true;

	while (ok && f->contexts.count < view->cap->device_count)
		ok = cmdrec_vector_push(&f->contexts, sizeof(struct context));
	for (size_t i = 0, next = 0; ok && i < view->cap->count; i++) {
		bool match = next < view->count && view->selected[next] == i;

		next += match;
		if (!match && !f->after && !f->before)
			continue;
		cmdrec_listing_lines(&f->list, view->cap->entries[i].time_ns);
		cmdrec_decode(view->cap, i, &item);
		ok = put_in_context(f, &item, match);
	}
	cmdrec_listing_lines(&f->list, CMDREC_NEVER);
	f->list.next_line = 0;
	if (f->opts->format->pause)
		f->opts->format->pause(&f->list);
	return ok;
}

/* Opening empties the file, so callers wait until the input is known to be a capture. */
static enum cmdrec_status open_output(struct follower *f, struct cmdrec_error *err)
{
	unsigned int flags = CMDREC_OUTPUT_DIRECT |
			     (f->opts->format->binary ? CMDREC_OUTPUT_BINARY : 0);
	enum cmdrec_status status = cmdrec_output_open(&f->output, f->opts->output, flags, err);

	f->opened = !status;
	return status;
}

static enum cmdrec_status select_batch(struct follower *f, struct cmdrec_capture *cap,
				       struct cmdrec_error *err)
{
	struct cmdrec_view view;
	enum cmdrec_status status;

	if (f->opts->live && !f->begun)
		cmdrec_add_live_mounts(cap);
	cmdrec_note_awaited(&f->awaited, &f->query.devices, cap);
	status = cmdrec_view_init(&view, &f->query, cap, err);
	if (status)
		return status;
	if (f->begun)
		cmdrec_view_deinit(&f->view);
	f->view = view;
	f->view.style = &f->opts->style;
	if (!f->begun)
		status = cmdrec_listing_begin(&f->list, err);
	f->begun = true;
	return status;
}

static enum cmdrec_status on_batch(void *context, struct cmdrec_capture *cap, uint64_t missed,
				   struct cmdrec_error *err)
{
	struct follower *f = context;
	enum cmdrec_status status = f->opened ? CMDREC_DONE : open_output(f, err);

	if (f->opts->live && f->opts->style.log)
		cmdrec_kmsg_read(cap, f->kmsg);
	if (!f->begun || cap->log.info.flags & CMDREC_LOG_OVERRUN)
		cmdrec_warn_of_log(f->opts, cap);
	if (!status)
		status = select_batch(f, cap, err);
	if (status)
		return status;
	f->missed += missed;
	f->delivered_ns = cap->info.time_ns;
	if (cap->info.flags & CMDREC_INFO_STREAM)
		f->list.delivered_ns = f->delivered_ns;
	if (missed)
		f->opts->format->loss(&f->list, missed);
	if (!put_batch(f))
		return cmdrec_fail(err, CMDREC_FAILED, "out of memory for -A and -B");
	cmdrec_flush(&f->output.out);
	return CMDREC_DONE;
}

/* An idle stream says nothing, but the intervals of --stats end all the same. */
static void tick(struct follower *f, uint64_t now_ns)
{
	f->list.delivered_ns = now_ns;
	f->opts->format->pause(&f->list);
	cmdrec_flush(&f->output.out);
}

/* Returns whether there is something to read. A pipe whose reader has left is noticed at once. */
static bool await_input(struct follower *f, int fd)
{
	struct pollfd fds[] = { { .fd = fd, .events = POLLIN },
				{ .fd = f->opened ? f->output.fd : -1 },
				{ .fd = f->begun ? f->kmsg : -1, .events = POLLIN } };
	bool ticks = f->opts->live && f->opts->view && f->begun;

	while (!cmdrec_stopping() && !f->output.out.error) {
		int ready = cmdrec_wait(fds, 3, ticks ? 1 : -1);

		if (ready > 0)
			break;
		if (ticks && !ready && !cmdrec_stopping())
			tick(f, cmdrec_now_ns());
	}
	f->has_lines = fds[2].revents;
	if (fds[1].revents)
		f->output.out.error = -EPIPE;
	return !f->output.out.error && !cmdrec_stopping();
}

/* Sets *@size to what was read: 0 at the end, and -1 if there is nothing yet. */
static enum cmdrec_status read_some(struct follower *f, struct cmdrec_reader *reader, int fd,
				    ssize_t *size, struct cmdrec_error *err)
{
	static char buf[1 << 18];
	enum cmdrec_status status;

	*size = read(fd, buf, sizeof(buf));
	if (*size < 0 && errno != EAGAIN)
		return cmdrec_fail(err, CMDREC_FAILED, "cannot read the stream: %m");
	if (*size <= 0)
		return CMDREC_DONE;
	status = cmdrec_reader_feed(reader, buf, *size, err);
	/* Show the heading and check -d at once, without waiting for the first command. */
	if (!status && !f->begun && poll(&(struct pollfd){ fd, POLLIN, 0 }, 1, 0) == 0)
		status = cmdrec_reader_flush(reader, err);
	return status;
}

/* Ends the input. A device that is still awaited can no longer appear, which is an error. */
static enum cmdrec_status finish(struct follower *f, struct cmdrec_reader *reader,
				 enum cmdrec_status status, struct cmdrec_error *err)
{
	struct cmdrec_capture *none;

	status = cmdrec_reader_finish(reader, &none, err) ?: status;
	if (f->opts->live || (status && status != CMDREC_DAMAGED))
		return status;
	for (size_t i = 0; i < f->query.devices.count; i++)
		if (!f->awaited.found[i])
			return cmdrec_fail(err, CMDREC_USAGE,
					   "unknown device '%.128s': the input ended without it",
					   f->query.devices.arg[i]);
	return status;
}

static enum cmdrec_status read_until_stopped(struct follower *f, struct cmdrec_reader *reader,
					     int fd, struct cmdrec_error *err)
{
	enum cmdrec_status status = CMDREC_DONE;
	ssize_t size = 1;
	uint64_t stop_ns;

	while (!status && size && await_input(f, fd)) {
		status = read_some(f, reader, fd, &size, err);
		/* The kernel may speak when no command ends, and so when no batch would come. */
		if (!status && size < 0 && f->has_lines)
			status = cmdrec_reader_flush(reader, err);
	}
	if (status || !size)
		return finish(f, reader, status, err);
	/* Whatever ended before the signal is still owed to the user. */
	stop_ns = cmdrec_now_ns();
	while (f->opts->live && !status && !f->output.out.error && f->delivered_ns < stop_ns) {
		status = read_some(f, reader, fd, &size, err);
		if (size <= 0)
			break;
	}
	return status;
}

static enum cmdrec_status follow(struct follower *f, int fd, struct cmdrec_error *err)
{
	struct cmdrec_reader *reader = cmdrec_reader_create(on_batch, f);
	enum cmdrec_status status;

	if (!reader)
		return cmdrec_fail(err, CMDREC_FAILED, "out of memory");
	cmdrec_catch_stop();
	status = read_until_stopped(f, reader, fd, err);
	if (f->begun) {
		f->view.count = 0; /* its entries are gone */
		if (f->list.state)
			cmdrec_listing_end(&f->list);
		cmdrec_view_deinit(&f->view);
	}
	cmdrec_reader_destroy(reader);
	for (size_t i = 0; i < f->contexts.count; i++)
		free(context_at(f, i)->held);
	free(f->contexts.data);
	if (f->missed)
		warnx("missed %" PRIu64 " records, which were overwritten before they were read",
		      f->missed);
	return status;
}

static enum cmdrec_status open_input(int *fd, const struct cmdrec_options *opts,
				     struct cmdrec_error *err)
{
	if (opts->live)
		return cmdrec_live_open(fd, "stream", O_NONBLOCK, err);
	*fd = strcmp(opts->operands[0], "-") ? open(opts->operands[0], O_RDONLY) : STDIN_FILENO;
	if (*fd < 0)
		return cmdrec_fail(err, CMDREC_FAILED, "cannot open %s: %m", opts->operands[0]);
	return CMDREC_DONE;
}

enum cmdrec_status cmdrec_follow(const struct cmdrec_options *opts, struct cmdrec_error *err)
{
	struct follower f = {
		.opts = opts,
		.query = opts->query,
		.list = { .format = opts->format, .view = &f.view, .out = &f.output.out },
		.after = opts->query.after,
		.before = opts->query.before
	};
	enum cmdrec_status status;
	int fd;

	if (f.before > BEFORE_MAX)
		return cmdrec_fail(err, CMDREC_USAGE, "with -f, -B is at most %d", BEFORE_MAX);
	f.query.after = f.query.before = 0;
	status = open_input(&fd, opts, err);
	if (status)
		return status;
	f.kmsg = opts->live && opts->style.log ? cmdrec_kmsg_follow() : -EBADF;
	if (opts->live || !opts->output)
		status = open_output(&f, err);
	if (!status)
		status = follow(&f, fd, err);
	if (f.opened)
		status = cmdrec_output_close(&f.output, status, err);
	if (f.kmsg >= 0)
		close(f.kmsg);
	close(fd);
	return status;
}

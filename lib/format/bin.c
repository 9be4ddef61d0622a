// SPDX-License-Identifier: GPL-2.0-or-later
/* Saves a view as a capture: each record once, in one ring, with all that decoding it took. */
#include <stdlib.h>

#include "capture/item.h"
#include "capture/stack.h"
#include "format/format.h"
#include "capture/writer.h"

struct saver {
	const struct cmdrec_view *view;
	struct cmdrec_ring_writer ring;
	uint64_t position;
	bool counting; /* nothing is written */
	bool *wanted;  /* by device index */
};

static void save_info(const struct cmdrec_view *view, struct cmdrec_out *out)
{
	const struct cmdrec_capture *cap = view->cap;
	struct cmdrec_info info = cap->info;

	if (cmdrec_view_is_partial(view))
		info.flags |= CMDREC_INFO_SELECTED;
	if (cap->damaged)
		info.flags |= CMDREC_INFO_DAMAGED;
	cmdrec_write_header(out);
	cmdrec_write_section(out, CMDREC_SEC_INFO, &info, sizeof(info));
	cmdrec_write_section(out, CMDREC_SEC_HOOKS, cap->hooks,
			     cap->hook_count * sizeof(*cap->hooks));
}

static bool want_above(struct saver *saver, const struct cmdrec_device *device)
{
	struct cmdrec_vector layers = { 0 };
	bool ok = cmdrec_stack_above(saver->view->cap, device, 0, CMDREC_EVER, &layers);

	for (size_t i = 0; i < layers.count; i++)
		saver->wanted[((struct cmdrec_layer *)layers.data)[i].device->index] = true;
	free(layers.data);
	return ok;
}

/* With -d: the devices named, what is stacked on them, and those that a saved record belongs to. */
static bool want_devices(struct saver *saver)
{
	const struct cmdrec_view *view = saver->view;
	const struct cmdrec_capture *cap = view->cap;

	for (size_t i = 0; i < cap->device_count; i++)
		saver->wanted[i] = !view->some_devices || view->device_selected[i];
	for (size_t i = 0; view->some_devices && i < view->count; i++) {
		const struct cmdrec_device *device =
			cmdrec_device_by_id(cap, cap->entries[view->selected[i]].rec->device);

		if (device)
			saver->wanted[device->index] = true;
	}
	for (size_t i = 0; view->some_devices && i < cap->device_count; i++)
		if (view->device_selected[i] && !want_above(saver, cap->devices[i]))
			return false;
	return true;
}

static void save_devices(struct saver *saver, struct cmdrec_out *out)
{
	const struct cmdrec_capture *cap = saver->view->cap;

	for (size_t i = 0; i < cap->device_count; i++) {
		struct cmdrec_device_info info = cap->devices[i]->info;

		info.complete_ns = cap->devices[i]->complete_ns;
		if (saver->wanted[i] && info.kind)
			cmdrec_write_section(out, CMDREC_SEC_DEVICE, &info, sizeof(info));
	}
}

static void save_cell(struct saver *saver, union cmdrec_cell cell)
{
	cell.rec.seq = cmdrec_seq(saver->position++);
	if (!saver->counting)
		cmdrec_write_cell(&saver->ring, &cell);
}

static void save_anchors(struct saver *saver)
{
	const struct cmdrec_vector *vector = &saver->view->cap->anchors;
	const struct cmdrec_timed_anchor *anchors = vector->data;

	for (size_t i = 0; i < vector->count; i++)
		save_cell(saver, (union cmdrec_cell){ .rec = { .time_ns = anchors[i].time_ns,
							       .kind = CMDREC_KIND_ANCHOR,
							       .anchor = anchors[i].clocks } });
}

static void save_entry(struct saver *saver, size_t index)
{
	const struct cmdrec_record *rec = saver->view->cap->entries[index].rec;
	struct cmdrec_item item;

	cmdrec_decode(saver->view->cap, index, &item);
	/* The link is in the earlier attempt's detail. Without that attempt, save the link alone. */
	if (item.retry_of.time_ns && !(item.inferred & CMDREC_INFERRED_RETRY_OF) &&
	    cmdrec_view_row(saver->view, cmdrec_find(saver->view->cap, item.retry_of)) < 0)
		save_cell(saver, (union cmdrec_cell){ .detail = { .device = rec->device,
								  .time_ns = item.retry_of.time_ns,
								  .cpu = item.retry_of.cpu,
								  .kind = CMDREC_KIND_DETAIL,
								  .next_ns = rec->time_ns,
								  .next_cpu = rec->cpu } });
	if (cmdrec_detail_of(saver->view->cap, rec))
		save_cell(saver, *cmdrec_cell_of(cmdrec_detail_of(saver->view->cap, rec)));
	save_cell(saver, *cmdrec_cell_of(rec));
}

/* Nobody can tell whether they hold what a selection or a redaction is meant to leave out. */
static void save_unknown_sections(const struct cmdrec_view *view, struct cmdrec_out *out)
{
	const struct cmdrec_vector *bytes = &view->cap->unknown_sections;

	if (bytes->count && !cmdrec_view_is_partial(view) &&
	    !(view->cap->info.flags & CMDREC_INFO_REDACTED))
		cmdrec_put(out, bytes->data, bytes->count);
}

static void save_cells(struct saver *saver)
{
	const struct cmdrec_view *view = saver->view;

	saver->position = 0;
	save_anchors(saver);
	for (size_t i = 0; i < view->count; i++)
		save_entry(saver, view->selected[i]);
}

static enum cmdrec_status bin_write(const struct cmdrec_view *view, struct cmdrec_out *out,
				    struct cmdrec_error *err)
{
	const struct cmdrec_capture *cap = view->cap;
	struct cmdrec_ring_info ring = { .kind = CMDREC_RING_SAVED, .complete_ns = cap->since_ns };
	struct saver saver = { .view = view,
			       .wanted = calloc(cap->device_count + 1, sizeof(bool)) };

	if (!saver.wanted || !want_devices(&saver)) {
		free(saver.wanted);
		return cmdrec_fail(err, CMDREC_FAILED, "out of memory");
	}
	save_info(view, out);
	save_devices(&saver, out);
	cmdrec_write_context(out, cap, saver.wanted);
	cmdrec_write_log(&cap->log, view->line_selected, out);
	save_unknown_sections(view, out);
	/* The ring begins with its count of cells, by which a reader can tell that some are lost. */
	saver.counting = true;
	save_cells(&saver);
	saver.counting = false;
	ring.head = saver.position;
	cmdrec_write_ring(&saver.ring, out, &ring);
	save_cells(&saver);
	cmdrec_write_ring_end(&saver.ring);
	cmdrec_write_section(out, CMDREC_SEC_END, NULL, 0);
	free(saver.wanted);
	return CMDREC_DONE;
}

const struct cmdrec_format cmdrec_format_bin = {
	.name = "bin",
	.binary = true,
	.write = bin_write,
};

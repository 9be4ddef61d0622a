// SPDX-License-Identifier: GPL-2.0-or-later
/* Reading the module's own files, and looking into its memory. */
#include <err.h>

#include "inside.h"

#define READ_BYTES 65536

static struct file stream = { .f_flags = O_NONBLOCK };

static void read_all(struct file *file, struct rig_bytes *to, void (*between)(size_t so_far))
{
	ssize_t size = 0;

	to->size = 0;
	do {
		to->size += size;
		if (between)
			between(to->size);
		if (to->room < to->size + READ_BYTES) {
			to->room = 2 * (to->size + READ_BYTES);
			to->data = realloc(to->data, to->room);
		}
		size = to->data ? cmdrec_export_read(file, to->data + to->size, READ_BYTES, NULL) :
				  -ENOMEM;
	} while (size > 0);
	if (size && size != -EAGAIN)
		errx(1, "read: %s", strerror(-size));
}

void rig_snapshot_slowly(struct rig_bytes *to, void (*between)(size_t so_far))
{
	struct file file = {};

	if (cmdrec_ring_open(NULL, &file))
		errx(1, "cannot open the ring");
	read_all(&file, to, between);
	cmdrec_export_release(NULL, &file);
}

void rig_snapshot(struct rig_bytes *to)
{
	rig_snapshot_slowly(to, NULL);
}

size_t rig_buffer_bytes(void)
{
	return cmdrec_export_bytes();
}

void rig_stream_open(void)
{
	if (cmdrec_stream_open(NULL, &stream))
		errx(1, "cannot open the stream");
}

void rig_stream_read(struct rig_bytes *to)
{
	shim_work->function(shim_work);
	read_all(&stream, to, NULL);
}

void rig_stream_close(void)
{
	cmdrec_stream_release(NULL, &stream);
}

uint64_t rig_root(void)
{
	return (unsigned long)&cmdrec_root;
}

bool rig_peek(void *context, uint64_t address, void *page)
{
	if (address == rig_root())
		memcpy(memset(page, 0, PAGE_SIZE), &cmdrec_root, sizeof(cmdrec_root));
	else if (address - (unsigned long)shim_arena < shim_arena_used)
		memcpy(page, (void *)address, PAGE_SIZE);
	else
		return false;
	return true;
}

uint64_t rig_written(unsigned int cpu)
{
	return cmdrec_ring_head(cmdrec_ring_of_cpu(cpu));
}

bool rig_read_cell(unsigned int cpu, uint64_t position, union cmdrec_cell *cell)
{
	return cmdrec_ring_read(cmdrec_ring_of_cpu(cpu), position, cell) == CMDREC_READ_OK;
}

bool rig_read_slot(const struct rig_request *rq, union cmdrec_cell *cell)
{
	return cmdrec_table_peek(rq, cell);
}

bool rig_changed(void)
{
	static struct cmdrec_root root;
	static size_t size;
	static char *copy;

	if (size == shim_arena_used && !memcmp(copy, shim_arena, size) &&
	    !memcmp(&root, &cmdrec_root, sizeof(root)))
		return false;
	if (size != shim_arena_used)
		copy = realloc(copy, shim_arena_used);
	if (!copy)
		err(1, "realloc");
	size = shim_arena_used;
	memcpy(copy, shim_arena, size);
	root = cmdrec_root;
	return true;
}

int rig_ended(void)
{
	return atomic_read(&cmdrec_ended);
}

unsigned int rig_slots_of(const struct rig_request *rq)
{
	unsigned int count = 0;

	for (u32 i = 0; i < cmdrec_root.slot_count; i++)
		count += cmdrec_table.keys[i] == rq;
	return count;
}

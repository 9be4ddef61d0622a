// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Which pages a dump holds, and where it was cut. libkdumpfile reads zeros past the end of a file,
 * which would hide the loss and could tear a record. Both formats store pages in order of physical
 * address, so one address divides what is there from what is not.
 */
#include <elf.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "vmcore.h"

/* The compressed format: a header, a sub-header and bitmaps in whole blocks, then descriptors. */
#define COMPRESSED_MAGIC "KDUMP   "
#define LAYOUT_OFFSET	 428
#define NOTES_OFFSET	 48 /* in the sub-header: their offset, then their size */

struct layout {
	uint32_t block_size;
	uint32_t sub_header_blocks;
	uint32_t bitmap_blocks;
};

struct page_descriptor {
	uint64_t offset;
	uint32_t size;
	uint32_t flags;
	uint64_t page_flags;
};

static bool read_at(int fd, void *buf, size_t size, uint64_t offset)
{
	return pread(fd, buf, size, (off_t)offset) == (ssize_t)size;
}

bool cmdrec_vmcore_bytes(const struct cmdrec_vmcore *core, uint64_t offset, void *buf, size_t size)
{
	return read_at(core->fd, buf, size, offset);
}

/* The next segment of that type from *@index on. */
static bool next_segment(int fd, uint32_t type, uint64_t *index, Elf64_Phdr *segment)
{
	Elf64_Shdr section;
	Elf64_Ehdr header;
	uint64_t count;

	if (!read_at(fd, &header, sizeof(header), 0))
		return false;
	count = header.e_phnum;
	if (count == PN_XNUM && read_at(fd, &section, sizeof(section), header.e_shoff))
		count = section.sh_info;
	while (*index < count && read_at(fd, segment, sizeof(*segment),
					 header.e_phoff + (*index)++ * sizeof(*segment)))
		if (segment->p_type == type)
			return true;
	return false;
}

void cmdrec_vmcore_find_notes(const struct cmdrec_vmcore *core, uint64_t *start, uint64_t *end)
{
	uint64_t index = 0, notes[2];
	Elf64_Phdr segment;

	if (core->elf && next_segment(core->fd, PT_NOTE, &index, &segment)) {
		*start = segment.p_offset;
		*end = *start + segment.p_filesz;
	} else if (!core->elf &&
		   read_at(core->fd, notes, sizeof(notes), core->page_size + NOTES_OFFSET)) {
		*start = notes[0];
		*end = *start + notes[1];
	}
}

static bool next_in_bitmap(const struct cmdrec_vmcore *core, struct cmdrec_pages *run)
{
	kdump_addr_t first = run->end / core->page_size, end;
	uint64_t previous = run->end;

	if (kdump_bmp_find_set(core->pages, &first))
		return false;
	end = first;
	if (kdump_bmp_find_clear(core->pages, &end))
		return false;
	run->start = first * core->page_size;
	run->end = end * core->page_size;
	return run->start >= previous && run->end > run->start;
}

/*
 * Moves @run, at first zeros, to the next pages that the file claims. False after the last.
 *
 * libkdumpfile's bitmap of an ELF dump stops short at the kernel's image, a segment in a segment.
 */
static bool next_run(const struct cmdrec_vmcore *core, struct cmdrec_pages *run)
{
	Elf64_Phdr segment;

	if (!core->elf)
		return next_in_bitmap(core, run);
	if (!next_segment(core->fd, PT_LOAD, &run->index, &segment))
		return false;
	run->start = roundup(segment.p_paddr, CMDREC_PAGE);
	run->end = MAX(run->start, segment.p_paddr + segment.p_filesz);
	return true;
}

bool cmdrec_scan_next(struct cmdrec_scan *scan, uint64_t *physical)
{
	const struct cmdrec_vmcore *core = scan->core;

	while (scan->run.start >= MIN(scan->run.end, core->cut_at))
		if (!next_run(core, &scan->run))
			return false;
	if (scan->done >= core->size)
		return false;
	*physical = scan->run.start;
	scan->run.start += CMDREC_PAGE;
	scan->done += CMDREC_PAGE;
	cmdrec_progress(&scan->progress, scan->done, core->size);
	return true;
}

static uint64_t elf_cut(int fd, uint64_t file_size)
{
	uint64_t cut = CMDREC_NO_ADDRESS, held;
	Elf64_Phdr segment;

	for (uint64_t index = 0; next_segment(fd, PT_LOAD, &index, &segment);) {
		held = file_size - MIN(file_size, segment.p_offset);
		if (held < segment.p_filesz)
			cut = MIN(cut, (segment.p_paddr + held) / CMDREC_PAGE * CMDREC_PAGE);
	}
	return cut;
}

/* The physical address of the page that is stored as number @index. */
static uint64_t page_address(const struct cmdrec_vmcore *core, uint64_t index)
{
	uint64_t skip = index * core->page_size;

	for (struct cmdrec_pages run = {}; next_run(core, &run); skip -= run.end - run.start)
		if (skip < run.end - run.start)
			return run.start + skip;
	return CMDREC_NO_ADDRESS;
}

/* Looks back from the last page for one that is whole, and not the page that all zeros share. */
static uint64_t compressed_cut(const struct cmdrec_vmcore *core, uint64_t file_size)
{
	uint64_t count = core->size / core->page_size, cut = count, descriptors, zeros;
	char magic[sizeof(COMPRESSED_MAGIC) - 1];
	struct page_descriptor page;
	struct layout layout;

	if (!read_at(core->fd, magic, sizeof(magic), 0) ||
	    memcmp(magic, COMPRESSED_MAGIC, sizeof(magic)) != 0 ||
	    !read_at(core->fd, &layout, sizeof(layout), LAYOUT_OFFSET))
		return CMDREC_NO_ADDRESS;
	descriptors = (1ULL + layout.sub_header_blocks + layout.bitmap_blocks) * layout.block_size;
	zeros = descriptors + count * sizeof(page);
	if (zeros > file_size)
		return 0;

	for (uint64_t i = count; i--;) {
		if (!read_at(core->fd, &page, sizeof(page), descriptors + i * sizeof(page)) ||
		    page.offset < zeros || page.offset > file_size ||
		    page.size > file_size - page.offset)
			cut = i;
		else if (page.offset != zeros)
			break;
	}
	return page_address(core, cut);
}

void cmdrec_vmcore_measure(struct cmdrec_vmcore *core, uint64_t file_size)
{
	for (struct cmdrec_pages run = {}; next_run(core, &run);)
		core->size += run.end - run.start;
	core->cut_at = core->elf ? elf_cut(core->fd, file_size) : compressed_cut(core, file_size);
	core->cut |= core->cut_at != CMDREC_NO_ADDRESS;
}

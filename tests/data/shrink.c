// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * usage: shrink VMCORE >SMALL
 *
 * Reduces a copy of /proc/vmcore to its notes and the pages that reading cmdrec's history touches.
 */
#include <elf.h>
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "../../tools/vmcore.h"

#define FILE_PAGES_MAX (1 << 20)
#define SEGMENTS_MAX   4096

static bool touched[FILE_PAGES_MAX], watching;
static Elf64_Phdr kept[SEGMENTS_MAX];
static size_t kept_count;

/* Stands in for the C library's, to see what libkdumpfile reads. */
__attribute__((visibility("default"))) ssize_t pread(int fd, void *buf, size_t size, off_t offset)
{
	if (watching && offset / CMDREC_PAGE < FILE_PAGES_MAX)
		touched[offset / CMDREC_PAGE] = true;
	return syscall(SYS_pread64, fd, buf, size, offset);
}

static bool open_dump(struct cmdrec_vmcore *core, const char *path, struct cmdrec_error *error)
{
	return !cmdrec_vmcore_prepare(core, path, error) && !cmdrec_vmcore_open(core, error);
}

static void read_history(const char *path)
{
	struct cmdrec_vmcore core;
	struct cmdrec_memory memory = { cmdrec_vmcore_peek, &core, 0, UINT64_MAX };
	struct cmdrec_capture *cap;
	struct cmdrec_error error = { "no cmdrec" };

	/* The search passes over other modules, which are not to be kept. */
	if (!open_dump(&core, path, &error) || !cmdrec_memory_find(&memory))
		errx(1, "%s", error.text);

	watching = true;
	if (!open_dump(&core, path, &error) || cmdrec_memory_capture(&cap, &memory, &error))
		errx(1, "%s", error.text);
	watching = false;
}

static void get(int fd, void *buf, size_t size, uint64_t offset)
{
	if (pread(fd, buf, size, (off_t)offset) != (ssize_t)size)
		errx(1, "cannot read the vmcore");
}

static void keep(Elf64_Phdr segment, uint64_t skip, uint64_t size)
{
	if (kept_count == SEGMENTS_MAX)
		errx(1, "too many pages; load cmdrec with smaller sizes");
	segment.p_offset += skip;
	segment.p_vaddr += skip;
	segment.p_paddr += skip;
	segment.p_filesz = segment.p_memsz = size;
	kept[kept_count++] = segment;
}

static void choose(int fd, const Elf64_Ehdr *header)
{
	Elf64_Phdr segment;

	for (size_t i = 0; i < header->e_phnum; i++) {
		get(fd, &segment, sizeof(segment), header->e_phoff + i * sizeof(segment));
		if (segment.p_type == PT_NOTE) {
			keep(segment, 0, segment.p_filesz);
			continue;
		}
		for (uint64_t at = 0; at < segment.p_filesz; at += CMDREC_PAGE)
			if (touched[(segment.p_offset + at) / CMDREC_PAGE % FILE_PAGES_MAX])
				keep(segment, at, CMDREC_PAGE);
	}
}

static void write_core(int fd, Elf64_Ehdr header)
{
	uint64_t offset = sizeof(header) + kept_count * sizeof(*kept);

	header.e_phoff = sizeof(header);
	header.e_phnum = kept_count;
	fwrite(&header, sizeof(header), 1, stdout);
	for (size_t i = 0; i < kept_count; i++) {
		Elf64_Phdr segment = kept[i];

		segment.p_offset = offset;
		offset += segment.p_filesz;
		fwrite(&segment, sizeof(segment), 1, stdout);
	}
	for (size_t i = 0; i < kept_count; i++) {
		char *bytes = malloc(kept[i].p_filesz);

		get(fd, bytes, kept[i].p_filesz, kept[i].p_offset);
		fwrite(bytes, kept[i].p_filesz, 1, stdout);
		free(bytes);
	}
}

int main(int argc, char **argv)
{
	Elf64_Ehdr header;

	if (argc != 2 || !freopen(argv[1], "r", stdin))
		errx(2, "usage: shrink VMCORE >SMALL");
	read_history(argv[1]);
	get(fileno(stdin), &header, sizeof(header), 0);
	choose(fileno(stdin), &header);
	write_core(fileno(stdin), header);
	return ferror(stdout) || fclose(stdout);
}

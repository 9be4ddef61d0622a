/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A kernel dump, opened through libkdumpfile. Messages here leave the file's name to the caller. */
#ifndef CMDREC_VMCORE_H
#define CMDREC_VMCORE_H

#include <libkdumpfile/kdumpfile.h>

#include "vmcore/paging.h"

#define CMDREC_FLAT_MAGIC "makedumpfile"

struct cmdrec_vmcore {
	int fd;		    /* of the file, or of its temporary copy */
	uint64_t given;	    /* bytes that the file holds, once unpacked */
	uint64_t substance; /* the same, without the runs of zeros that a compressor hid */
	bool elf;
	kdump_ctx_t *kdump;
	addrxlat_ctx_t *xlat;
	addrxlat_sys_t *system; /* NULL if the cut has taken what it is set up from */
	/* In place of .system, if a CPU's registers gave the page tables; else 0. */
	uint64_t top_entry;
	unsigned int address_bits;
	kdump_bmp_t *pages;  /* those that the file claims to hold */
	uint64_t page_size;  /* the kernel's */
	uint64_t size;	     /* of those pages */
	uint64_t lost_table; /* the last page table that could not be read, by what it maps */
	bool cut;
	uint64_t cut_at; /* the physical address from which it lacks them, or CMDREC_NO_ADDRESS */
};

/* A file that is read from start to end, and unpacked if it is compressed. */
struct cmdrec_unpacker {
	bool compressed;
	off_t offset;	   /* in the file */
	uint64_t unpacked; /* bytes that were handed out */
	bool done;	   /* there are no more */
	bool cut;	   /* because the compressed data stops short */
	const char *fault; /* or for this reason; else NULL */

	/* The rest is private. */
	int fd;
	bool ended; /* the file has */
	struct archive *archive;
	struct gzFile_s *gzip; /* used instead, if it is not NULL */
	const void *next;      /* the .left bytes that are ready */
	size_t left;
	char buf[65536];
};

struct cmdrec_pages {
	uint64_t start, end; /* physical addresses */
	uint64_t index;	     /* of the next ELF segment */
};

/* A line on standard error, if that is a terminal. */
struct cmdrec_progress {
	const char *doing;
	unsigned int percent;
};

/* Goes through the pages that a dump holds. Set .core and .progress.doing, and zero the rest. */
struct cmdrec_scan {
	const struct cmdrec_vmcore *core;
	struct cmdrec_progress progress;
	struct cmdrec_pages run; /* .start is the next page */
	uint64_t done;
};

struct cmdrec_salvage {
	const struct cmdrec_vmcore *core;
	struct cmdrec_paging paging;
	uint64_t root_page, directory; /* physical addresses */
	struct cmdrec_root root;
};

/* dump-vmcore-packed.c. Deinit follows even an init that failed, and leaves @fd open. */
bool cmdrec_unpacker_init(struct cmdrec_unpacker *in, int fd);
void cmdrec_unpacker_deinit(struct cmdrec_unpacker *in);
/* Returns fewer than @size bytes only at the end. */
size_t cmdrec_unpack(struct cmdrec_unpacker *in, void *buf, size_t size);

/* dump-vmcore-copy.c. Begins @core, with a file that libkdumpfile can seek in. */
enum cmdrec_status cmdrec_vmcore_prepare(struct cmdrec_vmcore *core, const char *path,
					 struct cmdrec_error *err);

/* dump-vmcore-file.c. Comes next. What the two acquire lasts until the process ends. */
enum cmdrec_status cmdrec_vmcore_open(struct cmdrec_vmcore *core, struct cmdrec_error *err);
/* The physical address, by the dump's page tables, or CMDREC_NO_ADDRESS. */
uint64_t cmdrec_vmcore_translate(struct cmdrec_vmcore *core, uint64_t address);
/* Within one CMDREC_PAGE. */
bool cmdrec_vmcore_physical(const struct cmdrec_vmcore *core, uint64_t address, void *buf,
			    size_t size);
/* The .read of a struct cmdrec_paging. */
bool cmdrec_vmcore_entry(const void *core, uint64_t physical, uint64_t *entry);
/* A cmdrec_peek_fn. */
bool cmdrec_vmcore_peek(void *core, uint64_t address, void *page);

/* dump-vmcore-qemu.c. For a dump without VMCOREINFO: sets .top_entry and .address_bits. */
enum cmdrec_status cmdrec_vmcore_use_registers(struct cmdrec_vmcore *core,
					       struct cmdrec_error *err);

/* dump-vmcore.c. Finds cmdrec, and goes on as a cmdrec_dump_fn does. */
enum cmdrec_status cmdrec_vmcore_write(struct cmdrec_vmcore *core, struct cmdrec_out *out,
				       struct cmdrec_error *err);

/* dump-vmcore-layout.c. Sets .size, .cut and .cut_at. */
void cmdrec_vmcore_measure(struct cmdrec_vmcore *core, uint64_t file_size);
/* Reads the file itself. */
bool cmdrec_vmcore_bytes(const struct cmdrec_vmcore *core, uint64_t offset, void *buf, size_t size);
/* Where the file has its ELF notes. Leaves both as they are if it has none. */
void cmdrec_vmcore_find_notes(const struct cmdrec_vmcore *core, uint64_t *start, uint64_t *end);
/* Sets @physical to the next page before the cut, and shows progress. False after the last. */
bool cmdrec_scan_next(struct cmdrec_scan *scan, uint64_t *physical);

/* dump-vmcore-salvage.c. False unless @root_page is shown to hold the root that was running. */
bool cmdrec_salvage_init(struct cmdrec_salvage *salvage, const struct cmdrec_vmcore *core,
			 uint64_t root_page);
/* A cmdrec_peek_fn. */
bool cmdrec_salvage_peek(void *context, uint64_t address, void *page);

/* dump-progress.c */
void cmdrec_progress(struct cmdrec_progress *progress, uint64_t done, uint64_t total);
void cmdrec_progress_end(const struct cmdrec_progress *progress);

#endif

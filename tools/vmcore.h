/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A kernel dump, opened through libkdumpfile. Messages here leave the file's name to the caller. */
#ifndef CMDREC_VMCORE_H
#define CMDREC_VMCORE_H

#include <libkdumpfile/kdumpfile.h>

#include "vmcore/paging.h"

struct cmdrec_vmcore {
	int fd;
	bool elf;
	kdump_ctx_t *kdump;
	addrxlat_ctx_t *xlat;
	addrxlat_sys_t *system; /* NULL if the cut has taken what it is set up from */
	kdump_bmp_t *pages;	/* those that the file claims to hold */
	uint64_t page_size;	/* the kernel's */
	uint64_t size;		/* of those pages */
	uint64_t lost_table;	/* the last page table that could not be read, by what it maps */
	bool cut;
	uint64_t cut_at; /* the physical address from which it lacks them, or CMDREC_NO_ADDRESS */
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

/* dump-vmcore-file.c. What it acquires lasts until the process ends. */
enum cmdrec_status cmdrec_vmcore_open(struct cmdrec_vmcore *core, const char *path,
				      struct cmdrec_error *err);
/* The physical address, by the dump's page tables, or CMDREC_NO_ADDRESS. */
uint64_t cmdrec_vmcore_translate(struct cmdrec_vmcore *core, uint64_t address);
/* Within one CMDREC_PAGE. */
bool cmdrec_vmcore_physical(const struct cmdrec_vmcore *core, uint64_t address, void *buf,
			    size_t size);
/* A cmdrec_peek_fn. */
bool cmdrec_vmcore_peek(void *core, uint64_t address, void *page);

/* dump-vmcore-flat.c. If the dump is flattened, replaces .fd with that of an ordinary copy. */
enum cmdrec_status cmdrec_vmcore_unflatten(struct cmdrec_vmcore *core, struct cmdrec_error *err);

/* dump-vmcore.c. Finds cmdrec, and goes on as a cmdrec_dump_fn does. */
enum cmdrec_status cmdrec_vmcore_write(struct cmdrec_vmcore *core, struct cmdrec_out *out,
				       struct cmdrec_error *err);

/* dump-vmcore-layout.c. Sets .size, .cut and .cut_at. */
void cmdrec_vmcore_measure(struct cmdrec_vmcore *core, uint64_t file_size);
/* Moves @run, at first zeros, to the next pages that the file claims. False after the last. */
bool cmdrec_vmcore_next_run(const struct cmdrec_vmcore *core, struct cmdrec_pages *run);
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

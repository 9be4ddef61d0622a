/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Turns the module's memory, as a vmcore holds it, into a capture. None of it is trusted. */
#ifndef CMDREC_LIB_MEMORY_H
#define CMDREC_LIB_MEMORY_H

#include "capture/capture.h"
#include "cmdrec_memory.h"

/* The unit of reading and of loss, whatever the kernel's page size. */
#define CMDREC_PAGE 4096

/* Reads the CMDREC_PAGE bytes at an aligned kernel address. False if the dump lacks them. */
typedef bool cmdrec_peek_fn(void *context, uint64_t address, void *page);

struct cmdrec_memory {
	cmdrec_peek_fn *peek;
	void *context;
	uint64_t root; /* the address of the struct cmdrec_root */
	/* The most that the dump can hold: it stops forged page tables from multiplying records. */
	uint64_t size;
};

/*
 * Sets .root if the root is where x86-64 maps modules. That takes a moment, whatever the size of
 * the dump.
 */
bool cmdrec_memory_find(struct cmdrec_memory *memory);

/* Like cmdrec_capture_read(). */
enum cmdrec_status cmdrec_memory_capture(struct cmdrec_capture **cap,
					 const struct cmdrec_memory *memory,
					 struct cmdrec_error *err);

/*
 * The same in steps, for the bytes themselves. They are made as they are read, so the first INFO
 * section cannot know the time or the losses, and a last one replaces it.
 */
struct cmdrec_walk;

enum cmdrec_status cmdrec_walk_open(struct cmdrec_walk **walk, const struct cmdrec_memory *memory,
				    struct cmdrec_error *err);
ssize_t cmdrec_walk_read(void *walk, void *buf, size_t size); /* a cmdrec_read_fn */
void cmdrec_walk_free(struct cmdrec_walk *walk);

#endif

/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Turns the module's memory, as a vmcore holds it, into a capture. None of it is trusted. */
#ifndef CMDREC_LIB_MEMORY_H
#define CMDREC_LIB_MEMORY_H

#include "capture/capture.h"
#include "cmdrec_memory.h"
#include "util/out.h"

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

/* Reads the root's page, in any layout, into all of @root but .hooks. Fails if it is impossible. */
enum cmdrec_status cmdrec_root_parse(struct cmdrec_root *root, const char page[CMDREC_PAGE],
				     struct cmdrec_error *err);

/*
 * Writes a dump's history to @out, in the capture format. CMDREC_DAMAGED means that the dump lacks
 * some of it, and CMDREC_FAILED that nothing written is of use.
 */
typedef enum cmdrec_status cmdrec_dump_fn(const void *dump, struct cmdrec_out *out,
					  struct cmdrec_error *err);

/* A cmdrec_dump_fn for a struct cmdrec_memory. */
enum cmdrec_status cmdrec_memory_write(const void *memory, struct cmdrec_out *out,
				       struct cmdrec_error *err);

/* Makes a capture from what @write writes, as it is written, so that it is never held twice. */
enum cmdrec_status cmdrec_dump_capture(struct cmdrec_capture **cap, cmdrec_dump_fn *write,
				       const void *dump, struct cmdrec_error *err);

static inline enum cmdrec_status cmdrec_memory_capture(struct cmdrec_capture **cap,
						       const struct cmdrec_memory *memory,
						       struct cmdrec_error *err)
{
	return cmdrec_dump_capture(cap, cmdrec_memory_write, memory, err);
}

#endif

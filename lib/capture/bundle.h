/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Walks through a bundle: a tar or zip archive, compressed or not, and the archives within it. */
#ifndef CMDREC_LIB_BUNDLE_H
#define CMDREC_LIB_BUNDLE_H

#include <stdint.h>

#include "capture/source.h"
#include "util/error.h"

/* The manual states these. A bundle may unpack to so many MiB, and so many times its size more. */
#define CMDREC_BUNDLE_FREE_MIB	  512
#define CMDREC_BUNDLE_RATIO_MAX	  100
#define CMDREC_BUNDLE_MEMBERS_MAX 100000
#define CMDREC_BUNDLE_DEPTH_MAX	  4

/* How a file begins, once it is unpacked. */
struct cmdrec_start {
	uint8_t bytes[4096];
	size_t size;
};

/* Reads the beginning of @source. If that is no bundle, fills in @start as far as it can. */
bool cmdrec_is_bundle(struct cmdrec_source *source, struct cmdrec_start *start);

/* @name is for messages only, as in "ticket.zip: web17/a.cmdrec". It is never opened. */
struct cmdrec_bundle_visitor {
	/* A file that is no bundle, unpacked. Its beginning has been read from @rest already. */
	void (*file)(void *context, const char *name, const struct cmdrec_start *start,
		     struct cmdrec_source *rest);
	/* A member that could not be read to its end, though the walk goes on. */
	void (*fault)(void *context, const char *name, const char *cause);
	void *context;
};

/*
 * Visits each file in @source, or @source itself if it is no bundle. Returns CMDREC_FAILED if it is
 * past a limit, and then stops at once.
 */
enum cmdrec_status cmdrec_bundle_walk(struct cmdrec_source *source, const char *name,
				      const struct cmdrec_bundle_visitor *visitor,
				      struct cmdrec_error *err);

#endif

// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * usage: reread VMCORE
 *
 * Reads a filtered dump in the order that makes libkdumpfile 0.5.1 to 0.5.4 fault: more pages than
 * it caches, then one that was filtered out, then one that it has just dropped from its cache.
 */
#include <err.h>
#include <string.h>

#include "../../tools/vmcore.h"

#define CACHED_PAGES 1024

int main(int argc, char **argv)
{
	char first[CMDREC_PAGE], page[CMDREC_PAGE];
	struct cmdrec_vmcore core;
	struct cmdrec_scan scan = { .core = &core };
	struct cmdrec_error error;
	uint64_t address = 0, dropped = 0;

	if (argc != 2)
		errx(2, "usage: reread VMCORE");
	if (cmdrec_vmcore_prepare(&core, argv[1], &error) || cmdrec_vmcore_open(&core, &error))
		errx(1, "%s", error.text);

	for (int left = 4 * CACHED_PAGES; left; left--) {
		if (!cmdrec_scan_next(&scan, &address) ||
		    !cmdrec_vmcore_physical(&core, address, page, sizeof(page)))
			errx(1, "the dump has too few pages");
		if (left == CACHED_PAGES + 1) {
			dropped = address;
			memcpy(first, page, sizeof(page));
		}
	}
	if (cmdrec_vmcore_physical(&core, scan.run.end, page, sizeof(page)))
		errx(1, "a page that was filtered out could be read");
	if (!cmdrec_vmcore_physical(&core, dropped, page, sizeof(page)) ||
	    memcmp(first, page, sizeof(page)) != 0)
		errx(1, "a page does not read the same again");
	return 0;
}

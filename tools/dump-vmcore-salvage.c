// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Reads cmdrec's memory from a cut dump of x86-64 that has lost the top of its page tables. That
 * is in the kernel's image, which KASLR puts anywhere, while cmdrec and the tables below the top
 * are allocated early and low. So the page upper directory of vmalloc space is searched for.
 *
 * A page is that directory, and the root is the running one, if together they lead to the clock
 * tick that the root says is its last, and that tick came just before the crash.
 */
#include <stdlib.h>
#include <sys/param.h>

#include "util/spell.h"
#include "vmcore.h"

#define DIRECTORY_SHIFT 39 /* one page upper directory maps 512 GiB */

/* A tick comes every second, unless its timer is on a CPU that has locked up. */
#define TICK_AGE_MAX_S 60

static uint64_t translate(const struct cmdrec_salvage *salvage, uint64_t address)
{
	if ((address ^ salvage->root.now.cells) >> DIRECTORY_SHIFT)
		return CMDREC_NO_ADDRESS;
	return cmdrec_paging_follow(&salvage->paging, salvage->directory | CMDREC_ENTRY_PRESENT,
				    DIRECTORY_SHIFT, address);
}

static bool leads_to_last_tick(const struct cmdrec_salvage *salvage, uint64_t crash_s)
{
	const struct cmdrec_ring *now = &salvage->root.now;
	uint64_t last = now->head - 1, tick_s;
	struct cmdrec_record tick;
	uint64_t address = translate(salvage, now->cells + last % now->capacity *
								   salvage->root.layout.cell_size);

	if (!cmdrec_vmcore_physical(salvage->core, address, &tick, sizeof(tick)) ||
	    tick.seq != cmdrec_seq(last) || tick.kind != CMDREC_KIND_ANCHOR)
		return false;
	tick_s = tick.anchor.wall_ns / CMDREC_NS_PER_S;
	return MAX(tick_s, crash_s) - MIN(tick_s, crash_s) <= TICK_AGE_MAX_S;
}

/* A decimal line of VMCOREINFO, or 0. */
static uint64_t noted(const struct cmdrec_vmcore *core, const char *key)
{
	const char *value;

	return kdump_get_string_attr(core->kdump, key, &value) ? 0 : strtoull(value, NULL, 10);
}

bool cmdrec_salvage_init(struct cmdrec_salvage *salvage, const struct cmdrec_vmcore *core,
			 uint64_t root_page)
{
	struct cmdrec_scan scan = { .core = core, .progress.doing = "searching for page tables" };
	uint64_t crash_s = noted(core, "linux.vmcoreinfo.lines.CRASHTIME");
	struct cmdrec_error ignored;
	char page[CMDREC_PAGE];
	bool found = false;

	*salvage = (struct cmdrec_salvage){
		.core = core,
		.paging = { cmdrec_vmcore_entry, core,
			    noted(core, "linux.vmcoreinfo.lines.NUMBER(sme_mask)") },
		.root_page = root_page,
	};
	if (!crash_s || !cmdrec_vmcore_physical(core, root_page, page, sizeof(page)) ||
	    cmdrec_root_parse(&salvage->root, page, &ignored) || !salvage->root.now.capacity)
		return false;
	while (!found && cmdrec_scan_next(&scan, &salvage->directory))
		found = leads_to_last_tick(salvage, crash_s);
	cmdrec_progress_end(&scan.progress);
	return found;
}

bool cmdrec_salvage_peek(void *context, uint64_t address, void *page)
{
	const struct cmdrec_salvage *salvage = context;
	bool is_root = address == salvage->root.self;

	return cmdrec_vmcore_physical(salvage->core,
				      is_root ? salvage->root_page : translate(salvage, address),
				      page, CMDREC_PAGE);
}

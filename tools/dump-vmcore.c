// SPDX-License-Identifier: GPL-2.0-or-later
/* Finds cmdrec's root in a kernel dump, with no debuginfo, and writes the capture that it leads to. */
#include "vmcore.h"

/* Each takes a pass over the dump, and few dumps hold more than one root. */
#define SALVAGES_MAX 4

struct search {
	struct cmdrec_vmcore *core;
	struct cmdrec_memory memory; /* .root is 0 until it is found */
	struct cmdrec_salvage salvage;
	unsigned int salvages;
	bool unloaded; /* a root says that it was */
	bool stray;    /* a root's own address does not lead to it */
};

static bool salvage(struct search *search, uint64_t physical)
{
	if (!search->core->cut || ++search->salvages > SALVAGES_MAX ||
	    !cmdrec_salvage_init(&search->salvage, search->core, physical))
		return false;
	search->memory.peek = cmdrec_salvage_peek;
	search->memory.context = &search->salvage;
	return true;
}

/* Copies of a root, and those of earlier boots, are not where their .self says. */
static void examine(struct search *search, uint64_t physical)
{
	struct cmdrec_root root;
	uint64_t mapped;

	if (!cmdrec_vmcore_physical(search->core, physical, &root,
				    offsetof(struct cmdrec_root, version)))
		return;
	search->unloaded |= root.magic == CMDREC_ROOT_UNLOADED;
	if (root.magic != CMDREC_ROOT_MAGIC)
		return;

	mapped = cmdrec_vmcore_translate(search->core, root.self);
	if (mapped == physical || (mapped == CMDREC_NO_ADDRESS && salvage(search, physical)))
		search->memory.root = root.self;
	else
		search->stray = true;
}

static void search_pages(struct search *search)
{
	struct cmdrec_scan scan = { .core = search->core,
				    .progress.doing = "searching for cmdrec" };
	uint64_t physical;

	while (!search->memory.root && cmdrec_scan_next(&scan, &physical))
		examine(search, physical);
	cmdrec_progress_end(&scan.progress);
}

static const char *why_not_found(const struct search *search)
{
	if (search->core->cut)
		return "the dump is cut, and what is left lacks cmdrec's root or the page tables that lead to it";
	if (search->unloaded)
		return "cmdrec had been unloaded before the dump, and its history freed";
	if (search->stray && search->core->top_entry)
		return "no cmdrec in the kernel that the guest was running; if that was its kdump kernel, "
		       "the guest needs a vmcoreinfo device";
	if (search->stray)
		return "no running cmdrec in this dump: the page tables do not lead to the root that it holds";
	return "no cmdrec in this dump: it was not loaded or had been unloaded, unless the dump is damaged";
}

enum cmdrec_status cmdrec_vmcore_write(struct cmdrec_vmcore *core, struct cmdrec_out *out,
				       struct cmdrec_error *err)
{
	struct search search = { core, .memory = { cmdrec_vmcore_peek, core, 0, core->size } };
	enum cmdrec_status status;

	if (!cmdrec_memory_find(&search.memory))
		search_pages(&search);
	if (!search.memory.root)
		return cmdrec_fail(err, CMDREC_FAILED, "%s", why_not_found(&search));

	status = cmdrec_memory_write(&search.memory, out, err);
	if (status || !core->cut)
		return status;
	return cmdrec_fail(err, CMDREC_DAMAGED,
			   "the dump is cut, but holds all of cmdrec's memory");
}

// SPDX-License-Identifier: GPL-2.0-or-later
/* Finds cmdrec's root in a kernel dump, with no debuginfo, and reads the capture that it leads to. */
#include <sys/param.h>

#include "dump.h"
#include "vmcore.h"

struct search {
	const struct cmdrec_vmcore *core;
	uint64_t root; /* 0 until it is found */
	bool unloaded; /* a root says that it was */
	bool stray;    /* a root's own address does not lead to it */
};

/* Copies of a root, and those of earlier boots, are not where their .self says. */
static void examine(struct search *search, uint64_t physical)
{
	struct cmdrec_root root;

	if (!cmdrec_vmcore_physical(search->core, physical, &root,
				    offsetof(struct cmdrec_root, version)))
		return;
	if (root.magic == CMDREC_ROOT_UNLOADED)
		search->unloaded = true;
	else if (root.magic != CMDREC_ROOT_MAGIC)
		return;
	else if (cmdrec_vmcore_translate(search->core, root.self) == physical)
		search->root = root.self;
	else
		search->stray = true;
}

static void search_pages(struct search *search)
{
	struct cmdrec_progress progress = { .doing = "searching for cmdrec" };
	struct cmdrec_pages run = {};
	uint64_t done = 0;

	while (!search->root && cmdrec_vmcore_next_run(search->core, &run)) {
		uint64_t left = search->core->size - MIN(done, search->core->size);
		uint64_t end = MIN(MIN(run.end, run.start + left), search->core->cut_at);

		for (uint64_t at = run.start; at < end && !search->root; at += CMDREC_PAGE) {
			done += CMDREC_PAGE;
			cmdrec_progress(&progress, done, search->core->size);
			examine(search, at);
		}
	}
	cmdrec_progress_end(&progress);
}

static const char *why_not_found(const struct search *search)
{
	if (search->core->cut)
		return "the dump is cut, and what is left lacks cmdrec's root or the page tables that lead to it";
	if (search->unloaded)
		return "cmdrec had been unloaded before the dump, and its history freed";
	if (search->stray)
		return "no running cmdrec in this dump: the page tables do not lead to the root that it holds";
	return "no cmdrec in this dump: it was not loaded, or had been unloaded";
}

static enum cmdrec_status read_core(struct cmdrec_capture **cap, struct cmdrec_vmcore *core,
				    struct cmdrec_error *err)
{
	struct search search = { .core = core };
	struct cmdrec_memory memory = { cmdrec_vmcore_peek, core, 0, core->size };
	enum cmdrec_status status;

	if (!cmdrec_memory_find(&memory)) {
		search_pages(&search);
		memory.root = search.root;
	}
	if (!memory.root)
		return cmdrec_fail(err, CMDREC_FAILED, "%s", why_not_found(&search));

	status = cmdrec_memory_capture(cap, &memory, err);
	if (status || !core->cut)
		return status;
	(*cap)->damaged = true;
	return cmdrec_fail(err, CMDREC_DAMAGED,
			   "the dump is cut, but holds all of cmdrec's memory");
}

enum cmdrec_status cmdrec_vmcore_read(struct cmdrec_capture **cap, const char *path,
				      struct cmdrec_error *err)
{
	struct cmdrec_vmcore core;
	struct cmdrec_error cause;
	enum cmdrec_status status = cmdrec_vmcore_open(&core, path, &cause);

	if (!status)
		status = read_core(cap, &core, &cause);
	cmdrec_vmcore_close(&core);
	return status ? cmdrec_fail(err, status, "%s: %s", path, cause.text) : status;
}

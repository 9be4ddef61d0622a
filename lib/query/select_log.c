// SPDX-License-Identifier: GPL-2.0-or-later
/* Selects lines of the kernel's log. Only devices and times apply: a line has no opcode or LBA. */
#include <stdlib.h>
#include <string.h>

#include "query/select.h"

/* md and file systems speak only after an incident's last command has ended. */
#define AFTERMATH_NS (2 * CMDREC_NS_PER_S)

bool cmdrec_select_lines(struct cmdrec_view *view)
{
	const struct cmdrec_capture *cap = view->cap;
	uint64_t since_ns = view->since_ns, until_ns = view->until_ns;

	view->line_selected = malloc(cap->log.count + 1);
	if (!view->line_selected)
		return false;
	memset(view->line_selected, true, cap->log.count);
	if (view->some_devices && !cmdrec_log_mark(cap, view->device_selected, view->line_selected))
		return false;
	if (view->query->has_last)
		since_ns = view->count ? MAX(since_ns, cap->entries[view->selected[0]].time_ns) :
					 CMDREC_NEVER;
	if (view->query->incident.number && !view->query->until)
		until_ns += AFTERMATH_NS;
	for (size_t i = 0; i < cap->log.count; i++)
		view->line_selected[i] &= cmdrec_log_is_since(&cap->log.lines[i], since_ns) &&
					  cap->log.lines[i].time_ns <= until_ns;
	return true;
}

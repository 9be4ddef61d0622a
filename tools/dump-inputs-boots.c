// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Says which inputs are of one boot and one load of the module: those with the same boot id and time
 * of loading. A redacted capture has no boot id, and belongs with any that it shares a record with.
 */
#include <stdlib.h>
#include <string.h>

#include "capture/join.h"
#include "capture/stack.h"
#include "inputs.h"
#include "util/map.h"

#define LESSER_FLAGS \
	(CMDREC_INFO_SELECTED | CMDREC_INFO_BRIEF | CMDREC_INFO_DAMAGED | CMDREC_INFO_REDACTED)

static void stop_for_memory(struct cmdrec_inputs *inputs)
{
	cmdrec_inputs_stop(inputs, CMDREC_FAILED, &(struct cmdrec_error){ "out of memory" });
}

/* NULL if it cannot be read. */
static struct cmdrec_capture *read_input(struct cmdrec_inputs *inputs, struct cmdrec_input *input)
{
	struct cmdrec_fd_source range = cmdrec_source_of_range(inputs->spool, input->offset,
							       input->size);
	struct cmdrec_capture *cap;
	enum cmdrec_status status;
	struct cmdrec_error why;

	if (input->size)
		status = cmdrec_capture_read_source(&cap, &range.source, input->name, &why);
	else
		status = cmdrec_capture_read_file(&cap, input->name, &why);
	if (cap && cap->info.loaded_ns != input->loaded_ns) {
		status = cmdrec_fail(&why, CMDREC_FAILED, "%s: it changed while it was being read",
				     input->name);
		cmdrec_capture_free(cap);
		cap = NULL;
	}
	if (status && !input->told)
		cmdrec_inputs_complain(inputs, "%s", why.text);
	input->told |= status;
	return cap;
}

static int by_boot_id(const void *a, const void *b)
{
	const struct cmdrec_input *x = a, *y = b;

	return cmdrec_order(x->loaded_ns, y->loaded_ns) ?:
		       memcmp(x->boot_id, y->boot_id, sizeof(x->boot_id));
}

/* While boots are being found, .boot leads from input to input, up to one that stands for all. */
static size_t leader_of(struct cmdrec_input *list, size_t i)
{
	while (list[i].boot != i)
		i = list[i].boot = list[list[i].boot].boot;
	return i;
}

/* Those with a boot id come last in the list, so the leader has one if any has. */
static void unite(struct cmdrec_input *list, size_t a, size_t b)
{
	size_t low = MIN(leader_of(list, a), leader_of(list, b));
	size_t high = MAX(leader_of(list, a), leader_of(list, b));

	if (!list[low].boot_id[0])
		list[low].boot = high;
}

/* For the inputs from @first to @end, which the module was loaded for at the same nanosecond. */
static void unite_by_records(struct cmdrec_inputs *inputs, size_t first, size_t end)
{
	struct cmdrec_input *list = inputs->list.data;
	struct cmdrec_map holders = { 0 }; /* of the records in those that have no boot id */

	for (size_t i = first; i < end && !inputs->status; i++) {
		struct cmdrec_capture *cap = read_input(inputs, &list[i]);

		for (size_t j = 0; cap && j < cap->count; j++) {
			uint64_t key = cmdrec_fingerprint(cap->entries[j].rec);
			uint32_t holder = cmdrec_map_get(&holders, key);

			if (holder)
				unite(list, holder - 1, i);
			else if (!list[i].boot_id[0] && !cmdrec_map_add(&holders, key, i + 1))
				stop_for_memory(inputs);
		}
		cmdrec_capture_free(cap);
	}
	free(holders.slots);
}

static void find_boots(struct cmdrec_inputs *inputs)
{
	struct cmdrec_input *list = inputs->list.data;
	size_t count = inputs->list.count;

	qsort(list, count, sizeof(*list), by_boot_id);
	for (size_t i = 0; i < count; i++)
		list[i].boot = i && list[i].boot_id[0] && !by_boot_id(&list[i - 1], &list[i]) ?
				       list[i - 1].boot :
				       i;
	for (size_t first = 0, end; first < count; first = end) {
		for (end = first + 1; end < count && list[end].loaded_ns == list[first].loaded_ns;)
			end++;
		if (!list[first].boot_id[0] && end > first + 1)
			unite_by_records(inputs, first, end);
	}
	for (size_t i = 0; i < count; i++) {
		struct cmdrec_input *leader = &list[leader_of(list, i)];

		list[i].boot = leader - list;
		leader->boot_wall_ns = MAX(leader->boot_wall_ns, list[i].wall_ns);
	}
	for (size_t i = 0; i < count; i++)
		list[i].boot_wall_ns = list[list[i].boot].boot_wall_ns;
}

/* Of two captures of one moment, the fuller comes last, and so has the last word. */
static int by_time(const void *a, const void *b)
{
	const struct cmdrec_input *x = a, *y = b;

	return cmdrec_order(x->boot_wall_ns, y->boot_wall_ns) ?:
		       cmdrec_order(x->boot, y->boot)	      ?:
		       cmdrec_order(x->time_ns, y->time_ns)   ?:
		       cmdrec_order(y->flags & CMDREC_INFO_SELECTED, x->flags & CMDREC_INFO_SELECTED) ?:
		       cmdrec_order(y->flags & LESSER_FLAGS, x->flags & LESSER_FLAGS) ?:
		       strcmp(x->name, y->name);
}

size_t cmdrec_inputs_arrange(struct cmdrec_inputs *inputs)
{
	struct cmdrec_input *list = inputs->list.data;
	size_t boots = 0;

	if (!inputs->list.count)
		return 0;
	find_boots(inputs);
	qsort(list, inputs->list.count, sizeof(*list), by_time);
	for (size_t i = 0; i < inputs->list.count; i++)
		boots += !i || list[i].boot != list[i - 1].boot;
	return boots;
}

static struct cmdrec_capture *join(struct cmdrec_inputs *inputs, struct cmdrec_input *parts,
				   size_t count)
{
	struct cmdrec_joiner *joiner = NULL;
	struct cmdrec_capture *cap;

	for (size_t i = 0; i < count && !inputs->status; i++) {
		cap = read_input(inputs, &parts[i]);
		if (cap && !joiner)
			joiner = cmdrec_joiner_create();
		if (cap && joiner)
			cmdrec_joiner_add(joiner, cap);
		else if (cap)
			stop_for_memory(inputs);
		cmdrec_capture_free(cap);
	}
	cap = joiner ? cmdrec_joiner_finish(joiner) : NULL;
	/* One capture may have the devices, and another the parts that tie them together. */
	if (cap && cmdrec_drop_huge_stack(cap))
		cmdrec_inputs_complain(inputs, "%s: " CMDREC_HUGE_STACK, parts[count - 1].name);
	if (joiner && (!cap || cap->out_of_memory))
		stop_for_memory(inputs);
	return cap;
}

struct cmdrec_capture *cmdrec_inputs_read_boot(struct cmdrec_inputs *inputs, size_t *next)
{
	struct cmdrec_input *parts = (struct cmdrec_input *)inputs->list.data + *next;
	size_t count = 1;

	while (*next + count < inputs->list.count && parts[count].boot == parts->boot)
		count++;
	*next += count;
	return count == 1 ? read_input(inputs, parts) : join(inputs, parts, count);
}

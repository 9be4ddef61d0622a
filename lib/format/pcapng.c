// SPDX-License-Identifier: GPL-2.0-or-later
/* --format pcapng: which packets stand for each entry, and their order in time. */
#include <inttypes.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <syslog.h>

#include "format/pcapng.h"
#include "util/queue.h"

#define COMMENT_MAX 2048

struct pcapng {
	const struct cmdrec_capture *cap;
	struct cmdrec_out *out;
	void *flows; /* a search tree */
	uint32_t interfaces;
	struct cmdrec_queue queue; /* entries come in order of issue, so replies wait here */
	/* The packet being built. It and its comment lie just after this structure. */
	struct cmdrec_packet *packet;
	struct cmdrec_words comment;
};

/* Adds to the comment of the packet being built. */
#define say(p, ...) cmdrec_words_add(&(p)->comment, "", __VA_ARGS__)

static void write_until(struct pcapng *p, uint64_t time_ns)
{
	struct cmdrec_packet *packet;

	while ((packet = cmdrec_queue_take(&p->queue, time_ns))) {
		if (packet->flow && packet->flow->wire->number)
			packet->flow->wire->number(&packet->pdu);
		cmdrec_pcapng_packet(p->out, packet);
		free(packet);
	}
}

static struct cmdrec_packet *start_packet(struct pcapng *p, struct cmdrec_flow *flow)
{
	*p->packet = (struct cmdrec_packet){ .flow = flow };
	p->packet->pdu.session = flow ? &flow->session : NULL;
	p->packet->comment[0] = '\0';
	p->comment = (struct cmdrec_words){ p->packet->comment, COMMENT_MAX, 0 };
	return p->packet;
}

static void finish_packet(struct pcapng *p, uint64_t time_ns)
{
	struct cmdrec_packet *copy;

	if (p->packet->pdu.made_up)
		cmdrec_words_add(&p->comment, "; ", "synthetic: %s", p->packet->pdu.made_up);
	p->packet->wall_ns = cmdrec_wall_ns(p->cap, time_ns);
	copy = malloc(sizeof(*copy) + p->comment.used + 1);
	if (copy && cmdrec_queue_add(&p->queue, time_ns,
				     memcpy(copy, p->packet, sizeof(*copy) + p->comment.used + 1)))
		return;
	free(copy);
	cmdrec_out_of_memory(p->out);
}

static int compare_flows(const void *left, const void *right)
{
	const struct cmdrec_flow *a = left, *b = right;

	if (a->device != b->device)
		return a->device < b->device ? -1 : 1;
	return a->wire->port != b->wire->port ? a->wire->port - b->wire->port : a->queue - b->queue;
}

static struct cmdrec_flow *add_flow(struct pcapng *p, const struct cmdrec_flow *key)
{
	struct cmdrec_flow *flow = malloc(sizeof(*flow));

	if (flow && tsearch(memcpy(flow, key, sizeof(*key)), &p->flows, compare_flows))
		return flow;
	free(flow);
	return NULL;
}

static struct cmdrec_flow *find_flow(struct pcapng *p, const struct cmdrec_item *item)
{
	const struct cmdrec_device *device = item->device;
	struct cmdrec_flow key = { .device = device->index, .wire = item->protocol->wire };
	struct cmdrec_flow **found, *flow;

	if (key.wire->connection_per_queue)
		key.queue = item->rec->queue;
	found = tfind(&key, &p->flows, compare_flows);
	flow = found ? *found : add_flow(p, &key);
	if (flow && (!found || memcmp(flow->name, device->info.name, sizeof(flow->name)))) {
		memcpy(flow->name, device->info.name, sizeof(flow->name));
		flow->interface = ++p->interfaces;
		cmdrec_pcapng_interface(p->out, device);
	}
	return flow;
}

static void add_preamble(struct pcapng *p, struct cmdrec_flow *flow, const struct cmdrec_item *item)
{
	struct cmdrec_pdu pdus[2] = { { .session = &flow->session },
				      { .session = &flow->session } };
	size_t count = item->protocol->wire->preamble(pdus, item);

	for (size_t i = 0; i < count; i++) {
		start_packet(p, flow)->pdu = pdus[i];
		finish_packet(p, item->time_ns);
	}
	flow->preamble_sent = count;
}

static void say_entry(struct pcapng *p, const struct cmdrec_item *item)
{
	if (item->device)
		say(p, "%s: ", item->device->name);
	say(p, "%s", item->name);
	if (item->about)
		say(p, " (%s)", item->about);
	if (item->has_extent)
		say(p, " %" PRIu64 "+%" PRIu64, item->extent.lba, item->extent.blocks);
}

static void say_id(struct pcapng *p, const char *what, struct cmdrec_id id)
{
	if (id.time_ns)
		say(p, "; %s %" PRIu64 "-%u", what, id.time_ns, id.cpu);
}

static void say_own_id(struct pcapng *p, const struct cmdrec_item *item)
{
	say_id(p, "id", (struct cmdrec_id){ item->rec->time_ns, item->rec->cpu });
}

static void say_result(struct pcapng *p, const struct cmdrec_item *item)
{
	char words[CMDREC_WORDS_MAX], took[CMDREC_VALUE_MAX];
	const char *result = cmdrec_result_words(item, words);

	if (*result)
		say(p, ": %s", result);
	if (item->has_latency)
		say(p, " after %s", cmdrec_duration_words(took, item->latency_ns));
}

static void say_submitter(struct pcapng *p, const struct cmdrec_item *item)
{
	if (*item->comm)
		say(p, " by %s[%u]%s", item->comm, item->rec->pid,
		    item->inferred & CMDREC_INFERRED_TASK ? " (inferred)" : "");
}

static void say_past(struct pcapng *p, const struct cmdrec_item *item)
{
	char wait[CMDREC_VALUE_MAX];

	say_id(p, item->inferred & CMDREC_INFERRED_RETRY_OF ? "inferred retry of" : "retry of",
	       item->retry_of);
	if (item->skipped)
		say(p, "; after %u more %s, not kept", item->skipped,
		    cmdrec_outcome_name(item->skipped_outcome));
	if (item->wait_ns)
		say(p, "; waited %s", cmdrec_duration_words(wait, item->wait_ns));
}

/* No wire format carries another driver's request, and to invent a SCSI command would mislead. */
static void add_block_request(struct pcapng *p, const struct cmdrec_item *item)
{
	start_packet(p, NULL)->bad = item->bad;
	say_entry(p, item);
	say_submitter(p, item);
	say_result(p, item);
	say_own_id(p, item);
	say_past(p, item);
	finish_packet(p, item->time_ns);
}

static void add_note(struct pcapng *p, const struct cmdrec_item *item, uint64_t time_ns,
		     const char *remark)
{
	start_packet(p, NULL)->bad = item->bad;
	say_entry(p, item);
	say(p, "%s", remark);
	say_result(p, item);
	say_own_id(p, item);
	say_id(p, "about", item->cause);
	finish_packet(p, time_ns);
}

static void add_request(struct pcapng *p, struct cmdrec_flow *flow, const struct cmdrec_item *item,
			const struct cmdrec_raw *raw)
{
	const struct cmdrec_record *rec = item->rec;

	item->protocol->wire->request(&start_packet(p, flow)->pdu, item);
	say_entry(p, item);
	if (item->op == CMDREC_OP_OTHER && rec->bytes)
		say(p, " of %u bytes", rec->bytes);
	say_submitter(p, item);
	say_own_id(p, item);
	say_past(p, item);
	if (raw->taskfile[0])
		say(p, "; taskfile %s", raw->taskfile);
	if (rec->flags & CMDREC_F_NO_ISSUE)
		say(p, "; synthetic: the time, since its issue was not seen");
	finish_packet(p, item->time_ns);
}

static void add_reply(struct pcapng *p, struct cmdrec_flow *flow, const struct cmdrec_item *item,
		      const struct cmdrec_raw *raw)
{
	uint64_t end_ns = item->time_ns + (item->has_latency ? item->latency_ns : 0);

	if (!item->protocol->wire->reply(&start_packet(p, flow)->pdu, item)) {
		add_note(p, item, end_ns, ", no reply seen");
		return;
	}
	say_entry(p, item);
	say_result(p, item);
	say_own_id(p, item);
	if (raw->registers[0])
		say(p, "; registers %s", raw->registers);
	finish_packet(p, end_ns);
}

static void add_command(struct pcapng *p, const struct cmdrec_item *item)
{
	struct cmdrec_flow *flow = find_flow(p, item);
	struct cmdrec_raw raw;

	if (!flow) {
		cmdrec_out_of_memory(p->out);
		return;
	}
	if (!flow->preamble_sent && item->protocol->wire->preamble)
		add_preamble(p, flow, item);
	cmdrec_raw_of(item, &raw);
	add_request(p, flow, item, &raw);
	add_reply(p, flow, item, &raw);
}

static void pcapng_item(const struct cmdrec_listing *list, const struct cmdrec_item *item)
{
	struct pcapng *p = list->state;

	if (item->is_event || item->never_built)
		add_note(p, item, item->time_ns, "");
	else if (!item->protocol->wire)
		add_block_request(p, item);
	else
		add_command(p, item);
	write_until(p, item->time_ns);
}

static void pcapng_line(const struct cmdrec_listing *list, const struct cmdrec_log_line *line)
{
	struct pcapng *p = list->state;

	start_packet(p, NULL)->bad = line->level <= LOG_ERR;
	say(p, "kernel: %s", line->text);
	finish_packet(p, line->time_ns);
	write_until(p, line->time_ns);
}

static void pcapng_pause(const struct cmdrec_listing *list)
{
	write_until(list->state, UINT64_MAX);
}

static void pcapng_loss(const struct cmdrec_listing *list, uint64_t count)
{
	struct pcapng *p = list->state;

	start_packet(p, NULL)->bad = true;
	say(p, "cmdrec: %" PRIu64 " records were missed", count);
	finish_packet(p, p->cap->count ? p->cap->entries[0].time_ns : p->cap->info.time_ns);
	write_until(p, UINT64_MAX);
}

static void say_history(struct pcapng *p, const struct cmdrec_view *view)
{
	const struct cmdrec_capture *cap = view->cap;
	char date[CMDREC_VALUE_MAX], time[CMDREC_VALUE_MAX];

	if (cap->info.flags & CMDREC_INFO_STREAM)
		say(p, "It was followed live, so each command appears once it has ended.");
	else if (cap->since_ns > cap->until_ns)
		say(p, "No part of the history is known to be complete.");
	else
		say(p, "The history is complete since %s %s, the writer's local time.",
		    cmdrec_date_words(date, cap, cap->since_ns),
		    cmdrec_time_words(time, cap, CMDREC_CLOCK_WALL, cap->since_ns, 6));
	if (cmdrec_view_is_partial(view))
		say(p, " This is a selection from it.");
	if (cap->damaged)
		say(p, " The capture was damaged or cut.");
}

static void pcapng_begin(const struct cmdrec_listing *list)
{
	struct pcapng *p = list->state;

	p->cap = list->view->cap;
	p->out = list->out;
	p->packet = (struct cmdrec_packet *)(p + 1);
	start_packet(p, NULL);
	say(p, "Storage commands recorded by cmdrec on %s%sLinux %s. ", p->cap->host,
	    *p->cap->host ? ", " : "", p->cap->release);
	say(p, "No network carried them: the IP, TCP, iSCSI and NVMe/TCP headers are synthetic, ");
	say(p, "and no data was recorded. ");
	if (p->cap->info.block)
		say(p, "Requests to disks that are not SCSI, ATA or NVMe are notes. ");
	say_history(p, list->view);
	cmdrec_pcapng_section(p->out, p->packet->comment);
}

static void pcapng_end(const struct cmdrec_listing *list)
{
	struct pcapng *p = list->state;

	pcapng_pause(list);
	tdestroy(p->flows, free);
	free(p->queue.heap.data);
}

const struct cmdrec_format cmdrec_format_pcapng = {
	.name = "pcapng",
	.binary = true,
	.state_size = sizeof(struct pcapng) + sizeof(struct cmdrec_packet) + COMMENT_MAX,
	.begin = pcapng_begin,
	.item = pcapng_item,
	.line = pcapng_line,
	.pause = pcapng_pause,
	.loss = pcapng_loss,
	.end = pcapng_end,
};

// SPDX-License-Identifier: GPL-2.0-or-later
/* --format pcapng: which packets stand for each entry, and their order in time. */
#include <errno.h>
#include <inttypes.h>
#include <search.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "format/pcapng.h"

#define COMMENT_MAX 2048

/* Linux gives these to commands that the controller never completed. */
#define NVME_HOST_PATH_ERROR 0x370
#define NVME_HOST_ABORTED    0x371

enum {
	TYPE_TAPE = 0x01,
	TYPE_OPTICAL = 0x05,
	TYPE_CHANGER = 0x08
};

struct pcapng {
	const struct cmdrec_capture *cap;
	struct cmdrec_out *out;
	void *flows; /* a search tree */
	uint32_t interfaces;
	struct cmdrec_queue queue;
	/* The packet being built. */
	struct cmdrec_packet *packet;
	size_t comment_len;
};

/* In a stream a device may get its name late, and then needs a new interface. */
struct named_flow {
	struct cmdrec_flow flow;
	char name[sizeof(((struct cmdrec_device_info *)0)->name)];
};

static void write_until(struct pcapng *p, uint64_t time_ns)
{
	struct cmdrec_packet *packet;

	while ((packet = cmdrec_queue_take(&p->queue, time_ns))) {
		cmdrec_pdu_number(packet);
		cmdrec_pcapng_packet(p->out, packet);
		free(packet);
	}
}

static struct cmdrec_packet *start(struct pcapng *p, struct cmdrec_flow *flow)
{
	*p->packet = (struct cmdrec_packet){ .flow = flow };
	p->packet->comment[0] = '\0';
	p->comment_len = 0;
	return p->packet;
}

static __attribute__((format(printf, 2, 3))) void say(struct pcapng *p, const char *format, ...)
{
	char *end = p->packet->comment + p->comment_len;
	va_list args;

	va_start(args, format);
	vsnprintf(end, COMMENT_MAX - p->comment_len, format, args);
	va_end(args);
	p->comment_len += strlen(end);
}

static void finish(struct pcapng *p, uint64_t time_ns, const char *made_up)
{
	if (made_up)
		say(p, "%ssynthetic: %s", p->comment_len ? "; " : "", made_up);
	p->packet->time_ns = time_ns;
	p->packet->wall_ns = cmdrec_wall_ns(p->cap, time_ns);
	if (!cmdrec_queue_add(&p->queue, p->packet))
		p->out->error = p->out->error ?: -ENOMEM;
}

static int compare_flows(const void *left, const void *right)
{
	const struct cmdrec_flow *a = left, *b = right;

	if (a->device != b->device)
		return a->device < b->device ? -1 : 1;
	return a->port != b->port ? a->port - b->port : a->queue - b->queue;
}

static struct named_flow *add_flow(struct pcapng *p, const struct cmdrec_flow *key)
{
	struct named_flow *named = calloc(1, sizeof(*named));

	if (!named)
		return NULL;
	named->flow = *key;
	if (tsearch(named, &p->flows, compare_flows))
		return named;
	free(named);
	return NULL;
}

static struct cmdrec_flow *find_flow(struct pcapng *p, const struct cmdrec_item *item)
{
	const struct cmdrec_device *device = item->device;
	struct cmdrec_flow key = { .device = device->index, .port = CMDREC_ISCSI_PORT };
	struct named_flow **found, *named;

	if (cmdrec_is_nvme(item->rec)) {
		key.port = CMDREC_NVME_TCP_PORT;
		key.queue = item->rec->queue;
	}
	found = tfind(&key, &p->flows, compare_flows);
	named = found ? *found : add_flow(p, &key);
	if (!named)
		return NULL;
	if (!found || memcmp(named->name, device->info.name, sizeof(named->name))) {
		memcpy(named->name, device->info.name, sizeof(named->name));
		named->flow.interface = ++p->interfaces;
		cmdrec_pcapng_interface(p->out, device);
	}
	return &named->flow;
}

/* Unless told otherwise, Wireshark takes a queue for an I/O queue and a device for a disk. */
static void introduce(struct pcapng *p, struct cmdrec_flow *flow, const struct cmdrec_item *item)
{
	uint8_t type = item->device->info.type;

	if (flow->introduced)
		return;
	if (item->rec->kind == CMDREC_KIND_NVME_ADMIN && !flow->queue) {
		finish(p, item->time_ns, cmdrec_pdu_admin_connect(start(p, flow)));
		flow->introduced = true;
	} else if (item->rec->kind == CMDREC_KIND_SCSI &&
		   (type == TYPE_TAPE || type == TYPE_OPTICAL || type == TYPE_CHANGER)) {
		finish(p, item->time_ns, cmdrec_pdu_inquiry(start(p, flow), item));
		finish(p, item->time_ns, cmdrec_pdu_inquiry_data(start(p, flow), item));
		flow->introduced = true;
	}
}

/* Whether the device itself answered, and the answer was seen. */
static bool answered(const struct cmdrec_item *item)
{
	const struct cmdrec_record *rec = item->rec;
	uint16_t code = cmdrec_nvme_status(rec) & CMDREC_NVME_STATUS_CODE;

	if (item->outcome == CMDREC_IN_FLIGHT || item->outcome == CMDREC_UNKNOWN)
		return false;
	if (rec->kind == CMDREC_KIND_ATA) {
		if (rec->ata.replied || item->outcome == CMDREC_OK)
			return true;
		if (item->outcome != CMDREC_ERROR)
			return false;
	}
	if (rec->flags & CMDREC_F_NO_STATUS)
		return false;
	if (cmdrec_is_nvme(rec))
		return code != NVME_HOST_PATH_ERROR && code != NVME_HOST_ABORTED;
	return rec->scsi.status || item->outcome == CMDREC_OK;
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

static void add_note(struct pcapng *p, const struct cmdrec_item *item, uint64_t time_ns,
		     const char *remark)
{
	start(p, NULL)->bad = item->bad;
	say_entry(p, item);
	say(p, "%s", remark);
	say_result(p, item);
	say_own_id(p, item);
	say_id(p, "about", item->cause);
	finish(p, time_ns, NULL);
}

static void add_request(struct pcapng *p, struct cmdrec_flow *flow, const struct cmdrec_item *item)
{
	const char *made_up = cmdrec_pdu_request(start(p, flow), item);
	const struct cmdrec_record *rec = item->rec;
	char buf[CMDREC_NAME_MAX];

	say_entry(p, item);
	if (item->op == CMDREC_OP_OTHER && rec->bytes)
		say(p, " of %u bytes", rec->bytes);
	if (*item->comm)
		say(p, " by %s[%u]%s", item->comm, rec->pid,
		    item->inferred & CMDREC_INFERRED_TASK ? " (inferred)" : "");
	say_own_id(p, item);
	say_id(p, item->inferred & CMDREC_INFERRED_RETRY_OF ? "inferred retry of" : "retry of",
	       item->retry_of);
	if (rec->kind == CMDREC_KIND_ATA)
		say(p, "; taskfile %s", cmdrec_ata_format((const void *)rec->ata.taskfile, buf));
	if (rec->flags & CMDREC_F_NO_ISSUE)
		say(p, "; synthetic: the time, since its issue was not seen");
	finish(p, item->time_ns, made_up);
}

static void add_reply(struct pcapng *p, struct cmdrec_flow *flow, const struct cmdrec_item *item,
		      uint64_t end_ns)
{
	const char *made_up = cmdrec_pdu_reply(start(p, flow), item);
	const struct cmdrec_detail *detail = item->detail;
	char buf[CMDREC_NAME_MAX];

	say_entry(p, item);
	say_result(p, item);
	say_own_id(p, item);
	if (detail && detail->has_registers)
		say(p, "; registers %s", cmdrec_ata_format((const void *)detail->registers, buf));
	finish(p, end_ns, made_up);
}

static void add_command(struct pcapng *p, const struct cmdrec_item *item)
{
	uint64_t end_ns = item->time_ns + (item->has_latency ? item->latency_ns : 0);
	struct cmdrec_flow *flow = find_flow(p, item);

	if (!flow) {
		p->out->error = p->out->error ?: -ENOMEM;
		return;
	}
	introduce(p, flow, item);
	add_request(p, flow, item);
	if (answered(item))
		add_reply(p, flow, item, end_ns);
	else
		add_note(p, item, end_ns, ", no reply seen");
}

static void pcapng_item(const struct cmdrec_view *view, struct cmdrec_out *out, void *state,
			const struct cmdrec_item *item)
{
	struct pcapng *p = state;

	(void)view;
	p->out = out;
	if (item->is_event || item->rec->kind == CMDREC_KIND_REQUEST)
		add_note(p, item, item->time_ns, "");
	else
		add_command(p, item);
	write_until(p, item->time_ns);
}

static void pcapng_pause(struct cmdrec_out *out, void *state)
{
	struct pcapng *p = state;

	p->out = out;
	write_until(p, UINT64_MAX);
}

static void pcapng_loss(const struct cmdrec_view *view, struct cmdrec_out *out, void *state,
			uint64_t count)
{
	struct pcapng *p = state;

	p->out = out;
	start(p, NULL)->bad = true;
	say(p, "cmdrec: %" PRIu64 " records were missed", count);
	finish(p, view->cap->count ? view->cap->entries[0].time_ns : view->cap->info.time_ns, NULL);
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

static enum cmdrec_status pcapng_begin(const struct cmdrec_view *view, struct cmdrec_out *out,
				       void **state, struct cmdrec_error *err)
{
	struct pcapng *p = calloc(1, sizeof(*p));

	*state = p;
	if (p)
		p->packet = malloc(sizeof(*p->packet) + COMMENT_MAX);
	if (!p || !p->packet)
		return cmdrec_fail(err, CMDREC_FAILED, "out of memory");
	p->cap = view->cap;
	start(p, NULL);
	say(p, "Storage commands recorded by cmdrec on %s%sLinux %s. ", p->cap->host,
	    *p->cap->host ? ", " : "", p->cap->release);
	say(p, "No network carried them: the IP, TCP, iSCSI and NVMe/TCP headers are synthetic, ");
	say(p, "and no data was recorded. ");
	say_history(p, view);
	cmdrec_pcapng_section(out, p->packet->comment);
	return CMDREC_DONE;
}

static void pcapng_end(const struct cmdrec_view *view, struct cmdrec_out *out, void *state)
{
	struct pcapng *p = state;

	(void)view;
	if (!p)
		return;
	pcapng_pause(out, p);
	tdestroy(p->flows, free);
	free(p->queue.heap);
	free(p->packet);
	free(p);
}

const struct cmdrec_format cmdrec_format_pcapng = {
	.name = "pcapng",
	.binary = true,
	.begin = pcapng_begin,
	.item = pcapng_item,
	.pause = pcapng_pause,
	.loss = pcapng_loss,
	.end = pcapng_end,
};

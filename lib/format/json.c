// SPDX-License-Identifier: GPL-2.0-or-later
/* The JSON format, and its objects for commands and events. docs/json.md describes each key. */
#include <stdlib.h>

#include "format/json.h"
#include "util/vector.h"

/* "123-4", or null. */
static void put_pair(struct cmdrec_json *json, const char *key, bool applies, uint64_t first,
		     uint32_t second)
{
	char buf[CMDREC_VALUE_MAX], *end = cmdrec_spell_number(buf, first);

	*end++ = '-';
	*cmdrec_spell_number(end, second) = '\0';
	cmdrec_json_string(json, key, applies ? buf : NULL);
}

static void put_id(struct cmdrec_json *json, const char *key, struct cmdrec_id id)
{
	put_pair(json, key, id.time_ns, id.time_ns, id.cpu);
}

static void put_bytes(struct cmdrec_json *json, const char *key, const void *bytes, size_t size)
{
	if (!size) {
		cmdrec_json_null(json, key);
		return;
	}
	cmdrec_putc(cmdrec_json_key(json, key), '"');
	cmdrec_put_hex(json->out, bytes, size);
	cmdrec_putc(json->out, '"');
}

static void put_code(struct cmdrec_json *json, const char *key, struct cmdrec_code code)
{
	cmdrec_json_maybe(json, key, code.known, code.value);
}

static void put_inferred(struct cmdrec_json *json, unsigned int inferred)
{
	static const struct {
		enum cmdrec_inferred bit;
		const char *key;
	} keys[] = {
		{ CMDREC_INFERRED_TASK, "pid" },	  { CMDREC_INFERRED_TASK, "comm" },
		{ CMDREC_INFERRED_OUTCOME, "outcome" },	  { CMDREC_INFERRED_DEVICE, "device" },
		{ CMDREC_INFERRED_DEVICE, "device_id" },  { CMDREC_INFERRED_DEVICE, "path" },
		{ CMDREC_INFERRED_RETRY_OF, "retry_of" }, { CMDREC_INFERRED_INCIDENT, "incident" },
		{ CMDREC_INFERRED_TIME, "time_ns" },
	};

	cmdrec_json_array(json, "inferred");
	for (size_t i = 0; i < sizeof(keys) / sizeof(keys[0]); i++)
		if (inferred & keys[i].bit)
			cmdrec_json_text(json, NULL, keys[i].key);
	cmdrec_json_end(json);
}

static void put_request(struct cmdrec_json *json, const struct cmdrec_item *item,
			const struct cmdrec_raw *raw)
{
	const struct cmdrec_record *rec = item->rec;

	cmdrec_json_string(json, "protocol", cmdrec_protocol_name(item));
	cmdrec_json_string(json, "op", cmdrec_op_name(item->op));
	cmdrec_json_maybe(json, "opcode", item->opcode >= 0, item->opcode);
	cmdrec_json_string(json, "name",
			   item->opcode >= 0 || rec->flags & CMDREC_F_ISSUED ? item->name : NULL);
	put_bytes(json, "raw", raw->command, raw->command_len);
	cmdrec_json_string(json, "taskfile", raw->taskfile);
	cmdrec_json_maybe(json, "lba", item->has_extent, item->extent.lba);
	cmdrec_json_maybe(json, "blocks", item->has_extent, item->extent.blocks);
	cmdrec_json_number(json, "bytes", rec->bytes);
	cmdrec_json_maybe(json, "ranges", item->op == CMDREC_OP_DISCARD && item->has_extent,
			  item->ranges ? item->ranges : 1);
	put_code(json, "queue", raw->queue);
	cmdrec_json_maybe(json, "tag", rec->tag != CMDREC_NO_TAG, rec->tag);
	put_code(json, "cid", raw->cid);
	put_code(json, "nsid", raw->nsid);
}

static void put_status(struct cmdrec_json *json, const struct cmdrec_item *item,
		       const struct cmdrec_raw *raw)
{
	put_code(json, "status", raw->status);
	put_code(json, "host_status", raw->host_status);
	put_code(json, "ata_error", raw->ata_error);
	put_code(json, "result", raw->result);
	put_code(json, "sense_key", raw->sense_key);
	put_code(json, "asc", raw->asc);
	put_code(json, "ascq", raw->ascq);
	cmdrec_json_maybe(json, "failing_lba", item->has_failing_lba, item->failing_lba);
	put_bytes(json, "sense", raw->sense, raw->sense_len);
	cmdrec_json_string(json, "registers", raw->registers);
}

static void put_flags(struct cmdrec_json *json, const struct cmdrec_item *item, bool known)
{
	if (!known) {
		cmdrec_json_null(json, "flags");
		return;
	}
	cmdrec_json_array(json, "flags");
	for (const struct cmdrec_flag_name *flag = cmdrec_request_flags; flag->name; flag++)
		if (item->request_flags & flag->bit)
			cmdrec_json_text(json, NULL, flag->name);
	cmdrec_json_end(json);
}

/* What release 1.0 did not record. */
static void put_waiting(struct cmdrec_json *json, const struct cmdrec_item *item, bool recorded)
{
	cmdrec_json_maybe(json, "wait_ns", item->wait_ns, item->wait_ns);
	cmdrec_json_maybe(json, "request_end_ns", item->request_end_ns, item->request_end_ns);
	put_flags(json, item, recorded);
	cmdrec_json_number(json, "skipped", item->skipped);
	cmdrec_json_string(json, "skipped_outcome",
			   item->skipped ? cmdrec_outcome_name(item->skipped_outcome) : NULL);
	cmdrec_json_maybe(json, "residue", item->residue, item->residue);
}

static void put_command(struct cmdrec_json *json, const struct cmdrec_item *item)
{
	const struct cmdrec_record *rec = item->rec;
	struct cmdrec_raw raw;

	cmdrec_raw_of(item, &raw);
	put_request(json, item, &raw);
	cmdrec_json_maybe(json, "issue_ns",
			  !(rec->flags & CMDREC_F_NO_ISSUE) && item->outcome != CMDREC_ABANDONED,
			  item->time_ns);
	cmdrec_json_maybe(json, "timeout_ns", item->timeout_ns, item->timeout_ns);
	cmdrec_json_bool(json, "timed_out",
			 rec->flags & CMDREC_F_TIMED_OUT || item->outcome == CMDREC_TIMEOUT);
	cmdrec_json_maybe(json, "errno", rec->error, rec->error);
	cmdrec_json_number(json, "retry", rec->retry);
	cmdrec_json_bool(json, "retried",
			 rec->flags & CMDREC_F_RETRIED && item->failover <= CMDREC_FAILOVER_SENT);
	put_id(json, "retry_of", item->retry_of);
	put_status(json, item, &raw);
	cmdrec_json_bool(json, "slow", item->slow);
	cmdrec_json_bool(json, "management", rec->flags & CMDREC_F_MANAGEMENT);
	cmdrec_json_bool(json, "polled", rec->flags & CMDREC_F_POLLED);
	cmdrec_json_bool(json, "failover", rec->flags & CMDREC_F_FAILOVER);
}

/* An I/O error has the keys that say which request it was. Other events have them as null. */
static void put_io_error(struct cmdrec_json *json, const struct cmdrec_item *item)
{
	const struct cmdrec_record *rec = item->rec;
	bool applies = cmdrec_is_event(rec, CMDREC_EV_IO_ERROR);

	cmdrec_json_string(json, "op", applies ? cmdrec_op_name(item->op) : NULL);
	cmdrec_json_maybe(json, "sector", item->has_extent, rec->event.io_error.sector);
	cmdrec_json_maybe(json, "lba", item->has_extent, item->extent.lba);
	cmdrec_json_maybe(json, "blocks", item->has_extent, item->extent.blocks);
	cmdrec_json_maybe(json, "bytes", applies, rec->bytes);
	cmdrec_json_maybe(json, "errno", applies && rec->error, rec->error);
	put_flags(json, item, applies);
}

static void put_event(struct cmdrec_json *json, const struct cmdrec_item *item)
{
	cmdrec_json_string(json, "kind", cmdrec_event_class(item->rec->event.type)->kind);
	cmdrec_json_string(json, "name", item->name);
	cmdrec_json_array(json, "args");
	for (size_t i = 0; i < 4; i++)
		cmdrec_json_number(json, NULL, item->rec->event.arg[i]);
	cmdrec_json_end(json);
	put_io_error(json, item);
}

static void put_times(const struct cmdrec_capture *cap, struct cmdrec_json *json,
		      const struct cmdrec_item *item)
{
	bool end_seen = item->outcome != CMDREC_IN_FLIGHT &&
			!(item->outcome == CMDREC_UNKNOWN && item->rec->flags & CMDREC_F_INFERRED);

	cmdrec_json_number(json, "time_ns", item->time_ns);
	cmdrec_json_number(json, "wall_ns", cmdrec_wall_ns(cap, item->time_ns));
	cmdrec_json_number(json, "dmesg_ns", cmdrec_dmesg_ns(cap, item->time_ns));
	cmdrec_json_maybe(json, "latency_ns", item->has_latency, item->latency_ns);
	cmdrec_json_maybe(json, "end_ns", end_seen, cmdrec_end_ns(item->rec));
}

void cmdrec_json_open(struct cmdrec_json *json, const char *key, const char *type)
{
	cmdrec_json_object(json, key);
	cmdrec_json_text(json, "type", type);
}

void cmdrec_json_open_item(const struct cmdrec_view *view, struct cmdrec_json *json,
			   const char *key, const struct cmdrec_item *item)
{
	const struct cmdrec_device *device = item->device;
	const struct cmdrec_record *rec = item->rec;
	char words[CMDREC_WORDS_MAX];

	cmdrec_json_open(json, key, item->is_event ? "event" : "command");
	put_id(json, "id", (struct cmdrec_id){ rec->time_ns, rec->cpu });
	cmdrec_json_string(json, "device", device ? device->name : NULL);
	cmdrec_json_maybe(json, "device_id", device && device->info.id,
			  device ? device->info.id : 0);
	cmdrec_json_string(json, "path", device ? device->path : NULL);
	put_times(view->cap, json, item);
	cmdrec_json_string(json, "outcome", cmdrec_outcome_name(item->outcome));
	if (item->is_event) {
		put_event(json, item);
	} else {
		put_command(json, item);
		put_waiting(json, item, view->cap->info.block);
	}
	cmdrec_json_string(json, "reason", cmdrec_reason_name(item->reason));
	cmdrec_json_string(json, "about", item->about);
	cmdrec_json_string(json, "result_text", cmdrec_result_words(item, words));
	cmdrec_json_bool(json, "bad", item->bad);
	cmdrec_json_bool(json, "recovery", cmdrec_is_recovery(rec));
	put_pair(json, "incident", item->incident, rec->device, item->incident);
	put_id(json, "cause", item->cause);
	cmdrec_json_maybe(json, "pid", rec->pid || item->comm[0], rec->pid);
	cmdrec_json_string(json, "comm", item->comm);
	cmdrec_json_number(json, "cpu", rec->cpu);
	put_inferred(json, item->inferred);
}

/*
 * A device is described before its first entry, and in a stream again when it has changed.
 * The state holds, by index, one more than what .updates was at its last description.
 */
static void describe(const struct cmdrec_listing *list, const struct cmdrec_device *device)
{
	struct cmdrec_vector *described = list->state;
	uint32_t *last;

	while (described->count <= device->index) {
		if (!cmdrec_vector_push(described, sizeof(*last))) {
			cmdrec_json_device(list->view, list->out, device);
			return;
		}
	}
	last = (uint32_t *)described->data + device->index;
	if (*last != device->updates + 1)
		cmdrec_json_device(list->view, list->out, device);
	*last = device->updates + 1;
}

static void json_begin(const struct cmdrec_listing *list)
{
	cmdrec_json_capture(list->view, list->out);
	for (size_t i = 0; i < list->view->cap->device_count; i++)
		if (list->view->device_selected[i])
			describe(list, list->view->cap->devices[i]);
}

static void json_item(const struct cmdrec_listing *list, const struct cmdrec_item *item)
{
	struct cmdrec_json json = { .out = list->out };

	if (item->device)
		describe(list, item->device);
	cmdrec_json_open_item(list->view, &json, NULL, item);
	cmdrec_json_end_line(&json);
}

static void json_line(const struct cmdrec_listing *list, const struct cmdrec_log_line *line)
{
	struct cmdrec_json json = { .out = list->out };

	if (line->device)
		describe(list, line->device);
	cmdrec_json_line(list->view->cap, &json, NULL, line);
	cmdrec_putc(list->out, '\n');
}

static void json_loss(const struct cmdrec_listing *list, uint64_t count)
{
	cmdrec_json_loss(list->out, CMDREC_LOSS_STREAM, count);
}

static void json_end(const struct cmdrec_listing *list)
{
	free(((struct cmdrec_vector *)list->state)->data);
}

const struct cmdrec_format cmdrec_format_json = {
	.name = "json",
	.state_size = sizeof(struct cmdrec_vector),
	.begin = json_begin,
	.item = json_item,
	.line = json_line,
	.loss = json_loss,
	.end = json_end,
};

// SPDX-License-Identifier: GPL-2.0-or-later
/* NVMe commands, on any transport. */
#include "proto/cmdrec_nvme.h"

/* A request, and what the driver has built from it. */
struct built_command {
	struct request *rq;
	const struct nvme_command *cmd;
	const u8 *retries;
};

static __always_inline void describe_read_write(struct cmdrec_record *rec, void *source)
{
	const struct built_command *built = source;
	struct request *rq = built->rq;

	/* The request gets its timeout only when it is started. */
	cmdrec_describe(rec, CMDREC_KIND_NVME, rq->mq_hctx->queue_num + 1, rq->tag,
			blk_rq_bytes(rq), rq->timeout ?: rq->q->rq_timeout);
	rec->retry = *built->retries;
	rec->cdb_len = 0;
	memcpy(&rec->nvme, built->cmd, offsetof(struct cmdrec_nvme_command, cdw));
	memcpy(rec->nvme.cdw,
	       (const void *)built->cmd + offsetof(struct nvme_common_command, cdw10),
	       sizeof(rec->nvme.cdw));
	cmdrec_set_wait(rec, rq);
}

static void describe_admin(struct cmdrec_record *rec)
{
	struct cmdrec_nvme_command *command = &rec->nvme;

	rec->kind = CMDREC_KIND_NVME_ADMIN;
	rec->queue = 0;
	rec->flags |= command->opcode == nvme_admin_abort_cmd ? CMDREC_F_RECOVERY :
								CMDREC_F_MANAGEMENT;
	/* Dwords 13 and 14 of this one are a DMA address. */
	if (command->opcode == nvme_admin_set_features &&
	    (u8)command->cdw[0] == NVME_FEAT_HOST_MEM_BUF) {
		command->cdw[3] = 0;
		command->cdw[4] = 0;
	}
}

static void describe_command(struct cmdrec_record *rec, void *source)
{
	const struct built_command *built = source;
	struct request *rq = built->rq;

	describe_read_write(rec, source);
	if (!rq->q->queuedata)
		describe_admin(rec);
	else if (cmdrec_nvme_op(&rec->nvme) == CMDREC_OP_OTHER)
		rec->flags |= CMDREC_F_MANAGEMENT;
	else if (req_op(rq) == REQ_OP_DISCARD && rec->nvme.opcode == nvme_cmd_dsm)
		cmdrec_set_extent(rec, rq);
}

/* The tracepoint fires even if a discard found no memory. Its command is then an earlier one's. */
static bool failed_to_build(struct request *rq)
{
	return req_op(rq) == REQ_OP_DISCARD && !(rq->rq_flags & RQF_SPECIAL_PAYLOAD);
}

static noinline void start_command(struct request *rq, struct nvme_command *cmd)
{
	static const u8 unknown;
	const struct cmdrec_nvme_request *request = blk_mq_rq_to_pdu(rq);
	bool known = READ_ONCE(cmdrec_nvme_layout_known) || cmdrec_nvme_learn_layout(rq, cmd);
	struct built_command built = { rq, cmd, known ? &request->retries : &unknown };
	struct cmdrec_descriptor *dev = cmdrec_nvme_device(rq);

	/* A controller gets its model and serial number from its admin commands. */
	if (dev->info.kind == CMDREC_DEV_NVME_CONTROLLER)
		cmdrec_device_mark_stale(dev);
	if (!failed_to_build(rq))
		cmdrec_issued(rq, dev, describe_command, &built, 0);
}

static __always_inline bool layout_is_known(void)
{
	/* READ_ONCE() would cost an instruction, and a bool cannot be read in halves. */
	return data_race(cmdrec_nvme_layout_known);
}

static notrace void on_setup(void *data, struct request *rq, struct nvme_command *cmd)
{
	const struct cmdrec_nvme_request *request = blk_mq_rq_to_pdu(rq);
	struct built_command built = { rq, cmd, &request->retries };
	struct cmdrec_descriptor *dev = cmdrec_descriptor_of(rq->q);

	if (unlikely(!dev || !layout_is_known() || !cmdrec_is_read_write(rq) ||
		     !cmdrec_try_issued(rq, dev, describe_read_write, &built)))
		start_command(rq, cmd);
}

static noinline void complete_command(struct request *rq)
{
	const struct cmdrec_nvme_request *request = cmdrec_nvme_request(rq);
	struct cmdrec_completion completion = { .protocol = &cmdrec_nvme_protocol };
	struct cmdrec_nvme_result result;

	if (request) {
		result = (struct cmdrec_nvme_result){
			.status = request->status,
			.dword0 = le32_to_cpu(request->result.u32),
			.expired = rq->rq_flags & RQF_TIMED_OUT,
			.given_up = request->flags & CMDREC_NVME_GIVEN_UP,
		};
		completion.result = &result;
		completion.good = !result.status;
		completion.unsent = result.status == CMDREC_NVME_NO_PATH;
	} else {
		completion.only_if_issued = true;
		cmdrec_lose(CMDREC_LOSS_STATUS, 1);
	}
	cmdrec_completed(rq, &completion);
}

static notrace void on_complete(void *data, struct request *rq)
{
	const struct cmdrec_nvme_request *request = blk_mq_rq_to_pdu(rq);

	if (unlikely(!layout_is_known() || request->status || !cmdrec_try_completed(rq)))
		complete_command(rq);
}

/* The driver's tracepoints are declared in a header that is not shipped. */
static struct cmdrec_hook hooks[] = {
	CMDREC_UNCHECKED_TRACEPOINT(nvme_complete_rq, on_complete, CLOSE, "NVMe completions"),
	CMDREC_UNCHECKED_TRACEPOINT(nvme_setup_cmd, on_setup, ISSUE, "NVMe commands"),
	{}
};

/* The layout is known, or the request could not have been adopted. */
static void describe(struct cmdrec_record *rec, struct request *rq)
{
	const struct cmdrec_nvme_request *request = blk_mq_rq_to_pdu(rq);
	struct built_command built = { rq, request->cmd, &request->retries };

	describe_command(rec, &built);
}

/* Only a pass-through comes with its command already built. */
static void describe_unsent(struct cmdrec_record *rec, struct request *rq)
{
	if (blk_rq_is_passthrough(rq) && cmdrec_nvme_request(rq))
		describe(rec, rq);
	else
		cmdrec_describe_request(rec, rq,
					blk_queue_dying(rq->q) ? CMDREC_REASON_REMOVED :
								 CMDREC_REASON_UNKNOWN);
}

static void examine_return(struct request *rq, struct cmdrec_return *facts)
{
	facts->can_fail_over = !facts->passthrough;
}

static void print_command(struct cmdrec_line *line, const struct cmdrec_record *rec)
{
	cmdrec_line_add(line, " NVMe qid %u opcode %02x cdw10-12 %08x %08x %08x", (u32)rec->queue,
			rec->nvme.opcode, rec->nvme.cdw[0], rec->nvme.cdw[1], rec->nvme.cdw[2]);
}

static void print_status(struct cmdrec_line *line, const struct cmdrec_record *rec)
{
	if (!(rec->flags & CMDREC_F_NO_STATUS))
		cmdrec_line_add(line, ", status %#x", cmdrec_nvme_status(rec));
}

const struct cmdrec_protocol cmdrec_nvme_protocol = {
	.driver = CMDREC_DRIVER_NVME,
	.module = "nvme_core",
	.hooks = { cmdrec_nvme_ctrl_hooks, hooks },
	.find_handlers = cmdrec_nvme_find_handlers,
	.unloaded = cmdrec_nvme_unloaded,
	.device_of_disk = cmdrec_nvme_device_of_disk,
	.examine_wait = cmdrec_nvme_examine_wait,
	.device_of = cmdrec_nvme_device,
	.init_device = cmdrec_nvme_init_device,
	.identify = cmdrec_nvme_identify,
	.print_address = cmdrec_nvme_print_address,
	.describe = describe,
	.describe_unsent = describe_unsent,
	.examine_return = examine_return,
	.rebuilds_commands = true, /* when it has no room to map the first */
	CMDREC_NVME_VERDICTS,
	.print_command = print_command,
	.print_status = print_status,
};

// SPDX-License-Identifier: GPL-2.0-or-later
/* Outcomes, and what is bad: the module judges, and the library reads the result. */
#include "rig-tools.h"

#define MANAGEMENT CMDREC_F_MANAGEMENT
#define MODE_SENSE 0x1a
#define CHECK	   SAM_STAT_CHECK_CONDITION

static struct rig_disk *disk;
static struct cmdrec_capture *cap;
static struct cmdrec_item item;

static void start(void)
{
	rig_load((struct rig_sizes){ 1, 128, 64, 64 }, NULL);
	disk = rig_add_disk("sda", 1);
}

static void look_at(const struct rig_request *rq)
{
	cmdrec_capture_free(cap);
	cap = read_live();
	if (!find_item(cap, id_of(rq), &item))
		errx(1, "the command is not in the capture");
}

static void expect(const struct rig_request *rq, enum cmdrec_outcome outcome, bool bad,
		   const char *what)
{
	look_at(rq);
	if (!tap_ok(item.outcome == outcome && item.bad == bad && item.incident == bad,
		    "%s: %s, %s", what, cmdrec_outcome_name(outcome), bad ? "bad" : "not bad"))
		printf("# got %s, bad %d, incident %u\n", cmdrec_outcome_name(item.outcome),
		       item.bad, item.incident);
}

/* How the command spent its time. */
enum fate {
	PROMPT,
	RECOVERING, /* its host was in recovery */
	EXPIRED,    /* the timeout handler ran for it */
};

static void send_to_fate(struct rig_request *rq, enum fate fate)
{
	send(rq);
	if (fate != EXPIRED)
		return;
	rig_time_ns += 30 * RIG_S;
	rig_time_out(rq);
}

static const struct scsi_row {
	const char *what;
	enum cmdrec_outcome outcome;
	bool bad;
	uint8_t opcode, status, sense[3], host;
	enum fate fate;
} scsi_rows[] = {
#define ROW(text, result, is_bad, ...)                                                         \
	{                                                                                      \
		.what = text, .outcome = CMDREC_##result, .bad = is_bad, .opcode = __VA_ARGS__ \
	}
	ROW("Recovered Error", OK, false, READ_10, CHECK, .sense = { 1, 0x18, 0 }),
	ROW("a predicted failure", OK, true, READ_10, CHECK, .sense = { 1, 0x5d, 0x10 }),
	ROW("the same with No Sense", ERROR, true, READ_10, CHECK, .sense = { 0, 0x5d, 0 }),
	ROW("the same as a Unit Attention", ERROR, true, TEST_UNIT_READY, CHECK,
	    .sense = { 6, 0x5d, 0 }),
	ROW("a drill of that", OK, false, READ_10, CHECK, .sense = { 1, 0x5d, 0xff }),
	ROW("too hot", OK, true, WRITE_10, CHECK, .sense = { 1, 0x0b, 1 }),
	ROW("new statistics", OK, false, WRITE_10, CHECK, .sense = { 1, 0x0b, 9 }),
	ROW("a block that should be reassigned", OK, true, READ_10, CHECK, .sense = { 1, 0x18, 5 }),
	ROW("a USB bridge's empty sense", OK, false, ATA_16, CHECK, .sense = { 0, 0, 0 }),
	ROW("polling a path in transition", ERROR, false, 0x00, CHECK, .sense = { 2, 4, 0x0a }),
	ROW("polling an unavailable path", ERROR, false, 0x00, CHECK, .sense = { 2, 4, 0x0c }),
	ROW("reading a path in transition", ERROR, false, READ_10, CHECK, .sense = { 2, 4, 0x0a }),
	ROW("reading an unavailable path", ERROR, true, READ_10, CHECK, .sense = { 2, 4, 0x0c }),
	ROW("polling a drive that formats", ERROR, false, 0x00, CHECK, .sense = { 2, 4, 4 }),
	ROW("a lock that is taken", ERROR, false, COMPARE_AND_WRITE, CHECK, .sense = { 0xe, 0x1d }),
	ROW("a write that does not verify", ERROR, true, 0x2e, CHECK, .sense = { 0xe, 0x1d }),
	ROW("a write-protected disk", ERROR, true, WRITE_10, CHECK, .sense = { 7, 0x27 }),
	ROW("sense 00/1D", OK, false, ATA_16, CHECK, .sense = { 0, 0, 0x1d }),
	ROW("Condition Met", OK, false, 0x34, .status = 0x04),
	ROW("Medium Error", ERROR, true, READ_10, CHECK, .sense = { 3, 0x11, 0 }),
	ROW("Hardware Error on MODE SENSE", ERROR, true, MODE_SENSE, CHECK, .sense = { 4, 0x44 }),
	ROW("a transport's failure", ERROR, true, READ_10, .host = DID_ERROR),
	ROW("Busy", REQUEUED, false, READ_10, .status = 0x08),
	ROW("Task Set Full", REQUEUED, false, WRITE_10, .status = 0x28),
	ROW("a driver's requeue", REQUEUED, false, READ_10, .host = DID_REQUEUE),
	ROW("Unit Attention", ERROR, false, READ_10, CHECK, .sense = { 6, 0x29, 0 }),
	ROW("a filemark", ERROR, false, READ_6, CHECK, .sense = { 0x80, 0, 1 }),
	ROW("a tape's end of data", ERROR, false, READ_6, CHECK, .sense = { 8, 0, 5 }),
	ROW("a refused MODE SENSE", ERROR, false, MODE_SENSE, CHECK, .sense = { 5, 0x24, 0 }),
	ROW("a refused read", ERROR, true, READ_10, CHECK, .sense = { 5, 0x21, 0 }),
	ROW("a refused WRITE AND VERIFY(12)", ERROR, true, 0xae, CHECK, .sense = { 5, 0x21, 0 }),
	ROW("a refused WRITE AND VERIFY(16)", ERROR, true, 0x8e, CHECK, .sense = { 5, 0x21, 0 }),
	ROW("a refused WRITE STREAM", ERROR, true, 0x9a, CHECK, .sense = { 5, 0x21, 0 }),
	ROW("polling an empty drive", ERROR, false, TEST_UNIT_READY, CHECK, .sense = { 2, 0x3a }),
	ROW("reading an empty drive", ERROR, true, READ_10, CHECK, .sense = { 2, 0x3a, 0 }),
	ROW("polling a drive that spins up", ERROR, false, 0x00, CHECK, .sense = { 2, 4, 1 }),
	ROW("polling a drive that needs help", ERROR, true, 0x00, CHECK, .sense = { 2, 4, 3 }),
	ROW("no such target", ERROR, false, INQUIRY, .host = DID_BAD_TARGET),
	ROW("a scan without a connection", ERROR, false, INQUIRY, .host = DID_NO_CONNECT),
	ROW("a read without a connection", ERROR, true, READ_10, .host = DID_NO_CONNECT),
	ROW("ABRT through a bridge", ERROR, false, ATA_16, CHECK, .sense = { 0xb, 0, 0 }),
	ROW("a driver's own timeout", TIMEOUT, true, READ_10, .host = DID_TIME_OUT),
	ROW("an abort after its timeout", TIMEOUT, true, READ_10, .host = DID_ABORT, EXPIRED),
	ROW("a reset after its timeout", TIMEOUT, true, READ_10, .host = DID_RESET, EXPIRED),
	ROW("an abort for another's sake", ABORTED, true, READ_10, .host = DID_ABORT, RECOVERING),
	ROW("a reset for another's sake", ABORTED, true, READ_10, .host = DID_RESET),
	ROW("Task Aborted", ABORTED, true, READ_10, .status = 0x40),
	ROW("DID_ABORT outside recovery", ERROR, true, READ_10, .host = DID_ABORT),
	ROW("success after its timeout", OK, true, READ_10, .fate = EXPIRED),
};

static void test_scsi(const struct scsi_row *row)
{
	struct rig_request rq;

	start();
	rq = read_of(disk, 4660);
	rq.cdb[0] = row->opcode;
	rq.flags = cmdrec_scsi_op(rq.cdb, CMDREC_TYPE_DISK) == CMDREC_OP_OTHER ? MANAGEMENT : 0;
	send_to_fate(&rq, row->fate);
	if (row->status == CHECK)
		set_sense(&rq, row->sense[0], row->sense[1], row->sense[2], 0);
	rig_scsi_fail(&rq, row->status, row->host, row->fate == RECOVERING);
	rig_end_request(&rq, 0);
	expect(&rq, row->outcome, row->bad, row->what);
}

#define NVME_READ     0x02
#define NVME_IDENTIFY 0x06
#define NVME_DNR      0x4000

static const struct nvme_row {
	const char *what;
	enum cmdrec_outcome outcome;
	bool bad;
	uint8_t opcode;
	uint16_t status;
	enum fate fate;
} nvme_rows[] = {
	ROW("Unrecovered Read Error", ERROR, true, NVME_READ, .status = NVME_DNR | 0x281),
	ROW("a read with an invalid field", ERROR, true, NVME_READ, .status = NVME_DNR | 0x002),
	ROW("an invalid admin opcode", ERROR, false, NVME_IDENTIFY, .status = NVME_DNR | 0x001),
	ROW("an invalid field", ERROR, false, NVME_IDENTIFY, .status = NVME_DNR | 0x002),
	ROW("an invalid namespace", ERROR, false, NVME_IDENTIFY, .status = NVME_DNR | 0x00b),
	ROW("an invalid log page", ERROR, false, NVME_IDENTIFY, .status = NVME_DNR | 0x109),
	ROW("a setting that cannot be saved", ERROR, false, NVME_IDENTIFY,
	    .status = NVME_DNR | 0x10d),
	ROW("firmware that needs a reset", ERROR, false, NVME_IDENTIFY, .status = 0x10b),
	ROW("a self-test in progress", ERROR, false, NVME_IDENTIFY, .status = 0x11d),
	ROW("a command that is locked down", ERROR, false, NVME_IDENTIFY, .status = 0x023),
	ROW("a queue that cannot be made", ERROR, true, NVME_IDENTIFY, .status = 0x102),
	ROW("a sanitize that failed", ERROR, true, NVME_IDENTIFY, .status = 0x01c),
	ROW("Internal Error on Identify", ERROR, true, NVME_IDENTIFY, .status = 0x006),
	ROW("an Abort after its timeout", TIMEOUT, true, NVME_READ, .status = 0x007, EXPIRED),
	ROW("cancelled after its timeout", TIMEOUT, true, NVME_READ, .status = 0x371, EXPIRED),
	ROW("an Abort before its timeout", ABORTED, true, NVME_READ, .status = 0x007),
	ROW("its queue's deletion", ABORTED, true, NVME_READ, .status = 0x008),
	ROW("cancelled by a reset", ABORTED, true, NVME_READ, .status = NVME_DNR | 0x371),
};

static struct rig_request nvme_command(uint8_t opcode)
{
	bool admin = opcode == NVME_IDENTIFY;
	struct rig_request rq = {
		.disk = rig_claim("nvme0n1", CMDREC_DEV_NVME_NAMESPACE),
		.kind = admin ? CMDREC_KIND_NVME_ADMIN : CMDREC_KIND_NVME,
		.flags = admin ? MANAGEMENT : 0,
		.timeout_s = 30,
		.nvme = { .opcode = opcode, .nsid = 1 },
	};

	rig_give_rings(rq.disk, 1);
	return rq;
}

static void test_nvme(const struct nvme_row *row)
{
	struct rig_request rq;

	start();
	rq = nvme_command(row->opcode);
	send_to_fate(&rq, row->fate);
	rig_nvme_end(&rq, row->status);
	rig_end_request(&rq, EIO);
	expect(&rq, row->outcome, row->bad, row->what);
}

static void test_slow(uint16_t flags, uint64_t latency_ns, bool slow, const char *what)
{
	struct rig_request rq;

	start();
	rq = read_of(disk, 4660);
	rq.cdb[0] = flags ? MODE_SENSE : READ_10;
	rq.flags = flags;
	send(&rq);
	rig_time_ns = rq.time_ns + latency_ns;
	rig_complete(&rq);
	expect(&rq, CMDREC_OK, slow, what);
}

static void test_abandoned(int error, bool bad, const char *what)
{
	struct rig_request rq;

	start();
	rq = read_of(disk, 4660);
	rq.time_ns = ++rig_time_ns;
	rig_return(&rq, (struct rig_return){ .error = error, .unsent = true });
	expect(&rq, CMDREC_ABANDONED, bad, what);
}

/* A request comes back to the block layer, though its driver has reported no completion. */
static const struct unanswered_row {
	const char *what;
	enum cmdrec_outcome outcome;
	bool bad;
	struct rig_return how;
	uint32_t age_s; /* its timeout is 30 */
	bool nvme, seen_to_time_out;
} unanswered_rows[] = {
#define BACK(text, result, is_bad, ...)                                              \
	{                                                                            \
		.what = text, .outcome = CMDREC_##result, .bad = is_bad, __VA_ARGS__ \
	}
	BACK("requeued by its driver", REQUEUED, false, .how.requeue = true),
	BACK("requeued late, with no timeout", REQUEUED, false, .how.requeue = true, .age_s = 30),
	BACK("built, but never sent", ABANDONED, true, .how = { EIO, .unsent = true }),
	BACK("not sent, so as not to wait", ABANDONED, false, .how = { EAGAIN, .unsent = true }),
	BACK("ended with no sign of why", UNKNOWN, false, .how.error = 0),
	BACK("failed with no sign of why", UNKNOWN, true, .how.error = EIO),
	BACK("expired and failed", TIMEOUT, true, .how = { EIO, .expired = true }, 30),
	BACK("expired and requeued", TIMEOUT, true, .how = { .requeue = true, .expired = true },
	     30),
	BACK("expired, as jiffies run ahead", TIMEOUT, true, .how = { EIO, .expired = true }, 27),
	BACK("seen to time out, and requeued", TIMEOUT, true, .how.requeue = true, .age_s = 30,
	     .seen_to_time_out = true),
	BACK("cut short and requeued", ABORTED, true, .how = { .requeue = true, .expired = true }),
	BACK("cut short and failed", ABORTED, true, .how = { EIO, .expired = true }),
	BACK("cut short, with a result", ABORTED, true,
	     .how = { .expired = true, .driver_failed = true }),
	BACK("passed through recovery for its sense", OK, false, .how.expired = true),
	BACK("the same where recovery always completes", UNKNOWN, false, .how.expired = true,
	     .nvme = true),
};

static void test_unanswered(const struct unanswered_row *row)
{
	struct rig_request rq, first;

	start();
	rig_set_slow_ms(0);
	rq = read_of(disk, 4660);
	if (row->nvme)
		rq = nvme_command(NVME_READ);
	send(&rq);
	rig_time_ns += row->age_s * RIG_S;
	if (row->seen_to_time_out)
		rig_time_out(&rq);
	rig_return(&rq, row->how);
	first = rq;
	/* Only its retry commits a requeued attempt. */
	if (row->how.requeue)
		rig_issue(&rq);
	expect(&first, row->outcome, row->bad, row->what);
}

#define QUEUED	32
#define CULPRIT 17

/* UNC at sector 0x1234. Every command's copy of the registers may hold it, stale or not. */
#define UNC_REGISTERS                                  \
	{                                              \
		0x41, 0x40, 0, 0x34, 0x12, [11] = 0x40 \
	}

static struct rig_request queue[QUEUED];

static void fail_on_ata(struct rig_request *rq, unsigned int err_mask, bool autopsy)
{
	rig_ata_fail(rq, (struct rig_ata_failure){ err_mask, autopsy, true, false,
						   .registers = UNC_REGISTERS });
}

/* The drive aborts all that is queued, and says nothing yet of why. */
static void abort_queue(void)
{
	start();
	for (int i = 0; i < QUEUED; i++) {
		queue[i] = read_of(disk, 0x1230 + 8 * (i - CULPRIT));
		queue[i].tag = i;
		send(&queue[i]);
		queue_on_ata(&queue[i]);
	}
	for (int i = 0; i < QUEUED; i++) {
		fail_on_ata(&queue[i], 0, false);
		set_sense(&queue[i], MEDIUM_ERROR, 0x11, 4, 0x1234); /* libata makes this up */
	}
}

static bool shows_no_reply(const struct rig_request *rq)
{
	look_at(rq);
	return !item.rec->ata.replied && !item.has_failing_lba &&
	       !(item.detail && item.detail->has_registers) && !(item.rec->flags & CMDREC_F_SENSE);
}

/* Linux 6.1 puts bystanders through the autopsy with an empty mask; 6.12 leaves them out. */
static void test_ncq_log(bool autopsy_for_all, const char *kernel)
{
	unsigned int bystanders = 0;

	abort_queue();
	for (int i = 0; i < QUEUED; i++)
		if (i == CULPRIT || autopsy_for_all)
			fail_on_ata(&queue[i],
				    i == CULPRIT ? AC_ERR_DEV | AC_ERR_MEDIA | AC_ERR_NCQ : 0,
				    true);
	for (int i = 0; i < QUEUED; i++) {
		if (i == CULPRIT) {
			rig_end_request(&queue[i], EIO);
			continue;
		}
		rig_requeue(&queue[i]);
		bystanders += shows_no_reply(&queue[i]) && item.outcome == CMDREC_ABORTED &&
			      item.bad;
	}
	tap_ok(bystanders == QUEUED - 1, "%s: NCQ bystanders are aborted, with no reply", kernel);
	expect(&queue[CULPRIT], CMDREC_ERROR, true, "the one in the NCQ log");
	tap_ok(item.rec->ata.replied && item.rec->ata.status == 0x41 &&
		       item.rec->ata.error == 0x40 && !(item.inferred & CMDREC_INFERRED_OUTCOME),
	       "it has the drive's registers");
	tap_ok(item.has_failing_lba && item.failing_lba == 0x1234 &&
		       item.rec->scsi.key == MEDIUM_ERROR && item.rec->error == EIO,
	       "and the failing LBA, sense and errno");
}

static void test_ncq_without_log(void)
{
	abort_queue();
	fail_on_ata(queue, AC_ERR_DEV, true);
	rig_end_request(queue, EIO);
	expect(queue, CMDREC_ERROR, true, "blamed without the NCQ log");
	tap_ok(shows_no_reply(queue) && item.inferred & CMDREC_INFERRED_OUTCOME,
	       "that is marked as inferred, with no reply");
}

static void test_ata_timeout(bool queued)
{
	struct rig_ata_failure failure = { AC_ERR_TIMEOUT | AC_ERR_DEV | (queued ? AC_ERR_NCQ : 0),
					   false, queued, true, .registers = UNC_REGISTERS };

	start();
	*queue = read_of(disk, 0x1230);
	send(queue);
	queue_on_ata(queue);
	rig_ata_fail(queue, failure);
	failure.autopsy = true;
	rig_ata_fail(queue, failure);
	set_sense(queue, MEDIUM_ERROR, 0x11, 4, 0x1234);
	rig_end_request(queue, EIO);
	expect(queue, CMDREC_TIMEOUT, true, queued ? "an NCQ timeout" : "an ATA timeout");
	tap_ok(shows_no_reply(queue), "stale registers are not its reply");
}

static void test_ata_refusal(uint8_t error, bool bad, const char *what)
{
	static const uint8_t smart_read_data[12] = { 0xb0, 0xd0 };

	start();
	*queue = read_of(disk, 0);
	queue->cdb[0] = ATA_16;
	queue->flags = MANAGEMENT;
	send(queue);
	rig_ata_issue(queue, smart_read_data);
	rig_ata_fail(queue, (struct rig_ata_failure){ AC_ERR_DEV, .registers = { 0x51, error } });
	rig_end_request(queue, EIO);
	expect(queue, CMDREC_ERROR, bad, what);
}

static void announce_reset(bool bad, const char *what)
{
	struct rig_request rq = read_of(disk, 8);

	send(&rq);
	set_sense(&rq, UNIT_ATTENTION, 0x29, 0, 0);
	rig_scsi_fail(&rq, CHECK, DID_OK, false);
	rig_end_request(&rq, 0);
	expect(&rq, CMDREC_ERROR, bad, what);
}

static void test_resets(void)
{
	start();
	announce_reset(false, "a power-on that is announced after the scan");
	announce_reset(false, "and a second in a row");
	good_read(disk, 0);
	rig_expect_resets(disk);
	announce_reset(false, "one after recovery");
	good_read(disk, 0);
	announce_reset(true, "one from a drive in use");
}

static void test_passive_path(bool cloned, const char *what)
{
	struct rig_request rq;

	start();
	rq = read_of(disk, 8);
	send(&rq);
	set_sense(&rq, NOT_READY, 0x04, 0x0b, 0);
	rig_scsi_fail(&rq, CHECK, DID_OK, false);
	rig_return(&rq, (struct rig_return){ .error = EIO, .cloned = cloned });
	expect(&rq, CMDREC_ERROR, !cloned, what);
}

static void test_smart_status(uint8_t mid, uint8_t high, bool bad, const char *what)
{
	struct rig_request rq;

	start();
	rq = (struct rig_request){ .disk = disk,
				   .kind = CMDREC_KIND_SCSI,
				   .flags = MANAGEMENT,
				   .timeout_s = 30,
				   .cdb_len = 16,
				   .cdb = { ATA_16, 0x06, 0x2c, 0,
					    0xda, [10] = 0x4f, [12] = 0xc2, [14] = 0xb0 },
				   .sense = { 0x72, RECOVERED_ERROR, 0, 0x1d, [7] = 14, 0x09,
					      12, [17] = mid, [19] = high, [21] = 0x50 } };
	send(&rq);
	rig_scsi_fail(&rq, CHECK, DID_OK, false);
	rig_end_request(&rq, 0);
	expect(&rq, CMDREC_OK, bad, what);
}

static void test_libsas(uint16_t flags, bool bad, const char *what)
{
	const uint8_t taskfile[12] = { flags ? 0xb0 : 0x25 };

	start();
	*queue = read_of(disk, 0);
	queue->cdb[0] = flags ? ATA_16 : READ_10;
	queue->flags = flags;
	send(queue);
	rig_ata_issue(queue, taskfile);
	rig_ata_fail(queue, (struct rig_ata_failure){ AC_ERR_DEV, .registers = { 0x41, 0x04 },
						      .under_libsas = true });
	set_sense(queue, ABORTED_COMMAND, 0, 0, 0);
	rig_end_request(queue, EIO);
	expect(queue, CMDREC_ERROR, bad, what);
	tap_ok(shows_no_reply(queue), "those registers are not shown as the drive's");
}

static void test_short_transfer(void)
{
	struct rig_request rq, first;

	start();
	rq = read_of(disk, 8);
	rq.residue = 1024;
	send(&rq);
	rig_scsi_fail(&rq, SAM_STAT_GOOD, DID_OK, false);
	rig_requeue(&rq);
	first = rq;
	rig_issue(&rq);
	rig_complete(&rq);
	expect(&first, CMDREC_OK, false, "a short transfer");
	tap_ok(item.detail && item.detail->has_result && item.detail->result == 1024,
	       "has its residue");
	look_at(&rq);
	tap_ok(item.retry_of.time_ns == first.time_ns,
	       "and the command for the rest is linked to it");
}

int main(void)
{
	for (size_t i = 0; i < COUNT(scsi_rows); i++)
		test_scsi(&scsi_rows[i]);
	for (size_t i = 0; i < COUNT(nvme_rows); i++)
		test_nvme(&nvme_rows[i]);
	for (size_t i = 0; i < COUNT(unanswered_rows); i++)
		test_unanswered(&unanswered_rows[i]);
	test_slow(0, RIG_S, false, "a read that takes slow_ms");
	test_slow(0, RIG_S + 1, true, "a read that takes longer");
	test_slow(MANAGEMENT, 15 * RIG_S, false, "management that takes half its timeout");
	test_slow(MANAGEMENT, 15 * RIG_S + 1, true, "management that takes longer");
	test_abandoned(EIO, true, "a request that is never sent");
	test_abandoned(EAGAIN, false, "one whose submitter would not wait");
	test_ncq_log(true, "6.1");
	test_ncq_log(false, "6.12");
	test_ncq_without_log();
	test_ata_timeout(true);
	test_ata_timeout(false);
	test_ata_refusal(0x04, false, "ABRT to SMART");
	test_ata_refusal(0x84, true, "a CRC error on SMART");
	test_resets();
	test_passive_path(true, "a standby path under multipath");
	test_passive_path(false, "a standby path that is read by itself");
	test_smart_status(0x4f, 0xc2, false, "SMART's thresholds are met");
	test_smart_status(0xf4, 0x2c, true, "one is exceeded");
	test_libsas(0, true, "a read that libsas fails with 41/04");
	test_libsas(MANAGEMENT, false, "SMART likewise");
	test_short_transfer();
	cmdrec_capture_free(cap);
	return tap_done();
}

// SPDX-License-Identifier: GPL-2.0-or-later
/* The module counts a device's failures by class, and the counts outlast the records. */
#include "rig-tools.h"

#define HARDWARE_ERROR 0x04

static struct rig_disk *disk;

static void fail_read(uint8_t host, uint8_t key, uint8_t asc)
{
	struct rig_request rq = read_of(disk, 8);

	send(&rq);
	set_sense(&rq, key, asc, 0, 0);
	rig_scsi_fail(&rq, host ? 0 : SAM_STAT_CHECK_CONDITION, host, false);
	rig_end_request(&rq, EIO);
}

static void refuse_harmlessly(void)
{
	struct rig_request rq = read_of(disk, 8);

	send(&rq);
	set_sense(&rq, UNIT_ATTENTION, 0x2a, 0, 0);
	rig_scsi_fail(&rq, SAM_STAT_CHECK_CONDITION, 0, false);
	rig_requeue(&rq);
	rig_issue(&rq);
	rig_complete(&rq);
}

static void expect_counts(struct cmdrec_capture *cap, const char *what)
{
	static const uint32_t want[CMDREC_ERROR_CLASSES] = {
		[CMDREC_ERROR_OTHER] = 1,    [CMDREC_ERROR_MEDIUM] = 1000,
		[CMDREC_ERROR_HARDWARE] = 1, [CMDREC_ERROR_TRANSPORT] = 2,
		[CMDREC_ERROR_TIMEOUT] = 1,  [CMDREC_ERROR_ABORTED] = 1,
	};

	tap_ok(cap->count < 1000, "%s has lost most of the records", what);
	for (int i = 0; i < CMDREC_ERROR_CLASSES; i++)
		tap_num(cap->devices[0]->info.errors[i], want[i], "and has the count of a class");
	cmdrec_capture_free(cap);
}

int main(void)
{
	rig_load((struct rig_sizes){ 1, 128, 64, 64 }, NULL);
	disk = rig_add_disk("sda", 1);
	good_read(disk, 0);
	refuse_harmlessly();
	fail_read(0, ABORTED_COMMAND, 0);
	fail_read(0, HARDWARE_ERROR, 0x44);
	fail_read(DID_NO_CONNECT, 0, 0);
	fail_read(DID_BAD_TARGET, 0, 0);
	fail_read(DID_TIME_OUT, 0, 0);
	fail_read(DID_RESET, 0, 0);
	for (int i = 0; i < 1000; i++)
		bad_read(disk, 8);
	expect_counts(read_live(), "the live ring");
	expect_counts(read_dump(), "a dump");
	return tap_done();
}

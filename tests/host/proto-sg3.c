// SPDX-License-Identifier: GPL-2.0-or-later
/* SCSI names, and the fields of sense data, must agree with what sg_decode_sense prints. */

#include "proto/util.h"
#include "tap.h"

#define TEXT_MAX 1024

static char buf[CMDREC_NAME_MAX];

/* Whether sg_decode_sense, given @option and @bytes, prints @want. Case is ignored. */
static bool agrees(const char *option, const uint8_t *bytes, size_t len, const char *want)
{
	char command[TEXT_MAX], said[TEXT_MAX] = "\n";
	int at = sprintf(command, "exec sg_decode_sense %s", option);
	FILE *pipe;

	for (size_t i = 0; i < len; i++)
		at += sprintf(command + at, " %02x", bytes[i]);
	pipe = popen(command, "r");
	if (!pipe)
		return false;
	said[1 + fread(said + 1, 1, sizeof(said) - 2, pipe)] = '\0';
	if (!pclose(pipe) && strcasestr(said, want))
		return true;
	printf("# %s: no '%.*s'\n", command, (int)strcspn(want + 1, "\n"), want + 1);
	return false;
}

static bool cdb_agrees(uint8_t opcode, uint8_t action)
{
	const uint8_t cdb[32] = { [0] = opcode, [1] = action, [7] = 0x18, [9] = action };
	char want[CMDREC_NAME_MAX];

	cmdrec_namef(want, "\n%s\n", cmdrec_scsi_name(cdb, sizeof(cdb), 0, buf));
	return agrees("--cdb", cdb, sizeof(cdb), want);
}

static void check_commands(void)
{
	static const uint8_t with_actions[] = { 0x7f, 0x9e, 0xa3 };
	unsigned int wrong = 0;

	/* The library garbles the name of 0x38, which proto.c has vectors for. */
	for (unsigned int opcode = 0; opcode <= UINT8_MAX; opcode++)
		wrong += opcode != 0x38 && !cdb_agrees(opcode, opcode % 3);
	tap_num(wrong, 0, "every other opcode");

	wrong = 0;
	for (size_t i = 0; i < TABLE_SIZE(with_actions); i++) {
		for (uint8_t action = 0x09; action <= 0x14; action++)
			wrong += !cdb_agrees(with_actions[i], action);
	}
	tap_num(wrong, 0, "service actions");
}

static void check_statuses(void)
{
	static const uint8_t statuses[] = { 0x00, 0x02, 0x04, 0x08, 0x18, 0x28, 0x30, 0x40, 0x7e };
	static const uint8_t sense[8] = { 0x72 };
	char option[CMDREC_NAME_MAX], want[CMDREC_NAME_MAX];
	unsigned int wrong = 0;

	for (size_t i = 0; i < TABLE_SIZE(statuses); i++) {
		cmdrec_namef(option, "--status=%x", statuses[i]);
		cmdrec_namef(want, " status: %s\n", cmdrec_scsi_status_name(statuses[i], buf));
		wrong += !agrees(option, sense, sizeof(sense), want);
	}
	tap_num(wrong, 0, "statuses");
}

static bool sense_agrees(const uint8_t *data, size_t len)
{
	char key[CMDREC_NAME_MAX], want[CMDREC_NAME_MAX];
	struct cmdrec_sense sense;
	const char *asc;

	if (!cmdrec_sense_parse(data, len, false, &sense))
		return false;
	asc = cmdrec_asc_name(sense.asc, sense.ascq, buf);
	cmdrec_namef(want, " %s; Sense key: %s\n%s%s\n",
		     sense.deferred ? "<<<deferred>>>" : "current",
		     cmdrec_sense_key_name(sense.key, key),
		     strstr(asc, "ASC=") ? "" : "Additional sense: ", asc);
	return agrees("", data, len, want);
}

/* Every standard ASC and a few of the vendors', through all keys and both formats. */
static void check_sense(void)
{
	unsigned int wrong = 0;

	for (uint8_t asc = 0; asc < 0x84; asc++) {
		const uint8_t fixed[18] = { 0x70, [2] = asc % 16, [7] = 10, [12] = asc };
		const uint8_t descriptor[8] = { 0x72 + asc % 2, asc / 8 % 16, asc, 1 + asc % 3 };

		wrong += !sense_agrees(fixed, sizeof(fixed));
		wrong += !sense_agrees(descriptor, sizeof(descriptor));
	}
	tap_num(wrong, 0, "sense keys and additional sense codes");
}

static void check_ata_registers(void)
{
	const uint8_t data[] = { 0x72, 1,    0,	   0x1d, 0,    0,    0,	   14,	 9,    12,   1,
				 4,    0x12, 0x22, 0x13, 0x23, 0x14, 0x24, 0x15, 0x25, 0x40, 0x51 };
	struct cmdrec_sense sense;
	struct cmdrec_taskfile *tf = &sense.ata;

	cmdrec_sense_parse(data, sizeof(data), false, &sense);
	cmdrec_namef(buf,
		     " count=0x%02x%02x lba=0x%02x%02x%02x%02x%02x%02x device=0x%x status=0x%x",
		     tf->hob_nsect, tf->nsect, tf->hob_lbah, tf->hob_lbam, tf->hob_lbal, tf->lbah,
		     tf->lbam, tf->lbal, tf->device, tf->status);
	tap_ok(agrees("", data, sizeof(data), buf), "ATA registers in a descriptor");
}

int main(void)
{
	check_commands();
	check_statuses();
	check_sense();
	check_ata_registers();
	return tap_done();
}

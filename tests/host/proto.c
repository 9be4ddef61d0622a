// SPDX-License-Identifier: GPL-2.0-or-later
/* The protocol decoders on known bytes, and on random ones of every length. */
#include <inttypes.h>
#include <stdlib.h>

#include "proto/util.h"
#include "tap.h"

#define TEXT_MAX 512

enum {
	DISK = 0x00,
	TAPE = 0x01,
	CD = 0x05,
	ZONED = 0x14,
	UNKNOWN = 0xff
};

/* Bytes in hexadecimal, what they must decode to, and a device type or a flag. */
struct vector {
	const char *hex, *want;
	uint8_t arg;
};

typedef void describe_fn(FILE *out, const uint8_t *bytes, size_t len, uint8_t arg);

static char buf[CMDREC_NAME_MAX];

static void put_extent(FILE *out, const struct cmdrec_extent *extent)
{
	fprintf(out, " %" PRIu64 "+%" PRIu64, extent->lba, extent->blocks);
}

static void put_detail(FILE *out, const char *detail)
{
	if (detail)
		fprintf(out, ": %s", detail);
}

static void describe_cdb(FILE *out, const uint8_t *cdb, size_t len, uint8_t type)
{
	struct cmdrec_extent extent;
	struct cmdrec_taskfile tf;

	fputs(cmdrec_scsi_name(cdb, len, type, buf), out);
	if (cmdrec_scsi_extent(cdb, len, type, &extent))
		put_extent(out, &extent);
	put_detail(out, cmdrec_scsi_detail(cdb, len, buf));
	if (cmdrec_scsi_ata_passthrough(cdb, len, type, &tf))
		put_detail(out, cmdrec_ata_format(&tf, buf));
}

static const struct vector cdbs[] = {
	{ "28 00 0a 8d f1 07 00 00 10 00", "READ(10) 177074439+16", DISK },
	{ "2a 00 01 40 0e 50 00 00 28 00", "WRITE(10) 20975184+40", DISK },
	{ "8a 00 00 00 00 01 76 06 c9 c0 00 00 05 40 00 00", "WRITE(16) 6275123648+1344", DISK },
	{ "2a 00 00 3b 87 55 00 00 01 00", "WRITE(10) 3901269+1", DISK },
	{ "42 00 00 00 00 00 00 00 18 00", "UNMAP", DISK },
	{ "35 00 00 00 00 00 00 00 00 00", "SYNCHRONIZE CACHE(10)", DISK },
	{ "35 00 00 00 01 00 00 00 08 00", "SYNCHRONIZE CACHE(10) 256+8", DISK },
	{ "28 18 00 00 00 00 00 00 00 00", "READ(10) 0+0", UNKNOWN },
	{ "28 00 0a 8d f1 07 00 00", "READ(10)", DISK },
	{ "08 e1 02 03 00 00", "READ(6) 66051+256", DISK },
	{ "08 01 00 00 04 00", "READ(6)", TAPE },
	{ "01 00 00 00 00 00", "REWIND", TAPE },
	{ "a8 00 00 00 01 00 00 01 00 00 00 00", "READ(12) 256+65536", DISK },
	{ "89 00 00 00 00 00 00 00 01 00 ff ff ff 01 00 00", "COMPARE AND WRITE 256+1", DISK },
	{ "93 08 00 00 00 00 00 00 01 00 00 00 08 00 00 00", "WRITE SAME(16) 256+2048", DISK },
	{ "9c 00 00 00 00 00 00 00 01 00 00 04 00 10 00 00", "WRITE ATOMIC(16) 256+16", DISK },
	{ "94 04 00 00 00 00 00 08 00 00 00 00 00 00 00 00", "RESET WRITE POINTER 524288+0",
	  ZONED },
	{ "94 04 00 00 00 00 00 00 00 00 00 00 00 00 01 00", "RESET WRITE POINTER", ZONED },
	{ "be 00 00 00 00 10 00 00 02 f8 00 00", "READ CD 16+2", CD },
	{ "be 00 00 00 00 10 00 00 02 f8 00 00", "VOLUME SET IN", DISK },
	{ "7f 0 0 0 0 0 0 18 00 09 0 0 0 0 0 1 0 0 0 2 0 0 0 0 0 0 0 0 0 0 1 0",
	  "READ(32) 4294967298+256", DISK },
	{ "0b 01 02 03 00 00", "SEEK(6) 66051+0", DISK },
	{ "3f 40 00 00 12 34 00 00 00 00", "WRITE LONG(10) 4660+1", DISK },
	{ "9e 11 00 00 00 01 00 00 12 34 00 00 02 08 00 00", "READ LONG(16) 4294971956+1", DISK },
	{ "9e 12 00 00 00 00 00 00 12 34 00 00 00 18 00 00", "GET LBA STATUS(16) 4660+0", DISK },
	{ "95 00 00 00 00 00 00 08 00 00 00 00 02 00 00 00", "REPORT ZONES 524288+0", ZONED },
	{ "51 00 00 00 12 34 00 00 08 00", "XPWRITE(10) 4660+8", DISK },
	{ "38 00 00 00 00 01 00 00 00 00", "FORMAT WITH PRESET", DISK },
	{ "38 00 00 00 00 01 00 00 00 00", "MEDIUM SCAN", CMDREC_TYPE_OPTICAL },
	{ "7f 00 00", "VARIABLE LENGTH", DISK },
	{ "9e 10 00 00 00 00 00 00 00 00 00 00 00 20 00 00", "READ CAPACITY(16)", DISK },
	{ "d8 00 00 00 00 00", "VENDOR SPECIFIC [0xd8]", DISK },
	{ "", "NO CDB", DISK },
	{ "00 00 00 00 00 00", "TEST UNIT READY", DISK },
	{ "12 00 00 00 24 00", "INQUIRY", DISK },
	{ "12 01 80 00 ff 00", "INQUIRY: VPD page 0x80 (Unit Serial Number)", DISK },
	{ "1a 00 48 00 04 00", "MODE SENSE(6): mode page 0x08 (Caching)", DISK },
	{ "4d 00 4d 01 00 00 00 00 04 00", "LOG SENSE: log page 0x0d, subpage 0x01", DISK },
	{ "1b 00 00 00 02 00", "START STOP UNIT: eject", CD },
	{ "1b 00 00 00 31 00", "START STOP UNIT: standby", DISK },
	{ "a1 08 0e d0 01 00 4f c2 a0 b0 00 00",
	  "ATA PASS-THROUGH(12): b0/d0:01:00:4f:c2/00:00:00:00:00/a0", DISK },
	{ "a1 08 0e d0 01 00 4f c2 a0 b0 00 00", "BLANK", CD },
	{ "85 09 0e 11 01 12 02 13 03 14 04 15 05 40 2f 00",
	  "ATA PASS-THROUGH(16): 2f/01:02:03:04:05/11:12:13:14:15/40", DISK },
	{ "85 08 0e 11 01 12 02 13 03 14 04 15 05 40 20 00",
	  "ATA PASS-THROUGH(16): 20/01:02:03:04:05/00:00:00:00:00/40", DISK },
	{ "85 02 00 00 00 00 00 00 00 00 00 00 00 00 00 00", "ATA PASS-THROUGH(16)", DISK },
	{ "7f 0 0 0 0 0 0 18 1f f0 09 0e 0 0 15 14 13 5 4 3 11 1 12 2 40 2f 0 0 0 0 0 0",
	  "ATA PASS-THROUGH(32): 2f/01:02:03:04:05/11:12:13:14:15/40", DISK },
};

static void describe_sense(FILE *out, const uint8_t *data, size_t len, uint8_t passthrough)
{
	struct cmdrec_sense sense;

	if (!cmdrec_sense_parse(data, len, passthrough, &sense))
		return;
	fputs(cmdrec_sense_key_name(sense.key, buf), out);
	if (sense.has_asc)
		put_detail(out, cmdrec_asc_name(sense.asc, sense.ascq, buf));
	if (sense.has_ata)
		fprintf(out, " %s", cmdrec_ata_format(&sense.ata, buf));
	if (sense.has_lba || (sense.has_info && !sense.has_ata))
		fprintf(out, " %s %" PRIu64, sense.has_lba ? "at" : "info", sense.info);
	fprintf(out, "%s%s%s%s%s", sense.deferred ? " deferred" : "",
		sense.filemark ? " filemark" : "", sense.eom ? " eom" : "", sense.ili ? " ili" : "",
		sense.ata_partial ? " partial" : "");
}

#define UNREADABLE "Medium Error: Unrecovered read error"
#define REGISTERS  "Recovered Error: ATA pass through information available "

static const struct vector senses[] = {
	{ "f0 00 03 00 00 12 34 0a 00 00 00 00 11 00 00 00 00 00", UNREADABLE " at 4660", false },
	{ "71 00 03 00 00 12 34 0a 00 00 00 00 11 00", UNREADABLE " deferred", false },
	{ "f0 00 03 00 00 12 34 00 00 00 00 00 11 00", "Medium Error at 4660", false },
	{ "f0 00 03 00 00 12", "Medium Error", false },
	{ "72 03 11 00 0 0 0 0c 00 0a 80 00 0 0 0 1 0 0 0 2", UNREADABLE " at 4294967298", false },
	{ "72 03 11 00 0 0 0 0c 00 0a 00 00 0 0 0 1 0 0 0 2", UNREADABLE, false },
	{ "72 03 11 00 0 0 0 0c 00 0a 80 00 0 0 0 1 0 0 0", UNREADABLE, false },
	{ "73 03 11 00 0 0 0 10 03 02 0 0 00 0a 80 0 0 0 0 0 0 0 0 9", UNREADABLE " at 9 deferred",
	  false },
	{ "f0 00 0e 00 00 00 07 0a 0 0 0 0 1d 00",
	  "Miscompare: Miscompare during verify operation info 7", false },
	{ "f0 00 0b 00 00 00 07 0a 0 0 0 0 10 01",
	  "Aborted Command: Logical block guard check failed at 7", false },
	{ "f0 00 80 00 00 02 00 0a 0 0 0 0 00 01", "No Sense: Filemark detected info 512 filemark",
	  false },
	{ "72 00 00 02 0 0 0 04 04 02 00 60", "No Sense: End-of-partition/medium detected eom ili",
	  false },
	{ "f0 00 01 00 50 40 00 0a 80 00 00 00 00 1d",
	  REGISTERS "50/00:00:00:00:00/00:00:00:00:00/40", false },
	{ "f0 00 01 00 50 40 ff 0a a0 01 4f c2 00 1d",
	  REGISTERS "50/00:ff:01:4f:c2/00:00:00:00:00/40 partial", false },
	{ "70 00 01 0 0 0 0 0a 00 50 40 ff 00 1d 0 0 00 01 4f c2",
	  REGISTERS "50/00:ff:01:4f:c2/00:00:00:00:00/40", false },
	{ "70 00 01 0 0 0 0 0a 00 50 40 ff 00 1d 0 0 00 01",
	  REGISTERS "50/00:ff:01:00:00/00:00:00:00:00/40 partial", false },
	{ "72 01 00 1d 0 0 0 0e 09 0c 01 00 12 02 13 03 14 04 15 05 40 50",
	  REGISTERS "50/00:02:03:04:05/00:12:13:14:15/40", false },
	{ "f0 00 03 40 51 40 01 0a 00 34 12 00 11 00",
	  UNREADABLE " 51/40:01:34:12:00/00:00:00:00:00/40", true },
	{ "70 00 05 00 00 00 00 0a 00 00 00 00 24 00", "Illegal Request: Invalid field in cdb",
	  true },
	{ "00 00 00 00 00 00 00 00", "", false },
};

/* A taskfile, and perhaps its result. */
static void describe_ata(FILE *out, const uint8_t *bytes, size_t len, uint8_t unused)
{
	const struct cmdrec_taskfile *tf = (const struct cmdrec_taskfile *)bytes, *result = tf + 1;
	struct cmdrec_extent extent;
	uint64_t lba;

	(void)unused;
	fputs(cmdrec_ata_name(tf, buf), out);
	if (cmdrec_ata_extent(tf, &extent))
		put_extent(out, &extent);
	put_detail(out, cmdrec_ata_detail(tf, buf));
	if (len < 2 * sizeof(*tf))
		return;
	put_detail(out, cmdrec_ata_status_bits(result->status, buf));
	put_detail(out, cmdrec_ata_error_bits(result->error, buf));
	if (cmdrec_ata_result_lba(tf, result, &lba))
		fprintf(out, " at %" PRIu64, lba);
}

static const struct vector taskfiles[] = {
	{ "60/40:00:30:a5:cb/00:00:13:00:00/40", "READ FPDMA QUEUED 332113200+64", 0 },
	{ "61/00:08:d0:f5:50/01:00:14:00:00/40", "WRITE FPDMA QUEUED 340850128+256", 0 },
	{ "61/40:a0:80:5a:87/05:00:7e:04:00/40", "WRITE FPDMA QUEUED 19302668928+1344", 0 },
	{ "25/00:00:00:00:00/00:00:ff:ff:ff/e0", "READ DMA EXT 281474959933440+65536", 0 },
	{ "c8/00:00:01:00:00/00:07:07:07:07/e1", "READ DMA 16777217+256", 0 },
	{ "20/00:01:01:00:00/00:00:00:00:00/a0", "READ SECTORS", 0 },
	{ "26/08:10:34:12:00/01:00:01:00:00/40", "READ DMA QUEUED EXT 16781876+264", 0 },
	{ "cc/08:10:34:12:00/00:00:00:00:00/e1", "WRITE DMA QUEUED 16781876+8", 0 },
	{ "4a/00:01:00:00:08/00:00:00:00:00/40", "REPORT ZONES EXT 524288+0", 0 },
	{ "ec/00:01:00:00:00/00:00:00:00:00/40", "IDENTIFY DEVICE", 0 },
	{ "b0/d0:01:00:4f:c2/00:00:00:00:00/00", "SMART READ DATA", 0 },
	{ "b0/d5:01:06:4f:c2/00:00:00:00:00/00", "SMART READ LOG: log 0x06 (SMART Self-Test)", 0 },
	{ "b0/ee:00:00:4f:c2/00:00:00:00:00/00", "SMART 0xee", 0 },
	{ "2f/00:01:a6:00:00/00:00:00:00:00/00", "READ LOG EXT: log 0xa6", 0 },
	{ "ef/03:45:00:00:00/00:00:00:00:00/a0", "SET FEATURES: set transfer mode", 0 },
	{ "06/01:01:00:00:00/00:00:00:00:00/a0", "DATA SET MANAGEMENT: TRIM", 0 },
	{ "64/01:18:00:00:00/00:00:00:00:00/a0", "SEND FPDMA QUEUED, DATA SET MANAGEMENT", 0 },
	{ "b4/12:00:72:45:6b/00:00:42:00:00/40", "BLOCK ERASE EXT", 0 },
	{ "9f/04:00:00:00:08/00:00:00:00:00/40", "RESET WRITE POINTER EXT 524288+0", 0 },
	{ "9f/04:00:00:00:00/01:00:00:00:00/40", "RESET WRITE POINTER EXT", 0 },
	{ "fe/00:00:00:00:00/00:00:00:00:00/00", "ATA COMMAND 0xfe", 0 },
	{ "c8/0:8:30:12:0/0:0:0:0:0/e0 41/10:0:34:12:0/0:0:0:0:0/e0",
	  "READ DMA 4656+8: DRDY ERR: IDNF at 4660", 0 },
	{ "c8/0:8:30:12:0/0:0:0:0:0/e0 41/40:0:38:12:0/0:0:0:0:0/e0",
	  "READ DMA 4656+8: DRDY ERR: UNC", 0 },
	{ "c8/0:8:30:12:0/0:0:0:0:0/e0 41/84:0:34:12:0/0:0:0:0:0/e0",
	  "READ DMA 4656+8: DRDY ERR: ICRC ABRT", 0 },
};

/* The opcode, the fabrics command type, and then the bytes from dword 10 on. */
static void describe_nvme(FILE *out, const uint8_t *bytes, size_t len, uint8_t admin)
{
	uint8_t cmd[CMDREC_NVME_CMD_SIZE] = { [0] = bytes[0], [4] = bytes[1] };
	struct cmdrec_extent extent;

	memcpy(cmd + 40, bytes + 2, len - 2);
	fputs(cmdrec_nvme_name(cmd, admin, buf), out);
	if (cmdrec_nvme_extent(cmd, admin, &extent))
		put_extent(out, &extent);
	put_detail(out, cmdrec_nvme_detail(cmd, admin, buf));
}

static const struct vector nvme_commands[] = {
	{ "02 01 34 12 00 00 01 00 00 00 07 00 00 40", "Read 4294971956+8", false },
	{ "01 01 00 00 00 00 00 00 00 00 ff ff", "Write 0+65536", false },
	{ "00 01", "Flush", false },
	{ "09 01 00 00 00 00 04", "Dataset Management", false },
	{ "79 01 00 00 08 00 0 0 0 0 0 0 0 0 04 00", "Zone Management Send 524288+0: Reset Zone",
	  false },
	{ "79 01 00 00 00 00 0 0 0 0 0 0 0 0 04 01", "Zone Management Send: Reset Zone", false },
	{ "19 01 34 12 00 00 00 00 00 00 03", "Copy 4660+0", false },
	{ "86 01 34 12 00 00 0 0 0 0 7f 0 0 0 08 00 00 11", "Get LBA Status 4660+8", true },
	{ "3d 00", "Track Send", true },
	{ "81 01", "Vendor Specific 0x81", false },
	{ "81 01", "Security Send", true },
	{ "03 01", "Admin Command 0x03", true },
	{ "02 ff 02 00 7f 00", "Get Log Page: SMART / Health Information", true },
	{ "06 00 01", "Identify: Controller", true },
	{ "09 00 07", "Set Features: Number of Queues", true },
	{ "05 00 02 00 ff 03", "Create I/O Completion Queue: queue 2", true },
	{ "08 00 01 00 09 70", "Abort: sqid 1, cid 0x7009", true },
	{ "7f 01", "Connect", false },
	{ "7f 04", "Property Get", true },
};

/* Decodes from a block of exactly @len bytes, so that AddressSanitizer sees any read past it. */
static const char *describe(describe_fn *fn, const uint8_t *bytes, size_t len, uint8_t arg)
{
	static char text[TEXT_MAX];
	FILE *out = fmemopen(text, sizeof(text), "w");
	uint8_t *exact = malloc(len);

	text[0] = '\0';
	fn(out, memcpy(exact, bytes, len), len, arg);
	free(exact);
	fclose(out);
	return text;
}

static void check_vectors(describe_fn *fn, const struct vector *vectors, size_t count)
{
	for (const struct vector *vector = vectors; vector < vectors + count; vector++) {
		uint8_t bytes[CMDREC_NVME_CMD_SIZE];
		size_t len = 0;

		for (char *hex = (char *)vector->hex; *hex; hex += !!*hex)
			bytes[len++] = strtoul(hex, &hex, 16);
		tap_str(describe(fn, bytes, len, vector->arg), vector->want, vector->hex);
		/* A CDB or sense data may be cut anywhere. */
		while ((fn == describe_cdb || fn == describe_sense) && len--)
			describe(fn, bytes, len, vector->arg);
	}
}

#define CHECK_NAME(call, want) tap_str(call, want, #call)

static void check_result_names(void)
{
	CHECK_NAME(cmdrec_scsi_status_name(0x80, buf), "Unknown status [0x80]");
	CHECK_NAME(cmdrec_scsi_host_name(0x01, buf), "no connection (DID_NO_CONNECT)");
	CHECK_NAME(cmdrec_scsi_host_name(0x15, buf), "host byte 0x15");
	CHECK_NAME(cmdrec_ata_error_bits(0, buf), "");
	CHECK_NAME(cmdrec_ata_err_mask_names(0x1009, buf), "media error, device error, 0x1000");
	CHECK_NAME(cmdrec_ata_serror_names(0x280100, buf), "bad CRC, 8b/10b error, data error");
	CHECK_NAME(strrchr(cmdrec_ata_serror_names(UINT32_MAX, buf), ' '), " 0xf800f0fc");
	CHECK_NAME(cmdrec_nvme_status_name(0x6002, 0x06, true, buf),
		   "Invalid Field in Command (More, Do Not Retry)");
	CHECK_NAME(cmdrec_nvme_status_name(0x1a81, 0x02, false, buf), "Unrecovered Read Error");
	CHECK_NAME(cmdrec_nvme_status_name(0x371, 0x02, false, buf), "Command Aborted By Host");
	CHECK_NAME(cmdrec_nvme_status_name(0x181, 0x02, false, buf),
		   "Invalid Protection Information");
	CHECK_NAME(cmdrec_nvme_status_name(0x181, 0x7f, true, buf), "Controller Busy");
	CHECK_NAME(cmdrec_nvme_status_name(0x4181, 0xc1, true, buf), "Status 0x181 (Do Not Retry)");
	CHECK_NAME(cmdrec_nvme_status_name(0x701, 0x02, false, buf),
		   "Vendor Specific Status 0x701");
	CHECK_NAME(cmdrec_nvme_event_name(0x020101, buf), "Temperature Threshold");
	CHECK_NAME(cmdrec_nvme_event_name(0x040002, buf), "Namespace Attribute Changed");
}

static void describe_codes(FILE *out, const uint8_t *bytes, size_t len, uint8_t admin)
{
	uint32_t code = sg_get_unaligned_be((int)len, bytes);

	fputs(cmdrec_scsi_status_name(code, buf), out);
	fputs(cmdrec_scsi_host_name(code, buf), out);
	fputs(cmdrec_sense_key_name(code, buf), out);
	fputs(cmdrec_asc_name(code, code >> 8, buf), out);
	fputs(cmdrec_ata_err_mask_names(code, buf), out);
	fputs(cmdrec_ata_serror_names(code, buf), out);
	fputs(cmdrec_nvme_status_name(code, code >> 16, admin, buf), out);
	fputs(cmdrec_nvme_event_name(code, buf), out);
}

static bool is_text(const char *text)
{
	while (*text >= ' ' && *text <= '~')
		text++;
	return !*text;
}

/* Half of the bytes are small, as types and lengths are, which leads deeper into the decoders. */
static bool survives_random(size_t len)
{
	uint8_t bytes[CMDREC_NAME_MAX + 16], flag = random() & 1;
	bool ok;

	for (size_t i = 0; i < sizeof(bytes); i++)
		bytes[i] = random() & (i && random() & 1 ? 0x0f : 0xff);
	ok = is_text(describe(describe_cdb, bytes, len, flag ? DISK : random() % 40));
	ok &= is_text(describe(describe_ata, bytes, 2 * sizeof(struct cmdrec_taskfile), 0));
	ok &= is_text(describe(describe_nvme, bytes, 2 + 6 * sizeof(uint32_t), flag));
	ok &= is_text(describe(describe_codes, bytes, sizeof(uint32_t), flag));
	bytes[0] = (bytes[0] & 0x83) | 0x70;
	return ok && is_text(describe(describe_sense, bytes, len, flag));
}

static void check_random(void)
{
	unsigned int failures = 0;

	srandom(1);
	for (size_t len = 0; len <= CMDREC_NAME_MAX + 16; len++) {
		for (int round = len <= 32 ? 500 : 20; round; round--)
			failures += !survives_random(len);
	}
	tap_num(failures, 0, "random bytes of every length decode to plain text");
}

int main(void)
{
	check_vectors(describe_cdb, cdbs, TABLE_SIZE(cdbs));
	check_vectors(describe_sense, senses, TABLE_SIZE(senses));
	check_vectors(describe_ata, taskfiles, TABLE_SIZE(taskfiles));
	check_vectors(describe_nvme, nvme_commands, TABLE_SIZE(nvme_commands));
	check_result_names();
	check_random();

	/* By now the cache has held other names for this opcode. */
	tap_str(cmdrec_scsi_name((const uint8_t[]){ 0x28, 0 }, 2, DISK, buf), "READ(10)",
		"no stale name comes from the cache");
	CHECK_NAME(cmdrec_scsi_name((const uint8_t[]){ 0x2a, 0x1d }, 2, ZONED, buf), "WRITE(10)");
	return tap_done();
}

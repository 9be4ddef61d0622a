// SPDX-License-Identifier: GPL-2.0-or-later
/* The formats: known commands, hostile strings, selections, redaction and saving. */
#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

#include "expect.h"
#include "util/spell.h"

static struct synth *s;
static struct cmdrec_device_info *scsi, *sata, *nvme;
static uint64_t now_ns;

static void start(void)
{
	if (s)
		synth_destroy(s);
	s = synth_create();
	scsi = synth_scsi(s, "sda", 0, 0);
	sata = synth_ata(s, "sdb", 1);
	nvme = synth_nvme(s, "nvme0n1", 0);
	now_ns = 10 * SEC;
}

static uint64_t later(void)
{
	return now_ns += SEC;
}

/* Through the program itself, and jq. @entry picks one of the objects. */
static void expect_json(const char *args, const char *entry, const char *filter, const char *want)
{
	char command[512], got[512] = "";
	FILE *pipe;

	synth_save(s, "vector.bin");
	snprintf(command, sizeof(command),
		 "cmdrec-dump --format json %s vector.bin | "
		 "jq -sj '%s | [%s] | map(tostring) | join(\" \")'",
		 args, entry, filter);
	pipe = popen(command, "r"); /* NOLINT(cert-env33-c) */
	if (!pipe || !fgets(got, sizeof(got), pipe) || pclose(pipe))
		strcpy(got, "(failed)");
	tap_str(got, want, filter);
}

static void expect_last(const char *filter, const char *want)
{
	expect_json("", "last", filter, want);
}

static void expect_bytes(const char *args, const char *want, const char *what)
{
	const struct synth_result *result = synth_run(s, args);

	tap_ok(!result->status && memmem(result->text, result->size, want, strlen(want)), "%s",
	       what);
}

static void test_command_vectors(void)
{
	static const char *const vectors[][2] = {
		{ "28 00 0a 8d f1 07 00 00 10 00", "READ(10) read 177074439 16" },
		{ "2a 00 01 40 0e 50 00 00 28 00", "WRITE(10) write 20975184 40" },
		{ "8a 00 00 00 00 01 76 06 c9 c0 00 00 05 40 00 00",
		  "WRITE(16) write 6275123648 1344" },
		{ "42 00 00 00 00 00 00 00 18 00", "UNMAP discard null null" },
		{ "35 00 00 00 00 00 00 00 00 00", "SYNCHRONIZE CACHE(10) flush null null" },
		{ "60/40:00:30:a5:cb/00:00:13:00:00/40", "READ FPDMA QUEUED read 332113200 64" },
		{ "61/00:08:d0:f5:50/01:00:14:00:00/40", "WRITE FPDMA QUEUED write 340850128 256" },
		{ "61/40:a0:80:5a:87/05:00:7e:04:00/40",
		  "WRITE FPDMA QUEUED write 19302668928 1344" },
	};

	start();
	for (size_t i = 0; i < sizeof(vectors) / sizeof(vectors[0]); i++) {
		if (vectors[i][0][2] == '/')
			synth_taskfile(s, sata, later(), vectors[i][0]);
		else
			synth_cdb(s, scsi, later(), vectors[i][0]);
		expect_last(".name, .op, .lba, .blocks", vectors[i][1]);
		expect(s, "--format hex -n 1", vectors[i][0], "hex has its bytes");
	}
	synth_io(s, scsi, CMDREC_OP_DISCARD, later(), MS, 2048, 64)->extent.ranges = 3;
	expect_last(".name, .lba, .blocks, .ranges", "UNMAP 2048 64 3");
}

static void test_result_vectors(void)
{
	struct cmdrec_record *rec;

	start();
	rec = synth_io(s, sata, CMDREC_OP_READ, later(), MS, 9, 1);
	synth_fail(s, rec, CMDREC_ERROR, 1);
	expect_last(".status, .ata_error", "null null");
	rec->ata.replied = 1;
	rec->ata.status = 0x41;
	rec->ata.error = 0x10;
	expect_last(".status, .ata_error, .result_text", "65 16 ATA 41/10 (DRDY ERR: IDNF)");

	rec = synth_cdb(s, scsi, later(), "85 06 2c 00 da 00 00 00 00 00 4f 00 c2 00 b0 00");
	synth_sense(rec, synth_detail(s, rec), "f0 00 01 00 50 40 00 0a 80 00 00 00 00 1d");
	expect_last(".about, .result_text, .sense_key, .ascq, .failing_lba, .incident",
		    "SMART RETURN STATUS ok 1 29 null null");

	rec = synth_io(s, nvme, CMDREC_OP_READ, later(), MS, 9, 1);
	synth_fail(s, rec, CMDREC_ERROR, 1);
	synth_hex(rec->nvme_status, "02 60");
	expect_last(".status, .result_text", "24578 Invalid Field in Command (More, Do Not Retry)");
}

static void add_troubles(void)
{
	struct cmdrec_record *rec = synth_io(s, scsi, CMDREC_OP_READ, later(), 1930 * MS, 4656, 8);

	synth_fill_medium_error(rec, synth_fail(s, rec, CMDREC_ERROR, 1), 4660);
	rec = synth_event(s, scsi, CMDREC_EV_LUN_RESET, later(), rec);
	rec->latency_ns = 10 * SEC;
	rec->outcome = CMDREC_ERROR;
	rec = synth_io(s, nvme, CMDREC_OP_WRITE, later(), 30 * SEC, 7, 1);
	rec->flags |= CMDREC_F_BAD | CMDREC_F_TIMED_OUT | CMDREC_F_POLLED | CMDREC_F_TASK_INFERRED;
	synth_copy(s, &(struct cmdrec_record){ .device = scsi->id,
					       .time_ns = later(),
					       .kind = CMDREC_KIND_REQUEST,
					       .outcome = CMDREC_ABANDONED,
					       .error = EIO,
					       .extent = { .lba = 64,
							   .blocks = 8,
							   .op = CMDREC_OP_WRITE,
							   .reason = CMDREC_REASON_OFFLINE } });
	rec = synth_io(s, sata, CMDREC_OP_READ, later(), MS, 1, 1);
	synth_fail(s, rec, CMDREC_ABORTED, 1)->next_ns = now_ns + SEC;
	synth_io(s, sata, CMDREC_OP_READ, later(), 212 * US, 1, 1)->retry = 1;
	synth_ring(s, CMDREC_RING_TABLE, 0);
	synth_io(s, scsi, CMDREC_OP_WRITE, SYNTH_NOW - 94100 * MS, 0, 20777, 8);
	s->hooks[s->hook_count++] = (struct cmdrec_hook_info){ "scsi_eh", "resets",
							       .state = CMDREC_HOOK_MISSING };
}

static size_t widest_line(const char *text)
{
	size_t widest = 0;

	for (size_t len; *text; text += len + 1) {
		len = strcspn(text, "\n");
		widest = len > widest ? len : widest;
	}
	return widest;
}

static void test_text(void)
{
	static const char *const lines[] = {
		": web17, Linux 6.12.0, captured 2026-03-01 03:20:00 +0000\n",
		"# not recorded: resets, as the hook scsi_eh could not attach\n",
		"! 03:03:31.000000 sda READ(10) 4656+8 1.93s postgres[4211] Medium Error: Unrecovered read error at 4660 -> ENODATA\n",
		"* 03:03:32.000000 sda LUN reset 10.0s failed, for READ(10) 4656+8\n",
		" Write 7+1 30.0s postgres[4211]? ok, timed out, completion polled on queue 1\n",
		" write request 64+8 abandoned, device offline -> EIO\n",
		"> 03:18:25.900000 sda WRITE(10) 20777+8 94.1s postgres[4211] in flight, slow (timeout 30.0s)\n",
	};
	struct cmdrec_record *rec;

	start();
	add_troubles();
	for (size_t i = 0; i < sizeof(lines) / sizeof(lines[0]); i++)
		expect(s, "", lines[i], "a line of text");
	expect(s, "-v", "timeout 30.0s, retry of 15000000000-0", "-v has the links");
	expect_not(s, "-v -d sda --lba 64", "queue", "and no queue for what was never sent");

	start();
	strcpy(scsi->name, "nvme10c12n100");
	synth_io(s, scsi, CMDREC_OP_WRITE, later(), 999 * MS, 1ULL << 40, 65536)->pid = 4194304;
	rec = synth_cdb(s, scsi, later(), "85 08 0e 00 d5 00 01 00 06 00 4f 00 c2 00 b0 00");
	memcpy(rec->comm, "kworker/u256:12", sizeof(rec->comm));
	rec->pid = 4194304;
	rec->flags |= CMDREC_F_TASK_INFERRED;
	tap_ok(widest_line(synth_run(s, "")->text) > 120, "a line is whole in a pipe");
	synth_columns = 120;
	tap_ok(widest_line(synth_run(s, "")->text) <= 120, "all is well within 120 columns");
	expect(s, "", "ATA PASS-THROUGH(16): SMART READ LOG",
	       "with the ATA command in a pass-through");
	synth_columns = 0;
}

static void test_asynchronous_event(void)
{
	const uint32_t too_hot = 0x020101;
	char buf[CMDREC_NAME_MAX];
	const char *words = cmdrec_nvme_event_name(too_hot, buf);

	start();
	synth_event(s, nvme, CMDREC_EV_ASYNC, later(), NULL)->event.arg[0] = too_hot;
	expect(s, "", words, "text says what a drive warned of");
	expect(s, "--format html", words, "so does the report");
	expect_bytes("--format pcapng", words, "and so does pcapng");
}

static void test_selections(void)
{
	struct cmdrec_device_info *neighbour;

	start();
	neighbour = synth_scsi(s, "sdc", 0, 1);
	synth_io(s, scsi, CMDREC_OP_READ, 10 * SEC, 30 * SEC, 0, 8);
	synth_event(s, neighbour, CMDREC_EV_HOST_RESET, 22 * SEC, NULL);
	expect_bytes("--format pcapng -d sda", "a selection", "pcapng says that -d left some out");
	expect_bytes("--format pcapng --since 20", "a selection", "or --since");
	expect_bytes("--format pcapng --redact", "cmdrec on Linux", "and has no gap for a host");

	/* Its times count from the first row. */
	expect(s, "--format html --since 20 --until 25",
	       "\"since\":10000000000,\"until\":15000000000",
	       "a report is complete only in the selected times");
	expect(s, "--format html --since 20", "\"SERIAL1\",\"since\":10000000000}", "so is a lane");
	expect(s, "--format html -d sda", "\"SERIAL4\",\"since\":18446744063709551615}",
	       "and never that of a device that was not selected");

	expect_json("-f -d sdz 2>/dev/null", "first", ".selection", "true");
}

static void test_hostile_strings(void)
{
	static const char hostile[] = "\"\\</b>\033[2J\n\xff\xe2\x80\xae\xc3\xa9";
	static const char *const ways[] = { "-v", "--format hex", "--format json", "--devices",
					    "--devices --format json" };

	start();
	strcpy(s->info.host, hostile);
	strcpy(scsi->name, hostile);
	strcpy(scsi->model, hostile);
	memset(scsi->wwid, 0xff, sizeof(scsi->wwid));
	s->hooks[s->hook_count++].state = CMDREC_HOOK_MISSING;
	strcpy(s->hooks[0].name, hostile);
	memcpy(synth_io(s, scsi, CMDREC_OP_READ, later(), MS, 1, 1)->comm, hostile, 15);
	for (size_t i = 0; i < sizeof(ways) / sizeof(ways[0]); i++) {
		const char *text = synth_run(s, ways[i])->text;

		tap_ok(!strpbrk(text, "\033\xff\xe2") && strstr(text, "x0a") &&
			       strstr(text, "\xc3\xa9"),
		       "%s: hostile strings stay text, and good UTF-8 stays", ways[i]);
	}
	expect_last(".comm", "\"\\</b>\\x1b[2J\\x0a\\xff\\xe2\\x80\\xae");
	expect_not(s, "--format json", "</", "JSON cannot end a script element");
}

static void test_redaction(void)
{
	static const char *const secrets[] = { "web17",	   "6b1e2f0c",	   "SERIAL", "5000c5",
					       "postgres", "\x5e\xc2\xe7", "5e c2",  "5e:c2" };
	static const char *const ways[] = { "--redact --format hex", "--redact --format json",
					    "--redact --format bin", "--redact --devices" };
	struct cmdrec_record *rec;

	start();
	strcpy(sata->wwid, scsi->wwid);
	rec = synth_cdb(s, scsi, later(), "28 00 00 00 00 07 00 00 01 00");
	synth_sense(rec, synth_detail(s, rec),
		    "f0 00 03 00 00 00 07 0d 00 00 00 00 11 00 00 00 00 00 5e c2 e7");
	rec = synth_cdb(s, scsi, later(), "e6 5e c2 e7 00 00");
	synth_sense(rec, synth_detail(s, rec), "72 05 20 00 00 00 00 05 80 03 5e c2 e7");
	synth_cdb(s, scsi, later(), "a1 06 00 5e c2 e7 00 00 00 fa 00 00");
	synth_taskfile(s, sata, later(), "80/00:00:5e:c2:e7/00:00:00:00:00/40");
	rec = synth_admin(s, nvme, later(), 0xc1, 0xe7c25e);
	synth_detail(s, rec)->result = 0xe7c25e;
	for (size_t i = 0; i < sizeof(ways) / sizeof(ways[0]); i++) {
		const struct synth_result *result = synth_run(s, ways[i]);
		size_t left = 0;

		for (size_t j = 0; j < sizeof(secrets) / sizeof(secrets[0]); j++)
			left += !!memmem(result->text, result->size, secrets[j],
					 strlen(secrets[j]));
		tap_ok(!result->status && !left, "%s leaves no secret", ways[i]);
	}
	expect(s, "--format hex", "e6 5e c2 e7", "they are there without it");
	expect_column(s, "--redact --op read", "failing_lba", "7", "standard bytes stay");
	expect(s, "--redact --devices -d sdb", "WWID redacted-1", "two paths share a placeholder");
	expect(s, "--redact --devices -d nvme0n1", "WWID redacted-2",
	       "and another disk has its own");
}

/* @args and then JSON give what JSON with @args gives. */
static void expect_same_when_saved(const char *args)
{
	char words[128], *direct;
	const struct synth_result *result;

	snprintf(words, sizeof(words), "--format json %s", args);
	direct = strdup(synth_run(s, words)->text);
	snprintf(words, sizeof(words), "--format bin %s", args);
	result = synth_run(s, words);
	result = synth_run_bytes(result->text, result->size, "--format json");
	snprintf(words, sizeof(words), "saved with '%s', it decodes as its source does", args);
	tap_str(result->text, direct, words);
	free(direct);
}

static void test_saving(void)
{
	const struct synth_result *result;
	size_t size;
	void *bytes;

	start();
	s->info.device_depth = 256;
	synth_ring(s, CMDREC_RING_CPU, 0)->head = 99;
	synth_copy(s, &(struct cmdrec_record){ .time_ns = SEC, .kind = CMDREC_KIND_ANCHOR });
	add_troubles();
	expect_same_when_saved("");
	expect_same_when_saved("--redact");
	expect_same_when_saved("-d sda");
	expect_same_when_saved("-d sdb -n 1");

	result = synth_run(s, "--format bin --errors");
	expect_result(synth_run_bytes(result->text, result->size, ""), CMDREC_DONE,
		      "# saved as a selection", "a saved selection says so");
	bytes = synth_bytes(s, &size);
	result = synth_run_bytes(bytes, size - 1, "--format bin");
	expect_result(synth_run_bytes(result->text, result->size, ""), CMDREC_DAMAGED,
		      "made from damaged or cut input", "and saving does not launder damage");
	free(bytes);
}

static void test_spelling(void)
{
	static const struct {
		uint64_t ns;
		const char *words;
	} durations[] = {
		{ 0, "0ns" },
		{ 999999, "999us" },
		{ MS, "1.00ms" },
		{ 12345678, "12.3ms" },
		{ SEC - 1, "999ms" },
		{ 599 * SEC, "599s" },
		{ 605 * SEC, "10m05s" },
		{ 7260 * SEC, "2h01m" },
		{ UINT64_MAX, "213503d23h" },
	};
	char buf[CMDREC_VALUE_MAX];
	size_t wrong = 0;

	for (size_t i = 0; i < sizeof(durations) / sizeof(durations[0]); i++)
		tap_str(cmdrec_duration_words(buf, durations[i].ns), durations[i].words,
			durations[i].words);
	for (uint64_t value = 0; value < UINT64_MAX / 3; value = value + value / 999 + 1) {
		char want[CMDREC_VALUE_MAX];

		*cmdrec_spell_number(buf, value * 3) = '\0';
		sprintf(want, "%" PRIu64, value * 3);
		wrong += strcmp(buf, want) != 0;
	}
	tap_num(wrong, 0, "numbers of every length are as printf has them");
	tap_str(cmdrec_size_words(buf, 4096), "4 KiB", "4 KiB");
	tap_str(cmdrec_size_words(buf, 3ULL << 29), "1.5 GiB", "1.5 GiB");
}

int main(void)
{
	if (!getenv("OUT") || chdir(getenv("OUT")))
		return 1;
	use_time_zone("UTC");
	test_command_vectors();
	test_result_vectors();
	test_text();
	test_asynchronous_event();
	test_selections();
	test_hostile_strings();
	test_redaction();
	test_saving();
	test_spelling();
	synth_destroy(s);
	return tap_done();
}

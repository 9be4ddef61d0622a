// SPDX-License-Identifier: GPL-2.0-or-later
/* The summary's rules, redaction by parts, and strings in CSV. */
#include "analysis/summary.h"
#include "expect.h"

#define DAY (86400 * SEC)

static struct cmdrec_summary summary;
static struct synth *s;
static struct cmdrec_device_info *sda;

static void start_night(unsigned int night)
{
	if (s)
		synth_destroy(s);
	s = synth_create();
	s->info.clocks.wall_ns += night * DAY;
	sda = synth_scsi(s, "sda", 0, 0);
}

static void add_error(const struct cmdrec_device_info *device, uint64_t time_ns, uint32_t lba,
		      uint32_t incident)
{
	struct cmdrec_record *rec = synth_io(s, device, CMDREC_OP_READ, time_ns, MS, lba, 8);

	synth_fill_medium_error(rec, synth_fail(s, rec, CMDREC_ERROR, incident), lba);
}

static void end_night(void)
{
	static const struct cmdrec_query all;
	struct cmdrec_capture *cap = synth_capture(s);
	struct cmdrec_error err;
	struct cmdrec_view view;

	cmdrec_view_init(&view, &all, cap, &err);
	cmdrec_summary_add(&summary, &view);
	cmdrec_view_deinit(&view);
	cmdrec_capture_free(cap);
}

static void forget(void)
{
	cmdrec_summary_deinit(&summary);
	summary = (struct cmdrec_summary){ 0 };
}

/* Each character of @nights is one night's failures; a dot is a night with no capture. */
static void expect_trend(const char *nights, const char *want)
{
	for (unsigned int night = 0; nights[night]; night++) {
		start_night(night);
		for (int i = 0; i < nights[night] - '0'; i++)
			add_error(sda, 900 * SEC + i * MS, 8, 1);
		if (nights[night] != '.')
			end_night();
	}
	cmdrec_summary_finish(&summary);
	tap_str(cmdrec_drive_at(&summary, 0)->trend.name, want, nights);
	forget();
}

/* Each character of @nights is the block that fails. */
static void expect_pattern(const char *nights, const char *want)
{
	for (unsigned int night = 0; nights[night]; night++) {
		start_night(night);
		add_error(sda, 900 * SEC, 100 * nights[night], 1);
		add_error(sda, 901 * SEC, 100 * nights[night], 1);
		end_night();
	}
	cmdrec_summary_finish(&summary);
	tap_str(cmdrec_drive_at(&summary, 0)->blocks.pattern, want, nights);
	forget();
}

static void test_judgements(void)
{
	expect_trend("124", "growing");
	expect_trend("222", "steady");
	expect_trend("9999", "steady");
	expect_trend("12", "steady");
	expect_trend("421", "easing");
	expect_trend("330000", "easing");
	expect_trend("33....3...3", "steady");
	expect_trend("0000222", "steady");
	expect_trend("0090", "once");
	expect_trend("000", NULL);
	expect_pattern("a", NULL);
	expect_pattern("aaa", "same");
	expect_pattern("ab", "spreading");
	expect_pattern("ababab", "same");
	expect_pattern("aaaaab", "spreading");
}

/* How many drives the summary makes of the first night's sda and one that is described so. */
static size_t drives_with(const char *serial, const char *wwid)
{
	size_t count;

	for (unsigned int night = 0; night < 2; night++) {
		start_night(night);
		if (night) {
			strcpy(s->info.host, "another");
			strcpy(sda->name, "sdq");
			strcpy(sda->serial, serial ?: "SERIAL1");
			snprintf(sda->wwid, sizeof(sda->wwid), "%s",
				 wwid ?: "naa.5000c50000000001");
		}
		end_night();
	}
	count = summary.drives.count;
	forget();
	return count;
}

static void test_identity(void)
{
	struct cmdrec_device_info *path;

	tap_num(drives_with(NULL, NULL), 1, "a drive that moves to another host is the same");
	tap_num(drives_with("", NULL), 1, "by its WWID alone");
	tap_num(drives_with(NULL, "t10.ATA made up"), 1, "or by its serial");
	tap_num(drives_with(NULL, "naa.6001"), 2, "volumes that share a serial are not");
	tap_num(drives_with("OTHER", NULL), 2, "nor drives that share a WWID");

	for (unsigned int night = 0; night < 2; night++) {
		start_night(night);
		strcpy(sda->serial, "");
		strcpy(sda->wwid, "redacted-1");
		end_night();
	}
	tap_num(summary.drives.count, 2, "a redacted WWID joins no two boots");
	forget();

	start_night(0);
	path = synth_scsi(s, "sdb", 1, 0);
	memcpy(path->wwid, sda->wwid, sizeof(sda->wwid));
	memcpy(path->serial, sda->serial, sizeof(sda->serial));
	add_error(sda, 900 * SEC, 8, 1);
	add_error(path, 901 * SEC, 8, 1);
	expect(s, "--summary --format json", "\"boots\":1,\"incidents\":1,",
	       "the paths to one drive share its incident");

	start_night(0);
	add_error(sda, 100 * SEC, 8, 1);
	add_error(sda, 900 * SEC, 8, 5);
	sda->incident = (union cmdrec_incident_state){ .number = 5, .end_ms = 900001 };
	expect(s, "--summary", "2 medium; 3 of the incidents left no record",
	       "what is gone is told");
	expect(s, "--summary --format json", "\"trend\":\"unknown\"", "and leaves the trend open");
}

/* Two boots of one host name, each with a failure, so many @nights apart. */
static size_t namesakes_at_once(unsigned int nights)
{
	size_t count;

	for (unsigned int i = 0; i < 2; i++) {
		start_night(i * nights);
		snprintf(s->info.boot_id, sizeof(s->info.boot_id), "boot %u", i);
		snprintf(sda->serial, sizeof(sda->serial), "serial %u", i);
		add_error(sda, 900 * SEC, 8, 1);
		end_night();
	}
	cmdrec_summary_finish(&summary);
	tap_num(summary.hosts.count, nights ? 1 : 2, "only boots that overlap are of two hosts");
	count = summary.coincidences.count;
	forget();
	return count;
}

static void test_hosts_and_heads(void)
{
	struct cmdrec_device_info *head;

	tap_num(namesakes_at_once(0), 1, "clones that fail at once are a coincidence");
	tap_num(namesakes_at_once(1), 0, "a host that fails each night is none");

	start_night(0);
	head = synth_nvme_head(s, "nvme0n1");
	synth_nvme_path(s, head, 0);
	synth_stall(s, head, CMDREC_REASON_NO_PATH, 900 * SEC, SEC, 1);
	expect(s, "--summary", "# 2 drives, 1 with trouble", "an NVMe head's stall is its drive's");
}

static void test_formulas(void)
{
	static const char *const ways[] = { "--format csv", "--summary --format csv" };
	struct cmdrec_record *rec;

	start_night(0);
	strcpy(s->info.host, "@web");
	strcpy(sda->serial, "=A1,\"x\"");
	strcpy(sda->model, "\uff1d1");
	rec = synth_io(s, sda, CMDREC_OP_READ, 900 * SEC, MS, 8, 8);
	strcpy(rec->comm, "-bash");
	for (size_t i = 0; i < 2; i++) {
		expect(s, ways[i], "\"'=A1,\"\"x\"\"\",", "a serial is no formula");
		expect(s, ways[i], ",'@web,", "nor a host's name");
	}
	expect(s, ways[0], ",'-bash\n", "nor a process's");
	expect(s, ways[1], ",'\uff1d1,", "nor a model with a full-width sign");
}

static void test_redaction(void)
{
	static const struct {
		const char *part, *secret;
	} parts[] = {
		{ "host", "Zeus" },
		{ "serial", "SERIAL1" },
		{ "serial", "5000c50000000001" },
		{ "process", "postgres" },
		{ "process", "backup job" },
		{ "log", "blocked for" },
		{ "volume", "payroll" },
		{ "network", "192.0.2.1" },
		{ "vendor", "\xde\xad\xbe\xef" },
	};
	const size_t count = sizeof(parts) / sizeof(*parts);

	start_night(0);
	strcpy(s->info.host, "Zeus.example");
	synth_target(sda, "iscsi", "192.0.2.1:3260", "iqn.2026-01.example:Zeus-SERIAL1");
	synth_holder(s, sda, 0, synth_dm(s, "dm-0", "35000c50000000001"));
	synth_holder(s, sda, 0, synth_dm(s, "dm-1", "Zeus--vg-payroll"));
	synth_mount(s, sda, 0, "/Zeus/payroll");
	synth_io(s, sda, CMDREC_OP_READ, 900 * SEC, MS, 8, 8);
	synth_cdb(s, sda, 901 * SEC, "e0 00 de ad be ef 00 00 00 00");
	synth_log(s, 902 * SEC, 3, "INFO: task backup job:81 blocked for more than 120 seconds.");
	synth_log(s, 903 * SEC, 3, "sd 0:0:0:0: [sda] SERIAL1 of Zeus failed postgres");
	for (size_t i = 0; i < count; i++) {
		/* Nothing finds these two in free text, so they take the log with them. */
		bool drops_log = strstr("log volume network", parts[i].part);
		const struct synth_result *result;
		char args[64];
		size_t right = 0;

		snprintf(args, sizeof(args), "--format bin --redact=%s", parts[i].part);
		result = synth_run(s, args);
		for (size_t j = 0; j < count; j++) {
			bool gone = !strcmp(parts[i].part, parts[j].part) ||
				    (drops_log && (j == 4 || j == 5));

			right += gone == !memmem(result->text, result->size, parts[j].secret,
						 strlen(parts[j].secret));
		}
		tap_num(right, count, args);
		expect_not(s, "--format bin --redact", parts[i].secret, "bare, it takes that too");
	}
	expect(s, "--devices --redact=host,process", "SERIAL1", "a serial can stay");
	expect_not(s, "--format bin --redact=host --redact=serial", "Zeus", "parts add up");
	expect_result(synth_run(s, "--redact=host,serials"), CMDREC_USAGE, "--redact takes some of",
		      "an unknown part is refused");
	expect_result(synth_run(s, "--redact="), CMDREC_USAGE, "--redact takes", "and so is none");
}

int main(void)
{
	use_time_zone("UTC");
	test_judgements();
	test_identity();
	test_hosts_and_heads();
	test_formulas();
	test_redaction();
	synth_destroy(s);
	return tap_done();
}

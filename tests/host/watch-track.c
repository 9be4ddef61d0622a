// SPDX-License-Identifier: GPL-2.0-or-later
/* What --watch says as it looks at one brief file after another, with waits that take minutes. */
#include "../../tools/dump-watch-lines.c"
#include "../../tools/dump-watch-track.c"

#include <stdarg.h>

#include "synth.h"
#include "tap.h"

static struct cmdrec_names names;
static struct cmdrec_tracker tracker = { .names = &names };
static char said[4096];
static uint64_t loads;

/* The machine at one look. */
static struct synth *s;
static struct cmdrec_device_info *sda, *dm;

void cmdrec_watch_note(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsprintf(said + strlen(said), format, args);
	va_end(args);
	strcat(said, "\n");
}

/* The rest of the line is the triage's, and is tested there. */
void cmdrec_watch_log_incident(const char *line)
{
	cmdrec_watch_note("%.*s", (int)(strstr(line, " at ") - line), line);
}

void cmdrec_watch_log_flush(void)
{
}

/* Begins a look at second @now. sda's first incident ended at second @bad, unless that is 0. */
static void at(uint64_t now, uint64_t bad)
{
	s = synth_create();
	s->info.loaded_ns += loads;
	s->info.time_ns = now * SEC;
	s->info.clocks.wall_ns = SYNTH_WALL + now * SEC;
	sda = synth_scsi(s, "sda", 0, 0);
	dm = synth_dm(s, "dm-0", "mpatha");
	sda->incident = (union cmdrec_incident_state){ .number = !!bad, .end_ms = bad * 1000 };
	synth_ring(s, CMDREC_RING_TABLE, 0);
}

static struct cmdrec_capture *view_all(struct cmdrec_view *view)
{
	struct cmdrec_capture *cap = synth_capture(s);
	struct cmdrec_error err;

	if (cmdrec_view_init(view, &(struct cmdrec_query){}, cap, &err))
		abort();
	return cap;
}

/* What has been added so far is the brief file. What is added next is in the ring only. */
static void look(bool ring_is_late)
{
	struct cmdrec_view view;
	struct cmdrec_capture *cap = view_all(&view);

	cmdrec_tracker_update(&tracker, &view);
	if (ring_is_late)
		cmdrec_hint_at_news(&tracker, cap);
	cmdrec_view_deinit(&view);
	cmdrec_capture_free(cap);
	synth_ring(s, CMDREC_RING_CPU, 0);
}

static void says(const char *want, const char *what)
{
	struct cmdrec_vector told = {};
	struct cmdrec_view view;
	struct cmdrec_capture *cap = view_all(&view);

	if (tracker.begun || tracker.settled || tracker.outage_news)
		cmdrec_tell_news(&tracker, &view, "FILE", &told);
	tracker.begun = tracker.settled = tracker.outage_news = false;
	tap_str(said, want, what);
	said[0] = '\0';
	while (told.count)
		free(((struct cmdrec_told *)told.data)[--told.count].line);
	free(told.data);
	cmdrec_view_deinit(&view);
	cmdrec_capture_free(cap);
	synth_destroy(s);
}

static struct cmdrec_record *failed_read(uint64_t second)
{
	struct cmdrec_record *rec = synth_io(s, sda, CMDREC_OP_READ, second * SEC, MS, 800, 8);

	synth_fail(s, rec, CMDREC_ERROR, 1);
	return rec;
}

static void begin_with_an_error(void)
{
	loads++;
	at(101, 100);
	look(false);
	failed_read(100);
	says("sda: incident\n", "an error is an incident");
}

static void test_busy_disk(void)
{
	begin_with_an_error();
	at(111, 100);
	synth_io(s, sda, CMDREC_OP_READ, 111 * SEC - MS, 0, 8, 8)->outcome = CMDREC_IN_FLIGHT;
	look(false);
	failed_read(100);
	says("sda: settled; to be saved in FILE\n", "a busy disk settles with commands in flight");
}

static void test_parked_request(void)
{
	struct cmdrec_record *rec;

	begin_with_an_error();
	at(200, 100);
	rec = synth_io(s, sda, CMDREC_OP_WRITE, 105 * SEC, MS, 1600, 8);
	rec->slot_state = CMDREC_SLOT_RETRYING;
	rec->outcome = CMDREC_REQUEUED;
	synth_detail(s, rec);
	look(false);
	says("", "it has not settled while a request waits to be sent again");
	at(205, 100);
	look(false);
	says("", "nor just after");
	at(211, 100);
	look(false);
	failed_read(100)->error = 5;
	says("sda: settled, but I/O failed; to be saved in FILE\n", "and then it tells of failure");
}

static void test_stall_above(void)
{
	begin_with_an_error();
	for (int now = 108; now < 300; now += 100) {
		at(now, 100);
		dm->incident = (union cmdrec_incident_state){ .number = 1,
							      .end_ms = now * 1000ULL };
		synth_stall(s, dm, CMDREC_REASON_NO_PATH, 102 * SEC, 0, 1);
		look(false);
		says(now > 108 ?
			     "" :
			     "dm-0: incident\ndm-0: stall (no path) since 2026-03-01 03:21:42.000\n",
		     "a stall is told once, and the disk below it does not settle");
	}
	at(209, 100);
	dm->incident = (union cmdrec_incident_state){ .number = 1, .end_ms = 209000 };
	look(false);
	synth_stall(s, dm, CMDREC_REASON_NO_PATH, 102 * SEC, 107 * SEC, 1);
	says("dm-0: stall (no path) ended at 2026-03-01 03:23:29.000, after 107s\n",
	     "so is its end");
}

static void test_lost_connection(void)
{
	struct cmdrec_record *rec;

	begin_with_an_error();
	at(105, 100);
	synth_lasting(s, sda, CMDREC_EV_CONNECTION_LOST, CMDREC_REASON_UNKNOWN, 104 * SEC, 0, 1);
	look(false);
	tap_ok(tracker.begun, "an outage needs a capture if nothing hung in the last one");
	says("sda: connection lost since 2026-03-01 03:21:44.000\n", "but is no second incident");
	at(110, 109);
	look(false);
	tap_ok(!tracker.begun && !tracker.settled, "its end needs none");
	rec = synth_lasting(s, sda, CMDREC_EV_CONNECTION_LOST, CMDREC_REASON_UNKNOWN, 104 * SEC,
			    5 * SEC, 1);
	rec->outcome = CMDREC_ERROR;
	says("sda: connection given up at 2026-03-01 03:21:49.000, after 5.00s\n",
	     "a connection that is given up is not said to be back");
}

static void test_restart(void)
{
	loads++;
	names.saved_ns = 110 * SEC;
	at(120, 120);
	synth_stall(s, sda, CMDREC_REASON_BLOCKED, 100 * SEC, 0, 1);
	look(false);
	says("", "a restarted watcher does not repeat a stall that was saved");
	at(121, 120);
	look(false);
	says("sda: the record of its stall is gone\n", "nor leave it open if it is cleared");
	names.saved_ns = 0;
}

static void test_late_ring(void)
{
	loads++;
	at(101, 100);
	look(true);
	synth_destroy(s);
	at(102, 100);
	look(true);
	failed_read(100);
	says("sda: incident noticed\nsda: incident\n", "without the ring it is named, and once");
}

int main(void)
{
	setenv("TZ", "UTC", 1);
	test_busy_disk();
	test_parked_request();
	test_stall_above();
	test_lost_connection();
	test_restart();
	test_late_ring();
	cmdrec_tracker_deinit(&tracker);
	return tap_done();
}

// SPDX-License-Identifier: GPL-2.0-or-later
/* Which of its captures --watch keeps, over more hours and boots than a guest has time for. */
#include "../../tools/dump-archive.c"

#include <err.h>
#include <sys/mman.h>

#include "synth.h"
#include "tap.h"

#define HOUR (3600 * SEC)

static char dir[32] = "/tmp/cmdrec-archive-XXXXXX";
static struct cmdrec_archive archive = { .max_files = 6, .max_bytes = UINT64_MAX, .warn = warnx };
static struct cmdrec_name name;
static bool kept;
static int content;

static void save_at(uint64_t time_ns, bool settled)
{
	struct synth *s = synth_create();
	struct cmdrec_capture *cap;
	struct cmdrec_error err;

	s->info.time_ns = time_ns;
	s->info.clocks.wall_ns += time_ns;
	cap = synth_capture(s);
	cmdrec_names_propose(&archive.names, cap, settled, &name);
	cmdrec_names_take(&archive.names, &name);
	if (cmdrec_archive_save(&archive, name.path, content, &kept, &err))
		tap_ok(false, "%s", err.text);
	cmdrec_capture_free(cap);
	synth_destroy(s);
}

/* Seconds since boot, with F for a first capture and * for another boot's. */
static void holds(const char *want, const char *what)
{
	struct listing listing;
	char got[256] = "";

	listing_init(&listing, &archive);
	for (size_t i = 0; i < listing.count; i++)
		sprintf(got + strlen(got), "%s%llu%s%s", i ? " " : "",
			listing.files[i].time_ns / SEC, listing.files[i].first ? "F" : "",
			listing.files[i].this_boot ? "" : "*");
	listing_deinit(&listing);
	tap_str(got, want, what);
}

static void storm(uint64_t time_ns)
{
	for (int i = 0; i < 20; i++)
		save_at(time_ns + i * SEC, i % 2);
}

int main(void)
{
	struct cmdrec_error err;
	char first[PATH_MAX];

	cmdrec_names_init(&archive.names, dir);
	content = memfd_create("capture", 0);
	if (dprintf(content, "a capture") < 0 || !mkdtemp(dir) ||
	    cmdrec_archive_open(&archive, &err))
		return 1;
	storm(100 * SEC);
	holds("100F 115 116 117 118 119", "a storm keeps its first capture and its latest");
	storm(2 * HOUR);
	holds("100F 7200F 7216 7217 7218 7219", "so does another, after a quiet hour");
	for (int i = 2; i < 6; i++)
		storm(2 * HOUR * i);
	holds("100F 28800F 36000F 36017 36018 36019", "first captures take half the room");

	close(archive.dir_fd);
	cmdrec_names_init(&archive.names, dir);
	cmdrec_archive_open(&archive, &err);
	tap_ok(archive.names.saved_ns == 36019 * SEC && archive.names.settled,
	       "a restart recalls the last save");

	archive.names.boot[0] = archive.names.boot[0] == '0' ? '1' : '0';
	archive.names.saved_ns = 0;
	save_at(50 * SEC, false);
	strcpy(first, name.path);
	tap_ok(kept, "the log is told that a capture is there");
	storm(51 * SEC);
	holds("28800F* 36000F* 50F 68 69 70",
	      "the last boot's failure outlives a storm in this one");

	archive.max_bytes = 1;
	save_at(80 * SEC, false);
	holds("50F", "with room for nothing, the first capture alone stays");
	tap_ok(!kept, "and the log is told that the new one went");

	tap_ok(!unlink(first) && !rmdir(dir), "nothing else is left");
	return tap_done();
}

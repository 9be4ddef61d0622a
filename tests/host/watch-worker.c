// SPDX-License-Identifier: GPL-2.0-or-later
/* What waits for a worker of --watch that hangs: how much, which of it, and in what order. */
#include "../../tools/dump-wait.c"
#include "../../tools/dump-watch-worker.c"

#include <semaphore.h>

#include "tap.h"

#define MIB (1ULL << 20)

static sem_t disk;
static bool full;
static char done[8192], dropped[8192];

static void append(char *list, const struct cmdrec_job *job)
{
	sprintf(list + strlen(list), "%s%s", *list ? " " : "", job->line);
}

static bool work(void *context, const struct cmdrec_job *job)
{
	(void)context;
	sem_wait(&disk);
	sem_post(&disk);
	if (!full)
		append(done, job);
	return !full;
}

static void drop(void *context, const struct cmdrec_job *job)
{
	(void)context;
	append(dropped, job);
}

static struct cmdrec_worker worker = { .work = work, .dropped = drop };

/* Adds @jobs that share one capture. One whose name ends in F is a first capture. */
static void add(const char *name, uint64_t size, unsigned int jobs)
{
	struct cmdrec_held *capture = malloc(sizeof(*capture));

	*capture = (struct cmdrec_held){ 1, -1, size, strchr(name, 'F'), "" };
	while (jobs--)
		cmdrec_worker_add(&worker,
				  (struct cmdrec_job){ .capture = capture, .line = (char *)name });
	cmdrec_held_release(capture);
}

static void let_it_work(void)
{
	sem_post(&disk);
	cmdrec_worker_wait(&worker, cmdrec_now_ns() + 600 * CMDREC_NS_PER_S);
}

static void hang_again(void)
{
	sem_wait(&disk);
	done[0] = dropped[0] = '\0';
}

static void test_bytes(void)
{
	static const char *const names[] = { "1F", "2", "3F", "4", "5", "6" };

	for (size_t i = 0; i < sizeof(names) / sizeof(names[0]); i++)
		add(names[i], 16 * MIB, 1);
	tap_ok(!cmdrec_worker_wait(&worker, cmdrec_now_ns()), "a worker that hangs is not idle");
	tap_str(dropped, "2 4", "past 64 MiB, the oldest that follow a first capture go");
	let_it_work();
	tap_str(done, "1F 3F 5 6", "the rest are done in order");
	hang_again();

	add("1", 100 * MIB, 1);
	add("2F", 100 * MIB, 1);
	add("3", 100 * MIB, 1);
	let_it_work();
	tap_str(done, "1 3", "the oldest and the newest stay, however large");
	hang_again();

	add("1", 30 * MIB, 3);
	add("2", 30 * MIB, 2);
	let_it_work();
	tap_str(done, "1 1 1 2 2", "a capture that jobs share counts once");
	hang_again();
}

static void test_count(void)
{
	add("1", 1, 1);
	add("2", 1, 2);
	add("3", 1, 255);
	tap_str(dropped, "2 2", "at most 256 wait");
	let_it_work();
	hang_again();
}

static void test_failure(void)
{
	full = true;
	add("1", 1, 1);
	add("2", 1, 1);
	let_it_work();
	tap_ok(!cmdrec_worker_wait(&worker, 0) && !*dropped, "a job that fails is kept");
	cmdrec_worker_finish(&worker);
	tap_str(dropped, "1 2", "until the end, when each is reported");
}

int main(void)
{
	if (sem_init(&disk, 0, 0) || !cmdrec_worker_start(&worker))
		return 1;
	test_bytes();
	test_count();
	test_failure();
	return tap_done();
}

// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * What an instruction count cannot show: the time that the module's own table and rings take on
 * this machine's processors, with their locked instructions and cache misses.
 */
#include <err.h>
#include <sched.h>
#include <sys/resource.h>
#include <time.h>

#include "native.h"

#define COMMANDS DEPTH /* in a run: a lap of a CPU's ring, and less than a time slice */
#define RUNS	 15
#define THREADS	 2

/* A run counts if its threads were on their processors together for this much of it. */
#define TOGETHER_PERCENT 90
#define TRIES		 60

struct setup {
	const char *name;
	unsigned int threads, disks, shards;
	bool reader;
};

struct thread {
	pthread_t id;
	unsigned int cpu, outstanding;
	struct request *requests;
	u64 cpu_ns, start_ns, end_ns, waits;
} __aligned(SMP_CACHE_BYTES);

static cpu_set_t processors;
static unsigned int arrived, expected, writing;

static u64 read_clock(clockid_t clock)
{
	struct timespec time;

	clock_gettime(clock, &time);
	return time.tv_sec * NSEC_PER_SEC + time.tv_nsec;
}

static u64 real_clock(void)
{
	return read_clock(CLOCK_BOOTTIME);
}

__u64 counted_clock(void)
{
	static __thread u64 ticks;

	return ++ticks;
}

struct request *make_requests(struct rig_disk *disk, unsigned int count)
{
	struct request *requests = aligned_alloc(PAGE_SIZE, PAGE_ALIGN(count * sizeof(*requests)));

	if (!requests)
		err(1, "requests");
	for (unsigned int i = 0; i < count; i++)
		requests[i].rq = (struct rig_request){
			.disk = disk,
			.kind = CMDREC_KIND_SCSI,
			.tag = i,
			.bytes = 4096,
			.timeout_s = 30,
			.cdb_len = 10,
			.cdb = { READ_10, [8] = 8 },
		};
	return requests;
}

/* Takes the thread's own processor, if there is one, and waits for the other thread. */
static void line_up(unsigned int cpu)
{
	cpu_set_t mine;

	CPU_ZERO(&mine);
	for (unsigned int i = 0, seen = 0; i < CPU_SETSIZE; i++)
		if (CPU_ISSET(i, &processors) && seen++ == cpu % CPU_COUNT(&processors))
			CPU_SET(i, &mine);
	sched_setaffinity(0, sizeof(mine), &mine);
	rig_run_on(cpu);
	__sync_fetch_and_add(&arrived, 1);
	while (READ_ONCE(arrived) < expected)
		;
}

static u64 waits(void)
{
	struct rusage usage;

	getrusage(RUSAGE_THREAD, &usage);
	return usage.ru_nvcsw;
}

static void start_timing(struct thread *t)
{
	line_up(t->cpu);
	t->waits = waits();
	t->start_ns = real_clock();
	t->cpu_ns = read_clock(CLOCK_THREAD_CPUTIME_ID);
}

static void stop_timing(struct thread *t)
{
	t->cpu_ns = read_clock(CLOCK_THREAD_CPUTIME_ID) - t->cpu_ns;
	t->end_ns = real_clock();
	t->waits = waits() - t->waits;
}

static void *write_commands(void *argument)
{
	struct thread *t = argument;

	rig_run_on(t->cpu);
	for (unsigned int i = 0; i < t->outstanding; i++)
		rig_issue(&t->requests[i].rq);

	start_timing(t);
	for (unsigned int i = 0, next = 0; i < COMMANDS; i++) {
		struct rig_request *rq = &t->requests[next].rq;

		rig_complete(rq);
		rig_submit(rq);
		rig_issue(rq);
		next = next + 1 == t->outstanding ? 0 : next + 1;
	}
	stop_timing(t);
	__sync_fetch_and_sub(&writing, 1);
	return NULL;
}

static void *take_snapshots(void *argument)
{
	static struct rig_bytes bytes;
	struct thread *t = argument;

	rig_snapshot(&bytes);
	start_timing(t);
	while (READ_ONCE(writing))
		rig_snapshot(&bytes);
	stop_timing(t);
	return NULL;
}

/* Whether each thread began at once, and then kept its processor. */
static bool ran_together(const struct thread *threads, unsigned int count)
{
	u64 slack_ns = threads[0].cpu_ns * (100 - TOGETHER_PERCENT) / 100;

	for (unsigned int i = 0; count > 1 && i < count; i++)
		if (threads[i].end_ns - threads[i].start_ns > threads[i].cpu_ns + slack_ns ||
		    abs((s64)(threads[i].start_ns - threads[0].start_ns)) > slack_ns)
			return false;
	return true;
}

static u64 writers_waits;

/* Returns the nanoseconds that a command took, or 0 if the run does not count. */
static double run(const struct setup *setup, unsigned int outstanding, u64 (*clock)(void))
{
	struct thread threads[THREADS] = {};
	struct rig_disk *disk = NULL;
	u64 cpu_ns = 0;

	rig_load((struct rig_sizes){ THREADS, DEPTH, DEVICE_DEPTH, SLOTS }, clock);
	arrived = 0;
	writing = setup->threads;
	expected = setup->threads + setup->reader;
	for (unsigned int i = 0; i < expected; i++) {
		if (i < setup->disks)
			disk = rig_add_disk("sda", setup->shards);
		threads[i] = (struct thread){ .cpu = i, .outstanding = outstanding };
		threads[i].requests = make_requests(disk, outstanding);
	}
	for (unsigned int i = 0; i < expected; i++)
		if (pthread_create(&threads[i].id, NULL,
				   i < setup->threads ? write_commands : take_snapshots,
				   &threads[i]))
			errx(1, "cannot start a thread");
	for (unsigned int i = 0; i < expected; i++) {
		pthread_join(threads[i].id, NULL);
		free(threads[i].requests);
		cpu_ns += i < setup->threads ? threads[i].cpu_ns : 0;
	}
	if (cmdrec_root.info.losses[CMDREC_LOSS_SLOT])
		errx(1, "the table was full, so not every command was recorded");
	writers_waits += setup->reader ? threads[0].waits : 0;
	return ran_together(threads, expected) ? (double)cpu_ns / setup->threads / COMMANDS : 0;
}

static void print_best(const struct setup *setup, unsigned int outstanding, u64 (*clock)(void))
{
	double best = 0;

	for (unsigned int tries = 0, runs = 0; tries < TRIES && runs < RUNS; tries++) {
		double ns = run(setup, outstanding, clock);

		runs += ns > 0;
		if (ns > 0 && (!best || ns < best))
			best = ns;
	}
	if (best)
		printf(" %.0f |", best);
	else
		printf(" too busy |");
	fflush(stdout);
}

int main(void)
{
	static const struct setup setups[] = {
		{ "1 thread", 1, 1, SHARDS },
		{ "1 thread, and another taking snapshots", 1, 1, SHARDS, true },
		{ "2 threads, 2 devices", 2, 2, SHARDS },
		{ "2 threads, 1 device, a shard each", 2, 1, SHARDS },
		{ "2 threads, 1 device, one shard", 2, 1, 1 },
	};

	sched_getaffinity(0, sizeof(processors), &processors);
	printf("Native nanoseconds per command (submit, issue and complete): thread CPU time,\n"
	       "the best of up to %d runs in which the threads really ran side by side.\n\n"
	       "| Writers | 1 outstanding each | without the clock "
	       "| 1,000 outstanding each | without the clock |\n|---|--:|--:|--:|--:|\n",
	       RUNS);
	for (size_t i = 0; i < ARRAY_SIZE(setups); i++) {
		printf("| %s |", setups[i].name);
		for (unsigned int outstanding = 1; outstanding <= 1000; outstanding *= 1000) {
			print_best(&setups[i], outstanding, real_clock);
			print_best(&setups[i], outstanding, counted_clock);
		}
		putchar('\n');
	}
	printf("\nTimes that a writer slept while snapshots were taken: %llu\n\n", writers_waits);
	print_footprint();
	return 0;
}

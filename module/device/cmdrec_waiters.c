// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Tasks that wait for I/O. Each tick looks at a share of all tasks, and follows the few that it
 * finds asleep in I/O wait. One that does not run for stall_ms is published in the root.
 */
#include <linux/kallsyms.h>
#include <linux/pid_namespace.h>
#include <linux/rcupdate_wait.h>
#include <linux/sched.h>

#include "cmdrec_unwind.h"
#include "device/cmdrec_watch.h"

#define SLEEPERS_MAX 32
#define FRAMES_MAX   8

/* Tasks looked at in one tick: usually, and while I/O waits on some disk. */
#define SCAN_IDLE    1024
#define SCAN_TROUBLE 32768

static struct sleeper {
	pid_t pid; /* 0 in a free entry */
	u32 ms;
	unsigned long switches;
	u64 since_ns;
	bool judged;
	struct cmdrec_waiter *published;
} sleepers[SLEEPERS_MAX];

static pid_t next_pid;

static bool sleeps_hard(const struct task_struct *task)
{
	return (READ_ONCE(task->__state) & TASK_IDLE) == TASK_UNINTERRUPTIBLE;
}

static unsigned long count_switches(const struct task_struct *task)
{
	return READ_ONCE(task->nvcsw) + READ_ONCE(task->nivcsw);
}

/* The innermost function that is more than a way to sleep; or "". It lasts until the next call. */
static const char *sleeping_place(struct task_struct *task)
{
	static const char *const sleeps[] = { "schedule", "wait_for_co", "wait_io", "switch_to" };
	static char name[KSYM_SYMBOL_LEN];
	unsigned long frames[FRAMES_MAX];
	unsigned int count = cmdrec_unwind(task, frames, FRAMES_MAX);

	for (unsigned int i = 0; i < count && IS_ENABLED(CONFIG_KALLSYMS); i++) {
		bool is_sleep = false;

		sprint_symbol_no_offset(name, frames[i] - 1);
		for (int j = 0; j < ARRAY_SIZE(sleeps); j++)
			is_sleep |= !!strstr(name, sleeps[j]);
		/* A bare address must never reach a capture. */
		if (!is_sleep && !str_has_prefix(name, "0x")) {
			name[strcspn(name, " .")] = '\0';
			return name;
		}
	}
	return "";
}

/* The task's earlier entry, or else an unused one, or else the one that ended longest ago. */
static struct cmdrec_waiter *find_room(pid_t pid)
{
	struct cmdrec_waiter *waiter, *best = NULL;

	for (waiter = cmdrec_root.waiters; waiter < cmdrec_root.waiters + CMDREC_WAITERS_MAX;
	     waiter++) {
		if (waiter->pid == pid || !waiter->since_ns)
			return waiter;
		if (waiter->until_ns && (!best || waiter->until_ns < best->until_ns))
			best = waiter;
	}
	return best;
}

static_assert(SLEEPERS_MAX < CMDREC_WAITERS_MAX);

static void publish(struct sleeper *sleeper, struct task_struct *task, const char *place)
{
	struct cmdrec_waiter *waiter = find_room(sleeper->pid);

	WRITE_ONCE(waiter->since_ns, 0);
	smp_wmb(); /* pairs with the smp_rmb() in cmdrec_waiter_read() */
	waiter->until_ns = 0;
	waiter->pid = sleeper->pid;
	memcpy(waiter->comm, task->comm, sizeof(waiter->comm));
	strscpy_pad(waiter->function, place, sizeof(waiter->function));
	/* Pairs with the acquire in cmdrec_waiter_read(). */
	smp_store_release(&waiter->since_ns, sleeper->since_ns);
	sleeper->published = waiter;
}

/* A frozen queue and a suspended array make a submitter wait without calling it I/O wait. */
static void judge(struct sleeper *sleeper, struct task_struct *task)
{
	const char *place = sleeping_place(task);

	sleeper->judged = true;
	if (task->in_iowait || strstr(place, "queue_enter") || !strcmp(place, "md_handle_request"))
		publish(sleeper, task, place);
}

static void drop(struct sleeper *sleeper)
{
	if (sleeper->published)
		WRITE_ONCE(sleeper->published->until_ns, cmdrec_now());
	*sleeper = (struct sleeper){};
}

static void follow(struct sleeper *sleeper, u32 elapsed_ms, u32 stall_ms)
{
	struct task_struct *task = pid_task(find_pid_ns(sleeper->pid, &init_pid_ns), PIDTYPE_PID);

	if (!stall_ms || !task || !sleeps_hard(task) || count_switches(task) != sleeper->switches) {
		drop(sleeper);
	} else if (!sleeper->judged) {
		sleeper->ms += elapsed_ms;
		if (sleeper->ms >= stall_ms)
			judge(sleeper, task);
	} else if (!sleeper->published) {
		drop(sleeper);
	}
}

/* Returns false if there is no room. */
static bool begin_following(const struct task_struct *task)
{
	struct sleeper *free = NULL;

	for (struct sleeper *sleeper = sleepers; sleeper < sleepers + SLEEPERS_MAX; sleeper++) {
		if (sleeper->pid == task->pid)
			return true;
		if (!sleeper->pid)
			free = sleeper;
	}
	if (free)
		*free = (struct sleeper){ .pid = task->pid,
					  .switches = count_switches(task),
					  .since_ns = cmdrec_now() };
	return free;
}

/* Looks at the next task. Returns false after the last, and when no more can be followed. */
static bool scan_next(bool any_sleep)
{
	struct pid *pid = find_ge_pid(next_pid, &init_pid_ns);
	const struct task_struct *task = pid_task(pid, PIDTYPE_PID);

	if (task && sleeps_hard(task) && (task->in_iowait || any_sleep) && !begin_following(task))
		return false;
	next_pid = pid ? pid_nr(pid) + 1 : 0;
	return pid;
}

void cmdrec_waiters_tick(u32 elapsed_ms, bool some_disk_is_quiet)
{
	u32 stall_ms = READ_ONCE(cmdrec_root.info.stall_ms);
	int budget = !stall_ms ? 0 : some_disk_is_quiet ? SCAN_TROUBLE : SCAN_IDLE;

	rcu_read_lock();
	for (struct sleeper *sleeper = sleepers; sleeper < sleepers + SLEEPERS_MAX; sleeper++)
		if (sleeper->pid)
			follow(sleeper, elapsed_ms, stall_ms);
	while (budget-- && scan_next(some_disk_is_quiet)) {
		if (budget % SCAN_IDLE == 0)
			cond_resched_rcu();
	}
	rcu_read_unlock();
}

/* The tick has stopped, so nobody would see their waits end. */
void cmdrec_waiters_forget(void)
{
	for (int i = 0; i < SLEEPERS_MAX; i++)
		drop(&sleepers[i]);
}

#define WAITERS_BYTES (CMDREC_WAITERS_MAX * sizeof(struct cmdrec_waiter))

int cmdrec_waiters_init(void)
{
	cmdrec_root.waiters = cmdrec_alloc(CMDREC_POOL_OTHER, WAITERS_BYTES, NUMA_NO_NODE);
	return cmdrec_root.waiters ? 0 : -ENOMEM;
}

void cmdrec_waiters_exit(void)
{
	cmdrec_free(CMDREC_POOL_OTHER, cmdrec_root.waiters, WAITERS_BYTES);
}

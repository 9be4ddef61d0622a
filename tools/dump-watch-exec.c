// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * --exec: runs the operator's command for each incident, one at a time. The shell gets that command
 * as it was given, and the facts of the incident only in its environment.
 */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "watch.h"

#define SAVE_PATIENCE_NS (3 * CMDREC_NS_PER_S) /* then the command gets the copy in memory */
#define LAST_PATIENCE_NS (5 * CMDREC_NS_PER_S) /* for commands, once the watcher is to stop */
#define POLL_US		 20000

/* A command that waits for a hung disk does not die when it is killed. These must not pile up. */
#define UNDEAD_MAX 16

#define NOT_RUN 127

enum variable {
	DEVICE,
	MESSAGE,
	FILE_IN_MEMORY,
	FILE_ON_DISK, /* takes the place of the one before, if the file is there */
	VARIABLES
};

struct environment {
	char *own[VARIABLES];
	char **all; /* begins with the first three of those */
};

static struct {
	struct cmdrec_worker worker;
	const char *command;
	uint64_t limit_ns;
	atomic_bool out_of_time; /* the watcher is stopping, and can wait no longer */
	pid_t undead[UNDEAD_MAX];
} runner;

static char *variable(const char *name, const char *value)
{
	char *text;

	return asprintf(&text, "%s=%s", name, value) < 0 ? NULL : text;
}

static bool is_own(const struct environment *env, const char *entry)
{
	for (size_t i = 0; i < VARIABLES; i++)
		if (!strncmp(entry, env->own[i], strcspn(env->own[i], "=") + 1))
			return true;
	return false;
}

/* Deinit follows even if this fails. */
static bool environment_init(struct environment *env, const struct cmdrec_job *job)
{
	char in_memory[CMDREC_VALUE_MAX] = "";
	size_t count = 0, used = FILE_ON_DISK;

	/* Not /dev/fd/N: ssh and sudo close the descriptors that they inherit. */
	if (job->capture)
		snprintf(in_memory, sizeof(in_memory), "/proc/%d/fd/%d", getpid(),
			 job->capture->fd);
	while (environ[count])
		count++;
	*env = (struct environment){
		.own = { [DEVICE] = variable("CMDREC_DEVICE", job->device),
			 [MESSAGE] = variable("CMDREC_MESSAGE", job->line),
			 [FILE_IN_MEMORY] = variable("CMDREC_FILE", in_memory),
			 [FILE_ON_DISK] = variable("CMDREC_FILE",
						   job->capture ? job->capture->path : "") },
		.all = calloc(count + VARIABLES, sizeof(char *)),
	};
	for (size_t i = 0; i < VARIABLES; i++)
		if (!env->own[i] || !env->all)
			return false;
	memcpy(env->all, env->own, used * sizeof(char *));
	for (size_t i = 0; i < count; i++)
		if (!is_own(env, environ[i]))
			env->all[used++] = environ[i];
	return true;
}

static void environment_deinit(struct environment *env)
{
	for (size_t i = 0; i < VARIABLES; i++)
		free(env->own[i]);
	free(env->all);
}

/* Whatever may wait for a disk happens here, under the time limit. @saved is a path, or NULL. */
static _Noreturn void become_command(struct environment *env, const char *saved)
{
	static const int altered[] = { SIGINT, SIGTERM, SIGPIPE, SIGXFSZ };
	sigset_t none;

	setpgid(0, 0);
	/* Even before the exec, it must not keep the directory locked or the module's file open. */
	closefrom(STDERR_FILENO + 1);
	close(STDIN_FILENO);
	if (open("/dev/null", O_RDONLY) != STDIN_FILENO)
		_exit(NOT_RUN);
	dup2(STDERR_FILENO, STDOUT_FILENO);
	for (size_t i = 0; i < sizeof(altered) / sizeof(altered[0]); i++)
		signal(altered[i], SIG_DFL);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	if (saved && !access(saved, R_OK))
		env->all[FILE_IN_MEMORY] = env->own[FILE_ON_DISK];
	execle("/bin/sh", "sh", "-c", runner.command, NULL, env->all);
	_exit(NOT_RUN);
}

/* Not posix_spawn(), which does not return while the shell is read from a disk that hangs. */
static pid_t start_command(const struct cmdrec_job *job)
{
	bool saved = job->capture && cmdrec_saver_wait(job->added_ns + SAVE_PATIENCE_NS);
	struct environment env;
	pid_t child = environment_init(&env, job) ? fork() : -1;

	if (!child)
		become_command(&env, saved ? job->capture->path : NULL);
	if (child > 0)
		setpgid(child, child);
	else
		cmdrec_watch_note("%s: cannot run --exec: %m", job->device);
	environment_deinit(&env);
	return child;
}

static void note_status(const char *device, int status)
{
	if (WIFSIGNALED(status))
		cmdrec_watch_note("%s: --exec was ended by signal %d", device, WTERMSIG(status));
	else if (WEXITSTATUS(status))
		cmdrec_watch_note("%s: --exec failed with status %d", device, WEXITSTATUS(status));
}

/* Returns false if it had to be killed, and is still to be reaped. */
static bool await_command(const char *device, pid_t child)
{
	uint64_t start_ns = cmdrec_now_ns(), ran_ns = 0;
	char ran[CMDREC_VALUE_MAX];
	int status = 0;

	for (; !waitpid(child, &status, WNOHANG); ran_ns = cmdrec_now_ns() - start_ns) {
		if (ran_ns >= runner.limit_ns || runner.out_of_time) {
			kill(-child, SIGKILL);
			cmdrec_watch_note("%s: --exec was killed after %s", device,
					  cmdrec_duration_words(ran, MIN(ran_ns, runner.limit_ns)));
			return false;
		}
		usleep(POLL_US);
	}
	note_status(device, status);
	return true;
}

/* Reaps what has died since it was killed. Returns a free place in runner.undead, or NULL. */
static pid_t *reap(void)
{
	pid_t *place = NULL;

	for (pid_t *pid = runner.undead; pid < runner.undead + UNDEAD_MAX; pid++) {
		if (*pid && waitpid(*pid, NULL, WNOHANG))
			*pid = 0;
		if (!*pid)
			place = pid;
	}
	return place;
}

static bool run_command(void *context, const struct cmdrec_job *job)
{
	pid_t *place = reap(), child;

	(void)context;
	if (!place || runner.out_of_time) {
		cmdrec_watch_note("%s: --exec was not run: %s", job->device,
				  place ? "the watcher is stopping" :
					  "too many earlier ones hang, and cannot be killed");
		return true;
	}
	child = start_command(job);
	if (child > 0 && !await_command(job->device, child)) {
		*place = child;
		usleep(POLL_US);
		reap();
	}
	return true;
}

static void note_dropped(void *context, const struct cmdrec_job *job)
{
	(void)context;
	cmdrec_watch_note("%s: --exec was not run: too many were waiting", job->device);
}

bool cmdrec_runner_start(const struct cmdrec_options *opts)
{
	runner.command = opts->exec;
	runner.limit_ns = opts->exec_limit_ns;
	runner.worker.work = run_command;
	runner.worker.dropped = note_dropped;
	/* If this was inherited as ignored, no child would leave its status. */
	signal(SIGCHLD, SIG_DFL);
	return !runner.command || cmdrec_worker_start(&runner.worker);
}

void cmdrec_runner_add(const char *device, const char *line, struct cmdrec_held *capture)
{
	if (runner.command)
		cmdrec_worker_add(&runner.worker, (struct cmdrec_job){ .capture = capture,
								       .device = (char *)device,
								       .line = (char *)line });
}

void cmdrec_runner_finish(void)
{
	if (!runner.command)
		return;
	cmdrec_worker_wait(&runner.worker, cmdrec_now_ns() + LAST_PATIENCE_NS);
	runner.out_of_time = true;
	cmdrec_worker_finish(&runner.worker);
}

// SPDX-License-Identifier: GPL-2.0-or-later
/* A thread that does jobs in order, and may hang in one for ever without holding up their source. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "watch.h"

/* What may wait for one worker. Its oldest job and its newest stay, whatever their size. */
#define JOBS_MAX  256
#define BYTES_MAX (64 << 20)

#define RETRY_NS (5 * CMDREC_NS_PER_S)

void cmdrec_held_release(struct cmdrec_held *capture)
{
	if (!capture || --capture->users)
		return;
	close(capture->fd);
	free(capture);
}

static void job_destroy(struct cmdrec_job *job)
{
	cmdrec_held_release(job->capture);
	free(job->device);
	free(job->line);
	free(job);
}

static struct cmdrec_job *job_create(const struct cmdrec_job *model)
{
	struct cmdrec_job *job = calloc(1, sizeof(*job));

	if (!job)
		return NULL;
	job->added_ns = cmdrec_now_ns();
	job->capture = model->capture;
	if (job->capture)
		job->capture->users++;
	job->device = strdup(model->device ?: "");
	job->line = strdup(model->line ?: "");
	if (job->device && job->line)
		return job;
	job_destroy(job);
	return NULL;
}

/* With the lock held, sleeps until something changes. False if @until_ns has come. */
static bool await_change(struct cmdrec_worker *worker, uint64_t until_ns)
{
	uint64_t now_ns = cmdrec_now_ns(), ns;
	struct timespec until;

	if (now_ns >= until_ns)
		return false;
	clock_gettime(CLOCK_MONOTONIC, &until);
	ns = until.tv_nsec + (until_ns - now_ns);
	until.tv_sec += (time_t)(ns / CMDREC_NS_PER_S);
	until.tv_nsec = (long)(ns % CMDREC_NS_PER_S);
	pthread_cond_clockwait(&worker->changed, &worker->lock, CLOCK_MONOTONIC, &until);
	return true;
}

/* With the lock held, which it lets go of meanwhile. Returns whether @job is over and done with. */
static bool try_job(struct cmdrec_worker *worker, const struct cmdrec_job *job)
{
	bool last_try = worker->finishing, done;
	uint64_t retry_ns;

	pthread_mutex_unlock(&worker->lock);
	done = worker->work(worker->context, job);
	if (!done && last_try)
		worker->dropped(worker->context, job);
	pthread_mutex_lock(&worker->lock);
	if (done || last_try)
		return true;

	worker->failing = true;
	pthread_cond_broadcast(&worker->changed);
	retry_ns = cmdrec_now_ns() + RETRY_NS;
	while (!worker->finishing && await_change(worker, retry_ns))
		;
	worker->failing = false;
	return false;
}

static void *run(void *context)
{
	struct cmdrec_worker *worker = context;

	pthread_mutex_lock(&worker->lock);
	for (;;) {
		struct cmdrec_job *job = worker->jobs;

		if (!job) {
			pthread_cond_wait(&worker->changed, &worker->lock);
		} else if (try_job(worker, job)) {
			worker->jobs = job->next;
			job_destroy(job);
			pthread_cond_broadcast(&worker->changed);
		}
	}
	return NULL;
}

bool cmdrec_worker_start(struct cmdrec_worker *worker)
{
	sigset_t all, before;
	pthread_t thread;
	int error;

	pthread_mutex_init(&worker->lock, NULL);
	pthread_cond_init(&worker->changed, NULL);
	/* Signals must go to the main thread, the only one that is sure to be awake. */
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	error = pthread_create(&thread, NULL, run, worker);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return !error && !pthread_detach(thread);
}

static bool is_overfull(const struct cmdrec_worker *worker)
{
	const struct cmdrec_held *counted = NULL;
	uint64_t count = 0, bytes = 0;

	for (const struct cmdrec_job *job = worker->jobs; job; job = job->next) {
		count++;
		if (job->capture && job->capture != counted)
			bytes += job->capture->size;
		counted = job->capture;
	}
	return count > JOBS_MAX || bytes > BYTES_MAX;
}

/* The link to the job that is worth least: how trouble began matters most, then how things stand. */
static struct cmdrec_job **least_worth(struct cmdrec_worker *worker)
{
	struct cmdrec_job **second = &worker->jobs->next;

	if (!*second || !(*second)->next)
		return NULL;
	for (struct cmdrec_job **link = second; (*link)->next; link = &(*link)->next)
		if (!(*link)->capture || !(*link)->capture->first)
			return link;
	return second;
}

/* Takes one job off the queue if that is overfull, and else returns NULL. */
static struct cmdrec_job *shed(struct cmdrec_worker *worker)
{
	struct cmdrec_job **link, *job;

	pthread_mutex_lock(&worker->lock);
	link = is_overfull(worker) ? least_worth(worker) : NULL;
	job = link ? *link : NULL;
	if (job)
		*link = job->next;
	pthread_mutex_unlock(&worker->lock);
	return job;
}

void cmdrec_worker_add(struct cmdrec_worker *worker, struct cmdrec_job model)
{
	struct cmdrec_job *job = job_create(&model), **end = &worker->jobs;

	if (!job) {
		worker->dropped(worker->context, &model);
		return;
	}
	pthread_mutex_lock(&worker->lock);
	while (*end)
		end = &(*end)->next;
	*end = job;
	pthread_cond_broadcast(&worker->changed);
	pthread_mutex_unlock(&worker->lock);

	while ((job = shed(worker))) {
		worker->dropped(worker->context, job);
		job_destroy(job);
	}
}

bool cmdrec_worker_wait(struct cmdrec_worker *worker, uint64_t until_ns)
{
	bool idle;

	pthread_mutex_lock(&worker->lock);
	while (worker->jobs && !worker->failing && await_change(worker, until_ns))
		;
	idle = !worker->jobs;
	pthread_mutex_unlock(&worker->lock);
	return idle;
}

void cmdrec_worker_finish(struct cmdrec_worker *worker)
{
	pthread_mutex_lock(&worker->lock);
	worker->finishing = true;
	pthread_cond_broadcast(&worker->changed);
	while (worker->jobs)
		pthread_cond_wait(&worker->changed, &worker->lock);
	pthread_mutex_unlock(&worker->lock);
}

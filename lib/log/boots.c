// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A saved log may hold other programs' lines, other hosts' and other boots'. The kernel's stamps
 * start again at every boot, so a line of the wrong one would land among commands that it has
 * nothing to do with. The log is cut at each restart, and the part that fits best is kept.
 */
#include <string.h>
#include <strings.h>

#include "log/boots.h"
#include "log/timing.h"

#define SECOND	     CMDREC_NS_PER_S
#define DISORDER_NS  (10 * SECOND) /* stamps that go back further are those of a new boot */
#define DELAY_NS     (30 * SECOND) /* a daemon may be this late; two boots are further apart */
#define NEAR_NS	     (2 * SECOND)
#define ZONE_STEP_NS (900 * SECOND) /* time zones differ by multiples of this */
#define ZONE_SPAN_NS (26 * 3600 * SECOND)
#define AFTER_NS     (600 * SECOND) /* how long after the capture its lines are still kept */
#define CHECKS_MAX   100 /* boots that are held against the records, which takes a pass over them */

/* Once a log has a message of higher standing, those of lower standing are not the kernel's own. */
enum standing {
	UNLABELLED,
	OF_OTHER_HOST,
	OF_THIS_HOST
};

static enum standing standing_of(const struct cmdrec_capture *cap,
				 const struct cmdrec_message *message)
{
	size_t len = strcspn(cap->host, ".");

	if (!message->labelled)
		return UNLABELLED;
	if (!len || !message->host[0] ||
	    (strcspn(message->host, ".") == len && !strncasecmp(message->host, cap->host, len)))
		return OF_THIS_HOST;
	return OF_OTHER_HOST;
}

static void add_all(struct cmdrec_capture *cap, struct cmdrec_log *to, struct cmdrec_log *from)
{
	for (size_t i = 0; i < from->count; i++)
		cap->out_of_memory |= !cmdrec_log_add(to, &from->lines[i]);
	to->info.flags |= from->info.flags;
	to->info.omitted += from->info.omitted;
}

static void end_boot(struct cmdrec_boots *boots)
{
	struct cmdrec_boot *boot = &boots->current, *best = &boots->best;

	if (boot->foreign || (boots->has_id && !boots->is_our_id))
		boot->fit = CMDREC_FIT_NONE;
	if (boot->fit && boot->fit == best->fit && boot->fit >= CMDREC_FIT_DATED) {
		add_all(boots->cap, &best->log, &boot->log);
	} else if (boot->fit && (boot->log.count || !best->log.count || boot->fit > best->fit)) {
		cmdrec_log_arrange(&boot->log);
		if (boot->fit == CMDREC_FIT_POSSIBLE && boots->checks++ < CHECKS_MAX &&
		    cmdrec_log_speaks_in_trouble(boots->cap, &boot->log))
			boot->fit = CMDREC_FIT_LIKELY;
		if (boot->fit >= best->fit) {
			cmdrec_log_clear(&best->log);
			*best = *boot;
			boot->log = (struct cmdrec_log){ 0 };
		}
	}
	cmdrec_log_clear(&boot->log);
	*boot = (struct cmdrec_boot){ 0 };
}

void cmdrec_boots_begin(struct cmdrec_boots *boots)
{
	cmdrec_message_subjects(&boots->subjects, boots->cap);
}

void cmdrec_boots_mark(struct cmdrec_boots *boots, const char *id)
{
	const char *ours = boots->cap->boot_id;

	end_boot(boots);
	boots->has_id = *id && *ours;
	for (; *ours && (*ours == '-' || *ours == *id); ours++)
		id += *ours != '-';
	boots->is_our_id = boots->has_id && !*ours;
}

static enum cmdrec_fit fit_of_date(const struct cmdrec_capture *cap,
				   const struct cmdrec_message *message, uint64_t time_ns)
{
	uint64_t off_ns = cmdrec_time_between(message->wall_ns, cmdrec_wall_ns(cap, time_ns));

	if (!message->wall_kind)
		return CMDREC_FIT_POSSIBLE;
	if (off_ns <= DELAY_NS)
		return CMDREC_FIT_DATED;
	if (message->zoneless && off_ns <= ZONE_SPAN_NS &&
	    (off_ns + NEAR_NS) % ZONE_STEP_NS <= 2 * NEAR_NS)
		return CMDREC_FIT_LIKELY;
	return CMDREC_FIT_NONE;
}

static bool is_in_reach(const struct cmdrec_capture *cap, const struct cmdrec_message *message,
			uint64_t time_ns)
{
	/* A machine that was dumped or reset says no more, and will soon be starting again. */
	bool has_ended = cap->info.flags & (CMDREC_INFO_DUMP | CMDREC_INFO_MIRROR);
	uint64_t after_ns = has_ended ? DELAY_NS : AFTER_NS;

	return time_ns <= cap->info.time_ns + after_ns &&
	       (message->has_stamp || message->wall_ns + NEAR_NS >= cmdrec_wall_ns(cap, 0));
}

static void notice_restart(struct cmdrec_boots *boots, const struct cmdrec_message *message,
			   uint64_t time_ns)
{
	static const char banner[] = "Linux version ";
	const char *release = message->text + strlen(banner), *ours = boots->cap->release;
	bool is_banner = !strncmp(message->text, banner, strlen(banner));

	if (is_banner ||
	    (message->has_stamp && message->stamp_ns + DISORDER_NS < boots->current.last_stamp_ns))
		end_boot(boots);
	if (is_banner)
		boots->current.foreign = time_ns > boots->cap->info.time_ns ||
					 strncmp(release, ours, strlen(ours)) != 0;
	if (message->has_stamp)
		boots->current.last_stamp_ns = message->stamp_ns;
}

static void notice_dates(struct cmdrec_boots *boots, const struct cmdrec_message *message)
{
	uint64_t boot_ns = cmdrec_wall_ns(boots->cap, 0);

	if (message->has_stamp)
		return;
	boots->is_zoneless |= message->zoneless;
	boots->is_derived = message->wall_kind == CMDREC_WALL_DERIVED;
	boots->begins_on_second |= !message->coarse &&
				   message->wall_ns == boot_ns / SECOND * SECOND;
}

static bool has_standing(struct cmdrec_boots *boots, const struct cmdrec_message *message)
{
	enum standing standing = standing_of(boots->cap, message);

	if (standing > boots->standing) {
		cmdrec_log_clear(&boots->current.log);
		cmdrec_log_clear(&boots->best.log);
		boots->current = boots->best = (struct cmdrec_boot){ 0 };
		boots->standing = standing;
	}
	return standing == boots->standing;
}

void cmdrec_boots_take(struct cmdrec_boots *boots, const struct cmdrec_message *message)
{
	struct cmdrec_capture *cap = boots->cap;
	struct cmdrec_boot *boot = &boots->current;
	uint64_t time_ns = cmdrec_message_time(cap, message);

	if (message->from_program || !has_standing(boots, message))
		return;
	if (boots->origin == CMDREC_LOG_OF_DUMP) {
		boot->fit = CMDREC_FIT_NAMED;
	} else {
		notice_restart(boots, message, time_ns);
		notice_dates(boots, message);
		if (!is_in_reach(cap, message, time_ns))
			return;
		boot->fit = boots->is_our_id ? CMDREC_FIT_NAMED :
					       MAX(boot->fit, fit_of_date(cap, message, time_ns));
	}
	if (!message->has_stamp && message->coarse)
		boot->log.info.flags |= CMDREC_LOG_COARSE;
	cap->out_of_memory |= !cmdrec_message_keep(&boot->log, message, time_ns, &boots->subjects);
}

void cmdrec_boots_end(struct cmdrec_boots *boots)
{
	struct cmdrec_capture *cap = boots->cap;
	uint32_t flags = CMDREC_LOG_READ;

	end_boot(boots);
	if (!boots->best.fit)
		flags |= CMDREC_LOG_OTHER_BOOT;
	if (boots->best.fit == CMDREC_FIT_POSSIBLE)
		flags |= CMDREC_LOG_GUESSED_BOOT;
	if (boots->standing == OF_OTHER_HOST)
		flags |= CMDREC_LOG_OTHER_HOST;
	if (boots->is_zoneless)
		flags |= CMDREC_LOG_LOCAL_TIME;
	if (cap->info.flags & CMDREC_INFO_REDACTED && boots->best.log.count)
		flags |= CMDREC_LOG_UNREDACTED;
	cmdrec_log_clear(&cap->log);
	cap->log = boots->best.log;
	cap->log.info.flags |= flags;
	cmdrec_log_arrange(&cap->log);
	if (boots->is_derived)
		cmdrec_log_restore_fraction(cap, &cap->log, boots->begins_on_second);
	cmdrec_log_link(cap);
	cap->out_of_memory |= boots->subjects.out_of_memory;
	cmdrec_log_names_free(&boots->subjects);
}

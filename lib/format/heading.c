// SPDX-License-Identifier: GPL-2.0-or-later
/* The lines that begin a text: whose capture this is, and all that it may lack. */
#include "format/ending.h"
#include "format/format.h"

#define WINDOWS_MAX 8 /* devices whose own windows are listed */

static void put_time(const struct cmdrec_view *view, struct cmdrec_out *out, uint64_t time_ns)
{
	char time[CMDREC_VALUE_MAX];

	cmdrec_puts(out, cmdrec_dated_words(time, view->cap, view->style->clock, time_ns, 6));
}

void cmdrec_put_moment(const struct cmdrec_view *view, struct cmdrec_out *out, const char *before,
		       uint64_t time_ns)
{
	char buf[CMDREC_VALUE_MAX];

	cmdrec_puts(out, before);
	if (view->style->clock == CMDREC_CLOCK_WALL)
		cmdrec_printf(out, "%s ", cmdrec_date_words(buf, view->cap, time_ns));
	cmdrec_puts(out, cmdrec_time_words(buf, view->cap, view->style->clock, time_ns, 3));
}

static void put_identity(const struct cmdrec_capture *cap, struct cmdrec_out *out)
{
	const char *taken = "captured";
	char when[CMDREC_VALUE_MAX];

	if (cap->info.flags & CMDREC_INFO_DUMP)
		taken = "a dump, last heard from";
	else if (cap->info.flags & CMDREC_INFO_MIRROR)
		taken = "last heard from";
	else if (cap->info.flags & CMDREC_INFO_STREAM)
		taken = "a stream, at";
	cmdrec_printf(out, "# cmdrec %s: %s%sLinux %s, %s %s%s\n", cap->version, cap->host,
		      cap->host[0] ? ", " : "", cap->release, taken, cmdrec_taken_words(when, cap),
		      cap->info.flags & CMDREC_INFO_REDACTED ? ", redacted" : "");
}

static void put_ending(const struct cmdrec_capture *cap, struct cmdrec_out *out)
{
	char buf[CMDREC_ENDING_WORDS_MAX];

	if (cmdrec_ending_words(buf, &cap->info))
		cmdrec_printf(out, "# %s\n", buf);
	if (cmdrec_left_out_words(buf, &cap->info))
		cmdrec_printf(out, "# %s\n", buf);
}

static const char *window_reason(const struct cmdrec_capture *cap)
{
	if (cap->since_ns == cap->info.cleared_ns)
		return ", when it was cleared";
	if (cap->since_ns == cap->info.started_ns)
		return ", when recording began";
	if (cap->info.flags & CMDREC_INFO_STREAM)
		return "";
	return "; of earlier commands, only some were kept";
}

static void put_window(const struct cmdrec_view *view, struct cmdrec_out *out)
{
	const struct cmdrec_capture *cap = view->cap;

	if (cap->since_ns > cap->until_ns) {
		cmdrec_printf(out, "# no complete window: commands may be missing at any time%s\n",
			      cap->damaged ? ", as the input is damaged or cut" : "");
		return;
	}
	cmdrec_puts(out, "# history complete since ");
	put_time(view, out, cap->since_ns);
	cmdrec_printf(out, "%s\n", window_reason(cap));
}

static void put_device_windows(const struct cmdrec_view *view, struct cmdrec_out *out)
{
	const struct cmdrec_capture *cap = view->cap;
	size_t count = 0;

	for (size_t i = 0; i < cap->device_count; i++) {
		const struct cmdrec_device *device = cap->devices[i];

		/* A longer one is good news, and worth a line only to someone who asks. */
		if (!view->device_selected[i] || device->complete_ns == cap->since_ns ||
		    device->complete_ns > cap->until_ns ||
		    (device->complete_ns < cap->since_ns && !view->some_devices) ||
		    ++count > WINDOWS_MAX)
			continue;
		cmdrec_printf(out, "# history of %s complete since ", device->label);
		put_time(view, out, device->complete_ns);
		cmdrec_puts(out, device->complete_ns == device->info.cleared_ns ?
					 ", when it was cleared\n" :
					 "\n");
	}
	if (count > WINDOWS_MAX)
		cmdrec_printf(out, "# %zu more devices have windows of their own: see --devices\n",
			      count - WINDOWS_MAX);
}

static void put_recording(const struct cmdrec_view *view, struct cmdrec_out *out)
{
	const struct cmdrec_info *info = &view->cap->info;

	if (!info->started_ns) {
		cmdrec_puts(out, "# recording is off, and has never been on\n");
	} else if (info->stopped_ns) {
		cmdrec_puts(out, "# recording is off since ");
		put_time(view, out, info->stopped_ns);
		cmdrec_puts(out, "\n");
	}
	for (size_t i = 0; i < sizeof(info->losses) / sizeof(info->losses[0]); i++)
		if (info->losses[i])
			cmdrec_printf(out, "# loss: %llu %s\n", info->losses[i],
				      cmdrec_loss_class(i)->words);
}

static void put_hooks(const struct cmdrec_capture *cap, struct cmdrec_out *out)
{
	for (size_t i = 0; i < cap->hook_count; i++) {
		const struct cmdrec_hook_info *hook = &cap->hooks[i];
		char name[4 * sizeof(hook->name) + 1], sees[4 * sizeof(hook->sees) + 1];

		if (hook->state == CMDREC_HOOK_MISSING)
			cmdrec_printf(out, "# not recorded: %s, as the hook %s could not attach\n",
				      cmdrec_clean_string(sees, hook->sees, sizeof(hook->sees)),
				      cmdrec_clean_string(name, hook->name, sizeof(hook->name)));
	}
}

static void put_log_note(const struct cmdrec_view *view, struct cmdrec_out *out)
{
	char buf[CMDREC_LOG_NOTE_MAX];
	const char *note = view->style->log ? cmdrec_log_note_if_asked(buf, &view->cap->log) : NULL;

	if (note)
		cmdrec_printf(out, "# %s\n", note);
}

static void put_remarks(const struct cmdrec_view *view, struct cmdrec_out *out)
{
	const struct cmdrec_device *controller = cmdrec_controller_left_out(view->cap);
	char step[CMDREC_STEP_WORDS_MAX];

	if (view->style->clock == CMDREC_CLOCK_WALL && cmdrec_clock_step_words(step, view->cap))
		cmdrec_printf(out, "# %s\n", step);
	if (controller)
		cmdrec_printf(out, "# " CMDREC_ADD_CONTROLLER "\n", controller->name);
}

void cmdrec_put_heading(const struct cmdrec_view *view, struct cmdrec_out *out)
{
	put_identity(view->cap, out);
	if (view->cap->joined > 1)
		cmdrec_printf(out, "# merged from %zu captures of this boot\n", view->cap->joined);
	put_ending(view->cap, out);
	put_window(view, out);
	put_device_windows(view, out);
	put_recording(view, out);
	put_hooks(view->cap, out);
	put_remarks(view, out);
	put_log_note(view, out);
	if (view->cap->info.flags & CMDREC_INFO_SELECTED)
		cmdrec_puts(out,
			    "# saved as a selection: what is not here may still have happened\n");
}

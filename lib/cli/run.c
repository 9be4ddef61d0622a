// SPDX-License-Identifier: GPL-2.0-or-later
/* From a capture and options to output and an exit status. */
#include "analysis/triage.h"
#include "cli/options.h"
#include "log/read.h"

static enum cmdrec_status check(const struct cmdrec_view *view, bool strict,
				struct cmdrec_error *err)
{
	struct cmdrec_triage triage;
	enum cmdrec_status status;

	if (cmdrec_has_trouble(view))
		return CMDREC_TROUBLE;
	if (!strict)
		return CMDREC_DONE;
	status = cmdrec_triage_init(&triage, view, err);
	if (status)
		return status;
	status = triage.verdict == CMDREC_VERDICT_UNKNOWN ? CMDREC_UNSURE : CMDREC_DONE;
	cmdrec_triage_deinit(&triage);
	return status;
}

bool cmdrec_wants_log(const struct cmdrec_options *opts)
{
	return !opts->log_file &&
	       (opts->style.log || opts->format == &cmdrec_format_triage ||
		opts->format == &cmdrec_format_html || opts->format == &cmdrec_format_bin);
}

enum cmdrec_status cmdrec_run(const struct cmdrec_options *opts, struct cmdrec_capture *cap,
			      struct cmdrec_out *out, struct cmdrec_error *err)
{
	struct cmdrec_view view;
	enum cmdrec_status status;

	if (opts->log_file && cmdrec_log_read_file(cap, opts->log_file, err))
		return CMDREC_FAILED;
	status = cmdrec_view_init(&view, &opts->query, cap, err);
	if (status)
		return status;
	view.style = &opts->style;
	status = cmdrec_write_view(&view, opts->format, out, err);
	if (!status && opts->check)
		status = check(&view, opts->strict, err);
	cmdrec_view_deinit(&view);
	return !status && cap->damaged ? CMDREC_DAMAGED : status;
}

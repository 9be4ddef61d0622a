// SPDX-License-Identifier: GPL-2.0-or-later
/* From a capture and options to output and an exit status. */
#include "analysis/triage.h"
#include "cli/options.h"

enum cmdrec_status cmdrec_run(const struct cmdrec_options *opts, struct cmdrec_capture *cap,
			      struct cmdrec_out *out, struct cmdrec_error *err)
{
	struct cmdrec_view view;
	enum cmdrec_status status = cmdrec_view_init(&view, &opts->query, cap, err);

	if (status)
		return status;
	view.style = &opts->style;
	status = cmdrec_write_view(&view, opts->format, out, err);
	if (!status && opts->check && cmdrec_has_trouble(&view))
		status = CMDREC_TROUBLE;
	cmdrec_view_deinit(&view);
	return !status && cap->damaged ? CMDREC_DAMAGED : status;
}

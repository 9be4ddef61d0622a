/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The ways of writing a summary. */
#ifndef CMDREC_LIB_FORMAT_SUMMARY_H
#define CMDREC_LIB_FORMAT_SUMMARY_H

#include "analysis/summary.h"
#include "format/format.h"

/* Finishes @summary, and writes it as @style asks. */
enum cmdrec_status cmdrec_write_summary(struct cmdrec_summary *summary,
					const struct cmdrec_style *style, struct cmdrec_out *out,
					struct cmdrec_error *err);

void cmdrec_summary_as_text(const struct cmdrec_summary *summary, const struct cmdrec_style *style,
			    struct cmdrec_out *out);
void cmdrec_summary_as_json(const struct cmdrec_summary *summary, struct cmdrec_out *out);

#endif

/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A terminal's colours. They only repeat what a mark or a word already says. */
#ifndef CMDREC_LIB_COLOUR_H
#define CMDREC_LIB_COLOUR_H

#define CMDREC_RED    "\033[31m"
#define CMDREC_YELLOW "\033[33m"
#define CMDREC_CYAN   "\033[36m"
#define CMDREC_PLAIN  "\033[m"

#endif

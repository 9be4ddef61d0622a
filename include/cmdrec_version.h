/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef CMDREC_VERSION_H
#define CMDREC_VERSION_H

/* The one version number: modinfo, --version, the packages and each capture take it from here. */
#define CMDREC_VERSION "1.1.0"

#endif

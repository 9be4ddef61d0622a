/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Everything that differs between the supported kernels. Kbuild sets the CMDREC_HAVE_* macros. */
#ifndef CMDREC_COMPAT_H
#define CMDREC_COMPAT_H

#include <linux/version.h>

/* Red Hat's 5.14 and the like cannot be told by their number, so ask for a feature as well. */
#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 1, 0) && !defined(CMDREC_HAVE_BLOCK_IO_START)
#error "cmdrec needs Linux 6.1 or later"
#endif

#if !defined(CONFIG_TRACEPOINTS) || !defined(CONFIG_BLOCK)
#error "cmdrec needs a kernel with CONFIG_TRACEPOINTS and CONFIG_BLOCK"
#endif

/*
 * From Linux 6.5, block_io_start fires once for every request, in its submitter's context.
 * Before that there is only block_rq_insert, which misses direct issue and pass-through, and
 * fires again after a requeue.
 */
#ifdef CMDREC_HAVE_BLOCK_IO_START
#define CMDREC_SUBMIT_TRACEPOINT block_io_start
#define CMDREC_SEES_EVERY_SUBMIT true
#else
#define CMDREC_SUBMIT_TRACEPOINT block_rq_insert
#define CMDREC_SEES_EVERY_SUBMIT false
#endif

#endif

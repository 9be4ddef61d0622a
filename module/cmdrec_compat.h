/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Everything that differs between the supported kernels. See cmdrec_features.c too. */
#ifndef CMDREC_COMPAT_H
#define CMDREC_COMPAT_H

#include <linux/version.h>

#include <cmdrec_have.h>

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

/* Without them no handler ever runs, but the handlers are compiled all the same. */
#ifdef CONFIG_KRETPROBES
#define cmdrec_kretprobe_of(call) get_kretprobe(call)
#else
#define cmdrec_kretprobe_of(call) ((void)(call), NULL)
#endif

/* Until Linux 6.5, dm counted its I/O though its queue's iostats was off. */
#define CMDREC_DM_IGNORES_IOSTATS (!CMDREC_SEES_EVERY_SUBMIT)

/* Linux 6.4 took the second argument from a class interface's functions. */
#ifdef CMDREC_HAVE_CLASS_INTERFACE_ARGUMENT
#define CMDREC_CLASS_INTERFACE_ARGUMENTS(name) \
	struct device *name, struct class_interface *interface
#else
#define CMDREC_CLASS_INTERFACE_ARGUMENTS(name) struct device *name
#endif

/* Linux 6.9 gave it the queue's limits. */
#ifdef CMDREC_HAVE_ALLOC_DISK_LIMITS
#define cmdrec_alloc_disk() blk_alloc_disk(NULL, NUMA_NO_NODE)
#else
#define cmdrec_alloc_disk() blk_alloc_disk(NUMA_NO_NODE)
#endif

/* Before Linux 6.1, a directory's actor returned 0 to go on. */
#ifdef CMDREC_HAVE_BOOL_FILLDIR
#define cmdrec_filldir_result bool
#define CMDREC_FILLDIR_GO_ON  true
#else
#define cmdrec_filldir_result int
#define CMDREC_FILLDIR_GO_ON  0
#endif

/* It came in Linux 6.1.59. */
#ifdef CMDREC_HAVE_ATA_PFLAG_RESUMING
#define CMDREC_ATA_RESUMING ATA_PFLAG_RESUMING
#else
#define CMDREC_ATA_RESUMING 0
#endif

/* Linux 6.2 renamed it, and 6.15 dropped the old name. */
#ifdef CMDREC_HAVE_TIMER_DELETE_SYNC
#define cmdrec_timer_delete_sync timer_delete_sync
#else
#define cmdrec_timer_delete_sync del_timer_sync
#endif

/* reserve_mem= came in Linux 6.11. */
#ifdef CMDREC_HAVE_RESERVE_MEM_FIND_BY_NAME
#define cmdrec_find_reserved reserve_mem_find_by_name
#else
#define cmdrec_find_reserved(...) false
#endif

#endif

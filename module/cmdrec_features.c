// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Asks the compiler what the kernel has, since distributions backport and a version number proves
 * nothing. Kbuild compiles this file once for each TEST_X, and defines CMDREC_HAVE_X where that
 * succeeds. It is no part of the module.
 */
#include <linux/blkdev.h>

void test(void);

#ifdef TEST_BLOCK_IO_START
#include <trace/events/block.h>
void test(void)
{
	(void)check_trace_callback_type_block_io_start;
}
#endif

#ifdef TEST_CLASS_INTERFACE_ARGUMENT
void test(void)
{
	((struct class_interface *)NULL)->add_dev(NULL, NULL);
}
#endif

#ifdef TEST_ALLOC_DISK_LIMITS
void test(void)
{
	put_disk(blk_alloc_disk(NULL, NUMA_NO_NODE));
}
#endif

#ifdef TEST_BOOL_FILLDIR
static_assert(__same_type(((filldir_t)NULL)(NULL, NULL, 0, 0, 0, 0), (bool)true));
#endif

#ifdef TEST_ATA_PFLAG_RESUMING
#include <linux/libata.h>
static_assert(ATA_PFLAG_RESUMING);
#endif

#ifdef TEST_TIMER_DELETE_SYNC
void test(void)
{
	(void)timer_delete_sync;
}
#endif

#ifdef TEST_SCSI_REQUEST
#include <scsi/scsi_cmnd.h>
static_assert(sizeof_field(struct scsi_cmnd, req.__cmd));
#endif

/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Tasks, clocks, memory, files and deferred work. */
#ifndef SHIM_SERVICES_H
#define SHIM_SERVICES_H

struct task_struct {
	int pid;
	char comm[16];
};

extern __thread struct task_struct shim_task;
#define current (&shim_task)

extern u64 (*shim_clock)(void);
#define ktime_get_boot_fast_ns()	shim_clock()
#define ktime_get_mono_fast_ns()	shim_clock()
#define ktime_mono_to_any(time, offset) ((time) + (offset))
#define TK_OFFS_BOOT			0
#define TK_OFFS_REAL			(1700000000 * NSEC_PER_SEC)
#define get_cycles()			0
#define local_clock()			shim_clock()

#define msecs_to_jiffies(ms) DIV_ROUND_UP(ms, 1000 / HZ)

/* Whole pages, handed out in order and not used again until shim_reset(). */
extern char *shim_arena;
extern size_t shim_arena_used;

void shim_reset(void);
void *shim_vmalloc(size_t size);

#define NUMA_NO_NODE		     (-1)
#define __vmalloc(size, gfp)	     shim_vmalloc(size)
#define vzalloc_node(size, node)     shim_vmalloc(size)
#define vfree(memory)		     ((void)(memory))
#define kvmalloc(size, gfp)	     malloc(size)
#define kzalloc(size, gfp)	     calloc(1, size)
#define kvzalloc(size, gfp)	     calloc(1, size)
#define kvfree(memory)		     free(memory)
#define memalloc_noio_save()	     0
#define memalloc_noio_restore(scope) ((void)(scope))

/* The rig keeps a copy of what has reached RAM. */
void arch_wb_cache_pmem(void *memory, size_t size);

struct inode;
struct poll_table_struct;
struct seq_file;

struct file {
	void *private_data;
	unsigned int f_flags;
};

#define O_NONBLOCK  1
#define EPOLLIN	    1
#define EPOLLRDNORM 2
#define ERESTARTSYS EINTR

#define copy_to_user(to, from, size)  (!memcpy(to, from, size))
#define nonseekable_open(inode, file) 0
#define stream_open(inode, file)      0

/* Nothing sleeps: files are read with O_NONBLOCK. */
struct wait_queue_head {
};

#define init_waitqueue_head(queue)		   barrier()
#define wake_up_interruptible(queue)		   barrier()
#define poll_wait(file, queue, table)		   barrier()
#define wait_event_interruptible(queue, condition) (!(condition))

struct work_struct {
	void (*function)(struct work_struct *work);
};

struct delayed_work {
	struct work_struct work;
};

/* One item can be pending, and it runs when the test says so. */
extern struct work_struct *shim_work;

#define INIT_DELAYED_WORK(item, fn)	      ((item)->work.function = (fn))
#define queue_delayed_work(queue, item, when) (shim_work = &(item)->work)
#define cancel_delayed_work_sync(item)	      ((void)(item), shim_work = NULL)

/* Devices are claimed without a queue. */
struct request_queue {
	int id;
	struct gendisk *disk;
};

#define blk_get_queue(queue)   true
#define blk_put_queue(queue)   barrier()
#define blk_queue_dying(queue) false

#endif

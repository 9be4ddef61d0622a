/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The return addresses on another task's stack, innermost first. Call under RCU, which keeps the
 * stack of a task that exits meanwhile.
 */
#ifndef CMDREC_UNWIND_H
#define CMDREC_UNWIND_H

#include <linux/stacktrace.h>

#if defined(CMDREC_HAVE_STACK_TRACE_SAVE_TSK)

#define CMDREC_CAN_UNWIND true

#define cmdrec_unwind(task, frames, most) stack_trace_save_tsk(task, frames, most, 0)

#elif defined(CONFIG_X86) && !defined(CONFIG_UNWINDER_GUESS)

#include <asm/unwind.h>

#define CMDREC_CAN_UNWIND true

static inline unsigned int cmdrec_unwind(struct task_struct *task, unsigned long *frames,
					 unsigned int most)
{
	struct unwind_state state;
	unsigned int count = 0;

	for (unwind_start(&state, task, NULL, NULL); !unwind_done(&state) && count < most;
	     unwind_next_frame(&state)) {
		frames[count] = unwind_get_return_address(&state);
		if (!frames[count])
			break;
		count++;
	}
	return count;
}

#else

#define CMDREC_CAN_UNWIND false

static inline unsigned int cmdrec_unwind(struct task_struct *task, unsigned long *frames,
					 unsigned int most)
{
	return 0;
}

#endif
#endif

// SPDX-License-Identifier: GPL-2.0-or-later
/* Single-stepping by x86's trap flag, which the kernel clears for as long as a handler runs. */
#include <signal.h>
#include <ucontext.h>

#include "rig.h"

#ifndef __x86_64__
#error "the rig can single-step only on x86-64"
#endif

#define TRAP_FLAG 0x100

static bool (*at_stop)(const uint8_t *next);

static void trapped(int signal, siginfo_t *info, void *context)
{
	greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
	struct task_struct task = shim_task;
	unsigned int cpu = shim_cpu;

	if (at_stop && at_stop((const uint8_t *)registers[REG_RIP]))
		registers[REG_EFL] |= TRAP_FLAG;
	else
		registers[REG_EFL] &= ~TRAP_FLAG;
	shim_task = task;
	shim_cpu = cpu;
}

void rig_single_step(void (*work)(void), bool (*stop)(const uint8_t *next))
{
	struct sigaction action = { .sa_sigaction = trapped, .sa_flags = SA_SIGINFO };

	sigaction(SIGTRAP, &action, NULL);
	WRITE_ONCE(at_stop, stop);
	asm volatile("int3" : : : "memory");
	work();
	WRITE_ONCE(at_stop, NULL);
}

/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How probes are declared and attached. Each protocol has a list of them. */
#ifndef CMDREC_HOOKS_H
#define CMDREC_HOOKS_H

#include <linux/kprobes.h>
#include <linux/stringify.h>
#include <linux/tracepoint.h>

#include "device/cmdrec_device.h"

/*
 * Probes attach in this order and detach in reverse. So no command is put in the table unless the
 * probe that will take it out is in place.
 */
enum cmdrec_stage {
	CMDREC_STAGE_CLOSE, /* without one of these, its driver's later stages stay off */
	CMDREC_STAGE_WATCH,
	CMDREC_STAGE_ISSUE,
	CMDREC_STAGE_SUBMIT,
	CMDREC_STAGES
};

struct cmdrec_hook {
	const char *name;
	const char *sees; /* what is not recorded without it */
	enum cmdrec_stage stage;

	void *probe;	 /* for a tracepoint */
	atomic_t *users; /* optional: it is attached only while this counts some disk */

	/* For a kprobe. An .entry that returns 0 asks for .leave. */
	kretprobe_handler_t entry, leave;
	bool by_address; /* it goes on functions that drivers supply, as their devices appear */
	u16 event;	 /* the enum cmdrec_event_type of a step */
	/* The module that has the function, if that is not the one with its driver's tracepoints. */
	const char *module;

	/* Under the hooks' lock. */
	struct cmdrec_hook_info *info;
	struct tracepoint *tracepoint;
};

/* Registration checks no types, so this does, against the kernel's own declaration. */
#define CMDREC_TRACEPOINT(event, function, when, what, ...)                                 \
	CMDREC_UNCHECKED_TRACEPOINT(event, CMDREC_CHECK_PROBE(event, function), when, what, \
				    __VA_ARGS__)
#define CMDREC_UNCHECKED_TRACEPOINT(event, function, when, what, ...)                          \
	{                                                                                      \
		.name = __stringify(event), .probe = (function), .stage = CMDREC_STAGE_##when, \
		.sees = what, __VA_ARGS__                                                      \
	}
#define CMDREC_CHECK_PROBE(event, function) \
	(sizeof((check_trace_callback_type_##event(function), 0)) ? (function) : NULL)

/* Nor does a kprobe, so the build fails unless @call, which is never made, has the right arguments. */
#define CMDREC_CHECK_CALL(call) static_assert(sizeof((call, 0)))
#define CMDREC_ANY(type)	((struct type *)NULL)

#define CMDREC_KPROBE(symbol, on_entry, on_return, what, ...)                \
	{                                                                    \
		.name = (symbol), .entry = (on_entry), .leave = (on_return), \
		.stage = CMDREC_STAGE_WATCH, .sees = what, __VA_ARGS__       \
	}

static inline bool cmdrec_hook_attached(const struct cmdrec_hook *hook)
{
	return READ_ONCE(hook->info->state) == CMDREC_HOOK_ATTACHED;
}

int cmdrec_hooks_init(void);
void cmdrec_hooks_exit(void);
void cmdrec_hooks_switch(bool on);
void cmdrec_hooks_synchronize(void);
void cmdrec_hooks_probe_driver(struct cmdrec_descriptor *dev);
void cmdrec_hooks_review(void);
void cmdrec_hooks_tick(void);

/* A function of a device's driver that deserves a kprobe. */
struct cmdrec_target {
	struct cmdrec_hook *hook;
	void *address;
	u16 event;
};

#define CMDREC_TARGETS_MAX 7

/* cmdrec_kprobes.c. The first three are called with the hooks' lock held. */
int cmdrec_kprobe_add(const struct cmdrec_target *target);
void cmdrec_kprobes_remove(const struct module *within);
void cmdrec_kprobes_count_missed(void);
u16 cmdrec_kprobe_event(struct kretprobe_instance *call);

/* What an entry handler leaves for the return handler. */
struct cmdrec_call {
	void *object;
	int value;
};

static inline struct cmdrec_call *cmdrec_call_of(struct kretprobe_instance *call)
{
	return (struct cmdrec_call *)call->data;
}

static inline void *cmdrec_argument(struct pt_regs *regs, unsigned int n)
{
	return (void *)regs_get_kernel_argument(regs, n);
}

#endif

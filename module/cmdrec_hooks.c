// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Attaching probes. Tracepoints are found by name, in the kernel and in modules as they come and
 * go, so that cmdrec depends on no driver and can be there before all of them.
 */
#include <linux/module.h>

#include "cmdrec_hooks.h"
#include "device/cmdrec_identity.h"

/* Nests inside cmdrec_devices_lock, and inside the kernel's lock on the tracepoint modules. */
static DEFINE_MUTEX(hooks_lock);

static struct cmdrec_hook *hooks[CMDREC_HOOKS_MAX + 1];
static struct {
	bool present;
	struct module *module; /* NULL if it is built in */
} drivers[CMDREC_DRIVERS];
static bool switched_on;

#define cmdrec_for_each_hook(hook) for (int _i = 0; ((hook) = hooks[_i]); _i++)

static void set_state(struct cmdrec_hook *hook, enum cmdrec_hook_state state)
{
	if (state == CMDREC_HOOK_MISSING && hook->info->state != state &&
	    (hook->probe || cmdrec_use_kprobes))
		pr_warn("cannot attach to %s, so cannot see %s\n", hook->name, hook->sees);
	WRITE_ONCE(hook->info->state, state);
}

/* Whether the probes that end a driver's commands are in place, so that others may begin them. */
static bool can_close(enum cmdrec_driver driver)
{
	struct cmdrec_hook *hook;

	cmdrec_for_each_hook(hook) {
		if (hook->stage == CMDREC_STAGE_CLOSE && !cmdrec_hook_attached(hook) &&
		    (hook->info->driver == driver || hook->info->driver == CMDREC_DRIVER_BLOCK))
			return false;
	}
	return true;
}

static int attach(struct cmdrec_hook *hook)
{
	if (hook->stage != CMDREC_STAGE_CLOSE && !can_close(hook->info->driver))
		return -EINVAL;
	if (hook->probe && !hook->tracepoint)
		return -ENOENT;
	if (hook->probe)
		return tracepoint_probe_register(hook->tracepoint, hook->probe, NULL);
	if (!cmdrec_use_kprobes)
		return -EOPNOTSUPP;
	return hook->by_address ? 0 : cmdrec_kprobe_add(&(struct cmdrec_target){ .hook = hook });
}

static bool is_wanted(const struct cmdrec_hook *hook)
{
	return drivers[hook->info->driver].present && (!hook->users || atomic_read(hook->users));
}

static enum cmdrec_hook_state try_to_attach(struct cmdrec_hook *hook)
{
	int err;

	if (!is_wanted(hook))
		return CMDREC_HOOK_WAITING;
	err = attach(hook);
	if (err == -ENOENT && hook->module)
		return CMDREC_HOOK_WAITING;
	return err ? CMDREC_HOOK_MISSING : CMDREC_HOOK_ATTACHED;
}

static void attach_all(void)
{
	struct cmdrec_hook *hook;

	for (int stage = 0; stage < CMDREC_STAGES; stage++) {
		cmdrec_for_each_hook(hook) {
			u8 state = hook->info->state;

			if (hook->stage == stage && state != CMDREC_HOOK_ATTACHED &&
			    state != CMDREC_HOOK_MISSING)
				set_state(hook, try_to_attach(hook));
		}
	}
}

/* Attaches the probes that a new disk needs, and detaches those that no disk needs any more. */
static void follow_users(void)
{
	struct cmdrec_hook *hook;

	cmdrec_for_each_hook(hook) {
		if (!hook->users || !switched_on)
			continue;
		if (hook->info->state == CMDREC_HOOK_WAITING) {
			set_state(hook, try_to_attach(hook));
		} else if (cmdrec_hook_attached(hook) && !is_wanted(hook)) {
			tracepoint_probe_unregister(hook->tracepoint, hook->probe, NULL);
			set_state(hook, CMDREC_HOOK_WAITING);
		}
	}
}

void cmdrec_hooks_review(void)
{
	mutex_lock(&hooks_lock);
	follow_users();
	mutex_unlock(&hooks_lock);
}

/* Detaches the tracepoints of the drivers in @mask. */
static void detach(unsigned int mask, enum cmdrec_hook_state state)
{
	struct cmdrec_hook *hook;

	for (int stage = CMDREC_STAGES - 1; stage >= 0; stage--) {
		cmdrec_for_each_hook(hook) {
			if (hook->stage != stage || !(mask & BIT(hook->info->driver)))
				continue;
			if (hook->probe && cmdrec_hook_attached(hook))
				tracepoint_probe_unregister(hook->tracepoint, hook->probe, NULL);
			set_state(hook, state);
		}
	}
}

/* Returns when every probe that was running has finished. */
void cmdrec_hooks_synchronize(void)
{
	tracepoint_synchronize_unregister();
	synchronize_rcu(); /* for kprobes, where tracepoints have an RCU of their own */
}

/* Off, the probes are not there at all, and cost nothing. */
void cmdrec_hooks_switch(bool on)
{
	struct cmdrec_descriptor *dev;

	mutex_lock(&cmdrec_devices_lock);
	mutex_lock(&hooks_lock);
	switched_on = on;
	cmdrec_for_each_device(dev)
		dev->has_kprobes = false;
	mutex_unlock(&cmdrec_devices_lock);

	if (on) {
		attach_all();
	} else {
		detach(~0U, CMDREC_HOOK_OFF);
		cmdrec_kprobes_remove(NULL);
	}
	mutex_unlock(&hooks_lock);

	if (!on)
		cmdrec_hooks_synchronize();
}

/*
 * Puts kprobes on the recovery handlers of a device's driver. Their addresses stay good after
 * the queue is left, because module_changed() waits for hooks_lock.
 */
void cmdrec_hooks_probe_driver(struct cmdrec_descriptor *dev)
{
	struct cmdrec_target targets[CMDREC_TARGETS_MAX];
	int count = 0;

	/* The lock's holder may be patching text, which is slow. The next tick will try again. */
	if (dev->has_kprobes || !dev->protocol->find_handlers || !mutex_trylock(&hooks_lock))
		return;
	if (switched_on && cmdrec_use_kprobes && cmdrec_queue_enter(dev)) {
		count = dev->protocol->find_handlers(dev, targets);
		cmdrec_queue_leave(dev);
		dev->has_kprobes = true;
	}
	for (int i = 0; i < count; i++)
		if (cmdrec_kprobe_add(&targets[i]))
			set_state(targets[i].hook, CMDREC_HOOK_MISSING);
	mutex_unlock(&hooks_lock);
}

void cmdrec_hooks_tick(void)
{
	if (!mutex_trylock(&hooks_lock))
		return;
	cmdrec_kprobes_count_missed();
	follow_users();
	mutex_unlock(&hooks_lock);
}

static void match_tracepoint(struct tracepoint *tracepoint, void *module)
{
	struct cmdrec_hook *hook;

	cmdrec_for_each_hook(hook) {
		if (!hook->probe || hook->tracepoint || strcmp(hook->name, tracepoint->name))
			continue;
		hook->tracepoint = tracepoint;
		drivers[hook->info->driver].present = true;
		drivers[hook->info->driver].module = module;
	}
}

static void forget_driver(enum cmdrec_driver driver)
{
	struct cmdrec_hook *hook;

	detach(BIT(driver), switched_on ? CMDREC_HOOK_WAITING : CMDREC_HOOK_OFF);
	cmdrec_for_each_hook(hook) {
		if (hook->info->driver == driver)
			hook->tracepoint = NULL;
	}
	drivers[driver].present = false;
	drivers[driver].module = NULL;
	cmdrec_root.info.late_drivers &= ~BIT(driver);

	if (cmdrec_protocols[driver]->unloaded)
		cmdrec_protocols[driver]->unloaded();
}

/* COMING is before the module's init function, and GOING after its exit function. */
static int tracepoints_changed(struct notifier_block *block, unsigned long action, void *data)
{
	struct module *module = ((struct tp_module *)data)->mod;

	mutex_lock(&hooks_lock);
	if (action == MODULE_STATE_COMING) {
		for (unsigned int i = 0; i < module->num_tracepoints; i++)
			match_tracepoint(tracepoint_ptr_deref(&module->tracepoints_ptrs[i]),
					 module);
		if (switched_on)
			attach_all();
	} else if (action == MODULE_STATE_GOING) {
		for (int driver = 0; driver < CMDREC_DRIVERS; driver++)
			if (drivers[driver].module == module)
				forget_driver(driver);
	}
	mutex_unlock(&hooks_lock);
	return NOTIFY_OK;
}

/* Most low-level drivers have no tracepoints, so the notifier above does not hear of them. */
static int module_changed(struct notifier_block *block, unsigned long action, void *data)
{
	struct module *module = data;
	struct cmdrec_hook *hook;

	if (action != MODULE_STATE_LIVE && action != MODULE_STATE_GOING)
		return NOTIFY_DONE;
	mutex_lock(&hooks_lock);
	if (action == MODULE_STATE_GOING)
		cmdrec_kprobes_remove(module);
	cmdrec_for_each_hook(hook) {
		if (!switched_on || !hook->module || strcmp(hook->module, module->name))
			continue;
		if (action == MODULE_STATE_GOING)
			set_state(hook, CMDREC_HOOK_WAITING);
		else if (hook->info->state == CMDREC_HOOK_WAITING)
			set_state(hook, attach(hook) ? CMDREC_HOOK_MISSING : CMDREC_HOOK_ATTACHED);
	}
	mutex_unlock(&hooks_lock);
	return NOTIFY_OK;
}

static struct notifier_block tracepoint_notifier = { .notifier_call = tracepoints_changed };
static struct notifier_block module_notifier = { .notifier_call = module_changed };

static int add_hook(struct cmdrec_hook *hook, enum cmdrec_driver driver)
{
	if (cmdrec_root.hook_count == CMDREC_HOOKS_MAX)
		return -ENOSPC;
	hook->info = &cmdrec_root.hooks[cmdrec_root.hook_count];
	hooks[cmdrec_root.hook_count++] = hook;

	strscpy(hook->info->name, hook->name, sizeof(hook->info->name));
	strscpy(hook->info->sees, hook->sees, sizeof(hook->info->sees));
	hook->info->driver = driver;
	hook->info->optional = !hook->probe;
	hook->info->state = CMDREC_HOOK_OFF;
	return 0;
}

static int add_protocol(const struct cmdrec_protocol *protocol)
{
	int err = 0;

	for (int i = 0; i < ARRAY_SIZE(protocol->hooks) && protocol->hooks[i]; i++)
		for (struct cmdrec_hook *hook = protocol->hooks[i]; !err && hook->name; hook++)
			err = add_hook(hook, protocol->driver);
	return err;
}

/* Finds what there is to attach to. cmdrec_hooks_switch() attaches. */
int cmdrec_hooks_init(void)
{
	int err = 0;

	for (int driver = 0; !err && driver < CMDREC_DRIVERS; driver++)
		err = add_protocol(cmdrec_protocols[driver]);
	if (err)
		return err;

	for_each_kernel_tracepoint(match_tracepoint, NULL);
	err = register_module_notifier(&module_notifier);
	if (err)
		return err;
	/* This calls it for the modules that are there already. */
	err = register_tracepoint_module_notifier(&tracepoint_notifier);
	if (err) {
		unregister_module_notifier(&module_notifier);
		return err;
	}

	mutex_lock(&hooks_lock);
	for (int driver = CMDREC_DRIVER_SCSI; driver < CMDREC_DRIVERS; driver++)
		cmdrec_root.info.late_drivers |= drivers[driver].present ? BIT(driver) : 0;
	mutex_unlock(&hooks_lock);
	return 0;
}

void cmdrec_hooks_exit(void)
{
	unregister_tracepoint_module_notifier(&tracepoint_notifier);
	unregister_module_notifier(&module_notifier);
}

// SPDX-License-Identifier: GPL-2.0-or-later
/* Notes when the machine suspends or hibernates, since its drives are reset then as a matter of course. */
#include <linux/suspend.h>

#include "cmdrec.h"

static int on_sleep(struct notifier_block *block, unsigned long action, void *unused)
{
	bool begins = action == PM_SUSPEND_PREPARE || action == PM_HIBERNATION_PREPARE ||
		      action == PM_RESTORE_PREPARE;

	if (!begins)
		WRITE_ONCE(cmdrec_woke_ns, cmdrec_now());
	WRITE_ONCE(cmdrec_sleeping, begins);
	return NOTIFY_DONE;
}

static struct notifier_block sleep_notifier = { .notifier_call = on_sleep };

int cmdrec_sleep_init(void)
{
	return register_pm_notifier(&sleep_notifier);
}

void cmdrec_sleep_exit(void)
{
	unregister_pm_notifier(&sleep_notifier);
}

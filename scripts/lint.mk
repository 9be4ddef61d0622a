# SPDX-License-Identifier: GPL-2.0-or-later
#
# FILES="FILE..." limits either target to those files.

.PHONY: lint format

lint:
	$(Q)scripts/deps lint
	$(Q)O=$(O) scripts/lint $(FILES)

format:
	$(Q)scripts/deps lint
	$(Q)scripts/lint --format $(FILES)

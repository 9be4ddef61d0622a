# SPDX-License-Identifier: GPL-2.0-or-later
#
# PARTS="PART..." repeats only those, as bench/run lists them; see docs/cost.md.

.PHONY: bench bench-programs

bench:
	$(Q)scripts/deps bench
	$(Q)O=$(O) bench/run $(PARTS)

bench-programs: $(addprefix $(O)/,cmdrec-dump synth-capture synth-fleet bench-reads \
		  bench-queued bench-sleepers)

$(addprefix $(O)/bench-,reads queued sleepers): $(O)/bench-%: $(O)/bench/%.o
	$(link)

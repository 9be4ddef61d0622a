# SPDX-License-Identifier: GPL-2.0-or-later
#
# Fuzzing, untimely panics and the samples of each release; see docs/vmcore.md.

FUZZ		?= bundle capture log memory time
FUZZ_SECONDS	?= 1200
ROUNDS		?= 20
FUZZERS		= $(addprefix $(O)/fuzz/,bundle capture log memory time)

.PHONY: fuzz fuzzers soak-panic samples

fuzzers: $(FUZZERS)

fuzz:
	$(Q)scripts/deps check
	$(Q)$(MAKE) --no-print-directory fuzzers
	$(Q)for target in $(FUZZ); do \
		tests/fuzz/run $(O)/fuzz $$target -max_total_time=$(FUZZ_SECONDS) || exit; \
	done

soak-panic:
	$(Q)scripts/deps check
	$(Q)for round in $$(seq $(ROUNDS)); do \
		echo "round $$round of $(ROUNDS)"; \
		O=$(O) tests/run $(addprefix -k ,$(K)) tests/soak/panic.sh || exit; \
	done

samples: $(O)/tests/data/shrink
	$(Q)scripts/deps check
	$(Q)O=$(O) tests/run tests/data/sample.sh

$(O)/tests/data/shrink $(O)/tests/lab/reread: %: %.o \
		$(call objects,tools/dump-vmcore*.c tools/dump-progress.c) $(O)/libcmdrec.a
	$(link)

$(O)/fuzz/%: private CC = clang
$(O)/fuzz/%: private CFLAGS = -O1 -gline-tables-only $(SANITIZE) -fsanitize=fuzzer

$(O)/fuzz/%.o: %.c
	$(compile)

$(O)/fuzz/libcmdrec.a: $(patsubst %.c,$(O)/fuzz/%.o,$(wildcard lib/*/*.c))
	$(archive)

$(O)/fuzz/libsynth.a: $(addprefix $(O)/fuzz/,$(SYNTH))
	$(archive)

$(FUZZERS): $(O)/fuzz/%: $(O)/fuzz/tests/fuzz/%.o $(O)/fuzz/libsynth.a $(O)/fuzz/libcmdrec.a
	$(link)

-include $(wildcard $(O)/fuzz/*/*.d $(O)/fuzz/*/*/*.d)

# SPDX-License-Identifier: GPL-2.0-or-later
#
# T="NAME..." picks tests and K=KERNEL picks the kernel; see docs/testing.md.

SANITIZE = -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
HOST_TESTS = $(patsubst %.c,$(O)/san/%,$(wildcard tests/host/*.c))
RUN_TESTS = O=$(O) tests/run $(addprefix -k ,$(K))

.PHONY: host-tests check check-all check-debug demo

host-tests: $(HOST_TESTS)

check:
	$(Q)scripts/deps check
	$(Q)$(RUN_TESTS) $(T)

check-all:
	$(Q)scripts/deps check
	$(Q)$(RUN_TESTS) --all $(T)

check-debug: K = debug
check-debug:
	$(Q)scripts/deps check kernel
	$(Q)$(RUN_TESTS) $(T)

demo:
	$(Q)scripts/deps demo
	$(Q)O=$(O) tests/lab/demo

$(O)/san/%: private ALL_CFLAGS += $(SANITIZE) -pthread

$(O)/san/%.o: %.c
	$(compile)

$(O)/san/libcmdrec.a: $(patsubst %.c,$(O)/san/%.o,$(wildcard lib/*/*.c))
	$(archive)

SYNTH = $(addprefix tests/synth/,log.o parts.o records.o run.o stack.o)

$(O)/san/libsynth.a: $(addprefix $(O)/san/,$(SYNTH))
	$(archive)

$(O)/synth-%: $(addprefix $(O)/,tests/synth/synth-%.o $(SYNTH) libcmdrec.a)
	$(link)

$(HOST_TESTS): %: %.o $(O)/san/libsynth.a $(O)/san/libcmdrec.a
	$(link)

-include $(wildcard $(O)/tests/*/*.d $(O)/san/*/*.d $(O)/san/*/*/*.d)

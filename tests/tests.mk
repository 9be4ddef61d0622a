# SPDX-License-Identifier: GPL-2.0-or-later
#
# T="NAME..." picks tests and K=KERNEL picks the kernel; see docs/testing.md.

SANITIZE = -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
HOST_TESTS = $(patsubst %.c,$(O)/san/%,$(wildcard tests/host/*.c))
RUN_TESTS = O=$(O) tests/run $(addprefix -k ,$(K))

# KIMAGE=FILE points `make check` at a kernel of one's own, with KMODULES, KDIR and KVMLINUX.
ifdef KIMAGE
K = own
T = main
RUN_TESTS := $(foreach name,KIMAGE KMODULES KDIR KVMLINUX,$(name)='$(abspath $($(name)))') \
	     $(RUN_TESTS)
endif

.PHONY: host-tests check check-all check-debug check-newest check-arm64 check-configs demo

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
	$(Q)$(RUN_TESTS) $(or $(T),guest)

check-newest: K = newest
check-newest:
	$(Q)scripts/deps check newest
	$(Q)$(RUN_TESTS) $(or $(T),main)

check-arm64: K = arm64
check-arm64: tools
	$(Q)scripts/deps check arm64
	$(Q)O=$(O) tests/lab/cross-arm64
	$(Q)$(RUN_TESTS) $(or $(T),main)

check-configs:
	$(Q)scripts/deps check kernel cfi
	$(Q)$(RUN_TESTS) -k bare no-procfs
	$(Q)$(RUN_TESTS) -k cfi ata-media nvme-media nvme-reset scsi-ladder
	$(Q)$(RUN_TESTS) -k rt -k cloud main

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

# SPDX-License-Identifier: GPL-2.0-or-later
#
# The module's recording core, compiled through tests/shim into ordinary programs.

RIG_MODULE = $(addprefix cmdrec_,alloc attempt clock commit cpu event incident request return \
					 ring table verdict) \
	     $(addprefix device/cmdrec_,device early retention stall) \
	     $(patsubst %,proto/cmdrec_%_verdict,ata nvme scsi) proto/cmdrec_scsi_warning \
	     $(addprefix export/cmdrec_,buffer export halves pass snapshot stream)
RIG_SOURCES = $(RIG_MODULE:%=module/%.c) $(wildcard tests/shim/*.c tests/rig/*.c)
RIG_OBJECTS = $(RIG_SOURCES:%.c=$(O)/rig/%.o)

# The kernel's dialect, and its word-by-word stores.
RIG_CPPFLAGS = -include tests/shim/kernel.h -I$(O)/rig/include -Imodule -Itests/rig
RIG_CFLAGS = -fPIE -fno-strict-aliasing -fno-strict-overflow -Wno-unused-parameter \
	     -Wno-sign-compare -Wno-missing-field-initializers

# An empty file for each kernel header that the module names, but those that user space has too.
$(O)/rig/include: $(wildcard module/*.[ch] module/*/*.[ch])
	$(call say,GEN)
	$(Q)sed -n '/errno\.h\|types\.h/d; s/^#include <\(.*\)>.*/\1/p' $^ | sort -u | \
		xargs -I{} install -D -m 644 /dev/null $@/{}
	$(Q)touch $@

$(O)/rig/%.o: private ALL_CPPFLAGS += $(RIG_CPPFLAGS)
$(O)/rig/%.o: private ALL_CFLAGS += $(RIG_CFLAGS)
$(O)/rig/module/%.o $(O)/rig/tests/rig/probes.o: private ALL_CFLAGS += -mgeneral-regs-only
$(O)/rig/%.o: %.c | $(O)/rig/include
	$(compile)

$(O)/rig.o: $(RIG_OBJECTS)
	$(call say,LD)
	$(Q)$(LD) -r -o $@ $^ && objcopy --wildcard --keep-global-symbol='rig_*' $@

RIG_TESTS = $(patsubst %.c,$(O)/san/%,$(wildcard tests/host/rig-*.c))

$(RIG_TESTS): $(O)/rig.o

$(O)/soak-rings: private ALL_CFLAGS += -pthread
$(O)/soak-rings: $(O)/tests/host/rig-race.o $(O)/rig.o $(O)/libcmdrec.a
	$(link)

RECORDS ?= 1000000000
SEED ?= $(shell date +%s)

.PHONY: soak-rings
soak-rings: $(O)/soak-rings
	$(Q)$< $(RECORDS) $(SEED)

-include $(wildcard $(O)/rig/*/*.d $(O)/rig/*/*/*.d)

# SPDX-License-Identifier: GPL-2.0-or-later
#
# O=DIR moves the build directory, V=1 shows commands, KDIR=DIR picks the kernel to build for.
# Further targets come from the *.mk files one directory down.

O	?= build
KDIR	?= /lib/modules/$(shell uname -r)/build
VERSION	= $(shell sed -n 's/^.define CMDREC_VERSION[[:space:]]*"\(.*\)"/\1/p' \
	    include/cmdrec_version.h)

CFLAGS		?= -O2 -g
ALL_CPPFLAGS	= -D_GNU_SOURCE -Iinclude -Ilib $(CPPFLAGS)
ALL_CFLAGS	= -std=gnu11 -Wall -Wextra -Werror -fPIC -fvisibility=hidden $(CFLAGS)
ALL_LDFLAGS	= -Wl,--as-needed $(LDFLAGS)
LDLIBS		= -lsgutils2 -larchive -lz -lkdumpfile -laddrxlat -lm

ifeq ($(V),1)
  Q =
  say = @mkdir -p $(@D)
else
  Q = @
  say = @mkdir -p $(@D); printf '  %-7s %s\n' $(1) $@
endif

define compile
$(call say,CC)
$(Q)$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -MMD -MP -c -o $@ $<
endef

define archive
$(call say,AR)
$(Q)rm -f $@ && $(AR) qcs $@ $^
endef

define link
$(call say,LD)
$(Q)$(CC) $(ALL_CFLAGS) $(ALL_LDFLAGS) -o $@ $^ $(LDLIBS)
endef

objects = $(patsubst %.c,$(O)/%.o,$(wildcard $(1)))

TOOLS = $(addprefix $(O)/,cmdrec-dump cmdrec-replay cmdrec.so)

.PHONY: all module tools deps clean
.DELETE_ON_ERROR:
.SECONDARY:

all: module tools

module:
	$(Q)$(MAKE) -C $(KDIR) M=$(CURDIR) O= modules

tools: $(TOOLS)

deps:
	$(Q)scripts/deps build

clean:
	$(Q)rm -rf $(O)
	$(Q)rm -f {.,module,module/*}/{*.o,*.ko,*.mod,*.mod.c,.*.o,.*.cmd} Module.symvers modules.order
clean: SHELL = bash

$(O)/%.o: %.c
	$(compile)

$(O)/libcmdrec.a: $(call objects,lib/*/*.c)
	$(archive)

$(O)/cmdrec-dump: $(call objects,tools/cmdrec-dump.c tools/dump-*.c) $(O)/libcmdrec.a
	$(link)

$(O)/cmdrec-replay: $(call objects,tools/cmdrec-replay.c tools/replay-*.c) $(O)/libcmdrec.a
	$(link)

$(O)/cmdrec.so: private ALL_LDFLAGS += -shared
$(O)/cmdrec.so: $(call objects,crash-ext/cmdrec.c) $(O)/libcmdrec.a
	$(link)

-include $(sort $(wildcard */*.mk))
-include $(wildcard $(O)/*/*.d $(O)/lib/*/*.d)

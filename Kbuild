# SPDX-License-Identifier: GPL-2.0-or-later

obj-m := cmdrec.o

cmdrec-y := $(patsubst %,module/cmdrec_%.o,main params alloc boot_id clock counter ring cpu table commit incident \
	attempt event request return verdict hooks kprobes log sleep)
cmdrec-y += $(patsubst %,module/device/cmdrec_%.o,device disks retention early upkeep identity \
	watch stall waiters stack parts sysfs)
cmdrec-y += $(patsubst %,module/proto/cmdrec_%.o,protocol block disk disk_device disk_held \
	scsi scsi_device scsi_eh scsi_link scsi_transport scsi_verdict scsi_warning \
	ata ata_port ata_verdict \
	nvme nvme_ctrl nvme_device nvme_private nvme_verdict)
cmdrec-y += $(patsubst %,module/export/cmdrec_%.o,buffer export snapshot stream status files panic \
	mirror pass halves region)

ccflags-y := -I$(src)/include -I$(src)/module -I$(obj)

# What this kernel has, for cmdrec_compat.h: each test of cmdrec_features.c, and which of a few
# symbols it exports to all modules.
cmdrec-try = $(CC) $(NOSTDINC_FLAGS) $(LINUXINCLUDE) $(KBUILD_CPPFLAGS) $(KBUILD_CFLAGS) -w \
	-DMODULE -DKBUILD_MODNAME='"cmdrec"' -DKBUILD_BASENAME='"cmdrec"' -fsyntax-only $<

quiet_cmd_cmdrec_features = GEN     $@
      cmd_cmdrec_features = $(cmdrec-try) && { \
	echo '/* For Linux $(KERNELRELEASE) */'; \
	for test in $$(sed -n 's/^.ifdef TEST_//p' $<); do \
		if $(cmdrec-try) -DTEST_$$test 2>/dev/null; then \
			printf '\043define CMDREC_HAVE_%s\n' $$test; \
		fi; \
	done; \
	for name in stack_trace_save_tsk reserve_mem_find_by_name e820__mapped_raw_any; do \
		if grep -w $$name $(objtree)/Module.symvers | grep -qv module:; then \
			printf '\043define CMDREC_HAVE_%s\n' $$(echo $$name | tr a-z A-Z); \
		fi; \
	done; } >$@

$(obj)/cmdrec_have.h: $(src)/module/cmdrec_features.c FORCE
	$(call if_changed,cmdrec_features)

$(addprefix $(obj)/,$(cmdrec-y)): $(obj)/cmdrec_have.h
targets += cmdrec_have.h
clean-files += cmdrec_have.h

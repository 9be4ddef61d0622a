# SPDX-License-Identifier: GPL-2.0-or-later

obj-m := cmdrec.o

cmdrec-y := $(patsubst %,module/cmdrec_%.o,main params alloc clock ring cpu table commit incident \
	attempt event request return verdict hooks kprobes)
cmdrec-y += $(patsubst %,module/device/cmdrec_%.o,device retention early upkeep identity)
cmdrec-y += $(patsubst %,module/proto/cmdrec_%.o,protocol block scsi scsi_device scsi_eh \
	scsi_verdict ata ata_port ata_verdict nvme nvme_ctrl nvme_device nvme_private nvme_verdict)
cmdrec-y += $(patsubst %,module/export/cmdrec_%.o,export snapshot stream status files panic)

ccflags-y := -I$(src)/include -I$(src)/module

# Distributions backport, so ask the headers rather than the version. See cmdrec_compat.h.
cmdrec-has = $(shell grep -qsw $(1) $(srctree)/include/$(2) && echo -DCMDREC_HAVE_$(3))
ccflags-y += $(call cmdrec-has,block_io_start,trace/events/block.h,BLOCK_IO_START)

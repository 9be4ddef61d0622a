/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What is at the other end of a device's commands, which decides how far to believe its answers. */
#ifndef CMDREC_LIB_ATTACHMENT_H
#define CMDREC_LIB_ATTACHMENT_H

#include "capture/capture.h"

enum cmdrec_attachment {
	CMDREC_ATTACHED_LOCAL,	  /* a drive, behind an adapter whose kind is not known */
	CMDREC_ATTACHED_CABLED,	  /* a drive on SATA, SAS, USB or PCIe */
	CMDREC_ATTACHED_NETWORK,  /* a target that passes on any trouble behind it */
	CMDREC_ATTACHED_VIRTUAL,  /* a hypervisor or a program, which does the same */
	CMDREC_ATTACHED_SOFTWARE, /* md, dm, loop and the like, in this kernel */
};

/* An NVMe head knows nothing of its drive, so this gives one of its paths. Else it is @device. */
const struct cmdrec_device *cmdrec_drive_behind(const struct cmdrec_capture *cap,
						const struct cmdrec_device *device);

enum cmdrec_attachment cmdrec_attachment_of(const struct cmdrec_device *device);

bool cmdrec_is_on_usb(const struct cmdrec_device *device);

/* Whether its commands pass through hardware in this machine that other drives may share. */
bool cmdrec_has_real_adapter(const struct cmdrec_device *device);

#endif

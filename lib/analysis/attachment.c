// SPDX-License-Identifier: GPL-2.0-or-later
/* Tells real drives from virtual and remote ones. Release 1.0 gave no transport, only a driver. */
#include <fnmatch.h>

#include "analysis/attachment.h"
#include "capture/label.h"

/* Each list is of patterns for fnmatch(), and ends with NULL. */
static const char *const network_transports[] = {
	"iscsi", "iser", "fc", "fcoe", "srp", "tcp", "rdma", "loop", NULL,
};

/* Those whose connection is made in software, so that there is no adapter to blame. */
static const char *const software_initiators[] = {
	"*iscsi_tcp", "*iser", "*srp",	"*tcp", "*rdma", "nvme?loop", "tcm_loop*",
	"nbd",	      "rbd",   "rnbd*", "aoe",	"drbd",	 NULL,
};

static const char *const network_adapters[] = {
	"qla[24]xxx", "lpfc",  "bfa",	"*fnic", "zfcp",    "qed[fi]", "bnx2*",
	"*iscsi",     "cxgb*", "*fcoe", "fc",	 "nvme?fc", NULL,
};

static const char *const virtual_drivers[] = {
	"virtio*", "*pvscsi", "*storvsc*", "xen*", "vbd", "*scsifront", "ibmv*", "ublk*", NULL,
};

static const char *const virtual_models[] = {
	"*VMware*",	   "*VBOX*",   "*Virtual*",  "*VIRTUAL*",
	"Amazon Elastic*", "Google*",  "nvme_card*", "MSFT NVMe*",
	"*BlockVolume*",   "LIO-ORG*", NULL,
};

static const char *const cabled_transports[] = { "sata", "pata", "sas", "pcie", NULL };
static const char *const cabled_drivers[] = { "nvme", "pcie", "mpt?sas", "mmc*", NULL };
static const char *const usb_drivers[] = { "uas", "usb?storage", NULL };

static bool is_any(const char *const *patterns, const char *text)
{
	while (*patterns && fnmatch(*patterns, text, 0))
		patterns++;
	return *patterns;
}

/* QEMU's SATA and NVMe disks answer as real ones do, and are taken for them. Its SCSI disks do not. */
static bool is_virtual(const struct cmdrec_device *device)
{
	return is_any(virtual_drivers, device->driver) || is_any(virtual_models, device->model) ||
	       (device->info.kind == CMDREC_DEV_SCSI && !device->info.ata_port &&
		!fnmatch("QEMU*", device->model, 0));
}

const struct cmdrec_device *cmdrec_drive_behind(const struct cmdrec_capture *cap,
						const struct cmdrec_device *device)
{
	if (!cmdrec_class_of(&device->info)->is_head)
		return device;
	for (size_t i = 0; i < cap->device_count; i++)
		if (cap->devices[i]->head == device)
			return cap->devices[i];
	return device;
}

bool cmdrec_is_on_usb(const struct cmdrec_device *device)
{
	return !strcmp(device->transport, "usb") || is_any(usb_drivers, device->driver);
}

enum cmdrec_attachment cmdrec_attachment_of(const struct cmdrec_device *device)
{
	bool is_block = device->info.kind == CMDREC_DEV_BLOCK;

	if (cmdrec_is_stacked(device) || (is_block && !strcmp(device->driver, "loop")))
		return CMDREC_ATTACHED_SOFTWARE;
	/* As the driver of an NVMe controller, "loop" is a transport. */
	if (is_any(network_transports, device->transport) || !strcmp(device->driver, "loop") ||
	    is_any(software_initiators, device->driver) || is_any(network_adapters, device->driver))
		return CMDREC_ATTACHED_NETWORK;
	if (is_virtual(device))
		return CMDREC_ATTACHED_VIRTUAL;
	if (device->info.ata_port || is_any(cabled_transports, device->transport) ||
	    is_any(cabled_drivers, device->driver) || cmdrec_is_on_usb(device))
		return CMDREC_ATTACHED_CABLED;
	return is_block ? CMDREC_ATTACHED_SOFTWARE : CMDREC_ATTACHED_LOCAL;
}

bool cmdrec_has_real_adapter(const struct cmdrec_device *device)
{
	enum cmdrec_attachment attachment = cmdrec_attachment_of(device);

	if (attachment == CMDREC_ATTACHED_NETWORK)
		return device->info.kind == CMDREC_DEV_SCSI &&
		       is_any(network_adapters, device->driver);
	return attachment <= CMDREC_ATTACHED_CABLED;
}

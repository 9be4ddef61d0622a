// SPDX-License-Identifier: GPL-2.0-or-later
/* How a SCSI device is attached. Its transport class has a device among its ancestors. */
#include <linux/usb.h>
#include <scsi/libiscsi.h>
#include <scsi/scsi_transport.h>
#include <scsi/scsi_transport_fc.h>
#include <scsi/scsi_transport_sas.h>

#include "device/cmdrec_identity.h"
#include "proto/cmdrec_scsi.h"

static void read_iscsi(struct device *device, struct cmdrec_device_info *info)
{
	struct iscsi_session *session = iscsi_dev_to_session(device)->dd_data;
	const struct iscsi_conn *conn;

	/* A new login may replace these strings, so they are read once, straight after the scan. */
	if (!session || info->remote[0])
		return;
	cmdrec_learn(info->remote, session->targetname ?: "");
	spin_lock_bh(&session->frwd_lock);
	conn = session->leadconn;
	if (conn && conn->persistent_address)
		cmdrec_learn_portal(info, conn->persistent_address, conn->persistent_port);
	spin_unlock_bh(&session->frwd_lock);
}

static void read_fc(struct device *device, struct cmdrec_device_info *info)
{
	snprintf(info->remote, sizeof(info->remote), "0x%016llx", dev_to_rport(device)->port_name);
}

static void read_sas(struct device *device, struct cmdrec_device_info *info)
{
	snprintf(info->remote, sizeof(info->remote), "0x%016llx",
		 dev_to_rphy(device)->identify.sas_address);
}

/* Each class names its devices in its own way, and its module's functions cannot be called. */
static const struct {
	const char *prefix, *name;
	void (*read_target)(struct device *device, struct cmdrec_device_info *info);
} transports[] = {
	{ "session", "iscsi", read_iscsi },
	{ "rport-", "fc", read_fc },
	{ "end_device-", "sas", read_sas },
	{ "virtio", "virtio" },
};

static bool read_ancestor(struct cmdrec_descriptor *dev, struct device *device,
			  struct cmdrec_device_info *info)
{
	if (device->type && device->type->name && !strcmp(device->type->name, "usb_interface")) {
		cmdrec_learn(info->transport, "usb");
		cmdrec_learn(info->remote, dev_name(device->parent));
		WRITE_ONCE(dev->usb, device);
		return true;
	}
	for (int i = 0; i < ARRAY_SIZE(transports); i++) {
		if (!str_has_prefix(dev_name(device), transports[i].prefix))
			continue;
		cmdrec_learn(info->transport, transports[i].name);
		if (transports[i].read_target)
			transports[i].read_target(device, info);
		return true;
	}
	return false;
}

void cmdrec_scsi_read_transport(struct cmdrec_descriptor *dev, struct scsi_device *sdev,
				struct cmdrec_device_info *info)
{
	struct device *device = sdev->sdev_gendev.parent;

	while (device && !read_ancestor(dev, device, info))
		device = device->parent;
	if (!strcmp(info->driver, "ib_srp"))
		cmdrec_learn(info->transport, "srp");
	/* libsas replaces the midlayer's error handling, and calls none of the handlers probed here. */
	if (!strcmp(info->transport, "sas") && sdev->host->transportt->eh_strategy_handler)
		info->flags |= CMDREC_DEV_OWN_RECOVERY;
}

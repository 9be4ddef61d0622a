// SPDX-License-Identifier: GPL-2.0-or-later
/* What an NVMe namespace or controller is. */
#include "device/cmdrec_identity.h"
#include "proto/cmdrec_nvme.h"

/* What a descriptor is made from. */
struct nvme_queue_facts {
	struct request_queue *q;
	void *ctrl; /* NULL if it is not known */
};

/* Under native multipath, requests belong to a hidden disk, and users know its head. */
static void take_disk_name(struct cmdrec_device_info *info, const char *name)
{
	unsigned int subsystem, controller, head;

	memset(info->name, 0, sizeof(info->name));
	if (sscanf(name, "nvme%uc%un%u", &subsystem, &controller, &head) == 3) {
		snprintf(info->name, sizeof(info->name), "nvme%un%u", subsystem, head);
		strscpy_pad(info->path_name, name, sizeof(info->path_name));
	} else {
		strscpy(info->name, name, sizeof(info->name));
	}
}

void cmdrec_nvme_init_device(struct cmdrec_descriptor *dev, void *source)
{
	const struct nvme_queue_facts *facts = source;
	struct cmdrec_device_info *info = &dev->info;
	const struct device *ctrl;

	dev->owner = facts->ctrl;
	ctrl = cmdrec_nvme_ctrl_device(dev->owner);
	if (ctrl && sscanf(dev_name(ctrl), "nvme%u", &info->host) != 1)
		info->host = CMDREC_NO_HOST;

	if (facts->q->queuedata && facts->q->disk) {
		info->kind = CMDREC_DEV_NVME_NAMESPACE;
		info->type = 0;
		info->flags = CMDREC_DEV_DISK;
		take_disk_name(info, facts->q->disk->disk_name);
		dev->has_media = true;
		dev->queue_is_disks = true;
	} else {
		info->kind = CMDREC_DEV_NVME_CONTROLLER;
		strscpy(info->name, ctrl ? dev_name(ctrl) : "", sizeof(info->name));
	}
}

struct cmdrec_descriptor *cmdrec_nvme_device(struct request *rq)
{
	struct cmdrec_descriptor *dev = cmdrec_descriptor_of(rq->q);
	struct nvme_queue_facts facts;

	if (dev)
		return dev;
	facts = (struct nvme_queue_facts){ rq->q, cmdrec_nvme_ctrl(rq) };
	/* A fabrics controller has three queues of its own. The first to be used stands for all. */
	if (facts.ctrl && !rq->q->queuedata)
		dev = cmdrec_nvme_device_of_ctrl(facts.ctrl);
	if (dev && dev->info.kind == CMDREC_DEV_NVME_CONTROLLER)
		return dev;
	return cmdrec_queue_claim(rq->q, &cmdrec_nvme_protocol, &facts);
}

struct cmdrec_descriptor *cmdrec_nvme_device_of_disk(struct gendisk *disk)
{
	struct device *parent = disk_to_dev(disk)->parent;
	struct nvme_queue_facts facts = { disk->queue };

	if (!parent || !parent->class || strcmp(parent->class->name, "nvme"))
		return NULL;
	facts.ctrl = cmdrec_nvme_ctrl_around(parent);
	return cmdrec_descriptor_of(facts.q) ?:
		       cmdrec_queue_claim(facts.q, &cmdrec_nvme_protocol, &facts);
}

/* Its admin queue if that has been seen, else one of its namespaces, else NULL. */
struct cmdrec_descriptor *cmdrec_nvme_device_of_ctrl(const void *ctrl)
{
	struct cmdrec_descriptor *dev, *found = NULL;

	cmdrec_for_each_device(dev) {
		/* A live descriptor keeps its queue for a grace period. */
		if (READ_ONCE(dev->owner) != ctrl || READ_ONCE(dev->state) != CMDREC_DEVICE_LIVE ||
		    !dev->queue || blk_queue_dying(dev->queue))
			continue;
		if (dev->info.kind == CMDREC_DEV_NVME_CONTROLLER)
			return dev;
		found = dev;
	}
	return found;
}

void cmdrec_nvme_print_address(const struct cmdrec_device_info *info, char buf[CMDREC_LABEL_MAX])
{
	if (info->host == CMDREC_NO_HOST)
		strscpy(buf, "?", CMDREC_LABEL_MAX);
	else
		snprintf(buf, CMDREC_LABEL_MAX, "nvme%u", info->host);
}

bool cmdrec_nvme_is_fabric(const struct cmdrec_device_info *info)
{
	return !strcmp(info->transport, "tcp") || !strcmp(info->transport, "rdma") ||
	       !strcmp(info->transport, "fc");
}

/* These never change. TCP takes a lock to tell its address, so ask only once. */
static void read_nvme_target(struct device *ctrl, struct cmdrec_device_info *info)
{
	char address[sizeof(info->portal)];
	unsigned int port = 0;

	if (info->remote[0] || (!cmdrec_nvme_is_fabric(info) && strcmp(info->transport, "loop")))
		return;
	cmdrec_learn(info->remote, cmdrec_show(ctrl, "subsysnqn"));
	if (sscanf(cmdrec_show(ctrl, "address"), "traddr=%55[^,],trsvcid=%u", address, &port) > 0)
		cmdrec_learn_portal(info, address, port);
}

static void read_nvme_controller(struct device *ctrl, struct cmdrec_device_info *info)
{
	cmdrec_learn(info->driver, cmdrec_show(ctrl, "transport"));
	cmdrec_learn(info->transport, cmdrec_show(ctrl, "transport"));
	if (ctrl->parent)
		cmdrec_learn(info->adapter, dev_name(ctrl->parent));
	/* The other methods dereference a subsystem, which Identify has yet to find. */
	if (info->kind == CMDREC_DEV_NVME_CONTROLLER && strcmp(cmdrec_show(ctrl, "state"), "live"))
		return;
	cmdrec_learn(info->model, cmdrec_show(ctrl, "model"));
	cmdrec_learn(info->serial, cmdrec_show(ctrl, "serial"));
	cmdrec_learn(info->revision, cmdrec_show(ctrl, "firmware_rev"));
	read_nvme_target(ctrl, info);
}

void cmdrec_nvme_identify(struct cmdrec_descriptor *dev, struct cmdrec_device_info *info)
{
	struct device *ctrl = cmdrec_nvme_ctrl_device(dev->owner);
	struct gendisk *disk = READ_ONCE(dev->queue->disk);

	cmdrec_read_disk(dev->queue, info, take_disk_name);
	if (ctrl)
		read_nvme_controller(ctrl, info);
	/* A namespace's disk is not released before its queue has drained. */
	if (disk) {
		cmdrec_learn(info->wwid, cmdrec_show(disk_to_dev(disk), "wwid"));
		if (kstrtou64(cmdrec_show(disk_to_dev(disk), "nsid"), 10, &info->lun))
			info->lun = 0;
	}
}

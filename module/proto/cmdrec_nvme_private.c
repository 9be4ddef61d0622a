// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The NVMe driver's header is not shipped with the kernel's, and its structures vary with version
 * and configuration. So nothing is read from them until they have been seen to fit, by reads that
 * cannot fault. A request that does not fit decides nothing: the next one is tried.
 */
#include <linux/device.h>
#include <linux/uaccess.h>

#include "proto/cmdrec_nvme.h"

#define ID_TAG_BITS 12

/* The controller's struct device comes after a few locks, however large debugging makes them. */
#define DEVICE_OFFSET_MAX 2048

bool cmdrec_nvme_layout_known __read_mostly;
static unsigned int ctrl_index, device_offset;

static bool holds(const void *place, const void *value)
{
	void *found;

	return !copy_from_kernel_nofault(&found, place, sizeof(found)) && found == value;
}

/* A controller embeds a device whose driver data it is, and a pointer to that device follows. */
static bool is_controller(void *ctrl, unsigned int offset)
{
	struct device *device = ctrl + offset;

	return holds(&device->driver_data, ctrl) && holds(device + 1, device);
}

static bool command_fits(struct request *rq, const struct nvme_command *just_built)
{
	const struct cmdrec_nvme_request *request = blk_mq_rq_to_pdu(rq);
	u16 id;

	if (copy_from_kernel_nofault(&id, &request->cmd->common.command_id, sizeof(id)) ||
	    id % BIT(ID_TAG_BITS) != rq->tag)
		return false;
	/* By its completion, the generation has moved on. */
	return !just_built ||
	       (request->cmd == just_built && id >> ID_TAG_BITS == (request->generation & 0xf));
}

bool cmdrec_nvme_learn_layout(struct request *rq, const struct nvme_command *just_built)
{
	const struct cmdrec_nvme_request *request = blk_mq_rq_to_pdu(rq);

	if (!command_fits(rq, just_built))
		return false;

	for (unsigned int index = 0; index < ARRAY_SIZE(request->rest); index++) {
		void *ctrl = request->rest[index];

		if (!virt_addr_valid(ctrl) && !is_vmalloc_addr(ctrl))
			continue;
		for (unsigned int offset = 0; offset < DEVICE_OFFSET_MAX; offset += sizeof(long)) {
			if (!is_controller(ctrl, offset))
				continue;
			WRITE_ONCE(ctrl_index, index);
			WRITE_ONCE(device_offset, offset);
			/* Pairs with the acquire in cmdrec_nvme_ctrl(). */
			smp_store_release(&cmdrec_nvme_layout_known, true);
			return true;
		}
	}
	return false;
}

/* The next nvme-core may be another build. */
void cmdrec_nvme_unloaded(void)
{
	WRITE_ONCE(cmdrec_nvme_layout_known, false);
}

/* The request's struct nvme_ctrl, or NULL. */
void *cmdrec_nvme_ctrl(struct request *rq)
{
	const struct cmdrec_nvme_request *request = cmdrec_nvme_request(rq);

	/* Pairs with the release in cmdrec_nvme_learn_layout(). */
	if (!request || !smp_load_acquire(&cmdrec_nvme_layout_known))
		return NULL;
	return request->rest[READ_ONCE(ctrl_index)];
}

/* The struct nvme_ctrl of the device nvmeN, or NULL. */
void *cmdrec_nvme_ctrl_around(struct device *device)
{
	void *ctrl = dev_get_drvdata(device);
	unsigned long offset = (void *)device - ctrl;

	if (offset >= DEVICE_OFFSET_MAX || !is_controller(ctrl, offset))
		return NULL;
	WRITE_ONCE(device_offset, offset);
	return ctrl;
}

/* The device nvmeN of what cmdrec_nvme_ctrl() returned, or NULL. */
struct device *cmdrec_nvme_ctrl_device(void *ctrl)
{
	unsigned int offset = READ_ONCE(device_offset);

	return ctrl && is_controller(ctrl, offset) ? ctrl + offset : NULL;
}

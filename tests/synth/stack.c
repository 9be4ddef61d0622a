// SPDX-License-Identifier: GPL-2.0-or-later
/* Synthetic disks of other drivers, what is stacked on them, and the ways that I/O waits. */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "../host/synth.h"

#define SET(field, ...) snprintf(field, sizeof(field), __VA_ARGS__)

void synth_watch(struct synth *s)
{
	s->info.block = CMDREC_BLOCK_AUTO;
	s->info.stall_ms = 5000;
}

struct cmdrec_device_info *synth_block(struct synth *s, const char *name, const char *driver)
{
	struct cmdrec_device_info *info = synth_scsi(s, name, CMDREC_NO_HOST, 0);

	synth_watch(s);
	info->kind = CMDREC_DEV_BLOCK;
	info->type = CMDREC_TYPE_UNKNOWN;
	info->major = 254;
	info->minor = 16 * info->id;
	memset(info->model, 0, sizeof(info->model));
	memset(info->wwid, 0, sizeof(info->wwid));
	SET(info->driver, "%s", driver);
	return info;
}

struct cmdrec_device_info *synth_md(struct synth *s, const char *name)
{
	struct cmdrec_device_info *info = synth_block(s, name, "md");

	info->flags |= CMDREC_DEV_UNRECORDED;
	memset(info->serial, 0, sizeof(info->serial));
	return info;
}

struct cmdrec_device_info *synth_dm(struct synth *s, const char *name, const char *dm_name)
{
	struct cmdrec_device_info *info = synth_md(s, name);

	SET(info->driver, "dm");
	SET(info->dm_name, "%s", dm_name);
	return info;
}

struct cmdrec_device_info *synth_nvme_head(struct synth *s, const char *name)
{
	struct cmdrec_device_info *info = synth_md(s, name);

	info->kind = CMDREC_DEV_NVME_HEAD;
	memset(info->driver, 0, sizeof(info->driver));
	return info;
}

struct cmdrec_device_info *synth_nvme_path(struct synth *s, const struct cmdrec_device_info *head,
					   uint32_t controller)
{
	struct cmdrec_device_info *info = synth_nvme(s, head->name, controller);

	SET(info->path_name, "nvme0c%un1", controller);
	SET(info->wwid, "eui.%016x", head->id);
	return info;
}

void synth_target(struct cmdrec_device_info *device, const char *transport, const char *portal,
		  const char *remote)
{
	SET(device->transport, "%s", transport);
	SET(device->portal, "%s", portal);
	SET(device->remote, "%s", remote);
}

struct cmdrec_part *synth_partition(struct synth *s, const struct cmdrec_device_info *disk,
				    uint32_t number, uint64_t start, uint64_t sectors)
{
	struct cmdrec_part *part = synth_section(s, CMDREC_SEC_PARTS, sizeof(*part));

	*part = (struct cmdrec_part){ .device = disk->id,
				      .number = number,
				      .devt = disk->major << 20 | (disk->minor + number),
				      .start = start,
				      .sectors = sectors };
	return part;
}

struct cmdrec_part *synth_holder(struct synth *s, const struct cmdrec_device_info *disk,
				 uint32_t number, const struct cmdrec_device_info *holder)
{
	struct cmdrec_part *part = synth_section(s, CMDREC_SEC_PARTS, sizeof(*part));

	*part = (struct cmdrec_part){ .device = disk->id, .holder = holder->id, .number = number };
	return part;
}

struct cmdrec_mount_info *synth_mount(struct synth *s, const struct cmdrec_device_info *device,
				      uint32_t number, const char *path)
{
	struct cmdrec_mount_info *info =
		synth_section(s, CMDREC_SEC_MOUNT, sizeof(*info) + roundup(strlen(path) + 1, 8));

	*info = (struct cmdrec_mount_info){ device->id, number, "ext4" };
	memcpy(info + 1, path, strlen(path) + 1);
	return info;
}

struct cmdrec_waiter *synth_waiter(struct synth *s, uint32_t pid, const char *comm,
				   uint64_t since_ns, uint64_t until_ns)
{
	struct cmdrec_waiter *waiter;

	if (!s->waiters)
		s->waiters = synth_section(s, CMDREC_SEC_WAITERS,
					   CMDREC_WAITERS_MAX * sizeof(*waiter));
	waiter = &s->waiters[s->waiter_count++ % CMDREC_WAITERS_MAX];
	*waiter = (struct cmdrec_waiter){ .since_ns = since_ns,
					  .until_ns = until_ns,
					  .pid = pid,
					  .function = "folio_wait_bit_common" };
	SET(waiter->comm, "%s", comm);
	return waiter;
}

struct cmdrec_record *synth_lasting(struct synth *s, const struct cmdrec_device_info *device,
				    enum cmdrec_event_type type, enum cmdrec_reason reason,
				    uint64_t time_ns, uint64_t duration_ns, uint32_t incident)
{
	struct cmdrec_record *rec = synth_event(s, device, type, time_ns, NULL);

	synth_watch(s);
	rec->flags |= CMDREC_F_BAD;
	rec->outcome = duration_ns ? CMDREC_OK : CMDREC_IN_FLIGHT;
	rec->latency_ns = duration_ns;
	rec->event.reason = reason;
	rec->event.incident = incident;
	return rec;
}

struct cmdrec_record *synth_stall(struct synth *s, const struct cmdrec_device_info *device,
				  enum cmdrec_reason reason, uint64_t time_ns, uint64_t duration_ns,
				  uint32_t incident)
{
	return synth_lasting(s, device, CMDREC_EV_STALL, reason, time_ns, duration_ns, incident);
}

struct cmdrec_record *synth_io_error(struct synth *s, const struct cmdrec_device_info *device,
				     enum cmdrec_op op, uint64_t time_ns, uint64_t sector,
				     uint32_t incident)
{
	struct cmdrec_record *rec = synth_event(s, device, CMDREC_EV_IO_ERROR, time_ns, NULL);

	synth_watch(s);
	rec->flags |= CMDREC_F_BAD;
	rec->outcome = CMDREC_ERROR;
	rec->error = EIO;
	rec->bytes = 4096;
	rec->event.io_error.sector = sector;
	rec->event.io_error.op = op;
	rec->event.incident = incident;
	return rec;
}

struct cmdrec_record *synth_requeue_loop(struct synth *s, const struct cmdrec_device_info *device,
					 uint64_t time_ns, uint64_t period_ns, uint32_t attempts,
					 uint64_t lba)
{
	struct cmdrec_record *rec = NULL;

	synth_watch(s);
	for (uint32_t i = 0; i < attempts; i++) {
		struct cmdrec_detail *detail;

		if (i >= SYNTH_KEPT_ATTEMPTS && i != attempts - 1)
			continue;
		rec = synth_io(s, device, CMDREC_OP_READ, time_ns + i * period_ns, 50 * US, lba, 8);
		detail = synth_detail(s, rec);
		synth_cell(rec)->tail = (struct cmdrec_tail){ 10 * US + i * period_ns,
							      i ? CMDREC_RQ_REPEAT : 0 };
		if (i > SYNTH_KEPT_ATTEMPTS)
			synth_cell(detail)->detail_tail = (struct cmdrec_detail_tail){
				0, i - SYNTH_KEPT_ATTEMPTS, CMDREC_REQUEUED
			};
		if (i == attempts - 1)
			break;
		rec->outcome = CMDREC_REQUEUED;
		rec->flags |= CMDREC_F_RETRIED;
		if (rec->kind == CMDREC_KIND_SCSI)
			rec->scsi.status = 0x08;
		detail->next_ns = rec->time_ns + period_ns;
	}
	return rec;
}

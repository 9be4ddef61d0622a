// SPDX-License-Identifier: GPL-2.0-or-later
/* In place of loading, upkeep and the list of protocols. */
#include <err.h>

#include "cmdrec_incident.h"
#include "inside.h"
#include "proto/cmdrec_verdicts.h"

#define DISKS 16

static_assert(RIG_HZ == HZ);

struct cmdrec_root cmdrec_root __aligned(4096);
struct workqueue_struct *cmdrec_wq;
bool cmdrec_recording = true;
struct cmdrec_counter cmdrec_counter; /* never usable, so that the tests own all time */
unsigned int rig_lines;
uint64_t rig_time_ns = 100 * RIG_S;

static struct cmdrec_descriptor *homes[DISKS];
static unsigned int disks;

void cmdrec_upkeep_kick(void)
{
}

void cmdrec_upkeep_for_reader(void)
{
}

void cmdrec_log_begins(const struct cmdrec_descriptor *dev, const struct cmdrec_record *rec)
{
	rig_lines++;
}

void cmdrec_log_ends(const struct cmdrec_descriptor *dev, const char *what, u64 since_ns)
{
	rig_lines++;
}

static u64 driven_clock(void)
{
	return rig_time_ns;
}

void rig_load(struct rig_sizes sizes, __u64 (*clock)(void))
{
	shim_reset();
	shim_clock = clock ?: driven_clock;
	nr_cpu_ids = sizes.cpus;
	rig_run_on(0);
	memset(homes, 0, sizeof(homes));
	disks = 0;
	rig_lines = 0;
	cmdrec_ended.counter = 0;

	cmdrec_root = (struct cmdrec_root){
		.magic = CMDREC_ROOT_MAGIC,
		.self = rig_root(),
		CMDREC_ROOT_LAYOUT,
		.info.hz = HZ,
		.info.cpus = sizes.cpus,
		.info.depth = sizes.depth,
		.info.device_depth = sizes.device_depth,
		.info.slots = sizes.slots,
		.info.max_devices = DISKS,
		.info.slow_ms = 1000,
		.info.stall_ms = 5000,
		.info.block = CMDREC_BLOCK_AUTO,
		.waiters = shim_vmalloc(CMDREC_WAITERS_MAX * sizeof(struct cmdrec_waiter)),
		.info.loaded_ns = cmdrec_now(),
		.info.started_ns = cmdrec_now(),
	};
	if (sizes.cpus > SHIM_CPUS || cmdrec_clock_init() || cmdrec_cpus_init() ||
	    cmdrec_table_init() || cmdrec_devices_init())
		errx(1, "the rig is too small for these sizes");
}

void rig_set_slow_ms(uint32_t slow_ms)
{
	cmdrec_root.info.slow_ms = slow_ms;
}

void rig_set_stall_ms(uint32_t stall_ms)
{
	cmdrec_root.info.stall_ms = stall_ms;
}

void rig_run_on(unsigned int cpu)
{
	shim_cpu = cpu;
}

void rig_run_as(uint32_t pid, const char *comm)
{
	current->pid = pid;
	strncpy(current->comm, comm, sizeof(current->comm) - 1);
}

static void init_device(struct cmdrec_descriptor *dev, void *source)
{
	const struct cmdrec_device_info *wanted = source;

	memcpy(dev->info.name, wanted->name, sizeof(wanted->name));
	dev->info.kind = wanted->kind;
	dev->info.type = 0;
	dev->info.flags = CMDREC_DEV_DISK;
	dev->info.host = disks;
	dev->info.block_size = 512;
}

static struct cmdrec_descriptor *device_of(struct request *rq)
{
	return dev_of(((struct rig_request *)rq)->disk);
}

#define RIG_DEVICES                                                                   \
	.device_of = device_of, .init_device = init_device, .describe = rig_describe, \
	.describe_unsent = rig_describe

static const struct cmdrec_protocol scsi = {
	RIG_DEVICES,
	.driver = CMDREC_DRIVER_SCSI,
	CMDREC_SCSI_VERDICTS,
};

static const struct cmdrec_protocol nvme = {
	RIG_DEVICES,
	.driver = CMDREC_DRIVER_NVME,
	CMDREC_NVME_VERDICTS,
};

const struct cmdrec_protocol *const cmdrec_protocols[CMDREC_DRIVERS] = {
	[CMDREC_DRIVER_SCSI] = &scsi,
	[CMDREC_DRIVER_NVME] = &nvme,
};

struct rig_disk *rig_claim(const char *name, enum cmdrec_device_kind kind)
{
	const struct cmdrec_protocol *protocol = kind == CMDREC_DEV_SCSI ? &scsi : &nvme;
	struct cmdrec_device_info wanted = { .kind = kind };

	if (disks == DISKS)
		errx(1, "the rig has room for %d disks", DISKS);
	strscpy(wanted.name, name, sizeof(wanted.name));
	return (struct rig_disk *)cmdrec_device_claim(&homes[disks++], NULL, protocol, &wanted);
}

void rig_give_rings(struct rig_disk *disk, unsigned int shards)
{
	struct cmdrec_device_rings *rings =
		cmdrec_device_rings_create(shards, cmdrec_root.info.device_depth);
	struct cmdrec_descriptor *dev = dev_of(disk);

	cmdrec_early_copy(dev, rings, false);
	/* Pairs with the address dependency in cmdrec_device_rings_of(). */
	smp_store_release(&dev->rings, rings);
	cmdrec_early_copy(dev, rings, true);
}

struct rig_disk *rig_add_disk(const char *name, unsigned int shards)
{
	struct rig_disk *disk = rig_claim(name, CMDREC_DEV_SCSI);

	rig_give_rings(disk, shards);
	return disk;
}

bool rig_remove(struct rig_disk *disk)
{
	dev_of(disk)->info.removed_ns = cmdrec_now();
	return cmdrec_attempts_sweep(false);
}

void rig_expect_resets(struct rig_disk *disk)
{
	cmdrec_scsi_expect_resets(dev_of(disk));
}

void rig_clear(struct rig_disk *disk)
{
	dev_of(disk)->info.cleared_ns = cmdrec_now();
	cmdrec_incidents_forget(dev_of(disk));
}

/* By whole laps, so that each record keeps its cell. The ring must have wrapped. */
static void age(struct cmdrec_ring *ring, unsigned int records)
{
	u64 by = ((1ULL << 31) - records - ring->head) / ring->capacity * ring->capacity;

	ring->head += by;
	for (u32 i = 0; i < ring->capacity; i++)
		ring->cells[i].rec.seq += 2 * by;
}

void rig_age(struct rig_disk *disk, unsigned int records)
{
	for (unsigned int cpu = 0; cpu < nr_cpu_ids; cpu++)
		age(cmdrec_ring_of_cpu(cpu), records);
	age(&dev_of(disk)->rings->shards->history, records);
}

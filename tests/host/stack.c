// SPDX-License-Identifier: GPL-2.0-or-later
/* What is stacked on each disk, its mount points, and all the names that -d takes. */
#include "capture/mountinfo.h"
#include "capture/stack.h"
#include "expect.h"
#include "util/strings.h"

#define T (500 * SEC)

enum {
	SDA = 1,
	SDB,
	SDC,
	MD0,
	DM0,
	HEAD,
	PATH0,
	PATH1,
	VDA,
	VDB
};

static struct cmdrec_device_info *numbered(struct cmdrec_device_info *info, uint32_t major,
					   uint32_t minor)
{
	info->major = major;
	info->minor = minor;
	return info;
}

/*
 * A volume on RAID1 on sda2 and sdb, of which sdc was a member until 100 s; a namespace with two
 * paths and a partition; and two virtio disks. Each disk has one read, at the LBA of its id.
 */
static struct synth *machine(void)
{
	struct synth *s = synth_create();
	struct cmdrec_device_info *all[] = {
		[SDA] = numbered(synth_scsi(s, "sda", 0, 0), 8, 0),
		[SDB] = numbered(synth_ata(s, "sdb", 1), 8, 16),
		[SDC] = numbered(synth_scsi(s, "sdc", 0, 2), 8, 32),
	};
	struct cmdrec_device_info *md = numbered(synth_md(s, "md0"), 9, 0);
	struct cmdrec_device_info *dm = numbered(synth_dm(s, "dm-0", "my--vg-data"), 253, 0);
	struct cmdrec_device_info *head = numbered(synth_nvme_head(s, "nvme0n1"), 259, 0);

	synth_partition(s, all[SDA], 1, 2048, 4096);
	synth_partition(s, all[SDA], 2, 6144, 100000);
	synth_partition(s, all[SDA], 3, 2048, 200000)->ended_ns = 50 * SEC;
	synth_partition(s, head, 1, 2048, 4096);
	synth_holder(s, all[SDA], 2, md);
	synth_holder(s, all[SDB], 0, md);
	synth_holder(s, all[SDC], 0, md)->ended_ns = 100 * SEC;
	synth_holder(s, md, 0, dm);
	for (int id = SDA; id <= SDC; id++)
		synth_io(s, all[id], CMDREC_OP_READ, T + id, MS, id, 1);
	synth_io_error(s, md, CMDREC_OP_READ, T + MD0, MD0, 1);
	synth_io(s, synth_nvme_path(s, head, 0), CMDREC_OP_READ, T + PATH0, MS, PATH0, 1);
	synth_io(s, synth_nvme_path(s, head, 1), CMDREC_OP_READ, T + PATH1, MS, PATH1, 1);
	synth_io(s, synth_block(s, "vda", "virtio_blk"), CMDREC_OP_READ, T + VDA, MS, VDA, 1);
	synth_io(s, synth_block(s, "vdb", "virtio_blk"), CMDREC_OP_READ, T + VDB, MS, VDB, 1);
	synth_mount(s, all[SDA], 1, "/boot");
	synth_mount(s, dm, 0, "/srv/secret data");
	synth_mount(s, head, 1, "/");
	synth_waiter(s, 977, "secretd", T, 0);
	return s;
}

static const char *names_of(const struct cmdrec_vector *layers)
{
	static char text[256];
	struct cmdrec_words words = { text, sizeof(text), 0 };

	text[0] = '\0';
	for (size_t i = 0; i < layers->count; i++) {
		const struct cmdrec_layer *layer = (const struct cmdrec_layer *)layers->data + i;

		cmdrec_words_add(&words, " ", "%s%s", layer->device->label,
				 layer->is_last ? "." : "");
	}
	return text;
}

static void test_walks(const struct synth *s)
{
	struct cmdrec_capture *cap = synth_capture(s);
	const struct cmdrec_device *sda = cmdrec_device_by_id(cap, SDA);
	struct cmdrec_vector found = { 0 };

	cmdrec_stack_above(cap, sda, 0, T, &found);
	tap_str(names_of(&found), "md0 dm-0.", "what is above a disk, nearest first");
	cmdrec_stack_above(cap, sda, 1, T, &found);
	tap_num(found.count, 0, "and not above its other partition");
	cmdrec_stack_below(cap, cmdrec_device_by_id(cap, DM0), T, &found);
	tap_str(names_of(&found), "md0 sda. sdb.", "what is below a volume");
	cmdrec_stack_below(cap, cmdrec_device_by_id(cap, DM0), 90 * SEC, &found);
	tap_str(names_of(&found), "md0 sda. sdb. sdc.", "and what was, earlier");
	cmdrec_stack_below(cap, cmdrec_device_by_id(cap, HEAD), T, &found);
	tap_str(names_of(&found), "nvme0c0n1. nvme0c1n1.", "a head's paths");
	tap_str(cmdrec_device_by_id(cap, DM0)->volume, "my-vg/data", "LVM's name for a volume");

	tap_num(cmdrec_partition_at(cap, sda, 6143, T)->number, 1, "a partition's last sector");
	tap_num(cmdrec_partition_at(cap, sda, 6144, T)->number, 2, "the next one's first");
	tap_ok(!cmdrec_partition_at(cap, sda, 2047, T), "a sector in none");
	tap_num(cmdrec_partition_at(cap, sda, 6144, 40 * SEC)->number, 3, "the table of that time");
	tap_ok(cmdrec_partition_at(cap, cmdrec_device_by_id(cap, PATH1), 2048, T),
	       "a path has its head's partitions");
	free(found.data);
	cmdrec_capture_free(cap);
}

static void test_cycle(void)
{
	struct synth *s = synth_create();
	struct cmdrec_device_info *a = synth_md(s, "md0"), *b = synth_md(s, "md1");

	synth_holder(s, a, 0, b);
	synth_holder(s, b, 0, a);
	synth_holder(s, a, 0, a);
	synth_holder(s, a, 0, a)->holder = 99;
	expect(s, "--devices --format json -d md0", "\"above\":[\"md1\"]",
	       "a forged stack that goes round is walked once");
	synth_destroy(s);
}

/* A disk beneath @volumes mounted ones, which each use the whole of it. */
static struct synth *crowded(unsigned int partitions, unsigned int volumes)
{
	struct synth *s = synth_create();
	struct cmdrec_device_info *disk = synth_scsi(s, "sda", 0, 0);
	char name[16];

	synth_io(s, disk, CMDREC_OP_READ, T, MS, 0, 1);
	for (unsigned int i = 0; i < partitions; i++)
		synth_partition(s, disk, i + 1, 8 * i, 8);
	for (unsigned int i = 0; i < volumes; i++) {
		struct cmdrec_device_info *volume;

		snprintf(name, sizeof(name), "/md%u", i);
		volume = synth_md(s, name + 1);
		synth_holder(s, disk, 0, volume);
		synth_mount(s, volume, 0, name);
	}
	return s;
}

static void test_limit(void)
{
	static const struct {
		unsigned int partitions, volumes;
		enum cmdrec_status status;
		const char *want, *what;
	} cases[] = {
		{ 256, 4000, CMDREC_DONE, "READ(10)", "a very large machine's stack is kept" },
		{ 8000, 4000, CMDREC_DAMAGED, "limit on stacked",
		  "one that takes gigabytes is not" },
		{ 16385, 0, CMDREC_DAMAGED, "limit on stacked", "nor are too many partitions" },
	};

	for (size_t i = 0; i < sizeof(cases) / sizeof(*cases); i++) {
		struct synth *s = crowded(cases[i].partitions, cases[i].volumes);
		struct cmdrec_capture *cap;
		struct cmdrec_error err;
		size_t size;
		void *bytes = synth_bytes(s, &size);

		expect_result(synth_run(s, ""), cases[i].status, cases[i].want, cases[i].what);
		synth_read(&cap, bytes, size, &err);
		tap_ok(cap->count == 1 && !cap->parts.count == !!cases[i].status,
		       "its records stay either way");
		cmdrec_capture_free(cap);
		free(bytes);
		synth_destroy(s);
	}
}

static const struct {
	const char *name, *want;
} names[] = {
	{ "sda", "1" },
	{ "sda2", "1" },
	{ "/dev/sda1", "1" },
	{ "(sda1):", "1" },
	{ "8:2", "1" },
	{ "8:16", "2" },
	{ "/dev/block/8:16", "2" },
	{ "/dev/disk/by-id/wwn-0x5000c50000000001-part2", "1" },
	{ "[sda]", "1" },
	{ "0:0:2:0:", "3" },
	{ "[0:0:2:0]", "3" },
	{ "ata1.00:", "2" },
	{ "ng0n1", "7 8" },
	{ "nvme0n1p1", "7 8" },
	{ "259:0", "7 8" },
	{ "nvme0c1n1", "8" },
	{ "md0", "1 2 3 4" },
	{ "dm-0", "1 2 3 4" },
	{ "my-vg/data", "1 2 3 4" },
	{ "/dev/my-vg/data", "1 2 3 4" },
	{ "/dev/mapper/my--vg-data", "1 2 3 4" },
	{ "/dev/disk/by-id/virtio-SERIAL10", "10" },
	{ "/boot/", "1" },
	{ "/", "7 8" },
	{ "/srv/*", "1 2 3 4" },
	{ "sd?", "1 2 3" },
	{ "/dev/vd*", "9 10" },
	{ "0:0:*", "1 3" },
};

static const struct {
	const char *name, *want;
} unknown_names[] = {
	{ "sda4", "unknown device 'sda4'; the known ones are: sda sdb sdc md0 dm-0 nvme0c0n1" },
	{ "/boot/grub", "no disk is mounted exactly there" },
	{ "sg0", "lsscsi -g" },
	{ "sd[ab]*", "unknown device" },
	{ "0:0", "unknown device" },
	{ "[]", "unknown device" },
};

static void test_names(const struct synth *s)
{
	char args[128];

	for (size_t i = 0; i < sizeof(names) / sizeof(*names); i++) {
		snprintf(args, sizeof(args), "-d %s", names[i].name);
		expect_column(s, args, "lba", names[i].want, args);
	}
	for (size_t i = 0; i < sizeof(unknown_names) / sizeof(*unknown_names); i++) {
		snprintf(args, sizeof(args), "-d %s", unknown_names[i].name);
		expect_result(synth_run(s, args), CMDREC_USAGE, unknown_names[i].want, args);
	}
}

static void test_views(const struct synth *s)
{
	const struct synth_result *saved;

	expect(s, "--devices -d sda",
	       "used by md0, dm-0 (my--vg-data), /boot, /srv/secret data\n"
	       " partition sda1, 2 MiB from sector 2048, used by /boot\n",
	       "--devices says what uses a disk");
	expect(s, "--devices", "made of sda2, sdb\n", "and what an array is made of");
	expect(s, "--devices --format json -d sdb",
	       "\"holders\":[\"md0\"],\"above\":[\"md0\",\"dm-0\"],\"mounts\":[\"/srv/secret data\"]",
	       "JSON has the same");
	expect(s, "--devices --format json -d nvme0c1n1",
	       "\"partitions\":[{\"name\":\"nvme0n1p1\",\"number\":1,\"major\":259,\"minor\":1,"
	       "\"start\":2048,\"sectors\":4096,\"holders\":[],\"above\":[],\"mounts\":[\"/\"]}]",
	       "and a path shows its head's partitions");

	saved = synth_run(s, "--format bin -d sdb");
	expect_result(synth_run_bytes(saved->text, saved->size, "--devices -d sdb"), CMDREC_DONE,
		      "used by md0, dm-0 (my--vg-data), /srv/secret data",
		      "a saved selection keeps what was above its disk");
	expect_not(s, "--format bin -d sdb", "/boot", "and no other mount point");
}

static void test_redaction(void)
{
	struct synth *s = machine();
	const struct synth_result *saved = synth_run(s, "--format bin");
	struct cmdrec_capture *cap;
	struct cmdrec_error err;

	synth_read(&cap, saved->text, saved->size, &err);
	tap_str(cap->waiter_count == 1 ? cap->waiters[0].comm : NULL, "secretd",
		"waiters are saved");
	cmdrec_capture_free(cap);

	synth_target(synth_scsi(s, "sdd", 5, 0), "iscsi", "secret:3260", "iqn.secret");
	synth_target(synth_scsi(s, "sde", 6, 0), "iscsi", "secret:3260", "iqn.secret2");
	synth_dm(s, "dm-1", "secret");
	expect_not(s, "--redact --format bin", "secret", "--redact leaves no name in a capture");
	expect_not(s, "--redact --devices", "secret", "or in --devices");
	expect(s, "--redact --devices -d sde", "iscsi, redacted-2 at redacted-1",
	       "but targets that share a portal still do");
	expect_column(s, "--redact -d /boot", "lba", "1", "and a mount point still selects");
	synth_destroy(s);
}

static void test_inner_mentions(void)
{
	struct synth *s = synth_create();
	struct cmdrec_device_info *disk = synth_scsi(s, "sda", 0, 0);

	strcpy(disk->wwid, "naa.6001405abcdef0123456789abcdef012");
	strcpy(disk->serial, "S4EWNX0M12");
	synth_target(disk, "tcp", "", "nqn.2014.08.org.nvmexpress:144d144dS4EWNX0M12");
	synth_dm(s, "dm-0", "36001405abcdef0123456789abcdef012p1");
	synth_dm(s, "dm-1", "longvolumename");
	expect_not(s, "--redact=serial --format bin", "abcdef", "a WWID in kpartx's name goes");
	expect_not(s, "--redact=serial --format bin", "S4EW", "as does a serial in an NQN");
	expect(s, "--redact=serial --devices", "longvolumename", "other long words stay");
	synth_destroy(s);
}

static void list_members(const char *member, struct cmdrec_strings *members)
{
	cmdrec_strings_add(members, member);
	if (!strcmp(member, "vda"))
		cmdrec_strings_add(members, "vdb");
}

static void test_mountinfo(const struct synth *s)
{
	static const char text[] =
		"22 1 0:20 / /proc rw,nosuid shared:5 - proc none rw\n"
		"23 1 8:1 /sub /bound rw - ext4 /dev/sda1 rw\n"
		"24 1 8:1 / /a\\040-\\040b\\012 rw,relatime shared:1 master:2 - ext4 /dev/root rw\n"
		"25 1 8:32 /only /bind rw - xfs /dev/sdc rw\n"
		"26 1 259:1 / /nvme rw - ext4 /dev/nvme0n1p1 rw\n"
		"27 1 0:33 /@home /home rw - btrfs /dev/vda rw,subvol=/@home\n"
		"28 1 0:34 / /lv rw - btrfs /dev/mapper/my--vg-data rw\n"
		"29 1 8:3 / /gone rw - ext4 /dev/sda3 rw\n"
		"30 1 8:16\n - x\n31 1 8:16 - ext4\n32 1 8:16 / - ext4 x";
	struct cmdrec_capture *cap = synth_capture(s);
	size_t before = cap->mounts.count;
	char got[512] = "";
	struct cmdrec_words words = { got, sizeof(got), 0 };

	cmdrec_take_mountinfo(cap, text, list_members);
	cmdrec_take_mountinfo(cap, text, list_members); /* which adds nothing */
	for (size_t i = before; i < cap->mounts.count; i++) {
		const struct cmdrec_mount *mount = (const struct cmdrec_mount *)cap->mounts.data +
						   i;

		cmdrec_words_add(&words, "|", "%u.%u %s %s", mount->device, mount->partition,
				 mount->type, mount->path);
	}
	tap_str(got,
		"1.1 ext4 /a - b\\x0a|6.1 ext4 /nvme|9.0 btrfs /home|10.0 btrfs /home|5.0 btrfs /lv|"
		"3.0 xfs /bind",
		"mountinfo: by number, btrfs by name, and a bind mount only if it is alone");
	cmdrec_capture_free(cap);
}

static void test_invalid_sections(void)
{
	static const struct {
		uint32_t type, length;
		const char *what;
	} sections[] = {
		{ CMDREC_SEC_WAITERS, 88, "waiters of the wrong size are damage" },
		{ CMDREC_SEC_PARTS, 48, "so are such parts" },
		{ CMDREC_SEC_MOUNT, 32, "and a mount without a path" },
	};

	for (size_t i = 0; i < sizeof(sections) / sizeof(*sections); i++) {
		struct synth *s = machine();

		synth_section(s, sections[i].type, sections[i].length);
		expect_result(synth_run(s, ""), CMDREC_DAMAGED, "READ(10)", sections[i].what);
		synth_destroy(s);
	}
}

int main(void)
{
	struct synth *s = machine();

	test_walks(s);
	test_cycle();
	test_limit();
	test_names(s);
	test_views(s);
	test_redaction();
	test_inner_mentions();
	test_mountinfo(s);
	test_invalid_sections();
	synth_destroy(s);
	return tap_done();
}

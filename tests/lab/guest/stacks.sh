# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
#
# For a scenario's guest(): what is stacked on disks. Devices are named as in /dev, such as sda1.

# partition DISK SIZE...: makes partitions of those sizes, such as 16M, from sector 2048 on.
partition() {
	printf ',%s\n' "${@:2}" | sfdisk --quiet "/dev/$1"
}

sectors_of() {
	cat "/sys/class/block/$1/size"
}

# dm COMMAND...: dmsetup, which must not wait for udev.
dm() {
	dmsetup --noudevsync "$@"
}

# dm_disk NAME: prints the kernel's name for it, such as dm-0.
dm_disk() {
	dm info -c --noheadings -o blkdevname "$1"
}

# make_dm NAME TABLE: prints the kernel's name for it.
make_dm() {
	modprobe dm_mod
	dm create "$1" --table "$2"
	dm_disk "$1"
}

# make_linear NAME DEVICE
make_linear() {
	make_dm "$1" "0 $(sectors_of "$2") linear /dev/$2 0"
}

# make_multipath NAME DISK...: it uses the first path that works, and queues when there is none.
make_multipath() {
	local groups

	modprobe -a dm-multipath dm-round-robin
	groups=$(printf ' round-robin 0 1 1 /dev/%s 1' "${@:2}")
	make_dm "$1" "0 $(sectors_of "$2") multipath 1 queue_if_no_path 0 $(($# - 1)) 1$groups"
}

# set_paths NAME fail|reinstate DISK...
set_paths() {
	local disk

	for disk in "${@:3}"; do
		dm message "$1" 0 "$2_path /dev/$disk"
	done
}

# make_array ARRAY LEVEL DEVICE... [MDADM_OPTION]...: such as md0 raid1 sda sdb --assume-clean.
make_array() {
	local word members=() options=()

	for word in "${@:3}"; do
		if [[ $word == -* ]]; then options+=("$word"); else members+=("/dev/$word"); fi
	done
	modprobe "${2/raid[456]/raid456}"
	MDADM_NO_UDEV=1 mdadm --create "/dev/$1" --quiet --run --metadata=1.2 --level="$2" \
		--raid-devices=${#members[@]} "${options[@]}" "${members[@]}"
}

# make_volume GROUP VOLUME DEVICE: one LVM volume that fills it. Prints the kernel's name for that.
make_volume() {
	local -x DM_DISABLE_UDEV=1 LVM_SYSTEM_DIR=/run/lvm-config

	modprobe dm_mod
	mkdir -p $LVM_SYSTEM_DIR
	echo 'activation { monitoring = 0 } devices { obtain_device_list_from_udev = 0 }' \
		>$LVM_SYSTEM_DIR/lvm.conf
	lvm vgcreate -qq --devices "/dev/$3" "$1" "/dev/$3" >&2
	lvm lvcreate -qq --devices "/dev/$3" --zero n --extents 100%FREE --name "$2" "$1" >&2
	dm_disk "$1-$2"
}

# make_ext4 DEVICE DIRECTORY: makes it and mounts it.
make_ext4() {
	modprobe -a crc32c_generic ext4
	mkfs.ext4 -q -E nodiscard,lazy_itable_init=0 "/dev/$1"
	mkdir -p "$2"
	mount "/dev/$1" "$2"
}

# make_loop FILE [LOSETUP_OPTION]...: prints the device's name.
make_loop() {
	local path

	modprobe loop
	path=$(losetup --find --show "${@:2}" "$1")
	echo "${path##*/}"
}

# limit_io CGROUP DISK LIMIT: makes that cgroup if need be, and sets its io.max, such as rbps=512.
limit_io() {
	mountpoint -q /sys/fs/cgroup || mount -t cgroup2 none /sys/fs/cgroup
	echo +io >/sys/fs/cgroup/cgroup.subtree_control
	mkdir -p "/sys/fs/cgroup/$1"
	echo "$(<"/sys/block/$2/dev") $3" >"/sys/fs/cgroup/$1/io.max"
}

# in_cgroup CGROUP COMMAND...
in_cgroup() (
	echo $BASHPID >"/sys/fs/cgroup/$1/cgroup.procs"
	"${@:2}"
)

# SPDX-License-Identifier: GPL-2.0-or-later
#
# With the defaults, 8 CPUs and 8 disks take at most 18 MiB, and status accounts for it.
cpus=8
devices=(nvme nvme nvme nvme nvme nvme nvme nvme)

vmalloc_kib() {
	awk '/\[cmdrec\]/ { sub(/.*pages=/, ""); sum += $1 * 4 } END { print sum }' /proc/vmallocinfo
}

# Eight namespaces and their controllers.
all_have_rings() {
	(($(grep -cE '^  nvme.* [1-9][0-9]+ "' /proc/cmdrec/status) == 16))
}

guest() {
	modprobe cmdrec
	load_drivers
	wait_for all_have_rings
	capture ring
	vmalloc_kib >"$OUT/vmalloc"
}

check() {
	local kib descriptors list

	kib=$(awk '/^memory/ { print $2 }' ring.status)
	assert_range 'at most 18 MiB' 8000 18432 "$kib"
	# The descriptors are large enough for vmalloc to put its own list of their pages there too.
	descriptors=$(awk '/^  device descriptors/ { print $3 / 4 }' ring.status)
	list=$(((descriptors * 8 + 4095) / 4096))
	assert_eq 'which is what the kernel has allocated to it' "$(<vmalloc)" $((kib + list * 4))
}

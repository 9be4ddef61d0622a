# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
#
# Debian's 6.12 for arm64, with a sysroot: the libraries to build the tools against, and the
# programs that the guest has in place of the host's.

# shellcheck disable=SC2034
revision=$(digest "${BASH_SOURCE[0]}")

make_sysroot() {
	local link target packages=(
		crash libc6-dev libarchive-dev libkdumpfile-dev libsgutils2-dev zlib1g-dev
		bash coreutils dash diffutils dmsetup e2fsprogs fdisk findutils fio grep gzip
		kexec-tools kmod mawk mount nvme-cli pciutils procps sed sg3-utils
		smartmontools systemd trace-cmd util-linux busybox-static
		linux-{image,headers}-6.12-arm64)

	apt_sources bookworm | sed s/arch=amd64/arch=arm64/ |
		mmdebstrap --quiet --mode=chrootless --variant=extract --architectures=arm64 \
			--hook-dir=/usr/share/mmdebstrap/hooks/merged-usr \
			--include="${packages[*]}" bookworm sysroot -
	find sysroot/usr/lib -lname '/*' -printf '%l %p\n' | while read -r target link; do
		ln -sfn "$ENTRY/sysroot$target" "$link"
	done
	ln -s mawk sysroot/usr/bin/awk
}

# add_scsi_debug HEADERS MODULES: most scenarios need it, and Debian leaves it out on arm64.
add_scsi_debug() {
	apt_linux_source -C "$SCRATCH" --strip-components 2 --wildcards \
		'*/drivers/scsi/'{scsi_debug.c,scsi_logging.h,sd.h}
	echo 'obj-m := scsi_debug.o' >"$SCRATCH/scsi/Kbuild"
	make -s -C "$1" M="$SCRATCH/scsi" CROSS_COMPILE=aarch64-linux-gnu- \
		CONFIG_DEBUG_INFO_BTF_MODULES= modules
	aarch64-linux-gnu-strip --strip-debug -o "$2/kernel/scsi_debug.ko" "$SCRATCH/scsi/scsi_debug.ko"
}

make_kernel() {
	local headers release

	make_sysroot
	headers=$(echo sysroot/usr/src/linux-headers-*-arm64)
	release=${headers#*linux-headers-}
	echo "$release" >release
	mv "sysroot/boot/vmlinuz-$release" vmlinuz
	mkdir lib
	mv sysroot/usr/lib/modules lib
	trim_modules "lib/modules/$release"

	# The build's own programs must be this machine's.
	apt_use bookworm
	apt_unpack sysroot "linux-kbuild-${release%-arm64}"
	sed -i "s| /usr/src/| $PWD/sysroot/usr/src/|" "$headers/Makefile"
	add_scsi_debug "$headers" "lib/modules/$release"
	sed -i "s| $PWD/| $ENTRY/|" "$headers/Makefile"
	write_kmake "$ENTRY/$headers" CROSS_COMPILE=aarch64-linux-gnu-
}

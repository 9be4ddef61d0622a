# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
#
# A real Debian 12 without cmdrec, for the cache. Its /srv/dracut has the packages that replace
# initramfs-tools with dracut.

PACKAGES=(busybox dkms e2fsprogs initramfs-tools kdump-tools libarchive13 libkdumpfile10
	libsgutils2-1.46-2 linux-headers-amd64 linux-image-amd64 makedumpfile rpm systemd-sysv udev
	zstd)
DRIVERS=(virtio_pci virtio_scsi sd_mod ext4 crc32c_generic)

# put FILE LINE...
put() {
	printf '%s\n' "${@:2}" | install -D -m 644 /dev/stdin "$1"
}

# An initramfs that is quick to make under emulation. Both kinds force the root disk's driver in,
# which is the earliest that a driver can load.
configure_root() {
	put "$1/etc/initramfs-tools/conf.d/quick" MODULES=list COMPRESSLEVEL=1 RESUME=none
	put "$1/usr/share/initramfs-tools/modules.d/quick" "${DRIVERS[@]}"
	put "$1/etc/dracut.conf.d/quick.conf" 'compress="zstd -1"' do_strip=no \
		"drivers=' ${DRIVERS[*]} '" "force_drivers=' virtio_pci virtio_scsi '" \
		"omit_dracutmodules=' i18n kernel-modules-extra nvdimm qemu terminfo '"
	put "$1/etc/fstab" 'LABEL=root / ext4 defaults 0 0'
	put "$1/etc/hostname" guest
}

fill_root() {
	configure_root "$SCRATCH/overlay"
	# shellcheck disable=SC2016
	apt_sources bookworm | mmdebstrap --quiet --variant=apt --include="${PACKAGES[*]}" \
		--setup-hook="cp -r '$SCRATCH/overlay/.' \"\$1\"" \
		--customize-hook='mkdir -p "$1/srv/dracut/partial"' \
		--customize-hook='APT_CONFIG=$MMDEBSTRAP_APT_CONFIG apt-get -qq install \
			--download-only -o "Dir::Cache::archives=$1/srv/dracut" dracut' \
		bookworm root -
}

# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
#
# What the definitions in kernels/ share. Each defines make_kernel, which leaves in the current
# directory:
#
#   vmlinuz, release	the image, and its `uname -r`
#   lib/modules/RELEASE	its modules, uncompressed
#   kmake		a program that runs make in its build tree
#   sysroot		for another architecture, the guest's programs
#
# A definition may set $revision, so that the cache is filled afresh when that changes.

# debian_kernel FLAVOUR: unpacks linux-image-FLAVOUR and its headers from Debian 12.
debian_kernel() {
	local image release packages

	apt_use bookworm
	image=$(apt_depends "linux-image-$1" '^linux-image-')
	release=${image#linux-image-}
	echo "$release" >release
	mapfile -t packages < <(apt_depends "linux-headers-$release" '^linux-(headers|kbuild)-')
	apt_unpack . "$image" "linux-headers-$release" "${packages[@]}"

	mv "boot/vmlinuz-$release" vmlinuz
	if [[ -d usr/lib/modules ]]; then
		mkdir -p lib
		mv usr/lib/modules lib
	fi
	trim_modules "lib/modules/$release"
	sed -i "s| /usr/src/| $ENTRY/usr/src/|" "usr/src/linux-headers-$release/Makefile"
	write_kmake "$ENTRY/usr/src/linux-headers-$release"
}

# Decompressing a module takes an emulated CPU far longer than loading it.
trim_modules() {
	local each=(xargs -0 -r -P "$(nproc)" -n 64)

	rm -rf "$1"/kernel/sound "$1"/kernel/drivers/{comedi,gpu,hid,iio,media,net,staging}
	find "$1" -name '*.ko.xz' -print0 | "${each[@]}" unxz
	find "$1" -name '*.ko.gz' -print0 | "${each[@]}" gunzip
	find "$1" -name '*.ko.zst' -print0 | "${each[@]}" unzstd -q --rm
}

# write_kmake DIR [MAKE_ARGUMENT...]
write_kmake() {
	printf '#!/bin/bash\nexec make -C %s "$@"\n' "${*@Q}" >kmake
	chmod +x kmake
}

# Indexes the modules with a place held for cmdrec, so that modprobe finds whichever build the
# guest puts in /run.
index_modules() {
	local release extra

	release=$(<release)
	extra=lib/modules/$release/extra
	mkdir -p "$extra"
	gcc -c -x c -o "$extra/cmdrec.ko" - <<<'int placeholder;'
	depmod -b . "$release"
	ln -sf /run/cmdrec.ko "$extra/cmdrec.ko"
}

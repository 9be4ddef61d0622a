# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
#
# Any x86-64 kernel: $KIMAGE is its image, $KMODULES its directory in /lib/modules, and $KDIR its
# build tree. crash is tried too if $KVMLINUX has its debug symbols.

[[ -f ${KIMAGE-} ]] || die "KIMAGE must name the kernel's image, such as /boot/vmlinuz-RELEASE"
[[ -f ${KMODULES-}/modules.builtin ]] ||
	die "KMODULES must name the directory of the kernel's modules, such as /lib/modules/RELEASE"
[[ -f ${KDIR-}/Module.symvers && -f $KDIR/include/generated/utsrelease.h ]] ||
	die "KDIR must name the kernel's build tree or headers, with Module.symvers"
[[ -z ${KVMLINUX-} || -f $KVMLINUX ]] || die "KVMLINUX must name the kernel's vmlinux, or be unset"

own_release=$(cut -d '"' -f 2 "$KDIR/include/generated/utsrelease.h")
grep -qaF "$own_release (" "$KIMAGE" ||
	die "$KIMAGE is not an x86-64 image of Linux $own_release, which $KDIR is for"
# shellcheck disable=SC2034
revision=$(digest "$KIMAGE" <(echo "$KMODULES $KDIR"))

make_kernel() {
	local modules=lib/modules/$own_release

	echo "$own_release" >release
	cp "$KIMAGE" vmlinuz
	mkdir -p "$modules"
	tar -c -C "$KMODULES" --exclude=./{build,source,weak-updates} --exclude='cmdrec.ko*' . |
		tar -x -C "$modules"
	trim_modules "$modules"
	write_kmake "$KDIR"
}

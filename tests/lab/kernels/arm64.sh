# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
#
# Debian 12's kernel for arm64, to cross-compile for; it has no image to boot. Its sysroot has the
# libraries that the tools need too.

make_kernel() {
	local packages=crash,libc6-dev,libarchive-dev,libkdumpfile-dev,libsgutils2-dev,zlib1g-dev
	local headers

	apt_sources bookworm | sed s/arch=amd64/arch=arm64/ |
		mmdebstrap --quiet --mode=chrootless --variant=extract --architectures=arm64 \
			--include="$packages,linux-headers-arm64" bookworm sysroot -
	find sysroot/usr/lib -lname '/*' -printf '%l %p\n' | while read -r target link; do
		ln -sfn "$ENTRY/sysroot$target" "$link"
	done

	# The build's own programs must be this machine's.
	apt_use bookworm
	apt_unpack sysroot linux-kbuild-6.1
	headers=$(echo sysroot/usr/src/linux-headers-*-arm64)
	echo "${headers#*linux-headers-}" >release
	sed -i "s| /usr/src/| $ENTRY/sysroot/usr/src/|" "$headers/Makefile"
	write_kmake "$ENTRY/$headers"
	sed -i 's/exec make/& CROSS_COMPILE=aarch64-linux-gnu-/' kmake
	mkdir -p "lib/modules/$(<release)"
	touch "lib/modules/$(<release)"/modules.{order,builtin,builtin.modinfo}
}

# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
#
# The newest kernel that Debian offers: that of Debian 13's backports. To move on to a later one,
# remove its entry from the cache.

make_kernel() {
	local release

	apt_use trixie-backports
	release=$(apt_depends linux-image-amd64 '^linux-image-')
	release=${release#linux-image-}
	echo "$release" >release
	apt_unpack . linux-{base,binary,modules}-"$release"
	mv "$(find . -name 'vmlinuz*' -type f)" vmlinuz
	mv usr/lib lib
	trim_modules "lib/modules/$release"
	make_toolchain "$release"
}

# Its headers build only with Debian 13's compiler and libraries, so kmake puts those in place of
# /usr, in a mount namespace of its own.
make_toolchain() {
	local tools=bash,binutils,coreutils,dash,diffutils,findutils,grep,kmod,make,mawk,sed

	{ apt_sources trixie && apt_sources trixie-backports; } |
		mmdebstrap --quiet --mode=chrootless --variant=extract \
			--aptopt='APT::Default-Release "trixie-backports"' \
			--include="$tools,linux-headers-$1" trixie trixie -
	ln -s mawk trixie/usr/bin/awk
	cat >kmake <<-EOF
		#!/bin/sh
		exec unshare --map-root-user --mount sh -c \\
			'mount --bind "\$0" /usr && PATH=/usr/bin:/usr/sbin exec make "\$@"' \\
			'$ENTRY/trixie/usr' -C '/usr/src/linux-headers-$1' "\$@"
	EOF
	chmod +x kmake
}

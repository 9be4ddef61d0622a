#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
#
# Puts cmdrec in a dracut initramfs. dracut calls these functions, and sets their variables.
# shellcheck disable=SC2154

check() {
	# Red Hat's mkdumprd sets this for the capture kernel's image.
	[[ -z ${IN_KDUMP-} ]] || return 1
	modinfo -b "${dracutsysrootdir:-/}" -k "$kernel" cmdrec &>/dev/null || return 1
}

depends() {
	return 0
}

installkernel() {
	hostonly='' instmods cmdrec
}

install() {
	local file

	inst_hook cmdline 00 "$moddir/load-cmdrec.sh"
	if dracut_module_included systemd; then
		inst_simple "$moddir/cmdrec-first.conf" \
			"$systemdsystemunitdir/systemd-modules-load.service.d/cmdrec-first.conf"
	fi

	# dracut copies /etc/modprobe.d only into a host-only image.
	while read -r file; do
		inst_simple "${file#"$dracutsysrootdir"}"
	done < <(grep -lsw cmdrec "$dracutsysrootdir"/etc/modprobe.d/*.conf)
}

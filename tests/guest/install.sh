# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
#
# After `make install-module`, modprobe finds the module; after `make uninstall`, it does not.

kernels=6.1
shared=yes

guest() {
	# An otherwise empty tree is quick to index.
	mount -t tmpfs modules /lib/modules
	trap 'umount /lib/modules' EXIT
	mkdir -p "/lib/modules/$(uname -r)/kernel"

	make -r -C "$ROOT" O=unused install-module MODULE=/run/cmdrec.ko
	modprobe cmdrec depth=12345
	cp /sys/module/cmdrec/{version,parameters/depth} "$OUT"
	rmmod cmdrec

	make -r -C "$ROOT" O=unused uninstall
	must_fail modprobe cmdrec
	cp /lib/modules/*/modules.dep "$OUT"
}

check() {
	assert_eq "it loads with the depth asked for" 12345 "$(<depth)"
	assert_match "its version is the tools'" " $(<version)\$" "$(cmdrec-dump --version)"
	assert_silent "uninstall takes it out of the index" cat modules.dep
}

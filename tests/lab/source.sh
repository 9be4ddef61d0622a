# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
#
# Kernels that no distribution ships, built from Debian's 6.12 source.

# from_source CONFIG...: defines the kernel as allnoconfig with those of kernels/*.config. Set
# $make_flags first to build it, and modules for it, in another way.
from_source() {
	local name

	fragments=()
	for name; do
		fragments+=("$LAB/kernels/$name.config")
	done
	# shellcheck disable=SC2034
	revision=$(digest "${fragments[@]}")
	# shellcheck disable=SC2317
	make_kernel() {
		build_kernel
	}
}

unpack_source() {
	apt_use bookworm
	mkdir "$1"
	apt_linux_source -C "$1" --strip-components 1
	# Only TCP uses this file, and without TCP it does not link.
	grep -qx CONFIG_INET=y "${fragments[@]}" ||
		sed -i 's/ request_sock.o / /' "$1/net/core/Makefile"
	# NVMe freezes queues in one task and thaws them in another. Unless it says so, lockdep
	# reports every reset and suspend, and then stops checking.
	sed -Ei '/^void nvme_(start_freeze|unfreeze)\(/,/^}/ {
		s/(blk_freeze_queue_start|blk_mq_unfreeze_queue)\(/\1_non_owner(/
	}' "$1/drivers/nvme/host/core.c"
}

build_kernel() {
	local source=$SCRATCH/linux wanted=$SCRATCH/config missing
	local make=(make -C "$source" "${make_flags[@]}")

	unpack_source "$source"
	cat "${fragments[@]}" >"$wanted"
	"${make[@]}" -s KCONFIG_ALLCONFIG="$wanted" allnoconfig
	missing=$(grep -E '^(# )?CONFIG' "$wanted" | grep -vxFf "$source/.config") || true
	[[ -z $missing ]] || die "these options did not take effect: $missing"

	note "  building the kernel, which takes a while"
	"${make[@]}" -j "$(nproc)" bzImage modules |
		awk 'NR % 200 == 0 { print "  " NR " files"; fflush() }'
	"${make[@]}" -s INSTALL_MOD_PATH="$PWD" modules_install
	"${make[@]}" -s kernelrelease >release
	cp "$source/arch/x86/boot/bzImage" vmlinuz

	"${make[@]}" -s run-command \
		KBUILD_RUN_COMMAND="scripts/package/install-extmod-build '$PWD/build'"
	cp "$source/.config" build
	write_kmake "$ENTRY/build" "${make_flags[@]}"
}

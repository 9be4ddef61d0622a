# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
#
# A small 6.12 with KASAN, lockdep, kmemleak and fault injection, built from Debian's source.

fragment=$LAB/kernels/debug.config
# shellcheck disable=SC2034
revision=$(digest "$fragment" "${BASH_SOURCE[0]}")

make_kernel() {
	local source=$SCRATCH/linux missing

	apt_use bookworm
	mkdir "$source"
	apt_extract linux-source-6.12 '*/linux-source-6.12.tar.xz' | xz -dc -T0 |
		tar -x -C "$source" --strip-components 1
	# Only TCP uses this file, and without TCP it does not link.
	sed -i 's/ request_sock.o / /' "$source/net/core/Makefile"
	# NVMe freezes queues in one task and thaws them in another. Unless it says so, lockdep
	# reports every reset and suspend, and then stops checking.
	sed -Ei '/^void nvme_(start_freeze|unfreeze)\(/,/^}/ {
		s/(blk_freeze_queue_start|blk_mq_unfreeze_queue)\(/\1_non_owner(/
	}' "$source/drivers/nvme/host/core.c"

	make -s -C "$source" KCONFIG_ALLCONFIG="$fragment" allnoconfig
	missing=$(grep '^CONFIG' "$fragment" | grep -vxFf "$source/.config") || true
	[[ -z $missing ]] || die "these options did not take effect: $missing"

	note "  building the kernel, which takes a while"
	make -C "$source" -j "$(nproc)" bzImage modules |
		awk 'NR % 200 == 0 { print "  " NR " files"; fflush() }'
	make -s -C "$source" INSTALL_MOD_PATH="$PWD" modules_install
	make -s -C "$source" kernelrelease >release
	cp "$source/arch/x86/boot/bzImage" vmlinuz

	make -s -C "$source" run-command \
		KBUILD_RUN_COMMAND="scripts/package/install-extmod-build '$PWD/build'"
	cp "$source/.config" build
	write_kmake "$ENTRY/build"
}

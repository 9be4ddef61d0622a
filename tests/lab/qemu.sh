# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
#
# The machine: builds the array $qemu from the scenario that is loaded.
# shellcheck disable=SC2154

. "$LAB/devices.sh"
. "$LAB/shares.sh"

# Much of this only saves time under emulation, or patience on an overloaded host.
BASE_CMDLINE='console=ttyS0 loglevel=5 log_buf_len=4M printk.devkmsg=on oops=panic panic=-1'
BASE_CMDLINE+=' mitigations=off tsc=reliable no_timer_check cryptomgr.notests'
BASE_CMDLINE+=' watchdog_thresh=60 rcupdate.rcu_cpu_stall_timeout=120'

# A /dev/kvm that opens may still be unable to run a guest; the CPU flags tell.
accelerator() {
	if [[ " ${qemu_args[*]} " == *' -icount '* ]]; then
		echo tcg,thread=single
	elif [[ $arch != x86_64 ]]; then
		echo tcg,thread=multi
	elif [[ ${CMDREC_ACCEL-} ]]; then
		echo "${CMDREC_ACCEL/%tcg/tcg,thread=multi}"
	elif [[ -w /dev/kvm ]] && grep -qwE 'vmx|svm' /proc/cpuinfo; then
		echo kvm
	elif ((cpus > 4)); then
		echo tcg,thread=single
	else
		echo tcg,thread=multi
	fi
}

choose_x86_64() {
	local dir

	dir=$("$LAB/fetch" qemu)
	qemu=("$dir/usr/bin/qemu-system-x86_64" -L "$dir/usr/share/seabios" -L "$dir/usr/share/qemu"
		-M q35)
	# With less than 512 MiB, KASLR can put the kernel where it leaves no gap of this size.
	[[ -z $kdump ]] || cmdline+=' crashkernel=192M'
}

# It is given the SATA adapter that a PC has built in.
choose_aarch64() {
	local dir

	dir=$("$LAB/fetch" qemu-arm)
	qemu=("$dir/usr/bin/qemu-system-aarch64" -L "$dir/usr/share/qemu" -M "virt,gic-version=3"
		-cpu neoverse-n1 -device "ich9-ahci,id=ide")
	[[ -z $kdump ]] || cmdline+=' crashkernel=256M'
}

# add_serial_ports CHARDEV...: as ttyS0, ttyS1 and so on.
add_serial_ports() {
	local port

	for ((port = 1; port <= $#; port++)); do
		qemu+=(-chardev "${!port},id=tty$port")
		case $arch in
		x86_64) qemu+=(-serial "chardev:tty$port") ;;
		*) qemu+=(-device "pci-serial,chardev=tty$port") ;;
		esac
	done
}

describe_machine() {
	local device words

	"choose_$arch"
	qemu+=(-accel "$(accelerator)" -smp "$cpus" -m "$memory"
		-nodefaults -nic none -display none -no-reboot
		-kernel "$KERNEL_DIR/vmlinuz" -initrd "$INITRAMFS")
	"share_by_${SHARE:-9p}"
	for device in "${devices[@]}"; do
		read -ra words <<<"$device"
		add_device "${words[@]}"
	done
	qemu+=(-append "$BASE_CMDLINE LAB_JOB=${JOB##*/} $cmdline" "${qemu_args[@]}")
}

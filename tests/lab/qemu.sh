# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
#
# The machine: builds the array $qemu from the scenario that is loaded.
# shellcheck disable=SC2154

. "$LAB/devices.sh"

# Much of this only saves time under emulation, or patience on an overloaded host.
BASE_CMDLINE='console=ttyS0 loglevel=5 log_buf_len=4M printk.devkmsg=on oops=panic panic=-1'
BASE_CMDLINE+=' mitigations=off tsc=reliable no_timer_check cryptomgr.notests'
BASE_CMDLINE+=' watchdog_thresh=60 rcupdate.rcu_cpu_stall_timeout=120'

# A /dev/kvm that opens may still be unable to run a guest; the CPU flags tell.
accelerator() {
	if [[ " ${qemu_args[*]} " == *' -icount '* ]]; then
		echo tcg,thread=single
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

describe_machine() {
	local dir device words share=local,security_model=none,multidevs=remap

	dir=$("$LAB/fetch" qemu)
	qemu=("$dir/usr/bin/qemu-system-x86_64" -L "$dir/usr/share/seabios" -L "$dir/usr/share/qemu"
		-M q35 -accel "$(accelerator)" -smp "$cpus" -m "$memory"
		-nodefaults -nic none -display none -no-reboot
		-kernel "$KERNEL_DIR/vmlinuz" -initrd "$INITRAMFS"
		-virtfs "$share,mount_tag=host,path=/,readonly=on"
		-virtfs "$share,mount_tag=results,path=$RESULTS")
	for device in "${devices[@]}"; do
		read -ra words <<<"$device"
		add_device "${words[@]}"
	done
	# With less than 512 MiB, KASLR can put the kernel where it leaves no gap of this size.
	[[ -z $kdump ]] || cmdline+=' crashkernel=192M'
	qemu+=(-append "$BASE_CMDLINE LAB_JOB=${JOB##*/} $cmdline" "${qemu_args[@]}")
}

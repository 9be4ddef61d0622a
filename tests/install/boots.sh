# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
#
# One machine's life: install, record from boot, hang, fail, panic, remove; then the same with dracut.
# Each boot runs one function of `step`, which leaves its files in the directory of that name.

. "$LAB/qemu.sh"

# Compiling is slow under emulation. So DKMS compiles the package's source once, in the chroot,
# and is told to take that result whenever it builds again.
prepare_root() {
	new_root
	cp "$HERE/step" "$GUEST/srv"
	put "$GUEST/etc/modprobe.d/cmdrec.conf" 'options cmdrec depth=50000'
	put "$GUEST/etc/systemd/system/step.service" '[Unit]' After=multi-user.target \
		SuccessAction=reboot FailureAction=reboot '[Service]' Type=oneshot IgnoreSIGPIPE=no \
		ExecStart=/srv/step
	in_root "systemctl add-wants graphical.target step.service
		systemctl mask getty.target timers.target e2scrub_reap.service
		dpkg -i /srv/cmdrec-dkms_*.deb
		cp /lib/modules/$RELEASE/updates/dkms/cmdrec.ko /srv
		dpkg -P cmdrec-dkms
		cp /etc/kdump/sysctl.conf /var/lib/kdump/latest_sysctls-$RELEASE
		/etc/kernel/postinst.d/kdump-tools $RELEASE" >prepare.log 2>&1
	put "$GUEST/etc/dkms/cmdrec.conf" 'MAKE[0]="cp /srv/cmdrec.ko ."' CLEAN=true
}

make_disk() {
	cp "$GUEST/boot/vmlinuz-$RELEASE" vmlinuz
	cp "$GUEST/boot/initrd.img-$RELEASE" initrd
	rm -f scsi0.img
	mke2fs -q -t ext4 -L root -E lazy_itable_init=0,lazy_journal_init=0 -d "$GUEST" scsi0.img 3G
}

# boot STEP [PARAMETER]...: there is no boot loader; each step leaves the next one's initrd here.
# shellcheck disable=SC2034
boot() {
	local JOB=$OUT KERNEL_DIR=$OUT INITRAMFS=$OUT/initrd RESULTS=$OUT qemu
	local devices=('scsi serial=ROOT size=3G' 'nvme serial=FAULTY bad=4660')
	# With a second CPU or the chipset's watchdog, QEMU can reset under the kdump kernel.
	local arch=x86_64 cpus=1 memory=1024 kdump='' qemu_args=(-global ICH9-LPC.enable_tco=off)
	local cmdline="root=LABEL=root rw crashkernel=256M STEP=$1 ${*:2}"
	local -A device_count=()

	[[ $1 != hang ]] || qemu_args+=(-device i6300esb -action reboot=reset)
	cmdline+=' systemd.default_timeout_start_sec=900 systemd.show_status=error'
	mkdir "$1"
	describe_machine
	timeout 3600 "${qemu[@]}" -serial "file:$1/console"
	if [[ ! -f $1/done ]]; then
		fail "boot $1 ran to its end" "$(tail -n 25 "$1/log" "$1/console")"
		exit 0
	fi
	assert_no_match "boot $1: the kernel raised no alarm" 'WARNING:|BUG:|Oops' "$(<"$1/console")"
	assert_silent "boot $1: no unit failed" cat "$1/failed"
}

# check_from_boot STEP: the SCSI layer counts the commands that it sends to each device.
check_from_boot() {
	local first='commands | .[0] | [.name, .device]' before after

	assert_query "$1: the root disk's history begins with its INQUIRY" '["INQUIRY","sda"]' \
		"$1/ring.bin" "$first | .[0] |= ascii_upcase" -d ROOT
	{ read -r before && read -r after; } <"$1/sent"
	assert_range "$1: and has every command since" $((before)) $((after)) \
		"$(query "$1/ring.bin" 'commands | length' -d ROOT)"
	assert_no_match "$1: status says that no driver was there first" 'before cmdrec' \
		"$(grep -v ^block "$1/status")"
	assert_eq "$1: the depth in /etc/modprobe.d is in force" 50000 "$(<"$1/depth")"
	assert_eq "$1: so is the kernel command line" 777 "$(<"$1/device_depth")"
}

prepare_root
make_disk
version=$(dpkg-deb -f "$BUILD"/cmdrec-dkms_*.deb Version)

boot install
assert_match "DKMS has built and installed it" "^cmdrec/$version, $RELEASE.*installed" \
	"$(<install/dkms-status)"
assert_eq "modinfo has the package's version" "$version" "$(<install/modinfo-version)"
assert_match "so has a capture" "\"$version\"" "$(query install/ring.bin '.[0]')"
assert_match "status says that a driver was there first" 'scsi_mod was there before' \
	"$(<install/status)"
assert_eq "the watcher runs at once" active "$(<install/watcher)"

boot hang memmap=8M\$0x10000000 cmdrec.persist=8M@0x10000000
assert_match "when the root disk hangs, the console says so" 'cmdrec: sda: .*(stalled|stuck)' \
	"$(<hang/console)"
assert_match "after the watchdog's reset, the saved triage names it" 'FAILURE .*sda .*serial ROOT' \
	"$(tr -s '\n ' ' ' <hang/previous.txt)"
assert_query "the saved capture has the read that hung" 8000 hang/previous.bin 'commands[].lba' \
	--in-flight --comm dd -d ROOT
assert_eq "and the service logged one line" 1 "$(grep -c 'trouble before this boot: .*sda' hang/journal)"

boot fail cmdrec.device_depth=777
check_from_boot fail
assert_query "the service saved the media error" '[4656]' fail/saved.bin \
	'commands | map(.lba) | unique' --errors -d FAULTY
assert_eq "for root alone" $'700 root\n600 root' "$(uniq fail/modes)"
assert_eq "and logged it in one line" 1 "$(grep -c nvme0n1 fail/journal)"

boot triage cmdrec.depth=1
assert_eq "initramfs-tools boots when cmdrec fails to load" no "$(<triage/loaded)"
assert_match "the triage beside the dump names the disk" 'FIRST FAILURE.*nvme0n1' \
	"$(<triage/cmdrec-triage.txt)"
assert_match "and the error" '4656.*[Uu]nrecovered [Rr]ead [Ee]rror' \
	"$(tr -d '\n' <triage/cmdrec-triage.txt)"
assert_same "the capture beside it has the errors that were seen live" \
	<(query fail/saved.bin 'commands[].id' --errors -d FAULTY) \
	<(query triage/cmdrec.bin 'commands[].id' --errors -d FAULTY)
assert_eq "no temporary file is left there" "cmdrec-triage.txt cmdrec.bin dmesg dump" \
	"$(sed 's/\.[0-9]*$//' triage/beside | xargs)"
assert_eq "removal unloads the module" "yes no" "$(xargs <triage/removal)"

boot removed
assert_eq "the machine boots without it" no "$(<removed/loaded)"
assert_no_match "the initramfs has none of it" cmdrec "$(<removed/initramfs)"
assert_match "the saved captures stay" '^/var/lib/cmdrec/.' "$(<removed/left)"
assert_all_match "and nothing else" '^/var/(lib/cmdrec|crash/)' "$(<removed/left)"

in_root 'dpkg -P kdump-tools && apt-get install -y /srv/dracut/*.deb /srv/cmdrec-*.deb' \
	>dracut.log 2>&1
make_disk
boot dracut cmdrec.device_depth=777
assert_eq "dracut made the initramfs" dracut "$(<dracut/maker)"
check_from_boot dracut

boot nothing cmdrec.depth=1
assert_eq "dracut boots when cmdrec fails to load" "dracut no" "$(cat nothing/{maker,loaded} | xargs)"

in_root 'rm /etc/modprobe.d/cmdrec.conf && dpkg -P cmdrec-dkms' >>dracut.log 2>&1
files=$(in_root "lsinitrd /boot/initrd.img-$RELEASE")
assert_no_match "removal takes it out of dracut's initramfs too" cmdrec "$files"

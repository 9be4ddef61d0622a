# SPDX-License-Identifier: GPL-2.0-or-later
#
# What a SCSI drive can say, one situation after another: warnings that come with success, resets
# with and without an explanation, refusals, failures of each kind of request, and ALUA's states.
# shellcheck disable=SC2016
# 6.1's scsi_debug cannot inject errors, and the debug kernel is built without LIO.
cannot='6.1 debug'
timeout=600

READ=0x28 WRITE=0x2a FLUSH=0x35 UNMAP=0x42 WRITE_SAME=0x93
LIO_STORE=/sys/kernel/config/target/core/rd_mcp_0/disk

# answer DISK OPCODE SENSE: the next such command gets that sense, as "KEY ASC ASCQ".
answer() {
	inject "$1" "2 -1 $2 0 0 2 $3"
}

# read_gets SENSE [DISK]: the disk is in use, and the read succeeds, at once or when it is retried.
read_gets() {
	read_sectors "${2:-$a}" 0
	answer "${2:-$a}" $READ "$1"
	read_sectors "${2:-$a}" 800
}

# always DISK OPCODE SENSE COMMAND...: every such command gets that sense while COMMAND runs.
always() {
	inject "$1" "2 1 $2 0 0 2 $3"
	"${@:4}"
	inject "$1" "- 2 $2"
}

# fails OPCODE SENSE COMMAND...
fails() {
	always "$a" "$1" "$2" must_fail "${@:3}"
}

zero() {
	blkdiscard --force --zeroout --offset 1M --length 64K "/dev/$1"
}

resets() {
	local disk

	for disk in "$a" "$b" "$c" "$a" "$b" "$c"; do
		read_gets '6 0x29 0' "$disk"
	done
}

# The abort fails, so recovery resets the disk, which then says so.
recovered() {
	read_sectors "$a" 0
	set_timeout "$a" 2
	inject "$a" "0 -1 $READ" "3 -1 $READ"
	answer "$a" $READ '6 0x29 0'
	read_sectors "$a" 800
	set_timeout "$a" 30
}

adapter() {
	local disk

	for disk in "$a" "$b" "$c"; do
		inject "$disk" "2 -1 $READ 8 0 0 0 0 0"
	done
	for disk in "$a" "$b" "$c"; do
		read_sectors "$disk" 800
	done
}

reserved() {
	inject "$a" "2 -1 $WRITE 0 0 0x18 0 0 0"
	must_fail write_sectors "$a" 800
}

readahead() {
	answer "$a" $READ '3 0x11 0'
	dd if="/dev/$a" of=/dev/null bs=4k skip=100 count=1 status=none
}

short() {
	scsi_debug_set opts=0x100 every_nth=2
	read_sectors "$a" 400
	read_sectors "$a" 800
	scsi_debug_set every_nth=0 opts=0
}

notes_the_step() {
	cmdrec-dump --live --triage | grep stepped >/dev/null
}

stepped() {
	fails $READ '3 0x11 0' read_sectors "$a" 800
	date -s '+3 hours'
	WAIT=30 wait_for notes_the_step
	capture stepped-before
}

# The disk is deleted and found again, under the same name, and announces its power-on.
rescan() {
	local address

	address=$(basename "$(readlink "/sys/block/$c/device")")
	read_sectors "$c" 0
	echo 1 >"/sys/block/$c/device/delete"
	tr : ' ' <<<"${address#*:}" >"/sys/class/scsi_host/host${address%%:*}/scan"
	WAIT=30 wait_for disk_ready "$c"
	read_sectors "$c" 0
}

returned() {
	scsi_debug_set opts=2
	must_fail read_sectors "$c" 4656
	rescan
	must_fail read_sectors "$c" 4656
	scsi_debug_set opts=0
}

serve_alua() {
	local group=$CONFIGFS/target/loopback/naa.5001405000000001/tpgt_1

	mount_configfs
	modprobe -a target_core_mod tcm_loop scsi_dh_alua
	mkdir -p $LIO_STORE "$group/lun/lun_0"
	set_attributes $LIO_STORE/ control=rd_pages=4096 wwn/vpd_unit_serial=ALUA0 enable=1
	echo naa.5001405000000011 >"$group/nexus"
	ln -s $LIO_STORE "$group/lun/lun_0/disk"
	read_sectors "$(disk_by_serial ALUA0)" 800
}

set_alua() {
	local -A states=([active]=0 [standby]=2 [unavailable]=3 [transitioning]=15)

	echo "${states[$1]}" >$LIO_STORE/alua/default_tg_pt_gp/alua_access_state
}

# poll_path STATE: as multipathd does.
poll_path() {
	local disk

	disk=$(disk_by_serial ALUA0)
	set_alua "$1"
	for _ in 1 2 3; do
		must_fail sg_turs "/dev/$disk"
	done
	set_alua active
	wait_for sg_turs "/dev/$disk"
}

was_told_to_wait() {
	cmdrec-dump --live --format json | grep '"asc":4,"ascq":10' >/dev/null
}

transition() {
	local disk

	disk=$(disk_by_serial ALUA0)
	WAIT=30 wait_for read_sectors "$disk" 0
	set_alua transitioning
	read_sectors "$disk" 800 &
	WAIT=30 wait_for was_told_to_wait
	set_alua active
	wait $!
}

provoke_harmless() {
	provoke corrected read_gets '1 0x18 0'
	provoke drill read_gets '1 0x5d 0xff'
	provoke changed read_gets '6 0x2a 1'
	provoke no-write-same always "$b" $WRITE_SAME '5 0x24 0' zero "$b"
	provoke no-such-page must_fail sg_logs --page=0x3d "/dev/$a"
	provoke short
	provoke rescan
}

provoke_trouble() {
	provoke predicted read_gets '1 0x5d 0x10'
	provoke hot read_gets '1 0x0b 1'
	provoke weak read_gets '1 0x18 5'
	provoke crc read_gets '0xb 0x47 1'
	provoke power-on read_gets '6 0x29 1'
	provoke resets
	provoke adapter
	provoke hardware fails $READ '4 0x44 0' read_sectors "$a" 800
	provoke write fails $WRITE '3 0x0c 0' write_sectors "$a" 800
	provoke flush fails $FLUSH '3 0x0c 0' sync "/dev/$a"
	provoke discard fails $UNMAP '4 0x44 0' blkdiscard --force --offset 1M --length 1M "/dev/$a"
	provoke zeroing fails $WRITE_SAME '3 0x0c 0' zero "$a"
	provoke full fails $WRITE '7 0x27 7' write_sectors "$a" 800
	provoke protected fails $WRITE '7 0x27 0' write_sectors "$a" 800
	provoke invalid fails $WRITE '5 0x24 0' write_sectors "$a" 800
	provoke reserved
	provoke readahead
	provoke recovered
	provoke returned
	provoke stepped
	date -s '-3 hours'
}

guest() {
	local a b c

	load_cmdrec
	read -r a b c < <(load_scsi_debug_disks 3 num_tgts=3 delay=0 lbpu=1)
	label A "$a"
	label B "$b"
	label C "$c"
	cp "/sys/block/$a/device/rev" "$OUT"
	capture scanned
	provoke_harmless
	provoke_trouble
	provoke alua serve_alua
	provoke standby poll_path standby
	provoke unavailable poll_path unavailable
	provoke transition
}

# assert_sense NAME CAPTURE KEY ASC BAD [OPTION]...: the drive did answer so, and that is bad or not.
assert_sense() {
	assert_query "$1" "[$5]" "$2" \
		"commands | map(select(.sense_key == $3 and .asc == $(($4))).bad) | unique" "${@:6}"
}

check_harmless() {
	assert_sense 'a drill predicts nothing' drill 1 0x5d false
	assert_sense 'a reset that recovery explains' recovered 6 0x29 false --op read
	assert_sense 'and one that a scan does' rescan 6 0x29 false
	assert_sense 'WRITE SAME is refused' no-write-same 5 0x24 false
	assert_query 'and the kernel writes the zeros' 'ok 128' no-write-same \
		'commands | last | "\(.outcome) \(.blocks)"' --lba 2048
	assert_sense 'a path that is unavailable' unavailable 2 4 false
	assert_sense 'or in transition' transition 2 4 false
	assert_query 'a short transfer has its residue, and the rest is linked to it' \
		'[[800,2048,false],[804,null,true]]' short \
		'commands | map(select(.lba >= 800) | [.lba, .residue, .retry_of != null])'
}

check_context() {
	local name sector

	assert_query 'each reset that nothing explains is bad' 6 resets 'commands | map(select(.bad)) | length'
	assert_triage 'the drives that an adapter resets fail together' '3 of 3' adapter \
		'.current_failure.together | "\(.failing) of \(.devices)"'
	assert_no_match 'one drive that was found again does not' TOGETHER "$(dump returned --triage)"
	assert_match 'a failed readahead harms nobody' 'no error reached the file system' \
		"$(dump readahead --triage)"
	assert_no_match 'unlike a failed write' 'no error reached' "$(dump write --triage)"
	assert_match 'the firmware is named' "firmware $(<rev)" "$(dump predicted --triage)"

	for name in hardware write flush discard zeroing; do
		sector=$(sed -nE 's/.* error, dev sd., sector ([0-9]+) .*/\1/p' "dmesg.$name" | sed -n 1p)
		assert_query "$name: --sector finds what the kernel's log names" true $name \
			'commands | any(.bad)' --sector "$sector"
	done
	assert_no_match 'a flush fails at no address' ' at 0' "$(dump flush --errors)"

	assert_match 'a step of the clock is noted' 'stepped (3h|2h59).* forward' \
		"$(dump stepped --triage | xargs -d '\n')"
	assert_eq 'two readings give the same times' "$(dump stepped-before --errors | grep -v '^#')" \
		"$(dump stepped --errors | grep -v '^#')"
}

check() {
	check_harmless
	check_context
}

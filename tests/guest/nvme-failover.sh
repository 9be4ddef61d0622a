# SPDX-License-Identifier: GPL-2.0-or-later
#
# One of two paths to a namespace becomes inaccessible, and a read fails over to the other.
cannot=6.1
shared=yes

target=/sys/kernel/config/nvmet

add_port() {
	mkdir "$target/ports/$1"
	echo loop >"$target/ports/$1/addr_trtype"
	echo "$1" >"$target/ports/$1/addr_traddr"
	ln -s "$target/subsystems/lab" "$target/ports/$1/subsystems"
	echo "transport=loop,nqn=lab,traddr=$1" >/dev/nvme-fabrics
}

guest() {
	local port

	load_cmdrec
	modprobe -a null_blk nvme-loop
	mountpoint -q /sys/kernel/config || mount -t configfs none /sys/kernel/config
	mkdir -p "$target/subsystems/lab/namespaces/1"
	echo 1 >"$target/subsystems/lab/attr_allow_any_host"
	echo -n /dev/nullb0 >"$target/subsystems/lab/namespaces/1/device_path"
	echo 1 >"$target/subsystems/lab/namespaces/1/enable"
	add_port 1
	wait_for disk_ready nvme0n1
	add_port 2
	wait_for grep -qs optimized /sys/block/nvme0c1n1/ana_state

	# Without the notice, the host finds out from the read.
	nvme set-feature /dev/nvme0 --feature-id=0x0b --value=0 >/dev/null
	trace_start nvme:nvme_complete_rq
	echo inaccessible >"$target/ports/1/ana_groups/1/ana_state"
	read_sectors nvme0n1 1000
	trace_stop io
	wait_for settled
	capture ring

	for port in 1 2; do
		echo 1 >"/sys/class/nvme/nvme$((port - 1))/delete_controller"
		rm "$target/ports/$port/subsystems/lab"
		rmdir "$target/ports/$port"
	done
	rmdir "$target/subsystems/lab"{/namespaces/1,}
}

check() {
	assert_query 'the path status that ftrace saw, then success on the other path' \
		"nvme0 error $(($(sed -nE 's/.*status=(0x.302)/\1/p' io.trace))) null, nvme1 ok 0 null" ring \
		'commands | map("\(.path) \(.outcome) \(.status) \(.errno)") | join(", ")' \
		-d nvme0n1 --lba 1000
	assert_chain ring --lba 1000
	assert_query 'the link is marked as inferred' true ring \
		'commands | last.inferred | index("retry_of") != null' --lba 1000
	assert_first_failure ring 'commands[0]' --lba 1000
	assert_settled ring
}

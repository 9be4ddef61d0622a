# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
#
# For a scenario's guest(): targets that the guest serves to its own initiators, over its loopback.
# Nothing here is undone between scenarios, so one that uses it does not share a boot.

CONFIGFS=/sys/kernel/config
IQN=iqn.2026-01.test.cmdrec:disk
ISCSI_GROUP=$CONFIGFS/target/iscsi/$IQN/tpgt_1
NQN=nqn.2026-01.test.cmdrec:disk
NVME_PORT=$CONFIGFS/nvmet/ports/1

mount_configfs() {
	modprobe configfs
	mountpoint -q $CONFIGFS || mount -t configfs none $CONFIGFS
}

# set_attributes PREFIX NAME=VALUE...: writes each value to the file PREFIXNAME.
set_attributes() {
	local setting

	for setting in "${@:2}"; do
		echo -n "${setting#*=}" >"$1${setting%%=*}"
	done
}

serve_iscsi() {
	local store=$CONFIGFS/target/core/rd_mcp_0/disk

	ip link set lo up
	mount_configfs
	modprobe -a crc32c_generic iscsi_target_mod
	mkdir -p $store $CONFIGFS/target/iscsi
	set_attributes $store/ control=rd_pages=4096 wwn/vpd_unit_serial=ISCSI0 enable=1
	mkdir -p $ISCSI_GROUP/{lun/lun_0,np/127.0.0.1:3260}
	ln -s $store $ISCSI_GROUP/lun/lun_0/disk
	set_attributes $ISCSI_GROUP/attrib/ authentication=0 generate_node_acls=1 \
		demo_mode_write_protect=0 cache_dynamic_acls=1
	iscsi_target up
}

# iscsi_target up|down: down closes the connection, and refuses to let the initiator back in.
iscsi_target() {
	if [[ $1 == up ]]; then echo 1; else echo 0; fi >$ISCSI_GROUP/enable
}

# connect_iscsi [SETTING=VALUE]...: logs in with those of iscsid.conf, and prints the disk's name.
connect_iscsi() {
	modprobe -a sd_mod iscsi_tcp
	mkdir -p /etc/iscsi /run/lock/iscsi
	echo "InitiatorName=${IQN%:*}:guest" >/etc/iscsi/initiatorname.iscsi
	printf '%s\n' "${@/=/ = }" >/etc/iscsi/iscsid.conf
	iscsid --foreground >"$OUT/iscsid.log" 2>&1 &
	wait_for grep -q ISCSIADM /proc/net/unix
	iscsiadm -m node -T $IQN -p 127.0.0.1 -o new >&2
	iscsiadm -m node -T $IQN -p 127.0.0.1 --login >&2
	disk_by_serial ISCSI0
}

# scsi_state DISK STATE: whether the midlayer has it in that state.
scsi_state() {
	[[ $(<"/sys/block/$1/device/state") == "$2" ]]
}

serve_nvme_tcp() {
	local subsystem=$CONFIGFS/nvmet/subsystems/$NQN

	ip link set lo up
	mount_configfs
	modprobe nvmet-tcp
	truncate -s 16M /run/namespace
	mkdir -p $subsystem/namespaces/1 $NVME_PORT
	set_attributes $subsystem/attr_ allow_any_host=1 serial=NVMETCP0
	set_attributes $subsystem/namespaces/1/ device_path=/run/namespace buffered_io=1 enable=1
	set_attributes $NVME_PORT/addr_ trtype=tcp adrfam=ipv4 traddr=127.0.0.1 trsvcid=4420
	nvme_target up
}

# nvme_target up|down: down closes the connections, and stops listening.
nvme_target() {
	if [[ $1 == up ]]; then
		ln -s $CONFIGFS/nvmet/subsystems/$NQN $NVME_PORT/subsystems
	else
		rm $NVME_PORT/subsystems/$NQN
	fi
}

# connect_nvme_tcp [OPTION,...]: prints the disk's name.
connect_nvme_tcp() {
	modprobe nvme-tcp
	echo "transport=tcp,nqn=$NQN,traddr=127.0.0.1,trsvcid=4420${1:+,$1}" >/dev/nvme-fabrics
	disk_by_serial NVMETCP0
}

# nvme_state CONTROLLER STATE
nvme_state() {
	[[ $(<"/sys/class/nvme/$1/state") == "$2" ]]
}

# connect_nbd DISK: serves 16 MiB as that one, such as nbd0. Sets $nbd_server to the server's pid.
connect_nbd() {
	ip link set lo up
	modprobe nbd
	truncate -s 16M /run/export
	printf '%s\n' '[generic]' 'listenaddr = 127.0.0.1' '[disk]' 'exportname = /run/export' \
		>/run/nbd.conf
	nbd-server --dont-fork -C /run/nbd.conf >"$OUT/nbd-server.log" 2>&1 &
	# shellcheck disable=SC2034
	nbd_server=$!
	wait_for nbd-client -N disk 127.0.0.1 "/dev/$1" >&2
}

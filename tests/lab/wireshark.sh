# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
#
# Holds what tshark decodes from a pcapng file against the JSON of the same commands.

WIRESHARK_FIELDS=(frame.{number,time_delta,interface_name,comment} _ws.malformed
	tcp.analysis.flags {ip,tcp}.checksum.status syslog.msg
	iscsi.{opcode,request_frame,time,scsiresponse.status} scsi.sns.{key,ascascq}
	scsi_sbc.{opcode,rdwr10.lba,rdwr10.xferlen} scsi_{ssc,mmc}.opcode scsi.spc.opcode
	nvme-tcp.type nvme.{cmd.opc,cmd.slba,cmd.nlb,cmd_pkt,cqe.status})

# dissect NAME: reads pcapng from standard input, and saves an array of packets as NAME.packets.
dissect() {
	WIRESHARK_CONFIG_DIR=$OUT tshark -n -r - -o ip.check_checksum:TRUE \
		-o tcp.check_checksum:TRUE -T json "${WIRESHARK_FIELDS[@]/#/-e}" 2>"$1.tshark" |
		jq 'map(._source.layers | map_values(.[0]))' >"$1.packets"
}

# packets NAME FILTER: runs jq over them, with the commands of NAME.json as $commands.
packets() {
	# shellcheck disable=SC2016
	jq -cr --slurpfile all "$1.json" '
		def number: if . == null then null elif startswith("0x") then
			.[2:] | explode | reduce .[] as $c (0; 16 * . + $c - (if $c > 57 then 87 else 48 end))
			else tonumber end;
		def id: (."frame.comment" // ."syslog.msg") | capture("; id (?<id>[0-9-]+)").id;
		def requests: .[] | select(."iscsi.opcode" == "0x01" or ."nvme-tcp.type" == "4");
		def replies: .[] | select(."iscsi.opcode" == "0x21" or ."nvme-tcp.type" == "5");
		def notes: .[] | select(."syslog.msg");
		($all | map(select(.type == "command"))) as $commands |
		INDEX($commands[]; .id) as $by_id | '"$2" "$1.packets" | sort
}

# assert_packets NAME WHAT EXPECTED_FILTER ACTUAL_FILTER
assert_packets() {
	assert_same "$1: $2" <(packets "$1" "$3") <(packets "$1" "$4")
}

# shellcheck disable=SC2016
assert_requests() {
	assert_packets "$1" 'every issued command is there once, on its device' \
		'$commands[] | select(.outcome != "abandoned") | [.id, .device]' \
		'requests | [id, ."frame.interface_name"] | select(length == 2)'
	assert_packets "$1" 'opcodes' \
		'$commands[] | select(.outcome != "abandoned") | [.id, ("0x" + (.raw // "85")[:2] | number)]' \
		'requests | [id, (."nvme.cmd.opc" // ."scsi_sbc.opcode" // ."scsi_ssc.opcode" //
			."scsi.spc.opcode" // ."scsi_mmc.opcode" | number)] | select(length == 2)'
	assert_packets "$1" 'LBAs and lengths' \
		'$commands[] | select((.op == "read" or .op == "write") and .raw and
			(.protocol == "nvme" or (.raw | test("^2[8a]")))) | [.id, .lba, .blocks]' \
		'requests | select(."nvme.cmd.slba" or (."scsi_sbc.opcode" | IN("0x28", "0x2a"))) |
			[id, (."nvme.cmd.slba" // ."scsi_sbc.rdwr10.lba" | number),
			(."nvme.cmd.nlb" // ."scsi_sbc.rdwr10.xferlen" | number)]'
}

# shellcheck disable=SC2016
assert_replies() {
	assert_packets "$1" 'each response is matched to its own request' 'replies | id' \
		'. as $frames | replies | (."iscsi.request_frame" // ."nvme.cmd_pkt") as $frame |
			$frames[($frame | tonumber) - 1] | id'
	assert_packets "$1" 'status' \
		'replies | $by_id[id] | select(.protocol != "ata") | [.id, .status]' \
		'replies | select($by_id[id].protocol != "ata") |
			[id, (."iscsi.scsiresponse.status" | number) // (."nvme.cqe.status" | number) / 2]'
	assert_packets "$1" 'sense' \
		'replies | $by_id[id] | [.id, .sense_key, if .asc then 256 * .asc + .ascq else null end]' \
		'replies | [id, (."scsi.sns.key", ."scsi.sns.ascascq" | number)]'
	assert_packets "$1" 'no failure looks like a success' \
		'$commands[] | select(.outcome == "ok") | .id' \
		'replies | select($by_id[id].outcome == "ok" or
			(."iscsi.scsiresponse.status" // ."nvme.cqe.status" | number) == 0) | id'
	assert_packets "$1" 'latencies' \
		'replies | select(."iscsi.time") | $by_id[id] | [.id, .latency_ns // 0]' \
		'replies | select(."iscsi.time") | [id, (."iscsi.time" | tonumber * 1e9 | round)]'
	assert_packets "$1" 'whatever has no response has a note, events too' \
		'$all[] | select(.type == "command" or .type == "event") | .id' '(replies, notes) | id'
}

# assert_dissected NAME: NAME.packets agrees with NAME.json.
assert_dissected() {
	assert_eq "$1: nothing is malformed, and TCP is in order" '[]' "$(packets "$1" '
		map(select(has("_ws.malformed") or has("tcp.analysis.flags") or
			."ip.checksum.status" == "0" or ."tcp.checksum.status" == "0"))')"
	assert_requests "$1"
	assert_replies "$1"
}

# assert_wireshark CAPTURE: the same for a whole capture, whose packets are in time order.
assert_wireshark() {
	dump "$1" --format json >"$1.json"
	dump "$1" --format pcapng | dissect "$1"
	assert_dissected "$1"
	assert_eq "$1: time never runs back" '[]' \
		"$(packets "$1" 'map(select(."frame.time_delta" | startswith("-")))')"
}

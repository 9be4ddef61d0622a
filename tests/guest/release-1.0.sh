# SPDX-License-Identifier: GPL-2.0-or-later
#
# An upgrade leaves the old module loaded under the new tools, and a workstation may have the old
# tools for a new capture. Each pair must agree with the tools of the module's own release.
kernels=
cannot='6.1 debug'

prepare() {
	local source

	source=$("$LAB/fetch" release-1.0)
	cp "$source/build/cmdrec-dump" "$OUT/old-dump"
	strip --strip-debug -o "$OUT/old.ko" "$("$LAB/build-module" "$KERNEL" "$source")/cmdrec.ko"
}

# read_with_both NAME: a failure and a read that hangs, from the running module.
read_with_both() {
	scsi_debug_set opts=2
	read_sectors sda 800
	must_fail read_sectors sda 4660
	hang sda read_sectors sda 1600
	[[ $1 == old ]] || wait_for stalled sda
	capture "$1"
	cmdrec-dump --live --format json >"$OUT/$1.by-new"
	"$OUT/old-dump" --live --format json >"$OUT/$1.by-old"
	cmdrec-dump --live --triage >"$OUT/$1.triage"
	cmdrec-dump --live --format prometheus >"$OUT/$1.prom"
	wait
	rmmod cmdrec
}

guest() {
	load_scsi_debug >/dev/null
	set_timeout sda 20
	insmod "$OUT/old.ko" slow_ms=600000
	read_with_both old
	load_cmdrec stall_ms=2000
	read_with_both new
}

told() {
	jq -c 'select(.type == "command" and .comm == "dd") | [.id, .lba, .outcome, .errno, .raw]' "$@"
}

check() {
	local module

	assert_match 'the old module was 1.0' '^cmdrec 1\.0\.0' "$(<old.status)"
	for module in old new; do
		assert_eq "the $module module has the three reads" '"ok" "error" "in-flight"' \
			"$(told $module.by-new | jq '.[2]' | paste -sd ' ')"
		assert_same 'and both tools tell them alike' <(told $module.by-old) <(told $module.by-new)
		assert_match 'the new triage names the failure' 'FAILURE.* sda' "$(<$module.triage)"
		assert_match 'and the new metrics count it' 'class="medium"\} 1|outcome="error"\} [1-9]' \
			"$(<$module.prom)"
	done
	assert_match 'the triage says what 1.0 does not see' 'recorded by cmdrec 1.0' "$(xargs -0 <old.triage)"
	assert_query 'the new capture has what 1.0 does not know' 1 new 'stalls | length'
	assert "1.0's cmdrec-dump reads it" ./old-dump --format json -o saved.by-old new.bin
	assert_same 'and finds the same reads' <(told new.by-new) <(told saved.by-old)
}

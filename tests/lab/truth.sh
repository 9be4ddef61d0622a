# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
#
# Holds the triage to tests/truth.txt, which describes its own columns.

TRUTH=$ROOT/tests/truth.txt

truth_rows() {
	grep -vE '^(#|$)' "$TRUTH"
}

# rows_of SCENARIO KERNEL: its rows, without their first column.
rows_of() {
	truth_rows | awk -v plain="$1" -v special="$1:$2" '
		$1 == special || ($1 == plain && !($2 in rows)) { $1 = ""; rows[$2] = $0 }
		END { for (capture in rows) print rows[capture] }' | sort
}

# Prints the triage's answer in the table's terms: "TRUTH DEVICE FAILURE SUSPECT". A test's history
# is often under a minute long, so that doubt alone does not keep a machine from being healthy.
triage_answer() {
	dump "$1" --triage --format json | jq -r '
		if .verdict == "trouble" then
			.current_failure as $first | ["trouble", $first.device,
				if $first.type == "event" then $first.kind else "\($first.op)@\($first.lba)" end,
				.suspect.part] | join(" ")
		elif .verdict == "ok" or .doubts == ["short"] then "healthy - - -"
		else "blind - - -" end'
}

# assert_truth CAPTURE TRUTH DEVICE FAILURE SUSPECT [SITUATION]
assert_truth() {
	local device answer

	device=$(disk "$3" 2>/dev/null) || device=$3
	answer=$(triage_answer "$1") || answer='no triage'
	if [[ $answer =~ ^$2\ ($device)\ ($4)(@[^ ]+)?\ ($5)$ ]]; then
		pass "the truth of $1: ${6-}"
	else
		fail "the truth of $1: ${6-}" "expected: $2 $device $4 $5" "actual:   $answer" \
			"$(dump "$1" --triage 2>&1)"
	fi
}

# verify_truth SCENARIO KERNEL
verify_truth() {
	local capture truth device failure suspect situation

	[[ ! -e $OUT/unprovoked ]] ||
		fail 'each situation was provoked' "$(cat "$OUT/unprovoked" "$OUT/guest.log")"
	while read -r capture truth device failure suspect situation; do
		assert_truth "$capture" "$truth" "$device" "$failure" "$suspect" "$situation"
	done < <(rows_of "$1" "$2")
}

# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
#
# Turns the TAP that tests print into a line for each test, and a total. The counts are kept in
# the file $TALLY, as tests may run in parallel.
# shellcheck disable=SC2154

# judge LABEL LOG COMMAND...: runs a command that prints TAP. Dying, or asserting nothing, fails.
judge() {
	local label=$1 log=$2 status=0 passed failed verdict=PASS

	"${@:3}" </dev/null >"$log" 2>&1 || status=$?
	if [[ $(<"$log") =~ ^1\.\.0\ #\ (.*) ]]; then
		echo "n/a   $label: ${BASH_REMATCH[1]}"
		return
	elif ((status)) && ! grep -qa '^not ok' "$log"; then
		echo "not ok - ended early, with status $status" >>"$log"
	elif ! grep -qaE '^(not )?ok' "$log"; then
		echo "not ok - made no assertion" >>"$log"
	fi

	passed=$(grep -ca '^ok' "$log") || true
	failed=$(grep -ca '^not ok' "$log") || true
	echo "$passed $failed $label" >>"$TALLY"
	((failed == 0)) || verdict=FAIL
	printf '%s  %-44s %4d ok%s\n' $verdict "$label" "$passed" "$(guest_time "${log%/*}")"
	if [[ $verbose == yes ]]; then
		sed 's/^/      /' "$log"
	elif ((failed)); then
		sed -n '/^ok/!s/^/      /p' "$log" | sed -n 1,200p
		echo "      files: ${log%/*}"
	fi
}

guest_time() {
	local seconds

	[[ -f $1/status ]] || return 0
	read -r _ seconds _ <"$1/status"
	printf '  %3d s in the guest' "$seconds"
}

# Fails unless something passed and nothing failed.
summarise() {
	awk '{ passed += $1; failed += $2 }
	     $2 { print "failed:", $3, $4 }
	     END { printf "%d passed, %d failed\n", passed, failed; exit failed || !passed }' "$TALLY"
}

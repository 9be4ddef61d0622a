# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
#
# The table of situations is large enough and well formed, and a wrong answer does not pass it.

# Prints each row that no scenario would be held to, or that says too little.
malformed_rows() {
	local scenario capture truth device failure suspect situation file
	local part='(medium|drive|link|power|adapter|fabric|capacity|access|unsupported|host|unknown)'

	while read -r scenario capture truth device failure suspect situation; do
		file=$ROOT/tests/guest/${scenario%:*}.sh
		[[ -f $file && $situation ]] && grep -qw -- "$capture" "$file" &&
			[[ "$truth $device $failure $suspect" =~ ^((healthy|blind)\ -\ -\ -|trouble\ [^-].*\ $part(\|$part)?)$ ]] ||
			echo "$scenario $capture"
	done < <(truth_rows)
}

rows_that_are() {
	truth_rows | awk -v truth="$1" '$1 !~ /:/ && $3 == truth' | wc -l
}

assert_range 'troubles' 40 any "$(rows_that_are trouble)"
assert_range 'healthy machines' 25 any "$(rows_that_are healthy)"
assert_silent 'each row names a scenario, its capture and an answer' malformed_rows
assert_silent 'no capture has two rows' uniq -d <(truth_rows | awk '{ print $1, $2 }' | sort)
assert_match "a kernel's own row replaces the plain one" 'looping .* adapter' "$(rows_of stall-requeue 6.1)"
assert_match 'on that kernel only' 'looping .* drive' "$(rows_of stall-requeue 6.12)"

synth-night night.bin
read -r truth device failure suspect < <(triage_answer night)
assert_match 'the right answer passes' '^ok' "$(assert_truth night "$truth" "$device" "$failure" "$suspect")"
for wrong in 'healthy - - -' "trouble sdz $failure $suspect" "trouble $device ${failure}0 $suspect" \
	"trouble $device $failure capacity"; do
	# shellcheck disable=SC2086
	assert_match "$wrong does not" '^not ok' "$(assert_truth night $wrong)"
done

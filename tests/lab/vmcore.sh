# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
#
# The kdump kernel copies /proc/vmcore to $OUT/vmcore.raw. makedumpfile then runs on the host,
# where it gives the same files in a fraction of the time, as $OUT/vmcore.FORMAT.
# shellcheck disable=SC2154

filter() {
	makedumpfile --message-level 4 "$@"
}

convert_vmcore() {
	local raw=$OUT/vmcore.raw format

	[[ -f $raw ]] || return 0
	for format in $kdump; do
		case $format in
		raw) ;;
		elf) filter -E -d 31 "$raw" "$OUT/vmcore.elf" ;;
		compressed) filter -l -d 31 "$raw" "$OUT/vmcore.compressed" ;;
		flattened) filter -F -c -d 31 "$raw" >"$OUT/vmcore.flattened" ;;
		full) filter -l -d 1 "$raw" "$OUT/vmcore.full" ;;
		*) echo "unknown vmcore format '$format'" && false ;;
		esac >>"$OUT/makedumpfile.log" 2>&1 || rm -f "$OUT/vmcore.$format"
	done
	[[ " $kdump " == *' raw '* ]] || rm "$raw"
}

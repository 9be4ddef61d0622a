# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash disable=SC2154
#
# Replays the fuzzers' corpora, which include every input that once found a fault.

make -s -C "$ROOT" -j "$(nproc)" O="${O:-build}" fuzzers >&2

for target in bundle capture log memory time; do
	cp "$BUILD/fuzz/$target" .
	assert_status "the $target corpus is harmless" 0 "$ROOT/tests/fuzz/run" . $target -runs=0
	assert_range "and all of it ran" "$(tar -tf "$ROOT/tests/fuzz/$target.tar.xz" | wc -l)" any \
		"$(awk '/number_of_executed_units/ { print $2 }' <<<"$stderr")"
done

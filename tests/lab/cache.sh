# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
#
# The cache. An entry is a directory that appears whole or not at all and never changes, so any
# number of runs from any number of checkouts can share it.

# cached NAME COMMAND...: prints the entry's path, first running COMMAND if it does not exist.
# COMMAND fills the current directory, which then becomes $ENTRY; $SCRATCH is thrown away.
cached() {
	local ENTRY=$CACHE/$1 SCRATCH=$CACHE/.scratch-$1

	[[ -d $ENTRY ]] || cache_fill "${@:2}" >&2
	echo "$ENTRY"
}

cache_fill() (
	mkdir -p "$CACHE"
	exec 9>"$CACHE/.lock-${ENTRY##*/}"
	if ! flock -n 9; then
		note "Waiting for another run to prepare $ENTRY"
		flock 9
	fi
	[[ ! -d $ENTRY ]] || exit 0

	note "Preparing $ENTRY (once)"
	rm -rf "$SCRATCH"
	mkdir -p "$SCRATCH/entry"
	cd "$SCRATCH/entry" || exit
	"$@"
	mv -T "$SCRATCH/entry" "$ENTRY"
	rm -rf "$SCRATCH"
)

# digest FILE...: a short name for their contents, for entries that are made from them.
digest() {
	cat "$@" | sha256sum | cut -c 1-8
}

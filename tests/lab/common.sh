# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
#
# Where things are, for every script that runs on the host.

set -euo pipefail
shopt -s inherit_errexit nullglob

LAB=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
ROOT=${LAB%/tests/lab}
BUILD=$(cd "$ROOT" && realpath -m "${O:-build}")
RESULTS=$BUILD/out
CACHE=$(realpath -m "${CMDREC_CACHE:-$HOME/.cache/cmdrec}")
export LAB ROOT BUILD RESULTS CACHE
export PATH=$BUILD:$PATH:/usr/sbin:/sbin LC_ALL=C.UTF-8

# A calling make's variables, O= above all, must not reach the kernel's build system.
unset MAKEFLAGS MAKELEVEL MFLAGS

note() {
	echo "$*" >&2
}

die() {
	note "${0##*/}: $*"
	exit 1
}

# Prints the calling script's opening comment.
usage() {
	sed -n '4,/^[^#]/s/^# \?//p' "$0"
}

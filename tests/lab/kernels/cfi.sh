# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
#
# A small 6.12 that panics when a function is called through a pointer of another type, as a probe
# with a wrong prototype would be. It has no debugfs.

# shellcheck disable=SC2034
make_flags=(CC=clang-19)
from_source machine cfi

# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
#
# A small 6.12 with KASAN, lockdep, kmemleak and fault injection.

from_source machine scenarios debug

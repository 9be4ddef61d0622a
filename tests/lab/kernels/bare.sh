# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
#
# A small 6.12 with neither kprobes nor procfs.

from_source machine bare

#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# Sourced by dracut before udev starts and before rd.driver.pre is acted on.

[ -e /proc/vmcore ] || modprobe -b cmdrec || warn "cmdrec did not load; booting without it"

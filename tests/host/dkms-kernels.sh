# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
#
# Which kernels DKMS builds the module for, going by their names.

# verdict RELEASE: as DKMS decides it.
verdict() {
	# shellcheck disable=SC2016
	bash -c '. "$0"; [[ $1 =~ $BUILD_EXCLUSIVE_KERNEL ]] && echo built || echo skipped' \
		"$ROOT/packaging/dkms/dkms.conf.in" "$1"
}

for release in 6.1.0-59-amd64 6.12.0-55.9.1.el10_0.x86_64 7.0.0 10.0.1 5.14.0-427.el9.x86_64 \
	5.14.0-427.13.1.el9_4.x86_64+rt 5.14.0-430.el9.aarch64+64k 5.14.0-503.11.1.el9_5.x86_64 \
	5.14.0-1002.el9.x86_64; do
	assert_eq "$release is built" built "$(verdict $release)"
done
for release in 6.0.19 5.10.0-30-amd64 5.14.0-70.13.1.el9_0.x86_64 5.14.0-362.427.1.el9_3.x86_64 \
	5.14.0-426.el9.x86_64 5.14.0-1054-oem 5.14.21-150500.55-default 4.18.0-553.el8_10.x86_64 \
	5.15.0-500.1.el9uek.x86_64; do
	assert_eq "$release is skipped" skipped "$(verdict $release)"
done

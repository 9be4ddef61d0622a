# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash disable=SC2016
#
# The initramfs follows DKMS, in whichever order a kernel's packages arrive. Needs no boot.

# listing [IMAGE]
listing() {
	in_root "lsinitramfs ${1:-/boot/initrd.img-$RELEASE}"
}

# assert_left_out NAME: an image that cannot be listed ends the test.
assert_left_out() {
	local files

	files=$(listing)
	assert_no_match "$1" cmdrec "$files"
}

# mock NAME LINE: a program in /srv/mock.
mock() {
	printf '#!/bin/sh\n%s\n' "$2" | install -D /dev/stdin "$GUEST/srv/mock/$1"
}

new_root
version=$(dpkg-deb -f "$BUILD"/cmdrec-dkms_*.deb Version)
headers=$GUEST/lib/modules/$RELEASE/build
mv "$headers" "$headers.away"
in_root 'dpkg -i /srv/cmdrec-dkms_*.deb && update-initramfs -u' >install.log 2>&1
assert_left_out "without headers, the initramfs is made without cmdrec"

mv "$headers.away" "$headers"
in_root "run-parts --arg=$RELEASE /etc/kernel/header_postinst.d" >headers.log 2>&1
assert_match "headers that come late bring it in" 'dkms/cmdrec\.ko' "$(listing)"
order=$(in_root "unmkinitramfs /boot/initrd.img-$RELEASE /tmp/i; cat /tmp/i/scripts/init-top/ORDER")
assert_match "its boot script is the first" 00-cmdrec "${order%%$'\n'*}"

in_root "dkms uninstall cmdrec/$version -k $RELEASE" >dkms.log 2>&1
assert_left_out "dkms uninstall takes it out"

rm "$GUEST/boot/initrd.img-$RELEASE"
in_root "run-parts --arg=$RELEASE /etc/kernel/postinst.d" >kernel.log 2>&1
assert_match "a new kernel's first initramfs has it" 'dkms/cmdrec\.ko' "$(listing)"
kdump=$(listing "/var/lib/kdump/initrd.img-$RELEASE")
assert_match "kdump's initramfs is made" 'virtio_scsi\.ko' "$kdump"
assert_no_match "without cmdrec" cmdrec "$kdump"

# The kernel's own package is configured again, as when it is new, and this time the build fails.
cp "$GUEST/lib/modules/$RELEASE/updates/dkms/cmdrec.ko" "$GUEST/srv"
in_root "dkms remove cmdrec/$version -k $RELEASE" >>dkms.log 2>&1
rm "$GUEST/boot/initrd.img-$RELEASE"
sed -i '1i #error "no such kernel was foreseen"' "$GUEST/usr/src/cmdrec-$version/module/cmdrec_features.c"
assert "a build that fails does not fail the kernel's installation" \
	in_root "dpkg-reconfigure linux-image-$RELEASE >/srv/failed.log 2>&1"
assert_match "which gets its initramfs" 'virtio_scsi\.ko' "$(listing)"
assert_left_out "without cmdrec"
assert_match "a warning says so, after the compiler's reason" \
	"no such kernel was foreseen.*Linux $RELEASE will boot WITHOUT" "$(tr -d '\n' <"$GUEST/srv/failed.log")"

# A newer kernel, for 32 bits. The module that was compiled above serves again.
other=$GUEST/lib/modules/9.0.0-1-686
put "$other/build/.config" CONFIG_TRACEPOINTS=y CONFIG_BLOCK=y
mkdir "$other/build/include"
touch "$GUEST/boot/config-${other##*/}"
put "$GUEST/etc/dkms/cmdrec-$version-$RELEASE.conf" 'MAKE[0]="cp /srv/cmdrec.ko ."' CLEAN=true
assert "a kernel that cannot have it does not fail a reinstallation" \
	in_root 'dpkg -i /srv/cmdrec-dkms_*.deb'
assert_match "and one that is neither running nor newest keeps it" 'dkms/cmdrec\.ko' "$(listing)"
rm -r "$other" "$GUEST/boot/config-${other##*/}"

# As the real one does when /boot is full. update-initramfs is not in this PATH.
mock dracut 'rm -f "$3"; exit 1'
mock depmod :
assert_match "a failure of dracut is reported" 'out of date' \
	"$(in_root "PATH=/srv/mock:/usr/bin /usr/src/cmdrec-$version/refresh-initramfs $RELEASE" 2>&1)"
assert "and leaves the initramfs" test -s "$GUEST/boot/initrd.img-$RELEASE"

mock rmmod 'echo unloaded'
mock ischroot false
postrm='PATH=/srv/mock:$PATH /var/lib/dpkg/info/cmdrec-dkms.postrm remove'
mkdir -p "$GUEST/sys/module/cmdrec"
mock uname "echo $RELEASE"
assert_eq "removal unloads the module" unloaded "$(in_root "$postrm")"
mock uname 'echo 6.99.0-host'
assert_eq "but not that of a container's host" "done" "$(in_root "$postrm; echo done")"
rm -r "$GUEST/sys/module"

in_root 'dpkg -r cmdrec-dkms' >remove.log 2>&1
assert_left_out "removing the package takes it out"

mkdir "$GUEST/srv/source"
cp -r "$ROOT"/{Kbuild,Makefile,include,module,packaging} "$GUEST/srv/source"
in_root "cd /srv/source; make install-dkms; dkms add cmdrec/$version; make uninstall" >make.log 2>&1
assert "make uninstall leaves DKMS nothing to trip over" test ! -e "$GUEST/var/lib/dkms/cmdrec"

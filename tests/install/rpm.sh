# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash disable=SC2016
#
# The RPM packages pass rpmlint, and their scripts drive DKMS, dracut and kernel-install. The root is
# Debian's, with those three in it, so dependencies are not checked.

listing() {
	in_root "lsinitrd /boot/initramfs-$RELEASE.img"
}

# What Red Hat's kernel package runs, in order: the hooks, of which a later one calls dracut.
add_kernel() {
	in_root "rm -f /boot/initramfs-$RELEASE.img
		/usr/lib/kernel/install.d/40-cmdrec.install add $RELEASE
		dracut --quiet /boot/initramfs-$RELEASE.img $RELEASE" 2>&1
}

for package in dkms tools; do
	assert "rpmlint has no error or warning on cmdrec-$package" \
		rpmlint --strict -c "$ROOT/packaging/rpm/rpmlint.toml" "$BUILD/cmdrec-$package"-*.rpm \
		"$BUILD/rpm/$package"/SRPMS/*.rpm
done

new_root
version=$(rpm -q --queryformat '%{VERSION}' "$BUILD"/cmdrec-dkms-*.rpm)
in_root "dpkg -P kdump-tools && apt-get install -y /srv/dracut/*.deb
	mv /boot/initrd.img-$RELEASE /boot/initramfs-$RELEASE.img" >dracut.log 2>&1

in_root 'rpm -i --nodeps /srv/cmdrec-*.rpm' >install.log 2>&1
files=$(listing)
assert_match "installing builds the module, and dracut takes it in" 'dkms/cmdrec\.ko' "$files"
assert_match "with what loads it" 'cmdrec.*\.(sh|conf|service)$' "$files"
assert_match "the tools run" " $version\$" "$(in_root 'cmdrec-dump --version')"
assert_eq "the services are enabled" 'enabled enabled enabled' \
	"$(in_root 'systemctl is-enabled cmdrec-{watch,kdump,previous}' | xargs)"
files=$(in_root "IN_KDUMP=1 dracut --quiet /tmp/kdump.img $RELEASE && lsinitrd /tmp/kdump.img")
assert_no_match "kdump's initramfs goes without it" cmdrec "$files"

cp "$GUEST/lib/modules/$RELEASE/updates/dkms/cmdrec.ko" "$GUEST/srv"
in_root "dkms remove cmdrec/$version -k $RELEASE" >dkms.log 2>&1
put "$GUEST/etc/dkms/cmdrec.conf" 'MAKE[0]=false' CLEAN=true
output=$(add_kernel)
assert_match "a build that fails for a new kernel gives a warning" 'will boot WITHOUT' "$output"
assert_match "and the kernel gets its initramfs" 'virtio_scsi\.ko' "$(listing)"

put "$GUEST/etc/dkms/cmdrec.conf" 'MAKE[0]="cp /srv/cmdrec.ko ."' CLEAN=true
add_kernel >kernel.log
assert_match "one that succeeds is in the first initramfs" 'dkms/cmdrec\.ko' "$(listing)"

in_root 'rpm -e cmdrec-dkms cmdrec-tools && rm /etc/dkms/cmdrec.conf' >remove.log 2>&1
files=$(listing)
assert_no_match "removal takes it out" cmdrec "$files"
assert_silent "and leaves nothing" find "$GUEST"/{etc,usr,var/lib/dkms} -name '*cmdrec*'

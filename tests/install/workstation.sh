# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
#
# cmdrec-tools installs alone, and reads the dump that boots.sh left.

boots=$RESULTS/install/boots
tools=$(echo "$BUILD"/cmdrec-tools_*.deb)
version=$(dpkg-deb -f "$tools" Version)

apt_sources bookworm | mmdebstrap --quiet --variant=apt --include="$tools" --include=crash \
	--hook-dir=/usr/share/mmdebstrap/hooks/file-mirror-automount bookworm "$GUEST" -
packages=$(in_root "dpkg-query -W -f '\${Package}\n'")
assert_no_match "it brings in no DKMS, compiler or kernel" '^(dkms|gcc|linux-.*)$' "$packages"
for tool in cmdrec-dump cmdrec-replay; do
	assert_match "$tool has the package's version" " $version\$" "$(in_root "$tool --version")"
done

cp "$boots"/triage/{dump,dmesg}.* "$GUEST/srv"
cp "$("$LAB/fetch" vmlinux 6.1)/vmlinux" "$GUEST/srv"
assert_same "cmdrec-dump gives the triage that the service saved" \
	"$boots/triage/cmdrec-triage.txt" <(in_root 'TZ=UTC cmdrec-dump --triage /srv/dump.*')
assert_match "crash finds the extension by its bare name" 'FIRST FAILURE.*nvme0n1' \
	"$(in_root 'printf "%s\n" "extend cmdrec.so" "cmdrec --triage" exit |
		crash -s /srv/vmlinux /srv/dump.*' 2>&1)"

# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
#
# Downloads from any Debian suite, verified by apt, without root and without touching the
# machine's own source lists.

# apt_mirror LABEL: the mirror that this machine uses for the archive with that label.
apt_mirror() {
	# shellcheck disable=SC2016
	apt-get indextargets --format '$(REPO_URI)' 'Identifier: Packages' "Label: $1" | sed -n 1p
}

apt_sources() {
	local suite=$1 main security
	local deb='deb [arch=amd64 signed-by=/usr/share/keyrings/debian-archive-keyring.gpg]'

	main=$(apt_mirror Debian)
	security=$(apt_mirror Debian-Security)
	[[ $main ]] || die "apt knows no Debian mirror; run 'sudo apt-get update' first"
	echo "$deb $main $suite main"
	if [[ $security && $suite != *-backports ]]; then
		echo "$deb $security $suite-security main"
	fi
}

# apt_use SUITE: points the functions below at SUITE, with fresh indexes under $SCRATCH.
apt_use() {
	local dir=$SCRATCH/apt-$1

	mkdir -p "$dir/lists/partial"
	apt_sources "$1" >"$dir/sources.list"
	apt_options=(-qq -o "Dir::Etc::SourceList=$dir/sources.list" -o Dir::Etc::SourceParts=-
		-o "Dir::State::Lists=$dir/lists" -o Dir::State::Status=/dev/null
		-o "Dir::Cache=$dir" -o Dir::Cache::pkgcache=pkgcache.bin
		-o Acquire::Languages=none -o Acquire::Retries=3 -o "APT::Sandbox::User=$(id -un)")
	apt-get "${apt_options[@]}" --error-on=any update
}

# apt_depends PACKAGE REGEX: those of PACKAGE's dependencies that match.
apt_depends() {
	apt-cache "${apt_options[@]}" -q=0 depends "$1" | sed -n 's/^ *|\?Depends: //p' |
		grep -E "$2" || die "$1 depends on nothing like $2"
}

# apt_download PACKAGE: prints the path of its .deb.
apt_download() {
	note "  downloading $1"
	(cd "$SCRATCH" && apt-get "${apt_options[@]}" download "$1" >&2)
	echo "$SCRATCH/$1"_*.deb
}

# apt_unpack DIR PACKAGE...
apt_unpack() {
	local dir=$1 package deb

	for package in "${@:2}"; do
		deb=$(apt_download "$package")
		dpkg-deb -x "$deb" "$dir"
		rm "$deb"
	done
}

# apt_extract PACKAGE GLOB: streams the one file that matches to standard output.
apt_extract() {
	local deb

	deb=$(apt_download "$1")
	# tar leaves as soon as it has the file, which dpkg-deb takes for an error.
	tar -xO --wildcards --occurrence "$2" < <(dpkg-deb --fsys-tarfile "$deb" 2>/dev/null)
	rm "$deb"
}

# apt_linux_source TAR_ARGUMENT...: unpacks Debian's source of Linux 6.12, or some of it.
apt_linux_source() {
	apt_extract linux-source-6.12 '*/linux-source-6.12.tar.xz' | xz -dc -T0 | tar -x "$@"
}

# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
#
# How a guest sees the host's files: all of them read-only, and $RESULTS to write to. 9p needs no
# daemon and survives a suspend. Enterprise and cloud kernels lack it, and get virtiofs.
# shellcheck disable=SC2154

share_by_9p() {
	local share=local,security_model=none,multidevs=remap

	qemu+=(-virtfs "$share,mount_tag=host,path=/,readonly=on"
		-virtfs "$share,mount_tag=results,path=$RESULTS")
}

# serve_directory TAG DIRECTORY OPTION...: the daemon ends when QEMU does. A socket's path must be
# short, so it is not in $JOB.
serve_directory() {
	local dir libs socket=$sockets/$1

	dir=$("$LAB/fetch" virtiofsd)
	libs=$dir/usr/lib/x86_64-linux-gnu
	"$libs/ld-linux-x86-64.so.2" --library-path "$libs" "$dir/usr/libexec/virtiofsd" \
		--socket-path "$socket" --shared-dir "$2" --sandbox none --no-announce-submounts \
		--log-level error "${@:3}" >>"$JOB/virtiofsd.log" 2>&1 &
	daemons+=($!)
	until [[ -S $socket ]]; do
		kill -0 $! || die "virtiofsd did not start: $(<"$JOB/virtiofsd.log")"
		sleep 0.05
	done
	qemu+=(-chardev "socket,id=$1,path=$socket" -device "vhost-user-fs-pci,chardev=$1,tag=$1")
}

# An emulator does not notice when the daemon writes to a page, and would go on running the code
# that was there before. It does notice when the guest clears the page.
share_by_virtiofs() {
	BASE_CMDLINE+=' init_on_alloc=1'
	sockets=$(mktemp -d)
	qemu+=(-object "memory-backend-memfd,id=ram,size=${memory}M" -machine memory-backend=ram)
	serve_directory host / --readonly --cache always
	serve_directory results "$RESULTS" --cache never
}

stop_sharing() {
	[[ -z ${sockets-} ]] || rm -rf "$sockets"
	[[ -z ${daemons-} ]] || kill "${daemons[@]}" 2>/dev/null || true
}

# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
#
# The module is built against 6.1's headers, edited to be those of other kernels. What they lack is
# done without, and what would make a probe misread its arguments stops the build.

kernel=$("$LAB/fetch" kernel 6.1)

# edit KERNEL HEADER SED_SCRIPT
edit() {
	local original

	original=$(find "$kernel"/usr/src/*/include -path "*/$2" | sed -n 1p)
	sed -E "$3" "$original" | install -D -m 644 /dev/stdin "$1/include/$2"
	! cmp -s "$original" "$1/include/$2" || die "$2 has nothing that matches $3"
}

# compile KERNEL OBJECT...: prints the compiler's errors, and then the objects that were made.
compile() {
	mkdir "$1/cmdrec"
	cp -rs "$ROOT"/{Kbuild,include,module} "$1/cmdrec"
	find "$1/cmdrec" -name '*.o' -delete
	"$kernel/kmake" -s -k M="$PWD/$1/cmdrec" NOSTDINC_FLAGS="-nostdinc -I$PWD/$1/include" \
		"${@:2}" 2>&1 || true
	find "$1/cmdrec" -name '*.o' -printf 'made %f\n'
}

edit early linux/libata.h /ATA_PFLAG_RESUMING/d
assert_eq 'a libata without ATA_PFLAG_RESUMING will do' 'made cmdrec_ata.o' \
	"$(compile early module/proto/cmdrec_ata.o)"

edit changed scsi/scsi_host.h '/eh_host_reset_handler\)/s/struct scsi_cmnd/struct Scsi_Host/'
edit changed trace/events/block.h '/completion, block_rq_complete,/,+2 s/blk_status_t/long/'
errors=$(compile changed module/proto/cmdrec_{scsi_eh,block}.o)
assert_match "a recovery handler with another argument is an error" \
	'error: passing argument 1 of .*eh_host_reset_handler' "$errors"
assert_match "so is such a tracepoint" \
	'error: passing argument 1 of .check_trace_callback_type_block_rq_complete' "$errors"
assert_no_match 'and neither probe is built' '^made ' "$errors"

edit old linux/version.h 's/(LINUX_VERSION_CODE) .*/\1 KERNEL_VERSION(5, 14, 0)/'
assert_match "a 5.14 without Red Hat's backports is refused in words" 'cmdrec needs Linux 6.1 or later' \
	"$(compile old module/cmdrec_alloc.o)"

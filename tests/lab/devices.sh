# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
#
# Turns a scenario's devices, each "TYPE [KEY=VALUE]...", into QEMU options in the array $qemu.
#
#   TYPE	scsi (virtio-scsi), sata, nvme, uas, usb (usb-storage), virtio (virtio-blk),
#		cdrom (SATA, empty)
#   serial=	default: the type in capitals and its index, as in SCSI0, SATA1, NVME0
#   bad=	the 512-byte sector that fails every read
#   throttle=	bytes written a second; one large write then holds up all that follow
#   size=	default 64M; the disk starts as zeros
#   multipath=	nvme: no turns native multipath off, for every controller in the guest
#
# Any other KEY=VALUE is passed to QEMU's -device. QEMU knows a drive by its type and index, as in
# virtio0, and a USB device by the same name.

declare -A device_count=()
sata_ports=0 usb_ports=0

# add_drive ID SIZE BAD_SECTOR THROTTLE
add_drive() {
	local image=$JOB/$1.img drive=if=none,id=$1,driver=raw,cache=unsafe,discard=unmap

	truncate -s "$2" "$image"
	drive+=,rerror=report,werror=report${4:+,throttling.bps-write=$4}
	if [[ $3 ]]; then
		drive+=,file.driver=blkdebug,file.image.filename=$image
		drive+=,file.inject-error.0.event=read_aio,file.inject-error.0.iotype=read
		drive+=,file.inject-error.0.errno=5,file.inject-error.0.sector=$3
	else
		drive+=,file.filename=$image
	fi
	qemu+=(-drive "$drive")
}

add_device() {
	local type=$1 index=${device_count[$1]:-0} word extra=
	local id=$type$index serial=${type^^}$index size=64M bad='' throttle='' multipath=yes

	device_count[$type]=$((index + 1))
	for word in "${@:2}"; do
		case $word in
		serial=* | size=* | bad=* | throttle=* | multipath=*) local "$word" ;;
		*) extra+=,$word ;;
		esac
	done

	[[ $type == cdrom ]] || add_drive "$id" "$size" "$bad" "$throttle"
	local disk=drive=$id,serial=$serial$extra

	case $type in
	scsi)
		((index)) || qemu+=(-device "virtio-scsi-pci,id=scsi")
		qemu+=(-device "scsi-hd,bus=scsi.0,scsi-id=$index,lun=0,$disk")
		;;
	sata) qemu+=(-device "ide-hd,bus=ide.$((sata_ports++)),$disk") ;;
	cdrom) qemu+=(-device "ide-cd,bus=ide.$((sata_ports++)),serial=$serial$extra") ;;
	nvme) add_nvme "$disk" "$multipath" ;;
	uas)
		add_usb "usb-uas,id=$id"
		qemu+=(-device "scsi-hd,bus=$id.0,scsi-id=0,lun=0,$disk")
		;;
	usb) add_usb "usb-storage,id=$id,$disk" ;;
	virtio) qemu+=(-device "virtio-blk-pci,$disk") ;;
	*) die "unknown device type '$type'" ;;
	esac
}

add_usb() {
	((usb_ports++)) || qemu+=(-device "qemu-xhci,id=xhci")
	qemu+=(-device "$1,bus=xhci.0")
}

# QEMU 10 always reports a controller as multipath-capable, so the driver has to decline.
add_nvme() {
	qemu+=(-device "nvme,$1")
	[[ $2 == yes ]] || cmdline+=' nvme_core.multipath=N'
}

# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
#
# Completion for cmdrec-dump and cmdrec-replay.

_cmdrec() {
	local word=$2 option=$3 choices

	# Bash makes three words of --option=value.
	if [[ $option == = ]]; then
		option=${COMP_WORDS[COMP_CWORD - 2]}
	elif [[ ${COMP_WORDS[COMP_CWORD]} == = ]]; then
		word=
	fi

	# --redact has a value only after =, and that is a list.
	[[ $option != --redact || $3 == = || ${COMP_WORDS[COMP_CWORD]} == = ]] || option=

	case $option in
	--redact)
		mapfile -t COMPREPLY < <(compgen -P "${word%"${word##*,}"}" \
			-W 'host serial process vendor log volume network' -- "${word##*,}")
		return
		;;
	-d | --device) choices=$(command ls /sys/class/{block,nvme,scsi_host,ata_port} 2>/dev/null |
		grep -v ':$') ;;
	--format) choices='text hex json csv bin pcapng html fio prometheus' ;;
	--clock) choices='wall dmesg relative' ;;
	--op) choices='read write flush discard trim other stall io-error' ;;
	*)
		[[ $word == -* ]] || return 0
		choices=$("$1" --help 2>/dev/null | sed -nE 's/^  (-., |    )(--[a-z-]+).*/\2/p')
		;;
	esac
	mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _cmdrec cmdrec-dump cmdrec-replay

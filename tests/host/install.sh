# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
#
# `make install` and `make uninstall` honour DESTDIR and PREFIX, and what they install agrees with
# the programs and the module.

stage=$OUT/stage
module=$("$LAB/build-module" 6.1)/cmdrec.ko
release=$(<"$("$LAB/fetch" kernel 6.1)/release")

stage_make() {
	make -s -C "$ROOT" O="${O:-build}" DESTDIR="$stage" MODULE="$module" "$@" >>make.log
}

staged() {
	(cd "$stage" && find . ! -type d | sort)
}

# options: the words of standard input that are long options, one to a line.
options() {
	sed 's/\\-/-/g' | grep -oE -- '--[a-z][a-z-]+' | sort -u
}

# complete_line WORD...: what the completion offers for the last word.
complete_line() (
	COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
	# shellcheck source=/dev/null
	. "$stage/usr/local/share/bash-completion/completions/$1"
	set +e
	trap - ERR
	_cmdrec "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
	printf '%s\n' "${COMPREPLY[@]}" | sort
)

stage_make install PREFIX=/opt/cmdrec
assert_eq "only the module is outside PREFIX" "./lib/modules/$release/updates/cmdrec.ko" \
	"$(staged | grep -v ^./opt/cmdrec/)"
assert_match "the units name PREFIX" '^ExecStart=/opt/cmdrec/bin/cmdrec-dump ' \
	"$(cat "$stage"/opt/cmdrec/lib/systemd/system/*.service)"
stage_make uninstall PREFIX=/opt/cmdrec
assert_silent "uninstall leaves no file" staged

stage_make install
assert "by default, the extension is where crash looks" \
	cmp "$BUILD/cmdrec.so" "$stage/usr/lib/crash/extensions/cmdrec.so"
assert_no_match "no placeholder is left" '@[A-Z_]+@' "$(grep -rIh @ "$stage")"

version=$(modinfo -F version "$module")
assert_match "debian/changelog has the module's version" "^cmdrec \($version\)" \
	"$(head -n 1 "$ROOT/debian/changelog")"

for tool in cmdrec-dump cmdrec-replay; do
	"$stage/usr/local/bin/$tool" --help | options >help
	assert_range "$tool --help lists options" 10 any "$(wc -l <help)"
	assert_subset "each is in its manual" \
		<(options <"$stage/usr/local/share/man/man8/$tool.8") help
	assert_same "they are what it completes" help <(complete_line "$tool" --)
done
assert_eq "a format completes" $'pcapng\nprometheus' "$(complete_line cmdrec-dump --format p)"
assert_eq "also after =" dmesg "$(complete_line cmdrec-dump --clock = d)"

for parameter in $(modinfo -p "$module" | cut -d : -f 1); do
	assert "cmdrec(4) describes $parameter" grep -q "^\*$parameter\*=" "$ROOT/man/cmdrec.4.scd"
done

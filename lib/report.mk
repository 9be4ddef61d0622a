# SPDX-License-Identifier: GPL-2.0-or-later
#
# The compiler does not report what the assembler includes.

$(O)/lib/format/html.o $(O)/san/lib/format/html.o $(O)/fuzz/lib/format/html.o: $(wildcard lib/format/report/*)

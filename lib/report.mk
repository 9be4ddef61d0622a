# SPDX-License-Identifier: GPL-2.0-or-later
#
# The compiler does not report what the assembler includes.

$(O)/lib/html.o $(O)/san/lib/html.o $(O)/fuzz/lib/html.o: $(wildcard lib/report/*)

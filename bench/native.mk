# SPDX-License-Identifier: GPL-2.0-or-later
#
# The native benchmark runs the module's own sources in the rig of tests/rig.mk.

$(O)/bench-native: private LDLIBS = -pthread

# This file is read before the one that sets RIG_OBJECTS.
.SECONDEXPANSION:
$(O)/bench-native: $(O)/rig/bench/native.o $(O)/rig/bench/native-lines.o $$(RIG_OBJECTS)
	$(link)

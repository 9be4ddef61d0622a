# SPDX-License-Identifier: GPL-2.0-or-later
#
# Installing and packaging; see docs/install.md.

PREFIX	?= /usr/local
UNITDIR	?= $(PREFIX)/lib/systemd/system
# crash, dracut and initramfs-tools never look in /usr/local.
HOOK_PREFIX ?= $(patsubst /usr/local,/usr,$(PREFIX))
CRASH_DIR ?= $(HOOK_PREFIX)/lib/crash/extensions

ITOOLS_DIR = $(HOOK_PREFIX)/share/initramfs-tools
DRACUT_DIR = $(HOOK_PREFIX)/lib/dracut/modules.d/10cmdrec
DKMS_DIR   = $(HOOK_PREFIX)/src/cmdrec-$(VERSION)
BASH_DIR   = $(PREFIX)/share/bash-completion/completions

# Each entry is MODE:SOURCE:DESTINATION. A SOURCE that ends in .in has its @NAMES@ filled in.
TOOLS_FILES = \
	755:$(O)/cmdrec-dump:$(PREFIX)/bin/cmdrec-dump \
	755:$(O)/cmdrec-replay:$(PREFIX)/bin/cmdrec-replay \
	644:$(O)/cmdrec.so:$(CRASH_DIR)/cmdrec.so \
	644:$(O)/man/cmdrec.4:$(PREFIX)/share/man/man4/cmdrec.4 \
	644:$(O)/man/cmdrec-dump.8:$(PREFIX)/share/man/man8/cmdrec-dump.8 \
	644:$(O)/man/cmdrec-replay.8:$(PREFIX)/share/man/man8/cmdrec-replay.8 \
	644:packaging/completion.bash:$(BASH_DIR)/cmdrec-dump \
	644:packaging/completion.bash:$(BASH_DIR)/cmdrec-replay \
	644:packaging/prometheus/alerts.yml:$(PREFIX)/share/cmdrec/prometheus-alerts.yml \
	755:packaging/triage-dumps:$(PREFIX)/libexec/cmdrec/triage-dumps \
	755:packaging/save-previous:$(PREFIX)/libexec/cmdrec/save-previous \
	644:packaging/systemd/cmdrec-previous.service.in:$(UNITDIR)/cmdrec-previous.service \
	644:packaging/systemd/cmdrec-kdump.service.in:$(UNITDIR)/cmdrec-kdump.service \
	644:packaging/systemd/cmdrec-watch.service.in:$(UNITDIR)/cmdrec-watch.service

BOOT_FILES = \
	755:packaging/initramfs-tools/hook:$(ITOOLS_DIR)/hooks/cmdrec \
	755:packaging/initramfs-tools/init-top:$(ITOOLS_DIR)/scripts/init-top/00-cmdrec \
	755:packaging/dracut/module-setup.sh:$(DRACUT_DIR)/module-setup.sh \
	755:packaging/dracut/load-cmdrec.sh:$(DRACUT_DIR)/load-cmdrec.sh \
	644:packaging/dracut/cmdrec-first.conf:$(DRACUT_DIR)/cmdrec-first.conf \
	644:packaging/systemd/load-cmdrec.conf:$(UNITDIR)/multi-user.target.d/load-cmdrec.conf

MODULE_SOURCES = $(filter-out %.mod.c,$(wildcard include/*.h module/*.[ch] module/*/*.[ch]))

DKMS_FILES = \
	644:packaging/dkms/dkms.conf.in:$(DKMS_DIR)/dkms.conf \
	755:packaging/dkms/refresh-initramfs:$(DKMS_DIR)/refresh-initramfs \
	755:packaging/dkms/build-module.in:$(PREFIX)/libexec/cmdrec/build-module \
	755:packaging/dkms/debian-hook.in:/etc/kernel/postinst.d/cmdrec \
	755:packaging/dkms/debian-hook.in:/etc/kernel/header_postinst.d/cmdrec \
	755:packaging/dkms/kernel-install.in:$(HOOK_PREFIX)/lib/kernel/install.d/40-cmdrec.install \
	$(foreach file,Kbuild $(MODULE_SOURCES),644:$(file):$(DKMS_DIR)/$(file))

field = $(foreach entry,$(2),$(word $(1),$(subst :, ,$(entry))))
fill_in = sed $(foreach name,PREFIX UNITDIR VERSION,-e 's|@$(name)@|$($(name))|g')
contents = $(if $(filter %.in,$(1)),$(fill_in),cat) <$(1)

define install_file
$(Q)$(call contents,$(call field,2,$(1))) | \
	install -D -m $(call field,1,$(1)) /dev/stdin '$(DESTDIR)$(call field,3,$(1))'
@printf '  %-7s %s\n' INSTALL '$(DESTDIR)$(call field,3,$(1))'

endef

install_files = $(foreach entry,$(1),$(call install_file,$(entry)))

.PHONY: man install install-tools install-module install-boot install-dkms uninstall
.PHONY: deb rpm rpm-dkms rpm-tools check-install

man: $(patsubst %.scd,$(O)/%,$(wildcard man/*.scd))

$(O)/man/%: man/%.scd man/selection.inc include/cmdrec_version.h
	$(call say,SCDOC)
	$(Q)$(fill_in) -e '/^@SELECTION@/{r man/selection.inc' -e 'd}' $< | scdoc >$@

install: install-module install-boot install-tools
ifeq ($(DESTDIR),)
	@echo "To record now:         modprobe cmdrec"
	@echo "To record from boot:   update-initramfs -u, or dracut --force"
	@echo "To save each incident: systemctl enable --now cmdrec-watch cmdrec-kdump cmdrec-previous"
endif

install-tools: $(call field,2,$(TOOLS_FILES))
	$(call install_files,$(TOOLS_FILES))

# MODULE=FILE installs one that is already built.
install-module: $(if $(MODULE),,module)
	$(Q)DESTDIR='$(DESTDIR)' packaging/module-tree add '$(or $(MODULE),cmdrec.ko)'

install-boot:
	$(call install_files,$(BOOT_FILES))

install-dkms: $(call field,2,$(DKMS_FILES))
	$(call install_files,$(DKMS_FILES))

# While DKMS knows of a module whose source is gone, it fails for every new kernel.
uninstall:
ifeq ($(DESTDIR),)
	$(Q)[ ! -d /var/lib/dkms/cmdrec/$(VERSION) ] || dkms remove cmdrec/$(VERSION) --all
endif
	$(Q)rm -f $(patsubst %,'$(DESTDIR)%',$(call field,3,$(TOOLS_FILES) $(BOOT_FILES) $(DKMS_FILES)))
	$(Q)rm -rf $(patsubst %,'$(DESTDIR)%',$(PREFIX)/libexec/cmdrec $(PREFIX)/share/cmdrec \
		$(DRACUT_DIR) $(DKMS_DIR))
	$(Q)DESTDIR='$(DESTDIR)' packaging/module-tree remove

PACKAGED = COPYING Kbuild Makefile README.md crash-ext docs include lib man module packaging tools

# dpkg-buildpackage writes to the parent of the tree that it builds, so it is given a copy.
deb:
	$(Q)rm -rf $(O)/deb $(O)/cmdrec-*.deb
	$(Q)mkdir -p $(O)/deb/cmdrec
	$(Q)cp -r $(PACKAGED) debian $(O)/deb/cmdrec
	$(Q)cd $(O)/deb/cmdrec && env -u MAKEFLAGS -u MAKELEVEL -u O \
		dpkg-buildpackage -b --no-sign --ignore-builtin-builddeps
	$(Q)cp $(O)/deb/cmdrec-dkms_*.deb $(O)/deb/cmdrec-tools_*.deb $(O)
	@ls $(O)/cmdrec-*.deb

PACKAGER ?= $(shell sed -n 's/^Maintainer: //p' debian/control)
RPM_DATE = $(shell LC_ALL=C date -u '+%a %b %d %Y' \
	-d "$$(sed -n '/^ -- /{s/.*>  //p;q}' debian/changelog)")

rpm: rpm-dkms rpm-tools

# On Debian, rpm knows of no installed package, so it cannot check what the build requires. Nor
# does it move the symbols to a package of their own.
ifneq ($(wildcard /etc/debian_version),)
RPMBUILD = LDFLAGS=-s rpmbuild --nodeps
endif
RPMBUILD ?= rpmbuild

rpm-dkms rpm-tools: rpm-%:
	$(Q)rm -rf $(O)/rpm/$* $(O)/cmdrec-$*-*.rpm
	$(Q)mkdir -p $(O)/rpm/$*/SOURCES
	$(Q)tar -czf $(O)/rpm/$*/SOURCES/cmdrec-$(VERSION).tar.gz --owner=0 --group=0 \
		--exclude='*.o' --exclude='.*' --transform 's|^|cmdrec-$(VERSION)/|' $(PACKAGED)
	$(Q)$(fill_in) -e 's|@DATE@|$(RPM_DATE)|' packaging/rpm/cmdrec-$*.spec.in \
		>$(O)/rpm/$*/cmdrec-$*.spec
	$(Q)env -u MAKEFLAGS -u MAKELEVEL -u O $(RPMBUILD) -ba \
		--define 'packager $(PACKAGER)' --define '_topdir $(abspath $(O))/rpm/$*' \
		$(O)/rpm/$*/cmdrec-$*.spec
	$(Q)cp $(O)/rpm/$*/RPMS/*/cmdrec-$*-$(VERSION)-*.rpm $(O)
	@ls $(O)/cmdrec-$*-*.rpm

check-install:
	$(Q)scripts/deps build check install
	$(Q)$(MAKE) deb rpm tools
	$(Q)O=$(O) tests/install/run

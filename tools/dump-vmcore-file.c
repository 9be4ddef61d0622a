// SPDX-License-Identifier: GPL-2.0-or-later
/* Opens a kernel dump, and reads its physical memory. */
#include <elf.h>
#include <fcntl.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "vmcore.h"

#define HEADERS_MIN 8192
#define TABLE_SPAN  ((uint64_t)CMDREC_ENTRIES * CMDREC_PAGE)

static enum cmdrec_status check_elf(struct cmdrec_vmcore *core, struct cmdrec_error *err)
{
	Elf64_Ehdr header;

	core->elf = pread(core->fd, &header, sizeof(header), 0) == sizeof(header) &&
		    !memcmp(header.e_ident, ELFMAG, SELFMAG);
	if (!core->elf)
		return CMDREC_DONE;
	if (header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_ident[EI_DATA] != ELFDATA2LSB)
		return cmdrec_fail(
			err, CMDREC_FAILED,
			"an ELF file, but not the vmcore of a 64-bit little-endian kernel");
	if (header.e_type != ET_CORE)
		return cmdrec_fail(err, CMDREC_FAILED,
				   "an ELF program or library, not a vmcore; give the dump itself");
	return CMDREC_DONE;
}

static enum cmdrec_status unreadable(const struct cmdrec_vmcore *core, struct cmdrec_error *err)
{
	return cmdrec_fail(err, CMDREC_FAILED,
			   "the dump is cut or damaged, and cannot be opened: %s",
			   kdump_get_err(core->kdump) ?: "it has no pages");
}

static enum cmdrec_status open_kdump(struct cmdrec_vmcore *core, struct cmdrec_error *err)
{
	kdump_attr_t pages = { .type = KDUMP_BITMAP };
	kdump_ctx_t *kdump = core->kdump = kdump_new();
	const char *release;

	if (!kdump)
		return cmdrec_fail(err, CMDREC_FAILED, "out of memory");
	/* A mapping of a cut file would end in SIGBUS. */
	if (kdump_set_number_attr(kdump, KDUMP_ATTR_FILE_MMAP_POLICY, KDUMP_MMAP_NEVER) ||
	    kdump_open_fd(kdump, core->fd))
		return unreadable(core, err);
	if (kdump_get_string_attr(kdump, "linux.vmcoreinfo.lines.OSRELEASE", &release))
		return cmdrec_fail(
			err, CMDREC_FAILED,
			"no VMCOREINFO note: it is cut, or the core of a program and not a vmcore");
	/* An ELF dump leaves runs of zeros out, where a compressed one stores them. */
	if (kdump_set_number_attr(kdump, KDUMP_ATTR_ZERO_EXCLUDED, core->elf) ||
	    kdump_get_number_attr(kdump, KDUMP_ATTR_PAGE_SIZE, &core->page_size) ||
	    kdump_get_typed_attr(kdump, KDUMP_ATTR_FILE_PAGEMAP, &pages))
		return unreadable(core, err);
	core->pages = pages.val.bitmap;
	return CMDREC_DONE;
}

/* This reads the kernel's image, without which a cut dump can still be salvaged. */
static enum cmdrec_status learn_translation(struct cmdrec_vmcore *core, struct cmdrec_error *err)
{
	if (!kdump_set_string_attr(core->kdump, KDUMP_ATTR_OSTYPE, "linux") &&
	    !kdump_get_addrxlat(core->kdump, &core->xlat, &core->system))
		return CMDREC_DONE;
	return core->cut ? CMDREC_DONE : unreadable(core, err);
}

enum cmdrec_status cmdrec_vmcore_open(struct cmdrec_vmcore *core, const char *path,
				      struct cmdrec_error *err)
{
	off_t given, size; /* a flattened dump's copy is as long as its offsets say */

	*core = (struct cmdrec_vmcore){ .fd = open(path, O_RDONLY | O_CLOEXEC) };
	if (core->fd < 0)
		return cmdrec_fail(err, CMDREC_FAILED, "%m");
	given = lseek(core->fd, 0, SEEK_END);
	if (cmdrec_vmcore_unflatten(core, err) || check_elf(core, err))
		return CMDREC_FAILED;
	size = lseek(core->fd, 0, SEEK_END);
	if (size < HEADERS_MIN)
		return cmdrec_fail(err, CMDREC_FAILED, "the dump is cut within its headers");

	if (open_kdump(core, err))
		return CMDREC_FAILED;
	cmdrec_vmcore_measure(core, size);
	if (core->elf)
		core->size = MIN(core->size, (uint64_t)given);
	return learn_translation(core, err);
}

uint64_t cmdrec_vmcore_translate(struct cmdrec_vmcore *core, uint64_t address)
{
	addrxlat_fulladdr_t full = { .addr = address, .as = ADDRXLAT_KVADDR };
	addrxlat_status status;

	if (!core->system || address / TABLE_SPAN == core->lost_table)
		return CMDREC_NO_ADDRESS;
	status = addrxlat_fulladdr_conv(&full, ADDRXLAT_MACHPHYSADDR, core->xlat, core->system);
	/* Failing to read a table is slow, and its other pages would fail alike. */
	if (status != ADDRXLAT_OK && status != ADDRXLAT_ERR_NOTPRESENT)
		core->lost_table = address / TABLE_SPAN;
	return status ? CMDREC_NO_ADDRESS : full.addr;
}

bool cmdrec_vmcore_physical(const struct cmdrec_vmcore *core, uint64_t address, void *buf,
			    size_t size)
{
	return address < core->cut_at &&
	       !kdump_read(core->kdump, KDUMP_MACHPHYSADDR, address, buf, &size);
}

bool cmdrec_vmcore_peek(void *core, uint64_t address, void *page)
{
	return cmdrec_vmcore_physical(core, cmdrec_vmcore_translate(core, address), page,
				      CMDREC_PAGE);
}

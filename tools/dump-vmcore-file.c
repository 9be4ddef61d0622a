// SPDX-License-Identifier: GPL-2.0-or-later
/* Opens a kernel dump, and reads its physical memory. */
#include <elf.h>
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

	if (!kdump)
		return cmdrec_fail(err, CMDREC_FAILED, "out of memory");
	/* A mapping of a cut file would end in SIGBUS. */
	if (kdump_set_number_attr(kdump, KDUMP_ATTR_FILE_MMAP_POLICY, KDUMP_MMAP_NEVER) ||
	    kdump_open_fd(kdump, core->fd))
		return unreadable(core, err);
	/* An ELF dump leaves runs of zeros out, where a compressed one stores them. */
	if (kdump_set_number_attr(kdump, KDUMP_ATTR_ZERO_EXCLUDED, core->elf) ||
	    kdump_get_number_attr(kdump, KDUMP_ATTR_PAGE_SIZE, &core->page_size) ||
	    kdump_get_typed_attr(kdump, KDUMP_ATTR_FILE_PAGEMAP, &pages))
		return unreadable(core, err);
	core->pages = pages.val.bitmap;
	return CMDREC_DONE;
}

static bool has_attribute(const struct cmdrec_vmcore *core, const char *key)
{
	const char *value;

	return !kdump_get_string_attr(core->kdump, key, &value);
}

/* QEMU's compressed dumps name no machine, but VMCOREINFO has lines that only one kind writes. */
static void name_architecture(struct cmdrec_vmcore *core)
{
	if (has_attribute(core, KDUMP_ATTR_ARCH_NAME))
		return;
	if (has_attribute(core, "linux.vmcoreinfo.lines.NUMBER(phys_base)"))
		kdump_set_string_attr(core->kdump, KDUMP_ATTR_ARCH_NAME, KDUMP_ARCH_X86_64);
	else if (has_attribute(core, "linux.vmcoreinfo.lines.NUMBER(kimage_voffset)"))
		kdump_set_string_attr(core->kdump, KDUMP_ATTR_ARCH_NAME, KDUMP_ARCH_AARCH64);
}

/* This reads the kernel's image, without which a cut dump can still be salvaged. */
static enum cmdrec_status learn_translation(struct cmdrec_vmcore *core, struct cmdrec_error *err)
{
	if (!has_attribute(core, "linux.vmcoreinfo.lines.OSRELEASE"))
		return cmdrec_vmcore_use_registers(core, err);
	name_architecture(core);
	if (!kdump_set_string_attr(core->kdump, KDUMP_ATTR_OSTYPE, "linux") &&
	    !kdump_get_addrxlat(core->kdump, &core->xlat, &core->system))
		return CMDREC_DONE;
	return core->cut ? CMDREC_DONE : unreadable(core, err);
}

enum cmdrec_status cmdrec_vmcore_open(struct cmdrec_vmcore *core, struct cmdrec_error *err)
{
	/* A flattened dump's copy is as long as its offsets say, which may be more than was given. */
	off_t size = lseek(core->fd, 0, SEEK_END);

	if (check_elf(core, err))
		return CMDREC_FAILED;
	if (size < HEADERS_MIN)
		return cmdrec_fail(err, CMDREC_FAILED, "the dump is cut within its headers");

	if (open_kdump(core, err))
		return CMDREC_FAILED;
	cmdrec_vmcore_measure(core, size);
	if (core->elf)
		core->size = MIN(core->size, core->given);
	return learn_translation(core, err);
}

uint64_t cmdrec_vmcore_translate(struct cmdrec_vmcore *core, uint64_t address)
{
	addrxlat_fulladdr_t full = { .addr = address, .as = ADDRXLAT_KVADDR };
	const struct cmdrec_paging paging = { cmdrec_vmcore_entry, core, 0 };
	addrxlat_status status;

	if (core->top_entry)
		return cmdrec_paging_follow(&paging, core->top_entry, core->address_bits, address);
	if (!core->system || address / TABLE_SPAN == core->lost_table)
		return CMDREC_NO_ADDRESS;
	status = addrxlat_fulladdr_conv(&full, ADDRXLAT_MACHPHYSADDR, core->xlat, core->system);
	/* Failing to read a table is slow, and its other pages would fail alike. */
	if (status != ADDRXLAT_OK && status != ADDRXLAT_ERR_NOTPRESENT)
		core->lost_table = address / TABLE_SPAN;
	return status ? CMDREC_NO_ADDRESS : full.addr;
}

/* libkdumpfile 0.5.1 to 0.5.4 can fault in the read after one of a page that was filtered out. */
static bool is_filtered_out(const struct cmdrec_vmcore *core, uint64_t address)
{
	kdump_addr_t page = address / core->page_size, next_held = page;

	return !core->elf && (kdump_bmp_find_set(core->pages, &next_held) || next_held != page);
}

bool cmdrec_vmcore_physical(const struct cmdrec_vmcore *core, uint64_t address, void *buf,
			    size_t size)
{
	return address < core->cut_at && !is_filtered_out(core, address) &&
	       !kdump_read(core->kdump, KDUMP_MACHPHYSADDR, address, buf, &size);
}

bool cmdrec_vmcore_entry(const void *core, uint64_t physical, uint64_t *entry)
{
	return cmdrec_vmcore_physical(core, physical, entry, sizeof(*entry));
}

bool cmdrec_vmcore_peek(void *core, uint64_t address, void *page)
{
	return cmdrec_vmcore_physical(core, cmdrec_vmcore_translate(core, address), page,
				      CMDREC_PAGE);
}

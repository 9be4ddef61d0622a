// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Finds the page tables in a dump that QEMU made of an x86-64 guest. Such a dump has no VMCOREINFO
 * note unless the guest had a vmcoreinfo device, but it always has each CPU's registers.
 *
 * The note's text is somewhere in the memory too, but so may be that of an earlier boot, with its
 * page tables and its cmdrec. The registers can only lead to the kernel that was running.
 */
#include <elf.h>
#include <string.h>

#include "vmcore.h"

#define CR0_PAGING	(1ULL << 31)
#define CR4_FIVE_LEVELS (1ULL << 12)

/* A kernel fills in the top-level entries for all of vmalloc space as it boots: 50 or more. */
#define KERNEL_ENTRIES_MIN 32

/* QEMU's QEMUCPUState, as far as it is needed. */
struct cpu_note {
	Elf64_Nhdr header;
	char name[8];
	uint32_t version, size;
	uint64_t registers[18];
	uint8_t segments[10][24];
	uint64_t cr[5];
} __attribute__((packed));

static bool is_kernel_table(const struct cmdrec_vmcore *core, uint64_t table)
{
	uint64_t entries[CMDREC_ENTRIES];
	unsigned int present = 0;

	if (!cmdrec_vmcore_physical(core, table, entries, sizeof(entries)))
		return false;
	for (size_t i = CMDREC_ENTRIES / 2; i < CMDREC_ENTRIES; i++)
		present += entries[i] & CMDREC_ENTRY_PRESENT;
	return present >= KERNEL_ENTRIES_MIN;
}

static bool take_tables(struct cmdrec_vmcore *core, const struct cpu_note *cpu)
{
	uint64_t table = cpu->cr[3] / CMDREC_PAGE * CMDREC_PAGE;

	if (!(cpu->cr[0] & CR0_PAGING))
		return false;
	/* With page table isolation, a CPU in user mode uses the page after the kernel's table. */
	if (!is_kernel_table(core, table))
		table &= ~(uint64_t)CMDREC_PAGE;
	if (!is_kernel_table(core, table))
		return false;
	core->top_entry = table | CMDREC_ENTRY_PRESENT;
	core->address_bits = cpu->cr[4] & CR4_FIVE_LEVELS ? 57 : 48;
	return true;
}

/* Moves *@at past QEMU's next note of a CPU, which it reads. False if none lies before @end. */
static bool next_cpu(const struct cmdrec_vmcore *core, uint64_t *at, uint64_t end,
		     struct cpu_note *cpu)
{
	while (*at < end && cmdrec_vmcore_bytes(core, *at, cpu, sizeof(*cpu))) {
		*at += sizeof(cpu->header) + roundup((uint64_t)cpu->header.n_namesz, 4) +
		       roundup((uint64_t)cpu->header.n_descsz, 4);
		if (cpu->header.n_namesz == sizeof("QEMU") &&
		    !memcmp(cpu->name, "QEMU", sizeof("QEMU")) && cpu->version == 1)
			return true;
	}
	return false;
}

enum cmdrec_status cmdrec_vmcore_use_registers(struct cmdrec_vmcore *core, struct cmdrec_error *err)
{
	uint64_t at = 0, end = 0;
	struct cpu_note cpu;
	bool by_qemu = false;

	cmdrec_vmcore_find_notes(core, &at, &end);
	while (next_cpu(core, &at, end, &cpu)) {
		if (take_tables(core, &cpu))
			return CMDREC_DONE;
		by_qemu = true;
	}
	if (!by_qemu)
		return cmdrec_fail(err, CMDREC_FAILED,
				   "no VMCOREINFO note: it is cut, the core of a program, "
				   "or of a guest that needs a vmcoreinfo device");
	if (core->cut)
		return cmdrec_fail(err, CMDREC_FAILED,
				   "the dump is cut, and what is left lacks the page tables");
	return cmdrec_fail(err, CMDREC_FAILED,
			   "the dump has no page tables of Linux: the guest was not running it, "
			   "or was dumped with paging, which can leave the kernel out");
}

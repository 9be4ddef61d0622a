// SPDX-License-Identifier: GPL-2.0-or-later
/* Opens a kernel dump, and reads its physical memory. */
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "vmcore.h"

#define FLATTENED_MAGIC "makedumpfile"

/* Returns 0 with its wait status in @status, or an errno. */
static int run_makedumpfile(int from, int to, int *status)
{
	char *argv[] = { "makedumpfile", "-f", "-R", "/proc/self/fd/3", NULL };
	posix_spawn_file_actions_t actions;
	int error;
	pid_t pid;

	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, from, STDIN_FILENO);
	posix_spawn_file_actions_adddup2(&actions, to, 3);
	posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
	posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
	error = posix_spawnp(&pid, argv[0], &actions, NULL, argv, environ);
	posix_spawn_file_actions_destroy(&actions);
	if (!error && waitpid(pid, status, 0) < 0)
		return errno;
	return error;
}

/* A flattened dump ends with an offset and a size of -1. */
static bool has_end_marker(int fd)
{
	off_t size = lseek(fd, 0, SEEK_END);
	int64_t last[2];

	return pread(fd, last, sizeof(last), size - (off_t)sizeof(last)) == sizeof(last) &&
	       last[0] == -1 && last[1] == -1;
}

/* libkdumpfile cannot read this format. The copy has no name, so nothing is ever left behind. */
static enum cmdrec_status unflatten(struct cmdrec_vmcore *core, struct cmdrec_error *err)
{
	const char *dir = getenv("TMPDIR") ?: "/var/tmp";
	int copy = open(dir, O_TMPFILE | O_EXCL | O_RDWR | O_CLOEXEC, 0600);
	int error, status = 0;

	if (copy < 0)
		return cmdrec_fail(err, CMDREC_FAILED,
				   "a flattened dump needs a temporary file, in %s: %m; set TMPDIR",
				   dir);
	if (isatty(STDERR_FILENO))
		fputs("rearranging the flattened dump\r", stderr);
	error = run_makedumpfile(core->fd, copy, &status);
	if (isatty(STDERR_FILENO))
		fputs("\033[K", stderr);
	core->cut = !has_end_marker(core->fd);
	close(core->fd);
	core->fd = copy;

	if (error)
		return cmdrec_fail(err, CMDREC_FAILED,
				   "a flattened dump needs makedumpfile: %s; install it",
				   strerror(error));
	if (status && !core->cut)
		return cmdrec_fail(
			err, CMDREC_FAILED,
			"makedumpfile -R failed: the dump is damaged, or %s has no room for a copy; set TMPDIR",
			dir);
	return CMDREC_DONE;
}

static bool is_flattened(int fd)
{
	char magic[sizeof(FLATTENED_MAGIC)];

	return pread(fd, magic, sizeof(magic), 0) == sizeof(magic) &&
	       !memcmp(magic, FLATTENED_MAGIC, sizeof(magic));
}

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
	return cmdrec_fail(err, CMDREC_FAILED, "the dump is too cut or damaged to open: %s",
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
	    kdump_set_string_attr(kdump, KDUMP_ATTR_OSTYPE, "linux") ||
	    kdump_get_addrxlat(kdump, &core->xlat, &core->system) ||
	    kdump_get_number_attr(kdump, KDUMP_ATTR_PAGE_SIZE, &core->page_size) ||
	    kdump_get_typed_attr(kdump, KDUMP_ATTR_FILE_PAGEMAP, &pages))
		return unreadable(core, err);
	core->pages = pages.val.bitmap;
	return CMDREC_DONE;
}

enum cmdrec_status cmdrec_vmcore_open(struct cmdrec_vmcore *core, const char *path,
				      struct cmdrec_error *err)
{
	*core = (struct cmdrec_vmcore){ .fd = open(path, O_RDONLY | O_CLOEXEC) };
	if (core->fd < 0)
		return cmdrec_fail(err, CMDREC_FAILED, "%m");
	if ((is_flattened(core->fd) && unflatten(core, err)) || check_elf(core, err) ||
	    open_kdump(core, err))
		return CMDREC_FAILED;

	for (struct cmdrec_pages run = {}; cmdrec_vmcore_next_run(core, &run);)
		core->size += run.end - run.start;
	cmdrec_vmcore_find_cut(core);
	core->cut |= core->cut_at != CMDREC_NO_ADDRESS;
	return CMDREC_DONE;
}

void cmdrec_vmcore_close(struct cmdrec_vmcore *core)
{
	if (core->system)
		addrxlat_sys_decref(core->system);
	if (core->xlat)
		addrxlat_ctx_decref(core->xlat);
	if (core->kdump)
		kdump_free(core->kdump);
	if (core->fd >= 0)
		close(core->fd);
}

bool cmdrec_vmcore_next_run(const struct cmdrec_vmcore *core, struct cmdrec_pages *run)
{
	kdump_addr_t first = run->end / core->page_size, end;
	uint64_t previous = run->end;

	if (kdump_bmp_find_set(core->pages, &first))
		return false;
	end = first;
	if (kdump_bmp_find_clear(core->pages, &end))
		return false;
	*run = (struct cmdrec_pages){ first * core->page_size, end * core->page_size };
	return run->start >= previous && run->end > run->start;
}

uint64_t cmdrec_vmcore_translate(const struct cmdrec_vmcore *core, uint64_t address)
{
	addrxlat_fulladdr_t full = { .addr = address, .as = ADDRXLAT_KVADDR };

	if (addrxlat_fulladdr_conv(&full, ADDRXLAT_MACHPHYSADDR, core->xlat, core->system))
		return CMDREC_NO_ADDRESS;
	return full.addr;
}

bool cmdrec_vmcore_physical(const struct cmdrec_vmcore *core, uint64_t address, void *buf,
			    size_t size)
{
	return address < core->cut_at &&
	       !kdump_read(core->kdump, KDUMP_MACHPHYSADDR, address, buf, &size);
}

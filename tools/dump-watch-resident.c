// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Keeps the watcher in memory. The code that tells of an incident may never have run before, and
 * would have to be read from the disk that has just hung; its data might be in swap there.
 *
 * Plain mlockall() would also read in the libraries that libarchive links to, over 40 MB that the
 * watcher never calls. So only the program and the libraries that it names are read in whole, and
 * every other page is locked as it is first used.
 */
#include <errno.h>
#include <link.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <time.h>

#include "watch.h"

static bool program_names(const char *library)
{
	const char *strings = NULL;
	const Elf64_Dyn *entry;

	for (entry = _DYNAMIC; entry->d_tag != DT_NULL; entry++)
		if (entry->d_tag == DT_STRTAB)
			strings = (const char *)entry->d_un.d_ptr;
	for (entry = _DYNAMIC; strings && entry->d_tag != DT_NULL; entry++)
		if (entry->d_tag == DT_NEEDED && !strcmp(strings + entry->d_un.d_val, library))
			return true;
	return false;
}

/* The program itself has no name here. The dynamic linker is called at each function's first use. */
static bool is_called(const struct dl_phdr_info *object)
{
	return !*object->dlpi_name || object->dlpi_addr == getauxval(AT_BASE) ||
	       program_names(basename(object->dlpi_name));
}

static int lock_object(struct dl_phdr_info *object, size_t size, void *context)
{
	(void)size;
	(void)context;
	for (size_t i = 0; is_called(object) && i < object->dlpi_phnum; i++) {
		const Elf64_Phdr *segment = &object->dlpi_phdr[i];

		if (segment->p_type == PT_LOAD &&
		    mlock((void *)(object->dlpi_addr + segment->p_vaddr), segment->p_memsz))
			return -1;
	}
	return 0;
}

/*
 * Under a limit on locked memory, locking all future pages would make a large capture fail. With
 * that limit at zero, the call succeeds only for a process that is exempt from it.
 */
static int lock_data(void)
{
	struct rlimit limit;
	int result;

	getrlimit(RLIMIT_MEMLOCK, &limit);
	if (limit.rlim_cur != RLIM_INFINITY)
		setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){ 0, limit.rlim_max });
	result = mlockall(MCL_CURRENT | MCL_FUTURE | MCL_ONFAULT);
	setrlimit(RLIMIT_MEMLOCK, &limit);
	return result;
}

void cmdrec_stay_resident(void)
{
	/* The first time of day that is printed would read the time zone's file. */
	tzset();
	if (dl_iterate_phdr(lock_object, NULL) || lock_data())
		cmdrec_watch_note(
			"cannot lock its memory, so a hung root or swap disk may stop it; "
			"it needs CAP_IPC_LOCK or 'ulimit -l unlimited'");
}

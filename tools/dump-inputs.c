// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Finds the captures and dumps among files, directories and bundles. A file that the user named
 * must be one. A file that was only found is passed over, unless it seems meant to be one.
 */
#include <dirent.h>
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <fts.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "inputs.h"

#define PACKED	    "?(.@(gz|xz|zst|bz2|lz4))"
#define DUMP_NAME   "@(dump.+([0-9])|vmcore?(.+([0-9])|.flat)|@(dump|vmcore)-incomplete)"
#define OUR_NAME    "*@(.cmdrec|cmdrec.bin)" PACKED
/* Beside a dump, these were made from it. */
#define BY_PRODUCTS "@(dmesg.|vmcore-dmesg|kexec-dmesg|cmdrec.bin|cmdrec-triage.txt)*"

/* One file that is being added, for the visits to its members. */
struct visit {
	struct cmdrec_inputs *inputs;
	const char *named; /* its name, if the user gave it */
};

void cmdrec_inputs_complain(struct cmdrec_inputs *inputs, const char *format, ...)
{
	va_list args;

	if (inputs->complaint.text[0])
		cmdrec_warn(&inputs->complaint);
	va_start(args, format);
	vsnprintf(inputs->complaint.text, sizeof(inputs->complaint.text), format, args);
	va_end(args);
}

void cmdrec_inputs_stop(struct cmdrec_inputs *inputs, enum cmdrec_status status,
			const struct cmdrec_error *why)
{
	if (inputs->status)
		return;
	inputs->status = status;
	inputs->failure = *why;
}

struct cmdrec_input *cmdrec_inputs_note(struct cmdrec_inputs *inputs, const char *name,
					const struct cmdrec_info *info)
{
	char *copy = strdup(name);
	struct cmdrec_input *input = copy ? cmdrec_vector_push(&inputs->list, sizeof(*input)) :
					    NULL;

	if (!input) {
		free(copy);
		cmdrec_inputs_stop(inputs, CMDREC_FAILED,
				   &(struct cmdrec_error){ "out of memory" });
		return NULL;
	}
	*input = (struct cmdrec_input){ .name = copy,
					.loaded_ns = info->loaded_ns,
					.time_ns = info->time_ns,
					.wall_ns = info->clocks.wall_ns,
					.flags = info->flags };
	memcpy(input->boot_id, info->boot_id, strnlen(info->boot_id, sizeof(info->boot_id)));
	return input;
}

/* Forgets all but the first @count. */
static void drop_from(struct cmdrec_inputs *inputs, size_t count)
{
	while (inputs->list.count > count)
		free(((struct cmdrec_input *)inputs->list.data)[--inputs->list.count].name);
}

void cmdrec_inputs_deinit(struct cmdrec_inputs *inputs)
{
	drop_from(inputs, 0);
	free(inputs->list.data);
	if (inputs->has_spool)
		close(inputs->spool);
}

static bool has_prefix(const struct cmdrec_start *start, const char *prefix)
{
	return start->size >= strlen(prefix) && !memcmp(start->bytes, prefix, strlen(prefix));
}

static bool begins_dump(const struct cmdrec_start *start)
{
	if (has_prefix(start, ELFMAG))
		return start->size > EI_NIDENT && start->bytes[EI_NIDENT] == ET_CORE;
	return has_prefix(start, "KDUMP   ") || has_prefix(start, "makedumpfile");
}

/* The last part of a path, or of "ticket.zip: a.cmdrec". */
static const char *base_of(const char *name)
{
	for (const char *at = name; *at; at++)
		if (*at == '/' || *at == '\\' || (*at == ' ' && at > name && at[-1] == ':'))
			name = at + 1;
	return name;
}

static bool is_like(const char *name, const char *pattern)
{
	return !fnmatch(pattern, name, FNM_EXTMATCH);
}

/* Whether a file that is no capture is worth a complaint. If it is not, this counts it. */
static bool is_missed(const struct visit *visit, const char *name, const struct cmdrec_start *start)
{
	struct cmdrec_inputs *inputs = visit->inputs;

	if (name == visit->named)
		return true;
	if (*base_of(name) == '.') /* such as macOS's ._a.cmdrec */
		return false;
	if (is_like(base_of(name), OUR_NAME) || is_like(base_of(name), DUMP_NAME PACKED) ||
	    memmem(start->bytes, start->size, "\211CMDREC", 7))
		return true;
	if (!inputs->passed_over++)
		cmdrec_fail(&inputs->first_passed_over, CMDREC_DONE, "%s", name);
	return false;
}

static void visit_file(void *context, const char *name, const struct cmdrec_start *start,
		       struct cmdrec_source *rest)
{
	const struct visit *visit = context;
	struct cmdrec_error why;
	struct cmdrec_info info;

	if (visit->inputs->status)
		return;
	if (begins_dump(start))
		cmdrec_spool_packed_dump(visit->inputs, name, start, rest);
	else if (!cmdrec_peek_info(&info, start->bytes, start->size, &why))
		cmdrec_spool_capture(visit->inputs, name, &info, start, rest);
	else if (is_missed(visit, name, start))
		cmdrec_inputs_complain(visit->inputs, "%s: %s", name, why.text);
}

static void visit_fault(void *context, const char *name, const char *cause)
{
	cmdrec_inputs_complain(((struct visit *)context)->inputs, "%s: %s", name, cause);
}

/* A bundle that is past a limit is refused whole. */
static void add_stream(struct visit *visit, struct cmdrec_source *source, const char *name)
{
	const struct cmdrec_bundle_visitor visitor = { visit_file, visit_fault, visit };
	size_t count = visit->inputs->list.count;
	struct cmdrec_error why;

	if (!cmdrec_bundle_walk(source, name, &visitor, &why))
		return;
	drop_from(visit->inputs, count);
	cmdrec_inputs_complain(visit->inputs, "%s", why.text);
}

/* For a file whose beginning says too little: the reader may do better, or else knows why not. */
static void add_by_reading(struct cmdrec_inputs *inputs, const char *path)
{
	struct cmdrec_capture *cap;
	struct cmdrec_error why;

	cmdrec_capture_read_file(&cap, path, &why);
	if (cap)
		cmdrec_inputs_note(inputs, path, &cap->info);
	else
		cmdrec_inputs_complain(inputs, "%s", why.text);
	cmdrec_capture_free(cap);
}

/* Returns whether it was taken for an input. */
static bool add_regular(struct visit *visit, int fd, off_t size, const char *path)
{
	struct cmdrec_fd_source whole = cmdrec_source_of_range(fd, 0, size), again = whole;
	struct cmdrec_start start;
	struct cmdrec_error why;
	struct cmdrec_info info;

	if (cmdrec_is_bundle(&whole.source, &start))
		add_stream(visit, &again.source, path);
	else if (begins_dump(&start))
		cmdrec_spool_dump(visit->inputs, path, path);
	else if (!cmdrec_peek_info(&info, start.bytes, start.size, &why))
		cmdrec_inputs_note(visit->inputs, path, &info);
	else if (is_missed(visit, path, &start))
		add_by_reading(visit->inputs, path);
	else
		return false;
	return true;
}

static void add_file(struct cmdrec_inputs *inputs, const char *path, bool named)
{
	bool standard = named && !strcmp(path, "-"), taken = true;
	const char *name = named ? cmdrec_input_name(path) : path;
	struct visit visit = { inputs, named ? name : NULL };
	struct cmdrec_fd_source stream;
	struct cmdrec_error why;
	struct stat st;
	int fd;

	if (cmdrec_open_input(&fd, path, &why)) {
		cmdrec_inputs_complain(inputs, "%s", why.text);
		return;
	}
	stream = cmdrec_source_of_fd(fd);
	/* The module's own files have no size, and never read the same twice. */
	if (!standard && !fstat(fd, &st) && S_ISREG(st.st_mode) && (st.st_size || !named))
		taken = add_regular(&visit, fd, st.st_size, path);
	else
		add_stream(&visit, &stream.source, name);
	close(fd);
	if (!taken || !inputs->output ||
	    !cmdrec_same_file(standard ? "/dev/stdin" : path, inputs->output))
		return;
	cmdrec_fail(&why, CMDREC_USAGE,
		    "%s is an input, and -o would overwrite it; choose another name", name);
	cmdrec_inputs_stop(inputs, CMDREC_USAGE, &why);
}

static bool is_of_the_dump(const char *name)
{
	return is_like(name, DUMP_NAME PACKED) || is_like(name, BY_PRODUCTS);
}

/* Below the top, a link is followed only to a file: one to a directory could lead anywhere. */
static void add_entry(struct cmdrec_inputs *inputs, FTS *tree, FTSENT *entry)
{
	char dump[PATH_MAX];
	struct stat st;

	if (entry->fts_level && (*entry->fts_name == '.' || (entry->fts_parent->fts_number &&
							     is_of_the_dump(entry->fts_name)))) {
		fts_set(tree, entry, FTS_SKIP);
	} else if (entry->fts_info == FTS_D) {
		entry->fts_number = cmdrec_vmcore_in_directory(entry->fts_path, dump);
		if (entry->fts_number)
			add_file(inputs, dump, true);
	} else if (entry->fts_errno) {
		cmdrec_inputs_complain(inputs, "%s: %s%s", entry->fts_path,
				       strerror(entry->fts_errno),
				       entry->fts_errno == EACCES ? "; try sudo" : "");
	} else if (!stat(entry->fts_path, &st) && S_ISREG(st.st_mode)) {
		add_file(inputs, entry->fts_path, false);
	}
}

static int by_name(const FTSENT **a, const FTSENT **b)
{
	return strcmp((*a)->fts_name, (*b)->fts_name);
}

static void add_directory(struct cmdrec_inputs *inputs, const char *path)
{
	char *const roots[] = { (char *)path, NULL };
	FTS *tree = fts_open(roots, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, by_name);
	FTSENT *entry;

	if (!tree) {
		cmdrec_inputs_complain(inputs, "%s: %m", path);
		return;
	}
	while (!inputs->status && (entry = fts_read(tree)))
		add_entry(inputs, tree, entry);
	fts_close(tree);
}

static bool is_directory(const char *path)
{
	struct stat st;

	return strcmp(path, "-") != 0 && !stat(path, &st) && S_ISDIR(st.st_mode);
}

bool cmdrec_is_collection(const char *path)
{
	char dump[PATH_MAX];
	DIR *dir = is_directory(path) && cmdrec_vmcore_in_directory(path, dump) ? opendir(path) :
										  NULL;
	const struct dirent *entry;
	bool more = false;

	if (!dir)
		return is_directory(path);
	while (!more && (entry = readdir(dir)))
		more = *entry->d_name != '.' && !is_of_the_dump(entry->d_name);
	closedir(dir);
	return more;
}

void cmdrec_inputs_add(struct cmdrec_inputs *inputs, const char *name)
{
	struct cmdrec_error why;

	if (cmdrec_is_disk(name)) {
		cmdrec_fail(&why, CMDREC_USAGE, "%s is a disk, not a capture; use -d %s", name,
			    name);
		cmdrec_inputs_stop(inputs, CMDREC_USAGE, &why);
	}
	if (inputs->status)
		return;
	if (is_directory(name))
		add_directory(inputs, name);
	else
		add_file(inputs, name, true);
}

enum cmdrec_status cmdrec_read_or_add(struct cmdrec_capture **cap, struct cmdrec_inputs *inputs,
				      const char *name, struct cmdrec_error *err)
{
	struct visit visit = { inputs, cmdrec_input_name(name) };
	struct cmdrec_fd_source file;
	struct cmdrec_peeker peeker;
	enum cmdrec_status status = CMDREC_DONE;
	struct cmdrec_start start;
	bool is_bundle;
	int fd;

	*cap = NULL;
	if (cmdrec_open_input(&fd, name, err))
		return CMDREC_FAILED;
	file = cmdrec_source_of_fd(fd);
	peeker = cmdrec_peeker_of(&file.source);
	is_bundle = cmdrec_is_bundle(&peeker.source, &start);
	peeker.rewound = true;
	if (is_bundle)
		add_stream(&visit, &peeker.source, visit.named);
	else
		status = cmdrec_capture_read_source(cap, &peeker.source, visit.named, err);
	free(peeker.seen.data);
	close(fd);
	return status;
}

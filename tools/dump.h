/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the parts of cmdrec-dump share. main() ignores SIGPIPE, and prints @err. */
#ifndef CMDREC_DUMP_H
#define CMDREC_DUMP_H

#include "capture/file.h"
#include "util/output.h"
#include "cli/options.h"

/* dump-live.c. @name is one of the module's files; @flags are added to O_RDONLY. It sets errno. */
enum cmdrec_status cmdrec_live_open(int *fd, const char *name, int flags, struct cmdrec_error *err);
enum cmdrec_status cmdrec_live_read(struct cmdrec_capture **cap, const char *name,
				    struct cmdrec_error *err);

/* dump-previous.c */
enum cmdrec_status cmdrec_previous_read(struct cmdrec_capture **cap, struct cmdrec_error *err);

/*
 * dump-vmcore-directory.c. Whether @dir is the directory of one kernel dump, as kdump makes them in
 * /var/crash. If so, @path is that dump. It goes by names alone.
 */
bool cmdrec_vmcore_in_directory(const char *dir, char path[PATH_MAX]);
/* dump-vmcore-packed.c. Whether @path is a file that begins as a kernel dump does, once unpacked. */
bool cmdrec_is_vmcore(const char *path);
/* dump-vmcore-child.c. For such a file. */
enum cmdrec_status cmdrec_vmcore_read(struct cmdrec_capture **cap, const char *path,
				      struct cmdrec_error *err);

/* dump-log.c. If the kernel's log was asked for, says on standard error what is amiss with it. */
void cmdrec_warn_of_log(const struct cmdrec_options *opts, const struct cmdrec_capture *cap);

/* dump-mounts.c. For a capture of the live machine. It takes a second at most. */
void cmdrec_add_live_mounts(struct cmdrec_capture *cap);
/* From now on they are those that process 1 sees. */
void cmdrec_use_mounts_of_init(void);

/* dump-names.c. The first replaces the names that only the live machine can explain. */
void cmdrec_resolve_live_names(struct cmdrec_list *names);
bool cmdrec_names_mount_point(const struct cmdrec_list *names);
void cmdrec_warn_of_controller(const struct cmdrec_options *opts, const struct cmdrec_capture *cap);

/* dump-terminal.c. Prints a line on standard error. A name in it cannot act on the terminal. */
void cmdrec_warn(const struct cmdrec_error *message);
/* The first sets the style's width and colour; the second is about -o x.html. */
void cmdrec_suit_terminal(struct cmdrec_options *opts);
void cmdrec_warn_of_suffix(const struct cmdrec_options *opts);

/* dump-follow.c and dump-watch.c. Each opens its own output, and returns the exit status. */
enum cmdrec_status cmdrec_follow(const struct cmdrec_options *opts, struct cmdrec_error *err);
enum cmdrec_status cmdrec_watch(const struct cmdrec_options *opts, struct cmdrec_error *err);

#endif

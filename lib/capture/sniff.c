// SPDX-License-Identifier: GPL-2.0-or-later
/* Tells someone who gave the wrong file which file that was. */
#include <string.h>

#include "capture/sections.h"

#define SAVE	       "save one with 'cmdrec-dump --format bin -o FILE'"
#define FOLLOWED(tool) "compressed, and given to -f; pipe it through " tool " first"
#define RECOPY                                                                      \
	"copy it again as a binary file (scp; ssh without -t; -o FILE rather than " \
	"PowerShell's >)"
#define DUMP                                                                          \
	"a kernel dump or another ELF file, not a capture; a dump must be a file of " \
	"its own, given to cmdrec-dump by name"
#define SAVED_GUEST(what) \
	what ", which is not a dump of its memory; make one with 'virsh dump --memory-only'"
#define RECODED "a capture that was converted as text, which ruins it; " RECOPY
#define BASE64	"base64 text; try 'base64 -di FILE | cmdrec-dump'"
#define UTF16	"not a capture: it was saved as UTF-16 text, as PowerShell does; " RECOPY

#define TAR_MAGIC_AT 257

static const struct {
	const char *bytes;
	const char *words;
} starts[] = {
	{ "# cmdrec ", "cmdrec-dump's own text, not a capture; read it with a pager, or " SAVE },
	{ "{\"type\":", "cmdrec-dump's own JSON, not a capture; read it with jq, or " SAVE },
	{ "cmdrec ", "the text of the status file, not a capture; read the ring file instead" },
	{ "\n\r\r\n", "a pcapng file, not a capture; open it in Wireshark, or " SAVE },
	{ "\3757zXZ", FOLLOWED("xzcat") },
	{ "\x28\xb5\x2f\xfd", FOLLOWED("zstdcat") },
	{ "BZh", FOLLOWED("bzcat") },
	{ "\x04\x22\x4d\x18", FOLLOWED("lz4cat") },
	{ "PK\x03\x04", "a zip archive; try 'unzip -p FILE | cmdrec-dump'" },
	{ "\x1f\x8b", FOLLOWED("zcat") },
	{ "\177ELF", DUMP },
	{ "KDUMP   ", DUMP },
	{ "makedumpfile", DUMP },
	{ "LibvirtQemud", SAVED_GUEST("libvirt's save image of a guest") },
	{ "QEVM", SAVED_GUEST("QEMU's migration stream of a guest") },
	{ "PAGEDU", "a Windows crash dump (win-dmp); cmdrec reads dumps of Linux only" },
	{ "\xff\xfe", UTF16 },
	{ "\xfe\xff", UTF16 },
	{ "iUNNRFJF", BASE64 }, /* of a capture */
	{ "H4sI", BASE64 },	/* of a gzip file */
	{ "\302\211CMDREC", RECODED },
	{ "\037\302\213", "a gzip file that was converted as text, which ruins it; " RECOPY },
	{ "\211CMDREC", "a capture whose line ends were converted, which ruins it; " RECOPY },
};

static bool has_prefix(const uint8_t *bytes, size_t size, const char *prefix)
{
	return size >= strlen(prefix) && !memcmp(bytes, prefix, strlen(prefix));
}

bool cmdrec_begins_capture(const uint8_t *start, size_t size)
{
	return size >= sizeof(CMDREC_CAPTURE_MAGIC) &&
	       !memcmp(start, CMDREC_CAPTURE_MAGIC, sizeof(CMDREC_CAPTURE_MAGIC));
}

static bool is_text(const uint8_t *bytes, size_t size)
{
	for (size_t i = 0; i < size; i++)
		if (bytes[i] < ' ' && !(bytes[i] && strchr("\t\n\r\033", bytes[i])))
			return false;
	return true;
}

static const char *identify(const uint8_t *start, size_t size)
{
	const uint8_t *gzip = memmem(start, size, "\x1f\x8b\x08", 3);

	for (size_t i = 0; i < sizeof(starts) / sizeof(starts[0]); i++)
		if (has_prefix(start, size, starts[i].bytes))
			return starts[i].words;
	if (is_text(start, size))
		return "text, such as cmdrec-dump's own output, and not a capture; " SAVE;
	if (size > TAR_MAGIC_AT && has_prefix(start + TAR_MAGIC_AT, size - TAR_MAGIC_AT, "ustar"))
		return "a tar archive; unpack it, and name the capture in it";
	if (memmem(start, size, CMDREC_CAPTURE_MAGIC, strlen(CMDREC_CAPTURE_MAGIC)))
		return "a capture with other bytes before it, such as a login message; " RECOPY;
	if (gzip && is_text(start, gzip - start))
		return "gzip data with text before it, such as a login message; " RECOPY;
	if (memmem(start, size, "CMDREC\r", 7) || memmem(start, size, "CMDREC\n", 7))
		return RECODED;
	return "not a capture or a kernel dump; " SAVE;
}

enum cmdrec_status cmdrec_refuse(const uint8_t *start, size_t size, struct cmdrec_error *err)
{
	if (!size)
		return cmdrec_fail(err, CMDREC_FAILED,
				   "empty, not a capture; to read this machine's ring, use --live");
	return cmdrec_fail(err, CMDREC_FAILED, "%s", identify(start, MIN(size, CMDREC_SNIFF_SIZE)));
}

const char *cmdrec_trailing_words(const uint8_t *start, size_t size)
{
	static const uint8_t zeros[CMDREC_SNIFF_SIZE];

	size = MIN(size, CMDREC_SNIFF_SIZE);
	if (cmdrec_begins_capture(start, size))
		return "it is another capture, and was not read; keep each in a file of its own";
	if (has_prefix(start, size, "\x1f\x8b"))
		return "it is a gzip file, and was not read; keep each capture in a file of its own";
	if (!memcmp(start, zeros, size))
		return "it begins with zeros, as padding does, and was not read";
	if (is_text(start, size))
		return "it begins with text, such as a logout message, and was not read";
	return "it was not read";
}

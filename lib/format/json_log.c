// SPDX-License-Identifier: GPL-2.0-or-later
/* A line of the kernel's log as a JSON object. docs/log.md describes each key. */
#include "format/json.h"

void cmdrec_json_line(const struct cmdrec_capture *cap, struct cmdrec_json *json, const char *key,
		      const struct cmdrec_log_line *line)
{
	const struct cmdrec_device *device = line->device;

	cmdrec_json_open(json, key, "log");
	cmdrec_json_string(json, "device", device ? device->name : NULL);
	cmdrec_json_maybe(json, "device_id", device, device ? device->info.id : 0);
	cmdrec_json_number(json, "time_ns", line->time_ns);
	cmdrec_json_number(json, "wall_ns", cmdrec_wall_ns(cap, line->time_ns));
	cmdrec_json_number(json, "dmesg_ns", line->dmesg_ns ?: cmdrec_dmesg_ns(cap, line->time_ns));
	cmdrec_json_bool(json, "coarse", line->coarse);
	cmdrec_json_maybe(json, "level", line->level != CMDREC_LOG_NO_LEVEL, line->level);
	cmdrec_json_text(json, "text", line->text);
	cmdrec_json_end(json);
}

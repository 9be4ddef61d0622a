/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the two halves of the native benchmark share. */
#ifndef CMDREC_BENCH_NATIVE_H
#define CMDREC_BENCH_NATIVE_H

#include "inside.h"

/* The module's defaults, and the shards of a device with several queues on a large machine. */
#define DEPTH	     10000
#define DEVICE_DEPTH 256
#define SLOTS	     8192
#define SHARDS	     CMDREC_SHARDS_MAX

/* As far apart as blk-mq's requests are, since their addresses are hashed. */
struct request {
	struct rig_request rq;
	char rest[1024 - sizeof(struct rig_request)];
};

struct request *make_requests(struct rig_disk *disk, unsigned int count);
__u64 counted_clock(void);
void print_footprint(void);

#endif

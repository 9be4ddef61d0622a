/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * As much of the kernel as the module's recording core needs, so that its sources compile
 * unchanged into a program. This is included ahead of each, and the headers they name are empty.
 */
#ifndef SHIM_KERNEL_H
#define SHIM_KERNEL_H

#include <errno.h>
#include <linux/types.h>
#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef __u8 u8;
typedef __u16 u16;
typedef __u32 u32;
typedef __u64 u64;
typedef __s32 s32;
typedef __s64 s64;

#define __KERNEL__
#define CONFIG_BLOCK
#define CONFIG_TRACEPOINTS
#define CMDREC_HAVE_BLOCK_IO_START
#define KERNEL_VERSION(a, b, c) ((a) << 16 | (b) << 8 | (c))
#define LINUX_VERSION_CODE	KERNEL_VERSION(6, 12, 0)

#define HZ		250
#define U8_MAX		0xff
#define U16_MAX		0xffff
#define U32_MAX		0xffffffffU
#define NSEC_PER_USEC	1000L
#define NSEC_PER_MSEC	1000000L
#define NSEC_PER_SEC	1000000000L
#define TICK_NSEC	(NSEC_PER_SEC / HZ)
#define SMP_CACHE_BYTES 64
#define PAGE_SIZE	4096UL
#define SZ_16K		16384
#define SZ_64K		65536
#define SZ_16M		(16 << 20)
#define GOLDEN_RATIO_32 0x61c88647
#define GOLDEN_RATIO_64 0x61c8864680b583ebULL

#define __aligned(n)		     __attribute__((aligned(n)))
#define ____cacheline_aligned_in_smp __aligned(SMP_CACHE_BYTES)
#define __read_mostly
#define __user
#define __printf(text, first) __attribute__((format(printf, text, first)))
#define noinline	      __attribute__((__noinline__))
#define likely(x)	      __builtin_expect(!!(x), 1)
#define unlikely(x)	      __builtin_expect(!!(x), 0)
#define static_assert(test) _Static_assert(test, #test)

#define ARRAY_SIZE(a)		       (sizeof(a) / sizeof((a)[0]))
#define container_of(p, type, member)  ((type *)((char *)(p) - (offsetof(type, member))))
#define struct_size(p, member, count)  (sizeof(*(p)) + (count) * sizeof(*(p)->member))
#define DIV_ROUND_UP(n, d)	       (((n) + (d) - (1)) / (d))
#define PAGE_ALIGN(n)		       (DIV_ROUND_UP(n, PAGE_SIZE) * PAGE_SIZE)
#define BITS_TO_LONGS(n)	       DIV_ROUND_UP(n, 64)
#define ilog2(n)		       (63 - __builtin_clzll(n))
#define roundup_pow_of_two(n)	       (2UL << ilog2((n) - (1)))
#define abs(n)			       llabs(n)
#define min(a, b)		       ((a) < (b) ? (a) : (b))
#define max(a, b)		       ((a) > (b) ? (a) : (b))
#define min_t(type, a, b)	       min((type)(a), (type)(b))
#define max_t(type, a, b)	       max((type)(a), (type)(b))
#define clamp_t(type, value, low, top) min_t(type, max_t(type, value, low), top)

#define pr_warn(...)		fprintf(stderr, __VA_ARGS__)
#define strscpy(to, from, size) snprintf(to, size, "%s", from)

#include "smp.h"
#include "services.h"
#include "storage.h"

#endif

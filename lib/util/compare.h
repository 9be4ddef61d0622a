/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Comparisons of unsigned numbers. */
#ifndef CMDREC_LIB_COMPARE_H
#define CMDREC_LIB_COMPARE_H

#include <stdint.h>
#include <sys/param.h> /* MIN() and MAX() */

/* -1, 0 or 1, as qsort() wants. */
static inline int cmdrec_order(uint64_t a, uint64_t b)
{
	return (a > b) - (a < b);
}

#endif

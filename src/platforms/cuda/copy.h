// Copies and fills. All memory shares one address space with the host.
#pragma once

#include "platforms/copy.h"
#include "platforms/cuda/driver.h"

anydsl_status_t cuda_copy(void *handle, const struct copy *copy);
bool cuda_takes(const struct copy *copy);

// These two check other libraries' memory, and need the context to be current.

anydsl_status_t cuda_describe_copy(const struct copy *copy, CUDA_MEMCPY3D *description);

/// The driver sets at most four bytes at a time, so a longer pattern takes a column for each word.
enum { CUDA_MAX_FILL_COLUMNS = MAX_PATTERN_BYTES / sizeof(uint32_t) };
anydsl_status_t cuda_describe_fill(const struct copy *fill,
                                   CUDA_MEMSET_NODE_PARAMS columns[CUDA_MAX_FILL_COLUMNS],
                                   uint32_t *count);

// The command's names for platforms and devices. The list of platforms is the library's.
#pragma once

#include "support.h"

enum { DEVICE_INDEX_SHIFT = 4, MAX_PLATFORMS = 1 << DEVICE_INDEX_SHIFT, MAX_DEVICE_INDEX = 127 };

static inline int32_t platform_of_device(int32_t device)
{
    return device & (MAX_PLATFORMS - 1);
}

/// False for a number that is only reserved, or past the last.
bool is_platform(int32_t number);

/// Its name as users type it, such as "opencl".
const char *platform_word(int32_t platform);

/// Whether the platform takes a kernel file of this name.
bool platform_takes(int32_t platform, const char *path);

/// Such as "opencl:1".
json_t *device_word(int32_t device);

/// Takes "host", "cuda", "opencl:1" and the like, or an id.
int32_t parse_device(const char *text);

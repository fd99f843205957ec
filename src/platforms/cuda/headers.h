// NVRTC cannot read a header that starts with a byte-order mark, or whose lines end in CR alone.
// Where a kernel has one, it is given all the kernel's own headers from memory.
#pragma once

#include "platforms/platform.h"

enum { MAX_OWN_HEADERS = 256 };

struct own_headers {
    int count;
    char *names[MAX_OWN_HEADERS]; // As `#include` spells them.
    char *texts[MAX_OWN_HEADERS];
};

/// Leaves `count` at 0 where NVRTC can read them itself, or one name means two files.
void own_headers_read(const struct code *source, struct own_headers *headers);
void own_headers_free(struct own_headers *headers);

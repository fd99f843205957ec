// All that one program compiles to, as the cache and saved programs store it.
//
// Format "jit1": for each of `image_extensions` in turn, a file's size in 8 bytes of the host's
// order, and then its contents. A file that the program does not have has size 0.
#pragma once

#include "base/text.h"

#define IMAGE_FORMAT "jit1"

/// A program launches its kernels from files that are named after its module: this, and 32 digits.
#define MODULE_PREFIX "jit_"
enum { MODULE_NAME_BYTES = sizeof MODULE_PREFIX + 32 };

/// The first part is the host's shared library, and the others are kernel files.
enum { IMAGE_LIBRARY = 0, IMAGE_PARTS = 6 };
extern const char *const image_extensions[IMAGE_PARTS];

struct image_part {
    const char *data;
    size_t size;
};

/// Adds the next part.
void image_append(struct text *image, const struct text *contents);

/// Fills `parts`, which then point into `image`.
anydsl_status_t image_split(const struct text *image, struct image_part parts[IMAGE_PARTS]);

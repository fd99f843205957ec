// The file that holds a compiled binary: a saved artifact, or an entry of the kernel cache.
//
// Version 1. Numbers are little-endian.
//
//   offset  size
//        0     8  "\x89" "ANYDSL" "\n"
//        8     4  version
//       12     4  number of kernels
//       16     8  size of the strings
//       24     8  size of the binary
//       32        strings, each ending in a NUL: format, target, diagnostic id, kernel names
//                 binary
//              8  XXH3-64 of all before it, with seed 0
#pragma once

#include "base/text.h"

/// A plain record.
struct container {
    const char *format, *target, *diagnostic_id;
    const char *kernel_names; // Each ends in a NUL.
    size_t kernel_names_size;
    uint32_t kernel_count;
    const char *data;
    size_t size;
};

/// Whether a file is meant to be one, damaged or not.
bool container_recognize(const struct text *file);

/// `container` points into `file`, in which this puts a NUL after the binary.
anydsl_status_t container_read(struct text *file, struct container *container);

anydsl_status_t container_write(const struct container *container, struct text *file);

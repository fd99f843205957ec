// What the targets inside the library share.
#pragma once

#include "hardening/fuzz/fuzz.h"
#include "platforms/platform.h"

#include <string.h>

/// A file in the current folder with these contents. Its format is not set.
static inline struct code code_of(const char *data, size_t size)
{
    return (struct code){
        .path = "./kernel", .directory = ".", .flags = "", .data = data, .size = size};
}

static inline size_t count_of_byte(const char *data, size_t size, char byte)
{
    size_t count = 0;
    for (size_t i = 0; i < size; i++)
        count += data[i] == byte;
    return count;
}

/// Steps through names that each end in a NUL. `*name` starts as NULL.
static inline bool next_name(const struct text *names, const char **name)
{
    *name = *name ? *name + strlen(*name) + 1 : text_string(names);
    return *name < text_string(names) + names->size;
}

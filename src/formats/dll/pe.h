// Reading a Windows DLL that may be damaged. Nothing here reads outside it.
#pragma once

#include "base/text.h"

struct pe_image {
    const char *data;
    size_t size;
    size_t header, sections; // Their offsets.
};

/// Checks that it is a whole DLL for x86-64.
anydsl_status_t pe_open(const char *data, size_t size, struct pe_image *image);

/// These append names, each with its NUL.
anydsl_status_t pe_list_functions(const struct pe_image *image, struct text *names);
anydsl_status_t pe_list_imports(const struct pe_image *image, struct text *libraries,
                                struct text *functions);

/// The size of the variable that has a section to itself, as with -fdata-sections. Else 0.
size_t pe_variable_size(const struct pe_image *image, const char *name);

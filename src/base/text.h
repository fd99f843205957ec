// A growing buffer of text or bytes.
#pragma once

#include "base/error.h"
#include "os/libc.h"

#include <stdarg.h>

/// A plain record that starts zeroed. A failed allocation is remembered, so that a run of appends
/// needs one `text_status` at its end. `data` is NUL-terminated once anything was appended.
struct text {
    char *data;
    size_t size, capacity;
    bool failed;
};

void text_append(struct text *text, const void *data, size_t size);
void text_append_string(struct text *text, const char *string);
PRINTF_LIKE(2) void text_printf(struct text *text, const char *format, ...);
__attribute__((format(printf, 2, 0))) void text_vprintf(struct text *text, const char *format,
                                                        va_list arguments);

/// `text_append` as an `os_sink`.
void text_sink(void *text, const void *data, size_t size);

/// Appends `string` in quotes, as a C string literal.
void text_append_c_literal(struct text *text, const char *string);

/// Appends `string` in quotes, as a JSON string. Bytes that are not UTF-8 are taken as Latin-1.
void text_append_json(struct text *text, const char *string);

/// The contents, or "" while there are none.
const char *text_string(const struct text *text);
anydsl_status_t text_status(const struct text *text);
void text_free(struct text *text);

/// Loops over a text that is a list of strings, each with its NUL.
// NOLINTBEGIN(bugprone-macro-parentheses): `name` is declared here.
#define FOR_EACH_STRING(name, list)                                                                \
    for (const char *name = (list)->data; name && name < (list)->data + (list)->size;              \
         name += strlen(name) + 1)
// NOLINTEND(bugprone-macro-parentheses)

static inline bool text_starts_with(const char *string, const char *start)
{
    return strncmp(string, start, strlen(start)) == 0;
}

/// Reads a whole number, which with `takes_unit` may end in K, M or G for a power of 1024. False,
/// and `number` is left alone, if the string is anything else or too large.
bool text_to_number(const char *string, bool takes_unit, uint64_t *number);

/// Copies as much of `string` as fits into a fixed buffer, and terminates it.
void text_copy(char *buffer, size_t capacity, const char *string);

/// `string` without the UTF-8 byte-order mark that it may start with.
const char *text_skip_byte_order_mark(const char *string);

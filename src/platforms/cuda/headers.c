#include "platforms/cuda/headers.h"

#include "base/file.h"
#include "base/numbers.h"
#include "formats/c_include.h"

#include <string.h>

#define MAX_HEADER_BYTES (256 * MIB)

static char *find(const char *folder, struct c_include include)
{
    struct text path = {0};
    text_printf(&path, "%s/%.*s", include.name[0] == '/' ? "" : folder, include.length,
                include.name);
    char *real = path.failed ? NULL : realpath(path.data, NULL);
    text_free(&path);
    return real;
}

/// Takes over `path`. False if the headers cannot all be given from memory.
static bool add(struct own_headers *headers, struct c_include include, char *path, bool *unreadable)
{
    for (int i = 0; i < headers->count; i++) {
        if (strncmp(headers->names[i], include.name, (size_t)include.length) == 0 &&
            headers->names[i][include.length] == '\0') {
            bool same = strcmp(headers->paths[i], path) == 0;
            free(path);
            return same;
        }
    }
    struct text contents = {0};
    struct text text = {0};
    bool usable = headers->count < MAX_OWN_HEADERS &&
                  file_read(path, MAX_HEADER_BYTES, &contents) == ANYDSL_OK;
    if (usable) {
        const char *start = text_skip_byte_order_mark(contents.data);
        *unreadable |= start != contents.data;
        for (char *at = contents.data; (at = strchr(at, '\r')); at++) {
            *unreadable |= at[1] != '\n';
            *at = at[1] == '\n' ? '\r' : '\n';
        }
        text_append_string(&text, "#line 1 ");
        text_append_c_literal(&text, path);
        text_printf(&text, "\n%s\n", start);
        headers->names[headers->count] = strndup(include.name, (size_t)include.length);
        headers->paths[headers->count] = path;
        headers->texts[headers->count] = text.data;
        usable = headers->names[headers->count++] && !text.failed;
    } else {
        free(path);
    }
    text_free(&contents);
    return usable;
}

static bool scan(struct own_headers *headers, const char *text, const char *folder,
                 const char *kernel_folder, bool *unreadable)
{
    struct c_include include;
    for (struct c_token token = c_include_start(text); c_include_next(&token, &include);) {
        char *path = include.quoted ? find(folder, include) : NULL;
        if (!path && include.name)
            path = find(kernel_folder, include);
        if (path && !add(headers, include, path, unreadable))
            return false;
    }
    return true;
}

void own_headers_read(const struct code *source, struct own_headers *headers)
{
    bool unreadable = false;
    headers->count = 0;
    bool usable = scan(headers, source->data, source->directory, source->directory, &unreadable);
    for (int i = 0; usable && i < headers->count; i++) {
        char *folder = path_directory(headers->paths[i]);
        usable = folder && scan(headers, headers->texts[i], folder, source->directory, &unreadable);
        free(folder);
    }
    if (!usable || !unreadable)
        own_headers_free(headers);
}

void own_headers_free(struct own_headers *headers)
{
    for (int i = 0; i < headers->count; i++) {
        free(headers->names[i]);
        free(headers->paths[i]);
        free(headers->texts[i]);
    }
    headers->count = 0;
}

#include "platforms/cuda/headers.h"

#include "formats/headers.h"
#include "os/libc.h"

struct search {
    const char *kernel_folder;
    struct headers found;
    struct own_headers *own;
    const struct header *files[MAX_OWN_HEADERS]; // What each of its names means.
    bool needs_mending;
};

/// Fails if the headers cannot all be given from memory.
static anydsl_status_t add_header(void *user, const struct header *from, struct c_include include)
{
    struct search *search = user;
    struct own_headers *own = search->own;
    struct header *header = NULL;
    if (include.quoted)
        TRY(headers_find(&search->found, from->folder, include, &header));
    if (!header)
        TRY(headers_find(&search->found, search->kernel_folder, include, &header));
    if (!header)
        return ANYDSL_OK;
    const size_t length = (size_t)include.length;
    for (int i = 0; i < own->count; i++) {
        if (strncmp(own->names[i], include.name, length) == 0 && own->names[i][length] == '\0')
            return search->files[i] == header ? ANYDSL_OK : ANYDSL_UNSUPPORTED;
    }
    if (own->count == MAX_OWN_HEADERS)
        return ANYDSL_UNSUPPORTED;

    struct text text = {0};
    text_append_string(&text, "#line 1 ");
    text_append_c_literal(&text, header->path);
    text_printf(&text, "\n%s\n", header->text);
    search->needs_mending |= header->was_mended;
    search->files[own->count] = header;
    own->texts[own->count] = text.data;
    own->names[own->count] = strndup(include.name, length);
    return own->names[own->count++] ? text_status(&text) : fail_memory();
}

void own_headers_read(const struct code *source, struct own_headers *headers)
{
    struct search search = {.kernel_folder = source->directory, .own = headers};
    const struct header kernel = {.text = source->data, .folder = source->directory};
    headers->count = 0;
    if (headers_walk(&search.found, &kernel, add_header, &search) != ANYDSL_OK ||
        !search.needs_mending)
        own_headers_free(headers);
    headers_free(&search.found);
}

void own_headers_free(struct own_headers *headers)
{
    for (int i = 0; i < headers->count; i++) {
        free(headers->names[i]);
        free(headers->texts[i]);
    }
    headers->count = 0;
}

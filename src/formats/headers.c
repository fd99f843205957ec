#include "formats/headers.h"

#include "base/file.h"
#include "base/map.h"

struct header_entry {
    struct header header; // First, so that a header's address is also its entry's.
    struct text contents;
    UT_hash_handle hh;
    char name[]; // The path.
};

static void free_entry(struct header_entry *entry)
{
    text_free(&entry->contents);
    free((char *)entry->header.folder);
    free(entry);
}

static anydsl_status_t read_entry(struct header_entry *entry, bool is_empty)
{
    struct header *header = &entry->header;
    header->path = entry->name;
    header->folder = path_directory(entry->name);
    if (!header->folder)
        return fail_memory();
    const anydsl_status_t status =
        is_empty ? ANYDSL_OK : file_read(entry->name, MAX_HEADER_BYTES, &entry->contents);
    if (status != ANYDSL_OK)
        return status == ANYDSL_OUT_OF_MEMORY ? status : ANYDSL_IO_ERROR;
    const XXH128_hash_t hash = XXH3_128bits(text_string(&entry->contents), entry->contents.size);
    header->hash[0] = hash.high64;
    header->hash[1] = hash.low64;
    header->was_mended = c_normalize(&entry->contents);
    header->text = text_string(&entry->contents);
    return ANYDSL_OK;
}

static anydsl_status_t find_or_read(struct headers *headers, const char *path, bool is_empty,
                                    struct header **header)
{
    struct header_entry *entry = NULL;
    HASH_FIND_STR(headers->entries, path, entry);
    if (!entry) {
        if (HASH_COUNT(headers->entries) == MAX_HEADERS)
            return fail(ANYDSL_UNSUPPORTED, "there are more than %d headers", MAX_HEADERS);
        MAP_ADD_NAMED(headers->entries, entry, path);
        if (!entry)
            return fail_memory();
        const anydsl_status_t status = read_entry(entry, is_empty);
        if (status != ANYDSL_OK) {
            HASH_DEL(headers->entries, entry);
            free_entry(entry);
            return status;
        }
    }
    *header = &entry->header;
    return ANYDSL_OK;
}

anydsl_status_t headers_find(struct headers *headers, const char *folder, struct c_include include,
                             struct header **header)
{
    *header = NULL;
    char path[PATH_MAX];
    if (!include.name || !c_include_path(folder, include, path))
        return ANYDSL_OK;
    struct file_info info;
    const int error = os_file_info(path, &info);
    if (info.kind == FILE_MISSING || info.kind == FILE_FOLDER)
        return os_is_shortage(error) ? file_status(error, "look at", path) : ANYDSL_OK;
    if (info.kind == FILE_OTHER)
        return fail(ANYDSL_INVALID_ARGUMENT, "the header '%s' is not a regular file", path);

    // The real folder keeps "../a/../a" from being new each time.
    char *name = path_last_separator(path);
    char own_folder[PATH_MAX];
    path_format(own_folder, "%.*s", (int)(++name - path), path);
    char real[PATH_MAX];
    TRY(file_status(os_path_real(own_folder, real), "look at", own_folder));
    char whole[PATH_MAX];
    if (!path_format(whole, "%s/%s", real, name))
        return file_status(ENAMETOOLONG, "read", name);
    return find_or_read(headers, whole, info.kind == FILE_NULL_DEVICE, header);
}

struct header *headers_next(const struct headers *headers, const struct header *header)
{
    return header ? ((const struct header_entry *)header)->hh.next : (void *)headers->entries;
}

anydsl_status_t headers_walk(struct headers *headers, const struct header *source,
                             include_visitor visit, void *user)
{
    for (const struct header *from = source; from;
         from = headers_next(headers, from == source ? NULL : from)) {
        struct c_include include;
        for (struct c_token token = c_include_start(from->text); c_include_next(&token, &include);)
            TRY(visit(user, from, include));
    }
    return ANYDSL_OK;
}

void headers_free(struct headers *headers)
{
    MAP_FREE(headers->entries, free_entry);
}

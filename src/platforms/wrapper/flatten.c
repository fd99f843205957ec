#include "platforms/wrapper/flatten.h"

#include "base/c_include.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/numbers.h"

#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

#define MAX_FLAT_BYTES (16 * MIB)
enum {
    MAX_NESTING = 200,  // As in GCC and clang.
    MAX_COPIES = 65536, // Guards are not evaluated, so each level of headers may double the count.
};

/// A file that is being copied.
struct inclusion {
    const struct inclusion *outer;
    const char *path, *folder;
    int nesting;
    int *copies; // Of all headers so far.
};

static anydsl_status_t copy_file(const struct code *source, const struct inclusion *file,
                                 const char *text, struct text *flat);

/// The real path, for the caller to free, or NULL.
static char *find_header(const struct code *source, const struct inclusion *from,
                         struct c_include include, struct text *flat)
{
    // OpenCL compilers also look in the current directory.
    const char *const folders[] = {include.quoted ? from->folder : NULL, source->directory,
                                   include.quoted ? "." : NULL};
    char *real = NULL;
    for (size_t i = 0; i < COUNT_OF(folders) && !real; i++) {
        struct text path = {0};
        struct stat info;
        if (folders[i])
            text_printf(&path, "%s/%.*s", include.name[0] == '/' ? "" : folders[i], include.length,
                        include.name);
        if (stat(text_string(&path), &info) == 0 && S_ISREG(info.st_mode)) {
            real = realpath(path.data, NULL);
            flat->failed |= !real;
        }
        flat->failed |= path.failed;
        text_free(&path);
    }
    return real;
}

static struct c_token find_pragma_once(const char *text)
{
    struct c_token token = c_token_at(text);
    while (token.kind != C_TOKEN_END &&
           !(c_token_is(token, "#") && c_token_is(c_token_next(token), "pragma") &&
             c_token_is(c_token_next(c_token_next(token)), "once")))
        token = c_token_next(token);
    return token;
}

/// `#pragma once` means nothing to a copy, so a guard takes its place.
static anydsl_status_t copy_guarded(const struct code *source, const struct inclusion *header,
                                    char *text, struct text *flat)
{
    const struct c_token pragma = find_pragma_once(text);
    const bool once = pragma.kind != C_TOKEN_END;
    if (once) {
        const uint64_t hash = XXH3_64bits(text, strlen(text));
        text_printf(flat, "#ifndef ANYDSL_ONCE_%" PRIx64 "\n#define ANYDSL_ONCE_%" PRIx64 "\n",
                    hash, hash);
        memset(text + (pragma.start - text), ' ',
               (size_t)(c_token_next(c_token_next(pragma)).end - pragma.start));
    }
    TRY(copy_file(source, header, text, flat));
    text_append_string(flat, once ? "\n#endif\n" : "\n");
    return ANYDSL_OK;
}

static anydsl_status_t copy_header(const struct code *source, const struct inclusion *from,
                                   const char *path, struct text *flat)
{
    // The file compiled, so a guard ends any cycle.
    for (const struct inclusion *open = from; open; open = open->outer)
        if (strcmp(open->path, path) == 0)
            return ANYDSL_OK;
    if (from->nesting == MAX_NESTING || ++*from->copies > MAX_COPIES || flat->size > MAX_FLAT_BYTES)
        return fail(ANYDSL_UNSUPPORTED,
                    "the headers of '%s' are too many to fuse: the limits are %d levels, %d "
                    "inclusions and %" PRIu64 " bytes",
                    source->path, MAX_NESTING, MAX_COPIES, MAX_FLAT_BYTES);
    struct text contents = {0};
    char *folder = path_directory(path);
    anydsl_status_t status = folder ? file_read(path, MAX_FLAT_BYTES, &contents) : fail_memory();
    if (status == ANYDSL_OK && contents.data) {
        char *to = contents.data;
        for (const char *at = text_skip_byte_order_mark(contents.data); *at; at++)
            if (at[0] != '\r' || at[1] != '\n')
                *to++ = *at == '\r' ? '\n' : *at;
        *to = '\0';
        const struct inclusion header = {from, path, folder, from->nesting + 1, from->copies};
        status = copy_guarded(source, &header, contents.data, flat);
    }
    free(folder);
    text_free(&contents);
    return status;
}

static anydsl_status_t copy_file(const struct code *source, const struct inclusion *file,
                                 const char *text, struct text *flat)
{
    const char *copied = text;
    for (struct c_token token = c_include_start(text); token.kind != C_TOKEN_END;
         token = c_token_next(token)) {
        const bool is_test = c_token_is(token, "__has_include");
        struct c_token rest = token;
        struct c_include include;
        if (!(is_test ? c_token_is(c_token_next(token), "(")
                      : token.starts_line && c_token_is(token, "#") &&
                            c_token_is(c_token_next(token), "include")) ||
            !c_include_next(&rest, &include))
            continue;
        char *path = include.name ? find_header(source, file, include, flat) : NULL;
        anydsl_status_t status = ANYDSL_OK;
        if (!include.name || (path && is_test)) {
            status = fail(ANYDSL_UNSUPPORTED,
                          "'%s' chooses a header with a macro or with __has_include", file->path);
        } else if (path) {
            text_append(flat, copied, (size_t)(token.start - copied));
            copied = include.name + include.length;
            copied += *copied != '\0';
            status = copy_header(source, file, path, flat);
        }
        free(path);
        TRY(status);
    }
    text_append_string(flat, copied);
    return text_status(flat);
}

anydsl_status_t flatten_source(const struct code *source, struct text *flat)
{
    return copy_file(source,
                     &(struct inclusion){NULL, source->path, source->directory, 0, &(int){0}},
                     source->data, flat);
}

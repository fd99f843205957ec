#include "platforms/wrapper/flatten.h"

#include "base/file.h"
#include "base/hash.h"
#include "base/numbers.h"
#include "formats/c_include.h"

#include <errno.h>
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
    struct c_token guard; // The macro that makes a further copy empty, or `C_TOKEN_END`.
    int nesting;
    int *copies; // Of all headers so far.
};

static anydsl_status_t copy_file(const struct code *source, const struct inclusion *file,
                                 const char *text, struct text *flat);

/// Leaves `path` empty unless the folder has the header.
static anydsl_status_t look_in(const char *folder, struct c_include include, struct text *path,
                               struct stat *info)
{
    text_printf(path, "%s/%.*s", include.name[0] == '/' ? "" : folder, include.length,
                include.name);
    TRY(text_status(path));
    if (stat(path->data, info) == 0 && S_ISREG(info->st_mode))
        return ANYDSL_OK;
    text_free(path);
    return errno == ENOMEM ? fail_memory() : ANYDSL_OK;
}

/// Leaves `path` empty for a header that is not the kernel's own. The caller frees it.
static anydsl_status_t find_header(const struct code *source, const struct inclusion *from,
                                   struct c_include include, struct text *path)
{
    struct stat own;
    if (include.quoted)
        TRY(look_in(from->folder, include, path, &own));
    if (path->data)
        return ANYDSL_OK;
    TRY(look_in(source->directory, include, path, &own));
    // Some compilers look in the current folder first, some last and some never.
    struct text other = {0};
    struct stat current;
    TRY(look_in(".", include, &other, &current));
    const bool is_in_doubt =
        other.data && !(path->data && own.st_dev == current.st_dev && own.st_ino == current.st_ino);
    text_free(&other);
    return is_in_doubt ? fail(ANYDSL_UNSUPPORTED,
                              "'%s' includes '%.*s', which may be the one in the current folder",
                              from->path, include.length, include.name)
                       : ANYDSL_OK;
}

static bool is_directive(struct c_token token, const char *name)
{
    return token.starts_line && c_token_is(token, "#") && c_token_is(c_token_next(token), name);
}

static struct c_token find_pragma_once(const char *text)
{
    struct c_token token = c_include_start(text);
    while (token.kind != C_TOKEN_END && !(is_directive(token, "pragma") &&
                                          c_token_is(c_token_next(c_token_next(token)), "once")))
        token = c_token_next(token);
    return token;
}

/// The macro of an `#ifndef` that encloses the whole text, or `C_TOKEN_END`.
static struct c_token find_guard(const char *text)
{
    const struct c_token none = {.kind = C_TOKEN_END};
    struct c_token token = c_include_start(text);
    if (!is_directive(token, "ifndef"))
        return none;
    const struct c_token guard = c_token_next(c_token_next(token));
    for (size_t depth = 0; token.kind != C_TOKEN_END; token = c_token_next(token)) {
        depth += is_directive(token, "if") || is_directive(token, "ifdef") ||
                 is_directive(token, "ifndef");
        if (depth == 1 && (is_directive(token, "else") || is_directive(token, "elif")))
            break;
        if (is_directive(token, "endif") && --depth == 0)
            return c_token_next(c_token_next(token)).kind == C_TOKEN_END ? guard : none;
    }
    return none;
}

/// `#pragma once` means nothing to a copy, so a guard takes its place.
static anydsl_status_t copy_guarded(const struct code *source, struct inclusion *header,
                                    const char *text, struct text *flat)
{
    const struct c_token pragma = find_pragma_once(text);
    if (pragma.kind == C_TOKEN_END) {
        header->guard = find_guard(text);
        return copy_file(source, header, text, flat);
    }
    const uint64_t hash = XXH3_64bits(header->path, strlen(header->path));
    struct text guarded = {0};
    text_printf(&guarded, "#ifndef ANYDSL_ONCE_%" PRIx64 "\n", hash);
    text_append(&guarded, text, (size_t)(pragma.start - text));
    text_printf(&guarded, "#define ANYDSL_ONCE_%" PRIx64 "%s\n#endif", hash,
                c_token_next(c_token_next(pragma)).end);
    anydsl_status_t status = text_status(&guarded);
    if (status == ANYDSL_OK) {
        header->guard = find_guard(guarded.data);
        status = copy_file(source, header, guarded.data, flat);
    }
    text_free(&guarded);
    return status;
}

/// For a file that includes itself. Only the compiler can tell whether it gets here unguarded.
static void end_cycle(const struct inclusion *file, struct text *flat)
{
    const bool is_guarded = file->guard.kind == C_TOKEN_WORD;
    if (is_guarded)
        text_printf(flat, "#ifndef %.*s\n", (int)(file->guard.end - file->guard.start),
                    file->guard.start);
    text_printf(flat, "#error fusion cannot copy a file that includes itself\n%s",
                is_guarded ? "#endif\n" : "");
}

static anydsl_status_t copy_contents(const struct code *source, struct inclusion *header,
                                     struct text *flat)
{
    for (const struct inclusion *open = header->outer; open; open = open->outer) {
        if (strcmp(open->path, header->path) == 0) {
            end_cycle(open, flat);
            return ANYDSL_OK;
        }
    }
    if (header->nesting > MAX_NESTING || ++*header->copies > MAX_COPIES ||
        flat->size > MAX_FLAT_BYTES)
        return fail(ANYDSL_UNSUPPORTED,
                    "the headers of '%s' are too many to fuse: the limits are %d levels, %d "
                    "inclusions and %" PRIu64 " bytes",
                    source->path, MAX_NESTING, MAX_COPIES, MAX_FLAT_BYTES);
    struct text contents = {0};
    anydsl_status_t status = file_read(header->path, MAX_FLAT_BYTES, &contents);
    if (status == ANYDSL_OK && contents.data) {
        char *to = contents.data;
        for (const char *at = text_skip_byte_order_mark(contents.data); *at; at++)
            if (at[0] != '\r' || at[1] != '\n')
                *to++ = *at == '\r' ? '\n' : *at;
        *to = '\0';
        status = copy_guarded(source, header, contents.data, flat);
        text_append_string(flat, "\n");
    }
    text_free(&contents);
    return status;
}

/// The neighbours of a symbolic link are those of the link, not of its target.
static anydsl_status_t copy_header(const struct code *source, const struct inclusion *from,
                                   const char *path, struct text *flat)
{
    char *real = realpath(path, NULL);
    char *folder = path_directory(path);
    struct inclusion header = {.outer = from,
                               .path = real,
                               .folder = folder,
                               .nesting = from->nesting + 1,
                               .copies = from->copies};
    const anydsl_status_t status =
        real && folder ? copy_contents(source, &header, flat) : fail_memory();
    free(real);
    free(folder);
    return status;
}

static anydsl_status_t copy_file(const struct code *source, const struct inclusion *file,
                                 const char *text, struct text *flat)
{
    const char *copied = text;
    for (struct c_token token = c_include_start(text); token.kind != C_TOKEN_END;
         token = c_token_next(token)) {
        struct c_token rest = token;
        struct c_include include = {0};
        if (!c_token_is(token, "__has_include") && !c_token_is(token, "__has_include_next") &&
            !(is_directive(token, "include") && c_include_next(&rest, &include)))
            continue;
        if (!include.name)
            return fail(ANYDSL_UNSUPPORTED,
                        "'%s' chooses a header with a macro or with __has_include", file->path);
        struct text path = {0};
        anydsl_status_t status = find_header(source, file, include, &path);
        if (status == ANYDSL_OK && path.data) {
            text_append(flat, copied, (size_t)(token.start - copied));
            copied = include.name + include.length;
            copied += *copied != '\0';
            status = copy_header(source, file, path.data, flat);
        }
        text_free(&path);
        TRY(status);
    }
    text_append_string(flat, copied);
    return text_status(flat);
}

anydsl_status_t flatten_source(const struct code *source, struct text *flat)
{
    const struct inclusion file = {
        .path = source->path, .folder = source->directory, .copies = &(int){0}};
    return copy_file(source, &file, source->data, flat);
}

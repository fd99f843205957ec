#include "features/fusion/flatten.h"

#include "base/hash.h"
#include "formats/headers.h"
#include "os/path.h"

#include <inttypes.h>

#define MAX_FLAT_BYTES (16 * MIB)
enum {
    MAX_NESTING = 200,  // As in GCC and clang.
    MAX_COPIES = 65536, // Guards are not evaluated, so each level of headers may double the count.
};

struct flattener {
    const struct code *source;
    struct headers headers;
    int copies;
    struct text *flat;
};

/// A file that is being copied.
struct inclusion {
    const struct inclusion *outer;
    const struct header *header;
    int nesting;
    char once[32]; // The macro that stands in for its `#pragma once`, or "".
};

static bool is_directive(struct c_token token, const char *name)
{
    return token.starts_line && c_token_is(token, "#") && c_token_is(c_token_next(token), name);
}

static bool is_pragma_once(struct c_token token)
{
    return is_directive(token, "pragma") && c_token_is(c_token_next(c_token_next(token)), "once");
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

/// Sets `*header` to NULL for one that is not the kernel's own.
static anydsl_status_t find_header(struct flattener *flattener, const struct header *from,
                                   struct c_include include, struct header **header)
{
    struct header *other = NULL;
    if (include.quoted)
        TRY(headers_find(&flattener->headers, from->folder, include, header));
    if (*header)
        return ANYDSL_OK;
    TRY(headers_find(&flattener->headers, flattener->source->directory, include, header));
    // Some compilers look in the current folder first, some last and some never.
    TRY(headers_find(&flattener->headers, ".", include, &other));
    if (other && other != *header)
        return fail(ANYDSL_UNSUPPORTED,
                    "'%s' includes '%.*s', which may be the one in the current folder", from->path,
                    include.length, include.name);
    return ANYDSL_OK;
}

/// `#pragma once` means nothing to a copy, so a guard takes its place. All links to a file share
/// it.
static anydsl_status_t name_once_guard(struct inclusion *file)
{
    struct c_token token = c_include_start(file->header->text);
    while (token.kind != C_TOKEN_END && !is_pragma_once(token))
        token = c_token_next(token);
    if (token.kind == C_TOKEN_END)
        return ANYDSL_OK;
    char real[PATH_MAX];
    const int error = os_path_real(file->header->path, real);
    if (error)
        return fail(ANYDSL_IO_ERROR, "cannot look at '%s': %s", file->header->path,
                    strerror(error));
    snprintf(file->once, sizeof file->once, "ANYDSL_ONCE_%" PRIx64,
             (uint64_t)XXH3_64bits(real, strlen(real)));
    return ANYDSL_OK;
}

/// For a file that includes itself. Only the compiler can tell whether a guard stops that.
static void end_cycle(const struct header *header, struct text *flat)
{
    const struct c_token guard = find_guard(header->text);
    if (guard.kind == C_TOKEN_WORD)
        text_printf(flat, "#ifndef %.*s\n", (int)(guard.end - guard.start), guard.start);
    text_printf(flat, "#error fusion cannot copy a file that includes itself\n%s",
                guard.kind == C_TOKEN_WORD ? "#endif\n" : "");
}

static anydsl_status_t copy_file(struct flattener *flattener, const struct inclusion *file);

static anydsl_status_t copy_header(struct flattener *flattener, const struct inclusion *outer,
                                   const struct header *header)
{
    struct text *flat = flattener->flat;
    struct inclusion file = {.outer = outer, .header = header, .nesting = outer->nesting + 1};
    if (file.nesting > MAX_NESTING || ++flattener->copies > MAX_COPIES ||
        flat->size + strlen(header->text) > MAX_FLAT_BYTES)
        return fail(ANYDSL_UNSUPPORTED,
                    "the headers of '%s' are too many to fuse: the limits are %d levels, %d "
                    "inclusions and %" PRIu64 " bytes",
                    flattener->source->path, MAX_NESTING, MAX_COPIES, MAX_FLAT_BYTES);
    while (outer && outer->header != header)
        outer = outer->outer;
    TRY(name_once_guard(&file));
    if (file.once[0])
        text_printf(flat, "#ifndef %s\n", file.once);
    if (outer)
        end_cycle(header, flat);
    else
        TRY(copy_file(flattener, &file));
    text_append_string(flat, file.once[0] ? "\n#endif\n" : "\n");
    return ANYDSL_OK;
}

static anydsl_status_t copy_file(struct flattener *flattener, const struct inclusion *file)
{
    const char *copied = file->header->text;
    for (struct c_token token = c_include_start(copied); token.kind != C_TOKEN_END;
         token = c_token_next(token)) {
        if (file->once[0] && is_pragma_once(token)) {
            text_printf(flattener->flat, "%.*s#define %s", (int)(token.start - copied), copied,
                        file->once);
            copied = c_token_next(c_token_next(token)).end;
        }
        struct c_token rest = token;
        struct c_include include = {0};
        if (!c_token_is(token, "__has_include") && !c_token_is(token, "__has_include_next") &&
            !(is_directive(token, "include") && c_include_next(&rest, &include)))
            continue;
        if (!include.name)
            return fail(ANYDSL_UNSUPPORTED,
                        "'%s' chooses a header with a macro or with __has_include",
                        file->header->path);
        struct header *header = NULL;
        TRY(find_header(flattener, file->header, include, &header));
        if (!header)
            continue;
        text_append(flattener->flat, copied, (size_t)(token.start - copied));
        copied = include.name + include.length;
        copied += *copied != '\0';
        TRY(copy_header(flattener, file, header));
    }
    text_append_string(flattener->flat, copied);
    return text_status(flattener->flat);
}

anydsl_status_t flatten_source(const struct code *source, struct text *flat)
{
    const struct header top = {
        .path = source->path, .folder = source->directory, .text = source->data};
    struct flattener flattener = {.source = source, .flat = flat};
    const anydsl_status_t status = copy_file(&flattener, &(struct inclusion){.header = &top});
    headers_free(&flattener.headers);
    return status;
}

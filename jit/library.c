#include "library.h"

#include "base/file.h"
#include "base/name_index.h"
#include "base/numbers.h"

struct library_file {
    const char *path;
    struct text contents;
    bool is_needed, is_searched;
};

/// The length of the name, keyword or number at `at`, or 0.
static size_t word_length(const char *at)
{
    const char *end = at;
    while ((*end >= 'a' && *end <= 'z') || (*end >= 'A' && *end <= 'Z') ||
           (*end >= '0' && *end <= '9') || *end == '_')
        end++;
    return (size_t)(end - at);
}

/// Passes a word, a comment, a literal or else one character.
static const char *skip_token(const char *at)
{
    if (at[0] == '/' && at[1] == '/')
        return at + strcspn(at, "\n");
    if (at[0] == '/' && at[1] == '*') {
        const char *end = strstr(at + 2, "*/");
        return end ? end + 2 : strchr(at, '\0');
    }
    if (*at != '"' && *at != '\'')
        return at + max_u64(word_length(at), 1);
    const char quote = *at++;
    while (*at && *at != quote)
        at += at[0] == '\\' && at[1] ? 2 : 1;
    return at + (*at == quote);
}

static bool is_one_of(const char *word, const char *const *keywords)
{
    for (; *keywords; keywords++)
        if (*word == **keywords && text_starts_with(word, *keywords) &&
            word_length(word) == strlen(*keywords))
            return true;
    return false;
}

/// Notes the names that a file declares outside all brackets. It is needed in any case if it can
/// have an effect without being mentioned, or is not understood.
static anydsl_status_t note_names(struct library_file *file, struct name_index **names)
{
    static const char *const declares[] = {"fn", "struct", "enum", "type", "static", "mod", NULL};
    static const char *const acts_unasked[] = {"implicit", "export", "use", NULL};
    static const char *const precedes_name[] = {"mut", NULL};
    int depth = 0;
    bool expects_name = false;
    bool has_name = false;
    for (const char *at = file->contents.data; *at; at = skip_token(at)) {
        depth +=
            (*at == '(' || *at == '[' || *at == '{') - (*at == ')' || *at == ']' || *at == '}');
        const size_t length = word_length(at);
        file->is_needed |= length > 0 && is_one_of(at, acts_unasked);
        if (length == 0 || depth != 0 || is_one_of(at, precedes_name))
            continue;
        if (expects_name) {
            const struct library_file *other = name_index_find(*names, at, length);
            file->is_needed |= other && other != file;
            TRY(name_index_add(names, at, length, file));
            has_name = true;
        }
        // "fn(" starts a type.
        expects_name = is_one_of(at, declares) && at[length + strspn(at + length, " ")] != '(';
    }
    file->is_needed |= !has_name || depth != 0;
    return ANYDSL_OK;
}

static void mark_mentioned(const char *text, const struct name_index *names)
{
    for (const char *at = text; *at; at = skip_token(at)) {
        const size_t length = word_length(at);
        struct library_file *file = length > 0 ? name_index_find(names, at, length) : NULL;
        if (file)
            file->is_needed = true;
    }
}

static anydsl_status_t mark_needed(struct library_file *files, size_t count, const char *uses,
                                   struct name_index **names)
{
    for (size_t i = 0; i < count; i++) {
        TRY(file_read(files[i].path, GIB, &files[i].contents));
        TRY(note_names(&files[i], names));
    }
    mark_mentioned(uses, *names);
    for (size_t i = 0; i < count;) {
        struct library_file *file = &files[i++];
        if (file->is_needed && !file->is_searched) {
            file->is_searched = true;
            mark_mentioned(file->contents.data, *names);
            i = 0;
        }
    }
    return ANYDSL_OK;
}

anydsl_status_t library_choose(const struct text *files, const struct text *uses,
                               struct text *needed)
{
    TRY(text_status(uses));
    size_t count = 0;
    FOR_EACH_STRING (path, files)
        count++;
    struct library_file *list = calloc(count + 1, sizeof *list);
    if (!list)
        return fail_memory();
    struct library_file *next = list;
    FOR_EACH_STRING (path, files)
        (next++)->path = path;
    struct name_index *names = NULL;
    const anydsl_status_t status = mark_needed(list, count, text_string(uses), &names);
    name_index_free(names);
    for (size_t i = 0; i < count; i++) {
        if (list[i].is_needed)
            text_append(needed, list[i].path, strlen(list[i].path) + 1);
        text_free(&list[i].contents);
    }
    free(list);
    return status == ANYDSL_OK ? text_status(needed) : status;
}

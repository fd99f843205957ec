// An obstacle is a token that no stage may need, such as the name of a barrier. A file's obstacles
// are listed once, and a kernel is refused for the first that it needs.
#include "features/fusion/stage_check.h"

#include "base/name_index.h"
#include "base/numbers.h"

#include <string.h>

struct checked_file {
    const struct code *source;
    const struct dialect *dialect;
    struct outline outline;
    struct failure *unreadable;
    struct text obstacles;       // An array of `const struct token *`.
    struct name_index *verdicts; // By kernel: the obstacle that it needs, or else `outline.end`.
    UT_hash_handle hh;
};

// Words that say where or when the source was compiled, and so differ in a fused kernel.
static const char *const position_names[] = {"__COUNTER__",
                                             "__LINE__",
                                             "__FILE__",
                                             "__FILE_NAME__",
                                             "__BASE_FILE__",
                                             "__INCLUDE_LEVEL__",
                                             "__func__",
                                             "__FUNCTION__",
                                             "__PRETTY_FUNCTION__",
                                             "__builtin_LINE",
                                             "__builtin_COLUMN",
                                             "__builtin_FILE*",
                                             "__builtin_FUNC*",
                                             "__DATE__",
                                             "__TIME__",
                                             "__TIMESTAMP__",
                                             NULL};

/// Whether the text of a pragma concerns only the next loop or the compiler's messages, or just
/// admits more programs.
static bool is_local_pragma(const char *text)
{
    static const char *const starts[][2] = {
        {"unroll"},           {"nounroll"},         {"once"},
        {"message"},          {"nv_diag_suppress"}, {"clang", "diagnostic"},
        {"GCC", "diagnostic"}};
    struct c_token token = c_token_at(text);
    const struct c_token second = c_token_next(token);
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (c_token_is(token, starts[i][0]) && (!starts[i][1] || c_token_is(second, starts[i][1])))
            return true;
    if (!c_token_is(token, "OPENCL") || !c_token_is(second, "EXTENSION"))
        return false;
    for (int i = 0; i < 4; i++)
        token = c_token_next(token);
    return c_token_is(token, "enable");
}

/// Whether the token starts a directive or pragma whose effect may reach later files.
static bool has_lasting_effect(const struct token *token)
{
    static const char *const known[] = {"if",    "ifdef",   "ifndef", "elif",    "else",
                                        "endif", "define",  "undef",  "include", "line",
                                        "error", "warning", NULL};
    if (token_is(token, "_Pragma"))
        return !token_is(token + 1, "(") || *token[2].c.start != '"' ||
               !is_local_pragma(token[2].c.start + 1);
    if (!token_starts_directive(token) || token[1].part != token->part)
        return false;
    if (token_is(token + 1, "pragma"))
        return !is_local_pragma(token[1].c.end);
    const char first = *token[1].c.start; // A digit starts a line marker.
    return !token_is_among(token + 1, known) && (first < '0' || first > '9');
}

/// Whether a compiler splits the text here into other tokens than `c_token_at` does: at a digraph
/// or trigraph, a word that goes on in the next line, or a digit separator.
static bool is_misread(const struct token *token)
{
    const struct c_token c = token->c;
    if (c.kind == C_TOKEN_SYMBOL)
        return strncmp(c.start, "%:", 2) == 0 || strncmp(c.start, "??", 2) == 0;
    if (!token->word)
        return false;
    return (token[1].word && c_skip_splice(c.end) == token[1].c.start) ||
           (*c.end == '\'' && *c.start >= '0' && *c.start <= '9');
}

/// Refuses what keeps all of a file's kernels from being stages, whether they need it or not.
static anydsl_status_t check_whole_file(const struct dialect *dialect, const struct token *token,
                                        const char *kernel)
{
    enum { MAX_QUOTED = 60 };
    const char *what = NULL;
    if (has_lasting_effect(token))
        what = "which could reach other stages";
    else if (is_misread(token))
        what = "which fusion cannot read";
    else if ((token->part->is_condition || (token->part->is_macro && token->declares)) &&
             token_is_among(token, dialect->reserved_macros))
        what = "a macro that all files of a fused kernel would share";
    if (!what)
        return ANYDSL_OK;
    int length = 0;
    for (const char *at = token->c.start; length < MAX_QUOTED && *at && *at != '\n'; at++)
        length++;
    return fail(ANYDSL_UNSUPPORTED, "the file of kernel '%s' has '%.*s', %s", kernel, length,
                token->c.start, what);
}

/// For a `static` in a function or macro, gives the name of the variable that it declares, unless
/// that is constant. Where the text does not tell and the module has variables, gives `start`.
static const struct token *find_static_state(const struct token *start, bool has_variables)
{
    if (!(start->is_nested || start->part->is_macro) || !token_is(start, "static"))
        return NULL;
    bool is_const = false;
    for (const struct token *token = start; token->part == start->part && !token_is(token, "(");
         token++) {
        if (token_is_among(token, WORDS("inline", "__forceinline__")))
            return NULL;
        is_const = token_is_const(token) || (is_const && !token_is(token, "*"));
        if (token_is_symbol(token, "[=;"))
            return is_const ? NULL : token[-1].word ? token - 1 : start;
    }
    return has_variables && !is_const ? start : NULL;
}

/// A fused kernel is a module of its own, and would have a second copy of a variable.
static anydsl_status_t check_state(const struct token *token, bool has_variables,
                                   const char *kernel)
{
    const struct token *state =
        token->part->is_state && token->declares ? token : find_static_state(token, has_variables);
    if (state)
        return fail(ANYDSL_UNSUPPORTED, "kernel '%s' uses '%s', a variable that outlasts a launch",
                    kernel, state->word->name);
    if (has_variables && token->part->may_be_state && token->word->is_macro)
        return fail(ANYDSL_UNSUPPORTED,
                    "kernel '%s' may use a variable that outlasts a launch, declared with '%s'",
                    kernel, token->word->name);
    return ANYDSL_OK;
}

static anydsl_status_t check_token(const struct checked_file *file, const struct token *token,
                                   const char *kernel)
{
    const struct dialect *dialect = file->dialect;
    TRY(check_whole_file(dialect, token, kernel));
    const struct part *part = token->part;
    if (!token->word || (part->is_directive && !part->is_macro && !part->is_condition))
        return ANYDSL_OK;
    const char *what = NULL;
    if (token_is_among(token, dialect->shared_memory))
        what = "local (shared) memory";
    else if (token_is_among(token, dialect->barriers) && !token->word->is_declared)
        what = "a barrier or works with other items";
    else if (token_is_among(token, dialect->side_effects))
        what = "something that no access describes";
    else if (token_is_among(token, WORDS("asm", "__asm", "__asm__")))
        what = "inline assembly";
    else if (token_is_among(token, position_names))
        what = "a name that means something else in a fused kernel";
    return what ? fail(ANYDSL_UNSUPPORTED, "kernel '%s' uses %s: '%s'", kernel, what,
                       token->word->name)
                : check_state(token, file->source->has_variables, kernel);
}

static anydsl_status_t read_file(struct checked_file *file)
{
    TRY(outline_read(file->source, &file->outline));
    for (const struct token *token = file->outline.tokens; token < file->outline.end; token++)
        if (check_token(file, token, "") != ANYDSL_OK)
            text_append(&file->obstacles, &token, sizeof token);
    return text_status(&file->obstacles);
}

static anydsl_status_t find_file(struct checked_file **files, const struct dialect *dialect,
                                 const struct code *source, struct checked_file **result)
{
    HASH_FIND_PTR(*files, &source, *result);
    if (*result)
        return ANYDSL_OK;
    struct checked_file *file = calloc(1, sizeof *file);
    if (file) {
        file->source = source;
        file->dialect = dialect;
        HASH_ADD_PTR(*files, source, file);
    }
    if (!file || !MAP_ADDED(file)) {
        free(file);
        return fail_memory();
    }
    const anydsl_status_t status = read_file(file);
    if (status != ANYDSL_OK)
        file->unreadable = failure_capture(status);
    *result = file;
    return ANYDSL_OK;
}

/// In C++, a kernel without `extern "C"` is named "_Z", its name's length, its name and its types.
static struct function find_function(struct checked_file *file, const char *kernel)
{
    char *name = NULL;
    const bool is_mangled = file->dialect->mangles_names && strncmp(kernel, "_Z", 2) == 0;
    const size_t stated = is_mangled ? strtoul(kernel + 2, &name, 10) : 0;
    const char *start = stated > 0 ? name : kernel;
    const size_t length = stated > 0 ? min_u64(stated, strlen(name)) : strlen(kernel);
    return (struct function){&file->outline, start, (int)length,
                             outline_find(&file->outline, start, length)};
}

/// The first obstacle that stops the function, or else the end of the outline.
static const struct token *find_obstacle(struct checked_file *file, struct word *function)
{
    const struct token *const *obstacles = (const void *)file->obstacles.data;
    const size_t count = file->obstacles.size / sizeof *obstacles;
    outline_need(&file->outline, function);
    size_t i = 0;
    while (i < count && !obstacles[i]->part->is_needed &&
           check_whole_file(file->dialect, obstacles[i], "") == ANYDSL_OK)
        i++;
    outline_clear_needs(&file->outline);
    return i < count ? obstacles[i] : file->outline.end;
}

anydsl_status_t stage_check(struct checked_file **files, const struct dialect *dialect,
                            const struct code *source, const char *kernel,
                            struct function *function)
{
    // Outside its file, such a name may mean something else.
    if (strpbrk(kernel, "<("))
        return fail(
            ANYDSL_UNSUPPORTED,
            "kernel '%s' is a template instance or an overload, and cannot be called by its name",
            kernel);
    struct checked_file *file = NULL;
    TRY(find_file(files, dialect, source, &file));
    if (file->unreadable)
        return failure_raise(file->unreadable);
    *function = find_function(file, kernel);
    if (file->obstacles.size == 0)
        return ANYDSL_OK;
    const struct token *obstacle = name_index_find(file->verdicts, kernel, strlen(kernel));
    if (!obstacle) {
        obstacle = find_obstacle(file, function->word);
        TRY(name_index_add(&file->verdicts, kernel, strlen(kernel), obstacle));
    }
    return obstacle < file->outline.end ? check_token(file, obstacle, kernel) : ANYDSL_OK;
}

static void free_file(struct checked_file *file)
{
    outline_free(&file->outline);
    failure_release(file->unreadable);
    text_free(&file->obstacles);
    name_index_free(file->verdicts);
    free(file);
}

void checked_files_free(struct checked_file *files)
{
    MAP_FREE(files, free_file);
}

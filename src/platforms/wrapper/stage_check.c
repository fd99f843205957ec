// An obstacle is a token that no stage may need. Each is followed back once to all that needs it,
// which is `outline_need` in reverse, and answers for all of a file's kernels at once.
#include "platforms/wrapper/stage_check.h"

#include "base/numbers.h"

#include <string.h>
#include <utlist.h>

struct checked_file {
    const struct code *source;
    const struct dialect *dialect;
    struct outline outline;
    struct failure *unreadable;
    const struct piece *first_obstacle;  // Of the whole file, or NULL.
    const struct piece *common_obstacle; // The first that every kernel needs, or NULL.
    UT_hash_handle hh;
};

// Words whose meaning a wrapper changes, in either language.
static const char *const names_of_places[] = {"__COUNTER__",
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
static const char *const assembly[] = {"asm", "__asm", "__asm__", NULL};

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

/// Whether the piece starts a directive or pragma whose effect may last to the end of the wrapper.
static bool has_lasting_effect(const struct piece *piece)
{
    static const char *const known[] = {"if",    "ifdef",   "ifndef", "elif",    "else",
                                        "endif", "define",  "undef",  "include", "line",
                                        "error", "warning", NULL};
    if (c_token_is(piece->token, "_Pragma"))
        return !c_token_is(piece[1].token, "(") || *piece[2].token.start != '"' ||
               !is_local_pragma(piece[2].token.start + 1);
    if (!piece->part->is_directive || !piece->token.starts_line || piece[1].part != piece->part)
        return false;
    if (c_token_is(piece[1].token, "pragma"))
        return !is_local_pragma(piece[1].token.end);
    const char first = *piece[1].token.start; // A digit starts a line marker.
    return !piece_is_among(piece + 1, known) && (first < '0' || first > '9');
}

/// Whether a compiler splits the text here into other tokens than `c_token_at` does: at a digraph
/// or trigraph, a word that goes on in the next line, or a digit separator.
static bool is_misread(const struct piece *piece)
{
    const struct c_token token = piece->token;
    if (token.kind == C_TOKEN_SYMBOL)
        return strncmp(token.start, "%:", 2) == 0 || strncmp(token.start, "??", 2) == 0;
    if (!piece->word)
        return false;
    return (piece[1].word && c_skip_splice(token.end) == piece[1].token.start) ||
           (*token.end == '\'' && *token.start >= '0' && *token.start <= '9');
}

/// For what keeps all kernels of a file from being stages, whether they need it or not.
static anydsl_status_t check_for_file(const struct dialect *dialect, const struct piece *piece,
                                      const char *kernel)
{
    enum { MAX_QUOTED = 60 };
    const char *what = NULL;
    if (has_lasting_effect(piece))
        what = "which could reach other stages";
    else if (is_misread(piece))
        what = "which fusion cannot read";
    else if ((piece->part->is_condition || (piece->part->is_macro && piece->declares)) &&
             piece_is_among(piece, dialect->reserved_macros))
        what = "a macro that all files of a wrapper would share";
    if (!what)
        return ANYDSL_OK;
    int length = 0;
    for (const char *at = piece->token.start; length < MAX_QUOTED && *at && *at != '\n'; at++)
        length++;
    return fail(ANYDSL_UNSUPPORTED, "the file of kernel '%s' has '%.*s', %s", kernel, length,
                piece->token.start, what);
}

/// If this is a `static` in a function or macro that starts a variable that is not constant, its
/// name. The `static` itself where the text does not tell, and the module has variables.
static const struct piece *find_static_state(const struct piece *start, bool has_variables)
{
    if (!(start->is_nested || start->part->is_macro) || !c_token_is(start->token, "static"))
        return NULL;
    bool is_const = false;
    for (const struct piece *piece = start;
         piece->part == start->part && !c_token_is(piece->token, "("); piece++) {
        if (piece_is_among(piece, (const char *[]){"inline", "__forceinline__", NULL}))
            return NULL;
        is_const = piece_is_const(piece) || (is_const && !c_token_is(piece->token, "*"));
        if (piece->token.kind == C_TOKEN_SYMBOL && strchr("[=;", *piece->token.start))
            return is_const ? NULL : piece[-1].word ? piece - 1 : start;
    }
    return has_variables && !is_const ? start : NULL;
}

/// A wrapper is a module of its own, and would have a second copy of a variable.
static anydsl_status_t check_state(const struct piece *piece, bool has_variables,
                                   const char *kernel)
{
    const struct piece *state =
        piece->part->is_state && piece->declares ? piece : find_static_state(piece, has_variables);
    if (state)
        return fail(ANYDSL_UNSUPPORTED, "kernel '%s' uses '%s', a variable that outlasts a launch",
                    kernel, state->word->name);
    if (has_variables && piece->part->may_be_state && piece->word->is_macro)
        return fail(ANYDSL_UNSUPPORTED,
                    "kernel '%s' may use a variable that outlasts a launch, declared with '%s'",
                    kernel, piece->word->name);
    return ANYDSL_OK;
}

static anydsl_status_t check_piece(const struct checked_file *file, const struct piece *piece,
                                   const char *kernel)
{
    const struct dialect *dialect = file->dialect;
    TRY(check_for_file(dialect, piece, kernel));
    const struct part *part = piece->part;
    if (!piece->word || (part->is_directive && !part->is_macro && !part->is_condition))
        return ANYDSL_OK;
    const char *what = NULL;
    if (piece_is_among(piece, dialect->shared_memory))
        what = "local (shared) memory";
    else if (piece_is_among(piece, dialect->barriers) && !piece->word->is_declared)
        what = "a barrier or works with other items";
    else if (piece_is_among(piece, dialect->side_effects))
        what = "something that no access describes";
    else if (piece_is_among(piece, assembly))
        what = "inline assembly";
    else if (piece_is_among(piece, names_of_places))
        what = "a name that means something else in a wrapper";
    return what ? fail(ANYDSL_UNSUPPORTED, "kernel '%s' uses %s: '%s'", kernel, what,
                       piece->word->name)
                : check_state(piece, file->source->has_variables, kernel);
}

static bool is_obstacle(const struct checked_file *file, const struct piece *piece)
{
    return check_piece(file, piece, "") != ANYDSL_OK;
}

static void obstruct_part(struct part *part, const struct piece *obstacle, struct part **waiting)
{
    if (part->obstacle)
        return;
    part->obstacle = obstacle;
    LL_PREPEND2(*waiting, part, next_waiting);
}

/// Gives the obstacle to the part and to all that needs it, but for what has one already.
static void spread(struct part *part, const struct piece *obstacle)
{
    struct part *waiting = NULL;
    obstruct_part(part, obstacle, &waiting);
    while (waiting) {
        const struct piece *piece = waiting->pieces;
        for (waiting = waiting->next_waiting; piece; piece = piece->next_of_part) {
            if (!piece->declares || piece->word->obstacle)
                continue;
            piece->word->obstacle = obstacle;
            for (const struct piece *use = piece->word->uses; use; use = use->next_use)
                obstruct_part(use->part, obstacle, &waiting);
        }
    }
}

/// Either may be NULL.
static const struct piece *earlier_of(const struct piece *a, const struct piece *b)
{
    return !a || (b && b < a) ? b : a;
}

static void find_obstacles(struct checked_file *file)
{
    const struct piece *const start = file->outline.pieces;
    const struct piece *const end = start + file->outline.count;
    const struct piece *first = start;
    while (first < end && !is_obstacle(file, first))
        first++;
    if (first == end)
        return;
    file->first_obstacle = first;
    for (const struct piece *piece = start; piece < end; piece++)
        if (piece_pastes(piece))
            spread(piece->part, first);
    for (const struct piece *piece = first; piece < end; piece++)
        if (!piece->part->obstacle && is_obstacle(file, piece))
            spread(piece->part, piece);
    for (const struct piece *piece = start; piece < end; piece++) {
        if (part_is_common(piece->part))
            file->common_obstacle = earlier_of(file->common_obstacle, piece->part->obstacle);
        if (check_for_file(file->dialect, piece, "") != ANYDSL_OK)
            file->common_obstacle = earlier_of(file->common_obstacle, piece);
    }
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
    const anydsl_status_t status = outline_read(source, &file->outline);
    if (status == ANYDSL_OK)
        find_obstacles(file);
    else
        file->unreadable = failure_capture(status);
    *result = file;
    return ANYDSL_OK;
}

anydsl_status_t stage_check(struct checked_file **files, const struct dialect *dialect,
                            const struct code *source, const char *kernel)
{
    struct checked_file *file = NULL;
    TRY(find_file(files, dialect, source, &file));
    if (file->unreadable)
        return failure_raise(file->unreadable);
    char *name = dialect->function_name(kernel);
    if (!name)
        return fail_memory();
    const struct word *word = outline_find(&file->outline, name);
    free(name);
    const struct piece *obstacle = word && word->is_declared
                                       ? earlier_of(word->obstacle, file->common_obstacle)
                                       : file->first_obstacle;
    return obstacle ? check_piece(file, obstacle, kernel) : ANYDSL_OK;
}

static void free_file(struct checked_file *file)
{
    outline_free(&file->outline);
    failure_release(file->unreadable);
    free(file);
}

void checked_files_free(struct checked_file *files)
{
    MAP_FREE(files, free_file);
}

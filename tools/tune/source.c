#include "tune/source.h"

#include "formats/c_token.h"
#include "tune/data.h"

#include <ctype.h>

static bool is_unroll_factor(const struct spec *spec, const char *name)
{
    return spec->language == SPEC_CUDA && strstr(name, "loop_unroll_factor");
}

static char *on_one_line(char *text)
{
    for (char *at = text; (at = strpbrk(at, "\r\n"));)
        *at = ' ';
    return text;
}

static char *parameter_text(const struct spec *spec, configuration_t configuration, int parameter)
{
    const struct value value = configuration_value(spec, configuration, parameter);
    return on_one_line(value_text(value_is_int(value) ? value_of_int(value.integer) : value));
}

/// Replaces the parameters from byte `first` on. The caller frees it.
static char *with_values(const struct spec *spec, configuration_t configuration, const char *text,
                         size_t first)
{
    struct text result = {0};
    const char *copied = text;
    for (struct c_token token = c_token_at(text + first); token.kind != C_TOKEN_END;
         token = c_token_next(token)) {
        for (int i = 0; i < spec->parameter_count; i++) {
            if (!c_token_is(token, spec->names[i]))
                continue;
            char *value = parameter_text(spec, configuration, i);
            text_printf(&result, "%.*s%s", (int)(token.start - copied), copied, value);
            free(value);
            copied = token.end;
        }
    }
    text_append_string(&result, copied);
    return finish_text(&result);
}

char *source_kernel_name(const struct spec *spec, configuration_t configuration)
{
    return with_values(spec, configuration, spec->kernel_name, strcspn(spec->kernel_name, "<"));
}

/// A parameter or, where the spec has them, one of its `Defines`. The owner frees `text`.
struct macro {
    const char *name;
    char *text;
};

static size_t macro_count(const struct spec *spec)
{
    return spec->defines ? spec->define_count : (size_t)spec->parameter_count;
}

static struct macro macro_at(const struct spec *spec, configuration_t configuration, size_t i)
{
    if (!spec->defines)
        return (struct macro){spec->names[i], parameter_text(spec, configuration, (int)i)};
    const struct define *it = &spec->defines[i];
    const size_t place =
        configuration_choice(spec, configuration, &it->choice, field_count(it->values));
    const char *text = field_string(field_item(it->values, place), "");
    const size_t first = it->choice.expression ? strlen(text) : 0;
    return (struct macro){it->name, on_one_line(with_values(spec, configuration, text, first))};
}

/// BAT's kernels expect the capitalized numbers of its `BenchmarkConfig` as macros.
static void define_constants(struct text *out, const struct spec *spec)
{
    json_t *constants = field_member(spec->root, "BenchmarkConfig").json;
    for (void *at = json_object_iter(constants); at; at = json_object_iter_next(constants, at)) {
        const char *name = json_object_iter_key(at);
        const struct value value = value_from_json(json_object_iter_value(at));
        if (!value_is_number(value) || !isupper((unsigned char)name[0]) ||
            name[strspn(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_")])
            continue;
        char *text = value_text(value_is_int(value) ? value_of_int(value.integer) : value);
        text_printf(out, "#ifndef %s\n#define %s %s\n#endif\n", name, name, text);
        free(text);
    }
}

static void define_all(struct text *out, const struct spec *spec, configuration_t configuration)
{
    const struct geometry geometry = configuration_geometry(spec, configuration);
    for (int i = 0; !spec->defines && i < AXES; i++) {
        text_printf(out, "#define grid_size_%c %u\n", 'x' + i, geometry.blocks[i]);
        if (spec->axes[i].block_parameter < 0)
            text_printf(out, "#define block_size_%c %u\n", 'x' + i, geometry.block[i]);
    }
    for (size_t i = 0; i < macro_count(spec); i++) {
        const struct macro macro = macro_at(spec, configuration, i);
        // NVIDIA's compilers expand no macros in a pragma.
        const bool is_constant = is_unroll_factor(spec, macro.name);
        text_printf(out, is_constant ? "constexpr int %s = %s;\n" : "#define %s %s\n", macro.name,
                    macro.text);
        free(macro.text);
    }
    define_constants(out, spec);
    text_printf(out, "%s#line 1\n", spec->defines ? "" : "#define kernel_tuner 1\n");
}

/// The last token of the directive or line that `token` is in.
static struct c_token last_of_line(struct c_token token)
{
    struct c_token next = c_token_next(token);
    for (; next.kind != C_TOKEN_END && !next.starts_line; next = c_token_next(next))
        token = next;
    return token;
}

/// Whether `#pragma unroll FACTOR` starts here, with just a macro that is 0.
static bool is_idle_pragma(const struct spec *spec, configuration_t configuration,
                           struct c_token token)
{
    static const char *const words[] = {"#", "pragma", "unroll"};
    for (size_t i = 0; i < COUNT_OF(words); i++, token = c_token_next(token))
        if (!c_token_is(token, words[i]))
            return false;
    const bool has_brackets = c_token_is(token, "(");
    const struct c_token factor = has_brackets ? c_token_next(token) : token;
    const struct c_token last = has_brackets ? c_token_next(factor) : factor;
    if (token.starts_line || last_of_line(token).start != last.start)
        return false;
    bool is_idle = false;
    for (size_t i = 0; i < macro_count(spec); i++) {
        const struct macro macro = macro_at(spec, configuration, i);
        is_idle |= is_unroll_factor(spec, macro.name) && c_token_is(factor, macro.name) &&
                   !macro.text[strspn(macro.text, "0.")];
        free(macro.text);
    }
    return is_idle;
}

/// Blanks only the pragmas' tokens, so that comments and line numbers stay.
static void remove_idle_pragmas(const struct spec *spec, configuration_t configuration, char *text)
{
    for (struct c_token token = c_token_at(text); token.kind != C_TOKEN_END;
         token = c_token_next(token)) {
        if (!is_idle_pragma(spec, configuration, token))
            continue;
        const struct c_token last = last_of_line(token);
        for (; token.start <= last.start; token = c_token_next(token))
            memset(text + (token.start - text), ' ', (size_t)(token.end - token.start));
        token = last;
    }
}

/// Past the token or, if it opens a bracket, past the one that closes it.
static struct c_token skip(struct c_token token)
{
    const bool opens = token.kind == C_TOKEN_SYMBOL && strchr("([{", *token.start);
    return c_token_next(opens ? c_token_close(token) : token);
}

static bool is_one_of(struct c_token token, const char *symbols)
{
    return token.kind == C_TOKEN_END ||
           (token.kind == C_TOKEN_SYMBOL && strchr(symbols, *token.start));
}

/// Where the initializer of a variable stands, or would.
struct initializer {
    const char *start, *end;
};

/// Looks for `name` in the declaration from `token` on. `start` is NULL if it is not there.
static struct initializer find_initializer(struct c_token token, const char *name)
{
    while (!is_one_of(token, ";#")) {
        bool has_name = false;
        for (; !is_one_of(token, "={,;#"); token = skip(token))
            has_name |= c_token_is(token, name);
        const char *start = token.start;
        while (!is_one_of(token, ",;#"))
            token = skip(token);
        if (has_name && (c_token_is(token, ",") || c_token_is(token, ";")))
            return (struct initializer){start, token.start};
        if (c_token_is(token, ","))
            token = c_token_next(token);
    }
    return (struct initializer){0};
}

static void write_initializer(struct text *out, const struct argument *argument,
                              struct initializer old)
{
    if (argument->type.kind != REAL && argument->type.lanes > 1)
        field_die(argument->field, "a `__constant__` variable cannot have the Type custom");
    void *data = data_create(argument, &argument->fill);
    text_append_string(out, " = {");
    data_print(out, argument, data);
    text_append_string(out, "}");
    free(data);
    for (const char *at = old.start; at < old.end; at++)
        if (*at == '\n')
            text_append_string(out, "\n");
}

/// Each definition gets the data, since `#if` may choose any. NULL if there is none.
static char *initialize_symbol(const char *source, const struct argument *argument)
{
    struct text text = {0};
    const char *copied = source;
    bool is_extern = false;
    for (struct c_token token = c_token_at(source); token.kind != C_TOKEN_END;
         token = c_token_next(token)) {
        // `extern "C" {` starts no declaration.
        is_extern = c_token_is(token, "extern") || (is_extern && !is_one_of(token, ";{}"));
        if (is_extern || token.start < copied || !c_token_is(token, "__constant__"))
            continue;
        const struct initializer old = find_initializer(token, argument->name);
        if (!old.start)
            continue;
        text_append(&text, copied, (size_t)(old.start - copied));
        write_initializer(&text, argument, old);
        copied = old.end;
    }
    text_append_string(&text, copied);
    finish_text(&text);
    if (copied != source)
        return text.data;
    free(text.data);
    return NULL;
}

static _Noreturn void die_of_symbol(const struct argument *argument)
{
    field_die(argument->field, "the kernel file itself must define `__constant__ TYPE %s[...];`",
              argument->name);
}

char *source_specialize(const struct spec *spec, const char *source, configuration_t configuration)
{
    struct text text = {0};
    define_all(&text, spec, configuration);
    for (const char *line = source; *line;) {
        const size_t length = strcspn(line, "\r\n");
        text_printf(&text, "%.*s\n", (int)length, line);
        line += length + (line[length] == '\r');
        line += *line == '\n';
    }
    finish_text(&text);
    remove_idle_pragmas(spec, configuration, text.data);
    for (size_t i = 0; i < spec->argument_count; i++) {
        const struct argument *argument = &spec->arguments[i];
        char *initialized = argument->is_symbol ? initialize_symbol(text.data, argument) : NULL;
        if (initialized) {
            free(text.data);
            text.data = initialized;
        } else if (argument->memory == MEMORY_SYMBOL) {
            die_of_symbol(argument);
        }
    }
    return text.data;
}

void source_check_symbols(const struct spec *spec, const char *source,
                          const anydsl_artifact_t *artifact)
{
    // A cubin's names stand between NULs. Only with debug information are parameters among them.
    if (memmem(artifact->data, artifact->size, ".debug_info", sizeof ".debug_info"))
        return;
    for (size_t i = 0; i < spec->argument_count; i++) {
        const struct argument *argument = &spec->arguments[i];
        if (!argument->is_symbol || !argument->name[0])
            continue;
        char *entry = format_text(" %s", argument->name);
        entry[0] = '\0';
        if (memmem(artifact->data, artifact->size, entry, strlen(argument->name) + 2)) {
            char *initialized = initialize_symbol(source, argument);
            if (!initialized)
                die_of_symbol(argument);
            free(initialized);
        }
        free(entry);
    }
}

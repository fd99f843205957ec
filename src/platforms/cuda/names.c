#include "platforms/cuda/names.h"

#include "base/library.h"
#include "base/numbers.h"

#include <stdio.h>
#include <string.h>

enum { DEMANGLER_LACKS_MEMORY = -1 };

typedef char *demangler(const char *symbol, char *buffer, size_t *size, int *status);

bool source_name_is_foreign(const struct source_name *entry)
{
    static const char *const starts[] = {"$str",
                                         "__unnamed_",
                                         "__cudart_",
                                         NAMING_VARIABLE,
                                         "cub::",
                                         "thrust::",
                                         "cuda::std::",
                                         "cuda::__",
                                         "cuda::ptx::",
                                         "cooperative_groups::",
                                         "precalc_xorwow_",
                                         "mrg32k3aM",
                                         "__cr_lgamma_table"};
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (text_starts_with(entry->name, starts[i]))
            return true;
    return false;
}

static anydsl_status_t add(struct source_names *names, const char *symbol, const char *name,
                           int name_length, const char *parameters)
{
    const size_t size = strlen(symbol) + 1 + (size_t)name_length + 1 + strlen(parameters) + 1;
    struct source_name *entry = calloc(1, sizeof *entry + size);
    if (!entry)
        return fail_memory();
    snprintf(entry->symbol, size, "%s%c%.*s%c%s", symbol, '\0', name_length, name, '\0',
             parameters);
    entry->name = entry->symbol + strlen(symbol) + 1;
    entry->parameters = entry->name + name_length + 1;
    *(names->last ? &names->last->next : &names->first) = entry;
    names->last = entry;
    return name_index_add(&names->by_symbol, entry->symbol, strlen(symbol), entry);
}

anydsl_status_t source_names_add_alias(struct source_names *names, const char *name,
                                       const char *symbol)
{
    return add(names, symbol, name, (int)strlen(name), "");
}

/// Going back from `end`, the first `wanted` that no brackets enclose. NULL if there is none.
static const char *find_back(const char *start, const char *end, char wanted)
{
    int round = 0;
    int angle = 0;
    while (end-- > start) {
        round += (*end == ')') - (*end == '(');
        angle += round == 0 ? (*end == '>') - (*end == '<') : 0;
        if (*end == wanted && round == 0 && angle == 0)
            return end;
    }
    return NULL;
}

/// Splits text such as "void lib::fill<float>(float*)", without the scopes that have no name.
static anydsl_status_t add_demangled(struct source_names *names, const char *symbol, char *text)
{
    static const char unnamed[] = "(anonymous namespace)::";
    for (char *at = text; (at = strstr(at, unnamed));)
        memmove(at, at + strlen(unnamed), strlen(at + strlen(unnamed)) + 1);
    const char *end = strchr(text, '\0');
    const char *open = end > text && end[-1] == ')' ? find_back(text, end, '(') : NULL;
    const char *parameters = open ? open : end;
    const char *space = find_back(text, parameters, ' ');
    const char *name = space ? space + 1 : text;
    const char *scope_end = strstr(name, "::");
    if (text_starts_with(name, "_INTERNAL_") && scope_end && scope_end < parameters)
        name = scope_end + 2;
    return add(names, symbol, name, (int)(parameters - name), parameters);
}

anydsl_status_t source_names_add(struct source_names *names, const struct text *symbols)
{
    static const struct library_symbol function = {"__cxa_demangle", 0, false};
    demangler *demangle = NULL;
    bool tried = false;
    FOR_EACH_STRING (symbol, symbols) {
        const bool is_mangled = text_starts_with(symbol, "_Z");
        if (is_mangled && !tried)
            library_load((const char *[]){"libstdc++.so.6", NULL}, &function, 1, (void *)&demangle);
        tried |= is_mangled;
        int result = 0;
        char *text = is_mangled && demangle ? demangle(symbol, NULL, NULL, &result) : NULL;
        if (result == DEMANGLER_LACKS_MEMORY)
            return fail_memory();
        const anydsl_status_t status = text ? add_demangled(names, symbol, text)
                                            : source_names_add_alias(names, symbol, symbol);
        free(text);
        TRY(status);
    }
    return ANYDSL_OK;
}

/// Skips spaces, and the suffix of a number such as the demangler's "256u".
static const char *skip_unimportant(const char *start, const char *at)
{
    const char *word = at;
    while (word > start && word[-1] >= '0' && word[-1] <= '9')
        word--;
    if (word < at && word > start && strchr("<,- )", word[-1]))
        at += strspn(at, "uUlL");
    return at + strspn(at, " \t");
}

/// What follows `part` in `name`, or NULL if that does not start with it.
static const char *skip_part(const char *name, const char *part)
{
    for (const char *a = name, *b = part;; a++, b++) {
        a = skip_unimportant(name, a);
        b = skip_unimportant(part, b);
        if (*b == '\0')
            return a;
        if (*a != *b)
            return NULL;
    }
}

static bool is_named(const struct source_name *entry, const char *name)
{
    const char *rest = skip_part(name, entry->name);
    if (rest && *rest)
        rest = skip_part(rest, entry->parameters);
    return rest && *rest == '\0';
}

static anydsl_status_t fail_overloaded(const struct source_names *names, const char *name)
{
    struct text choices = {0};
    for (const struct source_name *entry = names->first; entry; entry = entry->next)
        if (is_named(entry, name))
            text_printf(&choices, "%s'%s%s' (%s)", choices.size > 0 ? ", " : "", entry->name,
                        entry->parameters, entry->symbol);
    error_set("the name '%s' is ambiguous, as it is overloaded: choose one of %s", name,
              text_string(&choices));
    text_free(&choices);
    return ANYDSL_INVALID_ARGUMENT;
}

anydsl_status_t source_names_find(const struct source_names *names, const char *name,
                                  const char **symbol)
{
    name += text_starts_with(name, "::") ? 2 : 0;
    const struct source_name *exact = name_index_find(names->by_symbol, name, strlen(name));
    if (exact) {
        *symbol = exact->symbol;
        return ANYDSL_OK;
    }
    size_t count = 0;
    for (const struct source_name *entry = names->first; entry; entry = entry->next) {
        if (!is_named(entry, name))
            continue;
        *symbol = entry->symbol;
        if (*entry->parameters == '\0')
            return ANYDSL_OK;
        count++;
    }
    if (count == 0)
        return fail(ANYDSL_NOT_FOUND, "the module has no '%s'", name);
    return count == 1 ? ANYDSL_OK : fail_overloaded(names, name);
}

anydsl_status_t source_names_list(const struct source_names *names, struct text *list)
{
    for (const struct source_name *entry = names->first; entry; entry = entry->next) {
        bool is_left_out = source_name_is_foreign(entry);
        bool is_overloaded = false;
        if (strcmp(entry->name, entry->symbol) != 0) {
            bool is_earlier = true;
            for (const struct source_name *other = names->first; other; other = other->next) {
                is_earlier &= other != entry;
                if (strcmp(other->symbol, entry->symbol) == 0)
                    is_left_out |= is_earlier;
                else
                    is_overloaded |= strcmp(other->name, entry->name) == 0;
            }
        }
        if (!is_left_out)
            text_printf(list, "%s%s%c", entry->name, is_overloaded ? entry->parameters : "", '\0');
    }
    return text_status(list);
}

void source_names_free(struct source_names *names)
{
    name_index_free(names->by_symbol);
    for (struct source_name *entry = names->first, *next = NULL; entry; entry = next) {
        next = entry->next;
        free(entry);
    }
    *names = (struct source_names){0};
}

#include "platforms/cpu/cxx.h"

#include <ctype.h>

enum { MAX_NAME_BYTES = 512 };

void cxx_write_guard(struct text *source)
{
    // The kernel or its flags may have macros with the names that <exception> uses.
    text_append_string(
        source,
        "\n#line 1 \"<end of the kernel file>\"\n"
        "#ifdef __cpp_exceptions\n"
        "#undef type\n#undef value\n#undef name\n#undef what\n#undef before\n#undef swap\n"
        "#undef move\n#undef forward\n#undef rank\n#undef extent\n#undef decay\n#undef function\n"
        "#include <exception>\n"
        "extern \"C\" __attribute__((visibility(\"default\"))) int " CXX_GUARD "(\n"
        "    int (*)(void *, void *), void *, void *, void (*)(void *, const char *), void *);\n"
        "int " CXX_GUARD "(int (*anydsl_kernel)(void *, void *), void *anydsl_arguments,\n"
        "    void *anydsl_block, void (*anydsl_caught)(void *, const char *), void *anydsl_user) "
        "{\n"
        "    try { return anydsl_kernel(anydsl_arguments, anydsl_block); }\n"
        "    catch (const std::exception &anydsl_error) {\n"
        "        anydsl_caught(anydsl_user, anydsl_error.what());\n"
        "    } catch (...) { anydsl_caught(anydsl_user, \"it is no std::exception\"); }\n"
        "    return 1;\n"
        "}\n"
        "#endif\n");
}

/// Whether mangled parameters start with `void *const *` or the like, and a block or nothing
/// follows.
static bool takes_arguments(const char *parameters)
{
    static const char *const forms[] = {"PKPv", "PPv", "PKPKv", "PPKv", NULL};
    for (const char *const *form = forms; *form; form++)
        if (text_starts_with(parameters, *form))
            return strchr("PRS", parameters[strlen(*form)]) != NULL;
    return false;
}

/// Reads a symbol such as _ZN7filters4blurEPKPvPK14anydsl_block_t. False unless it is a kernel's.
static bool read_name(const char *symbol, char name[MAX_NAME_BYTES])
{
    if (!text_starts_with(symbol, "_Z"))
        return false;
    const bool is_nested = symbol[2] == 'N';
    char *at = (char *)symbol + 2 + is_nested;
    size_t size = 0;
    while (isdigit((unsigned char)*at) && (is_nested || size == 0)) {
        const size_t length = strtoul(at, &at, 10);
        if (length > strlen(at) || size + length + strlen("::") >= MAX_NAME_BYTES)
            return false;
        size += (size_t)snprintf(name + size, MAX_NAME_BYTES - size, "%s%.*s", size > 0 ? "::" : "",
                                 (int)length, at);
        at += length;
    }
    return size > 0 && (!is_nested || *at == 'E') && takes_arguments(at + is_nested);
}

void cxx_list_kernels(const struct text *symbols, struct text *names)
{
    FOR_EACH_STRING (symbol, symbols) {
        char name[MAX_NAME_BYTES];
        if (read_name(symbol, name))
            text_append(names, name, strlen(name) + 1);
        else if (text_starts_with(symbol, "_Z")
                     ? strstr(symbol, "EiPKPv") != NULL // A template's instance.
                     : strcmp(symbol, CXX_GUARD) != 0)
            text_append(names, symbol, strlen(symbol) + 1);
    }
}

anydsl_status_t cxx_find_symbol(const struct text *symbols, const char *name, const char **symbol)
{
    *symbol = NULL;
    bool has_cxx = false;
    FOR_EACH_STRING (candidate, symbols) {
        char own[MAX_NAME_BYTES];
        has_cxx |= text_starts_with(candidate, "_Z");
        if (!read_name(candidate, own) || strcmp(own, name) != 0)
            continue;
        if (*symbol)
            return fail(ANYDSL_NOT_FOUND, "it is overloaded, as %s and %s", *symbol, candidate);
        *symbol = candidate;
    }
    if (*symbol)
        return ANYDSL_OK;
    return fail(ANYDSL_NOT_FOUND, "it exports no such function%s",
                has_cxx ? " (in C++, a kernel takes `void *const *, const anydsl_block_t *`, and "
                          "is neither static nor a template)"
                        : "");
}

void cxx_mangle_variable(const char *name, struct text *symbol)
{
    text_append_string(symbol, "_ZN");
    for (size_t length = 0; *(name += strspn(name, ":")); name += length) {
        length = strcspn(name, ":");
        text_printf(symbol, "%zu%.*s", length, (int)length, name);
    }
    text_append_string(symbol, "E");
}

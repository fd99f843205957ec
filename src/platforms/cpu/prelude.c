// The prelude includes nothing of libc, whose first header settles what _GNU_SOURCE and its kin
// mean before the kernel's own first line could. So it declares the contents of <stdint.h> itself,
// from the compiler's macros, in a way that a later include may repeat.
#include "platforms/cpu/prelude.h"

#include "base/numbers.h"
#include "formats/c_token.h"

#include <string.h>

#define BITS_OF(type) (sizeof(type) == 8 ? "64" : sizeof(type) == 4 ? "32" : "16")

bool cpu_wants_prelude(const char *source)
{
    bool used = false;
    for (struct c_token token = c_token_at(source); token.kind != C_TOKEN_END;
         token = c_token_next(token)) {
        if (!c_token_is(token, "anydsl_block_t"))
            continue;
        if (c_token_is(c_token_next(token), ";") || c_token_is(c_token_next(token), "{"))
            return false;
        used = true;
    }
    return used && !strstr(source, "anydsl_runtime.h");
}

/// For such names as "_least" and "_LEAST", with "8". `like` ends the name of the compiler's
/// macros.
static void declare(struct text *text, const char *lower, const char *upper, const char *bits,
                    const char *like)
{
    for (int is_unsigned = 0; is_unsigned < 2; is_unsigned++) {
        const char *sign = is_unsigned ? "U" : "";
        text_printf(text, "typedef __%sINT%s_TYPE__ %sint%s%s_t;\n", sign, like,
                    is_unsigned ? "u" : "", lower, bits);
        text_printf(text, "#define %sINT%s%s_MAX __%sINT%s_MAX__\n", sign, upper, bits, sign, like);
        if (upper[0] == '\0' || upper[0] == 'M')
            text_printf(text, "#define %sINT%s%s_C(x) (x + 0 * %sINT%s%s_MAX)\n", sign, upper, bits,
                        sign, upper, bits);
    }
    text_printf(text, "#define INT%s%s_MIN (-INT%s%s_MAX - 1)\n", upper, bits, upper, bits);
}

void cpu_write_prelude(struct text *prelude)
{
    // Clang's macros for the fast types disagree with libc, so they follow this library's own.
    static const struct {
        const char *bits, *fast;
    } widths[] = {
        {"8", "8"}, {"16", BITS_OF(int_fast16_t)}, {"32", BITS_OF(int_fast32_t)}, {"64", "64"}};
    text_append_string(prelude,
                       "#include <stddef.h>\n"
                       "#ifndef __INT8_TYPE__\n"
                       "#include <stdint.h>\n"
                       "#elif !defined INT8_MAX\n"
                       "#define SIZE_MAX __SIZE_MAX__\n"
                       "#define PTRDIFF_MAX __PTRDIFF_MAX__\n"
                       "#define PTRDIFF_MIN (-PTRDIFF_MAX - 1)\n"
                       "#define SIG_ATOMIC_MAX __SIG_ATOMIC_MAX__\n"
                       "#define SIG_ATOMIC_MIN (-SIG_ATOMIC_MAX - 1)\n"
                       "#define WINT_MAX __WINT_MAX__\n"
                       "#define WINT_MIN 0u\n"
                       "#define WCHAR_MAX __WCHAR_MAX__\n"
                       "#define WCHAR_MIN (L'\\0' - 1 > 0 ? L'\\0' + 0 : -WCHAR_MAX - 1)\n");
    declare(prelude, "ptr", "PTR", "", "PTR");
    declare(prelude, "max", "MAX", "", "MAX");
    for (size_t i = 0; i < COUNT_OF(widths); i++) {
        declare(prelude, "", "", widths[i].bits, widths[i].bits);
        declare(prelude, "_least", "_LEAST", widths[i].bits, widths[i].bits);
        declare(prelude, "_fast", "_FAST", widths[i].bits, widths[i].fast);
    }
    text_append_string(prelude, "#endif\n"
                                "typedef struct { uint32_t id[3], size[3], count[3]; "
                                "void *shared, *context; } anydsl_block_t;\n");
}

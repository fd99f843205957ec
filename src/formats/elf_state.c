#include "formats/elf_state.h"

// Lists of names, each between two spaces.

/// What start-up files and hardening add, and what acts only on its arguments or ends the process.
static const char plain_imports[] =
    " _ITM_deregisterTMCloneTable _ITM_registerTMCloneTable __cxa_finalize __gmon_start__"
    " __stack_chk_fail __stack_chk_guard __assert_fail abort"
    " bcmp bzero memchr memcmp memcpy memmove memset __memcpy_chk __memmove_chk __memset_chk"
    " strchr strcmp strcpy strlen strncmp strncpy strnlen strrchr strstr"
    " abs labs llabs div ldiv lldiv bsearch qsort"
    " aligned_alloc calloc free malloc posix_memalign realloc ";

/// C++'s `new`, `delete` and `catch`, and how its containers report misuse.
static const char cxx_imports[] =
    " _Znwm _Znam _ZdlPv _ZdaPv _ZdlPvm _ZdaPvm _ZnwmRKSt9nothrow_t _ZSt7nothrow"
    " __cxa_begin_catch __cxa_end_catch __cxa_rethrow __gxx_personality_v0 _Unwind_Resume"
    " _ZTISt9exception _ZSt9terminatev __cxa_throw_bad_array_new_length _ZSt17__throw_bad_allocv"
    " _ZSt20__throw_length_errorPKc _ZSt24__throw_out_of_range_fmtPKcz"
    " _ZSt28__throw_bad_array_new_lengthv ";

/// Also with `f` or `l` after them. They set `errno`, but reading that takes another import. Not
/// `lgamma`, which sets `signgam`.
static const char math_imports[] =
    " acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc exp exp10 exp2"
    " expm1 fabs fdim floor fma fmax fmin fmod frexp hypot ilogb j0 j1 jn ldexp llrint llround log"
    " log10 log1p log2 logb lrint lround modf nan nearbyint nextafter nexttoward pow remainder"
    " remquo rint round roundeven scalbln scalbn sin sincos sinh sqrt tan tanh tgamma trunc y0 y1"
    " yn cabs cacos cacosh carg casin casinh catan catanh ccos ccosh cexp clog cpow cproj csin"
    " csinh csqrt ctan ctanh __finite __fpclassify __isinf __isnan __signbit ";

static bool is_listed(const char *list, const char *name, size_t length)
{
    for (const char *at = list + 1; *at; at += strcspn(at, " ") + 1)
        if (strcspn(at, " ") == length && strncmp(at, name, length) == 0)
            return true;
    return false;
}

static bool keeps_no_state(const char *name)
{
    // The vector forms of libm's functions are named like _ZGVdN8v_sinf.
    if (text_starts_with(name, "_ZGV") && strchr(name + 4, '_'))
        name = strchr(name + 4, '_') + 1;
    const size_t length = strlen(name);
    return length == 0 || is_listed(plain_imports, name, length) ||
           is_listed(cxx_imports, name, length) || is_listed(math_imports, name, length) ||
           (strchr("fl", name[length - 1]) && is_listed(math_imports, name, length - 1));
}

void elf_describe_state(const struct elf_image *image, struct text *reason)
{
    if (elf_may_have_variables(image->data, image->size)) {
        text_append_string(reason, elf_find_symbols(image, SHT_SYMTAB).sh_size > 0
                                       ? "has a global, static or thread-local variable"
                                       : "is stripped, and so may have a variable");
        return;
    }
    const elf_section table = elf_find_symbols(image, SHT_DYNSYM);
    if (table.sh_size == 0)
        text_append_string(reason, "does not list what it imports");
    for (size_t i = 0; i < table.sh_size / sizeof(elf_symbol); i++) {
        const elf_symbol symbol = elf_symbol_at(image, &table, i);
        const char *name = elf_string(image, table.sh_link, symbol.st_name);
        if (symbol.st_shndx == SHN_UNDEF && !(name && keeps_no_state(name))) {
            text_printf(reason, "uses '%s', which may keep state", name ? name : "?");
            return;
        }
    }
}

bool elf_imports(const struct elf_image *image, const char *const *starts)
{
    const elf_section table = elf_find_symbols(image, SHT_DYNSYM);
    for (size_t i = 0; i < table.sh_size / sizeof(elf_symbol); i++) {
        const elf_symbol symbol = elf_symbol_at(image, &table, i);
        const char *name = elf_string(image, table.sh_link, symbol.st_name);
        for (const char *const *start = starts; name && symbol.st_shndx == SHN_UNDEF && *start;
             start++)
            if (text_starts_with(name, *start))
                return true;
    }
    return false;
}

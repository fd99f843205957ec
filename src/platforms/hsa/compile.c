// LLVM IR to a code object: clang links in what the IR needs of ROCm's device libraries, and lld
// makes the shared ELF file.
#include "base/command_inputs.h"
#include "base/numbers.h"
#include "platforms/hsa/module.h"
#include "platforms/hsa/toolchain.h"
#include "platforms/llvm/clang.h"
#include "platforms/llvm/ir.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// The oldest that is supported, so the one that most ROCr versions load.
enum { DEFAULT_CODE_OBJECT_VERSION = 4 };

// The IR's module flag and the libraries' names give the version times this.
enum { VERSION_SCALE = 100 };

// Warnings are off because each library's data layout differs harmlessly from AnyDSL's.
#define OPTIONS "--target=amdgcn-amd-amdhsa -O3 -nogpulib -Wno-linker-warnings"

// The same for every target: full IEEE behaviour, as in AnyDSL.
static const char *const common_libraries[] = {
    "ocml",
    "ockl",
    "oclc_finite_only_off",
    "oclc_unsafe_math_off",
    "oclc_daz_opt_off",
    "oclc_correctly_rounded_sqrt_on",
};

// The number after the last `key` in `text`, or 0.
static long number_after(const char *text, const char *key)
{
    long number = 0;
    for (const char *at = strstr(text, key); at; at = strstr(at + 1, key))
        number = strtol(at + strlen(key), NULL, 10);
    return number;
}

// The libraries read hidden arguments, so they must be built for the version that clang will emit.
static long code_object_version(const struct code *source)
{
    long version = number_after(source->data, "_code_object_version\", i32") / VERSION_SCALE;
    if (version <= 0)
        version = number_after(source->flags, "-mcode-object-version=");
    return version > 0 && version < VERSION_SCALE ? version : DEFAULT_CODE_OBJECT_VERSION;
}

// Up to gfx9xx, waves have 64 lanes. From gfx10xx on they have 32 by default.
static bool has_wide_waves(const struct code *source, int processor_length)
{
    return processor_length <= (int)strlen("gfx900") ||
           strstr(source->flags, "-mwavefrontsize64") || strstr(source->data, "+wavefrontsize64");
}

static anydsl_status_t add_library(struct command_line *options, const char *folder,
                                   const char *name, bool required)
{
    struct text path = {0};
    text_printf(&path, "%s/%s.bc", folder, name);
    anydsl_status_t status = text_status(&path);
    if (status == ANYDSL_OK && access(path.data, R_OK) == 0)
        clang_add_library(options, path.data);
    else if (status == ANYDSL_OK && required)
        status = fail(ANYDSL_NOT_FOUND, "there is no '%s': install newer ROCm device libraries",
                      path.data);
    text_free(&path);
    return status;
}

static anydsl_status_t add_libraries(struct command_line *options, const char *folder,
                                     const struct code *source, const char *target)
{
    // Releases drop a control library once nothing reads its constant, and the linker says so if
    // something does.
    for (size_t i = 0; i < COUNT_OF(common_libraries); i++)
        TRY(add_library(options, folder, common_libraries[i], false));
    int length = (int)strcspn(target, ":");
    TRY(add_library(options, folder,
                    has_wide_waves(source, length) ? "oclc_wavefrontsize64_on"
                                                   : "oclc_wavefrontsize64_off",
                    false));

    struct text isa = {0};
    struct text abi = {0};
    text_printf(&isa, "oclc_isa_version_%.*s", length - (int)strlen("gfx"), target + strlen("gfx"));
    text_printf(&abi, "oclc_abi_version_%ld", code_object_version(source) * VERSION_SCALE);
    anydsl_status_t status =
        isa.failed || abi.failed ? fail_memory() : add_library(options, folder, isa.data, true);
    if (status == ANYDSL_OK)
        status = add_library(options, folder, abi.data, false);
    text_free(&isa);
    text_free(&abi);
    return status;
}

static bool needs_libraries(const struct code *source)
{
    return strstr(source->data, "__ocml_") || strstr(source->data, "__ockl_") ||
           strstr(source->data, "__oclc_");
}

static anydsl_status_t check_target(const char *target)
{
    static const char allowed[] = "abcdefghijklmnopqrstuvwxyz0123456789:+-";
    if (strncmp(target, "gfx", strlen("gfx")) != 0 || target[strspn(target, allowed)] != '\0')
        return fail(ANYDSL_INVALID_ARGUMENT, "'%s' is no AMD GPU target, such as gfx90a", target);
    return ANYDSL_OK;
}

/// `libraries` is their folder, or NULL.
static anydsl_status_t run_clang(const char *clang, const struct code *source, const char *target,
                                 const char *libraries, struct text *binary)
{
    struct command_line options = {0};
    command_line_add_words(&options, OPTIONS);
    command_line_add(&options, "-mcpu=%s", target);
    command_line_add(&options, "-mcode-object-version=%ld", code_object_version(source));
    anydsl_status_t status =
        libraries ? add_libraries(&options, libraries, source, target) : ANYDSL_OK;
    if (status == ANYDSL_OK)
        status = clang_compile(clang, source, &options, binary);
    command_line_free(&options);
    if (status == ANYDSL_COMPILE_FAILED && strstr(error_message(), "Executable \"ld.lld\""))
        return fail(
            ANYDSL_NOT_FOUND,
            "cannot link '%s': install the lld of this clang (on Debian and Ubuntu: lld-19)",
            source->path);
    return status;
}

/// LLVM names both versions when it cannot read the bitcode of another.
static bool is_too_new(anydsl_status_t status)
{
    return status == ANYDSL_COMPILE_FAILED && strstr(error_message(), "(Producer: '");
}

static anydsl_status_t run_with_libraries(const char *clang, const struct code *source,
                                          const char *target, struct text *binary)
{
    struct text folders = {0};
    anydsl_status_t status = rocr_list_libraries(&folders);
    const size_t end = status == ANYDSL_OK ? folders.size : 0;
    for (size_t at = 0; at < end; at += strlen(folders.data + at) + 1) {
        status = run_clang(clang, source, target, folders.data + at, binary);
        if (!is_too_new(status))
            break;
    }
    text_free(&folders);
    if (is_too_new(status))
        return fail(ANYDSL_NOT_FOUND,
                    "'%s' is older than ROCm's device libraries: install ROCm's clang, or name a "
                    "newer one in ANYDSL_CLANG: %s",
                    clang, error_message());
    if (status == ANYDSL_NOT_FOUND)
        error_set("cannot compile '%s' for %s: %s", source->path, target, error_message());
    return status;
}

anydsl_status_t rocr_compile(const struct code *source, const char *target, struct text *binary,
                             const struct format **binary_format)
{
    char clang[PATH_MAX];
    TRY(check_target(target));
    TRY(rocr_find_clang(clang));
    *binary_format = &rocr_formats[ROCR_FORMAT_HSACO];

    // Multiplications and additions are fused, as they are by AnyDSL and by HIP.
    struct text ir = {0};
    if (strstr(source->flags, "-ffp-contract=off"))
        text_append(&ir, source->data, source->size);
    else
        ir_allow_contraction(source->data, source->size, &ir);
    struct code adapted = *source;
    adapted.data = text_string(&ir);
    adapted.size = ir.size;
    anydsl_status_t status = text_status(&ir);
    if (status == ANYDSL_OK)
        status = needs_libraries(source) ? run_with_libraries(clang, &adapted, target, binary)
                                         : run_clang(clang, &adapted, target, NULL, binary);
    text_free(&ir);
    return status;
}

static void identify_libraries(const char *folder, struct text *identity)
{
    for (size_t i = 0; i < COUNT_OF(common_libraries); i++) {
        struct text path = {0};
        text_printf(&path, "%s/%s.bc", folder, common_libraries[i]);
        program_identify(text_string(&path), identity);
        identity->failed |= path.failed;
        text_free(&path);
    }
}

void rocr_identify_compiler(const struct format *format, const char *target, struct text *identity)
{
    if (!format->needs_compile)
        return;
    text_printf(identity, OPTIONS " contract %s %d\n", target, DEFAULT_CODE_OBJECT_VERSION);
    char clang[PATH_MAX];
    if (rocr_find_clang(clang) == ANYDSL_OK)
        program_identify(clang, identity);
    command_identify_environment(identity);
    struct text folders = {0};
    const size_t end = rocr_list_libraries(&folders) == ANYDSL_OK ? folders.size : 0;
    for (size_t at = 0; at < end; at += strlen(folders.data + at) + 1)
        identify_libraries(folders.data + at, identity);
    identity->failed |= folders.failed;
    text_free(&folders);
}

// LLVM IR to a code object: clang links in what the IR needs of ROCm's device libraries, and lld
// makes the shared ELF file.
#include "base/environment.h"
#include "base/file.h"
#include "base/numbers.h"
#include "platforms/hsa/module.h"
#include "platforms/llvm/clang.h"

#include <glob.h>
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

static bool holds_libraries(const char *folder)
{
    char path[PATH_MAX];
    return path_format(path, "%s/ocml.bc", folder) && access(path, R_OK) == 0;
}

static void find_by_pattern(const char *pattern, struct text *folder)
{
    glob_t matches = {0};
    const int result = glob(pattern, 0, NULL, &matches);
    folder->failed |= result == GLOB_NOSPACE;
    if (result == 0) {
        // The last is the newest.
        for (size_t i = matches.gl_pathc; i > 0 && folder->size == 0; i--) {
            if (holds_libraries(matches.gl_pathv[i - 1]))
                text_append_string(folder, matches.gl_pathv[i - 1]);
        }
    }
    globfree(&matches);
}

static anydsl_status_t find_libraries(struct text *folder)
{
    static const char *const patterns[] = {
        "/opt/rocm/amdgcn/bitcode",
        "/usr/lib/llvm-*/lib/clang/*/amdgcn/bitcode",
        "/usr/lib/*-linux-gnu/amdgcn/bitcode",
        "/usr/lib*/clang/*/amdgcn/bitcode",
        "/usr/lib*/amdgcn/bitcode",
    };
    const char *chosen = environment_string("ANYDSL_HSA_BITCODE_PATH");
    const char *rocm = environment_string("ROCM_PATH");
    if (chosen) {
        if (!holds_libraries(chosen))
            return fail(ANYDSL_NOT_FOUND, "ANYDSL_HSA_BITCODE_PATH is '%s', which has no ocml.bc",
                        chosen);
        text_append_string(folder, chosen);
    } else if (rocm) {
        text_printf(folder, "%s/amdgcn/bitcode", rocm);
        if (!folder->failed && !holds_libraries(folder->data))
            text_free(folder);
    }
    for (size_t i = 0; i < COUNT_OF(patterns) && folder->size == 0; i++)
        find_by_pattern(patterns[i], folder);
    TRY(text_status(folder));
    return folder->size > 0 ? ANYDSL_OK
                            : fail(ANYDSL_NOT_FOUND, "ROCm's device libraries are missing: install "
                                                     "rocm-device-libs, or name the folder of "
                                                     "ocml.bc in ANYDSL_HSA_BITCODE_PATH");
}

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

anydsl_status_t rocr_compile(const struct code *source, const char *target, struct text *binary,
                             const struct format **binary_format)
{
    TRY(check_target(target));
    struct command_line options = {0};
    command_line_add_words(&options, OPTIONS);
    command_line_add(&options, "-mcpu=%s", target);
    command_line_add(&options, "-mcode-object-version=%ld", code_object_version(source));

    struct text folder = {0};
    anydsl_status_t status = ANYDSL_OK;
    if (needs_libraries(source)) {
        status = find_libraries(&folder);
        if (status == ANYDSL_OK)
            status = add_libraries(&options, folder.data, source, target);
        if (status != ANYDSL_OK)
            error_set("cannot compile '%s' for %s: %s", source->path, target, error_message());
    }
    if (status == ANYDSL_OK)
        status = clang_compile(source, &options, binary);
    if (status == ANYDSL_COMPILE_FAILED && strstr(error_message(), "Executable \"ld.lld\""))
        status = fail(ANYDSL_NOT_FOUND,
                      "cannot link '%s': install the lld of this clang (on Debian "
                      "and Ubuntu: lld-19)",
                      source->path);
    text_free(&folder);
    command_line_free(&options);
    *binary_format = &rocr_formats[ROCR_FORMAT_HSACO];
    return status;
}

void rocr_identify_compiler(const struct format *format, const char *target, struct text *identity)
{
    if (!format->needs_compile)
        return;
    text_printf(identity, OPTIONS " %s %d\n", target, DEFAULT_CODE_OBJECT_VERSION);
    clang_identify(identity);
    struct text folder = {0};
    if (find_libraries(&folder) == ANYDSL_OK) {
        for (size_t i = 0; i < COUNT_OF(common_libraries); i++) {
            struct text path = {0};
            text_printf(&path, "%s/%s.bc", folder.data, common_libraries[i]);
            program_identify(text_string(&path), identity);
            identity->failed |= path.failed;
            text_free(&path);
        }
    }
    text_free(&folder);
}

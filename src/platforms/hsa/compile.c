#include "platforms/hsa/compile.h"

#include "base/command_inputs.h"
#include "base/file.h"
#include "base/numbers.h"
#include "formats/signatures.h"
#include "os/file.h"
#include "platforms/hsa/opencl_c.h"
#include "platforms/hsa/toolkit.h"
#include "platforms/llvm/clang.h"
#include "platforms/llvm/ir.h"
#include "platforms/llvm/opencl_c.h"

const struct format rocr_formats[] = {
    [ROCR_FORMAT_HSACO] = {.extension = "hsaco", .kind = FORMAT_BINARY},
    [ROCR_FORMAT_GCN] = {.extension = "gcn", .kind = FORMAT_BINARY},
    [ROCR_FORMAT_AMDGPU] = {.extension = "amdgpu", .kind = FORMAT_TEXT, .needs_compile = true},
    [ROCR_FORMAT_CL] = {.extension = "cl", .kind = FORMAT_C_SOURCE, .needs_compile = true},
    {0},
};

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
static bool has_wide_waves(const struct code *source, const char *processor)
{
    return strlen(processor) <= strlen("900") || strstr(source->flags, "-mwavefrontsize64") ||
           strstr(source->data, "+wavefrontsize64");
}

/// Adds the library "NAMESUFFIX.bc" if the folder has it.
static bool add_library(struct command_line *options, const char *folder, const char *name,
                        const char *suffix)
{
    char path[PATH_MAX];
    if (!path_format(path, "%s/%s%s.bc", folder, name, suffix) ||
        os_file_access(path, FILE_READABLE) != 0)
        return false;
    clang_add_library(options, path);
    return true;
}

static anydsl_status_t add_libraries(struct command_line *options, const char *folder,
                                     const struct code *source, const char *target)
{
    char processor[PATH_MAX]; // The target without "gfx" and features, as in "90a".
    char version[sizeof "-9223372036854775808"];
    target += strlen("gfx");
    snprintf(processor, sizeof processor, "%.*s", (int)strcspn(target, ":"), target);
    snprintf(version, sizeof version, "%ld", code_object_version(source) * VERSION_SCALE);

    if (source->format == &rocr_formats[ROCR_FORMAT_CL] &&
        !add_library(options, folder, "opencl", ""))
        return fail(ANYDSL_NOT_FOUND, "there is no '%s/opencl.bc': install ROCm's device libraries",
                    folder);
    // Releases drop a control library once nothing reads its constant, and the linker says so if
    // something does.
    for (size_t i = 0; i < COUNT_OF(common_libraries); i++)
        add_library(options, folder, common_libraries[i], "");
    add_library(options, folder, "oclc_wavefrontsize64_",
                has_wide_waves(source, processor) ? "on" : "off");
    if (!add_library(options, folder, "oclc_isa_version_", processor))
        return fail(ANYDSL_NOT_FOUND,
                    "there is no '%s/oclc_isa_version_%s.bc': install newer ROCm device libraries",
                    folder, processor);
    add_library(options, folder, "oclc_abi_version_", version);
    return ANYDSL_OK;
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
    return status;
}

/// Tries each folder of libraries until clang can read one.
static anydsl_status_t run_with_libraries(const char *clang, const struct code *source,
                                          const char *target, struct text *binary)
{
    struct text folders = {0};
    anydsl_status_t status = rocr_list_libraries(true, &folders);
    if (status != ANYDSL_OK)
        text_free(&folders);
    FOR_EACH_STRING (folder, &folders) {
        status = run_clang(clang, source, target, folder, binary);
        if (status != ANYDSL_UNSUPPORTED)
            break;
    }
    text_free(&folders);
    if (status == ANYDSL_UNSUPPORTED)
        return fail(ANYDSL_NOT_FOUND,
                    "'%s' is older than ROCm's device libraries: install ROCm's clang, or name a "
                    "newer one in ANYDSL_CLANG: %s",
                    clang, error_message());
    if (status == ANYDSL_NOT_FOUND)
        error_set("cannot compile '%s' for %s: %s", source->path, target, error_message());
    return status;
}

static anydsl_status_t compile_opencl_c(const char *clang, const struct code *source,
                                        const char *target, struct text *binary)
{
    struct text ir = {0};
    struct text signatures = {0};
    anydsl_status_t status = rocr_opencl_c_translate(clang, source, target,
                                                     code_object_version(source), &ir, &signatures);
    // What the flags ask for is in the IR by now.
    const struct code code = {.format = source->format,
                              .path = source->path,
                              .flags = "",
                              .data = ir.data,
                              .size = ir.size,
                              .inputs = source->inputs,
                              .log = source->log};
    if (status == ANYDSL_OK)
        status = run_with_libraries(clang, &code, target, binary);
    if (status == ANYDSL_OK)
        status = signatures_append(&signatures, binary);
    text_free(&ir);
    text_free(&signatures);
    return status;
}

anydsl_status_t rocr_compile(const struct code *source, const char *target, struct text *binary,
                             const struct format **binary_format)
{
    char clang[PATH_MAX];
    TRY(check_target(target));
    TRY(rocr_find_clang(clang));
    *binary_format = &rocr_formats[ROCR_FORMAT_HSACO];
    if (source->format == &rocr_formats[ROCR_FORMAT_CL])
        return compile_opencl_c(clang, source, target, binary);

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

void rocr_identify_compiler(const struct format *format, const char *target, struct text *identity)
{
    if (!format->needs_compile)
        return;
    text_printf(identity, OPTIONS " contract %s %d\n", target, DEFAULT_CODE_OBJECT_VERSION);
    if (format == &rocr_formats[ROCR_FORMAT_CL])
        opencl_c_identify(identity);
    char path[PATH_MAX];
    if (rocr_find_clang(path) == ANYDSL_OK)
        program_identify(path, identity);
    command_identify_environment(identity);
    // A distribution's take long to find and come last, and those that a build reads are inputs.
    struct text folders = {0};
    rocr_list_libraries(false, &folders);
    FOR_EACH_STRING (folder, &folders) {
        for (size_t i = 0; i < COUNT_OF(common_libraries); i++)
            if (path_format(path, "%s/%s.bc", folder, common_libraries[i]))
                program_identify(path, identity);
    }
    identity->failed |= folders.failed;
    text_free(&folders);
}

#include "platforms/cuda/nvvm.h"

#include "base/command_inputs.h"
#include "base/environment.h"
#include "base/file.h"
#include "base/library.h"
#include "base/numbers.h"
#include "os/file.h"
#include "os/fork.h"
#include "platforms/cuda/toolkit.h"
#include "platforms/llvm/clang.h"
#include "platforms/llvm/ir.h"

#include <nvvm.h>
#include <stdio.h>
#include <string.h>

// PTX 7.8 is what drivers from CUDA 11.8 on take; clang would go by the toolkit that it finds.
// Multiplications and additions are fused, as they are by NVRTC.
#define CLANG_OPTIONS                                                                              \
    "--target=nvptx64-nvidia-cuda --cuda-feature=+ptx78 -O3 -S -mllvm -nvptx-fma-level=2"
#define NO_REFLECTION "-mllvm -nvvm-reflect-enable=false"

#define LIBDEVICE "libdevice.10.bc"
#define LIBDEVICE_LIMIT (64 * MIB)

// libnvvm reads opaque pointers only for this architecture and later ones.
#define LIBNVVM_ARCHITECTURE "100"
enum { LIBNVVM_ARCHITECTURE_NUMBER = 100 };

#define NVVM_FUNCTIONS(X)                                                                          \
    X(GetErrorString)                                                                              \
    X(CreateProgram)                                                                               \
    X(DestroyProgram)                                                                              \
    X(AddModuleToProgram)                                                                          \
    X(LazyAddModuleToProgram)                                                                      \
    X(CompileProgram)                                                                              \
    X(GetProgramLogSize)                                                                           \
    X(GetProgramLog)                                                                               \
    X(GetCompiledResultSize)                                                                       \
    X(GetCompiledResult)

#define NVVM_POINTER(name) __typeof__(nvvm##name) *(name);
struct libnvvm {
    NVVM_FUNCTIONS(NVVM_POINTER)
    nvvmProgram program;
};

#define NVVM_SYMBOL(name) {"nvvm" #name, offsetof(struct libnvvm, name), false},

static anydsl_status_t find_libdevice(char path[PATH_MAX])
{
    const char *chosen = environment_string("ANYDSL_CUDA_LIBDEVICE_PATH");
    if (!chosen) {
        if (cuda_find_file("nvvm/libdevice", LIBDEVICE, path))
            return ANYDSL_OK;
        return fail(ANYDSL_NOT_FOUND, "the kernel calls libdevice: install the CUDA toolkit, or "
                                      "name " LIBDEVICE " in ANYDSL_CUDA_LIBDEVICE_PATH");
    }
    struct file_info info;
    bool is_folder = os_file_info(chosen, &info) == 0 && info.kind == FILE_FOLDER;
    if (!path_format(path, "%s%s", chosen, is_folder ? "/" LIBDEVICE : "") ||
        os_file_info(path, &info) != 0)
        return fail(ANYDSL_NOT_FOUND, "ANYDSL_CUDA_LIBDEVICE_PATH: there is no '%s'", path);
    return ANYDSL_OK;
}

/// Finds clang, or else libnvvm.
static anydsl_status_t choose_compiler(char path[PATH_MAX], bool *is_libnvvm)
{
    anydsl_status_t status = clang_find(path);
    if (status == ANYDSL_OK || environment_string("ANYDSL_CLANG"))
        return status;
    *is_libnvvm = cuda_find_library(NVVM_FILE, path);
    if (*is_libnvvm)
        return ANYDSL_OK;
    return fail(status, "%s; libnvvm from a CUDA 13 toolkit would also do", error_message());
}

void nvvm_identify(struct text *identity)
{
    char path[PATH_MAX];
    bool is_libnvvm = false;
    if (choose_compiler(path, &is_libnvvm) == ANYDSL_OK)
        program_identify(path, identity);
    if (find_libdevice(path) == ANYDSL_OK)
        program_identify(path, identity);
    text_append_string(identity, CLANG_OPTIONS " " NO_REFLECTION "\n");
    command_identify_environment(identity);
    environment_describe((const char *[]){"NVVM_", "LIBNVVM_", NULL}, identity);
}

/// Pads `replacement` to the length of `old`, so that positions in messages stay right. Does
/// nothing unless `old` is at `at`.
static void overwrite(char *at, const char *old, const char *replacement)
{
    if (!at || strncmp(at, old, strlen(old)) != 0)
        return;
    for (size_t i = 0; old[i]; i++)
        at[i] = i < strlen(replacement) ? replacement[i] : ' ';
}

/// libdevice asks `__nvvm_reflect` for __CUDA_ARCH, __CUDA_FTZ and __CUDA_PREC_SQRT. Clang would
/// choose approximate square roots, where libnvvm and NVRTC choose exact ones. So this defines the
/// function, which tells the three names apart by their letter after "__CUDA_".
static void define_reflect(int architecture, struct text *ir, struct command_line *options)
{
    command_line_add_words(options, NO_REFLECTION);
    text_printf(ir,
                "\ndefine linkonce_odr i32 @__nvvm_reflect(ptr %%name) alwaysinline {"
                " %%at = getelementptr i8, ptr %%name, i32 7 %%letter = load i8, ptr %%at"
                " switch i8 %%letter, label %%other [i8 %d, label %%arch i8 %d, label %%precise]"
                " arch: ret i32 %d precise: ret i32 1 other: ret i32 0 }\n",
                'A', 'P', 10 * architecture);
}

/// `ir` is the text of `source`, and may grow.
static anydsl_status_t compile_with_clang(const char *clang, struct code *source, struct text *ir,
                                          int architecture, const char *libdevice,
                                          struct text *output)
{
    // Those of LLVM 19. The driver compiles PTX for any later GPU.
    static const int known[] = {90, 89, 87, 86, 80, 75, 72, 70, 62, 61, 60, 53, 52, 50, 37, 35};
    size_t nearest = 0;
    while (nearest + 1 < COUNT_OF(known) && known[nearest] > architecture)
        nearest++;
    struct command_line options = {0};
    command_line_add_words(&options, CLANG_OPTIONS);
    command_line_add(&options, "-march=sm_%d", known[nearest]);
    if (libdevice)
        clang_add_library(&options, libdevice);
    // IR that calls `__nvvm_reflect` itself may ask for more, so it is left to clang.
    if (libdevice && !strstr(source->data, "nvvm_reflect") && !strstr(source->data, "nvvm.reflect"))
        define_reflect(known[nearest], ir, &options);
    source->data = ir->data;
    source->size = ir->size;
    const anydsl_status_t status =
        ir->failed ? fail_memory() : clang_compile(clang, source, &options, output);
    command_line_free(&options);
    return status;
}

/// What libnvvm has to hand out, as a string for the caller to free. NULL if that fails.
static char *fetch(nvvmProgram program, nvvmResult (*get_size)(nvvmProgram, size_t *),
                   nvvmResult (*get)(nvvmProgram, char *))
{
    size_t size = 0;
    char *text = get_size(program, &size) == NVVM_SUCCESS ? calloc(size + 1, 1) : NULL;
    if (text && get(program, text) == NVVM_SUCCESS)
        return text;
    free(text);
    return NULL;
}

static anydsl_status_t build(const struct libnvvm *nvvm, const struct code *source,
                             const struct text *libdevice, const struct command_line *options)
{
    char **words = NULL;
    TRY(command_line_array(options, &words));
    nvvmResult result =
        nvvm->AddModuleToProgram(nvvm->program, source->data, source->size, source->path);
    if (result == NVVM_SUCCESS && libdevice->size > 0)
        result = nvvm->LazyAddModuleToProgram(nvvm->program, libdevice->data, libdevice->size,
                                              LIBDEVICE);
    if (result == NVVM_SUCCESS)
        result = nvvm->CompileProgram(nvvm->program, (int)options->count, (const char **)words);
    free(words);
    if (result == NVVM_SUCCESS)
        return ANYDSL_OK;
    char *log = fetch(nvvm->program, nvvm->GetProgramLogSize, nvvm->GetProgramLog);
    error_set("libnvvm gave %s (if the IR is valid, install clang 19, which takes more):\n%s",
              nvvm->GetErrorString(result), log ? log : "");
    free(log);
    return result == NVVM_ERROR_OUT_OF_MEMORY ? ANYDSL_OUT_OF_MEMORY : ANYDSL_COMPILE_FAILED;
}

static anydsl_status_t fetch_ptx(const struct libnvvm *nvvm, int architecture, struct text *output)
{
    char *ptx = fetch(nvvm->program, nvvm->GetCompiledResultSize, nvvm->GetCompiledResult);
    if (!ptx)
        return fail_memory();
    // The PTX suits older GPUs too, unless it has 32-byte vector accesses, which the driver
    // reports.
    char directive[sizeof ".target sm_-2147483648"];
    snprintf(directive, sizeof directive, ".target sm_%d",
             (int)min_u64((uint64_t)architecture, LIBNVVM_ARCHITECTURE_NUMBER));
    char *line = strstr(ptx, "\n.target ");
    overwrite(line ? line + 1 : NULL, ".target sm_" LIBNVVM_ARCHITECTURE, directive);
    text_append_string(output, ptx);
    free(ptx);
    return text_status(output);
}

static anydsl_status_t compile_with_libnvvm(const char *library, const struct code *source,
                                            int architecture, const char *libdevice,
                                            struct text *output)
{
    static const struct library_symbol symbols[] = {NVVM_FUNCTIONS(NVVM_SYMBOL)};
    struct libnvvm nvvm = {0};
    TRY(library_load((const char *[]){library, NULL}, symbols, COUNT_OF(symbols), &nvvm));
    const uint32_t blocked = fork_block();
    if (nvvm.CreateProgram(&nvvm.program) != NVVM_SUCCESS) {
        fork_unblock(blocked);
        return fail_memory();
    }

    struct text bitcode = {0};
    struct command_line options = {0};
    command_line_add(&options, "-arch=compute_" LIBNVVM_ARCHITECTURE);
    command_line_add_words(&options, source->flags);
    anydsl_status_t status =
        libdevice ? file_read(libdevice, LIBDEVICE_LIMIT, &bitcode) : ANYDSL_OK;
    if (status == ANYDSL_OK)
        status = build(&nvvm, source, &bitcode, &options);
    if (status == ANYDSL_OK)
        status = fetch_ptx(&nvvm, architecture, output);
    nvvm.DestroyProgram(&nvvm.program);
    fork_unblock(blocked);
    command_line_free(&options);
    text_free(&bitcode);
    return status;
}

/// AnyDSL states version 1.5 of NVVM IR, and libnvvm takes only 2.0.
static void raise_version(char *ir)
{
    static const char list[] = "!nvvmir.version = !{!";
    const char *named = ir_find(ir, list);
    if (!named)
        return;
    char node[sizeof "\n!-9223372036854775808 = "];
    snprintf(node, sizeof node, "\n!%ld = ", strtol(named + strlen(list), NULL, 10));
    char *at = strstr(ir, node);
    overwrite(at ? at + strlen(node) : NULL, "!{i64 1, i64 5}", "!{i32 2, i32 0}");
}

anydsl_status_t nvvm_compile(const struct code *source, int architecture, struct text *output)
{
    char compiler[PATH_MAX];
    bool is_libnvvm = false;
    TRY(choose_compiler(compiler, &is_libnvvm));
    char path[PATH_MAX];
    const char *libdevice = NULL;
    if (strstr(source->data, "@__nv_") || strstr(source->data, "@\"__nv_")) {
        TRY(find_libdevice(path));
        inputs_add(source->inputs, INPUT_FILE, path);
        libdevice = path;
    }

    struct text ir = {0};
    text_append(&ir, source->data, source->size);
    TRY(text_status(&ir));
    struct code adapted = *source;
    adapted.data = ir.data;
    // AnyDSL calls device functions by this convention, and libdevice defines them with the default
    // one. The two are the same, yet LLVM deletes such a call and all that follows it.
    for (char *at = ir.data; (at = ir_find(at, " ptx_device "));)
        overwrite(at, " ptx_device ", "");
    if (is_libnvvm)
        raise_version(ir.data);
    const anydsl_status_t status =
        is_libnvvm ? compile_with_libnvvm(compiler, &adapted, architecture, libdevice, output)
                   : compile_with_clang(compiler, &adapted, &ir, architecture, libdevice, output);
    text_free(&ir);
    return status;
}

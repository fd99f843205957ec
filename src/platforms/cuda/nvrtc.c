#include "platforms/cuda/nvrtc.h"

#include "base/environment.h"
#include "base/file.h"
#include "base/library.h"
#include "base/numbers.h"
#include "base/process.h"
#include "os/fork.h"
#include "platforms/cuda/driver.h"
#include "platforms/cuda/headers.h"
#include "platforms/cuda/standard_headers.h"
#include "platforms/cuda/toolkit.h"
#include "platforms/workspace.h"

#include <nvrtc.h>
#include <string.h>

enum { MAX_ARCHITECTURES = 256, FIRST_VERSION_WITH_CACHE = 1209 };

#define NVRTC_FUNCTIONS(X)                                                                         \
    X(Version)                                                                                     \
    X(GetErrorString)                                                                              \
    X(GetNumSupportedArchs)                                                                        \
    X(GetSupportedArchs)                                                                           \
    X(CreateProgram)                                                                               \
    X(DestroyProgram)                                                                              \
    X(AddNameExpression)                                                                           \
    X(GetLoweredName)                                                                              \
    X(CompileProgram)                                                                              \
    X(GetProgramLogSize)                                                                           \
    X(GetProgramLog)                                                                               \
    X(GetPTXSize)                                                                                  \
    X(GetPTX)                                                                                      \
    X(GetCUBINSize)                                                                                \
    X(GetCUBIN)

#define NVRTC_POINTER(name) __typeof__(nvrtc##name) *(name);
struct nvrtc {
    NVRTC_FUNCTIONS(NVRTC_POINTER)
    int major, minor;
};

#define NVRTC_SYMBOL(name) {"nvrtc" #name, offsetof(struct nvrtc, name), false},

/// The newest NVRTC whose output the driver takes, and which still knows the GPU.
static anydsl_status_t find_library(int architecture, char path[PATH_MAX])
{
    static const struct {
        const char *name;
        int major, oldest_architecture;
    } releases[] = {{NVRTC_FILE("13", "130"), 13, 75},
                    {NVRTC_FILE("12", "120"), 12, 50},
                    {NVRTC_FILE("11.2", "112"), 11, 35}};

    const char *chosen = environment_string("ANYDSL_NVRTC");
    if (chosen)
        return path_format(path, "%s", chosen)
                   ? ANYDSL_OK
                   : fail(ANYDSL_NOT_FOUND, "ANYDSL_NVRTC is too long for a path");
    int newest = 0;
    for (size_t i = 0; i < COUNT_OF(releases); i++) {
        if (architecture < releases[i].oldest_architecture ||
            (cuda_driver_major() != 0 && cuda_driver_major() < releases[i].major))
            continue;
        newest = newest ? newest : releases[i].major;
        if (cuda_find_library(releases[i].name, path))
            return ANYDSL_OK;
    }
    return fail(ANYDSL_NOT_FOUND,
                "a .cu file needs NVRTC, from CUDA %d at the newest for this driver and sm_%d: "
                "install that toolkit and set CUDA_HOME, or name its libnvrtc in ANYDSL_NVRTC",
                newest ? newest : releases[COUNT_OF(releases) - 1].major, architecture);
}

/// Adds each folder of cuda_fp16.h and the like after `option`. Those beside the library match it
/// best.
static void add_toolkit_folders(const char *library, const char *option, struct command_line *line)
{
    const char *slash = path_last_separator(library);
    const int length = slash ? (int)(slash - library) : 1;
    command_line_add(line, "%s%.*s/../include", option, length, slash ? library : ".");
    command_line_add(line, "%s%.*s/../include/cccl", option, length, slash ? library : ".");
    char header[PATH_MAX];
    if (cuda_find_file("include", "cuda_fp16.h", header)) {
        *strrchr(header, '/') = '\0';
        command_line_add(line, "%s%s", option, header);
        command_line_add(line, "%s%s/cccl", option, header);
    }
}

void nvrtc_identify(int architecture, struct text *identity)
{
    char path[PATH_MAX];
    if (find_library(architecture, path) != ANYDSL_OK)
        return;
    program_identify(path, identity);
    struct command_line folders = {0};
    add_toolkit_folders(path, TOOLKIT_FOLDER, &folders);
    identity->failed |= folders.words.failed;
    FOR_EACH_STRING (word, &folders.words)
        text_printf(identity, " \"%s\"\n", word);
    command_line_free(&folders);
    environment_describe((const char *[]){"NVRTC_", "__NVRTC", "NVVM_", "LIBNVVM_", "NVCC_",
                                          "ANYDSL_NVCC", "CPLUS_INCLUDE_PATH", NULL},
                         identity);
}

static anydsl_status_t check(const struct nvrtc *nvrtc, nvrtcResult result)
{
    if (result == NVRTC_SUCCESS)
        return ANYDSL_OK;
    return fail(result == NVRTC_ERROR_OUT_OF_MEMORY ? ANYDSL_OUT_OF_MEMORY : ANYDSL_COMPILE_FAILED,
                "NVRTC gave %s", nvrtc->GetErrorString(result));
}

static anydsl_status_t load(const char *path, struct nvrtc *nvrtc)
{
    static const struct library_symbol symbols[] = {NVRTC_FUNCTIONS(NVRTC_SYMBOL)};
    if (library_load((const char *[]){path, NULL}, symbols, COUNT_OF(symbols), nvrtc) != ANYDSL_OK)
        return fail(ANYDSL_NOT_FOUND, "a .cu file needs NVRTC, from the CUDA toolkit: %s",
                    error_message());
    const uint32_t blocked = fork_block();
    const nvrtcResult result = nvrtc->Version(&nvrtc->major, &nvrtc->minor);
    fork_unblock(blocked);
    TRY(check(nvrtc, result));

    // NVRTC opens this by name alone, which fails unless its folder is on the loader's path.
    char builtins[PATH_MAX];
    const char *slash = path_last_separator(path);
    if (slash && path_format(builtins, "%.*s/" NVRTC_BUILTINS_FILE, (int)(slash - path), path,
                             nvrtc->major, nvrtc->minor))
        library_load((const char *[]){builtins, NULL}, NULL, 0, NULL);
    return ANYDSL_OK;
}

static anydsl_status_t add_target(const struct nvrtc *nvrtc, struct cuda_job *job,
                                  struct command_line *options)
{
    const int architecture = job->architecture;
    int count = 0;
    int known[MAX_ARCHITECTURES];
    TRY(check(nvrtc, nvrtc->GetNumSupportedArchs(&count)));
    count = count <= MAX_ARCHITECTURES ? count : 0;
    if (count > 0)
        TRY(check(nvrtc, nvrtc->GetSupportedArchs(known)));
    int nearest = 0;
    for (int i = 0; i < count; i++)
        nearest = known[i] <= architecture && known[i] > nearest ? known[i] : nearest;
    if (nearest == 0)
        return fail(ANYDSL_UNSUPPORTED, "NVRTC %d.%d cannot compile for sm_%d", nvrtc->major,
                    nvrtc->minor, architecture);

    if (nearest != architecture) {
        job->architecture = nearest;
        job->suffix = "";
        job->cubin = false;
    }
    command_line_add(options, "--gpu-architecture=%s_%d%s", job->cubin ? "sm" : "compute", nearest,
                     job->suffix);
    return ANYDSL_OK;
}

static anydsl_status_t fetch(const struct nvrtc *nvrtc, nvrtcProgram program,
                             nvrtcResult (*get_size)(nvrtcProgram, size_t *),
                             nvrtcResult (*get)(nvrtcProgram, char *), bool is_text,
                             struct text *output)
{
    size_t size = 0;
    TRY(check(nvrtc, get_size(program, &size)));
    char *data = calloc(size + 1, 1);
    if (!data)
        return fail_memory();
    anydsl_status_t status = check(nvrtc, get(program, data));
    text_append(output, data, is_text ? strlen(data) : size);
    free(data);
    return status == ANYDSL_OK ? text_status(output) : status;
}

static anydsl_status_t build(const struct nvrtc *nvrtc, nvrtcProgram program, struct cuda_job *job,
                             const struct command_line *options)
{
    FOR_EACH_STRING (kernel, job->kernels)
        TRY(check(nvrtc, nvrtc->AddNameExpression(program, kernel)));
    char **words = NULL;
    TRY(command_line_array(options, &words));
    const nvrtcResult result =
        nvrtc->CompileProgram(program, (int)options->count, (const char *const *)words);
    free(words);
    const anydsl_status_t logged =
        fetch(nvrtc, program, nvrtc->GetProgramLogSize, nvrtc->GetProgramLog, true, &job->log);
    if (result == NVRTC_SUCCESS)
        return logged;
    // Where there is PTX, it was ptxas that failed, as it would for nvcc.
    size_t ptx_bytes = 0;
    job->not_understood =
        result == NVRTC_ERROR_INVALID_OPTION ||
        (result == NVRTC_ERROR_COMPILATION &&
         nvrtc->GetPTXSize(program, &ptx_bytes) == NVRTC_SUCCESS && ptx_bytes <= 1);
    const anydsl_status_t status = check(nvrtc, result);
    return fail(status, "%s:\n%s", error_message(), text_string(&job->log));
}

static anydsl_status_t fetch_results(const struct nvrtc *nvrtc, nvrtcProgram program,
                                     struct cuda_job *job)
{
    FOR_EACH_STRING (kernel, job->kernels) {
        const char *symbol = NULL;
        TRY(check(nvrtc, nvrtc->GetLoweredName(program, kernel, &symbol)));
        text_append(&job->symbols, symbol, strlen(symbol) + 1);
    }
    TRY(text_status(&job->symbols));
    if (job->only_names)
        return ANYDSL_OK;
    TRY(job->cubin ? fetch(nvrtc, program, nvrtc->GetCUBINSize, nvrtc->GetCUBIN, false, &job->code)
                   : fetch(nvrtc, program, nvrtc->GetPTXSize, nvrtc->GetPTX, true, &job->code));
    if (job->code.size == 0)
        return fail(ANYDSL_COMPILE_FAILED, "NVRTC made no code of '%s' with the flags '%s'",
                    job->source->path, job->source->flags);
    return ANYDSL_OK;
}

static anydsl_status_t compile(const struct nvrtc *nvrtc, struct cuda_job *job,
                               const struct command_line *options)
{
    const struct code *source = job->source;
    nvrtcProgram program = NULL;
    struct own_headers headers;
    own_headers_read(source, &headers);
    nvrtcResult result = nvrtc->CreateProgram(&program, source->data, source->path, headers.count,
                                              (const char *const *)headers.texts,
                                              (const char *const *)headers.names);
    own_headers_free(&headers);
    TRY(check(nvrtc, result));
    anydsl_status_t status = build(nvrtc, program, job, options);
    if (status == ANYDSL_OK)
        status = fetch_results(nvrtc, program, job);
    nvrtc->DestroyProgram(&program);
    return status;
}

/// `standard_headers` is their folder. It and `more_options` may be NULL.
static anydsl_status_t run(struct cuda_job *job, const char *standard_headers,
                           const char *more_options)
{
    char path[PATH_MAX];
    TRY(find_library(job->architecture, path));
    struct nvrtc nvrtc = {0};
    TRY(load(path, &nvrtc));
    struct command_line options = {0};
    const uint32_t blocked = fork_block();
    anydsl_status_t status = add_target(&nvrtc, job, &options);
    if (status == ANYDSL_OK) {
        // For a cache of its own, NVRTC would start the driver, which rules out a later fork.
        const bool is_recent = nvrtc.major * 100 + nvrtc.minor >= FIRST_VERSION_WITH_CACHE;
        if (is_recent)
            command_line_add(&options, "--no-cache");
        if (is_recent && job->only_names)
            command_line_add(&options, "--fdevice-syntax-only");
        if (standard_headers)
            command_line_add(&options, "--pre-include=" IMPLICIT_HEADER);
        command_line_add_words(&options, more_options);
        FOR_EACH_STRING (word, &job->flags->for_nvrtc.words)
            command_line_add(&options, "%s", word);
        add_toolkit_folders(path, "--include-path=", &options);
        if (standard_headers)
            command_line_add(&options, "--include-path=%s", standard_headers);
        // Last, so that a neighbour does not shadow those. A quoted include finds it first anyway.
        command_line_add(&options, "--include-path=%s", job->source->directory);
        status = compile(&nvrtc, job, &options);
    }
    fork_unblock(blocked);
    command_line_free(&options);
    return status;
}

/// They are files, since headers from memory would hide the user's own of the same names.
static anydsl_status_t run_with_standard_headers(struct cuda_job *job, const char *more_options)
{
    struct workspace workspace;
    TRY(workspace_create(job->source->data, "unused", "h", &workspace));
    // Where a copy of the source would be, so that its "../" finds nothing from there.
    char folder[PATH_MAX];
    text_copy(folder, sizeof folder, workspace.input);
    *strrchr(folder, '/') = '\0';
    anydsl_status_t status = standard_headers_write(folder);
    if (status == ANYDSL_OK)
        status = run(job, folder, more_options);
    workspace_remove(&workspace);
    return status;
}

anydsl_status_t nvrtc_compile(struct cuda_job *job)
{
    return run(job, NULL, NULL);
}

anydsl_status_t nvrtc_compile_standard(struct cuda_job *job)
{
    return run_with_standard_headers(job, NULL);
}

anydsl_status_t nvrtc_compile_all_for_device(struct cuda_job *job)
{
    return run_with_standard_headers(job, "--device-as-default-execution-space");
}

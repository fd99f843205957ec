#include "hardening/faults/compilers.h"

#include "base/hash.h"
#include "base/numbers.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

// The scenario compiles one thing at a time.
static uint64_t key;
static char kept[64]; // The file for the output of `key`. It is empty after a failure.

static void add_to_key(const void *data, size_t size)
{
    key = XXH3_64bits_withSeed(data, size, key);
    snprintf(kept, sizeof kept, "compiled/%" PRIx64, key);
}

static size_t size_of(const char *path)
{
    struct stat info;
    return stat(path, &info) == 0 ? (size_t)info.st_size : 0;
}

static void *load(const char *path, void *data, size_t size)
{
    const int file = open(path, O_RDONLY);
    if (!data || file < 0 || read(file, data, size) != (ssize_t)size)
        abort();
    close(file);
    return data;
}

static void keep(const void *data, size_t size)
{
    const int file = open(kept, O_WRONLY | O_CREAT | O_TRUNC, S_IRUSR | S_IWUSR);
    if (file < 0 || write(file, data, size) != (ssize_t)size)
        abort();
    close(file);
}

static bool has_failed(void)
{
    return access(kept, F_OK) == 0 && size_of(kept) == 0;
}

static int note_result(int error)
{
    if (error != 0)
        keep("", 0);
    return error;
}

// ---- Programs -----------------------------------------------------------------------------------

static char scratch[PATH_MAX];

char *compilers_note_scratch(char *folder)
{
    snprintf(scratch, sizeof scratch, "%s", folder ? folder : "");
    return folder;
}

bool compilers_never_end(void)
{
    return getenv("ANYDSL_COMPILE_TIMEOUT") != NULL;
}

/// Makes the key of a command line, and gives the file that it is to write.
static char *read_command(char *const *words)
{
    char *output = NULL;
    key = 0;
    for (; *words; words++) {
        char *in_scratch = scratch[0] ? strstr(*words, scratch) : NULL;
        const char *extension = strrchr(*words, '.');
        char *path = in_scratch || !extension || strcmp(extension, ".c") != 0 ? in_scratch : *words;
        const size_t size = path ? size_of(path) : 0;
        if (!in_scratch)
            add_to_key(*words, strlen(*words));
        if (size > 0) {
            void *input = load(path, malloc(size), size);
            add_to_key(input, size);
            free(input);
        } else if (in_scratch) {
            output = in_scratch;
        }
    }
    return output;
}

static bool is_dry_run(char *const *words)
{
    while (*words && strcmp(*words, "/dev/null") != 0)
        words++;
    return *words != NULL;
}

int compilers_spawn(pid_t *child, const char *program, const posix_spawn_file_actions_t *actions,
                    const posix_spawnattr_t *attributes, char *const *words,
                    char *const *environment)
{
    // The JIT's stand-ins and a traced program are named no file in that folder.
    char *output = read_command(words);
    const bool is_dry = is_dry_run(words);
    if ((!output && !is_dry) || compilers_never_end())
        return posix_spawnp(child, program, actions, attributes, words, environment);
    // The log says what the compiler read, and names the scratch folder, which differs each time.
    if (access(kept, F_OK) != 0) {
        char script[] =
            "log=$0.log scratch=$1; shift; \"$@\" 2>&1 | sed \"s|$scratch|SCRATCH|g\" >\"$log\"";
        char *recorded[256] = {"/bin/sh", "-c", script, kept, scratch};
        for (size_t i = 0; words[i] && i + 6 < COUNT_OF(recorded); i++)
            recorded[i + 5] = words[i];
        const int error = posix_spawn(child, "/bin/sh", actions, attributes, recorded, environment);
        if (error != 0)
            return error;
        waitpid(*child, NULL, 0);
        if (is_dry || rename(output, kept) != 0)
            keep("", 0);
    }
    char *const success[] = {
        "/bin/sh", "-c",   "/bin/cp \"$0\" \"$1\" && exec /bin/sed \"s|SCRATCH|$2|g\" \"$0.log\"",
        kept,      output, scratch,
        NULL};
    char *const plan[] = {"/bin/sh", "-c",    "exec /bin/sed \"s|SCRATCH|$1|g\" \"$0.log\"",
                          kept,      scratch, NULL};
    char *const failure[] = {"/bin/false", NULL};
    char *const *stand_in = size_of(kept) > 0 ? success : failure;
    if (is_dry)
        stand_in = plan;
    return posix_spawn(child, stand_in[0], actions, attributes, stand_in, (char *[]){NULL});
}

// ---- NVRTC and libnvvm, where 0 is success ------------------------------------------------------

enum { NVRTC_ERROR_COMPILATION = 6, NVVM_ERROR_COMPILATION = 9 };

static void *nvrtc, *nvvm, *opencl;
static size_t code_size;

#define REAL(library, name, type, ...) ((type(*)(__VA_ARGS__))dlsym(library, name))

static int nvrtc_create(void *program, const char *source, const char *name, int count,
                        void *headers, void *names)
{
    key = 0;
    add_to_key(source, strlen(source));
    return REAL(nvrtc, "nvrtcCreateProgram", int, void *, const char *, const char *, int, void *,
                void *)(program, source, name, count, headers, names);
}

static int nvvm_add(void *program, const char *source, size_t size, const char *name)
{
    key = 0;
    add_to_key(source, size);
    return REAL(nvvm, "nvvmAddModuleToProgram", int, void *, const char *, size_t,
                const char *)(program, source, size, name);
}

#define COMPILE(function, library, name, failure)                                                  \
    static int function(void *program, int count, const char **options)                            \
    {                                                                                              \
        for (int i = 0; i < count; i++)                                                            \
            if (!strstr(options[i], "--include-path"))                                             \
                add_to_key(options[i], strlen(options[i]));                                        \
        if (access(kept, F_OK) == 0)                                                               \
            return has_failed() ? (failure) : 0;                                                   \
        return note_result(                                                                        \
            REAL(library, name, int, void *, int, const char **)(program, count, options));        \
    }

#define FETCH(function, library, name)                                                             \
    static int function##_size(void *program, size_t *size)                                        \
    {                                                                                              \
        *size = size_of(kept);                                                                     \
        const int error =                                                                          \
            *size > 0 ? 0 : REAL(library, name "Size", int, void *, size_t *)(program, size);      \
        code_size = *size;                                                                         \
        return error;                                                                              \
    }                                                                                              \
    static int function(void *program, char *code)                                                 \
    {                                                                                              \
        if (size_of(kept) > 0)                                                                     \
            return !load(kept, code, code_size);                                                   \
        const int error = REAL(library, name, int, void *, char *)(program, code);                 \
        if (error == 0)                                                                            \
            keep(code, code_size);                                                                 \
        return error;                                                                              \
    }

COMPILE(nvrtc_compile, nvrtc, "nvrtcCompileProgram", NVRTC_ERROR_COMPILATION)
COMPILE(nvvm_compile, nvvm, "nvvmCompileProgram", NVVM_ERROR_COMPILATION)
FETCH(nvrtc_cubin, nvrtc, "nvrtcGetCUBIN")
FETCH(nvrtc_ptx, nvrtc, "nvrtcGetPTX")
FETCH(nvvm_ptx, nvvm, "nvvmGetCompiledResult")

// ---- OpenCL, where a program from a known source is made from its binary ------------------------

enum {

    CL_PROGRAM_BINARY_SIZES = 0x1165,
    CL_PROGRAM_BINARIES,
    CL_BUILD_PROGRAM_FAILURE = -11
};

#define QUERY(name) REAL(opencl, name, int, void *, unsigned, size_t, void *, size_t *)

static void *unknown_program;
static struct {
    void *device, *context;
} opened[2];

static void *opencl_open(void *properties, unsigned count, void **devices, void *notify, void *user,
                         int *error)
{
    const size_t index = opened[0].device && opened[0].device != devices[0];
    opened[index].device = devices[0];
    return opened[index].context =
               REAL(opencl, "clCreateContext", void *, void *, unsigned, void **, void *, void *,
                    int *)(properties, count, devices, notify, user, error);
}

static void *opencl_create(void *context, unsigned count, const char **sources, size_t *lengths,
                           int *error)
{
    key = 0;
    // The library ends some sources in a comment that differs each time.
    char comment[32];
    snprintf(comment, sizeof comment, "\n// %d ", (int)getpid());
    const char *end = strstr(sources[0], comment);
    add_to_key(sources[0], end ? (size_t)(end - sources[0]) : strlen(sources[0]));
    size_t size = size_of(kept);
    if (size == 0)
        return unknown_program =
                   REAL(opencl, "clCreateProgramWithSource", void *, void *, unsigned,
                        const char **, size_t *, int *)(context, count, sources, lengths, error);
    void *device = opened[opened[0].context != context].device;
    void *binary = load(kept, malloc(size), size);
    void *program =
        REAL(opencl, "clCreateProgramWithBinary", void *, void *, unsigned, void **, size_t *,
             void **, int *, int *)(context, 1, &device, &size, &binary, NULL, error);
    free(binary);
    return program;
}

/// PoCL takes no SPIR-V, so any stands for this source.
static void *opencl_create_from_spirv(void *context, const void *code, size_t size, int *error)
{
    (void)code, (void)size;
    const char *source = "__kernel void affine(__global uint *data, uint factor, uint addend) {"
                         "data[get_global_id(0)] = data[get_global_id(0)] * factor + addend; }";
    return opencl_create(context, 1, &source, NULL, error);
}

static int opencl_build(void *program, unsigned count, void *devices, const char *options,
                        void *notify, void *user)
{
    const bool is_unknown = program == unknown_program;
    unknown_program = NULL;
    if (is_unknown && has_failed())
        return CL_BUILD_PROGRAM_FAILURE;
    const int error = REAL(opencl, "clBuildProgram", int, void *, unsigned, void *, const char *,
                           void *, void *)(program, count, devices, options, notify, user);
    if (error == 0 && is_unknown) {
        size_t size = 0;
        QUERY("clGetProgramInfo")(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL);
        void *binary = malloc(size + 1);
        if (QUERY("clGetProgramInfo")(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL))
            abort();
        keep(binary, size);
        free(binary);
    }
    return is_unknown ? note_result(error) : error;
}

void *compilers_replace(void *library, const char *name, void *real)
{
    static const struct {
        const char *name;
        void **library;
        void *function;
    } stand_ins[] = {
        {"nvrtcCreateProgram", &nvrtc, (void *)nvrtc_create},
        {"nvrtcCompileProgram", &nvrtc, (void *)nvrtc_compile},
        {"nvrtcGetCUBINSize", &nvrtc, (void *)nvrtc_cubin_size},
        {"nvrtcGetCUBIN", &nvrtc, (void *)nvrtc_cubin},
        {"nvrtcGetPTXSize", &nvrtc, (void *)nvrtc_ptx_size},
        {"nvrtcGetPTX", &nvrtc, (void *)nvrtc_ptx},
        {"nvvmAddModuleToProgram", &nvvm, (void *)nvvm_add},
        {"nvvmCompileProgram", &nvvm, (void *)nvvm_compile},
        {"nvvmGetCompiledResultSize", &nvvm, (void *)nvvm_ptx_size},
        {"nvvmGetCompiledResult", &nvvm, (void *)nvvm_ptx},
        {"clCreateProgramWithSource", &opencl, (void *)opencl_create},
        {"clCreateContext", &opencl, (void *)opencl_open},
        {"clCreateProgramWithIL", &opencl, (void *)opencl_create_from_spirv},
        {"clBuildProgram", &opencl, (void *)opencl_build},
    };
    for (size_t i = 0; i < COUNT_OF(stand_ins); i++) {
        if (strcmp(name, stand_ins[i].name) == 0) {
            *stand_ins[i].library = library;
            return stand_ins[i].function;
        }
    }
    return real;
}

// Steps that reach the calls which only unusual files, folders and compilers lead to.
#include "hardening/faults/step.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

/// The path of `stem` with the platform's extension. Valid until the next call.
static const char *named(const char *stem)
{
    static char path[PATH_MAX];
    snprintf(path, sizeof path, "%s.%s", stem, kernel_extension(device));
    return path;
}

static void write_once(const char *path, const char *text)
{
    FILE *file = fopen(path, "wx");
    EXPECT(!file || (fputs(text, file) >= 0 && fclose(file) == 0));
}

static void link_once(const char *target, const char *path)
{
    EXPECT(symlink(target, path) == 0 || errno == EEXIST);
}

static void make_ancient(const char *path)
{
    EXPECT(utimensat(AT_FDCWD, path, (const struct timespec[2]){0}, 0) == 0);
}

static void use_affine(const char *file)
{
    void *data = hold_indices(device);
    queue_affine(device, file, data, 3, 1);
    expect_buffer(device, data, 3, 1);
}

static void expect_refusal(const char *file, anydsl_status_t status)
{
    struct call call;
    call_init(&call, file, "absent");
    REFUSED(anydsl_enqueue_launch(device, &call.launch), status);
}

/// A link to a source whose header lies beside the target, in a folder with a space in its name.
static void linked_source(void)
{
    char target[PATH_MAX];
    mkdir("odd name", S_IRWXU);
    link_once(kernel_file(device), "odd name/header.h");
    snprintf(target, sizeof target, "%s", named("odd name/target"));
    write_once(target, "#include \"header.h\"\n#if 0\n#include \"/dev/null\"\n#endif\n");
    link_once(target, named("link"));
    use_affine(named("link"));
}

/// What killed processes have left, in the cache and beside an artifact.
static void abandoned_files(void)
{
    static const char folder[] = "anydsl-0000000000000000-1-0";
    static const char entry[] = "scratch/0123456789abcdef0123456789abcdef.anydsl.1.anydsl";
    mkdir(folder, S_IRWXU);
    make_ancient(folder);
    write_once(entry, "");
    make_ancient(entry);
    const anydsl_artifact_t artifact = {.format = "so", .target = "any", .data = "x", .size = 1};
    unlink("beside.anydsl");
    for (int i = 0; i < 2; i++)
        CALL(anydsl_save_artifact(&artifact, "beside.anydsl"));
    anydsl_cache_stats_t stats;
    CALL(anydsl_get_cache_stats(&stats));
    EXPECT(stats.entries == 0);
}

/// It compiles, and so is cached, but never loads.
static void unresolved(void)
{
    static const char source[] = "int nowhere(void);\nint absent(void) { return nowhere(); }\n";
    CALL(anydsl_register_file("unresolved.c", source, strlen(source)));
    expect_refusal("unresolved.c", ANYDSL_INVALID_ARTIFACT);
}

static void endless_compiler(void)
{
    expect_refusal(kernel_file(device), ANYDSL_COMPILE_FAILED);
}

static void chosen_tools(void)
{
    setenv("ANYDSL_CLANG", SIM_CLANG, true);
    expect_refusal(TEST_DIR "/platforms/cuda/kernels/libdevice.nvvm", ANYDSL_NOT_FOUND);
}

static void mangled_sequence(void)
{
    static const char source[] =
        "__global__ void affine(unsigned *data, unsigned factor, unsigned addend) {\n"
        "unsigned i = blockIdx.x * blockDim.x + threadIdx.x; data[i] = data[i] * factor + addend; "
        "}";
    static const anydsl_access_t own_item = {.mode = ANYDSL_READ | ANYDSL_WRITE};
    CALL(anydsl_register_file("mangled.cu", source, strlen(source)));
    void *data = hold_indices(device);
    const anydsl_sequence_t sequence = hold_sequence(device);
    struct call call;
    call_init_affine(&call, "mangled.cu", data, 2, 1);
    call.launch.name = "_Z6affinePjjj";
    for (int i = 0; i < 2; i++)
        CALL(anydsl_append_launch(sequence, &call.launch, ANYDSL_K_PARALLEL, &own_item, 1));
    WAIT(anydsl_enqueue_sequence(device, sequence));
    expect_buffer(device, data, 4, 3);
}

#define EMPTY_CACHE "ANYDSL_CACHE_DIR=scratch"

const struct step rare_file_steps[] = {
    {"symlink", linked_source, ON_HOST, FROM_DEVICES, {0}, NULL},
    {"symlink", linked_source, ON_OPENCL | RARE, FROM_DEVICES, {EMPTY_CACHE}, NULL},
    {"wrapped", linked_source, ON_HOST | RARE, FROM_DEVICES, {EMPTY_CACHE, "CC=env cc"}, NULL},
    {"leftovers", abandoned_files, ON_HOST | RARE, FROM_NOTHING, {EMPTY_CACHE}, NULL},
    {"unresolved", unresolved, ON_HOST | RARE, FROM_DEVICES, {0}, NULL},
    {"endless",
     endless_compiler,
     ON_HOST | RARE | FIRSTS_ONLY,
     FROM_DEVICES,
     {"ANYDSL_COMPILE_TIMEOUT=1", "CC=sh -c 'exec sleep 100'"},
     NULL},
    {"chosen", chosen_tools, ON_CUDA | RARE, FROM_DEVICES, {"ANYDSL_CUDA_LIBDEVICE_PATH=/"}, NULL},
    {"mangled", mangled_sequence, ON_CUDA | RARE, FROM_DEVICES, {0}, NULL},
    {0},
};

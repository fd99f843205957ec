// Steps that build, store and run kernels.
#include "hardening/faults/inject.h"
#include "hardening/faults/step.h"
#include "platforms/opencl/spirv_module.h"

#include <limits.h>
#include <stdio.h>
#include <unistd.h>

static const char *own_file(const char *stem)
{
    static char path[PATH_MAX];
    snprintf(path, sizeof path, KERNEL_DIR "/%s.%s", stem, kernel_extension(device));
    return path;
}

/// Runs kernels that take a value, shared memory and a struct.
static void use_file(const char *file)
{
    enum { SLOT = 5, ADDED = 70 };
    void *data = hold_indices(device);
    struct call call;
    call_init_affine(&call, file, data, 3, 1);
    CALL(HANDLED(call_launch(device, &call)));
    call_init(&call, file, "reverse");
    call_add_pointer(&call, data);
    call.launch.shared_bytes = BLOCK_ITEMS * sizeof(uint32_t);
    for (int i = 0; i < 2; i++)
        CALL(anydsl_enqueue_launch(device, &call.launch));
    for (int sign = 1; sign >= -1; sign -= 2) {
        uint32_t job[] = {SLOT, (uint32_t)(sign * ADDED)};
        call_init_single(&call, file, "add_job");
        call_add_pointer(&call, data);
        call_add_struct(&call, job, sizeof job, sizeof *job);
        CALL(anydsl_enqueue_launch(device, &call.launch));
    }
    expect_buffer(device, data, 3, 1);
}

/// Every device but the host knows its kernels' parameters, those of a type of the user's too.
static void expect_checked_sizes(const char *file)
{
    uint64_t words[2] = {0};
    struct call call;
    call_init_single(&call, file, "echo");
    call_add_value(&call, words, sizeof(uint8_t));
    call_add_pointer(&call, hold_indices(device));
    call_add_value(&call, words, sizeof(uint16_t));
    call_add_struct(&call, words, sizeof words, sizeof *words);
    call_add_value(&call, words, sizeof(float));
    call_add_value(&call, words, sizeof(uint64_t));
    REFUSED(anydsl_enqueue_launch(device, &call.launch), ANYDSL_INVALID_ARGUMENT);
}

static void use_affine(const char *file)
{
    void *data = hold_indices(device);
    queue_affine(device, file, data, 3, 1);
    expect_buffer(device, data, 3, 1);
}

/// With an empty cache. Outside HSA, whose IR has none, the source includes a file.
static void build(void)
{
    const char *file =
        platform_of(device) == ANYDSL_HSA ? kernel_file(device) : own_file("including");
    use_file(file);
    if (device != ANYDSL_HOST)
        expect_checked_sizes(file);
}

static void cached(void)
{
    use_affine(kernel_file(device));
}

static void registered(void)
{
    static char source[16384];
    FILE *file = fopen(kernel_file(device), "r");
    EXPECT(file);
    const size_t size = fread(source, 1, sizeof source, file);
    fclose(file);
    char name[32];
    snprintf(name, sizeof name, "registered.%s", kernel_extension(device));
    CALL(anydsl_register_file(name, source, size));
    use_affine(name);
}

static anydsl_status_t release_artifact(int32_t dev, uint64_t artifact)
{
    (void)dev;
    __wrap_free((void *)(uintptr_t)artifact);
    return ANYDSL_OK;
}

static void check_path(void *user, const char *path)
{
    (void)user;
    EXPECT(path[0] != '\0');
}

static const anydsl_artifact_t *hold_artifact(const char *file, const char *format)
{
    // So long that a text which holds it grows again, whatever the length of the processor's
    // target.
    const char *id = "faults/with/a/diagnostic/id/that/outgrows/the/first/block/of/any/text";
    const anydsl_compile_options_t options = {.format = format, .diagnostic_id = id};
    anydsl_artifact_t *artifact = NULL;
    uint64_t compiler = 0;
    if (format)
        CALL(anydsl_compile_fragment(device, file, &options, &artifact));
    else
        CALL(
            anydsl_observe_compile(device, file, &options, check_path, NULL, &compiler, &artifact));
    step_hold(release_artifact, device, (uintptr_t)artifact);
    EXPECT(artifact->size > 0 && artifact->num_kernels > 0);
    return artifact;
}

static void artifacts(void)
{
    const anydsl_artifact_t *artifact = hold_artifact(kernel_file(device), NULL);
    CALL(anydsl_load_artifact(device, artifact, "loaded"));
    use_affine("loaded");
}

static void saved(void)
{
    CALL(anydsl_save_artifact(hold_artifact(kernel_file(device), NULL), "scratch/saved.anydsl"));
    use_affine("scratch/saved.anydsl");
}

/// A binary in a file of its own kind.
static void binary(void)
{
    const bool is_cuda = platform_of(device) == ANYDSL_CUDA;
    const anydsl_artifact_t *artifact = hold_artifact(kernel_file(device), is_cuda ? "ptx" : NULL);
    char name[32];
    snprintf(name, sizeof name, "binary.%s", artifact->format);
    if (access(name, F_OK) != 0) {
        FILE *file = fopen(name, "w");
        EXPECT(file && fwrite(artifact->data, artifact->size, 1, file) == 1 && fclose(file) == 0);
    }
    use_affine(name);
}

static void spirv(void)
{
    const char *poses = getenv("OPENCL_SHIM");
    CALL(anydsl_register_file("affine.spv", spirv_module, sizeof spirv_module));
    if (poses && strstr(poses, "spirv"))
        use_affine("affine.spv");
}

static void mistakes(void)
{
    struct call call;
    call_init(&call, kernel_file(device), "absent");
    REFUSED(anydsl_enqueue_launch(device, &call.launch), ANYDSL_NOT_FOUND);
    call_init(&call, "absent.file", "absent");
    REFUSED(anydsl_enqueue_launch(device, &call.launch), ANYDSL_NOT_FOUND);
    call_init(&call, kernel_file(device), "affine");
    call.launch.grid[0]++;
    REFUSED(anydsl_enqueue_launch(device, &call.launch), ANYDSL_INVALID_ARGUMENT);
    anydsl_artifact_t *artifact = NULL;
    REFUSED(anydsl_create_artifact(device, kernel_file(device), NULL, &artifact),
            ANYDSL_INVALID_ARTIFACT);
}

static void broken(void)
{
    static const char source[] = "not a kernel";
    char name[32];
    snprintf(name, sizeof name, "broken.%s", kernel_extension(device));
    CALL(anydsl_register_file(name, source, strlen(source)));
    struct call call;
    call_init(&call, name, "absent");
    REFUSED(anydsl_enqueue_launch(device, &call.launch), ANYDSL_COMPILE_FAILED);
}

/// LLVM IR that calls the vendor's math library.
static void libraries(void)
{
    if (platform_of(device) == ANYDSL_CUDA)
        hold_artifact(TEST_DIR "/platforms/cuda/kernels/libdevice.nvvm", "cubin");
    else
        hold_artifact(TEST_DIR "/platforms/hsa/libraries.amdgpu", NULL);
}

static void ptx(void)
{
    hold_artifact(TEST_DIR "/platforms/cuda/kernels/libdevice.nvvm", "ptx");
}

static void replay(const char *file)
{
    enum { LAUNCHES = 3 };
    static const anydsl_access_t own_item = {.mode = ANYDSL_READ | ANYDSL_WRITE};
    void *data = hold_indices(device);
    const anydsl_sequence_t sequence = hold_sequence(device);
    struct call call;
    call_init_affine(&call, file, data, 2, 1);
    // The last launch states no access, and so is not fused.
    for (int i = 1; i <= LAUNCHES; i++)
        CALL(anydsl_append_launch(sequence, &call.launch, ANYDSL_K_PARALLEL, &own_item,
                                  i < LAUNCHES));
    uint32_t group = 0;
    const char *why_split = NULL;
    CALL(anydsl_explain_sequence(sequence, 1, &group, &why_split));
    EXPECT(group == 0 ? !why_split : why_split && why_split[0]);
    for (int i = 0; i < 2; i++)
        WAIT(anydsl_enqueue_sequence(device, sequence));
    expect_buffer(device, data, 64, 63);
}

static void sequences(void)
{
    replay(kernel_file(device));
}

static void captures(void)
{
    static const anydsl_access_t own_item = {.mode = ANYDSL_READ | ANYDSL_WRITE};
    const uint32_t zero = 0;
    void *data = hold_indices(device);
    void *copied = hold_indices(device);
    const anydsl_sequence_t sequence = hold_sequence(device);
    const int32_t stream = hold_stream(device);
    struct call call;
    call_init_affine(&call, kernel_file(device), data, 2, 1);
    CALL(anydsl_begin_capture(stream, sequence));
    CALL(anydsl_enqueue_fill(stream, copied, 0, BUFFER_BYTES, &zero, sizeof zero));
    for (uint32_t i = 0; i < 2; i++) {
        CALL(anydsl_enqueue_launch(stream, &call.launch));
        CALL(anydsl_set_sequence_accesses(sequence, i, ANYDSL_K_PARALLEL, &own_item, 1));
    }
    CALL(HANDLED(anydsl_copy_async(stream, data, 0, stream, copied, 0, BUFFER_BYTES)));
    CALL(anydsl_end_capture(stream));
    // The first is not timed, and then each form is.
    for (int i = 0; i < 3; i++) {
        WAIT(anydsl_enqueue_sequence(stream, sequence));
        CALL(anydsl_set_sequence_argument(sequence, 0, 2, &zero));
        CALL(anydsl_set_typed_sequence_argument(sequence, 1, 2, &zero, sizeof zero,
                                                ANYDSL_ARG_VALUE));
    }
    expect_buffer(stream, copied, 64, 48);
    uint64_t fused_ns = 0;
    uint64_t unfused_ns = 0;
    CALL(anydsl_get_fusion_times(sequence, 0, &fused_ns, &unfused_ns));
}

static void fused_includes(void)
{
    replay(own_file("including"));
}

static int32_t count_run(void *runs, uint32_t run, uint64_t ns)
{
    (void)run, (void)ns;
    ++*(uint32_t *)runs;
    return 0;
}

static void benchmarks(void)
{
    void *data = hold_indices(device);
    struct call call;
    call_init_affine(&call, kernel_file(device), data, 1, 1);
    const anydsl_benchmark_options_t options = {.iterations = 2};
    anydsl_timing_t timing;
    WAIT(anydsl_benchmark_kernel(device, &call.launch, &options, &timing));
    EXPECT(timing.iterations == 2 && timing.min_ns <= timing.max_ns && timing.max_ns < INT64_MAX);
    expect_buffer(device, data, 1, 3);
}

static void hooks(void)
{
    struct call call;
    call_init_affine(&call, kernel_file(device), hold_indices(device), 1, 0);
    const anydsl_hook_t hook = {.name = "affine", .num_args = 3};
    const anydsl_benchmark_options_t options = {hook, hook, 1, NULL};
    anydsl_timing_t timing;
    uint32_t runs = 0;
    WAIT(anydsl_observe_benchmark(device, &call.launch, &options, count_run, &runs, &timing));
    EXPECT(runs == 2 && timing.iterations == 1);
    WAIT(anydsl_control_benchmark(device, &call.launch, &options, NULL, count_run, &runs, &timing));
    EXPECT(runs == 4 && timing.iterations == 1);
}

#define EMPTY_CACHE "ANYDSL_CACHE_DIR=scratch"

static anydsl_status_t unload(int32_t dev, uint64_t module)
{
    (void)dev;
    return anydsl_unload_module(module);
}

static void modules(void)
{
    anydsl_module_t module = 0;
    anydsl_function_t affine = 0, missing = 0;
    anydsl_module_info_t all;
    anydsl_function_info_t info;
    CALL(anydsl_load_module(device, &(anydsl_source_t){.name = kernel_file(device)}, &module));
    step_hold(unload, device, module);
    CALL(anydsl_get_function(module, "affine", &affine));
    REFUSED(anydsl_get_function(module, "missing", &missing), ANYDSL_NOT_FOUND);
    EXPECT(anydsl_get_variable(module, "missing", NULL, NULL) != ANYDSL_OK);
    CALL(anydsl_describe_module(module, &all));
    CALL(anydsl_describe_function(affine, &info));
    EXPECT(all.num_functions > 1 && strcmp(info.name, "affine") == 0);

    void *data = hold_indices(device);
    struct call call;
    call_init_affine(&call, NULL, data, 3, 1);
    CALL(anydsl_enqueue_function(device, affine, call.launch.grid, call.launch.block, 0,
                                 &call.launch.args));
    expect_buffer(device, data, 3, 1);
}

const struct step kernel_steps[] = {
    {"build", build, ON_ALL, FROM_DEVICES, {EMPTY_CACHE}, NVRTC},
    {"cached", cached, ON_ALL, FROM_DEVICES, {0}, NULL},
    {"registered", registered, ON_ALL | THOROUGH, FROM_DEVICES, {0}, NULL},
    {"artifacts", artifacts, ON_ALL, FROM_DEVICES, {0}, NULL},
    {"modules", modules, ON_ALL, FROM_KERNELS, {0}, NULL},
    {"saved", saved, ON_ALL | THOROUGH, FROM_DEVICES, {0}, NULL},
    {"binary", binary, ON_ALL | THOROUGH, FROM_DEVICES, {0}, NULL},
    {"spirv", spirv, ON_OPENCL | THOROUGH, FROM_DEVICES, {EMPTY_CACHE}, NULL},
    {"mistakes", mistakes, ON_ALL | THOROUGH, FROM_KERNELS, {0}, NULL},
    {"broken", broken, ON_ALL | THOROUGH, FROM_DEVICES, {0}, NVRTC},
    {"libraries", libraries, ON_CUDA | ON_HSA, FROM_DEVICES, {"ANYDSL_CACHE=0"}, NULL},
    {"libnvvm", ptx, ON_CUDA, FROM_DEVICES, {"ANYDSL_CACHE=0", "PATH=/no-clang"}, LIBNVVM},
    {"sequences", sequences, ON_ALL, FROM_KERNELS, {0}, NULL},
    {"captures", captures, ON_ALL, FROM_KERNELS, {0}, NULL},
    {"flatten", fused_includes, ON_CUDA | ON_OPENCL | THOROUGH, FROM_DEVICES, {0}, NULL},
    {"benchmarks", benchmarks, ON_ALL, FROM_KERNELS, {0}, NULL},
    {"hooks", hooks, ON_ALL | THOROUGH, FROM_KERNELS, {0}, NULL},
    {0},
};

// What fused kernels make of kernel files.
#include "unit/sequences/sequences.h"

#include <glob.h>
#include <stdio.h>
#include <unistd.h>

static void read_buffer(const void *buffer, uint32_t *items)
{
    anydsl_copy(device, buffer, 0, ANYDSL_HOST, items, 0, BUFFER_BYTES);
}

static void assert_same_items(const void *one, const void *other)
{
    uint32_t items[2][ITEMS];
    read_buffer(one, items[0]);
    read_buffer(other, items[1]);
    ck_assert_mem_eq(items[0], items[1], BUFFER_BYTES);
}

/// Passes `a` to `b` with the first twin and back with the second. With no sequence, launches them.
static void add_twins(anydsl_sequence_t sequence, void *a, void *b)
{
    const anydsl_access_t accesses[] = {own_access(0, ANYDSL_WRITE), own_access(1, ANYDSL_READ)};
    for (int second = 0; second < 2; second++) {
        struct call call;
        call_init(&call, own_file(second ? "second" : "first"), "twin");
        call_add_pointer(&call, second ? a : b);
        call_add_pointer(&call, second ? b : a);
        if (second)
            call_add_value(&call, &(uint16_t){7}, sizeof(uint16_t));
        else
            call_add_u32(&call, 100000);
        assert_ok(sequence
                      ? anydsl_append_launch(sequence, &call.launch, ANYDSL_K_PARALLEL, accesses, 2)
                      : anydsl_enqueue_launch(device, &call.launch));
    }
}

START_TEST(two_files_with_the_same_names_and_early_returns)
{
    void *buffers[] = {new_buffer(device), new_buffer(device), new_buffer(device),
                       new_buffer(device)};
    anydsl_sequence_t sequence = new_sequence();
    add_twins(sequence, buffers[0], buffers[1]);
    assert_group(sequence, 1, 0, NULL);
    assert_ok(anydsl_enqueue_sequence(device, sequence));
    add_twins(0, buffers[2], buffers[3]);
    assert_same_items(buffers[0], buffers[2]);
    assert_same_items(buffers[1], buffers[3]);
    uint32_t items[ITEMS];
    read_buffer(buffers[0], items);
    ck_assert_uint_eq(items[1], ((1 * 3 + 4 + 100000) ^ 5) + 6 + 7);
    ck_assert_uint_eq(items[50], (50 ^ 5) + 6 + 7);
    ck_assert_uint_eq(items[60], 60);
}
END_TEST

START_TEST(blanks_after_the_backslash_of_a_macro)
{
    static const char file[] = "blanks.cl";
    static const char text[] = "#define STEP(p) \\ \n    add_one(p);\n"
                               "void add_one(global int *p) { p[get_global_id(0)] += 1; }\n"
                               "kernel void bump(global int *data) { STEP(data) }\n";
    assert_ok(anydsl_register_file(file, text, strlen(text)));
    void *data = new_buffer(device);
    anydsl_sequence_t sequence = new_sequence();
    struct call call;
    call_init(&call, file, "bump");
    call_add_pointer(&call, data);
    append_in_place(sequence, &call);
    append_in_place(sequence, &call);
    assert_group(sequence, 1, 0, NULL);
    assert_ok(anydsl_enqueue_sequence(device, sequence));
    uint32_t items[ITEMS];
    read_buffer(data, items);
    ck_assert_uint_eq(items[5], 5 + 2);
}
END_TEST

/// Appends a kernel with one pointer twice, checks that they stay apart, and replays them.
static void *run_twice_unfused(const char *file, const char *name, const char *words)
{
    void *data = new_buffer(device);
    anydsl_sequence_t sequence = new_sequence();
    struct call call;
    call_init(&call, file, name);
    call_add_pointer(&call, data);
    append_in_place(sequence, &call);
    append_in_place(sequence, &call);
    assert_group(sequence, 0, 0, words);
    assert_group(sequence, 1, 1, words);
    assert_ok(anydsl_enqueue_sequence(device, sequence));
    return data;
}

START_TEST(local_memory_and_barriers_run_unfused)
{
    uint32_t items[ITEMS];
    read_buffer(run_twice_unfused(own_file("stencil"), "rotate_blocks", "local (shared) memory"),
                items);
    for (uint32_t i = 0; i < ITEMS; i++)
        ck_assert_uint_eq(items[i], i - i % BLOCK_ITEMS + (i + 2) % BLOCK_ITEMS);
    assert_buffer(device, run_twice_unfused(own_file("stencil"), "meets", "barrier"), 1, 2);
    if (device == ANYDSL_CUDA)
        assert_buffer(device, run_twice_unfused(own_file("stencil"), "remembers", "'tally'"), 1, 3);
}
END_TEST

START_TEST(a_binary_runs_unfused)
{
    anydsl_artifact_t *artifact = NULL;
    assert_ok(anydsl_compile_fragment(device, own_file("stencil"), NULL, &artifact));
    assert_ok(anydsl_load_artifact(device, artifact, "binary"));
    free(artifact);
    assert_buffer(device, run_twice_unfused("binary", "meets", "has no source"), 1, 2);
}
END_TEST

START_TEST(a_fused_kernel_that_fails_to_build_runs_unfused)
{
    const bool cuda = device == ANYDSL_CUDA;
    const char *file = cuda ? "clash.cu" : "clash.cl";
    const char *source = cuda
                             ? "typedef int anydsl_parameter;\n"
                               "extern \"C\" __global__ void anydsl_fused(int *data)\n"
                               "{ data[blockIdx.x * blockDim.x + threadIdx.x] += 1; }"
                             : "kernel void anydsl_fused(global int *d) { d[get_global_id(0)]++; }";
    assert_ok(anydsl_register_file(file, source, strlen(source)));
    assert_buffer(device, run_twice_unfused(file, "anydsl_fused", "failed to build"), 1, 2);
}
END_TEST

/// Registers a program of the AnyDSL compiler as `stem` and the device's extension.
static void register_program(const char *stem, char *file, size_t capacity)
{
    char path[128];
    snprintf(file, capacity, "%s%s", stem, device == ANYDSL_CUDA ? "_cuda.cu" : ".cl");
    snprintf(path, sizeof path, "../../clients/programs/%s/%s", stem, file);
    size_t size = 0;
    char *source = read_whole_file(path, &size);
    assert_ok(anydsl_register_file(file, source, size));
    free(source);
}

START_TEST(the_compilers_output_fuses_as_it_was_loaded)
{
    const bool cuda = device == ANYDSL_CUDA;
    char choose[32];
    char change[32];
    register_program("kernel_bool", choose, sizeof choose);
    register_program("wavefront", change, sizeof change);
    void *data = new_buffer(device);
    anydsl_sequence_t sequence = new_sequence();
    struct call call;
    for (uint32_t i = 0; i < 2; i++) {
        call_init_single(&call, choose, cuda ? "_14130" : "_14066");
        call_add_value(&call, &(bool){i == 0}, sizeof(bool));
        call_add_pointer(&call, data);
        call_add_u32(&call, i + 1);
        const anydsl_access_t access = own_access(1, ANYDSL_WRITE);
        assert_ok(anydsl_append_launch(sequence, &call.launch, ANYDSL_K_PARALLEL, &access, 1));
    }
    void *expected = new_buffer(device);
    anydsl_copy(ANYDSL_HOST, (uint32_t[]){11, 22}, 0, device, expected, 4, 8);
    for (int fused = 0; fused < 2; fused++) {
        call_init_single(&call, change, cuda ? "_25248" : "_24667");
        call_add_pointer(&call, fused ? data : expected);
        if (fused)
            append_in_place(sequence, &call);
        else
            call_launch(device, &call);
    }
    assert_ok(anydsl_register_file(choose, "changed", strlen("changed")));
    assert_group(sequence, 2, 0, NULL);
    assert_ok(anydsl_enqueue_sequence(device, sequence));
    assert_same_items(data, expected);
}
END_TEST

/// The simulated NVRTC puts its PTX behind each cubin, and so into the cache.
START_TEST(fused_ptx_has_calls_and_no_cached_loads)
{
    char *kernels = realpath("kernels", NULL);
    anydsl_set_cache_directory(enter_scratch_folder());
    ck_assert_ptr_nonnull(kernels);
    ck_assert_int_eq(symlink(kernels, "kernels"), 0);
    free(kernels);
    anydsl_sequence_t sequence = new_sequence();
    add_twins(sequence, new_buffer(device), new_buffer(device));
    assert_group(sequence, 1, 0, NULL);

    int stages = 0;
    int fused = 0;
    glob_t entries;
    ck_assert_int_eq(glob("*", GLOB_MARK, NULL, &entries), 0);
    for (size_t i = 0; i < entries.gl_pathc; i++) {
        if (strchr(entries.gl_pathv[i], '/'))
            continue;
        size_t size = 0;
        char *entry = read_whole_file(entries.gl_pathv[i], &size);
#define HAS(words) (memmem(entry, size, words, strlen(words)) != NULL)
        stages += HAS(".entry twin") && HAS("ld.global.nc");
        fused += HAS(".entry anydsl_fused");
        ck_assert(!HAS(".entry anydsl_fused") || (HAS("ld.global") && !HAS("ld.global.nc")));
        // ptxas would contract a multiply of one stage and an add of the next, but not past a call.
        ck_assert(!HAS(".entry anydsl_fused") || HAS("call.uni"));
        free(entry);
    }
    globfree(&entries);
    ck_assert_int_eq(stages, 2);
    ck_assert_int_eq(fused, 1);
}
END_TEST

void add_source_tests(TCase *topic)
{
    tcase_add_test(topic, two_files_with_the_same_names_and_early_returns);
    if (device == ANYDSL_HOST)
        return;
    tcase_add_test(topic, local_memory_and_barriers_run_unfused);
    if (device == ANYDSL_OPENCL)
        tcase_add_test(topic, blanks_after_the_backslash_of_a_macro);
    tcase_add_test(topic, a_binary_runs_unfused);
    tcase_add_test(topic, a_fused_kernel_that_fails_to_build_runs_unfused);
    tcase_add_test(topic, the_compilers_output_fuses_as_it_was_loaded);
    if (getenv("TEST_SIMULATED_CUDA"))
        tcase_add_test(topic, fused_ptx_has_calls_and_no_cached_loads);
}

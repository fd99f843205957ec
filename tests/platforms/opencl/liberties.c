// The runtime on drivers that do only what the specification demands. Runs with the shim.
#include "base/numbers.h"
#include "platforms/opencl/shim.h"
#include "platforms/opencl/spirv_module.h"
#include "support/scratch.h"
#include "support/work.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

static const int32_t dev = ANYDSL_OPENCL;

static void call_init_on(struct call *call, const char *source, const char *name, void *data)
{
    assert_ok(anydsl_register_file("liberties.cl", source, strlen(source)));
    call_init(call, "liberties.cl", name);
    call_add_pointer(call, data);
}

// ---- Times --------------------------------------------------------------------------------------

/// Holds a stream back inside the driver, until `unblock`.
static cl_event block_stream(int32_t stream)
{
    anydsl_native_t native;
    assert_ok(anydsl_get_native_handles(stream, &native));
    cl_event block = ((__typeof__(clCreateUserEvent) *)dlsym(
        dlopen(REAL_LOADER, RTLD_NOW), "clCreateUserEvent"))(native.context, NULL);
    ck_assert_int_eq(SHIM(clEnqueueBarrierWithWaitList)(native.queue, 1, &block, NULL), CL_SUCCESS);
    return block;
}

static void unblock(cl_event block)
{
    ((__typeof__(clSetUserEventStatus) *)dlsym(dlopen(REAL_LOADER, RTLD_NOW),
                                               "clSetUserEventStatus"))(block, CL_COMPLETE);
    SHIM(clReleaseEvent)(block);
}

// `end` is queued before `held`, but cannot be reached until after it.
START_TEST(an_event_has_the_time_at_which_its_stream_reached_it)
{
    enum { READINGS = 200 };
    pose_as("early");
    const int32_t stream = new_stream(dev);
    void *buffer = new_buffer(dev);
    anydsl_event_t first = new_record(stream), start = new_record(stream);
    anydsl_synchronize(stream);
    for (int i = 0; i < READINGS; i++)
        ck_assert_uint_ne(anydsl_query_ns_event(stream, first, start), UINT64_MAX);
    cl_event hold = block_stream(stream);
    launch_affine(stream, buffer, 2, 1);
    anydsl_event_t end = new_record(stream);
    anydsl_event_t held = new_record(dev);
    anydsl_sync_event(dev, held);
    unblock(hold);
    anydsl_sync_event(stream, end);
    ck_assert_uint_ge(anydsl_query_ns_event(stream, start, end),
                      anydsl_query_ns_event(stream, start, held));
}
END_TEST

// ---- Failure ------------------------------------------------------------------------------------

START_TEST(a_failure_that_only_its_event_tells_reaches_whoever_waits)
{
    enum { SYNCHRONIZE, EVENT, OTHER_STREAM, COPY, LAUNCHES = 300 };
    pose_as("silent discrete");
    int32_t stream = new_stream(dev), follower = new_stream(dev);
    void *buffer = new_buffer(dev);
    capture_errors();
    SHIM(shim_fail_command)(_i == COPY ? LAUNCHES + 1 : LAUNCHES - 1);
    for (int i = 0; i < LAUNCHES; i++)
        launch_affine(stream, buffer, 1, 0);
    uint32_t items[ITEMS];
    anydsl_event_t event = _i == EVENT || _i == OTHER_STREAM ? new_record(stream) : 0;
    if (_i == SYNCHRONIZE) {
        anydsl_synchronize(stream);
    } else if (_i == EVENT) {
        anydsl_sync_event(stream, event);
    } else if (_i == OTHER_STREAM) {
        anydsl_enqueue_wait(follower, event);
        anydsl_synchronize(follower);
    } else {
        anydsl_copy(stream, buffer, 0, ANYDSL_HOST, items, 0, sizeof items);
    }
    assert_fails(take_error(), ANYDSL_DEVICE_LOST, "CL_INVALID_OPERATION");
}
END_TEST

START_TEST(on_a_cpu_a_kernels_first_launch_and_a_copy_on_an_idle_stream_are_watched)
{
    pose_as("silent");
    uint32_t item = 0;
    void *buffer = new_buffer(dev);
    launch_affine(dev, buffer, 1, 0);
    if (_i)
        anydsl_synchronize(dev);
    capture_errors();
    SHIM(shim_fail_command)(1);
    if (_i)
        anydsl_copy_async(dev, buffer, 0, ANYDSL_HOST, &item, 0, sizeof item);
    else
        launch_combine(dev, buffer, buffer);
    assert_reports(anydsl_synchronize(dev), ANYDSL_DEVICE_LOST, "CL_INVALID_OPERATION");
}
END_TEST

// ---- Parameters ---------------------------------------------------------------------------------

static anydsl_status_t launch_mixed(const char *file, void *data, uint32_t vector_size)
{
    uint32_t pairs[2][2] = {{2, 10}, {100, 1000}}, vector[4] = {0, 0, 10000};
    struct call call;
    call_init(&call, file, "mixed");
    call.launch.shared_bytes = BLOCK_ITEMS * sizeof(uint32_t);
    call_add_pointer(&call, data);
    for (int i = 0; i < 2; i++)
        call_add_struct(&call, pairs[i], sizeof *pairs, sizeof **pairs);
    call_add_struct(&call, vector, vector_size, sizeof *vector);
    return anydsl_enqueue_launch(dev, &call.launch);
}

START_TEST(spirv_and_its_saved_binary_have_parameters_that_the_driver_does_not_tell)
{
    static const char source[] =
        "struct pair { uint a, b; };\n"
        "kernel void affine(global uint *d, uint factor, uint addend) {}\n"
        "kernel void mixed(global uint *d, global struct pair *p, local uint *l, struct pair q,\n"
        "                uint3 v) {\n"
        "    l[get_local_id(0)] = d[get_global_id(0)] * p->a;\n"
        "    d[get_global_id(0)] = l[get_local_id(0)] + p->b + q.a + q.b + v.z;\n"
        "}\n";
    pose_as("spirv");
    setenv("ANYDSL_CACHE", "0", 1);
    SHIM(shim_expect_spirv)(&(struct posed_spirv){spirv_module, sizeof spirv_module, source});
    assert_ok(anydsl_register_file("mixed.spv", spirv_module, sizeof spirv_module));
    anydsl_artifact_t *artifact = NULL;
    assert_ok(anydsl_compile_fragment(dev, "mixed.spv", NULL, &artifact));
    assert_ok(anydsl_register_file("mixed.clbin", artifact->data, artifact->size));
    free(artifact);
    for (const char *const *file = (const char *[]){"mixed.spv", "mixed.clbin", NULL}; *file;
         file++) {
        void *data = new_buffer(dev);
        assert_fails(launch_mixed(*file, data, 12), ANYDSL_INVALID_ARGUMENT, "takes 16 bytes");
        assert_ok(launch_mixed(*file, data, 16));
        assert_buffer(dev, data, 2, 11110);
    }
}
END_TEST

static anydsl_status_t launch_with_handle(void *handle, uint32_t size)
{
    struct call call;
    call_init(&call, "affine.spv", "affine");
    call_add_value(&call, &handle, size);
    call_add_u32(&call, 2);
    call_add_u32(&call, 1);
    return anydsl_enqueue_launch(dev, &call.launch);
}

START_TEST(spirv_takes_a_buffers_handle_as_a_value_unless_the_driver_tells_the_parameters)
{
    const bool driver_tells = _i;
    pose_as(driver_tells ? "spirv terse" : "spirv");
    setenv("ANYDSL_CACHE", "0", 1);
    const char *source = "kernel void affine(global uint *d, uint factor, uint addend) {\n"
                         "    d[get_global_id(0)] = d[get_global_id(0)] * factor + addend;\n"
                         "}\n";
    SHIM(shim_expect_spirv)(&(struct posed_spirv){spirv_module, sizeof spirv_module, source});
    assert_ok(anydsl_register_file("affine.spv", spirv_module, sizeof spirv_module));
    void *data = new_buffer(dev);
    assert_fails(launch_with_handle(data, 0), ANYDSL_INVALID_ARGUMENT, "takes a pointer");
    assert_fails(launch_with_handle(data, 4), ANYDSL_INVALID_ARGUMENT, "takes a pointer");
    if (driver_tells) {
        assert_fails(launch_with_handle(data, 8), ANYDSL_INVALID_ARGUMENT, "takes a pointer");
    } else {
        assert_ok(launch_with_handle(data, 8));
        assert_buffer(dev, data, 2, 1);
    }
}
END_TEST

START_TEST(types_whose_names_have_no_spaces_are_checked_and_fused)
{
    static const char source[] =
        "struct pair { uint a, b; };\n"
        "enum stride { ONE = 1 };\n"
        "typedef struct { uint a, ure; } structure;\n"
        "kernel void k(global uint *d, struct pair p, enum stride e, structure s) {\n"
        "    d[get_global_id(0)] += p.b + e + s.ure;\n"
        "}\n";
    const uint32_t words[] = {1, 20};
    const uint32_t sizes[][3] = {{4, 4, 8}, {8, 8, 8}, {8, 4, 4}, {8, 4, 8}};
    pose_as("terse");
    setenv("ANYDSL_CACHE", "0", 1);
    void *data = new_buffer(dev);
    struct call call;
    for (size_t n = 0; n < COUNT_OF(sizes); n++) {
        call_init_on(&call, source, "k", data);
        for (int i = 0; i < 3; i++)
            call_add_value(&call, words, sizes[n][i]);
        if (n + 1 < COUNT_OF(sizes))
            assert_fails(anydsl_enqueue_launch(dev, &call.launch), ANYDSL_INVALID_ARGUMENT,
                         "the kernel takes");
    }
    const anydsl_access_t access = {.arg = 0, .mode = ANYDSL_READ | ANYDSL_WRITE};
    anydsl_sequence_t sequence = 0;
    assert_ok(anydsl_create_sequence(dev, &sequence));
    for (int i = 0; i < 2; i++)
        assert_ok(anydsl_append_launch(sequence, &call.launch, ANYDSL_K_PARALLEL, &access, 1));
    uint32_t group = 0;
    const char *why = NULL;
    assert_ok(anydsl_explain_sequence(sequence, 1, &group, &why));
    ck_assert_pstr_eq(why, NULL);
    assert_ok(anydsl_enqueue_sequence(dev, sequence));
    assert_buffer(dev, data, 1, 2 * 41);
}
END_TEST

START_TEST(a_type_without_its_space_is_also_found_in_a_header)
{
    pose_as("terse");
    anydsl_set_cache_directory(enter_scratch_folder());
    write_text_file("inner.h", "struct pair { uint a, b; };\nkernel void k(struct pair p) {}\n");
    write_text_file("outer.cl", "#include \"inner.h\"\n");
    struct call call;
    call_init(&call, "outer.cl", "k");
    call_add_u32(&call, 1);
    assert_fails(anydsl_enqueue_launch(dev, &call.launch), ANYDSL_INVALID_ARGUMENT,
                 "takes 8 bytes");
}
END_TEST

Suite *test_suite(void)
{
    if (!device_is_usable(dev))
        skip_program("liberties", "there is no OpenCL device");
    Suite *suite = suite_create("OpenCL drivers' liberties");
    TCase *topic = add_case(suite, "liberties");
    tcase_add_test(topic, an_event_has_the_time_at_which_its_stream_reached_it);
    tcase_add_loop_test(topic, a_failure_that_only_its_event_tells_reaches_whoever_waits, 0, 4);
    tcase_add_loop_test(
        topic, on_a_cpu_a_kernels_first_launch_and_a_copy_on_an_idle_stream_are_watched, 0, 2);
    tcase_add_test(topic, spirv_and_its_saved_binary_have_parameters_that_the_driver_does_not_tell);
    tcase_add_loop_test(
        topic, spirv_takes_a_buffers_handle_as_a_value_unless_the_driver_tells_the_parameters, 0,
        2);
    tcase_add_test(topic, types_whose_names_have_no_spaces_are_checked_and_fused);
    tcase_add_test(topic, a_type_without_its_space_is_also_found_in_a_header);
    return suite;
}

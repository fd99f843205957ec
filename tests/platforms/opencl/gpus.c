// The habits of GPU drivers, as the shim imitates them.
#include "platforms/opencl/shim.h"
#include "platforms/opencl/spirv_module.h"
#include "support/scratch.h"
#include "support/work.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

static const int32_t dev = ANYDSL_OPENCL;

static const char source[] =
    "kernel void plain(global uint *d) { d[get_global_id(0)]++; }\n"
    "__attribute__((reqd_work_group_size(32, 1, 1)))\n"
    "kernel void wide(global uint *d) { d[get_global_id(0)]++; }\n"
    "kernel void from_global(global uint *d, global uint *s) { d[get_global_id(0)] += *s; }\n"
    "kernel void from_constant(global uint *d, constant uint *s) { d[get_global_id(0)] += *s; }\n";

static void call_init_on(struct call *call, const char *name, void *data)
{
    assert_ok(anydsl_register_file("gpus.cl", source, strlen(source)));
    call_init(call, "gpus.cl", name);
    call_add_pointer(call, data);
}

/// Gives the reason why that launch is not fused with the one before, or NULL.
static const char *replay(anydsl_sequence_t sequence, uint32_t launch)
{
    uint32_t group = 0;
    const char *why = NULL;
    assert_ok(anydsl_explain_sequence(sequence, launch, &group, &why));
    assert_ok(anydsl_enqueue_sequence(dev, sequence));
    return why;
}

static void replay_twice_fused(const struct call *call)
{
    const anydsl_access_t access = {.arg = 0, .mode = ANYDSL_READ | ANYDSL_WRITE};
    anydsl_sequence_t sequence = 0;
    assert_ok(anydsl_create_sequence(dev, &sequence));
    for (int i = 0; i < 2; i++)
        assert_ok(anydsl_append_launch(sequence, &call->launch, ANYDSL_K_PARALLEL, &access, 1));
    ck_assert_pstr_eq(replay(sequence, 1), NULL);
}

START_TEST(a_late_allocation_failure_empties_the_pool_or_is_reported_by_alloc)
{
    pose_as("nvidia");
    const int64_t sizes[] = {SHIM_GPU_BYTES / 2, SHIM_GPU_BYTES * 3 / 4};
    void *buffer = NULL;
    for (int i = 0; i < 2; i++) {
        anydsl_release(dev, buffer);
        buffer = anydsl_alloc(dev, sizes[i]);
        anydsl_copy(ANYDSL_HOST, &i, 0, dev, buffer, 0, sizeof i);
    }
    capture_errors();
    assert_reports(anydsl_alloc(dev, sizes[0]), ANYDSL_OUT_OF_MEMORY, "ALLOCATION_FAILURE");
}
END_TEST

START_TEST(a_constant_struct_fits_whatever_came_before_it)
{
    pose_as("nvidia");
    static uint32_t words[20000] = {5};
    void *data = new_buffer(dev);
    const uint32_t sizes[] = {sizeof words / 2, sizeof words, sizeof *words};
    for (int i = 0; i < 3; i++) {
        struct call call;
        call_init_on(&call, sizes[i] == sizeof words ? "from_global" : "from_constant", data);
        call_add_struct(&call, words, sizes[i], sizeof *words);
        call_launch(dev, &call);
    }
    assert_buffer(dev, data, 1, 15);
}
END_TEST

START_TEST(a_wrapper_keeps_to_the_limit_on_constant_arguments)
{
    enum { USUAL_LIMIT = 8 };
    const anydsl_access_t accesses[] = {{.arg = 0, .mode = ANYDSL_READ | ANYDSL_WRITE},
                                        {.arg = 1, .mode = ANYDSL_READ | ANYDSL_ANYWHERE}};
    const uint32_t five = 5;
    void *data = new_buffer(dev);
    anydsl_sequence_t sequence = 0;
    assert_ok(anydsl_create_sequence(dev, &sequence));
    for (int i = 0; i <= USUAL_LIMIT; i++) {
        void *addend = anydsl_alloc(dev, sizeof five);
        anydsl_copy(ANYDSL_HOST, &five, 0, dev, addend, 0, sizeof five);
        struct call call;
        call_init_on(&call, "from_constant", data);
        call_add_pointer(&call, addend);
        assert_ok(anydsl_append_launch(sequence, &call.launch, ANYDSL_K_PARALLEL, accesses, 2));
    }
    const char *why = replay(sequence, USUAL_LIMIT);
    ck_assert_msg(why && strstr(why, "8 __constant"), "the reason is: %s", why ? why : "none");
    assert_buffer(dev, data, 1, five * (USUAL_LIMIT + 1));
}
END_TEST

START_TEST(the_drivers_own_local_memory_does_not_prevent_fusion)
{
    pose_as("nvidia");
    void *data = new_buffer(dev);
    struct call call;
    call_init_on(&call, "plain", data);
    replay_twice_fused(&call);
    assert_buffer(dev, data, 1, 2);
}
END_TEST

START_TEST(a_changed_header_gets_past_the_drivers_cache)
{
    pose_as("nvidia");
    anydsl_set_cache_directory(enter_scratch_folder());
    write_text_file("named.cl", "#include \"name.h\"\nkernel void NAME(void) {}\n");
    for (int i = 0; i < 2; i++) {
        write_text_file("name.h", i ? "#define NAME second\n" : "#define NAME first\n");
        anydsl_artifact_t *artifact = NULL;
        assert_ok(anydsl_compile_fragment(dev, "named.cl", NULL, &artifact));
        ck_assert_str_eq(artifact->kernels[0], i ? "second" : "first");
        free(artifact);
    }
}
END_TEST

START_TEST(a_waiter_does_not_rely_on_a_prompt_callback)
{
    // A busy machine may let a wait oversleep, so one good wait is enough.
    enum { TRIES = 200, POLLS = 8 };
    pose_as("nvidia");
    anydsl_native_t native;
    assert_ok(anydsl_get_native_handles(dev, &native));
    void *loader = dlopen(REAL_LOADER, RTLD_NOW);
    cl_event block =
        ((__typeof__(clCreateUserEvent) *)dlsym(loader, "clCreateUserEvent"))(native.context, NULL);
    ck_assert_int_eq(SHIM(clEnqueueBarrierWithWaitList)(native.queue, 1, &block, NULL), CL_SUCCESS);
    anydsl_event_t event = new_record(dev);
    unsigned polls = 0;
    for (int i = 0; i < TRIES && polls < POLLS; i++) {
        const unsigned before = SHIM(shim_polls)();
        ck_assert_int_eq(anydsl_wait_event(event, GRACE_NS), ANYDSL_TIMEOUT);
        polls = SHIM(shim_polls)() - before;
    }
    ck_assert_uint_ge(polls, POLLS);
    ((__typeof__(clSetUserEventStatus) *)dlsym(loader, "clSetUserEventStatus"))(block, CL_COMPLETE);
    assert_ok(anydsl_wait_event(event, UINT64_MAX));
}
END_TEST

START_TEST(a_driver_that_reports_failures_is_asked_for_no_events)
{
    pose_as("nvidia");
    void *data = new_buffer(dev);
    const unsigned before = SHIM(shim_polls)();
    launch_affine(dev, data, 2, 1);
    assert_buffer(dev, data, 2, 1);
    ck_assert_uint_eq(SHIM(shim_polls)(), before);
}
END_TEST

START_TEST(a_required_block_may_exceed_the_stated_limit_also_when_fused)
{
    pose_as("amd");
    void *data = new_buffer(dev);
    struct call call;
    call_init_on(&call, "plain", data);
    call.launch.block[0] = SHIM_MOST_ITEMS;
    assert_fails(anydsl_enqueue_launch(dev, &call.launch), ANYDSL_INVALID_ARGUMENT, "limit of 16");
    call.launch.name = "wide";
    assert_ok(anydsl_enqueue_launch(dev, &call.launch));
    replay_twice_fused(&call);
    assert_buffer(dev, data, 1, 3);
}
END_TEST

START_TEST(a_time_leaves_out_how_long_the_machine_once_slept)
{
    pose_as("suspended");
    void *data = new_buffer(dev);
    anydsl_event_t start = new_record(dev);
    // The first launch is flushed, since the stream was idle.
    for (int i = 0; i < 3; i++)
        launch_affine(dev, data, 1, 1);
    anydsl_event_t end = new_record(dev);
    anydsl_event_t later = new_record(dev);
    assert_ok(anydsl_wait_event(later, UINT64_MAX));
    const uint64_t ns = anydsl_query_ns_event(dev, start, end);
    ck_assert_uint_gt(ns, 0);
    ck_assert_uint_lt(ns, SHIM_SUSPENDED_NS / 2);
    ck_assert_uint_lt(anydsl_query_ns_event(dev, end, later), SHIM_SUSPENDED_NS / 2);
}
END_TEST

START_TEST(a_wrapper_has_no_assembly_for_an_unknown_target)
{
    pose_as("mesa");
    anydsl_set_cache_directory(enter_scratch_folder());
    // The cast makes the wrapper keep the stages' accesses in order.
    write_text_file("casts.cl",
                    "kernel void k(global uint *d) { ((global int *)d)[get_global_id(0)]++; }\n");
    void *data = new_buffer(dev);
    struct call call;
    call_init(&call, "casts.cl", "k");
    call_add_pointer(&call, data);
    replay_twice_fused(&call);
    assert_buffer(dev, data, 1, 2);
}
END_TEST

START_TEST(a_bool_parameter_in_spirv_takes_one_byte)
{
    pose_as("mesa spirv");
    anydsl_set_cache_directory(enter_scratch_folder());
    SHIM(shim_expect_spirv)
    (&(struct posed_spirv){.equivalent = "kernel void _14050(BOOL flag, global int *d, int k) "
                                         "{ d[k] = flag ? 11 : 22; }"});
    void *data = new_buffer(dev);
    for (uint32_t k = 0; k < 2; k++) {
        const bool flag = k == 0;
        struct call call;
        call_init(&call, PROGRAMS "/kernel_bool/kernel_bool_spirv.spv", "_14050");
        call_add_value(&call, &flag, sizeof flag);
        call_add_pointer(&call, data);
        call_add_u32(&call, k);
        call.launch.grid[0] = call.launch.block[0] = 1;
        call_launch(dev, &call);
    }
    uint32_t results[2];
    anydsl_copy(dev, data, 0, ANYDSL_HOST, results, 0, sizeof results);
    ck_assert_uint_eq(results[0], 11);
    ck_assert_uint_eq(results[1], 22);
}
END_TEST

START_TEST(a_bool_that_mesa_would_misplace_is_refused)
{
    enum { BOOL = 4, UINT, STRUCT, POINTER, LOCAL = 4, GLOBAL = 5, PRIVATE = 7 };
    static const struct {
        uint32_t storage, pointee, parameter;
        bool is_refused;
    } cases[] = {
        {GLOBAL, BOOL, UINT, true},     {GLOBAL, STRUCT, POINTER, true},
        {PRIVATE, UINT, STRUCT, true},  {PRIVATE, STRUCT, POINTER, true},
        {PRIVATE, STRUCT, UINT, false}, {LOCAL, BOOL, POINTER, false},
    };
    // clang-format off
    const uint32_t module[] = {
        0x07230203, 0x00010000, 0, 9, 0,
        SPIRV(15, 6, 1, 'k'), // OpEntryPoint
        SPIRV(19, 3),
        SPIRV(20, BOOL),
        SPIRV(21, UINT, 32, 0),
        SPIRV(30, STRUCT, UINT, BOOL),
        SPIRV(32, POINTER, cases[_i].storage, cases[_i].pointee),
        SPIRV(33, 8, 3, cases[_i].parameter),
        SPIRV(54, 3, 1, 0, 8), // OpFunction
    };
    // clang-format on
    pose_as("mesa spirv");
    anydsl_set_cache_directory(enter_scratch_folder());
    SHIM(shim_expect_spirv)(&(struct posed_spirv){.equivalent = "kernel void k(uint u) {}"});
    assert_ok(anydsl_register_file("bools.spv", module, sizeof module));
    anydsl_artifact_t *artifact = NULL;
    const anydsl_status_t status = anydsl_compile_fragment(dev, "bools.spv", NULL, &artifact);
    if (cases[_i].is_refused)
        assert_fails(status, ANYDSL_UNSUPPORTED, "four bytes");
    else
        assert_ok(status);
    free(artifact);
}
END_TEST

START_TEST(rows_that_mesa_would_join_stay_apart_under_both_ids)
{
    pose_as("mesa spirv");
    const int32_t id = _i ? ANYDSL_LEVELZERO : ANYDSL_OPENCL;
    char text[] = "abcdefghijklmnop";
    const int64_t size = sizeof text - 1;
    const anydsl_region_t from = {id, anydsl_alloc(id, size), .row_pitch = 4};
    const anydsl_region_t to = {id, anydsl_alloc(id, size), .row_pitch = 4};
    anydsl_copy(ANYDSL_HOST, text, 0, id, from.base, 0, size);
    assert_ok(anydsl_enqueue_fill(id, to.base, 0, size, ".", 1));
    assert_ok(anydsl_enqueue_copy_3d(&from, &to, (const int64_t[]){2, 4, 1}));
    anydsl_copy(id, to.base, 0, ANYDSL_HOST, text, 0, size);
    ck_assert_str_eq(text, "ab..ef..ij..mn..");
}
END_TEST

Suite *test_suite(void)
{
    if (!device_is_usable(dev))
        skip_program("gpus", "there is no OpenCL device");
    Suite *suite = suite_create("OpenCL GPU drivers");
    TCase *topic = add_case(suite, "gpus");
    tcase_add_test(topic, a_late_allocation_failure_empties_the_pool_or_is_reported_by_alloc);
    tcase_add_test(topic, a_constant_struct_fits_whatever_came_before_it);
    tcase_add_test(topic, a_wrapper_keeps_to_the_limit_on_constant_arguments);
    tcase_add_test(topic, the_drivers_own_local_memory_does_not_prevent_fusion);
    tcase_add_test(topic, a_changed_header_gets_past_the_drivers_cache);
    tcase_add_test(topic, a_waiter_does_not_rely_on_a_prompt_callback);
    tcase_add_test(topic, a_driver_that_reports_failures_is_asked_for_no_events);
    tcase_add_test(topic, a_required_block_may_exceed_the_stated_limit_also_when_fused);
    topic = add_case(suite, "amd_and_mesa");
    tcase_add_test(topic, a_time_leaves_out_how_long_the_machine_once_slept);
    tcase_add_test(topic, a_wrapper_has_no_assembly_for_an_unknown_target);
    tcase_add_test(topic, a_bool_parameter_in_spirv_takes_one_byte);
    tcase_add_loop_test(topic, a_bool_that_mesa_would_misplace_is_refused, 0, 6);
    tcase_add_loop_test(topic, rows_that_mesa_would_join_stay_apart_under_both_ids, 0, 2);
    return suite;
}

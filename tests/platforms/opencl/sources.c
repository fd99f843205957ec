// How OpenCL C is built, and what its kernels may declare.
#include "support/scratch.h"
#include "support/work.h"

static const int32_t dev = ANYDSL_OPENCL;

static const char source[] =
    "__kernel void is_fast(__global uint *out)\n"
    "{\n"
    "#ifdef __FAST_RELAXED_MATH__\n"
    "    *out = 1;\n"
    "#endif\n"
    "}\n"
    "typedef struct { uint items[64]; } Table;\n"
    "__kernel void pick(__local uint *shared, __global uint *out, Table a, __constant Table *b)\n"
    "{ *shared = a.items[63]; *out = *shared + b->items[62]; }\n"
    "__kernel void last(__global uint *out, __global uint *list) { *out += list[list[0]]; }\n"
    "__attribute__((reqd_work_group_size(2, 1, 1))) __kernel void pairs(__global uint *out) {}\n";

static void init_call(struct call *call, const char *kernel, void *buffer)
{
    assert_ok(anydsl_register_file("sources.cl", source, sizeof source));
    call_init_single(call, "sources.cl", kernel);
    call_add_pointer(call, buffer);
}

static uint32_t result_of(const struct call *call, void *buffer)
{
    uint32_t result;
    assert_ok(anydsl_enqueue_launch(dev, &call->launch));
    anydsl_copy(dev, buffer, 0, ANYDSL_HOST, &result, 0, sizeof result);
    return result;
}

// The runs share a cache, so they also show that the setting is part of its key.
START_TEST(fast_math_is_off_unless_turned_on)
{
    static const char *const settings[] = {NULL, "0", "1"};
    if (settings[_i])
        setenv("ANYDSL_FAST_MATH", settings[_i], 1);
    else
        unsetenv("ANYDSL_FAST_MATH");
    void *buffer = new_buffer(dev);
    struct call call;
    init_call(&call, "is_fast", buffer);
    ck_assert_uint_eq(result_of(&call, buffer), _i == 2);
}
END_TEST

START_TEST(struct_goes_as_the_kernel_declares_it_and_local_takes_no_argument)
{
    uint32_t table[ITEMS];
    fill_with_indices(table);
    void *buffer = new_buffer(dev);
    struct call call;
    init_call(&call, "pick", buffer);
    call_add_struct(&call, table, sizeof table, sizeof *table);
    call_add_struct(&call, table, sizeof table, sizeof *table);
    assert_fails(anydsl_enqueue_launch(dev, &call.launch), ANYDSL_INVALID_ARGUMENT, "shared_bytes");
    call.launch.shared_bytes = sizeof(uint32_t);
    ck_assert_uint_eq(result_of(&call, buffer), 63 + 62);

    // Some drivers would read past the end of this one.
    call.sizes[1] = call.alloc_sizes[1] = 8;
    assert_fails(anydsl_enqueue_launch(dev, &call.launch), ANYDSL_INVALID_ARGUMENT, "256");
}
END_TEST

START_TEST(a_struct_by_pointer_may_change_its_size_between_queued_launches)
{
    void *buffer = new_buffer(dev);
    struct call call;
    for (const uint32_t *count = (const uint32_t[]){1, 1000, 1000, 20, 0}; *count; count++) {
        uint32_t list[1001] = {*count};
        list[*count] = *count;
        init_call(&call, "last", buffer);
        call_add_struct(&call, list, (*count + 1) * sizeof *list, sizeof *list);
        assert_ok(anydsl_enqueue_launch(dev, &call.launch));
    }
    uint32_t sum = 0;
    anydsl_copy(dev, buffer, 0, ANYDSL_HOST, &sum, 0, sizeof sum);
    ck_assert_uint_eq(sum, 2021);
}
END_TEST

START_TEST(required_block_size_is_checked)
{
    struct call call;
    init_call(&call, "pairs", NULL);
    assert_fails(anydsl_enqueue_launch(dev, &call.launch), ANYDSL_INVALID_ARGUMENT, "requires");
    call.launch.grid[0] = call.launch.block[0] = 2;
    assert_ok(anydsl_enqueue_launch(dev, &call.launch));
    anydsl_synchronize(dev);
}
END_TEST

Suite *test_suite(void)
{
    if (!device_is_usable(dev))
        skip_program("sources", "there is no OpenCL device");
    Suite *suite = suite_create("OpenCL sources");
    TCase *topic = add_case(suite, "sources");
    tcase_add_loop_test(topic, fast_math_is_off_unless_turned_on, 0, 3);
    tcase_add_test(topic, struct_goes_as_the_kernel_declares_it_and_local_takes_no_argument);
    tcase_add_test(topic, a_struct_by_pointer_may_change_its_size_between_queued_launches);
    tcase_add_test(topic, required_block_size_is_checked);
    return suite;
}

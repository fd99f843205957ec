// The C++ fills, strided copies, sequences and ranges, on the host (`_i` is 0) and on OpenCL.
extern "C" {
#include "support/scratch.h"
}

#include <string>
#include <vector>

using namespace anydsl;

typedef std::vector<int> Numbers;

#define NEED_DEVICE(dev)                                                                           \
    const int32_t dev = _i == 0 ? ANYDSL_HOST : ANYDSL_OPENCL;                                     \
    if (anydsl_device_count(dev) == 0)                                                             \
    SKIP("there is no OpenCL device")

static Module load(int32_t dev)
{
    static const char c[] = "int scale(void *const *a, const anydsl_block_t *b)\n"
                            "{ (*(int **)a[1])[b->id[0]] *= *(int *)a[0]; return 0; }\n";
    static const char cl[] =
        "kernel void scale(int by, global int *x) { x[get_global_id(0)] *= by; }\n";
    Module module = dev == ANYDSL_HOST ? Module::from_source(dev, "k.c", c)
                                       : Module::from_source(dev, "k.cl", cl);
    assert_ok(module.status());
    return module;
}

static Numbers fetch(const Array<int> &array)
{
    Array<int> host(array.size());
    copy(array, host);
    return Numbers(host.begin(), host.end());
}

START_TEST(fills_and_strided_copies_count_in_elements)
{
    NEED_DEVICE(dev);
    Stream stream(dev);
    Array<int> host(12), there(stream, 10);
    for (int i = 0; i < 12; i++)
        host[i] = i;
    assert_ok(fill_async(there, -1));
    assert_ok(fill_async(there, 8, 1, 'A'));
    assert_ok(copy_async(host, {1, 3, 6}, there, {0, 2, 5}, 1, 2, 2));
    ck_assert((fetch(there) == Numbers{1, -1, 4, -1, -1, 7, -1, 10, 'A', -1}));
    assert_ok(copy_async(there, {0, 5}, host, {2, 4}, 3, 2));
    stream.synchronize();
    ck_assert((fetch(host) == Numbers{0, 1, 1, -1, 4, 5, 7, -1, 10, 9, 10, 11}));

    ck_assert_int_eq(fill_async(there, 9, 2, 0), ANYDSL_INVALID_ARGUMENT);
    ck_assert_int_eq(fill_async(there, 0, (1LL << 62) + 1, 0), ANYDSL_INVALID_ARGUMENT);
    ck_assert_int_eq(copy_async(host, {0, 1LL << 62}, there, {0, 1}, 1, 2),
                     ANYDSL_INVALID_ARGUMENT);
    ck_assert_int_eq(fetch(there)[0], 1);
}
END_TEST

START_TEST(a_captured_step_is_replayed_updated_and_fused)
{
    NEED_DEVICE(dev);
    Stream stream(dev);
    const Module module = load(dev);
    const Function scale = module.function("scale");
    Array<int> a(stream, 2), b(stream, 2);
    assert_ok(fill_async(a, 1));
    assert_ok(fill_async(b, 1));
    Sequence first(stream);
    assert_ok(first.capture(stream, [&] {
        assert_ok(scale.launch(stream, Grid(2).block(1), 2, a));
        assert_ok(scale.launch(stream, Grid(2).block(1), 3, a));
        assert_ok(fill_async(a, 0, 1, 5));
    }));
    ck_assert((fetch(a) == Numbers{1, 1}));
    Sequence step = std::move(first);
    ck_assert_int_eq(first.replay(stream), ANYDSL_INVALID_HANDLE);
    assert_ok(step.replay(stream));
    ck_assert((fetch(a) == Numbers{5, 6}));

    ck_assert_ptr_nonnull(step.explain(1).why_split);
    for (uint32_t launch = 0; launch < 2; launch++)
        assert_ok(step.set_accesses(launch, {Access(1, ANYDSL_READ | ANYDSL_WRITE)}));
    ck_assert_ptr_null(step.explain(1).why_split);
    assert_ok(step.set_accesses(1, {Access(1, ANYDSL_WRITE), Access(1, ANYDSL_READ).around(1)}));
    ck_assert_uint_eq(step.explain(1).group, 1);
    ck_assert_int_eq(step.explain(2).status, ANYDSL_INVALID_ARGUMENT);

    assert_ok(step.set_argument(1, 0, 7));
    assert_ok(step.set_argument(1, 1, b));
    ck_assert_int_eq(step.set_argument(0, 0, 7.0F), ANYDSL_INVALID_ARGUMENT);
    ck_assert_int_eq(step.set_argument(0, 0, 7LL), ANYDSL_INVALID_ARGUMENT);
    ck_assert_int_eq(step.set_argument(0, 1, 7LL), ANYDSL_INVALID_ARGUMENT);
    ck_assert_int_eq(step.set_argument(0, 1, Array<float>(stream, 2)), ANYDSL_INVALID_ARGUMENT);
    assert_ok(step.replay(stream));
    const anydsl_sequence_t handle = step.handle();
    step = Sequence(dev);
    ck_assert_int_eq(anydsl_destroy_sequence(handle), ANYDSL_INVALID_HANDLE);
    ck_assert((fetch(a) == Numbers{5, 12} && fetch(b) == Numbers{7, 7}));
}
END_TEST

START_TEST(a_capture_ends_however_its_body_does)
{
    Stream stream(ANYDSL_HOST);
    Array<int> a(stream, 1);
    Sequence sequence(stream), failed(-1);
    ck_assert_int_eq(failed.capture(stream, [] { ck_abort(); }), ANYDSL_INVALID_HANDLE);
    try {
        sequence.capture(stream, [] { throw 3; });
    } catch (int thrown) {
        assert_ok(fill_async(a, thrown));
    }
    ck_assert_int_eq(fetch(a)[0], 3);
}
END_TEST

static size_t count(const std::string &text, const char *words)
{
    size_t found = 0;
    for (size_t at = 0; (at = text.find(words, at)) != std::string::npos; at++)
        found++;
    return found;
}

START_TEST(a_range_ends_with_its_scope_if_it_began)
{
    enter_scratch_folder();
    setenv("ANYDSL_TRACE", "trace.json", 1);
    Stream stream(ANYDSL_HOST);
    {
        const TraceRange outer(stream, "outer");
        ck_assert_int_eq(TraceRange(stream, nullptr).status(), ANYDSL_INVALID_ARGUMENT);
        const TraceRange inner(stream.id(), "inner");
    }
    stream.synchronize();
    char *trace = read_whole_file("trace.json", nullptr);
    ck_assert(count(trace, "\"depth\":0") == 1 && count(trace, "\"depth\":1") == 1);
    free(trace);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("cxx_sequences");
    TCase *tests = add_case(suite, "sequences");
    tcase_add_loop_test(tests, fills_and_strided_copies_count_in_elements, 0, 2);
    tcase_add_loop_test(tests, a_captured_step_is_replayed_updated_and_fused, 0, 2);
    tcase_add_test(tests, a_capture_ends_however_its_body_does);
    tcase_add_test(tests, a_range_ends_with_its_scope_if_it_began);
    return suite;
}

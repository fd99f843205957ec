// The C++ modules, functions and launches.
extern "C" {
#include "support/harness.h"
}

#include <string>
#include <vector>

using namespace anydsl;

static const int32_t opencl = ANYDSL_DEVICE(ANYDSL_OPENCL, 0);

#define NEED_OPENCL()                                                                              \
    if (anydsl_device_count(ANYDSL_OPENCL) == 0)                                                   \
    SKIP("there is no OpenCL device")

struct Point {
    float x, y;
};

struct Wide {
    float x, y, z;
};

static const char source[] =
    "typedef struct { float x, y; } point;\n"
    "kernel void add(float a, global float *x) { x[get_global_id(0)] += a * FACTOR; }\n"
    "kernel void move(point by, global point *p) { p->x += by.x, p->y += by.y; }\n";

static const char host_source[] = "#warning look here\n"
                                  "int total = 5;\n"
                                  "int add(void *const *a, const anydsl_block_t *b)\n"
                                  "{ total += *(int *)a[0] * b->size[0] * b->size[1] * !!b->shared;"
                                  "  return 0; }\n";

static Module load_opencl()
{
    Module module = Module::from_source(opencl, "k.cl", source, "-DFACTOR=2");
    assert_ok(module.status());
    return module;
}

template <typename T> static Array<T> filled(int64_t count, T value)
{
    Array<T> host(count), there(Platform::OpenCL, 0, count);
    for (T &element : host)
        element = value;
    copy(host, there);
    return there;
}

template <typename T> static T last_of(const Array<T> &array)
{
    Array<T> host(array.size());
    copy(array, host);
    return host[host.size() - 1];
}

START_TEST(a_function_runs_wherever_a_launch_does)
{
    NEED_OPENCL();
    const Module module = load_opencl();
    const Function add = module.function("add");
    Array<float> x = filled(6, 0.0f);
    assert_ok(add.launch(opencl, 6, 1.0f, x));
    assert_ok(add.launch(opencl, Grid(6).block(3), 1.0f, x.data()));
    ck_assert(add.launch(opencl, Grid(6).block(4), 1.0f, x) == ANYDSL_INVALID_ARGUMENT);
    ck_assert(last_of(x) == 4);

    // A copy of a launch has arguments of its own.
    std::vector<Launch<float, float *>> launches;
    for (float a : {10.0f, 100.0f})
        launches.push_back(add.bind(6, a, x));
    anydsl_sequence_t sequence = 0;
    assert_ok(anydsl_create_sequence(opencl, &sequence));
    for (auto &launch : launches)
        assert_ok(anydsl_append_launch(sequence, launch.get(), ANYDSL_K_PARALLEL, nullptr, 0));
    assert_ok(anydsl_enqueue_sequence(opencl, sequence));
    assert_ok(anydsl_destroy_sequence(sequence));
    ck_assert(last_of(x) == 224);

    anydsl_benchmark_options_t options = {};
    options.iterations = 2;
    anydsl_timing_t timing;
    assert_ok(anydsl_benchmark_kernel(opencl, add.bind(6, 1.0f, x).get(), &options, &timing));
    ck_assert(last_of(x) == 230);
}
END_TEST

START_TEST(other_types_are_refused)
{
    NEED_OPENCL();
    const Module module = load_opencl();
    const Function add = module.function("add"), move = module.function("move");
    Array<float> x = filled(2, 1.0f);
    Array<double> doubles = filled(2, 1.0);
    Array<Point> points = filled(1, Point{1, 2});
    Array<Wide> wide = filled(1, Wide{1, 2, 3});
    for (anydsl_status_t status :
         {add.launch(opencl, 1, 1, x), add.launch(opencl, 1, 1.0, x),
          add.launch(opencl, 1, 1.0f, doubles), add.launch(opencl, 1, 1.0f, doubles.data()),
          add.launch(opencl, 1, 1.0f), move.launch(opencl, 1, Wide(), points),
          move.launch(opencl, 1, Point(), wide), move.launch(opencl, 1, Point(), wide.data())})
        ck_assert_int_eq(status, ANYDSL_INVALID_ARGUMENT);
    assert_message("12");

    assert_ok(move.launch(opencl, 1, Point{10, 20}, points));
    assert_ok(move.launch(opencl, 1, Point{10, 20}, x));
    assert_ok(add.launch(opencl, 2, 1.0f, static_cast<void *>(x.data())));
    ck_assert(last_of(points).y == 22 && last_of(x) == 23);
}
END_TEST

START_TEST(a_module_tells_what_it_holds)
{
    NEED_OPENCL();
    const Module module = load_opencl();
    std::string names;
    for (const char *name : module.functions())
        names += std::string(name) + " ";
    ck_assert(names == "add move " || names == "move add ");
    const anydsl_function_info_t info = module.function("add").info();
    ck_assert(info.num_parameters == 2 && info.parameters[1].type == ANYDSL_TYPE_FLOAT32);
    ck_assert_int_eq(module.function("absent").status(), ANYDSL_NOT_FOUND);
    assert_message("move");
}
END_TEST

START_TEST(variables_and_warnings)
{
    const Module module = Module::from_source(ANYDSL_HOST, "k.c", host_source);
    ck_assert_ptr_nonnull(strstr(module.log(), "look here"));
    Stream stream(ANYDSL_HOST);
    assert_ok(module.function("add").launch(stream, Grid(2, 3).block(2, 3).shared_bytes(8), 10));
    stream.synchronize();
    const Variable total = module.variable("total");
    assert_ok(total.status);
    ck_assert(total.size == sizeof(int) && *static_cast<int *>(total.pointer) == 65);
    ck_assert_int_eq(module.variable("absent").status, ANYDSL_NOT_FOUND);
}
END_TEST

START_TEST(a_module_ends_with_its_last_owner)
{
    Module first = Module::from_source(ANYDSL_HOST, "k.c", host_source);
    const Function add = first.function("add");
    Module second = std::move(first);
    first = Module(ANYDSL_HOST, "absent.c");
    ck_assert_int_eq(first.status(), ANYDSL_NOT_FOUND);
    ck_assert(first.functions().size() == 0 && *first.log() == '\0');
    ck_assert_int_eq(first.function("add").launch(ANYDSL_HOST, 1, 1), ANYDSL_INVALID_HANDLE);
    assert_ok(add.launch(ANYDSL_HOST, 1, 1));
    second = Module();
    ck_assert_int_eq(add.launch(ANYDSL_HOST, 1, 1), ANYDSL_INVALID_HANDLE);
    ck_assert_ptr_null(add.info().name);
    anydsl_synchronize(ANYDSL_HOST);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("cxx_modules");
    TCase *tests = add_case(suite, "modules");
    for (const TTest *test :
         {a_function_runs_wherever_a_launch_does, other_types_are_refused,
          a_module_tells_what_it_holds, variables_and_warnings, a_module_ends_with_its_last_owner})
        tcase_add_test(tests, test);
    return suite;
}

// CPU kernels in C++ and with OpenMP: running them, what they print, and unloading them.
#include "support/scratch.h"
#include "support/work.h"

#include <dlfcn.h>
#include <sched.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define KERNEL(name) "int " name "(void *const *args, const anydsl_block_t *block)"
#define OUT "(*(int **)args[0])"

enum { BLOCKS = 16 };

static int out[BLOCKS];

static void set_up(void)
{
    anydsl_set_cache_directory(enter_scratch_folder());
    capture_errors();
}

static anydsl_status_t try_load(const char *name, const char *text, const char *flags,
                                anydsl_module_t *module)
{
    const anydsl_source_t source = {name, text, text ? strlen(text) : 0, flags, NULL};
    return anydsl_load_module(ANYDSL_HOST, &source, module);
}

static anydsl_module_t load(const char *name, const char *text, const char *flags)
{
    anydsl_module_t module = 0;
    assert_ok(try_load(name, text, flags, &module));
    return module;
}

static anydsl_status_t run(anydsl_module_t module, const char *name, uint32_t blocks)
{
    anydsl_function_t function = 0;
    assert_ok(anydsl_get_function(module, name, &function));
    struct call call;
    call_init_single(&call, NULL, NULL);
    call_add_pointer(&call, out);
    assert_ok(anydsl_enqueue_function(ANYDSL_HOST, function, (uint32_t[]){blocks, 1, 1},
                                      (uint32_t[]){1, 1, 1}, 0, &call.launch.args));
    anydsl_synchronize(ANYDSL_HOST);
    return take_error();
}

static int result_of(anydsl_module_t module, const char *name)
{
    assert_ok(run(module, name, 1));
    return out[0];
}

static bool is_mapped(const char *name)
{
    char *maps = NULL;
    FILE *file = fopen("/proc/self/maps", "r");
    ck_assert(file && getdelim(&maps, &(size_t){0}, '\0', file) > 0);
    const bool is_found = strstr(maps, name) != NULL;
    free(maps);
    fclose(file);
    return is_found;
}

/// The stream's thread may be the last to let go of a module.
static void await_all_unmapped(void)
{
    while (is_mapped("/kernels.so") || is_mapped(".anydsl."))
        sleep_ms(1);
}

static void save_library(const char *source, const char *text, const char *library)
{
    write_text_file(source, text);
    anydsl_artifact_t *artifact = NULL;
    assert_ok(anydsl_compile_fragment(ANYDSL_HOST, source, NULL, &artifact));
    FILE *file = fopen(library, "w");
    ck_assert(file && fwrite(artifact->data, artifact->size, 1, file) == 1 && fclose(file) == 0);
    free(artifact);
}

// ---- C++ ----------------------------------------------------------------------------------------

START_TEST(cxx_kernels_have_their_source_names)
{
    static const char *const files[] = {"k.cpp", "k.cc", "k.cxx"};
    write_text_file(files[_i],
                    "extern \"C\" " KERNEL("plain") "{ " OUT "[0] = value; return 0; }\n" KERNEL(
                        "mangled") "{ " OUT "[0] = 2; return 0; }\n"
                                   "int mangled(float) { return 0; }\n"
                                   "namespace a::b { " KERNEL("inner") "{ " OUT
                                                                       "[0] = 3; return 0; } }\n");
    const anydsl_module_t module = load(files[_i], NULL, "-std=c++17 -Dvalue=1 -Dtype=float");
    ck_assert_int_eq(result_of(module, "plain"), 1);
    ck_assert_int_eq(result_of(module, "mangled"), 2);
    ck_assert_int_eq(result_of(module, "a::b::inner"), 3);
    anydsl_module_info_t info;
    assert_ok(anydsl_describe_module(module, &info));
    ck_assert_uint_eq(info.num_functions, 3);
    ck_assert_str_eq(info.log, "");
    assert_fails(anydsl_get_function(module, "inner", &(anydsl_function_t){0}), ANYDSL_NOT_FOUND,
                 "a::b::inner");
}
END_TEST

START_TEST(exception_fails_the_launch)
{
    const anydsl_module_t module = load(
        "k.cpp",
        "#include <exception>\n"
        "struct odd : std::exception { const char *what() const noexcept { return \"too odd\"; } "
        "};\n" KERNEL("standard") "{ if (block->id[0] % 2) throw odd(); return 0; }\n" KERNEL(
            "other") "{ throw 1; }\n",
        NULL);
    assert_fails(run(module, "standard", BLOCKS), ANYDSL_KERNEL_FAILED,
                 "threw an exception (too odd)");
    assert_fails(run(module, "other", 1), ANYDSL_KERNEL_FAILED, "no std::exception");
    assert_ok(run(module, "standard", 1));
}
END_TEST

START_TEST(missing_cxx_compiler_is_named)
{
    setenv("CXX", "no-such-compiler", 1);
    assert_fails(try_load("k.cpp", "int x;", NULL, &(anydsl_module_t){0}), ANYDSL_NOT_FOUND,
                 "name one in CXX");
}
END_TEST

START_TEST(cxx_library_has_its_own_statics_and_is_unmapped)
{
    save_library("k.cpp",
                 "inline int &counter() { static int count; return count; }\n"
                 "struct scratch { int *alive = nullptr; ~scratch() { __sync_fetch_and_sub(alive, "
                 "1); } };\n" KERNEL("count") "{ " OUT "[0] = ++counter(); return 0; }\n" KERNEL(
                     "keep") "{ thread_local scratch own;\n"
                             "  if (!own.alive) __sync_fetch_and_add(own.alive = " OUT " + 1, 1);\n"
                             "  return 0; }\n",
                 "k.so");
    const anydsl_module_t first = load("k.so", NULL, NULL);
    const anydsl_module_t second = load("k.so", NULL, NULL);
    ck_assert_int_eq(result_of(first, "count"), 1);
    ck_assert_int_eq(result_of(first, "count"), 2);
    ck_assert_int_eq(result_of(second, "count"), 1);
    assert_ok(run(first, "keep", BLOCKS));
    ck_assert_int_gt(out[1], 0);
    ck_assert(is_mapped("/kernels.so"));
    assert_ok(anydsl_unload_module(first));
    assert_ok(anydsl_unload_module(second));
    await_all_unmapped();
    ck_assert_int_eq(out[1], 0);
}
END_TEST

// ---- Libraries ----------------------------------------------------------------------------------

#define COUNTER "int count;\n" KERNEL("k") "{ " OUT "[0] = ++count; return 0; }\n"

START_TEST(library_that_is_loaded_in_place_still_has_variables_for_each_load)
{
    save_library("k.c",
                 _i == 0 ? COUNTER : "int dladdr(void); int (*ask)(void) = dladdr;\n" COUNTER,
                 "k.so");
    if (_i == 0)
        *(int *)dlsym(dlopen("./k.so", RTLD_NOW), "count") = 100;
    const anydsl_module_t modules[] = {load("k.so", NULL, NULL), load("k.so", NULL, NULL)};
    for (int i = 0; i < 2; i++) {
        ck_assert_int_eq(result_of(modules[i], "k"), 1);
        void *count = NULL;
        size_t size = 0;
        assert_ok(anydsl_get_variable(modules[i], "count", &count, &size));
        ck_assert(*(int *)count == 1 && size == sizeof(int));
        assert_fails(anydsl_get_variable(modules[i], "stdout", NULL, NULL), ANYDSL_NOT_FOUND,
                     "stdout");
        assert_fails(anydsl_get_variable(modules[i], "k", NULL, NULL), ANYDSL_NOT_FOUND,
                     "variable");
    }
}
END_TEST

START_TEST(log_has_only_the_warnings_also_from_the_cache)
{
    ck_assert_int_eq(mkdir("my headers", S_IRWXU), 0);
    write_text_file("my headers/old.h", "#warning out of date\n");
    for (int i = 0; i < 2; i++) {
        anydsl_module_info_t info;
        assert_ok(anydsl_describe_module(
            load("k.c", "#include <old.h>\n" COUNTER, "-I'my headers'"), &info));
        ck_assert_msg(strstr(info.log, "my headers/old.h:1") && strstr(info.log, "out of date") &&
                          !strstr(info.log, "anydsl-") && !strstr(info.log, "search"),
                      "%s", info.log);
    }
}
END_TEST

// ---- Printing -----------------------------------------------------------------------------------

static void print_and_die(void)
{
    setvbuf(stdout, NULL, _IOFBF, BUFSIZ);
    const anydsl_module_t c =
        load("k.c", "#include <stdio.h>\n" KERNEL("k") "{ printf(\"stdio \"); return 0; }", NULL);
    const anydsl_module_t cxx =
        load("k.cpp",
             "#include <iostream>\n" KERNEL(
                 "k") "{ std::ios::sync_with_stdio(false); std::cout << \"iostream\"; return 0; }",
             NULL);
    const anydsl_module_t silent = load("k.c", COUNTER, NULL);
    run(c, "k", 1);
    run(cxx, "k", 1);
    printf("the program's own");
    run(silent, "k", 1);
    syscall(SYS_exit_group, 0); // ThreadSanitizer's `_exit` would flush.
}

START_TEST(output_is_out_after_a_wait_and_a_silent_kernel_flushes_nothing)
{
    struct outcome outcome;
    run_in_child(print_and_die, &outcome);
    assert_clean_exit(&outcome);
    ck_assert_str_eq(outcome.output, "stdio iostream");
}
END_TEST

// ---- OpenMP -------------------------------------------------------------------------------------

#define COUNT_TEAM(pragma)                                                                         \
    KERNEL("k") "{ " OUT "[0] = 0;\n" pragma "\n__sync_fetch_and_add(" OUT ", 1); return 0; }\n"

static bool has_openmp(void)
{
    anydsl_module_t module = 0;
    const anydsl_status_t status = try_load("probe.c", "#include <omp.h>\nint x;", NULL, &module);
    if (status != ANYDSL_OK)
        assert_fails(status, ANYDSL_COMPILE_FAILED, "uses OpenMP");
    return status == ANYDSL_OK && anydsl_unload_module(module) == ANYDSL_OK;
}

START_TEST(pragma_takes_effect_wherever_it_is_and_the_library_stays)
{
    static const char *const sources[][2] = {
        {"k.c", COUNT_TEAM("#  pragma omp parallel num_threads(3)")},
        {"k.cpp", COUNT_TEAM("_Pragma(\"omp parallel num_threads(3)\")")},
        {"k.c", "#include \"team.h\"\n"},
    };
    if (!has_openmp())
        SKIP("the compiler lacks OpenMP");
    write_text_file("team.h", COUNT_TEAM("#pragma omp parallel num_threads(3)"));
    for (int i = 0; i < 2; i++) {
        const anydsl_module_t module = load(sources[_i][0], sources[_i][1], NULL);
        ck_assert_int_eq(result_of(module, "k"), 3);
        assert_ok(anydsl_unload_module(module));
        await_all_unmapped();
        ck_assert(is_mapped("omp.so"));
    }
}
END_TEST

START_TEST(compiler_without_openmp_gets_advice)
{
    write_text_file("old-cc", "#!/bin/sh\ncase $* in *-fopenmp*) echo 'ld: cannot find -lomp'; "
                              "exit 1; esac\nexec cc \"$@\"\n");
    ck_assert_int_eq(chmod("old-cc", S_IRWXU), 0);
    setenv("CC", "./old-cc", 1);
    const char *source = COUNT_TEAM("#pragma omp parallel num_threads(3)");
    assert_fails(try_load("k.c", source, NULL, &(anydsl_module_t){0}), ANYDSL_COMPILE_FAILED,
                 "-fno-openmp");
    ck_assert_int_eq(result_of(load("k.c", source, "-fno-openmp"), "k"), 1);
}
END_TEST

static int count_cpus(void)
{
    cpu_set_t cpus;
    ck_assert_int_eq(sched_getaffinity(0, sizeof cpus, &cpus), 0);
    return CPU_COUNT(&cpus);
}

START_TEST(binding_by_openmp_leaves_the_cpus_of_the_job)
{
    if (_i == 1) {
        cpu_set_t one = {0};
        CPU_SET(sched_getcpu(), &one);
        ck_assert_int_eq(sched_setaffinity(0, sizeof one, &one), 0);
    }
    const int cpus = count_cpus();
    setenv("OMP_PROC_BIND", "true", 1);
    if (!dlopen("libgomp.so.1", RTLD_NOW) || !has_openmp())
        SKIP("there is no GNU OpenMP");
    const anydsl_module_t module =
        load("k.c",
             "#define _GNU_SOURCE\n#include <sched.h>\n" COUNT_TEAM(
                 "#pragma omp parallel num_threads(2)")
                 KERNEL("cpus") "{ cpu_set_t set; sched_getaffinity(0, sizeof set, &set);\n" OUT
                                "[block->id[0]] = CPU_COUNT(&set); return 0; }\n",
             NULL);
    for (int round = 0; round < 2; round++) {
        assert_ok(run(module, "cpus", BLOCKS));
        for (int i = 0; i < BLOCKS; i++)
            ck_assert_int_eq(out[i], cpus);
        assert_ok(run(module, "k", BLOCKS));
    }
}
END_TEST

START_TEST(variables_have_their_source_names_and_constants_are_refused)
{
    const anydsl_module_t module = load("v.cpp",
                                        "namespace a::b { int v = 3; }\n"
                                        "extern const int fixed = 4;\n"
                                        "extern const int *const address = &fixed;",
                                        NULL);
    void *pointer = NULL;
    assert_ok(anydsl_get_variable(module, "a::b::v", &pointer, NULL));
    ck_assert_int_eq(*(int *)pointer, 3);
    assert_fails(anydsl_get_variable(module, "fixed", &pointer, NULL), ANYDSL_UNSUPPORTED, "const");
    assert_fails(anydsl_get_variable(module, "address", &pointer, NULL), ANYDSL_UNSUPPORTED,
                 "const");
}
END_TEST

START_TEST(library_that_left_a_destructor_with_a_thread_stays)
{
    const anydsl_module_t module =
        load("key.c",
             "#include <pthread.h>\n"
             "static void end(void *out) { *(int *)out = 2; }\n"
             "int k(void *const *a, const void *b) { pthread_key_t key;\n"
             "return pthread_key_create(&key, end) ||\n"
             "pthread_setspecific(key, *(int **)a[0]); }",
             NULL);
    static atomic_int ended;
    anydsl_function_t function = 0;
    const int32_t stream = new_stream(ANYDSL_HOST);
    struct call call;
    call_init_single(&call, NULL, NULL);
    call_add_pointer(&call, &ended);
    call.launch.next = &function;
    assert_ok(anydsl_get_function(module, "k", &function));
    assert_ok(anydsl_enqueue_launch(stream, &call.launch));
    anydsl_synchronize(stream);
    assert_ok(anydsl_unload_module(module));
    assert_ok(anydsl_destroy_stream(stream));
    while (ended == 0)
        sleep_ms(1);
    ck_assert_int_eq(ended, 2);
}
END_TEST

START_TEST(module_with_unknown_inputs_is_not_current)
{
    anydsl_module_info_t info;
    assert_ok(anydsl_describe_module(load("dated.c", "char date[] = __DATE__;", NULL), &info));
    ck_assert(!info.is_current);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("languages");
    TCase *topic = add_case(suite, "languages");
    tcase_add_checked_fixture(topic, set_up, NULL);
    tcase_add_loop_test(topic, cxx_kernels_have_their_source_names, 0, 3);
    tcase_add_test(topic, variables_have_their_source_names_and_constants_are_refused);
    tcase_add_test(topic, library_that_left_a_destructor_with_a_thread_stays);
    tcase_add_test(topic, module_with_unknown_inputs_is_not_current);
    tcase_add_test(topic, exception_fails_the_launch);
    tcase_add_test(topic, missing_cxx_compiler_is_named);
    tcase_add_test(topic, cxx_library_has_its_own_statics_and_is_unmapped);
    tcase_add_loop_test(topic, library_that_is_loaded_in_place_still_has_variables_for_each_load, 0,
                        2);
    tcase_add_test(topic, log_has_only_the_warnings_also_from_the_cache);
    tcase_add_test(topic, output_is_out_after_a_wait_and_a_silent_kernel_flushes_nothing);
    tcase_add_test(topic, compiler_without_openmp_gets_advice);
    TCase *openmp = add_case(suite, "openmp");
    tcase_add_checked_fixture(openmp, set_up, NULL);
    tcase_add_loop_test(openmp, pragma_takes_effect_wherever_it_is_and_the_library_stays, 0, 3);
    tcase_add_loop_test(openmp, binding_by_openmp_leaves_the_cpus_of_the_job, 0, 2);
    return suite;
}

// Saving programs, and running them where there is no compiler.
#include "support.h"

#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static anydsl_status_t try_save(const char *name, const char *targets, const char *path)
{
    char *source = read_program(name);
    const anydsl_status_t status =
        anydsl_jit_save(source, (uint32_t)strlen(source) + 1, 2, targets, path);
    free(source);
    return status;
}

static void save(const char *name, const char *targets, const char *path)
{
    ck_assert_msg(try_save(name, targets, path) == ANYDSL_OK, "%s", anydsl_jit_last_error());
}

static void take_compilers_away(void)
{
    setenv("ANYDSL_ARTIC", "/absent/artic", true);
    setenv("ANYDSL_CLANG", "/absent/clang", true);
    setenv("AnyDSL_runtime_PLATFORMS_DIR", "/absent", true);
    setenv("ANYDSL_CACHE_DIR", "another cache", true);
}

/// Saves the only program in a folder again, with another format or target.
static void forge(const char *pattern, const char *format, const char *target)
{
    enum { HEADER_BYTES = 32, SIZE_OFFSET = 24 };
    glob_t found;
    ck_assert(glob(pattern, 0, NULL, &found) == 0 && found.gl_pathc == 1);
    char *file = read_whole_file(found.gl_pathv[0], NULL);
    const char *strings[5] = {file + HEADER_BYTES};
    for (size_t i = 1; i < 5; i++)
        strings[i] = strchr(strings[i - 1], '\0') + 1;
    anydsl_artifact_t forged = {format, target, strings[2], strings[4], 0, &strings[3], 1};
    memcpy(&forged.size, file + SIZE_OFFSET, sizeof forged.size);
    assert_ok(anydsl_save_artifact(&forged, found.gl_pathv[0]));
    free(file);
    globfree(&found);
}

START_TEST(a_saved_file_loads_without_compilers_and_with_variables_of_its_own)
{
    save("counter", NULL, "my program");
    take_compilers_away();
    const int32_t first = anydsl_jit_load("my program");
    ck_assert_int_eq(answer_of(first), 42);
    ck_assert_int_eq(answer_of(anydsl_jit_load("my program")), 42);
    ck_assert_int_eq(answer_of(first), 43);
}
END_TEST

START_TEST(an_unchanged_compile_finds_its_source_in_a_folder)
{
    capture_standard_error();
    umask(022);
    save("counter", "x86-64", "new/my shaders/");
    save("imports", "x86_64", "new/my shaders"); // It need not be able to load here.
    ck_assert(file_has("calls", "--host-cpu x86-64 "));
    ck_assert_uint_eq(count_files("new/my shaders/*"), 2);
    ck_assert(run_shell("! find new ! -perm -o=r | grep ."));
    take_compilers_away();
    assert_refused(compile("counter", 3), "ANYDSL_ARTIC");
    setenv("ANYDSL_JIT_PATH", ":absent:calls:new/my shaders:", true);
    ck_assert_int_eq(answer_of(compile("counter", 3)), 42);
    assert_refused(compile("imports", 0), "undefined symbol: from_library");
    assert_refused(compile("kernel_7", 3), "ANYDSL_ARTIC");
}
END_TEST

START_TEST(a_run_saves_what_it_compiles)
{
    setenv("ANYDSL_CACHE", _i ? "1" : "0", true);
    setenv("ANYDSL_JIT_SAVE", "saved", true);
    setenv("ANYDSL_JIT_TARGET", "x86-64", true);
    ck_assert_int_eq(answer_of(compile("counter", 1)), 42);
    ck_assert_int_eq(artic_calls(), 1);
    unsetenv("ANYDSL_JIT_SAVE");
    take_compilers_away();
    setenv("ANYDSL_JIT_PATH", "saved", true);
    ck_assert_int_eq(answer_of(compile("counter", 1)), 42);
}
END_TEST

START_TEST(the_command_saves_into_the_folder_that_an_executable_looks_in)
{
#ifdef COMMAND_PATH
    setenv("ANYDSL_ARTIC", ANYDSL_JIT_ARTIC, true);
    setenv("ANYDSL_CLANG", ANYDSL_JIT_CLANG, true);
    ck_assert(!run_shell("'" COMMAND_PATH "' compile '" PROGRAMS_DIR "/broken.art'"));
    assert_shell_output("unknown identifier 'range'");
    ck_assert(run_shell("mkdir app && cp '" DEBUGGEE_PATH "' app/run && cd app && "
                        "'" COMMAND_PATH "' compile '" PROGRAMS_DIR "/spin.art' -O1"));
    ck_assert(file_has("calls", " -O1 "));
    take_compilers_away();
    ck_assert(run_shell("PATH= app/run '" PROGRAMS_DIR "/spin.art' 1"));
    ck_assert(!run_shell("'" DEBUGGEE_PATH "' '" PROGRAMS_DIR "/spin.art' 1"));
#else
    SKIP("the command is not built");
#endif
}
END_TEST

START_TEST(a_program_for_another_processor_is_refused)
{
    static const char *const targets[] = {"x86_64-ffffffff", "x86_64-0-0-0-0-0-0-0-1", "aarch64"};
    capture_standard_error();
    save("counter", "x86-64", "plain/");
    ck_assert(run_shell("cp -r plain other"));
    forge("other/*", "program1", targets[_i]);
    ck_assert(run_shell("cp other/* file"));
    setenv("ANYDSL_JIT_PATH", "other", true);
    ck_assert_int_eq(answer_of(compile("counter", 0)), 42);
    ck_assert(file_has("errors", "It was compiled again"));

    take_compilers_away();
    assert_refused(anydsl_jit_load("file"), "instructions that this processor lacks");
    assert_refused(compile("counter", 0), "instructions that this processor lacks");
    assert_jit_message(targets[_i]);
    setenv("ANYDSL_JIT_PATH", "other:plain", true);
    ck_assert_int_eq(answer_of(compile("counter", 0)), 42);
}
END_TEST

START_TEST(each_level_of_x86_runs_exactly_where_the_processor_has_it)
{
    capture_standard_error();
    const bool has[] = {__builtin_cpu_supports("sse4.2"), __builtin_cpu_supports("avx2"),
                        __builtin_cpu_supports("avx512vl")};
    char target[32];
    snprintf(target, sizeof target, "x86-64-v%d", _i + 2);
    save("counter", target, "file");
    ck_assert(file_has("calls", target));
    ck_assert_int_eq(anydsl_jit_load("file") >= 0, has[_i]);
}
END_TEST

START_TEST(mistakes_and_damage_get_a_message)
{
    capture_standard_error();
    ck_assert_int_eq(try_save("counter", "pentium", "file"), ANYDSL_INVALID_ARGUMENT);
    assert_jit_message("anydsl_jit_save: 'pentium' is not a target");
    ck_assert_int_eq(try_save("counter", "gfx906,gfx90a", "file"), ANYDSL_INVALID_ARGUMENT);
    ck_assert_int_eq(try_save("counter", NULL, NULL), ANYDSL_INVALID_ARGUMENT);
    ck_assert_int_eq(try_save("counter", NULL, "absent/file"), ANYDSL_IO_ERROR);
    ck_assert_int_eq(try_save("broken", NULL, "folder/"), ANYDSL_COMPILE_FAILED);
    ck_assert_uint_eq(count_files("f*"), 0);
    assert_refused(anydsl_jit_load(NULL), "`path` is NULL");
    assert_refused(anydsl_jit_load("absent"), "cannot open 'absent'");
    assert_refused(anydsl_jit_load("calls"), "it is not a saved program");

    save("counter", NULL, "one/");
    save("imports", NULL, "two/");
    take_compilers_away();
    setenv("ANYDSL_JIT_PATH", "one", true);
    forge("one/*", "program2", "x86_64");
    assert_refused(compile("counter", 0), "it has format 'program2'");
    ck_assert(run_shell("cp two/* one/*"));
    assert_refused(compile("counter", 0), "saved from another source");
    ck_assert(run_shell("truncate -s -1 one/*"));
    assert_refused(compile("counter", 0), "truncated");
}
END_TEST

static void save_kernel_7(void)
{
    save("kernel_7", NULL, "file");
}

/// The stand-in is made to give one source two different kernels, as another artic might.
START_TEST(opencl_kernels_are_shipped_and_stay_with_their_program)
{
    if (!device_is_usable(ANYDSL_OPENCL))
        SKIP("there is no OpenCL device");
    if (getenv("REAL_ARTIC"))
        SKIP("it needs the stand-in");
    ck_assert(run_shell("cp -r '" PROGRAMS_DIR "' programs"));
    setenv("TEST_PROGRAMS", realpath("programs", (char[PATH_MAX]){0}), true);
    setenv("ANYDSL_CACHE", "0", true);
    assert_child_passes(save_kernel_7);
    ck_assert(run_shell("cp programs/kernel_9.cl programs/kernel_7.cl && "
                        "cp programs/kernel_9.ll programs/kernel_7.ll"));
    const int32_t compiled = compile("kernel_7", 2);
    take_compilers_away();
    const int32_t shipped = anydsl_jit_load("file");
    ck_assert_int_eq(answer_of(shipped), 7);
    ck_assert_int_eq(answer_of(compiled), 9);
}
END_TEST

START_TEST(a_program_saved_in_version_1_runs)
{
    if (anydsl_device_count(ANYDSL_OPENCL) == 0)
        SKIP("there is no OpenCL device");
    take_compilers_away();
    setenv("ANYDSL_JIT_PATH", FIXTURE_DIR, true);
    char *source = read_whole_file(FIXTURE_DIR "/source.art", NULL);
    ck_assert_int_eq(answer_of(anydsl_compile(source, (uint32_t)strlen(source), 3)), 7);
    free(source);
}
END_TEST

// ---- On the simulated GPUs ----------------------------------------------------------------------

static const char *gpu_targets;

static void save_gpus(void)
{
    setenv("ANYDSL_CLANG", getenv("HSA_CLANG"), true);
    save("gpus", gpu_targets, "file");
}

static int32_t result_on(int32_t key, const char *name, int32_t platform, int32_t index)
{
    const int32_t device = ANYDSL_DEVICE(platform, index);
    void (*run)(int32_t, void *) = (void (*)(int32_t, void *))anydsl_lookup_function(key, name);
    void *out = anydsl_alloc(device, sizeof(int32_t));
    int32_t result = 0;
    run(index, out);
    anydsl_copy(device, out, 0, ANYDSL_HOST, &result, 0, sizeof result);
    anydsl_release(device, out);
    return result;
}

START_TEST(gpu_kernels_are_shipped_compiled)
{
    setenv("SIM_HSA_AGENTS", "cpu,gfx906", true);
    gpu_targets = _i ? "sm_75, gfx906" : NULL;
    assert_child_passes(save_gpus);
    take_compilers_away();
    setenv("ANYDSL_NVRTC", "/absent/nvrtc", true);
    setenv("ANYDSL_NVCC", "/absent/nvcc", true);
    setenv("ANYDSL_CUDA_LIBDEVICE_PATH", "/absent", true);
    ck_assert(!run_shell("grep -e __global__ -e 'target triple' file"));
    const int32_t key = anydsl_jit_load("file");
    ck_assert_int_eq(result_on(key, "on_cuda", ANYDSL_CUDA, 0), 1);
    ck_assert_int_eq(result_on(key, "on_nvvm", ANYDSL_CUDA, 0), 2);
    ck_assert_int_eq(result_on(key, "on_hsa", ANYDSL_HSA, 1), 3);
}
END_TEST

void add_shipping_tests(Suite *suite)
{
    TCase *test_case = add_jit_case(suite, "shipping");
    tcase_add_test(test_case, a_saved_file_loads_without_compilers_and_with_variables_of_its_own);
    tcase_add_test(test_case, an_unchanged_compile_finds_its_source_in_a_folder);
    tcase_add_loop_test(test_case, a_run_saves_what_it_compiles, 0, 2);
    tcase_add_test(test_case, the_command_saves_into_the_folder_that_an_executable_looks_in);
    tcase_add_loop_test(test_case, a_program_for_another_processor_is_refused, 0, 3);
    tcase_add_loop_test(test_case, each_level_of_x86_runs_exactly_where_the_processor_has_it, 0, 3);
    tcase_add_test(test_case, mistakes_and_damage_get_a_message);
    tcase_add_test(test_case, opencl_kernels_are_shipped_and_stay_with_their_program);
    tcase_add_test(test_case, a_program_saved_in_version_1_runs);
    if (getenv("HSA_CLANG"))
        tcase_add_loop_test(add_jit_case(suite, "gpus"), gpu_kernels_are_shipped_compiled, 0, 2);
}

// How the cost of reading a file grows with its size, in the library and in the command.
#include "library.h"
#include "rows/growth.h"

#include <anydsl_runtime.h>

#include <fcntl.h>
#include <ftw.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static char folder[] = "/tmp/anydsl-bench-XXXXXX";

static int remove_entry(const char *path, const struct stat *info, int type, struct FTW *place)
{
    (void)info, (void)type, (void)place;
    return remove(path);
}

static void remove_folder(void)
{
    enum { OPEN_FOLDERS = 4 };
    nftw(folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

/// True for the first call of a process, which then is in a new folder and writes its files.
static bool enter_new_folder(void)
{
    static bool entered;
    if (entered)
        return false;
    REQUIRE(mkdtemp(folder) && chdir(folder) == 0 && atexit(remove_folder) == 0);
    anydsl_set_cache_directory(folder);
    return entered = true;
}

/// Between `head` and `tail` is one `line` for each item, in which every $ is the item's number and
/// every @ the one before.
static void write_lines(const char *path, const char *head, const char *line, size_t count,
                        const char *tail)
{
    FILE *file = fopen(path, "w");
    REQUIRE(file);
    fputs(head, file);
    for (size_t i = 1; i <= count; i++)
        for (const char *at = line; *at; at++)
            if (*at == '$' || *at == '@')
                fprintf(file, "%zu", i - (*at == '@'));
            else
                fputc(*at, file);
    REQUIRE(fputs(tail, file) >= 0 && fclose(file) == 0);
}

static uint64_t compile_with_headers(size_t count)
{
    if (enter_new_folder()) {
        write_lines("k.c", "", "#include \"$.h\"\n", count, "int k(void) { return 0; }\n");
        for (size_t i = 1; i <= count; i++) {
            char name[32];
            snprintf(name, sizeof name, "%zu.h", i);
            write_lines(name, "", "int declared$(void);\n", 10, "");
        }
    }
    anydsl_artifact_t *artifact = NULL;
    const uint64_t start = bench_now_ns();
    REQUIRE_OK(anydsl_create_artifact(ANYDSL_HOST, "k.c", NULL, &artifact));
    free(artifact);
    return bench_now_ns() - start;
}

/// Each run has a module of its own, so that every launch is its kernel's first.
static uint64_t launch_each_once(size_t count)
{
    static anydsl_artifact_t *artifact;
    static unsigned runs;
    if (enter_new_folder()) {
        write_lines("k.c", "", "int k$(void *args, void *block) { return 0; }\n", count, "");
        REQUIRE_OK(anydsl_compile_fragment(ANYDSL_HOST, "k.c", NULL, &artifact));
    }
    char file[32];
    snprintf(file, sizeof file, "run%u", runs++);
    REQUIRE_OK(anydsl_load_artifact(ANYDSL_HOST, artifact, file));
    anydsl_launch_t launch = {.file = file, .grid = {1, 1, 1}, .block = {1, 1, 1}};
    REQUIRE(artifact->num_kernels == count);
    const uint64_t start = bench_now_ns();
    for (size_t i = 0; i < count; i++) {
        launch.name = artifact->kernels[i];
        REQUIRE_OK(anydsl_enqueue_launch(ANYDSL_HOST, &launch));
    }
    anydsl_synchronize(ANYDSL_HOST);
    return bench_now_ns() - start;
}

/// Each launch has another grid than the one before it, so planning builds nothing.
static uint64_t check_kernels(size_t count)
{
    if (anydsl_device_count(ANYDSL_OPENCL) == 0)
        bench_skip("there is no such device");
    count = bench_size(count, 1); // A driver takes long over each kernel.
    if (enter_new_folder())
        write_lines("k.cl", "", "kernel void k$(void) {}\n", count, "");
    anydsl_sequence_t sequence = 0;
    REQUIRE_OK(anydsl_create_sequence(ANYDSL_OPENCL, &sequence));
    for (uint32_t i = 1; i <= count; i++) {
        char name[32];
        snprintf(name, sizeof name, "k%u", i);
        const anydsl_launch_t launch = {
            .file = "k.cl", .name = name, .grid = {i, 1, 1}, .block = {1, 1, 1}};
        REQUIRE_OK(anydsl_append_launch(sequence, &launch, ANYDSL_K_PARALLEL, NULL, 0));
    }
    uint32_t group = 0;
    const uint64_t start = bench_now_ns();
    REQUIRE_OK(anydsl_explain_sequence(sequence, (uint32_t)count - 1, &group, NULL));
    const uint64_t ns = bench_now_ns() - start;
    REQUIRE(group == count - 1);
    REQUIRE_OK(anydsl_destroy_sequence(sequence));
    return ns;
}

/// A sequence of one launch reads the source to see whether it could be fused, and builds nothing.
static uint64_t outline_functions(size_t count)
{
    if (anydsl_device_count(ANYDSL_OPENCL) == 0)
        bench_skip("there is no such device");
    if (enter_new_folder()) {
        char kernel[64];
        snprintf(kernel, sizeof kernel, "kernel void k(void) { f%zu(); }\n", count);
        write_lines("k.cl", "static void f0(void) {}\n", "static void f$(void) { f@(); }\n", count,
                    kernel);
    }
    const anydsl_launch_t launch = {
        .file = "k.cl", .name = "k", .grid = {1, 1, 1}, .block = {1, 1, 1}};
    anydsl_sequence_t sequence = 0;
    const char *why_split = NULL;
    REQUIRE_OK(anydsl_create_sequence(ANYDSL_OPENCL, &sequence));
    REQUIRE_OK(anydsl_append_launch(sequence, &launch, ANYDSL_K_PARALLEL, NULL, 0));
    const uint64_t start = bench_now_ns();
    REQUIRE_OK(anydsl_explain_sequence(sequence, 0, NULL, &why_split));
    const uint64_t ns = bench_now_ns() - start;
    REQUIRE(!why_split);
    REQUIRE_OK(anydsl_destroy_sequence(sequence));
    return ns;
}

static int32_t do_nothing(void *const *args, const anydsl_block_t *block)
{
    (void)args, (void)block;
    return 0;
}

static uint64_t write_trace(size_t count)
{
    if (enter_new_folder())
        REQUIRE(setenv("ANYDSL_TRACE", "trace.json", 1) == 0);
    const anydsl_launch_t launch = {
        .file = "f", .name = "k", .grid = {1, 1, 1}, .block = {1, 1, 1}};
    REQUIRE_OK(anydsl_register_kernel("f", "k", do_nothing));
    const uint64_t start = bench_now_ns();
    for (size_t i = 0; i < count; i++)
        REQUIRE_OK(anydsl_enqueue_launch(ANYDSL_HOST, &launch));
    anydsl_synchronize(ANYDSL_HOST);
    REQUIRE(access("trace.json", F_OK) == 0);
    return bench_now_ns() - start;
}

// ---- The command --------------------------------------------------------------------------------

static uint64_t run_command(char **words)
{
    const char *command = command_path();
    posix_spawn_file_actions_t actions;
    pid_t child = 0;
    int status = 0;
    REQUIRE(posix_spawn_file_actions_init(&actions) == 0 &&
            posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0) ==
                0);
    const uint64_t start = bench_now_ns();
    REQUIRE(posix_spawn(&child, command, &actions, NULL, words, environ) == 0);
    REQUIRE(waitpid(child, &status, 0) == child && status == 0);
    posix_spawn_file_actions_destroy(&actions);
    return bench_now_ns() - start;
}

static uint64_t read_trace(size_t count)
{
    if (enter_new_folder())
        write_lines("trace", "[\n", "{\"ph\":\"X\",\"name\":\"k\",\"ts\":$,\"dur\":1},\n", count,
                    "");
    return run_command(
        (char *[]){"anydsl", "trace", "sh", "-c", "cp trace \"$ANYDSL_TRACE\"", NULL});
}

/// The condition is `x >= 0`, and `terms` more comparisons.
static void write_spec(size_t values, size_t other_values, size_t terms)
{
    char head[512];
    snprintf(head, sizeof head,
             "{\"KernelSpecification\": {\"Language\": \"C\", \"KernelName\": \"k\", "
             "\"ProblemSize\": 1}, \"ConfigurationSpace\": {\"TuningParameters\": ["
             "{\"Name\": \"x\", \"Values\": \"range(%zu)\"}, "
             "{\"Name\": \"y\", \"Values\": \"range(%zu)\"}], "
             "\"Conditions\": [{\"Expression\": \"0 <= x + y",
             values, other_values);
    write_lines("spec.json", head, " <= x + y + $", terms, "\"}]}}");
}

static uint64_t count_space(size_t values, size_t other_values, size_t terms)
{
    if (enter_new_folder())
        write_spec(values, other_values, terms);
    return run_command((char *[]){"anydsl", "tune", "spec.json", "--dry-run", NULL});
}

static uint64_t filter_configurations(size_t count)
{
    const size_t values = bench_size(1000, 1);
    return count_space(count / values, values, 0);
}

static uint64_t evaluate_terms(size_t count)
{
    const size_t values = bench_size(100, 1);
    return count_space(values, values, count) / (values * values);
}

static uint64_t replay_records(size_t count)
{
    if (enter_new_folder()) {
        write_spec(count, 1, 0);
        write_lines("cache.json",
                    "{\"kernel_name\": \"k\", \"tune_params_keys\": [\"x\", \"y\"], \"cache\": {\n",
                    "\"@,0\": {\"time\": $},\n", count, "");
    }
    return run_command((char *[]){"anydsl", "tune", "spec.json", "--replay", "cache.json", NULL});
}

static const struct row rows[] = {
    GROWTH_ROW("headers", "A header of a cached kernel with 200", compile_with_headers, 20),
    GROWTH_ROW("first-launches", "The first launch of one of a file's 1,000 kernels",
               launch_each_once, 100),
    GROWTH_ROW("stages", "Check one of a file's 40 kernels for fusion", check_kernels, 4),
    GROWTH_ROW("functions", "Check one of 1,000 functions for fusion", outline_functions, 100),
    GROWTH_ROW("tracing", "Trace one of 10,000 launches", write_trace, 1000),
    GROWTH_ROW("trace", "Read and draw one of 50,000 slices", read_trace, 5000),
    GROWTH_ROW("space", "Filter one of 1,000,000 configurations", filter_configurations, 100000),
    GROWTH_ROW("expression", "A term of a condition with 100", evaluate_terms, 10),
    GROWTH_ROW("tuning-cache", "Replay one of 30,000 results", replay_records, 3000),
};
BENCH_ROWS(rows)

// The file that ANYDSL_TRACE writes, read back by a strict JSON parser.
#include "support/scratch.h"
#include "support/work.h"

#include <glob.h>
#include <jansson.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { OPENCL = ANYDSL_DEVICE(ANYDSL_OPENCL, 0) };

static struct outcome outcome;
static json_t *trace;

static void set_up(void)
{
    enter_scratch_folder();
    setenv("ANYDSL_TRACE", "trace.json", 1);
}

static void read_trace(const char *path)
{
    json_error_t error;
    json_decref(trace);
    trace = json_load_file(path, JSON_REJECT_DUPLICATES, &error);
    ck_assert_msg(json_is_array(trace), "%s, line %d: %s", path, error.line, error.text);
}

static void run_and_read(void (*program)(void))
{
    run_in_child(program, &outcome);
    assert_clean_exit(&outcome);
    read_trace("trace.json");
}

static bool has(const json_t *event, const char *key, const char *value)
{
    const char *text = json_string_value(json_object_get(event, key));
    return text && strcmp(text, value) == 0;
}

static double number(const json_t *event, const char *key)
{
    const json_t *value = json_object_get(event, key);
    ck_assert_msg(json_is_number(value), "an event lacks '%s'", key);
    return json_number_value(value);
}

// Counts the events of a phase with that value, and gives the last.
static int find(const char *phase, const char *key, const char *value, const json_t **last)
{
    int count = 0;
    for (size_t i = 0; i < json_array_size(trace); i++) {
        const json_t *event = json_array_get(trace, i);
        if (has(event, "ph", phase) && has(event, key, value)) {
            count++;
            if (last)
                *last = event;
        }
    }
    return count;
}

static int slices(const char *name)
{
    return find("X", "name", name, NULL);
}

static const char *track_name(const json_t *slice)
{
    for (size_t i = 0; i < json_array_size(trace); i++) {
        const json_t *event = json_array_get(trace, i);
        if (has(event, "name", "thread_name") && number(event, "tid") == number(slice, "tid"))
            return json_string_value(json_object_get(json_object_get(event, "args"), "name"));
    }
    return "";
}

static int32_t nothing(void *const *args, const anydsl_block_t *block)
{
    (void)args, (void)block;
    return 0;
}

static void launch_nothing(const char *name, int times)
{
    assert_ok(anydsl_register_kernel("registered", name, nothing));
    struct call call;
    call_init_single(&call, "registered", name);
    for (int i = 0; i < times; i++)
        call_launch(ANYDSL_HOST, &call);
}

static void empty_range(void *args, int32_t lower, int32_t upper)
{
    (void)args, (void)lower, (void)upper;
}

// Never waits at its end, so exit has to finish the trace.
static void pipeline(void)
{
    int32_t producer = new_stream(ANYDSL_HOST), consumer = new_stream(OPENCL);
    void *items = new_buffer(ANYDSL_HOST), *buffer = anydsl_alloc(OPENCL, BUFFER_BYTES);
    anydsl_parallel_for(0, 0, 1000, NULL, (void *)empty_range);
    struct gate *gate = gate_close(producer);
    launch_affine(producer, items, 2, 1);
    anydsl_copy_async(producer, items, 0, consumer, buffer, 0, BUFFER_BYTES);
    for (int i = 0; i < 3; i++)
        launch_combine(consumer, buffer, buffer);
    assert_ok(anydsl_enqueue_wait(OPENCL, new_record(consumer)));
    gate_open(gate);
}

static void assert_tracks_do_not_overlap(void)
{
    const double rounding_us = 0.01;
    for (size_t i = 0; i < json_array_size(trace); i++) {
        const json_t *a = json_array_get(trace, i);
        for (size_t j = 0; j < i && has(a, "ph", "X") && number(a, "dur") > 0; j++) {
            const json_t *b = json_array_get(trace, j);
            if (has(b, "ph", "X") && number(b, "dur") > 0 && number(a, "tid") == number(b, "tid"))
                ck_assert_double_ge(number(a, "ts") + rounding_us,
                                    number(b, "ts") + number(b, "dur"));
        }
    }
}

START_TEST(every_kind_of_work_is_on_its_track_with_arrows_for_waits)
{
    if (!device_is_usable(OPENCL))
        SKIP("there is no OpenCL device");
    setenv("ANYDSL_CACHE", "0", 1);
    double start_us = (double)anydsl_get_micro_time();
    run_and_read(pipeline);

    const json_t *produced = NULL, *consumed = NULL, *copy = NULL, *from = NULL, *to = NULL;
    ck_assert_int_eq(find("X", "name", "affine", &produced), 1);
    ck_assert_int_eq(find("X", "name", "combine", &consumed), 3);
    ck_assert_str_eq(track_name(produced), "host 0, stream 1");
    ck_assert_str_eq(track_name(consumed), "OpenCL 0, stream 1");
    ck_assert_double_gt(number(produced, "ts"), start_us);
    ck_assert_double_gt(number(consumed, "ts"), start_us);
    ck_assert_double_lt(number(consumed, "ts"), (double)anydsl_get_micro_time());

    ck_assert_int_eq(find("X", "cat", "copy", &copy), 2);
    ck_assert_double_eq(number(json_object_get(copy, "args"), "bytes"), BUFFER_BYTES);
    ck_assert_int_eq(find("X", "cat", "compile", NULL), 2);
    ck_assert_int_eq(slices("callback"), 1);
    ck_assert_int_eq(slices("parallel_for"), 1);
    ck_assert_int_eq(find("s", "name", "wait", &from), 2);
    ck_assert_int_eq(find("f", "name", "wait", &to), 2);
    ck_assert_double_eq(number(from, "id"), number(to, "id"));
    ck_assert_double_le(number(from, "ts"), number(to, "ts"));
    ck_assert_str_ne(track_name(from), track_name(to));
    assert_tracks_do_not_overlap();
}
END_TEST

static void fill_and_column(void)
{
    void *items = new_buffer(ANYDSL_HOST);
    assert_ok(anydsl_enqueue_fill(ANYDSL_HOST, items, 0, 40, &(uint32_t){5}, 4));
    assert_ok(anydsl_enqueue_copy_3d(&(anydsl_region_t){ANYDSL_HOST, items, 0, 8, 0},
                                     &(anydsl_region_t){ANYDSL_HOST, items, 4, 8, 0},
                                     (int64_t[]){4, 3, 1}));
}

START_TEST(fills_and_strided_copies_show_the_bytes_that_they_write)
{
    run_and_read(fill_and_column);
    const json_t *fill = NULL, *copy = NULL;
    ck_assert_int_eq(find("X", "name", "fill", &fill), 1);
    ck_assert_int_eq(find("X", "name", "copy", &copy), 2);
    ck_assert_double_eq(number(json_object_get(fill, "args"), "bytes"), 40);
    ck_assert_double_eq(number(json_object_get(copy, "args"), "bytes"), 12);
}
END_TEST

static void odd_names(void)
{
    launch_nothing("a \"b\"\\\n\xC3\xA9 \xE9 \xED\xA0\x80", 1);
}

START_TEST(names_stay_text)
{
    run_and_read(odd_names);
    ck_assert_int_eq(slices("a \"b\"\\\n\xC3\xA9 \xC3\xA9 \xC3\xAD\xC2\xA0\xC2\x80"), 1);
}
END_TEST

static void killed_after_waiting(void)
{
    launch_nothing("before", 5);
    anydsl_synchronize(ANYDSL_HOST);
    raise(SIGKILL);
}

static void killed_without_waiting(void)
{
    launch_nothing("before", 5);
    for (int found = 0; found < 5; sleep_ms(10)) {
        char *text = read_whole_file("trace.json", NULL);
        found = 0;
        for (const char *at = text; (at = strstr(at + 1, "before"));)
            found++;
        free(text);
    }
    raise(SIGKILL);
}

START_TEST(file_is_whole_after_a_kill)
{
    run_in_child(_i == 0 ? killed_after_waiting : killed_without_waiting, &outcome);
    ck_assert(WIFSIGNALED(outcome.status));
    read_trace("trace.json");
    ck_assert_int_eq(slices("before"), 5);
}
END_TEST

static void launch_late(void)
{
    launch_nothing("late", 1);
    anydsl_synchronize(ANYDSL_HOST);
}

static void with_exit_handler(void)
{
    ck_assert_int_eq(atexit(launch_late), 0);
    launch_nothing("early", 20000);
}

START_TEST(nothing_is_lost_to_a_full_buffer_or_to_exit)
{
    run_and_read(with_exit_handler);
    ck_assert_int_eq(slices("early"), 20000);
    ck_assert_int_eq(slices("late"), 1);
}
END_TEST

static long peak_kib(void)
{
    struct rusage usage;
    ck_assert_int_eq(getrusage(RUSAGE_SELF, &usage), 0);
    return usage.ru_maxrss;
}

START_TEST(memory_stays_bounded)
{
    if (SANITIZERS[0])
        SKIP("a sanitizer's own memory would be counted");
    launch_nothing("tiny", 50000);
    long warm_kib = peak_kib();
    launch_nothing("tiny", 500000);
    anydsl_synchronize(ANYDSL_HOST);
    struct stat info;
    ck_assert_int_eq(stat("trace.json", &info), 0);
    ck_assert_int_gt(info.st_size, 40 << 20);
    ck_assert_int_lt(peak_kib() - warm_kib, 8 << 10);
}
END_TEST

static void in_grandchild(void)
{
    launch_nothing("child", 2);
}

static void forking(void)
{
    launch_nothing("parent", 1);
    anydsl_synchronize(ANYDSL_HOST);
    run_in_child(in_grandchild, &outcome);
    assert_clean_exit(&outcome);
    launch_nothing("parent", 2);
}

START_TEST(each_process_has_a_file_of_its_own)
{
    if (strstr(SANITIZERS, "thread"))
        SKIP("ThreadSanitizer cannot start threads after a fork");
    if (_i == 1)
        setenv("ANYDSL_TRACE", "trace-%p.json", 1);
    run_in_child(forking, &outcome);
    assert_clean_exit(&outcome);
    glob_t found;
    ck_assert_int_eq(glob("trace*", 0, NULL, &found), 0);
    ck_assert_uint_eq(found.gl_pathc, 2);
    int parents = 0;
    for (size_t i = 0; i < found.gl_pathc; i++) {
        read_trace(found.gl_pathv[i]);
        bool is_parent = slices("parent") > 0;
        parents += is_parent;
        ck_assert_int_eq(slices("parent"), is_parent ? 3 : 0);
        ck_assert_int_eq(slices("child"), is_parent ? 0 : 2);
        const char *form = is_parent ? "trace.json" : "trace.json.%d";
        char name[64];
        snprintf(name, sizeof name, _i == 1 ? "trace-%d.json" : form,
                 (int)number(json_array_get(trace, 0), "pid"));
        ck_assert_str_eq(found.gl_pathv[i], name);
    }
    ck_assert_int_eq(parents, 1);
    globfree(&found);
}
END_TEST

START_TEST(unwritable_file_gives_a_warning_and_the_program_runs)
{
    setenv("ANYDSL_TRACE", "no/folder.json", 1);
    run_in_child(launch_late, &outcome);
    assert_clean_exit(&outcome);
    assert_output(&outcome, "cannot write the trace 'no/folder.json'");
}
END_TEST

static void on_a_small_disk(void)
{
    signal(SIGXFSZ, SIG_IGN);
    ck_assert_int_eq(setrlimit(RLIMIT_FSIZE, &(struct rlimit){1 << 16, RLIM_INFINITY}), 0);
    launch_late();
    launch_nothing("many", 5000);
}

START_TEST(full_disk_ends_the_trace_whole)
{
    run_and_read(on_a_small_disk);
    assert_output(&outcome, "the trace ends here");
    ck_assert_int_eq(slices("late"), 1);
}
END_TEST

// ---- Ranges, on the first device of platform `_i` -----------------------------------------------

static int32_t device;

static bool run_on(int32_t platform, void (*program)(void))
{
    device = platform;
    if (!getenv("TEST_PLATFORMS") && !device_is_usable(device))
        return false;
    run_and_read(program);
    return true;
}

static const json_t *only(const char *name)
{
    const json_t *slice = NULL;
    ck_assert_msg(find("X", "name", name, &slice) == 1, "not one '%s'", name);
    return slice;
}

static double end_of(const json_t *slice)
{
    return number(slice, "ts") + number(slice, "dur");
}

#define assert_not_after(a_us, b_us) ck_assert_double_le(a_us, (b_us) + 0.01)

static void assert_within(const char *inner, const char *outer)
{
    ck_assert_double_eq(number(only(inner), "tid"), number(only(outer), "tid"));
    assert_not_after(number(only(outer), "ts"), number(only(inner), "ts"));
    assert_not_after(end_of(only(inner)), end_of(only(outer)));
}

// The gate makes the device reach everything after the calls have returned.
static void nested(void)
{
    const int32_t stream = new_stream(device);
    void *buffer = new_buffer(device);
    launch_affine(device, buffer, 1, 0);
    anydsl_synchronize(device);
    struct gate *gate = gate_close(stream);
    char name[] = "outer \"\\\n";
    assert_ok(anydsl_begin_range(stream, name));
    launch_combine(stream, buffer, buffer);
    assert_ok(anydsl_begin_range(stream, strcpy(name, "inner")));
    launch_churn(stream, buffer, 100);
    assert_ok(anydsl_end_range(stream));
    assert_ok(anydsl_begin_range(stream, strcpy(name, "")));
    assert_ok(anydsl_end_range(stream));
    assert_ok(anydsl_end_range(stream));
    launch_add_job(stream, buffer, 0, 0);
    gate_open(gate);
}

START_TEST(ranges_nest_around_the_device_time_of_their_work)
{
    if (!run_on(_i, nested))
        SKIP("the platform has no device");
    const char *outer = "outer \"\\\n";
    ck_assert_int_eq(find("X", "cat", "range", NULL), 3);
    assert_within("combine", outer);
    assert_within("churn", "inner");
    assert_within("inner", outer);
    assert_within("", outer);
    assert_not_after(end_of(only("callback")), number(only(outer), "ts"));
    assert_not_after(end_of(only("combine")), number(only("inner"), "ts"));
    assert_not_after(end_of(only("inner")), number(only(""), "ts"));
    assert_not_after(end_of(only(outer)), number(only("add_job"), "ts"));
    ck_assert_double_eq(number(json_object_get(only("inner"), "args"), "depth"), 1);
}
END_TEST

static void in_parts(void)
{
    unsetenv("ANYDSL_TRACE");
    const int32_t stream = new_stream(device);
    void *buffer = new_buffer(device);
    assert_fails(anydsl_end_trace(), ANYDSL_IO_ERROR, "no trace");
    assert_fails(anydsl_begin_trace("no/folder.json"), ANYDSL_IO_ERROR, "no/folder.json");
    launch_combine(stream, buffer, buffer);
    launch_affine(stream, buffer, 1, 0);
    anydsl_synchronize(stream);
    assert_ok(anydsl_begin_range(stream, "begins before"));
    assert_ok(anydsl_begin_trace("first.json"));
    assert_ok(anydsl_end_range(stream));
    assert_ok(anydsl_begin_range(stream, "ends after"));
    assert_fails(anydsl_begin_trace("trace.json"), ANYDSL_INVALID_ARGUMENT, "already");
    launch_affine(stream, buffer, 1, 0);
    anydsl_synchronize(stream);
    launch_churn(stream, buffer, 100000);
    assert_ok(anydsl_end_trace());
    assert_ok(anydsl_end_range(stream));
    launch_affine(stream, buffer, 1, 0);
    anydsl_synchronize(stream);

    assert_ok(anydsl_begin_trace("trace.json"));
    assert_ok(anydsl_begin_range(stream, "left open"));
    launch_combine(stream, buffer, buffer);
    anydsl_synchronize(stream);
    assert_ok(anydsl_end_trace());
    launch_affine(stream, buffer, 1, 0);
}

START_TEST(calls_trace_a_part_of_a_program)
{
    if (!run_on(_i, in_parts))
        SKIP("the platform has no device");
    ck_assert_int_eq(find("X", "cat", "kernel", NULL), 1);
    assert_within("combine", "left open");
    ck_assert_double_eq(number(json_object_get(only("left open"), "args"), "depth"), 0);
    ck_assert_ptr_nonnull(strstr(track_name(only("combine")), ", stream"));
    read_trace("first.json");
    assert_within("affine", "ends after");
    ck_assert_int_eq(slices("combine") + slices("begins before"), 0);
}
END_TEST

static void end_late(void)
{
    assert_ok(anydsl_end_range(device));
}

static void misused(void)
{
    ck_assert_int_eq(atexit(end_late), 0);
    void *buffer = new_buffer(device);
    assert_fails(anydsl_begin_range(device, NULL), ANYDSL_INVALID_ARGUMENT, "`name` is NULL");
    assert_fails(anydsl_end_range(device), ANYDSL_INVALID_ARGUMENT, "no open range");
    assert_ok(anydsl_begin_range(device, "until exit"));
    assert_ok(anydsl_begin_range(device, "until a handler"));
    launch_churn(device, buffer, 1);
    anydsl_synchronize(device);

    const int32_t stream = new_stream(device);
    assert_fails(anydsl_end_range(stream), ANYDSL_INVALID_ARGUMENT, "no open range");
    assert_ok(anydsl_begin_range(stream, "until destroyed"));
    launch_combine(stream, buffer, buffer);
    assert_ok(anydsl_destroy_stream(stream));
    assert_fails(anydsl_end_range(stream), ANYDSL_INVALID_HANDLE, "destroyed");
    anydsl_synchronize(device);
    assert_fails(anydsl_end_range(new_stream(device)), ANYDSL_INVALID_ARGUMENT, "no open range");
    launch_affine(device, buffer, 1, 0);
}

START_TEST(misused_ranges_leave_a_valid_trace)
{
    if (!run_on(_i, misused))
        SKIP("the platform has no device");
    ck_assert_int_eq(find("X", "cat", "range", NULL), 3);
    assert_within("churn", "until a handler");
    assert_within("affine", "until a handler");
    assert_within("until a handler", "until exit");
    assert_within("combine", "until destroyed");
}
END_TEST

static void captured(void)
{
    void *buffer = new_buffer(device);
    anydsl_sequence_t sequence = 0;
    assert_ok(anydsl_create_sequence(device, &sequence));
    assert_ok(anydsl_begin_range(device, "ends inside"));
    assert_ok(anydsl_begin_capture(device, sequence));
    assert_ok(anydsl_end_range(device));
    assert_ok(anydsl_begin_range(device, "ends outside"));
    assert_ok(anydsl_begin_range(device, "inside"));
    launch_churn(device, buffer, 1);
    assert_ok(anydsl_end_range(device));
    assert_ok(anydsl_end_capture(device));
    assert_ok(anydsl_end_range(device));
    assert_ok(anydsl_begin_range(device, "replay"));
    assert_ok(anydsl_enqueue_sequence(device, sequence));
    assert_ok(anydsl_end_range(device));
}

START_TEST(ranges_that_begin_in_a_capture_are_left_out)
{
    if (!run_on(_i, captured))
        SKIP("the platform has no device");
    ck_assert_int_eq(find("X", "cat", "range", NULL), 2);
    assert_not_after(end_of(only("ends inside")), number(only("replay"), "ts"));
    assert_within("churn", "replay");
}
END_TEST

static void around_a_failure(void)
{
    assert_ok(anydsl_begin_range(ANYDSL_HOST, "around"));
    launch_failing(ANYDSL_HOST);
    const anydsl_event_t event = new_record(ANYDSL_HOST);
    assert_ok(anydsl_end_range(ANYDSL_HOST));
    ck_assert_int_eq(anydsl_wait_event(event, UINT64_MAX), ANYDSL_KERNEL_FAILED);
    assert_device_works(ANYDSL_HOST);
}

START_TEST(range_is_no_work_that_a_failure_skips)
{
    run_and_read(around_a_failure);
    assert_not_after(end_of(only("around")), number(only("affine"), "ts"));
}
END_TEST

static void numbered(void)
{
    for (int i = 0; i < 20000; i++) {
        char name[32];
        snprintf(name, sizeof name, "step %d", i);
        assert_ok(anydsl_begin_range(ANYDSL_HOST, name));
        assert_ok(anydsl_end_range(ANYDSL_HOST));
    }
}

START_TEST(every_range_may_have_a_name_of_its_own)
{
    run_and_read(numbered);
    ck_assert_int_eq(find("X", "cat", "range", NULL), 20000);
    assert_not_after(end_of(only("step 0")), number(only("step 19999"), "ts"));
}
END_TEST

static void *collect_times(void *is_over)
{
    while (!*(atomic_bool *)is_over)
        anydsl_get_kernel_time();
    return NULL;
}

// The trace's own thread collects in the same way, but only ten times a second.
static void begin_and_end_often(void)
{
    static char bytes[16];
    atomic_bool is_over = false;
    for (size_t i = 0; i < sizeof bytes; i++)
        assert_ok(anydsl_enqueue_fill(new_stream(ANYDSL_HOST), &bytes[i], 0, 1, "x", 1));
    const pthread_t thread = start_thread(collect_times, &is_over);
    for (int i = 0; i < 1000; i++) {
        assert_ok(anydsl_end_trace());
        assert_ok(anydsl_begin_trace("trace.json"));
    }
    is_over = true;
    pthread_join(thread, NULL);
    launch_nothing("last", 1);
}

START_TEST(a_trace_may_end_while_another_thread_collects_times)
{
    run_and_read(begin_and_end_often);
    ck_assert_int_eq(slices("last"), 1);
}
END_TEST

static void end_at_once(void)
{
    assert_ok(anydsl_end_trace());
    launch_nothing("untraced", 1);
}

START_TEST(the_first_call_may_end_the_trace_that_the_environment_asks_for)
{
    run_and_read(end_at_once);
    ck_assert_int_eq(slices("untraced"), 0);
}
END_TEST

START_TEST(without_a_trace_ranges_look_at_no_stream)
{
    unsetenv("ANYDSL_TRACE");
    assert_ok(anydsl_begin_range(-1, "nowhere"));
    assert_ok(anydsl_end_range(-1));
    assert_fails(anydsl_begin_range(ANYDSL_HOST, NULL), ANYDSL_INVALID_ARGUMENT, "`name` is NULL");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("trace");
    TCase *file = add_case(suite, "file");
    tcase_add_checked_fixture(file, set_up, NULL);
    tcase_add_test(file, every_kind_of_work_is_on_its_track_with_arrows_for_waits);
    tcase_add_test(file, fills_and_strided_copies_show_the_bytes_that_they_write);
    tcase_add_test(file, names_stay_text);
    tcase_add_loop_test(file, file_is_whole_after_a_kill, 0, 2);
    tcase_add_test(file, nothing_is_lost_to_a_full_buffer_or_to_exit);
    tcase_add_test(file, memory_stays_bounded);
    tcase_add_loop_test(file, each_process_has_a_file_of_its_own, 0, 2);
    tcase_add_test(file, unwritable_file_gives_a_warning_and_the_program_runs);
    tcase_add_test(file, full_disk_ends_the_trace_whole);
    tcase_add_test(file, range_is_no_work_that_a_failure_skips);
    tcase_add_test(file, every_range_may_have_a_name_of_its_own);
    tcase_add_test(file, a_trace_may_end_while_another_thread_collects_times);
    tcase_add_test(file, the_first_call_may_end_the_trace_that_the_environment_asks_for);
    tcase_add_test(file, without_a_trace_ranges_look_at_no_stream);

    TCase *ranges = add_case(suite, "ranges");
    tcase_add_checked_fixture(ranges, set_up, NULL);
    const char *platforms = getenv("TEST_PLATFORMS") ? getenv("TEST_PLATFORMS") : "host,OpenCL";
    for (int i = 0; i <= ANYDSL_HSA; i++) {
        if (!strcasestr(platforms, anydsl_platform_name(i)))
            continue;
        tcase_add_loop_test(ranges, ranges_nest_around_the_device_time_of_their_work, i, i + 1);
        tcase_add_loop_test(ranges, calls_trace_a_part_of_a_program, i, i + 1);
        tcase_add_loop_test(ranges, ranges_that_begin_in_a_capture_are_left_out, i, i + 1);
        tcase_add_loop_test(ranges, misused_ranges_leave_a_valid_trace, i, i + 1);
    }
    return suite;
}

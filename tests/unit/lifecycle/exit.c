// Calls from atexit handlers, and exit with work in flight.
#include "unit/lifecycle/lifecycle.h"

#include <stdio.h>
#include <unistd.h>

static int32_t dev;
static void *buffer;
static anydsl_event_t event;

static void assert_exits_cleanly(int platform, void (*body)(void), const char *last_words)
{
    dev = platform_devices[platform];
    struct outcome outcome;
    run_in_child(body, &outcome);
    assert_clean_exit(&outcome);
    ck_assert_str_eq(outcome.output, last_words);
}

static void start_work(void)
{
    buffer = new_buffer(dev);
    launch_affine(dev, buffer, 2, 1);
    event = new_record(dev);
}

static void finish_work(void)
{
    anydsl_sync_event(dev, event);
    anydsl_destroy_event(dev, event);
    assert_buffer(dev, buffer, 2, 1);
    anydsl_release(dev, buffer);
    int32_t stream = new_stream(dev);
    gate_open(gate_close(stream));
    assert_device_works(stream);
    assert_ok(anydsl_destroy_stream(stream));
    printf("finished");
}

// This handler runs after whatever the runtime and the driver registered.
static void register_then_use(void)
{
    atexit(finish_work);
    start_work();
}

static void use_then_register(void)
{
    start_work();
    atexit(finish_work);
}

static void use_only_at_exit(void)
{
    atexit(finish_work);
    atexit(start_work);
}

START_TEST(handler_registered_before_first_use_works)
{
    assert_exits_cleanly(_i, register_then_use, "finished");
}
END_TEST

START_TEST(handler_registered_after_first_use_works)
{
    assert_exits_cleanly(_i, use_then_register, "finished");
}
END_TEST

START_TEST(first_use_may_be_in_a_handler)
{
    assert_exits_cleanly(_i, use_only_at_exit, "finished");
}
END_TEST

static void launch_new_kernel(void)
{
    buffer = new_buffer(dev);
    launch_combine(dev, buffer, buffer);
    assert_buffer(dev, buffer, 4, 0);
    printf("finished");
}

static void build_at_exit(void)
{
    // PoCL finishes compiling at a kernel's first launch, which it cannot in an earlier handler.
    if (dev == ANYDSL_HOST)
        atexit(launch_new_kernel);
    assert_device_works(dev);
    if (dev != ANYDSL_HOST)
        atexit(launch_new_kernel);
}

static void launch_from_new_file(void)
{
    char *source = read_whole_file(kernel_file(dev), NULL);
    const char *file = dev == ANYDSL_HOST ? "late.c" : "late.cl";
    assert_ok(anydsl_register_file(file, source, strlen(source)));
    free(source);
    struct call call;
    call_init_affine(&call, file, buffer, 2, 1);
    // PoCL's compiler has been destroyed by now, and would crash.
    if (dev == ANYDSL_HOST)
        assert_ok(anydsl_enqueue_launch(dev, &call.launch));
    else
        assert_fails(anydsl_enqueue_launch(dev, &call.launch), ANYDSL_UNSUPPORTED, "exiting");
    anydsl_synchronize(dev);
    printf("finished");
}

static void compile_at_exit(void)
{
    atexit(launch_from_new_file);
    start_work();
}

// With empty caches, a driver compiles for each kernel and block size at its first launch.
static void forget_compiled_kernels(void)
{
    const char *folder = enter_scratch_folder();
    setenv("POCL_CACHE_DIR", folder, 1);
    setenv("ANYDSL_CACHE_DIR", folder, 1);
}

START_TEST(handler_may_launch_a_kernel_for_the_first_time)
{
    forget_compiled_kernels();
    assert_exits_cleanly(_i, build_at_exit, "finished");
}
END_TEST

START_TEST(handler_compiles_or_is_told_why_not)
{
    assert_exits_cleanly(_i, compile_at_exit, "finished");
}
END_TEST

static void leave_kernels_running(void)
{
    buffer = new_buffer(dev);
    int32_t stream = new_stream(dev);
    for (int i = 0; i < 100; i++)
        launch_churn(stream, buffer, 10000);
    event = new_record(stream);
}

START_TEST(exit_with_kernels_in_flight_is_clean)
{
    forget_compiled_kernels();
    assert_exits_cleanly(_i, leave_kernels_running, "");
}
END_TEST

static void sleep_forever(void *user)
{
    (void)user;
    for (;;)
        pause();
}

static void leave_everything_blocked(void)
{
    buffer = new_buffer(dev);
    int32_t stream = new_stream(dev);
    assert_ok(anydsl_enqueue_callback(stream, sleep_forever, NULL));
    launch_affine(stream, buffer, 2, 1);
    static struct waiting_thread waiter;
    waiter_start(&waiter, new_record(stream));
    anydsl_spawn_thread(NULL, (void *)sleep_forever);
}

#define GAVE_UP                                                                                    \
    "anydsl: warning: exiting with queued work left, since it has stalled or keeps "               \
    "queueing more; ANYDSL_EXIT_TIMEOUT gives it longer\n"

START_TEST(exit_gives_up_on_a_callback_that_never_returns)
{
    setenv("ANYDSL_EXIT_TIMEOUT", "1", 1);
    assert_exits_cleanly(_i, leave_everything_blocked, GAVE_UP);
}
END_TEST

static void queue_again(void *user)
{
    anydsl_enqueue_callback(dev, queue_again, user);
}

static void leave_an_endless_chain(void)
{
    queue_again(NULL);
}

START_TEST(exit_gives_up_on_callbacks_that_never_stop_queueing)
{
    setenv("ANYDSL_EXIT_TIMEOUT", "1", 1);
    assert_exits_cleanly(_i, leave_an_endless_chain, GAVE_UP);
}
END_TEST

static int32_t print_slowly(void *const *args, const anydsl_block_t *block)
{
    (void)args, (void)block;
    sleep_ms(5 * GRACE_MS);
    printf("kernel ");
    return 0;
}

static void queue_slow_kernel(void *stream)
{
    struct call call;
    call_init_single(&call, "slow", "print_slowly");
    call_launch(*(int32_t *)stream, &call);
}

static void destroy_what_it_needs(void)
{
    printf("handler");
}

static void *queue_slow_work(void *unused)
{
    static int32_t stream, later;
    stream = new_stream(ANYDSL_HOST);
    later = new_stream(ANYDSL_HOST);
    assert_ok(anydsl_register_kernel("slow", "print_slowly", print_slowly));
    queue_slow_kernel(&stream);
    assert_ok(anydsl_enqueue_wait(dev, new_record(stream)));
    assert_ok(anydsl_enqueue_callback(dev, queue_slow_kernel, &later));
    assert_ok(anydsl_destroy_stream(stream));
    return unused;
}

static void leave_slow_work(void)
{
    // The main thread makes no call.
    pthread_join(start_thread(queue_slow_work, NULL), NULL);
    atexit(destroy_what_it_needs);
}

START_TEST(exit_finishes_host_work_before_any_handler)
{
    SKIP_WITH_MUSL("nothing can run before the latest atexit handler");
    assert_exits_cleanly(_i, leave_slow_work, "kernel kernel handler");
}
END_TEST

static void queue_one_slow_kernel(void)
{
    assert_ok(anydsl_register_kernel("slow", "print_slowly", print_slowly));
    queue_slow_kernel(&dev);
}

static void leave_it_to_a_handler(void)
{
    atexit(queue_one_slow_kernel);
}

START_TEST(exit_has_no_time_limit_for_kernels_even_of_a_handler)
{
    setenv("ANYDSL_EXIT_TIMEOUT", "0", 1);
    assert_exits_cleanly(0, leave_it_to_a_handler, "kernel ");
}
END_TEST

static void call_exit(void *user)
{
    (void)user;
    exit(EXIT_SUCCESS);
}

static int32_t exit_on_another_thread(void *const *args, const anydsl_block_t *block)
{
    (void)args, (void)block;
    anydsl_sync_thread(anydsl_spawn_thread(NULL, (void *)call_exit));
    return 0;
}

static void run_a_kernel_whose_helper_exits(void)
{
    struct call call;
    assert_ok(anydsl_register_kernel("exit", "exit", exit_on_another_thread));
    call_init_single(&call, "exit", "exit");
    call_launch(ANYDSL_HOST, &call);
    sleep_forever(NULL);
}

START_TEST(exit_gives_up_on_a_kernel_that_waits_for_the_exiting_thread)
{
    setenv("ANYDSL_EXIT_TIMEOUT", "0", 1);
    assert_exits_cleanly(0, run_a_kernel_whose_helper_exits, GAVE_UP);
}
END_TEST

static void leave_failures(void)
{
    launch_failing(ANYDSL_HOST);
    const int32_t stream = new_stream(ANYDSL_HOST);
    launch_failing(stream);
    assert_ok(anydsl_destroy_stream(stream));
}

static void collect_failures(void)
{
    capture_errors();
    anydsl_synchronize(ANYDSL_HOST);
    printf("%d", take_error() == ANYDSL_KERNEL_FAILED);
}

static void leave_failures_to_a_handler(void)
{
    atexit(collect_failures);
    leave_failures();
}

START_TEST(exit_reports_each_failure_that_nobody_collected)
{
    struct outcome outcome;
    run_in_child(leave_failures, &outcome);
    assert_clean_exit(&outcome);
    assert_output(&outcome, "nothing waited for it: kernel 'failing'");
    ck_assert(strstr(strstr(outcome.output, "4711") + 1, "4711"));
    assert_exits_cleanly(0, leave_failures_to_a_handler, "1");
}
END_TEST

static void launch_forever(void *stream)
{
    for (;;) {
        launch_affine(*(int32_t *)stream, buffer, 2, 1);
        anydsl_synchronize(*(int32_t *)stream);
    }
}

static void leave_a_thread_launching(void)
{
    static int32_t stream;
    stream = new_stream(dev);
    assert_device_works(stream);
    buffer = new_buffer(dev);
    anydsl_spawn_thread(&stream, (void *)launch_forever);
    sleep_ms(GRACE_MS);
}

START_TEST(exit_with_a_thread_inside_the_runtime_is_clean)
{
    assert_exits_cleanly(_i, leave_a_thread_launching, "");
}
END_TEST

static void exit_from_a_callback(void)
{
    assert_ok(anydsl_enqueue_callback(dev, call_exit, NULL));
    sleep_forever(NULL);
}

START_TEST(callback_may_exit)
{
    assert_exits_cleanly(_i, exit_from_a_callback, "");
}
END_TEST

void add_exit_tests(TCase *topic)
{
    add_platform_test(topic, handler_registered_before_first_use_works);
    add_platform_test(topic, handler_registered_after_first_use_works);
    add_platform_test(topic, first_use_may_be_in_a_handler);
    add_platform_test(topic, handler_may_launch_a_kernel_for_the_first_time);
    add_platform_test(topic, handler_compiles_or_is_told_why_not);
    add_platform_test(topic, exit_with_kernels_in_flight_is_clean);
    add_platform_test(topic, exit_gives_up_on_a_callback_that_never_returns);
    add_platform_test(topic, exit_gives_up_on_callbacks_that_never_stop_queueing);
    add_platform_test(topic, exit_finishes_host_work_before_any_handler);
    tcase_add_test(topic, exit_has_no_time_limit_for_kernels_even_of_a_handler);
    tcase_add_test(topic, exit_gives_up_on_a_kernel_that_waits_for_the_exiting_thread);
    tcase_add_test(topic, exit_reports_each_failure_that_nobody_collected);
    add_platform_test(topic, exit_with_a_thread_inside_the_runtime_is_clean);
    add_platform_test(topic, callback_may_exit);
}

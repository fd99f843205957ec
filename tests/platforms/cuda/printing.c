// The driver keeps what kernels print until certain calls, and polling an event is not one.
#include "platforms/cuda/support.h"

#include <stdio.h>
#include <unistd.h>

#define GREETING "item 5 of 200 is 2.5%\n"

static int32_t stream;
static void *buffer;

static void greet(bool traps)
{
    assert_ok(try_launch(stream, "kernels/print.cu", "greet", 2, buffer, traps));
}

/// Ends the process, so that nothing later can bring the text out.
static void stop(void *unused)
{
    (void)unused;
    _exit(EXIT_SUCCESS);
}

static void wait_for_event(void)
{
    anydsl_sync_event(stream, new_record(stream));
}

static void poll_event(void)
{
    const anydsl_event_t event = new_record(stream);
    while (!anydsl_check_event(stream, event))
        sched_yield();
}

static void synchronize(void)
{
    anydsl_synchronize(stream);
}

static void *synchronize_device(void *unused)
{
    anydsl_synchronize(GPU);
    return unused;
}

static void synchronize_on_another_thread(void)
{
    pthread_join(start_thread(synchronize_device, NULL), NULL);
}

static void copy_back(void)
{
    assert_buffer(stream, buffer, 1, 0);
}

static void copy_from_an_exposed_stream(void)
{
    assert_ok(anydsl_get_native_handles(stream, &(anydsl_native_t){0}));
    copy_back();
}

static void stop_in_a_callback(void)
{
    assert_ok(anydsl_enqueue_callback(stream, stop, NULL));
    pause();
}

static void wait_on_the_host(void)
{
    assert_ok(anydsl_enqueue_wait(ANYDSL_HOST, new_record(stream)));
    anydsl_synchronize(ANYDSL_HOST);
}

static void destroy_the_stream(void)
{
    if (stream != GPU)
        assert_ok(anydsl_destroy_stream(stream));
    anydsl_synchronize(GPU);
}

static void leave(void)
{
    exit(EXIT_SUCCESS);
}

static void (*const waits[])(void) = {
    wait_for_event,     poll_event,
    synchronize,        synchronize_on_another_thread,
    copy_back,          copy_from_an_exposed_stream,
    stop_in_a_callback, wait_on_the_host,
    destroy_the_stream, leave,
};
enum { WAIT_COUNT = sizeof waits / sizeof *waits };

static int variant;

static void greet_and_wait(void)
{
    stream = variant < WAIT_COUNT ? GPU : new_stream(GPU);
    buffer = new_buffer(stream);
    greet(false);
    waits[variant % WAIT_COUNT]();
    stop(NULL);
}

START_TEST(every_wait_brings_out_what_a_kernel_printed)
{
    struct outcome outcome;
    variant = _i;
    run_in_child(greet_and_wait, &outcome);
    assert_clean_exit(&outcome);
    ck_assert_str_eq(outcome.output, GREETING);
}
END_TEST

static void greet_and_trap(void)
{
    stream = new_stream(GPU);
    buffer = new_buffer(stream);
    anydsl_native_t native;
    assert_ok(anydsl_get_native_handles(stream, &native));
    push_context(0);
    greet(true);
    if (variant == 1) {
        // The runtime then learns of the fault from a record, and has nothing to wait for.
        while (cuStreamQuery(native.queue) == CUDA_ERROR_NOT_READY)
            sched_yield();
    }
    capture_errors();
    assert_reports(anydsl_synchronize(stream), ANYDSL_DEVICE_LOST, "CUDA_ERROR_");
    fflush(stdout);
    stop(NULL);
}

START_TEST(the_last_words_of_a_kernel_that_faults_come_out)
{
    struct outcome outcome;
    variant = _i;
    run_in_child(greet_and_trap, &outcome);
    assert_clean_exit(&outcome);
    assert_output(&outcome, GREETING);
}
END_TEST

/// As AnyDSL's standard library prints: nothing in the file declares `vprintf`.
static void print_from_assembly(void)
{
    static const char source[] =
        "#if FOR_NVCC\n#include <unistd.h>\n#endif\n"
        "__device__ char format[] = \"got %d\\n\";\n"
        "__global__ void k(int *o) {\n"
        "  char *f = format; int n = *o = 7;\n"
        "  asm volatile(\"{\\n.param .b64 a;\\n.param .b64 b;\\n.param .b32 r;\\n\"\n"
        "    \"st.param.b64 [a], %0;\\nst.param.b64 [b], %1;\\n\"\n"
        "    \"call.uni (r), vprintf, (a, b);\\n}\"\n"
        "    :: \"l\"(f), \"l\"(&n) : \"memory\");\n"
        "} // No line ends this comment.";
    stored_by(load_text(source, variant ? "-DFOR_NVCC" : NULL), "k");
}

START_TEST(a_kernel_prints_from_assembly)
{
    struct outcome outcome;
    variant = _i;
    run_in_child(print_from_assembly, &outcome);
    assert_clean_exit(&outcome);
    assert_output(&outcome, "got 7\n");
}
END_TEST

void add_printing_tests(TCase *topic)
{
    tcase_add_loop_test(topic, every_wait_brings_out_what_a_kernel_printed, 0, 2 * WAIT_COUNT);
    tcase_add_loop_test(topic, the_last_words_of_a_kernel_that_faults_come_out, 0, 2);
    tcase_add_loop_test(topic, a_kernel_prints_from_assembly, 0, 2);
}

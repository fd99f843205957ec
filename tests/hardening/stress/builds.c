// Exit and fork while other threads build kernels.
#include "hardening/stress/stress.h"

#include <limits.h>
#include <semaphore.h>
#include <stdio.h>

static uint64_t seed;
static int32_t builder_dev;
static atomic_int builds_begun;
static atomic_bool builds_are_over;

static void *keep_building(void *buffer)
{
    while (!builds_are_over) {
        char value[sizeof "-2147483648"], file[PATH_MAX];
        snprintf(value, sizeof value, "%d", builds_begun++);
        snprintf(file, sizeof file, "fresh.%s", kernel_extension(builder_dev));
        const char *text = storing_kernel(builder_dev, "store", value);
        expect_ok(anydsl_register_file(file, text, strlen(text)));
        struct call call;
        call_init_single(&call, file, "store");
        call_add_pointer(&call, buffer);
        expect_ok(anydsl_enqueue_launch(builder_dev, &call.launch));
        anydsl_synchronize(builder_dev);
    }
    return NULL;
}

static void sleep_a_while(void)
{
    enum { LONG_ENOUGH_MS = 300 };
    sleep_ms(LONG_ENOUGH_MS);
}

/// Compilers that run in the process have destructors. A program's own slow handler gives the other
/// thread time to run into what they leave.
static void exit_while_building(void)
{
    enum { STRIDE_MS = 37, LONGEST_MS = 200 };
    limit_time();
    atexit(sleep_a_while);
    start_thread(keep_building, anydsl_alloc(builder_dev, BUFFER_BYTES));
    while (builds_begun <= (int)(seed % 2))
        sleep_ms(1);
    sleep_ms(seed * STRIDE_MS % LONGEST_MS);
}

static void build_without_caches(void)
{
    const char *folder = enter_scratch_folder();
    setenv("TMPDIR", folder, 1);
    setenv("POCL_CACHE_DIR", folder, 1);
    setenv("POCL_KERNEL_CACHE", "0", 1);
    setenv("ANYDSL_CACHE", "0", 1);
}

START_TEST(exit_while_another_thread_builds_is_clean)
{
    if (!device_is_usable(builder_dev = _i))
        SKIP("the platform has no device");
    build_without_caches();
    const uint64_t first = setting("STRESS_SEED", 1);
    for (seed = first; seed < first + setting("STRESS_REPEATS", 1); seed++)
        assert_child_passes(exit_while_building);
}
END_TEST

/// The child runs the compiler's destructors, which must find none of its locks held.
START_TEST(child_forked_while_another_thread_builds_can_exit)
{
    if (!device_is_usable(builder_dev = _i))
        SKIP("the platform has no device");
    build_without_caches();
    const pthread_t builder = start_thread(keep_building, anydsl_alloc(builder_dev, BUFFER_BYTES));
    // The first build loads the compiler, which may take longer than a fork waits.
    while (builds_begun < 2)
        sleep_ms(1);
    for (uint64_t i = 0; i < 10 * setting("STRESS_REPEATS", 1); i++) {
        sleep_ms(i % 10);
        assert_child_of_load_passes(NULL);
    }
    builds_are_over = true;
    pthread_join(builder, NULL);
}
END_TEST

static pthread_t late_builder;
static sem_t handler_began;

static void *build_when_told(void *buffer)
{
    sem_wait(&handler_began);
    launch_combine(builder_dev, buffer, buffer);
    anydsl_synchronize(builder_dev);
    return NULL;
}

static void join_builder(void)
{
    sem_post(&handler_began);
    pthread_join(late_builder, NULL);
}

static void exit_and_await_a_build(void)
{
    limit_time();
    sem_init(&handler_began, 0, 0);
    void *buffer = new_buffer(builder_dev);
    launch_affine(builder_dev, buffer, 1, 0);
    late_builder = start_thread(build_when_told, buffer);
    atexit(join_builder);
}

START_TEST(handler_may_wait_for_a_thread_that_builds)
{
    if (!device_is_usable(builder_dev = ANYDSL_HSA))
        SKIP("there is no HSA device");
    assert_child_passes(exit_and_await_a_build);
}
END_TEST

void add_build_tests(TCase *topic)
{
    tcase_add_loop_test(topic, exit_while_another_thread_builds_is_clean, ANYDSL_HOST,
                        ANYDSL_HSA + 1);
    tcase_add_loop_test(topic, child_forked_while_another_thread_builds_can_exit, ANYDSL_HOST,
                        ANYDSL_HSA + 1);
    tcase_add_test(topic, handler_may_wait_for_a_thread_that_builds);
}

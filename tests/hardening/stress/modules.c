// Loading and unloading, many times and under other threads' launches.
#include "hardening/stress/stress.h"

#include <linux/seccomp.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

// Pools of marks and signals take a while to reach their size. A leak of one kernel in each round
// is above the slack.
enum {
    MARKER = 0x12345678,
    WARM_UP = 1000,
    BURST = 100,
    SLACK_KIB = 160,
    SLACK_MAPPINGS = 40,
    TEXT_BYTES = 64
};

static const uint32_t one[3] = {1, 1, 1};
static int32_t dev;
static anydsl_artifact_t *artifact;
static const char binary_name[] = "marked.anydsl";

/// False if the platform has no device.
static bool prepare(int32_t platform)
{
    if (!anydsl_device_check_feature_support(dev = platform, "event"))
        return false;
    char source_name[TEXT_BYTES];
    snprintf(source_name, sizeof source_name, "marked.%s", kernel_extension(dev));
    const char *text = storing_kernel(dev, "store", "305419896");
    assert_ok(anydsl_register_file(source_name, text, strlen(text)));
    assert_ok(anydsl_create_artifact(dev, source_name, NULL, &artifact));
    enter_scratch_folder();
    assert_ok(anydsl_save_artifact(artifact, binary_name));
    return true;
}

/// Launches by handle if `function` is set, and else by name.
static anydsl_status_t queue_store(int32_t stream, const anydsl_function_t *function, void *buffer)
{
    struct call call;
    call_init_single(&call, function ? NULL : "replaced", function ? NULL : "store");
    call_add_pointer(&call, buffer);
    call.launch.next = function;
    return anydsl_enqueue_launch(stream, &call.launch);
}

static anydsl_function_t load(anydsl_module_t *module)
{
    anydsl_function_t function = 0;
    expect_ok(anydsl_load_module(dev, &(anydsl_source_t){.name = binary_name}, module));
    expect_ok(anydsl_get_function(*module, "store", &function));
    return function;
}

static void load_run_and_unload(uint32_t round, void *buffer)
{
    (void)round;
    anydsl_module_t module = 0;
    const anydsl_function_t function = load(&module);
    expect_ok(queue_store(dev, &function, buffer));
    expect_ok(anydsl_unload_module(module));
}

/// A diagnostic id makes an artifact another one. There are more of them than a name keeps modules.
static void replace(uint32_t round)
{
    enum { VERSIONS = 16 };
    anydsl_artifact_t changed = *artifact;
    changed.diagnostic_id = (char[]){(char)('a' + round % VERSIONS), '\0'};
    expect_ok(anydsl_load_artifact(dev, &changed, "replaced"));
}

static void replace_and_run(uint32_t round, void *buffer)
{
    replace(round);
    expect_ok(queue_store(dev, NULL, buffer));
}

static void assert_flat(void (*repeat)(uint32_t round, void *buffer))
{
    const uint32_t rounds = (uint32_t)setting("STRESS_LOADS", dev == ANYDSL_HOST ? 10000 : 1000);
    void *buffer = anydsl_alloc(dev, sizeof(uint32_t));
    struct usage before = {0};
    for (uint32_t round = 0; round < WARM_UP + rounds; round++) {
        if (round == WARM_UP)
            before = usage_now();
        repeat(round, buffer);
        if (round % BURST == BURST - 1)
            anydsl_synchronize(dev);
    }
    uint32_t value = 0;
    anydsl_copy(dev, buffer, 0, ANYDSL_HOST, &value, 0, sizeof value);
    ck_assert_uint_eq(value, MARKER);
    anydsl_synchronize(dev);
    const struct usage after = usage_now();
    printf("device %d, %u rounds: %+ld KiB of heap, %+ld KiB resident, %+ld mappings\n", dev,
           rounds, after.heap_kib - before.heap_kib, after.resident_kib - before.resident_kib,
           after.mappings - before.mappings);
    ck_assert_int_le(after.heap_kib, before.heap_kib + SLACK_KIB);
    ck_assert_int_le(after.mappings, before.mappings + SLACK_MAPPINGS);
    ck_assert_int_le(after.descriptors, before.descriptors);
}

START_TEST(loads_and_unloads_take_no_more_memory)
{
    if (!prepare(_i))
        SKIP("the platform has no device");
    assert_flat(load_run_and_unload);
}
END_TEST

START_TEST(replacements_under_one_name_take_no_more_memory)
{
    if (!prepare(_i))
        SKIP("the platform has no device");
    assert_flat(replace_and_run);
}
END_TEST

// ---- Races --------------------------------------------------------------------------------------

static _Atomic anydsl_function_t latest;
static atomic_bool is_over;

static void *keep_launching(void *unused)
{
    const int32_t stream = new_stream(dev);
    uint32_t *buffer = anydsl_alloc(dev, sizeof *buffer);
    for (uint32_t round = 0; !is_over; round++) {
        const anydsl_function_t function = latest;
        const anydsl_status_t status = queue_store(stream, &function, buffer);
        expect(status == ANYDSL_OK || status == ANYDSL_INVALID_HANDLE);
        expect_ok(queue_store(stream, NULL, buffer));
        if (round % BURST == 0) {
            anydsl_synchronize(stream);
            expect(*buffer == MARKER);
        }
    }
    anydsl_synchronize(stream);
    anydsl_release(dev, buffer);
    return unused;
}

START_TEST(launches_race_with_unloading_and_replacing)
{
    enum { ROUNDS = 500, THREADS = 3 };
    ck_assert(prepare(ANYDSL_HOST));
    replace(0);
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        threads[i] = start_thread(keep_launching, NULL);
    for (uint32_t round = 1; round <= ROUNDS; round++) {
        anydsl_module_t module = 0;
        latest = load(&module);
        replace(round);
        assert_ok(anydsl_unload_module(module));
    }
    is_over = true;
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}
END_TEST

// ---- System calls -------------------------------------------------------------------------------

enum { CONFINED_LAUNCHES = 100, CANNOT_CONFINE = -1 };

struct confined {
    anydsl_function_t function;
    anydsl_args_t args;
    int launches;
};

/// In strict mode, the kernel ends a thread that makes any call but read, write and exit.
static void *launch_confined(void *argument)
{
    struct confined *confined = argument;
    anydsl_enqueue_function(dev, confined->function, one, NULL, 0, &confined->args);
    if (prctl(PR_SET_SECCOMP, SECCOMP_MODE_STRICT) != 0) {
        confined->launches = CANNOT_CONFINE;
        return NULL;
    }
    while (confined->launches < CONFINED_LAUNCHES &&
           anydsl_enqueue_function(dev, confined->function, one, NULL, 0, &confined->args) ==
               ANYDSL_OK)
        confined->launches++;
    syscall(SYS_exit, 0);
    return NULL;
}

START_TEST(launch_by_handle_makes_no_system_call)
{
    if (IS_SANITIZED)
        SKIP("a sanitizer makes calls of its own");
    ck_assert(prepare(ANYDSL_HOST));
    uint32_t value = 0;
    struct call call;
    anydsl_module_t module = 0;
    call_init_single(&call, NULL, NULL);
    call_add_pointer(&call, &value);
    struct confined confined = {load(&module), call.launch.args, 0};
    // A stream's thread that sleeps would have to be woken.
    struct gate *gate = gate_close(dev);
    gate_await_arrival(gate);
    pthread_join(start_thread(launch_confined, &confined), NULL);
    if (confined.launches == CANNOT_CONFINE)
        SKIP("this process cannot use seccomp's strict mode");
    ck_assert_int_eq(confined.launches, CONFINED_LAUNCHES);
    gate_open(gate);
    anydsl_synchronize(dev);
    ck_assert_uint_eq(value, MARKER);
}
END_TEST

void add_module_tests(TCase *topic)
{
    tcase_add_test(topic, launches_race_with_unloading_and_replacing);
    tcase_add_test(topic, launch_by_handle_makes_no_system_call);
}

void add_reload_tests(TCase *topic)
{
    tcase_set_timeout(topic, NO_HURRY_S);
    tcase_add_loop_test(topic, loads_and_unloads_take_no_more_memory, 0, ANYDSL_HSA + 1);
    tcase_add_loop_test(topic, replacements_under_one_name_take_no_more_memory, 0, ANYDSL_HSA + 1);
}

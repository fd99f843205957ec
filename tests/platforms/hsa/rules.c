// Each rule of the simulated ROCr is broken here or in packet_rules.c, and must be caught.
#include "platforms/hsa/rules.h"

#include "support/scratch.h"

#include <sys/wait.h>
#include <unistd.h>

hsa_queue_t *queue;
hsa_executable_t executable;
hsa_code_object_reader_t reader;
char *image;
size_t image_size;

static const hsa_signal_t none;

static hsa_executable_t new_executable(void)
{
    hsa_executable_t made;
    assert_hsa(hsa_executable_create_alt(HSA_PROFILE_BASE, HSA_DEFAULT_FLOAT_ROUNDING_MODE_NEAR,
                                         NULL, &made));
    return made;
}

static void set_up(void)
{
    setenv("SIM_HSA_STALL_MS", "1", 1);
    raw_start();
    sim_expect_violations();
    queue = raw_queue(gpu, HSA_QUEUE_TYPE_MULTI);
    image = read_whole_file(CODE_OBJECT_DIR "/v5.hsaco", &image_size);
    assert_hsa(hsa_code_object_reader_create_from_memory(image, image_size, &reader));
    executable = new_executable();
    assert_hsa(hsa_executable_load_agent_code_object(executable, gpu, reader, NULL, NULL));
    assert_hsa(hsa_executable_freeze(executable, NULL));
}

void assert_broken(const char *rule)
{
    const char *broken = sim_take_violation();
    for (; !*broken; broken = sim_take_violation())
        sleep_ms(1);
    ck_assert_str_eq(broken, rule);
}

#define assert_breaks(call, rule)                                                                  \
    do {                                                                                           \
        (void)(call);                                                                              \
        ck_assert_str_eq(sim_take_violation(), rule);                                              \
    } while (0)

static hsa_status_t copy_up(void *to, const void *from, size_t size, hsa_signal_t after,
                            hsa_signal_t done)
{
    return hsa_amd_memory_async_copy(to, gpu, from, cpu, size, after.handle != 0,
                                     after.handle ? &after : NULL, done);
}

START_TEST(calls_need_a_running_rocr_and_leave_nothing)
{
    assert_breaks(hsa_shut_down(), "leak");
    assert_breaks(raw_signal(), "init");
}
END_TEST

START_TEST(child_process_cannot_use_it)
{
    pid_t child = fork();
    if (child == 0) {
        hsa_init();
        _exit(strcmp(sim_take_violation(), "fork") != 0);
    }
    int status = -1;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    ck_assert_int_eq(status, 0);
}
END_TEST

START_TEST(handles_and_queries_are_checked)
{
    uint64_t value[8];
    hsa_queue_t *made;
    hsa_signal_t dead = raw_signal();
    assert_hsa(hsa_signal_destroy(dead));
    assert_breaks(hsa_signal_load_scacquire(dead), "handle");
    assert_breaks(hsa_agent_get_info((hsa_agent_t){1}, HSA_AGENT_INFO_NAME, value), "handle");
    assert_breaks(hsa_amd_memory_pool_free(value), "handle");
    assert_breaks(hsa_agent_get_info(gpu, HSA_AGENT_INFO_NODE, value), "unimplemented");
    assert_breaks(hsa_agent_get_info(cpu, HSA_AGENT_INFO_QUEUE_MAX_SIZE, value), "agent");
    assert_breaks(hsa_queue_create(cpu, 64, 0, NULL, NULL, 0, 0, &made), "agent");
    assert_breaks(hsa_queue_create(gpu, 48, 0, NULL, NULL, 0, 0, &made), "queue-size");
    assert_breaks(hsa_amd_pointer_info(value, &(hsa_amd_pointer_info_t){0}, NULL, NULL, NULL),
                  "pointer-info");
    assert_breaks(hsa_amd_memory_pool_allocate(raw_pool(gpu, COARSE_POOL), 0, 0, &(void *){0}),
                  "pool");
}
END_TEST

START_TEST(signal_in_use_is_neither_reset_nor_destroyed)
{
    hsa_signal_t awaited = raw_signal(), done = raw_signal();
    sim_hsa_hold(true);
    raw_submit(queue, raw_barrier(awaited, done));
    hsa_signal_store_screlease(awaited, 0);
    assert_breaks(hsa_signal_store_screlease(awaited, 1), "signal-reuse");
    assert_breaks(hsa_signal_destroy(awaited), "signal-reuse");
    assert_breaks(hsa_signal_silent_store_screlease(done, 1), "signal-reuse");
    assert_breaks(raw_submit(queue, raw_barrier(none, done)), "signal-reuse");
    assert_breaks(hsa_queue_destroy(queue), "lifetime");
}
END_TEST

static bool never_called(hsa_signal_value_t value, void *unused)
{
    (void)value, (void)unused;
    abort();
}

START_TEST(interrupts_are_scarce_and_sleeping_needs_them)
{
    setenv("SIM_HSA_INTERRUPTS", "0", 1);
    hsa_signal_t signal;
    ck_assert_int_eq(hsa_amd_signal_create(1, 0, NULL, 0, &signal),
                     HSA_STATUS_ERROR_OUT_OF_RESOURCES);
    assert_hsa(hsa_amd_signal_create(1, 0, NULL, HSA_AMD_SIGNAL_AMD_GPU_ONLY, &signal));
    const hsa_signal_condition_t below = HSA_SIGNAL_CONDITION_LT;
    assert_breaks(hsa_amd_signal_async_handler(signal, below, 1, never_called, NULL), "gpu-only");
    assert_breaks(hsa_signal_wait_scacquire(signal, below, 1, 1, HSA_WAIT_STATE_BLOCKED),
                  "gpu-only");
}
END_TEST

START_TEST(timestamps_need_profiling_completion_and_the_right_agent)
{
    hsa_amd_profiling_dispatch_time_t garbage, first, second;
    assert_hsa(hsa_amd_profiling_get_dispatch_time(gpu, raw_finish(queue), &garbage));
    assert_hsa(hsa_amd_profiling_set_profiler_enabled(queue, 1));
    hsa_signal_t done = raw_finish(queue);
    assert_hsa(hsa_amd_profiling_get_dispatch_time(gpu, done, &first));
    assert_hsa(hsa_amd_profiling_get_dispatch_time(gpu, done, &second));
    ck_assert(garbage.end <= UINT32_MAX && first.end > UINT32_MAX && second.end != first.end);
    assert_breaks(hsa_amd_profiling_get_dispatch_time(other_gpu, done, &first), "timestamp");
    assert_breaks(hsa_amd_profiling_get_dispatch_time(gpu, raw_signal(), &first), "timestamp");
}
END_TEST

START_TEST(copies_need_access_agents_and_bytes)
{
    char pageable[16], *device = raw_alloc(gpu, COARSE_POOL), *pinned = raw_shared(FINE_POOL);
    hsa_signal_t done = raw_signal();
    assert_breaks(copy_up(device, pageable, 16, none, done), "access");
    assert_breaks(copy_up(device, raw_alloc(cpu, FINE_POOL), 16, none, done), "access");
    assert_breaks(copy_up(device + 1, pinned, RAW_BYTES, none, done), "access");
    assert_breaks(copy_up(pinned, device, 16, none, done), "agent");
    assert_breaks(copy_up(device, pinned, 0, none, done), "empty-copy");
    assert_breaks(hsa_amd_agents_allow_access(1, &cpu, NULL, device), "access");

    assert_hsa(hsa_amd_agents_allow_access(1, &other_gpu, NULL, pinned));
    assert_breaks(copy_up(device, pinned, 16, none, done), "access");
}
END_TEST

static hsa_status_t copy_two_rows(hsa_pitched_ptr_t to, hsa_amd_copy_direction_t direction)
{
    const hsa_pitched_ptr_t from = {raw_shared(FINE_POOL), 8, 0};
    const hsa_dim3_t origin = {0};
    return hsa_amd_memory_async_copy_rect(&to, &origin, &from, &origin, &(hsa_dim3_t){8, 2, 1}, gpu,
                                          direction, 0, NULL, raw_signal());
}

START_TEST(rows_and_fills_need_whole_words)
{
    char *device = raw_alloc(gpu, COARSE_POOL);
    assert_breaks(copy_two_rows((hsa_pitched_ptr_t){device + 1, 8, 0}, hsaHostToDevice), "pitch");
    assert_breaks(copy_two_rows((hsa_pitched_ptr_t){device, 10, 0}, hsaHostToDevice), "pitch");
    assert_breaks(copy_two_rows((hsa_pitched_ptr_t){device, 4, 0}, hsaHostToDevice), "pitch");
    assert_breaks(copy_two_rows((hsa_pitched_ptr_t){device, RAW_BYTES, 0}, hsaHostToDevice),
                  "access");
    assert_breaks(copy_two_rows((hsa_pitched_ptr_t){device, 8, 0}, hsaDeviceToHost), "agent");
    assert_breaks(hsa_amd_memory_fill(device + 2, 0, 1), "alignment");
    assert_breaks(hsa_amd_memory_fill(device, 0, RAW_BYTES), "access");
}
END_TEST

START_TEST(memory_outlives_its_copy)
{
    void *device = raw_alloc(gpu, COARSE_POOL);
    hsa_signal_t done = raw_signal();
    sim_hsa_hold(true);
    assert_hsa(copy_up(device, raw_shared(FINE_POOL), 16, none, done));
    assert_hsa(hsa_amd_memory_pool_free(device));
    sim_hsa_hold(false);
    ck_assert_int_lt(raw_wait(done), 0);
    assert_broken("access");
}
END_TEST

START_TEST(copy_is_not_ordered_with_a_queue)
{
    void *device = raw_alloc(gpu, COARSE_POOL);
    sim_hsa_hold(true);
    raw_submit(queue, dispatch_of("put.kd", device, 1));
    assert_hsa(copy_up(device, raw_shared(FINE_POOL), 16, none, raw_signal()));
    sim_hsa_hold(false);
    assert_broken("race");
}
END_TEST

START_TEST(copy_waits_for_nothing)
{
    char *device = raw_alloc(gpu, COARSE_POOL), *pinned = raw_shared(FINE_POOL);
    assert_breaks(copy_up(device, pinned, 16, raw_signal(), raw_signal()), "waiting-copy");
}
END_TEST

START_TEST(packet_cannot_wait_for_a_later_one)
{
    hsa_signal_t later = raw_signal();
    sim_hsa_hold(true);
    raw_submit(queue, raw_barrier(later, none));
    raw_submit(queue, raw_barrier(none, later));
    sim_hsa_hold(false);
    assert_broken("deadlock");
}
END_TEST

START_TEST(loading_follows_its_order)
{
    hsa_executable_symbol_t symbol;
    assert_breaks(hsa_executable_create_alt(HSA_PROFILE_BASE,
                                            HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT, NULL,
                                            &(hsa_executable_t){0}),
                  "executable");
    assert_breaks(hsa_executable_get_symbol_by_name(new_executable(), "put.kd", &gpu, &symbol),
                  "freeze");
    assert_breaks(hsa_executable_load_agent_code_object(executable, gpu, reader, NULL, NULL),
                  "freeze");
    ck_assert_int_eq(hsa_executable_get_symbol_by_name(executable, "put", &gpu, &symbol),
                     HSA_STATUS_ERROR_INVALID_SYMBOL_NAME);
    ck_assert_int_eq(
        hsa_executable_load_agent_code_object(new_executable(), other_gpu, reader, NULL, NULL),
        HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS);
    assert_breaks(hsa_code_object_reader_destroy(reader), "lifetime");

    hsa_code_object_reader_t half;
    assert_hsa(hsa_code_object_reader_create_from_memory(image, image_size / 2, &half));
    assert_breaks(hsa_executable_load_agent_code_object(new_executable(), gpu, half, NULL, NULL),
                  "code-object");
    image[image_size - 1] ^= 1;
    assert_breaks(hsa_executable_get_symbol_by_name(executable, "put.kd", &gpu, &symbol),
                  "lifetime");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("simulated ROCr");
    TCase *rules = add_case(suite, "rules");
    tcase_add_checked_fixture(rules, set_up, NULL);
    tcase_add_test(rules, calls_need_a_running_rocr_and_leave_nothing);
    tcase_add_test(rules, child_process_cannot_use_it);
    tcase_add_test(rules, handles_and_queries_are_checked);
    tcase_add_test(rules, signal_in_use_is_neither_reset_nor_destroyed);
    tcase_add_test(rules, interrupts_are_scarce_and_sleeping_needs_them);
    tcase_add_test(rules, timestamps_need_profiling_completion_and_the_right_agent);
    tcase_add_test(rules, copies_need_access_agents_and_bytes);
    tcase_add_test(rules, rows_and_fills_need_whole_words);
    tcase_add_test(rules, memory_outlives_its_copy);
    tcase_add_test(rules, copy_is_not_ordered_with_a_queue);
    tcase_add_test(rules, copy_waits_for_nothing);
    tcase_add_test(rules, packet_cannot_wait_for_a_later_one);
    tcase_add_test(rules, loading_follows_its_order);
    add_packet_tests(rules);
    return suite;
}

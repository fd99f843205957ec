// The simulator's rules for rings and packets.
#include "platforms/hsa/rules.h"

// After a pointer and a 32-bit value, as version 5 lays them out.
struct arguments {
    void *pointer;
    uint32_t value, padding;
    uint32_t block_counts[3];
    uint16_t group_sizes[3];
    uint8_t zeros[46];
    uint16_t dimensions;
};

static const hsa_signal_t none;

static uint64_t symbol_info(hsa_executable_symbol_t symbol, hsa_executable_symbol_info_t attribute)
{
    uint64_t value = 0;
    assert_hsa(hsa_executable_symbol_get_info(symbol, attribute, &value));
    return value;
}

union raw_packet dispatch_of(const char *name, void *pointer, uint32_t value)
{
    hsa_executable_symbol_t symbol;
    assert_hsa(hsa_executable_get_symbol_by_name(executable, name, &gpu, &symbol));
    struct arguments *arguments = raw_shared(KERNARG_POOL);
    *arguments = (struct arguments){pointer, value, 0, {1, 1, 1}, {1, 1, 1}, {0}, 1};
    return (union raw_packet){
        .dispatch = {
            .header = raw_header(HSA_PACKET_TYPE_KERNEL_DISPATCH),
            .setup = 1,
            .workgroup_size_x = 1,
            .workgroup_size_y = 1,
            .workgroup_size_z = 1,
            .grid_size_x = 1,
            .grid_size_y = 1,
            .grid_size_z = 1,
            .private_segment_size =
                symbol_info(symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_PRIVATE_SEGMENT_SIZE),
            .group_segment_size =
                symbol_info(symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_GROUP_SEGMENT_SIZE),
            .kernel_object = symbol_info(symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT),
            .kernarg_address = arguments,
        }};
}

START_TEST(correct_packet_runs_after_its_doorbell_and_breaks_no_rule)
{
    uint32_t *out = raw_shared(FINE_POOL);
    uint64_t index = raw_write(queue, dispatch_of("put.kd", out, 42));
    sleep_ms(5);
    ck_assert_uint_eq(hsa_queue_load_read_index_scacquire(queue), 0);
    hsa_signal_store_screlease(queue->doorbell_signal, (int64_t)index);
    raw_finish(queue);
    ck_assert_uint_eq(*out, 42);
    ck_assert_str_eq(sim_take_violation(), "");
}
END_TEST

#define SPOILED(test, kernel, change, rule)                                                        \
    START_TEST(test)                                                                               \
    {                                                                                              \
        union raw_packet whole = dispatch_of(kernel, raw_shared(FINE_POOL), 0);                    \
        hsa_kernel_dispatch_packet_t *packet = &whole.dispatch;                                    \
        packet->completion_signal = raw_signal();                                                  \
        (change);                                                                                  \
        raw_submit(queue, whole);                                                                  \
        assert_broken(rule);                                                                       \
    }                                                                                              \
    END_TEST

#define AGENT_SCOPE(name)                                                                          \
    packet->header ^= (HSA_FENCE_SCOPE_SYSTEM ^ HSA_FENCE_SCOPE_AGENT) << HSA_PACKET_HEADER_##name

#define SPOILED_PACKETS(X)                                                                         \
    X(reserved_field, "put.kd", packet->reserved2 = 1, "packet")                                   \
    X(no_barrier_bit, "put.kd", packet->header ^= 1 << HSA_PACKET_HEADER_BARRIER, "barrier-bit")   \
    X(no_acquire, "put.kd", AGENT_SCOPE(SCACQUIRE_FENCE_SCOPE), "fence")                           \
    X(no_release, "put.kd", AGENT_SCOPE(SCRELEASE_FENCE_SCOPE), "fence")                           \
    X(no_dimensions, "put.kd", packet->setup = 0, "grid")                                          \
    X(unused_dimension, "put.kd", packet->grid_size_y = 2, "grid")                                 \
    X(grid_in_blocks, "put.kd", packet->workgroup_size_x = 64, "grid")                             \
    X(huge_group, "put.kd", packet->grid_size_x = packet->workgroup_size_x = 2048, "grid")         \
    X(no_static_lds, "both_shared.kd", packet->group_segment_size = 0, "segment")                  \
    X(no_dynamic_lds, "both_shared.kd", (void)0, "unhandled")                                      \
    X(no_dynamic_stack, "recurse.kd", (void)0, "segment")                                          \
    X(no_kernel, "put.kd", packet->kernel_object = 0, "handle")                                    \
    X(destroyed_kernel, "put.kd", hsa_executable_destroy(executable), "lifetime")                  \
    X(other_agent, "put.kd", queue = raw_queue(other_gpu, HSA_QUEUE_TYPE_MULTI), "agent")          \
    X(wrong_pool, "put.kd", packet->kernarg_address = raw_shared(FINE_POOL), "kernarg")            \
    X(no_access, "put.kd", packet->kernarg_address = raw_alloc(cpu, KERNARG_POOL), "kernarg")      \
    X(misaligned, "put.kd", packet->kernarg_address = (char *)packet->kernarg_address + 8,         \
      "kernarg")                                                                                   \
    X(zeroed_hidden, "show_hidden.kd", packet->kernarg_address = raw_shared(KERNARG_POOL),         \
      "hidden")                                                                                    \
    X(trap_without_callback, "trap.kd", (void)0, "unhandled")

SPOILED_PACKETS(SPOILED)

START_TEST(argument_block_stays_until_the_kernel_ends)
{
    union raw_packet packet = dispatch_of("put.kd", raw_shared(FINE_POOL), 1);
    sim_hsa_hold(true);
    raw_submit(queue, packet);
    ((struct arguments *)packet.dispatch.kernarg_address)->value = 2;
    sim_hsa_hold(false);
    assert_broken("kernarg");
}
END_TEST

START_TEST(doorbell_names_the_written_packet)
{
    uint64_t index = raw_write(queue, raw_barrier(none, none));
    hsa_signal_store_screlease(queue->doorbell_signal, (int64_t)index + 1);
    assert_broken("doorbell");
    index = hsa_queue_add_write_index_relaxed(queue, 1);
    hsa_signal_store_screlease(queue->doorbell_signal, (int64_t)index);
    assert_broken("doorbell");
}
END_TEST

START_TEST(doorbell_of_a_single_queue_rises)
{
    hsa_queue_t *single = raw_queue(gpu, HSA_QUEUE_TYPE_SINGLE);
    uint64_t first = raw_write(single, raw_barrier(none, none));
    raw_submit(single, raw_barrier(none, none));
    hsa_signal_store_screlease(single->doorbell_signal, (int64_t)first);
    assert_broken("doorbell");
}
END_TEST

START_TEST(reserved_slot_is_filled)
{
    hsa_queue_add_write_index_relaxed(queue, 1);
    raw_submit(queue, raw_barrier(none, none));
    assert_broken("stall");
}
END_TEST

START_TEST(full_ring_is_not_written)
{
    sim_hsa_hold(true);
    for (uint32_t i = 0; i <= queue->size; i++)
        raw_submit(queue, raw_barrier(none, none));
    assert_broken("overrun");
}
END_TEST

START_TEST(read_index_passes_a_running_kernel_whose_packet_stays)
{
    uint32_t *flag = raw_shared(FINE_POOL);
    raw_submit(queue, dispatch_of("spin.kd", flag, 0));
    while (hsa_queue_load_read_index_scacquire(queue) == 0)
        sleep_ms(1);
    for (uint32_t i = 0; i < queue->size; i++)
        raw_submit(queue, raw_barrier(none, none));
    __atomic_store_n(flag, 1, __ATOMIC_RELEASE);
    assert_broken("overrun");
}
END_TEST

START_TEST(queues_are_not_ordered_with_each_other)
{
    void *device = raw_alloc(gpu, COARSE_POOL);
    raw_submit(queue, dispatch_of("put.kd", device, 1));
    raw_submit(raw_queue(gpu, HSA_QUEUE_TYPE_MULTI), dispatch_of("put.kd", device, 2));
    assert_broken("race");
}
END_TEST

START_TEST(barrier_cannot_wait_for_a_packet_behind_it)
{
    hsa_signal_t later = raw_signal();
    raw_submit(queue, raw_barrier(later, none));
    raw_submit(queue, raw_barrier(none, later));
    assert_broken("deadlock");
}
END_TEST

void add_packet_tests(TCase *rules)
{
    tcase_add_test(rules, correct_packet_runs_after_its_doorbell_and_breaks_no_rule);
#define ADD(test, ...) tcase_add_test(rules, test);
    SPOILED_PACKETS(ADD)
    tcase_add_test(rules, argument_block_stays_until_the_kernel_ends);
    tcase_add_test(rules, doorbell_names_the_written_packet);
    tcase_add_test(rules, doorbell_of_a_single_queue_rises);
    tcase_add_test(rules, reserved_slot_is_filled);
    tcase_add_test(rules, full_ring_is_not_written);
    tcase_add_test(rules, read_index_passes_a_running_kernel_whose_packet_stays);
    tcase_add_test(rules, queues_are_not_ordered_with_each_other);
    tcase_add_test(rules, barrier_cannot_wait_for_a_packet_behind_it);
}

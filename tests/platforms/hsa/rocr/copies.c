// ROCr has a few queues for all copies of a GPU, and loads code through one of them. A copy that
// waited there would hold up the others, and ROCr spins for as long as such a queue is full.
#include "platforms/hsa/rocr/suite.h"

#include "base/numbers.h"

enum end { DEVICE, PEER, PINNED, PAGEABLE };

// From 1 MiB on, a copy within a GPU takes 2 of 64 packets; other copies take 100 bytes of 1 MiB.
// Without SDMA, all are of the first kind.
static const struct {
    enum end from, to;
    int64_t size;
    int count;
    const char *sdma;
} routes[] = {
    {DEVICE, DEVICE, MIB, 40, "1"},  {DEVICE, PINNED, 64, 40, "1"},
    {DEVICE, PINNED, 64, 80, "0"},   {PINNED, DEVICE, 64, 80, "0"},
    {PEER, DEVICE, 64, 80, "0"},     {DEVICE, PAGEABLE, 5 * MIB, 15, "0"},
    {PAGEABLE, DEVICE, 64, 80, "0"},
};

static void *new_end(enum end end, int64_t size)
{
    if (end == PINNED)
        return anydsl_alloc_host(GPU, size);
    return anydsl_alloc(end == PAGEABLE ? ANYDSL_HOST : end == PEER ? OTHER_GPU : GPU, size);
}

static int32_t id_of(enum end end, int32_t stream)
{
    return end == DEVICE ? stream : end == PEER ? OTHER_GPU : ANYDSL_HOST;
}

static uint32_t first_word(int32_t dev, const void *memory)
{
    uint32_t word = 0;
    anydsl_copy(dev, memory, 0, ANYDSL_HOST, &word, 0, sizeof word);
    return word;
}

/// Queues a route's copies behind a kernel that spins, and then maybe traps. Gives the target.
static void *queue_behind(int route, int32_t stream, uint32_t **flag, bool traps)
{
    const enum end from = routes[route].from, to = routes[route].to;
    const int64_t size = routes[route].size;
    void *source = new_end(from, size), *target = new_end(to, size);
    anydsl_copy(ANYDSL_HOST, &(uint32_t){7}, 0, id_of(from, stream), source, 0, sizeof(uint32_t));
    *flag = start_spinning(stream);
    if (traps)
        assert_ok(launch_trap(stream));
    for (int i = 0; i < routes[route].count; i++)
        anydsl_copy_async(id_of(from, stream), source, 0, id_of(to, stream), target, 0, size);
    return target;
}

START_TEST(waiting_copies_hold_up_neither_the_caller_nor_other_streams_nor_loading)
{
    setenv("HSA_ENABLE_SDMA", routes[_i].sdma, 1);
    int32_t stream = new_stream(GPU), other = new_stream(GPU);
    uint32_t *flag = NULL;
    void *target = queue_behind(_i, stream, &flag, false);
    assert_device_works(other);
    stop_spinning(flag);
    anydsl_synchronize(stream);
    ck_assert_uint_eq(first_word(id_of(routes[_i].to, stream), target), 7);
}
END_TEST

START_TEST(copies_behind_a_trap_end_in_an_error_and_spare_the_peer)
{
    setenv("HSA_ENABLE_SDMA", routes[_i].sdma, 1);
    int32_t stream = new_stream(GPU);
    uint32_t *flag = NULL;
    queue_behind(_i, stream, &flag, true);
    stop_spinning(flag);
    capture_errors();
    assert_reports(anydsl_synchronize(stream), ANYDSL_DEVICE_LOST, "stopped a queue");
    assert_device_works(new_stream(OTHER_GPU));
}
END_TEST

// ROCr has one kernel for ends that are aligned alike, and another for the rest.
START_TEST(large_copy_within_a_gpu_moves_its_bytes_and_no_others)
{
    enum { SIZE = MIB + 3, ROOM = SIZE + 8 };
    static unsigned char bytes[ROOM], result[ROOM];
    for (size_t i = 0; i < ROOM; i++)
        bytes[i] = (unsigned char)(i % 251 + 1);
    void *source = anydsl_alloc(GPU, ROOM), *target = anydsl_alloc(GPU, ROOM);
    anydsl_copy(ANYDSL_HOST, bytes, 0, GPU, source, 0, ROOM);
    anydsl_copy(ANYDSL_HOST, result, 0, GPU, target, 0, ROOM);
    anydsl_copy(GPU, source, _i, GPU, target, 1, SIZE);
    anydsl_copy(GPU, target, 0, ANYDSL_HOST, result, 0, ROOM);
    ck_assert(memcmp(result + 1, bytes + _i, SIZE) == 0 && !result[0] && !result[SIZE + 1]);
}
END_TEST

void add_copy_tests(TCase *topic)
{
    tcase_add_loop_test(topic,
                        waiting_copies_hold_up_neither_the_caller_nor_other_streams_nor_loading, 0,
                        COUNT_OF(routes));
    tcase_add_loop_test(topic, copies_behind_a_trap_end_in_an_error_and_spare_the_peer, 0,
                        COUNT_OF(routes));
    tcase_add_loop_test(topic, large_copy_within_a_gpu_moves_its_bytes_and_no_others, 0, 2);
}

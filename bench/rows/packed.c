// Packed calls, against a one-block CPU kernel that does the same with the same arguments.
// The files have absolute names: a relative one costs both a system call, which hides the rest.
#include "bench.h"
#include "tiny.h"

struct burst {
    const char *function; // NULL for the kernel.
    uint32_t *total;
    uint64_t calls;
};

static void call_add(const char *function, uint32_t *total, uint32_t amount)
{
    static const int32_t codes[] = {ANYDSL_PACKED_HANDLE, ANYDSL_PACKED_INT, ANYDSL_PACKED_INT};
    const anydsl_value_t args[] = {{.p = total}, {.i = amount}, {.i = TINY_FACTOR}};
    REQUIRE_OK(anydsl_call_packed(ANYDSL_HOST, KERNEL_FOLDER "/packed.c", function, args, codes, 3,
                                  NULL, NULL));
}

static void repeat_burst(void *context, uint64_t repetitions)
{
    struct burst *burst = context;
    for (; repetitions > 0; repetitions--) {
        for (size_t i = bench_size(TINY_BURST, 10); i > 0; i--) {
            if (burst->function)
                call_add(burst->function, burst->total, (uint32_t)burst->calls++);
            else
                launch_add(ANYDSL_HOST, KERNEL_FOLDER "/host.c", burst->total,
                           (uint32_t)burst->calls++);
        }
        anydsl_synchronize(ANYDSL_HOST);
    }
}

static double measure_burst(const void *work, const void *function)
{
    (void)work;
    struct burst burst = {function, bench_alloc(sizeof(uint32_t)), 0};
    uint64_t bursts = 0;
    double cost = bench_time(repeat_burst, &burst, &bursts);
    REQUIRE(*burst.total == expected_total(burst.calls));
    free(burst.total);
    return cost * (double)bursts / (double)burst.calls;
}

static const struct row rows[] = {
    {"packed/burst", "Packed call in a burst", .limit = 1,
     .contenders = {{"ours", measure_burst, "add"}, {"CPU kernel", measure_burst, NULL}}},
    {"packed/ffi-burst", "tvm-ffi call in a burst", .limit = 1,
     .contenders = {{"ours", measure_burst, "add_ffi"}, {"CPU kernel", measure_burst, NULL}}},
};
BENCH_ROWS(rows)

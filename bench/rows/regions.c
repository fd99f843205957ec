// Fills and strided copies, beside libc and hand-written OpenCL.
#include "bench.h"
#include "peers/peers.h"

#include <anydsl_runtime.h>
#include <stdlib.h>
#include <string.h>

// Each array is a square of words.
enum { SIDE = 4096, SMOKE_SIDE = 64, WORD = sizeof(uint32_t) };

// ---- Contenders ---------------------------------------------------------------------------------

static int32_t dev;

static void *create_ours(const void *bytes, size_t size)
{
    void *array = anydsl_alloc(dev, (int64_t)size);
    anydsl_copy(ANYDSL_HOST, bytes, 0, dev, array, 0, (int64_t)size);
    return array;
}

static void fill_ours(void *array, size_t size, uint32_t word)
{
    REQUIRE_OK(anydsl_enqueue_fill(dev, array, 0, (int64_t)size, &word, sizeof word));
}

static void copy_ours(void *to, void *from, size_t width, size_t rows, size_t pitch)
{
    REQUIRE_OK(anydsl_enqueue_copy_3d(&(anydsl_region_t){dev, from, 0, (int64_t)pitch, 0},
                                      &(anydsl_region_t){dev, to, 0, (int64_t)pitch, 0},
                                      (int64_t[]){(int64_t)width, (int64_t)rows, 1}));
}

static void finish_ours(void)
{
    anydsl_synchronize(dev);
}

static void read_ours(void *bytes, void *array, size_t size)
{
    anydsl_copy(dev, array, 0, ANYDSL_HOST, bytes, 0, (int64_t)size);
}

static const struct mover *open_our_host(void)
{
    static const struct mover mover = {create_ours, fill_ours, copy_ours, finish_ours, read_ours};
    return &mover;
}

static const struct mover *open_our_opencl(void)
{
    if (anydsl_device_count(ANYDSL_OPENCL) == 0)
        bench_skip("there is no OpenCL device");
    dev = ANYDSL_OPENCL;
    return open_our_host();
}

/// For other words, which `memset` cannot write, it is still the time to beat.
static void fill_libc(void *array, size_t size, uint32_t word)
{
    memset(array, (int)(word & UINT8_MAX), size);
    bench_keep(array);
}

static void copy_libc(void *to, void *from, size_t width, size_t rows, size_t pitch)
{
    for (size_t row = 0; row < rows; row++)
        memcpy((char *)to + row * pitch, (char *)from + row * pitch, width);
    bench_keep(to);
}

static void finish_libc(void)
{
}

/// On the same kind of memory as ours.
static const struct mover *open_libc(void)
{
    static const struct mover mover = {create_ours, fill_libc, copy_libc, finish_libc, read_ours};
    return &mover;
}

// ---- Work ---------------------------------------------------------------------------------------

struct work {
    size_t columns; // Of a copy, or 0 for a fill.
    uint32_t word;
    uint32_t burst; // How many are queued before a wait.
};

struct trial {
    const struct work *work;
    const struct mover *mover;
    size_t side, columns;
    void *to, *from;
};

static void repeat(void *context, uint64_t repetitions)
{
    const struct trial *trial = context;
    const size_t pitch = trial->side * WORD;
    for (uint64_t i = 0; i < repetitions; i++) {
        for (uint32_t j = 0; j < trial->work->burst; j++) {
            if (trial->columns > 0)
                trial->mover->copy(trial->to, trial->from, trial->columns * WORD, trial->side,
                                   pitch);
            else
                trial->mover->fill(trial->to, trial->side * pitch, trial->work->word);
        }
        trial->mover->finish();
    }
}

static double measure(const void *data, const void *variant)
{
    mover_opener *open = (mover_opener *)variant;
    if (!open)
        peer_missing("OpenCL");
    const struct work *work = data;
    const size_t side = bench_size(SIDE, SMOKE_SIDE);
    const size_t count = side * side;
    struct trial trial = {work, open(), side, work->columns % (side - 1), NULL, NULL};
    uint32_t *words = bench_alloc(count * WORD);
    trial.to = trial.mover->create(words, count * WORD);
    for (size_t i = 0; i < count; i++)
        words[i] = (uint32_t)i + 1;
    trial.from = trial.mover->create(words, count * WORD);

    const double cost = bench_time(repeat, &trial, NULL) / work->burst;
    trial.mover->read(words, trial.to, count * WORD);
    const uint32_t filled = open == open_libc ? (work->word & UINT8_MAX) * 0x01010101 : work->word;
    for (size_t i = 0; i < count; i++)
        REQUIRE(words[i] == (trial.columns == 0 ? filled : i % side < trial.columns ? i + 1 : 0));
    free(words);
    return cost;
}

static const struct work fill_bytes = {.word = 0x07070707, .burst = 1};
static const struct work fill_words = {.word = 0x3f800001, .burst = 1};
static const struct work half = {.columns = SIDE / 2, .burst = 1};
static const struct work halo = {.columns = 2, .burst = 100};

#define HOST_ROW(id, what, task, peer)                                                             \
    {                                                                                              \
        .name = "regions/host-" id, .title = what " on the host", .limit = 1.05, .work = &(task),  \
        .contenders = {                                                                            \
            {"ours", measure, (void *)open_our_host},                                              \
            {peer, measure, (void *)open_libc}                                                     \
        }                                                                                          \
    }
#define OPENCL_ROW(id, what, task)                                                                 \
    {                                                                                              \
        .name = "regions/opencl-" id, .title = what " on OpenCL", .limit = 1.05, .work = &(task),  \
        .contenders = {                                                                            \
            {"ours", measure, (void *)open_our_opencl},                                            \
            {"hand-written", measure, (void *)open_raw_opencl_mover}                               \
        }                                                                                          \
    }

static const struct row rows[] = {
    HOST_ROW("bytes", "Fill 64 MiB with a byte", fill_bytes, "memset"),
    HOST_ROW("fill", "Fill 64 MiB with a word", fill_words, "memset"),
    HOST_ROW("copy", "Copy half of each of 4096 rows", half, "memcpy loop"),
    HOST_ROW("halo", "Copy 8 bytes of each of 4096 rows, in a burst", halo, "memcpy loop"),
    OPENCL_ROW("fill", "Fill 64 MiB with a word", fill_words),
    OPENCL_ROW("copy", "Copy half of each of 4096 rows", half),
    OPENCL_ROW("halo", "Copy 8 bytes of each of 4096 rows, in a burst", halo),
};
BENCH_ROWS(rows)

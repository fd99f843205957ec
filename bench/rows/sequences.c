// Sequences on the CPU and on OpenCL: fused against unfused, and replayed against issued.
#include "bench.h"
#include "tiny.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
    STAGES = 4,
    HOST_BLOCK = 4096, // Several pages, which lets the prefetcher get going.
    DEVICE_BLOCK = 1024,
    LEVELS = 40,
    COLUMN_BLOCK = 240, // An odd number of cache lines, so that levels fall into different sets.
    SOLVER_FIELDS = 6,
    TINY_LAUNCHES = 100,
    TRIAL_REPLAYS = 26, // Enough for the runtime to choose a form.
    READ_WRITE = ANYDSL_READ | ANYDSL_WRITE,
};

struct trial {
    int32_t dev;
    anydsl_sequence_t sequence;
    size_t items;
    uint32_t lanes; // Columns for each work item.
    uint64_t runs;
    void *total;        // Of the tiny kernel.
    const char *fusion; // The value of ANYDSL_FUSION.
};

struct work {
    int32_t dev;
    double (*measure)(struct trial *trial);
};

static int64_t bytes_of(const struct trial *trial)
{
    return (int64_t)(trial->items * sizeof(float));
}

static void *new_field(const struct trial *trial, float value)
{
    float *values = bench_alloc((size_t)bytes_of(trial));
    for (size_t i = 0; i < trial->items; i++)
        values[i] = value;
    void *field = anydsl_alloc(trial->dev, bytes_of(trial));
    REQUIRE(field);
    anydsl_copy(ANYDSL_HOST, values, 0, trial->dev, field, 0, bytes_of(trial));
    free(values);
    return field;
}

static void require_items(const struct trial *trial, const void *field, size_t first, size_t count,
                          float expected)
{
    float *values = bench_alloc(count * sizeof *values);
    anydsl_copy(trial->dev, field, (int64_t)(first * sizeof *values), ANYDSL_HOST, values, 0,
                (int64_t)(count * sizeof *values));
    for (size_t i = 0; i < count; i++)
        REQUIRE(fabsf(values[i] - expected) < 1e-4F);
    free(values);
}

/// Appends a kernel that takes `count` fields, after the number of levels if it walks columns.
static void append(const struct trial *trial, const char *stem, const char *name,
                   anydsl_loop_order_t order, void **fields, const uint32_t *modes, uint32_t count)
{
    const uint32_t first = order != ANYDSL_K_PARALLEL;
    uint32_t levels = LEVELS;
    void *data[1 + SOLVER_FIELDS] = {&levels};
    uint32_t sizes[1 + SOLVER_FIELDS] = {sizeof levels};
    uint8_t kinds[1 + SOLVER_FIELDS] = {ANYDSL_ARG_VALUE};
    anydsl_access_t accesses[SOLVER_FIELDS];
    for (uint32_t i = 0; i < count; i++) {
        data[first + i] = &fields[i];
        sizes[first + i] = sizeof(void *);
        kinds[first + i] = ANYDSL_ARG_POINTER;
        accesses[i] =
            (anydsl_access_t){.arg = first + i, .mode = modes[i], .bytes = bytes_of(trial)};
        accesses[i].lo[2] = -(order == ANYDSL_K_FORWARD);
        accesses[i].hi[2] = order == ANYDSL_K_BACKWARD;
    }
    const uint32_t block = trial->dev == ANYDSL_HOST ? HOST_BLOCK : DEVICE_BLOCK;
    char file[128];
    snprintf(file, sizeof file, "%s.%s", stem, trial->dev == ANYDSL_HOST ? "c" : "cl");
    const anydsl_launch_t launch = {
        .file = file,
        .name = name,
        .grid = {(uint32_t)(first ? trial->items / LEVELS / trial->lanes : trial->items), 1, 1},
        .block = {first ? COLUMN_BLOCK / trial->lanes : block, 1, 1},
        .args = {.data = data, .sizes = sizes, .kinds = kinds, .count = first + count}};
    REQUIRE_OK(anydsl_append_launch(trial->sequence, &launch, order, accesses, count));
}

static void repeat_replay(void *context, uint64_t repetitions)
{
    const struct trial *trial = context;
    for (uint64_t i = 0; i < repetitions; i++) {
        REQUIRE_OK(anydsl_enqueue_sequence(trial->dev, trial->sequence));
        anydsl_synchronize(trial->dev);
    }
}

static bool is_ours(const struct trial *trial)
{
    return strcmp(trial->fusion, "1") == 0;
}

/// Times `launches` that may all be fused.
static double time_replay(struct trial *trial, uint32_t launches)
{
    uint32_t last_group = 0;
    const char *why = NULL;
    REQUIRE_OK(anydsl_explain_sequence(trial->sequence, launches - 1, &last_group, &why));
    if (is_ours(trial)) {
        REQUIRE(!why || strstr(why, "slower fused"));
        trial->runs = bench_size(TRIAL_REPLAYS, 1);
        repeat_replay(trial, trial->runs);
    } else {
        REQUIRE(last_group == (*trial->fusion == '0' ? launches - 1 : 0));
    }
    return bench_time(repeat_replay, trial, &trial->runs);
}

static double measure_in_place(struct trial *trial)
{
    void *data = new_field(trial, 0);
    for (int i = 0; i < STAGES; i++)
        append(trial, "pointwise", "advance", ANYDSL_K_PARALLEL, &data, (uint32_t[]){READ_WRITE},
               1);
    const double cost = time_replay(trial, STAGES);
    require_items(trial, data, 0, trial->items, (float)(STAGES * trial->runs));
    return cost;
}

/// Each stage reads the output of the one before it.
static double measure_outputs(struct trial *trial)
{
    void *fields[STAGES + 1] = {new_field(trial, 0)};
    for (int i = 1; i <= STAGES; i++) {
        fields[i] = new_field(trial, -1);
        append(trial, "pointwise", "advance_from", ANYDSL_K_PARALLEL,
               (void *[]){fields[i], fields[i - 1]}, (uint32_t[]){ANYDSL_WRITE, ANYDSL_READ}, 2);
    }
    const double cost = time_replay(trial, STAGES);
    for (int i = 1; i <= STAGES; i++)
        require_items(trial, fields[i], 0, trial->items, (float)i);
    return cost;
}

/// Solves 4 x[k] - x[k-1] - x[k+1] = 2, where x is 1 away from the ends.
static double solve(struct trial *trial, const char *stem, uint32_t lanes)
{
    static const float values[SOLVER_FIELDS] = {0, 0, -1, 4, -1, 2};
    static const uint32_t forward[SOLVER_FIELDS] = {READ_WRITE,  READ_WRITE,  ANYDSL_READ,
                                                    ANYDSL_READ, ANYDSL_READ, ANYDSL_READ};
    const size_t blocks = trial->items / ((size_t)LEVELS * COLUMN_BLOCK);
    trial->items = ((blocks - 1) | 1) * LEVELS * COLUMN_BLOCK;
    trial->lanes = lanes;
    void *fields[SOLVER_FIELDS];
    for (int i = 0; i < SOLVER_FIELDS; i++)
        fields[i] = new_field(trial, values[i]);
    append(trial, stem, "eliminate", ANYDSL_K_FORWARD, fields, forward, SOLVER_FIELDS);
    append(trial, stem, "substitute", ANYDSL_K_BACKWARD, fields,
           (uint32_t[]){READ_WRITE, ANYDSL_READ}, 2);
    const double cost = time_replay(trial, 2);
    require_items(trial, fields[0], trial->items / 4, trial->items / 2, 1);
    return cost;
}

static double measure_solver(struct trial *trial)
{
    return solve(trial, "../../examples/kernels/tridiagonal", 1);
}

/// PoCL does not vectorize the loop over a column, so this kernel is written in vectors.
static double measure_vector_solver(struct trial *trial)
{
    return solve(trial, "tridiagonal8", 8);
}

/// A kernel of chains.h, and two pointwise ones after it.
static double chain(struct trial *trial, const char *first, uint32_t n)
{
    enum { LAUNCHES = 3, BLOCK = 256 };
    trial->items = (size_t)n * n;
    void *in = new_field(trial, 0);
    for (int i = 0; i < LAUNCHES; i++) {
        void *out = new_field(trial, -1);
        const anydsl_launch_t launch = {
            .file = trial->dev == ANYDSL_HOST ? "chains.c" : "chains.cl",
            .name = i == 0 ? first : "pointwise",
            .grid = {n, n, 1},
            .block = {n < BLOCK ? n : BLOCK, 1, 1},
            .args = {.data = (void *[]){&out, &in, &n},
                     .sizes = (uint32_t[]){sizeof out, sizeof in, sizeof n},
                     .kinds = (uint8_t[]){ANYDSL_ARG_POINTER, ANYDSL_ARG_POINTER, ANYDSL_ARG_VALUE},
                     .count = 3}};
        const anydsl_access_t accesses[] = {
            {.arg = 0, .mode = ANYDSL_WRITE},
            {.arg = 1, .mode = i == 0 ? ANYDSL_READ | ANYDSL_ANYWHERE : ANYDSL_READ}};
        REQUIRE_OK(anydsl_append_launch(trial->sequence, &launch, ANYDSL_K_PARALLEL, accesses, 2));
        in = out;
    }
    const double cost = time_replay(trial, LAUNCHES);
    require_items(trial, in, 0, trial->items, LAUNCHES);
    return cost;
}

static double measure_stencil(struct trial *trial)
{
    return chain(trial, "guarded", (uint32_t)bench_size(1024, 8));
}

static double measure_gather(struct trial *trial)
{
    return chain(trial, "gather", (uint32_t)bench_size(1024, 8));
}

static double measure_tiny_grid(struct trial *trial)
{
    return chain(trial, "guarded", 8);
}

static const char *tiny_file(const struct trial *trial)
{
    return trial->dev == ANYDSL_HOST ? KERNEL_FOLDER "/host.c" : KERNEL_FOLDER "/tiny.cl";
}

static void repeat_issue(void *context, uint64_t repetitions)
{
    const struct trial *trial = context;
    for (uint64_t i = 0; i < repetitions; i++) {
        for (uint32_t amount = 0; amount < TINY_LAUNCHES; amount++)
            launch_add(trial->dev, tiny_file(trial), trial->total, amount);
        anydsl_synchronize(trial->dev);
    }
}

/// Two launches trade their amounts before each replay.
static void repeat_update(void *context, uint64_t repetitions)
{
    const struct trial *trial = context;
    for (uint32_t i = 0; i < repetitions; i++) {
        REQUIRE_OK(anydsl_set_sequence_argument(trial->sequence, 0, 1, &(uint32_t){i % 2}));
        REQUIRE_OK(anydsl_set_sequence_argument(trial->sequence, 1, 1, &(uint32_t){1 - i % 2}));
        repeat_replay(context, 1);
    }
}

/// Launches without accesses are not fused.
static double time_tiny(struct trial *trial, void (*repeat)(void *context, uint64_t repetitions))
{
    trial->items = 1;
    trial->total = new_field(trial, 0);
    for (uint32_t amount = 0, factor = TINY_FACTOR; amount < TINY_LAUNCHES; amount++) {
        const anydsl_launch_t launch = {
            .file = tiny_file(trial),
            .name = "add",
            .grid = {1, 1, 1},
            .block = {1, 1, 1},
            .args = {.data = (void *[]){&trial->total, &amount, &factor},
                     .sizes = (uint32_t[]){sizeof(void *), sizeof amount, sizeof factor},
                     .kinds = (uint8_t[]){ANYDSL_ARG_POINTER, ANYDSL_ARG_VALUE, ANYDSL_ARG_VALUE},
                     .count = 3}};
        REQUIRE_OK(anydsl_append_launch(trial->sequence, &launch, ANYDSL_K_PARALLEL, NULL, 0));
    }
    const double cost = bench_time(is_ours(trial) ? repeat : repeat_issue, trial, &trial->runs);
    uint32_t total = 0;
    anydsl_copy(trial->dev, trial->total, 0, ANYDSL_HOST, &total, 0, sizeof total);
    REQUIRE(total == (uint32_t)trial->runs * expected_total(TINY_LAUNCHES));
    return cost;
}

static double measure_replay(struct trial *trial)
{
    return time_tiny(trial, repeat_replay);
}

static double measure_update(struct trial *trial)
{
    return time_tiny(trial, repeat_update);
}

/// `fusion` is the value of ANYDSL_FUSION, which also tells ours from its peers.
static double measure_sequence(const void *described, const void *fusion)
{
    const struct work *work = described;
    if (!anydsl_device_check_feature_support(work->dev, "event"))
        bench_skip("there is no OpenCL device");
    REQUIRE(setenv("ANYDSL_FUSION", fusion, 1) == 0);
    enter_kernel_folder();
    struct trial trial = {.dev = work->dev,
                          .fusion = fusion,
                          .items = bench_size(128 << 20, 1 << 18) / sizeof(float)};
    REQUIRE_OK(anydsl_create_sequence(work->dev, &trial.sequence));
    return work->measure(&trial);
}

#define ROW(row_name, row_title, row_limit, dev, measure, peer)                                    \
    {                                                                                              \
        .name = (row_name), .title = (row_title), .limit = (row_limit),                            \
        .work = &(const struct work){dev, measure},                                                \
        .contenders = {{"ours", measure_sequence, "1"}, {peer, measure_sequence, "0"}},            \
    }

/// Against the better of the two forms.
#define CHOICE_ROW(row_name, row_title, dev, measure)                                              \
    {                                                                                              \
        .name = (row_name), .title = (row_title), .limit = 1.05,                                   \
        .work = &(const struct work){dev, measure},                                                \
        .contenders = {{"ours", measure_sequence, "1"},                                            \
                       {"always fused", measure_sequence, "always"},                               \
                       {"unfused", measure_sequence, "0"}},                                        \
    }

#define ROWS(topic, label, dev)                                                                    \
    ROW("fusion/" topic "-in-place", label ": 4 fused stages in place on 128 MiB", 1.0 / 3, dev,   \
        measure_in_place, "unfused"),                                                              \
        ROW("fusion/" topic "-outputs", label ": 4 fused stages with 4 outputs of 128 MiB",        \
            1 / 1.25, dev, measure_outputs, "unfused"),                                            \
        CHOICE_ROW("fusion/" topic "-solver", label ": tridiagonal solve, 128 MiB arrays", dev,    \
                   measure_solver),                                                                \
        CHOICE_ROW("fusion/" topic "-stencil",                                                     \
                   label ": guarded stencil and 2 stages, 1024 x 1024", dev, measure_stencil),     \
        CHOICE_ROW("fusion/" topic "-gather", label ": gather and 2 stages, 1024 x 1024", dev,     \
                   measure_gather),                                                                \
        CHOICE_ROW("fusion/" topic "-tiny-grid", label ": guarded stencil and 2 stages, 8 x 8",    \
                   dev, measure_tiny_grid),                                                        \
        ROW("fusion/" topic "-replay", label ": replay of 100 tiny unfused launches", 1, dev,      \
            measure_replay, "issued"),                                                             \
        ROW("fusion/" topic "-update", label ": update 2 arguments and replay 100 launches", 1,    \
            dev, measure_update, "issued")

static const struct row rows[] = {
    ROWS("cpu", "CPU", ANYDSL_HOST),
    ROWS("opencl", "OpenCL", ANYDSL_OPENCL),
    CHOICE_ROW("fusion/opencl-vector-solver", "OpenCL: tridiagonal solve in float8, 128 MiB arrays",
               ANYDSL_OPENCL, measure_vector_solver),
};
BENCH_ROWS(rows)

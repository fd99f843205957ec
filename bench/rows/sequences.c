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
    TURN_MS = 20,
    ALL_TURNS_MS = 2500,
    LEAST_TURNS = 5,
    MOST_TURNS = ALL_TURNS_MS / TURN_MS,
    TRIAL_REPLAYS = 26, // Enough for the runtime to choose a form.
    READ_WRITE = ANYDSL_READ | ANYDSL_WRITE,
};

// The values of ANYDSL_FUSION.
enum { CHOSEN, UNFUSED, FUSED, FORMS };
static const char *const forms[] = {"1", "0", "always"};

struct trial {
    int32_t dev;
    anydsl_sequence_t sequences[FORMS]; // 0 for the forms that are not measured.
    anydsl_sequence_t sequence;         // The one that is being replayed.
    size_t items;
    uint32_t lanes; // Columns for each work item.
    uint64_t runs;
    void *total; // Of the tiny kernel.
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

static void append_to_all(const struct trial *trial, const anydsl_launch_t *launch,
                          anydsl_loop_order_t order, const anydsl_access_t *accesses,
                          uint32_t count)
{
    for (int form = 0; form < FORMS; form++)
        if (trial->sequences[form])
            REQUIRE_OK(
                anydsl_append_launch(trial->sequences[form], launch, order, accesses, count));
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
    append_to_all(trial, &launch, order, accesses, count);
}

static void repeat_replay(void *context, uint64_t repetitions)
{
    const struct trial *trial = context;
    for (uint64_t i = 0; i < repetitions; i++) {
        REQUIRE_OK(anydsl_enqueue_sequence(trial->dev, trial->sequence));
        anydsl_synchronize(trial->dev);
    }
}

/// The mean time of a replay over one turn, after one that refills the processor's caches.
static double time_turn(struct trial *trial, int form)
{
    trial->sequence = trial->sequences[form];
    repeat_replay(trial, 1);
    const uint64_t start_ns = bench_now_ns();
    uint64_t count = 0;
    do {
        repeat_replay(trial, 1);
        count++;
    } while (!bench_smoke && bench_now_ns() - start_ns < TURN_MS * UINT64_C(1000000));
    trial->runs += count + 1;
    return (double)(bench_now_ns() - start_ns) / (double)count;
}

/// The chosen form's time over the better one's. The forms take turns within one process, since
/// the machine's speed changes by more between processes than they differ.
static double compare_forms(struct trial *trial)
{
    double ratios[FORMS][MOST_TURNS];
    int turns = 0;
    const uint64_t end_ns = bench_now_ns() + ALL_TURNS_MS * UINT64_C(1000000);
    do {
        double ns[FORMS];
        for (int i = 0; i < FORMS; i++)
            ns[(i + turns) % FORMS] = time_turn(trial, (i + turns) % FORMS);
        for (int form = 0; form < FORMS; form++)
            ratios[form][turns] = ns[CHOSEN] / ns[form];
        turns++;
    } while (!bench_smoke && (turns < LEAST_TURNS || bench_now_ns() < end_ns));
    return fmax(quantile(ratios[UNFUSED], turns, 0.5), quantile(ratios[FUSED], turns, 0.5));
}

/// Times `launches` that may all be fused.
static double time_replay(struct trial *trial, uint32_t launches)
{
    for (int form = 0; form < FORMS; form++) {
        uint32_t last_group = 0;
        const char *why = NULL;
        if (!trial->sequences[form])
            continue;
        trial->sequence = trial->sequences[form];
        REQUIRE_OK(anydsl_explain_sequence(trial->sequence, launches - 1, &last_group, &why));
        REQUIRE(form == CHOSEN ? !why || strstr(why, "slower fused")
                               : last_group == (form == UNFUSED ? launches - 1 : 0));
        const uint64_t replays = form == CHOSEN ? bench_size(TRIAL_REPLAYS, 1) : 1;
        repeat_replay(trial, replays);
        trial->runs += replays;
    }
    return trial->sequences[FUSED] ? compare_forms(trial)
                                   : bench_time(repeat_replay, trial, &trial->runs);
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
static double chain(struct trial *trial, const char *first, uint32_t n, uint32_t rows)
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
            .block = {n < BLOCK ? n : BLOCK / rows, rows, 1},
            .args = {.data = (void *[]){&out, &in, &n},
                     .sizes = (uint32_t[]){sizeof out, sizeof in, sizeof n},
                     .kinds = (uint8_t[]){ANYDSL_ARG_POINTER, ANYDSL_ARG_POINTER, ANYDSL_ARG_VALUE},
                     .count = 3}};
        const anydsl_access_t accesses[] = {
            {.arg = 0, .mode = ANYDSL_WRITE},
            {.arg = 1, .mode = i == 0 ? ANYDSL_READ | ANYDSL_ANYWHERE : ANYDSL_READ}};
        append_to_all(trial, &launch, ANYDSL_K_PARALLEL, accesses, 2);
        in = out;
    }
    const double cost = time_replay(trial, LAUNCHES);
    require_items(trial, in, 0, trial->items, LAUNCHES);
    return cost;
}

static double measure_stencil(struct trial *trial)
{
    return chain(trial, "guarded", (uint32_t)bench_size(1024, 8), 1);
}

static double measure_tiles(struct trial *trial)
{
    return chain(trial, "guarded", (uint32_t)bench_size(1024, 8), 4);
}

static double measure_gather(struct trial *trial)
{
    return chain(trial, "gather", (uint32_t)bench_size(1024, 8), 1);
}

static double measure_tiny_grid(struct trial *trial)
{
    return chain(trial, "guarded", 8, 1);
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
    const double cost =
        bench_time(trial->sequences[CHOSEN] ? repeat : repeat_issue, trial, &trial->runs);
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

static const unsigned ours = 1 << CHOSEN, unfused = 1 << UNFUSED, all_forms = (1 << FORMS) - 1;

static double measure_sequence(const void *described, const void *wanted_forms)
{
    const struct work *work = described;
    // Each process makes its own choice, and recalls none.
    REQUIRE(bench_smoke || setenv("ANYDSL_CACHE", "0", 1) == 0);
    if (!anydsl_device_check_feature_support(work->dev, "event"))
        bench_skip("there is no OpenCL device");
    enter_kernel_folder();
    struct trial trial = {.dev = work->dev,
                          .items = bench_size(128 << 20, 1 << 18) / sizeof(float)};
    for (int form = 0; form < FORMS; form++) {
        if (*(const unsigned *)wanted_forms & 1U << form) {
            REQUIRE(setenv("ANYDSL_FUSION", forms[form], 1) == 0);
            REQUIRE_OK(anydsl_create_sequence(work->dev, &trial.sequence));
            trial.sequences[form] = trial.sequence;
        }
    }
    return work->measure(&trial);
}

#define ROW(row_name, row_title, row_limit, dev, measure, peer)                                    \
    {                                                                                              \
        .name = (row_name), .title = (row_title), .limit = (row_limit),                            \
        .work = &(const struct work){dev, measure},                                                \
        .contenders = {{"ours", measure_sequence, &ours}, {peer, measure_sequence, &unfused}},     \
    }

#define CHOICE_ROW(row_name, row_title, dev, measure)                                              \
    {                                                                                              \
        .name = (row_name), .title = row_title ", over its better form", .unit = "x",              \
        .limit = 1.05, .work = &(const struct work){dev, measure},                                 \
        .contenders = {{"ours", measure_sequence, &all_forms}},                                    \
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
    CHOICE_ROW("fusion/opencl-tiles", "OpenCL: the large stencil in blocks of 64 x 4",
               ANYDSL_OPENCL, measure_tiles),
    CHOICE_ROW("fusion/opencl-vector-solver", "OpenCL: tridiagonal solve in float8, 128 MiB arrays",
               ANYDSL_OPENCL, measure_vector_solver),
};
BENCH_ROWS(rows)

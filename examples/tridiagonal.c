// Solves one tridiagonal system per column with two kernels that run as one, and prints why a third
// kernel, which reads the next column, cannot join them. The kernel files lie beside the
// executable.
#include <anydsl_runtime.h>

#include <stdio.h>

enum { COLUMNS = 256, LEVELS = 40, BLOCK_COLUMNS = 64, CELLS = COLUMNS * LEVELS };
enum { BYTES = CELLS * sizeof(float), READ_WRITE = ANYDSL_READ | ANYDSL_WRITE };
enum field { X, FACTOR, LOWER, DIAGONAL, UPPER, RIGHT, SLOPE, FIELD_COUNT };

#define TOLERANCE 1e-3F

static const struct {
    const char *name, *kernel_file;
} platforms[] = {
    [ANYDSL_HOST] = {"CPU", "tridiagonal.c"},
    [ANYDSL_CUDA] = {"CUDA", "tridiagonal.cu"},
    [ANYDSL_OPENCL] = {"OpenCL", "tridiagonal.cl"},
};

/// Argument 0 is the number of levels. Each further one is a field, and has one access.
static const struct kernel {
    const char *name;
    anydsl_loop_order_t order;
    uint32_t field_count;
    enum field fields[FIELD_COUNT];
    anydsl_access_t accesses[FIELD_COUNT];
} kernels[] = {
    {"eliminate",
     ANYDSL_K_FORWARD,
     6,
     {X, FACTOR, LOWER, DIAGONAL, UPPER, RIGHT},
     {{1, READ_WRITE, BYTES, .lo = {0, 0, -1}},
      {2, READ_WRITE, BYTES, .lo = {0, 0, -1}},
      {3, ANYDSL_READ, .bytes = BYTES},
      {4, ANYDSL_READ, .bytes = BYTES},
      {5, ANYDSL_READ, .bytes = BYTES},
      {6, ANYDSL_READ, .bytes = BYTES}}},
    {"substitute",
     ANYDSL_K_BACKWARD,
     2,
     {X, FACTOR},
     {{1, READ_WRITE, BYTES, .hi = {0, 0, 1}}, {2, ANYDSL_READ, .bytes = BYTES}}},
    {"slope",
     ANYDSL_K_FORWARD,
     2,
     {X, SLOPE},
     {{1, ANYDSL_READ, BYTES, .hi = {1, 0, 0}}, {2, ANYDSL_WRITE, .bytes = BYTES}}},
};
enum { KERNEL_COUNT = sizeof kernels / sizeof *kernels };

static float host[FIELD_COUNT][CELLS];

static void check(anydsl_status_t status)
{
    if (status != ANYDSL_OK) {
        printf("FAILED: %s\n", anydsl_last_error());
        exit(EXIT_FAILURE);
    }
}

static float solution(int cell)
{
    return cell < 0 || cell >= CELLS ? 0 : (float)(cell % 17);
}

static void make_systems(void)
{
    for (int cell = 0; cell < CELLS; cell++) {
        host[LOWER][cell] = host[UPPER][cell] = -1;
        host[DIAGONAL][cell] = 4;
        host[RIGHT][cell] =
            4 * solution(cell) - solution(cell - COLUMNS) - solution(cell + COLUMNS);
    }
}

static void append(anydsl_sequence_t sequence, const char *file, const struct kernel *kernel,
                   void **fields)
{
    uint32_t levels = LEVELS;
    void *data[1 + FIELD_COUNT] = {&levels};
    uint32_t sizes[1 + FIELD_COUNT] = {sizeof levels};
    uint8_t kinds[1 + FIELD_COUNT] = {ANYDSL_ARG_VALUE};
    for (uint32_t i = 0; i < kernel->field_count; i++) {
        data[1 + i] = &fields[kernel->fields[i]];
        sizes[1 + i] = sizeof(void *);
        kinds[1 + i] = ANYDSL_ARG_POINTER;
    }
    const anydsl_launch_t launch = {
        .file = file,
        .name = kernel->name,
        .grid = {COLUMNS, 1, 1},
        .block = {BLOCK_COLUMNS, 1, 1},
        .args = {.data = data, .sizes = sizes, .kinds = kinds, .count = 1 + kernel->field_count},
    };
    check(anydsl_append_launch(sequence, &launch, kernel->order, kernel->accesses,
                               kernel->field_count));
}

static bool is_near(float value, float expected)
{
    return value > expected - TOLERANCE && value < expected + TOLERANCE;
}

static bool is_solved(void)
{
    for (int cell = 0; cell < CELLS; cell++) {
        const float slope = (cell + 1) % COLUMNS ? solution(cell + 1) - solution(cell) : 0;
        if (!is_near(host[X][cell], solution(cell)) || !is_near(host[SLOPE][cell], slope)) {
            printf("FAILED: cell %d has x = %g and slope %g\n", cell, host[X][cell],
                   host[SLOPE][cell]);
            return false;
        }
    }
    printf("  %d systems solved\n", COLUMNS);
    return true;
}

static bool run_on(int32_t dev, const char *file)
{
    void *fields[FIELD_COUNT];
    for (int i = 0; i < FIELD_COUNT; i++) {
        fields[i] = anydsl_alloc(dev, BYTES);
        if (i >= LOWER && i <= RIGHT)
            anydsl_copy(ANYDSL_HOST, host[i], 0, dev, fields[i], 0, BYTES);
    }

    anydsl_sequence_t sequence = 0;
    check(anydsl_create_sequence(dev, &sequence));
    for (uint32_t i = 0; i < KERNEL_COUNT; i++)
        append(sequence, file, &kernels[i], fields);
    for (uint32_t i = 0; i < KERNEL_COUNT; i++) {
        uint32_t group = 0;
        const char *why = NULL;
        check(anydsl_explain_sequence(sequence, i, &group, &why));
        printf("  %s runs in group %u%s%s\n", kernels[i].name, group, why ? ": " : "",
               why ? why : "");
    }
    check(anydsl_enqueue_sequence(dev, sequence));
    check(anydsl_destroy_sequence(sequence));

    anydsl_copy(dev, fields[X], 0, ANYDSL_HOST, host[X], 0, BYTES);
    anydsl_copy(dev, fields[SLOPE], 0, ANYDSL_HOST, host[SLOPE], 0, BYTES);
    for (int i = 0; i < FIELD_COUNT; i++)
        anydsl_release(dev, fields[i]);
    return is_solved();
}

int main(void)
{
    make_systems();
    bool passed = true;
    for (int32_t platform = ANYDSL_HOST; platform <= ANYDSL_OPENCL; platform++) {
        const int32_t dev = ANYDSL_DEVICE(platform, 0);
        if (!anydsl_device_check_feature_support(dev, "event"))
            continue;
        printf("%s (%s):\n", platforms[platform].name, anydsl_device_name(dev));
        passed &= run_on(dev, platforms[platform].kernel_file);
    }
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}

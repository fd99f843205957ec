// Random chains of random kernels leave the same bits fused as launched one by one. TEST_SEED is
// the seed of the first round, and TEST_ROUNDS their number.
//
// Which of two NaNs an operation passes on is up to a compiler's choice of registers. So where a
// fused kernel is compiled, NaNs count as equal, and kernels that read floats as integers see just
// one.
#include "unit/sequences/sequences.h"

#include <stdio.h>

// A device compiles each kernel and each chain, but data costs nothing.
enum { FILES = 2, KERNELS = 8, CHAINS = 4, LENGTH = 10, FILLINGS = 8, BUFFERS = 12 };

#define PICK(array) (array)[below(sizeof(array) / sizeof *(array))]

static uint32_t below(uint32_t limit)
{
    return (uint32_t)(anydsl_random_val_u64() % limit);
}

// ---- Kernels ------------------------------------------------------------------------------------

static void write_value(FILE *file, uint32_t depth)
{
    static const char *const leaves[] = {"A",    "A",     "A",    "B",           "B",         "s",
                                         "0.1f", "1e30f", "3.0f", "16777216.0f", "(i * 0.1f)"};
    static const char *const operators[] = {" + ", " + ", " - ", " * ", " * ", " / "};
    static const char *const functions[] = {"exp", "sqrt", "fabs", "log"};
    if (depth == 0) {
        fprintf(file, "(float)%s", PICK(leaves));
    } else if (below(6) == 0) {
        fprintf(file, "%s%s(", PICK(functions), device == ANYDSL_OPENCL ? "" : "f");
        write_value(file, depth - 1);
        fputs(")", file);
    } else {
        fputs("(", file);
        write_value(file, below(depth));
        fputs(PICK(operators), file);
        write_value(file, depth - 1);
        fputs(")", file);
    }
}

/// A compiler would like to combine the first two, and the next two. Each `@` is a random value.
static const char *const bodies[KERNELS] = {
    "to[i] = A * @;",
    "to[i] = A + @;",
    "to[i] = 1.1f;",
    "to[i] = A * A - @;",
    "float t = @; if (t > B) return; s *= t; to[i] = s + @;",
    "to[i] = A * s; to[i] += A * s + @;",
    "float t = A; for (unsigned k = 0; k < i % 4; k++) t = t * s + @; to[i] = t;",
    "to[i] = A * 2654435761u + (@ > 1);",
};
enum { RESTRICTED_KERNEL = 5, INTEGER_KERNEL = 7 };

static void write_kernel(FILE *file, uint32_t number)
{
    const char *type = number == INTEGER_KERNEL ? "unsigned" : "float";
    const char *other = number >= KERNELS / 2 && below(2) ? "int" : "float";
    const char *only = number == RESTRICTED_KERNEL ? "__restrict__" : "";
    const char *space = device == ANYDSL_OPENCL ? "global" : "";
    static const char *const heads[] = {[ANYDSL_HOST] = "static void item",
                                        [ANYDSL_CUDA] = "extern \"C\" __global__ void k",
                                        [ANYDSL_OPENCL] = "kernel void k"};
    static const char *const starts[] = {
        [ANYDSL_HOST] = ", unsigned i) { ",
        [ANYDSL_CUDA] = ") { unsigned i = blockIdx.x * blockDim.x + threadIdx.x; ",
        [ANYDSL_OPENCL] = ") { unsigned i = get_global_id(0); "};
    fprintf(file, "#undef A\n#undef B\n#define A %s(a[i])\n#define B %s(b[i])\n",
            *type == 'f' ? "" : "ONE_NAN", *other == 'f' ? "" : "ONE_NAN");
    fprintf(file, "%s%u(%s %s *%s to, %s const %s *a, %s const %s *b, float s%s", heads[device],
            number, space, type, only, space, type, space, other, starts[device]);
    for (const char *at = bodies[number]; *at; at++)
        if (*at == '@')
            write_value(file, below(number < 2 ? 2 : 4));
        else
            fputc(*at, file);
    fputs(" }\n", file);
    if (device == ANYDSL_HOST)
        fprintf(file,
                "int k%u(void *const *v, const anydsl_block_t *k) {\n"
                "for (unsigned i = k->id[0] * k->size[0]; i < (k->id[0] + 1) * k->size[0]; i++)\n"
                "item%u(*(void **)v[0], *(void **)v[1], *(void **)v[2], *(float *)v[3], i);\n"
                "return 0; }\n",
                number, number);
}

static const char *file_of(uint32_t kernel)
{
    static char name[32];
    snprintf(name, sizeof name, "exact%u.%s", kernel % FILES, kernel_extension(device));
    return name;
}

static void register_kernels(void)
{
    for (uint32_t first = 0; first < FILES; first++) {
        char *text = NULL;
        size_t size = 0;
        FILE *file = open_memstream(&text, &size);
        ck_assert_ptr_nonnull(file);
        fputs("#define ONE_NAN(bits) ((bits & 0x7fffffff) > 0x7f800000 ? 7 : bits)\n", file);
        fputs(device == ANYDSL_HOST ? "#include <math.h>\n" : "", file);
        for (uint32_t number = first; number < KERNELS; number += FILES)
            write_kernel(file, number);
        ck_assert_int_eq(fclose(file), 0);
        assert_ok(anydsl_register_file(file_of(first), text, size));
        free(text);
    }
}

// ---- Chains -------------------------------------------------------------------------------------

static uint32_t awkward_bits(void)
{
    // Zeros, infinities, NaNs, denormals, the extremes, and the neighbours of 1 and of 2^24.
    static const uint32_t special[] = {0,          0x80000000, 0x7f800000, 0xff800000, 0x7fc00000,
                                       1,          0x807fffff, 0x00800000, 0x7f7fffff, 0x3f800001,
                                       0xbf7fffff, 0x4b800000, 0xcb7fffff, 0xffc01234};
    const uint32_t bits = (uint32_t)anydsl_random_val_u64();
    return below(4) == 0 ? PICK(special) : (bits & 0x81ffffff) | 0x3e000000;
}

static bool is_nan(uint32_t bits)
{
    return (bits & 0x7fffffff) > 0x7f800000;
}

struct stage {
    uint32_t kernel, buffers[3], scalar;
};

/// Most stages read what the one before them wrote, and many are the next kernel of `bodies`.
static void make_chain(struct stage *chain)
{
    for (uint32_t i = 0; i < LENGTH; i++) {
        struct stage *stage = &chain[i];
        stage->kernel = i > 0 && below(2) ? (chain[i - 1].kernel + 1) % KERNELS : below(KERNELS);
        stage->scalar = awkward_bits();
        uint32_t *buffers = stage->buffers;
        buffers[1] = i > 0 && below(4) > 0 ? chain[i - 1].buffers[0] : below(BUFFERS);
        buffers[0] = below(4) == 0 ? buffers[1] : below(BUFFERS);
        // A kernel that writes one buffer and reads it as another type, or restricted, is wrong.
        if (stage->kernel == RESTRICTED_KERNEL && buffers[0] == buffers[1])
            buffers[0] = (buffers[0] + 1) % BUFFERS;
        buffers[2] = (buffers[0] + 1 + below(BUFFERS - 1)) % BUFFERS;
    }
}

/// With no sequence, launches the stages.
static void add_chain(anydsl_sequence_t sequence, const struct stage *chain, void **buffers)
{
    const anydsl_access_t accesses[] = {own_access(0, ANYDSL_READ | ANYDSL_WRITE),
                                        own_access(1, ANYDSL_READ), own_access(2, ANYDSL_READ)};
    for (const struct stage *stage = chain; stage < chain + LENGTH; stage++) {
        char name[16];
        snprintf(name, sizeof name, "k%u", stage->kernel);
        struct call call;
        call_init(&call, file_of(stage->kernel), name);
        for (int i = 0; i < 3; i++)
            call_add_pointer(&call, buffers[stage->buffers[i]]);
        call_add_u32(&call, stage->scalar);
        assert_ok(sequence
                      ? anydsl_append_launch(sequence, &call.launch, ANYDSL_K_PARALLEL, accesses, 3)
                      : anydsl_enqueue_launch(device, &call.launch));
    }
}

static void compare_runs(anydsl_sequence_t sequence, const struct stage *chain, void **buffers,
                         uint32_t seed)
{
    uint32_t input[BUFFERS][ITEMS];
    uint32_t output[2][BUFFERS][ITEMS];
    for (int i = 0; i < BUFFERS * ITEMS; i++)
        input[i / ITEMS][i % ITEMS] = awkward_bits();
    for (int fused = 0; fused < 2; fused++) {
        for (int i = 0; i < BUFFERS; i++)
            anydsl_copy(ANYDSL_HOST, input[i], 0, device, buffers[i], 0, BUFFER_BYTES);
        if (fused)
            assert_ok(anydsl_enqueue_sequence(device, sequence));
        else
            add_chain(0, chain, buffers);
        for (int i = 0; i < BUFFERS; i++)
            anydsl_copy(device, buffers[i], 0, ANYDSL_HOST, output[fused][i], 0, BUFFER_BYTES);
    }
    for (int i = 0; i < BUFFERS * ITEMS; i++) {
        const uint32_t plain = output[0][i / ITEMS][i % ITEMS];
        const uint32_t fused = output[1][i / ITEMS][i % ITEMS];
        if (plain != fused && (device == ANYDSL_HOST || !is_nan(plain) || !is_nan(fused)))
            ck_abort_msg("TEST_SEED=%u gives %08x plain and %08x fused", seed, plain, fused);
    }
}

static uint32_t setting(const char *name)
{
    const char *given = getenv(name);
    return given ? (uint32_t)strtoul(given, NULL, 10) : 1;
}

START_TEST(fused_and_plain_leave_the_same_bits)
{
    void *buffers[BUFFERS];
    for (int i = 0; i < BUFFERS; i++)
        buffers[i] = new_buffer(device);
    const uint32_t first = setting("TEST_SEED");
    for (uint32_t seed = first; seed - first < setting("TEST_ROUNDS"); seed++) {
        anydsl_random_seed(seed);
        register_kernels();
        for (int round = 0; round < CHAINS; round++) {
            struct stage chain[LENGTH];
            make_chain(chain);
            const anydsl_sequence_t sequence = new_sequence();
            add_chain(sequence, chain, buffers);
            assert_group(sequence, LENGTH - 1, 0, NULL);
            for (int i = 0; i < FILLINGS; i++)
                compare_runs(sequence, chain, buffers, seed);
            assert_ok(anydsl_destroy_sequence(sequence));
        }
    }
}
END_TEST

void add_exact_tests(TCase *topic)
{
    tcase_add_test(topic, fused_and_plain_leave_the_same_bits);
}

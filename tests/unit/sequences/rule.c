// Which launches are grouped, and the reasons for those that are not.
#include "unit/sequences/sequences.h"

enum { A, TMP, U, V };

/// Checks the group and the reason of the last statement, and the results of all.
#define assert_last(group, words, ...)                                                             \
    do {                                                                                           \
        const struct statement statements[] = {__VA_ARGS__};                                       \
        struct program program;                                                                    \
        program_record(&program, statements, sizeof statements / sizeof *statements);              \
        assert_group(program.sequence, program.count - 1, group, words);                           \
        ck_assert(program_matches(&program));                                                      \
        program_free(&program);                                                                    \
    } while (0)

START_TEST(sweeps_over_a_column)
{
    const struct statement forward = {ANYDSL_K_FORWARD, TMP, TMP, .read = {0, 0, -1}};
    assert_last(0, NULL, forward, {ANYDSL_K_BACKWARD, U, TMP, .read = {0, 0, 1}});
    assert_last(1, "read after write: it reads argument 1 at i+1, and launch 0 writes argument 1",
                forward, {ANYDSL_K_BACKWARD, U, TMP, .read = {1, 0, 0}});
}
END_TEST

START_TEST(parallel_in_k)
{
    const struct statement first = {.target = TMP, .source = A};
    assert_last(1, "it reads argument 1 at k+1", first,
                {.target = U, .source = TMP, .read = {0, 0, 1}});
    assert_last(1, "its grid is 8 x 4 x 1, but that of launch 0 is 8 x 4 x 4", first,
                {.order = ANYDSL_K_FORWARD, .target = U, .source = V});

    anydsl_sequence_t sequence = new_sequence();
    append_affine(sequence, new_buffer(device), 2, 1);
    struct call call;
    call_init_affine(&call, kernel_file(device), new_buffer(device), 2, 1);
    const anydsl_access_t access = own_access(0, ANYDSL_READ | ANYDSL_WRITE);
    assert_ok(anydsl_append_launch(sequence, &call.launch, ANYDSL_K_FORWARD, &access, 1));
    assert_group(sequence, 1, 1, "over k is FORWARD, but that of launch 0 is PARALLEL");
}
END_TEST

START_TEST(hazards_of_every_direction)
{
    assert_last(1, "write after read: it writes argument 0, and launch 0 reads argument 0 at i+1",
                {.target = TMP, .source = A, .read = {1, 0, 0}}, {.target = A, .source = U});
    assert_last(1, "launch 0 writes argument 1 at j-1",
                {.target = TMP, .source = A, .write = {0, -1, 0}}, {.target = TMP, .source = U});

    const struct statement statements[] = {{.target = TMP, .source = A},
                                           {.target = U, .source = A, .read = {1, 0, 0}},
                                           {.target = V, .source = TMP, .read = {1, 0, 0}}};
    struct program program;
    program_record(&program, statements, 3);
    assert_group(program.sequence, 0, 0, NULL);
    assert_group(program.sequence, 1, 0, NULL);
    assert_group(program.sequence, 2, 1, "at i+1, and launch 0 writes argument 1");
    ck_assert(program_matches(&program));
}
END_TEST

/// A sequence that changes `first` in place, and then adds `from` to another buffer.
static anydsl_sequence_t change_then_read(void *first, const void *from, anydsl_access_t read)
{
    anydsl_sequence_t sequence = new_sequence();
    append_affine(sequence, first, 2, 1);
    struct call call;
    call_init(&call, kernel_file(device), "combine");
    call_add_pointer(&call, new_buffer(device));
    call_add_pointer(&call, from);
    const anydsl_access_t accesses[] = {own_access(0, ANYDSL_READ | ANYDSL_WRITE), read};
    assert_ok(anydsl_append_launch(sequence, &call.launch, ANYDSL_K_PARALLEL, accesses,
                                   read.mode ? 2 : 1));
    return sequence;
}

START_TEST(each_obstacle_has_its_reason)
{
    char *p = anydsl_alloc_unified(device, (int64_t)2 * BUFFER_BYTES);
    anydsl_access_t read = own_access(1, ANYDSL_READ);
    assert_group(change_then_read(p, p + 4, read), 1, 1,
                 "same base and size (256 bytes at offset +4 against 256 bytes)");
    assert_group(change_then_read(p, p, (anydsl_access_t){0}), 1, 1,
                 "argument 1 is a pointer with no access");
    read.lo[0] = -2;
    read.hi[1] = 3;
    assert_group(change_then_read(p, p, read), 1, 1, "reads argument 1 at i-2..i, j..j+3,");
    assert_group(change_then_read(p, p, own_access(1, ANYDSL_READ | ANYDSL_ANYWHERE)), 1, 1,
                 "reads argument 1 anywhere");
    read = (anydsl_access_t){.arg = 1, .mode = ANYDSL_READ};
    assert_group(change_then_read(p, p, read), 1, 1, "(512 bytes at offset +0 against 256 bytes)");

    anydsl_sequence_t sequence = new_sequence();
    append_affine(sequence, p, 2, 1);
    struct call call;
    call_init_affine(&call, kernel_file(device), p, 2, 1);
    call.launch.grid[0] /= 2;
    append_in_place(sequence, &call);
    call.launch.block[0] /= 2;
    append_in_place(sequence, &call);
    call_init_single(&call, kernel_file(device), "add_job");
    call_add_pointer(&call, p);
    call_add_struct(&call, (uint32_t[]){0, 1}, 2 * sizeof(uint32_t), sizeof(uint32_t));
    append_in_place(sequence, &call);
    append_affine(sequence, p, 2, 1);
    assert_group(sequence, 1, 1, "its grid is 32 x 1 x 1, but that of launch 0 is 64 x 1 x 1");
    assert_group(sequence, 2, 2, "its block is 8 x 1 x 1, but that of launch 1 is 16 x 1 x 1");
    assert_group(sequence, 3, 3, "argument 1 is a struct");
    assert_group(sequence, 4, 4, "launch 3 runs alone: argument 1 is a struct");
}
END_TEST

START_TEST(disjoint_memory_is_no_obstacle)
{
    // OpenCL's buffers are handles, which lie closer together than their sizes.
    enum { LARGE = 1 << 24 };
    const anydsl_access_t gather = {.arg = 1, .mode = ANYDSL_READ | ANYDSL_ANYWHERE};
    void *one = anydsl_alloc(device, LARGE);
    void *other = anydsl_alloc(device, LARGE);
    assert_group(change_then_read(one, other, gather), 1, 0, NULL);
    assert_group(change_then_read(other, one, gather), 1, 0, NULL);
    char *halves = anydsl_alloc_unified(device, (int64_t)2 * BUFFER_BYTES);
    assert_group(change_then_read(halves, halves + BUFFER_BYTES, gather), 1, 0, NULL);
}
END_TEST

START_TEST(turning_fusion_off_exposes_a_wrong_annotation)
{
    const struct statement statements[] = {
        {.target = TMP, .source = A},
        {.target = U, .source = TMP, .read = {1, 0, 0}, .hides_read_offset = true}};
    setenv("ANYDSL_FUSION", "0", 1);
    struct program program;
    program_record(&program, statements, 2);
    assert_group(program.sequence, 1, 1, "ANYDSL_FUSION");
    ck_assert(program_matches(&program));
}
END_TEST

void add_rule_tests(TCase *topic)
{
    tcase_add_test(topic, sweeps_over_a_column);
    tcase_add_test(topic, parallel_in_k);
    tcase_add_test(topic, hazards_of_every_direction);
    tcase_add_test(topic, each_obstacle_has_its_reason);
    tcase_add_test(topic, disjoint_memory_is_no_obstacle);
    tcase_add_test(topic, turning_fusion_off_exposes_a_wrong_annotation);
}

// Random integer stencil programs give the same results fused and unfused. TEST_SEED is the seed of
// the first.
#include "unit/sequences/sequences.h"

// A device compiles a fused kernel for each length of a group.
enum { HOST_PROGRAMS = 3000, HOST_STATEMENTS = 8, DEVICE_PROGRAMS = 60, DEVICE_STATEMENTS = 4 };

static uint32_t below(uint32_t limit)
{
    return (uint32_t)(anydsl_random_val_u64() % limit);
}

/// No item of one statement reads what another writes.
static struct statement random_statement(bool by_columns)
{
    struct statement statement = {.target = below(FIELD_COUNT), .source = below(FIELD_COUNT)};
    if (by_columns != (below(8) == 0))
        statement.order = below(2) ? ANYDSL_K_FORWARD : ANYDSL_K_BACKWARD;
    const uint32_t axis = below(3);
    const bool in_column = axis == 2 && statement.order != ANYDSL_K_PARALLEL;
    if (statement.target != statement.source || in_column) {
        statement.read[axis] = (int32_t)below(3) - 1;
        statement.write[axis] = below(8) == 0 ? 1 : 0;
    }
    return statement;
}

static uint32_t random_program(uint32_t seed, struct statement *statements)
{
    anydsl_random_seed(seed);
    const uint32_t count =
        2 + below((device == ANYDSL_HOST ? HOST_STATEMENTS : DEVICE_STATEMENTS) - 1);
    const bool by_columns = below(2);
    for (uint32_t i = 0; i < count; i++)
        statements[i] = random_statement(by_columns);
    return count;
}

START_TEST(fused_equals_unfused)
{
    const char *given = getenv("TEST_SEED");
    const uint32_t first = given ? (uint32_t)strtoul(given, NULL, 10) : 1;
    const uint32_t programs = device == ANYDSL_HOST ? HOST_PROGRAMS : DEVICE_PROGRAMS;
    uint32_t fused = 0;
    for (uint32_t seed = first; seed - first < programs; seed++) {
        struct statement statements[HOST_STATEMENTS];
        struct program program;
        program_record(&program, statements, random_program(seed, statements));
        ck_assert_msg(program_matches(&program), "TEST_SEED=%u gives a wrong result", seed);
        uint32_t last_group = 0;
        assert_ok(anydsl_explain_sequence(program.sequence, program.count - 1, &last_group, NULL));
        fused += last_group < program.count - 1;
        program_free(&program);
    }
    ck_assert_uint_gt(fused, programs / 2);
}
END_TEST

static void assert_same_groups(const struct program *updated, uint32_t seed)
{
    struct program fresh;
    program_record(&fresh, updated->statements, updated->count);
    for (uint32_t i = 0; i < fresh.count; i++) {
        uint32_t groups[2];
        assert_ok(anydsl_explain_sequence(updated->sequence, i, &groups[0], NULL));
        assert_ok(anydsl_explain_sequence(fresh.sequence, i, &groups[1], NULL));
        ck_assert_msg(groups[0] == groups[1], "seed %u: launch %u is grouped otherwise", seed, i);
    }
    program_free(&fresh);
}

START_TEST(updated_equals_recorded_anew)
{
    enum { ROUNDS = 4 };
    const uint32_t programs = (device == ANYDSL_HOST ? HOST_PROGRAMS : DEVICE_PROGRAMS) / 10;
    for (uint32_t seed = 1; seed <= programs; seed++) {
        struct statement statements[HOST_STATEMENTS];
        struct program program;
        program_record(&program, statements, random_program(seed, statements));
        assert_same_groups(&program, seed);
        for (int round = 0; round < ROUNDS; round++) {
            // Turning all launches alike leaves the groups as they are.
            const bool turns_all = below(2);
            const uint32_t one = below(program.count);
            for (uint32_t i = 0; i < program.count; i++) {
                statements[i].rotation += turns_all || i == one;
                program_update(&program, i);
            }
            ck_assert_msg(program_matches(&program), "seed %u gives a wrong result", seed);
            assert_same_groups(&program, seed);
        }
        program_free(&program);
    }
}
END_TEST

/// Hiding the offsets of reads that no write precedes leaves the rule with only read-after-write.
START_TEST(the_programs_notice_a_missing_write_after_read_check)
{
    // With more threads, the wrong fusion would be a data race.
    setenv("ANYDSL_NUM_THREADS", "1", 1);
    bool noticed = false;
    for (uint32_t seed = 1; seed <= HOST_PROGRAMS && !noticed; seed++) {
        struct statement statements[HOST_STATEMENTS];
        const uint32_t count = random_program(seed, statements);
        bool written[FIELD_COUNT] = {false};
        for (uint32_t i = 0; i < count; i++) {
            statements[i].hides_read_offset = !written[statements[i].source];
            written[statements[i].target] = true;
        }
        struct program program;
        program_record(&program, statements, count);
        noticed = !program_matches(&program);
        program_free(&program);
    }
    ck_assert(noticed);
}
END_TEST

void add_random_tests(TCase *topic)
{
    tcase_add_test(topic, fused_equals_unfused);
    tcase_add_test(topic, updated_equals_recorded_anew);
    if (device == ANYDSL_HOST)
        tcase_add_test(topic, the_programs_notice_a_missing_write_after_read_check);
}

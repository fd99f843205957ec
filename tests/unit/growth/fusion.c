// Planning takes three shortcuts. Each is compared with the long way on random cases.
#include "features/fusion/stage_check.h"
#include "features/fusion/zones.h"
#include "unit/growth/growth.h"

#include <stdio.h>

static uint32_t below(uint32_t limit)
{
    static unsigned seed = 1;
    return (uint32_t)rand_r(&seed) % limit;
}

/// Most ranges are slots that meet only as a whole. The others overlap anyhow, or are empty.
static struct footprint random_footprint(uint32_t number)
{
    enum { SLOTS = 12, SLOT_BYTES = 4 };
    const bool is_odd = below(4) == 0;
    const uint32_t start = is_odd ? below(SLOTS * SLOT_BYTES) : below(SLOTS) * SLOT_BYTES;
    return (struct footprint){
        .handle = below(4) == 0,
        .start = start,
        .end = start + (is_odd ? below(6 * SLOT_BYTES) : SLOT_BYTES),
        .number = number,
        .access = {.mode = below(3) == 0 ? ANYDSL_WRITE : ANYDSL_READ, .hi = {below(8) == 0}}};
}

/// The rule as the manual states it.
static bool is_hazard(const struct footprint *a, const struct footprint *b)
{
    const bool are_own = a->access.hi[0] == 0 && b->access.hi[0] == 0;
    return a->handle == b->handle && a->start < b->end && b->start < a->end &&
           ((a->access.mode | b->access.mode) & ANYDSL_WRITE) &&
           !(are_own && a->start == b->start && a->end == b->end);
}

START_TEST(sorted_accesses_give_the_first_hazard_of_all_pairs)
{
    enum { ROUNDS = 20000, ACCESSES = 6 };
    int hazards = 0;
    for (int round = 0; round < ROUNDS; round++) {
        struct footprint all[2][ACCESSES];
        struct pattern earlier = {.count = 1 + below(ACCESSES), .footprints = all[0]};
        struct pattern later = {.count = 1 + below(ACCESSES), .footprints = all[1]};
        for (uint32_t i = 0; i < 2 * ACCESSES; i++)
            all[i % 2][i / 2] = random_footprint(i / 2);
        const uint32_t pairs = earlier.count * later.count;
        const uint32_t row = earlier.count;
        uint32_t pair = 0;
        while (pair < pairs && !is_hazard(&all[0][pair % row], &all[1][pair / row]))
            pair++;
        pattern_prepare(&earlier);
        pattern_prepare(&later);
        const struct conflict found = fusion_conflict(&earlier, &later);
        if (pair != (found.kind == CONFLICT_NONE
                         ? pairs
                         : found.later->number * row + found.earlier->number))
            ck_abort_msg("round %d", round);
        hazards += pair < pairs;
    }
    ck_assert(hazards > ROUNDS / 4 && hazards < ROUNDS * 3 / 4);
}
END_TEST

START_TEST(zones_miss_no_hazard_and_clear_most_other_accesses)
{
    enum { GROUPS = 3000, LAUNCHES = 12 };
    static struct zones zones;
    int hazards = 0;
    int doubts = 0;
    for (int group = 0; group < GROUPS; group++) {
        struct footprint all[LAUNCHES];
        zones_clear(&zones);
        for (int i = 0; i < LAUNCHES; i++) {
            all[i] = random_footprint(0);
            struct pattern later = {.count = 1, .footprints = &all[i]};
            pattern_prepare(&later);
            bool expected = false;
            for (int earlier = 0; earlier < i; earlier++)
                expected |= is_hazard(&all[earlier], &all[i]);
            const bool doubted = zones_add(&zones, &later);
            if (expected && !doubted)
                ck_abort_msg("launch %d of group %d", i, group);
            hazards += expected;
            doubts += doubted;
        }
    }
    ck_assert(hazards > GROUPS && doubts < 2 * hazards);
}
END_TEST

START_TEST(full_zones_doubt_every_access)
{
    static struct zones zones;
    for (uint64_t i = 0; i < MAX_ZONES + 2; i++) {
        struct footprint next = {.start = i, .end = i + 1, .writes = true};
        ck_assert(zones_add(&zones, &(struct pattern){.count = 1, .footprints = &next}) ==
                  (i >= MAX_ZONES));
    }
}
END_TEST

enum { FUNCTIONS = 8 };

static void write_random_source(struct text *text)
{
    static const char *const rare[] = {"#define PASTE(a) a##0\n", "#define PASTE(a) f1()\n",
                                       "#define PASTE(a) bad_macro\n", "#if f2\n", "(bad_all);\n"};
    text_append_string(text, rare[below(sizeof rare / sizeof *rare)]);
    for (int i = 0; i < FUNCTIONS; i++) {
        text_printf(text, "void f%u(void) {", below(FUNCTIONS));
        for (uint32_t calls = below(3); calls > 0; calls--)
            text_printf(text, " f%u();", below(FUNCTIONS));
        if (below(5) == 0)
            text_printf(text, " bad_%d;", i);
        text_append_string(text, below(8) == 0 ? " PASTE(f); }\n" : " }\n");
    }
}

static const struct dialect dialect = {.shared_memory = WORDS("bad_*"),
                                       .barriers = WORDS(NULL),
                                       .side_effects = WORDS(NULL),
                                       .reserved_macros = WORDS(NULL)};

/// Leaves `word` as it is if the kernel needs no bad one.
static void find_first_needed(const struct code *source, const char *kernel, char *word,
                              size_t size)
{
    struct outline outline = {0};
    assert_ok(outline_read(source, &outline));
    outline_need(&outline, outline_find(&outline, kernel, strlen(kernel)));
    for (const struct token *token = outline.tokens; token < outline.end && !word[0]; token++)
        if (token->part->is_needed && token_is_among(token, dialect.shared_memory))
            snprintf(word, size, "'%s'", token->word->name);
    outline_free(&outline);
}

START_TEST(kernel_is_refused_for_the_first_obstacle_that_it_needs)
{
    enum { SOURCES = 150 };
    static const char *const kernels[FUNCTIONS] = {"f0", "f1", "f2", "f3", "f4", "f5", "f6", "f7"};
    int refused = 0;
    for (int round = 0; round < SOURCES; round++) {
        struct text text = {0};
        write_random_source(&text);
        const struct code source = {
            .path = "k.cl", .directory = ".", .data = text.data, .size = text.size};
        struct checked_file *files = NULL;
        // The second time round, the verdicts are remembered.
        for (int i = 0; i < 2 * FUNCTIONS; i++) {
            const char *kernel = kernels[i % FUNCTIONS];
            struct function function;
            char word[32] = "";
            find_first_needed(&source, kernel, word, sizeof word);
            const anydsl_status_t status =
                stage_check(&files, &dialect, &source, kernel, &function);
            ck_assert_msg(word[0] ? status == ANYDSL_UNSUPPORTED && strstr(error_message(), word)
                                  : status == ANYDSL_OK,
                          "%s should have %s in:\n%s", kernel, word, text.data);
            refused += i < FUNCTIONS && status != ANYDSL_OK;
        }
        checked_files_free(files);
        text_free(&text);
    }
    ck_assert(refused > SOURCES && refused < SOURCES * (FUNCTIONS - 1));
}
END_TEST

void add_fusion_tests(TCase *topic)
{
    tcase_add_test(topic, sorted_accesses_give_the_first_hazard_of_all_pairs);
    tcase_add_test(topic, zones_miss_no_hazard_and_clear_most_other_accesses);
    tcase_add_test(topic, full_zones_doubt_every_access);
    tcase_add_test(topic, kernel_is_refused_for_the_first_obstacle_that_it_needs);
}

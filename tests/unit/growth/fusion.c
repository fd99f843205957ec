// Planning takes two shortcuts. Each is compared with the long way on random cases.
#include "features/fusion/fusion_zones.h"
#include "platforms/wrapper/stage_check.h"
#include "unit/growth/growth.h"

#include <stdio.h>

static uint32_t below(uint32_t limit)
{
    static unsigned seed = 1;
    return (uint32_t)rand_r(&seed) % limit;
}

enum { FOOTPRINTS = 3 };

/// Most ranges are slots that meet only as a whole, so that groups grow long.
static struct footprint random_footprint(uint32_t number)
{
    enum { SLOTS = 12, SLOT_BYTES = 4 };
    const bool is_odd = below(6) == 0;
    return (struct footprint){
        .access = {.mode = below(3) == 0 ? ANYDSL_WRITE : ANYDSL_READ, .hi = {below(8) == 0}},
        .handle = below(4) == 0 ? "a handle" : NULL,
        .start = is_odd ? below(SLOTS * SLOT_BYTES) : below(SLOTS) * SLOT_BYTES,
        .size = is_odd ? below(3 * SLOT_BYTES) : SLOT_BYTES,
        .number = number};
}

START_TEST(zones_object_exactly_where_the_rule_does)
{
    enum { GROUPS = 1000, LAUNCHES = 12 };
    int conflicts = 0;
    for (int group = 0; group < GROUPS; group++) {
        struct footprint footprints[LAUNCHES][FOOTPRINTS];
        struct pattern patterns[LAUNCHES];
        struct zones zones = {0};
        for (int tries = 0, count = 0; tries < LAUNCHES; tries++) {
            struct pattern *later = &patterns[count];
            *later =
                (struct pattern){.count = 1 + below(FOOTPRINTS), .footprints = footprints[count]};
            for (uint32_t i = 0; i < later->count; i++)
                later->footprints[i] = random_footprint(i);
            pattern_arrange(later);
            bool expected = false;
            for (int i = 0; i < count; i++)
                expected |= fusion_conflict(&patterns[i], later).kind != CONFLICT_NONE;
            if (zones_conflict(&zones, later) != expected ||
                (!expected && zones_add(&zones, later) != ANYDSL_OK))
                ck_abort_msg("launch %d of group %d", tries, group);
            conflicts += expected;
            count += !expected;
        }
        zones_free(&zones);
    }
    ck_assert(conflicts > GROUPS && conflicts < GROUPS * LAUNCHES / 2);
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

static const struct dialect dialect = {.shared_memory = (const char *const[]){"bad_*", NULL},
                                       .barriers = (const char *const[]){NULL},
                                       .side_effects = (const char *const[]){NULL},
                                       .reserved_macros = (const char *const[]){NULL},
                                       .function_name = strdup};

/// Leaves `word` as it is if the kernel needs no bad one.
static void find_first_needed(const struct code *source, const char *kernel, char *word,
                              size_t size)
{
    struct outline outline = {0};
    assert_ok(outline_read(source, &outline));
    outline_need(&outline, kernel);
    for (size_t i = outline.count; i-- > 0;)
        if (outline.pieces[i].part->is_needed &&
            piece_is_among(&outline.pieces[i], dialect.shared_memory))
            snprintf(word, size, "'%s'", outline.pieces[i].word->name);
    outline_free(&outline);
}

START_TEST(kernel_is_refused_for_the_first_obstacle_that_it_needs)
{
    enum { SOURCES = 150 };
    int refused = 0;
    for (int round = 0; round < SOURCES; round++) {
        struct text text = {0};
        write_random_source(&text);
        const struct code source = {
            .path = "k.cl", .directory = ".", .data = text.data, .size = text.size};
        struct checked_file *files = NULL;
        for (char kernel[] = "f0"; kernel[1] < '0' + FUNCTIONS; kernel[1]++) {
            char word[32] = "";
            find_first_needed(&source, kernel, word, sizeof word);
            const anydsl_status_t status = stage_check(&files, &dialect, &source, kernel);
            ck_assert_msg(word[0] ? status == ANYDSL_UNSUPPORTED && strstr(error_message(), word)
                                  : status == ANYDSL_OK,
                          "%s should have %s in:\n%s", kernel, word, text.data);
            refused += status != ANYDSL_OK;
        }
        checked_files_free(files);
        text_free(&text);
    }
    ck_assert(refused > SOURCES && refused < SOURCES * (FUNCTIONS - 1));
}
END_TEST

void add_fusion_tests(TCase *topic)
{
    tcase_add_test(topic, zones_object_exactly_where_the_rule_does);
    tcase_add_test(topic, kernel_is_refused_for_the_first_obstacle_that_it_needs);
}

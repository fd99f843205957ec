// Runs every seed through its target: whole, and cut short at a few places.
#include "hardening/fuzz/fuzz.h"
#include "support/scratch.h"

#include <glob.h>
#include <stdio.h>

enum { CUTS = 8 };

START_TEST(seeds_pass)
{
    const struct target *target = &targets[_i];
    char *pattern = NULL;
    glob_t seeds;
    ck_assert_int_ge(asprintf(&pattern, "%s/%s/*", SEED_DIR, target->name), 0);
    ck_assert_msg(glob(pattern, 0, NULL, &seeds) == 0, "%s has no seeds", target->name);
    enter_scratch_folder();
    for (size_t i = 0; i < seeds.gl_pathc; i++) {
        size_t size = 0;
        char *data = read_whole_file(seeds.gl_pathv[i], &size);
        printf("%s\n", seeds.gl_pathv[i]);
        fflush(stdout);
        for (size_t cut = 0; cut <= CUTS; cut++)
            run_target(target, data, size * cut / CUTS);
        free(data);
    }
    globfree(&seeds);
    free(pattern);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("fuzz");
    for (int i = 0; targets[i].name; i++)
        tcase_add_loop_test(add_case(suite, targets[i].name), seeds_pass, i, i + 1);
    return suite;
}

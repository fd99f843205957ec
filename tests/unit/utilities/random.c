// The expected values are those of std::mt19937 and uniform_real_distribution in libstdc++ 12.
#include "support/harness.h"

#include <pthread.h>

#define FIRST_UNSEEDED UINT64_C(15028999435905310454)
#define FIRST_OF_SEED_42 UINT64_C(6909045637428952499)
#define SECOND_OF_SEED_42 UINT64_C(17537583593393853710)

static void *draw(void *result)
{
    *(uint64_t *)result = anydsl_random_val_u64();
    return NULL;
}

static void run_on_new_thread(void *(*body)(void *), uint64_t *result)
{
    pthread_t thread;
    ck_assert_int_eq(pthread_create(&thread, NULL, body, result), 0);
    ck_assert_int_eq(pthread_join(thread, NULL), 0);
}

START_TEST(the_ten_thousandth_word_is_the_one_that_cpp_requires)
{
    anydsl_random_seed(5489);
    uint64_t pair = 0;
    for (int words = 0; words < 10000; words += 2)
        pair = anydsl_random_val_u64();
    ck_assert_uint_eq(pair & UINT32_MAX, 4123659995);
}
END_TEST

START_TEST(seeding_restarts_the_sequence)
{
    for (int round = 0; round < 2; round++) {
        anydsl_random_seed(42);
        ck_assert_uint_eq(anydsl_random_val_u64(), FIRST_OF_SEED_42);
    }
}
END_TEST

START_TEST(a_float_takes_one_draw)
{
    anydsl_random_seed(42);
    ck_assert_float_eq(anydsl_random_val_f32(), (float)(FIRST_OF_SEED_42 >> 32) / 0x1p32F);
    ck_assert_float_eq(anydsl_random_val_f32(), (float)(uint32_t)FIRST_OF_SEED_42 / 0x1p32F);
    ck_assert_uint_eq(anydsl_random_val_u64(), SECOND_OF_SEED_42);
}
END_TEST

START_TEST(a_draw_that_rounds_to_one_stays_below_it)
{
    // The first seed with a draw within 128 of 2^32 among its first 600.
    enum { SEED = 199406, DRAWS_BEFORE = 565 };
    anydsl_random_seed(SEED);
    for (int i = 0; i < DRAWS_BEFORE; i++)
        anydsl_random_val_f32();
    ck_assert_float_eq(anydsl_random_val_f32(), 0x1.fffffep-1F);
}
END_TEST

START_TEST(each_thread_has_its_own_generator)
{
    anydsl_random_seed(42);
    for (int round = 0; round < 2; round++) {
        uint64_t first = 0;
        run_on_new_thread(draw, &first);
        ck_assert_uint_eq(first, FIRST_UNSEEDED);
    }
    ck_assert_uint_eq(anydsl_random_val_u64(), FIRST_OF_SEED_42);
}
END_TEST

static void draw_in_destructor(void *result)
{
    draw(result);
}

static void *draw_while_ending(void *result)
{
    // Drawing first gives the library the earlier key, so its destructor runs before this one.
    anydsl_random_val_u64();
    pthread_key_t key;
    if (pthread_key_create(&key, draw_in_destructor) == 0)
        pthread_setspecific(key, result);
    return NULL;
}

START_TEST(a_thread_can_draw_after_its_generator_was_freed)
{
    uint64_t last = 0;
    run_on_new_thread(draw_while_ending, &last);
    ck_assert_uint_eq(last, FIRST_UNSEEDED);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("random");
    TCase *tests = add_case(suite, "random");
    tcase_add_test(tests, the_ten_thousandth_word_is_the_one_that_cpp_requires);
    tcase_add_test(tests, seeding_restarts_the_sequence);
    tcase_add_test(tests, a_float_takes_one_draw);
    tcase_add_test(tests, a_draw_that_rounds_to_one_stays_below_it);
    tcase_add_test(tests, each_thread_has_its_own_generator);
    tcase_add_test(tests, a_thread_can_draw_after_its_generator_was_freed);
    return suite;
}

#include "support/harness.h"

#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

static int output_file, real_stdout;

static void redirect_stdout(void)
{
    fflush(stdout);
    real_stdout = dup(STDOUT_FILENO);
    output_file = memfd_create("stdout", 0);
    ck_assert_int_eq(dup2(output_file, STDOUT_FILENO), STDOUT_FILENO);
}

static void restore_stdout(void)
{
    fflush(stdout);
    dup2(real_stdout, STDOUT_FILENO);
    close(real_stdout);
    close(output_file);
}

/// What has left the stdio buffer.
static const char *written(void)
{
    static char text[256];
    ssize_t size = pread(output_file, text, sizeof text - 1, 0);
    ck_assert_int_ge(size, 0);
    text[size] = '\0';
    return text;
}

static void assert_printed(const char *expected)
{
    anydsl_print_flush();
    const char *actual = written();
    ck_assert_str_eq(actual, expected);
    restore_stdout();
}

START_TEST(integers_print_at_their_limits)
{
    redirect_stdout();
    anydsl_print_u16(UINT16_MAX);
    anydsl_print_i16(INT16_MIN);
    anydsl_print_char(' ');
    anydsl_print_u32(UINT32_MAX);
    anydsl_print_i32(INT32_MIN);
    anydsl_print_char(' ');
    anydsl_print_u64(UINT64_MAX);
    anydsl_print_i64(INT64_MIN);
    assert_printed("65535-32768 4294967295-2147483648 18446744073709551615-9223372036854775808");
}
END_TEST

// The narrow calls as the AnyDSL compiler makes them: with whatever the register holds.
void print_i16_unclean(uint32_t bits) __asm__("anydsl_print_i16");
void print_u16_unclean(uint32_t bits) __asm__("anydsl_print_u16");
void print_char_unclean(uint32_t bits) __asm__("anydsl_print_char");

START_TEST(narrow_arguments_lose_their_upper_bits)
{
    redirect_stdout();
    print_i16_unclean(0x1234FFFE);
    print_char_unclean(0x12345620);
    print_i16_unclean(0xFFFF0007);
    print_char_unclean(0xFFFFFF20);
    print_u16_unclean(0x1234FFFE);
    assert_printed("-2 7 65534");
}
END_TEST

START_TEST(floats_print_as_g)
{
    const double values[] = {-0.0, 0.1, 100000, 1234567, 1e-5, -INFINITY, NAN};
    redirect_stdout();
    for (size_t i = 0; i < sizeof values / sizeof *values; i++) {
        anydsl_print_f32((float)values[i]);
        anydsl_print_char(' ');
    }
    anydsl_print_f64(-2.5e-300);
    assert_printed("-0 0.1 100000 1.23457e+06 1e-05 -inf nan -2.5e-300");
}
END_TEST

START_TEST(floats_ignore_the_locale_and_leave_it_alone)
{
    SKIP_WITH_MUSL("no locale has a decimal comma");
    if (!setlocale(LC_NUMERIC, "comma"))
        SKIP("localedef could not make a locale with a decimal comma");
    redirect_stdout();
    anydsl_print_f32(1.5F);
    anydsl_print_f64(-1234.5);
    printf(" %g", 2.5);
    setlocale(LC_NUMERIC, "C");
    assert_printed("1.5-1234.5 2,5");
}
END_TEST

START_TEST(strings_are_not_formats)
{
    redirect_stdout();
    anydsl_print_string("");
    anydsl_print_string("100%s %n");
    anydsl_print_char('\xE9');
    assert_printed("100%s %n\xE9");
}
END_TEST

START_TEST(output_shares_the_stdio_buffer)
{
    redirect_stdout();
    printf("a");
    anydsl_print_i32(1);
    printf("b");
    anydsl_print_string("c");
    ck_assert_uint_eq(strlen(written()), 0);
    assert_printed("a1bc");
}
END_TEST

START_TEST(a_null_string_is_an_error)
{
    capture_errors();
    redirect_stdout();
    assert_reports(anydsl_print_string(NULL), ANYDSL_INVALID_ARGUMENT,
                   "anydsl_print_string: the string is NULL");
    anydsl_print_string("next");
    assert_printed("next");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("print");
    TCase *tests = add_case(suite, "print");
    tcase_add_test(tests, integers_print_at_their_limits);
    tcase_add_test(tests, narrow_arguments_lose_their_upper_bits);
    tcase_add_test(tests, floats_print_as_g);
    tcase_add_test(tests, floats_ignore_the_locale_and_leave_it_alone);
    tcase_add_test(tests, strings_are_not_formats);
    tcase_add_test(tests, output_shares_the_stdio_buffer);
    tcase_add_test(tests, a_null_string_is_an_error);
    return suite;
}

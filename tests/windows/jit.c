// The JIT, which here links each program with the DLLs that it calls.
#include "suite.h"

#include <anydsl_jit.h>
#include <windows.h>

static const char source[] =
    "#[import(cc = \"C\")] fn neighbours_value() -> i32;\n"
    "#[import(cc = \"C\", name = \"anydsl_device_count\")] fn count_devices(i32) -> i32;\n"
    "#[export] fn f(a: i32, b: f64) -> i32 { neighbours_value() + count_devices(0) + a * (b as "
    "i32) }";

static void link_neighbour(void)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s\\dlls\\neighbour.dll", own_folder());
    anydsl_link(path);
}

static void check_program(int32_t key)
{
    ck_assert_msg(key >= 0, "%s", anydsl_jit_last_error());
    int32_t (*f)(int32_t, double) = anydsl_lookup_function(key, "f");
    ck_assert_int_eq(f(2, 3.5), 40 + 1 + 6);
}

static void load_saved(void)
{
    link_neighbour();
    check_program(anydsl_jit_load("saved program"));
}

START_TEST(program_is_compiled_linked_and_saved)
{
    if (!SearchPathA(NULL, "artic.exe", NULL, 0, NULL, NULL))
        SKIP("there is no artic");
    enter_scratch_folder();
    ck_assert_int_lt(anydsl_compile(source, sizeof source - 1, 2), 0);
    ck_assert_ptr_nonnull(strstr(anydsl_jit_last_error(), "neighbours_value"));
    link_neighbour();
    check_program(anydsl_compile(source, sizeof source - 1, 2));
    ck_assert_msg(anydsl_jit_save(source, sizeof source - 1, 2, "x86-64-v2", "saved program") ==
                      ANYDSL_OK,
                  "%s", anydsl_jit_last_error());
    assert_child_passes(load_saved);
}
END_TEST

START_TEST(program_from_linux_names_its_target)
{
    ck_assert_int_lt(
        anydsl_jit_load(FIXTURES "/program-1/program-fc14d05a98b33180157afde5e176b1e7.anydsl"), 0);
    ck_assert_msg(strstr(anydsl_jit_last_error(), "x86_64"), "%s", anydsl_jit_last_error());
}
END_TEST

void add_jit_tests(TCase *topic)
{
    tcase_add_test(topic, program_is_compiled_linked_and_saved);
    tcase_add_test(topic, program_from_linux_names_its_target);
}

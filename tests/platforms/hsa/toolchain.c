// Which clang compiles for AMD GPUs, and with which device libraries. Scripts play the clangs.
#include "base/file.h"
#include "platforms/hsa/compile.h"
#include "platforms/hsa/toolkit.h"
#include "support/scratch.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

// It takes an ocml.bc that is not empty for a later version's. Its output is its command line.
static const char clang_script[] =
    "#!/bin/sh\n"
    "for word; do\n"
    "    case $word in *ocml.bc) [ -s \"$word\" ] || continue\n"
    "        echo \"Unknown attribute kind (102) (Producer: 'LLVM99' Reader: 'LLVM 19')\"\n"
    "        exit 1\n"
    "    esac\n"
    "done\n"
    "echo \"$*\" >\"${word#-o}\"\n";

static char top[PATH_MAX];

static void install(const char *path, const char *text)
{
    char folder[PATH_MAX];
    for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
        ck_assert(path_format(folder, "%.*s", (int)(slash - path), path));
        mkdir(folder, S_IRWXU);
    }
    write_text_file(path, text);
    ck_assert_int_eq(chmod(path, S_IRWXU), 0);
}

static void set_path(const char *name, const char *folder)
{
    char path[PATH_MAX];
    ck_assert(path_format(path, "%s/%s", top, folder));
    setenv(name, path, 1);
}

static void set_up(void)
{
    ck_assert(path_format(top, "%s", enter_scratch_folder()));
    unsetenv("ANYDSL_CLANG");
    unsetenv("ANYDSL_HSA_BITCODE_PATH");
    unsetenv("ROCM_PATH");
    set_path("PATH", "bin");
    install("bin/clang-19", clang_script);
    install("bin/ld.lld", "");
}

static void assert_clang(const char *expected)
{
    char path[PATH_MAX];
    ck_assert_msg(rocr_find_clang(path) == ANYDSL_OK, "%s", error_message());
    ck_assert_msg(strstr(path, expected), "%s is not %s", path, expected);
}

START_TEST(newest_clang_that_can_link_is_taken)
{
    if (access("/opt/rocm", F_OK) == 0)
        SKIP("this machine has ROCm, whose clang comes first");
    install("bin/clang-21", clang_script);
    assert_clang("/bin/clang-21");
    install("22/clang", clang_script);
    ck_assert_int_eq(symlink("../22/clang", "bin/clang-22"), 0);
    assert_clang("/bin/clang-21");
    install("22/ld.lld", "");
    assert_clang("/bin/clang-22");
}
END_TEST

START_TEST(rocms_clang_comes_first_unless_it_is_too_old_or_another_is_named)
{
    const char *clang = (const char *[]){"my rocm/llvm/bin/clang", "my rocm/lib/llvm/bin/clang",
                                         "my rocm/bin/clang"}[_i];
    set_path("ROCM_PATH", "my rocm");
    install(clang, clang_script);
    assert_clang(clang);
    setenv("ANYDSL_CLANG", "clang-19", 1);
    assert_clang("/bin/clang-19");
    unsetenv("ANYDSL_CLANG");

    char path[PATH_MAX];
    ck_assert(path_format(path, "%.*s/lib/clang/18/file",
                          (int)(strlen(clang) - strlen("/bin/clang")), clang));
    install(path, "");
    ck_assert_int_eq(rocr_find_clang(path), ANYDSL_OK);
    ck_assert_ptr_null(strstr(path, "my rocm"));
}
END_TEST

static anydsl_status_t compile_library_user(struct text *output)
{
    static const char text[] = "declare float @__ocml_sin_f32(float)\n";
    const struct code source = {.format = &rocr_formats[ROCR_FORMAT_AMDGPU],
                                .path = "sine.amdgpu",
                                .directory = ".",
                                .flags = "",
                                .data = text,
                                .size = strlen(text)};
    return rocr_compile(&source, "gfx906", output, &(const struct format *){0});
}

START_TEST(libraries_that_the_clang_cannot_read_give_way_to_others)
{
    setenv("ANYDSL_CLANG", "clang-19", 1);
    install("rocm/lib/amdgcn/bitcode/ocml.bc", "");
    install("rocm/lib/amdgcn/bitcode/oclc_isa_version_906.bc", "");
    install("rocm/amdgcn/bitcode/ocml.bc", "");
    install("rocm/amdgcn/bitcode/oclc_isa_version_906.bc", "");
    set_path("ROCM_PATH", "rocm");

    struct text output = {0};
    ck_assert_msg(compile_library_user(&output) == ANYDSL_OK, "%s", error_message());
    ck_assert_ptr_nonnull(strstr(output.data, "rocm/amdgcn/bitcode/ocml.bc"));
    text_free(&output);

    write_text_file("rocm/amdgcn/bitcode/ocml.bc", "future");
    ck_assert_msg(compile_library_user(&output) == ANYDSL_OK, "%s", error_message());
    ck_assert_ptr_nonnull(strstr(output.data, "rocm/lib/amdgcn/bitcode/ocml.bc"));
    text_free(&output);

    set_path("ANYDSL_HSA_BITCODE_PATH", "rocm/amdgcn/bitcode");
    ck_assert_int_eq(compile_library_user(&output), ANYDSL_NOT_FOUND);
    ck_assert_ptr_nonnull(
        strstr(error_message(), "clang-19' is older than ROCm's device libraries"));
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("HSA toolchain");
    TCase *finding = add_case(suite, "finding");
    tcase_add_checked_fixture(finding, set_up, NULL);
    tcase_add_test(finding, newest_clang_that_can_link_is_taken);
    tcase_add_loop_test(finding, rocms_clang_comes_first_unless_it_is_too_old_or_another_is_named,
                        0, 3);
    tcase_add_test(finding, libraries_that_the_clang_cannot_read_give_way_to_others);
    return suite;
}

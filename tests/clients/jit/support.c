#include "support.h"

#include <glob.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

const char *folder;

static void set_to_subfolder(const char *variable, const char *name)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    ck_assert_int_eq(mkdir(path, S_IRWXU), 0);
    setenv(variable, path, true);
}

static void set_up(void)
{
    folder = enter_scratch_folder();
    set_to_subfolder("TMPDIR", "temporary files");
    set_to_subfolder("ANYDSL_CACHE_DIR", "cache");
    setenv("TEST_FOLDER", folder, true);
    setenv("TEST_PROGRAMS", PROGRAMS_DIR, true);
    setenv("AnyDSL_runtime_PLATFORMS_DIR", "OFF", true);
    unsetenv("ANYDSL_ARTIC");
    unsetenv("ANYDSL_CLANG");
    unsetenv("ANYDSL_DEBUG");
    write_text_file("calls", "");
}

static void check_for_stray_files(void)
{
    ck_assert_msg(rmdir("temporary files") == 0, "a temporary file was left");
}

TCase *add_jit_case(Suite *suite, const char *name)
{
    TCase *test_case = add_case(suite, name);
    tcase_add_checked_fixture(test_case, set_up, check_for_stray_files);
    return test_case;
}

char *read_program(const char *name)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, PROGRAMS_DIR "/%s.art", name);
    return read_whole_file(path, NULL);
}

int32_t compile(const char *name, uint32_t opt)
{
    char *source = read_program(name);
    const int32_t key = anydsl_compile(source, (uint32_t)strlen(source), opt);
    free(source);
    return key;
}

int32_t answer_of(int32_t key)
{
    int32_t (*answer)(void) = (int32_t(*)(void))anydsl_lookup_function(key, "answer");
    ck_assert_msg(answer, "%s", anydsl_jit_last_error());
    return answer();
}

int artic_calls(void)
{
    char *calls = read_whole_file("calls", NULL);
    int count = 0;
    for (const char *at = calls; *at; at++)
        count += *at == '\n';
    free(calls);
    return count;
}

void capture_standard_error(void)
{
    ck_assert_ptr_nonnull(freopen("errors", "w", stderr));
    setvbuf(stderr, NULL, _IONBF, 0);
}

bool file_has(const char *path, const char *words)
{
    char *text = read_whole_file(path, NULL);
    const bool found = strstr(text, words);
    free(text);
    return found;
}

size_t count_files(const char *pattern)
{
    glob_t found;
    const size_t count = glob(pattern, 0, NULL, &found) == 0 ? found.gl_pathc : 0;
    globfree(&found);
    return count;
}

bool run_shell(const char *format, ...)
{
    char command[4 * PATH_MAX] = "exec >output 2>&1; ";
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(strchr(command, '\0'), sizeof command - strlen(command), format, arguments);
    va_end(arguments);
    return system(command) == 0; // NOLINT(cert-env33-c)
}

void write_script(const char *path, const char *text)
{
    write_text_file(path, text);
    ck_assert_int_eq(chmod(path, S_IRWXU), 0);
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("jit");
    add_program_tests(suite);
    add_cache_tests(suite);
    add_toolchain_tests(suite);
    add_code_tests(suite);
    add_shipping_tests(suite);
    add_debugging_tests(suite);
    return suite;
}

// The limits on what compilers read, take and make.
#include "hardening/limits/caps.h"
#include "support/scratch.h"

#include <dirent.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <unistd.h>

enum { MIB = 1 << 20 };

#define KERNEL "int k(void *const *args, const void *block) { return 0; }\n"

static anydsl_status_t compile(int32_t dev, const char *file, const char *target, const char *text)
{
    anydsl_artifact_t *artifact = NULL;
    write_text_file(file, text);
    const anydsl_status_t status = anydsl_compile_fragment(
        dev, file, &(anydsl_compile_options_t){.target = target}, &artifact);
    free(artifact);
    return status;
}

static anydsl_status_t compile_c(const char *text)
{
    return compile(ANYDSL_HOST, "k.c", NULL, text);
}

START_TEST(headers_without_end)
{
    enter_scratch_folder();
    setenv("ANYDSL_CACHE", _i ? "1" : "0", 1);
    ck_assert_int_eq(mkfifo("pipe.h", S_IRWXU), 0);
    write_text_file("plain.h", "#include \"pipe.h\"\n");
    assert_fails(compile_c("#include \"pipe.h\"\n"), ANYDSL_INVALID_ARGUMENT, "pipe.h' is not a");
    assert_fails(compile_c("#include NAME\n#include \"plain.h\"\n"), ANYDSL_INVALID_ARGUMENT,
                 "pipe.h' is not a");
    assert_fails(compile_c("#include </dev/zero>\n"), ANYDSL_INVALID_ARGUMENT, "zero' is not a");
    assert_ok(compile_c("#include \"/dev/null\"\n" KERNEL));
}
END_TEST

static void ignore_signal(int number)
{
    (void)number;
}

static int count_entries(const char *folder)
{
    int count = 0;
    DIR *listing = opendir(folder);
    ck_assert_ptr_nonnull(listing);
    for (const struct dirent *item = NULL; (item = readdir(listing));)
        count += item->d_name[0] != '.';
    closedir(listing);
    return count;
}

START_TEST(a_compiler_that_never_ends)
{
    enum { STUBBORN = 1, PATIENCE_MS = 60000 };
    enter_scratch_folder();
    ck_assert(mkfifo("pipe.h", S_IRWXU) == 0 && mkdir("tmp", S_IRWXU) == 0);
    setenv("TMPDIR", "tmp", 1);
    setenv("ANYDSL_COMPILE_TIMEOUT", "1", 1);
    if (_i == STUBBORN) {
        setenv("CC", "sh -c 'trap \"\" TERM; (cat pipe.h; :); :'", 1);
        // As in a profiler, whose signals cut every sleep short.
        const struct timeval interval = {.tv_usec = 1000};
        signal(SIGALRM, ignore_signal);
        setitimer(ITIMER_REAL, &(struct itimerval){interval, interval}, NULL);
    }
    // Every process of the compiler inherits this pipe, which closes when the last has gone.
    int ends[2];
    ck_assert_int_eq(pipe(ends), 0);
    assert_fails(compile_c("#define NAME \"pipe.h\"\n#include NAME\n"), ANYDSL_COMPILE_FAILED,
                 "ended after 1 s, the limit of ANYDSL_COMPILE_TIMEOUT");
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
    close(ends[1]);
    ck_assert_int_eq(poll(&(struct pollfd){.fd = ends[0]}, 1, PATIENCE_MS), 1);
    ck_assert_int_eq(count_entries("tmp"), 0);

    unsetenv("CC");
    setenv("ANYDSL_COMPILE_TIMEOUT", "0", 1);
    assert_ok(compile_c(KERNEL));
}
END_TEST

START_TEST(a_compiler_has_the_cap_on_memory_too)
{
    enter_scratch_folder();
    setenv("LC_ALL", "C", 1);
    allow_only(400);
    assert_fails(compile_c("#define NAME \"/dev/zero\"\n#include NAME\n"), ANYDSL_COMPILE_FAILED,
                 "out of memory");
    assert_ok(compile_c(KERNEL));
}
END_TEST

START_TEST(a_compilers_log)
{
    enter_scratch_folder();
    setenv("CC", "sh -c 'yes | head -c 3000000; exit 1'", 1);
    ck_assert(compile_c(KERNEL) == ANYDSL_COMPILE_FAILED);
    ck_assert_uint_eq(strlen(anydsl_last_error()) / MIB, 1);
}
END_TEST

START_TEST(a_compilers_output)
{
    enter_scratch_folder();
    allow_only(64);
    write_text_file("cc", "for word; do case $word in -o*) truncate -s 1073741825 \"${word#-o}\"\n"
                          "esac; done\n");
    setenv("CC", "sh cc", 1);
    assert_fails(compile_c(KERNEL), ANYDSL_COMPILE_FAILED, "limit is 1073741824 bytes");
}
END_TEST

#ifdef HAVE_NVRTC
static anydsl_status_t compile_with_headers(int count)
{
    char source[8192] = "extern \"C\" __global__ void k() {}\n";
    for (int i = 0; i < count; i++) {
        char name[16];
        snprintf(name, sizeof name, "%d.h", i);
        write_text_file(name, i == 0 ? "\xEF\xBB\xBFtypedef int marked;\n" : "\n");
        snprintf(strchr(source, '\0'), sizeof source - strlen(source), "#include \"%s\"\n", name);
    }
    return compile(ANYDSL_CUDA, "k.cu", "sm_80", source);
}

START_TEST(headers_that_nvrtc_cannot_read)
{
    enter_scratch_folder();
    setenv("ANYDSL_NVCC", "/no-nvcc", 1); // It would take over.
    assert_ok(compile_with_headers(256));
    assert_fails(compile_with_headers(257), ANYDSL_COMPILE_FAILED, "0.h");
}
END_TEST
#endif

Suite *test_suite(void)
{
    Suite *suite = suite_create("limits");
    TCase *compilers = add_capped_case(suite, "compilers");
    tcase_add_loop_test(compilers, headers_without_end, 0, 2);
    tcase_add_loop_test(compilers, a_compiler_that_never_ends, 0, 2);
    tcase_add_test(compilers, a_compiler_has_the_cap_on_memory_too);
    tcase_add_test(compilers, a_compilers_log);
    tcase_add_test(compilers, a_compilers_output);
#ifdef HAVE_NVRTC
    tcase_add_test(compilers, headers_that_nvrtc_cannot_read);
#endif
    return suite;
}

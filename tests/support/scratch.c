// The part of scratch.h that windows/ has its own of.
#include "support/scratch.h"

#include <ftw.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_OPEN_FOLDERS = 8 };

static char scratch_folder[PATH_MAX];
static pid_t scratch_owner;

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    return remove(path);
}

static void remove_scratch_folder(void)
{
    if (getpid() == scratch_owner)
        nftw(scratch_folder, remove_entry, MAX_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

const char *enter_scratch_folder(void)
{
    const char *parent = getenv("TMPDIR");
    snprintf(scratch_folder, sizeof scratch_folder, "%s/runtime-test-XXXXXX",
             parent ? parent : "/tmp");
    ck_assert_ptr_nonnull(mkdtemp(scratch_folder));
    scratch_owner = getpid();
    atexit(remove_scratch_folder);
    ck_assert_int_eq(chdir(scratch_folder), 0);
    return scratch_folder;
}

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
static bool others_are_asleep(void)
{
    glob_t threads;
    size_t awake = 0;
    if (glob("/proc/self/task/*/stat", 0, NULL, &threads) != 0)
        return true;
    for (size_t i = 0; i < threads.gl_pathc; i++) {
        char line[256] = "";
        FILE *file = fopen(threads.gl_pathv[i], "r");
        awake += !file || !fgets(line, sizeof line, file) || !strstr(line, ") S ");
        if (file)
            fclose(file);
    }
    globfree(&threads);
    return awake <= 1;
}

/// A running thread may hold a lock of the sanitizer's allocator, which the child would inherit.
static void let_threads_settle(void)
{
    enum { MOST_LOOKS = 1000, QUIET_LOOKS = 2 };
    for (int looks = 0, quiet = 0; looks < MOST_LOOKS && quiet < QUIET_LOOKS; looks++) {
        quiet = others_are_asleep() ? quiet + 1 : 0;
        sleep_ms(1);
    }
}
#else
static void let_threads_settle(void)
{
}
#endif

void run_in_child(void (*body)(void), struct outcome *outcome)
{
    FILE *output = tmpfile();
    ck_assert_ptr_nonnull(output);
    fflush(NULL);
    let_threads_settle();
    pid_t child = fork();
    if (child == 0) {
        dup2(fileno(output), STDOUT_FILENO);
        dup2(fileno(output), STDERR_FILENO);
        body();
        exit(EXIT_SUCCESS);
    }
    ck_assert(child > 0 && waitpid(child, &outcome->status, 0) == child);
    rewind(output);
    outcome->output[fread(outcome->output, 1, sizeof outcome->output - 1, output)] = '\0';
    fclose(output);
}

bool device_is_usable(int32_t dev)
{
    fflush(NULL);
    let_threads_settle();
    pid_t child = fork();
    if (child == 0)
        _exit(anydsl_device_check_feature_support(dev, "event") ? EXIT_SUCCESS : EXIT_FAILURE);
    // A crash counts as usable, so that tests run into it.
    int status = 0;
    waitpid(child, &status, 0);
    return !WIFEXITED(status) || WEXITSTATUS(status) != EXIT_FAILURE;
}

void fill_in_child(void (*fill)(void *), void *data, size_t size)
{
    void *shared = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    pid_t child = shared == MAP_FAILED ? -1 : fork();
    if (child == 0) {
        fill(shared);
        exit(EXIT_SUCCESS);
    }
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) != child || status != 0) {
        fprintf(stderr, "a child failed with wait status %#x\n", status);
        exit(EXIT_FAILURE);
    }
    memcpy(data, shared, size);
    munmap(shared, size);
}

const char *own_folder(void)
{
    static char path[PATH_MAX];
    ck_assert_ptr_nonnull(realpath("/proc/self/exe", path));
    *strrchr(path, '/') = '\0';
    return path;
}

char *end_of_readable_page(void)
{
    size_t page = sysconf(_SC_PAGESIZE);
    char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    ck_assert_int_eq(mprotect(pages + page, page, PROT_NONE), 0);
    return pages + page;
}

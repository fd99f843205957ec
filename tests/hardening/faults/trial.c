#include "hardening/faults/trial.h"

#include "hardening/faults/census.h"

#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    HANG_S = 100,
    // A table that is filled once stops growing within this many runs, and a leak does not.
    GROWTH_RUNS = 100,
    MAX_KNOWN_SITES = 8 * MAX_SITES,
    OPEN_FOLDERS = 8,
};

__attribute__((weak)) int __lsan_do_recoverable_leak_check(void);

/// What the processes tell each other.
static struct {
    struct survey survey;
    struct census usual; // After two runs without a fault.
    bool struck, reported, lost;
    unsigned excess;

    struct tally tally;
    uint32_t known_count;
    uint64_t known[MAX_KNOWN_SITES];
} * shared;

static const struct step *step;
static const struct choice *choice;
static struct fault fault;
static bool is_prepared, copies_cache;

// ---- In a trial's own process -------------------------------------------------------------------

static void prepare(void)
{
    if (is_prepared || step->start == FROM_NOTHING)
        return;
    is_prepared = true;
    capture_errors();
    WAIT(HANDLED(anydsl_synchronize(device)));
    WAIT(HANDLED(anydsl_synchronize(peer)));
    if (step->start == FROM_KERNELS) {
        // Unlike a launch, this starts no thread.
        anydsl_sequence_t sequence = 0;
        struct call call;
        call_init_affine(&call, kernel_file(device), NULL, 1, 0);
        WAIT(anydsl_create_sequence(device, &sequence));
        WAIT(anydsl_append_launch(sequence, &call.launch, ANYDSL_K_PARALLEL, NULL, 0));
        WAIT(anydsl_destroy_sequence(sequence));
    }
}

/// Gives this thread both of the messages that it keeps after its first errors.
static struct census count_after_errors(void)
{
    anydsl_destroy_sequence(0);
    anydsl_device_check_feature_support(-1, "event");
    return census_take();
}

static void survey_step(void)
{
    faults_survey(&shared->survey);
    step_run(step);
    step_run(step);
    shared->usual = count_after_errors();
}

static void warm_caches(void)
{
    step_run(step);
}

/// A driver that refuses to start, or lacks a function, leaves its platform without devices.
static bool may_be_absent(void)
{
    const struct site *site = fault.site;
    return step->start == FROM_NOTHING && device != ANYDSL_HOST &&
           (site->kind != FAULT_MEMORY || fault.mode == FAULT_ONWARDS);
}

static anydsl_status_t run_with_fault(void)
{
    faults_arm(&fault);
    return step_run(step);
}

static void note_outcome(void)
{
    shared->struck = fault_that_struck() != NULL;
    shared->reported = step_failures > 0;
}

static void try_fault(void)
{
    atexit(note_outcome);
    run_with_fault();
    note_outcome();
    fprintf(stderr, "The fault is lifted.\n");
    const anydsl_status_t status = step_run(step);
    shared->lost = status == ANYDSL_DEVICE_LOST || (status == ANYDSL_NO_DEVICE && may_be_absent());
    if (status != ANYDSL_OK && !shared->lost)
        step_fail("the runtime has not recovered");
    if (status == ANYDSL_DEVICE_LOST && fault.site->kind != FAULT_DRIVER)
        step_fail("the device is lost though its driver has not failed");

    const struct census census = count_after_errors();
    shared->excess = census_excess(&census, &shared->usual);
    // A folder that stays unreadable cannot be emptied.
    const bool is_unreadable =
        fault.mode == FAULT_ONWARDS && strcmp(fault.site->function, "readdir") == 0;
    if (is_unreadable)
        shared->excess &= ~(1U << TEMPORARY_FILES);
    if (shared->excess & 1U << TEMPORARY_FILES)
        step_fail("a temporary file is left");
    if (shared->excess & 1U << HEAP_BLOCKS && !shared->lost && __lsan_do_recoverable_leak_check &&
        __lsan_do_recoverable_leak_check())
        step_fail("memory has leaked");
}

/// For a fault after which the library holds more than usual.
static void repeat_fault(void)
{
    run_with_fault();
    struct census before = count_after_errors();
    unsigned growing = shared->excess;
    for (int run = 0; run < GROWTH_RUNS && growing; run++) {
        run_with_fault();
        const struct census now = count_after_errors();
        growing &= census_excess(&now, &before);
        before = now;
    }
    if (growing)
        step_fail("each repeat of the fault leaks %s", resource_names[__builtin_ctz(growing)]);
}

// ---- In the step's process ----------------------------------------------------------------------

static int remove_entry(const char *path, const struct stat *info, int type, struct FTW *walk)
{
    (void)info, (void)type, (void)walk;
    return remove(path);
}

void remove_tree(const char *path)
{
    nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

/// A fault may cost the kernel cache an entry, so each trial has a cache of its own.
static void copy_cache(void)
{
    DIR *cache = opendir("cache");
    for (const struct dirent *entry = NULL; cache && (entry = readdir(cache));) {
        char copy[sizeof "scratch/" + sizeof entry->d_name];
        snprintf(copy, sizeof copy, "scratch/%s", entry->d_name);
        if (entry->d_name[0] != '.')
            EXPECT(linkat(dirfd(cache), entry->d_name, AT_FDCWD, copy, 0) == 0);
    }
    if (cache)
        closedir(cache);
}

/// Runs `body` in a child, whose messages go to the file `log`. Gives its wait status.
static int run_child(void (*body)(void))
{
    mkdir("scratch", S_IRWXU);
    if (copies_cache)
        copy_cache();
    fflush(stdout);
    const pid_t child = fork();
    if (child == 0) {
        alarm(HANG_S);
        dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
        dup2(open("log", O_WRONLY | O_CREAT | O_TRUNC, S_IRUSR | S_IWUSR), STDERR_FILENO);
        prepare();
        body();
        _exit(EXIT_SUCCESS);
    }
    int status = -1;
    waitpid(child, &status, 0);
    if (rmdir("scratch") != 0)
        remove_tree("scratch");
    return status;
}

static void print_log(int status)
{
    char log[4096];
    const int file = open("log", O_RDONLY);
    const ssize_t size = read(file, log, sizeof log);
    close(file);
    printf("%.*s", (int)(size > 0 ? size : 0), log);
    if (WIFSIGNALED(status))
        printf("%s\n", WTERMSIG(status) == SIGALRM ? "It hangs." : strsignal(WTERMSIG(status)));
    printf("\n");
    shared->tally.wrong++;
}

/// False if the call was not reached.
static bool run_trial(void)
{
    shared->struck = shared->reported = shared->lost = false;
    shared->excess = 0;
    int status = run_child(try_fault);
    if (status == 0 && shared->struck && shared->excess && !shared->lost)
        status = run_child(repeat_fault);
    if (status != 0) {
        printf("WRONG in step %s, when call %u of %s fails%s, at\n", step->name,
               fault.occurrence + 1, fault.site->function,
               fault.mode == FAULT_ONCE ? "" : " and all later calls too");
        site_print(fault.site);
        print_log(status);
    }
    shared->tally.trials += shared->struck;
    shared->tally.reported += shared->struck && shared->reported;
    shared->tally.lost += shared->struck && shared->lost;
    return shared->struck;
}

static bool is_new(const struct site *site)
{
    for (uint32_t i = 0; i < shared->known_count; i++)
        if (shared->known[i] == site->hash)
            return false;
    return true;
}

static void try_site(const struct site *site, uint32_t occurrences)
{
    for (uint32_t occurrence = 0; occurrence < occurrences; occurrence++) {
        bool reached = false;
        for (enum fault_mode mode = 0; mode < FAULT_MODE_COUNT; mode++) {
            fault = (struct fault){site, occurrence, mode, step->flags & FILLS_DISK};
            reached |= choice->modes[mode] && run_trial();
        }
        if (!reached) {
            shared->tally.missed += occurrences - occurrence;
            return;
        }
        shared->tally.points[site->kind]++;
        if (occurrence == 0 && shared->known_count < MAX_KNOWN_SITES)
            shared->known[shared->known_count++] = site->hash;
    }
}

/// The simulators, and drivers with threads, do not survive a fork.
static bool can_fork_prepared(void)
{
    const char *devices = getenv("POCL_DEVICES");
    return device == ANYDSL_HOST ||
           (driver_of(device) == ANYDSL_OPENCL && devices && !strstr(devices, "pthread"));
}

static void *load_library(const char *name)
{
    void *library = dlopen(name, RTLD_NOW);
    if (!library)
        step_fail("%s", dlerror());
    return library;
}

/// Does once what would take longer than the rest of each trial.
static void load_drivers(void)
{
    if (step->cuda_compiler && platform_of(device) == ANYDSL_CUDA)
        load_library(step->cuda_compiler);
    if (platform_of(device) == ANYDSL_CUDA)
        load_library("libcuda.so.1");
    if (platform_of(device) == ANYDSL_HSA)
        load_library("libhsa-runtime64.so.1");
    if (driver_of(device) == ANYDSL_OPENCL && can_fork_prepared()) {
        void *loader = load_library("libOpenCL.so.1");
        int (*list_platforms)(unsigned, void **, void *) = dlsym(loader, "clGetPlatformIDs");
        int (*list_devices)(void *, uint64_t, unsigned, void **, void *) =
            dlsym(loader, "clGetDeviceIDs");
        void *first = NULL;
        EXPECT(list_platforms(1, &first, NULL) == 0 &&
               list_devices(first, UINT32_MAX, 1, &first, NULL) == 0);
    }
}

static void explore(void)
{
    peer = device != ANYDSL_HOST && step->flags & WITH_PEER ? ANYDSL_DEVICE(device, 1) : device;
    remove_tree("cache");
    setenv("ANYDSL_CACHE_DIR", "cache", 1);
    for (const char *const *setting = step->settings; *setting; setting++)
        putenv((char *)*setting);
    mkdir("scratch", S_IRWXU);
    load_drivers();
    // A trace has a thread too.
    if (can_fork_prepared() && !getenv("ANYDSL_TRACE"))
        prepare();
    EXPECT(count_entries("/proc/self/task", NULL) == 1);

    shared->survey.count = 0;
    int status = run_child(warm_caches);
    const char *cache = getenv("ANYDSL_CACHE_DIR");
    copies_cache = cache && strcmp(cache, "cache") == 0;
    if (copies_cache)
        setenv("ANYDSL_CACHE_DIR", "scratch", 1);
    if (status == 0)
        status = run_child(survey_step);
    if (status != 0) {
        printf("WRONG in step %s, without any fault\n", step->name);
        print_log(status);
        return;
    }
    for (const struct site *site = shared->survey.sites;
         site < shared->survey.sites + shared->survey.count; site++)
        try_site(site,
                 choice->every && !(step->flags & FIRSTS_ONLY) ? site->occurrences : is_new(site));
}

// ---- In the test's process ----------------------------------------------------------------------

void trials_prepare(void)
{
    faults_prepare();
    shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED)
        abort();
}

void trials_run(const struct step *chosen_step, const struct choice *chosen_faults)
{
    step = chosen_step;
    choice = chosen_faults;
    fflush(stdout);
    const pid_t child = fork();
    if (child == 0) {
        explore();
        fflush(stdout);
        _exit(EXIT_SUCCESS);
    }
    int status = -1;
    waitpid(child, &status, 0);
    shared->tally.wrong += status != 0;
}

const struct tally *trials_tally(void)
{
    return &shared->tally;
}

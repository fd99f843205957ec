// Steps of the JIT, whose compilers are the stand-in in jit/.
#define ANYDSL_JIT_PLATFORMS_DIR TEST_DIR "/hardening/faults/jit"
#define ANYDSL_JIT_CLANG JIT_COMPILERS

#include "hardening/faults/inject.h"
#include "hardening/faults/step.h"

#include <anydsl_jit.h>

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static int count_program(struct dl_phdr_info *object, size_t size, void *count)
{
    (void)size;
    *(int *)count += strstr(object->dlpi_name, "/kernels.so") ||
                     strstr(object->dlpi_name, "/fd/") || strstr(object->dlpi_name, ".anydsl.");
    return 0;
}

static int loaded_programs(void)
{
    int count = 0;
    dl_iterate_phdr(count_program, &count);
    return count;
}

/// The JIT gives no status, so its message must tell the truth about the fault.
static void check_failure(const char *call)
{
    const char *message = anydsl_jit_last_error();
    const struct fault *fault = fault_that_struck();
    step_failures++;
    if (!fault || !fault_is_armed())
        step_fail("no fault explains that");
    if (strncmp(message, call, strlen(call)) != 0 && strcmp(message, "out of host memory") != 0)
        step_fail("the message does not name the call");
    if (strstr(message, "unknown identifier"))
        step_fail("the standard library was left out");
    if (fault->site->kind == FAULT_MEMORY && fault->mode == FAULT_ONCE &&
        !strstr(message, "memory"))
        step_fail("that message is misleading");
}

/// The host refuses a file of OpenCL's, but only one that it finds.
static void expect_registered(const char *file)
{
    struct call call;
    call_init(&call, file, "absent");
    REFUSED(anydsl_enqueue_launch(ANYDSL_HOST, &call.launch), ANYDSL_UNSUPPORTED);
}

/// A program lasts as long as the process, so its blocks are no leak. Another copy tells how many.
static void allow_for_program(const char *source)
{
    const long before = resources_held[HEAP_BLOCKS];
    EXPECT(anydsl_compile(source, (uint32_t)strlen(source), 0) >= 0);
    resources_held[HEAP_BLOCKS] = before - (resources_held[HEAP_BLOCKS] - before);
}

static void use_program(int32_t key, const char *source)
{
    int32_t (*answer)(void) = (int32_t(*)(void))anydsl_lookup_function(key, "answer");
    const char *(*file)(void) = (const char *(*)(void))anydsl_lookup_function(key, "kernel_file");
    EXPECT(answer && file && answer() == 1);
    EXPECT(!anydsl_lookup_function(key, "absent") && anydsl_jit_last_error()[0]);
    faults_lift();
    expect_registered(file());
    allow_for_program(source);
    // One that is loaded from memory keeps a descriptor.
    Dl_info place;
    EXPECT(dladdr((void *)answer, &place));
    resources_held[DESCRIPTORS] -= strstr(place.dli_fname, "/fd/") != NULL;
}

/// Compiles a source, which must be refused with those words unless they are NULL.
static void compile(const char *source, const char *refusal)
{
    const int before = loaded_programs();
    const int32_t key = anydsl_compile(source, (uint32_t)strlen(source), 0);
    EXPECT(loaded_programs() == before + (key >= 0));
    EXPECT(key < 0 || !refusal);
    if (key >= 0)
        use_program(key, source);
    else if (!refusal || !strstr(anydsl_jit_last_error(), refusal))
        check_failure("anydsl_compile");
}

/// Gives artic a relative path, and the JIT two clangs.
static void set_up(void)
{
    mkdir("jit_compilers", S_IRWXU);
    if (access("jit_compilers/artic", F_OK) != 0)
        EXPECT(symlink(JIT_COMPILERS, "jit_compilers/artic") == 0 &&
               symlink(JIT_COMPILERS, "jit_compilers/clang") == 0);
    setenv("PATH", "jit_compilers", true);
    setenv("ANYDSL_ARTIC", "artic", true);
    unsetenv("ANYDSL_CLANG");
    unsetenv("AnyDSL_runtime_PLATFORMS_DIR");
    anydsl_set_log_level(0);
}

static void program(void)
{
    set_up();
    compile("plain", NULL);
}

static void second_clang(void)
{
    set_up();
    compile("newer", NULL);
}

static void refusals(void)
{
    set_up();
    setenv("ANYDSL_CLANG", "clang", true);
    compile("broken", "it is broken");
    compile("fpga", "FPGA");
}

static void with_lines_and_ld(void)
{
    set_up();
    mkdir("jit_linker", S_IRWXU);
    EXPECT(access("jit_linker/ld", F_OK) == 0 || symlink(JIT_COMPILERS, "jit_linker/ld") == 0);
    setenv("PATH", "jit_compilers:jit_linker", true);
    compile("plain", NULL);
}

/// A failure leaves no file, and a success one that loads.
static void save_and_load(void)
{
    set_up();
    const bool is_saved =
        anydsl_jit_save("plain", sizeof "plain", 0, "", "scratch/jit/") == ANYDSL_OK;
    if (!is_saved) {
        check_failure("anydsl_jit_save");
        rmdir("scratch/jit");
        EXPECT(access("scratch/jit", F_OK) != 0);
        return;
    }
    setenv("ANYDSL_JIT_PATH", "scratch/jit", true);
    setenv("ANYDSL_ARTIC", "absent", true);
    compile("plain", NULL);
}

static void link_library(void)
{
    anydsl_link("/proc/self/exe");
    anydsl_link(JIT_PROGRAM);
    if (!dlsym(RTLD_DEFAULT, "answer"))
        check_failure("anydsl_link");
}

const struct step jit_steps[] = {
    {"jit_refusals", refusals, ON_HOST, FROM_DEVICES, {"ANYDSL_CACHE_DIR=scratch"}, NULL},
    {"jit_cold", program, ON_HOST, FROM_DEVICES, {"ANYDSL_CACHE_DIR=scratch"}, NULL},
    {"jit_warm", program, ON_HOST, FROM_DEVICES, {0}, NULL},
    {"jit_clangs", second_clang, ON_HOST, FROM_DEVICES, {"ANYDSL_CACHE=0"}, NULL},
    {"jit_lines",
     with_lines_and_ld,
     ON_HOST,
     FROM_DEVICES,
     {"ANYDSL_CACHE_DIR=scratch", "ANYDSL_DEBUG=1"},
     NULL},
    {"jit_saved", save_and_load, ON_HOST, FROM_DEVICES, {"ANYDSL_CACHE=0"}, NULL},
    {"jit_link", link_library, ON_HOST, FROM_DEVICES, {0}, NULL},
    {0},
};

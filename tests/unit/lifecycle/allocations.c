// A warm launch makes no heap allocation of the runtime's. This program replaces the allocator's
// entry points, and counts the calls whose nearest caller outside libc is the runtime.
#include "support/work.h"

#include <errno.h>
#include <execinfo.h>
#include <link.h>
#include <malloc.h>

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *block, size_t size);
void *__libc_memalign(size_t alignment, size_t size);

static atomic_bool counting;
static atomic_int allocations;

static struct range {
    uintptr_t start, end;
} runtime, libc, program;

static bool contains(const struct range *range, const void *address)
{
    return range->start <= (uintptr_t)address && (uintptr_t)address < range->end;
}

static int note_range(struct dl_phdr_info *object, size_t size, void *user)
{
    (void)size, (void)user;
    const char *name = object->dlpi_name;
    struct range *range = strstr(name, "/libruntime.so") ? &runtime
                          : strstr(name, "/libc.so")     ? &libc
                          : !program.end                 ? &program
                                                         : NULL;
    for (const ElfW(Phdr) *segment = object->dlpi_phdr;
         range && segment < object->dlpi_phdr + object->dlpi_phnum; segment++) {
        uintptr_t start = object->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_LOAD && (segment->p_flags & PF_X))
            *range = (struct range){start, start + segment->p_memsz};
    }
    return 0;
}

static void count_allocation(void *caller)
{
    enum { MAX_FRAMES = 16 };
    static _Thread_local bool inside;
    if (!counting || inside)
        return;
    inside = true;
    void *frames[MAX_FRAMES];
    int depth = contains(&libc, caller) ? backtrace(frames, MAX_FRAMES) : 0;
    for (int i = 0; i < depth && (contains(&libc, caller) || contains(&program, caller)); i++)
        caller = frames[i];
    allocations += contains(&runtime, caller);
    inside = false;
}

void *malloc(size_t size)
{
    count_allocation(__builtin_return_address(0));
    return __libc_malloc(size);
}

void *calloc(size_t count, size_t size)
{
    count_allocation(__builtin_return_address(0));
    return __libc_calloc(count, size);
}

void *realloc(void *block, size_t size)
{
    count_allocation(__builtin_return_address(0));
    return __libc_realloc(block, size);
}

void *aligned_alloc(size_t alignment, size_t size)
{
    count_allocation(__builtin_return_address(0));
    return __libc_memalign(alignment, size);
}

int posix_memalign(void **block, size_t alignment, size_t size)
{
    count_allocation(__builtin_return_address(0));
    *block = __libc_memalign(alignment, size);
    return *block ? 0 : ENOMEM;
}

static void launch_bursts(int32_t dev, void *buffer, int bursts)
{
    enum { BURST = 20 };
    for (int burst = 0; burst < bursts; burst++) {
        for (int i = 0; i < BURST; i++) {
            launch_affine(dev, buffer, 1, 1);
            launch_add_job(dev, buffer, 0, 1);
        }
        anydsl_synchronize(dev);
    }
}

START_TEST(warm_launch_allocates_nothing)
{
    enum { BURSTS = 500 }; // More launches than a stream holds.
    int32_t dev = _i ? ANYDSL_OPENCL : ANYDSL_HOST;
    if (!anydsl_device_check_feature_support(dev, "event"))
        SKIP("there is no OpenCL device");
    // The first call loads the unwinder, which must not happen inside the loader.
    backtrace((void *[1]){0}, 1);
    dl_iterate_phdr(note_range, NULL);
    void *buffer = new_buffer(dev);
    counting = true;
    launch_bursts(dev, buffer, 1);
    ck_assert_msg(atomic_exchange(&allocations, 0) > 0, "not even a cold launch was counted");
    launch_bursts(dev, buffer, BURSTS);
    counting = false;
    ck_assert_int_eq(allocations, 0);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("allocations");
    tcase_add_loop_test(add_case(suite, "allocations"), warm_launch_allocates_nothing, 0, 2);
    return suite;
}

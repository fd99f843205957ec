#include "os/memory.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/sysinfo.h>
#include <unistd.h>

// LeakSanitizer looks into no mapping unless told, and would report what only a mapping points to.
// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): its names.
extern void __lsan_register_root_region(const void *, size_t) __attribute__((weak));
extern void __lsan_unregister_root_region(const void *, size_t) __attribute__((weak));
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

uint64_t os_memory_bytes(void)
{
    struct sysinfo system;
    return sysinfo(&system) == 0 ? (uint64_t)system.totalram * system.mem_unit : 0;
}

size_t os_page_bytes(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

void *os_pages_map(size_t size)
{
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
        return NULL;
    if (__lsan_register_root_region)
        __lsan_register_root_region(pages, size);
    return pages;
}

void os_pages_unmap(void *pages, size_t size)
{
    if (__lsan_unregister_root_region)
        __lsan_unregister_root_region(pages, size);
    munmap(pages, size);
}

bool os_address_is_mapped(const void *address)
{
    const size_t offset = (uintptr_t)address % os_page_bytes();
    unsigned char resident = 0;
    return (uintptr_t)address > offset &&
           (mincore((char *)address - offset, 1, &resident) == 0 || errno != ENOMEM);
}

void *os_aligned_alloc(size_t alignment, size_t size)
{
    void *memory = NULL;
    return posix_memalign(&memory, alignment, size) == 0 ? memory : NULL;
}

void os_aligned_free(void *memory)
{
    free(memory);
}

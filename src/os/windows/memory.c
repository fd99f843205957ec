#include "os/memory.h"

#include "os/windows/win32.h"

#include <malloc.h>

uint64_t os_memory_bytes(void)
{
    MEMORYSTATUSEX status = {.dwLength = sizeof status};
    return GlobalMemoryStatusEx(&status) ? status.ullTotalPhys : 0;
}

size_t os_page_bytes(void)
{
    return 4096; // On all versions for x86-64.
}

void *os_pages_map(size_t size)
{
    return VirtualAlloc(NULL, size, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
}

void os_pages_unmap(void *pages, size_t size)
{
    (void)size;
    VirtualFree(pages, 0, MEM_RELEASE);
}

bool os_address_is_mapped(const void *address)
{
    MEMORY_BASIC_INFORMATION region;
    return VirtualQuery(address, &region, sizeof region) && region.State != MEM_FREE;
}

void *os_aligned_alloc(size_t alignment, size_t size)
{
    return size <= PTRDIFF_MAX ? _aligned_malloc(size, alignment) : NULL;
}

void os_aligned_free(void *memory)
{
    _aligned_free(memory);
}

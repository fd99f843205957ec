// Memory that `malloc` does not give.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/// The machine's physical memory, or 0.
uint64_t os_memory_bytes(void);

size_t os_page_bytes(void);

/// Zeroed pages that cost nothing until they are touched, or NULL.
void *os_pages_map(size_t size);
void os_pages_unmap(void *pages, size_t size);

/// False only if the address surely points at nothing.
bool os_address_is_mapped(const void *address);

/// Unlike `aligned_alloc`, takes any size. `alignment` is a power of two, at least a pointer's
/// size.
void *os_aligned_alloc(size_t alignment, size_t size);
void os_aligned_free(void *memory);

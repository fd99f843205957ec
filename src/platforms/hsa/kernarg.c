#include "platforms/hsa/kernarg.h"

#include "platforms/hsa/memory.h"

// A few hundred launches.
#define CHUNK_BYTES (64 * KIB)

/// The start of an allocation from the kernarg pool. Arguments follow it.
struct rocr_chunk {
    struct rocr_chunk *next;
    size_t size;
    uint64_t last_ticket; // No later command uses it. Set when the queue moves on.
};

anydsl_status_t rocr_kernargs_grow(struct rocr_kernargs *kernargs, const struct progress *progress,
                                   size_t size)
{
    size = max_u64(sizeof(struct rocr_chunk) + size, CHUNK_BYTES);
    if (kernargs->newest)
        kernargs->newest->last_ticket = progress->current;
    struct rocr_chunk *chunk = kernargs->oldest;
    const bool is_unused = chunk != kernargs->newest && chunk->last_ticket <= progress->passed;
    if (is_unused)
        kernargs->oldest = chunk->next;
    if (is_unused && chunk->size >= size) {
        size = chunk->size;
    } else {
        if (is_unused)
            rocr.amd_memory_pool_free(chunk);
        void *fresh = NULL;
        TRY(rocr_alloc_shared(rocr_system.kernarg_pool, size, &fresh));
        chunk = fresh;
    }
    *chunk = (struct rocr_chunk){.size = size};
    *(kernargs->newest ? &kernargs->newest->next : &kernargs->oldest) = chunk;
    kernargs->newest = chunk;
    kernargs->next = (uintptr_t)(chunk + 1);
    kernargs->end = (uintptr_t)chunk + size;
    return ANYDSL_OK;
}

void rocr_kernargs_free(struct rocr_kernargs *kernargs, const struct rocr_device *device)
{
    while (kernargs->oldest) {
        struct rocr_chunk *chunk = kernargs->oldest;
        kernargs->oldest = chunk->next;
        rocr_free_unless_lost(device, chunk);
    }
}

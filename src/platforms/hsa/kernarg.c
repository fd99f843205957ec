#include "platforms/hsa/kernarg.h"

#include "platforms/hsa/memory.h"

#include <stdlib.h>

// A few hundred launches.
#define CHUNK_BYTES (64 * KIB)

static anydsl_status_t make_room(struct rocr_chunk *chunk, size_t size)
{
    if (chunk->bytes && chunk->size >= size)
        return ANYDSL_OK;
    void *bytes = NULL;
    size = max_u64(size, CHUNK_BYTES);
    TRY(rocr_alloc_shared(rocr_system.kernarg_pool, size, &bytes));
    if (chunk->bytes)
        rocr.amd_memory_pool_free(chunk->bytes);
    chunk->bytes = bytes;
    chunk->size = size;
    return ANYDSL_OK;
}

anydsl_status_t rocr_kernargs_advance(struct rocr_kernargs *kernargs, size_t size)
{
    struct rocr_chunk *newest = kernargs->newest;
    struct rocr_chunk *oldest = newest ? newest->next : NULL;
    if (newest)
        newest->last_ticket = kernargs->progress->current;
    bool reuses = oldest && oldest->last_ticket <= atomic_load(&kernargs->progress->passed);
    struct rocr_chunk *chunk = reuses ? oldest : calloc(1, sizeof *chunk);
    anydsl_status_t status = chunk ? make_room(chunk, size) : fail_memory();
    if (status != ANYDSL_OK) {
        if (!reuses)
            free(chunk);
        return status;
    }
    if (!reuses)
        chunk->next = oldest ? oldest : chunk;
    if (!reuses && newest)
        newest->next = chunk;
    kernargs->newest = chunk;
    kernargs->next = (uintptr_t)chunk->bytes;
    kernargs->end = kernargs->next + chunk->size;
    return ANYDSL_OK;
}

void rocr_kernargs_free(struct rocr_kernargs *kernargs, struct rocr_device *device)
{
    if (!kernargs->newest)
        return;
    struct rocr_chunk *chunk = kernargs->newest->next;
    kernargs->newest->next = NULL;
    while (chunk) {
        struct rocr_chunk *next = chunk->next;
        rocr_free_unless_lost(device, chunk->bytes);
        free(chunk);
        chunk = next;
    }
}

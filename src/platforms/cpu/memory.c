#include "platforms/cpu/cpu.h"

anydsl_status_t cpu_alloc(void *device, struct memory *memory)
{
    (void)device;
    if (posix_memalign(&memory->pointer, memory->alignment, memory->size) != 0)
        return fail(ANYDSL_OUT_OF_MEMORY, "the system refused it");
    memory->copy_as_host = true;
    return ANYDSL_OK;
}

void cpu_free(void *device, const struct memory *memory)
{
    (void)device;
    free(memory->pointer);
}

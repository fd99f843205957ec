// A project's own scheduler, which runs nothing and leaves a mark.
#include <stdint.h>

void anydsl_fibers_spawn(int32_t threads, int32_t blocks, int32_t warps, void *args, void *fn);

void anydsl_fibers_spawn(int32_t threads, int32_t blocks, int32_t warps, void *args, void *fn)
{
    (void)fn;
    *(int32_t *)args = threads + blocks + warps;
}

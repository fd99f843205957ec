#include "bench.h"
#include "peers/peers.h"

#include <pthreadpool.h>

struct call {
    loop_body body;
    void *context;
};

static _Thread_local bool in_loop;

static void run_tile(void *context, size_t begin, size_t size)
{
    const struct call *call = context;
    in_loop = true;
    call->body(call->context, (int32_t)begin, (int32_t)(begin + size));
    in_loop = false;
}

void pthreadpool_tiles(int32_t count, int32_t grain, loop_body body, void *context)
{
    // Its loops do not nest, so an inner one runs on the thread that meets it, as in OpenMP.
    if (in_loop) {
        body(context, 0, count);
        return;
    }
    static pthreadpool_t pool;
    if (!pool)
        pool = pthreadpool_create((size_t)bench_cpu_count());
    REQUIRE(pool);
    struct call call = {body, context};
    pthreadpool_parallelize_1d_tile_1d(pool, run_tile, &call, (size_t)count, (size_t)grain, 0);
}

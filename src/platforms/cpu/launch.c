#include "base/hooks.h"
#include "base/numbers.h"
#include "platforms/cpu/cpu.h"
#include "sched/parallel.h"

// A thread's stack follows `ulimit -s`, down to 16 KiB.
#define MAX_SHARED_ON_STACK (2 * KIB)

struct run {
    const struct launch *launch;
    anydsl_block_t block; // All but `id` and `shared`.
    atomic_bool failed;
    // Set by whoever set `failed`. A result of 0 means that there was no memory.
    int32_t result;
    anydsl_block_t failed_block;
};

static void note_failure(struct run *run, int32_t result, const anydsl_block_t *block)
{
    if (!atomic_exchange(&run->failed, true)) {
        run->result = result;
        run->failed_block = *block;
    }
}

static void call_kernel(struct run *run, uint64_t begin, uint64_t end, void *shared)
{
    const anydsl_kernel_t kernel = (anydsl_kernel_t)run->launch->kernel;
    void *const *arguments = run->launch->values;
    anydsl_block_t block = run->block;
    block.shared = shared;
    if (begin != 0) {
        block.id[0] = (uint32_t)(begin % block.count[0]);
        block.id[1] = (uint32_t)(begin / block.count[0] % block.count[1]);
        block.id[2] = (uint32_t)(begin / block.count[0] / block.count[1]);
    }
    for (uint64_t index = begin; index < end; index++) {
        int32_t result = kernel(arguments, &block);
        if (result != 0) {
            note_failure(run, result, &block);
            return;
        }
        for (int axis = 0; axis < 3 && ++block.id[axis] == block.count[axis]; axis++)
            block.id[axis] = 0;
    }
}

static void run_blocks(void *context, uint64_t begin, uint64_t end)
{
    struct run *run = context;
    const size_t bytes = align_up(run->launch->shared_bytes, CACHE_LINE);
    if (atomic_load_explicit(&run->failed, memory_order_relaxed))
        return;
    if (bytes == 0) {
        call_kernel(run, begin, end, NULL);
    } else if (bytes <= MAX_SHARED_ON_STACK) {
        _Alignas(CACHE_LINE) char shared[bytes];
        call_kernel(run, begin, end, shared);
    } else {
        void *shared = aligned_alloc(CACHE_LINE, bytes);
        if (shared)
            call_kernel(run, begin, end, shared);
        else
            note_failure(run, 0, &run->block);
        free(shared);
    }
}

static anydsl_status_t run_grid(const struct launch *launch, void *context)
{
    struct run run = {.launch = launch, .block.context = context};
    uint64_t blocks = 1;
    for (int axis = 0; axis < 3; axis++) {
        run.block.size[axis] = launch->block[axis];
        run.block.count[axis] = launch->grid[axis] / launch->block[axis];
        blocks *= run.block.count[axis];
    }
    if (blocks == 1)
        run_blocks(&run, 0, 1);
    else
        parallel_run(0, blocks, run_blocks, &run, launch->kernel);

    if (!run.failed)
        return ANYDSL_OK;
    if (run.result == 0)
        return fail(ANYDSL_OUT_OF_MEMORY, "out of memory for %u shared bytes",
                    launch->shared_bytes);
    const uint32_t *id = run.failed_block.id;
    return fail(ANYDSL_KERNEL_FAILED, "block (%u, %u, %u) failed with %d", id[0], id[1], id[2],
                run.result);
}

anydsl_status_t cpu_launch(void *queue, const struct launch *launch)
{
    const anydsl_context_t *hooks = queue;
    if (!hooks)
        return run_grid(launch, NULL);
    TRY(hooks_open(hooks));
    return hooks_close(hooks, run_grid(launch, hooks->context));
}

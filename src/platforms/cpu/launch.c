#include "platforms/cpu/launch.h"

#include "base/hooks.h"
#include "base/numbers.h"
#include "os/float_mode.h"
#include "os/fork.h"
#include "os/memory.h"
#include "platforms/cpu/stages.h"
#include "platforms/cpu/traits.h"
#include "sched/parallel.h"

// A thread's stack follows `ulimit -s`, down to 16 KiB.
#define MAX_SHARED_ON_STACK (2 * KIB)

#define NONE_FAILED UINT32_MAX

struct run {
    const struct launch *launch;
    anydsl_block_t block; // All but `id` and `shared`.
    // A single kernel is stage 0. The stages before a failed one still run on every block, as they
    // would have unfused.
    _Atomic uint32_t failed_stage;
    int32_t result; // Of the failure. 0 means that there was no memory.
    anydsl_block_t failed_block;
    char *exception; // What it threw, or NULL.
};

/// Takes over `exception`.
static void note_failure(struct run *run, uint32_t stage, int32_t result,
                         const anydsl_block_t *block, char *exception)
{
    static struct leaf_lock lock;
    char *unused = exception;
    leaf_lock(&lock);
    if (stage < run->failed_stage) {
        run->failed_stage = stage;
        run->result = result;
        run->failed_block = *block;
        unused = run->exception;
        run->exception = exception;
    }
    leaf_unlock(&lock);
    free(unused);
}

static void keep_exception(void *exception, const char *what)
{
    *(char **)exception = strdup(what ? what : "");
}

static inline int32_t call_guarded(cxx_guard *guard, anydsl_kernel_t kernel, void *const *arguments,
                                   const anydsl_block_t *block, char **exception)
{
    return guard ? guard(kernel, arguments, block, keep_exception, exception)
                 : kernel(arguments, block);
}

static cxx_guard *guard_of(const struct traits *traits)
{
    return traits ? traits->guard : NULL;
}

static void call_stages(struct run *run, const anydsl_block_t *block)
{
    void *const *arguments = run->launch->values;
    const struct cpu_stage *stages = arguments[0];
    float_mode_t float_mode;
    float_mode_read(&float_mode);
    for (uint32_t i = 0; stages[i].kernel && i < run->failed_stage; i++) {
        anydsl_block_t own = *block;
        own.shared = stages[i].shared_bytes > 0 ? block->shared : NULL;
        char *exception = NULL;
        const int32_t result = call_guarded(guard_of(stages[i].traits), stages[i].kernel,
                                            arguments + stages[i].first_argument, &own, &exception);
        // One instruction changes the mode, and a library's imports do not show that.
        float_mode_enter(&float_mode);
        if (result != 0)
            note_failure(run, i, result, block, exception);
    }
}

static void call_kernel(struct run *run, uint64_t begin, uint64_t end, void *shared)
{
    const anydsl_kernel_t kernel = (anydsl_kernel_t)run->launch->kernel;
    void *const *arguments = run->launch->values;
    cxx_guard *guard = guard_of(run->launch->traits);
    char *exception = NULL;
    anydsl_block_t block = run->block;
    block.shared = shared;
    if (begin != 0) {
        block.id[0] = (uint32_t)(begin % block.count[0]);
        block.id[1] = (uint32_t)(begin / block.count[0] % block.count[1]);
        block.id[2] = (uint32_t)(begin / block.count[0] / block.count[1]);
    }
    for (uint64_t index = begin; index < end; index++) {
        int32_t result = 0;
        if (kernel)
            result = call_guarded(guard, kernel, arguments, &block, &exception);
        else
            call_stages(run, &block);
        if (result != 0) {
            note_failure(run, 0, result, &block, exception);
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
    if (run->failed_stage == 0)
        return;
    if (bytes == 0) {
        call_kernel(run, begin, end, NULL);
    } else if (bytes <= MAX_SHARED_ON_STACK) {
        _Alignas(CACHE_LINE) char shared[bytes];
        call_kernel(run, begin, end, shared);
    } else {
        void *shared = os_aligned_alloc(CACHE_LINE, bytes);
        if (shared)
            call_kernel(run, begin, end, shared);
        else
            note_failure(run, 0, 0, &run->block, NULL);
        os_aligned_free(shared);
    }
    const struct traits *traits = run->launch->traits;
    if (traits && traits->binds_threads)
        traits_unbind_thread();
}

static anydsl_status_t run_grid(const struct launch *launch, void *context)
{
    struct run run = {.launch = launch, .block.context = context, .failed_stage = NONE_FAILED};
    uint64_t blocks = 1;
    for (int axis = 0; axis < 3; axis++) {
        run.block.size[axis] = launch->block[axis];
        run.block.count[axis] = launch->grid[axis] / launch->block[axis];
        blocks *= run.block.count[axis];
    }
    const size_t pending = traits_begin_launch(launch->traits);
    if (blocks == 1)
        run_blocks(&run, 0, 1);
    else
        parallel_run(0, blocks, run_blocks, &run,
                     launch->kernel ? launch->kernel : (void *)call_stages);
    traits_end_launch(launch->traits, pending);

    if (run.failed_stage == NONE_FAILED)
        return ANYDSL_OK;
    if (run.result == 0)
        return fail(ANYDSL_OUT_OF_MEMORY, "out of memory for %u shared bytes",
                    launch->shared_bytes);
    const uint32_t *id = run.failed_block.id;
    if (run.exception)
        error_set("block (%u, %u, %u) threw an exception (%s)", id[0], id[1], id[2], run.exception);
    else
        error_set("block (%u, %u, %u) failed with %d", id[0], id[1], id[2], run.result);
    free(run.exception);
    if (!launch->kernel) {
        const struct cpu_stage *stages = launch->values[0];
        error_set("%s in '%s'", error_message(), stages[run.failed_stage].name);
    }
    return ANYDSL_KERNEL_FAILED;
}

static anydsl_status_t run_in_context(const struct launch *launch)
{
    const anydsl_context_t *hooks = launch->context;
    TRY(hooks_open(hooks));
    return hooks_close(hooks, run_grid(launch, hooks->context));
}

anydsl_status_t cpu_launch(void *queue, const struct launch *launch)
{
    (void)queue;
    if (!launch->context)
        return run_grid(launch, NULL);
    if (launch->kernel)
        return run_in_context(launch);
    // A stream's context is state that its kernels and hooks share, so the stages run apart.
    for (const struct cpu_stage *stage = launch->values[0]; stage->kernel; stage++) {
        struct launch part = *launch;
        part.kernel = (void *)stage->kernel;
        part.traits = stage->traits;
        part.values += stage->first_argument;
        part.shared_bytes = stage->shared_bytes;
        TRY(run_in_context(&part));
    }
    return ANYDSL_OK;
}

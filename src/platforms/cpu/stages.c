#include "platforms/cpu/stages.h"

#include "base/float_mode.h"
#include "base/fork.h"
#include "platforms/cpu/cpu.h"

struct staged_run {
    void *const *arguments;
    // The first stage that has failed, or the count of all. The stages before it still run on
    // every block, as they would have unfused.
    _Atomic uint32_t end;
    int32_t result;
    anydsl_block_t failed_block;
};

static struct leaf_lock failure_lock;

static void note_failure(struct staged_run *run, uint32_t stage, int32_t result,
                         const anydsl_block_t *block)
{
    leaf_lock(&failure_lock);
    if (stage < run->end) {
        run->end = stage;
        run->result = result;
        run->failed_block = *block;
    }
    leaf_unlock(&failure_lock);
}

static int32_t run_block(void *const *args, const anydsl_block_t *block)
{
    struct staged_run *run = args[0];
    const struct cpu_stage *stages = run->arguments[0];
    femode_t float_mode;
    float_mode_read(&float_mode);
    for (uint32_t i = 0; i < atomic_load_explicit(&run->end, memory_order_relaxed); i++) {
        anydsl_block_t own = *block;
        own.shared = stages[i].shared_bytes > 0 ? block->shared : NULL;
        const int32_t result = stages[i].kernel(run->arguments + stages[i].first_argument, &own);
        // One instruction changes the mode, and a library's imports do not show that.
        float_mode_enter(&float_mode);
        if (result != 0)
            note_failure(run, i, result, block);
    }
    return 0;
}

static anydsl_status_t run_together(const struct launch *launch)
{
    const struct cpu_stage *stages = launch->values[0];
    uint32_t count = 0;
    while (stages[count].kernel)
        count++;
    struct staged_run run = {.arguments = launch->values, .end = count};
    struct launch whole = *launch;
    whole.kernel = (void *)run_block;
    whole.values = (void *[]){&run};
    TRY(cpu_launch(NULL, &whole));
    if (run.end == count)
        return ANYDSL_OK;
    const uint32_t *id = run.failed_block.id;
    return fail(ANYDSL_KERNEL_FAILED, "block (%u, %u, %u) failed with %d in '%s'", id[0], id[1],
                id[2], run.result, stages[run.end].name);
}

static anydsl_status_t run_apart(void *queue, const struct launch *launch)
{
    for (const struct cpu_stage *stage = launch->values[0]; stage->kernel; stage++) {
        struct launch part = *launch;
        part.kernel = (void *)stage->kernel;
        part.values += stage->first_argument;
        part.shared_bytes = stage->shared_bytes;
        TRY(cpu_launch(queue, &part));
    }
    return ANYDSL_OK;
}

anydsl_status_t cpu_launch_stages(void *queue, const struct launch *launch)
{
    if (launch->kernel)
        return cpu_launch(queue, launch);
    // A stream's context is state that its kernels and hooks share.
    return queue ? run_apart(queue, launch) : run_together(launch);
}

// Copy engines. Each takes its copies and fills in order.
#include "base/numbers.h"
#include "os/clock.h"
#include "platforms/simulators/hsa/rocr.h"

#include <stdlib.h>

struct job {
    struct sim_rows to, from; // A fill has no `from`.
    size_t extent[3];
    uint32_t word;
    const struct agent *to_agent, *from_agent;
    struct signal *completion;
    struct sim_past *host_past;
    struct job *next;
};

struct copy_engine {
    struct engine engine;
    struct job *first, *last;
    uint64_t finished;
    struct sim_past *finished_past;
    pthread_cond_t progress;
};

static bool reaches_end(const struct agent *agent, struct sim_rows end, const size_t extent[3])
{
    return accessible_block(agent, (const void *)end.address, sim_span(end, extent));
}

static bool can_reach(const struct agent *agent, const struct job *job)
{
    return agent->type == HSA_DEVICE_TYPE_CPU ||
           (reaches_end(agent, job->to, job->extent) && reaches_end(agent, job->from, job->extent));
}

static bool is_allowed(const struct job *job)
{
    if (can_reach(job->to_agent, job) && can_reach(job->from_agent, job))
        return true;
    sim_violation("access", "a GPU cannot reach both ends of a copy from %#zx to %#zx",
                  job->from.address, job->to.address);
    return false;
}

static bool run_job(const struct sim_actor *actor, const struct job *job)
{
    const size_t word = sizeof job->word;
    if (!job->from.address)
        return sim_fill(actor, job->to.address, word, job->extent[0] / word, job->word, word);
    return is_allowed(job) && sim_copy_rows(actor, job->to, job->from, job->extent);
}

static void *run(void *argument)
{
    struct copy_engine *self = argument;
    struct engine *engine = &self->engine;
    sim_lock();
    for (uint64_t index = 0; engine_await_turn(engine, index); index++) {
        struct job *job = self->first;
        if (take_fault(SIM_HSA_RESET_IN_COPY)) {
            agent_kill(engine->gpu, HSA_AMD_GPU_MEMORY_FAULT_EVENT + 1);
            break;
        }
        sim_delay();
        sim_actor_learn(&engine->actor, job->host_past);
        bool copied = !take_fault(SIM_HSA_COPY_ERROR) && run_job(&engine->actor, job);
        signal_complete(job->completion, copied ? 0 : -1);
        self->first = job->next;
        self->finished++;
        sim_past_release(self->finished_past);
        self->finished_past = sim_actor_past(&engine->actor);
        pthread_cond_broadcast(&self->progress);
        sim_past_release(job->host_past);
        free(job);
    }
    sim_unlock();
    return NULL;
}

static struct copy_engine *engine_for(struct agent *to, struct agent *from)
{
    struct agent *gpu = from->type == HSA_DEVICE_TYPE_GPU ? from : to;
    struct copy_engine **engine = &gpu->copy_engines[to == from ? 2 : gpu == from];
    if (!*engine) {
        *engine = sim_allocate(sizeof **engine);
        engine_start(&(*engine)->engine, gpu, run);
    }
    return *engine;
}

static hsa_status_t submit(struct copy_engine *engine, const struct job *wanted,
                           hsa_signal_t completion)
{
    struct job *job = sim_allocate(sizeof *job);
    *job = *wanted;
    job->completion = signal_produce(completion, &engine->engine);
    job->host_past = sim_host_past();
    *(engine->first ? &engine->last->next : &engine->first) = job;
    engine->last = job;
    engine_give(&engine->engine, engine->engine.given + 1);
    census.copies++;
    return HSA_STATUS_SUCCESS;
}

static bool is_on_gpu(uintptr_t address)
{
    return block_owner(sim_block_find(address))->type == HSA_DEVICE_TYPE_GPU;
}

hsa_status_t hsa_amd_memory_async_copy(void *to, hsa_agent_t to_handle, const void *from,
                                       hsa_agent_t from_handle, size_t size, uint32_t count,
                                       const hsa_signal_t *dependencies, hsa_signal_t completion)
{
    ENTER_OR_FAIL();
    struct agent *to_agent = agent_from(to_handle);
    struct agent *from_agent = agent_from(from_handle);
    if (!to_agent || !from_agent || !signal_from(completion))
        return REFUSE("handle", "a copy lacks an agent or a signal");
    if (count > 0 || dependencies)
        return REFUSE("waiting-copy", "a copy that waits blocks a queue that all streams share");
    if (to_agent->type != HSA_DEVICE_TYPE_GPU && from_agent->type != HSA_DEVICE_TYPE_GPU)
        return REFUSE("unimplemented", "a copy without a GPU");
    if (size == 0)
        return REFUSE("empty-copy", "a copy of no bytes never completes its signal");
    struct job wanted = {.to.address = (uintptr_t)to,
                         .from.address = (uintptr_t)from,
                         .extent = {size, 1, 1},
                         .to_agent = to_agent,
                         .from_agent = from_agent};
    if (!is_allowed(&wanted))
        return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    if (block_owner(sim_block_find((uintptr_t)to))->type != to_agent->type ||
        block_owner(sim_block_find((uintptr_t)from))->type != from_agent->type)
        return REFUSE("agent", "an end of a copy is not with the agent that it is said to be");
    return submit(engine_for(to_agent, from_agent), &wanted, completion);
}

/// ROCr's rules, with the limits of gfx12 for rows of single bytes, which are the lowest.
static bool is_valid_end(const hsa_pitched_ptr_t *end, const hsa_dim3_t *origin,
                         const hsa_dim3_t *range)
{
    return ((uintptr_t)end->base | end->pitch | end->slice) % sizeof(uint32_t) == 0 &&
           (uint64_t)origin->x + range->x <= end->pitch &&
           (end->slice ? (uint64_t)origin->y + range->y <= end->slice / end->pitch
                       : range->z == 1) &&
           end->pitch <= (range->z > 1 ? 64 * KIB : 256 * MIB) && end->slice <= 256 * MIB;
}

static struct sim_rows rows_at(const hsa_pitched_ptr_t *end, const hsa_dim3_t *origin)
{
    const size_t offset = origin->x + origin->y * end->pitch + origin->z * end->slice;
    return (struct sim_rows){(uintptr_t)end->base + offset, end->pitch, end->slice};
}

hsa_status_t hsa_amd_memory_async_copy_rect(const hsa_pitched_ptr_t *to,
                                            const hsa_dim3_t *to_origin,
                                            const hsa_pitched_ptr_t *from,
                                            const hsa_dim3_t *from_origin, const hsa_dim3_t *range,
                                            hsa_agent_t handle, hsa_amd_copy_direction_t direction,
                                            uint32_t count, const hsa_signal_t *dependencies,
                                            hsa_signal_t completion)
{
    ENTER_OR_FAIL();
    struct agent *gpu = agent_from(handle);
    if (!gpu || !signal_from(completion))
        return REFUSE("handle", "a copy lacks an agent or a signal");
    if (count > 0 || dependencies)
        return REFUSE("waiting-copy", "a copy that waits blocks a queue that all streams share");
    if (range->x == 0 || range->y == 0 || range->z == 0)
        return REFUSE("empty-copy", "a copy of no bytes never completes its signal");
    if (!is_valid_end(to, to_origin, range) || !is_valid_end(from, from_origin, range))
        return REFUSE("pitch", "a copy's rows are misaligned, too wide or too far apart");
    const struct job wanted = {.to = rows_at(to, to_origin),
                               .from = rows_at(from, from_origin),
                               .extent = {range->x, range->y, range->z},
                               .to_agent = gpu,
                               .from_agent = gpu};
    if (gpu->type != HSA_DEVICE_TYPE_GPU || direction == hsaHostToHost)
        return REFUSE("agent", "only GPUs copy rows");
    if (!is_allowed(&wanted))
        return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    if ((int)direction != 2 * is_on_gpu(wanted.from.address) + is_on_gpu(wanted.to.address))
        return REFUSE("agent", "a copy does not have the direction that it is said to have");
    return submit(engine_for(gpu, gpu), &wanted, completion);
}

/// As ROCr's, it never returns if the GPU dies meanwhile.
hsa_status_t hsa_amd_memory_fill(void *address, uint32_t value, size_t count)
{
    ENTER_OR_FAIL();
    const struct job wanted = {
        .to.address = (uintptr_t)address, .extent = {count * sizeof value, 1, 1}, .word = value};
    const struct sim_block *block = sim_block_find(wanted.to.address);
    if (wanted.to.address % sizeof value)
        return REFUSE("alignment", "a fill starts at %p", address);
    if (!block || !is_on_gpu(wanted.to.address) ||
        !reaches_end(block_owner(block), wanted.to, wanted.extent))
        return REFUSE("access", "%zu words at %p are not a GPU's", count, address);
    struct agent *gpu = &agents[block_owner(block) - agents];
    struct copy_engine *engine = engine_for(gpu, gpu);
    submit(engine, &wanted, (hsa_signal_t){0});
    engines_demand();
    for (const uint64_t turn = engine->engine.given; engine->finished < turn;)
        sim_sleep(&engine->progress, NO_DEADLINE);
    sim_host_learn(engine->finished_past);
    return HSA_STATUS_SUCCESS;
}

// Copy engines. Each takes its copies in order.
#include "platforms/simulators/hsa/rocr.h"

#include <stdlib.h>

struct job {
    void *to;
    const void *from;
    size_t size;
    const struct agent *to_agent, *from_agent;
    struct signal *completion;
    struct sim_past *host_past;
    struct job *next;
};

struct copy_engine {
    struct engine engine;
    struct job *first, *last;
};

static bool can_reach(const struct agent *agent, const struct job *job)
{
    return agent->type == HSA_DEVICE_TYPE_CPU || (accessible_block(agent, job->to, job->size) &&
                                                  accessible_block(agent, job->from, job->size));
}

static bool is_allowed(const struct job *job)
{
    if (can_reach(job->to_agent, job) && can_reach(job->from_agent, job))
        return true;
    sim_violation("access", "a GPU cannot reach both ends of a copy of %zu bytes from %p to %p",
                  job->size, job->from, job->to);
    return false;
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
        bool copied = !take_fault(SIM_HSA_COPY_ERROR) && is_allowed(job) &&
                      sim_copy(&engine->actor, (uintptr_t)job->to, (uintptr_t)job->from, job->size);
        signal_complete(job->completion, copied ? 0 : -1);
        self->first = job->next;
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
    struct job wanted = {.to = to, .from = from, .size = size, to_agent, from_agent};
    if (!is_allowed(&wanted))
        return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    if (block_owner(sim_block_find((uintptr_t)to))->type != to_agent->type ||
        block_owner(sim_block_find((uintptr_t)from))->type != from_agent->type)
        return REFUSE("agent", "an end of a copy is not with the agent that it is said to be");

    struct copy_engine *engine = engine_for(to_agent, from_agent);
    struct job *job = sim_allocate(sizeof *job);
    *job = wanted;
    job->completion = signal_produce(completion, &engine->engine);
    job->host_past = sim_host_past();
    *(engine->first ? &engine->last->next : &engine->first) = job;
    engine->last = job;
    engine_give(&engine->engine, engine->engine.given + 1);
    census.copies++;
    return HSA_STATUS_SUCCESS;
}

#include "platforms/simulators/common/order.h"

#include "base/numbers.h"

#include <stdlib.h>

enum { MAX_ACTORS = 1 << 16 };

struct sim_past {
    uint32_t references, count;
    uint64_t steps[]; // By slot.
};

static struct {
    bool taken;
    uint64_t last_step;
} slots[MAX_ACTORS];
static struct sim_past *host;

static uint64_t step_of(const struct sim_past *past, uint32_t slot)
{
    return past && slot < past->count ? past->steps[slot] : 0;
}

static bool contains(const struct sim_past *whole, const struct sim_past *part)
{
    for (uint32_t slot = 0; part && part != whole && slot < part->count; slot++) {
        if (part->steps[slot] > step_of(whole, slot))
            return false;
    }
    return true;
}

static struct sim_past *copy(const struct sim_past *past, uint32_t least_count)
{
    uint32_t count = past && past->count > least_count ? past->count : least_count;
    struct sim_past *result = sim_allocate(sizeof *result + count * sizeof result->steps[0]);
    result->references = 1;
    result->count = count;
    for (uint32_t slot = 0; slot < count; slot++)
        result->steps[slot] = step_of(past, slot);
    return result;
}

static void join(struct sim_past **into, const struct sim_past *past)
{
    if (contains(*into, past))
        return;
    struct sim_past *joined = copy(*into, past->count);
    for (uint32_t slot = 0; slot < past->count; slot++)
        joined->steps[slot] = max_u64(joined->steps[slot], past->steps[slot]);
    sim_past_release(*into);
    *into = joined;
}

void sim_actor_open(struct sim_actor *actor)
{
    // A slot's new owner follows all its earlier steps, so the host must have seen them.
    uint32_t slot = 0;
    while (slots[slot].taken || slots[slot].last_step > step_of(host, slot)) {
        if (++slot == MAX_ACTORS)
            abort();
    }
    slots[slot].taken = true;
    *actor = (struct sim_actor){.slot = slot, .step = slots[slot].last_step};
}

void sim_actor_close(struct sim_actor *actor)
{
    slots[actor->slot].taken = false;
    slots[actor->slot].last_step = actor->step;
    sim_past_release(actor->past);
    actor->past = NULL;
}

void sim_actor_learn(struct sim_actor *actor, struct sim_past *past)
{
    join(&actor->past, past);
}

struct sim_past *sim_actor_past(const struct sim_actor *actor)
{
    struct sim_past *past = copy(actor->past, actor->slot + 1);
    past->steps[actor->slot] = actor->step;
    return past;
}

bool sim_actor_follows(const struct sim_actor *actor, uint32_t slot, uint64_t step)
{
    return slot == actor->slot || step <= step_of(actor->past, slot);
}

void sim_host_learn(struct sim_past *past)
{
    join(&host, past);
}

struct sim_past *sim_host_past(void)
{
    return sim_past_retain(host);
}

struct sim_past *sim_past_retain(struct sim_past *past)
{
    if (past)
        past->references++;
    return past;
}

void sim_past_release(struct sim_past *past)
{
    if (past && --past->references == 0)
        free(past);
}

// When packet processors and copy engines may go on.
#include "os/clock.h"
#include "platforms/simulators/hsa/rocr.h"

// An engine that waits for a signal looks this often whether it was stopped.
#define LOOK_NS (20 * NS_PER_MS)

static struct engine *engines;
static uint32_t engine_count;
static bool is_held;

void engine_start(struct engine *engine, struct agent *gpu, void *(*run)(void *))
{
    *engine = (struct engine){.gpu = gpu, .wake = PTHREAD_COND_INITIALIZER, .next = engines};
    engines = engine;
    engine_count++;
    sim_actor_open(&engine->actor);
    sim_start_thread(run, engine);
}

void engine_end(struct engine *engine)
{
    struct engine **link = &engines;
    while (*link != engine)
        link = &(*link)->next;
    *link = engine->next;
    engine_count--;
    sim_actor_close(&engine->actor);
}

void engine_give(struct engine *engine, uint64_t given)
{
    if (given > engine->given)
        engine->given = given;
    if (sim_schedule() != SIM_LAZY)
        engine->demanded = engine->given;
    pthread_cond_signal(&engine->wake);
}

void engines_demand(void)
{
    for (struct engine *engine = engines; engine; engine = engine->next) {
        if (engine->demanded < engine->given) {
            engine->demanded = engine->given;
            pthread_cond_signal(&engine->wake);
        }
    }
}

void sim_hsa_hold(bool held)
{
    sim_lock();
    is_held = held;
    for (struct engine *engine = engines; engine; engine = engine->next)
        pthread_cond_signal(&engine->wake);
    sim_unlock();
}

static bool is_alive(const struct engine *engine)
{
    return !engine->is_stopped && !engine->gpu->is_dead;
}

bool engine_await_turn(struct engine *engine, uint64_t index)
{
    while (is_alive(engine) && (is_held || index >= engine->demanded))
        sim_sleep(&engine->wake, NO_DEADLINE);
    sim_delay();
    engine->actor.step++;
    return is_alive(engine);
}

static bool waits_for_itself(const struct engine *engine)
{
    const struct engine *at = engine;
    for (uint32_t i = 0; i < engine_count && at && at->blocked_on; i++) {
        at = at->blocked_on->producer;
        if (at == engine)
            return true;
    }
    return false;
}

bool engine_await_signal(struct engine *engine, struct signal *signal)
{
    if (!signal)
        return is_alive(engine);
    // Only 0 will do: a signal that went negative blocks for ever.
    engine->blocked_on = signal;
    while (is_alive(engine) && signal->value != 0) {
        if (waits_for_itself(engine)) {
            sim_violation("deadlock", "work waits for a signal that only work behind it completes");
            engine->is_stopped = true;
        }
        sim_sleep(&signal->changed, LOOK_NS);
    }
    engine->blocked_on = NULL;
    signal->consumers--;
    sim_actor_learn(&engine->actor, signal->past);
    return is_alive(engine);
}

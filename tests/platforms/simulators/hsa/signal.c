// Signals, their timestamps and their handlers. A handle is never used again.
#include "base/numbers.h"
#include "os/clock.h"
#include "platforms/simulators/hsa/rocr.h"

#include <stdlib.h>

enum { INTERRUPTS = 4096, SPURIOUS_WAKEUP_ODDS = 4 };

struct handler {
    struct signal *signal;
    hsa_signal_condition_t condition;
    hsa_signal_value_t compared;
    hsa_amd_signal_handler call;
    void *argument;
    struct handler *next;
};

static struct signal **signals; // By handle, less 1.
static size_t signal_count;
static struct handler *due_handlers; // The latest first, as no order is promised.
static pthread_cond_t handler_is_due = PTHREAD_COND_INITIALIZER;

struct signal *signal_new(hsa_signal_t *handle)
{
    if (signal_count == 0 || is_power_of_two(signal_count)) {
        signals = realloc(signals, (2 * signal_count + 1) * sizeof *signals);
        if (!signals)
            abort();
    }
    struct signal *signal = signals[signal_count++] = sim_allocate(sizeof *signal);
    pthread_cond_init(&signal->changed, NULL);
    handle->handle = signal_count;
    return signal;
}

struct signal *signal_from(hsa_signal_t handle)
{
    if (handle.handle - 1 < signal_count && !signals[handle.handle - 1]->is_destroyed)
        return signals[handle.handle - 1];
    sim_violation("handle", "%#lx is no live signal", handle.handle);
    return NULL;
}

static bool satisfies(hsa_signal_value_t value, hsa_signal_condition_t condition,
                      hsa_signal_value_t compared)
{
    const bool results[] = {
        [HSA_SIGNAL_CONDITION_EQ] = value == compared,
        [HSA_SIGNAL_CONDITION_NE] = value != compared,
        [HSA_SIGNAL_CONDITION_LT] = value < compared,
        [HSA_SIGNAL_CONDITION_GTE] = value >= compared,
    };
    return results[condition];
}

static void announce(struct signal *signal)
{
    pthread_cond_broadcast(&signal->changed);
    for (struct handler **link = &signal->handlers; *link;) {
        struct handler *handler = *link;
        if (!satisfies(signal->value, handler->condition, handler->compared)) {
            link = &handler->next;
            continue;
        }
        *link = handler->next;
        handler->next = due_handlers;
        due_handlers = handler;
        pthread_cond_signal(&handler_is_due);
    }
}

static void set_value(struct signal *signal, hsa_signal_value_t value, struct sim_past *past)
{
    signal->value = value;
    sim_past_release(signal->past);
    signal->past = past;
}

// ---- As engines see them ------------------------------------------------------------------------

struct signal *signal_consume(hsa_signal_t handle)
{
    struct signal *signal = handle.handle ? signal_from(handle) : NULL;
    if (signal)
        signal->consumers++;
    return signal;
}

struct signal *signal_produce(hsa_signal_t handle, struct engine *engine)
{
    struct signal *signal = handle.handle ? signal_from(handle) : NULL;
    if (signal && (signal->producer || signal->value != 1)) {
        sim_violation("signal-reuse", "a completion signal is in use, or not at 1");
        return NULL;
    }
    if (signal) {
        signal->producer = engine;
        signal->stamped_by = NULL;
        signal->readings = 0;
    }
    return signal;
}

void signal_complete(struct signal *signal, hsa_signal_value_t value)
{
    if (!signal)
        return;
    set_value(signal, value, sim_actor_past(&signal->producer->actor));
    signal->producer = NULL;
    announce(signal);
}

// ---- As the host sees them ----------------------------------------------------------------------

hsa_status_t hsa_amd_signal_create(hsa_signal_value_t value, uint32_t consumer_count,
                                   const hsa_agent_t *consumers, uint64_t attributes,
                                   hsa_signal_t *handle)
{
    ENTER_OR_FAIL();
    if (consumer_count > 0 || consumers || attributes > HSA_AMD_SIGNAL_AMD_GPU_ONLY)
        return REFUSE("unimplemented", "signals with consumers, or for other processes");
    bool interrupts = attributes == 0;
    if (interrupts && census.interrupting_signals >= sim_setting("SIM_HSA_INTERRUPTS", INTERRUPTS))
        return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
    struct signal *signal = signal_new(handle);
    signal->value = value;
    signal->interrupts = interrupts;
    census.signals++;
    census.interrupting_signals += interrupts;
    return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_signal_destroy(hsa_signal_t handle)
{
    ENTER_OR_FAIL();
    struct signal *signal = signal_from(handle);
    if (!signal)
        return HSA_STATUS_ERROR_INVALID_SIGNAL;
    if (signal->producer || signal->consumers > 0)
        return REFUSE("signal-reuse", "a signal is destroyed while work refers to it");
    signal->is_destroyed = true;
    census.signals--;
    census.interrupting_signals -= signal->interrupts;
    return HSA_STATUS_SUCCESS;
}

static hsa_signal_value_t observe(const struct signal *signal)
{
    if (signal->value > 0)
        engines_demand();
    else
        sim_host_learn(signal->past);
    return signal->value;
}

hsa_signal_value_t hsa_signal_load_scacquire(hsa_signal_t handle)
{
    ENTER();
    const struct signal *signal = signal_from(handle);
    return signal ? observe(signal) : 0;
}

static void store(hsa_signal_t handle, hsa_signal_value_t value, bool wakes)
{
    struct signal *signal = signal_from(handle);
    if (!signal)
        return;
    if (signal->doorbell_of) {
        queue_ring_doorbell(signal->doorbell_of, (uint64_t)value);
    } else if (signal->producer || (signal->consumers > 0 && (value != 0 || !wakes))) {
        sim_violation("signal-reuse", "a signal is set to %ld while work refers to it", value);
    } else {
        set_value(signal, value, sim_host_past());
        if (wakes)
            announce(signal);
    }
}

void hsa_signal_store_screlease(hsa_signal_t handle, hsa_signal_value_t value)
{
    ENTER();
    store(handle, value, true);
}

void hsa_signal_silent_store_screlease(hsa_signal_t handle, hsa_signal_value_t value)
{
    ENTER();
    store(handle, value, false);
}

hsa_signal_value_t hsa_signal_wait_scacquire(hsa_signal_t handle, hsa_signal_condition_t condition,
                                             hsa_signal_value_t compared, uint64_t ticks,
                                             hsa_wait_state_t state)
{
    ENTER();
    struct signal *signal = signal_from(handle);
    if (!signal)
        return 0;
    if (!signal->interrupts && state == HSA_WAIT_STATE_BLOCKED)
        sim_violation("gpu-only", "the host wants to sleep on a signal that cannot wake it");
    else if (!satisfies(observe(signal), condition, compared) &&
             sim_random() % SPURIOUS_WAKEUP_ODDS != 0)
        sim_sleep(&signal->changed, min_u64(ticks, NS_PER_S) * NS_PER_TICK);
    return observe(signal);
}

hsa_status_t hsa_amd_profiling_get_dispatch_time(hsa_agent_t agent, hsa_signal_t handle,
                                                 hsa_amd_profiling_dispatch_time_t *time)
{
    ENTER_OR_FAIL();
    struct signal *signal = signal_from(handle);
    if (!signal || signal->value != 0 ||
        (signal->stamped_by && signal->stamped_by != agent_from(agent)))
        return REFUSE("timestamp", "the packet is not complete, or ran on another agent");
    // ROCr refits its clock as the process runs, so no two readings agree. Without profiling it
    // gives garbage, and no error.
    uint64_t drift = signal->readings++;
    time->start = signal->stamped_by ? signal->start_tick + drift : sim_random();
    time->end = signal->stamped_by ? signal->end_tick + drift : sim_random();
    return HSA_STATUS_SUCCESS;
}

// ---- Handlers -----------------------------------------------------------------------------------

static void watch(struct handler *handler)
{
    struct signal *signal = handler->signal;
    signal->consumers++;
    handler->next = signal->handlers;
    signal->handlers = handler;
    announce(signal);
    engines_demand();
}

static void *run_handlers(void *unused)
{
    (void)unused;
    sim_lock();
    for (;;) {
        while (!due_handlers)
            sim_sleep(&handler_is_due, NO_DEADLINE);
        sim_delay();
        struct handler *handler = due_handlers;
        due_handlers = handler->next;
        handler->signal->consumers--;
        hsa_signal_value_t value = handler->signal->value;
        sim_unlock();
        bool goes_on = handler->call(value, handler->argument);
        sim_lock();
        if (goes_on)
            watch(handler);
        else
            free(handler);
    }
    return NULL;
}

hsa_status_t hsa_amd_signal_async_handler(hsa_signal_t handle, hsa_signal_condition_t condition,
                                          hsa_signal_value_t compared, hsa_amd_signal_handler call,
                                          void *argument)
{
    ENTER_OR_FAIL();
    struct signal *signal = signal_from(handle);
    if (!signal || !signal->interrupts)
        return REFUSE("gpu-only", "a handler is put on a signal that cannot interrupt");
    static bool is_running;
    if (!is_running)
        sim_start_thread(run_handlers, NULL);
    is_running = true;
    struct handler *handler = sim_allocate(sizeof *handler);
    *handler = (struct handler){signal, condition, compared, call, argument, NULL};
    watch(handler);
    return HSA_STATUS_SUCCESS;
}

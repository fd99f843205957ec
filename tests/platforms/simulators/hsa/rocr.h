// The inside of the simulated ROCr. All of it needs the lock.
#pragma once

#include "platforms/simulators/hsa/control.h"
#include "platforms/simulators/hsa/kernel.h"

/// Holds the lock until the enclosing function returns.
#define ENTER() __attribute__((cleanup(leave), unused)) const char *entered = enter(__func__)
const char *enter(const char *function);
void leave(const char *const *function);

/// As `ENTER`, in a function that `sim_hsa_fail_call` can fail.
#define ENTER_OR_FAIL()                                                                            \
    ENTER();                                                                                       \
    hsa_status_t injected = injected_result(entered);                                              \
    if (injected != HSA_STATUS_SUCCESS)                                                            \
    return injected
hsa_status_t injected_result(const char *function);

/// Breaks a rule, and evaluates to an error.
#define REFUSE(...) (sim_violation(__VA_ARGS__), HSA_STATUS_ERROR_INVALID_ARGUMENT)

/// Stores the answer to a query in `value`, and evaluates to success.
#define ANSWER(type, answer) (*(type *)value = (answer), HSA_STATUS_SUCCESS)

extern struct sim_hsa_census census;

/// Whether that fault is due. Asking uses it up.
bool take_fault(enum sim_hsa_fault fault);

// ---- Agents -------------------------------------------------------------------------------------

enum {
    MAX_AGENTS = 8,
    MIN_PACKETS = 64,
    NS_PER_TICK = 10,
    COPY_ENGINES = 3, // To the GPU, from it, and within it.
};

struct agent {
    char name[64];
    hsa_device_type_t type;
    uint32_t number; // Among the devices of all simulators.
    uint32_t queue_count;
    atomic_bool is_dead;
    struct copy_engine *copy_engines[COPY_ENGINES];
};

extern struct agent agents[MAX_AGENTS];
extern uint32_t agent_count;

/// NULL, with the rule "handle" broken, for a handle of something else. So for all `*_from`.
struct agent *agent_from(hsa_agent_t handle);
hsa_agent_t agent_handle(const struct agent *agent);

static inline uint64_t agent_bit(const struct agent *agent)
{
    return UINT64_C(1) << agent->number;
}

/// Stops all of a GPU's engines, and tells the handlers. Gives up the lock meanwhile.
void agent_kill(struct agent *gpu, hsa_amd_event_type_t reason);

// ---- Memory -------------------------------------------------------------------------------------

void add_pools(struct agent *agent, bool has_memory);

/// The block that holds the whole range, if `agent` may touch it. Else NULL.
struct sim_block *accessible_block(const struct agent *agent, const void *address, size_t size);
const struct agent *block_owner(const struct sim_block *block);
bool is_kernarg_block(const struct sim_block *block);

/// Memory for a code object, in the GPU's own pool if it has one. NULL if there is no room.
struct sim_block *code_block_create(const struct agent *gpu, size_t size);

// ---- Signals and engines ------------------------------------------------------------------------

/// A packet processor or a copy engine: a thread that takes work in order.
struct engine {
    struct agent *gpu;
    struct sim_actor actor;
    pthread_cond_t wake;
    uint64_t given, demanded; // How much work it has been given, and how much of that may start.
    struct signal *blocked_on;
    bool is_stopped;
    struct engine *next;
};

struct signal {
    hsa_signal_value_t value;
    bool interrupts, is_destroyed;
    struct queue *doorbell_of;
    pthread_cond_t changed;
    struct sim_past *past;   // What is done once it is 0.
    struct engine *producer; // Has work that will complete it.
    uint32_t consumers;      // Packets, copies and handlers that have yet to see it complete.
    struct handler *handlers;
    const struct agent *stamped_by;
    uint64_t start_tick, end_tick, readings;
};

struct signal *signal_from(hsa_signal_t handle);
struct signal *signal_new(hsa_signal_t *handle);

/// Both note that submitted work refers to a signal. A handle of 0 gives NULL.
struct signal *signal_consume(hsa_signal_t handle);
struct signal *signal_produce(hsa_signal_t handle, struct engine *engine);

/// Ends the engine's current step by setting a signal that it produces, which may be NULL.
void signal_complete(struct signal *signal, hsa_signal_value_t value);

uint64_t tick_now(void);

void engine_start(struct engine *engine, struct agent *gpu, void *(*run)(void *));
void engine_give(struct engine *engine, uint64_t given);
void engine_end(struct engine *engine);

/// Waits until the piece of work with that index may start. False once the engine has stopped.
bool engine_await_turn(struct engine *engine, uint64_t index);

/// Waits until a consumed signal, which may be NULL, is 0. False once the engine has stopped.
bool engine_await_signal(struct engine *engine, struct signal *signal);

/// The host waits for something, so under the lazy schedule all work given so far may start.
void engines_demand(void);

// ---- Queues and kernels -------------------------------------------------------------------------

void queue_ring_doorbell(struct queue *queue, uint64_t index);

/// By the value of a packet's `kernel_object`. It must be loaded for `gpu`.
const struct kernel *kernel_from(uint64_t object, const struct agent *gpu);

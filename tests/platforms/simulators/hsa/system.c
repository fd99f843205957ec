// Starting up, agents, and the controls.
#include "os/clock.h"
#include "platforms/simulators/hsa/rocr.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_EVENT_HANDLERS = 4 };

struct agent agents[MAX_AGENTS];
uint32_t agent_count;
struct sim_hsa_census census;

static uint32_t users;
static bool is_forked;
static enum sim_hsa_fault due_fault;
static struct {
    const char *function;
    uint32_t successes;
    hsa_status_t result;
} failing;
static struct {
    hsa_amd_system_event_callback_t call;
    void *data;
} event_handlers[MAX_EVENT_HANDLERS];
static uint32_t event_handler_count;

// ---- Entry and controls -------------------------------------------------------------------------

const char *enter(const char *function)
{
    sim_lock();
    if (is_forked)
        sim_violation("fork", "%s is called in the child of a process that uses ROCr", function);
    if (users == 0 && strcmp(function, "hsa_init") != 0)
        sim_violation("init", "%s is called before hsa_init", function);
    return function;
}

void leave(const char *const *function)
{
    (void)function;
    sim_unlock();
}

hsa_status_t injected_result(const char *function)
{
    if (!failing.function || strcmp(failing.function, function) != 0 || failing.successes-- > 0)
        return HSA_STATUS_SUCCESS;
    failing.function = NULL;
    return failing.result;
}

void sim_hsa_fail_call(const char *function, uint32_t successes, hsa_status_t result)
{
    sim_lock();
    failing.function = function;
    failing.successes = successes;
    failing.result = result;
    sim_unlock();
}

void sim_hsa_inject(enum sim_hsa_fault fault)
{
    sim_lock();
    due_fault = fault;
    sim_unlock();
}

bool take_fault(enum sim_hsa_fault fault)
{
    bool is_due = due_fault == fault;
    if (is_due)
        due_fault = SIM_HSA_NO_FAULT;
    return is_due;
}

struct sim_hsa_census sim_hsa_census(void)
{
    sim_lock();
    struct sim_hsa_census now = census;
    sim_unlock();
    return now;
}

// ---- The system ---------------------------------------------------------------------------------

static void add_agent(const char *name)
{
    struct agent *agent = &agents[agent_count];
    snprintf(agent->name, sizeof agent->name, "%s", name);
    agent->number = SIM_FIRST_HSA_AGENT + agent_count++;
    agent->type = strstr(name, "gfx")   ? HSA_DEVICE_TYPE_GPU
                  : strstr(name, "cpu") ? HSA_DEVICE_TYPE_CPU
                                        : HSA_DEVICE_TYPE_DSP;
    if (agent->type != HSA_DEVICE_TYPE_DSP)
        add_pools(agent, strcmp(name, "bare-cpu") != 0 && strcmp(name, "gfx902") != 0);
}

static void note_fork(void)
{
    is_forked = true;
}

hsa_status_t hsa_init(void)
{
    ENTER_OR_FAIL();
    if (users++ > 0 || agent_count > 0)
        return HSA_STATUS_SUCCESS;
    char names[256];
    const char *chosen = getenv("SIM_HSA_AGENTS");
    snprintf(names, sizeof names, "%s", chosen ? chosen : "cpu,gfx906,gfx1030");
    for (char *rest = names; rest && agent_count < MAX_AGENTS;)
        add_agent(strsep(&rest, ","));
    pthread_atfork(NULL, NULL, note_fork);
    return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_shut_down(void)
{
    ENTER();
    if (--users == 0 &&
        census.signals + census.queues + census.allocations + census.readers + census.executables >
            0)
        return REFUSE("leak", "signals, queues, memory or code outlive the last hsa_shut_down");
    return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_status_string(hsa_status_t status, const char **words)
{
    ENTER();
    *words = status == HSA_STATUS_ERROR_OUT_OF_RESOURCES ? "out of resources (simulated)"
             : status == HSA_STATUS_ERROR_EXCEPTION      ? "a kernel trapped (simulated)"
                                                         : "an error (simulated)";
    return HSA_STATUS_SUCCESS;
}

uint64_t tick_now(void)
{
    // Neither the rate nor the origin is the host clock's.
    return clock_ns() / NS_PER_TICK + (UINT64_C(1) << 62);
}

hsa_status_t hsa_system_get_info(hsa_system_info_t attribute, void *value)
{
    ENTER_OR_FAIL();
    switch (attribute) {
    case HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY:
        return ANSWER(uint64_t, NS_PER_S / NS_PER_TICK);
    case HSA_AMD_SYSTEM_INFO_BUILD_VERSION:
        return ANSWER(const char *, "simulated");
    default:
        return REFUSE("unimplemented", "system attribute %d", attribute);
    }
}

hsa_status_t hsa_amd_register_system_event_handler(hsa_amd_system_event_callback_t call, void *data)
{
    ENTER_OR_FAIL();
    if (event_handler_count == MAX_EVENT_HANDLERS)
        return HSA_STATUS_ERROR;
    event_handlers[event_handler_count].call = call;
    event_handlers[event_handler_count++].data = data;
    return HSA_STATUS_SUCCESS;
}

// ---- Agents -------------------------------------------------------------------------------------

hsa_agent_t agent_handle(const struct agent *agent)
{
    return (hsa_agent_t){(uintptr_t)agent};
}

struct agent *agent_from(hsa_agent_t handle)
{
    for (uint32_t i = 0; i < agent_count; i++) {
        if (agent_handle(&agents[i]).handle == handle.handle)
            return &agents[i];
    }
    sim_violation("handle", "%#lx is no agent", handle.handle);
    return NULL;
}

void agent_kill(struct agent *gpu, hsa_amd_event_type_t reason)
{
    gpu->is_dead = true;
    hsa_amd_event_t event = {
        .event_type = reason,
        .memory_fault = {agent_handle(gpu), 0, HSA_AMD_MEMORY_FAULT_PAGE_NOT_PRESENT},
    };
    bool is_accepted = false;
    uint32_t count = event_handler_count;
    sim_unlock();
    for (uint32_t i = 0; i < count; i++)
        is_accepted |= event_handlers[i].call(&event, event_handlers[i].data) == HSA_STATUS_SUCCESS;
    sim_lock();
    if (!is_accepted)
        sim_violation("unhandled", "no handler accepts a fault of %s, so ROCr aborts", gpu->name);
}

hsa_status_t hsa_iterate_agents(hsa_status_t (*visit)(hsa_agent_t, void *), void *data)
{
    ENTER_OR_FAIL();
    hsa_status_t result = HSA_STATUS_SUCCESS;
    sim_unlock();
    for (uint32_t i = 0; i < agent_count && result == HSA_STATUS_SUCCESS; i++)
        result = visit(agent_handle(&agents[i]), data);
    sim_lock();
    return result;
}

static hsa_status_t answer_name(const char *name, char value[64])
{
    memset(value, 0, sizeof agents->name);
    snprintf(value, sizeof agents->name, "%.*s", (int)sizeof agents->name - 1, name);
    return HSA_STATUS_SUCCESS;
}

static hsa_status_t answer_for_gpu(hsa_agent_info_t attribute, void *value)
{
    static const uint16_t block[3] = {MAX_BLOCK_ITEMS, MAX_BLOCK_ITEMS, MAX_BLOCK_ITEMS};
    switch ((int)attribute) {
    case HSA_AMD_AGENT_INFO_PRODUCT_NAME:
        return answer_name("Simulated AMD GPU", value);
    case HSA_AGENT_INFO_PROFILE:
        return ANSWER(hsa_profile_t, HSA_PROFILE_BASE);
    case HSA_AGENT_INFO_WORKGROUP_MAX_DIM:
        memcpy(value, block, sizeof block);
        return HSA_STATUS_SUCCESS;
    case HSA_AGENT_INFO_WORKGROUP_MAX_SIZE:
        return ANSWER(uint32_t, MAX_BLOCK_ITEMS);
    case HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT:
        return ANSWER(uint32_t, 104);
    case HSA_AMD_AGENT_INFO_MAX_WAVES_PER_CU:
        return ANSWER(uint32_t, 32);
    case HSA_AGENT_INFO_WAVEFRONT_SIZE:
        return ANSWER(uint32_t, 64);
    // As in the newest ROCr, which enforces neither.
    case HSA_AGENT_INFO_GRID_MAX_DIM:
        return ANSWER(hsa_dim3_t, ((hsa_dim3_t){INT32_MAX, UINT16_MAX, UINT16_MAX}));
    case HSA_AGENT_INFO_GRID_MAX_SIZE:
        return ANSWER(uint32_t, INT32_MAX);
    case HSA_AGENT_INFO_QUEUE_MAX_SIZE:
        return ANSWER(uint32_t, sim_setting("SIM_HSA_PACKETS", MIN_PACKETS));
    case HSA_AGENT_INFO_QUEUE_TYPE:
        return ANSWER(hsa_queue_type32_t, HSA_QUEUE_TYPE_MULTI);
    default:
        return REFUSE("unimplemented", "agent attribute %d", attribute);
    }
}

hsa_status_t hsa_agent_get_info(hsa_agent_t handle, hsa_agent_info_t attribute, void *value)
{
    ENTER_OR_FAIL();
    const struct agent *agent = agent_from(handle);
    if (!agent)
        return HSA_STATUS_ERROR_INVALID_AGENT;
    bool is_gpu = agent->type == HSA_DEVICE_TYPE_GPU;
    switch (attribute) {
    case HSA_AGENT_INFO_NAME:
        return answer_name(agent->name, value);
    case HSA_AGENT_INFO_DEVICE:
        return ANSWER(hsa_device_type_t, agent->type);
    case HSA_AGENT_INFO_FEATURE:
        return ANSWER(hsa_agent_feature_t, is_gpu ? HSA_AGENT_FEATURE_KERNEL_DISPATCH : 0);
    default:
        return is_gpu
                   ? answer_for_gpu(attribute, value)
                   : REFUSE("agent", "attribute %d means nothing for %s", attribute, agent->name);
    }
}

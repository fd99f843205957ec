// Starting and stopping, handles, messages and the tests' controls.
#include "platforms/simulators/cuda/state.h"

#include "base/numbers.h"
#include "os/clock.h"

#include <stdlib.h>
#include <uthash.h>

enum { CLOCK_TICK_NS = 32, FIRST_HANDLE = 0x1000 };

struct driver driver;
_Thread_local bool in_host_function;

static enum { UNSTARTED, RUNNING, FORKED, SHUT_DOWN } phase;

static struct handle {
    const void *value;
    enum handle_kind kind;
    void *object;
    UT_hash_handle hh;
} * handles;

CUresult driver_enter(const char *function)
{
    sim_lock();
    if (in_host_function)
        return REFUSE(CUDA_ERROR_NOT_PERMITTED, "host function", "one calls %s", function);
    if (phase == FORKED)
        return REFUSE(CUDA_ERROR_NOT_INITIALIZED, "fork", "%s in a forked child", function);
    if (phase == UNSTARTED)
        return REFUSE(CUDA_ERROR_NOT_INITIALIZED, "init", "%s before cuInit", function);
    return phase == SHUT_DOWN ? CUDA_ERROR_DEINITIALIZED : capture_check(function);
}

void driver_leave(const CUresult *entered)
{
    (void)entered;
    sim_unlock();
}

void synchronization_leave(struct context *const *context)
{
    if (*context)
        print_flush(*context);
}

static void note_fork(void)
{
    phase = FORKED;
}

__attribute__((destructor)) static void shut_down(void)
{
    sim_lock();
    phase = SHUT_DOWN;
    sim_unlock();
}

static CUresult start(void)
{
    driver.version = (int)sim_setting("SIM_CUDA_VERSION", 13000);
    driver.memory_bytes = sim_setting("SIM_CUDA_MEMORY", 4 * GIB);
    driver.device_count = (int)min_u64(sim_setting("SIM_CUDA_DEVICES", 2), SIM_FIRST_HSA_AGENT);
    REQUIRE((CUresult)sim_setting("SIM_CUDA_INIT_RESULT", CUDA_SUCCESS));
    if (driver.device_count == 0)
        return CUDA_ERROR_NO_DEVICE;
    for (int i = 0; i < driver.device_count; i++) {
        driver.contexts[i].device = i;
        driver.contexts[i].architecture =
            (int)sim_setting("SIM_CUDA_ARCHITECTURE", i % 2 ? 90 : 80);
    }
    pthread_atfork(NULL, NULL, note_fork);
    phase = RUNNING;
    return CUDA_SUCCESS;
}

CUresult cuInit(unsigned flags)
{
    sim_lock();
    CUresult result = flags != 0           ? CUDA_ERROR_INVALID_VALUE
                      : phase == UNSTARTED ? start()
                                           : CUDA_SUCCESS;
    sim_unlock();
    REQUIRE(result);
    ENTER_DRIVER();
    return CUDA_SUCCESS;
}

CUresult cuDriverGetVersion(int *version)
{
    ENTER_DRIVER();
    *version = driver.version;
    return CUDA_SUCCESS;
}

uint64_t driver_clock_ns(void)
{
    return (clock_ns() + driver.clock_offset_ns) / CLOCK_TICK_NS * CLOCK_TICK_NS;
}

void *handle_create(enum handle_kind kind, void *object)
{
    static uintptr_t next = FIRST_HANDLE;
    void *value = (void *)next++;
    struct handle *handle = sim_allocate(sizeof *handle);
    *handle = (struct handle){.value = value, .kind = kind, .object = object};
    HASH_ADD_PTR(handles, value, handle);
    return value;
}

static struct handle *find(const void *value)
{
    struct handle *handle = NULL;
    HASH_FIND_PTR(handles, &value, handle);
    return handle;
}

void handle_destroy(const void *handle)
{
    struct handle *entry = find(handle);
    HASH_DEL(handles, entry);
    free(entry);
}

void *handle_object(enum handle_kind kind, const void *handle)
{
    const struct handle *entry = find(handle);
    if (!entry || entry->kind != kind)
        return REFUSE(NULL, "handle", "%p is dead, or of another kind", handle);
    return entry->object;
}

CUresult cuGetErrorName(CUresult error, const char **name)
{
#define NAMED(suffix)                                                                              \
    {                                                                                              \
        CUDA_ERROR_##suffix, "CUDA_ERROR_" #suffix                                                 \
    }
    static const struct {
        CUresult result;
        const char *name;
    } names[] = {
        NAMED(INVALID_VALUE),   NAMED(OUT_OF_MEMORY),     NAMED(DEINITIALIZED),
        NAMED(NO_DEVICE),       NAMED(INVALID_IMAGE),     NAMED(NO_BINARY_FOR_GPU),
        NAMED(INVALID_PTX),     NAMED(LAUNCH_FAILED),     NAMED(UNSUPPORTED_PTX_VERSION),
        NAMED(ILLEGAL_ADDRESS), NAMED(ECC_UNCORRECTABLE), NAMED(SYSTEM_DRIVER_MISMATCH),
    };
    *name = NULL;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (names[i].result == error)
            *name = names[i].name;
    }
    return *name ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuGetErrorString(CUresult error, const char **text)
{
    REQUIRE(cuGetErrorName(error, text));
    *text = "an error of the simulated driver";
    return CUDA_SUCCESS;
}

static void inject_error(int device, int result)
{
    sim_lock();
    context_fail(&driver.contexts[device], (CUresult)result);
    sim_unlock();
}

static void advance_clock(uint64_t ns)
{
    sim_lock();
    driver.clock_offset_ns += ns;
    sim_unlock();
}

static struct sim_cuda_census census(void)
{
    struct sim_cuda_census total = {0};
    sim_lock();
    for (int i = 0; i < driver.device_count; i++) {
        total.streams += driver.contexts[i].census.streams;
        total.events += driver.contexts[i].census.events;
        total.allocations += driver.contexts[i].census.allocations;
        total.modules += driver.contexts[i].census.modules;
        total.graphs += driver.contexts[i].census.graphs;
        total.graph_launches += driver.contexts[i].census.graph_launches;
        total.graph_instantiations += driver.contexts[i].census.graph_instantiations;
        total.peer_links += (uint32_t)__builtin_popcount(driver.contexts[i].peers);
    }
    sim_unlock();
    return total;
}

const struct sim_cuda_control *sim_cuda_control(void)
{
    static const struct sim_cuda_control control = {
        sim_expect_violations, sim_take_violation, inject_error, advance_clock, shut_down, census};
    return &control;
}

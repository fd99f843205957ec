// ROCr, AMD's HSA runtime, loaded at run time. Names of ours start with `rocr_`, since all that
// start with `hsa_` are its own.
#pragma once

#include "base/error.h"
#include "base/numbers.h"

#include <hsa/hsa.h>
#include <hsa/hsa_ext_amd.h>

#define ROCR_FUNCTIONS(X)                                                                          \
    X(init)                                                                                        \
    X(status_string)                                                                               \
    X(system_get_info)                                                                             \
    X(iterate_agents)                                                                              \
    X(agent_get_info)                                                                              \
    X(amd_register_system_event_handler)                                                           \
    X(amd_agent_iterate_memory_pools)                                                              \
    X(amd_agent_memory_pool_get_info)                                                              \
    X(amd_memory_pool_get_info)                                                                    \
    X(amd_memory_pool_allocate)                                                                    \
    X(amd_memory_pool_free)                                                                        \
    X(amd_agents_allow_access)                                                                     \
    X(amd_pointer_info)                                                                            \
    X(amd_svm_attributes_get)                                                                      \
    X(amd_memory_async_copy)                                                                       \
    X(amd_memory_async_copy_rect)                                                                  \
    X(amd_memory_fill)                                                                             \
    X(amd_signal_create)                                                                           \
    X(amd_signal_async_handler)                                                                    \
    X(signal_load_scacquire)                                                                       \
    X(signal_store_screlease)                                                                      \
    X(signal_silent_store_screlease)                                                               \
    X(signal_wait_scacquire)                                                                       \
    X(queue_create)                                                                                \
    X(queue_destroy)                                                                               \
    X(queue_add_write_index_relaxed)                                                               \
    X(queue_load_read_index_scacquire)                                                             \
    X(amd_profiling_set_profiler_enabled)                                                          \
    X(amd_profiling_get_dispatch_time)                                                             \
    X(code_object_reader_create_from_memory)                                                       \
    X(code_object_reader_destroy)                                                                  \
    X(executable_create_alt)                                                                       \
    X(executable_destroy)                                                                          \
    X(executable_load_agent_code_object)                                                           \
    X(executable_freeze)                                                                           \
    X(executable_get_symbol_by_name)                                                               \
    X(executable_symbol_get_info)

struct rocr_functions {
#define DECLARE(name) __typeof__(hsa_##name) *(name);
    ROCR_FUNCTIONS(DECLARE)
#undef DECLARE
    // NULL before ROCm 6.
    hsa_status_t (*amd_vmem_get_access)(void *address, hsa_access_permission_t *access,
                                        hsa_agent_t agent);
};

extern IN_THIS_LIBRARY struct rocr_functions rocr;

/// Loads and starts ROCr, for the life of the process.
anydsl_status_t rocr_start(void);

/// Sleeps between two polls of something that cannot wake the host, each time for longer.
/// `*pause_ns` starts at 0.
void rocr_back_off(uint64_t *pause_ns);

/// ROCr's words for a result.
const char *rocr_explain(hsa_status_t result);

__attribute__((cold)) anydsl_status_t rocr_fail(const char *function, hsa_status_t result);

static inline anydsl_status_t rocr_check(const char *function, hsa_status_t result)
{
    return result == HSA_STATUS_SUCCESS ? ANYDSL_OK : rocr_fail(function, result);
}

/// Calls `hsa_NAME`, and evaluates to a status of ours.
#define ROCR(name, ...) rocr_check("hsa_" #name, rocr.name(__VA_ARGS__))

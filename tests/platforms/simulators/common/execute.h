// Running GPU kernels on the host, with every memory access checked.
#pragma once

#include "platforms/simulators/common/memory.h"

#include <stdatomic.h>

#pragma GCC visibility push(default)

struct sim_module;

/// Builds GPU code for the host and loads it for good. `translator` is the path of a Python script
/// that takes INPUT OUTPUT CLANG and writes a shared library; SIM_IR_TRANSLATOR takes amdgcn IR.
/// Builds are kept on disk. Call it without the lock. A failure breaks the rule "unimplemented".
struct sim_module *sim_module_build(const char *translator, const void *code, size_t size);

/// A variable of a module, and where one load of that module has it in a block of memory.
struct sim_variable {
    uintptr_t in_module, in_memory;
    size_t size;
};

struct sim_kernel {
    void (*entry)(void);
    size_t static_shared_bytes;
    uintptr_t image_start, image_end; // The module's own variables and constants.
};

/// The address of the module's symbol PREFIXNAME, or NULL. These two need no lock.
void *sim_module_symbol(const struct sim_module *module, const char *prefix, const char *name);
bool sim_module_find(const struct sim_module *module, const char *name, struct sim_kernel *kernel);

struct sim_launch {
    struct sim_kernel kernel;
    uint32_t agent;
    uint32_t grid[3], block[3]; // In work items, unless `blocks` is set.
    uint32_t blocks[3];
    size_t dynamic_shared_bytes;
    const void *arguments, *packet; // Host addresses, which the kernel may read.
    size_t argument_bytes, packet_bytes;
    const struct sim_variable *variables;
    size_t variable_count;
    const atomic_bool *cancelled; // Optional: ends a kernel that spins.
};

enum sim_outcome { SIM_FINISHED, SIM_BAD_ADDRESS, SIM_TRAPPED, SIM_CANCELLED };

/// Runs a kernel on this thread as the actor's current step, and gives up the lock meanwhile.
/// For races, it counts as touching all between the first and last byte it does in each block.
enum sim_outcome sim_execute(const struct sim_launch *launch, const struct sim_actor *actor);

#pragma GCC visibility pop

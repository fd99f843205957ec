// Finding a kernel in a code object, and checking and running its dispatches. The simulated ROCr
// and the stand-in for the kernel driver share this. All of it needs the lock.
#pragma once

#include "platforms/hsa/code_object.h"
#include "platforms/simulators/common/execute.h"

#include <hsa/amd_hsa_queue.h>

enum { MAX_BLOCK_ITEMS = 1024, LDS_BYTES = 65536 };

/// A code object that `code_object_read` accepted.
struct code_file {
    const char *data;
    struct code_object object;
    struct sim_module *module; // Built for the first kernel, from the LLVM IR in `data`.
};

struct kernel {
    const struct code_kernel *metadata;
    uint32_t version;
    uint32_t group_bytes, private_bytes, kernarg_bytes; // From its descriptor, as in ROCr.
    struct sim_kernel code;
};

/// The address in the file of the kernel descriptor with that symbol, or 0.
uint64_t kernel_address(const struct code_file *file, const char *symbol);

/// Gives up the lock meanwhile. False, with a rule broken, if the file has no IR for the kernel.
bool kernel_prepare(struct code_file *file, const char *symbol, struct kernel *kernel);

/// Checks a packet and the hidden arguments in its block. False with a rule broken.
bool dispatch_check(const hsa_kernel_dispatch_packet_t *packet, const struct kernel *kernel,
                    const amd_queue_t *queue);

/// Runs the packet, which the kernel may read where it lies. Gives up the lock meanwhile.
enum sim_outcome dispatch_run(const hsa_kernel_dispatch_packet_t *packet,
                              const struct kernel *kernel, uint32_t agent,
                              const atomic_bool *cancelled, const struct sim_actor *actor);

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
    size_t size;
    struct code_object object;
    uintptr_t base;            // Where the GPU has its image.
    uint32_t dispatches;       // That a queue knows of, and has not finished.
    struct sim_module *module; // Built for the first kernel, from the LLVM IR in `data`.
    struct sim_variable *variables;
    size_t variable_count;
};

struct kernel {
    struct code_file *file;
    const struct code_kernel *metadata;
    uint32_t version;
    uint32_t group_bytes, private_bytes, kernarg_bytes; // From its descriptor, as in ROCr.
    struct sim_kernel code;
};

void code_file_free(struct code_file *file);

/// The address in the file of the exported variable or kernel descriptor with that name, or 0.
uint64_t symbol_address(const struct code_file *file, const char *name, size_t *size);

size_t image_size(const struct code_file *file);

/// Writes what belongs at the file's `base` to `bytes`.
void image_write(const struct code_file *file, char *bytes);

/// Gives up the lock meanwhile. False, with a rule broken, if the file has no IR for the kernel.
bool kernel_prepare(struct code_file *file, const char *symbol, struct kernel *kernel);

/// Checks a packet and the hidden arguments in its block. False with a rule broken.
bool dispatch_check(const hsa_kernel_dispatch_packet_t *packet, const struct kernel *kernel,
                    const amd_queue_t *queue);

/// Runs the packet, which the kernel may read where it lies. Gives up the lock meanwhile.
enum sim_outcome dispatch_run(const hsa_kernel_dispatch_packet_t *packet,
                              const struct kernel *kernel, uint32_t agent,
                              const atomic_bool *cancelled, const struct sim_actor *actor);

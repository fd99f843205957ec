// What a kernel that was translated for the host calls. Its module defines, for each kernel,
// `void sim_kernel_NAME(void)`, and once `const uint64_t sim_static_shared_bytes`.
#pragma once

#include <stddef.h>
#include <stdint.h>

#pragma GCC visibility push(default)

/// Atomic and volatile accesses are `SIM_SYNCHRONIZES`, and never count as a race.
enum sim_access_mode { SIM_READS, SIM_WRITES, SIM_SYNCHRONIZES };

/// Where the bytes at a kernel's address really are. Ends the launch if it may not touch them.
void *sim_access(uintptr_t address, size_t size, enum sim_access_mode mode);

enum sim_index_kind { SIM_ITEM_ID, SIM_BLOCK_ID, SIM_BLOCK_SIZE, SIM_BLOCK_COUNT };
uint32_t sim_index(enum sim_index_kind kind, uint32_t axis);

/// The addresses of a block's shared memory: the module's variables, then the launch's bytes.
enum { SIM_SHARED_WINDOW = 1 << 20 };
extern char sim_shared[SIM_SHARED_WINDOW];
uint32_t sim_dynamic_shared_bytes(void);

const char *sim_arguments(void);
/// HSA's hidden arguments follow the explicit ones, whose size only the kernel knows.
void sim_set_hidden_offset(size_t offset);
const char *sim_hidden_arguments(void);
const char *sim_packet(void);
uint64_t sim_time_ns(void);
void sim_barrier(void);
_Noreturn void sim_trap(void);

#pragma GCC visibility pop

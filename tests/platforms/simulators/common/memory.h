// Simulated allocations. The address of device memory faults on the host and is never used again,
// and fresh memory holds garbage.
#pragma once

#include "platforms/simulators/common/order.h"

#include <stddef.h>

#pragma GCC visibility push(default)

/// Devices are numbered across the simulators: CUDA's from 0, and HSA's from here up to 63.
enum { SIM_FIRST_HSA_AGENT = 32 };

enum sim_block_kind {
    SIM_DEVICE_MEMORY,
    SIM_HOST_MEMORY,     // Pinned or unified.
    SIM_BORROWED_MEMORY, // The program's own, registered with a driver.
};

struct sim_block {
    uintptr_t address;
    size_t size;
    char *bytes; // Where the contents really are.
    enum sim_block_kind kind;
    uint64_t agents; // A bit for each device that may touch it. Set by the simulator.
    void *owner;     // Set by the simulator.
    uint32_t tag;    // Set by the simulator.
    uint32_t running_kernels;
    struct sim_history *history;
};

/// NULL if the host has no memory for it.
struct sim_block *sim_block_create(enum sim_block_kind kind, size_t size);

/// Makes the program's memory known, at its own address or else at one that faults on the host.
/// NULL if that range is known already.
struct sim_block *sim_block_borrow(void *bytes, size_t size, bool same_address);

/// As `sim_block_borrow`, at an address that the caller chose.
struct sim_block *sim_block_map(uintptr_t address, void *bytes, size_t size);

/// Breaks the rule "lifetime" if a running kernel has touched the block.
void sim_block_destroy(struct sim_block *block);

/// The block that holds `address`, or NULL.
struct sim_block *sim_block_find(uintptr_t address);

/// Whether `address` is device memory or once was.
bool sim_is_device_address(uintptr_t address);

/// Notes an access in the actor's current step. It breaks the rule "race" if it overlaps one that
/// it does not follow, and either writes.
void sim_block_touch(struct sim_block *block, const struct sim_actor *actor, uintptr_t address,
                     size_t size, bool writes);

/// Copies between blocks or plain host memory in the actor's current step. Gives false, with the
/// rule "bounds" or "lifetime" broken, if a range leaves its block or was freed.
bool sim_copy(const struct sim_actor *actor, uintptr_t to, uintptr_t from, size_t size);

/// Rows of bytes at one end of a copy.
struct sim_rows {
    uintptr_t address;
    size_t row_pitch, slice_pitch;
};

/// From the first byte to past the last. `extent` is bytes, rows and slices.
size_t sim_span(struct sim_rows rows, const size_t extent[3]);

/// `sim_copy` for each row.
bool sim_copy_rows(const struct sim_actor *actor, struct sim_rows to, struct sim_rows from,
                   const size_t extent[3]);

/// Stores the low `size` bytes of `value` at `count` places, `pitch` apart. Fails as `sim_copy`
/// does.
bool sim_fill(const struct sim_actor *actor, uintptr_t to, size_t pitch, size_t count,
              uint32_t value, size_t size);

#pragma GCC visibility pop

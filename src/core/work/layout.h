// Where a command keeps the arguments of a launch, and copying them there.
//
// A layout stands for argument sizes and kinds that have passed the checks. A kernel keeps its
// first few, so that a later launch only has to compare itself with them.
#pragma once

#include "core/memory/pointer_cache.h"
#include "core/stream/command.h"

enum { NATURAL_ALIGNMENT = 16, MAX_ARGUMENTS = 4096 };

/// Unchanging once it is in use.
struct layout;

/// An empty layout that is to get `count` arguments, for the caller to free. NULL without memory.
struct layout *layout_create(uint32_t count);

/// NULL without memory.
struct layout *layout_copy(const struct layout *layout);

/// Notes a grid, block and shared size that have passed the checks too.
void layout_set_shape(struct layout *layout, const anydsl_launch_t *launch);

/// Adds an argument of which `read_size` bytes are copied. Zeros pad the rest.
void layout_add(struct layout *layout, struct argument argument, uint8_t given_kind,
                uint32_t read_size, uint32_t given_alignment);

/// Notes what a pointer argument points into, for copies that have no pointer cache.
void layout_set_memory(struct layout *layout, uint32_t index, const struct memory *memory);

bool layout_has_arguments(const struct layout *layout, const anydsl_args_t *args);
bool layout_has_shape(const struct layout *layout, const anydsl_launch_t *launch);

/// How the program has described an argument.
struct given_argument {
    uint32_t size, padded_size;
    uint8_t kind;
};

struct given_argument layout_given(const struct layout *layout, uint32_t index);

/// The bytes that a command needs after it.
size_t layout_storage(const struct layout *layout);

/// Stores the arguments right after the command, and points its launch at them. With `pointers`,
/// finds the memory that they point into, and checks that the device may use it.
anydsl_status_t layout_copy_arguments(const struct layout *layout, void *const *data,
                                      struct command *command, struct pointer_cache *pointers);

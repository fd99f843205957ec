// Where a command keeps the arguments of a launch, and copying them there.
#pragma once

#include "core/memory/pointer_cache.h"
#include "core/stream/command.h"

#include <string.h>

enum { NATURAL_ALIGNMENT = 16 };

/// A launch's grid, block and shared bytes lie side by side, in `struct launch` too.
enum { SHAPE_BYTES = 7 * sizeof(uint32_t) };
_Static_assert(offsetof(struct launch, shared_bytes) - offsetof(struct launch, grid) ==
                   SHAPE_BYTES - sizeof(uint32_t),
               "a shape is copied in one piece");

/// The usual ones compile to one move.
enum copy_kind { COPY_32_BITS, COPY_POINTER, COPY_64_BITS, COPY_PADDED };

/// One argument of a layout.
struct place {
    struct argument argument;
    uint32_t read_size, given_alignment;
    uint32_t offset; // From the first address in the command that has the layout's alignment.
    uint8_t given_kind;
    uint8_t copy; // An `enum copy_kind`.
};

/// Sizes and kinds of arguments that a kernel takes, and their places. Unchanging once it is in
/// use.
struct layout {
    uint32_t count;
    uint32_t alignment; // Of the values as a whole.
    uint32_t storage;   // All that a command needs behind it.
    uint32_t end;       // As an offset.
    bool has_struct;
    char shape[SHAPE_BYTES]; // Of the launch that it was made for.
    struct place places[];
};

/// An empty layout that is to get `count` arguments, for the caller to free. NULL without memory.
struct layout *layout_create(const void *shape, uint32_t count);

/// Adds an argument of which `read_size` bytes are copied. Zeros pad the rest.
void layout_add(struct layout *layout, struct argument argument, uint32_t read_size,
                uint32_t given_alignment);

void layout_copy_padded(char *to, const void *from, const struct place *place);

/// Copies the arguments to behind the command. With `pointers`, finds the memory that they refer to
/// and checks that the device may use it. Without, that memory is the layout's.
__attribute__((always_inline)) static inline anydsl_status_t
layout_copy_arguments(const struct layout *layout, void *const *data, struct command *command,
                      struct pointer_cache *pointers)
{
    const size_t count = layout->count;
    void **values = (void **)(command + 1);
    struct argument *argument = (struct argument *)(values + count);
    char *base = (char *)align_up((uintptr_t)command, layout->alignment);
    command->launch.count = layout->count;
    command->launch.values = values;
    command->launch.arguments = argument;
    command->outlives_issue = layout->has_struct;

    const struct place *place = layout->places;
    for (size_t i = 0; i < count; i++, place++, argument++) {
        const void *from = data[i];
        char *to = values[i] = base + place->offset;
        *argument = place->argument;
        if (!from) {
            if (place->read_size > 0)
                return fail(ANYDSL_INVALID_ARGUMENT, "the address of argument %zu is NULL", i);
            layout_copy_padded(to, "", place);
        } else if (place->copy == COPY_32_BITS) {
            memcpy(to, from, sizeof(uint32_t));
        } else if (place->copy == COPY_POINTER) {
            void *word = NULL;
            memcpy(&word, from, sizeof word);
            memcpy(to, &word, sizeof word);
            if (!pointers || !word)
                continue;
            anydsl_status_t status = pointer_cache_find(pointers, word, &argument->memory);
            if (status != ANYDSL_OK)
                return fail(status, "argument %zu: %s", i, error_message());
        } else if (place->copy == COPY_64_BITS) {
            memcpy(to, from, sizeof(uint64_t));
        } else {
            layout_copy_padded(to, from, place);
        }
    }
    return ANYDSL_OK;
}

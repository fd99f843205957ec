#include "core/work/layout.h"

#include <stdlib.h>

struct layout *layout_create(const void *shape, uint32_t count)
{
    struct layout *layout = malloc(sizeof *layout + count * sizeof(struct place));
    if (layout) {
        // The command, and its launch's two arrays, come before the values.
        const size_t start =
            sizeof(struct command) + count * (sizeof(void *) + sizeof(struct argument));
        *layout = (struct layout){.alignment = NATURAL_ALIGNMENT, .end = (uint32_t)start};
        memcpy(layout->shape, shape, SHAPE_BYTES);
    }
    return layout;
}

static enum copy_kind choose_copy(struct argument argument, uint32_t read_size)
{
    if (argument.kind == ANYDSL_ARG_POINTER)
        return COPY_POINTER;
    if (read_size == argument.size && read_size == sizeof(uint32_t))
        return COPY_32_BITS;
    return read_size == argument.size && read_size == sizeof(uint64_t) ? COPY_64_BITS : COPY_PADDED;
}

void layout_add(struct layout *layout, struct argument argument, uint32_t read_size,
                uint32_t given_alignment)
{
    struct place *place = &layout->places[layout->count++];
    const uint8_t given_kind = argument.kind;
    if (given_kind == ANYDSL_ARG_CONST_POINTER) {
        argument.kind = ANYDSL_ARG_POINTER;
        argument.is_const = true;
    }
    *place = (struct place){
        .argument = argument,
        .read_size = read_size,
        .given_alignment = given_alignment,
        .offset = (uint32_t)align_up(layout->end, argument.alignment),
        .given_kind = given_kind,
        .copy = (uint8_t)choose_copy(argument, read_size),
    };
    layout->end = place->offset + argument.size;
    layout->alignment = (uint32_t)max_u64(layout->alignment, argument.alignment);
    layout->has_struct |= argument.kind == ANYDSL_ARG_STRUCT;
    layout->storage = layout->end - (uint32_t)sizeof(struct command) + layout->alignment;
}

void layout_copy_padded(char *to, const void *from, const struct place *place)
{
    memcpy(to, from, place->read_size);
    memset(to + place->read_size, 0, place->argument.size - place->read_size);
}

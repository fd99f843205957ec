#include "core/work/layout.h"

/// The usual ones compile to one move.
enum copy_kind { COPY_32_BITS, COPY_POINTER, COPY_64_BITS, COPY_PADDED };

/// One argument. What is "given" is as the program wrote it.
struct place {
    struct argument argument;
    uint32_t read_size, given_alignment;
    uint32_t offset; // From the first address in the command that has the layout's alignment.
    uint8_t given_kind;
    uint8_t copy; // An `enum copy_kind`.
};

struct layout {
    uint32_t count;
    uint32_t alignment; // Of the values as a whole.
    uint32_t end;       // As an offset.
    bool has_struct;
    uint32_t grid[3], block[3], shared_bytes;
    struct place places[];
};

struct layout *layout_create(uint32_t count)
{
    struct layout *layout = malloc(sizeof *layout + count * sizeof(struct place));
    if (layout) {
        // The command, and its launch's two arrays, come before the values.
        const size_t start =
            sizeof(struct command) + count * (sizeof(void *) + sizeof(struct argument));
        *layout = (struct layout){.alignment = NATURAL_ALIGNMENT, .end = (uint32_t)start};
    }
    return layout;
}

struct layout *layout_copy(const struct layout *layout)
{
    const size_t size = sizeof *layout + layout->count * sizeof(struct place);
    struct layout *copy = malloc(size);
    return copy ? memcpy(copy, layout, size) : NULL;
}

void layout_set_shape(struct layout *layout, const anydsl_launch_t *launch)
{
    memcpy(layout->grid, launch->grid, sizeof layout->grid);
    memcpy(layout->block, launch->block, sizeof layout->block);
    layout->shared_bytes = launch->shared_bytes;
}

bool layout_has_shape(const struct layout *layout, const anydsl_launch_t *launch)
{
    return memcmp(layout->grid, launch->grid, sizeof layout->grid) == 0 &&
           memcmp(layout->block, launch->block, sizeof layout->block) == 0 &&
           layout->shared_bytes == launch->shared_bytes;
}

static enum copy_kind choose_copy(struct argument argument, uint32_t read_size)
{
    if (argument.kind == ANYDSL_ARG_POINTER)
        return COPY_POINTER;
    if (read_size == argument.size && read_size == sizeof(uint32_t))
        return COPY_32_BITS;
    return read_size == argument.size && read_size == sizeof(uint64_t) ? COPY_64_BITS : COPY_PADDED;
}

void layout_add(struct layout *layout, struct argument argument, uint8_t given_kind,
                uint32_t read_size, uint32_t given_alignment)
{
    struct place *place = &layout->places[layout->count++];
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
}

void layout_set_memory(struct layout *layout, uint32_t index, const struct memory *memory)
{
    layout->places[index].argument.memory = memory;
}

bool layout_has_arguments(const struct layout *layout, const anydsl_args_t *args)
{
    const uint32_t *sizes = args->sizes;
    const uint32_t *padded = args->alloc_sizes ? args->alloc_sizes : sizes;
    static uint32_t no_alignments[MAX_ARGUMENTS];
    const uint32_t *aligns = args->aligns ? args->aligns : no_alignments;
    const uint8_t *kinds = args->kinds;
    const size_t count = layout->count;
    if (args->count != count || (count > 0 && (!sizes || !kinds || !args->data)))
        return false;
    const struct place *place = layout->places;
    for (size_t i = 0; i < count; i++, place++)
        if (sizes[i] != place->read_size || padded[i] != place->argument.size ||
            aligns[i] != place->given_alignment || kinds[i] != place->given_kind)
            return false;
    return true;
}

struct given_argument layout_given(const struct layout *layout, uint32_t index)
{
    const struct place *place = &layout->places[index];
    return (struct given_argument){place->read_size, place->argument.size, place->given_kind};
}

size_t layout_storage(const struct layout *layout)
{
    return layout->count == 0 ? 0 : layout->end - sizeof(struct command) + layout->alignment;
}

static void copy_padded(char *to, const void *from, const struct place *place)
{
    memcpy(to, from, place->read_size);
    memset(to + place->read_size, 0, place->argument.size - place->read_size);
}

anydsl_status_t layout_copy_arguments(const struct layout *layout, void *const *data,
                                      struct command *command, struct pointer_cache *pointers)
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
            copy_padded(to, "", place);
        } else if (place->copy == COPY_32_BITS) {
            memcpy(to, from, sizeof(uint32_t));
        } else if (place->copy == COPY_POINTER) {
            void *word = NULL;
            memcpy(&word, from, sizeof word);
            memcpy(to, &word, sizeof word);
            if (!pointers || !word)
                continue;
            const anydsl_status_t status = pointer_cache_find(pointers, word, &argument->memory);
            if (status != ANYDSL_OK)
                return fail(status, "argument %zu: %s", i, error_message());
        } else if (place->copy == COPY_64_BITS) {
            memcpy(to, from, sizeof(uint64_t));
        } else {
            copy_padded(to, from, place);
        }
    }
    return ANYDSL_OK;
}

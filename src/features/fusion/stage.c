#include "features/fusion/stage.h"

#include "core/device/device.h"
#include "core/memory/variables.h"
#include "core/module/kernel.h"
#include "os/memory.h"

#include <inttypes.h>
#include <string.h>

// Bounds the pairs of ranges that the rule compares. It allows one for each argument of a launch.
enum { MAX_FUSED_FOOTPRINTS = 4096 };

static const void *pointer_at(const void *bytes)
{
    const void *pointer = NULL;
    memcpy(&pointer, bytes, sizeof pointer);
    return pointer;
}

static anydsl_status_t check_access(const struct launch *launch, const anydsl_access_t *access)
{
    if (access->arg >= launch->count)
        return fail(ANYDSL_INVALID_ARGUMENT,
                    "it names argument %u, but the launch has %u arguments", access->arg,
                    launch->count);
    if (launch->arguments[access->arg].kind != ANYDSL_ARG_POINTER)
        return fail(ANYDSL_INVALID_ARGUMENT, "argument %u is not a pointer", access->arg);
    const uint32_t direction = access->mode & ~(uint32_t)ANYDSL_ANYWHERE;
    if (direction == 0 || direction > (ANYDSL_READ | ANYDSL_WRITE))
        return fail(ANYDSL_INVALID_ARGUMENT,
                    "mode %u is not ANYDSL_READ, ANYDSL_WRITE or both, with or without "
                    "ANYDSL_ANYWHERE",
                    access->mode);
    for (int axis = 0; axis < 3; axis++)
        if (access->lo[axis] > access->hi[axis])
            return fail(ANYDSL_INVALID_ARGUMENT,
                        "the %c offsets of argument %u are reversed: lo is %d and hi is %d",
                        'i' + axis, access->arg, access->lo[axis], access->hi[axis]);
    if (access->bytes < 0)
        return fail(ANYDSL_INVALID_ARGUMENT, "%" PRId64 " bytes of argument %u is a negative size",
                    access->bytes, access->arg);
    return ANYDSL_OK;
}

/// Sets the footprint of the stage's access `number`.
static anydsl_status_t find_footprint(struct stage *stage, uint32_t number,
                                      const anydsl_access_t *access)
{
    const struct launch *launch = stage_launch(stage);
    TRY(check_access(launch, access));
    const void *pointer = pointer_at(launch->values[access->arg]);
    struct location location;
    TRY(location_find(pointer, &location));
    const bool opaque = location.allocation && location.memory->opaque;
    const uint64_t start = opaque ? 0 : (uintptr_t)pointer;
    uint64_t available = pointer ? UINT64_MAX - start : 0;
    if (location.allocation)
        available = location.size - min_u64(location.offset, location.size);
    if ((uint64_t)access->bytes > available)
        return fail(ANYDSL_INVALID_ARGUMENT,
                    "it covers %" PRId64 " bytes of argument %u, but the buffer has %" PRIu64
                    " bytes from that pointer on",
                    access->bytes, access->arg, available);
    stage->footprints[number] =
        (struct footprint){.handle = opaque ? (uintptr_t)pointer : 0,
                           .start = start,
                           .end = start + (access->bytes > 0 ? (uint64_t)access->bytes : available),
                           .number = number,
                           .access = *access};
    return ANYDSL_OK;
}

static anydsl_status_t add_access(struct stage *stage, uint32_t number,
                                  const anydsl_access_t *access)
{
    const anydsl_status_t status = find_footprint(stage, number, access);
    return status == ANYDSL_OK ? status
                               : fail(status, "kernel '%s': access %u: %s",
                                      stage_launch(stage)->name, number, error_message());
}

/// Notes the allocations and variables that an argument points into, from inside a struct too.
static void find_uses(struct stage *stage, uint32_t argument)
{
    const struct launch *launch = stage_launch(stage);
    const char *bytes = launch->values[argument];
    for (size_t at = 0; at + sizeof(void *) <= launch->arguments[argument].size;
         at += sizeof(void *)) {
        struct location location;
        if (location_find(pointer_at(bytes + at), &location) != ANYDSL_OK)
            continue;
        variables_locate(&location);
        if (location.size == 0)
            continue;
        const struct buffer_use use = buffer_use_of(&location, 0, argument);
        text_append(&stage->uses, &use, sizeof use);
    }
}

/// Keeps the uses of all but one argument. Found again, they would take a buffer that was released
/// for its successor at that address.
static void keep_uses(struct stage *stage, const struct stage *old, uint32_t except)
{
    const struct buffer_uses uses = stage_uses(old);
    for (size_t i = 0; i < uses.count; i++)
        if (uses.items[i].argument != except)
            text_append(&stage->uses, &uses.items[i], sizeof *uses.items);
}

/// Whether a value contains an address in this process, such as one from `malloc`.
static bool may_be_pointer(const struct launch *launch, uint32_t argument)
{
    const char *bytes = launch->values[argument];
    for (size_t at = 0; at + sizeof(void *) <= launch->arguments[argument].size;
         at += sizeof(void *))
        if (os_address_is_mapped(pointer_at(bytes + at)))
            return true;
    return false;
}

struct argument_facts {
    bool has_use, has_access;
};

static enum obstacle find_obstacle(const struct stage *stage, uint32_t argument,
                                   struct argument_facts facts)
{
    const struct launch *launch = stage_launch(stage);
    const uint8_t kind = launch->arguments[argument].kind;
    if (kind == ANYDSL_ARG_STRUCT)
        return OBSTACLE_STRUCT;
    if (kind == ANYDSL_ARG_POINTER || facts.has_use)
        return facts.has_access ? OBSTACLE_NONE : OBSTACLE_NO_ACCESS;
    return stage_kernel(stage)->device->platform->foreign_pointers &&
                   may_be_pointer(launch, argument)
               ? OBSTACLE_ADDRESS
               : OBSTACLE_NONE;
}

/// Works out the rest of a stage that has its recording, uses and footprints.
static anydsl_status_t examine(struct stage *stage)
{
    TRY(text_status(&stage->uses));
    const struct launch *launch = stage_launch(stage);
    struct argument_facts *facts = calloc(launch->count + 1, sizeof *facts);
    if (!facts)
        return fail_memory();
    const struct buffer_uses uses = stage_uses(stage);
    for (size_t i = 0; i < uses.count; i++)
        facts[uses.items[i].argument].has_use = true;
    for (uint32_t i = 0; i < stage->access_count; i++)
        facts[stage->footprints[i].access.arg].has_access = true;

    // The recording has the block that was chosen for a function.
    struct pattern *pattern = &stage->pattern;
    memcpy(pattern->grid, launch->grid, sizeof launch->grid);
    memcpy(pattern->block, launch->block, sizeof launch->block);
    pattern->count = stage->access_count;
    pattern->footprints = stage->footprints;
    pattern_prepare(pattern);

    stage->obstacle =
        pattern->count > MAX_FUSED_FOOTPRINTS ? OBSTACLE_MANY_ACCESSES : OBSTACLE_NONE;
    for (uint32_t i = 0; i < launch->count; i++) {
        stage->parameter_bytes += align_up(launch->arguments[i].size, sizeof(void *));
        if (stage->obstacle == OBSTACLE_NONE) {
            stage->obstacle = find_obstacle(stage, i, facts[i]);
            stage->obstacle_argument = i;
        }
    }
    free(facts);
    return ANYDSL_OK;
}

anydsl_status_t stage_check_obstacle(const struct stage *stage)
{
    const uint32_t argument = stage->obstacle_argument;
    switch (stage->obstacle) {
    case OBSTACLE_NONE:
        break;
    case OBSTACLE_EMPTY_GRID:
        return fail(ANYDSL_UNSUPPORTED, "its grid is empty");
    case OBSTACLE_MANY_ACCESSES:
        return fail(ANYDSL_UNSUPPORTED, "it has more than %d different accesses",
                    MAX_FUSED_FOOTPRINTS);
    case OBSTACLE_STRUCT:
        return fail(ANYDSL_UNSUPPORTED,
                    "argument %u is a struct, which may hold pointers; pass its members instead",
                    argument);
    case OBSTACLE_NO_ACCESS:
        return fail(ANYDSL_UNSUPPORTED,
                    "argument %u is a pointer with no access; declare what the kernel touches",
                    argument);
    case OBSTACLE_ADDRESS:
        return fail(ANYDSL_UNSUPPORTED,
                    "argument %u is a value that may be an address; pass it as a pointer",
                    argument);
    }
    return ANYDSL_OK;
}

// ---- Making stages ------------------------------------------------------------------------------

/// A stage of an empty grid, until it gets a recording.
static anydsl_status_t allocate(anydsl_loop_order_t order, uint32_t access_count,
                                struct stage **stage)
{
    *stage = malloc(sizeof **stage + sizeof(struct footprint) * access_count);
    if (!*stage)
        return fail_memory();
    **stage = (struct stage){.references = 1,
                             .access_count = access_count,
                             .pattern.order = order,
                             .obstacle = OBSTACLE_EMPTY_GRID};
    return ANYDSL_OK;
}

static anydsl_status_t allocate_for(struct accesses accesses, struct stage **stage)
{
    if ((unsigned)accesses.order > ANYDSL_K_BACKWARD)
        return fail(ANYDSL_INVALID_ARGUMENT, "%d is not a loop order", (int)accesses.order);
    if (accesses.count > 0 && !accesses.items)
        return fail(ANYDSL_INVALID_ARGUMENT, "`accesses` is NULL, but there are to be %u",
                    accesses.count);
    return allocate(accesses.order, accesses.count, stage);
}

static anydsl_status_t add_accesses(struct stage *stage, struct accesses accesses)
{
    for (uint32_t i = 0; i < accesses.count; i++)
        TRY(add_access(stage, i, &accesses.items[i]));
    return examine(stage);
}

static anydsl_status_t hand_over(anydsl_status_t status, struct stage *stage, struct stage **result)
{
    if (status == ANYDSL_OK)
        *result = stage;
    else
        stage_release(stage);
    return status;
}

anydsl_status_t stage_create(struct device *device, const anydsl_launch_t *launch,
                             struct accesses accesses, struct stage **result)
{
    struct stage *stage = NULL;
    TRY(allocate_for(accesses, &stage));
    const anydsl_status_t status = recording_create(device, launch, &stage->recording);
    if (status != ANYDSL_OK || !stage->recording)
        return hand_over(status, stage, result);
    for (uint32_t i = 0; i < stage_launch(stage)->count; i++)
        find_uses(stage, i);
    return hand_over(add_accesses(stage, accesses), stage, result);
}

anydsl_status_t stage_with_accesses(const struct stage *old, struct accesses accesses,
                                    struct stage **result)
{
    struct stage *stage = NULL;
    TRY(allocate_for(accesses, &stage));
    if (!old->recording)
        return hand_over(ANYDSL_OK, stage, result);
    keep_uses(stage, old, UINT32_MAX);
    const anydsl_status_t status = recording_copy(old->recording, &stage->recording);
    return hand_over(status == ANYDSL_OK ? add_accesses(stage, accesses) : status, stage, result);
}

static anydsl_status_t copy_with_argument(struct stage *stage, const struct stage *old,
                                          uint32_t argument, const anydsl_args_t *update)
{
    TRY(recording_copy(old->recording, &stage->recording));
    TRY(recording_set_argument(stage->recording, argument, update));
    keep_uses(stage, old, argument);
    find_uses(stage, argument);
    for (uint32_t i = 0; i < old->access_count; i++) {
        const struct footprint *footprint = &old->footprints[i];
        stage->footprints[footprint->number] = *footprint;
        if (footprint->access.arg == argument)
            TRY(add_access(stage, footprint->number, &footprint->access));
    }
    return examine(stage);
}

anydsl_status_t stage_with_argument(const struct stage *old, uint32_t argument,
                                    const anydsl_args_t *update, struct stage **result)
{
    struct stage *stage = NULL;
    TRY(allocate(old->pattern.order, old->access_count, &stage));
    return hand_over(old->recording ? copy_with_argument(stage, old, argument, update) : ANYDSL_OK,
                     stage, result);
}

struct stage *stage_retain(struct stage *stage)
{
    stage->references++;
    return stage;
}

void stage_release(struct stage *stage)
{
    if (!stage || --stage->references > 0)
        return;
    recording_free(stage->recording);
    text_free(&stage->uses);
    free(stage);
}

#include "features/fusion/stage.h"

#include "base/intern.h"
#include "core/device/device.h"
#include "os/memory.h"

#include <inttypes.h>
#include <string.h>

// Bounds the pairs of ranges that the rule compares. It allows one for each argument of a launch.
enum { MAX_FUSED_FOOTPRINTS = 4096 };

/// Makes this thread's message the reason.
static anydsl_status_t keep_alone(struct stage *stage)
{
    stage->why_alone = intern(error_message());
    return stage->why_alone ? ANYDSL_OK : fail_memory();
}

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

static anydsl_status_t find_footprint(const struct launch *launch, const anydsl_access_t *access,
                                      struct footprint *footprint)
{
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
    *footprint =
        (struct footprint){.handle = opaque ? (uintptr_t)pointer : 0,
                           .start = start,
                           .end = start + (access->bytes > 0 ? (uint64_t)access->bytes : available),
                           .access = *access};
    return ANYDSL_OK;
}

static anydsl_status_t find_footprints(struct stage *stage, const anydsl_access_t *accesses,
                                       uint32_t count, bool *has_access)
{
    struct pattern *pattern = &stage->pattern;
    pattern->footprints = stage->footprints;
    pattern->count = count;
    const struct launch *launch = stage_launch(stage);
    for (uint32_t i = 0; i < count; i++) {
        anydsl_status_t status = find_footprint(launch, &accesses[i], &pattern->footprints[i]);
        if (status != ANYDSL_OK)
            return fail(status, "kernel '%s': access %u: %s", launch->name, i, error_message());
        pattern->footprints[i].number = i;
        has_access[accesses[i].arg] = true;
    }
    pattern_prepare(pattern);
    if (pattern->count <= MAX_FUSED_FOOTPRINTS)
        return ANYDSL_OK;
    error_set("it has more than %d different accesses", MAX_FUSED_FOOTPRINTS);
    return keep_alone(stage);
}

/// Notes the allocations that an argument points into, from inside a struct too. True if any.
static bool find_uses(struct stage *stage, uint32_t argument)
{
    const struct launch *launch = stage_launch(stage);
    const char *bytes = launch->values[argument];
    const size_t known = stage->uses.size;
    for (size_t at = 0; at + sizeof(void *) <= launch->arguments[argument].size;
         at += sizeof(void *)) {
        struct buffer_use use = {.argument = argument};
        if (location_find(pointer_at(bytes + at), &use.location) == ANYDSL_OK &&
            use.location.allocation)
            text_append(&stage->uses, &use, sizeof use);
    }
    return stage->uses.size > known;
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

static anydsl_status_t examine_arguments(struct stage *stage, const struct device *device,
                                         const bool *has_access)
{
    const struct launch *launch = stage_launch(stage);
    for (uint32_t i = 0; i < launch->count; i++) {
        const bool points = find_uses(stage, i) || launch->arguments[i].kind == ANYDSL_ARG_POINTER;
        stage->parameter_bytes += align_up(launch->arguments[i].size, sizeof(void *));
        if (stage->why_alone)
            continue;
        if (launch->arguments[i].kind == ANYDSL_ARG_STRUCT)
            error_set("argument %u is a struct, which may hold pointers; pass its members instead",
                      i);
        else if (points && !has_access[i])
            error_set("argument %u is a pointer with no access; declare what the kernel touches",
                      i);
        else if (!points && device->platform->foreign_pointers && may_be_pointer(launch, i))
            error_set("argument %u is a value that may be an address; pass it as a pointer", i);
        else
            continue;
        TRY(keep_alone(stage));
    }
    return text_status(&stage->uses);
}

static anydsl_status_t fill(struct stage *stage, struct device *device,
                            const anydsl_launch_t *launch, const anydsl_access_t *accesses,
                            uint32_t count)
{
    TRY(recording_create(device, launch, &stage->recording));
    memcpy(stage->pattern.grid, launch->grid, sizeof launch->grid);
    // The recording has the block that was chosen for a function.
    memcpy(stage->pattern.block, stage->recording ? stage_launch(stage)->block : launch->block,
           sizeof launch->block);
    if (!stage->recording) {
        stage->why_alone = "its grid is empty";
        return ANYDSL_OK;
    }
    bool *has_access = calloc(stage_launch(stage)->count + 1, sizeof *has_access);
    anydsl_status_t status =
        has_access ? find_footprints(stage, accesses, count, has_access) : fail_memory();
    if (status == ANYDSL_OK)
        status = examine_arguments(stage, device, has_access);
    free(has_access);
    return status;
}

anydsl_status_t stage_create(struct device *device, const anydsl_launch_t *launch,
                             anydsl_loop_order_t order, const anydsl_access_t *accesses,
                             uint32_t count, struct stage **result)
{
    if ((unsigned)order > ANYDSL_K_BACKWARD)
        return fail(ANYDSL_INVALID_ARGUMENT, "%d is not a loop order", (int)order);
    if (count > 0 && !accesses)
        return fail(ANYDSL_INVALID_ARGUMENT, "`accesses` is NULL, but there are to be %u", count);
    struct stage *stage = calloc(1, sizeof *stage + (size_t)count * sizeof *stage->footprints);
    if (!stage)
        return fail_memory();
    stage->pattern.order = order;
    anydsl_status_t status = fill(stage, device, launch, accesses, count);
    if (status == ANYDSL_OK)
        *result = stage;
    else
        stage_free(stage);
    return status;
}

void stage_free(struct stage *stage)
{
    recording_free(stage->recording);
    text_free(&stage->uses);
    free(stage);
}

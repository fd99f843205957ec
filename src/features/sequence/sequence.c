#include "features/sequence/sequence.h"

#include "base/environment.h"
#include "base/handle_table.h"
#include "core/life/open.h"
#include "core/stream/stream.h"
#include "features/sequence/replay_plan.h"

#include <inttypes.h>

// Handles lie above this, so that no event or small number passes for one.
#define HANDLE_BASE (UINT64_C(1) << 61)
enum { MAX_SEQUENCES = 1 << 29, MAX_LAUNCHES = 1 << 24 };

/// Counted, so that a call in progress outlives a destroyed handle.
struct sequence {
    atomic_uint references;
    struct device *device;
    bool fuse;

    struct work_lock lock; // Guards the rest.
    struct stage **stages;
    uint32_t count, capacity;
    struct replay_plan *plan; // Made when it is first needed. NULL after an append.
};

static struct leaf_lock table_lock;
static struct handle_table table = {.what = "sequences",
                                    .limit = MAX_SEQUENCES,
                                    .first = HANDLE_BASE + 1,
                                    .last = HANDLE_BASE + INT32_MAX};

/// With `remove`, takes over the handle's own reference.
static anydsl_status_t acquire(anydsl_sequence_t handle, bool remove, struct sequence **sequence)
{
    leaf_lock(&table_lock);
    const struct handle_entry *entry = handle_find(&table, handle);
    *sequence = entry ? entry->object : NULL;
    if (*sequence && remove)
        handle_remove(&table, handle);
    else if (*sequence)
        (*sequence)->references++;
    leaf_unlock(&table_lock);
    return *sequence ? ANYDSL_OK
                     : fail(ANYDSL_INVALID_HANDLE,
                            "sequence %#" PRIx64 " was destroyed, or never created", handle);
}

static void release(struct sequence *sequence)
{
    if (--sequence->references > 0)
        return;
    replay_plan_release(sequence->plan);
    for (uint32_t i = 0; i < sequence->count; i++)
        stage_free(sequence->stages[i]);
    free(sequence->stages);
    free(sequence);
}

anydsl_status_t sequence_create(int32_t id, anydsl_sequence_t *handle)
{
    struct stream *stream = NULL;
    TRY(stream_get(id, &stream));
    struct sequence *sequence = malloc(sizeof *sequence);
    if (!sequence)
        return fail_memory();
    *sequence = (struct sequence){.references = 1,
                                  .device = stream_device(stream),
                                  .fuse = environment_flag("ANYDSL_FUSION", true)};
    leaf_lock(&table_lock);
    const anydsl_status_t status = handle_add(&table, sequence, 0, handle);
    leaf_unlock(&table_lock);
    if (status != ANYDSL_OK)
        free(sequence);
    return status;
}

anydsl_status_t sequence_destroy(anydsl_sequence_t handle)
{
    struct sequence *sequence = NULL;
    TRY(acquire(handle, true, &sequence));
    release(sequence);
    return ANYDSL_OK;
}

/// Needs the lock.
static anydsl_status_t add_stage(struct sequence *sequence, struct stage *stage)
{
    if (sequence->count == MAX_LAUNCHES)
        return fail(ANYDSL_OUT_OF_MEMORY, "a sequence holds at most %d launches", MAX_LAUNCHES);
    if (sequence->count == sequence->capacity) {
        const uint32_t capacity = 2 * sequence->capacity + 1;
        struct stage **stages = reallocarray(sequence->stages, capacity, sizeof *stages);
        if (!stages)
            return fail_memory();
        sequence->stages = stages;
        sequence->capacity = capacity;
    }
    struct replay_plan *outdated = sequence->plan;
    sequence->plan = NULL;
    sequence->stages[sequence->count++] = stage;
    replay_plan_release(outdated);
    return ANYDSL_OK;
}

/// Fails where a forked child may not use the sequence's device.
static anydsl_status_t check_device(const struct sequence *sequence)
{
    struct stream *stream = NULL;
    TRY(stream_get(sequence->device->id, &stream));
    return device_check(sequence->device);
}

static anydsl_status_t append(struct sequence *sequence, const anydsl_launch_t *launch,
                              anydsl_loop_order_t order, const anydsl_access_t *accesses,
                              uint32_t count)
{
    struct stage *stage = NULL;
    TRY(check_device(sequence));
    TRY(stage_create(sequence->device, launch, order, accesses, count, &stage));
    work_lock(&sequence->lock);
    anydsl_status_t status = add_stage(sequence, stage);
    work_unlock(&sequence->lock);
    if (status != ANYDSL_OK)
        stage_free(stage);
    return status;
}

anydsl_status_t sequence_append(anydsl_sequence_t handle, const anydsl_launch_t *launch,
                                anydsl_loop_order_t order, const anydsl_access_t *accesses,
                                uint32_t count, int64_t *dev)
{
    struct sequence *sequence = NULL;
    TRY(acquire(handle, false, &sequence));
    *dev = sequence->device->id;
    anydsl_status_t status = append(sequence, launch, order, accesses, count);
    release(sequence);
    return status;
}

/// The caller releases the plan before the sequence.
static anydsl_status_t acquire_plan(struct sequence *sequence, struct replay_plan **plan)
{
    TRY(check_device(sequence));
    work_lock(&sequence->lock);
    anydsl_status_t status =
        sequence->plan ? ANYDSL_OK
                       : replay_plan_create(sequence->device, sequence->stages, sequence->count,
                                            sequence->fuse, &sequence->plan);
    if (status == ANYDSL_OK)
        *plan = replay_plan_retain(sequence->plan);
    work_unlock(&sequence->lock);
    return status;
}

anydsl_status_t sequence_enqueue(int32_t id, anydsl_sequence_t handle)
{
    struct stream *stream = NULL;
    struct sequence *sequence = NULL;
    struct replay_plan *plan = NULL;
    TRY(stream_get(id, &stream));
    TRY(acquire(handle, false, &sequence));
    anydsl_status_t status = sequence->device == stream_device(stream)
                                 ? acquire_plan(sequence, &plan)
                                 : fail(ANYDSL_INVALID_ARGUMENT,
                                        "the sequence belongs to device %d", sequence->device->id);
    if (status == ANYDSL_OK)
        status = replay_plan_enqueue(plan, stream, id);
    replay_plan_release(plan);
    release(sequence);
    return status;
}

anydsl_status_t sequence_explain(anydsl_sequence_t handle, uint32_t launch, uint32_t *group,
                                 const char **why_split, int64_t *dev)
{
    struct sequence *sequence = NULL;
    struct replay_plan *plan = NULL;
    TRY(acquire(handle, false, &sequence));
    *dev = sequence->device->id;
    anydsl_status_t status = acquire_plan(sequence, &plan);
    if (status == ANYDSL_OK)
        status = replay_plan_explain(plan, launch, group, why_split);
    replay_plan_release(plan);
    release(sequence);
    return status;
}

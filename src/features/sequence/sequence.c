#include "features/sequence/sequence.h"

#include "base/environment.h"
#include "base/intern.h"
#include "core/life/open.h"
#include "core/stream/stream.h"
#include "features/sequence/sequence_plan.h"
#include "sched/ids.h"

#include <inttypes.h>

// A handle is this and an id, so that no event or small number passes for one.
#define SEQUENCE_FLAG (UINT64_C(1) << 61)
enum { FIRST_CAPACITY = 16, MAX_LAUNCHES = 1 << 24 };

/// Counted, so that a call in progress outlives a destroyed handle.
struct sequence {
    atomic_uint references;
    struct device *device;
    bool fuse;

    struct work_lock lock;
    struct entry **entries;
    uint32_t count, capacity;
    struct replay_plan *plan; // Made when it is first needed. NULL after an append.
};

static struct leaf_lock table_lock;
static struct id_table table;

/// With `remove`, takes over the handle's own reference.
static anydsl_status_t acquire(anydsl_sequence_t handle, bool remove, struct sequence **sequence)
{
    const uint64_t id = handle ^ SEQUENCE_FLAG;
    leaf_lock(&table_lock);
    const struct id_entry *entry = id <= INT32_MAX ? id_find(&table, (int32_t)id) : NULL;
    *sequence = entry ? entry->object : NULL;
    if (*sequence && remove)
        id_remove(&table, (int32_t)id);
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
        entry_free(sequence->entries[i]);
    free(sequence->entries);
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
    int32_t number = 0;
    leaf_lock(&table_lock);
    anydsl_status_t status = id_add(&table, sequence, 0, &number);
    leaf_unlock(&table_lock);
    if (status == ANYDSL_OK)
        *handle = SEQUENCE_FLAG | (uint64_t)number;
    else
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
static anydsl_status_t add_entry(struct sequence *sequence, struct entry *entry)
{
    if (sequence->count == MAX_LAUNCHES)
        return fail(ANYDSL_OUT_OF_MEMORY, "a sequence holds at most %d launches", MAX_LAUNCHES);
    if (sequence->count == sequence->capacity) {
        const uint32_t capacity = sequence->capacity ? 2 * sequence->capacity : FIRST_CAPACITY;
        struct entry **entries = reallocarray(sequence->entries, capacity, sizeof *entries);
        if (!entries)
            return fail_memory();
        sequence->entries = entries;
        sequence->capacity = capacity;
    }
    struct replay_plan *outdated = sequence->plan;
    sequence->plan = NULL;
    sequence->entries[sequence->count++] = entry;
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
    struct entry *entry = NULL;
    TRY(check_device(sequence));
    TRY(entry_create(sequence->device, launch, order, accesses, count, &entry));
    work_lock(&sequence->lock);
    anydsl_status_t status = add_entry(sequence, entry);
    work_unlock(&sequence->lock);
    if (status != ANYDSL_OK)
        entry_free(entry);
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
                       : replay_plan_create(sequence->device, sequence->entries, sequence->count,
                                            sequence->fuse, &sequence->plan);
    *plan = sequence->plan;
    if (status == ANYDSL_OK)
        (*plan)->references++;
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
    if (status == ANYDSL_OK && launch >= plan->launch_count)
        status = fail(ANYDSL_INVALID_ARGUMENT, "there is no launch %u in a sequence of %u", launch,
                      plan->launch_count);
    if (status == ANYDSL_OK && group)
        *group = plan->verdicts[launch].group;
    if (status == ANYDSL_OK && why_split) {
        const size_t start = plan->verdicts[launch].why_split;
        *why_split = start > 0 ? intern(plan->reasons.data + start) : NULL;
        if (start > 0 && !*why_split)
            status = fail_memory();
    }
    replay_plan_release(plan);
    release(sequence);
    return status;
}

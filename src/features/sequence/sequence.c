#include "features/sequence/sequence.h"

#include "base/environment.h"
#include "base/handle_table.h"
#include "core/life/open.h"
#include "core/stream/stream.h"
#include "features/sequence/replay_plan.h"
#include "os/libc.h"

#include <inttypes.h>

// Handles lie above this, so that no event or small number passes for one.
#define HANDLE_BASE (UINT64_C(1) << 61)
enum { MAX_SEQUENCES = 1 << 29, MAX_ITEMS = 1 << 24 };

/// Counted, so that a call in progress outlives a destroyed handle.
struct sequence {
    atomic_uint references;

    struct work_lock lock; // Guards the rest, but for the device.
    struct contents contents;
    uint32_t stage_capacity, copy_capacity;
    struct replay_plan *plan; // Made when it is first needed. NULL after an append.
    bool has_updates;         // Of arguments, which the plan has yet to see.
    bool was_replayed;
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
    const struct contents *contents = &sequence->contents;
    trials_free(contents->trials);
    for (uint32_t i = 0; i < contents->stage_count; i++)
        stage_release(contents->stages[i]);
    free(contents->stages);
    free(contents->copies);
    free(sequence);
}

static enum fusion_mode read_fusion_mode(void)
{
    const char *setting = environment_string("ANYDSL_FUSION");
    if (setting && strcasecmp(setting, "always") == 0)
        return FUSION_ALWAYS;
    return environment_flag("ANYDSL_FUSION", true) ? FUSION_IF_FASTER : FUSION_OFF;
}

anydsl_status_t sequence_create(int32_t id, anydsl_sequence_t *handle)
{
    struct stream *stream = NULL;
    TRY(stream_get(id, &stream));
    struct sequence *sequence = malloc(sizeof *sequence);
    if (!sequence)
        return fail_memory();
    *sequence = (struct sequence){
        .references = 1,
        .contents = {stream_device(stream), read_fusion_mode(), .trials = trials_create()}};
    leaf_lock(&table_lock);
    const anydsl_status_t status =
        sequence->contents.trials ? handle_add(&table, sequence, 0, handle) : fail_memory();
    leaf_unlock(&table_lock);
    if (status != ANYDSL_OK)
        release(sequence);
    return status;
}

anydsl_status_t sequence_destroy(anydsl_sequence_t handle)
{
    struct sequence *sequence = NULL;
    TRY(acquire(handle, true, &sequence));
    release(sequence);
    return ANYDSL_OK;
}

/// Acquires a sequence for a call on `device`, or on its own for NULL. Also fails where a forked
/// child may not use that device.
static anydsl_status_t enter(anydsl_sequence_t handle, const struct device *device, int64_t *dev,
                             struct sequence **sequence)
{
    TRY(acquire(handle, false, sequence));
    const struct device *own = (*sequence)->contents.device;
    struct stream *stream = NULL;
    if (dev)
        *dev = own->id;
    anydsl_status_t status =
        device && device != own
            ? fail(ANYDSL_INVALID_ARGUMENT, "the sequence belongs to device %d", own->id)
            : stream_get(own->id, &stream);
    if (status == ANYDSL_OK)
        status = device_check(own);
    if (status != ANYDSL_OK)
        release(*sequence);
    return status;
}

/// Unlocks and releases the sequence, and passes `status` on.
static anydsl_status_t leave(struct sequence *sequence, anydsl_status_t status)
{
    work_unlock(&sequence->lock);
    release(sequence);
    return status;
}

anydsl_status_t sequence_check(anydsl_sequence_t handle, const struct device *device)
{
    struct sequence *sequence = NULL;
    TRY(enter(handle, device, NULL, &sequence));
    release(sequence);
    return ANYDSL_OK;
}

// ---- Changing -----------------------------------------------------------------------------------

static void drop_plan(struct sequence *sequence)
{
    struct replay_plan *outdated = sequence->plan;
    sequence->plan = NULL;
    replay_plan_release(outdated);
}

/// Gives the array of `count` items with room for one more, or fails with NULL.
static void *grow(void *items, uint32_t count, uint32_t *capacity, size_t item_size)
{
    if (count == MAX_ITEMS) {
        error_set("a sequence holds at most %d launches, and as many copies", MAX_ITEMS);
        return NULL;
    }
    if (count < *capacity)
        return items;
    items = reallocarray(items, 2 * count + 1, item_size);
    if (items)
        *capacity = 2 * count + 1;
    else
        (void)fail_memory();
    return items;
}

static anydsl_status_t add_stage(struct sequence *sequence, struct stage *stage)
{
    struct contents *contents = &sequence->contents;
    struct stage **stages =
        grow(contents->stages, contents->stage_count, &sequence->stage_capacity, sizeof *stages);
    if (!stages)
        return ANYDSL_OUT_OF_MEMORY;
    contents->stages = stages;
    drop_plan(sequence);
    stages[contents->stage_count++] = stage;
    return ANYDSL_OK;
}

anydsl_status_t sequence_append(anydsl_sequence_t handle, const anydsl_launch_t *launch,
                                struct accesses accesses, int64_t *dev)
{
    struct sequence *sequence = NULL;
    struct stage *stage = NULL;
    TRY(enter(handle, NULL, dev, &sequence));
    anydsl_status_t status = stage_create(sequence->contents.device, launch, accesses, &stage);
    work_lock(&sequence->lock);
    status = leave(sequence, status == ANYDSL_OK ? add_stage(sequence, stage) : status);
    if (status != ANYDSL_OK)
        stage_release(stage);
    return status;
}

anydsl_status_t sequence_append_copy(anydsl_sequence_t handle, const struct copy_request *request)
{
    struct sequence *sequence = NULL;
    TRY(enter(handle, NULL, NULL, &sequence));
    work_lock(&sequence->lock);
    struct contents *contents = &sequence->contents;
    struct listed_copy *copies =
        grow(contents->copies, contents->copy_count, &sequence->copy_capacity, sizeof *copies);
    if (!copies)
        return leave(sequence, ANYDSL_OUT_OF_MEMORY);
    contents->copies = copies;
    drop_plan(sequence);
    copies[contents->copy_count++] = (struct listed_copy){*request, contents->stage_count};
    return leave(sequence, ANYDSL_OK);
}

/// Acquires and locks a sequence that has that launch.
static anydsl_status_t enter_at(anydsl_sequence_t handle, uint32_t launch, int64_t *dev,
                                struct sequence **sequence)
{
    TRY(enter(handle, NULL, dev, sequence));
    work_lock(&(*sequence)->lock);
    const uint32_t count = (*sequence)->contents.stage_count;
    if (launch < count)
        return ANYDSL_OK;
    leave(*sequence, ANYDSL_OK);
    return fail(ANYDSL_INVALID_ARGUMENT, "there is no launch %u in a sequence of %u", launch,
                count);
}

/// Puts `stage` in the place of a launch, if making it has succeeded. Both have one kernel, so no
/// code is unloaded.
static anydsl_status_t replace(struct sequence *sequence, uint32_t launch, anydsl_status_t status,
                               struct stage *stage)
{
    if (status != ANYDSL_OK)
        return fail(status, "launch %u: %s", launch, error_message());
    struct stage *old = sequence->contents.stages[launch];
    sequence->has_updates = true;
    sequence->contents.stages[launch] = stage;
    stage_release(old);
    return ANYDSL_OK;
}

anydsl_status_t sequence_set_argument(anydsl_sequence_t handle, uint32_t launch, uint32_t argument,
                                      const anydsl_args_t *update, int64_t *dev)
{
    struct sequence *sequence = NULL;
    struct stage *stage = NULL;
    TRY(enter_at(handle, launch, dev, &sequence));
    const anydsl_status_t status =
        stage_with_argument(sequence->contents.stages[launch], argument, update, &stage);
    return leave(sequence, replace(sequence, launch, status, stage));
}

anydsl_status_t sequence_set_accesses(anydsl_sequence_t handle, uint32_t launch,
                                      struct accesses accesses, int64_t *dev)
{
    struct sequence *sequence = NULL;
    struct stage *stage = NULL;
    TRY(enter_at(handle, launch, dev, &sequence));
    const anydsl_status_t status =
        stage_with_accesses(sequence->contents.stages[launch], accesses, &stage);
    if (status == ANYDSL_OK)
        drop_plan(sequence);
    return leave(sequence, replace(sequence, launch, status, stage));
}

// ---- Replaying and explaining -------------------------------------------------------------------

/// Needs the lock.
static anydsl_status_t prepare_plan(struct sequence *sequence)
{
    // Meanwhile the sequence has no plan, so that a forked child finds none that is half updated.
    struct replay_plan *plan = sequence->plan;
    const bool has_updates = sequence->has_updates;
    sequence->plan = NULL;
    sequence->has_updates = false;
    if (!plan || !replay_plan_refresh(plan, &sequence->contents, has_updates)) {
        replay_plan_release(plan);
        TRY(replay_plan_create(&sequence->contents, &plan));
    }
    sequence->plan = plan;
    return ANYDSL_OK;
}

anydsl_status_t sequence_enqueue(int32_t id, anydsl_sequence_t handle)
{
    struct stream *stream = NULL;
    struct sequence *sequence = NULL;
    TRY(stream_get(id, &stream));
    TRY(stream_check_not_captured(stream));
    TRY(enter(handle, stream_device(stream), NULL, &sequence));
    work_lock(&sequence->lock);
    anydsl_status_t status = prepare_plan(sequence);
    if (status != ANYDSL_OK)
        return leave(sequence, status);
    struct replay_plan *plan = replay_plan_retain(sequence->plan);
    // The first replay is cold, and often the only one.
    const bool may_time = sequence->was_replayed;
    sequence->was_replayed = true;
    work_unlock(&sequence->lock);
    status = replay_plan_enqueue(plan, stream, id, may_time);
    replay_plan_release(plan);
    release(sequence);
    return status;
}

anydsl_status_t sequence_explain(anydsl_sequence_t handle, uint32_t launch, uint32_t *group,
                                 const char **why_split, int64_t *dev)
{
    struct sequence *sequence = NULL;
    TRY(enter_at(handle, launch, dev, &sequence));
    anydsl_status_t status = prepare_plan(sequence);
    if (status == ANYDSL_OK)
        status = replay_plan_explain(sequence->plan, launch, group, why_split);
    return leave(sequence, status);
}

anydsl_status_t sequence_get_times(anydsl_sequence_t handle, uint32_t launch, uint64_t *fused_ns,
                                   uint64_t *unfused_ns, int64_t *dev)
{
    struct sequence *sequence = NULL;
    TRY(enter_at(handle, launch, dev, &sequence));
    const anydsl_status_t status = prepare_plan(sequence);
    if (status == ANYDSL_OK) {
        const struct trial_state state = replay_plan_times(sequence->plan, launch);
        *fused_ns = state.fused_ns;
        *unfused_ns = state.apart_ns;
    }
    return leave(sequence, status);
}

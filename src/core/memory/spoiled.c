#include "core/memory/spoiled.h"

#include "os/thread.h"
#include "platforms/copy.h"

#include <string.h>
#include <utlist.h>

/// Guarded by `memory_lock`.
struct spoil {
    struct spoil *prev, *next;
    struct failure *failure;
    struct text told; // The ids of threads.
};

atomic_size_t spoiled_count;
static struct spoil *spoils;

/// Where the spoil of a buffer is kept, or NULL if `pointer` is in none.
static struct spoil **slot_at(const void *pointer)
{
    size_t size = 0;
    struct allocation *allocation = allocation_find_live(pointer, &size);
    return allocation ? allocation_spoil(allocation) : NULL;
}

static struct spoil **slot_of_argument(const struct launch *launch, uint32_t index)
{
    // A benchmark on the host has no `arguments`, and reports its own failures.
    if (!launch->arguments || launch->arguments[index].kind != ANYDSL_ARG_POINTER)
        return NULL;
    void *pointer = NULL;
    memcpy(&pointer, launch->values[index], sizeof pointer);
    return slot_at(pointer);
}

/// Without memory the buffer goes unmarked, and only the stream's waits report the failure.
static void set_outcome(struct spoil **slot, struct failure *failure)
{
    struct spoil *spoil = *slot;
    if (spoil && spoil->failure == failure)
        return;
    if (spoil) {
        DL_DELETE(spoils, spoil);
        spoiled_count--;
        failure_release(spoil->failure);
        text_free(&spoil->told);
        free(spoil);
    }
    *slot = spoil = failure ? calloc(1, sizeof *spoil) : NULL;
    if (spoil) {
        spoil->failure = failure_retain(failure);
        DL_PREPEND(spoils, spoil);
        spoiled_count++;
    }
}

/// False if the thread was told before. Without memory, it is told again next time.
static bool tell(struct spoil *spoil, uint64_t thread)
{
    for (size_t at = 0; at < spoil->told.size; at += sizeof thread)
        if (memcmp(spoil->told.data + at, &thread, sizeof thread) == 0)
            return false;
    spoil->told.failed = false;
    text_append(&spoil->told, &thread, sizeof thread);
    return true;
}

void spoiled_forget(struct allocation *allocation)
{
    set_outcome(allocation_spoil(allocation), NULL);
}

void spoiled_note_launch(const struct launch *launch, struct failure *failure)
{
    leaf_lock(&memory_lock);
    for (uint32_t i = 0; i < launch->count; i++) {
        struct spoil **slot = slot_of_argument(launch, i);
        if (slot && !launch->arguments[i].is_const)
            set_outcome(slot, failure);
    }
    leaf_unlock(&memory_lock);
}

void spoiled_note_copy(const struct copy *copy, struct failure *failure)
{
    size_t size = 0;
    leaf_lock(&memory_lock);
    struct allocation *allocation = allocation_find_live(copy->to.base, &size);
    if (allocation && (failure || copy_bytes(copy) >= size))
        set_outcome(allocation_spoil(allocation), failure);
    leaf_unlock(&memory_lock);
}

struct failure *spoiled_argument(const struct launch *launch, uint64_t thread)
{
    struct failure *failure = NULL;
    leaf_lock(&memory_lock);
    for (uint32_t i = 0; i < launch->count; i++) {
        struct spoil **slot = slot_of_argument(launch, i);
        if (slot && *slot && tell(*slot, thread) && !failure)
            failure = failure_retain((*slot)->failure);
    }
    leaf_unlock(&memory_lock);
    return failure;
}

/// Tells `thread` of the buffer's failure and gives that, for the caller to release, or NULL.
static struct failure *tell_of(const void *pointer, uint64_t thread, bool only_once)
{
    struct failure *failure = NULL;
    leaf_lock(&memory_lock);
    struct spoil **slot = slot_at(pointer);
    if (slot && *slot && (tell(*slot, thread) || !only_once))
        failure = failure_retain((*slot)->failure);
    leaf_unlock(&memory_lock);
    return failure;
}

static anydsl_status_t report(const void *pointer, struct failure *failure)
{
    if (!failure)
        return ANYDSL_OK;
    const anydsl_status_t status = failure_raise(failure);
    failure_set_reported(failure);
    failure_release(failure);
    return fail(status, "the work that should have written buffer %p failed or was skipped: %s",
                pointer, error_message());
}

anydsl_status_t spoiled_check(const void *pointer)
{
    return report(pointer, tell_of(pointer, thread_id(), false));
}

anydsl_status_t spoiled_check_once(const void *pointer, uint64_t thread)
{
    return report(pointer, tell_of(pointer, thread, true));
}

void spoiled_tell_of(const void *pointer)
{
    failure_release(tell_of(pointer, thread_id(), true));
}

void spoiled_tell(const struct failure *failure)
{
    const uint64_t thread = thread_id();
    leaf_lock(&memory_lock);
    for (struct spoil *spoil = spoils; spoil; spoil = spoil->next)
        if (spoil->failure == failure)
            tell(spoil, thread);
    leaf_unlock(&memory_lock);
}

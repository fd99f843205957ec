#include "core/memory/spoiled.h"

#include "base/thread.h"
#include "core/memory/block.h"
#include "core/stream/command.h"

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

static struct block *live_block(const void *pointer)
{
    struct block *block = block_find(pointer);
    return block && block->birth != 0 ? block : NULL;
}

void spoiled_forget(struct block *block)
{
    struct spoil *spoil = block->spoil;
    block->spoil = NULL;
    DL_DELETE(spoils, spoil);
    spoiled_count--;
    failure_release(spoil->failure);
    text_free(&spoil->told);
    free(spoil);
}

/// Without memory the buffer goes unmarked, and only the stream's waits report the failure.
static void set_outcome(struct block *block, struct failure *failure)
{
    if (!block || (block->spoil && block->spoil->failure == failure))
        return;
    if (block->spoil)
        spoiled_forget(block);
    block->spoil = failure ? calloc(1, sizeof *block->spoil) : NULL;
    if (block->spoil) {
        block->spoil->failure = failure_retain(failure);
        DL_PREPEND(spoils, block->spoil);
        spoiled_count++;
    }
}

void spoiled_overwrite(const void *pointer, size_t size)
{
    leaf_lock(&memory_lock);
    struct block *block = live_block(pointer);
    if (block && size >= block->size)
        set_outcome(block, NULL);
    leaf_unlock(&memory_lock);
}

/// The buffer of a pointer argument, or NULL.
static struct block *block_of(const struct launch *launch, uint32_t index)
{
    // A benchmark on the host has no `arguments`, and reports its own failures.
    if (!launch->arguments || launch->arguments[index].kind != ANYDSL_ARG_POINTER)
        return NULL;
    void *pointer = NULL;
    memcpy(&pointer, launch->values[index], sizeof pointer);
    return live_block(pointer);
}

static void note_launch(const struct launch *launch, struct failure *failure)
{
    for (uint32_t i = 0; i < launch->count; i++) {
        struct block *block = block_of(launch, i);
        if (block && !launch->arguments[i].is_const)
            set_outcome(block, failure);
    }
}

void spoiled_note(const struct command *command, struct failure *failure)
{
    if (command_is_copy(command) && !failure) {
        spoiled_overwrite(command->transfer.copy.to.base, command->transfer.copy.size);
        return;
    }
    leaf_lock(&memory_lock);
    if (command_is_copy(command))
        set_outcome(live_block(command->transfer.copy.to.base), failure);
    else if (command->kind == COMMAND_LAUNCH)
        note_launch(&command->launch, failure);
    leaf_unlock(&memory_lock);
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

struct failure *spoiled_argument(const struct launch *launch, uint64_t thread)
{
    struct failure *failure = NULL;
    leaf_lock(&memory_lock);
    for (uint32_t i = 0; i < launch->count; i++) {
        const struct block *block = block_of(launch, i);
        if (block && block->spoil && tell(block->spoil, thread) && !failure)
            failure = failure_retain(block->spoil->failure);
    }
    leaf_unlock(&memory_lock);
    return failure;
}

static anydsl_status_t check(const void *pointer, uint64_t thread, bool only_news)
{
    struct failure *failure = NULL;
    leaf_lock(&memory_lock);
    const struct block *block = live_block(pointer);
    if (block && block->spoil && (tell(block->spoil, thread) || !only_news))
        failure = failure_retain(block->spoil->failure);
    leaf_unlock(&memory_lock);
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
    return check(pointer, thread_id(), false);
}

anydsl_status_t spoiled_check_once(const void *pointer, uint64_t thread)
{
    return check(pointer, thread, true);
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

void spoiled_tell_of(const void *pointer)
{
    const uint64_t thread = thread_id();
    leaf_lock(&memory_lock);
    const struct block *block = live_block(pointer);
    if (block && block->spoil)
        tell(block->spoil, thread);
    leaf_unlock(&memory_lock);
}

#include "core/stream/failures.h"

#include "core/memory/spoiled.h"
#include "os/thread.h"

#include <utlist.h>

enum { OWNER = NO_THREAD };

/// One for each stream and thread, with the latest failure.
struct note {
    struct note *prev, *next;
    struct failures *stream; // NULL once that has closed.
    int32_t id;
    uint32_t generation; // Of the process that queued the work.
    uint64_t thread;
    uint64_t first_ticket, last_ticket;
    struct failure *failure;
};

static struct leaf_lock lock;
static struct note *notes; // Newest first.
static atomic_size_t closed_notes;
/// So that one owner is told even without memory. It is in use while it has a failure.
static struct note spare;

// The static functions need the lock.

static void drop(struct note *note)
{
    DL_DELETE(notes, note);
    if (note->stream)
        note->stream->notes--;
    else
        closed_notes--;
    failure_release(note->failure);
    note->failure = NULL;
    if (note != &spare)
        free(note);
}

static struct note *find(const struct failures *stream, uint64_t thread)
{
    struct note *note = stream->notes > 0 ? notes : NULL;
    while (note && (note->stream != stream || note->thread != thread))
        note = note->next;
    return note;
}

static void add(struct failures *stream, uint64_t thread, uint64_t ticket, struct failure *failure,
                uint32_t generation)
{
    struct note *note = find(stream, thread);
    if (!note) {
        note = thread == OWNER && !spare.failure ? &spare : malloc(sizeof *note);
        if (!note)
            return;
        *note = (struct note){
            .stream = stream, .id = stream->stream_id, .thread = thread, .first_ticket = ticket};
        DL_PREPEND(notes, note);
        stream->notes++;
    }
    failure_retain(failure);
    failure_release(note->failure);
    note->failure = failure;
    note->last_ticket = ticket;
    note->generation = generation;
}

/// Whether nobody is left to take the note.
static bool is_obsolete(const struct note *note)
{
    if (note->thread == OWNER)
        return !note->stream && failure_is_reported(note->failure);
    return !thread_is_alive(note->thread);
}

static void drop_obsolete(void)
{
    for (struct note *note = notes, *next = NULL; note; note = next) {
        next = note->next;
        if (is_obsolete(note))
            drop(note);
    }
}

/// Counts the note's failure as reported, and keeps the first in `*taken`.
static void take(struct note *note, uint64_t ticket, struct failure **taken)
{
    failure_set_reported(note->failure);
    // The list runs from new to old.
    failure_release(*taken);
    *taken = failure_retain(note->failure);
    // Whoever waits for the rest of the skipped work must still be told.
    if (note->last_ticket <= ticket)
        drop(note);
}

struct failure *failures_add(struct failures *failures, uint64_t thread, uint64_t ticket,
                             struct failure *failure)
{
    if (failures_at(failures, ticket)) {
        failure_release(failure);
    } else {
        failures->ticket = ticket;
        failures->current = failure;
    }
    leaf_lock(&lock);
    add(failures, OWNER, ticket, failures->current, fork_generation);
    add(failures, thread, ticket, failures->current, fork_generation);
    leaf_unlock(&lock);
    return failures->current;
}

void failures_resume_after(struct failures *failures, uint64_t ticket)
{
    failures->reported_through = ticket;
}

void failures_inherit(struct failures *failures, uint64_t ticket, int32_t other_id,
                      uint64_t other_ticket)
{
    const uint64_t thread = thread_id();
    leaf_lock(&lock);
    for (const struct note *note = notes; note; note = note->next) {
        if (note->id == other_id && note->thread == thread && note->first_ticket <= other_ticket &&
            note->stream != failures) {
            add(failures, thread, ticket, note->failure, note->generation);
            break;
        }
    }
    leaf_unlock(&lock);
}

struct failure *failures_take(int32_t id, uint64_t ticket, enum wait_kind kind)
{
    const uint64_t thread = thread_id();
    struct failure *taken = NULL;
    leaf_lock(&lock);
    for (struct note *note = notes, *next = NULL; note; note = next) {
        next = note->next;
        if (note->id != id || note->first_ticket > ticket)
            continue;
        if (note->thread == thread || (note->thread == OWNER && kind != WAIT_FOR_DEVICE))
            take(note, ticket, &taken);
        else if (note->thread == OWNER && !failure_is_reported(note->failure))
            take(note, 0, &taken);
    }
    if (taken)
        drop_obsolete();
    leaf_unlock(&lock);
    return taken;
}

struct failure *failures_take_closed(int32_t device)
{
    if (closed_notes == 0)
        return NULL;
    const uint64_t thread = thread_id();
    struct failure *first = NULL;
    for (;;) {
        struct failure *taken = NULL;
        leaf_lock(&lock);
        struct note *note = notes;
        while (note && (note->stream || (note->id & ID_DEVICE_MASK) != device ||
                        (note->thread != thread && (note->thread != OWNER || is_obsolete(note)))))
            note = note->next;
        if (note)
            take(note, UINT64_MAX, &taken);
        else
            drop_obsolete();
        leaf_unlock(&lock);
        if (!taken)
            return first;
        spoiled_tell(taken);
        failure_release(first);
        first = taken;
    }
}

void failures_open(struct failures *failures, int32_t stream_id)
{
    failures->stream_id = stream_id;
}

void failures_close(struct failures *failures)
{
    leaf_lock(&lock);
    for (struct note *note = notes, *next = NULL; failures->notes > 0; note = next) {
        next = note->next;
        if (note->stream != failures)
            continue;
        note->stream = NULL;
        closed_notes++;
        failures->notes--;
        if (is_obsolete(note))
            drop(note);
    }
    leaf_unlock(&lock);
    failure_release(atomic_exchange(&failures->current, NULL));
}

void failures_after_fork(struct failures *failures, uint64_t ticket, struct failure *cancelled)
{
    failures->current = NULL;
    if (!cancelled)
        return;
    const uint64_t thread = thread_id();
    leaf_lock(&lock);
    add(failures, OWNER, ticket, cancelled, fork_generation - 1);
    add(failures, thread, ticket, cancelled, fork_generation - 1);
    leaf_unlock(&lock);
}

void failures_print_unreported(void)
{
    for (;;) {
        struct failure *taken = NULL;
        leaf_lock(&lock);
        struct note *note = notes;
        while (note && (note->generation != fork_generation || failure_is_reported(note->failure)))
            note = note->next;
        if (note)
            take(note, UINT64_MAX, &taken);
        leaf_unlock(&lock);
        if (!taken)
            return;
        // The device's own failure stands for those.
        if (failure_raise(taken) != ANYDSL_DEVICE_LOST)
            warn("queued work failed, and nothing waited for it: %s", error_message());
        failure_release(taken);
    }
}

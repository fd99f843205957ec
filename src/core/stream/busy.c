#include "core/stream/busy.h"

/// Keeps a released allocation from reuse until a stream has passed `ticket`.
struct pending_release {
    struct pending_release *next;
    struct busy_entry *entry;
    struct allocation *allocation;
    uint64_t ticket;
};

_Atomic(struct busy_entry *) busy_entries;

void busy_init(struct busy_entry *entry, struct stream *stream, struct work_lock *stream_lock,
               const struct queue *queue, const struct failures *failures,
               struct observer *observer)
{
    *entry = (struct busy_entry){.stream = stream,
                                 .stream_lock = stream_lock,
                                 .queue = queue,
                                 .failures = failures,
                                 .observer = observer};
}

void busy_join(struct busy_entry *entry)
{
    static uint64_t turns;
    if (entry->is_listed)
        return;
    leaf_lock(&memory_lock);
    entry->is_listed = true;
    entry->turn = ++turns;
    entry->next = busy_entries;
    busy_entries = entry;
    leaf_unlock(&memory_lock);
}

uint64_t busy_quiet_ticket(struct busy_entry *entry)
{
    const uint64_t ticket = queue_submitted(entry->queue);
    if (queue_passed(entry->queue) >= ticket || queue_has_foreign_work(entry->queue))
        return 0;
    return atomic_exchange(&entry->seen_ticket, ticket) == ticket ? ticket : 0;
}

static bool has_nothing_left(const struct busy_entry *entry)
{
    return queue_is_idle(entry->queue) && !queue_is_shared(entry->queue) &&
           !failures_are_unreported(entry->failures) && !entry->first_pending &&
           (!entry->observer || entry->observer->is_drained(entry->observer));
}

/// Needs `memory_lock`. It only tries other locks, and so cannot deadlock.
static bool try_to_leave(struct busy_entry *entry)
{
    if (!queue_is_idle(entry->queue) || !work_try_lock(entry->stream_lock))
        return false;
    const bool leaves = has_nothing_left(entry);
    entry->is_listed = !leaves;
    work_unlock(entry->stream_lock);
    return leaves;
}

void busy_prune(void)
{
    leaf_lock(&memory_lock);
    _Atomic(struct busy_entry *) *link = &busy_entries;
    for (struct busy_entry *entry = *link; entry; entry = *link) {
        // An entry that leaves keeps its own link, for the walks that stand on it.
        if (try_to_leave(entry))
            *link = entry->next;
        else
            link = &entry->next;
    }
    leaf_unlock(&memory_lock);
}

bool busy_has_shared_work(const struct platform *platform)
{
    for (const struct busy_entry *entry = busy_entries; entry; entry = entry->next)
        if (queue_has_shared_work(entry->queue, platform))
            return true;
    return false;
}

static void add_pending(struct pending_release *pending)
{
    struct busy_entry *entry = pending->entry;
    pending->next = NULL;
    *(entry->first_pending ? &entry->last_pending->next : &entry->first_pending) = pending;
    entry->last_pending = pending;
    entry->awaited_ticket = max_u64(entry->awaited_ticket, pending->ticket);
    allocation_retain(pending->allocation);
}

bool busy_defer_release(struct allocation *allocation, uint64_t epoch, bool has_shared_work,
                        uint32_t *idle_visits)
{
    // Pointers hide in structs and buffers, so any busy stream may be using the allocation.
    struct pending_release *made = NULL;
    bool has_memory = true;
    for (struct busy_entry *entry = busy_entries; entry && has_memory; entry = entry->next) {
        const uint64_t ticket = queue_last_use(entry->queue, epoch, has_shared_work);
        if (ticket == 0) {
            ++*idle_visits;
            continue;
        }
        struct pending_release *pending = malloc(sizeof *pending);
        has_memory = pending != NULL;
        if (pending) {
            *pending = (struct pending_release){made, entry, allocation, ticket};
            made = pending;
        }
    }
    for (struct pending_release *next = NULL; made; made = next) {
        next = made->next;
        if (has_memory)
            add_pending(made);
        else
            free(made);
    }
    return has_memory;
}

void busy_finish_releases(void)
{
    struct allocation *unwanted = NULL;
    leaf_lock(&memory_lock);
    for (struct busy_entry *entry = busy_entries; entry; entry = entry->next) {
        while (entry->first_pending && entry->first_pending->ticket <= queue_passed(entry->queue)) {
            struct pending_release *pending = entry->first_pending;
            entry->first_pending = pending->next;
            allocation_drop(pending->allocation, &unwanted);
            free(pending);
        }
    }
    leaf_unlock(&memory_lock);
    allocation_free_all(unwanted);
}

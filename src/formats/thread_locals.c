#include "formats/thread_locals.h"

#include "os/fork.h"
#include "os/library.h"
#include "os/thread.h"

struct destructor {
    void (*destroy)(void *);
    void *object;
    const char *library; // Its path, which is compared as a pointer.
    uint64_t thread;
    uint64_t runner; // The thread that is running it, or `NO_THREAD`.
    struct destructor *older;
};

static struct leaf_lock lock;
static struct destructor *newest;

static void forget(struct destructor *done)
{
    leaf_lock(&lock);
    struct destructor **link = &newest;
    while (*link != done)
        link = &(*link)->older;
    *link = done->older;
    leaf_unlock(&lock);
    free(done);
}

/// Runs those of a library or, for NULL, those of this thread. A destructor may add more.
static void run_all(const char *library)
{
    const uint64_t self = thread_id();
    for (;;) {
        leaf_lock(&lock);
        struct destructor *next = newest;
        while (next && (next->runner == self ||
                        (library ? next->library != library : next->thread != self)))
            next = next->older;
        // In a forked child, the parent's other threads are gone, and so are their variables.
        const bool must_wait = next && next->runner != NO_THREAD && thread_is_alive(next->runner);
        const bool must_run = next && next->runner == NO_THREAD && thread_is_alive(next->thread);
        if (next && !must_wait)
            next->runner = self;
        leaf_unlock(&lock);
        if (!next)
            return;
        if (must_wait) {
            thread_yield();
            continue;
        }
        if (must_run)
            next->destroy(next->object);
        forget(next);
    }
}

static void end_thread(void *unused)
{
    (void)unused;
    run_all(NULL);
}

int thread_locals_add(void (*destroy)(void *), void *object, void *in_library)
{
    static _Thread_local bool is_watched;
    is_watched = is_watched || thread_at_exit(end_thread);
    struct destructor *added = is_watched ? malloc(sizeof *added) : NULL;
    if (!added)
        return -1;
    *added = (struct destructor){.destroy = destroy,
                                 .object = object,
                                 .library = os_library_at(in_library),
                                 .thread = thread_id()};
    leaf_lock(&lock);
    added->older = newest;
    newest = added;
    leaf_unlock(&lock);
    return 0;
}

void thread_locals_destroy(void *library)
{
    const char *path = os_library_path(library);
    if (path)
        run_all(path);
}

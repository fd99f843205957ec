// A record lock belongs to a process: unlike `flock`, it does not live on in a forked child, and
// the system names its holder. It does not tell threads apart, so those meet in a list first.
#include "os/lock_file.h"

#include "os/clock.h"
#include "os/fork.h"
#include "os/posix/child.h"
#include "os/process.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define NAP_NS (5 * NS_PER_MS)
#define LONGEST_STOP_NS (200 * NS_PER_MS) // A tracer stops a process all the time, but briefly.

static struct leaf_lock list_lock;
static struct lock_file *listed;
static uint32_t listed_in; // A forked child starts with an empty list.

/// Whether a thread has a lock of that path, or is waiting for its file. If not, `adds` lists it.
static bool is_listed(struct lock_file *lock, bool adds)
{
    leaf_lock(&list_lock);
    if (listed_in != lock->process)
        listed = NULL;
    listed_in = lock->process;
    const struct lock_file *other = listed;
    while (other && strcmp(other->path, lock->path) != 0)
        other = other->next;
    if (!other && adds) {
        lock->next = listed;
        listed = lock;
    }
    leaf_unlock(&list_lock);
    return other != NULL;
}

static void unlist(const struct lock_file *lock)
{
    leaf_lock(&list_lock);
    struct lock_file **link = &listed;
    while (*link != lock)
        link = &(*link)->next;
    *link = lock->next;
    leaf_unlock(&list_lock);
}

/// A holder removes the file before it lets go, so one that is still there is free or was a dead
/// one's.
static bool is_still_there(const struct lock_file *lock)
{
    struct stat own;
    struct stat named;
    if (fstat(lock->file, &own) != 0)
        return true;
    return stat(lock->path, &named) == 0 ? own.st_ino == named.st_ino : errno != ENOENT;
}

/// Whether it is this process's turn.
static bool await_turn(const struct lock_file *lock, uint64_t limit_ns)
{
    for (uint64_t waited_ns = 0, stopped_ns = 0;
         waited_ns < limit_ns && stopped_ns < LONGEST_STOP_NS;) {
        struct flock whole = {.l_type = F_WRLCK};
        if (fcntl(lock->file, F_SETLK, &whole) == 0 || (errno != EAGAIN && errno != EACCES))
            return is_still_there(lock);
        const bool is_stopped = fcntl(lock->file, F_GETLK, &whole) == 0 &&
                                whole.l_type != F_UNLCK && process_is_stopped(whole.l_pid);
        const uint64_t nap_ns = sleep_ns(NAP_NS);
        waited_ns += nap_ns;
        stopped_ns = is_stopped ? stopped_ns + nap_ns : 0;
    }
    return false;
}

void lock_file_take(struct lock_file *lock, const char *path, uint64_t limit_ns)
{
    snprintf(lock->path, sizeof lock->path, "%s", path);
    lock->process = os_process_id();
    if (is_listed(lock, true)) {
        for (uint64_t waited_ns = 0; waited_ns < limit_ns && is_listed(lock, false);)
            waited_ns += sleep_ns(NAP_NS);
        return;
    }
    lock->file =
        open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK, S_IRUSR | S_IWUSR);
    lock->has_file = lock->file >= 0;
    lock->is_taken = !lock->has_file || await_turn(lock, limit_ns);
    if (!lock->is_taken) {
        close(lock->file);
        unlist(lock);
    }
}

void lock_file_release(struct lock_file *lock)
{
    if (!lock->is_taken || lock->process != os_process_id())
        return;
    if (lock->has_file) {
        unlink(lock->path);
        close(lock->file);
    }
    unlist(lock);
    lock->is_taken = false;
}

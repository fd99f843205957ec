#include "sched/nesting.h"

#include "base/error.h"
#include "base/numbers.h"
#include "os/stack.h"

// No level starts in this last fraction of a stack, within these bounds. One that takes more than
// that may still overflow it.
enum { HEADROOM_FRACTION = 4 };
#define MIN_HEADROOM (8 * KIB)
#define MAX_HEADROOM (256 * KIB)

/// A level that runs on the spare stack.
struct spare_level {
    nested_work work;
    void *context;
    size_t stack_bytes;
    anydsl_status_t status;
};

_Thread_local struct nesting thread_nesting;

static void run_on_spare(void *context)
{
    struct spare_level *level = context;
    const struct nesting on_first = thread_nesting;
    thread_nesting.lowest = (uintptr_t)__builtin_frame_address(0) - level->stack_bytes;
    thread_nesting.headroom = MAX_HEADROOM;
    thread_nesting.is_on_spare = true;
    level->status = level->work(level->context);
    thread_nesting = on_first;
}

anydsl_status_t nesting_run_near_end(nested_work work, void *context)
{
    if (!thread_nesting.is_on_spare) {
        // Also if it is known, since the program may have raised its main thread's limit.
        const size_t size = thread_stack(&thread_nesting.lowest);
        thread_nesting.headroom =
            (uint32_t)min_u64(max_u64(size / HEADROOM_FRACTION, MIN_HEADROOM), MAX_HEADROOM);
        if (nesting_has_headroom())
            return work(context);

        // The headroom of both stacks, and a margin for what the runtime's own frames have taken.
        struct spare_level level = {work, context, .stack_bytes = 2 * MAX_HEADROOM + size / 2};
        if (os_run_on_stack(level.stack_bytes, run_on_spare, &level) == 0)
            return level.status;
    }
    return fail(ANYDSL_OUT_OF_MEMORY,
                "loops and graphs are nested too deep: the thread's stack has no room for level %u",
                thread_nesting.levels);
}

#include "sched/nesting.h"

#include "base/error.h"
#include "base/numbers.h"
#include "os/float_mode.h"
#include "os/thread.h"
#include "sched/waiter.h"

// No level starts in this last fraction of a stack, within these bounds. One that takes more than
// that may still overflow it.
enum { HEADROOM_FRACTION = 4 };
#define MIN_HEADROOM (8 * KIB)
#define MAX_HEADROOM (256 * KIB)

/// What a nest takes along to its fresh thread.
struct continuation {
    nested_work work;
    void *context;
    uint32_t levels;
    struct waiter *waiter;
    float_mode_t float_mode;
    struct error_state errors;
    anydsl_status_t status;
};

_Thread_local struct nesting thread_nesting;

static void *continue_nest(void *context)
{
    struct continuation *nest = context;
    thread_nesting.continues_a_nest = true;
    thread_nesting.levels = nest->levels;
    thread_waiter = nest->waiter;
    float_mode_enter(&nest->float_mode);
    error_state_swap(&nest->errors);
    nest->status = nest->work(nest->context);
    error_state_swap(&nest->errors);
    return NULL;
}

anydsl_status_t nesting_run_near_end(nested_work work, void *context)
{
    // Also if it is known, since the program may have raised its main thread's limit.
    const size_t size = thread_stack(&thread_nesting.lowest);
    thread_nesting.headroom =
        (uint32_t)min_u64(max_u64(size / HEADROOM_FRACTION, MIN_HEADROOM), MAX_HEADROOM);
    if (nesting_has_headroom())
        return work(context);

    if (!thread_nesting.continues_a_nest) {
        struct continuation nest = {work, context, thread_nesting.levels, .waiter = thread_waiter};
        float_mode_read(&nest.float_mode);
        error_state_swap(&nest.errors);
        // The headroom of both stacks, and a margin for what the runtime's own frames have taken.
        const int error = os_thread_run(2 * MAX_HEADROOM + size / 2, continue_nest, &nest);
        error_state_swap(&nest.errors);
        if (error == 0)
            return nest.status;
    }
    return fail(ANYDSL_OUT_OF_MEMORY,
                "loops and graphs are nested too deep: the thread's stack has no room for level %u",
                thread_nesting.levels);
}

// Blocks run one after another, and so do their work items, each up to its next barrier. An item
// that waits at a barrier keeps its stack, and the next one starts on a new one. Without barriers,
// a whole launch runs on one stack.
#include "platforms/simulators/common/execute.h"

#include "base/numbers.h"
#include "os/clock.h"
#include "platforms/simulators/common/kernel.h"

#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

enum {
    STACK_BYTES = 128 * 1024,
    MAX_TOUCHED_BLOCKS = 256,
    SHARED_POISON = 0xa5,
    SPINS_PER_NAP = 256, // A kernel that polls one address leaves the CPU to who will write it.
    NAP_US = 100,
};

// Switching stacks with swapcontext costs system calls, and libc's longjmp upsets the sanitizers.
#if defined(__clang__) && !defined(__x86_64__)
#include <setjmp.h>
typedef jmp_buf place_t;
#define SAVE_PLACE(place) _setjmp(place)
#define JUMP_TO(place) _longjmp(place, 1)
#else
typedef void *place_t[5];
#define SAVE_PLACE(place) __builtin_setjmp(place)
#define JUMP_TO(place) __builtin_longjmp(place, 1)
#endif

struct fiber {
    place_t start, barrier;
    uint32_t item[3];
    struct fiber *next;
    _Alignas(16) char stack[STACK_BYTES];
};

struct touched {
    struct sim_block *block;
    uintptr_t start[SIM_SYNCHRONIZES + 1], end[SIM_SYNCHRONIZES + 1]; // By mode.
};

struct run {
    const struct sim_launch *launch;
    enum sim_outcome outcome;
    uint32_t blocks[3], block[3], extent[3], next_item[3];
    bool items_left, blocks_left;
    char *shared;
    size_t shared_bytes, hidden_offset;
    place_t scheduler;
    struct fiber *current, *waiting, **last_waiting; // Those at a barrier, oldest first.
    uintptr_t polled;
    uint32_t polls, touched_count;
    struct touched touched[MAX_TOUCHED_BLOCKS];
};

_Alignas(256) char sim_shared[SIM_SHARED_WINDOW];

static _Thread_local struct run *run __attribute__((tls_model("initial-exec")));
static struct fiber *spare_fibers; // Under the lock.

__attribute__((noinline)) static _Noreturn void jump_to(place_t place)
{
    JUMP_TO(place);
}

__attribute__((noinline)) static void switch_places(place_t from, place_t to)
{
    if (SAVE_PLACE(from) == 0)
        jump_to(to);
}

static _Noreturn void leave_fiber(enum sim_outcome outcome)
{
    run->outcome = outcome;
    jump_to(run->scheduler);
}

/// Counts through a box, and gives false after its last point.
static bool advance(uint32_t index[3], const uint32_t extent[3])
{
    for (int axis = 0; axis < 3; axis++) {
        if (++index[axis] < extent[axis])
            return true;
        index[axis] = 0;
    }
    return false;
}

static void begin_block(void)
{
    const struct sim_launch *launch = run->launch;
    for (int axis = 0; axis < 3; axis++) {
        uint64_t left = launch->grid[axis] - (uint64_t)run->block[axis] * launch->block[axis];
        run->extent[axis] =
            launch->blocks[0] ? launch->block[axis] : (uint32_t)min_u64(left, launch->block[axis]);
    }
    run->items_left = true;
    memset(run->shared, SHARED_POISON, run->shared_bytes);
}

__attribute__((noinline)) static void run_items(void)
{
    struct fiber *self = run->current;
    for (;;) {
        while (run->items_left) {
            memcpy(self->item, run->next_item, sizeof self->item);
            run->items_left = advance(run->next_item, run->extent);
            run->launch->kernel.entry();
        }
        if (run->waiting)
            break;
        run->blocks_left = advance(run->block, run->blocks);
        if (!run->blocks_left)
            break;
        begin_block();
    }
    leave_fiber(SIM_FINISHED);
}

void sim_barrier(void)
{
    struct fiber *self = run->current;
    self->next = NULL;
    *run->last_waiting = self;
    run->last_waiting = &self->next;
    run->current = NULL;
    switch_places(self->barrier, run->scheduler);
}

/// Stops at once, and leaves a place from which the stack can be started again and again.
static void enter_new_stack(void)
{
    if (SAVE_PLACE(run->current->start) == 0)
        jump_to(run->scheduler);
    run_items();
}

__attribute__((noinline)) static void create_fiber(void)
{
    run->current = sim_allocate(sizeof *run->current);
    ucontext_t context;
    getcontext(&context);
    context.uc_stack = (stack_t){.ss_sp = run->current->stack, .ss_size = STACK_BYTES};
    makecontext(&context, enter_new_stack, 0);
    if (SAVE_PLACE(run->scheduler) == 0)
        setcontext(&context);
}

static void take_fresh_fiber(void)
{
    sim_lock();
    run->current = spare_fibers;
    if (spare_fibers)
        spare_fibers = spare_fibers->next;
    sim_unlock();
    if (!run->current)
        create_fiber();
}

static void retire_fiber(struct fiber *fiber)
{
    sim_lock();
    fiber->next = spare_fibers;
    spare_fibers = fiber;
    sim_unlock();
}

static struct fiber *take_waiting(void)
{
    struct fiber *fiber = run->waiting;
    run->waiting = fiber->next;
    if (!run->waiting)
        run->last_waiting = &run->waiting;
    return fiber;
}

static void schedule(void)
{
    begin_block();
    while (run->blocks_left && run->outcome == SIM_FINISHED) {
        if (run->items_left) {
            take_fresh_fiber();
            switch_places(run->scheduler, run->current->start);
        } else {
            run->current = take_waiting();
            switch_places(run->scheduler, run->current->barrier);
        }
        if (run->current)
            retire_fiber(run->current);
    }
    while (run->waiting)
        retire_fiber(take_waiting());
}

enum sim_outcome sim_execute(const struct sim_launch *launch, const struct sim_actor *actor)
{
    struct run state;
    memset(&state, 0, offsetof(struct run, touched));
    state.launch = launch;
    state.blocks_left = true;
    state.last_waiting = &state.waiting;
    for (int axis = 0; axis < 3; axis++)
        state.blocks[axis] = launch->blocks[0] ? launch->blocks[axis]
                                               : (launch->grid[axis] - 1) / launch->block[axis] + 1;
    state.shared_bytes = launch->kernel.static_shared_bytes + launch->dynamic_shared_bytes;
    state.shared = sim_allocate(state.shared_bytes);

    run = &state;
    sim_unlock();
    schedule();
    sim_lock();
    run = NULL;

    for (struct touched *at = state.touched; at < state.touched + state.touched_count; at++) {
        at->block->running_kernels--;
        for (int mode = SIM_READS; mode <= SIM_WRITES; mode++) {
            if (at->end[mode] > 0)
                sim_block_touch(at->block, actor, at->start[mode], at->end[mode] - at->start[mode],
                                mode == SIM_WRITES);
        }
    }
    free(state.shared);
    return state.outcome;
}

static bool within(uintptr_t address, size_t size, uintptr_t start, size_t length)
{
    return address - start < length && size <= length - (address - start);
}

static struct touched *touch_new_block(uintptr_t address, size_t size)
{
    sim_lock();
    struct sim_block *block = sim_block_find(address);
    bool allowed = block && within(address, size, block->address, block->size) &&
                   (block->agents >> run->launch->agent & 1);
    if (allowed && run->touched_count == MAX_TOUCHED_BLOCKS) {
        sim_violation("unimplemented", "a kernel touches over %d blocks", MAX_TOUCHED_BLOCKS);
        allowed = false;
    }
    if (allowed)
        block->running_kernels++;
    sim_unlock();
    if (!allowed)
        leave_fiber(SIM_BAD_ADDRESS);
    struct touched *touched = &run->touched[run->touched_count++];
    *touched = (struct touched){block, {UINTPTR_MAX, UINTPTR_MAX, UINTPTR_MAX}, {0}};
    return touched;
}

static void note_poll(uintptr_t address)
{
    run->polls = address == run->polled ? run->polls + 1 : 1;
    run->polled = address;
    if (run->polls % SPINS_PER_NAP != 0)
        return;
    if (run->launch->cancelled && *run->launch->cancelled)
        leave_fiber(SIM_CANCELLED);
    nanosleep(&(struct timespec){.tv_nsec = NAP_US * NS_PER_US}, NULL);
}

static bool is_private(uintptr_t address, size_t size, enum sim_access_mode mode)
{
    const struct sim_launch *launch = run->launch;
    const struct sim_kernel *kernel = &launch->kernel;
    return within(address, size, (uintptr_t)run->current->stack, STACK_BYTES) ||
           within(address, size, kernel->image_start, kernel->image_end - kernel->image_start) ||
           (mode == SIM_READS &&
            (within(address, size, (uintptr_t)launch->arguments, launch->argument_bytes) ||
             within(address, size, (uintptr_t)launch->packet, launch->packet_bytes)));
}

static uintptr_t follow_variable(uintptr_t address)
{
    const struct sim_variable *variables = run->launch->variables;
    for (size_t i = 0; i < run->launch->variable_count; i++)
        if (within(address, 1, variables[i].in_module, variables[i].size))
            return variables[i].in_memory + (address - variables[i].in_module);
    return address;
}

void *sim_access(uintptr_t address, size_t size, enum sim_access_mode mode)
{
    address = follow_variable(address);
    if (size == 0 || is_private(address, size, mode))
        return (void *)address;
    if (within(address, size, (uintptr_t)sim_shared, run->shared_bytes))
        return run->shared + (address - (uintptr_t)sim_shared);

    struct touched *touched = run->touched;
    struct touched *end = touched + run->touched_count;
    while (touched < end && !within(address, size, touched->block->address, touched->block->size))
        touched++;
    if (touched == end)
        touched = touch_new_block(address, size);
    touched->start[mode] = min_u64(touched->start[mode], address);
    touched->end[mode] = max_u64(touched->end[mode], address + size);
    if (mode == SIM_SYNCHRONIZES)
        note_poll(address);
    return touched->block->bytes + (address - touched->block->address);
}

uint32_t sim_dynamic_shared_bytes(void)
{
    return (uint32_t)run->launch->dynamic_shared_bytes;
}

uint32_t sim_index(enum sim_index_kind kind, uint32_t axis)
{
    const uint32_t *const indices[] = {
        [SIM_ITEM_ID] = run->current->item,
        [SIM_BLOCK_ID] = run->block,
        [SIM_BLOCK_SIZE] = run->launch->block,
        [SIM_BLOCK_COUNT] = run->blocks,
    };
    return indices[kind][axis];
}

const char *sim_arguments(void)
{
    return run->launch->arguments;
}

void sim_set_hidden_offset(size_t offset)
{
    run->hidden_offset = offset;
}

const char *sim_hidden_arguments(void)
{
    return sim_arguments() + run->hidden_offset;
}

const char *sim_packet(void)
{
    return run->launch->packet;
}

uint64_t sim_time_ns(void)
{
    return clock_ns();
}

_Noreturn void sim_trap(void)
{
    leave_fiber(SIM_TRAPPED);
}

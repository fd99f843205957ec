// A load: threads that make random calls all over the interface, and check what comes of them.
//
// A seed fixes what each thread calls, but not how the threads interleave. Nothing here uses
// Check's assertions, which take a lock and write a file.
#pragma once

#include "support/work.h"

enum { MAX_DEVICES = 7, LANES = 4, LOAD_THREADS = 8 };

// ---- Running a load (load.c) --------------------------------------------------------------------

struct load;

/// Starts the threads, on the host alone or on two devices of each platform too. Each makes `steps`
/// calls of the actions below, or fewer if `seconds` pass first.
struct load *load_start(uint64_t seed, bool all_platforms, uint64_t steps, double seconds);

/// Makes the threads stop after their present step.
void load_stop(struct load *load);

/// Blocks until the threads have made that many steps in all.
void load_await_steps(const struct load *load, uint64_t steps);

/// Waits for the threads, checks the totals, and frees all that they made. Returns their steps.
uint64_t load_finish(struct load *load);

/// The devices that a load uses, the host first. Returns how many.
uint32_t load_list_devices(bool all_platforms, int32_t devices[MAX_DEVICES]);

/// Ends the process, and says where and with which seed.
#define expect(condition) ((condition) ? (void)0 : give_up(#condition, __FILE__, __LINE__))
#define expect_ok(call) expect((call) == ANYDSL_OK)
_Noreturn void give_up(const char *condition, const char *file, int line);

// ---- What actions work on -----------------------------------------------------------------------

/// A buffer, the stream that orders its work, and what it holds once that work is done.
struct lane {
    int32_t dev, stream; // The stream is the thread's own, or the default one that all share.
    void *buffer;
    uint32_t expected[ITEMS];
};

/// Handles of one device that any thread may use or destroy at any time.
struct commons {
    _Atomic int32_t stream;
    _Atomic anydsl_event_t event;
    _Atomic anydsl_sequence_t sequence;
    void *counters; // Each replay of the sequence adds 1 to each item.
    atomic_uint replays;
};

struct load {
    int32_t devices[MAX_DEVICES];
    uint32_t device_count;
    uint64_t steps, deadline_ns;
    _Atomic uint64_t steps_made;
    atomic_bool stopped;

    struct commons commons[MAX_DEVICES];
    _Atomic int32_t graph, root_task, spawned;
    pthread_mutex_t swap_locks[ANYDSL_HSA + 1];
    atomic_long callbacks_owed, handles_owed; // Each must come back to 0.

    struct actor {
        struct load *load;
        pthread_t thread;
        uint64_t random;
        struct lane lanes[LANES];
    } actors[LOAD_THREADS];
};

uint32_t pick(struct actor *actor, uint32_t bound);
int32_t pick_device(struct actor *actor);
struct lane *pick_lane(struct actor *actor);

typedef void action(struct actor *actor, struct lane *lane);

// ---- Lanes (lanes.c) ----------------------------------------------------------------------------

void lane_open(struct actor *actor, struct lane *lane, int32_t dev);
void lane_close(struct lane *lane);

/// Prepares a random `affine` launch, and notes its effect once `lane_apply` is called.
void lane_prepare(struct actor *actor, const struct lane *lane, struct call *call);
void lane_apply(struct lane *lane, const struct call *call);

/// Orders the later work of `stream` after that of `earlier`.
void order_after(int32_t stream, int32_t earlier);

/// Waits for all the device's streams, some of which fail on purpose.
void synchronize_device(int32_t dev);

action verify, reopen_lane, launch_one, launch_burst, copy_between, copy_within, copy_column,
    fill_items, wait_across, time_launch, use_pool, use_native_queue, ask_questions;

// ---- The others (host_work.c, programs.c, races.c) ----------------------------------------------

action call_back, call_packed, fail_a_stream, run_loop, run_spawned, run_graph;

void register_programs(const struct load *load);
action replay_sequence, swap_program, save_program, benchmark_launch;

void commons_open(struct load *load);
void commons_close(struct load *load);
action race_stream, race_event, race_sequence, race_graph, race_spawned, race_release;

/// Holds back the later work of a stream until `let_go`, as a gate does.
struct hold *hold_stream(int32_t stream);
void let_go(struct hold *hold);

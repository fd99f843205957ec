#include "hardening/stress/load.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

enum { DEVICES_PER_PLATFORM = 2 };

static const struct {
    action *run;
    uint32_t weight;
} actions[] = {
    {launch_one, 200},     {verify, 60},      {copy_between, 80}, {copy_within, 20},
    {copy_column, 30},     {fill_items, 20},  {wait_across, 60},  {time_launch, 30},
    {reopen_lane, 40},     {use_pool, 60},    {launch_burst, 1},  {ask_questions, 10},
    {use_native_queue, 5}, {call_back, 50},   {call_packed, 30},  {fail_a_stream, 10},
    {run_loop, 30},        {run_spawned, 15}, {run_graph, 15},    {swap_program, 10},
    {replay_sequence, 20}, {save_program, 1}, {race_stream, 60},  {race_event, 60},
    {race_sequence, 40},   {race_graph, 30},  {race_spawned, 15}, {benchmark_launch, 5},
    {race_release, 20},
};
enum { ACTION_COUNT = sizeof actions / sizeof *actions };

static _Atomic uint64_t latest_seed;

void give_up(const char *condition, const char *file, int line)
{
    // A process that is exiting may refuse to build, and is about to end this thread.
    while (strstr(anydsl_last_error(), "exiting"))
        pause();
    fprintf(stderr, "%s:%d: seed %" PRIu64 ": expected %s; the last error was: %s\n", file, line,
            latest_seed, condition, anydsl_last_error());
    abort();
}

/// SplitMix64.
uint32_t pick(struct actor *actor, uint32_t bound)
{
    uint64_t bits = actor->random += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return (uint32_t)((bits ^ bits >> 31) % bound);
}

int32_t pick_device(struct actor *actor)
{
    return actor->load->devices[pick(actor, actor->load->device_count)];
}

struct lane *pick_lane(struct actor *actor)
{
    return &actor->lanes[pick(actor, LANES)];
}

static action *pick_action(struct actor *actor)
{
    uint32_t total = 0;
    for (int i = 0; i < ACTION_COUNT; i++)
        total += actions[i].weight;
    int chosen = 0;
    for (uint32_t left = pick(actor, total); left >= actions[chosen].weight; chosen++)
        left -= actions[chosen].weight;
    return actions[chosen].run;
}

static void *act(void *argument)
{
    struct actor *actor = argument;
    struct load *load = actor->load;
    for (int i = 0; i < LANES; i++)
        lane_open(actor, &actor->lanes[i], pick_device(actor));
    for (uint64_t step = 0; step < load->steps && anydsl_get_nano_time() < load->deadline_ns &&
                            !atomic_load_explicit(&load->stopped, memory_order_relaxed);
         step++) {
        action *run = pick_action(actor);
        run(actor, pick_lane(actor));
        expect_ok(take_error());
        // Relaxed, so that ThreadSanitizer sees no order here that would hide a race.
        atomic_fetch_add_explicit(&load->steps_made, 1, memory_order_relaxed);
    }
    for (int i = 0; i < LANES; i++) {
        verify(actor, &actor->lanes[i]);
        lane_close(&actor->lanes[i]);
    }
    expect_ok(take_error());
    return NULL;
}

uint32_t load_list_devices(bool all_platforms, int32_t devices[MAX_DEVICES])
{
    uint32_t count = 0;
    for (int32_t platform = 0; platform <= (all_platforms ? ANYDSL_HSA : ANYDSL_HOST); platform++) {
        const int32_t listed = anydsl_device_count(platform);
        for (int32_t index = 0, taken = 0; index < listed && taken < DEVICES_PER_PLATFORM;
             index++) {
            uint64_t bytes = 0;
            const int32_t dev = ANYDSL_DEVICE(platform, index);
            if (anydsl_get_device_limit(dev, ANYDSL_LIMIT_MEMORY_BYTES, &bytes) == ANYDSL_OK) {
                devices[count++] = dev;
                taken++;
            }
        }
    }
    return count;
}

struct load *load_start(uint64_t seed, bool all_platforms, uint64_t steps, double seconds)
{
    latest_seed = seed;
    capture_errors();
    struct load *load = calloc(1, sizeof *load);
    expect(load);
    load->device_count = load_list_devices(all_platforms, load->devices);
    for (int i = 0; i <= ANYDSL_HSA; i++)
        pthread_mutex_init(&load->swap_locks[i], NULL);
    register_programs(load);
    commons_open(load);
    load->steps = steps;
    load->deadline_ns = anydsl_get_nano_time() + (uint64_t)(seconds * 1e9);
    for (int i = 0; i < LOAD_THREADS; i++) {
        struct actor *actor = &load->actors[i];
        actor->load = load;
        actor->random = seed * LOAD_THREADS + i;
        expect(pthread_create(&actor->thread, NULL, act, actor) == 0);
    }
    return load;
}

void load_stop(struct load *load)
{
    load->stopped = true;
}

void load_await_steps(const struct load *load, uint64_t steps)
{
    while (load->steps_made < steps)
        sleep_ms(1);
}

uint64_t load_finish(struct load *load)
{
    for (int i = 0; i < LOAD_THREADS; i++)
        pthread_join(load->actors[i].thread, NULL);
    commons_close(load);
    for (uint32_t i = 0; i < load->device_count; i++)
        synchronize_device(load->devices[i]);
    expect(load->callbacks_owed == 0 && load->handles_owed == 0);
    const uint64_t steps = load->steps_made;
    free(load);
    return steps;
}

// Actions on sequences, registered files, artifacts and benchmarks.
#include "hardening/stress/load.h"

#include <stdio.h>

enum { VARIANTS = 2, NAME_BYTES = 32, TEXT_BYTES = 512 };

/// Variant i stores i. Set before the first load of a platform, and then only read.
static struct program {
    char swapped[NAME_BYTES]; // The name whose meaning changes.
    char names[VARIANTS][NAME_BYTES], texts[VARIANTS][TEXT_BYTES];
} programs[ANYDSL_HSA + 1];

static void register_text(const char *name, const char *text)
{
    expect_ok(anydsl_register_file(name, text, strlen(text)));
}

void register_programs(const struct load *load)
{
    for (uint32_t i = 0; i < load->device_count; i++) {
        const int32_t dev = load->devices[i];
        struct program *program = &programs[platform_of(dev)];
        if (program->swapped[0])
            continue;
        for (int j = 0; j < VARIANTS; j++) {
            snprintf(program->names[j], NAME_BYTES, "variant-%d.%s", j, kernel_extension(dev));
            snprintf(program->texts[j], TEXT_BYTES, "%s",
                     storing_kernel(dev, "store", j ? "1" : "0"));
            register_text(program->names[j], program->texts[j]);
        }
        snprintf(program->swapped, NAME_BYTES, "swapped.%s", kernel_extension(dev));
        register_text(program->swapped, program->texts[0]);
    }
}

/// Launches the file's kernel on the lane, and gives what it stored.
static uint32_t run_variant(struct lane *lane, const char *file)
{
    struct call call;
    call_init_single(&call, file, "store");
    call_add_pointer(&call, lane->buffer);
    expect_ok(anydsl_enqueue_launch(lane->stream, &call.launch));
    anydsl_copy(lane->stream, lane->buffer, 0, ANYDSL_HOST, lane->expected, 0, sizeof(uint32_t));
    return lane->expected[0];
}

static anydsl_artifact_t *compile_variant(int32_t dev, uint32_t variant)
{
    anydsl_artifact_t *artifact = NULL;
    expect_ok(
        anydsl_create_artifact(dev, programs[platform_of(dev)].names[variant], NULL, &artifact));
    return artifact;
}

/// One thread at a time changes what the name means, and must see just that. The others launch
/// from it meanwhile.
void swap_program(struct actor *actor, struct lane *lane)
{
    const struct program *program = &programs[platform_of(lane->dev)];
    pthread_mutex_t *lock = &actor->load->swap_locks[platform_of(lane->dev)];
    const uint32_t variant = pick(actor, VARIANTS), way = pick(actor, 4);
    if (way > 1 || pthread_mutex_trylock(lock) != 0) {
        expect(run_variant(lane, program->swapped) < VARIANTS);
        return;
    }
    if (way == 0) {
        register_text(program->swapped, program->texts[variant]);
    } else {
        anydsl_artifact_t *artifact = compile_variant(lane->dev, variant);
        expect_ok(anydsl_load_artifact(lane->stream, artifact, program->swapped));
        free(artifact);
    }
    expect(run_variant(lane, program->swapped) == variant);
    pthread_mutex_unlock(lock);
}

/// Threads and forked children replace each other's files, in the current directory.
void save_program(struct actor *actor, struct lane *lane)
{
    (void)actor;
    char path[NAME_BYTES];
    snprintf(path, sizeof path, "saved-%d", lane->dev);
    anydsl_artifact_t *artifact = compile_variant(lane->dev, 1);
    expect_ok(anydsl_save_artifact(artifact, path));
    free(artifact);
    expect(run_variant(lane, path) == 1);
    anydsl_cache_stats_t stats;
    expect_ok(anydsl_get_cache_stats(&stats));
    expect_ok(anydsl_trim_cache(stats.limit_bytes));
}

/// Only pairs are fused, since each length of a group has a wrapper to be compiled.
void replay_sequence(struct actor *actor, struct lane *lane)
{
    enum { MAX_LAUNCHES = 4 };
    const anydsl_access_t access = {.arg = 0, .mode = ANYDSL_READ | ANYDSL_WRITE};
    const bool fusable = pick(actor, 2);
    const uint32_t count = fusable ? 2 : 1 + pick(actor, MAX_LAUNCHES);
    struct call calls[MAX_LAUNCHES];
    anydsl_sequence_t sequence = 0;
    expect_ok(anydsl_create_sequence(lane->dev, &sequence));
    for (uint32_t i = 0; i < count; i++) {
        lane_prepare(actor, lane, &calls[i]);
        expect_ok(
            anydsl_append_launch(sequence, &calls[i].launch, ANYDSL_K_PARALLEL, &access, fusable));
    }
    for (uint32_t replays = pick(actor, 4); replays > 0; replays--) {
        const uint32_t updated = pick(actor, count);
        lane_prepare(actor, lane, &calls[updated]);
        for (uint32_t i = 0; i < calls[updated].launch.args.count; i++)
            expect_ok(anydsl_set_sequence_argument(sequence, updated, i, calls[updated].data[i]));
        expect_ok(anydsl_enqueue_sequence(lane->stream, sequence));
        for (uint32_t i = 0; i < count; i++)
            lane_apply(lane, &calls[i]);
    }
    uint32_t group = 0;
    const char *why_split = NULL;
    expect_ok(anydsl_explain_sequence(sequence, count - 1, &group, &why_split));
    expect(group == (why_split ? count - 1 : 0) && (fusable || why_split));
    expect_ok(anydsl_destroy_sequence(sequence));
}

static int32_t count_run(void *runs, uint32_t run, uint64_t ns)
{
    (void)ns;
    return run != (*(uint32_t *)runs)++;
}

void benchmark_launch(struct actor *actor, struct lane *lane)
{
    const anydsl_benchmark_options_t options = {.iterations = 2};
    anydsl_timing_t timing;
    struct call call;
    lane_prepare(actor, lane, &call);
    uint32_t runs = 0;
    expect_ok(pick(actor, 2)
                  ? anydsl_benchmark_kernel(lane->stream, &call.launch, &options, &timing)
                  : anydsl_observe_benchmark(lane->stream, &call.launch, &options, count_run, &runs,
                                             &timing));
    expect(timing.iterations == options.iterations && timing.min_ns <= timing.max_ns);
    for (uint32_t run = 0; run <= options.iterations; run++)
        lane_apply(lane, &call);
}

#include "features/fusion/trial.h"

#include "base/name_index.h"
#include "core/life/open.h"
#include "core/module/module.h"
#include "core/stream/stream.h"
#include "os/clock.h"
#include "sched/parallel.h"

// A round has one sample of each form. The first is often cold, and any may be disturbed.
enum { FEWEST_ROUNDS = 4, MOST_ROUNDS = 12 };

// A program that queues all its steps at once would otherwise have chosen every form before the
// first time is known. It is limited, since the stream may be waiting for that very thread.
#define PATIENCE_NS (2 * NS_PER_S)
#define ENTRY_FORMAT "fusion-times"

struct sample {
    bool is_queued;
    struct mark *start, *end; // NULL if it was lost.
};

struct trial {
    struct trials *all;
    struct trial *next;
    struct cache_key key;

    struct work_lock lock; // Guards the rest.
    struct trial_state state;
    bool may_remember;
    uint64_t second_ns[2]; // The second best, apart and fused, or 0.
    uint32_t begun, read;  // Samples.
    struct sample samples[2 * MOST_ROUNDS];
};

struct trials {
    struct trial *first;
    struct name_index *by_key;
    _Atomic uint64_t waited_ns;
};

// ---- What the times hold for --------------------------------------------------------------------

/// False if the kernel's code has no name that holds in another process.
static bool identify_kernel(const struct kernel *kernel, struct text *identity)
{
    const struct source *source = module_source(kernel->module);
    if (!source->has_key) {
        text_append(identity, (const void *)&kernel, sizeof(void *));
        return false;
    }
    const char *inputs = source->inputs ? source->inputs : "";
    text_append(identity, &source->key, sizeof source->key);
    text_append(identity, inputs, strlen(inputs) + 1);
    text_append(identity, kernel->name, strlen(kernel->name) + 1);
    return true;
}

static anydsl_status_t identify(struct device *device, struct stage *const *stages, uint32_t count,
                                struct cache_key *key, bool *may_remember)
{
    const struct device_info *info = NULL;
    TRY(id_describe(device->id, &info));
    struct text identity = {0};
    uint64_t bytes[2] = {0};
    text_printf(&identity, ENTRY_FORMAT " %d\n%s\n%s\n%u\n", ANYDSL_RUNTIME_VERSION, info->name,
                info->driver, device->platform->uses_host_memory ? parallel_thread_count() : 0);
    text_append(&identity, stages[0]->pattern.grid, sizeof stages[0]->pattern.grid);
    text_append(&identity, stages[0]->pattern.block, sizeof stages[0]->pattern.block);
    *may_remember = true;
    for (uint32_t i = 0; i < count; i++) {
        if (i == 0 || stage_kernel(stages[i]) != stage_kernel(stages[i - 1]))
            *may_remember &= identify_kernel(stage_kernel(stages[i]), &identity);
        else
            text_append(&identity, "=", 1);
        // What fusion gains depends on how much the stages share, but not on where that lies.
        const struct pattern *pattern = &stages[i]->pattern;
        bytes[0] += pattern_shared_bytes(pattern, pattern);
        bytes[1] += i > 0 ? pattern_shared_bytes(&stages[i - 1]->pattern, pattern) : 0;
    }
    text_append(&identity, bytes, sizeof bytes);
    const anydsl_status_t status = text_status(&identity);
    if (status == ANYDSL_OK)
        *key = cache_key_of(&identity);
    text_free(&identity);
    return status;
}

// ---- The verdict --------------------------------------------------------------------------------

/// A tie goes to the fused form, which costs the program's thread less.
static enum verdict favour(const struct trial_state *state)
{
    return state->fused_ns > state->apart_ns + state->apart_ns / 50 ? VERDICT_APART : VERDICT_FUSED;
}

static void recall(struct trial *trial)
{
    struct text file = {0};
    struct container entry;
    uint64_t times[2];
    if (cache_find(&trial->key, &file, &entry) && entry.size == sizeof times) {
        memcpy(times, entry.data, sizeof times);
        trial->state = (struct trial_state){.fused_ns = times[0], .apart_ns = times[1]};
        trial->state.verdict = favour(&trial->state);
    }
    text_free(&file);
}

/// The closer or noisier the times are, the more rounds it takes. Without noise, 15% decides after
/// four. Noise is how far the slower form's two best times lie apart.
static void judge(struct trial *trial)
{
    struct trial_state *state = &trial->state;
    const uint32_t rounds = trial->read / 2;
    uint64_t times[] = {state->fused_ns, state->apart_ns};
    const uint64_t least = min_u64(times[0], times[1]);
    const uint64_t most = max_u64(times[0], times[1]);
    const uint64_t noise = trial->second_ns[most == state->fused_ns] - most;
    const bool is_clear = least > 0 && (most - least) / 2 > noise &&
                          (most - least - 2 * noise) * rounds * 5 > least * 3;
    if (!is_clear && rounds < MOST_ROUNDS)
        return;
    state->verdict = least > 0 ? favour(state) : VERDICT_FUSED;
    if (trial->may_remember)
        cache_store(&trial->key, "", "", ENTRY_FORMAT, "",
                    &(struct text){.data = (char *)times, .size = sizeof times});
}

/// Apart, fused, fused, apart and so on, so that neither form always follows the other.
static bool is_fused(uint32_t sample)
{
    return (sample + 1) / 2 % 2 == 1;
}

/// Whether no further sample is begun until those so far are read.
static bool is_due(const struct trial *trial)
{
    return trial->begun >= 2 * FEWEST_ROUNDS && trial->begun % 2 == 0;
}

static void add_time(struct trial *trial, bool was_fused, uint64_t ns)
{
    uint64_t *best = was_fused ? &trial->state.fused_ns : &trial->state.apart_ns;
    uint64_t *second = &trial->second_ns[was_fused];
    if (*best == 0 || ns < *best) {
        *second = *best;
        *best = ns;
    } else if (*second == 0 || ns < *second) {
        *second = ns;
    }
}

/// Needs the lock.
static void collect(struct trial *trial)
{
    while (trial->read < trial->begun) {
        struct sample *sample = &trial->samples[trial->read];
        if (!sample->is_queued ||
            (sample->end && !(mark_poll(sample->end) && mark_poll(sample->start))))
            return;
        int64_t ns = 0;
        const bool was_fused = is_fused(trial->read++);
        if (!sample->end || mark_failure(sample->start) || mark_failure(sample->end) ||
            mark_elapsed(sample->start, sample->end, &ns) != ANYDSL_OK || ns <= 0)
            trial->may_remember = false;
        else
            add_time(trial, was_fused, (uint64_t)ns);
        mark_release(sample->start);
        mark_release(sample->end);
        if (trial->read == trial->begun && is_due(trial))
            judge(trial);
    }
}

struct trial_state trial_read(struct trial *trial)
{
    work_lock(&trial->lock);
    collect(trial);
    const struct trial_state state = trial->state;
    work_unlock(&trial->lock);
    return state;
}

// ---- Taking turns -------------------------------------------------------------------------------

/// Needs the lock, and drops it meanwhile.
static void wait_for_samples(struct trial *trial)
{
    const uint64_t waited_ns = trial->all->waited_ns;
    struct mark *last = trial->samples[trial->begun - 1].end;
    if (!last || served_stream() || waited_ns >= PATIENCE_NS)
        return;
    mark_retain(last);
    work_unlock(&trial->lock);
    const uint64_t start_ns = clock_ns();
    mark_wait(last, start_ns + PATIENCE_NS - waited_ns);
    trial->all->waited_ns += clock_ns() - start_ns;
    mark_release(last);
    work_lock(&trial->lock);
    collect(trial);
}

static void add_sample(struct trial *trial, uint32_t index, struct mark *start, struct mark *end)
{
    work_lock(&trial->lock);
    trial->samples[index] = (struct sample){true, start, end};
    work_unlock(&trial->lock);
}

static bool awaits_samples(const struct trial *trial)
{
    return is_due(trial) && trial->read < trial->begun;
}

struct turn trial_begin(struct trial *trial, struct stream *stream, int32_t id)
{
    work_lock(&trial->lock);
    collect(trial);
    if (awaits_samples(trial))
        wait_for_samples(trial);
    const struct trial_state state = trial->state;
    const bool is_timed = state.verdict == VERDICT_OPEN && !awaits_samples(trial);
    struct turn turn = {.is_fused = state.verdict == VERDICT_FUSED, .sample = trial->begun};
    if (is_timed) {
        turn.is_fused = is_fused(trial->begun++);
        // The marks of a trace add to the time of each launch.
        trial->may_remember &= !stream_observer(stream);
    } else if (state.verdict == VERDICT_OPEN) {
        turn.is_fused = state.fused_ns > 0 && favour(&state) == VERDICT_FUSED;
    }
    work_unlock(&trial->lock);
    if (is_timed && stream_mark(stream, id, &turn.start) != ANYDSL_OK)
        add_sample(trial, turn.sample, NULL, NULL);
    return turn;
}

void trial_end(struct trial *trial, const struct turn *turn, struct stream *stream, int32_t id,
               bool was_queued)
{
    struct mark *end = NULL;
    if (!turn->start)
        return;
    if (was_queued)
        stream_mark(stream, id, &end);
    add_sample(trial, turn->sample, turn->start, end);
}

// ---- The trials of a sequence -------------------------------------------------------------------

struct trials *trials_create(void)
{
    return calloc(1, sizeof(struct trials));
}

void trials_free(struct trials *trials)
{
    if (!trials)
        return;
    name_index_free(trials->by_key);
    for (struct trial *trial = trials->first, *next = NULL; trial; trial = next) {
        next = trial->next;
        trial_read(trial);
        for (uint32_t i = trial->read; i < trial->begun; i++) {
            mark_release(trial->samples[i].start);
            mark_release(trial->samples[i].end);
        }
        free(trial);
    }
    free(trials);
}

anydsl_status_t trial_find(struct trials *trials, struct device *device,
                           struct stage *const *stages, uint32_t count, struct trial **result)
{
    struct cache_key key;
    bool may_remember = false;
    TRY(identify(device, stages, count, &key, &may_remember));
    *result = name_index_find(trials->by_key, &key, sizeof key);
    if (*result)
        return ANYDSL_OK;
    struct trial *trial = malloc(sizeof *trial);
    if (!trial)
        return fail_memory();
    *trial = (struct trial){
        .all = trials, .next = trials->first, .key = key, .may_remember = may_remember};
    trials->first = *result = trial;
    if (may_remember)
        recall(trial);
    return name_index_add(&trials->by_key, &trial->key, sizeof key, trial);
}

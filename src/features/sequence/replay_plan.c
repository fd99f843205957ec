#include "features/sequence/replay_plan.h"

#include "base/intern.h"
#include "core/life/open.h"
#include "core/stream/stream.h"
#include "core/work/copy.h"
#include "features/fusion/fusion.h"
#include "os/clock.h"
#include "platforms/copy.h"

#include <inttypes.h>

/// What became of one launch.
struct placement {
    uint32_t group, step;
    size_t why_split;    // Where it starts in the plan's `reasons`, or 0 for none.
    size_t first_use;    // In the plan's `uses`.
    struct trial *trial; // Of the launches that it may be fused with, or NULL.
};

/// What is queued as one command: a copy, a launch, or a group of launches.
struct step {
    const struct copy_request *copy;
    uint32_t first, end;     // The launches.
    struct recording *fused; // If there are several.
    uint32_t node;           // In the graph.
};

struct replay_plan {
    atomic_uint references;
    atomic_bool has_open_trial;
    struct contents contents;     // With arrays of its own.
    struct placement *placements; // One for each launch, and one whose `first_use` ends theirs.
    struct text reasons;          // Each follows a NUL.
    struct step *steps;
    uint32_t step_count, group_count;
    struct buffer_use *uses; // Of the launches in their order, and then of the copies.
    size_t use_count;
    void *graph; // The platform's, of all steps, or NULL.
    bool had_released_buffer;
};

static struct buffer_uses uses_of(const struct replay_plan *plan, uint32_t first, uint32_t end)
{
    const size_t start = plan->placements[first].first_use;
    return (struct buffer_uses){plan->uses + start, plan->placements[end].first_use - start};
}

static struct buffer_uses all_uses(const struct replay_plan *plan)
{
    return (struct buffer_uses){plan->uses, plan->use_count};
}

/// NULL for a copy, and for an empty grid.
static const struct recording *recording_of(const struct replay_plan *plan, const struct step *step)
{
    return step->fused || step->copy ? step->fused : plan->contents.stages[step->first]->recording;
}

static struct trial *trial_of(const struct replay_plan *plan, const struct step *step)
{
    return step->fused ? plan->placements[step->first].trial : NULL;
}

// ---- Grouping -----------------------------------------------------------------------------------

/// After any other failure, the launches run unfused and its message says why.
static bool is_fatal(anydsl_status_t status)
{
    return status == ANYDSL_OUT_OF_MEMORY || status == ANYDSL_DEVICE_LOST;
}

/// Keeps this thread's message.
static anydsl_status_t add_reason(struct replay_plan *plan, size_t *start)
{
    text_append(&plan->reasons, "", 1);
    *start = plan->reasons.size;
    text_append_string(&plan->reasons, error_message());
    return text_status(&plan->reasons);
}

/// `fused` is NULL for a single launch.
static void add_group(struct replay_plan *plan, uint32_t first, uint32_t end,
                      struct recording *fused)
{
    for (uint32_t i = first; i < end; i++) {
        plan->placements[i].group = plan->group_count;
        plan->placements[i].step = plan->step_count;
    }
    plan->group_count++;
    plan->steps[plan->step_count++] = (struct step){.first = first, .end = end, .fused = fused};
}

/// Fails for launches that have proved faster apart.
static anydsl_status_t put_on_trial(struct replay_plan *plan, uint32_t first, uint32_t end)
{
    const struct contents *contents = &plan->contents;
    struct trial *trial = NULL;
    TRY(trial_find(contents->trials, contents->device, contents->stages + first, end - first,
                   &trial));
    for (uint32_t i = first; i < end; i++)
        plan->placements[i].trial = trial;
    const struct trial_state state = trial_read(trial);
    if (state.verdict == VERDICT_OPEN)
        plan->has_open_trial = true;
    if (state.verdict != VERDICT_APART)
        return ANYDSL_OK;
    return fail(ANYDSL_UNSUPPORTED,
                "launches %u to %u are slower fused: they took %" PRIu64
                ".%03u us fused and %" PRIu64 ".%03u us unfused",
                first, end - 1, state.fused_ns / NS_PER_US, (unsigned)(state.fused_ns % NS_PER_US),
                state.apart_ns / NS_PER_US, (unsigned)(state.apart_ns % NS_PER_US));
}

static anydsl_status_t fuse(struct replay_plan *plan, uint32_t first, uint32_t end,
                            struct recording **fused)
{
    const struct contents *contents = &plan->contents;
    if (contents->fusion == FUSION_IF_FASTER)
        TRY(put_on_trial(plan, first, end));
    const anydsl_status_t status =
        fusion_fuse(contents->device, contents->stages + first, end - first, fused);
    if (status == ANYDSL_OK || is_fatal(status))
        return status;
    return fail(status, "the fused kernel of launches %u to %u %s: %s", first, end - 1,
                status == ANYDSL_UNSUPPORTED ? "cannot be made" : "failed to build",
                error_message());
}

/// Makes one group of launches that may be fused or, if that fails, a group of each.
static anydsl_status_t add_launches(struct replay_plan *plan, uint32_t first, uint32_t end)
{
    struct recording *fused = NULL;
    const anydsl_status_t status = end - first > 1 ? fuse(plan, first, end, &fused) : ANYDSL_OK;
    if (status == ANYDSL_OK && end > first)
        add_group(plan, first, end, fused);
    if (status == ANYDSL_OK || is_fatal(status))
        return status;
    size_t reason = 0;
    TRY(add_reason(plan, &reason));
    for (uint32_t i = first; i < end; i++) {
        add_group(plan, i, i + 1, NULL);
        if (!plan->placements[i].why_split)
            plan->placements[i].why_split = reason;
    }
    return ANYDSL_OK;
}

static bool copy_precedes(const struct contents *contents, uint32_t copy, uint32_t launch)
{
    return copy < contents->copy_count && contents->copies[copy].launches_before == launch;
}

static anydsl_status_t add_steps(struct replay_plan *plan, struct grouper *grouper)
{
    const struct contents *contents = &plan->contents;
    for (uint32_t i = 0, first = 0, copy = 0; i <= contents->stage_count; i++) {
        if (i < contents->stage_count) {
            const char *why_split = NULL;
            if (contents->fusion == FUSION_OFF)
                why_split = "fusion is turned off by ANYDSL_FUSION";
            else if (i > 0 && copy_precedes(contents, copy, i))
                why_split = "a copy or a fill comes before it";
            const anydsl_status_t status = grouper_next(grouper, why_split);
            if (status == ANYDSL_OK && i > 0)
                continue;
            if (status != ANYDSL_OK)
                TRY(is_fatal(status) ? status : add_reason(plan, &plan->placements[i].why_split));
        }
        TRY(add_launches(plan, first, i));
        first = i;
        while (copy_precedes(contents, copy, i))
            plan->steps[plan->step_count++] =
                (struct step){.copy = &contents->copies[copy++].request};
    }
    return ANYDSL_OK;
}

// ---- Making a plan ------------------------------------------------------------------------------

static void note_uses(struct replay_plan *plan, uint32_t launch)
{
    const struct buffer_uses uses = stage_uses(plan->contents.stages[launch]);
    struct buffer_use *to = plan->uses + plan->placements[launch].first_use;
    for (size_t i = 0; i < uses.count; i++) {
        to[i] = uses.items[i];
        to[i].launch = launch;
    }
}

/// Fills a plan's arrays, once it has them all.
static void take_contents(struct replay_plan *plan, const struct contents *contents)
{
    struct contents *own = &plan->contents;
    for (; own->stage_count < contents->stage_count; own->stage_count++) {
        const uint32_t i = own->stage_count;
        own->stages[i] = stage_retain(contents->stages[i]);
        note_uses(plan, i);
        plan->use_count += stage_uses(own->stages[i]).count;
        plan->placements[i + 1].first_use = plan->use_count;
    }
    for (; own->copy_count < contents->copy_count; own->copy_count++) {
        const uint32_t i = own->copy_count;
        own->copies[i] = contents->copies[i];
        const struct location ends[] = {own->copies[i].request.from, own->copies[i].request.to};
        for (size_t j = 0; j < COUNT_OF(ends); j++)
            if (ends[j].size > 0)
                plan->uses[plan->use_count++] = buffer_use_of(&ends[j], i, USE_BY_COPY);
    }
}

/// Numbers the steps that do something, and describes each. 0 if one is not the driver's alone.
static uint32_t list_nodes(struct replay_plan *plan, struct graph_node *nodes)
{
    uint32_t count = 0;
    for (struct step *step = plan->steps; step < plan->steps + plan->step_count; step++) {
        step->node = count;
        if (recording_of(plan, step)) {
            nodes[count++].launch = recording_launch(recording_of(plan, step));
        } else if (step->copy && copy_bytes(&step->copy->transfer.copy) > 0) {
            nodes[count].copy = copy_for_queue(step->copy, plan->contents.device);
            if (!nodes[count++].copy)
                return 0;
        }
    }
    return count;
}

/// Where the driver refuses the graph, the steps are queued one by one.
static anydsl_status_t add_graph(struct replay_plan *plan)
{
    struct device *device = plan->contents.device;
    if (!device->platform->graph_build)
        return ANYDSL_OK;
    plan->had_released_buffer = buffer_uses_check(all_uses(plan)) != ANYDSL_OK;
    struct graph_node *nodes = calloc(plan->step_count + 1, sizeof *nodes);
    if (!nodes)
        return fail_memory();
    const uint32_t count = plan->had_released_buffer ? 0 : list_nodes(plan, nodes);
    // A single launch costs less than a graph of it.
    const anydsl_status_t status =
        count > 1 ? device->platform->graph_build(device->native, nodes, count, &plan->graph)
                  : ANYDSL_OK;
    free(nodes);
    return status == ANYDSL_DEVICE_LOST ? device_lose(device) : ANYDSL_OK;
}

static void free_plan(struct replay_plan *plan)
{
    const struct device *device = plan->contents.device;
    if (plan->graph && !device->inherited)
        device->platform->graph_drop(device->native, plan->graph);
    for (uint32_t i = 0; i < plan->step_count; i++)
        recording_free(plan->steps[i].fused);
    for (uint32_t i = 0; i < plan->contents.stage_count; i++)
        stage_release(plan->contents.stages[i]);
    free(plan->contents.stages);
    free(plan->contents.copies);
    free(plan->placements);
    text_free(&plan->reasons);
    free(plan->steps);
    free(plan->uses);
    free(plan);
}

static anydsl_status_t fill(struct replay_plan *plan, const struct contents *contents)
{
    struct contents *own = &plan->contents;
    size_t use_count = 2 * (size_t)contents->copy_count;
    for (uint32_t i = 0; i < contents->stage_count; i++)
        use_count += stage_uses(contents->stages[i]).count;
    own->stages = calloc(contents->stage_count + 1, sizeof *own->stages);
    own->copies = calloc(contents->copy_count + 1, sizeof *own->copies);
    plan->placements = calloc(contents->stage_count + 1, sizeof *plan->placements);
    plan->steps = calloc(contents->stage_count + contents->copy_count + 1, sizeof *plan->steps);
    plan->uses = calloc(use_count + 1, sizeof *plan->uses);
    if (!own->stages || !own->copies || !plan->placements || !plan->steps || !plan->uses)
        return fail_memory();
    take_contents(plan, contents);
    struct grouper *grouper = grouper_create(own->device, own->stages);
    const anydsl_status_t status = grouper ? add_steps(plan, grouper) : fail_memory();
    grouper_free(grouper);
    return status == ANYDSL_OK ? add_graph(plan) : status;
}

anydsl_status_t replay_plan_create(const struct contents *contents, struct replay_plan **result)
{
    struct replay_plan *plan = malloc(sizeof *plan);
    if (!plan)
        return fail_memory();
    *plan = (struct replay_plan){.references = 1,
                                 .contents = {.device = contents->device,
                                              .fusion = contents->fusion,
                                              .trials = contents->trials}};
    const anydsl_status_t status = fill(plan, contents);
    if (status == ANYDSL_OK)
        *result = plan;
    else
        free_plan(plan);
    return status;
}

struct replay_plan *replay_plan_retain(struct replay_plan *plan)
{
    plan->references++;
    return plan;
}

void replay_plan_release(struct replay_plan *plan)
{
    if (plan && --plan->references == 0)
        free_plan(plan);
}

// ---- Following updates --------------------------------------------------------------------------

/// Whether a launch with other arguments leaves the groups as they are. Only its own group, the one
/// before it and the launch after it have any say.
static bool stays_in_place(const struct replay_plan *plan, struct stage *const *stages,
                           uint32_t launch)
{
    struct stage *const *old = plan->contents.stages;
    const struct step *step = &plan->steps[plan->placements[launch].step];
    const uint32_t first = step > plan->steps && !step[-1].copy ? step[-1].first : step->first;
    const uint32_t end = (uint32_t)min_u64(step->end + 1, plan->contents.stage_count);
    return stage_uses(old[launch]).count == stage_uses(stages[launch]).count &&
           grouper_would_agree(old + first, stages + first, end - first, launch - first);
}

static bool update_step(struct replay_plan *plan, struct step *step, struct stage *const *stages)
{
    struct stage **own = plan->contents.stages;
    for (uint32_t i = step->first; i < step->end; i++) {
        stage_retain(stages[i]);
        stage_release(own[i]);
        own[i] = stages[i];
        note_uses(plan, i);
    }
    if (step->fused && !fusion_update(own + step->first, step->end - step->first, &step->fused))
        return false;
    const struct device *device = plan->contents.device;
    const struct recording *recording = recording_of(plan, step);
    return !plan->graph || !recording ||
           device->platform->graph_update(device->native, plan->graph, step->node,
                                          recording_launch(recording)) == ANYDSL_OK;
}

static bool follow_updates(struct replay_plan *plan, struct stage *const *stages)
{
    struct stage *const *own = plan->contents.stages;
    const uint32_t count = plan->contents.stage_count;
    if (plan->references > 1 || plan->had_released_buffer)
        return false;
    // All updates are judged together: half of a swap of two buffers may well be illegal.
    for (uint32_t i = 0; i < count; i++)
        if (own[i] != stages[i] && !stays_in_place(plan, stages, i))
            return false;
    for (uint32_t i = 0; i < count; i++)
        if (own[i] != stages[i] &&
            !update_step(plan, &plan->steps[plan->placements[i].step], stages))
            return false;
    return true;
}

bool replay_plan_refresh(struct replay_plan *plan, const struct contents *contents,
                         bool has_updates)
{
    if (has_updates && !follow_updates(plan, contents->stages))
        return false;
    bool has_open_trial = false;
    for (uint32_t i = 0; plan->has_open_trial && i < plan->step_count; i++) {
        struct trial *trial = trial_of(plan, &plan->steps[i]);
        const enum verdict verdict = trial ? trial_read(trial).verdict : VERDICT_FUSED;
        if (verdict == VERDICT_APART)
            return false;
        has_open_trial |= verdict == VERDICT_OPEN;
    }
    if (plan->has_open_trial && !has_open_trial)
        plan->has_open_trial = false;
    return true;
}

// ---- Replaying ----------------------------------------------------------------------------------

static anydsl_status_t enqueue_step(const struct replay_plan *plan, const struct step *step,
                                    struct stream *stream, int32_t id)
{
    const struct recording *recording = recording_of(plan, step);
    if (recording)
        return recording_replay(recording, uses_of(plan, step->first, step->end), stream, id);
    return step->copy ? copy_enqueue(step->copy, id) : ANYDSL_OK;
}

static anydsl_status_t enqueue_on_trial(const struct replay_plan *plan, const struct step *step,
                                        struct stream *stream, int32_t id)
{
    struct trial *trial = trial_of(plan, step);
    const struct turn turn = trial_begin(trial, stream, id);
    anydsl_status_t status = turn.is_fused ? enqueue_step(plan, step, stream, id) : ANYDSL_OK;
    for (uint32_t i = step->first; !turn.is_fused && i < step->end && status == ANYDSL_OK; i++)
        status = enqueue_step(plan, &(struct step){.first = i, .end = i + 1}, stream, id);
    trial_end(trial, &turn, stream, id, status == ANYDSL_OK);
    return status;
}

/// A copy waits for the stream at its other end, which must exist and take commands.
static anydsl_status_t check_other_ends(const struct contents *contents)
{
    for (uint32_t i = 0; i < contents->copy_count; i++) {
        const struct copy_request *copy = &contents->copies[i].request;
        struct stream *other = NULL;
        anydsl_status_t status =
            copy->other_id == copy->id ? ANYDSL_OK : stream_get(copy->other_id, &other);
        if (status == ANYDSL_OK && other)
            status = stream_check_not_captured(other);
        if (status != ANYDSL_OK)
            return fail(status, "copy or fill %u: %s", i, error_message());
    }
    return ANYDSL_OK;
}

static anydsl_status_t enqueue_graph(const struct replay_plan *plan, struct stream *stream,
                                     int32_t id, bool *queued)
{
    for (uint32_t i = 0; i < plan->contents.copy_count; i++)
        TRY(copy_await_other_end(&plan->contents.copies[i].request, id));
    return recording_replay_graph(plan->graph, all_uses(plan), stream, id, queued);
}

anydsl_status_t replay_plan_enqueue(const struct replay_plan *plan, struct stream *stream,
                                    int32_t id, bool may_time)
{
    // All is checked first, so that a released buffer queues no part of the sequence.
    TRY(check_other_ends(&plan->contents));
    const bool times = may_time && plan->has_open_trial;
    bool queued = false;
    TRY(plan->graph && !times ? enqueue_graph(plan, stream, id, &queued)
                              : buffer_uses_check(all_uses(plan)));
    for (const struct step *step = plan->steps; step < plan->steps + plan->step_count && !queued;
         step++)
        TRY(times && trial_of(plan, step) ? enqueue_on_trial(plan, step, stream, id)
                                          : enqueue_step(plan, step, stream, id));
    return ANYDSL_OK;
}

anydsl_status_t replay_plan_explain(const struct replay_plan *plan, uint32_t launch,
                                    uint32_t *group, const char **why_split)
{
    const struct placement *placement = &plan->placements[launch];
    if (group)
        *group = placement->group;
    if (!why_split)
        return ANYDSL_OK;
    *why_split = placement->why_split ? intern(plan->reasons.data + placement->why_split) : NULL;
    return placement->why_split && !*why_split ? fail_memory() : ANYDSL_OK;
}

struct trial_state replay_plan_times(const struct replay_plan *plan, uint32_t launch)
{
    struct trial *trial = plan->placements[launch].trial;
    return trial ? trial_read(trial) : (struct trial_state){0};
}

#include "features/sequence/replay_plan.h"

#include "base/intern.h"
#include "core/device/device.h"
#include "features/fusion/fusion.h"

/// What became of one launch.
struct verdict {
    uint32_t group;
    size_t why_split; // Where it starts in the plan's `reasons`, or 0 for none.
};

/// What is queued as one launch.
struct group {
    struct recording *recording; // NULL for an empty grid.
    bool is_fused;               // Else the recording belongs to the group's one stage.
    struct buffer_uses uses;
};

struct replay_plan {
    atomic_uint references;
    struct device *device;
    uint32_t launch_count, group_count;
    struct verdict *verdicts;
    struct text reasons; // Each follows a NUL.
    struct group *groups;
    struct buffer_use *uses; // Of all groups, in their order.
    size_t use_count;
    void *graph; // The platform's, of all groups, or NULL.
};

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
static void add_group(struct replay_plan *plan, struct stage *const *stages, uint32_t first,
                      uint32_t end, struct recording *fused)
{
    const size_t first_use = plan->use_count;
    for (uint32_t i = first; i < end; i++) {
        const struct text *uses = &stages[i]->uses;
        for (size_t j = 0; j < uses->size / sizeof *plan->uses; j++) {
            plan->uses[plan->use_count] = ((const struct buffer_use *)uses->data)[j];
            plan->uses[plan->use_count++].launch = i;
        }
        plan->verdicts[i].group = plan->group_count;
    }
    plan->groups[plan->group_count++] =
        (struct group){fused ? fused : stages[first]->recording,
                       fused != NULL,
                       {plan->uses + first_use, plan->use_count - first_use}};
}

/// Makes one group of launches that may be fused or, if that fails, a group of each.
static anydsl_status_t add_fused(struct replay_plan *plan, struct stage *const *stages,
                                 uint32_t first, uint32_t end)
{
    struct recording *fused = NULL;
    const anydsl_status_t status =
        end - first > 1 ? fusion_fuse(plan->device, stages + first, end - first, &fused)
                        : ANYDSL_OK;
    if (status == ANYDSL_OK && end > first)
        add_group(plan, stages, first, end, fused);
    if (status == ANYDSL_OK || is_fatal(status))
        return status;
    size_t reason = 0;
    error_set("the fused kernel of launches %u to %u %s: %s", first, end - 1,
              status == ANYDSL_UNSUPPORTED ? "cannot be made" : "failed to build", error_message());
    TRY(add_reason(plan, &reason));
    for (uint32_t i = first; i < end; i++) {
        add_group(plan, stages, i, i + 1, NULL);
        if (!plan->verdicts[i].why_split)
            plan->verdicts[i].why_split = reason;
    }
    return ANYDSL_OK;
}

static anydsl_status_t add_groups(struct replay_plan *plan, struct stage *const *stages, bool fuse,
                                  struct grouper *grouper)
{
    uint32_t first = 0;
    for (uint32_t i = 0; i < plan->launch_count; i++) {
        const anydsl_status_t status =
            fuse ? grouper_next(grouper)
                 : fail(ANYDSL_UNSUPPORTED, "fusion is turned off by ANYDSL_FUSION");
        if (status == ANYDSL_OK)
            continue;
        TRY(is_fatal(status) ? status : add_reason(plan, &plan->verdicts[i].why_split));
        TRY(add_fused(plan, stages, first, i));
        first = i;
    }
    return add_fused(plan, stages, first, plan->launch_count);
}

/// Where the driver refuses the graph, the groups are launched one by one.
static anydsl_status_t add_graph(struct replay_plan *plan)
{
    struct device *device = plan->device;
    if (!device->platform->graph_build)
        return ANYDSL_OK;
    const struct launch **launches = calloc(plan->group_count + 1, sizeof *launches);
    if (!launches)
        return fail_memory();
    uint32_t count = 0;
    for (uint32_t i = 0; i < plan->group_count; i++)
        if (plan->groups[i].recording)
            launches[count++] = recording_launch(plan->groups[i].recording);
    // A single launch costs less than a graph of it.
    anydsl_status_t status =
        count > 1 ? device->platform->graph_build(device->native, launches, count, &plan->graph)
                  : ANYDSL_OK;
    free(launches);
    return status == ANYDSL_DEVICE_LOST ? device_lose(device) : ANYDSL_OK;
}

static void free_plan(struct replay_plan *plan)
{
    if (plan->graph && !plan->device->inherited)
        plan->device->platform->graph_drop(plan->device->native, plan->graph);
    for (uint32_t i = 0; i < plan->group_count; i++)
        if (plan->groups[i].is_fused)
            recording_free(plan->groups[i].recording);
    free(plan->verdicts);
    text_free(&plan->reasons);
    free(plan->groups);
    free(plan->uses);
    free(plan);
}

anydsl_status_t replay_plan_create(struct device *device, struct stage *const *stages,
                                   uint32_t count, bool fuse, struct replay_plan **result)
{
    struct replay_plan *plan = malloc(sizeof *plan);
    if (!plan)
        return fail_memory();
    size_t use_count = 0;
    for (uint32_t i = 0; i < count; i++)
        use_count += stages[i]->uses.size / sizeof *plan->uses;
    const size_t slots = max_u64(count, 1);
    *plan = (struct replay_plan){.references = 1,
                                 .device = device,
                                 .launch_count = count,
                                 .verdicts = calloc(slots, sizeof *plan->verdicts),
                                 .groups = calloc(slots, sizeof *plan->groups),
                                 .uses = calloc(max_u64(use_count, 1), sizeof *plan->uses)};
    struct grouper *grouper = grouper_create(device, stages);
    anydsl_status_t status = plan->verdicts && plan->groups && plan->uses && grouper
                                 ? add_groups(plan, stages, fuse, grouper)
                                 : fail_memory();
    grouper_free(grouper);
    if (status == ANYDSL_OK)
        status = add_graph(plan);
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

anydsl_status_t replay_plan_enqueue(const struct replay_plan *plan, struct stream *stream,
                                    int32_t id)
{
    // All are checked first, so that a released buffer queues no part of the sequence.
    const struct buffer_uses uses = {plan->uses, plan->use_count};
    bool queued = false;
    TRY(plan->graph ? recording_replay_graph(plan->graph, uses, stream, id, &queued)
                    : buffer_uses_check(uses));
    for (uint32_t i = 0; i < plan->group_count && !queued; i++)
        if (plan->groups[i].recording)
            TRY(recording_replay(plan->groups[i].recording, plan->groups[i].uses, stream, id));
    return ANYDSL_OK;
}

anydsl_status_t replay_plan_explain(const struct replay_plan *plan, uint32_t launch,
                                    uint32_t *group, const char **why_split)
{
    if (launch >= plan->launch_count)
        return fail(ANYDSL_INVALID_ARGUMENT, "there is no launch %u in a sequence of %u", launch,
                    plan->launch_count);
    const struct verdict *verdict = &plan->verdicts[launch];
    if (group)
        *group = verdict->group;
    if (!why_split)
        return ANYDSL_OK;
    *why_split = verdict->why_split ? intern(plan->reasons.data + verdict->why_split) : NULL;
    return verdict->why_split && !*why_split ? fail_memory() : ANYDSL_OK;
}

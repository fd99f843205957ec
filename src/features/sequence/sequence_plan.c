#include "features/sequence/sequence_plan.h"

#include "core/device/device.h"
#include "features/fusion/fusion.h"
#include "features/fusion/fusion_reason.h"
#include "features/fusion/fusion_zones.h"

struct planner {
    struct replay_plan *plan;
    struct entry *const *entries;
    const char **obstacles; // For each launch, why it joins no group, or NULL.
};

/// What the launches of a group add up to, so that a further one is not compared with each.
struct group {
    uint32_t first, end;
    struct zones zones;
    size_t parameter_bytes;
};

/// Whether a failure is no reason to go on without fusion, or without a graph.
static bool is_grave(anydsl_status_t status)
{
    return status == ANYDSL_OUT_OF_MEMORY || status == ANYDSL_DEVICE_LOST;
}

static anydsl_status_t add_reason(struct replay_plan *plan, const char *reason, size_t *start)
{
    text_append(&plan->reasons, "", 1);
    *start = plan->reasons.size;
    text_append_string(&plan->reasons, reason);
    return text_status(&plan->reasons);
}

static anydsl_status_t find_obstacle(struct planner *planner, uint32_t index,
                                     struct checked_file **files)
{
    const struct entry *entry = planner->entries[index];
    planner->obstacles[index] = entry->alone;
    if (entry->alone)
        return ANYDSL_OK;
    anydsl_status_t status = fusion_check_kernel(planner->plan->device, entry, files);
    return status == ANYDSL_OK || is_grave(status) ? status
                                                   : keep_reason(&planner->obstacles[index]);
}

/// Leaves `reason` empty if the launch after the group can join it.
static void find_split(const struct planner *planner, const struct group *group,
                       struct text *reason)
{
    const uint32_t first = group->first;
    const uint32_t index = group->end;
    const struct pattern *later = &planner->entries[index]->pattern;
    if (planner->obstacles[index]) {
        text_append_string(reason, planner->obstacles[index]);
        return;
    }
    if (planner->obstacles[first]) {
        text_printf(reason, "launch %u runs alone: %s", first, planner->obstacles[first]);
        return;
    }
    // Unless memory is in the way, the last launch stands for all: they have one shape.
    const uint32_t oldest = zones_conflict(&group->zones, later) ? first : index - 1;
    for (uint32_t i = index; i-- > oldest;) {
        const struct pattern *earlier = &planner->entries[i]->pattern;
        const struct conflict conflict = fusion_conflict(earlier, later);
        if (conflict.kind != CONFLICT_NONE) {
            fusion_describe(conflict, earlier, i, later, reason);
            return;
        }
    }
    if (index - first == MAX_STAGES)
        text_printf(reason, "the group before it is full with %d launches", MAX_STAGES);
}

/// Adds launches while they can join, and notes the reason of the first that cannot.
static anydsl_status_t grow(const struct planner *planner, struct group *group)
{
    struct replay_plan *plan = planner->plan;
    for (; group->end < plan->launch_count; group->end++) {
        struct entry *const *next = planner->entries + group->end;
        if (!planner->obstacles[group->first])
            TRY(zones_add(&group->zones, &next[-1]->pattern));
        size_t *why_split = &plan->verdicts[group->end].why_split;
        struct text reason = {0};
        find_split(planner, group, &reason);
        const bool splits = reason.size > 0;
        const anydsl_status_t status = text_status(&reason);
        if (status == ANYDSL_OK && splits)
            error_set("%s", reason.data);
        text_free(&reason);
        TRY(status);
        if (splits)
            return add_reason(plan, error_message(), why_split);
        group->parameter_bytes += fusion_parameter_bytes(plan->device, *next);
        if (group->parameter_bytes > MAX_WRAPPER_BYTES) {
            error_set("with it, the fused kernel's parameters would exceed %d bytes",
                      MAX_WRAPPER_BYTES);
            return add_reason(plan, error_message(), why_split);
        }
    }
    return ANYDSL_OK;
}

static anydsl_status_t find_end(const struct planner *planner, uint32_t first, uint32_t *end)
{
    struct group group = {.first = first, .end = first + 1};
    if (!planner->obstacles[first])
        group.parameter_bytes =
            fusion_parameter_bytes(planner->plan->device, planner->entries[first]);
    const anydsl_status_t status = grow(planner, &group);
    zones_free(&group.zones);
    *end = group.end;
    return status;
}

/// `fused` is NULL for a single launch.
static void add_step(const struct planner *planner, uint32_t first, uint32_t end,
                     struct recording *fused)
{
    struct replay_plan *plan = planner->plan;
    const size_t first_use = plan->use_count;
    for (uint32_t i = first; i < end; i++) {
        const struct text *uses = &planner->entries[i]->uses;
        for (size_t j = 0; j < uses->size / sizeof *plan->uses; j++) {
            plan->uses[plan->use_count] = ((const struct buffer_use *)uses->data)[j];
            plan->uses[plan->use_count++].launch = i;
        }
        plan->verdicts[i].group = plan->step_count;
    }
    plan->steps[plan->step_count++] =
        (struct step){fused ? fused : planner->entries[first]->recording,
                      fused != NULL,
                      {plan->uses + first_use, plan->use_count - first_use}};
}

static anydsl_status_t add_group(const struct planner *planner, uint32_t first, uint32_t end)
{
    struct replay_plan *plan = planner->plan;
    struct recording *fused = NULL;
    anydsl_status_t status =
        end - first > 1 ? fusion_fuse(plan->device, planner->entries + first, end - first, &fused)
                        : ANYDSL_OK;
    if (is_grave(status))
        return status;
    if (status == ANYDSL_OK) {
        add_step(planner, first, end, fused);
        return ANYDSL_OK;
    }
    size_t reason = 0;
    error_set("the wrapper of launches %u to %u %s: %s", first, end - 1,
              status == ANYDSL_UNSUPPORTED ? "cannot be made" : "failed to build", error_message());
    TRY(add_reason(plan, error_message(), &reason));
    for (uint32_t i = first; i < end; i++) {
        add_step(planner, i, i + 1, NULL);
        if (!plan->verdicts[i].why_split)
            plan->verdicts[i].why_split = reason;
    }
    return ANYDSL_OK;
}

static anydsl_status_t add_groups(struct planner *planner, bool fuse)
{
    struct replay_plan *plan = planner->plan;
    struct checked_file *files = NULL;
    anydsl_status_t status = ANYDSL_OK;
    for (uint32_t i = 0; i < plan->launch_count && status == ANYDSL_OK; i++) {
        if (fuse)
            status = find_obstacle(planner, i, &files);
        else
            planner->obstacles[i] = "fusion is turned off by ANYDSL_FUSION";
    }
    checked_files_free(files);
    TRY(status);
    if (planner->obstacles[0])
        TRY(add_reason(plan, planner->obstacles[0], &plan->verdicts[0].why_split));
    for (uint32_t first = 0, end = 0; first < plan->launch_count; first = end) {
        TRY(find_end(planner, first, &end));
        TRY(add_group(planner, first, end));
    }
    return ANYDSL_OK;
}

/// Where the driver refuses the graph, the steps are launched one by one.
static anydsl_status_t add_graph(struct replay_plan *plan)
{
    struct device *device = plan->device;
    if (!device->platform->graph_build)
        return ANYDSL_OK;
    const struct launch **launches = calloc(plan->step_count + 1, sizeof *launches);
    if (!launches)
        return fail_memory();
    uint32_t count = 0;
    for (uint32_t i = 0; i < plan->step_count; i++)
        if (plan->steps[i].recording)
            launches[count++] = &plan->steps[i].recording->command.launch;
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
    for (uint32_t i = 0; i < plan->step_count; i++)
        if (plan->steps[i].is_fused)
            recording_free(plan->steps[i].recording);
    free(plan->verdicts);
    text_free(&plan->reasons);
    free(plan->steps);
    free(plan->uses);
    free(plan);
}

anydsl_status_t replay_plan_create(struct device *device, struct entry *const *entries,
                                   uint32_t count, bool fuse, struct replay_plan **result)
{
    struct replay_plan *plan = malloc(sizeof *plan);
    if (!plan)
        return fail_memory();
    size_t use_count = 0;
    for (uint32_t i = 0; i < count; i++)
        use_count += entries[i]->uses.size / sizeof *plan->uses;
    const size_t slots = max_u64(count, 1);
    *plan = (struct replay_plan){.references = 1,
                                 .device = device,
                                 .launch_count = count,
                                 .verdicts = calloc(slots, sizeof *plan->verdicts),
                                 .steps = calloc(slots, sizeof *plan->steps),
                                 .uses = calloc(max_u64(use_count, 1), sizeof *plan->uses)};
    struct planner planner = {plan, entries, calloc(slots, sizeof *planner.obstacles)};
    anydsl_status_t status = plan->verdicts && plan->steps && plan->uses && planner.obstacles
                                 ? add_groups(&planner, fuse)
                                 : fail_memory();
    free(planner.obstacles);
    if (status == ANYDSL_OK)
        status = add_graph(plan);
    if (status == ANYDSL_OK)
        *result = plan;
    else
        free_plan(plan);
    return status;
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
    for (uint32_t i = 0; i < plan->step_count && !queued; i++)
        if (plan->steps[i].recording)
            TRY(recording_replay(plan->steps[i].recording, plan->steps[i].uses, stream, id));
    return ANYDSL_OK;
}

#include "targets.h"

#include "os/processor.h"

// Each runs the code of those of its kind before it.
static const struct cpu cpus[] = {
    {"x86-64", "x86_64" MACHINE_ENDING},
    {"x86-64-v2", "x86_64" MACHINE_ENDING "-982201"},
    {"x86-64-v3", "x86_64" MACHINE_ENDING "-30d83201-128-0-0-0-20"},
    {"x86-64-v4", "x86_64" MACHINE_ENDING "-30d83201-d0030128-0-0-0-20"},
    {"generic", "aarch64"},
    {0},
};

static bool is_of_own_kind(const struct cpu *cpu)
{
    char baseline[16];
    snprintf(baseline, sizeof baseline, "%.*s", (int)strcspn(cpu->target, "-"), cpu->target);
    return targets_run_here(baseline);
}

static anydsl_status_t add_target(const char *name, struct targets *targets)
{
    char *gpu = text_starts_with(name, "sm_") || text_starts_with(name, "compute_") ? targets->cuda
                : text_starts_with(name, "gfx")                                     ? targets->hsa
                                                                                    : NULL;
    if (gpu ? *gpu != '\0' : targets->cpu != NULL)
        return fail(ANYDSL_INVALID_ARGUMENT,
                    "target '%s' is the second of its kind: save the program once for each", name);
    if (gpu)
        text_copy(gpu, sizeof targets->cuda, name);
    if (gpu || strcmp(name, "native") == 0)
        return ANYDSL_OK;
    for (const struct cpu *cpu = cpus; cpu->name; cpu++)
        if ((strcmp(name, cpu->name) == 0 || strcmp(name, cpu->target) == 0) && is_of_own_kind(cpu))
            targets->cpu = cpu;
    return targets->cpu ? ANYDSL_OK
                        : fail(ANYDSL_INVALID_ARGUMENT,
                               "'%s' is not a target such as native, x86-64, x86-64-v3, aarch64, "
                               "sm_80 or gfx90a, or not one for this kind of machine",
                               name);
}

anydsl_status_t targets_parse(const char *list, struct targets *targets)
{
    *targets = (struct targets){0};
    for (const char *at = list ? list : ""; *(at += strspn(at, ", ")); at += strcspn(at, ", ")) {
        char name[sizeof targets->cuda];
        snprintf(name, sizeof name, "%.*s", (int)strcspn(at, ", "), at);
        TRY(add_target(name, targets));
    }
    targets->cpu = targets->cpu ? targets->cpu : targets_own_cpu();
    return ANYDSL_OK;
}

const struct cpu *targets_own_cpu(void)
{
    const struct cpu *best = NULL;
    // Left to itself, an artic for Windows would write for Microsoft's compiler.
    const bool names_one = processor_is_emulated() || *MACHINE_ENDING;
    for (const struct cpu *cpu = cpus; names_one && cpu->name; cpu++)
        best = targets_run_here(cpu->target) ? cpu : best;
    return best;
}

bool targets_run_here(const char *target)
{
    char own[64];
    processor_target(own, sizeof own);
    return processor_runs(own, target);
}

const char *targets_describe(const char *target)
{
    for (const struct cpu *cpu = cpus; cpu->name; cpu++)
        if (strcmp(target, cpu->target) == 0 && strcmp(cpu->name, "generic") != 0)
            return cpu->name;
    return target;
}

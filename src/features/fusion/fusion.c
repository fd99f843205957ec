#include "features/fusion/fusion.h"

#include "base/hash.h"
#include "base/intern.h"
#include "core/device/device.h"
#include "core/module/build.h"
#include "core/module/files.h"
#include "core/module/registry.h"
#include "core/work/launch_check.h"
#include "features/fusion/cuda_writer.h"
#include "features/fusion/opencl_writer.h"
#include "features/fusion/reason.h"
#include "features/fusion/writer.h"
#include "features/fusion/zones.h"
#include "os/libc.h"
#include "platforms/cpu/stages.h"
#include "platforms/table.h"

#include <inttypes.h>

enum {
    MAX_PARAMETER_BYTES = 1024, // Of a fused kernel: what every OpenCL device takes.
    STAGES_IN_NAME = 8,
};

static const struct dialect *const dialects[] = {
    [LANGUAGE_OPENCL_C] = &opencl_dialect, [LANGUAGE_CUDA] = &cuda_dialect};

// ---- Grouping -----------------------------------------------------------------------------------

struct grouper {
    const struct device *device;
    struct stage *const *stages;
    struct checked_file *files;
    uint32_t first, next; // The latest group has the stages from `first` up to `next`.
    size_t parameter_bytes;
    struct zones zones;
};

struct grouper *grouper_create(const struct device *device, struct stage *const *stages)
{
    struct grouper *grouper = malloc(sizeof *grouper);
    if (grouper) {
        // The zones are large, and need no zeros.
        memset(grouper, 0, offsetof(struct grouper, zones));
        grouper->device = device;
        grouper->stages = stages;
    }
    return grouper;
}

void grouper_free(struct grouper *grouper)
{
    if (grouper)
        checked_files_free(grouper->files);
    free(grouper);
}

/// Fusion changes the order of the stages' blocks, so they must share nothing but their buffers.
static anydsl_status_t check_host_kernel(const struct kernel *kernel)
{
    const char *state = kernel->info.state;
    if (!state)
        return fail(ANYDSL_UNSUPPORTED,
                    "kernel '%s' is a registered function, which may keep state; launch it from a "
                    ".c or .so file",
                    kernel->name);
    return *state ? fail(ANYDSL_UNSUPPORTED, "the file of kernel '%s' %s", kernel->name, state)
                  : ANYDSL_OK;
}

static anydsl_status_t fail_without_source(const struct device *device, const struct kernel *kernel)
{
    for (const struct format *format = device->platform->formats; format->extension; format++)
        if (format->language != LANGUAGE_NONE)
            return fail(ANYDSL_UNSUPPORTED,
                        "kernel '%s' has no source to fuse; launch it from a .%s file",
                        kernel->name, format->extension);
    return fail(ANYDSL_UNSUPPORTED, "%s kernels are not fused",
                platform_name((uint32_t)device->id & ID_PLATFORM_MASK));
}

/// Whether the stage can be in any group.
static anydsl_status_t check_stage(struct grouper *grouper, const struct stage *stage)
{
    const struct device *device = grouper->device;
    TRY(stage_check_obstacle(stage));
    const struct kernel *kernel = stage_kernel(stage);
    if (device->platform->uses_host_memory)
        return check_host_kernel(kernel);
    if (!kernel->source)
        return fail_without_source(device, kernel);
    if (kernel->source->flags[0])
        return fail(ANYDSL_UNSUPPORTED, "the module of kernel '%s' has flags of its own",
                    kernel->name);
    if (stage_launch(stage)->shared_bytes > 0 || kernel->info.static_shared_bytes > 0)
        return fail(ANYDSL_UNSUPPORTED, "kernel '%s' uses local (shared) memory", kernel->name);
    struct function function;
    return stage_check(&grouper->files, dialects[kernel->source->format->language], kernel->source,
                       kernel->name, &function);
}

static anydsl_status_t join(struct grouper *grouper)
{
    struct stage *const *stages = grouper->stages;
    const uint32_t first = grouper->first;
    const uint32_t index = grouper->next;
    const struct stage *later = stages[index];
    TRY(check_stage(grouper, later));
    if (index == first)
        return ANYDSL_OK;
    if (index == first + 1) {
        const anydsl_status_t status = check_stage(grouper, stages[first]);
        if (status != ANYDSL_OK)
            return fail(status, "launch %u runs alone: %s", first, error_message());
        grouper->parameter_bytes = stages[first]->parameter_bytes;
        zones_clear(&grouper->zones);
        zones_add(&grouper->zones, &stages[first]->pattern);
    }
    // A group has one grid, block and order. So if memory is no obstacle, its last stands for all.
    const uint32_t oldest = zones_add(&grouper->zones, &later->pattern) ? first : index - 1;
    for (uint32_t i = index; i-- > oldest;) {
        const struct conflict conflict = fusion_conflict(&stages[i]->pattern, &later->pattern);
        if (conflict.kind != CONFLICT_NONE)
            return fail_conflict(conflict, &stages[i]->pattern, i, &later->pattern);
    }
    if (index - first == MAX_STAGES)
        return fail(ANYDSL_UNSUPPORTED, "the group before it is full with %d launches", MAX_STAGES);
    grouper->parameter_bytes += later->parameter_bytes;
    if (stage_kernel(later)->source && grouper->parameter_bytes > MAX_PARAMETER_BYTES)
        return fail(ANYDSL_UNSUPPORTED,
                    "with it, the fused kernel's parameters would exceed %d bytes",
                    MAX_PARAMETER_BYTES);
    return ANYDSL_OK;
}

anydsl_status_t grouper_next(struct grouper *grouper, const char *why_split)
{
    const anydsl_status_t status =
        why_split ? fail(ANYDSL_UNSUPPORTED, "%s", why_split) : join(grouper);
    if (status != ANYDSL_OK)
        grouper->first = grouper->next;
    grouper->next++;
    return status;
}

static bool conflicts_agree(struct conflict a, struct conflict b)
{
    return a.kind == b.kind && (!a.later || (a.earlier->number == b.earlier->number &&
                                             a.later->number == b.later->number));
}

bool grouper_would_agree(struct stage *const *old, struct stage *const *stages, uint32_t count,
                         uint32_t changed)
{
    if (old[changed]->obstacle != stages[changed]->obstacle ||
        old[changed]->obstacle_argument != stages[changed]->obstacle_argument)
        return false;
    for (uint32_t i = 0; i < count && stages[changed]->obstacle == OBSTACLE_NONE; i++) {
        const uint32_t earlier = (uint32_t)min_u64(i, changed);
        const uint32_t later = (uint32_t)max_u64(i, changed);
        if (i != changed &&
            !conflicts_agree(fusion_conflict(&old[earlier]->pattern, &old[later]->pattern),
                             fusion_conflict(&stages[earlier]->pattern, &stages[later]->pattern)))
            return false;
    }
    return true;
}

// ---- Fusing -------------------------------------------------------------------------------------

static void add_arguments(struct launch *fused, const struct launch *from, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        fused->values[fused->count] = from->values[i];
        fused->arguments[fused->count++] = from->arguments[i];
    }
}

/// The launch has no kernel, and the list of its stages as its first argument.
static anydsl_status_t fuse_functions(struct stage *const *stages, uint32_t count,
                                      struct launch *launch, struct recording **fused)
{
    struct cpu_stage list[MAX_STAGES + 1] = {0};
    launch->kernel = NULL;
    launch->values[0] = list;
    launch->arguments[launch->count++] = (struct argument){
        .size = (count + 1) * (uint32_t)sizeof *list, .alignment = _Alignof(struct cpu_stage)};
    for (uint32_t i = 0; i < count; i++) {
        const struct launch *part = stage_launch(stages[i]);
        list[i] = (struct cpu_stage){(anydsl_kernel_t)part->kernel, part->name, launch->count,
                                     part->shared_bytes, part->traits};
        launch->shared_bytes = (uint32_t)max_u64(launch->shared_bytes, part->shared_bytes);
        add_arguments(launch, part, part->count);
    }
    return recording_assemble(launch, stage_kernel(stages[0]), fused);
}

/// Refuses options under which the results of a stage depend on the code around it.
static anydsl_status_t check_options(const struct device *device, const struct code *source)
{
    static const char *const unsafe[] = {
        "fast math",       "fast-relaxed-math", "unsafe-math",     "finite-math",
        "no-signed-zeros", "mad-enable",        "fast-math",       "-Ofast",
        "-ffp-",           "associative-math",  "reciprocal-math", "-include"};
    struct text options = {0};
    device->platform->identify_compiler(source->format, device->info->target, &options);
    anydsl_status_t status = text_status(&options);
    for (size_t i = 0; i < COUNT_OF(unsafe) && status == ANYDSL_OK; i++)
        if (memmem(text_string(&options), options.size, unsafe[i], strlen(unsafe[i])))
            status = fail(ANYDSL_UNSUPPORTED,
                          "with '%s' among its options, the compiler may give a stage other "
                          "results than alone",
                          unsafe[i]);
    text_free(&options);
    return status;
}

static anydsl_status_t write_source(struct device *device, struct stage *const *stages,
                                    uint32_t count, struct writer *writer)
{
    for (uint32_t i = 0; i < count; i++) {
        const struct kernel *kernel = stage_kernel(stages[i]);
        if (!module_may_copy_text(kernel->module))
            return fail(ANYDSL_UNSUPPORTED, "the program may write to a variable of '%s'",
                        kernel->source->path);
        TRY(writer_add_stage(writer, stage_launch(stages[i]), kernel->source));
    }
    TRY(writer_write(writer));
    // This comes after the writer has read the headers, so that it sees any edit before that.
    for (uint32_t i = 0; i < writer->file_count; i++)
        if (!build_is_current(device, writer->files[i]->source))
            return fail(ANYDSL_UNSUPPORTED,
                        "a header or compiler option of '%s' may have changed since it was loaded",
                        writer->files[i]->source->path);
    return ANYDSL_OK;
}

/// Registers the source under a hash of its text, so equal groups share one module and one entry of
/// the kernel cache.
static anydsl_status_t build_source(struct device *device, const struct text *source,
                                    const struct format *format, const struct kernel **kernel)
{
    const XXH128_hash_t hash = XXH3_128bits(source->data, source->size);
    char name[64];
    snprintf(name, sizeof name, "anydsl-fused-%016" PRIx64 "%016" PRIx64 ".%s", hash.high64,
             hash.low64, format->extension);
    if (registry_find_file(name, NULL).version == 0)
        TRY(registry_add_file(name, source->data, source->size));
    return kernel_acquire(device, name, FUSED_KERNEL_NAME, kernel);
}

static anydsl_status_t fuse_sources(struct device *device, struct stage *const *stages,
                                    uint32_t count, struct launch *launch, struct recording **fused)
{
    const struct code *first = stage_kernel(stages[0])->source;
    TRY(check_options(device, first));
    struct writer writer = {.dialect = dialects[first->format->language],
                            .platform = device->platform,
                            .device = device->native,
                            .info = device->info};
    const struct kernel *kernel = NULL;
    anydsl_status_t status = write_source(device, stages, count, &writer);
    if (status == ANYDSL_OK)
        status = build_source(device, &writer.text, first->format, &kernel);
    writer_free(&writer);
    TRY(status);

    anydsl_launch_t shape = {0};
    memcpy(shape.grid, launch->grid, sizeof shape.grid);
    memcpy(shape.block, launch->block, sizeof shape.block);
    status = launch_check_shape(device->info, kernel, &shape);
    launch->kernel = kernel->info.kernel;
    launch->traits = kernel->info.traits;
    for (uint32_t i = 0; i < count; i++)
        add_arguments(launch, stage_launch(stages[i]), stage_launch(stages[i])->count);
    if (status == ANYDSL_OK)
        status = recording_assemble(launch, kernel, fused);
    kernel_release(kernel);
    return status;
}

/// For traces and messages. NULL without memory.
static const char *join_names(struct stage *const *stages, uint32_t count)
{
    struct text name = {0};
    for (uint32_t i = 0; i < count && i < STAGES_IN_NAME; i++)
        text_printf(&name, "%s%s", i > 0 ? "+" : "", stage_launch(stages[i])->name);
    if (count > STAGES_IN_NAME)
        text_printf(&name, "+%u more", count - STAGES_IN_NAME);
    const char *kept = name.failed ? NULL : intern_optional(text_string(&name));
    text_free(&name);
    // Names are never freed, and a few kernels have endless orders. So the space for them is
    // capped.
    if (!kept) {
        text_printf(&name, "%s+%u more", stage_launch(stages[0])->name, count - 1);
        kept = name.failed ? NULL : intern(text_string(&name));
        text_free(&name);
    }
    return kept;
}

/// Gives a launch empty arrays with room for `count` arguments. The caller frees them.
static anydsl_status_t make_room(struct launch *launch, size_t count)
{
    launch->count = 0;
    launch->values = calloc(count, sizeof *launch->values);
    launch->arguments = calloc(count, sizeof *launch->arguments);
    return launch->values && launch->arguments ? ANYDSL_OK : fail_memory();
}

anydsl_status_t fusion_fuse(struct device *device, struct stage *const *stages, uint32_t count,
                            struct recording **fused)
{
    size_t capacity = 1;
    for (uint32_t i = 0; i < count; i++)
        capacity += stage_launch(stages[i])->count;
    struct launch launch = *stage_launch(stages[0]);
    launch.name = join_names(stages, count);
    if (!launch.name)
        return fail_memory();
    anydsl_status_t status = make_room(&launch, capacity);
    if (status == ANYDSL_OK)
        status = device->platform->uses_host_memory
                     ? fuse_functions(stages, count, &launch, fused)
                     : fuse_sources(device, stages, count, &launch, fused);
    free(launch.values);
    free(launch.arguments);
    return status;
}

static bool is_same_pointer(const struct launch *launch, uint32_t a, uint32_t b)
{
    return launch->arguments[a].kind == ANYDSL_ARG_POINTER &&
           launch->arguments[b].kind == ANYDSL_ARG_POINTER &&
           memcmp(launch->values[a], launch->values[b], sizeof(void *)) == 0 &&
           memcmp(launch->values[a], &(void *){NULL}, sizeof(void *)) != 0;
}

/// The text of a fused kernel depends on which of its arguments are one buffer.
static bool pointers_pair_alike(const struct launch *old, const struct launch *launch)
{
    for (uint32_t a = 0; a < launch->count; a++) {
        if (launch->arguments[a].kind != ANYDSL_ARG_POINTER ||
            memcmp(old->values[a], launch->values[a], sizeof(void *)) == 0)
            continue;
        for (uint32_t b = 0; b < launch->count; b++)
            if (a != b && is_same_pointer(old, a, b) != is_same_pointer(launch, a, b))
                return false;
    }
    return true;
}

bool fusion_update(struct stage *const *stages, uint32_t count, struct recording **fused)
{
    const struct kernel *kernel = recording_kernel(*fused);
    const struct launch *old = recording_launch(*fused);
    const bool is_list = kernel->device->platform->uses_host_memory;
    struct launch launch = *old;
    struct recording *updated = NULL;
    bool is_done = make_room(&launch, old->count + 1) == ANYDSL_OK;
    if (is_done) {
        add_arguments(&launch, old, is_list ? 1 : 0);
        for (uint32_t i = 0; i < count; i++)
            add_arguments(&launch, stage_launch(stages[i]), stage_launch(stages[i])->count);
        is_done = (is_list || pointers_pair_alike(old, &launch)) &&
                  recording_assemble(&launch, kernel, &updated) == ANYDSL_OK;
    }
    free(launch.values);
    free(launch.arguments);
    recording_free(is_done ? *fused : updated);
    *fused = is_done ? updated : *fused;
    return is_done;
}

#include "features/fusion/fusion.h"

#include "base/hash.h"
#include "base/intern.h"
#include "core/device/device.h"
#include "core/module/build.h"
#include "core/module/kernel_find.h"
#include "core/module/registry.h"
#include "core/work/launch_check.h"
#include "platforms/cpu/stages.h"

#include <inttypes.h>
#include <string.h>

enum { STAGES_IN_NAME = 8 };

/// Fused blocks run in another order, which is only safe if they share nothing but their buffers.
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

anydsl_status_t fusion_check_kernel(const struct device *device, const struct entry *entry,
                                    struct checked_file **files)
{
    const struct kernel *kernel = entry_kernel(entry);
    if (device_is_host(device))
        return check_host_kernel(kernel);
    if (!device->platform->write_wrapper)
        return fail(ANYDSL_UNSUPPORTED, "%s kernels are not fused",
                    platform_name((uint32_t)device->id & ID_PLATFORM_MASK));
    if (!kernel->source)
        return fail(ANYDSL_UNSUPPORTED,
                    "kernel '%s' has no source to fuse; launch it from a .%s file", kernel->name,
                    device->platform->formats[0].extension);
    if (entry_launch(entry)->shared_bytes > 0 || kernel->info.static_shared_bytes > 0)
        return fail(ANYDSL_UNSUPPORTED, "kernel '%s' uses local (shared) memory", kernel->name);
    return stage_check(files, device->platform->dialect, kernel->source, kernel->name);
}

size_t fusion_parameter_bytes(const struct device *device, const struct entry *entry)
{
    const struct launch *launch = entry_launch(entry);
    size_t bytes = 0;
    for (uint32_t i = 0; i < launch->count && !device_is_host(device); i++)
        bytes += align_up(launch->arguments[i].size, sizeof(void *));
    return bytes;
}

static void add_arguments(struct launch *fused, const struct launch *from)
{
    for (uint32_t i = 0; i < from->count; i++) {
        fused->values[fused->count] = from->values[i];
        fused->arguments[fused->count++] = from->arguments[i];
    }
}

// ---- On the CPU, one block goes through all stages while it is in the cache ---------------------

static anydsl_status_t fuse_on_host(struct entry *const *entries, uint32_t count,
                                    struct launch *launch, struct recording **fused)
{
    struct cpu_stage stages[MAX_STAGES + 1] = {0};
    launch->kernel = NULL;
    launch->values[0] = stages;
    launch->arguments[launch->count++] = (struct argument){
        .size = (count + 1) * (uint32_t)sizeof *stages, .alignment = _Alignof(struct cpu_stage)};
    for (uint32_t stage = 0; stage < count; stage++) {
        const struct launch *part = entry_launch(entries[stage]);
        stages[stage] = (struct cpu_stage){(anydsl_kernel_t)part->kernel, part->name, launch->count,
                                           part->shared_bytes};
        launch->shared_bytes = (uint32_t)max_u64(launch->shared_bytes, part->shared_bytes);
        add_arguments(launch, part);
    }
    return recording_assemble(launch, entry_kernel(entries[0]), fused);
}

// ---- Elsewhere, a generated kernel calls the stages ---------------------------------------------

/// What such options make of one stage depends on the code around it.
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

/// Comes after the wrapper has read the headers, so that no edit can fall in between.
static anydsl_status_t check_unchanged(struct device *device, const struct fused_stage *stages,
                                       uint32_t count)
{
    for (const struct fused_stage *stage = stages; stage < stages + count; stage++) {
        const struct fused_stage *first = stages;
        while (first->source != stage->source)
            first++;
        if (first == stage && !build_is_current(device, stage->source))
            return fail(ANYDSL_UNSUPPORTED,
                        "a header or compiler option of '%s' may have changed since it was loaded",
                        stage->source->path);
    }
    return ANYDSL_OK;
}

/// The wrapper is a registered file that is named after its text, so equal groups share one module
/// and one entry of the kernel cache.
static anydsl_status_t build_wrapper(struct device *device, const struct fused_stage *stages,
                                     uint32_t count, const struct kernel **kernel)
{
    struct text source = {0};
    struct text name = {0};
    anydsl_status_t status =
        device->platform->write_wrapper(device->native, stages, count, &source);
    if (status == ANYDSL_OK)
        status = check_unchanged(device, stages, count);
    if (status == ANYDSL_OK) {
        XXH128_hash_t hash = XXH3_128bits(text_string(&source), source.size);
        text_printf(&name, "anydsl-fused-%016" PRIx64 "%016" PRIx64 ".%s", hash.high64, hash.low64,
                    stages->source->format->extension);
        status = source.failed || name.failed
                     ? fail_memory()
                     : registry_add_file(name.data, source.data, source.size);
    }
    if (status == ANYDSL_OK)
        status = kernel_find(device, name.data, WRAPPER_NAME, kernel);
    text_free(&source);
    text_free(&name);
    return status;
}

static anydsl_status_t fuse_in_wrapper(struct device *device, struct entry *const *entries,
                                       uint32_t count, struct launch *launch,
                                       struct recording **fused)
{
    TRY(check_options(device, entry_kernel(entries[0])->source));
    struct fused_stage stages[MAX_STAGES] = {0};
    for (uint32_t stage = 0; stage < count; stage++) {
        stages[stage].launch = entry_launch(entries[stage]);
        stages[stage].source = entry_kernel(entries[stage])->source;
        add_arguments(launch, stages[stage].launch);
    }
    const struct kernel *kernel = NULL;
    TRY(build_wrapper(device, stages, count, &kernel));
    anydsl_launch_t shape = {0};
    memcpy(shape.grid, launch->grid, sizeof shape.grid);
    memcpy(shape.block, launch->block, sizeof shape.block);
    TRY(launch_check_shape(device->info, kernel, &shape));
    launch->kernel = kernel->info.kernel;
    return recording_assemble(launch, kernel, fused);
}

/// For traces and messages. NULL without memory.
static const char *join_names(struct entry *const *entries, uint32_t count)
{
    struct text name = {0};
    for (uint32_t i = 0; i < count && i < STAGES_IN_NAME; i++)
        text_printf(&name, "%s%s", i > 0 ? "+" : "", entry_launch(entries[i])->name);
    if (count > STAGES_IN_NAME)
        text_printf(&name, "+%u more", count - STAGES_IN_NAME);
    const char *kept = name.failed ? NULL : intern_optional(text_string(&name));
    text_free(&name);
    // A few kernels can be put in more orders than there is memory for names.
    if (!kept) {
        text_printf(&name, "%s+%u more", entry_launch(entries[0])->name, count - 1);
        kept = name.failed ? NULL : intern(text_string(&name));
        text_free(&name);
    }
    return kept;
}

anydsl_status_t fusion_fuse(struct device *device, struct entry *const *entries, uint32_t count,
                            struct recording **fused)
{
    size_t capacity = 1;
    for (uint32_t i = 0; i < count; i++)
        capacity += entry_launch(entries[i])->count;
    struct launch launch = *entry_launch(entries[0]);
    launch.name = join_names(entries, count);
    launch.count = 0;
    launch.values = calloc(capacity, sizeof *launch.values);
    launch.arguments = calloc(capacity, sizeof *launch.arguments);
    anydsl_status_t status = ANYDSL_OK;
    if (!launch.name || !launch.values || !launch.arguments)
        status = fail_memory();
    else if (device_is_host(device))
        status = fuse_on_host(entries, count, &launch, fused);
    else
        status = fuse_in_wrapper(device, entries, count, &launch, fused);
    free(launch.values);
    free(launch.arguments);
    return status;
}

#include "features/artifact/artifact_compile.h"

#include "base/diagnostic.h"
#include "base/hash.h"
#include "base/inputs.h"
#include "core/life/open.h"
#include "core/module/build.h"
#include "core/module/registry.h"
#include "core/stream/stream.h"
#include "os/clock.h"
#include "platforms/table.h"

#include <string.h>

struct job {
    const anydsl_compile_options_t *options;
    bool single_kernel;
    const struct input_observer *inputs;
    uint64_t phase_start_ns;
    struct build build;
    struct text path;
    struct source source;
    struct binary binary;
    struct text kernel_names;
    uint32_t kernel_count;
};

static anydsl_status_t end_phase(struct job *job, const char *phase)
{
    const anydsl_compile_options_t *options = job->options;
    if (options->observe &&
        options->observe(options->user, phase, clock_ns() - job->phase_start_ns))
        return fail(ANYDSL_CANCELLED, "cancelled by the observer after phase '%s'", phase);
    job->phase_start_ns = clock_ns();
    return ANYDSL_OK;
}

static anydsl_status_t choose_format(const struct platform *platform, const char *name,
                                     const struct format **format)
{
    *format = name ? source_format(platform, name) : NULL;
    if (!name || (*format && !(*format)->needs_compile) ||
        (*format && platform->loads_source && (*format)->kind == FORMAT_C_SOURCE))
        return ANYDSL_OK;
    struct text known = {0};
    for (const struct format *other = platform->formats; other->extension; other++)
        if (!other->needs_compile)
            text_printf(&known, " %s", other->extension);
    error_set("format '%s' is not one that this platform gives:%s", name, text_string(&known));
    text_free(&known);
    return ANYDSL_UNSUPPORTED;
}

static anydsl_status_t choose_target(int32_t id, const char *target, struct build *build)
{
    const uint32_t number = (uint32_t)id & ID_PLATFORM_MASK;
    const struct platform *platform =
        id >= 0 && number < PLATFORM_COUNT ? platform_get(number) : NULL;
    if (target && platform && platform->compiles_without_device) {
        *build = (struct build){.platform = platform, .target = target};
        return ANYDSL_OK;
    }
    struct stream *stream = NULL;
    TRY(stream_get(id, &stream));
    TRY(build_for_device(stream_device(stream), build));
    if (!target || strcmp(target, build->target) == 0 || strcmp(target, "native") == 0)
        return ANYDSL_OK;
    if (!build->platform->runs || !build->platform->runs(build->target, NULL, target))
        return fail(ANYDSL_UNSUPPORTED, "it cannot compile for target '%s'; its own is '%s'",
                    target, build->target);
    build->target = target;
    return ANYDSL_OK;
}

static anydsl_status_t read_file(struct job *job, const char *file)
{
    if (registry_find_file(file, NULL).version != 0)
        text_append_string(&job->path, file);
    else
        TRY(source_locate(file, &job->path));
    TRY(text_status(&job->path));
    anydsl_status_t status = source_read(job->build.platform, job->path.data, &job->source);
    if (status != ANYDSL_OK)
        return job->source.is_empty && job->single_kernel ? ANYDSL_INVALID_ARTIFACT : status;
    if (job->source.is_saved)
        return fail(ANYDSL_INVALID_ARGUMENT, "'%s' is a saved artifact: launch from it", file);

    const struct format *has = job->source.code.format;
    const struct format *wanted = job->build.format;
    if (!has->needs_compile && wanted && wanted != has)
        return fail(ANYDSL_UNSUPPORTED, "'%s' is compiled already, and cannot become format '%s'",
                    file, wanted->extension);
    if (job->options->flags)
        job->source.code.flags = job->options->flags;
    return ANYDSL_OK;
}

static anydsl_status_t list_kernels(struct job *job)
{
    if (!job->binary.code.format->needs_compile)
        TRY(job->build.platform->list_kernels(&job->binary.code, &job->kernel_names));
    TRY(text_status(&job->kernel_names));
    for (size_t i = 0; i < job->kernel_names.size; i++)
        job->kernel_count += job->kernel_names.data[i] == '\0';
    if (job->single_kernel && job->kernel_count != 1)
        return fail(ANYDSL_INVALID_ARTIFACT, "'%s' has %u kernels, and an artifact has exactly one",
                    job->path.data, job->kernel_count);
    return ANYDSL_OK;
}

static anydsl_status_t report_inputs(const struct job *job)
{
    const struct build *build = &job->build;
    const struct format *format = job->source.code.format;
    const char *list = format->needs_compile ? job->source.inputs : "";
    if (!job->inputs || !list)
        return ANYDSL_OK;
    struct text compiler = {0};
    build->platform->identify_compiler(format, build->target, &compiler);
    text_printf(&compiler, "\n%s %s", build->target,
                build->device ? build->device->info->driver : "");
    inputs_report(list, job->inputs->observe, job->inputs->user, &compiler);
    const anydsl_status_t status = text_status(&compiler);
    if (status == ANYDSL_OK)
        *job->inputs->compiler = XXH3_64bits(compiler.data, compiler.size) | 1;
    text_free(&compiler);
    return status;
}

/// Copies `size` bytes and a NUL to `*next`, and moves that on.
static const char *place(char **next, const char *data, size_t size)
{
    char *copy = memcpy(*next, data, size);
    copy[size] = '\0';
    *next += size + 1;
    return copy;
}

static anydsl_status_t pack(const struct job *job, anydsl_artifact_t **result)
{
    const anydsl_compile_options_t *options = job->options;
    const struct code *code = &job->binary.code;
    const char *format = code->format->extension;
    const char *target = job->build.target;
    const char *id = options->diagnostic_id ? options->diagnostic_id : "";
    const size_t head = align_up(sizeof **result + job->kernel_count * sizeof(char *), 16);
    const size_t size = head + code->size + 1 + strlen(format) + 1 + strlen(target) + 1 +
                        strlen(id) + 1 + job->kernel_names.size;
    anydsl_artifact_t *artifact =
        options->allocate ? options->allocate(options->user, size) : malloc(size);
    if (!artifact)
        return fail(ANYDSL_OUT_OF_MEMORY, "out of memory for an artifact of %zu bytes", size);

    const char **kernels = (const char **)(artifact + 1);
    char *next = (char *)artifact + head;
    *artifact = (anydsl_artifact_t){
        .size = code->size, .kernels = kernels, .num_kernels = job->kernel_count};
    artifact->data = place(&next, code->data, code->size);
    artifact->format = place(&next, format, strlen(format));
    artifact->target = place(&next, target, strlen(target));
    artifact->diagnostic_id = place(&next, id, strlen(id));
    const char *name = job->kernel_names.data;
    for (uint32_t i = 0; i < job->kernel_count; i++, name += strlen(name) + 1)
        kernels[i] = place(&next, name, strlen(name));
    *result = artifact;
    return ANYDSL_OK;
}

static anydsl_status_t run(struct job *job, int32_t id, const char *file,
                           anydsl_artifact_t **artifact)
{
    if (job->options->next)
        return fail(ANYDSL_INVALID_ARGUMENT, "the options' `next` must be NULL");
    TRY(choose_target(id, job->options->target, &job->build));
    TRY(choose_format(job->build.platform, job->options->format, &job->build.format));
    job->phase_start_ns = clock_ns();
    TRY(read_file(job, file));
    TRY(end_phase(job, "read"));
    anydsl_status_t status = build_binary(&job->build, &job->source, &job->binary);
    if (status != ANYDSL_OK)
        return fail(status, "cannot build '%s': %s", job->path.data, error_message());
    TRY(end_phase(job, "compile"));
    TRY(list_kernels(job));
    TRY(report_inputs(job));
    // Nothing can fail after the user's allocation, which there is no way to free.
    TRY(end_phase(job, "inspect"));
    return pack(job, artifact);
}

anydsl_status_t artifact_compile(int32_t id, const char *file,
                                 const anydsl_compile_options_t *options, bool single_kernel,
                                 const struct input_observer *inputs, anydsl_artifact_t **artifact)
{
    static const anydsl_compile_options_t defaults;
    struct job job = {
        .options = options ? options : &defaults, .single_kernel = single_kernel, .inputs = inputs};
    anydsl_status_t status = run(&job, id, file, artifact);
    text_free(&job.kernel_names);
    text_free(&job.binary.storage);
    source_free(&job.source);
    text_free(&job.path);
    return diagnostic_tag(status, job.options->diagnostic_id);
}

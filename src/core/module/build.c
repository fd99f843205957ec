#include "core/module/build.h"

#include "base/inputs.h"
#include "base/intern.h"
#include "base/library.h"
#include "core/device/device.h"
#include "core/device/exit_gate.h"
#include "core/module/includes.h"
#include "core/trace/trace.h"
#include "formats/c_include.h"
#include "formats/cache.h"

#include <string.h>

anydsl_status_t build_for_device(struct device *device, struct build *build)
{
    const struct device_info *info = NULL;
    TRY(device_describe(device->id, &info));
    *build = (struct build){.platform = device->platform, .device = device, .target = info->target};
    return ANYDSL_OK;
}

/// There is no key unless all that the result depends on is `*known`, or is recorded by `compile`.
static anydsl_status_t find_key(const struct build *build, const struct code *source,
                                struct cache_key *key, bool *known)
{
    struct text compiler = {0};
    build->platform->identify_compiler(source->format, build->target, &compiler);
    const char *const parts[] = {
        RUNTIME_VERSION,
        source->format->extension,
        build->format ? build->format->extension : "",
        build->target,
        build->device ? build->device->info->name : "",
        build->device ? build->device->info->driver : "",
        source->flags,
        source->is_file ? "file" : "",
    };
    struct text identity = {0};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        text_append(&identity, parts[i], strlen(parts[i]) + 1);
    text_append(&identity, text_string(&compiler), compiler.size + 1);
    text_append(&identity, source->data, source->size + 1);
    anydsl_status_t status = ANYDSL_OK;
    bool complete = true;
    if (source->format->kind == FORMAT_C_SOURCE)
        status = includes_identify(source, text_string(&compiler), &identity,
                                   build->platform->records_headers ? NULL : &complete);
    else if (source->format->kind == FORMAT_TEXT)
        complete = !c_has_hidden_inputs(source->data);
    *known = status == ANYDSL_OK && complete && !compiler.failed && !identity.failed;
    if (*known)
        *key = cache_key_of(&identity);
    text_free(&compiler);
    text_free(&identity);
    return status;
}

static bool take_from_cache(const struct build *build, struct source *source, struct binary *binary)
{
    struct container entry;
    const struct format *format =
        source->has_key && cache_is_on() && cache_find(&source->key, &binary->storage, &entry)
            ? source_format(build->platform, entry.format)
            : NULL;
    if (!format || format->needs_compile) {
        text_free(&binary->storage);
        return false;
    }
    source->inputs = strdup(entry.diagnostic_id);
    binary->code.format = format;
    binary->code.data = entry.data;
    binary->code.size = entry.size;
    return true;
}

/// `code` is that of `source`.
static bool still_has_key(const struct build *build, const struct source *source,
                          const struct code *code)
{
    struct cache_key now;
    bool known = false;
    return source->has_key && find_key(build, code, &now, &known) == ANYDSL_OK && known &&
           strcmp(now.digits, source->key.digits) == 0;
}

static anydsl_status_t load(struct device *device, const struct code *code, struct loaded *module)
{
    TRY(KEEPING_FLOAT_MODE(device->platform->load(device->native, code, &module->native)));
    module->inputs = "";
    module->has_variables = device->platform->has_variables(module->native, code);
    return ANYDSL_OK;
}

static anydsl_status_t run_compiler(const struct build *build, const struct code *input,
                                    struct binary *binary)
{
    binary->code.format = build->format;
    const uint64_t start_ns = trace_begin();
    anydsl_status_t status = KEEPING_FLOAT_MODE(
        build->platform->compile(input, build->target, &binary->storage, &binary->code.format));
    const char *name = start_ns != 0 ? intern(input->path) : NULL;
    trace_end(start_ns, TRACE_COMPILE, name ? name : "compile", 0);
    if (build->platform != platform_get(ANYDSL_HOST))
        exit_watch();
    TRY(status);
    if (binary->storage.size == 0)
        return fail(ANYDSL_COMPILE_FAILED, "the compiler gave an empty binary");
    binary->code.data = binary->storage.data;
    binary->code.size = binary->storage.size;
    return ANYDSL_OK;
}

/// With `module`, also loads the result.
static anydsl_status_t compile(const struct build *build, struct source *source,
                               struct binary *binary, struct loaded *module)
{
    struct inputs inputs = inputs_begin();
    struct code input = source->code;
    input.device = build->device ? build->device->native : NULL;
    input.inputs = &inputs;
    anydsl_status_t status = run_compiler(build, &input, binary);
    if (status == ANYDSL_OK && module)
        status = load(build->device, &binary->code, module);
    const bool has_binary = status == ANYDSL_OK;
    // The driver gives no binary, or refuses its own.
    if (status == ANYDSL_INVALID_ARTIFACT && module && build->platform->loads_source)
        status = load(build->device, &input, module);

    // A header that changed meanwhile may or may not be in the result.
    inputs.is_incomplete |= status != ANYDSL_OK || !still_has_key(build, source, &input);
    free(source->inputs);
    source->inputs = inputs_finish(&inputs);
    if (has_binary && source->inputs && cache_is_on())
        cache_store(&source->key, source->inputs, binary->code.format->extension, build->target,
                    &binary->storage);
    return status;
}

/// With `module`, also loads the binary.
static anydsl_status_t obtain(const struct build *build, struct source *source,
                              struct binary *binary, struct loaded *module)
{
    *binary = (struct binary){.code = source->code};
    if (!source->code.format->needs_compile)
        return module ? load(build->device, &binary->code, module) : ANYDSL_OK;
    binary->code.is_file = false;
    if (!source->has_key)
        TRY(find_key(build, &source->code, &source->key, &source->has_key));
    if (take_from_cache(build, source, binary)) {
        if (!module || load(build->device, &binary->code, module) == ANYDSL_OK)
            return ANYDSL_OK;
        cache_remove(&source->key);
        text_free(&binary->storage);
    }
    return compile(build, source, binary, module);
}

anydsl_status_t build_binary(const struct build *build, struct source *source,
                             struct binary *binary)
{
    exit_gate_enter(build->platform);
    anydsl_status_t status = obtain(build, source, binary, NULL);
    exit_gate_leave(build->platform);
    return status;
}

anydsl_status_t build_load_container(struct device *device, const struct container *container,
                                     const char *path, struct loaded *module)
{
    struct build build;
    TRY(build_for_device(device, &build));
    const struct format *format = source_format(device->platform, container->format);
    if (!format || format->needs_compile)
        return fail(ANYDSL_INVALID_ARTIFACT,
                    "the artifact has format '%s' and target '%s', which is for another platform",
                    container->format, container->target);
    if (strcmp(container->target, build.target) != 0 &&
        !(device->platform->runs &&
          device->platform->runs(build.target, format, container->target)))
        return fail(ANYDSL_INVALID_ARTIFACT,
                    "the artifact is for target '%s', but the device's target is '%s'",
                    container->target, build.target);
    const struct code code = {.format = format,
                              .path = path,
                              .directory = ".",
                              .flags = "",
                              .data = container->data,
                              .size = container->size};
    return device_result(device, load(device, &code, module));
}

static anydsl_status_t load_source(struct device *device, struct source *source,
                                   struct loaded *module)
{
    struct build build;
    TRY(build_for_device(device, &build));
    struct binary binary;
    anydsl_status_t status = obtain(&build, source, &binary, module);
    text_free(&binary.storage);
    if (status == ANYDSL_OK && source->code.format->needs_compile)
        module->inputs = source->inputs ? strdup(source->inputs) : NULL;
    return device_result(device, status);
}

/// The file may change or go, and a fused kernel must be made of what was loaded. Without memory,
/// it is not fused.
static const struct code *keep_for_fusion(const struct platform *platform, struct source *source)
{
    if (source->is_saved || !platform->write_wrapper ||
        source->code.format->kind != FORMAT_C_SOURCE)
        return NULL;
    struct source *kept = malloc(sizeof *kept);
    if (!kept)
        return NULL;
    *kept = *source;
    *source = (struct source){0};
    return &kept->code;
}

bool build_is_current(struct device *device, const struct code *kept)
{
    const struct source *source = (const struct source *)kept;
    struct build build;
    return build_for_device(device, &build) == ANYDSL_OK && still_has_key(&build, source, kept) &&
           inputs_are_current(source->inputs);
}

bool build_identify(struct device *device, struct source *source)
{
    if (source->is_saved || !source->code.format->needs_compile) {
        source->key = cache_key_of(&source->contents);
        return source->has_key = true;
    }
    struct build build;
    return build_for_device(device, &build) == ANYDSL_OK &&
           find_key(&build, &source->code, &source->key, &source->has_key) == ANYDSL_OK &&
           source->has_key;
}

anydsl_status_t build_module(struct device *device, struct source *source, struct loaded *module,
                             const char **diagnostic_id, const struct code **code)
{
    const char *path = source->code.path;
    anydsl_status_t status = ANYDSL_OK;
    *diagnostic_id = NULL;
    if (source->is_saved) {
        *diagnostic_id = intern(source->saved.diagnostic_id);
        status = *diagnostic_id ? build_load_container(device, &source->saved, path, module)
                                : fail_memory();
    } else {
        status = load_source(device, source, module);
    }
    source->code.has_variables = module->has_variables;
    if (status != ANYDSL_OK)
        error_set("cannot %s '%s': %s", source->is_saved ? "load" : "build", path, error_message());
    else
        *code = keep_for_fusion(device->platform, source);
    return diagnostic_tag(status, *diagnostic_id);
}

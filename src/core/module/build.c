#include "core/module/build.h"

#include "base/inputs.h"
#include "base/intern.h"
#include "core/device/device.h"
#include "core/device/exit_gate.h"
#include "core/module/includes.h"
#include "core/trace/trace.h"
#include "formats/c_include.h"

anydsl_status_t build_for_device(struct device *device, struct build *build)
{
    const struct device_info *info = NULL;
    TRY(device_describe(device->id, &info));
    *build = (struct build){.platform = device->platform, .device = device, .target = info->target};
    return ANYDSL_OK;
}

struct build_guard build_enter(const struct platform *platform)
{
    struct build_guard guard = {.platform = platform};
    exit_gate_enter(platform);
    float_mode_read(&guard.float_mode);
    return guard;
}

void build_leave(const struct build_guard *guard)
{
    float_mode_enter(&guard->float_mode);
    exit_gate_leave(guard->platform);
}

// ---- Keys ---------------------------------------------------------------------------------------

/// There is no key unless all that the result depends on is `*known`, or is recorded by `compile`.
/// Headers that are so recorded count only `with_all_headers`, since a hit checks them anyway.
static anydsl_status_t find_key(const struct build *build, const struct code *source,
                                bool with_all_headers, struct cache_key *key, bool *known)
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
        source->format->kind == FORMAT_C_SOURCE ? source->directory : "",
    };
    struct text identity = {0};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        text_append(&identity, parts[i], strlen(parts[i]) + 1);
    text_append(&identity, text_string(&compiler), compiler.size + 1);
    text_append(&identity, source->data, source->size + 1);
    anydsl_status_t status = ANYDSL_OK;
    bool complete = true;
    const bool are_recorded = build->platform->records_headers;
    if (source->format->kind == FORMAT_C_SOURCE && (with_all_headers || !are_recorded))
        status = includes_identify(source, text_string(&compiler), &identity,
                                   are_recorded ? NULL : &complete);
    else if (source->format->kind == FORMAT_TEXT)
        complete = !c_has_hidden_inputs(source->data);
    *known = status == ANYDSL_OK && complete && !compiler.failed && !identity.failed;
    if (*known)
        *key = cache_key_of(&identity);
    text_free(&compiler);
    text_free(&identity);
    return status;
}

static bool has_key(const struct build *build, const struct code *source, bool with_all_headers,
                    const struct cache_key *key)
{
    struct cache_key now;
    bool known = false;
    return find_key(build, source, with_all_headers, &now, &known) == ANYDSL_OK && known &&
           strcmp(now.digits, key->digits) == 0;
}

anydsl_status_t build_identify(struct device *device, struct source *source)
{
    if (source_needs_compile(source)) {
        struct build build;
        TRY(build_for_device(device, &build));
        return find_key(&build, &source->code, false, &source->key, &source->has_key);
    }
    const struct container *saved = &source->saved;
    struct text identity = {0};
    if (source->is_saved)
        text_printf(
            &identity, "%s%c%s%c%s%c%s", saved->format, '\0', saved->target, '\0',
            saved->diagnostic_id, '\0',
            cache_key_of(&(struct text){.data = (char *)saved->data, .size = saved->size}).digits);
    source->key = cache_key_of(source->is_saved ? &identity : &source->contents);
    source->has_key = !identity.failed;
    text_free(&identity);
    return ANYDSL_OK;
}

bool build_is_current(struct device *device, const struct code *code)
{
    const struct source *source = (const struct source *)code;
    struct build build;
    return build_for_device(device, &build) == ANYDSL_OK && source->has_key &&
           has_key(&build, code, false, &source->key) && inputs_are_current(source->inputs);
}

// ---- Compiling and loading ----------------------------------------------------------------------

/// Does nothing where `module` is NULL.
static anydsl_status_t load(const struct build *build, struct source *source,
                            const struct code *code, void **module)
{
    if (!module)
        return ANYDSL_OK;
    TRY(build->platform->load(build->device->native, code, module));
    source->code.has_variables = build->platform->has_variables(*module, code);
    return ANYDSL_OK;
}

static bool take_from_cache(const struct build *build, struct source *source, struct binary *binary,
                            bool is_for_loading, struct lock_file *lock)
{
    struct container entry;
    if (!source->has_key || !cache_find_or_lock(&source->key, &binary->storage, &entry, lock))
        return false;
    binary->code.format = source_format(build->platform, entry.format);
    binary->code.data = entry.data;
    binary->code.size = entry.size;
    source->inputs = strdup(entry.diagnostic_id);
    text_free(&source->log);
    text_append_string(&source->log, cache_entry_log(&entry));
    // In place of a binary, an entry may have the source, which only a load can use.
    const bool takes_source = is_for_loading && build->platform->loads_source;
    return !source->log.failed && binary->code.format &&
           (takes_source || !binary->code.format->needs_compile);
}

/// With `module`, loads the source and makes no binary.
static anydsl_status_t run_compiler(const struct build *build, struct source *source,
                                    const struct code *input, struct binary *binary, void **module)
{
    binary->code.format = build->format;
    const uint64_t start_ns = trace_begin();
    const anydsl_status_t status =
        module ? load(build, source, input, module)
               : build->platform->compile(input, build->target, &binary->storage,
                                          &binary->code.format);
    const char *name = start_ns != 0 ? intern(input->path) : NULL;
    trace_end(start_ns, TRACE_COMPILE, name ? name : "compile", 0);
    if (!build->platform->is_driverless)
        exit_watch();
    TRY(status);
    if (!module && binary->storage.size == 0)
        return fail(ANYDSL_COMPILE_FAILED, "the compiler gave an empty binary");
    binary->code.data = binary->storage.data;
    binary->code.size = binary->storage.size;
    return ANYDSL_OK;
}

/// With `module`, also loads the result.
static anydsl_status_t compile(const struct build *build, struct source *source,
                               struct binary *binary, void **module)
{
    struct cache_key before = source->key;
    bool is_known = source->has_key;
    if (build->platform->records_headers)
        TRY(find_key(build, &source->code, true, &before, &is_known));
    struct inputs inputs = inputs_begin();
    struct code input = source->code;
    input.device = build->device ? build->device->native : NULL;
    input.inputs = &inputs;
    input.is_for_loading = module != NULL;
    text_free(&source->log);
    input.log = &source->log;
    // A binary that is not kept is wasted, and on PoCL it costs as much as the build.
    const bool skips_binary = module && build->platform->loads_source && !cache_is_on();
    anydsl_status_t status =
        run_compiler(build, source, &input, binary, skips_binary ? module : NULL);
    if (status == ANYDSL_OK && !skips_binary)
        status = text_status(&source->log);
    if (status == ANYDSL_OK && !skips_binary)
        status = load(build, source, &binary->code, module);
    const bool has_binary = status == ANYDSL_OK && !skips_binary;
    input.log = NULL; // It has the warnings by now.
    // The driver gives no binary, or refuses its own.
    if (status == ANYDSL_INVALID_ARTIFACT && module && build->platform->loads_source)
        status = load(build, source, &input, module);

    // A header that changed meanwhile may or may not be in the result.
    inputs_give_up_if(&inputs, status != ANYDSL_OK || !source->has_key || !is_known ||
                                   !has_key(build, &input, true, &before));
    free(source->inputs);
    source->inputs = inputs_finish(&inputs);
    if (has_binary && source->inputs)
        cache_store(&source->key, source->inputs, text_string(&source->log),
                    binary->code.format->extension, build->target, &binary->storage);
    return status;
}

/// With `module`, also loads the binary.
static anydsl_status_t obtain(const struct build *build, struct source *source,
                              struct binary *binary, void **module)
{
    if (!source->code.format->needs_compile)
        return load(build, source, &binary->code, module);
    binary->code.is_file = false;
    struct lock_file lock = {0};
    if (take_from_cache(build, source, binary, module != NULL, &lock)) {
        if (load(build, source, &binary->code, module) == ANYDSL_OK)
            return ANYDSL_OK;
        cache_remove(&source->key);
    }
    text_free(&binary->storage);
    const anydsl_status_t status = compile(build, source, binary, module);
    lock_file_release(&lock);
    return status;
}

anydsl_status_t build_binary(const struct build *build, struct source *source,
                             struct binary *binary)
{
    *binary = (struct binary){.code = source->code};
    const struct build_guard guard = build_enter(build->platform);
    anydsl_status_t status = source_needs_compile(source) ? find_key(build, &source->code, false,
                                                                     &source->key, &source->has_key)
                                                          : ANYDSL_OK;
    if (status == ANYDSL_OK)
        status = obtain(build, source, binary, NULL);
    build_leave(&guard);
    return status;
}

static anydsl_status_t load_saved(const struct build *build, struct source *source, void **module)
{
    const struct container *saved = &source->saved;
    const struct platform *platform = build->platform;
    const struct format *format = source_format(platform, saved->format);
    if (!format || format->needs_compile)
        return fail(ANYDSL_INVALID_ARTIFACT,
                    "the artifact has format '%s' and target '%s', which is for another platform",
                    saved->format, saved->target);
    if (strcmp(saved->target, build->target) != 0 &&
        !(platform->runs && platform->runs(build->target, format, saved->target)))
        return fail(ANYDSL_INVALID_ARTIFACT,
                    "the artifact is for target '%s', but the device's target is '%s'",
                    saved->target, build->target);
    const struct code code = {.format = format,
                              .path = source->code.path,
                              .directory = ".",
                              .flags = "",
                              .data = saved->data,
                              .size = saved->size};
    return load(build, source, &code, module);
}

anydsl_status_t build_load(struct device *device, struct source *source, void **module)
{
    struct build build;
    TRY(build_for_device(device, &build));
    struct binary binary = {.code = source->code};
    const anydsl_status_t status = source->is_saved ? load_saved(&build, source, module)
                                                    : obtain(&build, source, &binary, module);
    text_free(&binary.storage);
    if (status == ANYDSL_OK && !device->platform->is_driverless)
        exit_watch();
    return device_result(device, status);
}

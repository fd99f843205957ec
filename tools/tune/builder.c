#include "tune/builder.h"

#include "devices.h"
#include "files.h"
#include "tune/fingerprint.h"
#include "tune/source.h"

#include <inttypes.h>

/// The files that compilers have read.
struct reading {
    uint64_t hash;
    json_t *seen;
    bool is_incomplete;
    int64_t newest_ns;
    char newest[MESSAGE_BYTES];
};

/// A file counts by its name and contents, and once, however the compiler has spelled its folder.
static void add_file(void *user, const char *path)
{
    struct reading *reading = user;
    struct file_info info;
    if (!look_at(path, &info))
        die("'%s' was removed during a build", path);
    char *key = format_text("%" PRIx64, fingerprint_text(basename(path), fingerprint_file(path)));
    if (!json_object_get(reading->seen, key))
        reading->hash = fingerprint_text(key, reading->hash);
    json_object_set_new(reading->seen, key, json_true());
    free(key);

    if (info.changed_ns > reading->newest_ns) {
        reading->newest_ns = info.changed_ns;
        snprintf(reading->newest, sizeof reading->newest, "%s", path);
    }
}

/// Each variant runs with the same hooks, so a process builds those once.
static struct reading read_hooks(const struct spec *spec, int32_t device)
{
    static struct reading hooks;
    if (hooks.seen)
        return hooks;
    hooks.seen = json_object();
    const char *const files[] = {spec->setup.source, spec->cleanup.source};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        if (!files[i])
            continue;
        uint64_t compiler = 0;
        anydsl_artifact_t *artifact = NULL;
        const anydsl_status_t status =
            anydsl_observe_compile(device, files[i], NULL, add_file, &hooks, &compiler, &artifact);
        // A saved artifact needs no build. Of a mistake in a hook, the first run tells.
        if (status == ANYDSL_OUT_OF_MEMORY || status == ANYDSL_IO_ERROR)
            must(status);
        hooks.is_incomplete |= status == ANYDSL_OK && compiler == 0;
        free(artifact);
    }
    return hooks;
}

static bool is_source(const anydsl_artifact_t *artifact)
{
    return strcmp(artifact->format, "cl") == 0;
}

/// The kernel's own name or, failing that, that of its first overload or instance.
static bool find_symbol(const struct spec *spec, const anydsl_artifact_t *artifact,
                        const char *name, char *symbol)
{
    const size_t length = strlen(name);
    const char *found = NULL;
    for (uint32_t i = 0; i < artifact->num_kernels; i++) {
        const char *kernel = artifact->kernels[i];
        if (text_starts_with(kernel, name) &&
            (!kernel[length] || (!found && strchr("(<", kernel[length]))))
            found = kernel;
    }
    // CUDA also takes spellings that it does not list, such as a mangled name.
    if (!found && (spec->language == SPEC_CUDA || is_source(artifact)))
        found = name;
    return found && snprintf(symbol, NAME_BYTES, "%s", found) < NAME_BYTES;
}

/// A CUDA kernel's name with a `<` is a template's instance, which is compiled only on request.
static void add_instance(struct text *flags, const struct spec *spec, const char *name)
{
    if (spec->language == SPEC_CUDA && name && strchr(name, '<'))
        text_printf(flags, " \"--instance=%s\"", name);
}

struct variant variant_create(const struct spec *spec, const char *folder,
                              configuration_t configuration)
{
    char *copy = format_text(SOURCE_COPY, folder);
    const struct text source = read_file(copy, MAX_SOURCE_BYTES);
    struct variant variant = {.text = source_specialize(spec, source.data, configuration),
                              .kernel = source_kernel_name(spec, configuration)};
    // Under the kernel file's own name, it finds its headers and its errors point there.
    const char *path = spec_find_file(field_need(spec->kernel, "KernelFile"));
    const char *extension = spec_extension(spec);
    const char *own = strrchr(path, '.');
    variant.file = format_text("%s%s", path, own && strcmp(own, extension) == 0 ? "" : extension);
    struct text flags = {0};
    text_append_string(&flags, spec->flags);
    add_instance(&flags, spec, variant.kernel);
    add_instance(&flags, spec, spec->setup.source ? NULL : spec->setup.name);
    add_instance(&flags, spec, spec->cleanup.source ? NULL : spec->cleanup.name);
    variant.flags = finish_text(&flags);
    free(source.data);
    free(copy);
    return variant;
}

void variant_free(struct variant *variant)
{
    free(variant->file);
    free(variant->text);
    free(variant->flags);
    free(variant->kernel);
}

void builder_build(const struct spec *spec, const char *folder, const struct request *request,
                   struct reply *reply)
{
    // A hook's file may be the kernel's, so this comes before that name is a variant's.
    struct reading reading = read_hooks(spec, request->device);
    reading.seen = json_object();
    const uint64_t start = clock_ns();
    struct variant variant = variant_create(spec, folder, request->configuration);
    must(anydsl_register_file(variant.file, variant.text, strlen(variant.text)));
    char *path = format_text(VARIANT_FILE, folder, request->configuration);
    uint64_t compiler = 0;
    anydsl_artifact_t *artifact = NULL;
    const bool takes_source =
        request->action == BUILD && platform_of_device(request->device) == ANYDSL_OPENCL;
    const anydsl_compile_options_t options = {takes_source ? "cl" : NULL, .flags = variant.flags};
    const anydsl_status_t status = anydsl_observe_compile(request->device, variant.file, &options,
                                                          add_file, &reading, &compiler, &artifact);
    // Any other failure, such as a full disk, says nothing about the variant.
    if (status == ANYDSL_COMPILE_FAILED) {
        reply_reject(reply, COMPILE, runtime_error());
    } else {
        must(status);
        source_check_symbols(spec, variant.text, artifact);
        if (!is_source(artifact))
            must(anydsl_save_artifact(artifact, path));
        if (!find_symbol(spec, artifact, variant.kernel, reply->symbol)) {
            reply_reject(reply, COMPILE, "the file has no kernel with the spec's KernelName");
        } else if (compiler != 0 && !reading.is_incomplete) {
            reply->origin = (struct origin){compiler, .files = reading.hash};
            memcpy(reply->message, reading.newest, MESSAGE_BYTES);
        }
    }
    reply->compile_ms = milliseconds_since(start);
    json_decref(reading.seen);
    free(artifact);
    free(path);
    variant_free(&variant);
}

#include "tune/builder.h"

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
    const char *slash = strrchr(path, '/');
    char *key =
        format_text("%" PRIx64, fingerprint_text(slash ? slash + 1 : path, fingerprint_file(path)));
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

/// The kernel's own name or, failing that, what C++ has made of it.
static bool find_symbol(const anydsl_artifact_t *artifact, const char *name, char *symbol)
{
    char *mangled = format_text("_Z%zu%s", strlen(name), name);
    const char *found = NULL;
    for (uint32_t i = 0; i < artifact->num_kernels; i++) {
        const char *kernel = artifact->kernels[i];
        if (strcmp(kernel, name) == 0 || (!found && strncmp(kernel, mangled, strlen(mangled)) == 0))
            found = kernel;
    }
    free(mangled);
    return found && snprintf(symbol, NAME_BYTES, "%s", found) < NAME_BYTES;
}

char *builder_register(const struct spec *spec, const char *folder, configuration_t configuration,
                       char **text)
{
    static const char *const extensions[] = {
        [ANYDSL_HOST] = ".c", [ANYDSL_CUDA] = ".cu", [ANYDSL_OPENCL] = ".cl"};
    char *copy = format_text(SOURCE_COPY, folder);
    const struct text source = read_file(copy, MAX_SOURCE_BYTES);
    char *variant = source_specialize(spec, source.data, configuration);
    // Under the kernel file's own name, it finds its headers and its errors point there.
    const char *path = spec_find_file(field_need(spec->kernel, "KernelFile"));
    const char *extension = extensions[spec->platform];
    const char *own = strrchr(path, '.');
    char *name = format_text("%s%s", path, own && strcmp(own, extension) == 0 ? "" : extension);
    must(anydsl_register_file(name, variant, strlen(variant)));
    if (text)
        *text = variant;
    else
        free(variant);
    free(source.data);
    free(copy);
    return name;
}

void builder_build(const struct spec *spec, const char *folder, const struct request *request,
                   struct reply *reply)
{
    // A hook's file may be the kernel's, so this comes before that name is a variant's.
    struct reading reading = read_hooks(spec, request->device);
    reading.seen = json_object();
    const uint64_t start = clock_ns();
    char *text = NULL;
    char *name = builder_register(spec, folder, request->configuration, &text);
    char *variant = format_text(VARIANT_FILE, folder, request->configuration);
    uint64_t compiler = 0;
    anydsl_artifact_t *artifact = NULL;
    const anydsl_status_t status = anydsl_observe_compile(
        request->device, name, &(anydsl_compile_options_t){.flags = spec->flags}, add_file,
        &reading, &compiler, &artifact);
    // Any other failure, such as a full disk, says nothing about the variant.
    if (status == ANYDSL_COMPILE_FAILED) {
        reply_reject(reply, COMPILE, runtime_error());
    } else {
        must(status);
        source_check_symbols(spec, text, artifact);
        must(anydsl_save_artifact(artifact, variant));
        if (!find_symbol(artifact, spec->kernel_name, reply->symbol)) {
            reply_reject(reply, COMPILE, "the file has no kernel with the spec's KernelName");
        } else if (compiler != 0 && !reading.is_incomplete) {
            reply->origin = (struct origin){compiler, .files = reading.hash};
            memcpy(reply->message, reading.newest, MESSAGE_BYTES);
        }
    }
    reply->compile_ms = milliseconds_since(start);
    json_decref(reading.seen);
    free(artifact);
    free(variant);
    free(name);
    free(text);
}

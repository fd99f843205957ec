#include "tune/fingerprint.h"

#include "files.h"

#include <inttypes.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

struct fingerprint {
    uint64_t hash;
    json_t *seen; // Files, by identity.
};

static void add_text(struct fingerprint *print, const char *text)
{
    print->hash = fingerprint_text(text, print->hash);
}

static void add_includes(struct fingerprint *print, const char *path, const char *source);

/// What is no plain file, the compiler finds elsewhere or complains of.
static void add_file(struct fingerprint *print, const char *path)
{
    struct file_info info;
    if (!look_at(path, &info) || info.kind != FILE_REGULAR)
        return;
    char *identity = format_text("%" PRIu64 " %" PRIu64, info.volume, info.number);
    if (!json_object_get(print->seen, identity)) {
        json_object_set_new(print->seen, identity, json_true());
        const struct text file = read_file(path, MAX_SOURCE_BYTES);
        print->hash = XXH64(file.data, file.size, print->hash);
        add_includes(print, path, file.data);
        free(file.data);
    }
    free(identity);
}

static void add_includes(struct fingerprint *print, const char *path, const char *source)
{
    for (const char *at = source; (at = strchr(at, '#')); at++) {
        const char *start = at + 1 + strspn(at + 1, " \t");
        if (!text_starts_with(start, "include"))
            continue;
        start += strlen("include");
        start += strspn(start, " \t");
        if (*start != '"' && *start != '<')
            continue;
        start++;
        char *name = format_text("%.*s", (int)strcspn(start, "\">\n"), start);
        char *header = path_beside(path, name);
        add_file(print, header);
        free(header);
        free(name);
    }
}

static void add_hook(struct fingerprint *print, const anydsl_hook_t *hook)
{
    char *text = format_text("%s %u %u %d", hook->name ? hook->name : "", hook->num_args,
                             hook->items, hook->every_run);
    add_text(print, text);
    free(text);
    if (hook->source)
        add_file(print, hook->source);
}

static void add_field(struct fingerprint *print, struct field field)
{
    char *text = field.json ? json_dumps(field.json, JSON_SORT_KEYS | JSON_ENCODE_ANY) : NULL;
    add_text(print, text ? text : "");
    free(text);
}

/// Saved caches hold this, so how it is made must stay as it is.
static char *hash_source(const struct spec *spec, const char *path, const char *source)
{
    static const char *const keys[] = {
        "CompilerOptions", "LocalSize", "GlobalSize",   "GlobalSizeType", "GridDivX",
        "GridDivY",        "GridDivZ",  "SharedMemory", "Arguments",      "ReferenceArguments"};
    struct fingerprint print = {.seen = json_object()};
    add_text(&print, source);
    add_includes(&print, path, source);
    add_hook(&print, &spec->setup);
    add_hook(&print, &spec->cleanup);
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        add_field(&print, field_member(spec->kernel, keys[i]));
    if (spec->defines)
        add_field(&print, field_member(spec->kernel, "Defines"));
    json_decref(print.seen);
    return format_text("%016" PRIx64, print.hash);
}

/// A replay needs no data, so a file that is not there is left out.
static void add_data(json_t *inputs, const char *what, size_t index, const struct fill *fill)
{
    struct file_info info;
    const char *path = fill->kind == FILL_BINARY ? spec_find_file(fill->file) : NULL;
    if (!path || !look_at(path, &info) || info.kind != FILE_REGULAR)
        return;
    char *name =
        format_text("the %s of argument %zu, '%s'", what, index + 1, field_string(fill->file, ""));
    json_object_set_new(inputs, name, json_sprintf("%016" PRIx64, fingerprint_file(path)));
    free(name);
}

json_t *fingerprint_search(const struct spec *spec, const char *path, const char *source)
{
    json_t *inputs = json_object();
    json_t *sizes = json_array();
    for (size_t i = 0; i < spec->argument_count; i++) {
        const struct argument *argument = &spec->arguments[i];
        add_data(inputs, "data", i, &argument->fill);
        add_data(inputs, "reference", i, &argument->reference);
        json_array_append_new(sizes, json_integer((json_int_t)argument_bytes(argument)));
    }
    json_object_set_new(inputs, "the sizes of the arguments", sizes);
    json_t *constants = field_member(spec->root, "BenchmarkConfig").json;
    if (constants)
        json_object_set(inputs, "BenchmarkConfig", constants);
    char *hash = hash_source(spec, path, source);
    json_t *fingerprint = json_pack("{s:s, s:o}", "source_hash", hash, "inputs", inputs);
    free(hash);
    return fingerprint;
}

uint64_t fingerprint_text(const char *text, uint64_t earlier)
{
    return XXH64(text, strlen(text) + 1, earlier);
}

uint64_t fingerprint_file(const char *path)
{
    const struct text file = read_file(path, SIZE_MAX);
    const uint64_t hash = XXH64(file.data, file.size, 0);
    free(file.data);
    return hash;
}

uint64_t fingerprint_default(const struct spec *spec, configuration_t configuration, uint64_t files)
{
    char *key = configuration_text(spec, configuration, false);
    const uint64_t hash = fingerprint_text(key, files);
    free(key);
    return hash;
}

#include "build.h"

#include "base/file.h"
#include "base/inputs.h"
#include "base/map.h"
#include "compile.h"
#include "formats/cache.h"
#include "os/fork.h"
#include "os/processor.h"
#include "program.h"

/// A process keeps the first image of each module. Its kernel files are registered under the
/// module's name, and artic may name the kernels in them differently another time.
struct module {
    struct work_lock lock;
    atomic_bool has_image; // Set last, for a forked child.
    struct text image;
    UT_hash_handle hh;
    char name[];
};

struct build {
    const struct request *request;
    struct toolchain toolchain;
    char target[64];
    char source_path[PATH_MAX];
    struct cache_key cache_key;
    struct module *module;
};

static struct leaf_lock modules_lock;
static struct module *modules;

static anydsl_status_t find_cache_key(const struct build *build, struct cache_key *key)
{
    char processor[128];
    processor_name(processor, sizeof processor);
    struct text identity = {0};
    text_printf(&identity, IMAGE_FORMAT " %d %s %s;", ANYDSL_RUNTIME_VERSION, processor,
                build->target);
    text_append_string(&identity, build->source_path);
    compile_identify(build->request, &identity);
    anydsl_status_t status = toolchain_identify(&build->toolchain, &identity);
    if (status == ANYDSL_OK)
        *key = cache_key_of(&identity);
    text_free(&identity);
    return status;
}

/// NULL without memory.
static struct module *find_module(const struct cache_key *key)
{
    char name[MODULE_NAME_BYTES];
    snprintf(name, sizeof name, MODULE_PREFIX "%s", key->digits);
    leaf_lock(&modules_lock);
    struct module *module = NULL;
    HASH_FIND_STR(modules, name, module);
    if (!module)
        MAP_ADD_NAMED(modules, module, name);
    leaf_unlock(&modules_lock);
    return module;
}

static bool take_from_cache(const struct build *build, struct text *image, struct lock_file *lock)
{
    struct text file = {0};
    struct container entry;
    const bool hit = cache_find_or_lock(&build->cache_key, &file, &entry, lock) &&
                     strcmp(entry.format, IMAGE_FORMAT) == 0;
    if (hit)
        text_append(image, entry.data, entry.size);
    text_free(&file);
    return hit;
}

static anydsl_status_t compile_and_store(const struct build *build, struct text *image)
{
    struct inputs inputs = inputs_begin();
    inputs.is_incomplete = !cache_is_on();
    if (!inputs.is_incomplete)
        toolchain_add_inputs(&build->toolchain, &inputs);
    const anydsl_status_t status = compile_program(&build->toolchain, build->request,
                                                   build->module->name, build->source_path, image);
    char *list = inputs_finish(&inputs);
    // A compiler or a library that changed meanwhile may or may not have made the image.
    struct cache_key now;
    if (status == ANYDSL_OK && list && find_cache_key(build, &now) == ANYDSL_OK &&
        strcmp(now.digits, build->cache_key.digits) == 0)
        cache_store(&build->cache_key, list, "", IMAGE_FORMAT, build->target, image);
    free(list);
    return status;
}

static anydsl_status_t obtain_and_load(const struct build *build, struct text *image, int32_t *key)
{
    struct lock_file lock = {0};
    if (take_from_cache(build, image, &lock)) {
        anydsl_status_t status = program_load(build->module->name, image, key);
        if (status != ANYDSL_INVALID_ARTIFACT)
            return status;
        cache_remove(&build->cache_key);
        text_free(image);
    }
    const anydsl_status_t built = compile_and_store(build, image);
    lock_file_release(&lock);
    TRY(built);
    return program_load(build->module->name, image, key);
}

/// Hands `image` to the module, or after a failure frees it.
static anydsl_status_t remember(struct module *module, anydsl_status_t status, struct text *image)
{
    if (status != ANYDSL_OK) {
        text_free(image);
        return status;
    }
    module->image = *image;
    module->has_image = true;
    return ANYDSL_OK;
}

/// Under the module's lock.
static anydsl_status_t load(const struct build *build, int32_t *key)
{
    struct module *module = build->module;
    if (module->has_image)
        return program_load(module->name, &module->image, key);
    struct text image = {0};
    return remember(module, obtain_and_load(build, &image, key), &image);
}

/// Under the module's lock.
static anydsl_status_t copy_image(const struct build *build, struct text *image)
{
    struct module *module = build->module;
    struct lock_file lock = {0};
    // An entry is remembered only once it has loaded.
    if (!module->has_image && take_from_cache(build, image, &lock))
        return text_status(image);
    if (!module->has_image) {
        struct text built = {0};
        const anydsl_status_t status = compile_and_store(build, &built);
        lock_file_release(&lock);
        TRY(remember(module, status, &built));
    }
    text_append(image, module->image.data, module->image.size);
    return text_status(image);
}

/// Puts the source where a debugger can list it, if there is a cache.
static void keep_source(const struct request *request, char path[PATH_MAX])
{
    const struct text source = {.data = (char *)request->source, .size = request->size};
    const char *directory = cache_is_on() ? cache_directory() : NULL;
    char folder[PATH_MAX];
    if (!directory || os_folder_create(directory, FOLDER_PRIVATE) != 0 ||
        os_path_real(directory, folder) != 0 ||
        !cache_name_file(folder, &source, "program.art", path) ||
        !cache_keep_file(path, source.data, source.size))
        text_copy(path, PATH_MAX, "program.art");
}

static anydsl_status_t prepare(struct build *build)
{
    TRY(toolchain_find(&build->toolchain));
    processor_target(build->target, sizeof build->target);
    if (build->request->with_lines)
        keep_source(build->request, build->source_path);
    TRY(find_cache_key(build, &build->cache_key));
    build->module = find_module(&build->cache_key);
    return build->module ? ANYDSL_OK : fail_memory();
}

anydsl_status_t build_program(const struct request *request, int32_t *key)
{
    struct build build = {.request = request};
    anydsl_status_t status = prepare(&build);
    if (status == ANYDSL_OK) {
        work_lock(&build.module->lock);
        status = load(&build, key);
        work_unlock(&build.module->lock);
    }
    toolchain_free(&build.toolchain);
    return status;
}

anydsl_status_t build_image(const struct request *request, char module[MODULE_NAME_BYTES],
                            struct text *image)
{
    struct build build = {.request = request};
    anydsl_status_t status = prepare(&build);
    if (status == ANYDSL_OK) {
        text_copy(module, MODULE_NAME_BYTES, build.module->name);
        work_lock(&build.module->lock);
        status = copy_image(&build, image);
        work_unlock(&build.module->lock);
    }
    toolchain_free(&build.toolchain);
    return status;
}

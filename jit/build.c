#include "build.h"

#include "base/inputs.h"
#include "base/map.h"
#include "formats/cache.h"
#include "image.h"
#include "os/fork.h"
#include "os/processor.h"
#include "program.h"

#define MODULE_PREFIX "jit_"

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
    char name[sizeof MODULE_PREFIX + sizeof key->digits];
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
    const anydsl_status_t status =
        compile_program(&build->toolchain, build->request, build->module->name, image);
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

/// Under the module's lock.
static anydsl_status_t load(const struct build *build, int32_t *key)
{
    struct module *module = build->module;
    if (module->has_image)
        return program_load(module->name, &module->image, key);
    struct text image = {0};
    anydsl_status_t status = obtain_and_load(build, &image, key);
    if (status != ANYDSL_OK) {
        text_free(&image);
        return status;
    }
    module->image = image;
    module->has_image = true;
    return ANYDSL_OK;
}

static anydsl_status_t run_build(struct build *build, int32_t *key)
{
    TRY(toolchain_find(&build->toolchain));
    processor_target(build->target, sizeof build->target);
    // This library has its own copy of the cache's code.
    const char *directory = anydsl_get_cache_directory();
    TRY(directory ? cache_directory_set(directory) : fail_memory());
    TRY(find_cache_key(build, &build->cache_key));
    build->module = find_module(&build->cache_key);
    if (!build->module)
        return fail_memory();
    work_lock(&build->module->lock);
    anydsl_status_t status = load(build, key);
    work_unlock(&build->module->lock);
    return status;
}

anydsl_status_t build_program(const struct request *request, int32_t *key)
{
    struct build build = {.request = request};
    anydsl_status_t status = run_build(&build, key);
    toolchain_free(&build.toolchain);
    return status;
}

#include "program.h"

#include "base/file.h"
#include "formats/shared_library.h"
#include "image.h"
#include "os/fork.h"
#include "os/library.h"

static struct leaf_lock lock;
static struct shared_library **programs; // By their keys.
static int32_t program_count;
static struct text imports;

static bool is_the_executable(const char *path)
{
    char executable[PATH_MAX];
    struct file_info named;
    struct file_info own;
    return os_file_info(path, &named) == 0 && os_executable_path(executable) == 0 &&
           os_file_info(executable, &own) == 0 && file_is_same(&named, &own);
}

static anydsl_status_t add_import(void *library)
{
    const char *path = os_library_path(library);
    if (!path)
        return fail_memory();
    leaf_lock(&lock);
    bool is_listed = false;
    FOR_EACH_STRING (other, &imports)
        is_listed |= strcmp(other, path) == 0;
    if (!is_listed)
        text_append(&imports, path, strlen(path) + 1);
    const bool failed = imports.failed;
    leaf_unlock(&lock);
    return failed ? fail_memory() : ANYDSL_OK;
}

void program_list_imports(struct text *paths)
{
    if (!LIBRARY_NAMES_ITS_IMPORTS)
        return;
    const char *runtime = os_library_at(os_library_symbol(NULL, "anydsl_info"));
    if (runtime)
        text_append(paths, runtime, strlen(runtime) + 1);
    leaf_lock(&lock);
    text_append(paths, text_string(&imports), imports.size);
    leaf_unlock(&lock);
}

anydsl_status_t program_link(const char *path)
{
    // The loader refuses to open an executable. Lazy binding lets libraries come in any order.
    if (is_the_executable(path))
        return ANYDSL_OK;
    void *library = os_library_open(path, LIBRARY_LAZY | LIBRARY_GLOBAL);
    if (library)
        return LIBRARY_NAMES_ITS_IMPORTS ? add_import(library) : ANYDSL_OK;
    return fail(ANYDSL_NOT_FOUND, "cannot load '%s': %s", path, os_library_error());
}

/// Programs import from the loader's global scope. The runtime is not there if a plug-in or an
/// interpreter opened it privately, but this library takes those that it needs along.
static void make_runtime_global(void)
{
    const char *own = os_library_at(&lock);
    void *self =
        own ? os_library_open(own, LIBRARY_LAZY | LIBRARY_GLOBAL | LIBRARY_IF_LOADED) : NULL;
    if (self)
        os_library_close(self);
}

static anydsl_status_t open_library(const struct image_part *part, struct shared_library **library)
{
    make_runtime_global();
    const anydsl_status_t status =
        shared_library_load(part->data, part->size, NULL, false, library);
    const char *missing = shared_library_take_missing_symbol();
    if (missing)
        return fail(ANYDSL_NOT_FOUND,
                    "undefined symbol: %s. Give anydsl_link the library that defines it, or link "
                    "the executable that does with -rdynamic.",
                    missing);
    return status;
}

static anydsl_status_t register_kernels(const char *module, const char *extension,
                                        const struct image_part *part)
{
    char name[PATH_MAX];
    path_format(name, "%s.%s", module, extension);
    const anydsl_status_t status = anydsl_register_file(name, part->data, part->size);
    return status == ANYDSL_OK ? status : fail(status, "%s", anydsl_last_error());
}

anydsl_status_t program_load(const char *module, const struct text *image, int32_t *key)
{
    struct image_part parts[IMAGE_PARTS];
    TRY(image_split(image, parts));
    for (size_t i = IMAGE_LIBRARY + 1; i < IMAGE_PARTS; i++)
        if (parts[i].size > 0)
            TRY(register_kernels(module, image_extensions[i], &parts[i]));
    struct shared_library *library = NULL;
    TRY(open_library(&parts[IMAGE_LIBRARY], &library));

    leaf_lock(&lock);
    struct shared_library **grown =
        reallocarray(programs, (size_t)program_count + 1, sizeof(struct shared_library *));
    if (grown) {
        programs = grown;
        *key = program_count++;
        programs[*key] = library;
    }
    leaf_unlock(&lock);
    if (!grown)
        shared_library_unload(library);
    return grown ? ANYDSL_OK : fail_memory();
}

anydsl_status_t program_lookup(int32_t key, const char *name, void **function)
{
    leaf_lock(&lock);
    const struct shared_library *library = key >= 0 && key < program_count ? programs[key] : NULL;
    leaf_unlock(&lock);
    if (!library)
        return fail(ANYDSL_INVALID_HANDLE, "%d is not the key of a program", key);
    *function = shared_library_find(library, name);
    return *function ? ANYDSL_OK
                     : fail(ANYDSL_NOT_FOUND, "program %d exports no function '%s'", key, name);
}

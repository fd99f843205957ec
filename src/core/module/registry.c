#include "core/module/registry.h"

#include "base/map.h"
#include "os/fork.h"

struct registered_kernel {
    anydsl_kernel_t function;
    UT_hash_handle hh;
    char name[];
};

struct registered_file {
    struct text contents;
    struct registration registration;
    bool overridden; // By an artifact, on some device.
    struct registered_kernel *kernels;
    UT_hash_handle hh;
    char name[];
};

_Atomic uint64_t registry_version;

static struct leaf_lock lock;
static struct registered_file *files;

static struct registered_file *find_file(const char *name)
{
    struct registered_file *file = NULL;
    HASH_FIND_STR(files, name, file);
    return file;
}

static struct registered_file *find_or_add_file(const char *name)
{
    struct registered_file *file = find_file(name);
    if (!file)
        MAP_ADD_NAMED(files, file, name);
    return file;
}

static struct registered_kernel *find_kernel(const struct registered_file *file, const char *name)
{
    struct registered_kernel *kernel = NULL;
    if (file)
        HASH_FIND_STR(file->kernels, name, kernel);
    return kernel;
}

static bool same_contents(const struct text *a, const struct text *b)
{
    return a->size == b->size && memcmp(text_string(a), text_string(b), a->size) == 0;
}

anydsl_status_t registry_add_file(const char *name, const void *data, size_t size)
{
    struct text contents = {0};
    text_append(&contents, data, size);
    TRY(text_status(&contents));
    leaf_lock(&lock);
    struct registered_file *file = find_or_add_file(name);
    if (file)
        file->registration.version = ++registry_version;
    if (file && (file->registration.contents_version == 0 || file->overridden ||
                 !same_contents(&file->contents, &contents))) {
        struct text old = file->contents;
        file->contents = contents;
        contents = old;
        file->overridden = false;
        file->registration.contents_version = file->registration.version;
    }
    leaf_unlock(&lock);
    text_free(&contents);
    return file ? ANYDSL_OK : fail_memory();
}

anydsl_status_t registry_add_kernel(const char *file_name, const char *name,
                                    anydsl_kernel_t function)
{
    leaf_lock(&lock);
    struct registered_file *file = find_or_add_file(file_name);
    struct registered_kernel *kernel = find_kernel(file, name);
    if (file && !kernel)
        MAP_ADD_NAMED(file->kernels, kernel, name);
    if (kernel && kernel->function != function) {
        kernel->function = function;
        registry_version++;
    }
    leaf_unlock(&lock);
    return kernel ? ANYDSL_OK : fail_memory();
}

uint64_t registry_override_file(const char *name)
{
    leaf_lock(&lock);
    struct registered_file *file = find_file(name);
    if (file)
        file->overridden = true;
    const uint64_t version = ++registry_version;
    leaf_unlock(&lock);
    return version;
}

struct registration registry_find_file(const char *name, struct text *contents)
{
    leaf_lock(&lock);
    const struct registered_file *file = find_file(name);
    const struct registration registration = file ? file->registration : (struct registration){0};
    if (registration.version != 0 && contents)
        text_append(contents, file->contents.data, file->contents.size);
    leaf_unlock(&lock);
    return registration;
}

anydsl_kernel_t registry_find_kernel(const char *file, const char *name)
{
    leaf_lock(&lock);
    const struct registered_kernel *kernel = find_kernel(find_file(file), name);
    anydsl_kernel_t function = kernel ? kernel->function : NULL;
    leaf_unlock(&lock);
    return function;
}

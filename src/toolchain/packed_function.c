// From a packed call's file and name to the function and its convention.
#include "base/fork.h"
#include "base/hash.h"
#include "base/intern.h"
#include "core/kernel_find.h"
#include "core/module.h"
#include "toolchain/packed.h"
#include "toolchain/tvm_backend.h"

static const char ffi_prefix[] = "__tvm_ffi_";

enum { BUCKET_BITS = 8, BUCKETS = 1 << BUCKET_BITS };

/// What a file and a name meant. Never freed. A bucket is a tree, as for `struct kernel_entry`.
struct entry {
    _Atomic(struct entry *) sides[2];
    struct packed_function function;
    const char *file, *directory; // Only a relative name on disk has a directory.
    _Atomic uint64_t registry_version;
};

static struct leaf_lock lock;
static _Atomic(struct entry *) buckets[BUCKETS];
static _Atomic(const struct entry *) hints[BUCKETS]; // By the addresses of the two names.

static inline bool has_names(const struct entry *entry, const char *file, const char *name,
                             struct directory *directory)
{
    return strcmp(entry->function.name, name) == 0 && strcmp(entry->file, file) == 0 &&
           (!entry->directory || strcmp(entry->directory, directory_path(directory)) == 0);
}

static anydsl_status_t find_symbol(struct device *host, const char *file, const char *name,
                                   const struct kernel **kernel)
{
    struct text symbol = {0};
    text_printf(&symbol, "%s%s", ffi_prefix, name);
    TRY(text_status(&symbol));
    anydsl_status_t status = kernel_find(host, file, symbol.data, kernel);
    text_free(&symbol);
    return status == ANYDSL_NOT_FOUND ? kernel_find(host, file, name, kernel) : status;
}

static anydsl_status_t resolve(const char *file, const char *name, struct directory *directory,
                               struct entry *entry)
{
    struct device *host = NULL;
    TRY(device_get(ANYDSL_HOST, &host));
    // A module that imports nothing does without; for any other, loading it fails and says why.
    tvm_link_globally();
    const struct kernel *kernel = NULL;
    TRY(tvm_explain_load(find_symbol(host, file, name, &kernel)));
    anydsl_status_t status = tvm_link_module(kernel->info.kernel);
    if (status != ANYDSL_OK)
        return fail(status, "'%s': %s", file, error_message());

    const bool anywhere = file[0] == '/' || module_is_in_memory(host, file, kernel->name);
    entry->function = (struct packed_function){
        kernel, intern(name), strncmp(kernel->name, ffi_prefix, strlen(ffi_prefix)) == 0};
    entry->file = intern(file);
    entry->directory = anywhere ? NULL : intern(directory_path(directory));
    return entry->function.name && entry->file && (anywhere || entry->directory) ? ANYDSL_OK
                                                                                 : fail_memory();
}

/// The entry that means the same as `fresh`, added if need be. NULL without memory.
static const struct entry *remember(uint64_t hash, const struct entry *fresh, uint64_t version)
{
    leaf_lock(&lock);
    _Atomic(struct entry *) *link = &buckets[hash % BUCKETS];
    struct entry *entry = *link;
    for (hash /= BUCKETS; entry; entry = *link, hash /= 2) {
        if (entry->function.kernel == fresh->function.kernel &&
            entry->function.name == fresh->function.name && entry->file == fresh->file &&
            entry->directory == fresh->directory)
            break;
        link = &entry->sides[hash % 2];
    }
    if (!entry) {
        entry = malloc(sizeof *entry);
        if (entry) {
            *entry = (struct entry){
                {NULL, NULL}, fresh->function, fresh->file, fresh->directory, version};
            *link = entry;
        }
    } else if (version > entry->registry_version) {
        entry->registry_version = version;
    }
    leaf_unlock(&lock);
    return entry;
}

__attribute__((noinline)) static anydsl_status_t
search(const char *file, const char *name, struct directory *directory, const struct entry **result)
{
    const uint64_t hash = XXH3_64bits(name, strlen(name)) ^ (XXH3_64bits(file, strlen(file)) >> 1);
    const uint64_t version = registry_version;
    *result = buckets[hash % BUCKETS];
    for (uint64_t rest = hash / BUCKETS; *result; *result = (*result)->sides[rest % 2], rest /= 2)
        if ((*result)->registry_version == version && has_names(*result, file, name, directory))
            return ANYDSL_OK;
    struct entry fresh = {.file = NULL};
    TRY(resolve(file, name, directory, &fresh));
    *result = remember(hash, &fresh, version);
    return *result ? ANYDSL_OK : fail_memory();
}

anydsl_status_t packed_function_find(const char *file, const char *name,
                                     const struct packed_function **function)
{
    struct directory directory;
    directory.known = false;
    _Atomic(const struct entry *) *hint =
        &hints[scatter((uintptr_t)file + (uintptr_t)name, BUCKET_BITS)];
    const struct entry *entry = *hint;
    if (!entry || entry->registry_version != registry_version ||
        !has_names(entry, file, name, &directory)) {
        TRY(search(file, name, &directory, &entry));
        *hint = entry;
    }
    *function = &entry->function;
    return ANYDSL_OK;
}

#include "formats/shared_library.h"

#include "base/environment.h"
#include "base/file.h"
#include "base/intern.h"
#include "base/name_index.h"
#include "base/numbers.h"
#include "formats/elf_origin.h"
#include "formats/elf_state.h"
#include "formats/kept_library.h"
#include "formats/thread_locals.h"
#include "os/fork.h"
#include "os/library.h"

struct shared_library {
    void *handle;
    struct text names; // Of the functions that its file lists.
    struct name_index *functions;
    struct text state;
    bool stays;        // It is never unloaded.
    bool is_in_memory; // It was loaded from `memory`, by the path `memory_path`.
    os_file_t memory;
    char memory_path[32];
    struct shared_library *next_original;
};

// Those for which the file itself was loaded, and not by the program.
static struct leaf_lock originals_lock;
static struct shared_library *originals;

static _Thread_local const char *missing_symbol;

/// The dynamic loader crashes on a file that is shorter than its segments.
static anydsl_status_t check(const struct elf_image *image)
{
    if (!elf_starts_with(image, ELFMAG))
        return fail(ANYDSL_INVALID_ARTIFACT, "it is not a shared library");
    return elf_has_tables(image) && elf_has_segments(image)
               ? ANYDSL_OK
               : fail(ANYDSL_INVALID_ARTIFACT, "the shared library is truncated");
}

static bool is_exported(const elf_symbol *symbol, const char *name)
{
    return symbol->st_shndx != SHN_UNDEF && strcmp(name, "_init") != 0 &&
           strcmp(name, "_fini") != 0;
}

anydsl_status_t shared_library_list(const char *data, size_t size, struct text *names)
{
    const struct elf_image image = elf_open(data, size);
    TRY(check(&image));
    return elf_list_functions(&image, SHT_DYNSYM, is_exported, names);
}

static anydsl_status_t open_file(const char *path, void **handle)
{
    *handle = os_library_open(path, 0);
    if (*handle)
        return ANYDSL_OK;
    // The path of a copy would mean nothing to the user.
    const char *reason = os_library_error();
    size_t length = 0;
    const char *symbol = os_library_missing_symbol(reason, &length);
    const char *named = strstr(reason, path);
    if (named && text_starts_with(named + strlen(path), ": "))
        reason = named + strlen(path) + strlen(": ");
    if (!symbol)
        return fail(ANYDSL_INVALID_ARTIFACT, "%s", reason);
    char *name = strndup(symbol, length);
    missing_symbol = name ? intern(name) : NULL;
    free(name);
    return missing_symbol ? fail(ANYDSL_INVALID_ARTIFACT, "%s", reason) : fail_memory();
}

/// Two things of C++ would keep a library loaded for good: unique symbols, which all loads would
/// also share, and the destructors of thread-local variables. False if the copy then suits only
/// this process.
static bool make_unloadable(struct text *copy)
{
    bool suits_others = true;
    const struct elf_image image = elf_open(copy->data, copy->size);
    const elf_section table = elf_find_symbols(&image, SHT_DYNSYM);
    for (size_t i = 0; i < table.sh_size / sizeof(elf_symbol); i++) {
        elf_symbol symbol = elf_symbol_at(&image, &table, i);
        const char *name = elf_string(&image, table.sh_link, symbol.st_name);
        if (symbol.st_info >> STB_SHIFT == STB_GNU_UNIQUE) {
            symbol.st_info = (unsigned char)(STB_WEAK << STB_SHIFT | (symbol.st_info & STT_MASK));
        } else if (symbol.st_shndx == SHN_UNDEF && name &&
                   (strcmp(name, "__cxa_thread_atexit") == 0 ||
                    strcmp(name, "__cxa_thread_atexit_impl") == 0)) {
            symbol.st_info = STB_LOCAL << STB_SHIFT | STT_FUNC;
            symbol.st_shndx = SHN_ABS;
            symbol.st_value = (uintptr_t)thread_locals_add;
            suits_others = false;
        }
        memcpy(copy->data + table.sh_offset + i * sizeof symbol, &symbol, sizeof symbol);
    }
    return suits_others;
}

static anydsl_status_t open_copy(struct text *copy, struct shared_library *library)
{
    TRY(text_status(copy));
    // Each run would otherwise add a file to the cache.
    const bool suits_others = !os_library_can_unload() || make_unloadable(copy);
    if ((suits_others || debugging_is_on()) && (library->handle = kept_library_open(copy)))
        return ANYDSL_OK;

    char *scratch = NULL;
    char path[PATH_MAX];
    if (scratch_create(&scratch) == ANYDSL_OK && path_format(path, "%s/kernels.so", scratch) &&
        os_file_write(path, copy->data, copy->size) == 0)
        library->handle = os_library_open(path, 0);
    scratch_remove(scratch);
    if (library->handle)
        return ANYDSL_OK;

    // The temporary folder may be full, or forbid execution.
    const int error = os_file_open_in_memory(copy->data, copy->size, path, &library->memory);
    if (error != 0)
        return fail(ANYDSL_IO_ERROR, "cannot store it: %s", strerror(error));
    library->is_in_memory = true;
    text_copy(library->memory_path, sizeof library->memory_path, path);
    return open_file(path, &library->handle);
}

/// Whether a library of that name or path is loaded. Opens it with further `flags`, and closes it.
static bool touch(const char *name, unsigned flags)
{
    void *handle = os_library_open(name, LIBRARY_LAZY | flags);
    if (handle)
        os_library_close(handle);
    return handle != NULL;
}

/// Keeps the library's handle unless another has it as its original. With `claims`, it becomes one.
static void keep_unless_taken(struct shared_library *library, bool claims)
{
    leaf_lock(&originals_lock);
    const struct shared_library *other = originals;
    while (other && other->handle != library->handle)
        other = other->next_original;
    if (!other && claims) {
        library->next_original = originals;
        originals = library;
    }
    leaf_unlock(&originals_lock);
    if (other) {
        os_library_close(library->handle);
        library->handle = NULL;
    }
}

/// The loader maps a file, and writing to that would then change or crash the running code. So it
/// gets a copy where one will do.
static anydsl_status_t open_file_or_copy(const struct elf_image *image, const char *path,
                                         bool may_share, struct shared_library *library)
{
    if (path && may_share && (library->handle = os_library_open(path, LIBRARY_IF_LOADED)))
        keep_unless_taken(library, false);
    if (library->handle)
        return ANYDSL_OK;
    // With dladdr, a library may look for files beside itself.
    static const char asks_for_path[] = "\0dladdr";
    struct text copy = {0};
    const bool needs_place = !elf_copy_library(image, path, &copy) ||
                             memmem(image->data, image->size, asks_for_path, sizeof asks_for_path);
    anydsl_status_t status = ANYDSL_OK;
    if (path && needs_place && !touch(path, LIBRARY_IF_LOADED))
        status = open_file(path, &library->handle);
    if (library->handle)
        keep_unless_taken(library, true);
    if (status == ANYDSL_OK && !library->handle)
        status = open_copy(&copy, library);
    text_free(&copy);
    return status;
}

static anydsl_status_t open_with_needed(const struct elf_image *image, const char *path,
                                        bool may_share, struct shared_library *library)
{
    struct text needed = {0};
    const bool has_folders = elf_list_needed(image, path, &needed);
    // If it came in with this library, C++'s own would use its template instances, and so keep it.
    FOR_EACH_STRING (name, &needed)
        if (!has_folders &&
            (text_starts_with(name, "libstdc++.") || text_starts_with(name, "libc++.")))
            touch(name, LIBRARY_FOR_GOOD);
    anydsl_status_t status = text_status(&needed);
    if (status == ANYDSL_OK)
        status = open_file_or_copy(image, path, may_share, library);
    FOR_EACH_STRING (name, &needed)
        if (status == ANYDSL_OK)
            touch(name, LIBRARY_IF_LOADED | LIBRARY_FOR_GOOD);
    text_free(&needed);
    return status;
}

/// Whether the library can leave one of its functions with others, to be called at any later time.
static bool hands_out_functions(const struct elf_image *image)
{
    static const char *const takers[] = {"pthread_key_create",
                                         "tss_create",
                                         "pthread_create",
                                         "thrd_create",
                                         "sigaction",
                                         "signal",
                                         "on_exit",
                                         "timer_create",
                                         SHARED_LIBRARY_OWN_TAKERS};
    static const char std_thread[] = "_ZNSt6thread15_M_start_thread";
    const elf_section table = elf_find_symbols(image, SHT_DYNSYM);
    for (size_t i = 0; i < table.sh_size / sizeof(elf_symbol); i++) {
        const elf_symbol symbol = elf_symbol_at(image, &table, i);
        const char *name =
            symbol.st_shndx == SHN_UNDEF ? elf_string(image, table.sh_link, symbol.st_name) : NULL;
        if (name && text_starts_with(name, std_thread))
            return true;
        for (size_t j = 0; name && j < COUNT_OF(takers); j++)
            if (strcmp(name, takers[j]) == 0)
                return true;
    }
    return false;
}

static anydsl_status_t describe(const struct elf_image *image, struct shared_library *library)
{
    TRY(check(image));
    // musl would run it, and glibc would say that there is no such file.
    if (image->header.e_machine != os_library_machine())
        return fail(ANYDSL_INVALID_ARTIFACT,
                    "the library is for another kind of processor: ELF machine %u, and not %u",
                    image->header.e_machine, os_library_machine());
    library->stays = hands_out_functions(image);
    elf_describe_state(image, &library->state);
    TRY(text_status(&library->state));
    // A list that ends at its limit will do.
    elf_list_functions(image, SHT_DYNSYM, is_exported, &library->names);
    TRY(text_status(&library->names));
    FOR_EACH_STRING (name, &library->names)
        TRY(name_index_add(&library->functions, name, strlen(name), name));
    return ANYDSL_OK;
}

anydsl_status_t shared_library_load(const char *data, size_t size, const char *path, bool may_share,
                                    struct shared_library **result)
{
    missing_symbol = NULL;
    struct shared_library *library = calloc(1, sizeof *library);
    if (!library)
        return fail_memory();
    const struct elf_image image = elf_open(data, size);
    anydsl_status_t status = describe(&image, library);
    if (status == ANYDSL_OK)
        status = open_with_needed(&image, path, may_share, library);
    if (status == ANYDSL_OK)
        *result = library;
    else
        shared_library_unload(library);
    return status;
}

const char *shared_library_take_missing_symbol(void)
{
    const char *name = missing_symbol;
    missing_symbol = NULL;
    return name;
}

void *shared_library_find(const struct shared_library *library, const char *name)
{
    // The loader also finds data, and the functions of other libraries. Asking it which this is
    // takes long, so that is left for what the file does not list, as when it is stripped.
    void *address = os_library_symbol(library->handle, name);
    return address && (name_index_find(library->functions, name, strlen(name)) ||
                       os_library_owns_code(library->handle, address))
               ? address
               : NULL;
}

const struct text *shared_library_names(const struct shared_library *library)
{
    return &library->names;
}

void *shared_library_variable(const struct shared_library *library, const char *name, size_t *size)
{
    return os_library_variable(library->handle, name, size);
}

void *shared_library_import(const struct shared_library *library, const char *name)
{
    void *global = os_library_symbol(NULL, name);
    return global ? global : os_library_symbol(library->handle, name);
}

const char *shared_library_state(const struct shared_library *library)
{
    return text_string(&library->state);
}

void shared_library_unload(struct shared_library *library)
{
    if (library->handle && !library->stays) {
        thread_locals_destroy(library->handle);
        os_library_close(library->handle);
    }
    // While a library stays, the loader would take a later one of the same path for it.
    if (library->is_in_memory &&
        !(library->handle && touch(library->memory_path, LIBRARY_IF_LOADED)))
        os_file_close(library->memory);
    leaf_lock(&originals_lock);
    for (struct shared_library **link = &originals; *link; link = &(*link)->next_original) {
        if (*link == library) {
            *link = library->next_original;
            break;
        }
    }
    leaf_unlock(&originals_lock);
    name_index_free(library->functions);
    text_free(&library->names);
    text_free(&library->state);
    free(library);
}

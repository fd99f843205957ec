#include "formats/shared_library.h"

#include "base/file.h"
#include "base/intern.h"
#include "base/name_index.h"
#include "formats/elf_origin.h"
#include "formats/elf_state.h"
#include "os/library.h"

struct shared_library {
    void *handle;
    struct text names; // Of the functions that its file lists.
    struct name_index *functions;
    struct text state;
};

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
    if (text_starts_with(reason, path))
        reason += strlen(path) + strspn(reason + strlen(path), ": ");
    const char *symbol = os_library_missing_symbol(reason);
    missing_symbol = symbol ? intern(symbol) : NULL;
    return symbol && !missing_symbol ? fail_memory() : fail(ANYDSL_INVALID_ARTIFACT, "%s", reason);
}

static anydsl_status_t open_copy(const char *data, size_t size, void **handle)
{
    char *scratch = NULL;
    char path[PATH_MAX];
    if (scratch_create(&scratch) == ANYDSL_OK && path_format(path, "%s/kernels.so", scratch) &&
        os_file_write(path, data, size) == 0)
        *handle = os_library_open(path, 0);
    scratch_remove(scratch);
    if (*handle)
        return ANYDSL_OK;

    // The temporary folder may be full, or forbid execution. A file in memory must stay open, since
    // the loader would take a later library of the same path for this one.
    os_file_t file;
    const int error = os_file_open_in_memory(data, size, path, &file);
    if (error != 0)
        return fail(ANYDSL_IO_ERROR, "cannot store it: %s", strerror(error));
    const anydsl_status_t status = open_file(path, handle);
    if (status != ANYDSL_OK)
        os_file_close(file);
    return status;
}

/// The loader maps a file, and writing to that would then change or crash the running code. So it
/// gets a copy, unless the program has loaded the file itself and shares its variables.
static anydsl_status_t open_file_or_copy(const struct elf_image *image, const char *path,
                                         void **handle)
{
    *handle = os_library_open(path, LIBRARY_IF_LOADED);
    if (*handle)
        return ANYDSL_OK;
    // With dladdr, a library may look for files beside itself.
    static const char asks_for_path[] = "\0dladdr";
    struct text copy = {0};
    const bool is_copied = !memmem(image->data, image->size, asks_for_path, sizeof asks_for_path) &&
                           elf_copy_library(image, path, &copy);
    anydsl_status_t status = text_status(&copy);
    if (status == ANYDSL_OK)
        status = is_copied ? open_copy(copy.data, copy.size, handle) : open_file(path, handle);
    text_free(&copy);
    return status;
}

static anydsl_status_t load(const struct elf_image *image, const char *path,
                            struct shared_library *library)
{
    TRY(check(image));
    elf_describe_state(image, &library->state);
    TRY(text_status(&library->state));
    // A list that ends at its limit will do.
    elf_list_functions(image, SHT_DYNSYM, is_exported, &library->names);
    TRY(text_status(&library->names));
    FOR_EACH_STRING (name, &library->names)
        TRY(name_index_add(&library->functions, name, strlen(name), name));
    return path ? open_file_or_copy(image, path, &library->handle)
                : open_copy(image->data, image->size, &library->handle);
}

anydsl_status_t shared_library_load(const char *data, size_t size, const char *path,
                                    struct shared_library **result)
{
    missing_symbol = NULL;
    struct shared_library *library = calloc(1, sizeof *library);
    if (!library)
        return fail_memory();
    const struct elf_image image = elf_open(data, size);
    const anydsl_status_t status = load(&image, path, library);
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

const char *shared_library_state(const struct shared_library *library)
{
    return text_string(&library->state);
}

void shared_library_unload(struct shared_library *library)
{
    if (library->handle)
        os_library_close(library->handle);
    name_index_free(library->functions);
    text_free(&library->names);
    text_free(&library->state);
    free(library);
}

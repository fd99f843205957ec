// formats/shared_library.h where libraries are DLLs. Windows locks the file of one that is loaded,
// so it gets a copy, and the user can build the original again.
#include "formats/shared_library.h"

#include "base/file.h"
#include "base/name_index.h"
#include "base/numbers.h"
#include "formats/dll/pe.h"
#include "formats/kept_library.h"
#include "os/library.h"

struct shared_library {
    void *handle;
    struct text file, names;
    struct pe_image image; // Of `file`.
    struct name_index *functions;
    char *scratch; // The folder of its copy, unless that is the cache.
    bool stays;    // It is never unloaded.
};

anydsl_status_t shared_library_list(const char *data, size_t size, struct text *names)
{
    struct pe_image image;
    TRY(pe_open(data, size, &image));
    return pe_list_functions(&image, names);
}

static anydsl_status_t open_copy(struct shared_library *library)
{
    if ((library->handle = kept_library_open(&library->file)))
        return ANYDSL_OK;
    char path[PATH_MAX];
    TRY(scratch_create(&library->scratch));
    // By its name, the loader would give it to any DLL that needs one of the same.
    if (!path_format(path, "%s/anydsl-kernels.dll", library->scratch))
        return file_status(ENAMETOOLONG, "write in", library->scratch);
    TRY(file_write(path, library->file.data, library->file.size));
    library->handle = os_library_open(path, 0);
    return library->handle ? ANYDSL_OK : fail(ANYDSL_INVALID_ARTIFACT, "%s", os_library_error());
}

/// The copy finds the original's neighbours by their names, once they are loaded.
static void open_neighbours(const char *path, const struct text *needed)
{
    const char *slash = path ? path_last_separator(path) : NULL;
    char neighbour[PATH_MAX];
    FOR_EACH_STRING (name, needed)
        if (!os_library_open(name, LIBRARY_IF_LOADED) && slash &&
            path_format(neighbour, "%.*s/%s", (int)(slash - path), path, name))
            os_library_open(neighbour, 0);
}

/// Whether the library can leave one of its functions with others, to be called at any later time.
static bool hands_out_functions(const struct text *imports)
{
    static const char *const takers[] = {
        "CreateThread",   "_beginthread",       "FlsAlloc",          "QueueUserWorkItem",
        "pthread_create", "pthread_key_create", "_ZNSt6thread15_M_", SHARED_LIBRARY_OWN_TAKERS};
    FOR_EACH_STRING (name, imports)
        for (size_t i = 0; i < COUNT_OF(takers); i++)
            if (text_starts_with(name, takers[i]))
                return true;
    return false;
}

static anydsl_status_t open_with_needed(const char *path, bool may_share,
                                        struct shared_library *library)
{
    struct text needed = {0};
    struct text imports = {0};
    anydsl_status_t status = pe_list_imports(&library->image, &needed, &imports);
    library->stays = hands_out_functions(&imports);
    if (status == ANYDSL_OK && path && may_share)
        library->handle = os_library_open(path, LIBRARY_IF_LOADED);
    if (status == ANYDSL_OK && !library->handle) {
        open_neighbours(path, &needed);
        status = open_copy(library);
    }
    FOR_EACH_STRING (name, &needed)
        if (!os_library_open(name, LIBRARY_IF_LOADED | LIBRARY_FOR_GOOD) &&
            status == ANYDSL_INVALID_ARTIFACT)
            error_set("%s; it needs %s", error_message(), name);
    text_free(&needed);
    text_free(&imports);
    return status;
}

static anydsl_status_t describe(const char *data, size_t size, struct shared_library *library)
{
    text_append(&library->file, data, size);
    TRY(text_status(&library->file));
    TRY(pe_open(library->file.data, size, &library->image));
    TRY(pe_list_functions(&library->image, &library->names));
    FOR_EACH_STRING (name, &library->names)
        TRY(name_index_add(&library->functions, name, strlen(name), name));
    return ANYDSL_OK;
}

anydsl_status_t shared_library_load(const char *data, size_t size, const char *path, bool may_share,
                                    struct shared_library **result)
{
    struct shared_library *library = calloc(1, sizeof *library);
    if (!library)
        return fail_memory();
    anydsl_status_t status = describe(data, size, library);
    if (status == ANYDSL_OK)
        status = open_with_needed(path, may_share, library);
    if (status == ANYDSL_OK)
        *result = library;
    else
        shared_library_unload(library);
    return status;
}

const char *shared_library_take_missing_symbol(void)
{
    return NULL; // The linker has refused any that no DLL has.
}

void *shared_library_find(const struct shared_library *library, const char *name)
{
    return name_index_find(library->functions, name, strlen(name))
               ? os_library_symbol(library->handle, name)
               : NULL;
}

const struct text *shared_library_names(const struct shared_library *library)
{
    return &library->names;
}

void *shared_library_variable(const struct shared_library *library, const char *name, size_t *size)
{
    *size = shared_library_find(library, name) ? 0 : pe_variable_size(&library->image, name);
    return *size > 0 ? os_library_symbol(library->handle, name) : NULL;
}

void *shared_library_import(const struct shared_library *library, const char *name)
{
    (void)library;
    return os_library_symbol(NULL, name);
}

const char *shared_library_state(const struct shared_library *library)
{
    (void)library;
    return "is a DLL, whose variables cannot be told from those of its start-up code";
}

void shared_library_unload(struct shared_library *library)
{
    if (library->handle && !library->stays)
        os_library_close(library->handle);
    scratch_remove(library->scratch);
    name_index_free(library->functions);
    text_free(&library->names);
    text_free(&library->file);
    free(library);
}

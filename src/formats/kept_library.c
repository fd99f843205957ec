// The loader takes one file for one library, so loads that live at the same time need a copy each.
// Those are numbered, and every process takes the first number that it has free.
#include "formats/kept_library.h"

#include "base/environment.h"
#include "base/file.h"
#include "base/hash.h"
#include "formats/cache.h"
#include "os/library.h"

#include <stdatomic.h>

enum { MAX_COPIES = 64, CLAIMS = 256 };

struct copies {
    char stem[PATH_MAX]; // Their paths, up to the number.
    bool is_loaded[MAX_COPIES];
};

// A thread claims a path, by its hash, from finding it unloaded until it has loaded it. A lock
// could deadlock with the loader's own.
static atomic_bool claims[CLAIMS];

/// The loader maps the file by its path. Nobody else may be able to put another there, and another
/// machine that removes it from a network's file system would crash this process.
static bool find_safe_folder(char folder[PATH_MAX])
{
    const char *directory = cache_is_on() ? cache_directory() : NULL;
    struct volume_info volume;
    return directory && os_folder_create(directory, FOLDER_PRIVATE) == 0 &&
           os_path_real(directory, folder) == 0 && os_folder_is_protected(folder) &&
           !strchr(folder, '$') && // The loader would expand it.
           (debugging_is_on() || (os_volume_info(folder, &volume) == 0 && !volume.is_remote));
}

static void note_if_copy(void *context, const void *path, size_t size)
{
    (void)size;
    struct copies *copies = context;
    if (text_starts_with(path, copies->stem)) {
        const unsigned long number = strtoul((const char *)path + strlen(copies->stem), NULL, 10);
        copies->is_loaded[number % MAX_COPIES] = true;
    }
}

/// False if the process has that copy already.
static bool open_unless_loaded(const char *path, const struct text *library, void **handle)
{
    void *loaded = os_library_open(path, LIBRARY_LAZY | LIBRARY_IF_LOADED);
    if (loaded)
        os_library_close(loaded);
    else if (cache_keep_file(path, library->data, library->size))
        *handle = os_library_open(path, 0);
    return !loaded;
}

void *kept_library_open(const struct text *library)
{
    char path[PATH_MAX];
    struct copies copies = {0};
    if (!find_safe_folder(path) || !cache_name_file(path, library, "", copies.stem)) {
        static atomic_bool has_warned;
        if (debugging_is_on() && !atomic_exchange(&has_warned, true))
            warn("ANYDSL_DEBUG needs the kernel cache, in a folder that others cannot write to");
        return NULL;
    }
    os_library_list(note_if_copy, &copies);
    void *handle = NULL;
    bool has_tried = false;
    for (int number = 0; number < MAX_COPIES && !has_tried; number++) {
        if (copies.is_loaded[number] ||
            !path_format(path, "%s%d." LIBRARY_EXTENSION, copies.stem, number))
            continue;
        atomic_bool *claim = &claims[XXH3_64bits(path, strlen(path)) % CLAIMS];
        if (atomic_exchange(claim, true))
            continue;
        has_tried = open_unless_loaded(path, library, &handle);
        *claim = false;
    }
    return handle;
}

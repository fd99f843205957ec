#include "platforms/cuda/toolkit.h"

#include "base/environment.h"
#include "base/file.h"
#include "os/file.h"
#include "os/library.h"
#include "platforms/toolkit.h"

static const struct toolkit cuda = {
    (const char *const[]){"CUDA_HOME", "CUDA_PATH", NULL},
    (const char *const[]){CUDA_BUILD_TOOLKIT, "/usr/local/cuda", "/opt/cuda", "/usr/lib/cuda",
                          "/usr", NULL},
};

bool cuda_find_file(const char *place, const char *name, char path[PATH_MAX])
{
    return toolkit_find(&cuda, (const char *[]){place, NULL}, name, NULL, NULL, path);
}

bool cuda_find_library(const char *name, char path[PATH_MAX])
{
    static const char *const places[] = {CUDA_LIBRARY_FOLDERS, NULL};
    for (const char *at = environment_string(LIBRARY_PATH_VARIABLE); at && *at;) {
        const int length = (int)strcspn(at, PATH_LIST_SEPARATOR);
        if (length > 0 && path_format(path, "%.*s/%s", length, at, name) &&
            os_file_access(path, FILE_READABLE) == 0)
            return true;
        at += length + (at[length] != '\0');
    }
    if (toolkit_find(&cuda, places, name, NULL, NULL, path))
        return true;
    void *library = os_library_open(name, LIBRARY_LAZY);
    const char *loaded = library ? os_library_path(library) : NULL;
    return loaded && path_format(path, "%s", loaded);
}

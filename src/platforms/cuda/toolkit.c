#include "platforms/cuda/toolkit.h"

#include "base/environment.h"
#include "base/file.h"
#include "base/library.h"
#include "base/numbers.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>
#include <unistd.h>

static bool is_readable(const char *folder, size_t length, const char *middle, const char *name,
                        char path[PATH_MAX])
{
    return length > 0 && path_format(path, "%.*s/%s%s", (int)length, folder, middle, name) &&
           access(path, R_OK) == 0;
}

static bool search_toolkits(const char *const *folders, size_t folder_count, const char *name,
                            char path[PATH_MAX])
{
    const char *roots[] = {
        environment_string("CUDA_HOME"),
        environment_string("CUDA_PATH"),
        CUDA_BUILD_TOOLKIT,
        "/usr/local/cuda",
        "/opt/cuda",
        "/usr/lib/cuda",
        "/usr",
    };
    for (size_t i = 0; i < COUNT_OF(roots); i++)
        for (size_t j = 0; roots[i] && j < folder_count; j++)
            if (is_readable(roots[i], strlen(roots[i]), folders[j], name, path))
                return true;
    return false;
}

bool toolkit_file(const char *relative, char path[PATH_MAX])
{
    static const char *const top[] = {""};
    return search_toolkits(top, COUNT_OF(top), relative, path);
}

static bool ask_loader(const char *name, char path[PATH_MAX])
{
    void *library = library_open(name, RTLD_LAZY | RTLD_LOCAL);
    struct link_map *map = NULL;
    return library && dlinfo(library, RTLD_DI_LINKMAP, &map) == 0 &&
           path_format(path, "%s", map->l_name);
}

bool toolkit_library(const char *name, char path[PATH_MAX])
{
    static const char *const folders[] = {"lib64/", "lib/", "nvvm/lib64/"};
    for (const char *at = environment_string("LD_LIBRARY_PATH"); at && *at;) {
        size_t length = strcspn(at, ":");
        if (is_readable(at, length, "", name, path))
            return true;
        at += length + (at[length] == ':');
    }
    return search_toolkits(folders, COUNT_OF(folders), name, path) || ask_loader(name, path);
}

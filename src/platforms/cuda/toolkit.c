#include "platforms/cuda/toolkit.h"

#include "base/environment.h"
#include "base/numbers.h"
#include "base/text.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>
#include <unistd.h>

static char *readable_path(const char *folder, size_t length, const char *middle, const char *name)
{
    struct text path = {0};
    text_printf(&path, "%.*s/%s%s", (int)length, folder, middle, name);
    if (length > 0 && !path.failed && access(path.data, R_OK) == 0)
        return path.data;
    text_free(&path);
    return NULL;
}

static char *search_toolkits(const char *const *folders, size_t folder_count, const char *name)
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
    char *path = NULL;
    for (size_t i = 0; i < COUNT_OF(roots); i++) {
        for (size_t j = 0; roots[i] && !path && j < folder_count; j++)
            path = readable_path(roots[i], strlen(roots[i]), folders[j], name);
    }
    return path;
}

char *toolkit_file(const char *relative)
{
    static const char *const top[] = {""};
    return search_toolkits(top, COUNT_OF(top), relative);
}

static char *ask_loader(const char *name)
{
    void *library = dlopen(name, RTLD_LAZY | RTLD_LOCAL);
    struct link_map *map = NULL;
    return library && dlinfo(library, RTLD_DI_LINKMAP, &map) == 0 ? strdup(map->l_name) : NULL;
}

char *toolkit_library(const char *name)
{
    static const char *const folders[] = {"lib64/", "lib/", "nvvm/lib64/"};
    char *path = NULL;
    for (const char *at = environment_string("LD_LIBRARY_PATH"); at && *at && !path;) {
        size_t length = strcspn(at, ":");
        path = readable_path(at, length, "", name);
        at += length + (at[length] == ':');
    }
    if (!path)
        path = search_toolkits(folders, COUNT_OF(folders), name);
    return path ? path : ask_loader(name);
}

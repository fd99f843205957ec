#include "platforms/toolkit.h"

#include "base/environment.h"
#include "base/file.h"
#include "os/file.h"

bool toolkit_find(const struct toolkit *toolkit, const char *const *places, const char *name,
                  toolkit_filter *accept, void *user, char path[PATH_MAX])
{
    const char *const *variable = toolkit->variables;
    for (const char *const *folder = toolkit->folders; *variable || *folder;) {
        const char *root = *variable ? environment_string(*variable++) : *folder++;
        for (const char *const *place = places; root && *root && *place; place++) {
            if (path_format(path, "%s/%s/%s", root, *place, name) &&
                os_file_access(path, FILE_READABLE) == 0 && (!accept || accept(path, user)))
                return true;
        }
    }
    return false;
}

#include "os/path.h"

#include <dirent.h>
#include <glob.h>
#include <sys/stat.h>
#include <unistd.h>

int os_path_real(const char *path, char real[PATH_MAX])
{
    return realpath(path, real) ? 0 : errno;
}

int os_current_folder(char folder[PATH_MAX])
{
    return getcwd(folder, PATH_MAX) ? 0 : errno;
}

int os_executable_path(char path[PATH_MAX])
{
    const ssize_t length = readlink("/proc/self/exe", path, PATH_MAX - 1);
    if (length < 0)
        return errno;
    path[length] = '\0';
    return 0;
}

int os_folder_create(const char *path)
{
    if (mkdir(path, S_IRWXU) == 0 || errno == EEXIST)
        return 0;
    char above[PATH_MAX];
    if (errno != ENOENT || snprintf(above, sizeof above, "%s", path) >= PATH_MAX)
        return errno;
    for (char *slash = strchr(above, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(above, S_IRWXU);
        *slash = '/';
    }
    return mkdir(path, S_IRWXU) == 0 || errno == EEXIST ? 0 : errno;
}

int os_folder_list(const char *path, os_sink *sink, void *context)
{
    DIR *folder = opendir(path);
    if (!folder)
        return errno;
    errno = 0;
    for (const struct dirent *entry = NULL; (entry = readdir(folder)); errno = 0)
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            sink(context, entry->d_name, strlen(entry->d_name) + 1);
    const int error = errno;
    closedir(folder);
    return error;
}

int os_path_matches(const char *pattern, os_sink *sink, void *context)
{
    glob_t found = {0};
    const int result = glob(pattern, 0, NULL, &found);
    for (size_t i = 0; result == 0 && i < found.gl_pathc; i++)
        sink(context, found.gl_pathv[i], strlen(found.gl_pathv[i]) + 1);
    globfree(&found);
    return result == GLOB_NOSPACE ? ENOMEM : 0;
}

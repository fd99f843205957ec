#include "os/path.h"

#include <dirent.h>
#include <glob.h>
#include <sys/stat.h>
#include <sys/vfs.h>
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

int os_folder_create(const char *path, enum folder_access access)
{
    if (mkdir(path, (mode_t)access) == 0 || errno == EEXIST)
        return 0;
    char above[PATH_MAX];
    if (errno != ENOENT || snprintf(above, sizeof above, "%s", path) >= PATH_MAX)
        return errno;
    for (char *slash = strchr(above, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(above, (mode_t)access);
        *slash = '/';
    }
    return mkdir(path, (mode_t)access) == 0 || errno == EEXIST ? 0 : errno;
}

bool os_folder_is_protected(const char *real)
{
    const uid_t user = geteuid();
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s", real);
    for (char *slash = strchr(path, '\0'); slash; slash = strrchr(path, '/')) {
        *slash = '\0';
        struct stat status;
        if (stat(*path ? path : "/", &status) != 0 || (status.st_uid != user && status.st_uid != 0))
            return false;
        // Many systems give each user a group with the same number, and let it write.
        const mode_t others = status.st_gid == user ? S_IWOTH : S_IWOTH | S_IWGRP;
        if (status.st_mode & others && !(status.st_mode & S_ISVTX))
            return false;
    }
    return true;
}

int os_volume_info(const char *path, struct volume_info *info)
{
    // NFS, SMB in three versions, Lustre, GPFS, BeeGFS, Ceph, PanFS, AFS in two, 9P and FUSE.
    static const uint32_t remote_types[] = {
        0x6969,     0x517B,     0xFF534D42, 0xFE534D42, 0x0BD00BD0, 0x47504653, 0x19830326,
        0x00C36400, 0xAAD7AAEA, 0x5346414F, 0x6B414653, 0x01021997, 0x65735546};
    struct statfs status;
    if (statfs(path, &status) != 0)
        return errno;
    *info = (struct volume_info){.size = (uint64_t)status.f_blocks * (uint64_t)status.f_frsize};
    for (size_t i = 0; i < sizeof remote_types / sizeof *remote_types; i++)
        info->is_remote |= (uint32_t)status.f_type == remote_types[i];
    return 0;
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

#include "platforms/hsa/toolchain.h"

#include "base/environment.h"
#include "base/file.h"
#include "base/numbers.h"
#include "platforms/llvm/clang.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// ---- Clang --------------------------------------------------------------------------------------

static bool find_in_rocm(const char *rocm, char path[PATH_MAX])
{
    static const char *const places[] = {"llvm/bin", "lib/llvm/bin", "bin"};
    for (size_t i = 0; rocm && i < COUNT_OF(places); i++) {
        char name[PATH_MAX];
        if (path_format(name, "%s/%s/clang", rocm, places[i]) &&
            clang_find_named(name, path) == ANYDSL_OK)
            return true;
    }
    return false;
}

static bool has_linker(const char *clang)
{
    char program[PATH_MAX];
    char linker[PATH_MAX];
    return realpath(clang, program) &&
           path_format(linker, "%.*s/ld.lld", (int)(strrchr(program, '/') - program), program) &&
           access(linker, X_OK) == 0;
}

anydsl_status_t rocr_find_clang(char path[PATH_MAX])
{
    if (environment_string("ANYDSL_CLANG"))
        return clang_find(path);
    if (find_in_rocm(environment_string("ROCM_PATH"), path) || find_in_rocm("/opt/rocm", path))
        return ANYDSL_OK;
    for (int version = CLANG_NEWEST_VERSION_SOUGHT; version >= CLANG_OLDEST_VERSION; version--) {
        if (clang_find_version(version, path) && has_linker(path))
            return ANYDSL_OK;
    }
    return clang_find(path);
}

// ---- Device libraries ---------------------------------------------------------------------------

static bool add_folder(const char *folder, struct text *folders)
{
    char path[PATH_MAX];
    if (!path_format(path, "%s/ocml.bc", folder) || access(path, R_OK) != 0)
        return false;
    text_append(folders, folder, strlen(folder) + 1);
    return true;
}

static void add_matches(const char *pattern, struct text *folders)
{
    glob_t matches = {0};
    const int result = glob(pattern, 0, NULL, &matches);
    folders->failed |= result == GLOB_NOSPACE;
    // The last is the newest.
    for (size_t i = result == 0 ? matches.gl_pathc : 0; i > 0; i--)
        add_folder(matches.gl_pathv[i - 1], folders);
    globfree(&matches);
}

anydsl_status_t rocr_list_libraries(struct text *folders)
{
    static const char *const places[] = {"amdgcn/bitcode", "lib/amdgcn/bitcode"};
    static const char *const patterns[] = {
        "/opt/rocm/amdgcn/bitcode",
        "/usr/lib/llvm-*/lib/clang/*/amdgcn/bitcode",
        "/usr/lib/*-linux-gnu/amdgcn/bitcode",
        "/usr/lib*/clang/*/amdgcn/bitcode",
        "/usr/lib*/amdgcn/bitcode",
    };
    const char *chosen = environment_string("ANYDSL_HSA_BITCODE_PATH");
    if (chosen)
        return add_folder(chosen, folders)
                   ? text_status(folders)
                   : fail(ANYDSL_NOT_FOUND, "ANYDSL_HSA_BITCODE_PATH is '%s', which has no ocml.bc",
                          chosen);

    const char *rocm = environment_string("ROCM_PATH");
    for (size_t i = 0; rocm && i < COUNT_OF(places); i++) {
        char folder[PATH_MAX];
        if (path_format(folder, "%s/%s", rocm, places[i]))
            add_folder(folder, folders);
    }
    for (size_t i = 0; i < COUNT_OF(patterns); i++)
        add_matches(patterns[i], folders);
    TRY(text_status(folders));
    return folders->size > 0
               ? ANYDSL_OK
               : fail(ANYDSL_NOT_FOUND, "ROCm's device libraries are missing: install "
                                        "rocm-device-libs, or name the folder of "
                                        "ocml.bc in ANYDSL_HSA_BITCODE_PATH");
}

#include "platforms/hsa/toolkit.h"

#include "base/environment.h"
#include "base/file.h"
#include "base/numbers.h"
#include "os/file.h"
#include "os/path.h"
#include "platforms/llvm/clang.h"
#include "platforms/toolkit.h"

static const struct toolkit rocm = {(const char *const[]){"ROCM_PATH", NULL},
                                    (const char *const[]){"/opt/rocm", NULL}};

// ---- Clang --------------------------------------------------------------------------------------

static bool is_new_enough(const char *clang, void *unused)
{
    (void)unused;
    char path[PATH_MAX];
    return clang_find_named(clang, path) == ANYDSL_OK;
}

static bool has_linker(const char *clang)
{
    char program[PATH_MAX];
    char linker[PATH_MAX];
    return os_path_real(clang, program) == 0 &&
           path_format(linker, "%.*s/ld.lld", (int)(strrchr(program, '/') - program), program) &&
           os_file_access(linker, FILE_RUNNABLE) == 0;
}

anydsl_status_t rocr_find_clang(char path[PATH_MAX])
{
    static const char *const places[] = {"llvm/bin", "lib/llvm/bin", "bin", NULL};
    if (environment_string("ANYDSL_CLANG"))
        return clang_find(path);
    if (toolkit_find(&rocm, places, "clang", is_new_enough, NULL, path))
        return ANYDSL_OK;
    for (int version = CLANG_NEWEST_VERSION_SOUGHT; version >= CLANG_OLDEST_VERSION; version--) {
        if (clang_find_version(version, path) && has_linker(path))
            return ANYDSL_OK;
    }
    return clang_find(path);
}

// ---- Device libraries ---------------------------------------------------------------------------

/// Takes none, so that the search goes on.
static bool add_folder_of(const char *library, void *folders)
{
    text_append(folders, library, (size_t)(strrchr(library, '/') - library));
    text_append(folders, "", 1);
    return false;
}

static void add_matches(const char *pattern, struct text *folders)
{
    struct text matches = {0};
    folders->failed |= os_path_matches(pattern, text_sink, &matches) != 0 || matches.failed;
    // The last is the newest.
    for (size_t at = matches.failed ? 0 : matches.size; at-- > 0;) {
        if (at == 0 || matches.data[at - 1] == '\0')
            add_folder_of(matches.data + at, folders);
    }
    text_free(&matches);
}

anydsl_status_t rocr_list_libraries(bool with_distributions, struct text *folders)
{
    static const char *const places[] = {"amdgcn/bitcode", "lib/amdgcn/bitcode", NULL};
    static const char *const distributions[] = {
        "/usr/lib/llvm-*/lib/clang/*/amdgcn/bitcode/ocml.bc",
        "/usr/lib/*-linux-gnu/amdgcn/bitcode/ocml.bc",
        "/usr/lib*/clang/*/amdgcn/bitcode/ocml.bc",
        "/usr/lib*/amdgcn/bitcode/ocml.bc",
    };
    char path[PATH_MAX];
    const char *chosen = environment_string("ANYDSL_HSA_BITCODE_PATH");
    if (chosen) {
        if (!path_format(path, "%s/ocml.bc", chosen) || os_file_access(path, FILE_READABLE) != 0)
            return fail(ANYDSL_NOT_FOUND, "ANYDSL_HSA_BITCODE_PATH is '%s', which has no ocml.bc",
                        chosen);
        add_folder_of(path, folders);
    } else {
        toolkit_find(&rocm, places, "ocml.bc", add_folder_of, folders, path);
        for (size_t i = 0; with_distributions && i < COUNT_OF(distributions); i++)
            add_matches(distributions[i], folders);
    }
    if (with_distributions && folders->size == 0 && !folders->failed)
        return fail(ANYDSL_NOT_FOUND,
                    "ROCm's device libraries are missing: install rocm-device-libs, or name the "
                    "folder of ocml.bc in ANYDSL_HSA_BITCODE_PATH");
    return text_status(folders);
}

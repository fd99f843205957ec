#include "saved.h"

#include "base/environment.h"
#include "base/file.h"
#include "base/numbers.h"
#include "build.h"
#include "formats/cache.h"
#include "os/processor.h"
#include "program.h"

#define SAVED_FORMAT "program1"
#define FOLDER_BESIDE_EXECUTABLE "anydsl-jit"
// Unlike that of an entry, so that it is not dropped if its folder is the cache's too.
#define FILE_NAME "program-%s.anydsl"

static struct cache_key hash_of_source(const struct request *request)
{
    return cache_key_of(&(struct text){.data = (char *)request->source, .size = request->size});
}

// ---- Saving -------------------------------------------------------------------------------------

/// Compiles for `target`, or for "" for the platform's first device that runs kernels. Leaves
/// `artifact` NULL if there is none.
static anydsl_status_t compile_for(int32_t platform, const char *target, const char *path,
                                   anydsl_artifact_t **artifact)
{
    // PTX runs on all later GPUs too.
    const anydsl_compile_options_t options = {.format = platform == ANYDSL_CUDA ? "ptx" : NULL,
                                              .target = *target ? target : NULL};
    const int32_t count = *target ? 1 : anydsl_device_count(platform);
    for (int32_t index = 0; index < count; index++) {
        const anydsl_status_t status =
            anydsl_compile_fragment(ANYDSL_DEVICE(platform, index), path, &options, artifact);
        if (*target || status != ANYDSL_NO_DEVICE)
            return status;
    }
    return ANYDSL_OK;
}

/// Replaces a kernel file with its artifact, if there is something to compile it for.
static anydsl_status_t compile_in_place(const char *path, const struct targets *targets)
{
    const bool is_hsa = strcmp(path_extension(path), "amdgpu") == 0;
    anydsl_artifact_t *artifact = NULL;
    anydsl_status_t status = is_hsa ? compile_for(ANYDSL_HSA, targets->hsa, path, &artifact)
                                    : compile_for(ANYDSL_CUDA, targets->cuda, path, &artifact);
    if (artifact)
        status = anydsl_save_artifact(artifact, path);
    else if (status == ANYDSL_OK)
        warn("the program's .%s kernels are saved as source, and need a compiler where they run; "
             "to compile them, name a target such as %s",
             path_extension(path), is_hsa ? "gfx90a" : "sm_80");
    free(artifact);
    return status == ANYDSL_OK ? status : fail(status, "%s", anydsl_last_error());
}

/// Appends a part as it is shipped. OpenCL's drivers bring their own compilers.
static anydsl_status_t ship_part(const char *extension, const struct image_part *part,
                                 const struct targets *targets, struct text *image)
{
    if (part->size == 0 || (strcmp(extension, "cu") != 0 && strcmp(extension, "nvvm") != 0 &&
                            strcmp(extension, "amdgpu") != 0)) {
        image_append(image, &(struct text){.data = (char *)part->data, .size = part->size});
        return ANYDSL_OK;
    }
    char *scratch = NULL;
    TRY(scratch_create(&scratch));
    char path[PATH_MAX];
    struct text shipped = {0};
    anydsl_status_t status = path_format(path, "%s/program.%s", scratch, extension)
                                 ? file_write(path, part->data, part->size)
                                 : file_status(ENAMETOOLONG, "use", scratch);
    if (status == ANYDSL_OK)
        status = compile_in_place(path, targets);
    if (status == ANYDSL_OK)
        status = file_read(path, GIB, &shipped);
    image_append(image, &shipped);
    text_free(&shipped);
    scratch_remove(scratch);
    return status;
}

/// Names the module after the image. A process may load several images of one source, whose kernel
/// files would otherwise replace each other.
static anydsl_status_t rename_module(struct text *image, char module[MODULE_NAME_BYTES])
{
    char name[MODULE_NAME_BYTES];
    const size_t length = sizeof name - 1;
    snprintf(name, sizeof name, MODULE_PREFIX "%s", cache_key_of(image).digits);
    struct image_part parts[IMAGE_PARTS];
    TRY(image_split(image, parts));
    char *at = (char *)parts[IMAGE_LIBRARY].data;
    const char *end = at + parts[IMAGE_LIBRARY].size;
    for (; (at = memmem(at, (size_t)(end - at), module, length)); at += length)
        memcpy(at, name, length);
    memcpy(module, name, length);
    return ANYDSL_OK;
}

static anydsl_status_t make_image(const struct request *request, const struct targets *targets,
                                  char module[MODULE_NAME_BYTES], struct text *image)
{
    struct text built = {0};
    struct image_part parts[IMAGE_PARTS];
    anydsl_status_t status = build_image(request, module, &built);
    if (status == ANYDSL_OK)
        status = image_split(&built, parts);
    for (size_t i = 0; status == ANYDSL_OK && i < IMAGE_PARTS; i++)
        status = ship_part(image_extensions[i], &parts[i], targets, image);
    text_free(&built);
    return status == ANYDSL_OK ? rename_module(image, module) : status;
}

anydsl_status_t saved_write(const struct request *request, const struct targets *targets,
                            const char *path, bool is_folder)
{
    const struct cache_key hash = hash_of_source(request);
    char in_folder[PATH_MAX];
    if (is_folder && !path_format(in_folder, "%s/" FILE_NAME, path, hash.digits))
        return file_status(ENAMETOOLONG, "use", path);
    char own[64];
    processor_target(own, sizeof own);
    char module[MODULE_NAME_BYTES];
    struct text image = {0};
    struct text file = {0};
    anydsl_status_t status = make_image(request, targets, module, &image);
    const struct container saved = {.format = SAVED_FORMAT,
                                    .target = request->cpu ? request->cpu->target : own,
                                    .diagnostic_id = hash.digits,
                                    .kernel_names = module,
                                    .kernel_names_size = sizeof module,
                                    .kernel_count = 1,
                                    .data = image.data,
                                    .size = image.size};
    if (status == ANYDSL_OK)
        status = container_write(&saved, &file);
    if (status == ANYDSL_OK && is_folder)
        status = file_status(os_folder_create(path, FOLDER_AS_THE_UMASK_ALLOWS), "create", path);
    if (status == ANYDSL_OK)
        status = file_replace(is_folder ? in_folder : path, file.data, file.size, FILE_PRECIOUS);
    text_free(&file);
    text_free(&image);
    return status;
}

// ---- Loading ------------------------------------------------------------------------------------

static anydsl_status_t check_processor(const char *target)
{
    if (targets_run_here(target))
        return ANYDSL_OK;
    char name[128];
    char own[64];
    processor_name(name, sizeof name);
    processor_target(own, sizeof own);
    return fail(ANYDSL_UNSUPPORTED,
                "it is compiled for target %s, with instructions that this processor lacks (%s, "
                "%s); save it for a target that both machines run, such as x86-64-v2",
                targets_describe(target), name, own);
}

/// `hash` is that of the source that it must have, or NULL.
static anydsl_status_t load_contents(struct text *file, const char *hash, int32_t *key)
{
    struct container saved;
    if (!container_recognize(file))
        return fail(ANYDSL_INVALID_ARTIFACT, "it is not a saved program");
    TRY(container_read(file, &saved));
    if (strcmp(saved.format, SAVED_FORMAT) != 0 || saved.kernel_count != 1)
        return fail(ANYDSL_INVALID_ARTIFACT,
                    "it has format '%s', and this runtime's saved programs have " SAVED_FORMAT,
                    saved.format);
    if (hash && strcmp(saved.diagnostic_id, hash) != 0)
        return fail(ANYDSL_INVALID_ARTIFACT, "it was saved from another source");
    TRY(check_processor(saved.target));
    const struct text image = {.data = (char *)saved.data, .size = saved.size};
    return program_load(saved.kernel_names, &image, key);
}

static anydsl_status_t load_file(const char *path, const char *hash, int32_t *key)
{
    struct text file = {0};
    anydsl_status_t status = file_read(path, SIZE_MAX / 2, &file);
    if (status == ANYDSL_OK && (status = load_contents(&file, hash, key)) != ANYDSL_OK)
        error_set("cannot load '%s': %s", path, error_message());
    text_free(&file);
    return status;
}

anydsl_status_t saved_load(const char *path, int32_t *key)
{
    return load_file(path, NULL, key);
}

/// Keeps `status` if the folder has no such file.
static anydsl_status_t try_folder(const char *folder, int length, const char *below,
                                  const char *hash, anydsl_status_t status, int32_t *key)
{
    char path[PATH_MAX];
    if (!path_format(path, "%.*s%s/" FILE_NAME, length, folder, below, hash))
        return status;
    const int error = os_file_access(path, FILE_EXISTS);
    return error == ENOENT || error == ENOTDIR || error == EACCES ? status
                                                                  : load_file(path, hash, key);
}

anydsl_status_t saved_find(const struct request *request, int32_t *key)
{
    const struct cache_key hash = hash_of_source(request);
    const char *folders = environment_string("ANYDSL_JIT_PATH");
    anydsl_status_t status = ANYDSL_OK;
    for (const char *at = folders ? folders : "";
         *key < 0 && *(at += strspn(at, PATH_LIST_SEPARATOR));
         at += strcspn(at, PATH_LIST_SEPARATOR))
        status =
            try_folder(at, (int)strcspn(at, PATH_LIST_SEPARATOR), "", hash.digits, status, key);
    char program[PATH_MAX];
    if (*key < 0 && os_executable_path(program) == 0)
        status = try_folder(program, (int)(strrchr(program, '/') - program),
                            "/" FOLDER_BESIDE_EXECUTABLE, hash.digits, status, key);
    return status;
}

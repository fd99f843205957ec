// Loading and saving an artifact that the user holds.
#include "features/artifact/artifact.h"

#include "base/file.h"
#include "core/life/open.h"
#include "core/module/build.h"
#include "core/module/module.h"
#include "core/stream/stream.h"
#include "features/tvm/tvm_backend.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

static anydsl_status_t to_container(const anydsl_artifact_t *artifact, struct container *container)
{
    if (!artifact->format || !artifact->target || !artifact->data || artifact->size == 0)
        return fail(ANYDSL_INVALID_ARTIFACT, "the artifact lacks its format, target or data");
    if (artifact->size > MAX_FILE_BYTES)
        return fail(ANYDSL_INVALID_ARTIFACT,
                    "the artifact is too large: the limit is %" PRIu64 " bytes", MAX_FILE_BYTES);
    *container = (struct container){
        .format = artifact->format,
        .target = artifact->target,
        .diagnostic_id = artifact->diagnostic_id ? artifact->diagnostic_id : "",
        .data = artifact->data,
        .size = artifact->size,
    };
    return ANYDSL_OK;
}

static anydsl_status_t load(int32_t id, const anydsl_artifact_t *artifact, const char *as_file)
{
    struct stream *stream = NULL;
    struct container container;
    TRY(stream_get(id, &stream));
    TRY(to_container(artifact, &container));
    // Platforms count on a NUL after the data, which the user's own block may lack.
    struct text data = {0};
    text_append(&data, container.data, container.size);
    TRY(text_status(&data));
    container.data = data.data;
    if (device_is_host(stream_device(stream)) && memmem(data.data, data.size, "TVM", strlen("TVM")))
        tvm_link_globally();
    anydsl_status_t status =
        tvm_explain_load(module_install(stream_device(stream), as_file, &container));
    text_free(&data);
    return status == ANYDSL_OK ? status
                               : fail(status, "cannot load '%s': %s", as_file, error_message());
}

anydsl_status_t artifact_load(int32_t id, const anydsl_artifact_t *artifact, const char *as_file)
{
    return diagnostic_tag(load(id, artifact, as_file), artifact->diagnostic_id);
}

/// Writes through a link, and into a pipe or a device. A plain file is replaced in one step.
static anydsl_status_t write_file(const char *path, const struct text *file)
{
    struct stat info;
    const bool exists = stat(path, &info) == 0;
    if (exists && !S_ISREG(info.st_mode))
        return file_write(path, file->data, file->size);
    char *real = exists ? realpath(path, NULL) : NULL;
    // A link or a device must not be replaced because it could not be looked at.
    if (!real && (errno == ENOMEM || errno == EIO))
        return fail(errno == ENOMEM ? ANYDSL_OUT_OF_MEMORY : ANYDSL_IO_ERROR,
                    "cannot write '%s': %s", path, strerror(errno));
    anydsl_status_t status =
        file_replace(real ? real : path, file->data, file->size, FILE_PRECIOUS);
    free(real);
    return status;
}

anydsl_status_t artifact_save(const anydsl_artifact_t *artifact, const char *path)
{
    struct container container;
    TRY(to_container(artifact, &container));
    for (uint32_t i = 0; i < artifact->num_kernels; i++)
        if (!artifact->kernels || !artifact->kernels[i])
            return fail(ANYDSL_INVALID_ARTIFACT, "the name of the artifact's kernel %u is NULL", i);

    struct text names = {0};
    for (uint32_t i = 0; i < artifact->num_kernels; i++)
        text_append(&names, artifact->kernels[i], strlen(artifact->kernels[i]) + 1);
    container.kernel_names = names.data;
    container.kernel_names_size = names.size;
    container.kernel_count = artifact->num_kernels;
    struct text file = {0};
    anydsl_status_t status = names.failed ? fail_memory() : container_write(&container, &file);
    if (status == ANYDSL_OK && file.size > MAX_FILE_BYTES)
        status = fail(ANYDSL_INVALID_ARTIFACT, "the artifact is too large to be loaded again");
    if (status == ANYDSL_OK)
        status = write_file(path, &file);
    text_free(&names);
    text_free(&file);
    return diagnostic_tag(status, artifact->diagnostic_id);
}

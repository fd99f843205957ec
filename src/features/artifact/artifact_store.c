#include "features/artifact/artifact_store.h"

#include "base/diagnostic.h"
#include "base/file.h"
#include "core/life/open.h"
#include "core/module/build.h"
#include "core/module/files.h"
#include "core/stream/stream.h"
#include "features/tvm/tvm_link.h"

#include <inttypes.h>
#include <string.h>

static anydsl_status_t to_container(const anydsl_artifact_t *artifact, struct container *container)
{
    if (!artifact->format || !artifact->target || !artifact->data || artifact->size == 0)
        return fail(ANYDSL_INVALID_ARTIFACT, "the artifact lacks its format, target or data");
    if (strcmp(artifact->format, "cl") == 0)
        return fail(ANYDSL_INVALID_ARTIFACT, "format 'cl' only checks a source: use 'clbin'");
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
    // Platforms count on a NUL after the data, which the user's own copy may lack.
    struct text data = {0};
    text_append(&data, container.data, container.size);
    TRY(text_status(&data));
    container.data = data.data;
    struct device *device = stream_device(stream);
    const bool may_be_tvms =
        device->platform->uses_host_memory && memmem(data.data, data.size, "TVM", strlen("TVM"));
    if (may_be_tvms)
        tvm_before_load();
    anydsl_status_t status = file_install(device, as_file, &container);
    if (may_be_tvms)
        status = tvm_after_load(status);
    text_free(&data);
    return status == ANYDSL_OK ? status
                               : fail(status, "cannot load '%s': %s", as_file, error_message());
}

anydsl_status_t artifact_load(int32_t id, const anydsl_artifact_t *artifact, const char *as_file)
{
    return diagnostic_tag(load(id, artifact, as_file), artifact->diagnostic_id);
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
        status = file_replace(path, file.data, file.size, FILE_PRECIOUS);
    text_free(&names);
    text_free(&file);
    return diagnostic_tag(status, artifact->diagnostic_id);
}

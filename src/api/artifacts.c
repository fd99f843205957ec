#include "api/report.h"
#include "features/artifact/artifact_compile.h"
#include "features/artifact/artifact_store.h"

static anydsl_status_t compile(int32_t dev, const char *file,
                               const anydsl_compile_options_t *options, bool single_kernel,
                               const struct input_observer *inputs, anydsl_artifact_t **out)
{
    if (!out)
        return fail_null("out");
    *out = NULL;
    return file ? artifact_compile(dev, file, options, single_kernel, inputs, out)
                : fail_null("file");
}

anydsl_status_t anydsl_compile_fragment(int32_t dev, const char *file,
                                        const anydsl_compile_options_t *options,
                                        anydsl_artifact_t **out)
{
    return report_status(__func__, dev, compile(dev, file, options, false, NULL, out));
}

anydsl_status_t anydsl_observe_compile(int32_t dev, const char *file,
                                       const anydsl_compile_options_t *options,
                                       void (*observe)(void *user, const char *path), void *user,
                                       uint64_t *compiler, anydsl_artifact_t **out)
{
    if (out)
        *out = NULL;
    if (!observe || !compiler)
        return report_status(__func__, dev, fail_null(observe ? "compiler" : "observe"));
    *compiler = 0;
    const struct input_observer inputs = {observe, user, compiler};
    return report_status(__func__, dev, compile(dev, file, options, false, &inputs, out));
}

anydsl_status_t anydsl_create_artifact(int32_t dev, const char *file,
                                       const anydsl_compile_options_t *options,
                                       anydsl_artifact_t **out)
{
    return report_status(__func__, dev, compile(dev, file, options, true, NULL, out));
}

anydsl_status_t anydsl_load_artifact(int32_t dev, const anydsl_artifact_t *artifact,
                                     const char *as_file)
{
    return report_status(__func__, dev,
                         artifact && as_file ? artifact_load(dev, artifact, as_file)
                                             : fail_null(artifact ? "as_file" : "artifact"));
}

anydsl_status_t anydsl_save_artifact(const anydsl_artifact_t *artifact, const char *path)
{
    return report_status(__func__, NO_DEVICE,
                         artifact && path ? artifact_save(artifact, path)
                                          : fail_null(artifact ? "path" : "artifact"));
}

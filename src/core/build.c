#include "core/build.h"

#include "core/device.h"
#include "core/source.h"
#include "core/trace.h"

static anydsl_status_t compile_and_load(struct device *device, const struct code *source,
                                        void **module)
{
    const struct platform *platform = device->platform;
    if (!source->format->needs_compile)
        return platform->load(device->native, source, module);

    struct text binary = {0};
    struct code code = *source;
    anydsl_status_t status = platform->compile(source, device->info->target, &binary, &code.format);
    if (status == ANYDSL_OK) {
        code.data = binary.data;
        code.size = binary.size;
        code.is_file = false;
        status = platform->load(device->native, &code, module);
    }
    text_free(&binary);
    return status;
}

anydsl_status_t build_module(struct device *device, const char *path, void **module)
{
    struct source source;
    TRY(source_read(device->platform, path, &source));
    uint64_t start_ns = trace_begin();
    anydsl_status_t status = compile_and_load(device, &source.code, module);
    trace_end(start_ns, TRACE_COMPILE, path, 0);
    source_free(&source);
    if (status != ANYDSL_OK)
        return device_result(device, fail(status, "cannot build '%s': %s", path, error_message()));
    return ANYDSL_OK;
}

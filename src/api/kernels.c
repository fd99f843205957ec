#include "api/report.h"
#include "core/module/registry.h"
#include "core/module/source.h"
#include "core/timing/timer.h"
#include "features/sequence/capture.h"
#include "formats/cache.h"

#include "os/clock.h"

#include <string.h>

anydsl_status_t anydsl_enqueue_launch(int32_t dev, const anydsl_launch_t *launch)
{
    return report_status(__func__, dev, enqueue_or_capture_launch(dev, launch));
}

void anydsl_launch_kernel(int32_t dev, const char *file, const char *name, const uint32_t *grid,
                          const uint32_t *block, void **args, const uint32_t *sizes,
                          const uint32_t *aligns, const uint32_t *alloc_sizes, const uint8_t *kinds,
                          uint32_t count)
{
    if (!grid || !block) {
        report(__func__, dev, fail_null(grid ? "block" : "grid"));
        return;
    }
    anydsl_launch_t launch;
    launch.file = file;
    launch.name = name;
    memcpy(launch.grid, grid, sizeof launch.grid);
    memcpy(launch.block, block, sizeof launch.block);
    launch.shared_bytes = 0;
    launch.args = (anydsl_args_t){args, sizes, aligns, alloc_sizes, kinds, count};
    launch.next = NULL;
    report(__func__, dev, enqueue_or_capture_launch(dev, &launch));
}

static anydsl_status_t register_file(const char *name, const void *data, size_t size)
{
    if (!name || (!data && size > 0))
        return fail_null(name ? "data" : "name");
    if (size > MAX_FILE_BYTES)
        return fail(ANYDSL_INVALID_ARGUMENT, "'%s' is too large: the limit is %zu bytes", name,
                    (size_t)MAX_FILE_BYTES);
    return registry_add_file(name, data, size);
}

anydsl_status_t anydsl_register_file(const char *name, const void *data, size_t size)
{
    return report_status(__func__, NO_DEVICE, register_file(name, data, size));
}

static anydsl_status_t register_kernel(const char *file, const char *name, anydsl_kernel_t kernel)
{
    if (!file || !name)
        return fail_null(file ? "name" : "file");
    return kernel ? registry_add_kernel(file, name, kernel) : fail_null("kernel");
}

anydsl_status_t anydsl_register_kernel(const char *file, const char *name, anydsl_kernel_t kernel)
{
    return report_status(__func__, NO_DEVICE, register_kernel(file, name, kernel));
}

uint64_t anydsl_get_kernel_time(void)
{
    return timers_kernel_ns() / NS_PER_US;
}

void anydsl_set_cache_directory(const char *directory)
{
    report(__func__, NO_DEVICE, cache_directory_set(directory));
}

const char *anydsl_get_cache_directory(void)
{
    const char *directory = cache_directory();
    report(__func__, NO_DEVICE, directory ? ANYDSL_OK : fail_memory());
    return directory;
}

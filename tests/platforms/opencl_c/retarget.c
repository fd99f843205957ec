// Linked into the compiler's programs for OpenCL, whose device is a constant. The linker routes
// their calls through here, where OpenCL becomes the platform whose number is TEST_PLATFORM.
#include <anydsl_runtime.h>

#include <stdlib.h>

static int32_t other(int32_t dev)
{
    return dev == ANYDSL_OPENCL ? (int32_t)strtol(getenv("TEST_PLATFORM"), NULL, 10) : dev;
}

#define WRAP(name) __typeof__(anydsl_##name) __real_anydsl_##name, __wrap_anydsl_##name;
#define RETURNING(type, name, parameters, ...)                                                     \
    WRAP(name) type __wrap_anydsl_##name parameters                                                \
    {                                                                                              \
        return __real_anydsl_##name(__VA_ARGS__);                                                  \
    }
#define VOID(name, parameters, ...)                                                                \
    WRAP(name) void __wrap_anydsl_##name parameters                                                \
    {                                                                                              \
        __real_anydsl_##name(__VA_ARGS__);                                                         \
    }

// clang-format off
RETURNING(void *, alloc, (int32_t dev, int64_t size), other(dev), size)
RETURNING(bool, device_check_feature_support, (int32_t dev, const char *name), other(dev), name)
RETURNING(anydsl_event_t, create_event, (int32_t dev), other(dev))
RETURNING(bool, check_event, (int32_t dev, anydsl_event_t event), other(dev), event)
RETURNING(uint64_t, query_us_event, (int32_t dev, anydsl_event_t start, anydsl_event_t end),
          other(dev), start, end)
VOID(destroy_event, (int32_t dev, anydsl_event_t event), other(dev), event)
VOID(record_event, (int32_t dev, anydsl_event_t event), other(dev), event)
VOID(sync_event, (int32_t dev, anydsl_event_t event), other(dev), event)
VOID(release, (int32_t dev, void *pointer), other(dev), pointer)
VOID(synchronize, (int32_t dev), other(dev))
VOID(copy, (int32_t from_dev, const void *from, int64_t from_offset, int32_t to_dev, void *to,
            int64_t to_offset, int64_t size),
     other(from_dev), from, from_offset, other(to_dev), to, to_offset, size)
VOID(launch_kernel, (int32_t dev, const char *file, const char *name, const uint32_t *grid,
                     const uint32_t *block, void **args, const uint32_t *sizes,
                     const uint32_t *aligns, const uint32_t *alloc_sizes, const uint8_t *kinds,
                     uint32_t count),
     other(dev), file, name, grid, block, args, sizes, aligns, alloc_sizes, kinds, count)
// clang-format on

#include "api/report.h"
#include "core/life/open.h"

#include <stdio.h>
#include <string.h>

static const struct {
    const char *name;
    uint32_t bits; // That a device needs.
} features[] = {
    {"event", 0},           {"stream", 0},        {"unified", FEATURE_UNIFIED},
    {"fp64", FEATURE_FP64}, {"ITS", FEATURE_ITS},
};

static bool has_feature(const struct device_info *info, size_t feature)
{
    return !info->unusable[0] &&
           (info->features & features[feature].bits) == features[feature].bits;
}

static void print_device(int32_t id)
{
    const struct device_info *info = NULL;
    if (id_describe(id, &info) != ANYDSL_OK)
        return;
    printf("  %d: %s (id %d", id >> ID_INDEX_SHIFT, info->name, id);
    if (info->unusable[0]) {
        printf("): %s\n", info->unusable);
        return;
    }
    printf(", %llu MiB):", (unsigned long long)(info->memory_bytes / MIB));
    for (size_t i = 0; i < COUNT_OF(features); i++)
        if (has_feature(info, i))
            printf(" %s", features[i].name);
    printf("\n");
}

void anydsl_info(void)
{
    for (uint32_t platform = 0; platform < PLATFORM_COUNT; platform++) {
        uint32_t count = 0;
        if (device_count(platform, &count) == ANYDSL_OK)
            printf("%s has %u device%s\n", platform_name(platform), count, count == 1 ? "" : "s");
        else
            printf("%s\n", error_message());
        for (uint32_t index = 0; index < count; index++)
            print_device((int32_t)ANYDSL_DEVICE(platform, index));
    }
    fflush(stdout);
}

const char *anydsl_platform_name(int32_t platform)
{
    return (uint32_t)platform < PLATFORM_COUNT ? platform_name((uint32_t)platform) : NULL;
}

const char *anydsl_platform_extensions(int32_t platform)
{
    return (uint32_t)platform < PLATFORM_COUNT ? platform_extensions((uint32_t)platform) : NULL;
}

int32_t anydsl_device_count(int32_t platform)
{
    uint32_t count = 0;
    // Having no devices is no error, but the reason is there for those who ask.
    report_status(__func__, NO_DEVICE, device_count((uint32_t)platform, &count));
    return (int32_t)count;
}

const char *anydsl_device_name(int32_t dev)
{
    const struct device_info *info = NULL;
    return report(__func__, dev, id_describe(dev, &info)) ? info->name : NULL;
}

int32_t anydsl_device_nodes(int32_t dev)
{
    struct units units;
    return report(__func__, dev, id_count_units(dev, &units)) ? (int32_t)units.nodes : 0;
}

int32_t anydsl_device_threads(int32_t dev)
{
    struct units units;
    return report(__func__, dev, id_count_units(dev, &units))
               ? (int32_t)min_u64((uint64_t)units.nodes * units.threads_per_node, INT32_MAX)
               : 0;
}

bool anydsl_device_check_feature_support(int32_t dev, const char *feature)
{
    const struct device_info *info = NULL;
    for (size_t i = 0; feature && i < COUNT_OF(features); i++)
        if (strcmp(feature, features[i].name) == 0)
            return id_describe(dev, &info) == ANYDSL_OK && has_feature(info, i);
    return false;
}

static anydsl_status_t read_limit(int32_t dev, anydsl_limit_t limit, uint64_t *value)
{
    const struct device_info *info = NULL;
    TRY(id_describe(dev, &info));
    if (info->unusable[0])
        return fail(ANYDSL_NO_DEVICE, "%s", info->unusable);
    const uint64_t values[] = {
        [ANYDSL_LIMIT_MEMORY_BYTES] = info->memory_bytes,
        [ANYDSL_LIMIT_SHARED_BYTES] = info->max_shared_bytes,
        [ANYDSL_LIMIT_BLOCK_ITEMS] = info->max_block_items,
        [ANYDSL_LIMIT_BLOCK_X] = info->max_block[0],
        [ANYDSL_LIMIT_BLOCK_Y] = info->max_block[1],
        [ANYDSL_LIMIT_BLOCK_Z] = info->max_block[2],
        [ANYDSL_LIMIT_BLOCKS_X] = info->max_blocks[0],
        [ANYDSL_LIMIT_BLOCKS_Y] = info->max_blocks[1],
        [ANYDSL_LIMIT_BLOCKS_Z] = info->max_blocks[2],
    };
    if ((size_t)limit >= COUNT_OF(values))
        return fail(ANYDSL_INVALID_ARGUMENT, "there is no limit with the number %d", (int)limit);
    *value = values[limit];
    return ANYDSL_OK;
}

anydsl_status_t anydsl_get_device_limit(int32_t dev, anydsl_limit_t limit, uint64_t *value)
{
    return report_status(__func__, dev, value ? read_limit(dev, limit, value) : fail_null("value"));
}

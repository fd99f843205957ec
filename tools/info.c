#include "command_line.h"
#include "devices.h"
#include "subcommands.h"

static const char help[] = "Usage: anydsl info [--json]\n"
                           "Lists each platform's devices, or why it has none.\n";

static const char *const features[] = {"event", "stream", "unified", "fp64", "ITS"};

static const struct {
    const char *key, *label;
    anydsl_limit_t first;
    unsigned axes;
} limits[] = {
    {"memory_bytes", "memory, bytes", ANYDSL_LIMIT_MEMORY_BYTES, 1},
    {"shared_bytes", "shared bytes per block", ANYDSL_LIMIT_SHARED_BYTES, 1},
    {"block_items", "items per block", ANYDSL_LIMIT_BLOCK_ITEMS, 1},
    {"block", "largest block", ANYDSL_LIMIT_BLOCK_X, 3},
    {"blocks", "most blocks", ANYDSL_LIMIT_BLOCKS_X, 3},
};

static json_t *read_limit(int32_t device, anydsl_limit_t limit)
{
    uint64_t value = 0;
    must(anydsl_get_device_limit(device, limit, &value));
    return json_integer((json_int_t)value);
}

static json_t *describe_device(int32_t platform, int32_t index)
{
    const int32_t id = ANYDSL_DEVICE(platform, index);
    json_t *device = json_pack("{s:o, s:i, s:o}", "device", device_word(id), "id", id, "name",
                               json_text(anydsl_device_name(id)));
    uint64_t memory = 0;
    if (anydsl_get_device_limit(id, ANYDSL_LIMIT_MEMORY_BYTES, &memory) != ANYDSL_OK) {
        json_object_set_new(device, "reason", json_text(runtime_error()));
        return device;
    }
    json_t *present = json_array();
    for (size_t i = 0; i < COUNT_OF(features); i++)
        if (anydsl_device_check_feature_support(id, features[i]))
            json_array_append_new(present, json_string(features[i]));
    json_t *values = json_object();
    for (size_t i = 0; i < COUNT_OF(limits); i++) {
        json_t *value = limits[i].axes == 1 ? read_limit(id, limits[i].first) : json_array();
        for (unsigned axis = 0; json_is_array(value) && axis < limits[i].axes; axis++)
            json_array_append_new(value, read_limit(id, limits[i].first + axis));
        json_object_set_new(values, limits[i].key, value);
    }
    json_object_set_new(device, "features", present);
    json_object_set_new(device, "limits", values);
    return device;
}

static json_t *describe_platform(int32_t number)
{
    json_t *devices = json_array();
    json_t *platform = json_pack("{s:s, s:o}", "name", platform_word(number), "devices", devices);
    const int32_t count = anydsl_device_count(number);
    if (count == 0)
        json_object_set_new(platform, "reason", json_text(runtime_error()));
    for (int32_t index = 0; index < count; index++)
        json_array_append_new(devices, describe_device(number, index));
    return platform;
}

static void print_device(const json_t *device)
{
    printf("%s  %s (id %lld)\n", json_text_at(device, "device"), json_text_at(device, "name"),
           json_integer_value(json_object_get(device, "id")));
    const json_t *values = json_object_get(device, "limits");
    if (!values) {
        printf("  %s\n", json_text_at(device, "reason"));
        return;
    }
    printf("  %-23s", "features");
    const json_t *present = json_object_get(device, "features");
    for (size_t i = 0; i < json_array_size(present); i++)
        printf(" %s", json_string_value(json_array_get(present, i)));
    for (size_t i = 0; i < COUNT_OF(limits); i++) {
        const json_t *value = json_object_get(values, limits[i].key);
        printf("\n  %-23s", limits[i].label);
        for (unsigned axis = 0; axis < limits[i].axes; axis++)
            printf("%s %lld", axis > 0 ? " x" : "",
                   json_integer_value(json_is_array(value) ? json_array_get(value, axis) : value));
    }
    putchar('\n');
}

int run_info(int argc, char **argv)
{
    static const struct option options[] = {
        {"json", no_argument, NULL, 'j'}, {"help", no_argument, NULL, 'h'}, {0}};
    bool as_json = false;
    while (next_option(argc, argv, ":h", options, help) != -1)
        as_json = true;
    if (optind < argc)
        die_of_usage("info takes no operand, but was given '%s'", argv[optind]);

    json_t *platforms = json_array();
    for (int32_t number = 0; number < MAX_PLATFORMS; number++) {
        if (!is_platform(number))
            continue;
        json_t *platform = describe_platform(number);
        json_array_append_new(platforms, platform);
        const json_t *devices = json_object_get(platform, "devices");
        if (!as_json && json_array_size(devices) == 0)
            puts(json_text_at(platform, "reason"));
        for (size_t i = 0; !as_json && i < json_array_size(devices); i++)
            print_device(json_array_get(devices, i));
    }
    if (as_json)
        print_json(json_pack("{s:O}", "platforms", platforms));
    json_decref(platforms);
    return EXIT_SUCCESS;
}

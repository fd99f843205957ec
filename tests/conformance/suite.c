// Finds the devices under test, and lists the topics.
#include "conformance/conformance.h"
#include "support/scratch.h"

#include <stdio.h>
#include <strings.h>

enum { MAX_DEVICES = 32 };

static const char *const platform_names[] = {
    [ANYDSL_HOST] = "host", [ANYDSL_CUDA] = "cuda", [ANYDSL_OPENCL] = "opencl",
    [ANYDSL_HSA] = "hsa",   [ANYDSL_PAL] = "pal",   [ANYDSL_LEVELZERO] = "levelzero"};

static struct device_list {
    int count;
    int32_t ids[MAX_DEVICES];
    int twin_count; // These come last, and are in few tests.
} devices INHERITED;

static struct pair pairs[(MAX_DEVICES + 1) * (MAX_DEVICES + 1)];
static int pair_count;

static bool is_selected(int32_t platform)
{
    const char *selection = getenv("TEST_PLATFORMS");
    return !selection || strcasestr(selection, platform_names[platform]);
}

static bool is_skipped_twin(int32_t platform, int32_t index)
{
    return getenv("TEST_SKIP_TWINS") && index > 0 &&
           strcmp(anydsl_device_name(ANYDSL_DEVICE(platform, index)),
                  anydsl_device_name(platform)) == 0;
}

static void list_devices(struct device_list *list, bool twins)
{
    for (int32_t platform = 0; platform <= ANYDSL_LEVELZERO; platform++) {
        int32_t count = is_selected(platform) ? anydsl_device_count(platform) : 0;
        for (int32_t index = 0; index < count && list->count < MAX_DEVICES; index++) {
            int32_t dev = ANYDSL_DEVICE(platform, index);
            if (!anydsl_device_check_feature_support(dev, "event") ||
                is_skipped_twin(platform, index) != twins)
                continue;
            printf("device %d of the tests: id %d, %s\n", list->count, dev,
                   anydsl_device_name(dev));
            list->ids[list->count++] = dev;
            list->twin_count += twins;
        }
    }
}

static void list_all_devices(void *into)
{
    struct device_list *list = into;
    list_devices(list, false);
    list_devices(list, true);
    if (list->count == 0)
        anydsl_info();
}

static void list_pairs(void)
{
    int distinct = devices.count - devices.twin_count;
    for (int i = 0; i < distinct; i++) {
        if (!is_selected(ANYDSL_HOST)) {
            pairs[pair_count++] = (struct pair){ANYDSL_HOST, devices.ids[i]};
            pairs[pair_count++] = (struct pair){devices.ids[i], ANYDSL_HOST};
        }
        for (int j = 0; j < devices.count; j++)
            pairs[pair_count++] = (struct pair){devices.ids[i], devices.ids[j]};
    }
}

int device_total(void)
{
    return devices.count;
}

int32_t device_at(int index)
{
    return devices.ids[index];
}

struct pair pair_at(int index)
{
    return pairs[index];
}

void add_device_test(TCase *topic, const TTest *test)
{
    tcase_add_loop_test(topic, test, 0, devices.count - devices.twin_count);
}

void add_platform_test(TCase *topic, const TTest *test)
{
    for (int i = 0; i < devices.count; i++)
        if (i == 0 || platform_of(devices.ids[i]) != platform_of(devices.ids[i - 1]))
            tcase_add_loop_test(topic, test, i, i + 1);
}

void add_pair_test(TCase *topic, const TTest *test)
{
    tcase_add_loop_test(topic, test, 0, pair_count);
}

Suite *test_suite(void)
{
    // Drivers do not survive the fork that Check makes for each test, so this process loads none.
    fill_in_child(list_all_devices, &devices, sizeof devices);
    if (devices.count == 0 && getenv("TEST_REQUIRE_DEVICES"))
        exit(EXIT_FAILURE);
    if (devices.count == 0)
        skip_program("conformance", "no device of the selected platforms is usable");
    list_pairs();

    Suite *suite = suite_create("conformance");
    add_device_tests(add_case(suite, "devices"));
    add_memory_tests(add_case(suite, "memory"));
    add_pool_tests(add_case(suite, "pool"));
    add_copy_tests(add_case(suite, "copies"));
    add_region_tests(add_case(suite, "regions"));
    add_launch_tests(add_case(suite, "launches"));
    add_file_tests(add_case(suite, "files"));
    add_source_tests(add_case(suite, "sources"));
    add_artifact_tests(add_case(suite, "artifacts"));
    add_module_tests(add_case(suite, "modules"));
    add_cache_tests(add_case(suite, "cache"));
    add_event_tests(add_case(suite, "events"));
    add_timeline_tests(add_case(suite, "timeline"));
    add_stream_tests(add_case(suite, "streams"));
    add_wait_tests(add_case(suite, "waits"));
    add_callback_tests(add_case(suite, "callbacks"));
    add_pressure_tests(add_case(suite, "pressure"));
    add_interop_tests(add_case(suite, "interop"));
    add_error_tests(add_case(suite, "errors"));
    add_failure_tests(add_case(suite, "failures"));
    add_program_tests(add_case(suite, "programs"));
    return suite;
}

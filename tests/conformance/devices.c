// Device ids, names and features.
#include "conformance/conformance.h"
#include "support/scratch.h"

#include <stdio.h>

START_TEST(id_is_platform_and_index)
{
    ck_assert_int_eq(ANYDSL_DEVICE(ANYDSL_HOST, 0), 0);
    ck_assert_int_eq(ANYDSL_DEVICE(ANYDSL_CUDA, 0), 1);
    ck_assert_int_eq(ANYDSL_DEVICE(ANYDSL_OPENCL, 1), 18);
    ck_assert_int_eq(ANYDSL_DEVICE(ANYDSL_HSA, 2), 35);
}
END_TEST

START_TEST(only_declared_platforms_have_devices)
{
    ck_assert_str_eq(anydsl_platform_name(ANYDSL_HOST), "host");
    ck_assert_str_eq(anydsl_platform_name(ANYDSL_LEVELZERO), "Level Zero");
    ck_assert_ptr_null(anydsl_platform_name(ANYDSL_LEVELZERO + 1));
    ck_assert_ptr_null(anydsl_platform_name(-1));
    ck_assert_str_eq(anydsl_platform_extensions(ANYDSL_OPENCL), ".cl .spv");
    ck_assert_str_eq(anydsl_platform_extensions(ANYDSL_PAL), "");
    ck_assert_ptr_null(anydsl_platform_extensions(ANYDSL_LEVELZERO + 1));
    ck_assert_int_eq(anydsl_device_count(ANYDSL_HOST), 1);
    ck_assert_int_eq(anydsl_device_count(ANYDSL_PAL), 0);
    capture_errors();
    ck_assert_int_eq(anydsl_device_count(ANYDSL_LEVELZERO + 1), 0);
    ck_assert_int_eq(anydsl_device_count(-1), 0);
}
END_TEST

START_TEST(name_stays_valid)
{
    int32_t dev = device_at(_i);
    const char *name = anydsl_device_name(dev);
    ck_assert_uint_gt(strlen(name), 0);
    assert_device_works(dev);
    ck_assert_str_eq(anydsl_device_name(dev), name);
}
END_TEST

START_TEST(nodes_and_threads_are_counted)
{
    int32_t dev = device_at(_i), stream = 0;
    assert_ok(anydsl_create_stream(dev, &stream));
    const int nodes = anydsl_device_nodes(dev), threads = anydsl_device_threads(dev);
    ck_assert(nodes > 0 && threads >= nodes && threads % nodes == 0);
    ck_assert_int_eq(anydsl_device_nodes(stream), nodes);
    ck_assert_int_eq(anydsl_device_threads(stream), threads);
    assert_ok(anydsl_destroy_stream(stream));
    capture_errors();
    ck_assert_int_eq(anydsl_device_nodes(ANYDSL_PAL), 0);
    ck_assert_int_eq(take_error(), ANYDSL_NO_DEVICE);
    ck_assert_int_eq(anydsl_device_threads(ANYDSL_DEVICE(platform_of(dev), 99)), 0);
    ck_assert_int_eq(take_error(), ANYDSL_NO_DEVICE);
}
END_TEST

START_TEST(the_host_counts_the_threads_of_its_pool)
{
    setenv("ANYDSL_NUM_THREADS", "7", 1);
    ck_assert_int_eq(anydsl_device_nodes(ANYDSL_HOST), 7);
    ck_assert_int_eq(anydsl_device_threads(ANYDSL_HOST), 7);
}
END_TEST

START_TEST(features_are_reported)
{
    int32_t dev = device_at(_i);
    ck_assert(anydsl_device_check_feature_support(dev, "event"));
    ck_assert(anydsl_device_check_feature_support(dev, "stream"));
    if (platform_of(dev) != ANYDSL_CUDA)
        ck_assert(!anydsl_device_check_feature_support(dev, "ITS"));
    if (dev == ANYDSL_HOST)
        ck_assert(anydsl_device_check_feature_support(dev, "fp64"));
    if (dev == ANYDSL_HOST || driver_of(dev) == ANYDSL_OPENCL)
        ck_assert(anydsl_device_check_feature_support(dev, "unified"));
}
END_TEST

START_TEST(unknown_features_and_absent_devices_give_false_and_no_error)
{
    int32_t dev = device_at(_i), platform = platform_of(dev);
    ck_assert(!anydsl_device_check_feature_support(dev, "teleport"));
    ck_assert(!anydsl_device_check_feature_support(dev, ""));
    ck_assert(!anydsl_device_check_feature_support(dev, NULL));
    int32_t absent = ANYDSL_DEVICE(platform, anydsl_device_count(platform));
    ck_assert(!anydsl_device_check_feature_support(absent, "event"));
    ck_assert(!anydsl_device_check_feature_support(ANYDSL_PAL, "event"));
    ck_assert(!anydsl_device_check_feature_support(-1, "event"));
    ck_assert_str_eq(anydsl_last_error(), "");
}
END_TEST

START_TEST(info_names_every_device)
{
    enter_scratch_folder();
    ck_assert_ptr_nonnull(freopen("info", "w", stdout));
    anydsl_info();
    fflush(stdout);
    char *info = read_whole_file("info", NULL);
    for (int i = 0; i < device_total(); i++)
        ck_assert_msg(strstr(info, anydsl_device_name(device_at(i))), "%s", info);
    free(info);
}
END_TEST

START_TEST(idle_device_synchronizes)
{
    capture_errors();
    anydsl_synchronize(device_at(_i));
    assert_ok(take_error());
}
END_TEST

void add_device_tests(TCase *topic)
{
    tcase_add_test(topic, id_is_platform_and_index);
    tcase_add_test(topic, only_declared_platforms_have_devices);
    add_device_test(topic, name_stays_valid);
    add_device_test(topic, nodes_and_threads_are_counted);
    tcase_add_test(topic, the_host_counts_the_threads_of_its_pool);
    add_device_test(topic, features_are_reported);
    add_device_test(topic, unknown_features_and_absent_devices_give_false_and_no_error);
    tcase_add_test(topic, info_names_every_device);
    add_device_test(topic, idle_device_synchronizes);
}

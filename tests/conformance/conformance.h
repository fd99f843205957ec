// The conformance suite: what the public header promises, checked on every device.
//
//   TEST_PLATFORMS        limits the devices under test, as in "cuda" or "host,opencl"
//   TEST_REQUIRE_DEVICES  if set, having no device under test is a failure and not a skip
//   TEST_SKIP_TWINS       if set, a device with the name of its platform's first is only the second
//                         of a pair, and a part of random programs
//   TEST_KERNEL_DIR       the folder of the kernel files
//   TEST_OPENCL_C         if set, CUDA and HSA run kernels.cl
//   TEST_SEED             the seed of the first random program
//   TEST_PROGRAMS         how many random programs run
//   CK_RUN_CASE           runs one topic, named as its file is
#pragma once

#include "support/work.h"

/// The devices under test.
int device_total(void);
int32_t device_at(int index);

/// The ordered pairs, of a device with itself too, among the host and the devices under test.
struct pair {
    int32_t from, to;
};
struct pair pair_at(int index);

/// Runs a test once for each device or pair; `_i` is its index.
void add_device_test(TCase *topic, const TTest *test);
void add_pair_test(TCase *topic, const TTest *test);

/// Runs a test on the first device of each platform, where it mostly costs compiling.
void add_platform_test(TCase *topic, const TTest *test);

void add_artifact_tests(TCase *topic);
void add_cache_tests(TCase *topic);
void add_callback_tests(TCase *topic);
void add_copy_tests(TCase *topic);
void add_device_tests(TCase *topic);
void add_error_tests(TCase *topic);
void add_event_tests(TCase *topic);
void add_failure_tests(TCase *topic);
void add_file_tests(TCase *topic);
void add_interop_tests(TCase *topic);
void add_launch_tests(TCase *topic);
void add_memory_tests(TCase *topic);
void add_module_tests(TCase *topic);
void add_pool_tests(TCase *topic);
void add_pressure_tests(TCase *topic);
void add_program_tests(TCase *topic);
void add_region_tests(TCase *topic);
void add_source_tests(TCase *topic);
void add_stream_tests(TCase *topic);
void add_timeline_tests(TCase *topic);
void add_wait_tests(TCase *topic);

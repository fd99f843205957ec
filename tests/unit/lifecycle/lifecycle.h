// The runtime within a process: loading drivers, exit, fork, and what it prints.
#pragma once

#include "support/scratch.h"
#include "support/work.h"

/// The host, and the first OpenCL device where there is one. `_i` of a test that was added with
/// `add_platform_test` is an index into these.
extern const int32_t platform_devices[2];
void add_platform_test(TCase *topic, const TTest *test);

/// Adds a test if there is an OpenCL device, and else prints that it is skipped.
void add_opencl_test(TCase *topic, const TTest *test);

void add_driver_tests(TCase *topic);
void add_exit_tests(TCase *topic);
void add_fork_tests(TCase *topic);
void add_report_tests(TCase *topic);

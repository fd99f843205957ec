// What the files of the packed-call tests share.
#pragma once

#include "functions.h"
#include "support/scratch.h"
#include "support/work.h"

/// Loop tests run once for each of these.
enum { ON_CPU, ON_OPENCL, STREAM_KINDS };

/// Declares `stream`, a new one of the kind `_i`, or skips the test.
#define OPEN_STREAM(stream)                                                                        \
    if (_i == ON_OPENCL && anydsl_device_count(ANYDSL_OPENCL) == 0)                                \
        SKIP("there is no OpenCL device");                                                         \
    const int32_t stream = new_stream(_i == ON_OPENCL ? ANYDSL_OPENCL : ANYDSL_HOST)

/// Queues one of functions.c with no arguments.
void enqueue(int32_t stream, const char *name);

/// Waits for the stream, and gives the failure that this reports.
anydsl_status_t finish(int32_t stream);

void add_context_tests(Suite *suite);
void add_argument_tests(Suite *suite);
void add_backend_tests(Suite *suite);

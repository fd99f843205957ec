// What the tests of the simulator's rules share. Each starts with ROCr running, violations
// expected, and the kernels of version 5 loaded on `gpu`.
#pragma once

#include "platforms/hsa/raw.h"

extern hsa_queue_t *queue;
extern hsa_executable_t executable;
extern hsa_code_object_reader_t reader;
extern char *image;
extern size_t image_size;

/// Waits, as long as the test may take, for a rule to be broken, and checks which.
void assert_broken(const char *rule);

/// A correct dispatch on one item. Its argument block starts with `pointer` and `value`.
union raw_packet dispatch_of(const char *symbol, void *pointer, uint32_t value);

void add_packet_tests(TCase *rules);

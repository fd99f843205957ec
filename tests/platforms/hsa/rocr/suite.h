// The HSA platform on AMD's own ROCr, over the stand-in for the kernel driver in
// tests/platforms/simulators/kfd.
#pragma once

#include "platforms/hsa/topics.h"

void add_copy_tests(TCase *topic);
void add_memory_tests(TCase *topic);
void add_process_tests(TCase *topic);

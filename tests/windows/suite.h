#pragma once

#include "support/scratch.h"
#include "support/work.h"

void add_exit_tests(TCase *topic);
void add_file_tests(TCase *topic);
void add_jit_tests(TCase *topic);
void add_kernel_tests(TCase *topic);
void add_thread_tests(TCase *topic);

/// Runs the kernel "store" of a file on the host.
anydsl_status_t try_store(const char *file, uint32_t *value);
uint32_t stored_by(const char *file);

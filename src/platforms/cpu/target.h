// The target of a library that was compiled for this very processor is the machine's name followed
// by words of instruction-set features, as in "x86_64-32d83203-f02b0128". The name alone stands for
// the baseline that every such machine runs.
#pragma once

#include "base/process.h"
#include "platforms/platform.h"

void cpu_identify(uint32_t index, struct device_info *info);
bool cpu_runs(const char *own, const struct format *format, const char *target);

/// Adds the options that compile for the baseline or for this processor.
void cpu_add_target_options(const char *target, struct command_line *line);

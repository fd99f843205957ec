// The processor and the GPUs that a program is compiled for.
#pragma once

#include "request.h"

/// Where a member is NULL or "", it is this machine's.
struct targets {
    const struct cpu *cpu;
    char cuda[64], hsa[64];
};

/// Reads a list such as "x86-64-v3,sm_80,gfx90a". Takes NULL.
anydsl_status_t targets_parse(const char *list, struct targets *targets);

/// What to compile for if the program is to run in this process. NULL as a rule.
const struct cpu *targets_own_cpu(void);

/// Whether this processor runs code for `target`.
bool targets_run_here(const char *target);

/// For messages: the name of the family with that target, or else the target itself.
const char *targets_describe(const char *target);

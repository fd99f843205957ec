// Trials: one process for each fault, forked from one that is prepared for the step.
#pragma once

#include "hardening/faults/inject.h"
#include "hardening/faults/step.h"

struct tally {
    uint32_t points[FAULT_KIND_COUNT]; // Calls that were made to fail.
    uint32_t trials, reported, lost;   // Trials; those with an error; those that lost a device.
    uint32_t missed;                   // Points that another order of the threads avoided.
    uint32_t wrong;
};

struct choice {
    bool modes[FAULT_MODE_COUNT];
    bool every; // Occurrence of a call. Else the first of each stack that no earlier step has had.
};

/// Comes before all else, in the process that all others are forked from.
void trials_prepare(void);

/// Tries the faults of a step, prints the trials that go wrong, and adds to the tally.
void trials_run(const struct step *step, const struct choice *choice);

const struct tally *trials_tally(void);

void remove_tree(const char *path);

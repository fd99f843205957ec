// Learning from the default configuration what to demand of the others.
#pragma once

#include "tune/runner.h"

// The actions of these names.
void runner_probe_rounding(struct runner *runner);
void runner_probe_outputs(struct runner *runner);

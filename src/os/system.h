// The types and inline functions that differ between systems. A port chooses its own folder here.
#pragma once

#include "os/posix/inline.h"

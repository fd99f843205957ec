// Goes once its users include os/fork.h.
#pragma once

#include "base/numbers.h"
#include "os/fork.h"

// Goes once its users include the header below.
#pragma once

#include "os/thread.h"

// A queue's `launch` and `synchronize`, and packing a launch for others to queue.
#pragma once

#include "object.h"

bool add_queues(PyObject *module);

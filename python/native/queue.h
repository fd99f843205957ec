// Queueing a launch, and packing one for others to queue.
#pragma once

#include "object.h"

bool add_queues(PyObject *module);

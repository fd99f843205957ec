// Copies and fills of buffers and SVM.
#pragma once

#include "platforms/copy.h"

anydsl_status_t opencl_copy(void *queue, const struct copy *copy);
bool opencl_takes(const struct copy *copy);

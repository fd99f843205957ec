// Fusing CUDA C++. The stages become device functions that are never inlined, so that neither NVRTC
// nor ptxas contracts or folds arithmetic across them. Each file gets a namespace of its own.
#pragma once

#include "features/fusion/dialect.h"

extern const struct dialect cuda_dialect;

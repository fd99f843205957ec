// Launches: a kernel's arguments, with the hidden ones, and its dispatch packet.
#pragma once

#include "platforms/platform.h"

anydsl_status_t rocr_launch(void *queue, const struct launch *launch);
anydsl_status_t rocr_launch_timed(void *handle, const struct launch *launch, void **start,
                                  void **end);

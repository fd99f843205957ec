// Marks: the completion signals of packets, with the times that ROCr keeps in them.
#pragma once

#include "platforms/platform.h"

anydsl_status_t rocr_mark_poll(void *device, void *mark, bool *done);
anydsl_status_t rocr_mark_elapsed(void *device, void *start, void *end, int64_t *ns);
void rocr_mark_drop(void *device, void *mark);

// Checking a user's launch and queueing it.
#pragma once

#include <anydsl_runtime.h>

anydsl_status_t launch_enqueue(int32_t id, const anydsl_launch_t *launch);
